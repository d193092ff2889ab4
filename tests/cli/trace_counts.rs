//! Replayed history, branches and damaged lines, in made-up transcripts of three coding agents.

use serde_json::{Value, json};

use crate::support::*;
use crate::trace_formats::{figures, lines};

const COUNTS: [&str; 3] = ["model_turns", "tool_calls", "tool_errors"];
const RANDOM: &str = "msg_01Xq7LmB4vTz9KdW2pRf";

fn time(day: usize) -> String {
    format!("2026-03-{day:02}T10:00:00Z")
}

fn record(role: &str, id: &str, parent: &str, content: Value) -> Value {
    let message = json!({"role": role, "id": id, "content": content});
    json!({"type": role, "uuid": id, "parentUuid": parent, "message": message})
}

/// A prompt, a call that fails, and its result, whose id is `{id}-result`.
fn attempt(id: &str, parent: &str, day: usize) -> Vec<Value> {
    let prompt = format!("{id}-prompt");
    let call = json!([{"type": "tool_use", "id": id, "name": "make", "input": {}}]);
    let result =
        json!([{"type": "tool_result", "tool_use_id": id, "is_error": true, "content": "no rule"}]);
    let records = vec![
        record("user", &prompt, parent, json!(format!("Build {id}."))),
        record("assistant", id, &prompt, call),
        record("user", &format!("{id}-result"), id, result),
    ];
    with("timestamp", json!(time(day)), records)
}

fn with(key: &str, value: Value, mut records: Vec<Value>) -> Vec<Value> {
    for record in &mut records {
        record[key] = value.clone();
    }
    records
}

fn session(id: &str, records: Vec<Value>) -> String {
    lines(with("sessionId", json!(id), records))
}

fn show(content: &str) -> Run {
    let repo = Repo::folder();
    repo.write("run", content);
    repo.hcl("trace show run")
}

/// How many conversations there are, and how many have a failure, in either order of the files.
fn scanned(files: &[String]) -> Value {
    let [forwards, backwards] = [false, true].map(|is_reversed| {
        let repo = Repo::folder();
        for (position, content) in files.iter().enumerate() {
            let name = if is_reversed { 9 - position } else { position };
            repo.write(&format!("runs/{name}"), content);
        }
        let scan = repo.hcl("trace scan runs --json").ok().json();
        json!([scan["conversations"], scan["failures"][0]["conversations"]])
    });
    assert_eq!(forwards, backwards);
    forwards
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

fn codex_says(role: &str, text: &str) -> Value {
    let message = json!({"type": "message", "role": role, "content": text});
    codex("response_item", message)
}

fn codex_failure(id: &str) -> Vec<Value> {
    let call = json!({"type": "function_call", "name": "make", "call_id": id});
    let output = "Exit code: 2\nOutput:\nno rule";
    let output = json!({"type": "function_call_output", "call_id": id, "output": output});
    let items = [call, output].map(|item| codex("response_item", item));
    [vec![codex_says("user", "Build.")], items.to_vec()].concat()
}

fn codex_total(input: u64) -> Value {
    let info = json!({"total_token_usage": {"input_tokens": input, "output_tokens": input / 10}});
    codex("event_msg", json!({"type": "token_count", "info": info}))
}

fn rollout(header: Value, records: &[Vec<Value>]) -> String {
    let mut records = [vec![codex("session_meta", header)], records.concat()].concat();
    for (ordinal, record) in records.iter_mut().enumerate() {
        record["ordinal"] = json!(ordinal);
    }
    lines(records)
}

#[test]
fn a_conversation_starts_with_its_own_first_record() {
    let old = || attempt("a", "", 1);
    let new = || attempt("b", "a-result", 5);
    let marked = with("forkedFrom", json!({"sessionId": "old"}), old());
    let origin = codex("session_meta", json!({"id": "o", "timestamp": time(1)}));
    let fork = json!({"id": "f", "forked_from_id": "o", "timestamp": time(5)});
    for content in [
        session("s", new()),
        session("old", old()) + &session("new", new()),
        session("new", [marked, new()].concat()),
        rollout(fork, &[vec![origin], codex_failure("c")]),
        lines([
            json!({"sessionId": "s", "projectHash": "p", "startTime": time(5)}),
            json!({"id": "1", "type": "gemini", "content": "Hi", "timestamp": time(6)}),
        ]),
        lines([
            json!({"type": "init", "session_id": "s", "model": "m", "timestamp": time(5)}),
            json!({"type": "message", "role": "assistant", "content": "Hi", "timestamp": time(6)}),
        ]),
    ] {
        show(&content).ok().says(&format!("started: {}", time(5)));
    }
}

#[test]
fn a_replayed_turn_counts_once_in_a_scan() {
    let past = || attempt(RANDOM, "", 1);
    let thanks = with(
        "timestamp",
        json!(time(2)),
        vec![record("assistant", "z", "", json!("Hello."))],
    );
    let longer = [past(), thanks].concat();
    let parent = session("p", past());
    assert_eq!(
        scanned(&[parent.clone(), session("f", past())]),
        json!([1, 1])
    );
    assert_eq!(
        scanned(&[parent.clone(), session("p", longer.clone())]),
        json!([1, 1])
    );
    assert_eq!(scanned(&[parent, session("f", longer)]), json!([2, 1]));

    let fork = |id| {
        let origin = codex("session_meta", json!({"id": "p"}));
        let own = vec![
            codex_says("user", "Greet."),
            codex_says("assistant", "Hello."),
        ];
        let header = json!({"id": id, "forked_from_id": "p"});
        rollout(header, &[vec![origin], codex_failure("call_0"), own])
    };
    let parent = rollout(json!({"id": "p"}), &[codex_failure("call_0")]);
    assert_eq!(scanned(&[parent, fork("f"), fork("g")]), json!([3, 1]));
}

#[test]
fn a_session_file_and_the_stream_of_its_run_count_once() {
    let stream = |id: &str| {
        let records = with("timestamp", json!(null), attempt(RANDOM, "", 1));
        lines(with("session_id", json!(id), records))
    };
    let file = session("s", attempt(RANDOM, "", 1));
    assert_eq!(scanned(&[file.clone(), stream("s")]), json!([1, 1]));
    assert_eq!(scanned(&[file, stream("other")]), json!([2, 2]));
}

#[test]
fn ids_that_recur_in_unrelated_runs_are_no_replays() {
    for id in [
        "1",
        "call_0",
        "toolu_00000000000000000001",
        "chatcmpl-mock-response-1",
    ] {
        let sessions = ["a", "b"].map(|name| session(name, attempt(id, "", 1)));
        assert_eq!(scanned(&sessions), json!([2, 2]), "{id}");
        let rollouts = ["a", "b"].map(|name| rollout(json!({"id": name}), &[codex_failure(id)]));
        assert_eq!(scanned(&rollouts), json!([2, 2]), "{id}");
    }
    let cached = [("a", 1), ("b", 2)].map(|(name, day)| session(name, attempt(RANDOM, "", day)));
    assert_eq!(scanned(&cached), json!([2, 2]));
}

#[test]
fn a_record_counts_once_in_a_file() {
    let twice = [attempt("a", "", 1), attempt("a", "", 1)].concat();
    assert_eq!(figures(session("s", twice), &COUNTS), json!([1, 1, 1]));
    let twice = rollout(
        json!({"id": "s"}),
        &[codex_failure(RANDOM), codex_failure(RANDOM)],
    );
    assert_eq!(figures(twice, &["tool_calls"]), json!([1]));
    let subagent = json!({"id": "s", "subagent_history_start_ordinal": 4});
    let subagent = rollout(subagent, &[codex_failure("parent"), codex_failure("own")]);
    assert_eq!(figures(subagent, &["tool_calls"]), json!([1]));

    let call = json!({"id": "c", "name": "make", "status": "error"});
    let summary = json!({"id": "2", "type": "user", "content": "Summary"});
    let copy = json!({"id": "3", "type": "gemini", "content": [{"functionCall": call}]});
    for compression in [
        vec![json!({"$set": {"messages": [summary, copy]}})],
        vec![summary, copy, json!({"$patch": {"removeIds": ["1"]}})],
    ] {
        let past = vec![
            json!({"sessionId": "s", "projectHash": "p"}),
            json!({"id": "1", "type": "gemini", "model": "m", "toolCalls": [call]}),
        ];
        let content = lines([past, compression].concat());
        assert_eq!(figures(content, &COUNTS), json!([1, 1, 1]));
    }
}

#[test]
fn only_the_branch_that_went_on_is_read() {
    let hook = json!({"type": "progress", "uuid": "hook", "parentUuid": "a-result"});
    let records = [
        attempt("a", "", 1),
        attempt("b", "a-result", 1),
        vec![hook],
        attempt("c", "hook", 1),
    ];
    let shown = show(&session("s", records.concat())).ok();
    let shown = shown
        .says("earlier branches, with 1 turn")
        .never_says("Build b");
    shown.says("turn 2 user      | Build c");

    let back = [records.concat(), attempt("d", "b-result", 1)].concat();
    show(&session("s", back))
        .ok()
        .says("Build b")
        .never_says("Build c");

    let undo = codex(
        "event_msg",
        json!({"type": "thread_rolled_back", "num_turns": 1}),
    );
    let records = [codex_failure("kept"), codex_failure("undone"), vec![undo]];
    let shown = show(&rollout(json!({"id": "s"}), &records)).ok();
    shown
        .says("kept")
        .says("earlier branches")
        .never_says("undone");
}

#[test]
fn parallel_calls_and_compaction_are_no_branches() {
    let mut second = attempt("b", "", 1).split_off(1);
    second[0]["parentUuid"] = json!("a");
    second[0]["message"]["id"] = json!("a");
    let boundary = json!({"type": "system", "uuid": "cut", "parentUuid": null});
    let records = [
        attempt("a", "", 1),
        second,
        vec![boundary],
        attempt("c", "cut", 1),
    ];
    let content = session("s", records.concat());
    show(&content).ok().never_says("branches");
    assert_eq!(figures(content, &COUNTS), json!([2, 3, 3]));
}

#[test]
fn a_bad_line_is_left_out_and_named() {
    let [first, second] = ["a", "b"].map(|id| session("s", attempt(id, "", 1)));
    for (between, note) in [
        ("{\"type\": \"progr\n", "damaged or foreign in line 4"),
        ("{\"type\": \"progr", "damaged or foreign in line 4"),
        ("Loaded credentials.\n", "damaged or foreign in line 4"),
        ("{\"level\": \"info\"}\n", "damaged or foreign in line 4"),
        (
            "{\"type\": \"assistant\"}\n",
            "damaged or foreign in line 4",
        ),
        (
            "{\"type\": \"hologram\"}\n",
            "1 record of unknown kind: hologram",
        ),
    ] {
        let repo = Repo::new();
        repo.write("../run", format!("{first}{between}{second}"));
        let shown = repo.hcl("trace show ../run").ok();
        shown.says(note).says("Build b").says("tool calls: 2");
        for command in ["trace scan", "audit --traces"] {
            let run = repo.hcl(&format!("{command} ../run")).ok();
            run.says("records were left out of 1 conversation");
        }
    }
    let glued = show(&format!("{}{second}", first.trim_end())).ok();
    glued.says("tool errors: 2").never_says("left out");
    show(&format!("{first}oops\noops\n"))
        .exits(2)
        .says("lines 4, 5 cannot be read");
    let other_version = first.repeat(20) + &"{\"type\": \"assistant\"}\n".repeat(9);
    show(&other_version).exits(2).says("line 61 has no message");
}

#[test]
fn a_run_that_died_says_so_unless_it_went_on() {
    let mut notice = record("assistant", "e", "a-result", json!("API Error"));
    notice["message"]["model"] = json!("<synthetic>");
    notice["isApiErrorMessage"] = json!(true);
    let result =
        json!({"type": "result", "subtype": "success", "is_error": true, "api_error_status": 529});
    let ending = |last: Vec<Value>| session("s", [attempt("a", "", 1), last].concat());
    let error = json!({"message": "No room.", "codex_error_info": "context_window_exceeded"});
    let complete = codex(
        "event_msg",
        json!({"type": "task_complete", "error": error}),
    );
    let full = [
        codex_failure("c"),
        vec![codex_total(1000), codex_total(0), complete],
    ];
    let full = rollout(json!({"id": "s"}), &full);
    let stream = lines([
        json!({"type": "init", "session_id": "s", "model": "m"}),
        json!({"type": "result", "status": "error", "error": {"type": "Quota", "message": "No."}}),
    ]);
    assert_eq!(figures(full.clone(), &["input_tokens"]), json!([1000]));
    for (content, reason) in [
        (ending(vec![result]), json!("error: api 529")),
        (ending(vec![notice.clone()]), json!("error: api")),
        (
            ending([vec![notice], attempt("b", "e", 1)].concat()),
            Value::Null,
        ),
        (full, json!("error: context_window_exceeded")),
        (stream, json!("error: Quota")),
    ] {
        assert_eq!(figures(content, &["stop_reason"]), json!([reason]));
    }
}

#[test]
fn a_codex_fork_has_only_its_own_tokens_and_a_compaction_ends_a_turn() {
    let records = vec![
        codex_total(3000),
        codex_says("assistant", "Summary"),
        codex_total(5000),
        codex("compacted", json!({})),
        codex_says("assistant", "Done"),
        codex_total(6000),
    ];
    let content = rollout(json!({"id": "f", "history_base": {}}), &[records]);
    assert_eq!(
        figures(content, &["model_turns", "input_tokens"]),
        json!([2, 3000])
    );
}

#[test]
fn early_codex_reports_a_total_before_its_response() {
    let records = vec![codex_total(1000), codex_says("assistant", "Done")];
    let content = rollout(json!({"id": "s"}), &[records]);
    assert_eq!(figures(content, &["input_tokens"]), json!([1000]));
}

#[test]
fn a_slow_codex_command_belongs_to_the_script_that_started_it() {
    let script = |id| json!({"type": "custom_tool_call", "name": "exec", "call_id": id});
    let output =
        |id, text| json!({"type": "custom_tool_call_output", "call_id": id, "output": text});
    let answer = json!({"type": "agent_message", "content": "The table is gone"});
    let items = [
        script("1"),
        output("1", r#"{"session_id":7}"#),
        answer,
        script("2"),
    ];
    let run = json!({"type": "CommandExecution", "id": "e", "process_id": "7", "exit_code": 2});
    let ended = codex("event_msg", json!({"type": "item_completed", "item": run}));
    let records = [
        items.map(|item| codex("response_item", item)).to_vec(),
        vec![ended],
    ];
    let shown = show(&rollout(json!({"id": "s"}), &records)).ok();
    shown
        .says("turn 1 error     | exit code 2")
        .says("The table is gone");
}
