//! Requests, traces and MCP tool lists as prompts.

use serde_json::{Value, json};

use crate::prompt::render;
use crate::support::*;

fn schema() -> Value {
    json!({"type": "object", "properties": {"query": {"type": "string", "description": "The text."}}})
}

fn request() -> Value {
    json!({
        "model": "m",
        "system": [{"type": "text", "text": "You answer."}],
        "tools": [
            {"name": "sql", "description": "Runs SQL.", "input_schema": schema()},
            {"name": "chart", "description": "Draws.", "input_schema": {"type": "object"}},
        ],
        "messages": [{"role": "user", "content": "hi"}],
    })
}

#[test]
fn every_kind_of_capture_gives_its_system_text_and_tools() {
    let repo = Repo::folder();
    let flat = json!({"type": "function", "name": "sql", "description": "Runs SQL.", "parameters": schema()});
    let chat = json!({
        "messages": [{"role": "developer", "content": "You answer."}],
        "tools": [{"type": "function", "function": flat}],
    });
    let responses =
        json!({"model": "m", "instructions": "You answer.", "input": "hi", "tools": [flat]});
    let listed = json!({"name": "sql", "description": "Runs SQL.", "inputSchema": schema()});
    for (capture, start) in [
        (request(), "You answer.\n\n<tool name=\"sql\">\nRuns SQL.\n"),
        (
            json!({"request": {"body": chat.to_string()}}),
            "You answer.",
        ),
        (chat, "You answer."),
        (responses, "You answer."),
        (json!({"id": 1, "result": {"tools": [listed]}}), "<tool"),
    ] {
        repo.write("c.json", capture.to_string());
        assert!(
            render(&repo, "c.json --strict").starts_with(start),
            "{capture}"
        );
        let tool = &repo.hcl("prompt render c.json --json").json()["tools"][0];
        assert_eq!(tool["schema"], json!({"input_schema": schema()}));
        assert_eq!(render(&repo, "c.json#tools.sql.description"), "Runs SQL.");
        repo.hcl("prompt lint c.json --strict").ok();
    }
}

#[test]
fn a_trace_says_what_it_leaves_out() {
    let repo = Repo::folder();
    let call = json!({"id": "1", "function": {"name": "sql", "arguments": "{}"}});
    let mut messages = vec![
        json!({"role": "system", "content": "You answer."}),
        json!({"role": "user", "content": "hi"}),
        json!({"role": "assistant", "tool_calls": [call]}),
    ];
    repo.write("t.json", json!(messages).to_string());
    assert_eq!(render(&repo, "t.json"), "You answer.");
    repo.hcl("prompt render t.json --strict")
        .exits(1)
        .says("calls tools");
    messages.remove(0);
    repo.write("t.json", json!(messages).to_string());
    repo.hcl("prompt render t.json").exits(2).says("neither");
}

#[test]
fn diff_and_new_go_tool_by_tool() {
    let described = "/tools/0/input_schema/properties/query/description";
    for (pointer, part, layer) in [
        ("/tools/0/description", "description", "description"),
        (
            "/tools/0/input_schema/properties/query/type",
            "schema",
            "schema",
        ),
        (described, "schema", "description"),
    ] {
        let repo = Repo::new();
        let mut request = request();
        repo.write("request.json", request.to_string());
        repo.configure("prompts = [\"request.json\"]");
        repo.commit("Capture the request");
        repo.new_entry("Capture", &[]).ok();
        repo.commit("Log the capture");
        *request.pointer_mut(pointer).unwrap() = json!("integer");
        request["messages"][0]["content"] = json!("another question");
        repo.write("request.json", request.to_string());
        repo.hcl("prompt diff")
            .ok()
            .says(&format!("tool sql: {layer}"))
            .never_says("chart")
            .never_says("another question");
        repo.new_entry("Mend the tool", &[]).ok();
        let id = &repo.ids("--component tool-definition")[0];
        assert_eq!(repo.show(id)["layer"], layer);
        repo.hcl(&format!("show {id}"))
            .says(&format!("request.json#tools.sql.{part}"))
            .never_says("Draws");
        repo.passes("");
        repo.hcl("prompt drift").ok().never_says("Mend the tool");
    }
}
