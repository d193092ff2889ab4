//! Plans the end of a merge, rebase or cherry-pick in which both sides wrote to the log.

use std::collections::{BTreeMap, HashMap};

use super::merge::{Renames, relink};
use super::{Trunk, entries_at};
use crate::changelog::{Freeze, Layout};
use crate::entry::{Entry, EntryId, pointer};
use crate::error::{Error, Result};
use crate::git::{Id, Repo};

type Files = HashMap<String, Id>;

/// The entries of both sides, read from their commits: whatever was done to the conflicts by hand does not matter.
pub struct Sides<'a> {
    repo: &'a Repo,
    /// The side whose entries keep their ids.
    keeper: Files,
    mover: Files,
    ancestor: Files,
    /// The traces that both sides stored under one name, each with the keeper's and the mover's blob.
    traces: Vec<(String, [Id; 2])>,
    /// In a rebase, the commits that are still to come.
    later: Vec<Id>,
    /// One commit is being applied, without those before it.
    is_pick: bool,
}

#[derive(Default)]
pub struct Settlement {
    /// Files for `entries/`, by name.
    pub entries: BTreeMap<String, Vec<u8>>,
    /// Files for `traces/`, by name.
    pub traces: BTreeMap<String, Vec<u8>>,
    /// Texts that gave way to the trunk's.
    pub drafts: BTreeMap<String, Vec<u8>>,
    /// Entries that a picked commit only flips, and that this branch does not have.
    pub absent: Vec<String>,
    pub renames: Renames,
    pub notes: Vec<String>,
}

impl<'a> Sides<'a> {
    /// `None` when there is nothing to settle.
    pub fn read(repo: &'a Repo, layout: &Layout, trunk: Option<Trunk>) -> Result<Option<Self>> {
        let at = |commit| entries_at(repo, commit, &layout.home);
        let head = repo.head()?;
        let rebased = repo.rebased_tip();
        let picked = rebased
            .and_then(|_| repo.reference("REBASE_HEAD"))
            .or_else(|| repo.reference("CHERRY_PICK_HEAD"));
        let (theirs, ancestor) = match (repo.merge_heads().first(), picked) {
            (Some(theirs), _) => (*theirs, repo.merge_base(*theirs, head.as_slice())?),
            (None, Some(theirs)) => (theirs, repo.first_parent(theirs)?),
            (None, None) => return Self::from_conflicts(repo, layout),
        };
        let later = rebased
            .map(|tip| repo.commits_after(theirs, tip, false))
            .transpose()?
            .unwrap_or_default();
        let traces_at = |commit| repo.tree_at(commit)?.items(&layout.traces());
        let [ours, other, old] = [
            traces_at(head)?,
            traces_at(Some(theirs))?,
            traces_at(ancestor)?,
        ];
        let both = ours
            .iter()
            .filter(|(name, _)| !old.contains_key(*name))
            .filter_map(|(name, item)| {
                Some((name.clone(), [item.file()?, other.get(name)?.file()?]))
            });
        let traces = both.filter(|(_, blobs)| blobs[0] != blobs[1]).collect();
        let (keeper, mover, is_pick) =
            (at(head)?, at(Some(theirs))?, repo.merge_heads().is_empty());
        let mut sides = Self {
            repo,
            keeper,
            mover,
            ancestor: at(ancestor)?,
            traces,
            later,
            is_pick,
        };
        if !is_pick && sides.mover_is_published(&at(trunk.and_then(|trunk| trunk.tip))?)? {
            std::mem::swap(&mut sides.keeper, &mut sides.mover);
            sides
                .traces
                .iter_mut()
                .for_each(|(_, blobs)| blobs.reverse());
        }
        Ok(Some(sides))
    }

    /// A squash, a revert and a popped stash leave no second commit, only what is staged and the conflicts.
    fn from_conflicts(repo: &'a Repo, layout: &Layout) -> Result<Option<Self>> {
        let (keeper, conflicts) = (
            entries_at(repo, repo.head()?, &layout.home)?,
            repo.conflicts()?,
        );
        let mut sides = Self {
            repo,
            mover: keeper.clone(),
            ancestor: keeper.clone(),
            keeper,
            traces: Vec::new(),
            later: Vec::new(),
            is_pick: false,
        };
        for change in repo
            .staged_tree()?
            .staged()
            .iter()
            .filter(|change| change.path.parent() == Some(layout.entries()))
        {
            sides.mover.extend(
                change
                    .item
                    .map(|item| (change.path.name().to_owned(), item.id)),
            );
        }
        for (path, [ancestor, ours, theirs]) in &conflicts {
            let name = path.name().to_owned();
            if path.parent() == Some(layout.entries()) {
                sides.ancestor.remove(&name);
                sides
                    .ancestor
                    .extend(ancestor.map(|blob| (name.clone(), blob)));
                sides.mover.extend(theirs.map(|blob| (name, blob)));
            } else if let (None, Some(ours), Some(theirs), true) = (
                ancestor,
                ours,
                theirs,
                path.parent() == Some(layout.traces()),
            ) {
                sides.traces.push((name, [*ours, *theirs]));
            }
        }
        Ok((!conflicts.is_empty()).then_some(sides))
    }

    /// Whether either side has an entry of this id.
    pub fn holds(&self, id: &EntryId) -> bool {
        [&self.keeper, &self.mover]
            .iter()
            .any(|side| side.contains_key(&id.file_name()))
    }

    /// The files that both sides changed, differently, each with the keeper's and the mover's blob.
    fn contested(&self) -> Vec<(&String, Id, Id)> {
        let both = self
            .moved()
            .filter_map(|(name, mover)| Some((name, *self.keeper.get(name)?, mover)));
        let mut contested: Vec<_> = both
            .filter(|(name, keeper, mover)| {
                keeper != mover && self.ancestor.get(*name) != Some(keeper)
            })
            .collect();
        contested.sort_by_key(|(name, ..)| EntryId::of_file(name));
        contested
    }

    fn moved(&self) -> impl Iterator<Item = (&String, Id)> {
        self.mover
            .iter()
            .filter(|(name, blob)| self.ancestor.get(*name) != Some(blob))
            .map(|(name, blob)| (name, *blob))
    }

    /// Whether the trunk has the mover's version of something that the sides disagree on.
    fn mover_is_published(&self, trunk: &Files) -> Result<bool> {
        for (name, keeper, mover) in self.contested() {
            let Some(published) = trunk.get(name) else {
                continue;
            };
            let [published, keeper, mover] = [
                self.repo.blob(*published)?,
                self.repo.blob(keeper)?,
                self.repo.blob(mover)?,
            ];
            let is = |side: &[u8]| {
                (
                    pointer::same_entry(&published, side),
                    pointer::read(side).is_some_and(|id| pointer::read(&published) == Some(id)),
                )
            };
            if is(&mover) != is(&keeper) {
                return Ok(is(&mover) > is(&keeper));
            }
        }
        Ok(false)
    }

    /// `next_id` gives a free id for an entry that must give up its own.
    pub fn settle(
        &self,
        layout: &Layout,
        freeze: Freeze,
        mut next_id: impl FnMut(&EntryId, &[u8]) -> Result<EntryId>,
    ) -> Result<Settlement> {
        let mut settled = Settlement::default();
        for (name, [keeper, mover]) in &self.traces {
            let renamed = super::traces::displaced(name, *mover);
            let Some((old, new)) = name.parse().ok().zip(renamed.parse().ok()) else {
                continue;
            };
            self.refuse_if_named_later(layout, &old)?;
            settled.renames.insert(old, new);
            settled.traces.extend([
                (name.clone(), self.repo.blob(*keeper)?),
                (renamed, self.repo.blob(*mover)?),
            ]);
        }
        for (name, mover) in self
            .moved()
            .filter(|(name, _)| self.is_pick && !self.keeper.contains_key(*name))
        {
            if let Some(old) = self.ancestor.get(name)
                && pointer::same_entry(&self.repo.blob(*old)?, &self.repo.blob(mover)?)
            {
                settled.absent.push(name.clone());
                settled.notes.push(format!(
                    "{name} is not on this branch, so its flip is left out"
                ));
            }
        }
        let mut shared = Vec::new();
        for (name, keeper, mover) in self.contested() {
            let (keeper, mover) = (self.repo.blob(keeper)?, self.repo.blob(mover)?);
            let title = |bytes: &[u8]| Entry::parse(name, bytes).ok().map(|entry| entry.head.title);
            if pointer::same_entry(&keeper, &mover) {
                shared.push((name, keeper, mover));
            } else if freeze == Freeze::Merge
                && title(&keeper).is_some_and(|kept| title(&mover) == Some(kept))
            {
                settled.drafts.insert(name.clone(), mover.clone());
                shared.push((name, keeper, mover));
            } else if let Some(id) =
                EntryId::of_file(name).filter(|_| !self.ancestor.contains_key(name))
            {
                self.refuse_if_named_later(layout, &id)?;
                settled.renames.insert(id.clone(), next_id(&id, &mover)?);
                settled.entries.insert(name.clone(), keeper);
            }
        }
        for (name, blob) in self.moved().filter(|_| !settled.renames.is_empty()) {
            let new_id = EntryId::of_file(name).and_then(|id| settled.renames.get(&id));
            let mover = self.repo.blob(blob)?;
            if new_id.is_some()
                || !(self.keeper.contains_key(name) || self.ancestor.contains_key(name))
            {
                settled.entries.insert(
                    new_id.map_or(name.clone(), EntryId::file_name),
                    relink(&mover, &settled.renames),
                );
            } else if let Some(keeper) = self
                .keeper
                .get(name)
                .filter(|keeper| **keeper == blob || self.ancestor.get(name) == Some(keeper))
            {
                // Git merged this flip without a conflict, and it may now point to the wrong entry.
                let keeper = self.repo.blob(*keeper)?;
                shared
                    .extend(pointer::same_entry(&keeper, &mover).then_some((name, keeper, mover)));
            }
        }
        for (name, keeper, mover) in shared {
            let theirs =
                pointer::read(&mover).map(|id| settled.renames.get(&id).cloned().unwrap_or(id));
            let text = match (pointer::read(&keeper), theirs) {
                (None, Some(theirs)) => {
                    pointer::splice(&String::from_utf8_lossy(&keeper), Some(&theirs))
                        .map_err(|error| error.within(name))?
                        .into_bytes()
                }
                (Some(ours), Some(theirs)) if ours != theirs => {
                    let old = name.trim_end_matches(".md");
                    settled.notes.push(format!(
                        "both sides superseded {old}: it points to {ours}, and {theirs} is its other successor"
                    ));
                    keeper
                }
                _ => keeper,
            };
            settled.entries.insert(name.clone(), text);
        }
        Ok(settled)
    }

    /// A later commit of the rebase would apply its flip or link to the trunk's entry, and git would see no conflict.
    fn refuse_if_named_later(&self, layout: &Layout, id: &EntryId) -> Result<()> {
        for commit in &self.later {
            for change in self
                .repo
                .commit(*commit)?
                .changes
                .iter()
                .filter(|change| change.path.parent() == Some(layout.entries()))
            {
                let text = change
                    .item
                    .map(|item| self.repo.blob(item.id))
                    .transpose()?
                    .unwrap_or_default();
                if change.path.name() == id.file_name()
                    || relink(&text, &Renames::from([(id.clone(), "0".parse()?)])) != text
                {
                    return Err(Error::new(format!(
                        "{id} needs a new id, and {}, a later commit of this rebase, names it",
                        commit.short()
                    ))
                    .hint("merge instead: `git rebase --abort`, `git merge` the trunk, then `hcl resolve`"));
                }
            }
        }
        Ok(())
    }
}
