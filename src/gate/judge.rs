//! From history and the state being checked to a verdict.

use std::collections::{BTreeMap, HashSet};

use hcl_base::error::Result;
use hcl_base::tree::{Tree, WorkTree};
use rustc_hash::FxHashSet;

use super::checkout::Checkout;
use super::frame::Frame;
use super::history::{self, History};
use super::key::{ENTRIES, TRACES};
use super::ledger::Ledger;
use super::model::{Base, Flaw, Record};
use super::traces::Traces;
use super::{Fault, Gate, GateVerdict, State, stage, trunk};
use crate::changelog::Log;
use crate::entry::{fields_of, pointer};
use crate::git::Id;

/// Dropping a revision can revive the flip of another entry, which the next round then mends.
pub const REPAIR_ROUNDS: usize = 3;

/// Entries by the names of their files; `None` for one that is not there.
pub type Texts = BTreeMap<String, Option<Vec<u8>>>;

impl Gate<'_> {
    pub fn judge(&self, state: State, base: Option<&str>, log: &Log) -> Result<GateVerdict> {
        // In a shallow clone, whatever else goes wrong here has the same cause.
        let frame = self.frame(state, base).map_err(|error| {
            match self.repo.shallow_boundary().first() {
                Some(boundary) if !state.is_staged() => history::shallow_error(*boundary),
                _ => error,
            }
        })?;
        let history = History {
            allow_shallow: state.is_staged(),
            ..self.history(self.baseline(&frame, state)?)
        };
        Checkout::read(self, state, frame, history)?.verdict(log)
    }

    /// Changes entries that are about to be written to the work tree, so that they pass. It returns
    /// the faults that no text can mend.
    pub fn mend(&self, tree: &WorkTree, texts: &mut Texts) -> Result<Vec<Fault>> {
        let frame = Frame {
            heads: trunk::heads(self.repo)?,
            protected: self.fork(),
            ..Frame::default()
        };
        let history = self.history(self.baseline_in(&frame.heads)?);
        let mut checkout = Checkout::read(self, State::Work(tree), frame, history)?;
        let mut unmended = Vec::new();
        for _ in 0..REPAIR_ROUNDS {
            for (name, text) in texts.iter() {
                checkout.lay(&[ENTRIES, name].concat(), text.clone())?;
            }
            let (present, mut faults) = checkout.entry_faults()?;
            stage::set(&mut faults, &checkout, &present)?;
            faults.retain(|fault| {
                fault
                    .entry_file()
                    .is_some_and(|name| texts.contains_key(name))
            });
            let mended: Vec<_>;
            (mended, unmended) = faults.into_iter().partition(Fault::can_be_restored);
            if mended.is_empty() {
                break;
            }
            for fault in mended {
                texts.insert(fault.key[ENTRIES.len()..].to_owned(), Some(fault.expected));
            }
        }
        Ok(unmended)
    }
}

impl Checkout<'_> {
    fn verdict(&self, log: &Log) -> Result<GateVerdict> {
        let (present, mut faults) = self.entry_faults()?;
        faults.extend(self.trace_faults(&faults, &present, log)?);
        stage::set(&mut faults, self, &present)?;
        // What takes commits back comes last, since the other repairs need those commits.
        faults.sort_by_key(|fault| (!fault.can_be_restored(), fault.key.clone()));

        let new_traces = self.files.keys().filter(|key| self.is_new(key));
        let new_traces = new_traces.filter_map(|key| key.strip_prefix(TRACES));
        let is_committed = |(_, record): &(_, &Record<Id>)| record.first().commit.is_some();
        let frame = &self.frame;
        Ok(GateVerdict {
            faults,
            new_entries: self.new_entries(&present, log)?,
            new_traces: new_traces.map(str::to_owned).collect(),
            base: frame.base,
            protected: frame
                .protected
                .filter(|_| !self.state.is_staged())
                .or(frame.base),
            compared: self
                .judged(&present)
                .into_iter()
                .filter(is_committed)
                .count(),
            since: present.since,
        })
    }

    /// The entries that the verdict answers for. A commit answers only for those it touches.
    fn judged<'l>(&'l self, present: &'l Ledger) -> Vec<(&'l str, &'l Record<Id>)> {
        let records = &present.entries.records;
        let Some(touched) = &self.touched else {
            return records
                .iter()
                .map(|(name, record)| (name.as_str(), record))
                .collect();
        };
        let names = touched.iter().filter_map(|key| key.strip_prefix(ENTRIES));
        names
            .filter_map(|name| Some((name, records.get(name)?)))
            .collect()
    }

    /// The ledger of the state, and the faults of its entries.
    fn entry_faults(&self) -> Result<(Ledger, Vec<Fault>)> {
        let blobs = &self.blobs;
        let parents = Ledger::joined(self.parents.iter().cloned(), blobs)?;
        let mut present = parents.clone();
        present.commit(None, &self.changes, self.parents.len() > 1, blobs)?;
        let base = Base {
            knowledge: &self.protected.entries,
            allows_revision: blobs.allows_revision_after(self.frame.protected)?,
        };
        let base = self.frame.protected.map(|_| &base);
        let mut faults = Vec::new();
        for (name, record) in self.judged(&present) {
            let Some(finding) = present
                .entries
                .finding(name, &parents.entries, base, blobs)?
            else {
                continue;
            };
            let mut fault = Fault::of_entry(name, record, &finding, blobs)?;
            if self.is_old_fault(name, record, fault.flaw)?
                || self.is_misnamed_copy(&fault, &present)?
            {
                continue;
            }
            if finding.is_of_base && self.frame.protected != self.gate.fork() {
                fault.base = self.frame.protected;
            }
            faults.push(fault);
        }
        Ok((present, faults))
    }

    fn is_old_fault(&self, name: &str, now: &Record<Id>, flaw: Flaw) -> Result<bool> {
        for ledger in &self.blameless {
            let is_unchanged = ledger
                .entries
                .records
                .get(name)
                .is_some_and(|old| old.file == now.file);
            if is_unchanged && ledger.entries.flaw(name, &self.blobs)? == Some(flaw) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a file that is gone was only ever another entry under a wrong name, so that renaming
    /// it back loses nothing.
    fn is_misnamed_copy(&self, fault: &Fault, present: &Ledger) -> Result<bool> {
        if fault.flaw != Flaw::Removed {
            return Ok(false);
        }
        let proper = fields_of(&fault.expected).id.map(|id| id.file_name());
        let proper = proper.filter(|proper| Some(proper.as_str()) != fault.entry_file());
        let record = proper.and_then(|proper| present.entries.records.get(&proper));
        let Some(file) = record.and_then(|record| record.file) else {
            return Ok(false);
        };
        Ok(pointer::same_entry(
            &self.blobs.whole(file)?,
            &fault.expected,
        ))
    }

    fn trace_faults(&self, faults: &[Fault], present: &Ledger, log: &Log) -> Result<Vec<Fault>> {
        if let Some(touched) = &self.touched
            && !touched.iter().any(|key| key.starts_with(TRACES))
        {
            return Ok(Vec::new());
        }
        // It is the original that cites a trace, whatever has become of its entry.
        let originals: Vec<_> = faults.iter().filter_map(Fault::original).collect();
        let faulty: HashSet<_> = originals.iter().map(|head| &head.id).collect();
        let citing = log.rows().iter().filter(|row| row.cites_traces);
        let citing = citing.map(|row| log.head(row));
        let intact = citing.filter(|head| !faulty.contains(&head.id));
        let traces = Traces {
            checkout: self,
            ledger: present,
        };
        traces.faults(intact.chain(&originals))
    }

    fn is_new(&self, key: &str) -> bool {
        let mut before = std::iter::once(&self.base).chain(&self.blameless);
        self.is_touched(key) && !before.any(|ledger| ledger.knows(key))
    }

    /// Those that the base's history never held, and those that the commit being made revises.
    fn new_entries(&self, present: &Ledger, log: &Log) -> Result<FxHashSet<String>> {
        let repo = self.gate.repo;
        let bases = [
            repo.tree_at(self.frame.base)?,
            repo.tree_at(self.frame.protected)?,
        ];
        // A symlink has no record, but one that is already on the trunk is not new either.
        let is_old_link = |name: &str| {
            bases
                .iter()
                .any(|base| base.exists(&self.gate.layout.entries().child(name)))
        };
        let is_new = |name: &&str| {
            let key = [ENTRIES, name].concat();
            let is_revised = self.changes.contains_key(&key)
                && present
                    .entries
                    .records
                    .get(name)
                    .is_some_and(Record::is_revised_now)
                && !self.protected.knows(&key);
            is_revised
                || (self.is_new(&key) && (self.files.contains_key(&key) || !is_old_link(name)))
        };
        let mut names: Vec<_> = log.names().collect();
        if let Some(touched) = &self.touched {
            let keys = touched.iter().chain(self.changes.keys());
            let changed: FxHashSet<_> = keys.filter_map(|key| key.strip_prefix(ENTRIES)).collect();
            names.retain(|name| changed.contains(name));
        }
        Ok(names
            .into_iter()
            .filter(is_new)
            .map(str::to_owned)
            .collect())
    }
}
