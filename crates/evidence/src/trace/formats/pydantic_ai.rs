//! pydantic-ai's messages, as `all_messages_json()` writes them.

use hcl_base::error::Result;
use hcl_base::json::Loose;
use serde::Deserialize;
use serde_json::Value;

use super::conversations::ById;
use super::reader::typed;
use crate::trace::builder::TraceBuilder;
use crate::trace::message::{arguments, plain};
use crate::trace::{Speaker, Trace, Usage, time};

#[derive(Deserialize)]
struct Message {
    kind: Direction,
    parts: Vec<Part>,
    conversation_id: Option<String>,
    instructions: Option<String>,
    model_name: Option<String>,
    finish_reason: Option<String>,
    state: Option<String>,
    usage: Option<Tokens>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Request,
    Response,
}

/// Input includes cached tokens.
#[derive(Deserialize)]
struct Tokens {
    #[serde(alias = "request_tokens")]
    input_tokens: Option<u64>,
    #[serde(alias = "response_tokens")]
    output_tokens: Option<u64>,
}

#[derive(Deserialize)]
struct Part {
    part_kind: PartKind,
    #[serde(default)]
    content: Value,
    tool_name: Option<String>,
    tool_call_id: Option<String>,
    #[serde(default)]
    args: Value,
    outcome: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum PartKind {
    SystemPrompt,
    UserPrompt,
    Text,
    Thinking,
    File,
    ToolCall,
    ToolReturn,
    BuiltinToolCall,
    BuiltinToolReturn,
    RetryPrompt,
    RetryFeedback,
    /// These track the instructions, tools and settings on offer, or stand for earlier messages.
    #[serde(
        alias = "instruction-baseline",
        alias = "instruction-delta",
        alias = "instruction-digest",
        alias = "tool-availability-delta",
        alias = "capability-load-delta",
        alias = "model-settings-delta"
    )]
    Compaction,
    #[serde(untagged)]
    Unknown(String),
}

pub fn is_message(value: &Value) -> bool {
    matches!(value["kind"].as_str(), Some("request" | "response")) && value["parts"].is_array()
}

#[derive(Default)]
struct Conversation {
    builder: TraceBuilder,
    /// Every request repeats them.
    instructions: Option<String>,
}

pub fn read(list: &[Value]) -> Result<Vec<Trace>> {
    let mut conversations = ById::<Conversation>::default();
    for (number, record) in (1..).zip(list) {
        let message: Message = typed(record, format_args!("message {number}"))?;
        let conversation = conversations.entry(message.conversation_id.as_deref());
        let mut dated = record["parts"].items().iter().chain([record]);
        let trace = &mut conversation.builder.trace;
        trace.started = trace.started.or_else(|| dated.find_map(time::of));
        conversation.add(message);
    }
    let traces = conversations.into_items().map(|(id, conversation)| {
        let mut builder = conversation.builder;
        builder.trace.id = id;
        builder.has_error_flag = true;
        builder.finish("pydantic-ai")
    });
    Ok(traces.collect())
}

impl Conversation {
    fn add(&mut self, message: Message) {
        if message.kind == Direction::Response {
            self.builder.begin();
            self.builder.answered_by(message.model_name);
            let turn = self.builder.turn();
            let cut_short = message.state.filter(|state| state != "complete");
            turn.stop = message.finish_reason.or(cut_short);
            if let Some(tokens) = message.usage {
                turn.usage = Usage {
                    input: tokens.input_tokens,
                    output: tokens.output_tokens,
                };
            }
        }
        if let Some(instructions) = message.instructions
            && self.instructions.as_ref() != Some(&instructions)
        {
            self.builder.say(Speaker::System, instructions.clone());
            self.instructions = Some(instructions);
        }
        for part in message.parts {
            part.add_to(&mut self.builder);
        }
    }
}

impl Part {
    fn add_to(self, builder: &mut TraceBuilder) {
        let text = content(&self.content);
        let id = self.tool_call_id.unwrap_or_default();
        let failed = matches!(
            self.outcome.as_deref(),
            Some("failed" | "retried" | "denied")
        );
        match self.part_kind {
            PartKind::SystemPrompt => builder.say(Speaker::System, text),
            PartKind::Text | PartKind::File => builder.say(Speaker::Assistant, text),
            PartKind::Thinking => builder.say(Speaker::Thinking, text),
            PartKind::ToolCall | PartKind::BuiltinToolCall => {
                builder.call(
                    id,
                    self.tool_name.unwrap_or_default(),
                    arguments(&self.args),
                );
            }
            PartKind::ToolReturn => builder.result(&id, text, failed),
            PartKind::BuiltinToolReturn => builder.result_within_turn(&id, text, failed),
            PartKind::RetryPrompt if self.tool_name.is_some() => builder.result(&id, text, true),
            PartKind::UserPrompt => builder.say(Speaker::User, text),
            PartKind::RetryPrompt | PartKind::RetryFeedback => builder.say(Speaker::System, text),
            PartKind::Compaction => {}
            PartKind::Unknown(kind) => builder.trace.note_unknown("part", &kind),
        }
    }
}

/// A file is named, and its bytes are left out.
fn content(value: &Value) -> String {
    let is_file = |item: &Value| item["kind"] == "binary";
    match value {
        Value::Array(items) if items.iter().any(is_file) => {
            items.iter().map(content).collect::<Vec<_>>().join("\n")
        }
        file if is_file(file) => format!("[{}]", file["media_type"].text()),
        other => plain(other),
    }
}
