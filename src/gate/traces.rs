//! A trace is frozen as it was when the first entry that cites it was committed. Where two branches
//! each did that under one name, both texts must be kept.

use std::collections::HashMap;

use super::history::History;
use super::ledger::{Ledger, Record, Standing, key_of};
use super::{Fault, State};
use crate::changelog::Layout;
use crate::entry::Head;
use crate::entry::pointer::same_text;
use crate::error::Result;
use crate::git::Id;
use crate::tree::{FileKind, Limit};

pub fn faults<'a>(
    history: &History,
    ledger: &Ledger,
    protected: &Ledger,
    state: State,
    entries: impl Iterator<Item = &'a Head>,
    is_touched: impl Fn(&str) -> bool,
) -> Result<Vec<Fault>> {
    let layout = Layout::at(&history.homes[0]);
    let mut cited: HashMap<String, Vec<&Record>> = HashMap::new();
    for head in entries {
        for path in head
            .fields
            .trace_refs
            .iter()
            .filter_map(|name| layout.trace(name))
        {
            let key = path.seen_from(&layout.folder());
            if is_touched(&key)
                && ledger
                    .get(&key)
                    .is_none_or(|trace| trace.standing != Standing::Intact)
            {
                cited
                    .entry(key)
                    .or_default()
                    .extend(ledger.get(&key_of(&head.id)));
            }
        }
    }
    let mut faults = Vec::new();
    for (key, mut entries) in cited {
        entries.sort_by_key(|entry| entry.order);
        let commits: Vec<_> = entries.iter().filter_map(|entry| entry.added_in).collect();
        let record = ledger
            .get(&key)
            .filter(|trace| trace.added_in.is_some() && !commits.is_empty());
        let versions = versions(history, &key, &commits)?;
        // Of several, the trunk's keeps the name.
        let held = [protected, ledger]
            .into_iter()
            .filter_map(|ledger| ledger.get(&key)?.current);
        let mut candidates = held
            .filter(|blob| versions.contains(blob))
            .chain(versions.first().copied());
        // The trace may have been committed after its entry.
        let Some(frozen) = candidates.next().or(record.map(|trace| trace.original)) else {
            continue;
        };
        let original = history.repo.blob(frozen)?;
        let mut wanted = vec![(key.clone(), frozen, original.clone())];
        for blob in versions {
            let text = history.repo.blob(blob)?;
            wanted.extend(
                (!same_text(&text, &original)).then(|| (displaced(&key, blob), blob, text)),
            );
        }
        for (name, blob, text) in wanted {
            if ledger
                .get(&name)
                .is_some_and(|trace| trace.current == Some(blob))
            {
                continue;
            }
            let path = layout.folder().child(&name);
            let is_kept = || -> Result<bool> {
                Ok(state
                    .tree()
                    .read(&path, Limit::EVIDENCE)?
                    .is_some_and(|now| same_text(&now, &text))
                    || (!state.is_staged() && history.repo.id_when_added(&path)? == Some(blob)))
            };
            let standing = match state.tree().kind(&path)? {
                Some(FileKind::File) if is_kept()? => continue,
                Some(FileKind::File) => Standing::Edited,
                _ => Standing::Removed,
            };
            let mut fault = Fault::new(name, standing, text, record.and_then(|trace| trace.blame));
            (fault.trace, fault.displaced) = (Some(blob), blob != frozen);
            faults.push(fault);
        }
    }
    Ok(faults)
}

/// The trace as the first of these commits had it, and as the first on each other branch did.
fn versions(history: &History, key: &str, commits: &[Id]) -> Result<Vec<Id>> {
    let (mut firsts, mut blobs) = (Vec::new(), Vec::new());
    'commits: for commit in commits {
        let tree = history.repo.tree_at(Some(*commit))?;
        let items = history
            .homes
            .iter()
            .map(|home| tree.item(&Layout::at(home).folder().child(key)));
        let Some(blob) = items
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .find_map(|item| item?.file())
        else {
            continue;
        };
        if !blobs.contains(&blob) {
            for first in &firsts {
                if history.repo.contains(*commit, *first)? {
                    continue 'commits;
                }
            }
            blobs.push(blob);
        }
        firsts.push(*commit);
    }
    Ok(blobs)
}

/// The name for a trace that lost its own in a merge.
pub fn displaced(name: &str, blob: Id) -> String {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "txt"));
    format!("{stem}-{}.{extension}", blob.short())
}
