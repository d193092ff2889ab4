//! The failures and the cases that came back after their fix. A phenotype is too broad for that:
//! with five of them, nearly everything would come back.

use std::collections::{BTreeMap, HashMap};

use hcl_evidence::eval::own_name;
use hcl_evidence::trace::Identity;
use serde::Serialize;

use super::events::Event;
use crate::changelog::Log;
use crate::entry::{EntryId, Head, Kind, Phenotype, Status};

#[derive(Serialize)]
pub struct Return {
    /// The failure or the case, as its first entry has it.
    pub what: String,
    pub phenotype: Option<Phenotype>,
    pub id: EntryId,
    pub title: String,
    /// The fix before it.
    pub after: EntryId,
    pub days: i64,
}

#[derive(Serialize)]
pub struct Recurrence {
    pub what: String,
    pub times: usize,
    /// The latest return, its phenotype, and the fix before it.
    pub latest: EntryId,
    pub phenotype: Option<Phenotype>,
    pub after: EntryId,
    pub days: i64,
}

/// What an entry records of what went wrong.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Symptom<'a> {
    Failure(Identity),
    Case(&'a str),
}

/// Each with its words.
fn symptoms(head: &Head) -> Vec<(Symptom<'_>, String)> {
    let mut symptoms = Vec::new();
    if let Some(failure) = &head.fields.failure {
        symptoms.push((Symptom::Failure(failure.identity()), failure.to_string()));
    }
    for name in head.fields.cases.iter().map(|case| own_name(&case.name)) {
        symptoms.push((Symptom::Case(name), format!("case {name}")));
    }
    symptoms
}

/// A symptom came back when, after a fix, it is observed or fixed again. The fix that answers an
/// observation is the same return, and a reversal, a proposal or a further part of one change is
/// none.
pub fn returns(log: &Log, events: &[Event]) -> Vec<Return> {
    let mut first_words = HashMap::new();
    let mut fixes: HashMap<Symptom, &Event> = HashMap::new();
    let mut found = Vec::new();
    for event in events {
        let own = symptoms(event.head);
        let returned = own.iter().find_map(|(symptom, _)| {
            let fix = fixes.get(symptom).filter(|fix| event.follows(fix, log))?;
            Some((symptom, *fix))
        });
        if let Some((symptom, fix)) = returned {
            found.push(Return {
                what: String::clone(&first_words[symptom]),
                phenotype: event.head.fields.phenotype.clone(),
                id: event.head.id.clone(),
                title: event.head.title.clone(),
                after: fix.head.id.clone(),
                days: (event.first.date - fix.first.date).num_days(),
            });
            for (symptom, _) in symptoms(fix.head) {
                fixes.remove(&symptom);
            }
        }
        for (symptom, words) in own.into_iter().filter(|_| event.is_fix()) {
            first_words.entry(symptom.clone()).or_insert(words);
            fixes.insert(symptom, event);
        }
    }
    found
}

pub fn recurrences(returns: &[Return]) -> Vec<Recurrence> {
    let mut by_symptom: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for back in returns {
        by_symptom.entry(&back.what).or_default().push(back);
    }
    let sum_up = |times: Vec<&Return>| {
        let latest = times.last()?;
        Some(Recurrence {
            what: latest.what.clone(),
            times: times.len(),
            latest: latest.id.clone(),
            phenotype: latest.phenotype.clone(),
            after: latest.after.clone(),
            days: latest.days,
        })
    };
    by_symptom.into_values().filter_map(sum_up).collect()
}

impl Event<'_> {
    /// Whether it shows that the failure which `fix` was for has come back.
    fn follows(&self, fix: &Self, log: &Log) -> bool {
        let is_observed =
            self.head.kind == Kind::Observation && self.head.status != Status::Reverted;
        let is_part = log.first_part(self.head).id == log.first_part(fix.head).id;
        // An entry without fingerprints could not say that it is a part of that day's change, so
        // `hcl` cannot tell.
        let may_be_part = self.first.date == fix.first.date && self.first.fields.covers.is_empty();
        (self.is_fix() || is_observed) && !is_part && !may_be_part
    }
}
