//! One revert may take several fixes back. The entry for each logs only its own.

use std::collections::BTreeSet;

use hcl_base::error::Result;

use super::Draft;
use crate::cache::Cache;
use crate::changelog::{Log, Purpose, read_entry};
use crate::coverage::replay::replay;
use crate::coverage::text_diff::TextDiff;
use crate::coverage::{Coverage, PendingFiles, Project};
use crate::entry::snippet::Snippet;
use crate::entry::{Cover, Fingerprint, Head};

pub struct Reversal<'a> {
    fix: &'a Head,
    /// The files in which other fixes are taken back too.
    shared: BTreeSet<String>,
}

impl<'a> Reversal<'a> {
    /// Leaves of each shared file's change only what undoes the draft's own fix.
    pub fn narrow(
        draft: &Draft,
        coverage: &Coverage<'a>,
        changes: &mut PendingFiles,
    ) -> Result<Option<Self>> {
        let project = coverage.project;
        let fix = draft.reverted_fix(project.log);
        let Some(fix) = fix.filter(|_| draft.revises.is_none()) else {
            return Ok(None);
        };
        let mut shared = BTreeSet::new();
        let mut log_before = None;
        for (file, cover) in &fix.fields.covers {
            let undone = -cover.fingerprint;
            let Some(pending) = changes
                .files
                .get_mut(file)
                .filter(|it| it.fingerprint != undone)
            else {
                continue;
            };
            // `git revert` deletes the other fixes' entries too, and they may not be restored yet.
            let log = match &log_before {
                Some(log) => log,
                None => {
                    let tree = coverage.repo.tree_at(pending.before)?;
                    log_before.insert(Log::load(
                        &tree,
                        project.layout,
                        &Cache::default(),
                        Purpose::Read,
                    )?)
                }
            };
            if undoes_neighbours(log, fix, file, pending.fingerprint) {
                pending.fingerprint = undone;
                shared.insert(file.clone());
            }
        }
        Ok(Some(Self { fix, shared }).filter(|it| !it.shared.is_empty()))
    }

    /// What the fix logged of a file in which other fixes are taken back too.
    pub fn undoes(&self, file: &str) -> Option<&'a Cover> {
        let cover = self.fix.fields.covers.get(file);
        cover.filter(|_| self.shared.contains(file))
    }

    /// Whether a change of model in this file is another fix's.
    pub fn leaves_model_in(&self, file: &str) -> bool {
        self.shared.contains(file) && self.fix.fields.model_change.is_none()
    }

    /// Moves the end of each shared text back to where only this fix is undone.
    pub fn narrow_texts(&self, project: &Project, diffs: &mut [TextDiff]) -> Result<()> {
        let fix = read_entry(project.tree, project.layout, &self.fix.id)?;
        for diff in diffs
            .iter_mut()
            .filter(|diff| self.shared.contains(&diff.file))
        {
            let own = fix.snippets().iter().filter(|snippet| diff.has(snippet));
            let undone: Vec<_> = own.map(Snippet::undone).collect();
            diff.after = replay(&diff.before, &diff.after, &undone).lines;
        }
        Ok(())
    }
}

/// Whether a change takes back exactly a fix and some of those that were logged next to it.
fn undoes_neighbours(log: &Log, fix: &Head, file: &str, change: Fingerprint) -> bool {
    const MOST_NEIGHBOURS: usize = 8;
    let mut listing = log.listing(file);
    listing.retain(|head| head.is_shipped_change() && log.successor(head).is_none());
    let Some(own) = listing.iter().position(|head| head.id == fix.id) else {
        return false;
    };
    let of = |head: &&Head| head.fields.covers.get(file).map(|cover| cover.fingerprint);
    let ends = own..listing.len().min(own + MOST_NEIGHBOURS + 1);
    (own.saturating_sub(MOST_NEIGHBOURS)..=own).any(|first| {
        ends.clone().filter(|last| *last > first).any(|last| {
            let logged: Fingerprint = listing[first..=last].iter().filter_map(of).sum();
            (logged + change).is_zero()
        })
    })
}
