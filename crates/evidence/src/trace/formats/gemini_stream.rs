//! What Gemini CLI prints with `--output-format stream-json`.

use hcl_base::error::Result;
use serde::Deserialize;
use serde_json::Value;

use super::conversations::ById;
use super::reader::{Kind, Records, typed};
use crate::trace::builder::TraceBuilder;
use crate::trace::message::arguments;
use crate::trace::{Speaker, Trace, Usage};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    Init {
        model: Option<String>,
    },
    Message {
        role: String,
        content: String,
    },
    ToolUse {
        tool_id: String,
        tool_name: String,
        #[serde(default)]
        parameters: Value,
    },
    ToolResult {
        tool_id: String,
        status: Status,
        output: Option<String>,
        error: Option<Fault>,
    },
    Error(Fault),
    Result {
        status: String,
        error: Option<Fault>,
        stats: Option<Stats>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Status {
    Success,
    Error,
}

#[derive(Deserialize)]
struct Fault {
    #[serde(rename = "type")]
    kind: Option<String>,
    message: String,
}

#[derive(Deserialize)]
struct Stats {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    total_tokens: Option<u64>,
}

impl Stats {
    /// Only the total includes the model's thoughts.
    fn output_with_thoughts(&self) -> Option<u64> {
        let both = self.total_tokens.zip(self.input_tokens);
        let rest = both.and_then(|(total, input)| total.checked_sub(input));
        rest.max(self.output_tokens)
    }
}

pub fn kind(record: &Value) -> Kind<'_> {
    let read = [
        "init",
        "message",
        "tool_use",
        "tool_result",
        "error",
        "result",
    ];
    Kind::named(&record["type"], &read, &[])
}

pub fn is_event(record: &Value) -> bool {
    match record["type"].as_str() {
        Some("init") => record["session_id"].is_string() && record["model"].is_string(),
        Some("tool_use") => record["tool_id"].is_string() && record["tool_name"].is_string(),
        _ => false,
    }
}

#[derive(Default)]
struct Session {
    builder: TraceBuilder,
    /// The model's text comes in pieces.
    text: String,
}

pub fn read(records: Records) -> Result<Vec<Trace>> {
    let mut sessions = ById::<Session>::default();
    for record in records {
        let (line, record) = record?;
        let event = typed(&record, format_args!("line {line}"))?;
        if matches!(event, Event::Other) {
            continue;
        }
        let session = sessions.entry(record["session_id"].as_str());
        if let Some(timestamp) = record["timestamp"].as_str() {
            session.builder.written_at(timestamp);
        }
        session.add(event);
    }
    let traces = sessions.into_items().map(|(id, mut session)| {
        session.end_text();
        session.builder.trace.id = id;
        session.builder.trace.is_stream = true;
        session.builder.has_error_flag = true;
        session.builder.finish("gemini-cli")
    });
    Ok(traces.collect())
}

impl Session {
    fn add(&mut self, event: Event) {
        if let Event::Message { role, content } = &event
            && role == "assistant"
        {
            self.text += content;
            return;
        }
        self.end_text();
        let builder = &mut self.builder;
        match event {
            Event::Init { model } => builder.answered_by(model),
            Event::Message { content, .. } => builder.say(Speaker::User, content),
            Event::ToolUse {
                tool_id,
                tool_name,
                parameters,
            } => {
                builder.call(tool_id, tool_name, arguments(&parameters));
            }
            Event::ToolResult {
                tool_id,
                status,
                output,
                error,
            } => {
                let text = error.map(|error| error.message).or(output);
                builder.result(&tool_id, text.unwrap_or_default(), status == Status::Error);
            }
            Event::Error(fault) => builder.say(Speaker::System, fault.message),
            Event::Result {
                status,
                error,
                stats,
            } => {
                if let Some(fault) = error {
                    builder.died_of(fault.kind.as_deref().unwrap_or("other"));
                    builder.say(Speaker::System, fault.message);
                }
                builder.stop = Some(status);
                if let Some(stats) = stats {
                    let usage = Usage {
                        input: stats.input_tokens,
                        output: stats.output_with_thoughts(),
                    };
                    builder.total = [builder.total, usage].into_iter().sum();
                }
            }
            Event::Other => {}
        }
    }

    fn end_text(&mut self) {
        if !self.text.is_empty() {
            let text = std::mem::take(&mut self.text);
            self.builder.say(Speaker::Assistant, text);
        }
    }
}
