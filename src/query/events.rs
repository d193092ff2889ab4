//! The log as a series of events. A correction counts once, on the day of the entry that it corrects.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::changelog::Log;
use crate::entry::{EntryId, Head, Kind, Status};
use crate::method::Layer;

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

/// An entry in its latest wording, with its first one.
pub struct Event<'a> {
    pub head: &'a Head,
    pub first: &'a Head,
    /// The entry that replaced the last of the text that this one wrote.
    pub rewritten_by: Option<&'a Head>,
}

/// The log without the entries that were corrected, oldest first. `rewritten` is from
/// [`crate::coverage::Rewrites`].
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
    pub fn is_fix(&self) -> bool {
        self.has_shipped() && !self.head.fields.planned
    }

    /// A hand-written `superseded-by` has replaced the status of a change that shipped.
    pub fn has_shipped(&self) -> bool {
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
        if !self.has_shipped() {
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
}
