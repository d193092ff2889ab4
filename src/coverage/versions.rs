//! The texts of changed files: as they were, as the log has them, and as they are.

use std::collections::{BTreeMap, BTreeSet};

use hcl_base::error::Result;
use hcl_base::tree::{Followed, Limit, Plan, RepoPath, Tree};

use super::account::{PendingFiles, counted};
use super::contribution::Contribution;
use super::replay::replay;
use super::text_diff::{Reading, TextDiff};
use super::{Coverage, Project, moves, places};
use crate::entry::snippet::{self, Snippet};
use crate::git::Id;

/// The texts of some pending files, each from how the log has it to how it is.
pub fn unquoted(
    coverage: &Coverage,
    changes: &PendingFiles,
    files: &BTreeMap<String, Reading>,
) -> Result<Vec<TextDiff>> {
    let mut diffs = as_changed(coverage, changes, files)?;
    leave_unquoted(coverage, changes, files, &mut diffs)?;
    Ok(diffs)
}

/// The texts of some pending files before and after all of their change, logged or not.
pub fn as_changed(
    coverage: &Coverage,
    changes: &PendingFiles,
    files: &BTreeMap<String, Reading>,
) -> Result<Vec<TextDiff>> {
    let project = &coverage.project;
    let Ends { before, after } = ends(coverage, changes, files)?;
    let before = before.over(project.tree);
    Ok(project.diffs(&before, &after.over(project.tree), files))
}

/// The texts of some files from the base to the project's tree, logged or not.
pub fn since_base(coverage: &Coverage, files: &BTreeMap<String, Reading>) -> Result<Vec<TextDiff>> {
    let project = &coverage.project;
    let base = coverage.repo.tree_at(coverage.base)?;
    let mut renames = Plan::default();
    moves::rename_in(coverage, &mut renames);
    Ok(project.diffs(&renames.over(&base), project.tree, files))
}

/// What to lay over the project's tree to see it before a change, and after.
#[derive(Default)]
pub struct Ends {
    pub before: Plan,
    pub after: Plan,
}

pub fn ends(
    coverage: &Coverage,
    changes: &PendingFiles,
    files: &BTreeMap<String, Reading>,
) -> Result<Ends> {
    let mut ends = Ends::default();
    let pending: Vec<_> = files
        .keys()
        .filter_map(|file| changes.files.get(file))
        .collect();
    let Some(first) = pending.first() else {
        return Ok(ends);
    };
    let config = coverage.project.layout.config();
    lay_over(coverage, &mut ends.before, &config, first.before)?;
    for pending in &pending {
        lay_over(coverage, &mut ends.before, &pending.path, pending.before)?;
        if pending.after.is_some() {
            lay_over(coverage, &mut ends.after, &pending.path, pending.after)?;
        }
    }
    let mut all = changes.files.values();
    if first.after.is_some() {
        let before = coverage.repo.tree_at(first.before)?;
        let after = coverage.repo.tree_at(first.after)?;
        let files: Vec<_> = files.keys().collect();
        let moves = moves::find(&coverage.project, [&before, &after], &files);
        moves::rename(&moves, &mut ends.before);
    } else if all.all(|pending| pending.before == coverage.base) {
        moves::rename_in(coverage, &mut ends.before);
        for pending in pending {
            if is_logged_as_brought_in(coverage, &pending.path)? {
                ends.before.remove(pending.path.clone());
            }
        }
    }
    Ok(ends)
}

/// Whether a new entry quotes a file that no prompt of the base led to. It then starts from no text.
fn is_logged_as_brought_in(coverage: &Coverage, path: &RepoPath) -> Result<bool> {
    let Project {
        mapping, layout, ..
    } = coverage.project;
    let file = layout.stored(path);
    let is_brought = mapping.text_component(&file).is_some()
        && mapping.root_component(&file, mapping.sources()).is_none();
    let mut contributions = coverage.contributions_for(&file).into_iter();
    if !is_brought || contributions.all(|one| one.edits(&coverage.project, &file).is_empty()) {
        return Ok(false);
    }
    let base = coverage.repo.tree_at(coverage.base)?;
    Ok(!coverage.project.prompt_files(&base).contains_key(&file))
}

fn lay_over(
    coverage: &Coverage,
    plan: &mut Plan,
    path: &RepoPath,
    commit: Option<Id>,
) -> Result<()> {
    let tree = coverage.repo.tree_at(commit)?;
    // A plan holds no symlinks, only copies of their targets.
    if tree.link(path).is_some() {
        if tree.link(path) == coverage.project.tree.link(path) {
            return Ok(());
        }
        if has_text_elsewhere(&coverage.project, &tree, path) {
            plan.remove(path.clone());
            return Ok(());
        }
    }
    match tree.read(path, Limit::TEXT) {
        Ok(Some(content)) => plan.write(path.clone(), content),
        Ok(None) => plan.remove(path.clone()),
        // Too large, or no regular file: it has no text in either version.
        Err(_) => {}
    }
    Ok(())
}

/// Whether a symlink of `then` led to what is still a prompt, and has not become a copy of that.
fn has_text_elsewhere(project: &Project, then: &dyn Tree, link: &RepoPath) -> bool {
    let text = |tree: &dyn Tree| {
        tree.text(link, Limit::TEXT)
            .ok()
            .flatten()
            .unwrap_or_default()
    };
    let is_copy =
        project.tree.link(link).is_none() && moves::share_most(&text(then), &text(project.tree));
    let is_prompt = |target: Followed| {
        let file = project.layout.stored(&target.real);
        project.is_regular(project.tree, &file) && project.mapping.text_component(&file).is_some()
    };
    !is_copy && Followed::of(then, link).is_some_and(is_prompt)
}

/// Moves the start of each text past what other entries quote, and past what needs no entry.
fn leave_unquoted(
    coverage: &Coverage,
    changes: &PendingFiles,
    files: &BTreeMap<String, Reading>,
    diffs: &mut [TextDiff],
) -> Result<()> {
    let pending = files.keys().filter_map(|file| changes.files.get(file));
    // A change that is taken from commits is no part of this branch's account.
    if pending.clone().any(|pending| pending.after.is_some()) {
        return Ok(());
    }
    let exempt: BTreeSet<_> = pending.flat_map(|pending| &pending.exempt).collect();
    let mut exempt_edits = Vec::new();
    for commit in exempt {
        let mut files = files.clone();
        files.retain(|file, _| {
            let pending = changes.files.get(file);
            pending.is_some_and(|pending| pending.exempt.contains(commit))
        });
        let before = coverage
            .repo
            .tree_at(coverage.repo.first_parent(*commit)?)?;
        let after = coverage.repo.tree_at(Some(*commit))?;
        let diffs = coverage.project.diffs(&before, &after, &files);
        exempt_edits.extend(diffs.iter().flat_map(TextDiff::snippets));
    }
    for diff in diffs {
        if !files.contains_key(&diff.file) && diff.before == diff.after {
            continue;
        }
        let mut edits = exempt_edits.clone();
        let counted = counted(coverage, &diff.file, changes.without.as_ref());
        let contributions = counted.map_or(Vec::new(), |counted| counted.contributions);
        for contribution in &contributions {
            edits.extend(exact_edits(&coverage.project, contribution, diff));
        }
        edits.retain(|edit| diff.has(edit));
        if !edits.is_empty() {
            diff.before = replay(&diff.before, &diff.after, &edits).lines;
        }
        for contribution in &contributions {
            let displaced = places::displaced(coverage, contribution, &diff.file, &diff.before);
            places::put_back(&mut diff.before, &displaced);
        }
    }
    Ok(())
}

/// A contribution's edits to a text. An author may abridge or paraphrase, so of their own snippets only
/// true lines count.
fn exact_edits(project: &Project, contribution: &Contribution, diff: &TextDiff) -> Vec<Snippet> {
    let mut edits = contribution.edits(project, &diff.file);
    let cover = contribution.head.fields.covers.get(&diff.file);
    if cover.is_some_and(|cover| cover.quoted.is_some()) {
        return edits;
    }
    let standing: BTreeSet<_> = diff.after.iter().map(|line| line.text.trim()).collect();
    for edit in &mut edits {
        let lines = snippet::lines(&edit.after).filter(|line| standing.contains(line));
        edit.after = lines.collect::<Vec<_>>().join("\n");
    }
    edits
}
