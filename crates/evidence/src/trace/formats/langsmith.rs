//! LangSmith's runs: a list, a tree of `child_runs`, or the posts and patches of its ingest API.

use hcl_base::error::Result;
use hcl_base::json::{Loose, damaged};
use serde::Deserialize;
use serde_json::Value;

use super::conversations::ById;
use super::reader::{Recognized, Records, typed};
use super::spans::{self, Activity, Span};
use super::steps::Response;
use crate::trace::message::{arguments, plain, usage};
use crate::trace::{Call, Trace, Usage, time};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Run {
    name: Option<String>,
    run_type: Option<String>,
    trace_id: Option<String>,
    parent_run_id: Option<String>,
    /// Text, or from the JavaScript SDK milliseconds.
    start_time: Value,
    end_time: Value,
    inputs: Value,
    outputs: Value,
    error: Option<String>,
    extra: Value,
    metadata: Value,
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

pub fn is_run(value: &Value) -> bool {
    value["run_type"].is_string() && value.any(&["id", "run_id"]).is_string()
}

pub fn read(document: &Value) -> Recognized {
    let list = match document {
        Value::Array(list) => &list[..],
        one => std::slice::from_ref(one),
    };
    let mut records = (1..).zip(list.iter().cloned()).map(Ok);
    is_run(list.first()?).then(|| read_lines(&mut records))
}

pub fn read_lines(records: Records) -> Result<Vec<Trace>> {
    let mut runs = ById::default();
    for record in records {
        let (number, record) = record?;
        if record.any(&["id", "run_id"]).as_str().is_none() {
            return Err(damaged(format!("run {number} has no id")));
        }
        collect(record, &mut runs);
    }
    let mut spans = Vec::new();
    for (id, fields) in runs.into_items() {
        let id = id.unwrap_or_default();
        let run: Run = typed(&fields, format_args!("the run {id}"))?;
        spans.push(run.into_span(id)?);
    }
    spans::assemble(spans, "langsmith")
}

/// A later record of a run adds to the earlier ones.
fn collect(record: Value, runs: &mut ById<Value>) {
    let id = record.any(&["id", "run_id"]).clone();
    let Value::Object(mut fields) = record else {
        return;
    };
    let children = fields.remove("child_runs");
    let run = runs.entry(id.as_str());
    for (key, value) in fields {
        if !value.is_null() {
            run[key] = value;
        }
    }
    let Some(Value::Array(children)) = children else {
        return;
    };
    if run["trace_id"].is_null() {
        run["trace_id"] = id.clone();
    }
    let trace = run["trace_id"].clone();
    for mut child in children.into_iter().filter(Value::is_object) {
        child["parent_run_id"] = id.clone();
        child["trace_id"] = trace.clone();
        collect(child, runs);
    }
}

impl Run {
    fn into_span(self, id: String) -> Result<Span> {
        let kind = match self.run_type.as_deref() {
            Some("llm") => Activity::Model(self.response()),
            Some("tool") => Activity::Tool(self.call()),
            _ => Activity::Other,
        };
        let start = time::nanoseconds(&self.start_time);
        if start.is_none() && !matches!(kind, Activity::Other) {
            return Err(damaged(format!("the run {id} has no start time")));
        }
        let thread = self
            .metadata()
            .any(&["thread_id", "session_id", "conversation_id"]);
        Ok(Span {
            conversation: (!thread.is_null()).then(|| thread.text()),
            id,
            parent: self.parent_run_id.unwrap_or_default(),
            trace: self.trace_id.unwrap_or_default(),
            start: start.unwrap_or_default(),
            end: time::nanoseconds(&self.end_time),
            kind,
            unknown_events: Vec::new(),
        })
    }

    fn metadata(&self) -> &Value {
        self.extra.get("metadata").unwrap_or(&self.metadata)
    }

    fn response(&self) -> Response {
        let totals = Usage {
            input: self.prompt_tokens,
            output: self.completion_tokens,
        };
        let usages = [
            usage(self.outputs.any(&["usage_metadata", "usage"])),
            usage(&self.outputs["llm_output"]["token_usage"]),
            totals,
        ];
        // The server's totals are 0 where nothing was recorded.
        let is_recorded = |usage: &Usage| usage.input.is_some_and(|count| count > 0);
        Response {
            id: self.outputs["id"].word(),
            model: self.metadata()["ls_model_name"].word(),
            input: self.inputs.text(),
            output: self.outputs.text(),
            usage: usages.into_iter().find(is_recorded).unwrap_or_default(),
            stop: self.outputs["choices"][0]["finish_reason"].word(),
            failed: self.error.as_ref().is_some_and(|error| !error.is_empty()),
        }
    }

    fn call(&self) -> Call {
        let output = unboxed(&self.outputs, "output");
        let error = self.error.clone().filter(|error| !error.is_empty());
        Call {
            id: self.extra["tool_call_id"].text(),
            tool: self.name.clone().unwrap_or_default(),
            arguments: arguments(unboxed(&self.inputs, "input")),
            failed: error.is_some(),
            result: error.or_else(|| (!output.is_null()).then(|| plain(output))),
            is_subagent: false,
        }
    }
}

/// Inputs and outputs are objects, so the SDK puts any other value under a key.
fn unboxed<'a>(value: &'a Value, key: &str) -> &'a Value {
    let has_one_field = value.as_object().is_some_and(|fields| fields.len() == 1);
    value.get(key).filter(|_| has_one_field).unwrap_or(value)
}
