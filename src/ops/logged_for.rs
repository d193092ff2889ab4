//! The entries that were logged with or for a commit, also where a merge, a rebase or a slip has parted them.

use std::collections::{HashMap, HashSet};

use super::Workspace;
use crate::changelog::{Log, read_entry};
use crate::entry::{EntryId, Head};
use crate::error::Result;
use crate::git::{ChangeKind, Id, Repo};
use crate::text;
use crate::tree::RepoPath;

/// Of the entries that came after a commit, this many are searched for a broken link. Each costs a walk through history.
const NEAREST: usize = 8;

/// Those of `heads` that belong to `commit`, which changed `path`. Without a commit, the uncommitted ones.
pub fn entries(
    workspace: &Workspace,
    log: &Log,
    heads: &[&Head],
    commit: Option<Id>,
    path: &RepoPath,
) -> Result<HashSet<EntryId>> {
    let (repo, added) = (
        workspace.repo()?,
        workspace.gate(workspace.config()?)?.commits()?,
    );
    let is_linked = |head: &Head| {
        added.get(&head.id).copied() == commit
            || (commit.is_some() && named(repo, head).contains(&commit))
    };
    let linked = heads.iter().filter(|head| {
        log.wordings(head)
            .filter(|wording| log.logged_files(wording).next().is_some())
            .any(is_linked)
    });
    let mut found: HashSet<_> = linked.map(|head| head.id.clone()).collect();
    let Some((commit, tip)) = commit.zip(repo.head()?).filter(|_| found.is_empty()) else {
        return Ok(found);
    };

    let distances: HashMap<_, _> = repo
        .commits_after(commit, tip, false)?
        .into_iter()
        .rev()
        .zip(0..)
        .collect();
    let later = heads.iter().filter_map(|head| {
        let first = log.first_wording(head);
        let added = *added.get(&first.id)?;
        Some((distances.get(&added)?, added, first, &head.id))
    });
    let mut later: Vec<_> = later.collect();
    later.sort_by_key(|(distance, ..)| **distance);
    for (_, added, first, id) in later.into_iter().take(NEAREST) {
        let belongs = match repo.tree_and_parents(added)?.1.len() {
            2.. => was_renumbered(workspace, first, commit)?,
            _ => was_rebased(repo, first, added, commit, path)?,
        };
        found.extend(belongs.then(|| id.clone()));
    }
    for head in heads {
        let first = log.first_wording(head);
        if first.fields.commit.is_none()
            && first.fields.commits.is_empty()
            && let Some(own) = added.get(&first.id)
            && was_left_behind(workspace, *own, commit, path)?
        {
            found.insert(head.id.clone());
        }
    }
    Ok(found)
}

/// The commits that an entry names by hash; `None` for one that this clone does not have.
fn named(repo: &Repo, head: &Head) -> Vec<Option<Id>> {
    head.fields
        .commit
        .iter()
        .chain(&head.fields.commits)
        .filter(|written| text::is_hash(written))
        .map(|hash| repo.find_hash(hash))
        .collect()
}

/// Whether an entry got a commit of its own right beside `commit`, as when `git commit -a` leaves it behind. Between
/// two commits that changed the file, it belongs to the first, unless that has an entry.
fn was_left_behind(workspace: &Workspace, added: Id, commit: Id, path: &RepoPath) -> Result<bool> {
    let repo = workspace.repo()?;
    let paths = |commit| {
        repo.commit(commit).map(|commit| {
            commit
                .changes
                .into_iter()
                .map(|change| change.path)
                .collect::<Vec<_>>()
        })
    };
    let is_log = |path: &RepoPath| workspace.layout.owns(path);
    let previous = repo.first_parent(added)?;
    if previous != Some(commit) {
        if repo.first_parent(commit)? != Some(added) {
            return Ok(false);
        }
        let earlier = previous.map(paths).transpose()?.unwrap_or_default();
        if earlier.contains(path) && !earlier.iter().any(is_log) {
            return Ok(false);
        }
    }
    Ok(paths(added)?.iter().all(is_log))
}

/// Whether `commit` added the entry under another id.
fn was_renumbered(workspace: &Workspace, head: &Head, commit: Id) -> Result<bool> {
    let (repo, layout) = (workspace.repo()?, &workspace.layout);
    let (tree, changes) = (repo.tree_at(Some(commit))?, repo.commit(commit)?.changes);
    let new = changes
        .iter()
        .filter(|change| change.kind == ChangeKind::Added && layout.owns(&change.path));
    let mut new = new.filter_map(|change| {
        read_entry(&tree, layout, &EntryId::of_file(change.path.name())?).ok()
    });
    Ok(new.any(|entry| (entry.head.date, &entry.head.title) == (head.date, &head.title)))
}

/// Whether `commit` is what a rebase made of one that the entry names. Such commits are the last to change the file
/// before the entry, and keep their messages. After a squash, the entry's own commit has taken their place.
fn was_rebased(repo: &Repo, head: &Head, added: Id, commit: Id, path: &RepoPath) -> Result<bool> {
    let mut gone = named(repo, head);
    gone.retain(|named| named.is_none_or(|named| !repo.contains(added, named).unwrap_or(false)));
    if gone.is_empty() || !repo.contains(added, commit)? {
        return Ok(false);
    }
    let between = repo.log(Some(commit), added, path)?;
    let became_it = |old: &Option<Id>| {
        old.map_or(between.is_empty(), |old| {
            repo.message(old).ok() == repo.message(commit).ok()
        })
    };
    Ok(between.len() < gone.len()
        && between.iter().all(|other| other.id != added)
        && gone.iter().any(became_it))
}
