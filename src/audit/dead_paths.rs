//! The paths that prompt files name, and that earlier commits removed.

use std::collections::BTreeMap;

use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::Result;
use hcl_base::tree::{FileKind, RepoPath, Tree};

use crate::coverage::{Mention, Project};
use crate::git::{Deletion, Id, Repo};
use crate::rules::dead_path;

/// Those that git once held, on a line that has not changed since.
pub fn find(project: &Project, repo: &Repo) -> Result<Vec<Diagnostic>> {
    let Some(head) = repo.head()? else {
        return Ok(Vec::new());
    };
    let committed = repo.tree_at(Some(head))?;
    // A folder may linger on disk for the sake of ignored files.
    let is_there = |path: &RepoPath| {
        let on_disk = project.tree.kind(path).ok().flatten();
        committed.exists(path) || on_disk.is_some_and(|kind| kind != FileKind::Folder)
    };
    let missing = Vec::from_iter(project.missing_paths(is_there));
    if missing.is_empty() {
        return Ok(Vec::new());
    }
    let deletions = repo.deletions(&missing)?;
    let mut last: BTreeMap<RepoPath, &Deletion> = BTreeMap::new();
    for deletion in &deletions {
        for path in deletion.path.ancestors() {
            last.entry(path).or_insert(deletion);
        }
    }
    let gone: Vec<_> = missing
        .into_iter()
        .filter(|path| last.contains_key(path))
        .collect();
    let mut ignored = BTreeMap::new();
    let mut found = Vec::new();
    for mention in project.mentions(&gone) {
        let deletion = last[&mention.path];
        if mention.leads_to(project.tree, is_there)
            || !was_written_by(project, repo, &mention, deletion.parent)?
        {
            continue;
        }
        let asked = dead_path::as_git_sees(&mention.path, &repo.tree_at(Some(deletion.parent))?);
        let is_ignored = ignored
            .entry(asked)
            .or_insert_with_key(|path| repo.would_ignore(path));
        let is_refilled =
            project.tree.exists(&mention.path) && !repo.files(&mention.path)?.is_empty();
        if !*is_ignored && !is_refilled {
            let fate = format!("went away in {}", deletion.commit.short());
            found.push(dead_path::finding(&mention, &fate));
        }
    }
    Ok(found)
}

/// Whether a commit had the line already. Only a file that has moved since needs git's blame.
fn was_written_by(project: &Project, repo: &Repo, mention: &Mention, commit: Id) -> Result<bool> {
    let then = repo.tree_at(Some(commit))?;
    if then.kind(&mention.file)? == Some(FileKind::File) {
        return Ok(project.has_line(&then, &mention.file, mention));
    }
    let blame = repo.blame(&mention.file, mention.line)?;
    Ok(blame.is_some_and(|blame| project.has_line(&then, &blame.path, mention)))
}
