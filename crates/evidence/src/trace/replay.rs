//! Finds the turns that one conversation only repeats from another, as forks and resumed files do.

use std::hash::{BuildHasher, Hasher};

use chrono::{DateTime, Utc};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};

use super::{Speaker, Trace, Turn};

/// What tells a response from those of every other run. An id that was counted, such as `call_0`,
/// does not. The time is part of it, since a cache may give two runs the same response.
pub fn unique(id: &str, time: Option<DateTime<Utc>>) -> Option<u64> {
    const FEWEST_SYMBOLS: u32 = 10;
    let drawn = id.rsplit('_').next()?;
    let symbols = drawn.bytes().filter(u8::is_ascii_alphanumeric);
    let symbols = symbols.fold(0u128, |set, symbol| set | 1 << symbol);
    let changes = drawn.as_bytes().windows(2);
    let changes = changes.filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    let is_mixed = changes.count() > 2 || drawn.bytes().filter(u8::is_ascii_uppercase).count() > 3;
    let is_random = drawn.len() >= 16 && symbols.count_ones() >= FEWEST_SYMBOLS && is_mixed;
    is_random.then(|| FxBuildHasher.hash_one((id, time)))
}

/// Enough of a conversation to recognise its turns elsewhere.
pub struct History {
    /// A position in a file, or a sample's number, comes again in every run and is none.
    id: Option<String>,
    origin: Option<String>,
    is_stream: bool,
    started: Option<DateTime<Utc>>,
    contents: Vec<u64>,
    ids: Vec<Option<u64>>,
    times: Vec<Option<DateTime<Utc>>>,
}

/// A conversation's own part.
pub struct Own {
    pub started: Option<DateTime<Utc>>,
    /// The numbers of the turns that belong to another.
    pub replayed: FxHashSet<usize>,
}

impl History {
    pub fn of(trace: &Trace) -> Self {
        Self {
            id: trace.id.clone().filter(|id| id.parse::<u32>().is_err()),
            origin: trace.origin.clone(),
            is_stream: trace.is_stream,
            started: trace.started,
            contents: trace.turns.iter().map(content).collect(),
            ids: trace.turns.iter().map(|turn| turn.id).collect(),
            times: trace.turns.iter().map(|turn| turn.time).collect(),
        }
    }

    /// Whether it is the same conversation, saved again or saved earlier.
    fn is_snapshot_of(&self, other: &Self) -> bool {
        self.id.is_some()
            && self.started.is_some()
            && (&self.id, self.started) == (&other.id, other.started)
            && other.contents.starts_with(&self.contents)
    }

    fn turns_in_common(&self, other: &Self) -> usize {
        let pairs = self.contents.iter().zip(&other.contents);
        pairs.take_while(|(own, other)| own == other).count()
    }
}

/// Only turns of conversations that are known to be related are compared, so the length and the
/// end of each text tell them apart.
fn content(turn: &Turn) -> u64 {
    const SAMPLED_BYTES: usize = 64;
    let mut hasher = FxHasher::default();
    let mut add = |text: &str| {
        hasher.write_usize(text.len());
        hasher.write(&text.as_bytes()[text.len().saturating_sub(SAMPLED_BYTES)..]);
    };
    for said in &turn.said {
        if said.speaker != Speaker::System {
            add(&said.text);
        }
    }
    for call in &turn.calls {
        add(&call.id);
        add(&call.arguments);
        add(call.result.as_deref().unwrap_or_default());
    }
    hasher.finish()
}

/// The own part of each, or `None` for one that only replays others. A turn belongs to the
/// conversation that is no fork, and else to the one that went on from it first.
pub fn own_parts(all: &[&History]) -> Vec<Option<Own>> {
    let mut order = without_snapshots(all);
    drop_streams_of_sessions(all, &mut order);
    order.sort_by_key(|position| {
        let one = all[*position];
        (one.origin.is_some(), &one.times, one.started, &one.id)
    });
    let mut by_id: FxHashMap<_, Vec<&History>> = FxHashMap::default();
    for one in order.iter().map(|position| all[*position]) {
        by_id.entry(&one.id).or_default().push(one);
    }
    let mut seen = FxHashSet::default();
    let mut parts: Vec<_> = all.iter().map(|_| None).collect();
    for position in order {
        let one = all[position];
        let is_fork = one.origin.is_some() && one.origin != one.id;
        let origins = by_id
            .get(&one.origin)
            .filter(|_| is_fork)
            .into_iter()
            .flatten();
        let inherited = origins.map(|origin| one.turns_in_common(origin)).max();
        let mut replayed: FxHashSet<_> = (1..=inherited.unwrap_or(0)).collect();
        for (number, id) in (1..).zip(&one.ids) {
            if id.is_some_and(|id| seen.contains(&id)) {
                replayed.insert(number);
            }
        }
        let own = || (0..one.ids.len()).filter(|turn| !replayed.contains(&(turn + 1)));
        seen.extend(own().filter_map(|turn| one.ids[turn]));
        let started = match own().next() {
            None if !replayed.is_empty() => continue,
            Some(first) if first > 0 => one.times[first].or(one.started),
            // A fork whose origin is not here stands for that too.
            Some(first) => one.times[first].into_iter().chain(one.started).min(),
            None => one.started,
        };
        parts[position] = Some(Own { started, replayed });
    }
    parts
}

/// A stream has other times than its session file, or none, so their turns cannot be paired.
fn drop_streams_of_sessions(all: &[&History], order: &mut Vec<usize>) {
    let mut saved_turns = FxHashMap::default();
    for one in all.iter().filter(|one| !one.is_stream && one.id.is_some()) {
        let turns = saved_turns.entry(&one.id).or_default();
        *turns = one.contents.len().max(*turns);
    }
    order.retain(|position| {
        let one = all[*position];
        let saved = saved_turns.get(&one.id).filter(|_| one.is_stream);
        saved.is_none_or(|turns| *turns < one.contents.len())
    });
}

fn without_snapshots(all: &[&History]) -> Vec<usize> {
    let mut order: Vec<_> = (0..all.len()).collect();
    order.sort_by_key(|position| {
        let one = all[*position];
        std::cmp::Reverse((&one.id, one.started, &one.contents))
    });
    order.dedup_by(|shorter, longer| all[*shorter].is_snapshot_of(all[*longer]));
    order
}
