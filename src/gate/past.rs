//! The ledgers of a [`Frame`]'s commits, and the step from them to the state being checked.

use std::collections::HashMap;

use super::frame::Frame;
use super::history::History;
use super::ledger::{Blobs, Changes, ENTRIES, Key, Ledger, Record};
use super::merge::Merge;
use super::{Gate, Trunk};
use crate::changelog::Freeze;
use crate::error::Result;
use crate::git::Id;

pub struct Past {
    pub parents: Vec<Ledger>,
    pub base: Ledger,
    pub protected: Ledger,
    pub blameless: Vec<Ledger>,
}

impl Gate<'_> {
    pub(super) fn past(&self, history: &History, frame: &Frame, blobs: &Blobs) -> Result<Past> {
        if self.config.freeze == Freeze::Merge {
            let frozen = self.frozen_by_merge(history, frame, blobs)?;
            let base = match frame.base {
                // On a push to the trunk, the trunk already holds what the push added.
                Some(base) if frozen.1 != Some(base) => self.along_trunk(history, base, blobs)?,
                _ => frozen.0.clone(),
            };
            let blameless = frame.blameless.iter().map(|_| frozen.0.clone()).collect();
            return Ok(Past {
                protected: base.clone(),
                base,
                blameless,
                parents: vec![frozen.0],
            });
        }
        let tips: Vec<_> = frame
            .heads
            .iter()
            .copied()
            .chain(frame.base)
            .chain(frame.protected)
            .collect();
        let ledgers = history.ledgers(&tips)?;
        let of = |commit: Option<&Id>| {
            commit
                .and_then(|commit| ledgers.get(commit))
                .cloned()
                .unwrap_or_default()
        };
        Ok(Past {
            parents: (0..frame.heads.len().max(1))
                .map(|index| of(frame.heads.get(index)))
                .collect(),
            base: of(frame.base.as_ref()),
            protected: of(frame.protected.as_ref()),
            blameless: frame
                .blameless
                .iter()
                .map(|commit| of(Some(commit)))
                .collect(),
        })
    }

    /// Under `freeze = "merge"`: the ledger of what the trunk or the base holds, whichever is further on.
    fn frozen_by_merge(
        &self,
        history: &History,
        frame: &Frame,
        blobs: &Blobs,
    ) -> Result<(Ledger, Option<Id>)> {
        let fork = Trunk::find(self.repo, self.layout, self.config, self.env)?.fork(self.repo)?;
        let newest = match (fork, frame.base) {
            (Some(fork), Some(base)) if self.repo.contains(fork, base)? => Some(fork),
            (fork, base) => base.or(fork),
        };
        Ok((
            newest
                .map(|commit| self.along_trunk(history, commit, blobs))
                .transpose()?
                .unwrap_or_default(),
            newest,
        ))
    }

    /// A commit's ledger along the trunk's first parents. What a commit off that line adds counts as one squash.
    fn along_trunk(&self, history: &History, commit: Id, blobs: &Blobs) -> Result<Ledger> {
        let tip = Trunk::find(self.repo, self.layout, self.config, self.env)?
            .tip
            .unwrap_or(commit);
        let ahead = if tip == commit {
            Vec::new()
        } else {
            self.repo.commits_after(commit, tip, true)?
        };
        let on_line = ahead
            .last()
            .map_or(Ok(Some(tip)), |oldest| self.repo.first_parent(*oldest))?;
        let mut ledger = match on_line {
            Some(on_line) => history
                .ledgers(&[on_line])?
                .remove(&on_line)
                .unwrap_or_default(),
            None => Ledger::default(),
        };
        if on_line != Some(commit) {
            ledger.advance(
                &ledger.changes_to(&history.files_at(commit)?),
                Some(commit),
                blobs,
            )?;
        }
        Ok(ledger)
    }
}

impl Past {
    /// The ledger of the state being checked, which differs from its parents by `changes`.
    pub fn then(
        &self,
        mut changes: Changes,
        files: &HashMap<Key, Id>,
        blobs: &Blobs,
    ) -> Result<Ledger> {
        let mut ledger = self.parents[0].clone();
        for other in &self.parents[1..] {
            Merge {
                changes: &mut changes,
                commit: None,
                blobs,
            }
            .join(&mut ledger, other.clone())?;
        }
        changes
            .iter_mut()
            .for_each(|(key, blob)| *blob = files.get(key).copied());
        ledger.advance(&changes, None, blobs)?;

        // A merge may renumber an entry or choose between two pointers, but never against the base.
        for (key, held) in self
            .protected
            .differing(&ledger)
            .into_iter()
            .filter(|(key, _)| key.starts_with(ENTRIES))
        {
            let now = ledger.get(&key).cloned().unwrap_or(Record {
                current: None,
                ..held.clone()
            });
            let pointer = blobs.first_pointer(&held)?;
            if ledger.get(&key).is_none() || !blobs.same_entry(held.original, now.original)? {
                ledger.set(
                    &key,
                    Record {
                        current: now.current,
                        lost: now.lost,
                        ..held
                    },
                );
            } else if pointer.is_some() && pointer != blobs.first_pointer(&now)? {
                ledger.set(
                    &key,
                    Record {
                        flip: pointer,
                        ..now
                    },
                );
            } else {
                continue;
            }
            ledger.examine(&key, None, blobs)?;
        }
        Ok(ledger)
    }
}
