//! Completes a draft from the staging area, where the author has staged the change.

use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::RepoPath;

use super::complete::{Completed, complete};
use super::taking::{holds, lists};
use super::{Draft, unwatched::Staged};
use crate::coverage::staged::{self, StagedView};
use crate::coverage::{Coverage, pending};
use crate::git::{ChangeKind, StoredTree};

/// From the staging area if a watched file has an unlogged edit there, and else from `work`.
pub fn complete_from_git(draft: &Draft, work: &Coverage) -> Result<Completed> {
    let project = work.project;
    let tree = work.repo.staged_tree()?;
    let stored = |path| project.layout.stored(path);
    let chosen: Staged = tree.staged().iter().map(|one| stored(&one.path)).collect();
    let mut view = StagedView {
        staged: &tree,
        disk: project.tree,
        from_disk: vec![project.layout.folder()],
    };
    let edits = staged::unlogged_edits(work, &view)?;
    let names_commit = draft.fields.commit.as_deref().is_some_and(text::is_hash);
    if edits.is_empty() || (names_commit && draft.revises.is_none()) {
        let mut completed = complete(draft, project, Some(work), &chosen)?;
        require_settled(&completed, &tree)?;
        completed
            .notes
            .extend(beside_staged(&completed, work, &tree, &chosen));
        return Ok(completed);
    }

    let unlogged = pending::all(work, None)?;
    let mut left_out = Vec::new();
    let mut of_other_entries = Vec::new();
    for (file, path) in staged::unstaged(work, &tree) {
        let is_named = lists(&draft.fields, &file)
            || draft.quote_whole.iter().any(|named| holds(named, &file))
            || draft.ticked.contains(&file);
        let is_edit = edits.contains_key(&file);
        if is_named && !is_edit {
            view.from_disk.push(path);
            continue;
        }
        let is_harness = !project.mapping.of(&file).is_empty() || project.mapping.is_test(&file);
        if is_harness && unlogged.files.contains_key(&file) {
            left_out.push(file.clone());
        }
        // The staging area lacks what was logged of it, which would read as a change taken back.
        if !is_edit && work.is_listed_uncommitted(&file) {
            of_other_entries.push(file);
        }
    }
    let mut coverage = view.coverage(work)?;
    coverage.pass_over(of_other_entries);
    let mut completed = complete(draft, project, Some(&coverage), &chosen)?;

    require_component(draft, &completed, &left_out, work)?;
    for (file, path) in &edits {
        if completed.touched.contains(path) {
            require_staged_wording(work, &view, file, path)?;
        }
    }
    if !left_out.is_empty() {
        let files = text::some_of(&left_out, 10);
        completed.notes.push(format!(
            "took what is staged, and left out the unstaged changes to {files}"
        ));
    }
    Ok(completed)
}

/// A file in conflict holds both sides' text, and neither is the change yet.
fn require_settled(completed: &Completed, tree: &StoredTree) -> Result<()> {
    let mut unmerged = tree
        .staged()
        .iter()
        .filter(|one| one.kind == ChangeKind::Unmerged);
    let Some(change) = unmerged.find(|one| completed.touched.contains(&one.path)) else {
        return Ok(());
    };
    let error = Error::new(format!("{} is in conflict", change.path));
    Err(error.hint("settle the conflict, and stage the file with `git add`"))
}

/// Beside a staged change, an unstaged one may be its other half or an experiment. The commit shows
/// which, and `check --staged` rejects a quote that it lacks.
fn beside_staged(
    completed: &Completed,
    work: &Coverage,
    tree: &StoredTree,
    staged: &Staged,
) -> Option<String> {
    let files = &completed.draft.fields.files_changed;
    if !files.iter().any(|file| staged.contains(file)) {
        return None;
    }
    let is_taken =
        |file: &String| files.contains(file) && !work.project.mapping.of(file).is_empty();
    let unstaged: Vec<_> = staged::unstaged(work, tree)
        .into_keys()
        .filter(is_taken)
        .collect();
    (!unstaged.is_empty()).then(|| {
        format!(
            "took the unstaged changes to {} too. Commit them with this entry, or set them aside and run `hcl amend`",
            text::some_of(&unstaged, 10)
        )
    })
}

/// Nothing tells which of two wordings will ship.
fn require_staged_wording(
    work: &Coverage,
    view: &StagedView,
    file: &str,
    path: &RepoPath,
) -> Result<()> {
    let Some(line) = staged::rewritten_line(work, view.staged, path)? else {
        return Ok(());
    };
    let error = Error::new(format!(
        "an unstaged edit rewrites the staged line {line} of {file}"
    ));
    Err(error.hint(format!(
        "stage the new wording with `git add {}`, or set it aside with `git stash --keep-index`",
        text::quote(file)
    )))
}

/// An entry for a component whose change is all unstaged would take some other change.
fn require_component(
    draft: &Draft,
    completed: &Completed,
    left_out: &[String],
    work: &Coverage,
) -> Result<()> {
    let Some(component) = &draft.fields.component else {
        return Ok(());
    };
    let is_own = |file: &&String| work.project.mapping.of(file).contains(&component);
    let taken = &completed.draft.fields;
    let is_from_history = taken.commit.is_some() && !work.has_commits();
    let has_own = taken.files_changed.iter().any(|file| is_own(&file)) && !is_from_history;
    match left_out.iter().find(is_own) {
        Some(file) if !has_own && draft.fields.files_changed.is_empty() => {
            let error = Error::new(format!("other changes are staged, but none to {component}"));
            Err(error.hint(format!("stage it with `git add {}`", text::quote(file))))
        }
        _ => Ok(()),
    }
}
