//! A `messages` array for OpenAI's or Anthropic's API, bare or under a key.

use serde_json::Value;

use crate::error::{Error, Result};
use crate::json::{Loose, damaged};
use crate::trace::builder::Builder;
use crate::trace::message::{is_from_model, is_message, plain, speaker};
use crate::trace::{Speaker, Trace};

/// The list of messages in a document, and the object that holds it.
pub fn find(document: &Value) -> Option<(&[Value], &Value)> {
    let is_list = |list: &&Value| list.items().iter().any(|message| message["role"].is_string());
    let near = [document, &document["messages"]].into_iter().find(is_list).map(|list| (list.items(), document));
    near.or_else(|| {
        document
            .as_object()?
            .values()
            .find_map(|value| if is_list(&value) { Some((value.items(), document)) } else { find(value) })
    })
}

pub fn read(document: &Value) -> Option<Result<Trace>> {
    let (messages, holder) = find(document)?;
    let mut builder = Builder::default();
    builder.trace.id = holder.any(&["conversation_id", "session_id", "thread_id", "id"]).word();
    builder.say(Speaker::System, plain(holder.any(&["system", "instructions"])));
    for (index, message) in messages.iter().enumerate() {
        if !is_message(message) && !message["type"].is_string() {
            return Some(Err(damaged(format!("message {} has no role", index + 1))));
        }
        // It may be the model's, and reading it as the user's would lose a turn.
        if let Some(role) = message["role"].as_str().filter(|_| speaker(message).is_none()) {
            let error = Error::new(format!("message {} has the unknown role `{role}`", index + 1));
            return Some(Err(error.hint("rename it to `system`, `user`, `assistant` or `tool`")));
        }
        // In the Responses API, a response is a run of typed items. Elsewhere it is one message.
        let follows_item =
            index > 0 && messages[index - 1]["type"].is_string() && !messages[index - 1]["role"].is_string();
        if is_from_model(message) && !follows_item {
            builder.begin();
        }
        builder.message(message);
    }
    let mut blocks = messages.iter().flat_map(|message| message["content"].items());
    let is_anthropic = holder.get("system").is_some()
        || holder["model"].text().starts_with("claude") && messages.iter().all(|message| message["role"] != "tool")
        || blocks.any(|block| matches!(block["type"].as_str(), Some("tool_use" | "tool_result" | "thinking")));
    builder.has_error_flag = is_anthropic;
    Some(Ok(builder.finish(if is_anthropic { "anthropic-messages" } else { "openai-messages" })))
}
