//! What a log says as a whole. A correction counts once, on the day of the entry that it corrects.

use std::collections::{BTreeMap, HashSet};

use chrono::NaiveDate;
use serde::Serialize;

use crate::changelog::Log;
use crate::entry::{EntryId, Head, Kind, Phenotype, Status};
use crate::method::Layer;

#[derive(Serialize)]
pub struct Stats {
    pub total: usize,
    /// Phenotype, then component, then count.
    pub matrix: BTreeMap<String, BTreeMap<String, usize>>,
    pub shipped: usize,
    /// In the ladder's order.
    pub layers: Vec<LayerStats>,
    /// The fixes that were superseded or reverted, shortest first.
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
}

/// The log without the entries that were corrected, oldest first.
pub fn events<'a>(log: &'a Log, admits: impl Fn(&Head) -> bool) -> Vec<Event<'a>> {
    let corrected: HashSet<_> = log
        .entries()
        .filter_map(|head| head.fields.corrects.as_ref())
        .collect();
    let event = |head: &'a Head| Event {
        head,
        first: log.first_wording(head),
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
        let next = if self.is_taken_back() {
            self.head
        } else {
            log.get(log.successor(self.head)?)?
        };
        let (head, days) = (self.head, (next.date - self.first.date).num_days().max(0));
        Some(Ended {
            id: head.id.clone(),
            title: head.title.clone(),
            layer: head.layer(),
            days,
            by: next.id.clone(),
            reverted: next.status == Status::Reverted,
        })
    }
}

impl Stats {
    pub fn of(log: &Log, today: NaiveDate, admits: impl Fn(&Head) -> bool) -> Self {
        let events = events(log, admits);
        let mut matrix: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for fields in events.iter().map(|event| &event.head.fields) {
            let [phenotype, component] = [
                fields.phenotype.map(Phenotype::as_str),
                fields.component.as_ref().map(|name| name.as_str()),
            ]
            .map(|name| name.unwrap_or("none").to_owned());
            *matrix
                .entry(phenotype)
                .or_default()
                .entry(component)
                .or_default() += 1;
        }
        let mut ended: Vec<_> = events.iter().filter_map(|event| event.ended(log)).collect();
        ended.sort_by_key(|fix| fix.days);
        let fixes: Vec<_> = events
            .iter()
            .filter(|event| event.is_fix())
            .map(|event| event.head.layer())
            .collect();
        let layer = |layer: Option<Layer>| {
            let shipped = fixes.iter().filter(|fix| **fix == layer).count();
            let days: Vec<_> = ended
                .iter()
                .filter(|fix| fix.layer == layer)
                .map(|fix| fix.days as f64)
                .collect();
            let median_days = (!days.is_empty())
                .then(|| (days[(days.len() - 1) / 2] + days[days.len() / 2]) / 2.0);
            LayerStats {
                layer,
                shipped,
                share: shipped as f64 / fixes.len().max(1) as f64,
                ended: days.len(),
                median_days,
            }
        };
        let layers = Layer::ALL
            .iter()
            .copied()
            .map(Some)
            .chain(fixes.contains(&None).then_some(None))
            .map(layer)
            .collect();
        let is_open = |event: &&Event| {
            !matches!(
                log.status(event.head),
                Status::Superseded | Status::Reverted
            ) && (event.head.status == Status::Investigating || event.head.cause_pending)
        };
        let open = events
            .iter()
            .filter(is_open)
            .map(|Event { head, first }| Open {
                id: head.id.clone(),
                title: head.title.clone(),
                days: (today - first.date).num_days().max(0),
                root_cause_pending: head.cause_pending,
            });
        Self {
            total: events.len(),
            matrix,
            shipped: fixes.len(),
            layers,
            open: open.collect(),
            recurrences: recurrences(&events),
            ended,
        }
    }
}

/// The failure came back when, after a fix, it is observed or fixed again. The fix that answers an observation is the
/// same return, and a reversal, a proposal or a further part of one change is none.
fn recurrences(events: &[Event]) -> Vec<Recurrence> {
    let of = |phenotype: &Phenotype| {
        let (mut standing, mut found): (Option<&Event>, Option<Recurrence>) = (None, None);
        for event in events
            .iter()
            .filter(|event| event.head.fields.phenotype == Some(*phenotype))
        {
            let is_sighting = event.is_fix()
                || (event.head.kind == Kind::Observation && event.head.status != Status::Reverted);
            if let Some(fix) =
                standing.take_if(|fix| is_sighting && !fix.first.is_part_with(event.first))
            {
                let (times, days) = (
                    found.map_or(1, |found| found.times + 1),
                    (event.first.date - fix.first.date).num_days(),
                );
                found = Some(Recurrence {
                    phenotype: *phenotype,
                    times,
                    latest: event.head.id.clone(),
                    after: fix.head.id.clone(),
                    days,
                });
            }
            standing = event.is_fix().then_some(event).or(standing);
        }
        found
    };
    Phenotype::ALL.iter().filter_map(of).collect()
}
