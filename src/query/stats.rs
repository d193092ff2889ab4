//! What a log says as a whole. A correction counts once, on the day of the entry that it corrects.

use std::collections::{BTreeMap, HashMap, HashSet};

use chrono::NaiveDate;
use serde::Serialize;

use crate::changelog::Log;
use crate::entry::{Component, EntryId, Head, Kind, Phenotype, Status};
use crate::method::Layer;

#[derive(Serialize)]
pub struct Stats {
    pub total: usize,
    /// Phenotype, then component, then count.
    pub matrix: BTreeMap<String, BTreeMap<String, usize>>,
    pub shipped: usize,
    /// In the ladder's order.
    pub layers: Vec<LayerStats>,
    /// The fixes that were superseded, reverted or rewritten, shortest first.
    pub ended: Vec<Ended>,
    pub recurrences: Vec<Recurrence>,
    /// Oldest first.
    pub open: Vec<Open>,
}

#[derive(Serialize)]
pub struct LayerStats {
    pub layer: Option<Layer>,
    pub shipped: usize,
    pub share: f64,
    pub ended: usize,
    pub median_days: Option<f64>,
}

#[derive(Serialize)]
pub struct Ended {
    pub id: EntryId,
    pub title: String,
    pub layer: Option<Layer>,
    pub days: i64,
    pub by: EntryId,
    pub reverted: bool,
    /// Nothing supersedes it, but later entries have replaced all the text that it wrote.
    pub rewritten: bool,
}

#[derive(Serialize)]
pub struct Recurrence {
    pub phenotype: Phenotype,
    pub times: usize,
    /// The latest return, and the fix before it.
    pub latest: EntryId,
    pub after: EntryId,
    pub days: i64,
}

#[derive(Serialize)]
pub struct Open {
    pub id: EntryId,
    pub title: String,
    pub days: i64,
    pub root_cause_pending: bool,
}

/// An entry in its latest wording, with its first one.
pub struct Event<'a> {
    pub head: &'a Head,
    pub first: &'a Head,
    /// The entry that replaced the last of the text that this one wrote.
    pub rewritten_by: Option<&'a Head>,
}

/// The log without the entries that were corrected, oldest first. `rewritten` is from [`crate::coverage::Rewrites`].
pub fn events<'a>(
    log: &'a Log,
    rewritten: &HashMap<EntryId, EntryId>,
    admits: impl Fn(&Head) -> bool,
) -> Vec<Event<'a>> {
    let corrected: HashSet<_> = log
        .entries()
        .filter_map(|head| head.fields.corrects.as_ref())
        .collect();
    let event = |head: &'a Head| Event {
        head,
        first: log.first_wording(head),
        rewritten_by: rewritten.get(&head.id).and_then(|id| log.get(id)),
    };
    let mut events: Vec<_> = log
        .entries()
        .filter(|head| !corrected.contains(&head.id) && admits(head))
        .map(event)
        .collect();
    events.sort_by_key(|event| event.first.order());
    events
}

impl Event<'_> {
    /// A hand-written `superseded-by` has replaced the status of a change that shipped.
    pub fn is_fix(&self) -> bool {
        let shipped = matches!(self.head.status, Status::Shipped | Status::Superseded);
        self.head.kind == Kind::Change && (shipped || self.is_taken_back())
    }

    /// It shipped, and a correction then gave it the status `reverted`.
    fn is_taken_back(&self) -> bool {
        (self.first.status, self.head.status) == (Status::Shipped, Status::Reverted)
    }

    /// It records that another entry's change was taken back, and is no attempt of its own.
    pub fn is_reversal(&self) -> bool {
        self.first.status == Status::Reverted && !self.first.fields.supersedes.is_empty()
    }

    pub fn ended(&self, log: &Log) -> Option<Ended> {
        if !self.is_fix() {
            return None;
        }
        let successor = log.successor(self.head).and_then(|id| log.get(id));
        let next = if self.is_taken_back() {
            self.head
        } else {
            successor.or(self.rewritten_by.map(|head| log.first_wording(head)))?
        };
        Some(Ended {
            id: self.head.id.clone(),
            title: self.head.title.clone(),
            layer: self.head.layer(),
            days: (next.date - self.first.date).num_days().max(0),
            by: next.id.clone(),
            reverted: next.status == Status::Reverted,
            rewritten: successor.is_none() && !self.is_taken_back(),
        })
    }

    fn is_open(&self, log: &Log) -> bool {
        let is_settled = matches!(log.status(self.head), Status::Superseded | Status::Reverted);
        !is_settled && (self.head.status == Status::Investigating || self.head.cause_pending)
    }

    /// Whether it shows that the failure which `fix` was for has come back.
    fn follows(&self, fix: &Self, log: &Log) -> bool {
        let is_observed =
            self.head.kind == Kind::Observation && self.head.status != Status::Reverted;
        let is_part = log.first_part(self.head).id == log.first_part(fix.head).id;
        // An entry without fingerprints could not say that it is a part of that day's change, so `hcl` cannot tell.
        let may_be_part = self.first.date == fix.first.date && self.first.fields.covers.is_empty();
        (self.is_fix() || is_observed) && !is_part && !may_be_part
    }
}

impl Stats {
    pub fn of(log: &Log, today: NaiveDate, events: &[Event]) -> Self {
        let mut ended: Vec<_> = events.iter().filter_map(|event| event.ended(log)).collect();
        ended.sort_by_key(|fix| fix.days);
        let fixes = events.iter().filter(|event| event.is_fix());
        let fixes: Vec<_> = fixes.map(|event| event.head.layer()).collect();
        let mut layers: Vec<_> = Layer::ALL.iter().copied().map(Some).collect();
        if fixes.contains(&None) {
            layers.push(None);
        }
        let open = |event: &Event| Open {
            id: event.head.id.clone(),
            title: event.head.title.clone(),
            days: (today - event.first.date).num_days().max(0),
            root_cause_pending: event.head.cause_pending,
        };
        let recurrence = |phenotype: &Phenotype| recurrence(log, events, *phenotype);
        Self {
            total: events.len(),
            matrix: matrix(events),
            shipped: fixes.len(),
            layers: layers
                .into_iter()
                .map(|layer| LayerStats::of(layer, &fixes, &ended))
                .collect(),
            open: events
                .iter()
                .filter(|event| event.is_open(log))
                .map(open)
                .collect(),
            recurrences: Phenotype::ALL.iter().filter_map(recurrence).collect(),
            ended,
        }
    }
}

fn matrix(events: &[Event]) -> BTreeMap<String, BTreeMap<String, usize>> {
    let mut matrix: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for fields in events.iter().map(|event| &event.head.fields) {
        let phenotype = fields.phenotype.map_or("none", Phenotype::as_str);
        let component = fields.component.as_ref().map_or("none", Component::as_str);
        let row = matrix.entry(phenotype.to_owned()).or_default();
        *row.entry(component.to_owned()).or_default() += 1;
    }
    matrix
}

impl LayerStats {
    /// `fixes` has the layer of each fix, and `ended` is sorted by days.
    fn of(layer: Option<Layer>, fixes: &[Option<Layer>], ended: &[Ended]) -> Self {
        let shipped = fixes.iter().filter(|fix| **fix == layer).count();
        let ended = ended.iter().filter(|fix| fix.layer == layer);
        let days: Vec<_> = ended.map(|fix| fix.days as f64).collect();
        let median = || (days[(days.len() - 1) / 2] + days[days.len() / 2]) / 2.0;
        Self {
            layer,
            shipped,
            share: shipped as f64 / fixes.len().max(1) as f64,
            ended: days.len(),
            median_days: (!days.is_empty()).then(median),
        }
    }
}

/// The failure came back when, after a fix, it is observed or fixed again. The fix that answers an observation is the
/// same return, and a reversal, a proposal or a further part of one change is none.
fn recurrence(log: &Log, events: &[Event], phenotype: Phenotype) -> Option<Recurrence> {
    let mut standing: Option<&Event> = None;
    let mut found: Option<Recurrence> = None;
    for event in events {
        if event.head.fields.phenotype != Some(phenotype) {
            continue;
        }
        if let Some(fix) = standing.take_if(|fix| event.follows(fix, log)) {
            found = Some(Recurrence {
                phenotype,
                times: found.map_or(1, |found| found.times + 1),
                latest: event.head.id.clone(),
                after: fix.head.id.clone(),
                days: (event.first.date - fix.first.date).num_days(),
            });
        }
        if event.is_fix() {
            standing = Some(event);
        }
    }
    found
}
