//! How much of one file's change the new entries log, by their fingerprints.

use std::collections::BTreeMap;

use hcl_base::error::Result;
use hcl_base::tree::{RepoPath, Tree};

use super::Coverage;
use super::commits::{Steps, content};
use super::contribution::Contribution;
use crate::entry::{EntryId, Fingerprint};
use crate::git::{ChangeKind, Id};

/// The part of one file's change that no entry logs.
#[derive(Debug, Clone)]
pub struct Pending {
    pub path: RepoPath,
    pub fingerprint: Fingerprint,
    /// The commit that has the file as it was.
    pub before: Option<Id>,
    /// The commit that has it as it became; `None` for the tree being looked at.
    pub after: Option<Id>,
    /// The commits that hold the change, newest first, as far as that can be told.
    pub commits: Vec<Id>,
    /// Nothing of it is outside those commits.
    pub is_committed: bool,
    /// A new entry lists the file, and it has changed again.
    pub is_listed: bool,
    /// It is back to what the base has.
    pub is_undone: bool,
    pub is_untracked: bool,
    /// The commits since `before` that need no entry: they say so, or one with no snippets logs
    /// them.
    pub(super) exempt: Vec<Id>,
    /// Those of them that no entry logs.
    pub(super) excused: Vec<Id>,
}

/// What an entry can be written for.
#[derive(Default)]
pub struct PendingFiles {
    /// By stored path.
    pub files: BTreeMap<String, Pending>,
    /// The entry that was left out of the account, because it is being written again.
    pub(super) without: Option<EntryId>,
}

impl PendingFiles {
    /// Whether all of a file's change is for entries to quote, since no commit of it is excused.
    pub fn has_no_excuse(&self, file: &str) -> bool {
        self.files
            .get(file)
            .is_some_and(|pending| pending.exempt.is_empty())
    }
}

pub(super) struct Counting<'c, 'a> {
    pub contributions: Vec<&'c Contribution<'a>>,
    since: usize,
    is_listed: bool,
}

pub(super) struct Account {
    pub pending: Pending,
    /// Otherwise the fingerprints agree, and only a look at its text can tell.
    pub is_surely_unlogged: bool,
}

/// The contributions to a file that count by their fingerprints, and the position of the commit that
/// they count from. An entry without fingerprints covers all up to its own commit. `None` where
/// that is all there is.
pub(super) fn counted<'c, 'a>(
    coverage: &'c Coverage<'a>,
    file: &str,
    without: Option<&EntryId>,
) -> Option<Counting<'c, 'a>> {
    let mut contributions = coverage.contributions_for(file);
    contributions.retain(|contribution| Some(&contribution.head.id) != without);
    let is_listed = !contributions.is_empty();
    let mut since = coverage.commits.len();
    for contribution in contributions
        .iter()
        .filter(|contribution| !contribution.has_fingerprints())
    {
        since = since.min(coverage.added_at(&contribution.head.id)?);
    }
    contributions.retain(|contribution| {
        coverage
            .added_at(&contribution.head.id)
            .is_none_or(|at| at < since)
    });
    Some(Counting {
        contributions,
        since,
        is_listed,
    })
}

pub(super) fn account(
    coverage: &Coverage,
    file: &str,
    without: Option<&EntryId>,
    void_excuses: &[Id],
    [base, head]: [&dyn Tree; 2],
) -> Result<Option<Account>> {
    if coverage.passed_over.contains(file) {
        return Ok(None);
    }
    let Some(path) = coverage.project.layout.resolve(file) else {
        return Ok(None);
    };
    let Some(counted) = counted(coverage, file, without) else {
        return Ok(None);
    };
    let positions = coverage.commits_of.get(file).into_iter().flatten();
    let positions: Vec<_> = positions.filter(|at| **at < counted.since).collect();
    let commits = positions.iter().map(|at| &coverage.commits[**at]);
    let mut steps = Steps::of(coverage.repo, commits, &path, file);
    for step in &mut steps.all {
        step.is_excused &= !step.commit.is_some_and(|id| void_excuses.contains(&id));
    }
    let now = content(coverage.project.tree, &path);
    // What a merge brings is among the commits already.
    if !coverage.is_merging {
        steps.add_uncommitted(&content(head, &path), &now);
    }

    let start = coverage.commits.get(counted.since).map(|commit| commit.id);
    let then = match start {
        Some(_) if steps.all.is_empty() => return Ok(None),
        Some(start) => content(&coverage.repo.tree_at(Some(start))?, &path),
        None => content(base, &path),
    };
    let mut fingerprint = Fingerprint::of(&now) - Fingerprint::of(&then);
    let logged = distinct(&counted.contributions, file).map(|entry| entry.fingerprint(file));
    fingerprint = fingerprint - logged.sum();
    let mut exempt = Vec::new();
    let mut excused = Vec::new();
    let mut open = Vec::new();
    for (at, step) in steps.all.iter().enumerate() {
        let owner = counted.contributions.iter().find(|contribution| {
            let added_in = coverage
                .added_at(&contribution.head.id)
                .map(|at| coverage.commits[at].id);
            steps.belongs(at, contribution.head, added_in == step.commit)
        });
        let is_quoted =
            |contribution: &Contribution| !contribution.edits(&coverage.project, file).is_empty();
        if step.is_excused || owner.is_some_and(|contribution| !is_quoted(contribution)) {
            exempt.extend(step.commit);
        }
        match owner {
            None if step.is_excused => {
                fingerprint = fingerprint - steps.fingerprint(at);
                excused.extend(step.commit);
            }
            None => open.push(at),
            Some(_) => {}
        }
    }

    let change = coverage.changed.get(file);
    let is_surely_unlogged = if counted.is_listed {
        !fingerprint.is_zero() && (change.is_some() || !positions.is_empty())
    } else {
        let is_all_excused = open.is_empty() && !steps.all.is_empty() && fingerprint.is_zero();
        if change.is_none() || is_all_excused {
            return Ok(None);
        }
        true
    };
    let commits: Vec<_> = open.iter().filter_map(|at| steps.all[*at].commit).collect();
    let in_open_steps: Fingerprint = open.iter().map(|at| steps.fingerprint(*at)).sum();
    let pending = Pending {
        path,
        fingerprint,
        before: start.or(coverage.base),
        after: None,
        is_committed: !open.is_empty()
            && commits.len() == open.len()
            && in_open_steps == fingerprint,
        commits,
        is_listed: counted.is_listed,
        is_undone: change.is_none(),
        is_untracked: change.is_some_and(|change| change.kind == ChangeKind::Untracked),
        exempt,
        excused,
    };
    Ok(Some(Account {
        pending,
        is_surely_unlogged,
    }))
}

/// The commit of the branch that has a file just as its entries log it.
pub(super) fn commit_as_logged(
    coverage: &Coverage,
    file: &str,
    pending: &Pending,
) -> Result<Option<Id>> {
    const MOST_TRIED: usize = 16;
    let of = |tree: &dyn Tree| Fingerprint::of(&content(tree, &pending.path));
    let logged = of(coverage.project.tree) - pending.fingerprint;
    let positions = coverage.commits_of.get(file).into_iter().flatten();
    for at in positions.take(MOST_TRIED) {
        let commit = Some(coverage.commits[*at].id);
        if of(&coverage.repo.tree_at(commit)?) == logged {
            return Ok(commit);
        }
    }
    Ok(None)
}

/// Without the entries for a commit whose change to a file another one logs already.
pub(super) fn distinct<'c, 'a>(
    contributions: &[&'c Contribution<'a>],
    file: &str,
) -> impl Iterator<Item = &'c Contribution<'a>> {
    let is_repeat = move |position: usize| {
        let commit = &contributions[position].head.fields.commit;
        let fingerprint = contributions[position].fingerprint(file);
        let is_same_change = |earlier: &&Contribution| {
            let named = &earlier.head.fields.commit;
            earlier.fingerprint(file) == fingerprint && (named.is_none() || named == commit)
        };
        commit.is_some() && contributions[..position].iter().any(is_same_change)
    };
    let positions = (0..contributions.len()).filter(move |position| !is_repeat(*position));
    positions.map(|position| contributions[position])
}
