//! The events of a span, in which Strands and Azure's SDKs record its messages.

use hcl_base::json::Loose;
use serde_json::{Map, Value, json};

pub const INPUT: &str = "gen_ai.input.messages";
pub const OUTPUT: &str = "gen_ai.output.messages";

/// They time a stream or grade an answer.
const IGNORED: &[&str] = &[
    "ai.stream.firstChunk",
    "ai.stream.finish",
    "First Token Stream Event",
    "llm.content.completion.chunk",
    "gen_ai.evaluation.result",
];

#[derive(Default)]
pub struct Events {
    /// What they say, under the names that it has as attributes of the span.
    pub attributes: Map<String, Value>,
    pub unknown: Vec<String>,
}

impl Events {
    pub fn add(&mut self, name: &str, attributes: Value) {
        let fields = match attributes.get("gen_ai.event.content") {
            Some(body) => body.unwrapped(),
            None => attributes,
        };
        match name {
            "gen_ai.system.message" => self.push(INPUT, "system", fields),
            "gen_ai.user.message" => self.push(INPUT, "user", fields),
            "gen_ai.assistant.message" => self.push(INPUT, "assistant", fields),
            "gen_ai.tool.message" => self.push(INPUT, "tool", fields),
            "gen_ai.choice" => self.choose(&fields),
            "gen_ai.client.inference.operation.details" | "exception" => {
                if let Value::Object(fields) = fields {
                    self.attributes.extend(fields);
                }
            }
            _ if IGNORED.contains(&name) => {}
            _ => self.unknown.push(name.to_owned()),
        }
    }

    /// Its `message` is a whole message, or only the content of one.
    fn choose(&mut self, choice: &Value) {
        let mut message = choice["message"].unwrapped();
        if message.any(&["role", "content", "tool_calls"]).is_null() {
            message = json!({"content": message});
        }
        message["finish_reason"] = choice["finish_reason"].clone();
        self.push(OUTPUT, "assistant", message);
    }

    fn push(&mut self, side: &str, role: &str, mut message: Value) {
        if !message.is_object() {
            message = json!({"content": message});
        }
        message["role"] = role.into();
        // An attribute cannot hold a list of objects, so that comes as text.
        for key in ["content", "tool_calls"] {
            let list = message[key].unwrapped();
            if list[0].is_object() {
                message[key] = list;
            }
        }
        if let Value::Array(messages) = self.attributes.entry(side).or_insert(json!([])) {
            messages.push(message);
        }
    }
}
