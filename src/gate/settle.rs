//! Plans the end of a merge, rebase or cherry-pick in which both sides wrote to the log.

use std::collections::{BTreeMap, BTreeSet};

use super::sides::{Operation, Side, Sides};
use super::twins::{self, Renames, Texts, relink};
use crate::changelog::Layout;
use crate::entry::revision::is_one_entry;
use crate::entry::{EntryId, pointer, revision};
use crate::error::{Error, Result};
use crate::git::Id;

#[derive(Default)]
pub struct Settlement {
    /// Files for `entries/`, by name; `None` for one that must not be there.
    pub entries: BTreeMap<String, Option<Vec<u8>>>,
    /// Files for `traces/`, by name.
    pub traces: BTreeMap<String, Vec<u8>>,
    /// The wordings that gave way to another, by their entry's file.
    pub drafts: BTreeMap<String, Vec<u8>>,
    /// The entries that a picked commit only flips, and that this branch does not have.
    pub absent: BTreeSet<String>,
    pub renames: Renames,
    pub notes: Vec<String>,
}

/// One file's blobs.
#[derive(Clone, Copy)]
struct Versions {
    keeper: Option<Id>,
    mover: Option<Id>,
    ancestor: Option<Id>,
}

impl Sides<'_> {
    /// `on_disk` are the entries that neither side has, among them those of an earlier run. `next_id` gives a free id
    /// for an entry that must give up its own.
    pub fn settle(
        &self,
        layout: &Layout,
        on_disk: &Texts,
        next_id: impl FnMut(&EntryId, &[u8]) -> Result<EntryId>,
    ) -> Result<Settlement> {
        let mut settled = Settlement::default();
        self.settle_traces(&mut settled)?;
        self.renumber(&mut settled, on_disk, next_id)?;
        self.refuse_if_unmended(&settled.renames)?;
        self.refuse_if_named_later(layout, &settled.renames)?;
        let mut names = self.differing();
        if !settled.renames.is_empty() {
            // Both sides may have flipped an entry to one id, and meant two entries.
            names.extend(self.mover.entries.keys().filter(|name| self.brings(name)));
        }
        for name in names {
            self.settle_name(&mut settled, name)?;
        }
        // The mover's entries go last, since one may move to a name that another has left.
        for (old, new) in settled.renames.clone() {
            if let Some(blob) = self.mover.entries.get(&old.file_name()) {
                self.place(&mut settled, &new.file_name(), *blob)?;
            }
        }
        Ok(settled)
    }

    /// The names of the entries that the sides have differently.
    pub fn differing(&self) -> BTreeSet<&String> {
        let names = self.keeper.entries.keys().chain(self.mover.entries.keys());
        names
            .filter(|name| self.keeper.entries.get(*name) != self.mover.entries.get(*name))
            .collect()
    }

    fn versions(&self, name: &str) -> Versions {
        Versions {
            keeper: self.keeper.entries.get(name).copied(),
            mover: self.mover.entries.get(name).copied(),
            ancestor: self.ancestor.entries.get(name).copied(),
        }
    }

    /// Whether the mover's version of a file is part of what is being merged or applied.
    pub fn brings(&self, name: &str) -> bool {
        self.mover.entries.get(name) != self.ancestor.entries.get(name)
    }

    fn settle_traces(&self, settled: &mut Settlement) -> Result<()> {
        for (name, keeper) in &self.keeper.traces {
            let ancestor = self.ancestor.traces.get(name);
            match self.mover.traces.get(name) {
                // A revert takes its entry's trace along.
                None if ancestor.is_some() && self.operation != Operation::Merge => {
                    settled
                        .traces
                        .insert(name.clone(), self.repo.blob(*keeper)?);
                }
                Some(mover) if mover != keeper => {
                    let renamed = super::traces::displaced(name, *mover);
                    // An earlier merge on the keeper's side may have renamed it already.
                    let is_renamed = self.keeper.traces.get(&renamed) == Some(mover);
                    if !is_renamed && !self.each_wrote(name, [keeper, mover]) {
                        continue;
                    }
                    if let (Ok(old), Ok(new)) = (name.parse(), renamed.parse()) {
                        settled.notes.push(format!(
                            "both sides wrote {old}: the trunk's keeps it, and the other is now {new}"
                        ));
                        settled.renames.insert(old, new);
                        settled
                            .traces
                            .insert(name.clone(), self.repo.blob(*keeper)?);
                        settled.traces.insert(renamed, self.repo.blob(*mover)?);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether each side wrote its own trace under a name. The ancestor's may have made way for them.
    fn each_wrote(&self, name: &str, blobs: [&Id; 2]) -> bool {
        let Some(ancestor) = self.ancestor.traces.get(name) else {
            return true;
        };
        let moved = super::traces::displaced(name, *ancestor);
        !blobs.contains(&ancestor) && self.mover.traces.contains_key(&moved)
    }

    /// Finds the id of each of the mover's entries that the keeper lacks under its own: that of its twin, else a new one.
    fn renumber(
        &self,
        settled: &mut Settlement,
        on_disk: &Texts,
        mut next_id: impl FnMut(&EntryId, &[u8]) -> Result<EntryId>,
    ) -> Result<()> {
        let moved = self.only_on(&self.mover, &self.keeper)?;
        let held = match self.operation {
            _ if moved.is_empty() => return Ok(()),
            // What was squashed is not known, only what it changes.
            Operation::Other => self.of_the_same_days(&moved)?,
            _ => self.only_on(&self.keeper, &self.mover)?,
        };
        let twins = twins::pair(&moved, &[&held[..], on_disk].concat(), &settled.renames);
        let any_revised = moved
            .iter()
            .chain(&held)
            .any(|(_, text)| revision::number(text) > 1);
        for (id, text) in &moved {
            let Versions {
                keeper, ancestor, ..
            } = self.versions(&id.file_name());
            let revised = || {
                twins::revised(text, &held)
                    .filter(|_| any_revised)
                    .map(|(twin, _)| twin)
                    .filter(|twin| *twin != id)
            };
            let new = match twins.get(id).or_else(revised) {
                Some(twin) if self.keeper.entries.contains_key(&twin.file_name()) => {
                    settled
                        .notes
                        .push(format!("{id} is already in the log, as {twin}"));
                    settled.renames.insert(id.clone(), twin.clone());
                    continue;
                }
                _ if keeper.is_none() || ancestor.is_some() => continue,
                _ if self.mover.edited.contains_key(&id.file_name()) => {
                    return Err(mend_first(format!(
                        "{id} needs a new id, and its branch has edited it"
                    )));
                }
                Some(filed) => filed.clone(),
                None => next_id(id, text)?,
            };
            let note =
                format!("both sides wrote {id}: the trunk's keeps it, and the other is now {new}");
            settled.notes.push(note);
            settled.renames.insert(id.clone(), new);
        }
        Ok(())
    }

    /// The entries of one side that the other has in no wording under that name.
    fn only_on(&self, side: &Side, other: &Side) -> Result<Texts> {
        let mut texts = Texts::new();
        for (name, blob) in &side.entries {
            let is_shared = match other.entries.get(name) {
                Some(theirs) if theirs == blob => true,
                Some(_) => self.is_one_entry(name)?,
                None => false,
            };
            if let Some(id) = EntryId::of_file(name).filter(|_| !is_shared) {
                texts.push((id, self.repo.blob(*blob)?));
            }
        }
        texts.sort();
        Ok(texts)
    }

    /// Whether the sides' files of one name are one entry.
    fn is_one_entry(&self, name: &str) -> Result<bool> {
        let keeper = self.keeper.identity(self.repo, name)?;
        let mover = self.mover.identity(self.repo, name)?;
        Ok(is_one_entry(&keeper, &mover))
    }

    /// The keeper's entries that some others could have been renumbered to.
    fn of_the_same_days(&self, moved: &Texts) -> Result<Texts> {
        let day = |id: &EntryId| {
            crate::text::regex!(r"-[0-9]{8}-")
                .find(id.as_str())
                .map(|day| day.as_str().to_owned())
        };
        let days: BTreeSet<_> = moved.iter().map(|(id, _)| day(id)).collect();
        let mut texts = Texts::new();
        for (name, blob) in &self.keeper.entries {
            if let Some(id) =
                EntryId::of_file(name).filter(|id| days.contains(&day(id)) || days.contains(&None))
            {
                texts.push((id, self.repo.blob(*blob)?));
            }
        }
        texts.sort();
        Ok(texts)
    }

    /// Settles what stays under a name that the sides have differently.
    fn settle_name(&self, settled: &mut Settlement, name: &str) -> Result<()> {
        let Versions {
            keeper,
            mover,
            ancestor,
        } = self.versions(name);
        let has_moved = EntryId::of_file(name).is_some_and(|id| settled.renames.contains_key(&id));
        let is_merge = self.operation == Operation::Merge;
        match (keeper, mover) {
            (_, Some(_)) if has_moved => {
                let kept = keeper.map(|keeper| self.repo.blob(keeper)).transpose()?;
                settled.entries.insert(name.to_owned(), kept);
            }
            // A deletion that a side has committed is for the gate to judge.
            (Some(only), None) | (None, Some(only)) if is_merge && ancestor == Some(only) => {}
            (Some(_), None) if !is_merge && ancestor.is_none() => {}
            (Some(keeper), None) => {
                if ancestor.is_some() {
                    settled.notes.push(format!(
                        "kept {name}: a fix can be reverted, but its entry stays"
                    ));
                }
                settled
                    .entries
                    .insert(name.to_owned(), Some(self.repo.blob(keeper)?));
            }
            (_, Some(_)) if !self.brings(name) && !is_merge => {}
            (None, Some(mover)) if !is_merge && self.is_only_flipped(ancestor, mover)? => {
                settled.notes.push(format!(
                    "{name} is not on this branch, so its flip is left out"
                ));
                settled.entries.insert(name.to_owned(), None);
                settled.absent.insert(name.to_owned());
            }
            (_, Some(mover)) => self.place(settled, name, mover)?,
            (None, None) => {}
        }
        Ok(())
    }

    fn is_only_flipped(&self, ancestor: Option<Id>, mover: Id) -> Result<bool> {
        let ancestor = ancestor.map(|blob| self.repo.blob(blob)).transpose()?;
        let mover = self.repo.blob(mover)?;
        Ok(ancestor.is_some_and(|ancestor| pointer::same_entry(&ancestor, &mover)))
    }

    /// Puts one of the mover's entries under a name, where the keeper may have the same entry.
    fn place(&self, settled: &mut Settlement, name: &str, blob: Id) -> Result<()> {
        let as_it_was = self.repo.blob(blob)?;
        let relinked = relink(&as_it_was, &settled.renames);
        let versions = self.versions(name);
        let Some(keeper) = versions.keeper else {
            settled.entries.insert(name.to_owned(), Some(relinked));
            return Ok(());
        };
        let keeper = self.repo.blob(keeper)?;
        let successor = pointer::read(&relinked);
        // What both sides had is frozen as it is, whatever ids it names.
        let is_shared = versions.mover == Some(blob) && revision::same_wording(&keeper, &as_it_was);
        let mover = if is_shared { as_it_was } else { relinked };
        let is_edit =
            !is_one_entry(&keeper, &mover) && revision::number(&keeper) == revision::number(&mover);
        if is_edit && [versions.keeper, versions.mover].contains(&versions.ancestor) {
            // Only one side has edited it, which is for the gate to judge.
            return Ok(());
        }
        let rivals = [pointer::read(&keeper), successor];
        let text = self.choose_wording(settled, name, keeper, mover)?;
        let text = with_first_pointer(settled, name, text, rivals)?;
        settled.entries.insert(name.to_owned(), Some(text));
        Ok(())
    }

    /// The trunk's wording stays, else the one with the higher number. The other becomes a draft.
    fn choose_wording(
        &self,
        settled: &mut Settlement,
        name: &str,
        keeper: Vec<u8>,
        mover: Vec<u8>,
    ) -> Result<Vec<u8>> {
        let published = self
            .trunk
            .entries
            .get(name)
            .map(|blob| self.repo.blob(*blob));
        let is_published = published
            .transpose()?
            .is_some_and(|text| revision::same_wording(&text, &keeper));
        let is_same = revision::same_wording(&keeper, &mover);
        if !is_same
            && !is_published
            && let Some(both) = self.combine(name, &keeper, &mover)?
        {
            settled.notes.push(format!(
                "both sides revised {name}, and it now has the changes of both"
            ));
            return Ok(both);
        }
        let is_mover_newer = revision::number(&mover) > revision::number(&keeper);
        let (kept, other) = if is_mover_newer && (is_same || !is_published) {
            (mover, keeper)
        } else {
            (keeper, mover)
        };
        if is_same {
            return Ok(kept);
        }
        let number = revision::number(&other);
        let is_outdated = number < revision::number(&kept);
        let ancestor = self
            .ancestor
            .entries
            .get(name)
            .map(|blob| self.repo.blob(*blob));
        if !(is_outdated
            && ancestor
                .transpose()?
                .is_some_and(|text| revision::same_wording(&text, &other)))
        {
            settled.drafts.insert(name.to_owned(), other);
        }
        // A merge has the other's revision in its history, and only a higher number outranks that.
        if self.operation == Operation::Merge && number > 1 && !is_outdated {
            return Ok(revision::raised(&kept, number + 1));
        }
        Ok(kept)
    }

    /// One revision with the changes of both sides, if each has revised other lines.
    fn combine(&self, name: &str, keeper: &[u8], mover: &[u8]) -> Result<Option<Vec<u8>>> {
        let Some(ancestor) = self.ancestor.entries.get(name) else {
            return Ok(None);
        };
        let ancestor = self.repo.blob(*ancestor)?;
        let numbers = [keeper, mover].map(revision::number);
        if numbers
            .iter()
            .any(|number| *number <= revision::number(&ancestor))
        {
            return Ok(None);
        }
        let mark = revision::mark(keeper);
        let next = numbers[0].max(numbers[1]) + 1;
        let [ancestor, keeper, mover] = [&ancestor[..], keeper, mover]
            .map(|text| revision::with_mark(&revision::with_number(text, next), &mark));
        Ok(crate::git::merge_texts(&ancestor, &keeper, &mover))
    }

    /// The original that `restore` brings back would name the keeper's entry or trace in place of its own.
    fn refuse_if_unmended(&self, renames: &Renames) -> Result<()> {
        for (name, original) in BTreeMap::from_iter(&self.mover.edited) {
            let id = EntryId::of_file(name).filter(|id| !renames.contains_key(id));
            let Some(id) = id.filter(|_| !self.ancestor.entries.contains_key(name)) else {
                continue;
            };
            let original = self.repo.blob(*original)?;
            if relink(&original, renames) != original {
                return Err(mend_first(format!(
                    "{id} names a file that needs a new name, and its branch has edited or removed it"
                )));
            }
        }
        Ok(())
    }

    /// A later commit of the rebase would apply its flip or link to the trunk's entry, and git would see no conflict.
    fn refuse_if_named_later(&self, layout: &Layout, renames: &Renames) -> Result<()> {
        for commit in self.later.iter().filter(|_| !renames.is_empty()) {
            for change in self.repo.commit(*commit)?.changes {
                if change.path.parent() != Some(layout.entries()) {
                    continue;
                }
                let text = change
                    .item
                    .map(|item| self.repo.blob(item.id))
                    .transpose()?;
                let text = text.unwrap_or_default();
                let is_named = |(old, new): &(&EntryId, &EntryId)| {
                    let rename = Renames::from([((*old).clone(), (*new).clone())]);
                    change.path.name() == old.file_name() || relink(&text, &rename) != text
                };
                if let Some((id, _)) = renames.iter().find(is_named) {
                    let commit = commit.short();
                    let message = format!(
                        "{id} needs a new id, and {commit}, a later commit of this rebase, names it"
                    );
                    let hint = "merge instead: `git rebase --abort`, `git merge` the trunk, then `hcl resolve`";
                    return Err(Error::new(message).hint(hint));
                }
            }
        }
        Ok(())
    }
}

fn mend_first(message: String) -> Error {
    Error::new(message)
        .hint("mend that first: `git merge --abort`, then `hcl check` on that branch says how")
}

/// A text with the keeper's pointer, else the mover's.
fn with_first_pointer(
    settled: &mut Settlement,
    name: &str,
    text: Vec<u8>,
    [keeper, mover]: [Option<EntryId>; 2],
) -> Result<Vec<u8>> {
    if let Some((ours, theirs)) = keeper
        .as_ref()
        .zip(mover.as_ref())
        .filter(|(ours, theirs)| ours != theirs)
    {
        let old = name.trim_end_matches(".md");
        let note = format!(
            "both sides superseded {old}: it points to {ours}, and {theirs} is its other successor"
        );
        settled.notes.push(note);
    }
    let successor = keeper.or(mover);
    if pointer::read(&text) == successor {
        return Ok(text);
    }
    let flipped = pointer::splice(&pointer::decode(&text), successor.as_ref());
    Ok(flipped.map_err(|error| error.within(name))?.into_bytes())
}
