//! OpenTelemetry spans as OTLP JSON, with `gen_ai.*`, OpenInference or Vercel's `ai.*` attributes.

use std::collections::BTreeMap;

use hcl_base::error::Result;
use hcl_base::json::{Loose, damaged};
use serde_json::{Map, Value, json};

use super::reader::Records;
use super::span_events::{Events, INPUT, OUTPUT};
use super::spans::{self, Activity, Span};
use super::steps::Response;
use crate::trace::message::{arguments, plain};
use crate::trace::{Call, Trace, Usage, dialect};

const RESOURCES: &[&str] = &["resourceSpans", "resource_spans", "batches"];
const SCOPES: &[&str] = &["scopeSpans", "scope_spans", "instrumentationLibrarySpans"];

// Each list has the names that the conventions give to one attribute.
const KIND: &[&str] = &[
    "openinference.span.kind",
    "gen_ai.operation.name",
    "traceloop.span.kind",
    "llm.request.type",
];
const CONVERSATION: &[&str] = &["gen_ai.conversation.id", "session.id"];
const TOOL: &[&str] = &["gen_ai.tool.name", "ai.toolCall.name", "tool.name"];
const AGENT: &[&str] = &["gen_ai.agent.name", "agent.name"];
const CALL_ID: &[&str] = &[
    "gen_ai.tool.call.id",
    "tool_call.id",
    "tool.id",
    "ai.toolCall.id",
];
const ARGUMENTS: &[&str] = &[
    "gen_ai.tool.call.arguments",
    "input.value",
    "gcp.vertex.agent.tool_call_args",
    "tool_arguments",
    "traceloop.entity.input",
    "ai.toolCall.args",
];
const RESULT: &[&str] = &[
    "gen_ai.tool.call.result",
    "output.value",
    "gcp.vertex.agent.tool_response",
    "tool_response",
    "traceloop.entity.output",
    "ai.toolCall.result",
    "final_result",
];
const MODEL: &[&str] = &[
    "gen_ai.response.model",
    "llm.model_name",
    "ai.response.model",
    "gen_ai.request.model",
];
const INPUT_TOKENS: &[&str] = &[
    "gen_ai.usage.input_tokens",
    "gen_ai.usage.prompt_tokens",
    "llm.token_count.prompt",
];
const OUTPUT_TOKENS: &[&str] = &[
    "gen_ai.usage.output_tokens",
    "gen_ai.usage.completion_tokens",
    "llm.token_count.completion",
];
const STOP: &[&str] = &[
    "gen_ai.response.finish_reasons",
    "gen_ai.completion.0.finish_reason",
    "llm.finish_reason",
];

pub fn is_document(value: &Value) -> bool {
    !value.any(RESOURCES).is_null() || !value["trace"].any(RESOURCES).is_null()
}

/// The collector's file exporter writes a document on each line.
pub fn read(documents: Records) -> Result<Vec<Trace>> {
    let mut spans = Vec::new();
    for document in documents {
        let (_, document) = document?;
        let resources = document.get("trace").unwrap_or(&document).any(RESOURCES);
        let scopes = resources
            .items()
            .iter()
            .flat_map(|resource| resource.any(SCOPES).items());
        for span in scopes.flat_map(|scope| scope["spans"].items()) {
            spans.push(read_span(span)?);
        }
    }
    spans::assemble(spans, "otlp-json")
}

fn read_span(span: &Value) -> Result<Span> {
    let mut events = Events::default();
    for event in span["events"].items() {
        events.add(&event["name"].text(), object(&event["attributes"]));
    }
    let mut attributes = object(&span["attributes"]);
    for (key, value) in events.attributes {
        if attributes[&key].is_null() {
            attributes[key] = value;
        }
    }
    let kind = kind(span, &attributes);
    let start = span
        .any(&["startTimeUnixNano", "start_time_unix_nano"])
        .count();
    if start.is_none() && matches!(kind, Activity::Model(_) | Activity::Tool(_)) {
        let name = &span["name"];
        return Err(damaged(format!("the span {name} has no start time")));
    }
    Ok(Span {
        id: span.any(&["spanId", "span_id"]).text(),
        parent: span.any(&["parentSpanId", "parent_span_id"]).text(),
        trace: span.any(&["traceId", "trace_id"]).text(),
        conversation: attributes.any(CONVERSATION).word(),
        start: start.unwrap_or_default(),
        end: span.any(&["endTimeUnixNano", "end_time_unix_nano"]).count(),
        kind,
        unknown_events: events.unknown,
    })
}

fn kind(span: &Value, attributes: &Value) -> Activity {
    let names_tool = !attributes.any(TOOL).is_null();
    let usage = Usage {
        input: attributes.any(INPUT_TOKENS).count(),
        output: attributes.any(OUTPUT_TOKENS).count(),
    };
    match attributes.any(KIND).text().to_lowercase().as_str() {
        // Google's ADK adds a span that sums up the parallel calls of one response.
        _ if attributes.any(TOOL) == "(merged tools)" => Activity::Other,
        "tool" | "execute_tool" => Activity::Tool(call(span, attributes, TOOL)),
        // OpenInference types any span as an agent if its name has that word: tools and nodes too.
        "agent" | "" if names_tool => Activity::Tool(call(span, attributes, TOOL)),
        "agent" if is_graph_node(span, attributes) => Activity::Other,
        "agent" | "invoke_agent" => {
            let response = (usage != Usage::default()).then(|| response(span, attributes, usage));
            Activity::Agent(call(span, attributes, AGENT), response)
        }
        "llm" | "chat" | "text_completion" | "generate_content" => {
            Activity::Model(response(span, attributes, usage))
        }
        kind if kind.starts_with("embedding") || usage == Usage::default() => Activity::Other,
        _ => Activity::Model(response(span, attributes, usage)),
    }
}

fn is_graph_node(span: &Value, attributes: &Value) -> bool {
    let node = &attributes["metadata"].unwrapped()["langgraph_node"];
    node.is_string() && *node == span["name"]
}

fn call(span: &Value, attributes: &Value, name: &[&str]) -> Call {
    let given = match attributes.any(ARGUMENTS) {
        Value::Null => in_messages(&attributes[INPUT], "arguments"),
        given => given.clone(),
    };
    let result = match attributes.any(RESULT) {
        Value::Null => in_messages(&attributes[OUTPUT], "response"),
        result => result.clone(),
    };
    Call {
        id: attributes.any(CALL_ID).text(),
        tool: attributes
            .any(name)
            .word()
            .unwrap_or_else(|| span["name"].text()),
        arguments: arguments(&given),
        result: match result {
            Value::Null => span["status"]["message"]
                .word()
                .or_else(|| attributes["exception.message"].word()),
            result => Some(plain(&result)),
        },
        failed: has_failed(span),
        is_subagent: false,
    }
}

/// A tool's span may have its arguments or its result as a message, in this field of its one part.
fn in_messages(messages: &Value, field: &str) -> Value {
    let messages = messages.unwrapped();
    let message = messages.items().last().unwrap_or(&Value::Null);
    let content = message["parts"][0].get(field);
    dialect::translate_all(content.unwrap_or(&message["content"]))
}

fn has_failed(span: &Value) -> bool {
    let code = &span["status"]["code"];
    *code == 2 || code.text().ends_with("ERROR")
}

fn response(span: &Value, attributes: &Value, usage: Usage) -> Response {
    let stop = attributes.any(STOP).unwrapped();
    Response {
        id: attributes["gen_ai.response.id"].word(),
        model: attributes.any(MODEL).word(),
        input: input(attributes).text(),
        output: output(attributes).text(),
        usage,
        stop: stop.word().or_else(|| stop[0].word()),
        failed: has_failed(span),
    }
}

fn input(attributes: &Value) -> Value {
    let whole = [INPUT, "ai.prompt.messages"];
    let input = messages(
        attributes,
        &whole,
        ["gen_ai.prompt.", "llm.input_messages."],
    );
    let Some(system) = attributes.get("gen_ai.system_instructions") else {
        return input;
    };
    let mut all = vec![json!({"role": "system", "content": system.unwrapped()})];
    match input.unwrapped() {
        Value::Array(rest) => all.extend(rest),
        Value::Null => {}
        _ => return input,
    }
    all.into()
}

fn output(attributes: &Value) -> Value {
    let whole = [OUTPUT, "ai.response.text"];
    match messages(
        attributes,
        &whole,
        ["gen_ai.completion.", "llm.output_messages."],
    ) {
        Value::Null => attributes
            .any(&["output.value", "gen_ai.completion"])
            .clone(),
        output => output,
    }
}

/// The messages in one attribute, or spelled out in many under a prefix.
fn messages(attributes: &Value, whole: &[&str], prefixes: [&str; 2]) -> Value {
    match attributes.any(whole) {
        Value::Null => prefixes
            .iter()
            .find_map(|prefix| unflatten(attributes, prefix))
            .unwrap_or_default(),
        found => found.clone(),
    }
}

/// OTLP's list of keys and typed values, as plain JSON.
fn object(pairs: &Value) -> Value {
    fn untyped(value: &Value) -> Value {
        match value.as_object().and_then(|typed| typed.iter().next()) {
            Some((kind, inner)) if kind.starts_with("array") => {
                inner["values"].items().iter().map(untyped).collect()
            }
            Some((kind, inner)) if kind.starts_with("kvlist") => object(&inner["values"]),
            Some((_, inner)) => inner.clone(),
            None => value.clone(),
        }
    }
    if pairs.is_object() {
        pairs.clone()
    } else {
        pairs
            .items()
            .iter()
            .map(|pair| (pair["key"].text(), untyped(&pair["value"])))
            .collect()
    }
}

/// The list of messages that keys such as `<prefix>0.message.role` spell out.
fn unflatten(attributes: &Value, prefix: &str) -> Option<Value> {
    fn build(leaves: Vec<(&str, &Value)>, depth: usize) -> Value {
        if let Some((_, leaf)) = leaves
            .iter()
            .find(|(path, _)| path.is_empty() || depth > 16)
        {
            return (*leaf).clone();
        }
        let mut children: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (path, leaf) in leaves {
            let (key, rest) = path.split_once('.').unwrap_or((path, ""));
            children
                .entry((key.parse::<usize>().ok(), key))
                .or_default()
                .push((rest, leaf));
        }
        let is_list = children.keys().all(|(index, _)| index.is_some());
        let built = children
            .into_iter()
            .map(|((_, key), leaves)| (key.to_owned(), build(leaves, depth + 1)));
        if is_list {
            built
                .map(|(_, item)| item.get("message").cloned().unwrap_or(item))
                .collect()
        } else {
            built.collect::<Map<_, _>>().into()
        }
    }
    let leaves: Vec<_> = attributes
        .as_object()?
        .iter()
        .filter_map(|(key, leaf)| Some((key.strip_prefix(prefix)?, leaf)))
        .collect();
    (!leaves.is_empty()).then(|| build(leaves, 0))
}
