//! Makes turns of one conversation's requests to a model and runs of tools.

use std::collections::HashSet;

use hcl_base::json::Loose;
use hcl_base::tree::digest;
use serde_json::{Value, json};

use super::langchain;
use crate::trace::builder::TraceBuilder;
use crate::trace::message::{self, is_message, is_response, plain};
use crate::trace::{Call, Said, Speaker, Usage};

pub enum Step {
    Model(Response),
    Tool(Call),
}

#[derive(Default)]
pub struct Response {
    pub id: Option<String>,
    pub model: Option<String>,
    /// `input` and `output` are messages, in whatever wrapping the producer chose. They wait as
    /// text, which takes a fraction of the memory of its values.
    pub input: String,
    pub output: String,
    pub usage: Usage,
    pub stop: Option<String>,
    /// The request ended in an error.
    pub failed: bool,
}

/// The messages of a request before the first response in it.
pub struct Opening {
    pub digest: u64,
    /// Whether a response follows them.
    pub has_history: bool,
}

impl Response {
    pub fn opening(&self) -> Opening {
        let input = messages(&self.input, "user");
        let opening = input.iter().take_while(|message| !is_response(message));
        let text: String = opening.map(Value::to_string).collect();
        Opening {
            digest: digest(text.as_bytes()),
            has_history: input.iter().any(is_response),
        }
    }
}

/// `steps` are in the order of their starts.
pub fn assemble(steps: Vec<Step>) -> TraceBuilder {
    let mut assembly = Assembly {
        has_runs: steps.iter().any(|step| matches!(step, Step::Tool(_))),
        ..Assembly::default()
    };
    for step in steps {
        match step {
            Step::Model(response) => assembly.respond(response),
            Step::Tool(run) => assembly.run(opened(run)),
        }
    }
    assembly.end_turn();
    assembly.builder.calls().for_each(mark_uncaptured);
    assembly.builder.has_error_flag = true;
    assembly.builder
}

#[derive(Default)]
struct Assembly {
    builder: TraceBuilder,
    has_runs: bool,
    /// The messages that the model has had, since each request repeats them.
    told: HashSet<u64>,
    /// The positions of the last turn's calls that a run has matched.
    ran: HashSet<usize>,
    /// How many calls the last response asked for.
    requested: usize,
    /// Runs before the first response.
    early: Vec<Call>,
}

impl Assembly {
    fn respond(&mut self, response: Response) {
        self.tell(&messages(&response.input, "user"));
        self.builder.stop = response.failed.then(|| "error".to_owned());
        let output = messages(&response.output, "assistant");
        let has_tokens = response
            .usage
            .recorded()
            .iter()
            .any(|(_, count)| *count > 0);
        // The model never answered, so this is no turn.
        if response.failed && !has_tokens && output.iter().all(is_blank) {
            return;
        }
        self.end_turn();
        let position = self.builder.begin();
        for message in &output {
            self.builder.message(message);
        }
        self.builder.answered_by(response.model);
        let turn = &mut self.builder.trace.turns[position];
        if response.usage != Usage::default() {
            turn.usage = response.usage;
        }
        turn.stop = response.stop.or(turn.stop.take());
        self.requested = turn.calls.len();
        for run in std::mem::take(&mut self.early) {
            self.run(run);
        }
    }

    /// Adds what a request has after the last response in it.
    fn tell(&mut self, input: &[Value]) {
        for message in input.rsplit(is_response).next().unwrap_or_default() {
            if is_result(message) || self.told.insert(digest(message.to_string().as_bytes())) {
                self.builder.message(message);
            }
        }
        // A result that found no open call repeats one that is known.
        if self.has_runs || !self.builder.last_calls().is_empty() {
            let closing = &mut self.builder.trace.closing;
            closing.retain(|said| said.speaker != Speaker::Tool);
        }
    }

    /// Where runs are recorded, a request with neither a run nor a result was no call of a tool. It
    /// is how some frameworks ask for structured output.
    fn end_turn(&mut self) {
        let ran = std::mem::take(&mut self.ran);
        self.builder.forget_calls();
        let Some(turn) = self.builder.trace.turns.last_mut() else {
            return;
        };
        if !self.has_runs {
            return;
        }
        for (position, call) in std::mem::take(&mut turn.calls).into_iter().enumerate() {
            if ran.contains(&position) || call.result.is_some() {
                turn.calls.push(call);
            } else {
                turn.said.push(Said {
                    speaker: Speaker::Assistant,
                    text: format!("{} {}", call.tool, call.arguments),
                });
            }
        }
    }

    fn run(&mut self, run: Call) {
        let found = self.find(&run);
        let Some(turn) = self.builder.trace.turns.last_mut() else {
            return self.early.push(run);
        };
        self.ran.insert(found.unwrap_or(turn.calls.len()));
        match found {
            Some(position) => merge(&mut turn.calls[position], run),
            None => turn.calls.push(run),
        }
    }

    /// The call of the last turn that a run carries out, or records a second time.
    fn find(&self, run: &Call) -> Option<usize> {
        let calls = self.builder.last_calls();
        if let Some(position) = calls.iter().position(|call| has_same_id(call, run)) {
            return Some(position);
        }
        let is_open = |at: &usize| !self.ran.contains(at);
        if is_handoff(run) {
            let open = || (0..self.requested).filter(is_open);
            let named = open().find(|at| calls[*at].tool.starts_with("transfer_to_"));
            return named.or_else(|| open().next_back());
        }
        let alike = || (0..self.requested).filter(|at| has_same_tool(&calls[*at], run));
        let is_equal = |at: &usize| calls[*at].arguments == run.arguments;
        alike()
            .filter(is_open)
            .find(is_equal)
            .or_else(|| alike().find(is_open))
            .or_else(|| alike().find(is_equal))
    }
}

/// OpenInference names this span after the next agent, and not after the tool that was called.
fn is_handoff(run: &Call) -> bool {
    run.tool.starts_with("handoff to ")
}

fn is_blank(message: &Value) -> bool {
    let said = message.any(&["tool_calls", "parts", "content"]);
    message["role"].is_string() && matches!(plain(said).as_str(), "" | "{}")
}

/// With capture off, a producer leaves content out, or writes a mark or an empty object for it.
fn mark_uncaptured(call: &mut Call) {
    let is_mark = |text: &str| matches!(text, "__REDACTED__" | "[REDACTED]");
    let is_hollow = |text: &str| matches!(text, "" | "{}");
    let result = call.result.as_deref();
    let is_all_hollow = is_hollow(&call.arguments) && result.is_some_and(is_hollow);
    if is_all_hollow || result.is_some_and(is_mark) {
        // A failure without a message is already like no other.
        call.result = (!call.failed).then(|| Call::NOT_CAPTURED.to_owned());
    }
    if is_all_hollow || call.arguments.is_empty() || is_mark(&call.arguments) {
        Call::NOT_CAPTURED.clone_into(&mut call.arguments);
    }
}

pub fn has_same_id(one: &Call, other: &Call) -> bool {
    !one.id.is_empty() && one.id == other.id
}

/// A span's name may have words before the tool's, as in `running tool: search`.
pub fn has_same_tool(one: &Call, other: &Call) -> bool {
    let ends_in = |name: &str, tool: &str| {
        name.strip_suffix(tool)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', '.', ':', '/']))
    };
    ends_in(&one.tool, &other.tool) || ends_in(&other.tool, &one.tool)
}

/// Fills in what a second record of a call knows and the first does not.
pub fn merge(call: &mut Call, other: Call) {
    // A handoff's input is the name of the agent that hands off.
    let has_arguments = !other.arguments.is_empty() && !is_handoff(&other);
    if call.id.is_empty() {
        call.id = other.id;
    }
    if matches!(call.arguments.as_str(), "" | "{}") && has_arguments {
        call.arguments = other.arguments;
    }
    if call.result.as_deref().is_none_or(str::is_empty) {
        call.result = other.result;
    }
    call.failed |= other.failed;
    call.is_subagent |= other.is_subagent;
}

fn is_result(message: &Value) -> bool {
    let is_named = |value: &Value| {
        let kind = value["type"].as_str().unwrap_or_default();
        kind.starts_with("tool") || message::is_result(value)
    };
    let parts = message.any(&["parts", "content"]).items();
    message["role"] == "tool" || is_named(message) || parts.iter().any(is_named)
}

/// LangChain records a tool's whole message as its result, and a handled error only in there.
fn opened(mut run: Call) -> Call {
    if let Some(result) = &run.result
        && result.starts_with('{')
        && result.contains("\"tool_call_id\"")
        && let Ok(envelope) = serde_json::from_str(result)
        && let Some(message) = langchain::translate(&envelope)
    {
        run.result = Some(plain(&message["content"]));
        run.failed |= message["status"] == "error";
        if run.id.is_empty() {
            run.id = message["tool_call_id"].text();
        }
    }
    run
}

/// The messages in a request or a response. What names no role has this one.
fn messages(text: &str, role: &str) -> Vec<Value> {
    let mut value = match serde_json::from_str(text) {
        Ok(string @ Value::String(_)) => string.unwrapped(),
        Ok(value) => value,
        Err(_) if text.is_empty() => Value::Null,
        Err(_) => Value::from(text),
    };
    let wrappings = [
        "/messages/0/0",
        "/messages",
        "/choices/0/message",
        "/generations/0/0/message",
        "/generations/0/0/text",
        "/generations/0/message",
        "/output",
        "/input",
        "/prompts",
    ];
    let is_there = |path: &&str| value.pointer(path).is_some_and(|inner| !inner.is_null());
    let path = wrappings.into_iter().find(is_there).unwrap_or_default();
    // LangChain sends a batch of one list.
    let path = if path == "/messages/0/0" {
        "/messages/0"
    } else {
        path
    };
    let inner = value.pointer_mut(path).map(Value::take).unwrap_or_default();
    let translated = |item: Value| langchain::translate(&item).unwrap_or(item);
    match inner {
        Value::Null => Vec::new(),
        Value::Array(list) => with_roles(list.into_iter().map(translated).collect(), role),
        one => match translated(one) {
            one if is_message(&one) => vec![one],
            other => vec![json!({"role": role, "content": plain(&other)})],
        },
    }
}

fn with_roles(mut list: Vec<Value>, role: &str) -> Vec<Value> {
    if list.iter().any(is_message) {
        list.retain(is_message);
        return list;
    }
    // OpenLLMetry may leave the role out.
    let lacks_role =
        |item: &Value| item["type"].is_null() && !item.any(&["content", "tool_calls"]).is_null();
    if list.iter().all(lacks_role) {
        for message in &mut list {
            message["role"] = role.into();
        }
        return list;
    }
    if list.iter().all(|block| block["type"].is_string()) {
        return vec![json!({"role": role, "content": list})];
    }
    vec![json!({"role": role, "content": plain(&list.into())})]
}
