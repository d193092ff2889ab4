//! One message, in any of the shapes that formats embed: OpenAI's chat and Responses APIs,
//! Anthropic's blocks, and OpenTelemetry's parts.

use hcl_base::json::Loose;
use serde_json::Value;

use super::{Speaker, Usage, dialect};

/// Who a message is from. `None` for a role that is missing or unknown.
pub fn speaker(message: &Value) -> Option<Speaker> {
    match message["role"].as_str()?.trim().to_lowercase().as_str() {
        "assistant" | "model" | "ai" => Some(Speaker::Assistant),
        "system" | "developer" => Some(Speaker::System),
        "tool" | "function" => Some(Speaker::Tool),
        "user" | "human" => Some(Speaker::User),
        _ => None,
    }
}

pub fn is_from_model(message: &Value) -> bool {
    speaker(message) == Some(Speaker::Assistant)
}

/// Whether it is the model's message, or one of its items in the Responses API.
pub fn is_response(value: &Value) -> bool {
    if value["role"].is_string() {
        is_from_model(value)
    } else {
        is_message(value) && !is_result(value)
    }
}

/// Whether a block is a call or a result in a shape that is known.
pub fn is_tool_block(block: &Value) -> bool {
    let translated = dialect::translate(block);
    let block = translated.as_ref().unwrap_or(block);
    is_result(block) || block["type"].as_str().is_some_and(is_call)
}

pub fn is_call(kind: &str) -> bool {
    kind.ends_with("tool_use") || kind.ends_with("_call") || kind == "toolCall"
}

/// Whether a value is a message, or an item of the Responses API.
pub fn is_message(value: &Value) -> bool {
    let kind = value["type"].as_str().unwrap_or_default();
    value["role"].is_string()
        || kind == "reasoning"
        || kind.ends_with("_call")
        || kind.ends_with("_call_output")
        || kind.ends_with("_call_result")
}

pub fn is_result(block: &Value) -> bool {
    block["type"].as_str().is_some_and(|kind| {
        [
            "tool_result",
            "_call_output",
            "_call_result",
            "tool_call_response",
        ]
        .iter()
        .any(|end| kind.ends_with(end))
    })
}

/// Vercel's older messages repeat their text in `content`, and have their calls only in `parts`.
pub fn content(message: &Value) -> &Value {
    if message["parts"].items().is_empty() {
        message.any(&["content", "parts", "contents"])
    } else {
        &message["parts"]
    }
}

pub fn call_id(call: &Value) -> String {
    call.any(&["call_id", "callId", "toolCallId", "id"]).text()
}

/// The result that a call holds itself, as when the provider ran it, and whether that is an error.
pub fn own_result(call: &Value) -> Option<(String, bool)> {
    let error = &call["error"];
    let complaint = plain(
        error
            .get("message")
            .or(error.get("content"))
            .unwrap_or(error),
    );
    if !complaint.is_empty() && *error != false {
        return Some((complaint, true));
    }
    // With a `call_id`, its output is an item of its own.
    let failed = call["status"] == "failed" && call["call_id"].is_null();
    match call.any(&["output", "outputs", "result", "results"]) {
        Value::Null => failed.then(|| (String::new(), true)),
        _ if call["type"] == "image_generation_call" => Some(("[image]".to_owned(), failed)),
        output => Some((plain(output), failed)),
    }
}

/// Whether a block of this kind is known to be neither a call nor a result.
pub fn is_prose(kind: &str) -> bool {
    const OTHERS: [&str; 6] = ["", "refusal", "uri", "source", "source-url", "data"];
    kind.ends_with("text") || kind.starts_with("data-") || is_medium(kind) || OTHERS.contains(&kind)
}

fn is_medium(kind: &str) -> bool {
    let media = ["image", "audio", "video", "document", "blob", "file"];
    media.iter().any(|medium| kind.contains(medium))
}

/// Arguments in one spelling, whether they came as an object or as a string of JSON.
pub fn arguments(value: &Value) -> String {
    if value.is_string() {
        value.unwrapped().text()
    } else {
        value.text()
    }
}

/// The text of a string, a block or a list of blocks. An image is named, and its bytes are left
/// out.
pub fn plain(content: &Value) -> String {
    match (content, content["type"].as_str()) {
        (Value::Array(blocks), _)
            if blocks
                .iter()
                .all(|block| block.is_string() || block["type"].is_string()) =>
        {
            blocks.iter().map(plain).collect::<Vec<_>>().join("\n")
        }
        (_, Some(kind)) if is_medium(kind) => format!("[{kind}]"),
        (_, Some(kind)) if kind.ends_with("text") => content.any(&["text", "content"]).text(),
        _ => content
            .get("message_content")
            .map_or_else(|| content.text(), plain),
    }
}

/// Anthropic counts cached input apart from `input_tokens`. OpenAI's counts include it.
pub fn usage(usage: &Value) -> Usage {
    let parts = [
        "input_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
    ]
    .map(|key| usage[key].count());
    let input = usage["prompt_tokens"]
        .count()
        .or(parts.into_iter().flatten().reduce(u64::saturating_add));
    Usage {
        input,
        output: usage.any(&["output_tokens", "completion_tokens"]).count(),
    }
}
