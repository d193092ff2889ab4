//! The quotes of a new entry that are no longer true.

use std::collections::{BTreeMap, HashSet};

use hcl_base::error::Result;

use super::commits::is_excused;
use super::contribution::Contribution;
use super::replaced::explains;
use super::replay::{self, Line};
use super::text_diff::Reading;
use super::unmade::lost_model;
use super::words::{QuotedLine, Words, flatten};
use super::{Coverage, places, versions};
use crate::entry::snippet::{self, Snippet};
use crate::entry::{Head, Quoted};
use crate::git::Id;

/// An entry's quote of one file that is no longer what the prompt says.
pub struct Stale {
    pub file: String,
    /// Lines that the entry says the prompt has.
    pub missing: Vec<String>,
    /// Lines that it says are gone.
    pub returned: Vec<String>,
}

/// The quotes that `hcl` took for a new entry and that are no longer true. An entry for a
/// commit that the base holds is held to that commit, and any other to the tree being looked
/// at.
pub fn quotes(coverage: &Coverage, head: &Head) -> Result<Vec<Stale>> {
    if !coverage.is_current(head) {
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
    if let Some(contribution) = coverage.contribution_of(head) {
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
    let text = project.prompt_text(project.tree, file).unwrap_or_default();
    let displaced = places::displaced(coverage, contribution, file, &text);
    missing.extend(displaced.iter().map(|line| text[line.at].text.clone()));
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

/// The commits that need no entry of their own, and that may have made this one untrue.
pub fn excuses_behind(coverage: &Coverage, head: &Head) -> Result<Vec<Id>> {
    let mut behind = Vec::new();
    for stale in quotes(coverage, head)? {
        for commit in excuses_for(coverage, &stale.file) {
            if may_cause(coverage, commit, &stale)? {
                behind.push(commit);
            }
        }
    }
    if lost_model(coverage, head)?.is_some() {
        let files = head.fields.covers.keys();
        behind.extend(files.flat_map(|file| excuses_for(coverage, file)));
    }
    Ok(behind)
}

fn excuses_for(coverage: &Coverage, file: &str) -> Vec<Id> {
    let positions = coverage.commits_of.get(file).into_iter().flatten();
    let commits = positions.map(|at| &coverage.commits[*at]);
    let excused = commits.filter(|commit| is_excused(&commit.message));
    excused.map(|commit| commit.id).collect()
}

/// Whether a commit touches a stale line, or any other that the branch wrote: that may be a later
/// wording of one.
fn may_cause(coverage: &Coverage, commit: Id, stale: &Stale) -> Result<bool> {
    let (project, repo) = (&coverage.project, coverage.repo);
    let text_at = |commit| -> Result<Vec<Line>> {
        let text = project.prompt_text(&repo.tree_at(commit)?, &stale.file);
        Ok(text.unwrap_or_default())
    };
    let in_base = text_at(coverage.base)?;
    let in_base: HashSet<_> = in_base.iter().map(|line| line.text.trim()).collect();
    let is_stale = |line: &Line| {
        let mut lines = stale.missing.iter().chain(&stale.returned);
        lines.any(|stale| stale.trim() == line.text.trim())
    };
    let is_of_branch = |line: &Line| !in_base.contains(line.text.trim());
    let (before, after) = (text_at(repo.first_parent(commit)?)?, text_at(Some(commit))?);
    Ok(replay::hunks(&before, &after).iter().any(|hunk| {
        hunk.removed.iter().any(is_of_branch) || hunk.removed.iter().chain(hunk.added).any(is_stale)
    }))
}

/// A changed file that no entry lists, and that now has all the lines that a quote misses.
pub fn moved_to<'c>(coverage: &'c Coverage, missing: &[String]) -> Option<&'c String> {
    let project = &coverage.project;
    let has_all = |words: Words| missing.iter().all(|line| words.contains(&flatten(line)));
    coverage.unlisted_changes().find(|file| {
        !missing.is_empty() && project.words_of(project.tree, file).is_some_and(has_all)
    })
}
