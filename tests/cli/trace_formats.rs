//! One made-up run in every format: the same query fails three times, and then the agent gives up.

use serde_json::{Value, json};

use crate::support::*;

const ERROR: &str = "Error: no column total_usd";

fn arguments() -> Value {
    json!({"query": "select total_usd from orders"})
}

pub fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records
        .into_iter()
        .map(|record| format!("{record}\n"))
        .collect()
}

/// A Claude Code session that makes these calls, one a turn, each with its result and error flag.
pub fn claude_code(calls: &[(&str, Value, &str, bool)]) -> String {
    let record = |kind: &str, message: Value| json!({"type": kind, "sessionId": "s-1", "cwd": "/Users/ada/bot", "message": message});
    let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5});
    let mut records = vec![
        json!({"type": "summary"}),
        record(
            "user",
            json!({"role": "user", "content": "Sum the orders."}),
        ),
    ];
    for (turn, (tool, input, result, failed)) in calls.iter().enumerate() {
        for block in [
            json!({"type": "text", "text": "Trying."}),
            json!({"type": "tool_use", "id": format!("toolu_{turn}"), "name": tool, "input": input}),
        ] {
            records.push(record(
                "assistant",
                json!({"role": "assistant", "id": format!("m{turn}"), "content": [block], "usage": usage}),
            ));
        }
        let result = json!({"type": "tool_result", "tool_use_id": format!("toolu_{turn}"), "content": result, "is_error": failed});
        records.push(record("user", json!({"role": "user", "content": [result]})));
    }
    records.push(record(
        "assistant",
        json!({"role": "assistant", "id": "end", "content": "I give up.", "usage": usage, "stop_reason": "end_turn"}),
    ));
    lines(records)
}

pub fn looping() -> String {
    claude_code(&vec![("sql", arguments(), ERROR, true); 3])
}

fn thrice(turn: impl Fn(usize) -> Vec<Value>, last: Value) -> Vec<Value> {
    (1..=3).flat_map(turn).chain([last]).collect()
}

fn openai() -> Vec<Value> {
    let turn = |n| {
        let call = json!({"id": format!("c{n}"), "type": "function", "function": {"name": "sql", "arguments": arguments().to_string()}});
        vec![
            json!({"role": "assistant", "content": null, "tool_calls": [call]}),
            json!({"role": "tool", "tool_call_id": format!("c{n}"), "content": ERROR}),
        ]
    };
    thrice(
        turn,
        json!({"role": "assistant", "content": [{"type": "text", "text": "I give up."}]}),
    )
}

fn responses() -> Vec<Value> {
    let turn = |n| {
        let call = json!({"type": "function_call", "call_id": format!("c{n}"), "name": "sql", "arguments": arguments().to_string()});
        vec![
            json!({"type": "reasoning", "summary": []}),
            call,
            json!({"type": "function_call_output", "call_id": format!("c{n}"), "output": ERROR}),
        ]
    };
    thrice(
        turn,
        json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "I give up."}]}),
    )
}

fn codex() -> String {
    let total = |n: usize| json!({"type": "event_msg", "payload": {"type": "token_count", "info": {"total_token_usage": {"input_tokens": 100 * n, "output_tokens": 5 * n}}}});
    let items = responses();
    let turns = (1..).zip(items.chunks(3)).flat_map(|(n, items)| {
        items
            .iter()
            .map(|item| json!({"type": "response_item", "payload": item}))
            .chain([total(n), total(n)])
    });
    lines(
        [json!({"type": "session_meta", "payload": {"id": "s-1"}})]
            .into_iter()
            .chain(turns),
    )
}

fn otlp(model: impl Fn(usize) -> Value, tool: Value) -> Value {
    let span = |id: String, parent: String, start: usize, attributes: Value| {
        let typed = |(key, value): (&String, &Value)| json!({"key": key, "value": if value.is_number() { json!({"intValue": value.to_string()}) } else { json!({"stringValue": value}) }});
        let attributes: Vec<_> = attributes.as_object().unwrap().iter().map(typed).collect();
        json!({"spanId": id, "parentSpanId": parent, "startTimeUnixNano": (start * 400).to_string(), "attributes": attributes, "status": {"code": 2}})
    };
    let spans = (1..=4).rev().flat_map(|n| {
        let calls = [
            span(format!("outer{n}"), String::new(), 2 * n, model(n)),
            span(format!("inner{n}"), format!("outer{n}"), 2 * n, model(n)),
        ];
        calls.into_iter().chain(
            (n < 4).then(|| span(format!("tool{n}"), String::new(), 2 * n + 1, tool.clone())),
        )
    });
    json!({"resourceSpans": [{"scopeSpans": [{"spans": spans.collect::<Vec<_>>()}]}]})
}

fn constructed(kind: &str, fields: Value) -> Value {
    let class = if kind == "ai" {
        "AIMessage"
    } else {
        "ToolMessage"
    };
    json!({"lc": 1, "type": "constructor", "id": ["langchain", class], "kwargs": fields})
}

fn langchain(wrap: fn(&str, Value) -> Value) -> Vec<Value> {
    let usage = json!({"input_tokens": 100, "output_tokens": 5});
    let turn = |n| {
        let id = format!("c{n}");
        let call = json!({"id": id, "name": "sql", "args": arguments()});
        let streamed = json!({"type": "tool_use", "id": id, "name": "sql", "input": {}});
        vec![
            wrap(
                "ai",
                json!({"content": [streamed], "tool_calls": [call], "usage_metadata": usage}),
            ),
            wrap(
                "tool",
                json!({"content": ERROR, "tool_call_id": id, "status": "error"}),
            ),
        ]
    };
    thrice(
        turn,
        wrap(
            "ai",
            json!({"content": "I give up.", "usage_metadata": usage}),
        ),
    )
}

fn langsmith() -> Vec<Value> {
    let runs = (1..).zip(langchain(constructed)).flat_map(|(n, message)| {
        let id = format!("run-{n}");
        let (kind, outputs) = match n % 2 {
            1 => ("llm", json!({"generations": [[{"message": message}]]})),
            _ => ("tool", json!({"output": message})),
        };
        let start = format!("2026-03-14T10:00:0{n}");
        [
            json!({"id": id, "run_type": kind, "name": "sql", "start_time": start}),
            json!({"id": id, "outputs": outputs}),
        ]
    });
    runs.collect()
}

fn pydantic_ai() -> Vec<Value> {
    let usage = json!({"input_tokens": 100, "cache_read_tokens": 90, "output_tokens": 5});
    let response = |part| json!({"kind": "response", "parts": [part], "usage": usage});
    let turn = |n| {
        let mut result = json!({"tool_name": "sql", "tool_call_id": "c", "content": ERROR});
        result["part_kind"] = if n == 1 {
            "retry-prompt"
        } else {
            "tool-return"
        }
        .into();
        result["outcome"] = (n > 1).then_some("failed").into();
        vec![
            response(
                json!({"part_kind": "tool-call", "tool_name": "sql", "tool_call_id": "c", "args": arguments()}),
            ),
            json!({"kind": "request", "parts": [result]}),
        ]
    };
    thrice(
        turn,
        response(json!({"part_kind": "text", "content": "I give up."})),
    )
}

fn inspect() -> Value {
    let turn = |n| {
        let call = json!({"id": "c", "function": "sql", "arguments": arguments()});
        vec![
            json!({"id": format!("m{n}"), "role": "assistant", "content": "", "tool_calls": [call]}),
            json!({"role": "tool", "tool_call_id": "c", "content": "", "error": {"message": ERROR}}),
        ]
    };
    let messages = thrice(
        turn,
        json!({"id": "m4", "role": "assistant", "content": "I give up."}),
    );
    let usage = json!({"input_tokens": 10, "input_tokens_cache_read": 90, "output_tokens": 5});
    let events = ["m1", "m2", "m3", "m4", "scorer"].map(|id| {
        json!({"event": "model", "output": {"choices": [{"message": {"id": id}}], "usage": usage}})
    });
    let sample = json!({"id": "q", "epoch": 1, "messages": messages, "events": events});
    json!({"status": "success", "eval": {"task": "t"}, "samples": [sample]})
}

fn gemini_session() -> Vec<Value> {
    let tokens = json!({"input": 100, "output": 3, "thoughts": 2});
    let response =
        |id: &str, text| json!({"id": id, "type": "gemini", "content": text, "tokens": tokens});
    let turn = |n| {
        let result = json!([{"functionResponse": {"id": "c", "response": {"error": ERROR}}}]);
        let first = response(&format!("m{n}"), "");
        let mut whole = first.clone();
        whole["toolCalls"] = json!([{"id": "c", "name": "sql", "args": arguments(), "status": "error", "result": result}]);
        vec![
            first,
            whole,
            json!({"id": format!("u{n}"), "type": "user", "content": result}),
            response("undone", "Oops."),
            json!({"$rewindTo": "undone"}),
        ]
    };
    let header = json!({"sessionId": "s-1", "projectHash": "p"});
    [vec![header], thrice(turn, response("end", "I give up."))].concat()
}

fn gemini_stream() -> Vec<Value> {
    let piece =
        |text| json!({"type": "message", "role": "assistant", "content": text, "delta": true});
    let turn = |_| {
        vec![
            json!({"type": "tool_use", "tool_id": "c", "tool_name": "sql", "parameters": arguments()}),
            json!({"type": "tool_result", "tool_id": "c", "status": "error", "error": {"message": ERROR}}),
        ]
    };
    let header = json!({"type": "init", "session_id": "s-1", "model": "m"});
    let result = json!({"type": "result", "status": "success", "stats": {"input_tokens": 400, "output_tokens": 20}});
    [
        vec![header],
        thrice(turn, piece("I give")),
        vec![piece(" up."), result],
    ]
    .concat()
}

fn opencode_steps() -> Vec<Value> {
    let tokens =
        json!({"input": 10, "output": 3, "reasoning": 2, "cache": {"read": 90, "write": 0}});
    let step =
        |part| json!([{"type": "step-start"}, part, {"type": "step-finish", "tokens": tokens}]);
    let state = json!({"status": "completed", "input": arguments(), "output": ERROR, "metadata": {"exit": 1}});
    let turn = |_| {
        vec![step(
            json!({"type": "tool", "tool": "sql", "callID": "c", "state": state}),
        )]
    };
    thrice(turn, step(json!({"type": "text", "text": "I give up."})))
}

fn opencode_export() -> Value {
    let message =
        |parts| json!({"info": {"role": "assistant", "sessionID": "s-1"}, "parts": parts});
    json!({"messages": opencode_steps().into_iter().map(message).collect::<Vec<_>>()})
}

fn opencode_events() -> String {
    let steps = opencode_steps();
    let parts = steps.iter().flat_map(|parts| parts.as_array().unwrap());
    lines(parts.map(|part| json!({"sessionID": "s-1", "part": part})))
}

/// Each with its format's name, and whether it records errors and tokens.
fn files() -> Vec<(&'static str, String, bool, bool)> {
    let anthropic = |n| {
        let result = json!({"type": "tool_result", "tool_use_id": format!("t{n}"), "is_error": true, "content": [{"type": "text", "text": ERROR}]});
        let call =
            json!({"type": "tool_use", "id": format!("t{n}"), "name": "sql", "input": arguments()});
        vec![
            json!({"role": "assistant", "content": [call]}),
            json!({"role": "user", "content": [result]}),
        ]
    };
    let done = json!({"role": "assistant", "content": "I give up."});
    let fenced = |_| {
        let output = format!("<returncode>1</returncode>\n<output>{ERROR}</output>");
        vec![
            json!({"role": "assistant", "content": "Trying.\n```bash\nsql total_usd\n```"}),
            json!({"role": "user", "content": output}),
        ]
    };
    let step =
        |_| vec![json!({"action": "sql total_usd\n", "observation": ERROR, "thought": "Trying."})];
    let swe = json!({"trajectory": thrice(step, json!({"action": "", "thought": "I give up."})), "history": openai(), "info": {"model_stats": {"tokens_sent": 400, "tokens_received": 20}}});
    let metrics = json!({"prompt_tokens": 100, "completion_tokens": 5});
    let atif = |n| {
        let (call, result) = (
            json!({"tool_call_id": n, "function_name": "sql", "arguments": arguments()}),
            json!({"source_call_id": n, "content": ERROR}),
        );
        vec![
            json!({"source": "system", "message": "Hint."}),
            json!({"source": "agent", "tool_calls": [call], "observation": {"results": [result]}, "metrics": metrics}),
        ]
    };
    let generation = |n| json!({"type": "GENERATION", "startTime": format!("2026-03-14T10:00:0{n}Z"), "output": "I give up.", "usageDetails": {"input": 10, "input_cached_tokens": 90, "output": 5}});
    let observed = |n| {
        vec![
            json!({"type": "TOOL", "name": "sql", "level": "ERROR", "startTime": format!("2026-03-14T10:00:0{n}.5Z"), "input": arguments(), "statusMessage": ERROR}),
            generation(n),
        ]
    };
    let gen_ai = otlp(
        |_| json!({"gen_ai.usage.input_tokens": 100, "gen_ai.usage.output_tokens": 5, "gen_ai.output.messages": json!([{"role": "assistant", "parts": [{"type": "text", "content": "I give up."}]}]).to_string()}),
        json!({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "sql", "gen_ai.tool.call.arguments": arguments().to_string(), "gen_ai.tool.call.result": ERROR}),
    );
    let open_inference = otlp(
        |_| json!({"openinference.span.kind": "LLM", "llm.token_count.prompt": 100, "llm.token_count.completion": 5, "llm.output_messages.0.message.role": "assistant", "llm.output_messages.0.message.content": "I give up."}),
        json!({"openinference.span.kind": "TOOL", "tool.name": "sql", "input.value": arguments().to_string(), "output.value": ERROR}),
    );
    vec![
        ("claude-code", looping(), true, true),
        ("claude-code", looping().replace("\"sessionId\"", "\"isSidechain\":true,\"sessionId\""), true, true),
        ("codex", codex(), false, true),
        ("openai-messages", format!("{:#}", json!(openai())), false, false),
        ("openai-messages", lines(openai()), false, false),
        ("openai-messages", json!({"request": {"input": responses()}}).to_string(), false, false),
        ("anthropic-messages", json!({"messages": thrice(anthropic, done.clone())}).to_string(), true, false),
        ("mini-swe-agent", json!(thrice(fenced, done)).to_string(), false, false),
        ("mini-swe-agent", json!({"trajectory_format": "mini-swe-agent-1.1", "messages": openai()}).to_string(), false, false),
        ("swe-agent", swe.to_string(), false, true),
        ("atif", json!({"schema_version": "ATIF-v1.6", "steps": thrice(atif, json!({"source": "agent", "message": "I give up.", "metrics": metrics}))}).to_string(), false, true),
        ("langfuse", json!({"data": thrice(observed, generation(4))}).to_string(), true, true),
        ("otlp-json", lines([gen_ai.clone(), gen_ai]), true, true),
        ("otlp-json", open_inference.to_string(), true, true),
        ("langchain", json!(langchain(|kind, fields| json!({"type": kind, "data": fields}))).to_string(), true, true),
        ("langchain", json!({"values": {"messages": langchain(constructed)}}).to_string(), true, true),
        ("langsmith", lines(langsmith()), true, true),
        ("langsmith", json!({"id": "root", "run_type": "chain", "child_runs": langsmith()}).to_string(), true, true),
        ("pydantic-ai", json!(pydantic_ai()).to_string(), true, true),
        ("inspect", inspect().to_string(), true, true),
        ("gemini-cli", lines(gemini_session()), true, true),
        ("gemini-cli", lines(gemini_stream()), true, true),
        ("opencode", opencode_export().to_string(), true, true),
        ("opencode", opencode_events(), true, true),
    ]
}

#[test]
fn every_format_gives_the_same_run_also_once_it_is_stored() {
    let repo = Repo::new();
    for (format, content, has_errors, has_tokens) in files() {
        repo.write(
            "../run",
            format!("\u{feff}{}", content.replace('\n', "\r\n")),
        );
        let found = repo.hcl("trace show ../run --json").ok().json();
        let figures = [
            "format",
            "model_turns",
            "tool_calls",
            "tool_errors",
            "input_tokens",
            "output_tokens",
        ]
        .map(|key| found[key].clone());
        assert_eq!(
            json!(figures),
            json!([
                format,
                4,
                3,
                has_errors.then_some(3),
                has_tokens.then_some(400),
                has_tokens.then_some(20)
            ])
        );
        assert_eq!(
            [&found["loops"][0]["from"], &found["loops"][0]["to"]],
            [1, 3],
            "{format}"
        );

        let text = repo
            .hcl("trace show ../run")
            .ok()
            .says("total_usd")
            .says(ERROR)
            .says("turn 4 assistant | I give up.")
            .stdout;
        let name = repo.hcl("trace add ../run").ok().stdout;
        assert_eq!(repo.hcl(&format!("trace show {name}")).ok().stdout, text);
        assert_eq!(
            repo.hcl(&format!("trace show {name} --json")).ok().json(),
            found
        );
    }
}

#[test]
fn damage_is_named_by_its_line() {
    let repo = Repo::folder();
    for (format, content, ..) in files() {
        let middle = content.floor_char_boundary(content.len() / 3);
        repo.write(
            "run",
            format!("{}\n\u{1}{}", &content[..middle], &content[middle..]),
        );
        let run = repo.hcl("trace show run --json");
        let is_series = content.trim_end().contains("}\n{");
        assert!(is_series || run.status == 2, "{format}: {run:?}");
        assert!(
            run.stderr.contains("damaged") && run.stderr.contains("line"),
            "{format}: {run:?}"
        );
    }
    repo.write("run", r#"{"resourceSpans": []}"#);
    repo.hcl("trace show run")
        .exits(2)
        .says("no call of a model");
}

#[test]
fn a_cut_off_last_line_and_a_halved_emoji_are_tolerated() {
    let repo = Repo::folder();
    let whole = looping().replace("Trying.", r"Cut \ud83d");
    repo.write(
        "run",
        [
            whole.as_bytes(),
            b"{\"type\": \"user\", \"message\": \"caf\xc3",
        ]
        .concat(),
    );
    assert_eq!(
        repo.hcl("trace show run --json")
            .ok()
            .says("the last line, 13, is cut off")
            .json()["model_turns"],
        4
    );
}

#[test]
fn a_role_is_read_in_any_case_and_an_unknown_one_is_named() {
    let repo = Repo::folder();
    let chat = |role: &str| {
        json!([{"role": "User", "content": "Hi"}, {"role": role, "content": "Hello"}]).to_string()
    };
    repo.write("chat.json", chat(" Assistant"));
    assert_eq!(
        repo.hcl("trace show chat.json --json").ok().json()["model_turns"],
        1
    );
    repo.write("chat.json", chat("bot"));
    repo.hcl("trace show chat.json")
        .exits(2)
        .says("message 2 has the unknown role `bot`");
}

#[test]
fn mini_swe_agents_messages_may_be_saved_one_to_a_line() {
    let repo = Repo::folder();
    let command = json!({"role": "assistant", "content": "```bash\nls\n```"});
    repo.write(
        "run.jsonl",
        format!(
            "{command}\n{}\n",
            json!({"role": "user", "content": "<returncode>0</returncode>"})
        ),
    );
    let summary = repo.hcl("trace show run.jsonl --json").ok().json();
    assert_eq!(
        [&summary["format"], &summary["tool_calls"]],
        [&json!("mini-swe-agent"), &json!(1)]
    );
}

pub fn figures(content: String, keys: &[&str]) -> Value {
    let repo = Repo::folder();
    repo.write("run.json", content);
    let summary = repo.hcl("trace show run.json --json").ok().json();
    keys.iter().map(|key| summary[key].clone()).collect()
}

#[test]
fn other_producers_spell_the_same_loop_their_own_way() {
    let keys = ["model_turns", "tool_calls", "tool_errors", "loops"];
    let looped = |errors| json!([3, 3, errors, [{"tool": "sql", "from": 1, "to": 3}]]);
    let blocks = [
        (
            json!({"toolUse": {"toolUseId": "1", "name": "sql", "input": arguments()}}),
            json!({"toolResult": {"toolUseId": "1", "status": "error", "content": [{"text": ERROR}]}}),
        ),
        (
            json!({"functionCall": {"name": "sql", "args": arguments()}}),
            json!({"functionResponse": {"name": "sql", "response": {"error": ERROR}}}),
        ),
        (
            json!({"type": "tool-call", "toolCallId": "1", "toolName": "sql", "input": arguments()}),
            json!({"type": "tool-result", "toolCallId": "1", "output": {"type": "error-text", "value": ERROR}}),
        ),
    ];
    for (call, result) in blocks {
        let turn = [
            json!({"role": "assistant", "content": [call]}),
            json!({"role": "user", "content": [result]}),
        ];
        assert_eq!(
            figures(
                json!(turn.iter().cycle().take(6).collect::<Vec<_>>()).to_string(),
                &keys
            ),
            looped(3),
            "{call}"
        );
    }
    let spans = |turn: &[Value]| {
        let span = |(at, attributes)| json!({"spanId": at, "startTimeUnixNano": at, "status": {"code": 2}, "attributes": attributes});
        let spans: Vec<_> = (1..=3 * turn.len())
            .zip(turn.iter().cycle())
            .map(span)
            .collect();
        json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).to_string()
    };
    let vercel = [
        json!({"gen_ai.usage.input_tokens": 1}),
        json!({"ai.toolCall.name": "sql", "ai.toolCall.args": "{}"}),
    ];
    assert_eq!(figures(spans(&vercel), &keys), looped(3));
    let envelope = json!({"type": "tool", "data": {"type": "tool", "tool_call_id": "1", "content": ERROR, "status": "error"}});
    let langchain = [
        json!({"gen_ai.usage.input_tokens": 1, "gen_ai.system_instructions": r#"[{"type": "text", "content": "Be brief"}]"#}),
        json!({"openinference.span.kind": "TOOL", "tool.name": "sql", "output.value": envelope.to_string()}),
    ];
    let (repo, langchain) = (
        Repo::folder(),
        spans(&langchain).replace(r#""code":2"#, r#""code":1"#),
    );
    repo.write("run.json", &langchain);
    repo.hcl("trace show run.json")
        .ok()
        .says("system    | Be brief")
        .never_says("tool_call_id");
    assert_eq!(figures(langchain, &keys), looped(3));
    let inspect = [
        json!({"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": "sql", "arguments": {}}]}),
        json!({"role": "tool", "tool_call_id": "1", "content": "", "error": {"message": ERROR}}),
    ];
    assert_eq!(
        figures(
            json!(inspect.iter().cycle().take(6).collect::<Vec<_>>()).to_string(),
            &keys
        ),
        looped(3)
    );
    let without_role = json!({"gen_ai.usage.prompt_tokens": 1, "gen_ai.completion.0.tool_calls.0.name": "sql",
        "gen_ai.completion.0.tool_calls.0.arguments": "{}"});
    assert_eq!(figures(spans(&[without_role]), &keys), looped(0));
}

#[test]
fn a_tool_that_the_provider_runs_stays_within_its_turn() {
    let content = json!([{"type": "mcp_tool_use", "id": "1", "name": "x", "input": {}},
        {"type": "mcp_tool_result", "tool_use_id": "1", "is_error": true, "content": "no"}, {"type": "text", "text": "ok"}]);
    let messages = json!([{"role": "assistant", "content": content}]).to_string();
    assert_eq!(
        figures(messages, &["format", "model_turns", "tool_errors"]),
        json!(["anthropic-messages", 1, 1])
    );
}

#[test]
fn the_closing_line_of_a_stream_has_its_totals() {
    let result = json!({"type": "result", "subtype": "error_max_turns", "usage": {"input_tokens": 20, "output_tokens": 450}});
    let stream = format!("{}\n{result}\n", looping());
    assert_eq!(
        figures(stream, &["output_tokens", "stop_reason"]),
        json!([450, "error_max_turns"])
    );
}
