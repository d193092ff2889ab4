//! The results of tau-bench and tau2-bench: one run, or a file of them.

use hcl_base::error::Result;
use hcl_base::json::Loose;
use serde::Deserialize;
use serde_json::Value;

use super::messages;
use super::reader::{Recognized, typed};
use crate::trace::{Trace, time};

#[derive(Deserialize)]
struct Run {
    id: Option<String>,
    task_id: Value,
    trial: Option<u64>,
    termination_reason: Option<String>,
}

pub fn read(document: &Value) -> Recognized {
    if is_run(document) {
        return Some(read_run(document));
    }
    let runs = document["simulations"].items();
    runs.iter().any(is_run).then(|| {
        let mut traces = Vec::new();
        for run in runs {
            traces.extend(read_run(run)?);
        }
        for trace in &mut traces {
            trace.model = document["info"]["agent_info"]["llm"].word();
        }
        Ok(traces)
    })
}

fn is_run(value: &Value) -> bool {
    let is_tau2 = value["messages"].is_array() && value.get("termination_reason").is_some();
    value.get("task_id").is_some() && (value["traj"].is_array() || is_tau2)
}

fn read_run(record: &Value) -> Result<Vec<Trace>> {
    let run: Run = typed(record, "a run")?;
    let task = format!("task-{}", run.task_id.text());
    let id = run.id.unwrap_or_else(|| match run.trial {
        Some(trial) => format!("{task}-trial-{trial}"),
        None => task,
    });
    let all = record.any(&["traj", "messages"]).items().iter();
    let seen: Vec<_> = all
        .flat_map(|message| match message["tool_messages"].as_array() {
            Some(results) => &results[..],
            None => std::slice::from_ref(message),
        })
        .filter(|message| !is_users_own(message))
        .collect();
    let mut traces = messages::read(&seen, &Value::Null).map_err(|error| error.within(&id))?;
    for trace in &mut traces {
        trace.id = Some(id.clone());
        trace.started = time::read(&record["start_time"])
            .or(trace.started)
            .or_else(|| time::of(record));
        trace.summary.stop_reason = run.termination_reason.clone();
    }
    Ok(traces)
}

/// The simulated user has tools too, and the agent sees neither those calls nor their results.
fn is_users_own(message: &Value) -> bool {
    let is_call = message["role"] == "user" && !message["tool_calls"].items().is_empty();
    is_call || message["requestor"] == "user"
}
