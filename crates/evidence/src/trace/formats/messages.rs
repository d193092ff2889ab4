//! A list of messages for OpenAI's or Anthropic's API.

use std::borrow::Borrow;

use hcl_base::error::{Error, Result};
use hcl_base::json::{Loose, damaged};
use serde_json::Value;

use super::conversations::ById;
use super::coverage::Share;
use crate::trace::builder::TraceBuilder;
use crate::trace::message::{self, is_from_model, is_message, plain, speaker};
use crate::trace::{Speaker, Trace, time};

const CONVERSATION: &[&str] = &[
    "conversation_id",
    "session_id",
    "thread_id",
    "conversationId",
    "sessionId",
    "threadId",
];

/// Items of the Responses API that list tools, approve a call or stand for earlier items.
const IGNORED: &[&str] = &[
    "additional_tools",
    "mcp_list_tools",
    "mcp_approval_request",
    "mcp_approval_response",
    "compaction",
    "compaction_trigger",
];

/// The id of the conversation that an object holds.
pub fn id_of(holder: &Value) -> Option<String> {
    let ids = [
        holder.any(CONVERSATION),
        &holder["config"]["configurable"]["thread_id"],
        holder.any(&["id", "instance_id"]),
    ];
    ids.into_iter().find_map(as_id)
}

fn as_id(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) => Some(number.to_string()),
        other => other.word(),
    }
}

/// `holder` is the object that has the list as a field.
pub fn read(list: &[impl Borrow<Value>], holder: &Value) -> Result<Vec<Trace>> {
    let mut chats = ById::<Chat>::default();
    for (number, message) in (1..).zip(list) {
        let message: &Value = message.borrow();
        require_role(message, number)?;
        let id = as_id(message.any(CONVERSATION));
        chats.entry(id.as_deref()).add(message, holder);
    }
    chats
        .into_items()
        .map(|(id, chat)| chat.finish(id, holder))
        .collect()
}

fn require_role(message: &Value, number: usize) -> Result<()> {
    match message["role"].as_str() {
        None if !message["type"].is_string() => {
            Err(damaged(format!("message {number} has no role")))
        }
        // It may be the model's, and reading it as the user's would lose a turn.
        Some(role) if speaker(message).is_none() => {
            let error = Error::new(format!("message {number} has the unknown role `{role}`"));
            Err(error.hint(
                "rename it to `system`, `user`, `assistant` or `tool`, \
                 or store the file with `hcl trace add --raw`",
            ))
        }
        _ => Ok(()),
    }
}

#[derive(Default)]
struct Chat {
    builder: TraceBuilder,
    follows_item: bool,
    has_tool_role: bool,
    has_anthropic_block: bool,
    read: usize,
    unread: usize,
    unread_calls: usize,
}

impl Chat {
    fn add(&mut self, message: &Value, holder: &Value) {
        if self.read + self.unread == 0 {
            let system = plain(holder.any(&["system", "instructions"]));
            self.builder.say(Speaker::System, system);
        }
        time::start_at(message, &mut self.builder.trace);
        let opened = opened(message);
        let message = opened.as_ref().unwrap_or(message);
        let kind = message["type"].as_str();
        if kind.is_some_and(|kind| IGNORED.contains(&kind)) {
            return;
        }
        if !is_legible(message) {
            if let Some(kind) = kind {
                self.builder.trace.note_unknown("item", kind);
            }
            self.unread += 1;
            self.builder.say(Speaker::System, message.to_string());
            return;
        }
        self.read += 1;
        // In the Responses API, a response is a run of typed items. Elsewhere it is one message.
        if is_from_model(message) && !self.follows_item {
            self.builder.begin();
        }
        self.builder.message(message);
        self.follows_item = !message["role"].is_string();
        self.has_tool_role |= message["role"] == "tool";
        self.has_anthropic_block |= message["content"].items().iter().any(is_anthropic_block);
        if is_from_model(message) {
            self.unread_calls += unread_calls(message, self.builder.last_calls().is_empty());
        }
    }

    fn finish(self, id: Option<String>, holder: &Value) -> Result<Trace> {
        let mut builder = self.builder;
        builder.trace.id = id.or_else(|| id_of(holder));
        time::start_at(holder, &mut builder.trace);
        if builder.trace.model.is_none() {
            builder.answered_by(holder["model"].word());
        }
        let is_anthropic = holder.get("system").is_some()
            || (holder["model"].text().starts_with("claude") && !self.has_tool_role)
            || self.has_anthropic_block;
        builder.has_error_flag |= is_anthropic;
        let mut trace = builder.finish(if is_anthropic {
            "anthropic-messages"
        } else {
            "openai-messages"
        });
        let shares = [
            Share {
                noun: "message",
                read: self.read,
                unread: self.unread,
            },
            Share {
                noun: "tool call",
                read: trace.summary.tool_calls,
                unread: self.unread_calls,
            },
        ];
        for share in shares {
            share.judge(std::slice::from_mut(&mut trace))?;
        }
        Ok(trace)
    }
}

/// Cursor, among others, writes the role beside the message.
fn opened(record: &Value) -> Option<Value> {
    if !record["content"].is_null() {
        return None;
    }
    let mut message = record["message"].as_object()?.clone();
    message.insert("role".to_owned(), record.get("role")?.clone());
    Some(message.into())
}

/// Whether its content, if it has any, is where the APIs have it.
fn is_legible(message: &Value) -> bool {
    const CONTENT: [&str; 7] = [
        "content",
        "parts",
        "contents",
        "tool_calls",
        "toolCalls",
        "function_call",
        "refusal",
    ];
    if !message["role"].is_string() {
        return is_message(message);
    }
    let is_bare = message.as_object().is_some_and(|fields| fields.len() == 1);
    is_bare || CONTENT.iter().any(|key| message.get(key).is_some())
}

fn is_anthropic_block(block: &Value) -> bool {
    block["type"].as_str().is_some_and(|kind| {
        kind.ends_with("tool_use") || matches!(kind, "tool_result" | "thinking")
    })
}

/// How many blocks and fields of a response are named like tool calls, in a shape that is unknown.
fn unread_calls(message: &Value, has_no_call: bool) -> usize {
    let is_named = |name: &str| {
        let name = name.to_lowercase();
        name.contains("tool") || name.contains("function_call") || name.starts_with("action")
    };
    let blocks = message::content(message).items().iter();
    let blocks = blocks.filter(|block| {
        block["type"].as_str().is_some_and(is_named) && !message::is_tool_block(block)
    });
    if !has_no_call {
        return blocks.count();
    }
    let fields = message.as_object().into_iter().flatten();
    let fields = fields.filter(|(key, value)| {
        let is_filled = match value {
            Value::Array(items) => items.iter().any(Value::is_object),
            other => other.as_object().is_some_and(|fields| !fields.is_empty()),
        };
        // `tools` and `tool_choice` say what the model was offered.
        is_filled && is_named(key) && !matches!(key.as_str(), "tools" | "tool_choice")
    });
    blocks.count() + fields.count()
}
