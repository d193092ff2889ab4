//! What has changed and is not logged yet, so that nobody has to type what git knows.

use std::collections::{BTreeMap, BTreeSet};

use hcl_base::error::Result;

use super::Coverage;
use super::account::{PendingFiles, account};
use super::text_diff::Reading;
use super::versions::unquoted;
use super::words::flatten;
use super::{replay, settings};
use crate::entry::{EntryId, snippet};
use crate::git::Id;

/// Every file with a change since the base that no entry logs, `without` aside.
pub fn all(coverage: &Coverage, without: Option<&EntryId>) -> Result<PendingFiles> {
    among(coverage, |_| true, without)
}

/// As [`all`], as if some commits did not say that they need no entry.
pub fn despite(coverage: &Coverage, excuses: &[Id]) -> Result<PendingFiles> {
    find(coverage, |_| true, None, excuses)
}

pub(super) fn among(
    coverage: &Coverage,
    is_wanted: impl Fn(&str) -> bool,
    without: Option<&EntryId>,
) -> Result<PendingFiles> {
    find(coverage, is_wanted, without, &[])
}

fn find(
    coverage: &Coverage,
    is_wanted: impl Fn(&str) -> bool,
    without: Option<&EntryId>,
    void_excuses: &[Id],
) -> Result<PendingFiles> {
    // A change that was logged and then taken back differs from the log, if not from the base.
    let listed = coverage.contributions_of.keys().copied();
    let files: BTreeSet<_> = coverage
        .changed
        .keys()
        .map(String::as_str)
        .chain(listed)
        .collect();
    let trees = [
        coverage.repo.tree_at(coverage.base)?,
        coverage.repo.tree_at(coverage.head)?,
    ];
    let mut changes = PendingFiles {
        files: BTreeMap::new(),
        without: without.cloned(),
    };
    let mut doubtful = BTreeMap::new();
    for file in files.into_iter().filter(|file| is_wanted(file)) {
        if let Some(account) = account(
            coverage,
            file,
            without,
            void_excuses,
            [&trees[0], &trees[1]],
        )? {
            if !account.is_surely_unlogged {
                doubtful.insert(file.to_owned(), Reading::AsConfigured);
            }
            changes.files.insert(file.to_owned(), account.pending);
        }
    }
    // Fingerprints show neither a reordering nor a line that an entry lists and does not quote.
    for diff in unquoted(coverage, &changes, &doubtful)? {
        let pending = changes.files.get(&diff.file);
        let is_seen = pending.is_some_and(|pending| pending.fingerprint.is_zero())
            && is_quoted_by_hcl(coverage, &diff.file, without);
        let hunks = replay::rewordings(&diff.before, &diff.after);
        // An earlier release may have had another idea of prompt text, but it saw this very change.
        let is_unlogged = if is_seen {
            replay::moved_lines(&hunks).next().is_some()
        } else {
            !hunks.is_empty()
        };
        if is_unlogged {
            doubtful.remove(&diff.file);
        }
    }
    for file in doubtful.keys() {
        // Nor do they show that a line has moved from `deny` to `allow`.
        let is_unlogged = coverage.project.is_all_settings(file)
            && settings::are_unlogged(coverage, &changes, file)?;
        if !is_unlogged {
            changes.files.remove(file);
        }
    }
    Ok(changes)
}

/// Whether the new entries quote of a file just what `hcl` took, and that is still true.
fn is_quoted_by_hcl(coverage: &Coverage, file: &str, without: Option<&EntryId>) -> bool {
    let project = &coverage.project;
    let mut edits = Vec::new();
    let mut words = Vec::new();
    for contribution in coverage.contributions_for(file) {
        if Some(&contribution.head.id) == without {
            continue;
        }
        let own = contribution.edits(project, file);
        match contribution
            .head
            .fields
            .covers
            .get(file)
            .map(|cover| cover.quoted)
        {
            Some(None) if own.is_empty() => {}
            Some(Some(quoted)) if !own.is_empty() => {
                words.extend(project.words_for(project.tree, &own, file, quoted));
            }
            _ => return false,
        }
        edits.extend(own);
    }
    let replaced: BTreeSet<_> = edits
        .iter()
        .flat_map(|edit| snippet::lines(&edit.before))
        .collect();
    let stands = |line: &str| words.iter().any(|words| words.contains(&flatten(line)));
    let mut written = edits.iter().flat_map(|edit| snippet::lines(&edit.after));
    written.all(|line| replaced.contains(line) || stands(line))
}
