//! LangChain's messages, as `dumpd`, `messages_to_dict` and `model_dump` write them. LangGraph's
//! state holds the same.

use std::borrow::Cow;

use hcl_base::error::Result;
use hcl_base::json::Loose;
use serde::Deserialize;
use serde_json::{Value, json};

use super::messages;
use super::reader::typed;
use crate::trace::{Trace, message, time};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    content: Value,
    /// Only a `ChatMessage` has one.
    role: Option<String>,
    tool_calls: Option<Vec<Value>>,
    /// Calls whose arguments are not JSON.
    invalid_tool_calls: Option<Vec<Value>>,
    tool_call_id: Option<String>,
    status: Option<String>,
    usage_metadata: Value,
    response_metadata: Value,
    additional_kwargs: Value,
}

/// The role that a message's class stands for, and its fields.
fn open(value: &Value) -> Option<(&'static str, &Value)> {
    let (class, fields) = match value["type"].as_str()? {
        "constructor" => (value["id"].items().last()?.as_str()?, value.get("kwargs")?),
        class => (class, value.get("data").unwrap_or(value)),
    };
    fields.get("content")?;
    let role = match class.trim_end_matches("Chunk") {
        "ai" | "AIMessage" => "assistant",
        "human" | "HumanMessage" | "chat" | "ChatMessage" => "user",
        "system" | "SystemMessage" => "system",
        "tool" | "ToolMessage" | "function" | "FunctionMessage" => "tool",
        _ => return None,
    };
    Some((role, fields))
}

/// Other formats have records of the types `system` and `tool` too, so those prove nothing.
pub fn is_message(value: &Value) -> bool {
    matches!(open(value), Some(("assistant" | "user", _)))
}

pub fn id_of(message: &Value) -> Option<&str> {
    open(message)?.1["id"].as_str()
}

pub fn read(list: &[Value], holder: &Value) -> Result<Vec<Trace>> {
    let mut translated = Vec::new();
    for (number, value) in (1..).zip(list) {
        translated.push(match open(value) {
            Some((role, fields)) => {
                let message: Message = typed(fields, format_args!("message {number}"))?;
                let holders = [
                    value,
                    fields,
                    &message.response_metadata,
                    &message.additional_kwargs,
                ];
                let sent = holders.into_iter().find_map(time::of);
                let mut chat = message.into_chat(role);
                chat["timestamp"] = json!(sent);
                Cow::Owned(chat)
            }
            None => Cow::Borrowed(value),
        });
    }
    let mut traces = messages::read(&translated, holder)?;
    for trace in &mut traces {
        trace.summary.format = "langchain".to_owned();
    }
    Ok(traces)
}

/// The message as OpenAI's chat API has it. `None` for anything but a message of LangChain.
pub fn translate(value: &Value) -> Option<Value> {
    let (role, fields) = open(value)?;
    Some(Message::deserialize(fields).ok()?.into_chat(role))
}

impl Message {
    fn into_chat(mut self, role: &str) -> Value {
        let mut calls = self.tool_calls.unwrap_or_default();
        calls.extend(self.invalid_tool_calls.unwrap_or_default());
        if calls.is_empty() {
            calls.extend_from_slice(self.additional_kwargs["tool_calls"].items());
        }
        // The provider's own blocks repeat the calls, after streaming without their arguments.
        if let Value::Array(blocks) = &mut self.content {
            let is_listed = |id: &Value| calls.iter().any(|call| call["id"] == *id);
            blocks.retain(|block| {
                !(message::is_tool_block(block) && is_listed(block.any(&["call_id", "id"])))
            });
        }
        let metadata = &self.response_metadata;
        let usage = match &self.usage_metadata {
            Value::Null => metadata.any(&["token_usage", "usage"]),
            usage => usage,
        };
        let mut chat = json!({
            "role": self.role.as_deref().unwrap_or(role),
            "tool_call_id": self.tool_call_id,
            "status": self.status,
            "usage": usage,
            "model": metadata.any(&["model_name", "model"]),
            "stop_reason": metadata.any(&["finish_reason", "stop_reason"]),
        });
        if calls.is_empty() {
            chat["function_call"] = self.additional_kwargs["function_call"].clone();
        }
        chat["tool_calls"] = calls.into();
        chat["content"] = self.content;
        chat
    }
}
