//! A `messages` array for OpenAI's or Anthropic's API, bare or under a key.

use std::borrow::Borrow;

use serde_json::Value;

use super::Records;
use crate::error::{Error, Result};
use crate::json::{Loose, damaged};
use crate::trace::builder::Builder;
use crate::trace::message::{is_from_model, is_message, plain, speaker};
use crate::trace::{Speaker, Trace};

/// The list of messages in a document, and the object that holds it.
pub fn find(document: &Value) -> Option<(&[Value], &Value)> {
    let is_list = |list: &&Value| {
        list.items()
            .iter()
            .any(|message| message["role"].is_string())
    };
    let near = [document, &document["messages"]]
        .into_iter()
        .find(is_list)
        .map(|list| (list.items(), document));
    near.or_else(|| {
        document.as_object()?.values().find_map(|value| {
            if is_list(&value) {
                Some((value.items(), document))
            } else {
                find(value)
            }
        })
    })
}

pub fn read(document: &Value) -> Option<Result<Trace>> {
    find(document).map(|(messages, holder)| read_each(messages.iter().map(Ok), holder))
}

/// For messages that were saved one to a line.
pub fn read_lines(records: Records) -> Result<Trace> {
    read_each(records.map(|record| Ok(record?.1)), &Value::Null)
}

fn read_each(
    messages: impl Iterator<Item = Result<impl Borrow<Value>>>,
    holder: &Value,
) -> Result<Trace> {
    let mut builder = Builder::default();
    builder.trace.id = holder
        .any(&["conversation_id", "session_id", "thread_id", "id"])
        .word();
    builder.say(
        Speaker::System,
        plain(holder.any(&["system", "instructions"])),
    );
    let (mut follows_item, mut has_tool_role, mut has_anthropic_block) = (false, false, false);
    for (number, message) in (1..).zip(messages) {
        let message = message?;
        let message: &Value = message.borrow();
        if !is_message(message) && !message["type"].is_string() {
            return Err(damaged(format!("message {number} has no role")));
        }
        // It may be the model's, and reading it as the user's would lose a turn.
        if let Some(role) = message["role"]
            .as_str()
            .filter(|_| speaker(message).is_none())
        {
            let error = Error::new(format!("message {number} has the unknown role `{role}`"));
            return Err(error.hint("rename it to `system`, `user`, `assistant` or `tool`"));
        }
        // In the Responses API, a response is a run of typed items. Elsewhere it is one message.
        if is_from_model(message) && !follows_item {
            builder.begin();
        }
        builder.message(message);
        follows_item = message["type"].is_string() && !message["role"].is_string();
        has_tool_role |= message["role"] == "tool";
        let mut kinds = message["content"]
            .items()
            .iter()
            .filter_map(|block| block["type"].as_str());
        has_anthropic_block |= kinds
            .any(|kind| kind.ends_with("tool_use") || matches!(kind, "tool_result" | "thinking"));
    }
    let is_anthropic = holder.get("system").is_some()
        || (holder["model"].text().starts_with("claude") && !has_tool_role)
        || has_anthropic_block;
    builder.has_error_flag |= is_anthropic;
    Ok(builder.finish(if is_anthropic {
        "anthropic-messages"
    } else {
        "openai-messages"
    }))
}
