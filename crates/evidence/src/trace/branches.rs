//! A transcript is a tree once the user goes back. Only the branch that went on is counted.

use std::ops::Range;

use hcl_base::text::count;
use rustc_hash::FxHashMap;

use super::Trace;

/// A place in a trace that is being built: after so many turns, and so many things said since.
#[derive(Default, Clone, Copy, PartialEq)]
pub struct Place {
    pub turns: usize,
    pub said: usize,
}

/// What a record starts. Two that start the same thing below one parent are rivals. Other siblings,
/// such as the results of parallel calls, all happened.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Start {
    Prompt,
    Response,
}

#[derive(Default)]
struct Node {
    parent: Option<usize>,
    start: Option<Start>,
    places: Range<Place>,
}

/// Records that name their parents. A parent always has a lower position than its children.
#[derive(Default)]
pub struct Tree {
    positions: FxHashMap<String, usize>,
    nodes: Vec<Node>,
}

impl Tree {
    pub fn has(&self, id: &str) -> bool {
        self.positions.contains_key(id)
    }

    /// `places` is what the record added to the trace.
    pub fn add(
        &mut self,
        id: &str,
        parent: Option<&str>,
        start: Option<Start>,
        places: Range<Place>,
    ) {
        let parent = parent.and_then(|parent| self.positions.get(parent).copied());
        self.positions.insert(id.to_owned(), self.nodes.len());
        self.nodes.push(Node {
            parent,
            start,
            places,
        });
    }

    /// For a record that is no message. Its children count as those of its parent.
    pub fn link(&mut self, id: &str, parent: Option<&str>) {
        match parent.and_then(|parent| self.positions.get(parent).copied()) {
            _ if self.has(id) => {}
            Some(parent) => {
                self.positions.insert(id.to_owned(), parent);
            }
            None => self.add(id, None, None, Range::default()),
        }
    }

    /// Among rivals, the one with the latest descendant went on.
    pub fn abandoned(self) -> Vec<Range<Place>> {
        let mut latest: Vec<_> = (0..self.nodes.len()).collect();
        let mut latest_of_rivals = FxHashMap::default();
        for (position, node) in self.nodes.iter().enumerate().rev() {
            let Some(parent) = node.parent else { continue };
            latest[parent] = latest[parent].max(latest[position]);
            let best = latest_of_rivals.entry((parent, node.start)).or_insert(0);
            *best = latest[position].max(*best);
        }
        let mut is_abandoned = vec![false; self.nodes.len()];
        let mut abandoned = Vec::new();
        for (position, node) in self.nodes.into_iter().enumerate() {
            let Some(parent) = node.parent else { continue };
            let has_lost =
                node.start.is_some() && latest[position] < latest_of_rivals[&(parent, node.start)];
            if has_lost || is_abandoned[parent] {
                is_abandoned[position] = true;
                abandoned.push(node.places);
            }
        }
        abandoned
    }
}

/// Takes these stretches out of a trace, numbers its turns anew, and says so in a note.
pub fn prune(trace: &mut Trace, abandoned: &[Range<Place>]) {
    if abandoned.is_empty() {
        return;
    }
    let mut is_abandoned = vec![false; trace.turns.len()];
    for Range { start, end } in abandoned {
        is_abandoned[start.turns..end.turns].fill(true);
        for position in start.turns..=end.turns {
            let turn = trace.turns.get_mut(position);
            let said = turn.map_or(&mut trace.closing, |turn| &mut turn.said);
            let from = if position == start.turns {
                start.said
            } else {
                0
            };
            let to = if position == end.turns {
                end.said
            } else {
                said.len()
            };
            for said in said.iter_mut().take(to).skip(from) {
                said.text.clear();
            }
        }
    }
    let mut told = Vec::new();
    for (mut turn, is_abandoned) in std::mem::take(&mut trace.turns)
        .into_iter()
        .zip(&is_abandoned)
    {
        told.extend(turn.said.drain(..).filter(|said| !said.text.is_empty()));
        if !is_abandoned {
            turn.said = std::mem::take(&mut told);
            turn.number = trace.turns.len() + 1;
            trace.turns.push(turn);
        }
    }
    told.extend(trace.closing.drain(..).filter(|said| !said.text.is_empty()));
    trace.closing = told;
    let turns = count(is_abandoned.len() - trace.turns.len(), "turn");
    trace.notes.push(format!(
        "the figures leave out earlier branches, with {turns}"
    ));
}
