//! The changes to the harness that no new entry logs.

use std::collections::{BTreeMap, HashSet};

use hcl_base::error::Result;
use hcl_base::tree::RepoPath;

use super::account::commit_as_logged;
use super::replay::{self, Hunk, Line};
use super::text_diff::{Reading, TextDiff};
use super::words::{QuotedLine, Words};
use super::{Coverage, Pending, PendingFiles, models, pending, recent, settings, versions};
use crate::entry::{Component, EntryId};
use crate::git::Id;

/// A harness file that needs an entry.
pub struct Unlogged {
    pub path: RepoPath,
    pub component: Component,
    /// The new entries that list it, and do not log the lines below.
    pub listed_by: Vec<EntryId>,
    /// The change is to what the file sets, and not to the text of a prompt.
    pub is_setting: bool,
    /// The changed lines that no entry logs, as far as they can be told.
    pub removed: Vec<Line>,
    pub added: Vec<Line>,
    /// Where the first of them is, or was.
    pub line: usize,
    /// The newest commit that changed it with neither an entry nor an excuse.
    pub commit: Option<Id>,
}

/// In a file that an entry lists, only prompt text and settings count: review fixes and formatters
/// are normal.
pub fn unlogged(coverage: &Coverage) -> Result<Vec<Unlogged>> {
    let mapping = coverage.project.mapping;
    let mut changes = pending::among(coverage, |file| coverage.is_harness_change(file), None)?;
    // An eval needs an entry only where nothing else changed.
    let listed = coverage
        .changed
        .keys()
        .filter(|file| !coverage.contributions_for(file).is_empty());
    let cover = mapping.cover(changes.files.keys().chain(listed).map(String::as_str));
    let mut components = BTreeMap::new();
    for (component, files) in cover.groups {
        components.extend(
            files
                .into_iter()
                .map(|file| (file.to_owned(), component.clone())),
        );
    }
    changes.files.retain(|file, _| {
        let contributions = coverage.contributions_for(file);
        components.contains_key(file)
            && contributions
                .iter()
                .all(|contribution| contribution.has_fingerprints())
    });

    let files = changes.files.keys();
    let files = files
        .map(|file| (file.clone(), Reading::AsConfigured))
        .collect();
    let in_base = versions::as_changed(coverage, &changes, &files)?;
    let diffs = versions::unquoted(coverage, &changes, &files)?;
    let reworded = coverage.project.reworded(&diffs);
    let mut found = Vec::new();
    for (file, pending) in &changes.files {
        let component = if reworded.contains(file) {
            Component::SystemPrompt
        } else {
            components[file].clone()
        };
        let mut unlogged = Unlogged::of(coverage, file, pending, component);
        for (whole, rest) in in_base.iter().zip(&diffs) {
            if rest.file == *file {
                unlogged.add_lines(whole, rest);
            }
        }
        if !pending.is_listed || !unlogged.removed.is_empty() || !unlogged.added.is_empty() {
            found.push(unlogged);
        }
    }
    changes.files.retain(|_, pending| {
        pending.is_listed && found.iter().all(|other| other.path != pending.path)
    });
    found.extend(unlogged_settings(coverage, changes, &components)?);
    Ok(found)
}

/// The configs that name another model now, and the `listed` files that set what no entry logs.
fn unlogged_settings(
    coverage: &Coverage,
    listed: PendingFiles,
    components: &BTreeMap<String, Component>,
) -> Result<Vec<Unlogged>> {
    let project = &coverage.project;
    let mut changes = pending::among(coverage, |file| project.mapping.is_config(file), None)?;
    changes.files.extend(listed.files);
    let switches = models::switches(coverage, &changes, None)?;
    let mut found = Vec::new();
    for (file, pending) in &changes.files {
        let component = if switches.contains_key(file) {
            Component::Model
        } else if project.is_all_settings(file) {
            components[file].clone()
        } else {
            continue;
        };
        if !pending.is_listed || settings::are_unlogged(coverage, &changes, file)? {
            let mut unlogged = Unlogged::of(coverage, file, pending, component);
            unlogged.is_setting = true;
            if let Some(diff) = since_logged(coverage, file, pending)? {
                unlogged.add_lines(&diff, &diff);
            }
            found.push(unlogged);
        }
    }
    Ok(found)
}

/// All lines of a listed file, from the commit that has it as its entries log it.
fn since_logged(coverage: &Coverage, file: &str, pending: &Pending) -> Result<Option<TextDiff>> {
    let Some(commit) = commit_as_logged(coverage, file, pending)? else {
        return Ok(None);
    };
    let project = &coverage.project;
    let then = coverage.repo.tree_at(Some(commit))?;
    let files = BTreeMap::from([(file.to_owned(), Reading::Whole)]);
    let mut diffs = project.diffs(&then, project.tree, &files).into_iter();
    Ok(diffs.find(|diff| diff.file == file))
}

/// Those of some files that need an entry, also where their change was just committed to the
/// trunk.
pub fn unlogged_among(coverage: &Coverage, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
    let mut found: Vec<_> = unlogged(coverage)?
        .into_iter()
        .map(|file| file.path)
        .collect();
    found.retain(|path| paths.contains(path));
    let layout = coverage.project.layout;
    let is_committed = |file: &str| {
        let is_asked = layout
            .resolve(file)
            .is_some_and(|path| paths.contains(&path));
        is_asked
            && !coverage.changed.contains_key(file)
            && !coverage.project.mapping.of(file).is_empty()
    };
    if coverage.commits.is_empty() && paths.iter().any(|path| is_committed(&layout.stored(path))) {
        let recent = recent::last_commits(coverage, recent::RECENT_COMMITS, &is_committed, None)?;
        let recent = recent.into_iter().flat_map(|changes| changes.files);
        let recent = recent.filter(|(file, _)| is_committed(file));
        found.extend(recent.map(|(_, pending)| pending.path));
    }
    Ok(found)
}

impl Unlogged {
    fn of(coverage: &Coverage, file: &str, pending: &Pending, component: Component) -> Self {
        Self {
            path: pending.path.clone(),
            component,
            listed_by: coverage.entries_for(file).into_iter().cloned().collect(),
            is_setting: false,
            removed: Vec::new(),
            added: Vec::new(),
            line: 1,
            commit: pending.commits.first().copied(),
        }
    }

    /// `whole` is a text's change since the base, and `rest` the part of it that no entry quotes.
    fn add_lines(&mut self, whole: &TextDiff, rest: &TextDiff) {
        let trimmed = |lines: &[Line]| -> HashSet<String> {
            lines
                .iter()
                .map(|line| line.text.trim().to_owned())
                .collect()
        };
        let hunks = whole.hunks();
        let left: HashSet<_> = hunks
            .iter()
            .flat_map(|hunk| trimmed(hunk.removed))
            .collect();
        let came: HashSet<_> = hunks.iter().flat_map(|hunk| trimmed(hunk.added)).collect();
        // A quoted line that has gone, or one that is back as the base has it, is a stale quote and
        // no unlogged line.
        for hunk in &replay::rewordings(&rest.before, &rest.after) {
            if self.removed.is_empty() && self.added.is_empty() {
                self.line = hunk.line;
            }
            let (removed, added) = reworded(hunk);
            let removed = removed.filter(|line| left.contains(line.text.trim()));
            self.removed.extend(removed.cloned());
            let added = added.filter(|line| came.contains(line.text.trim()));
            self.added.extend(added.cloned());
        }
    }
}

/// A hunk's lines without those that were only wrapped anew beside a real change.
fn reworded<'a>(
    hunk: &Hunk<'a>,
) -> (
    impl Iterator<Item = &'a Line>,
    impl Iterator<Item = &'a Line>,
) {
    let not_in = |lines: &'a [Line], other: &[Line]| {
        let other = Words::of(&replay::join(other));
        lines.iter().filter(move |line| {
            let quoted = QuotedLine::all(&line.text);
            !line.text.trim().is_empty() && !quoted.first().is_some_and(|line| other.holds(line))
        })
    };
    (
        not_in(hunk.removed, hunk.added),
        not_in(hunk.added, hunk.removed),
    )
}
