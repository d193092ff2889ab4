//! Gemini CLI's saved sessions: one JSON document, or lines that each add or replace a message.

use std::collections::HashMap;
use std::ops::Range;

use hcl_base::error::Result;
use hcl_base::json::Loose;
use hcl_base::text::regex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::codex_items::with_exit_code;
use super::conversations::ById;
use super::reader::{Kind, Records, typed};
use crate::trace::builder::TraceBuilder;
use crate::trace::message::{arguments, plain};
use crate::trace::{Speaker, Trace, Usage};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    id: String,
    timestamp: Option<String>,
    #[serde(rename = "type")]
    kind: Sender,
    /// A string, a part, or a list of them.
    #[serde(default)]
    content: Value,
    #[serde(default)]
    thoughts: Vec<Thought>,
    #[serde(default)]
    tool_calls: Vec<ToolCall>,
    tokens: Option<Tokens>,
    model: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Sender {
    User,
    Gemini,
    /// What the client told the user.
    #[serde(rename = "info", alias = "warning", alias = "error")]
    Notice,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Thought {
    subject: String,
    description: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolCall {
    id: String,
    name: String,
    #[serde(default)]
    args: Value,
    #[serde(default)]
    result: Value,
    status: Option<String>,
    agent_id: Option<String>,
}

/// Input includes cached tokens, and output leaves the thoughts out.
#[derive(Deserialize)]
struct Tokens {
    input: Option<u64>,
    output: Option<u64>,
    thoughts: Option<u64>,
}

pub fn is_header(record: &Value) -> bool {
    record["sessionId"].is_string() && record["projectHash"].is_string()
}

pub fn kind(record: &Value) -> Kind<'_> {
    let first_key = record.as_object().and_then(|fields| fields.keys().next());
    match first_key.map(String::as_str) {
        Some("$set" | "$patch" | "$rewindTo") => Kind::Known,
        Some(operation) if operation.starts_with('$') => Kind::Unknown(operation),
        _ if is_header(record) => Kind::Known,
        _ if !record["id"].is_string() => Kind::Foreign,
        _ => Kind::named(
            &record["type"],
            &["user", "gemini", "info", "warning", "error"],
            &[],
        ),
    }
}

pub fn read(records: Records) -> Result<Vec<Trace>> {
    let mut sessions = ById::<Session>::default();
    for record in records {
        let (line, record) = record?;
        let session = sessions.entry(record["sessionId"].as_str());
        session.started = session.started.take().or(record["startTime"].word());
        let listed = record.get("$set").unwrap_or(&record)["messages"].as_array();
        if let Some(messages) = listed {
            let known = session.messages.len();
            for (number, message) in (1..).zip(messages) {
                let message: Message = typed(message, format_args!("message {number}"))?;
                if session
                    .positions
                    .get(&message.id)
                    .is_none_or(|position| *position >= known)
                {
                    session.put(message);
                }
            }
            session.drop_copies(known);
        } else if let Some(removed) = record["$patch"]["removeIds"].as_array() {
            let positions = removed
                .iter()
                .filter_map(|id| session.positions.get(id.as_str()?));
            session.drop_copies(positions.max().map_or(0, |last| last + 1));
        } else if let Some(id) = record["$rewindTo"].as_str() {
            let to = session.positions.get(id).copied().unwrap_or(0);
            session.rewinds.push(to..session.messages.len());
            session.positions.retain(|_, position| *position < to);
        } else if record.get("type").is_some() {
            session.put(typed(&record, format_args!("line {line}"))?);
        }
    }
    let traces = sessions
        .into_items()
        .map(|(id, session)| session.finish(id));
    Ok(traces.collect())
}

#[derive(Default)]
struct Session {
    started: Option<String>,
    messages: Vec<Message>,
    positions: HashMap<String, usize>,
    /// The messages that the user went back from.
    rewinds: Vec<Range<usize>>,
}

impl Session {
    fn put(&mut self, message: Message) {
        match self.positions.get(&message.id) {
            Some(position) => self.messages[*position] = message,
            None => {
                self.positions
                    .insert(message.id.clone(), self.messages.len());
                self.messages.push(message);
            }
        }
    }

    /// Compression changes what the model sees, and not what happened. It writes the messages that
    /// it keeps again, after the originals, under new ids and without their model or tokens.
    fn drop_copies(&mut self, originals: usize) {
        if originals == 0 {
            return;
        }
        let (originals, later) = self.messages.split_at_mut(originals);
        for message in later {
            let is_copy = match message.kind {
                Sender::Gemini => {
                    message.model.is_none()
                        && message.tokens.is_none()
                        && message.tool_calls.is_empty()
                }
                _ => originals.iter().any(|one| one.content == message.content),
            };
            if is_copy {
                message.kind = Sender::Other;
            }
        }
    }

    fn finish(self, id: Option<String>) -> Trace {
        let mut builder = TraceBuilder::default();
        builder.trace.id = id;
        builder.has_error_flag = true;
        builder.written_at(&self.started.unwrap_or_default());
        let mut places = vec![builder.place()];
        for message in self.messages {
            builder.written_at(message.timestamp.as_deref().unwrap_or_default());
            match message.kind {
                Sender::Gemini => add_response(message, &mut builder),
                Sender::User => add_request(&message.content, &mut builder),
                Sender::Notice => add_notice(plain(&message.content), &mut builder),
                Sender::Other => {}
            }
            places.push(builder.place());
        }
        for rewind in self.rewinds {
            builder
                .abandoned
                .push(places[rewind.start]..places[rewind.end]);
        }
        builder.finish("gemini-cli")
    }
}

fn add_notice(text: String, builder: &mut TraceBuilder) {
    if text.starts_with("[API Error") {
        builder.died_of("api");
    }
    builder.say(Speaker::System, text);
}

fn parts(content: &Value) -> &[Value] {
    match content {
        Value::Array(parts) => parts,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn add_request(content: &Value, builder: &mut TraceBuilder) {
    for part in parts(content) {
        match part.get("functionResponse") {
            // The response's own record of the call usually has the result already.
            Some(_) if !builder.awaits_result() => {}
            Some(answer) => {
                let failed = !answer["response"]["error"].is_null();
                builder.result(&answer["id"].text(), result(part), failed);
            }
            None => builder.message(&json!({"role": "user", "content": [part]})),
        }
    }
}

fn add_response(message: Message, builder: &mut TraceBuilder) {
    builder.begin();
    builder.identify(&message.id);
    builder.answered_by(message.model);
    if let Some(tokens) = message.tokens {
        let outputs = [tokens.output, tokens.thoughts].into_iter().flatten();
        builder.turn().usage = Usage {
            input: tokens.input,
            output: outputs.reduce(u64::saturating_add),
        };
    }
    for thought in message.thoughts {
        let text = format!("{}\n{}", thought.subject, thought.description);
        builder.say(Speaker::Thinking, text.trim().to_owned());
    }
    let is_listed =
        |part: &&Value| part.get("functionCall").is_some() && !message.tool_calls.is_empty();
    let content = parts(&message.content).iter();
    let content: Vec<_> = content.filter(|part| !is_listed(part)).collect();
    builder.message(&json!({"role": "assistant", "content": content}));
    for call in message.tool_calls {
        let is_shell = call.name == "run_shell_command";
        builder.call(call.id.clone(), call.name, arguments(&call.args));
        if call.agent_id.is_some() {
            builder.mark_subagent(&call.id);
        }
        let mut failed = call.status.as_deref() == Some("error");
        if failed || !call.result.is_null() {
            let texts: Vec<_> = parts(&call.result).iter().map(result).collect();
            let mut text = texts.join("\n");
            if is_shell && let Some(run) = ShellRun::read(&text) {
                failed |= run.failed;
                text = run.text;
            }
            builder.result_within_turn(&call.id, text, failed);
        }
    }
}

/// The report of a shell command. The call's status is a success however the command ended.
struct ShellRun {
    /// Without the ids of processes, which would make two equal errors differ.
    text: String,
    failed: bool,
}

impl ShellRun {
    fn read(report: &str) -> Option<Self> {
        let parts = regex!(
            r"(?sx)\A(?:<untrusted_context>\n)? Output:\ (?<output>.*?)
            (?:\nExit\ Code:\ (?<code>-?[0-9]+))?
            (?<signal>\nSignal:\ [A-Z0-9]+)?
            (?:\nBackground\ PIDs:\ [0-9,\ ]+)?
            (?:\nProcess\ Group\ PGID:\ [0-9]+)?
            (?:\n</untrusted_context>)? \z"
        );
        let found = parts.captures(report)?;
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        let code = part("code").parse().unwrap_or(0);
        Some(Self {
            text: with_exit_code(code, part("output")) + part("signal"),
            failed: code != 0 || !part("signal").is_empty(),
        })
    }
}

fn result(part: &Value) -> String {
    let response = &part["functionResponse"]["response"];
    let texts = [response.any(&["error", "output"]), response, &part["text"]];
    match texts.into_iter().find(|text| !text.is_null()) {
        Some(text) => text.text(),
        None if part.is_string() => part.text(),
        None => "[file]".to_owned(),
    }
}
