//! What history has frozen as of one commit: the model's knowledge of the entries, and the little
//! that is kept of the traces.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hcl_base::error::Result;
use serde::{Deserialize, Serialize};

use super::blobs::Blobs;
use super::key::{ENTRIES, Key, TRACES};
use super::model::{self, Commit, Knowledge, Shards};
use super::moves::EarlierHome;
use crate::git::Id;

/// Files with their new blobs, or `None` for those that are gone.
pub type Changes = BTreeMap<Key, Option<Id>>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub entries: Knowledge<Id>,
    pub traces: Shards<TraceRecord>,
    /// The commit that added the first entry.
    pub since: Option<Id>,
    pub earlier_homes: BTreeSet<EarlierHome>,
}

/// A trace is frozen by the entry that cites it, so this only notes whether it has ever changed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TraceRecord {
    pub first: Id,
    /// Whether a commit added it, and not the state being checked.
    pub is_committed: bool,
    pub file: Option<Id>,
    pub has_changed: bool,
    /// The last commit that changed it.
    pub blame: Option<Id>,
}

impl Ledger {
    /// The ledger of a merge before its own changes.
    pub fn joined(parents: impl IntoIterator<Item = Self>, blobs: &Blobs) -> Result<Self> {
        let mut parents = parents.into_iter();
        let mut ledger = parents.next().unwrap_or_default();
        for other in parents {
            ledger.entries.join(&other.entries, blobs)?;
            for (name, theirs) in other.traces.differing(&ledger.traces) {
                let ours = ledger.traces.get(name).unwrap_or(theirs);
                let trace = TraceRecord {
                    file: if ours.has_changed {
                        ours.file
                    } else {
                        theirs.file
                    },
                    has_changed: ours.has_changed
                        || theirs.has_changed
                        || ours.first != theirs.first,
                    blame: ours.blame.or(theirs.blame),
                    ..*ours
                };
                ledger.traces.set(name, trace);
            }
            ledger.since = ledger.since.or(other.since);
            ledger.earlier_homes.extend(other.earlier_homes);
        }
        Ok(ledger)
    }

    /// Adds a commit, or for `None` the state being checked.
    pub fn commit(
        &mut self,
        hash: Option<Id>,
        changes: &Changes,
        is_merge: bool,
        blobs: &Blobs,
    ) -> Result<()> {
        let mut entries = model::Changes::new();
        for (key, file) in changes {
            match key.strip_prefix(TRACES) {
                Some(name) => self.change_trace(name, *file, hash),
                None => drop(entries.insert(key[ENTRIES.len()..].to_owned(), *file)),
            }
        }
        if entries.values().any(Option::is_some) {
            self.since = self.since.or(hash);
        }
        let changes = &entries;
        self.entries.commit(
            &Commit {
                hash,
                changes,
                is_merge,
            },
            blobs,
        )
    }

    fn change_trace(&mut self, name: &str, file: Option<Id>, commit: Option<Id>) {
        let trace = match (self.traces.get(name), file) {
            (Some(trace), _) if trace.file != file => TraceRecord {
                file,
                has_changed: true,
                blame: commit.or(trace.blame),
                ..*trace
            },
            (None, Some(first)) => TraceRecord {
                first,
                is_committed: commit.is_some(),
                file,
                has_changed: false,
                blame: None,
            },
            _ => return,
        };
        self.traces.set(name, trace);
    }

    pub fn knows(&self, key: &str) -> bool {
        match key.strip_prefix(TRACES) {
            Some(name) => self.traces.get(name).is_some(),
            None => self.entries.records.get(&key[ENTRIES.len()..]).is_some(),
        }
    }

    pub fn file(&self, key: &str) -> Option<Id> {
        match key.strip_prefix(TRACES) {
            Some(name) => self.traces.get(name)?.file,
            None => self.entries.records.get(&key[ENTRIES.len()..])?.file,
        }
    }

    /// The files of which `other` knows nothing, or something else.
    pub fn differing(&self, other: &Self) -> Vec<Key> {
        let mut keys = Vec::new();
        for (name, _) in self.entries.records.differing(&other.entries.records) {
            keys.push([ENTRIES, name].concat());
        }
        for (name, _) in self.traces.differing(&other.traces) {
            keys.push([TRACES, name].concat());
        }
        keys
    }

    /// Forgets all but some files.
    pub fn retain(&mut self, files: &HashMap<Key, Id>) {
        let records = &mut self.entries.records;
        records.retain(|name| files.contains_key(&[ENTRIES, name].concat()));
        self.traces
            .retain(|name| files.contains_key(&[TRACES, name].concat()));
    }

    pub fn has_entries(&self) -> bool {
        self.entries
            .records
            .iter()
            .any(|(_, record)| record.file.is_some())
    }

    /// The changes that lead from here to a whole listing of files.
    pub fn changes_to(&self, files: &HashMap<Key, Id>) -> Changes {
        let entries = self
            .entries
            .records
            .iter()
            .map(|(name, _)| [ENTRIES, name].concat());
        let traces = self.traces.iter().map(|(name, _)| [TRACES, name].concat());
        let gone = entries.chain(traces).filter(|key| !files.contains_key(key));
        let mut changes: Changes = gone.map(|key| (key, None)).collect();
        for (key, blob) in files {
            if self.file(key) != Some(*blob) {
                changes.insert(key.clone(), Some(*blob));
            }
        }
        changes
    }
}
