//! Content blocks of Bedrock's Converse API, Gemini and Vercel's AI SDK, in Anthropic's spelling.

use hcl_base::json::Loose;
use serde_json::{Value, json};

/// `None` for a block that needs no translation.
pub fn translate(block: &Value) -> Option<Value> {
    let kind = block["type"].as_str().unwrap_or_default();
    if !kind.is_empty() && !kind.starts_with("tool-") && kind != "dynamic-tool" {
        return None;
    }
    let invocation = block.get("toolInvocation").unwrap_or(block);
    if invocation["state"].is_string() && invocation["toolCallId"].is_string() {
        return Some(answered_tool_use(invocation, kind));
    }
    // Vercel names a part in the block's type. The others put the part under a key.
    let call = match kind {
        "tool-call" => block,
        _ => block.any(&["toolUse", "functionCall", "function_call"]),
    };
    if call.is_object() {
        return Some(tool_use(call));
    }
    let result = match kind {
        "tool-result" => block,
        _ => block.any(&["toolResult", "functionResponse", "function_response"]),
    };
    if result.is_object() {
        return Some(tool_result(result));
    }
    let text = block["text"].as_str()?;
    let kind = if block["thought"] == true {
        "thinking"
    } else {
        "text"
    };
    Some(json!({"type": kind, "content": text}))
}

fn call_id(part: &Value) -> &Value {
    part.any(&["toolUseId", "toolCallId", "id"])
}

fn tool_use(call: &Value) -> Value {
    let name = call.any(&["name", "toolName"]);
    let input = call.any(&["input", "args", "rawInput"]);
    json!({"type": "tool_use", "id": call_id(call), "name": name, "input": input})
}

/// A part of Vercel's `UIMessage`, which is a call and its result in one.
fn answered_tool_use(part: &Value, kind: &str) -> Value {
    let mut call = tool_use(part);
    if call["name"].is_null() {
        call["name"] = kind.strip_prefix("tool-").into();
    }
    call["output"] = part.any(&["output", "result"]).clone();
    call["error"] = match part["state"].as_str() {
        Some("output-denied") => "the call was denied".into(),
        _ => part["errorText"].clone(),
    };
    call
}

/// A list of blocks with each one translated, or any other content as it is.
pub fn translate_all(content: &Value) -> Value {
    match content {
        Value::Array(blocks) => blocks
            .iter()
            .map(|block| translate(block).unwrap_or_else(|| block.clone()))
            .collect(),
        other => other.clone(),
    }
}

fn tool_result(result: &Value) -> Value {
    let output = &result["output"];
    let content = match &output["value"] {
        Value::Null => result.any(&["content", "response", "result", "output"]),
        value => value,
    };
    let is_error = result["status"] == "error"
        || result["isError"] == true
        || output["type"].text().starts_with("error")
        || !result["response"]["error"].is_null();
    json!({
        "type": "tool_result",
        "tool_use_id": call_id(result),
        "content": translate_all(content),
        "is_error": is_error,
    })
}
