//! What a log says as a whole.

use std::collections::{BTreeMap, HashSet};

use chrono::NaiveDate;
use serde::Serialize;

use super::events::{Ended, Event};
use super::returns::{Recurrence, Return, recurrences, returns};
use crate::changelog::Log;
use crate::entry::{Component, EntryId, Phenotype, Status};
use crate::method::Layer;

#[derive(Serialize)]
pub struct Stats {
    pub total: usize,
    /// Phenotype, then component, then count.
    pub matrix: BTreeMap<String, BTreeMap<String, usize>>,
    /// The fixes that shipped.
    pub shipped: usize,
    /// The planned changes that shipped. No failure prompted them, so they are no fixes.
    pub planned: usize,
    /// The earlier wordings of corrected entries, which `hcl query` lists and no figure counts.
    pub corrected: usize,
    /// In the ladder's order.
    pub layers: Vec<LayerStats>,
    /// The fixes that were superseded, reverted or rewritten, shortest first.
    pub ended: Vec<Ended>,
    pub recurrences: Vec<Recurrence>,
    /// Oldest first.
    pub open: Vec<Open>,
    /// Each time that `recurrences` counts, oldest first.
    pub returns: Vec<Return>,
    /// Each entry that `total`, `matrix` and `layers` count, oldest first.
    pub entries: Vec<Counted>,
}

#[derive(Serialize)]
pub struct Counted {
    pub id: EntryId,
    pub title: String,
    /// The day of its first wording.
    pub date: NaiveDate,
    /// Its column and its row in the matrix.
    pub phenotype: String,
    pub component: String,
    /// Whether `shipped` counts it, and so its layer does.
    pub shipped: bool,
    pub layer: Option<Layer>,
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
pub struct Open {
    pub id: EntryId,
    pub title: String,
    pub days: i64,
    pub root_cause_pending: bool,
}

impl Event<'_> {
    fn counted(&self) -> Counted {
        let fields = &self.head.fields;
        let phenotype = fields.phenotype.as_ref().map_or("none", Phenotype::as_str);
        let component = fields.component.as_ref().map_or("none", Component::as_str);
        Counted {
            id: self.head.id.clone(),
            title: self.head.title.clone(),
            date: self.first.date,
            phenotype: phenotype.to_owned(),
            component: component.to_owned(),
            shipped: self.is_fix(),
            layer: self.head.layer(),
        }
    }

    /// A verification closes a question, as it does for `hcl audit`.
    fn is_open(&self, log: &Log, verified: &HashSet<&EntryId>) -> bool {
        let is_closed = matches!(log.status(self.head), Status::Superseded | Status::Reverted)
            || verified.contains(&self.head.id);
        !is_closed && (self.head.status == Status::Investigating || self.head.cause_pending)
    }
}

impl Stats {
    pub fn of(log: &Log, today: NaiveDate, events: &[Event], corrected: usize) -> Self {
        let shipped = events.iter().filter(|event| event.has_shipped());
        let (fixes, planned): (Vec<_>, Vec<_>) = shipped.partition(|event| event.is_fix());
        let mut ended: Vec<_> = fixes.iter().filter_map(|fix| fix.ended(log)).collect();
        ended.sort_by_key(|fix| fix.days);
        let fixes: Vec<_> = fixes.iter().map(|fix| fix.head.layer()).collect();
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
        let mut verified = HashSet::new();
        for claim in log.claims() {
            if !claim.verifications.is_empty() {
                verified.insert(&claim.head.id);
            }
        }
        let returns = returns(log, events);
        let entries: Vec<_> = events.iter().map(Event::counted).collect();
        Self {
            total: events.len(),
            matrix: matrix(&entries),
            shipped: fixes.len(),
            planned: planned.len(),
            corrected,
            layers: layers
                .into_iter()
                .map(|layer| LayerStats::of(layer, &fixes, &ended))
                .collect(),
            open: events
                .iter()
                .filter(|event| event.is_open(log, &verified))
                .map(open)
                .collect(),
            recurrences: recurrences(&returns),
            ended,
            returns,
            entries,
        }
    }
}

fn matrix(entries: &[Counted]) -> BTreeMap<String, BTreeMap<String, usize>> {
    let mut matrix: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for entry in entries {
        let row = matrix.entry(entry.phenotype.clone()).or_default();
        *row.entry(entry.component.clone()).or_default() += 1;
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
