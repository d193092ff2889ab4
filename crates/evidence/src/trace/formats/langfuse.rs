//! Langfuse's export of a trace, and the answers of its API.

use hcl_base::error::Result;
use hcl_base::json::{Loose, damaged};
use serde_json::Value;

use super::reader::{Recognized, Records};
use super::spans::{self, Activity, Span};
use super::steps::Response;
use crate::trace::message::{arguments, plain};
use crate::trace::{Call, Trace, Usage, time};

const START: &[&str] = &["startTime", "start_time"];

fn is_observation(value: &Value) -> bool {
    const TYPES: [&str; 6] = ["GENERATION", "TOOL", "SPAN", "AGENT", "CHAIN", "EVENT"];
    let kind = value["type"].as_str().unwrap_or_default();
    TYPES.iter().any(|known| known.eq_ignore_ascii_case(kind)) && !value.any(START).is_null()
}

/// The observations of a trace, or else the record itself.
fn observations(record: &Value) -> &[Value] {
    let lists = [
        &record["observations"],
        &record["trace"]["observations"],
        record,
    ];
    let list = lists.into_iter().find_map(Value::as_array);
    list.map_or(std::slice::from_ref(record), Vec::as_slice)
}

/// Whether it is an observation, or a trace that holds some.
pub fn is_record(record: &Value) -> bool {
    observations(record).iter().any(is_observation)
}

/// A list of observations or of traces, as under an answer's `data`.
pub fn read(document: &Value) -> Recognized {
    let records = document.items();
    let mut candidates = records
        .iter()
        .take_while(|record| !record["role"].is_string());
    candidates.any(is_record).then(|| {
        let mut spans = Vec::new();
        for record in records {
            add(record, &mut spans)?;
        }
        spans::assemble(spans, "langfuse")
    })
}

pub fn read_lines(records: Records) -> Result<Vec<Trace>> {
    let mut spans = Vec::new();
    for record in records {
        add(&record?.1, &mut spans)?;
    }
    spans::assemble(spans, "langfuse")
}

fn add(record: &Value, spans: &mut Vec<Span>) -> Result<()> {
    let trace = record.get("trace").unwrap_or(record);
    for observation in observations(record) {
        let kind = kind(observation);
        let start = time::nanoseconds(observation.any(START));
        if start.is_none() && matches!(kind, Activity::Model(_) | Activity::Tool(_)) {
            let number = spans.len() + 1;
            return Err(damaged(format!("observation {number} has no start time")));
        }
        spans.push(Span {
            id: observation["id"].text(),
            parent: observation
                .any(&["parentObservationId", "parent_observation_id"])
                .text(),
            trace: observation.any(&["traceId", "trace_id"]).text(),
            conversation: trace.any(&["sessionId", "session_id"]).word(),
            start: start.unwrap_or_default(),
            end: time::nanoseconds(observation.any(&["endTime", "end_time"])),
            kind,
            unknown_events: Vec::new(),
        });
    }
    Ok(())
}

fn kind(observation: &Value) -> Activity {
    match observation["type"].text().to_uppercase().as_str() {
        "GENERATION" => Activity::Model(Response {
            id: observation["output"]["id"].word(),
            model: observation.any(&["model", "providedModelName"]).word(),
            input: observation["input"].text(),
            output: observation["output"].text(),
            usage: usage(observation),
            stop: None,
            failed: observation["level"] == "ERROR",
        }),
        "TOOL" => Activity::Tool(call(observation)),
        // A node of a graph is typed as an agent if its name has that word.
        "AGENT" if observation["metadata"]["langgraph_node"] != observation["name"] => {
            Activity::Agent(call(observation), None)
        }
        _ => Activity::Other,
    }
}

fn call(observation: &Value) -> Call {
    Call {
        tool: observation["name"].text(),
        arguments: arguments(&observation["input"]),
        result: Some(plain(observation.any(&["output", "statusMessage"]))),
        failed: observation["level"] == "ERROR",
        ..Call::default()
    }
}

/// Langfuse adds up every kind of usage whose name has "input" or "output" in it.
fn usage(observation: &Value) -> Usage {
    let count = |side: &str, older: [&str; 2]| {
        let details = observation
            .any(&["usageDetails", "usage_details"])
            .as_object()
            .into_iter()
            .flatten();
        let sum = details
            .filter(|(name, _)| name.contains(side))
            .filter_map(|(_, count)| count.count())
            .reduce(u64::saturating_add);
        // The older fields are 0 where nothing was recorded.
        sum.or_else(|| {
            observation["usage"][side]
                .count()
                .or(observation.any(&older).count())
                .filter(|count| *count > 0)
        })
    };
    Usage {
        input: count("input", ["promptTokens", "inputUsage"]),
        output: count("output", ["completionTokens", "outputUsage"]),
    }
}
