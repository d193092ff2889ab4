//! Langfuse's export of a trace, and the answers of its API.

use std::borrow::Borrow;

use serde_json::Value;

use super::Records;
use super::steps::{Step, assemble};
use crate::error::Result;
use crate::json::{Loose, damaged};
use crate::trace::message::{arguments, plain};
use crate::trace::{Call, Trace, Usage};

pub fn is_observation(value: &Value) -> bool {
    value["type"].is_string() && !value.any(&["startTime", "start_time"]).is_null()
}

pub fn read(document: &Value) -> Option<Result<Trace>> {
    let lists = [
        &document["observations"],
        &document["trace"]["observations"],
        &document["data"],
        document,
    ];
    let observations = lists
        .into_iter()
        .map(Loose::items)
        .find(|list| list.iter().any(is_observation))?;
    Some(read_each(observations.iter().map(Ok)))
}

/// For observations that were saved one to a line.
pub fn read_lines(records: Records) -> Result<Trace> {
    read_each(records.map(|record| Ok(record?.1)))
}

fn read_each(observations: impl Iterator<Item = Result<impl Borrow<Value>>>) -> Result<Trace> {
    let (mut steps, mut id) = (Vec::new(), None);
    for (index, observation) in observations.enumerate() {
        let observation = observation?;
        let observation: &Value = observation.borrow();
        id = id.or_else(|| observation.any(&["traceId", "trace_id"]).word());
        let step = match observation["type"].text().to_uppercase().as_str() {
            "GENERATION" => Step::Model {
                input: observation["input"].to_string(),
                output: observation["output"].to_string(),
                usage: usage(observation),
                stop: None,
            },
            "TOOL" => Step::Tool(Call {
                id: String::new(),
                tool: observation["name"].text(),
                arguments: arguments(&observation["input"]),
                result: Some(plain(observation.any(&["output", "statusMessage"]))),
                failed: observation["level"] == "ERROR",
                is_subagent: false,
            }),
            _ => continue,
        };
        let Some(start) = nanoseconds(&observation.any(&["startTime", "start_time"]).text()) else {
            return Err(damaged(format!(
                "observation {} has no start time",
                index + 1
            )));
        };
        steps.push((start, step));
    }
    assemble(steps, id, "langfuse")
}

fn nanoseconds(time: &str) -> Option<u64> {
    let time = time.replace(' ', "T");
    let time = time
        .parse::<chrono::DateTime<chrono::Utc>>()
        .ok()
        .or_else(|| Some(time.parse::<chrono::NaiveDateTime>().ok()?.and_utc()))?;
    time.timestamp_nanos_opt()?.try_into().ok()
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
