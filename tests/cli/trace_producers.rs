//! What each producer records in its own way: times, errors and content. All files are made up.

use serde_json::{Value, json};

use crate::support::*;
use crate::trace_formats::{figures, lines};

const TIME: &str = "2026-03-14T10:00:00Z";
const SECONDS: u64 = 1_773_482_400;

fn show(content: impl ToString) -> Run {
    let repo = Repo::folder();
    repo.write("run.json", content.to_string());
    repo.hcl("trace show run.json").ok()
}

fn with(mut record: Value, more: Value) -> Value {
    let fields = record.as_object_mut().unwrap();
    fields.extend(more.as_object().unwrap().clone());
    record
}

fn answer() -> Value {
    json!({"role": "assistant", "content": "Done."})
}

/// The spans start a second apart.
fn otlp(spans: impl IntoIterator<Item = Value>) -> String {
    let timed = (SECONDS..).zip(spans).map(|(second, span)| {
        let start = format!("{second}000000000");
        with(
            span,
            json!({"traceId": "t", "spanId": start, "startTimeUnixNano": start}),
        )
    });
    json!({"resourceSpans": [{"scopeSpans": [{"spans": timed.collect::<Vec<_>>()}]}]}).to_string()
}

fn chat(output: Value) -> Value {
    json!({"attributes": {"gen_ai.operation.name": "chat", "gen_ai.output.messages": output}})
}

fn asks_for(tool: &str) -> Value {
    chat(json!([{"role": "assistant", "parts": [{"type": "tool_call", "name": tool}]}]))
}

fn run_of(tool: &str, attributes: Value) -> Value {
    let kind = json!({"gen_ai.operation.name": "execute_tool"});
    json!({"name": tool, "attributes": with(kind, attributes)})
}

fn opencode(parts: Value) -> Value {
    let info = json!({"role": "assistant", "sessionID": "s", "time": {"created": SECONDS * 1000}});
    json!({"messages": [{"info": info, "parts": parts}]})
}

fn pydantic_ai(part: Value) -> Value {
    let text = json!({"part_kind": "text", "content": "Done."});
    json!([{"kind": "response", "timestamp": TIME, "parts": [text, part]}])
}

fn inspect(messages: Value, events: Value) -> Value {
    let sample = json!({"id": 1, "epoch": 1, "target": "", "messages": messages, "events": events});
    json!({"status": "success", "eval": {"task": "t", "created": TIME}, "samples": [sample]})
}

#[test]
fn every_format_with_a_time_says_when_the_conversation_began() {
    let ai = json!({"type": "ai", "id": "m", "content": "Done."});
    let config = json!({"configurable": {"thread_id": "t", "checkpoint_id": "1"}});
    let state = json!({"messages": [ai]});
    let earlier = json!({"eval": {"task": "t", "created": "2026-01-01"}});
    let event = json!({"event": "sample_init", "timestamp": "2026-03-14T06:00:00-04:00"});
    let part = json!({"type": "text", "text": "Done."});
    let documents = [
        json!([{"type": "GENERATION", "startTime": TIME, "output": "Done."}]),
        json!([{"id": "r", "run_type": "llm", "start_time": SECONDS * 1000, "outputs": answer()}]),
        json!([{"config": config, "values": state, "created_at": TIME}]),
        json!([[state, [], config, {}, TIME, null]]),
        json!([{"config": config, "checkpoint": {"ts": TIME, "channel_values": state}}]),
        json!([with(
            ai,
            json!({"response_metadata": {"created_at": SECONDS}})
        )]),
        pydantic_ai(json!({"part_kind": "compaction"})),
        inspect(json!([answer()]), json!([])),
        with(inspect(json!([answer()]), json!([event])), earlier),
        opencode(json!([part])),
        json!([{"sessionID": "s", "timestamp": SECONDS * 1000, "part": part}]),
        json!({"schema_version": "ATIF-v1.2", "steps": [{"source": "agent", "timestamp": TIME, "message": "Done."}]}),
        json!({"trajectory_format": "mini-swe-agent-1.1", "messages": [with(answer(), json!({"extra": {"timestamp": SECONDS}}))]}),
        json!({"task_id": 1, "termination_reason": "user_stop", "timestamp": "2026-03-15", "start_time": TIME, "messages": [answer()]}),
        json!({"date": "2026-05-01", "messages": [with(answer(), json!({"created": SECONDS}))]}),
        json!({"metadata": {"created_at": TIME}, "run": {"history": [answer()]}}),
        json!({"request": {"messages": [{"role": "user", "content": "Go."}]}, "response": {"created": SECONDS, "choices": [{"message": answer()}]}}),
    ];
    let spans = otlp([json!({"name": "run"}), chat(json!([answer()]))]);
    for content in documents.iter().map(Value::to_string).chain([spans]) {
        let shown = show(&content).stdout;
        assert!(
            shown.contains(&format!("started: {TIME}")),
            "{content}\n{shown}"
        );
    }
}

#[test]
fn a_time_is_read_in_every_spelling_and_a_duration_is_none() {
    let at = |time: Value| show(json!({"time": time, "messages": [answer()]}));
    for time in [
        json!("2026-03-14T12:00:00+02:00"),
        json!("2026-03-14 11:00:00+0100"),
        json!("2026-03-14 10:00:00.25"),
        json!("2026-03-14T10:00"),
        json!(SECONDS as f64 + 0.5),
        json!(SECONDS.to_string()),
        json!(SECONDS * 1_000),
        json!(SECONDS * 1_000_000),
        json!(SECONDS * 1_000_000_000),
    ] {
        at(time).says(&format!("started: {TIME}"));
    }
    at(json!("2026-03-14")).says("started: 2026-03-14T00:00:00Z");
    at(json!("03/04/2026")).says("`time` is not read as a time");
    for other in [
        json!(12.5),
        json!(0),
        json!(20260314),
        json!("0001-01-01T00:00:00Z"),
        json!("03/04/2026"),
    ] {
        at(other).never_says("started");
    }
}

#[test]
fn the_time_of_an_export_is_not_that_of_its_conversations() {
    let repo = Repo::folder();
    let runs = json!([{"id": "a", "messages": [answer()]}, {"id": "b", "date": TIME, "messages": [answer()]}]);
    repo.write(
        "all.json",
        json!({"timestamp": "2026-05-01", "runs": runs}).to_string(),
    );
    let shown = |id| {
        repo.hcl(&format!("trace show all.json --conversation {id}"))
            .ok()
    };
    shown("a").never_says("started");
    shown("b").says(TIME);
}

#[test]
fn calls_whose_content_was_not_captured_are_no_loop() {
    for (input, output, loops) in [
        (json!(null), json!(null), 0),
        (json!(null), json!("ok"), 0),
        (json!("{}"), json!("{}"), 0),
        (json!("__REDACTED__"), json!("ok"), 0),
        (json!("select 1"), json!("[REDACTED]"), 0),
        (json!("select 1"), json!("ok"), 1),
        (json!(null), json!("Error: no column total"), 1),
    ] {
        let content = json!({"input.value": input, "output.value": output});
        let turn = [asks_for("sql"), run_of("sql", content.clone())];
        let found = figures(otlp(turn.into_iter().cycle().take(24)), &["loops"]);
        assert_eq!(found[0].as_array().unwrap().len(), loops, "{content}");
    }
}

#[test]
fn a_request_that_failed_is_no_turn_and_ends_a_run_with_an_error() {
    let keys = ["model_turns", "stop_reason"];
    let good = || chat(json!([answer()]));
    let bad = || with(chat(json!(null)), json!({"status": {"code": 2}}));
    assert_eq!(figures(otlp([good(), bad()]), &keys), json!([1, "error"]));
    assert_eq!(figures(otlp([bad(), good()]), &keys), json!([1, null]));
    let langfuse = json!([{"type": "GENERATION", "startTime": TIME, "output": "Done."},
        {"type": "GENERATION", "startTime": SECONDS + 1, "level": "ERROR"}]);
    let langsmith = json!([{"id": "a", "run_type": "llm", "start_time": TIME, "outputs": answer()},
        {"id": "b", "run_type": "llm", "start_time": SECONDS + 1, "error": "529", "outputs": {}}]);
    for document in [langfuse, langsmith] {
        assert_eq!(figures(document.to_string(), &keys), json!([1, "error"]));
    }
}

#[test]
fn messages_in_span_events_are_read() {
    let event = |name: &str, fields: Value| json!({"name": name, "attributes": fields});
    let holding = |span: Value, events: Value| with(span, json!({"events": events}));
    let call = json!([{"toolUse": {"toolUseId": "c", "name": "sql", "input": {}}}]);
    let asked = json!([
        event(
            "gen_ai.user.message",
            json!({"content": r#"[{"text": "Sum it."}]"#})
        ),
        event("gen_ai.choice", json!({"message": call.to_string()})),
    ]);
    let ran = json!([
        event(
            "gen_ai.tool.message",
            json!({"content": r#"{"query": "select 1"}"#})
        ),
        event("gen_ai.choice", json!({"message": r#"[{"text": "42"}]"#})),
    ]);
    let body = json!({"message": answer(), "finish_reason": "stop"}).to_string();
    let answered = json!([event(
        "gen_ai.choice",
        json!({"gen_ai.event.content": body})
    )]);
    show(otlp([
        holding(chat(json!(null)), asked),
        holding(run_of("sql", json!({})), ran),
        holding(chat(json!(null)), answered),
    ]))
    .says("tool calls: 1")
    .says("user      | Sum it.")
    .says("query: select 1")
    .says("result    | 42")
    .says("turn 2 assistant | Done.")
    .says("stop reason: stop")
    .never_says("of the kind");
}

#[test]
fn a_kind_that_is_neither_read_nor_ignored_draws_a_note() {
    let text = json!({"type": "text", "text": "Done."});
    let files = |[event, item, block, part, piece]: [&str; 5]| {
        [
            otlp([with(
                chat(json!([answer()])),
                json!({"events": [{"name": event}]}),
            )]),
            lines([answer(), answer(), answer(), json!({"type": item})]),
            json!([{"role": "assistant", "content": [text, {"type": block}]}]).to_string(),
            opencode(json!([text, {"type": part}])).to_string(),
            pydantic_ai(json!({"part_kind": piece})).to_string(),
        ]
    };
    for content in files(["novel"; 5]) {
        show(content).says("of the kind `novel`");
    }
    for content in files([
        "ai.stream.finish",
        "mcp_list_tools",
        "source-url",
        "patch",
        "instruction-delta",
    ]) {
        show(content).never_says("of the kind");
    }
}

#[test]
fn a_handoff_and_a_summary_of_calls_are_no_further_calls() {
    let handoff = run_of("handoff to billing", json!({"input.value": "triage"}));
    let summary = run_of(
        "execute_tool (merged)",
        json!({"gen_ai.tool.name": "(merged tools)"}),
    );
    for tool in ["transfer_to_billing", "escalate"] {
        show(otlp([asks_for(tool), handoff.clone(), summary.clone()]))
            .says("tool calls: 1")
            .says(&format!("call      | {tool}"))
            .never_says("triage");
    }
}

#[test]
fn a_call_may_hold_its_own_result() {
    let mcp = |more| {
        with(
            json!({"type": "mcp_call", "name": "sql", "arguments": "{}"}),
            more,
        )
    };
    let responses = json!([
        mcp(json!({"id": "1", "error": {"message": "no column"}})),
        mcp(json!({"id": "2", "output": "42", "error": null})),
        answer()
    ]);
    let step = json!({"type": "step-start"});
    let vercel = json!([{"role": "assistant", "parts": [
        step, {"type": "tool-sql", "toolCallId": "1", "state": "output-error", "errorText": "no column"},
        step, {"type": "dynamic-tool", "toolName": "sql", "toolCallId": "2", "state": "output-available", "output": "42"},
        step, {"type": "text", "text": "Done."}]}]);
    for (document, turns) in [(responses, 1), (vercel, 3)] {
        show(document)
            .says(&format!(
                "model turns: {turns}\ntool calls: 2\ntool errors: 1"
            ))
            .says("call      | sql (1)")
            .says("error     | no column")
            .says("result    | 42");
    }
}

#[test]
fn javascript_sdks_pair_calls_and_results_their_own_way() {
    let agents = json!([{"type": "function_call", "id": "fc", "callId": "c", "name": "sql"},
        {"type": "function_call_result", "callId": "c", "output": {"type": "text", "text": "42"}}, answer()]);
    let invocation =
        json!({"state": "result", "toolCallId": "c", "toolName": "sql", "result": "42"});
    let older_vercel = json!([{"role": "assistant", "content": "",
        "parts": [{"type": "tool-invocation", "toolInvocation": invocation}]}]);
    for document in [agents, older_vercel] {
        show(document).says("sql (c)").says("result    | 42");
    }
}

#[test]
fn a_response_that_inspect_rewrote_keeps_its_own_tokens() {
    let said = |id: &str, calls: Value| with(answer(), json!({"id": id, "tool_calls": calls}));
    let model = |id: &str, calls: Value, tokens: u64| json!({"event": "model", "output": {"choices": [{"message": said(id, calls)}], "usage": {"input_tokens": tokens}}});
    let submit = || json!([{"id": "c", "function": "submit"}]);
    let events = json!([
        model("first", json!(null), 1),
        model("subagent", submit(), 10),
        model("last", submit(), 100),
        model("scorer", json!(null), 1000),
    ]);
    let messages = json!([said("first", json!(null)), said("edited", json!([]))]);
    show(inspect(messages, events))
        .says("input tokens: 101\n")
        .says("left out: 2");
}

#[test]
fn a_reply_that_the_harness_refused_is_one_failed_call() {
    let keys = ["model_turns", "tool_calls", "loops"];
    let complaint = json!({"role": "user", "content": "Give exactly one action."});
    let two = json!({"role": "assistant", "content": "```bash\nls a/b\n```\n```bash\npwd\n```"});
    let marked = json!({"extra": {"interrupt_type": "FormatError", "model_response": "Hm."}});
    for turn in [vec![two, complaint.clone()], vec![with(complaint, marked)]] {
        let messages: Vec<_> = turn.iter().cycle().take(3 * turn.len()).collect();
        let document = json!({"trajectory_format": "mini-swe-agent-1", "messages": messages});
        let loops = json!([{"tool": "bash", "from": 1, "to": 3}]);
        assert_eq!(figures(document.to_string(), &keys), json!([3, 3, loops]));
    }
    let state = json!({"status": "completed", "input": {"tool": "ls", "error": "No such tool."}, "output": "Invalid."});
    show(opencode(
        json!([{"type": "tool", "tool": "invalid", "callID": "c", "state": state}]),
    ))
    .says("call      | ls (c)")
    .says("error     | No such tool.");
}
