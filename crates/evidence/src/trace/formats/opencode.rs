//! OpenCode's sessions, from `opencode export`, its server, or `opencode run --format json`.

use hcl_base::error::Result;
use hcl_base::json::Loose;
use serde::Deserialize;
use serde_json::Value;

use super::conversations::ById;
use super::reader::{Recognized, Records, typed};
use crate::trace::builder::TraceBuilder;
use crate::trace::message::arguments;
use crate::trace::{Call, Speaker, Trace, Usage, time};

#[derive(Deserialize)]
struct Message {
    info: Info,
}

#[derive(Deserialize)]
struct Info {
    role: String,
    #[serde(rename = "sessionID")]
    session_id: String,
    #[serde(rename = "modelID")]
    model_id: Option<String>,
    path: Option<Folders>,
    error: Option<Fault>,
}

#[derive(Deserialize)]
struct Folders {
    cwd: String,
}

#[derive(Deserialize)]
struct Fault {
    name: String,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Part {
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    File {
        mime: String,
    },
    Tool {
        tool: String,
        #[serde(rename = "callID")]
        call_id: String,
        state: Box<State>,
    },
    StepStart,
    StepFinish {
        reason: Option<String>,
        tokens: Tokens,
    },
    /// These track files and retries, or announce what a later part records.
    #[serde(
        alias = "patch",
        alias = "retry",
        alias = "agent",
        alias = "subtask",
        alias = "compaction"
    )]
    Snapshot,
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
struct State {
    status: String,
    #[serde(default)]
    input: Value,
    output: Option<String>,
    error: Option<String>,
    #[serde(default)]
    metadata: Value,
}

/// No count includes another.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input: u64,
    output: u64,
    reasoning: u64,
    cache: Cache,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cache {
    read: u64,
    write: u64,
}

pub fn read(document: &Value) -> Recognized {
    let messages = document.get("messages").unwrap_or(document).items();
    let first = messages.first()?;
    let is_message = first["info"]["sessionID"].is_string() && first["parts"].is_array();
    is_message.then(|| read_messages(messages))
}

fn read_messages(messages: &[Value]) -> Result<Vec<Trace>> {
    let mut sessions = ById::<TraceBuilder>::default();
    for (number, message) in (1..).zip(messages) {
        let place = format!("message {number}");
        let Message { info } = typed(message, &place)?;
        let builder = sessions.entry(Some(&info.session_id));
        let speaker = match info.role.as_str() {
            "assistant" => Speaker::Assistant,
            _ => Speaker::User,
        };
        let created = &message["info"]["time"]["created"];
        builder.trace.started = builder.trace.started.or_else(|| time::read(created));
        builder.end_turn();
        builder.answered_by(info.model_id);
        if let Some(folders) = info.path {
            builder.trace.folder = Some(folders.cwd);
        }
        for part in message["parts"].items() {
            add_part(builder, part, speaker, &place)?;
        }
        builder.stop = info.error.map(|error| error.name);
    }
    Ok(finish(sessions))
}

pub fn is_event(record: &Value) -> bool {
    record["sessionID"].is_string() && record["part"]["type"].is_string()
}

pub fn read_lines(records: Records) -> Result<Vec<Trace>> {
    let mut sessions = ById::<TraceBuilder>::default();
    for record in records {
        let (line, record) = record?;
        let builder = sessions.entry(record["sessionID"].as_str());
        time::start_at(&record, &mut builder.trace);
        if let Some(part) = record.get("part") {
            add_part(builder, part, Speaker::Assistant, &format!("line {line}"))?;
        } else if record["type"] == "error" {
            builder.stop = record["error"]["name"].word().or(Some("error".to_owned()));
        } else {
            builder.trace.note_unknown("event", &record["type"].text());
        }
    }
    let mut traces = finish(sessions);
    for trace in &mut traces {
        trace.is_stream = true;
    }
    Ok(traces)
}

fn finish(sessions: ById<TraceBuilder>) -> Vec<Trace> {
    let traces = sessions.into_items().map(|(id, mut builder)| {
        builder.trace.id = id;
        builder.has_error_flag = true;
        builder.finish("opencode")
    });
    traces.collect()
}

fn add_part(builder: &mut TraceBuilder, part: &Value, speaker: Speaker, place: &str) -> Result<()> {
    match typed(part, place)? {
        Part::Text { text } => builder.say(speaker, text),
        Part::Reasoning { text } => builder.say(Speaker::Thinking, text),
        Part::File { mime } => builder.say(speaker, format!("[{mime}]")),
        Part::Tool {
            tool,
            call_id,
            state,
        } => add_call(builder, tool, &call_id, *state),
        Part::StepStart => {
            builder.begin();
            builder.stop = None;
        }
        Part::StepFinish { reason, tokens } => {
            let cached = tokens.cache.read.saturating_add(tokens.cache.write);
            let turn = builder.turn();
            turn.stop = reason;
            turn.usage = Usage {
                input: Some(tokens.input.saturating_add(cached)),
                output: Some(tokens.output.saturating_add(tokens.reasoning)),
            };
        }
        Part::Snapshot => {}
        Part::Unknown => builder.trace.note_unknown("part", &part["type"].text()),
    }
    Ok(())
}

fn add_call(builder: &mut TraceBuilder, tool: String, id: &str, state: State) {
    // OpenCode turns a call that it cannot run into one of `invalid`, without its arguments.
    if tool == "invalid" {
        let meant = state.input["tool"].word().unwrap_or(tool);
        let error = state.input["error"].word().or(state.output);
        builder.call(id.to_owned(), meant, Call::NOT_CAPTURED.to_owned());
        return builder.result_within_turn(id, error.unwrap_or_default(), true);
    }
    let is_subagent = tool == "task";
    builder.call(id.to_owned(), tool, arguments(&state.input));
    if is_subagent {
        builder.mark_subagent(id);
    }
    let has_failed_exit = state.metadata["exit"]
        .as_i64()
        .is_some_and(|code| code != 0);
    if let Some(text) = state.error.or(state.output) {
        builder.result_within_turn(id, text, state.status == "error" || has_failed_exit);
    }
}
