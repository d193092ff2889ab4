//! The history of a LangGraph thread: checkpoints, each of which holds all the messages so far.

use std::collections::{HashMap, HashSet};

use hcl_base::error::{Error, Result};
use hcl_base::json::Loose;
use hcl_base::text::count;
use serde_json::{Value, json};

use super::conversations::ById;
use super::coverage::RAW;
use super::langchain;
use super::reader::{Recognized, Records};
use crate::trace::Trace;
use crate::trace::time::{self, Time};

struct Checkpoint<'a> {
    thread: &'a Value,
    id: &'a str,
    parent: Option<&'a str>,
    is_of_subgraph: bool,
    created: Option<Time>,
    messages: &'a [Value],
}

impl<'a> Checkpoint<'a> {
    /// From the server's `ThreadState`, a graph's `StateSnapshot` or a saver's `CheckpointTuple`.
    /// The last two are named tuples, which Python writes as lists.
    fn of(record: &'a Value) -> Option<Self> {
        let is_list = !record.is_object();
        let [own, parent, state] = if is_list && record[1].is_array() {
            // A `StateSnapshot`, whose second field lists the next nodes.
            [&record[2], &record[5], &record[0]]
        } else if is_list {
            // A `CheckpointTuple`.
            [&record[0], &record[3], &record[1]]
        } else if record["values"].is_null() {
            // A `CheckpointTuple`, written as an object.
            ["config", "parent_config", "checkpoint"].map(|key| &record[key])
        } else {
            // A `ThreadState`, or a `StateSnapshot` written as an object.
            [
                record.any(&["config", "checkpoint"]),
                record.any(&["parent_config", "parent_checkpoint"]),
                &record["values"],
            ]
        };
        let own = own.get("configurable").unwrap_or(own);
        let parent = parent.get("configurable").unwrap_or(parent);
        // A snapshot has its time in its fifth field, and a saver's checkpoint under `ts`.
        let times = [&record["created_at"], &record[4], &state["ts"]];
        let state = state.get("channel_values").unwrap_or(state);
        Some(Self {
            id: own["checkpoint_id"].as_str()?,
            thread: own.get("thread_id")?,
            parent: parent["checkpoint_id"].as_str(),
            is_of_subgraph: own["checkpoint_ns"].word().is_some(),
            created: times.into_iter().find_map(time::read),
            messages: state["messages"].items(),
        })
    }
}

pub fn is_checkpoint(record: &Value) -> bool {
    Checkpoint::of(record).is_some_and(|checkpoint| !checkpoint.messages.is_empty())
}

pub fn read(document: &Value) -> Recognized {
    let checkpoints = document.items().iter().map(Checkpoint::of);
    let checkpoints: Vec<_> = checkpoints.collect::<Option<_>>()?;
    let has_messages = checkpoints.iter().any(|one| !one.messages.is_empty());
    has_messages.then(|| read_threads(checkpoints))
}

pub fn read_lines(records: Records) -> Result<Vec<Trace>> {
    let list: Vec<_> = records.map(|record| Ok(record?.1)).collect::<Result<_>>()?;
    let mixed = || Err(Error::new("only some of its lines are LangGraph checkpoints").hint(RAW));
    read(&list.into()).unwrap_or_else(mixed)
}

fn read_threads(checkpoints: Vec<Checkpoint>) -> Result<Vec<Trace>> {
    let mut threads = ById::<Vec<Checkpoint>>::default();
    for checkpoint in checkpoints {
        let thread = checkpoint.thread.text();
        threads.entry(Some(&thread)).push(checkpoint);
    }
    let mut traces = Vec::new();
    for (id, checkpoints) in threads.into_items() {
        traces.extend(read_thread(id, checkpoints)?);
    }
    Ok(traces)
}

fn read_thread(id: Option<String>, mut checkpoints: Vec<Checkpoint>) -> Result<Vec<Trace>> {
    let all = checkpoints.len();
    if checkpoints.iter().any(|one| !one.is_of_subgraph) {
        checkpoints.retain(|one| !one.is_of_subgraph);
    }
    // LangGraph makes its ids so that they sort by time.
    checkpoints.sort_by_key(|one| one.id);
    let branch = latest_branch(&checkpoints);
    let mut traces = langchain::read(&messages_of(&branch), &json!({"thread_id": id}))?;
    let created = branch.iter().find_map(|one| one.created);
    for trace in &mut traces {
        trace.started = created.or(trace.started);
    }
    if branch.len() < all {
        let others = count(all - branch.len(), "checkpoint");
        let note = format!("the figures leave out {others} of subgraphs or of earlier branches");
        for trace in &mut traces {
            trace.notes.push(note.clone());
        }
    }
    Ok(traces)
}

/// The checkpoints that led to the latest one, oldest first. Replaying a thread forks it.
fn latest_branch<'a>(checkpoints: &'a [Checkpoint<'a>]) -> Vec<&'a Checkpoint<'a>> {
    let known: HashSet<_> = checkpoints.iter().map(|one| one.id).collect();
    let mut branch = Vec::new();
    let mut wanted = None;
    for checkpoint in checkpoints.iter().rev() {
        if wanted.is_none_or(|id| id == checkpoint.id) {
            branch.push(checkpoint);
            // A filtered history lacks some parents, and then the one before stands in.
            wanted = checkpoint.parent.filter(|parent| known.contains(parent));
        }
    }
    branch.reverse();
    branch
}

/// Each message in its last wording, also one that the graph has since trimmed from its state.
fn messages_of(branch: &[&Checkpoint]) -> Vec<Value> {
    let mut messages: Vec<&Value> = Vec::new();
    let mut positions = HashMap::new();
    for message in branch.iter().flat_map(|checkpoint| checkpoint.messages) {
        let Some(id) = langchain::id_of(message) else {
            let latest = branch.iter().rfind(|one| !one.messages.is_empty());
            return latest.map(|one| one.messages.to_vec()).unwrap_or_default();
        };
        let position = *positions.entry(id).or_insert(messages.len());
        match messages.get_mut(position) {
            Some(earlier) => *earlier = message,
            None => messages.push(message),
        }
    }
    messages.into_iter().cloned().collect()
}
