//! A fix that is committed already, and that the base holds: one made on the trunk, or named by its
//! commit.

use std::collections::BTreeSet;

use hcl_base::error::Result;
use hcl_prompt::extract;

use super::commits::{Steps, is_excused};
use super::{Coverage, Pending, PendingFiles, logs_a_change, pending};
use crate::changelog::own;
use crate::entry::{Component, EntryId};
use crate::git::{ChangeKind, Commit};

/// A repository's first commit is taken for a fix only while it is about as small as one.
const LARGEST_FIRST_COMMIT: usize = 20;
/// A fix is often followed by a commit or two for its test and its docs.
pub(super) const RECENT_COMMITS: usize = 4;

/// What an author has said of the change that they want to log.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    Files(&'a [String]),
    Component(&'a Component),
    Anything,
}

/// Uncommitted changes and the branch's; else the last commits'.
pub fn for_entry(
    coverage: &Coverage,
    wanted: Wanted,
    without: Option<&EntryId>,
) -> Result<PendingFiles> {
    let mapping = coverage.project.mapping;
    let changes = pending::all(coverage, without)?;
    let is_wanted = |file: &str| match wanted {
        Wanted::Files(files) => files.iter().any(|own| own == file),
        Wanted::Component(component) => mapping.of(file).contains(&component),
        Wanted::Anything => mapping.is_beside_evals(file),
    };
    if changes.files.keys().any(|file| is_wanted(file)) || !coverage.commits.is_empty() {
        return Ok(changes);
    }
    // Tests, results and stray files other than code are no reason to overlook a fix that was
    // just committed.
    let is_work = |(file, pending): (&String, &Pending)| {
        (!pending.is_untracked || extract::is_code(file)) && !mapping.is_neutral(file)
    };
    let has_logged_work = coverage
        .changed
        .keys()
        .any(|file| !changes.files.contains_key(file));
    let is_at_work = has_logged_work || changes.files.iter().any(is_work);
    if is_at_work && matches!(wanted, Wanted::Anything) {
        return Ok(changes);
    }
    let is_idle = changes.files.is_empty();
    match last_commits(coverage, RECENT_COMMITS, &is_wanted, without)? {
        Some(fix) if is_idle || fix.files.values().all(|file| file.before.is_some()) => Ok(fix),
        _ if is_idle && !has_logged_work && matches!(wanted, Wanted::Anything) => {
            Ok(last_commits(coverage, 1, &|_| true, without)?.unwrap_or_default())
        }
        _ => Ok(changes),
    }
}

/// What no entry logs of the newest of the last few commits that has a wanted file. The search ends
/// at a commit that is accounted for: what lies behind that is some other change.
pub(super) fn last_commits(
    coverage: &Coverage,
    most: usize,
    is_wanted: &dyn Fn(&str) -> bool,
    without: Option<&EntryId>,
) -> Result<Option<PendingFiles>> {
    let mut commits = Vec::new();
    let mut next = coverage.head;
    while let Some(id) = next.filter(|_| commits.len() < most) {
        let commit = coverage.repo.commit(id)?;
        next = coverage.repo.first_parent(id)?;
        let is_small_start = commits.is_empty() && commit.changes.len() <= LARGEST_FIRST_COMMIT;
        if is_excused(&commit.message) || (next.is_none() && !is_small_start) {
            break;
        }
        commits.push(commit);
        let commit = &commits[commits.len() - 1];
        let logged = logged_in_last(coverage, &commits, without)?;
        let found = of_commit(coverage, commit, &logged)?;
        if found.files.keys().any(|file| is_wanted(file)) {
            return Ok(Some(found));
        }
        let config = coverage.project.layout.config();
        if !logged.is_empty() || commit.changes.iter().any(|change| change.path == config) {
            break;
        }
    }
    Ok(None)
}

/// What one commit changed and no entry logs. Where entries log all of it, the author means to
/// log it again. Of a commit that this clone does not have, nothing is known.
pub fn of_hash(coverage: &Coverage, hash: &str, without: Option<&EntryId>) -> Result<PendingFiles> {
    let Some(id) = coverage.repo.find_hash(hash) else {
        return Ok(PendingFiles::default());
    };
    let commits = [coverage.repo.commit(id)?];
    let mut logged = logged_in_last(coverage, &commits, without)?;
    let changed = commits[0].changes.iter();
    let mut changed = changed.filter_map(|change| coverage.project.watched(&change.path));
    if !changed.any(|file| !logged.contains(&file) && !coverage.project.mapping.is_neutral(&file)) {
        logged.clear();
    }
    of_commit(coverage, &commits[0], &logged)
}

/// The files whose change in the last of `commits` some entry logs.
fn logged_in_last(
    coverage: &Coverage,
    commits: &[Commit],
    without: Option<&EntryId>,
) -> Result<BTreeSet<String>> {
    let mut logged = BTreeSet::new();
    let Some(commit) = commits.last() else {
        return Ok(logged);
    };
    let layout = coverage.project.layout;
    let added = commit.changes.iter();
    let added: Vec<_> = added
        .filter(|change| change.kind == ChangeKind::Added && layout.owns(&change.path))
        .filter_map(|change| EntryId::of_file(change.path.name()))
        .collect();
    for change in &commit.changes {
        let Some(file) = coverage.project.watched(&change.path) else {
            continue;
        };
        let mut steps = Steps::of(coverage.repo, commits, &change.path, &file);
        let at = steps.all.len() - 1;
        // An entry that came with this commit may be a late one, for an earlier change to the file.
        let listing = coverage.project.log.listing(&file);
        if listing.iter().any(|head| added.contains(&head.id)) {
            steps.add_before(commit.id, &change.path)?;
        }
        let mut listing = listing.into_iter().rev();
        let is_logged = listing.any(|head| {
            // One that is not committed, and has no fingerprints, may well be for the last
            // commit.
            let is_loose = coverage.is_new(&head.id) && head.fields.covers.is_empty();
            let is_own = head.fields.corrects.is_none() && (is_loose || added.contains(&head.id));
            Some(&head.id) != without
                && logs_a_change(head.kind, head.status)
                && steps.belongs(at, head, is_own)
        });
        if is_logged {
            logged.insert(file);
        }
    }
    Ok(logged)
}

fn of_commit(
    coverage: &Coverage,
    commit: &Commit,
    logged: &BTreeSet<String>,
) -> Result<PendingFiles> {
    let mut changes = PendingFiles::default();
    let before = coverage.repo.first_parent(commit.id)?;
    let old_tree = coverage.repo.tree_at(before)?;
    let new_tree = coverage.repo.tree_at(Some(commit.id))?;
    for change in &commit.changes {
        let file = coverage.project.watched(&change.path);
        let Some(file) = file.filter(|file| !logged.contains(file)) else {
            continue;
        };
        if own::is_only_setup(&change.path, &old_tree, &new_tree) {
            continue;
        }
        let fingerprint = Steps::of(coverage.repo, [commit], &change.path, &file).fingerprint(0);
        let pending = Pending {
            path: change.path.clone(),
            fingerprint,
            before,
            after: Some(commit.id),
            commits: vec![commit.id],
            is_committed: true,
            is_listed: false,
            is_undone: false,
            is_untracked: false,
            exempt: Vec::new(),
            excused: Vec::new(),
        };
        changes.files.insert(file, pending);
    }
    Ok(changes)
}
