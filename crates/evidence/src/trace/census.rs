//! The failures of many conversations. It keeps nothing of a conversation but those and its time.

use std::collections::HashMap;

use chrono::{DateTime, Utc};

use super::choice::shown_ids;
use super::identity::kind_of;
use super::{Identity, Trace, Turns};

/// A tool, and [`kind_of`] its error.
pub type FailureKind = (String, String);

pub struct Conversation {
    pub file: String,
    /// As its file has it.
    pub id: Option<String>,
    /// What chooses it, in a file that holds several.
    pub shown_id: Option<String>,
    pub started: Option<DateTime<Utc>>,
    pub model_turns: usize,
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

impl Conversation {
    /// The conversations of one file.
    pub fn all_of(file: &str, traces: &[Trace]) -> Vec<Self> {
        let ids = (traces.len() > 1).then(|| shown_ids(traces));
        let count = |(position, trace): (usize, &Trace)| Self {
            file: file.to_owned(),
            id: trace.id.clone(),
            shown_id: ids.as_ref().map(|ids| ids[position].clone()),
            started: trace.started,
            model_turns: trace.summary.model_turns,
            failures: trace
                .span()
                .map(|all| failures(trace, all))
                .unwrap_or_default(),
        };
        traces.iter().enumerate().map(count).collect()
    }
}

/// The kinds of failure in some turns, in order of their first calls.
pub fn failures(trace: &Trace, within: Turns) -> Vec<Occurrence> {
    let mut found: Vec<Occurrence> = Vec::new();
    let mut positions = HashMap::new();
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
            let position = *positions.entry(kind.clone()).or_insert(found.len());
            if position == found.len() {
                let turns = Turns {
                    from: turn.number,
                    to: turn.number,
                };
                found.push(Occurrence {
                    kind,
                    error,
                    turns,
                    loops: false,
                    times: 0,
                    variants: HashMap::new(),
                });
            }
            let occurrence = &mut found[position];
            occurrence.times += 1;
            occurrence.variants.entry(identity).or_insert(turn.number);
            if !occurrence.loops
                && let Some(turns) = starts.get(&(turn.number, &call.tool))
                && turns.contains(turn.number)
            {
                occurrence.turns = *turns;
                occurrence.loops = true;
            }
        }
    }
    found
}
