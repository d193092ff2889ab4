//! When the staging area takes the place of the work tree, as it does for `git commit`.

use std::collections::{BTreeMap, BTreeSet};

use hcl_base::error::Result;
use hcl_base::tree::{FileKind, Limit, Listed, RepoPath, Tree};

use super::commits::content;
use super::replay::{self, Line};
use super::text_diff::Reading;
use super::{Coverage, PendingFiles, pending, versions};
use crate::entry::pointer::same_text;
use crate::git::{Change, ChangeKind, StoredTree};

/// The staging area, but for some files and folders that are read from the disk.
pub struct StagedView<'a> {
    pub staged: &'a StoredTree<'a>,
    pub disk: &'a dyn Tree,
    pub from_disk: Vec<RepoPath>,
}

impl StagedView<'_> {
    fn is_from_disk(&self, path: &RepoPath) -> bool {
        let holds = |own: &RepoPath| own == path || path.strip(own).is_some();
        self.from_disk.iter().any(holds)
    }

    fn tree_of(&self, path: &RepoPath) -> &dyn Tree {
        if self.is_from_disk(path) {
            self.disk
        } else {
            self.staged
        }
    }

    /// The account of `work`, with this view in the place of its work tree.
    pub fn coverage<'c>(&'c self, work: &Coverage<'c>) -> Result<Coverage<'c>> {
        let mut changes = work.repo.staged_since(work.base)?;
        changes.retain(|change| !self.is_from_disk(&change.path));
        let on_disk = work.changed.values();
        changes.extend(on_disk.filter(|one| self.is_from_disk(&one.path)).cloned());
        let mut project = work.project;
        project.tree = self;
        let mut new: Vec<_> = project.log.entries().collect();
        new.retain(|head| work.is_new(&head.id));
        Coverage::new(project, work.repo, work.base, &changes, &new)
    }
}

impl Tree for StagedView<'_> {
    fn list(&self, folder: &RepoPath) -> Result<Vec<Listed>> {
        self.tree_of(folder).list(folder)
    }

    fn kind(&self, path: &RepoPath) -> Result<Option<FileKind>> {
        self.tree_of(path).kind(path)
    }

    fn link(&self, path: &RepoPath) -> Option<String> {
        self.tree_of(path).link(path)
    }

    fn read(&self, path: &RepoPath, limit: Limit) -> Result<Option<Vec<u8>>> {
        self.tree_of(path).read(path, limit)
    }
}

/// The watched files with a staged edit that no entry logs, by stored path.
pub fn unlogged_edits(work: &Coverage, view: &StagedView) -> Result<BTreeMap<String, RepoPath>> {
    let mut edits = own_edits(work, view.staged)?;
    if edits.is_empty() {
        return Ok(edits);
    }
    let staged = view.coverage(work)?;
    let in_staged = pending::among(&staged, |file| edits.contains_key(file), None)?;
    let in_work = pending::among(work, |file| edits.contains_key(file), None)?;
    let lagging = lagging(&staged, &in_staged, view.disk)?;
    edits.retain(|file, _| {
        let Some(pending) = in_staged.files.get(file) else {
            return false;
        };
        let is_logged_from_disk = !in_work.files.contains_key(file) || lagging.contains(file);
        !(pending.is_listed && is_logged_from_disk)
    });
    Ok(edits)
}

/// Git itself stages a rename, a deletion and what a merge brings, so those show no choice.
fn own_edits(work: &Coverage, staged: &StoredTree) -> Result<BTreeMap<String, RepoPath>> {
    let changes = staged.staged();
    let mut edits = BTreeMap::new();
    if changes.iter().any(|one| one.kind == ChangeKind::Unmerged) {
        return Ok(edits);
    }
    let blob_before = |change: &Change| change.before.map(|item| item.id);
    let deleted = changes.iter().filter(|one| one.kind == ChangeKind::Deleted);
    let deleted: BTreeSet<_> = deleted.filter_map(blob_before).collect();
    let merged = work.repo.merge_heads();
    for change in changes {
        let (Some(file), Some(item)) = (work.project.watched(&change.path), change.item) else {
            continue;
        };
        let is_same = blob_before(change) == Some(item.id);
        let is_renamed = change.kind == ChangeKind::Added && deleted.contains(&item.id);
        if is_same || is_renamed || work.project.mapping.of(&file).is_empty() {
            continue;
        }
        let mut is_merged = false;
        for commit in &merged {
            let theirs = work.repo.tree_at(Some(*commit))?.item(&change.path)?;
            is_merged |= theirs.map(|item| item.id) != blob_before(change);
        }
        if !is_merged {
            edits.insert(file, change.path.clone());
        }
    }
    Ok(edits)
}

/// The prompts whose staged text only lacks new lines that an entry took from the disk.
fn lagging(staged: &Coverage, changes: &PendingFiles, disk: &dyn Tree) -> Result<Vec<String>> {
    let head = staged.repo.tree_at(staged.head)?;
    let mut lagging = Vec::new();
    for (file, pending) in changes.files.iter().filter(|(_, one)| one.is_listed) {
        let reading = BTreeMap::from([(file.clone(), Reading::AsConfigured)]);
        let diffs = versions::unquoted(staged, changes, &reading)?;
        let hunks: Vec<_> = diffs.iter().flat_map(|diff| diff.hunks()).collect();
        let committed = text(&head, &pending.path);
        let on_disk = text(disk, &pending.path);
        let is_unstaged =
            |line: &Line| on_disk.contains(&line.text) && !committed.contains(&line.text);
        let lags =
            |hunk: &replay::Hunk| hunk.added.is_empty() && hunk.removed.iter().all(is_unstaged);
        if !hunks.is_empty() && hunks.iter().all(lags) {
            lagging.push(file.clone());
        }
    }
    Ok(lagging)
}

/// The changed files that are not on the disk as they are staged, by stored path.
pub fn unstaged(work: &Coverage, staged: &StoredTree) -> BTreeMap<String, RepoPath> {
    let mut files = BTreeMap::new();
    for Change { path, .. } in work.changed.values().chain(staged.staged()) {
        if let Some(file) = work.project.watched(path)
            && !same_text(&content(staged, path), &content(work.project.tree, path))
        {
            files.insert(file, path.clone());
        }
    }
    files
}

/// The number of the first staged line that an unstaged edit rewrites or removes.
pub fn rewritten_line(
    work: &Coverage,
    staged: &dyn Tree,
    path: &RepoPath,
) -> Result<Option<usize>> {
    let committed = Line::all(&text(&work.repo.tree_at(work.head)?, path));
    let staged = Line::all(&text(staged, path));
    let on_disk = Line::all(&text(work.project.tree, path));
    let staged_hunks = replay::hunks(&committed, &staged);
    let written = staged_hunks.iter().flat_map(|hunk| hunk.added);
    let written: BTreeSet<_> = written.map(|line| line.number).collect();
    let unstaged_hunks = replay::hunks(&staged, &on_disk);
    let removed = unstaged_hunks.iter().flat_map(|hunk| hunk.removed);
    let mut numbers = removed.map(|line| line.number);
    Ok(numbers.find(|number| written.contains(number)))
}

/// What is no text has no lines.
fn text(tree: &dyn Tree, path: &RepoPath) -> String {
    let read = tree.text(path, Limit::TEXT);
    read.ok().flatten().unwrap_or_default()
}
