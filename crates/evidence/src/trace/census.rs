//! The failures of many conversations. It keeps nothing of a conversation but those and its time.

use std::collections::HashMap;

use chrono::{DateTime, Utc};

use super::choice::shown_ids;
use super::identity::kind_of;
use super::replay::{self, History};
use super::{Identity, Trace, Turns};

/// A tool, and [`kind_of`] its error.
pub type FailureKind = (String, String);

pub struct Conversation {
    pub file: String,
    /// As its file has it.
    pub id: Option<String>,
    /// What chooses it, in a file that holds several.
    pub shown_id: Option<String>,
    /// After any history that it replays from another.
    pub started: Option<DateTime<Utc>>,
    /// As its file alone tells it.
    pub started_in_file: Option<DateTime<Utc>>,
    pub model_turns: usize,
    /// Whether some of its records could not be read.
    pub has_gaps: bool,
    pub failures: Vec<Occurrence>,
}

/// One kind of failure in one conversation.
pub struct Occurrence {
    pub kind: FailureKind,
    pub error: String,
    /// Its loop, or else its first turn.
    pub turns: Turns,
    pub loops: bool,
    pub times: usize,
    /// Each different error of this kind, with its first turn.
    pub variants: HashMap<Identity, usize>,
}

/// A conversation as its file has it, with any history that it replays.
pub struct Uncounted {
    conversation: Conversation,
    history: History,
    failed: Vec<FailedCall>,
}

struct FailedCall {
    turn: usize,
    kind: FailureKind,
    identity: Identity,
    error: String,
    /// The loop that starts with it.
    starts: Option<Turns>,
}

impl Uncounted {
    /// The conversations of one file.
    pub fn all_of(file: &str, traces: &[Trace]) -> Vec<Self> {
        let ids = (traces.len() > 1).then(|| shown_ids(traces));
        let read = |(position, trace): (usize, &Trace)| Self {
            conversation: Conversation {
                file: file.to_owned(),
                id: trace.id.clone(),
                shown_id: ids.as_ref().map(|ids| ids[position].clone()),
                started: trace.started,
                started_in_file: trace.started,
                model_turns: trace.summary.model_turns,
                has_gaps: trace.has_gaps,
                failures: Vec::new(),
            },
            history: History::of(trace),
            failed: trace
                .span()
                .map(|all| failed_calls(trace, all))
                .unwrap_or_default(),
        };
        traces.iter().enumerate().map(read).collect()
    }
}

/// The conversations that have something of their own, each with only that.
pub fn count_once(readings: Vec<Uncounted>) -> Vec<Conversation> {
    let histories: Vec<_> = readings.iter().map(|reading| &reading.history).collect();
    let parts = replay::own_parts(&histories);
    let mut conversations = Vec::new();
    for (mut reading, own) in readings.into_iter().zip(parts) {
        let Some(own) = own else { continue };
        reading
            .failed
            .retain(|call| !own.replayed.contains(&call.turn));
        conversations.push(Conversation {
            started: own.started,
            failures: by_kind(reading.failed),
            ..reading.conversation
        });
    }
    conversations
}

/// The kinds of failure in some turns, in order of their first calls.
pub fn failures(trace: &Trace, within: Turns) -> Vec<Occurrence> {
    by_kind(failed_calls(trace, within))
}

fn failed_calls(trace: &Trace, within: Turns) -> Vec<FailedCall> {
    let mut failed = Vec::new();
    // A loop's error is the one that its first turn has.
    let starts: HashMap<_, _> = trace
        .summary
        .loops
        .iter()
        .map(|found| ((found.from.max(within.from), &found.tool), found.turns()))
        .collect();
    for turn in trace
        .turns
        .iter()
        .filter(|turn| within.contains(turn.number))
    {
        for call in turn.calls.iter().filter(|call| call.has_failed()) {
            let error = call.error();
            let kind = (call.tool.clone(), kind_of(&error));
            let identity = Identity::of(&call.tool, &error);
            let starts = starts.get(&(turn.number, &call.tool)).copied();
            failed.push(FailedCall {
                turn: turn.number,
                kind,
                identity,
                error,
                starts: starts.filter(|turns| turns.contains(turn.number)),
            });
        }
    }
    failed
}

fn by_kind(failed: Vec<FailedCall>) -> Vec<Occurrence> {
    let mut found: Vec<Occurrence> = Vec::new();
    let mut positions = HashMap::new();
    for call in failed {
        let position = *positions.entry(call.kind.clone()).or_insert(found.len());
        if position == found.len() {
            let turns = Turns {
                from: call.turn,
                to: call.turn,
            };
            found.push(Occurrence {
                kind: call.kind,
                error: call.error,
                turns,
                loops: false,
                times: 0,
                variants: HashMap::new(),
            });
        }
        let occurrence = &mut found[position];
        occurrence.times += 1;
        occurrence
            .variants
            .entry(call.identity)
            .or_insert(call.turn);
        if !occurrence.loops
            && let Some(turns) = call.starts
        {
            occurrence.turns = turns;
            occurrence.loops = true;
        }
    }
    found
}
