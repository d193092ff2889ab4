//! Codex's rollout files. A turn is an unbroken run of the model's items.

use serde_json::Value;

use super::Records;
use crate::error::Result;
use crate::json::{Loose, damaged};
use crate::trace::builder::Builder;
use crate::trace::{Trace, Usage, message};

/// Early versions wrote the items bare, below a line with the session's id and instructions.
pub fn is_record(record: &Value) -> bool {
    matches!(
        record["type"].as_str(),
        Some("session_meta" | "response_item" | "event_msg" | "turn_context")
    ) || record["record_type"] == "state"
        || ["id", "timestamp", "instructions"]
            .iter()
            .all(|key| record.get(key).is_some())
}

pub fn read(records: Records) -> Result<Trace> {
    let mut builder = Builder::default();
    // Cumulative, and each is reported more than once.
    let mut totals: Vec<Usage> = Vec::new();
    for record in records {
        let (line, record) = record?;
        let payload = record.get("payload").unwrap_or(&record);
        match (record["type"].as_str(), payload["type"].as_str()) {
            (Some("session_meta") | None, _) if builder.trace.id.is_none() => {
                (builder.trace.id, builder.trace.folder) =
                    (payload["id"].word(), payload["cwd"].word());
            }
            (Some("event_msg"), Some("token_count")) => {
                let total = message::usage(&payload["info"]["total_token_usage"]);
                totals.extend(
                    (total != Usage::default() && totals.last() != Some(&total)).then_some(total),
                );
            }
            (Some("event_msg"), Some("turn_aborted")) => builder.stop = payload["reason"].word(),
            (Some("event_msg"), Some("task_complete" | "turn_complete")) => {
                builder.stop = payload["type"].word()
            }
            (Some("event_msg"), Some("user_message")) => builder.stop = None,
            (Some("event_msg"), _) => {}
            (Some("response_item"), None) => {
                return Err(damaged(format!("line {line} has no item")));
            }
            (_, Some(kind)) if kind.ends_with("_call_output") => builder.result(
                &payload["call_id"].text(),
                output(&payload["output"]),
                false,
            ),
            _ if message::is_message(payload) => builder.message(payload),
            _ => {}
        }
    }
    builder.total = totals.last().copied().unwrap_or_default();
    if totals.len() == builder.trace.turns.len() {
        let mut before = Usage::default();
        for (turn, total) in builder.trace.turns.iter_mut().zip(totals) {
            let since =
                |now: Option<u64>, before: Option<u64>| now?.checked_sub(before.unwrap_or(0));
            turn.usage = Usage {
                input: since(total.input, before.input),
                output: since(total.output, before.output),
            };
            before = total;
        }
    }
    Ok(builder.finish("codex"))
}

/// A shell's output comes wrapped in JSON with its duration, which would make two equal errors differ.
fn output(output: &Value) -> String {
    let wrapped = output.unwrapped();
    match (
        wrapped.any(&["output", "content"]).as_str(),
        wrapped["metadata"]["exit_code"].as_i64(),
    ) {
        (Some(text), Some(code)) if code != 0 => format!("exit code {code}\n{text}"),
        (Some(text), Some(_)) => text.to_owned(),
        _ => message::plain(output),
    }
}
