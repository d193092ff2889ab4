//! Claude Code's session files, and its `stream-json` output.

use std::collections::HashMap;

use serde_json::Value;

use super::Records;
use crate::error::Result;
use crate::json::{Loose, damaged};
use crate::trace::builder::Builder;
use crate::trace::{Speaker, Trace, message};

pub fn is_record(record: &Value) -> bool {
    matches!(record["type"].as_str(), Some("user" | "assistant"))
        && (record["message"].is_object() || record["sessionId"].is_string())
}

#[derive(Default)]
struct Thread {
    builder: Builder,
    /// One response is written as a line for each of its blocks, and each line repeats its usage.
    responses: HashMap<String, usize>,
}

pub fn read(records: Records) -> Result<Trace> {
    let [mut main, mut side] = [Thread::default(), Thread::default()];
    for record in records {
        let (line, record) = record?;
        // In `stream-json`, a response is written before its output is counted. The closing line has the real figures.
        if record["type"] == "result" {
            let builder = &mut main.builder;
            // A run that crashed reports zeros.
            let usage =
                Some(message::usage(&record["usage"])).filter(|usage| usage.output != Some(0));
            builder.total = usage.into_iter().chain([builder.total]).sum();
            builder.stop = record["subtype"]
                .word()
                .filter(|subtype| subtype != "success")
                .or(record["stop_reason"].word());
        }
        let Some(kind @ ("user" | "assistant")) = record["type"].as_str() else {
            continue;
        };
        let is_side = record["isSidechain"] == true || record["parent_tool_use_id"].is_string();
        let Thread { builder, responses } = if is_side { &mut side } else { &mut main };
        let message = &record["message"];
        if !(message["content"].is_string() || message["content"].is_array()) {
            return Err(damaged(format!("line {line} has no message")));
        }
        if builder.trace.id.is_none() {
            let agent = record["agentId"]
                .word()
                .filter(|_| is_side)
                .map(|agent| format!("-agent-{agent}"))
                .unwrap_or_default();
            builder.trace.id = record
                .any(&["sessionId", "session_id"])
                .word()
                .map(|session| session + &agent);
            builder.trace.folder = record["cwd"].word();
        }
        // The client writes its own errors as if the model had.
        if message["model"] == "<synthetic>" {
            builder.say(Speaker::System, message::plain(&message["content"]));
            continue;
        }
        if kind == "assistant" {
            let position = *responses
                .entry(message["id"].word().unwrap_or_else(|| line.to_string()))
                .or_insert_with(|| builder.begin());
            builder.resume(position);
        }
        match message["role"].is_string() {
            true => builder.message(message),
            false => builder
                .message(&serde_json::json!({"role": kind, "content": message["content"], "usage": message["usage"]})),
        }
    }
    // A subagent's own file has nothing but its side of the conversation.
    let left_out = side.builder.trace.turns.len();
    let mut builder = if main.builder.trace.turns.is_empty() && left_out > 0 {
        side.builder
    } else {
        main.builder
            .trace
            .notes
            .extend((left_out > 0).then(|| format!("turns of subagents are left out: {left_out}")));
        main.builder
    };
    builder.has_error_flag = true;
    Ok(builder.finish("claude-code"))
}
