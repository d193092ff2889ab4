//! What git shows that an entry could log, whether it is new or a new wording.

use std::collections::BTreeMap;

use hcl_base::error::Result;
use hcl_base::text;

use super::Draft;
use crate::coverage::text_diff::Reading;
use crate::coverage::{
    self, Coverage, PendingFiles, Wanted, pending, recent, rewrites, stale, versions,
};
use crate::entry::{Component, Fields, Head};

/// How an entry comes by its change.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Taking {
    /// It logs none, or keeps what its earlier wording logged.
    #[default]
    Nothing,
    /// All of it comes from git.
    Whole,
    /// What no entry logs is added to what its earlier wording logged.
    More,
}

/// Whether the fields name a file, or a folder above it.
pub(super) fn lists(fields: &Fields, file: &str) -> bool {
    fields.files().any(|listed| holds(listed, file))
}

pub(super) fn holds(listed: &str, file: &str) -> bool {
    let rest = file.strip_prefix(listed.trim_end_matches('/'));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// What git shows that this draft could log. `old` is its earlier wording.
pub(super) fn unlogged(
    draft: &Draft,
    old: Option<&Head>,
    coverage: &Coverage,
) -> Result<(Taking, PendingFiles)> {
    let fields = &draft.fields;
    let nothing = Ok((Taking::Nothing, PendingFiles::default()));
    let without = draft.revises.as_ref();
    let is_copied = old.is_some_and(|old| old.fields.commit == fields.commit);
    if let Some(hash) = &fields.commit
        && text::is_hash(hash)
        && !is_copied
    {
        return Ok((Taking::Whole, recent::of_hash(coverage, hash, without)?));
    }
    if let Some(old) = old {
        let is_new = coverage.is_new(&old.id);
        let did_log = coverage::logs_a_change(old.kind, old.status);
        let does_log = coverage::logs_a_change(draft.kind(), draft.status());
        if coverage::is_taken_back(coverage.project.log, old, draft.status())
            || (!does_log && (did_log || !is_new))
            || (is_new && coverage.holds_commits_of(old))
        {
            return nothing;
        }
        // An entry without fingerprints does not say what it logged, so there is nothing to add to.
        let is_unrecorded = !coverage.has_landed(old) && old.fields.covers.is_empty();
        if did_log && !is_unrecorded {
            return Ok((Taking::More, since(draft, old, coverage)?));
        }
    }
    let wanted = match &fields.component {
        _ if !fields.files_changed.is_empty() => Wanted::Files(&fields.files_changed),
        // No glob says where a model is named.
        None | Some(Component::Model) => Wanted::Anything,
        Some(component) => Wanted::Component(component),
    };
    Ok((Taking::Whole, recent::for_entry(coverage, wanted, without)?))
}

/// What has changed since an earlier wording. Once that has landed its change is history, and other
/// work on its files is none of its business: only a rewrite of the very text that it quotes is,
/// and a file that the author now adds.
fn since(draft: &Draft, old: &Head, coverage: &Coverage) -> Result<PendingFiles> {
    let mut changes = pending::despite(coverage, &stale::excuses_behind(coverage, old)?)?;
    if !coverage.has_landed(old) {
        return Ok(changes);
    }
    let quoted = draft.taken.snippets.iter();
    let quoted = quoted.map(|snippet| (snippet.place.file.clone(), Reading::AsConfigured));
    let mut quoted: BTreeMap<_, _> = quoted.collect();
    quoted.retain(|file, _| changes.files.contains_key(file));
    let mut rewritten = Vec::new();
    for diff in versions::unquoted(coverage, &changes, &quoted)? {
        if rewrites(&diff.snippets(), &draft.taken.snippets) {
            rewritten.push(diff.file);
        }
    }
    let is_added = |file: &str| lists(&draft.fields, file) && !lists(&old.fields, file);
    changes
        .files
        .retain(|file, _| rewritten.contains(file) || is_added(file));
    Ok(changes)
}
