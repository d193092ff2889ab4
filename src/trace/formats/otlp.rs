//! OpenTelemetry spans as OTLP JSON, with `gen_ai.*`, OpenInference or Vercel's `ai.*` attributes.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Map, Value, json};

use super::Records;
use super::steps::{Step, assemble};
use crate::error::Result;
use crate::json::{Loose, damaged};
use crate::trace::message::{arguments, plain};
use crate::trace::{Call, Trace, Usage};

const RESOURCES: &[&str] = &["resourceSpans", "resource_spans", "batches"];

pub fn is_document(value: &Value) -> bool {
    !value.any(RESOURCES).is_null() || !value["trace"].any(RESOURCES).is_null()
}

pub fn read(document: &Value) -> Option<Result<Trace>> {
    let documents = document
        .as_array()
        .map_or(std::slice::from_ref(document), Vec::as_slice);
    documents.iter().any(is_document).then(|| {
        let mut spans = Spans::default();
        documents
            .iter()
            .try_for_each(|document| spans.add(document))
            .and_then(|()| spans.finish())
    })
}

/// The collector's file exporter writes a document on each line.
pub fn read_lines(records: Records) -> Result<Trace> {
    let mut spans = Spans::default();
    for record in records {
        spans.add(&record?.1)?;
    }
    spans.finish()
}

#[derive(Default)]
struct Spans {
    id: Option<String>,
    parents: HashMap<String, String>,
    /// Each with its span's id and start.
    steps: Vec<(String, u64, Step)>,
}

impl Spans {
    fn add(&mut self, document: &Value) -> Result<()> {
        let resources = document
            .get("trace")
            .unwrap_or(document)
            .any(RESOURCES)
            .items();
        let scopes = resources.iter().flat_map(|resource| {
            resource
                .any(&["scopeSpans", "scope_spans", "instrumentationLibrarySpans"])
                .items()
        });
        for span in scopes.flat_map(|scope| scope["spans"].items()) {
            let [id, parent] = [["spanId", "span_id"], ["parentSpanId", "parent_span_id"]]
                .map(|keys| span.any(&keys).text());
            let is_repeat = self.parents.insert(id.clone(), parent).is_some() && !id.is_empty();
            let attributes = object(&span["attributes"]);
            let Some(step) = step(span, &attributes).filter(|_| !is_repeat) else {
                continue;
            };
            let start = span
                .any(&["startTimeUnixNano", "start_time_unix_nano"])
                .count();
            self.steps.push((
                id,
                start.ok_or_else(|| {
                    damaged(format!("the span {} has no start time", span["name"]))
                })?,
                step,
            ));
            let conversation = || {
                attributes
                    .any(&["gen_ai.conversation.id", "session.id"])
                    .word()
                    .or_else(|| span.any(&["traceId", "trace_id"]).word())
            };
            self.id = self.id.take().or_else(conversation);
        }
        Ok(())
    }

    /// A span that encloses a model call repeats its usage, so only the innermost one is a turn.
    fn finish(self) -> Result<Trace> {
        let has_usage =
            |step: &Step| matches!(step, Step::Model { usage, .. } if *usage != Usage::default());
        let any_usage = self.steps.iter().any(|(.., step)| has_usage(step));
        let above = |id| std::iter::successors(self.parents.get(id), |id| self.parents.get(*id));
        let (mut enclosing, mut measured) = (HashSet::new(), HashSet::new());
        for (id, ..) in self
            .steps
            .iter()
            .filter(|(.., step)| matches!(step, Step::Model { .. }) && has_usage(step) == any_usage)
        {
            measured.insert(id.clone());
            above(id)
                .take_while(|parent| enclosing.insert((*parent).clone()))
                .count();
        }
        let is_inside_turn = |id| {
            above(id)
                .take(64)
                .any(|parent| measured.contains(parent) && !enclosing.contains(parent))
        };
        let is_turn = |id: &String| !enclosing.contains(id);
        let kept: Vec<_> = self
            .steps
            .iter()
            .map(|(id, _, step)| {
                matches!(step, Step::Tool(_))
                    || (is_turn(id) && (has_usage(step) || !is_inside_turn(id)))
            })
            .collect();
        let steps = self
            .steps
            .into_iter()
            .zip(kept)
            .filter(|(_, kept)| *kept)
            .map(|((_, start, step), _)| (start, step));
        assemble(steps.collect(), self.id, "otlp-json")
    }
}

fn step(span: &Value, attributes: &Value) -> Option<Step> {
    let kind = attributes
        .any(&[
            "openinference.span.kind",
            "gen_ai.operation.name",
            "traceloop.span.kind",
            "llm.request.type",
        ])
        .text()
        .to_lowercase();
    let name = attributes.any(&["gen_ai.tool.name", "ai.toolCall.name"]);
    if matches!(kind.as_str(), "tool" | "execute_tool") || (kind.is_empty() && !name.is_null()) {
        let result = attributes.any(&[
            "gen_ai.tool.call.result",
            "output.value",
            "gcp.vertex.agent.tool_response",
            "tool_response",
            "traceloop.entity.output",
            "ai.toolCall.result",
        ]);
        let status = &span["status"];
        return Some(Step::Tool(Call {
            id: attributes
                .any(&[
                    "gen_ai.tool.call.id",
                    "tool_call.id",
                    "tool.id",
                    "ai.toolCall.id",
                ])
                .text(),
            tool: name
                .word()
                .or(attributes["tool.name"].word())
                .unwrap_or_else(|| span["name"].text()),
            arguments: arguments(attributes.any(&[
                "gen_ai.tool.call.arguments",
                "input.value",
                "gcp.vertex.agent.tool_call_args",
                "tool_arguments",
                "traceloop.entity.input",
                "ai.toolCall.args",
            ])),
            result: if result.is_null() {
                status["message"].word()
            } else {
                Some(plain(result))
            },
            failed: status["code"] == 2 || status["code"].text().ends_with("ERROR"),
            is_subagent: false,
        }));
    }
    let usage = Usage {
        input: attributes
            .any(&[
                "gen_ai.usage.input_tokens",
                "gen_ai.usage.prompt_tokens",
                "llm.token_count.prompt",
            ])
            .count(),
        output: attributes
            .any(&[
                "gen_ai.usage.output_tokens",
                "gen_ai.usage.completion_tokens",
                "llm.token_count.completion",
            ])
            .count(),
    };
    let is_model = matches!(
        kind.as_str(),
        "llm" | "chat" | "text_completion" | "generate_content"
    );
    if kind.starts_with("embedding") || (!is_model && usage == Usage::default()) {
        return None;
    }
    let messages = |whole: [&str; 2], flattened: [&str; 2]| {
        let found = whole
            .iter()
            .find_map(|key| attributes.get(key))
            .cloned()
            .or_else(|| {
                flattened
                    .iter()
                    .find_map(|prefix| unflatten(attributes, prefix))
            });
        found.unwrap_or_default()
    };
    let stop = attributes
        .any(&[
            "gen_ai.response.finish_reasons",
            "gen_ai.completion.0.finish_reason",
            "llm.finish_reason",
        ])
        .unwrapped();
    let mut input = messages(
        ["gen_ai.input.messages", "ai.prompt.messages"],
        ["gen_ai.prompt.", "llm.input_messages."],
    );
    if let Some(system) = attributes.get("gen_ai.system_instructions")
        && let Value::Array(rest) = if input.is_null() {
            json!([])
        } else {
            input.unwrapped()
        }
    {
        input = [json!({"role": "system", "content": system.unwrapped()})]
            .into_iter()
            .chain(rest)
            .collect();
    }
    let output = messages(
        ["gen_ai.output.messages", "ai.response.text"],
        ["gen_ai.completion.", "llm.output_messages."],
    );
    Some(Step::Model {
        input: input.to_string(),
        output: output.to_string(),
        stop: stop.word().or_else(|| stop[0].word()),
        usage,
    })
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
