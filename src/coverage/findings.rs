//! Where the new entries and the tree disagree: a change that no entry logs, and a quote that is no
//! longer true.

use std::collections::{BTreeMap, HashSet};

use hcl_base::error::Result;
use hcl_base::tree::RepoPath;

use super::contribution::Contribution;
use super::replaced::explains;
use super::replay::{self, Hunk, Line};
use super::text_diff::{Reading, TextDiff};
use super::words::{QuotedLine, Words, flatten};
use super::{Coverage, Pending, models, pending, recent, versions};
use crate::entry::snippet::{self, Snippet};
use crate::entry::{Component, EntryId, Head, Quoted};
use crate::git::Id;

/// A harness file that needs an entry.
pub struct Unlogged {
    pub path: RepoPath,
    pub component: Component,
    /// The new entry that lists it, and does not quote the lines below.
    pub listed_by: Option<EntryId>,
    /// The lines of a prompt that differ from the base, and that no entry quotes.
    pub removed: Vec<Line>,
    pub added: Vec<Line>,
    /// Where the first of them is, or was.
    pub line: usize,
    /// The newest commit that changed it with neither an entry nor an excuse.
    pub commit: Option<Id>,
}

/// An entry's quote of one file that is no longer what the prompt says.
pub struct Stale {
    pub file: String,
    /// Lines that the entry says the prompt has.
    pub missing: Vec<String>,
    /// Lines that it says are gone.
    pub returned: Vec<String>,
}

/// For code, an entry that lists the file is enough: review fixes and formatters are normal.
pub fn unlogged(coverage: &Coverage) -> Result<Vec<Unlogged>> {
    let mapping = coverage.project.mapping;
    let is_watched =
        |file: &str| coverage.changed.contains_key(file) && !mapping.of(file).is_empty();
    let mut changes = pending::among(coverage, is_watched, None)?;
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
        let mut unlogged = Unlogged::of(pending, component);
        unlogged.listed_by = coverage
            .contributions_for(file)
            .last()
            .map(|contribution| contribution.head.id.clone());
        for (whole, rest) in in_base.iter().zip(&diffs) {
            if rest.file == *file {
                unlogged.add_lines(whole, rest);
            }
        }
        if !pending.is_listed || !unlogged.removed.is_empty() || !unlogged.added.is_empty() {
            found.push(unlogged);
        }
    }
    found.extend(unlogged_models(coverage)?);
    Ok(found)
}

/// The configs that name another model now, and that no new entry lists.
fn unlogged_models(coverage: &Coverage) -> Result<Vec<Unlogged>> {
    let is_open = |file: &str| {
        coverage.project.mapping.is_config(file) && coverage.contributions_for(file).is_empty()
    };
    let changes = pending::among(coverage, is_open, None)?;
    let files = models::switches(coverage, &changes)?.into_keys();
    let unlogged = files.map(|file| Unlogged::of(&changes.files[&file], Component::Model));
    Ok(unlogged.collect())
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

/// The quotes that `hcl` took for a new entry and that are no longer true. An entry for a
/// commit that the base holds is held to that commit, and any other to the tree being looked
/// at.
pub fn stale(coverage: &Coverage, head: &Head) -> Result<Vec<Stale>> {
    let is_current = super::logs_a_change(head.kind, head.status)
        && coverage.project.log.successor(head).is_none();
    if !is_current {
        return Ok(Vec::new());
    }
    let covers = head.fields.covers.iter();
    let quoted: Vec<_> = covers
        .filter_map(|(file, cover)| Some((file, cover.quoted?)))
        .collect();
    if quoted.is_empty() {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    if let Some(contribution) = coverage
        .contributions
        .iter()
        .find(|contribution| contribution.head.id == head.id)
    {
        let snippets = &contribution.snippets(&coverage.project).own;
        for (file, quoted) in quoted {
            let mut now = Vec::new();
            if !is_let_go(coverage, file)? {
                now = coverage
                    .project
                    .words_for(coverage.project.tree, snippets, file, quoted);
            }
            found.push(stale_in_tree(coverage, contribution, file, &now)?);
        }
    } else if let Some(Some(newest)) = super::commits::named(coverage.repo, head).first() {
        let tree = coverage.repo.tree_at(Some(*newest))?;
        let entry =
            crate::changelog::read_entry(coverage.project.tree, coverage.project.layout, &head.id)?;
        for (file, quoted) in quoted {
            let words = coverage
                .project
                .words_for(&tree, entry.snippets(), file, quoted);
            found.push(Stale {
                file: file.clone(),
                missing: missing(entry.snippets(), file, &words, &[]),
                returned: Vec::new(),
            });
        }
    }
    found.retain(|stale| !stale.missing.is_empty() || !stale.returned.is_empty());
    Ok(found)
}

fn stale_in_tree(
    coverage: &Coverage,
    contribution: &Contribution,
    file: &str,
    now: &[Words],
) -> Result<Stale> {
    let project = &coverage.project;
    let mut edits = Vec::new();
    let mut befores = Vec::new();
    // A merge may have changed the order of a day's entries, so any other one can have
    // rewritten the text.
    for other in coverage.contributions_for(file) {
        let own = other.edits(project, file);
        if other.head.id != contribution.head.id {
            befores.extend(own.iter().map(|edit| flatten(&edit.before)));
        }
        edits.extend(own);
    }
    let replaced: Vec<_> = befores.iter().map(String::as_str).collect();
    let snippets = &contribution.snippets(project).own;
    let mut missing = missing(snippets, file, now, &replaced);
    let cover = contribution.head.fields.covers.get(file);
    let is_reordering = cover
        .is_some_and(|cover| cover.fingerprint.is_zero() && cover.quoted == Some(Quoted::File));
    if is_reordering
        && coverage.contributions_for(file).len() == 1
        && coverage.is_undone(contribution.head)
    {
        let moved = edits.iter().flat_map(|edit| snippet::lines(&edit.after));
        missing = moved.map(str::to_owned).collect();
    }
    Ok(Stale {
        file: file.to_owned(),
        missing,
        returned: returned(coverage, snippets, file, &edits)?,
    })
}

/// The lines that some snippets remove, and that the file has more often than all of `edits`
/// would leave them.
fn returned(
    coverage: &Coverage,
    snippets: &[Snippet],
    file: &str,
    edits: &[Snippet],
) -> Result<Vec<String>> {
    let of_file = snippets.iter().filter(|snippet| snippet.place.file == file);
    let removed: HashSet<_> = of_file
        .flat_map(|edit| snippet::lines(&edit.before))
        .collect();
    if removed.is_empty() {
        return Ok(Vec::new());
    }
    let files = BTreeMap::from([(file.to_owned(), Reading::AsConfigured)]);
    let diffs = versions::since_base(coverage, &files)?;
    let mut returned = Vec::new();
    for diff in diffs.iter().filter(|diff| diff.file == file) {
        let own = edits.iter().filter(|edit| diff.has(edit));
        let own: Vec<_> = own.cloned().collect();
        let logged = replay::replay(&diff.before, &diff.after, &own).lines;
        let mut surplus = BTreeMap::new();
        for (lines, sign) in [(&diff.after, 1), (&logged, -1)] {
            for line in lines
                .iter()
                .filter(|line| removed.contains(line.text.trim()))
            {
                *surplus.entry(line.text.trim()).or_insert(0) += sign;
            }
        }
        let is_rule = |line: &str| line.contains(char::is_alphanumeric);
        let surplus = surplus
            .into_iter()
            .filter(|(line, count)| *count > 0 && is_rule(line));
        returned.extend(surplus.map(|(line, _)| line.to_owned()));
    }
    Ok(returned)
}

fn missing(snippets: &[Snippet], file: &str, now: &[Words], replaced: &[&str]) -> Vec<String> {
    let of_file = snippets.iter().filter(|snippet| snippet.place.file == file);
    let lines = of_file.flat_map(|snippet| QuotedLine::all(&snippet.after));
    let now: Vec<_> = now.iter().collect();
    lines
        .filter(|line| !explains(line, &now, replaced))
        .map(|line| line.text.to_owned())
        .collect()
}

/// Whether the base's prompts led to a file, and none does any more. Its rules are then gone, though
/// it may still hold them.
fn is_let_go(coverage: &Coverage, file: &str) -> Result<bool> {
    let project = &coverage.project;
    if project.mapping.text_component(file).is_some() {
        return Ok(false);
    }
    let base = coverage.repo.tree_at(coverage.base)?;
    let changed: Vec<_> = coverage.changed.keys().map(String::as_str).collect();
    let then = project.prompt_files_with(&base, project.mapping.sources(), &changed);
    Ok(then.contains_key(file))
}

impl Unlogged {
    fn of(pending: &Pending, component: Component) -> Self {
        Self {
            path: pending.path.clone(),
            component,
            listed_by: None,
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
        for hunk in rest.hunks().iter().filter(|hunk| !hunk.is_rewrap()) {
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
