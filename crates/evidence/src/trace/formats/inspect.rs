//! Inspect AI's logs: one JSON file, or `.eval`, a zip of them. Each sample is a conversation.

use std::collections::HashMap;

use hcl_base::error::{Error, Result};
use hcl_base::json::Loose;
use serde::Deserialize;
use serde_json::Value;

use super::reader::{Recognized, typed};
use crate::archive::Archive;
use crate::trace::builder::TraceBuilder;
use crate::trace::message::{is_from_model, plain};
use crate::trace::{Speaker, Trace, Usage, time};

#[derive(Deserialize)]
struct Sample {
    id: Value,
    epoch: u64,
    #[serde(default)]
    events: Vec<Event>,
    limit: Option<SampleLimit>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct SampleLimit {
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
struct Event {
    event: String,
    /// Of a `tool` event, the call's id.
    #[serde(default)]
    id: Value,
    /// Of a `tool` event, the agent that it ran.
    #[serde(default)]
    agent: Value,
    #[serde(default)]
    agent_span_id: Value,
    /// Of a `model` event, an [`Output`].
    #[serde(default)]
    output: Value,
}

#[derive(Deserialize)]
struct Output {
    model: Option<String>,
    #[serde(default)]
    choices: Vec<Choice>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
struct Choice {
    message: Value,
    stop_reason: Option<String>,
}

#[derive(Deserialize)]
struct Tokens {
    input_tokens: Option<u64>,
    input_tokens_cache_read: Option<u64>,
    input_tokens_cache_write: Option<u64>,
    output_tokens: Option<u64>,
}

pub fn read(document: &Value) -> Recognized {
    if is_sample(document) {
        return Some(read_sample(document).map(|sample| name(vec![sample])));
    }
    if !document["eval"]["task"].is_string() || document.get("status").is_none() {
        return None;
    }
    let samples = document["samples"].items().iter().map(read_sample);
    let samples = samples.collect::<Result<_>>();
    Some(samples.and_then(|samples| of_log(samples, document)))
}

fn is_sample(value: &Value) -> bool {
    value["epoch"].is_u64() && value["messages"].is_array() && value.get("target").is_some()
}

pub fn read_archive(bytes: &[u8]) -> Recognized {
    let mut archive = match Archive::open(bytes) {
        Ok(archive) => archive,
        Err(error) => return Some(Err(error)),
    };
    let headers = ["header.json", "_journal/start.json"];
    let header = headers.into_iter().find(|name| archive.has(name))?;
    Some(read_members(&mut archive, header))
}

fn read_members(archive: &mut Archive, header: &str) -> Result<Vec<Trace>> {
    let mut samples = Vec::new();
    for name in archive.documents_in("samples/") {
        samples.push(read_sample(&archive.document(&name)?)?);
    }
    of_log(samples, &archive.document(header).unwrap_or_default())
}

fn of_log(mut samples: Vec<(u64, Trace)>, header: &Value) -> Result<Vec<Trace>> {
    if samples.is_empty() {
        return Err(Error::new("it is an Inspect log without samples")
            .hint("run the eval again without `--no-log-samples`"));
    }
    for (_, trace) in &mut samples {
        trace.started = trace.started.or_else(|| time::of(&header["eval"]));
    }
    Ok(name(samples))
}

/// Where there are several epochs, each id says its own.
fn name(samples: Vec<(u64, Trace)>) -> Vec<Trace> {
    let has_epochs = samples.iter().any(|(epoch, _)| *epoch > 1);
    let named = samples.into_iter().map(|(epoch, mut trace)| {
        if has_epochs && let Some(id) = &mut trace.id {
            *id += &format!("-epoch-{epoch}");
        }
        trace
    });
    named.collect()
}

/// A response in the sample's input is an example, which no model gave.
fn is_response(message: &Value) -> bool {
    let is_example = message["source"] == "input" && message["tool_calls"].is_null();
    is_from_model(message) && !is_example
}

/// Its epoch, and its conversation.
fn read_sample(record: &Value) -> Result<(u64, Trace)> {
    let place = format!("sample {}", record["id"].text());
    let sample: Sample = typed(record, &place)?;
    let mut outputs = Outputs::of(&sample.events, &place)?;
    let mut builder = TraceBuilder::default();
    let messages = record["messages"].items();
    let responses: Vec<_> = messages
        .iter()
        .filter(|message| is_response(message))
        .collect();
    let mut taken = outputs.take(&responses).into_iter();
    for message in messages {
        if is_response(message) {
            builder.begin();
            if let Some(output) = taken.next().flatten() {
                output.describe(&mut builder);
            }
        } else if is_from_model(message) {
            builder.say(Speaker::System, plain(&message["content"]));
            continue;
        }
        builder.message(message);
    }
    for event in &sample.events {
        let ran_agent = !event.agent.is_null() || !event.agent_span_id.is_null();
        if event.event == "tool" && ran_agent {
            builder.mark_subagent(&event.id.text());
        }
    }
    let left_out = outputs.0.iter().flatten().count();
    if left_out > 0 {
        let note = format!("responses of scorers, subagents and the like are left out: {left_out}");
        builder.trace.notes.push(note);
    }
    builder.trace.id = Some(sample.id.text());
    builder.trace.started =
        time::read(&record["started_at"]).or_else(|| time::of(&record["events"][0]));
    builder.has_error_flag = true;
    builder.stop = match sample.limit {
        Some(limit) => Some(format!("{} limit", limit.kind)),
        None => sample.error.map(|_| "error".to_owned()),
    };
    Ok((sample.epoch, builder.finish("inspect")))
}

/// What the `model` events record, in their order. Each is taken by the message that it gave.
struct Outputs(Vec<Option<Output>>);

impl Outputs {
    fn of(events: &[Event], place: &str) -> Result<Self> {
        let mut outputs = Vec::new();
        for event in events.iter().filter(|event| event.event == "model") {
            let output: Output = typed(&event.output, place)?;
            if !output.choices.is_empty() {
                outputs.push(Some(output));
            }
        }
        Ok(Self(outputs))
    }

    /// The output of each response, by its id. Older logs have no ids, and go by order.
    fn take(&mut self, responses: &[&Value]) -> Vec<Option<Output>> {
        let mut by_id: HashMap<_, Vec<_>> = HashMap::new();
        for (position, output) in self.0.iter().enumerate().rev() {
            let id = output.as_ref().map(|output| output.message()["id"].text());
            by_id.entry(id).or_default().push(position);
        }
        let mut taken = Vec::new();
        for response in responses {
            let position = by_id
                .get_mut(&Some(response["id"].text()))
                .and_then(Vec::pop);
            taken.push((position, position.and_then(|at| self.0[at].take())));
        }
        // From the end, since a subagent submits before its parent does.
        let mut end = self.0.len();
        for (response, (position, output)) in responses.iter().zip(&mut taken).rev() {
            if position.is_none() {
                *position = self.rewritten_as(response, end);
                *output = position.and_then(|at| self.0[at].take());
            }
            end = position.unwrap_or(end);
        }
        taken.into_iter().map(|(_, output)| output).collect()
    }

    /// The react agent puts the answer in place of the call that submits it, under a new id. The
    /// original is among the outputs before `end` that follow the last one taken.
    fn rewritten_as(&self, response: &Value, end: usize) -> Option<usize> {
        let calls = |message: &Value| message["tool_calls"].items().len();
        let mut free = (0..end)
            .rev()
            .map_while(|at| Some((at, self.0[at].as_ref()?)));
        let (position, _) = free.find(|(_, output)| calls(output.message()) > calls(response))?;
        Some(position)
    }
}

impl Output {
    fn message(&self) -> &Value {
        &self.choices[0].message
    }

    fn describe(self, builder: &mut TraceBuilder) {
        builder.answered_by(self.model);
        let turn = builder.turn();
        turn.stop = self
            .choices
            .into_iter()
            .find_map(|choice| choice.stop_reason);
        if let Some(tokens) = self.usage {
            let inputs = [
                tokens.input_tokens,
                tokens.input_tokens_cache_read,
                tokens.input_tokens_cache_write,
            ];
            turn.usage = Usage {
                input: inputs.into_iter().flatten().reduce(u64::saturating_add),
                output: tokens.output_tokens,
            };
        }
    }
}
