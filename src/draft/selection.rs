//! The changes that an entry logs, and what it records of them: its files, commits and model.

use std::collections::{BTreeMap, HashSet};

use hcl_base::error::Result;
use hcl_base::text;

use super::Draft;
use super::offer::Offer;
use super::taking::{Taking, holds};
use super::unwatched::Untaken;
use crate::changelog::Mapping;
use crate::coverage::{Switch, models};
use crate::entry::{Component, Fields, ModelChange};
use crate::git::{Id, Repo};

pub struct Selection<'a> {
    /// Its changes are only this entry's.
    pub offer: Offer<'a>,
    pub files: Vec<String>,
    pub component: Option<Component>,
    pub is_split: bool,
    pub left: Vec<String>,
    pub untaken: Untaken,
    /// Where no component was given: the files in which a configured prompt changed.
    pub reworded: Vec<String>,
    /// Newest first.
    pub(super) commits: Vec<Id>,
    /// Nothing of the change is outside those commits.
    pub(super) is_committed: bool,
}

impl Selection<'_> {
    /// Keeps only this entry's changes, and notes those that need an entry of their own.
    pub(super) fn leave_others(&mut self, draft: &Draft, mapping: &Mapping) {
        let related = draft.fields.related_files.iter().map(|(file, _)| file);
        let listed: Vec<_> = self
            .files
            .iter()
            .chain(related)
            .chain(&draft.quote_whole)
            .collect();
        let names: HashSet<_> = listed.iter().copied().collect();
        let (own, others) = std::mem::take(&mut self.offer.changes.files)
            .into_iter()
            .partition::<BTreeMap<_, _>, _>(|(file, _)| {
                names.contains(file) || listed.iter().any(|listed| holds(listed, file))
            });
        self.offer.changes.files = own;
        if let Some(component) = &self.component {
            let unlisted = others.into_iter().filter(|(_, pending)| !pending.is_listed);
            self.left = unlisted.map(|(file, _)| file).collect();
            self.left.retain(|file| {
                self.offer.switches.contains_key(file) || !mapping.goes_with(file, component)
            });
        }
    }

    /// A test's commit is not the fix's, so only the files of a component count where there are
    /// any.
    pub(super) fn find_commits(&mut self, mapping: &Mapping) {
        let mut counting: Vec<_> = self.files.iter().collect();
        if counting.iter().any(|file| !mapping.of(file).is_empty()) {
            counting.retain(|file| !mapping.of(file).is_empty());
        }
        self.is_committed = true;
        for file in counting {
            let pending = self.offer.changes.files.get(file);
            self.is_committed &= pending.is_some_and(|pending| pending.is_committed);
            for commit in pending.iter().flat_map(|pending| &pending.commits) {
                if !self.commits.contains(commit) {
                    self.commits.push(*commit);
                }
            }
        }
    }

    pub fn applied_to(&self, draft: &Draft) -> Draft {
        let mut draft = draft.clone();
        let is_revised = draft.revises.is_some();
        let fields = &mut draft.fields;
        fields.files_changed = self.files.clone();
        fields.component = self.component.clone();
        if self.is_split || self.offer.changes.files.is_empty() {
            return draft;
        }
        self.record_model(fields);
        let mut commits: Vec<_> = self.commits.iter().map(Id::to_string).collect();
        if self.offer.taking == Taking::More {
            self.drop_undone(fields);
            // The commit that it named no longer holds all of the change.
            let named = fields.commit.take_if(|commit| text::is_hash(commit));
            let named = named.into_iter().chain(std::mem::take(&mut fields.commits));
            let named: Vec<_> = named.filter(|commit| !commits.contains(commit)).collect();
            commits.extend(named);
        } else if self.is_committed
            && let [only] = &commits[..]
        {
            fields.commit.get_or_insert(only.clone());
            commits.clear();
        } else if is_revised {
            fields.commit.take_if(|commit| commits.contains(commit));
        }
        if !fields.has_own("commits") {
            fields.commits = commits;
        }
        draft
    }

    /// The entry's files in which a model id changes.
    fn own_switches(&self) -> impl Iterator<Item = (&String, &Switch)> {
        let switches = self.offer.switches.iter();
        switches.filter(|(file, _)| self.offer.changes.files.contains_key(*file))
    }

    fn model_change(&self) -> Option<&ModelChange> {
        models::agreed(self.own_switches().map(|(_, switch)| switch))
    }

    fn record_model(&self, fields: &mut Fields) {
        if self.own_switches().next().is_none() {
            return;
        }
        let change = self.model_change();
        let earlier = std::mem::replace(&mut fields.model_change, change.cloned());
        if fields.model.is_none() || fields.model == earlier.map(|change| change.to) {
            fields.model = change.map(|change| change.to.clone());
        }
    }

    /// Says why there is no `model_change`, where model ids do change.
    pub fn several_models_note(&self) -> Option<String> {
        let files: Vec<_> = self.own_switches().map(|(file, _)| file).collect();
        if files.is_empty() || self.model_change().is_some() {
            return None;
        }
        Some(format!(
            "several model ids change in {}, so the entry has no `model_change`; \
             name them in `--change`, and the main one with `--model`",
            text::some_of(&files, 5)
        ))
    }

    /// Git cannot tell whether some commits, and the work since, are all one change.
    pub fn several_steps_note(&self, repo: &Repo) -> Result<Option<String>> {
        let steps = self.commits.len() + usize::from(!self.is_committed);
        if steps < 2 || self.offer.taking != Taking::Whole || self.is_split {
            return Ok(None);
        }
        let mut subjects = Vec::new();
        for commit in self.commits.iter().rev() {
            let subject = text::shorten(&repo.subject(*commit)?, 60);
            subjects.push(format!("{} \"{subject}\"", commit.short()));
        }
        let also = if self.is_committed {
            ""
        } else {
            "uncommitted work and "
        };
        Ok(Some(format!(
            "the entry covers {also}{}. If one of those is another change, delete the entry, \
             and log that commit first with `--commit`",
            text::some_of(subjects, 5)
        )))
    }

    /// A file whose change was taken back before it shipped is no part of the entry any more.
    fn drop_undone(&self, fields: &mut Fields) {
        for (file, pending) in &self.offer.changes.files {
            let logged = fields.covers.get(file).map(|cover| cover.fingerprint);
            if pending.is_undone && (logged.unwrap_or_default() + pending.fingerprint).is_zero() {
                fields.files_changed.retain(|listed| listed != file);
                fields.related_files.retain(|(listed, _)| listed != file);
            }
        }
    }
}
