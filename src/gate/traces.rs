//! A trace is frozen as it was when the first entry that cites it was committed.

use std::collections::HashMap;

use super::history::History;
use super::ledger::{ENTRIES, Ledger, Record, Standing};
use super::{Fault, State};
use crate::changelog::Layout;
use crate::entry::Head;
use crate::entry::pointer::same_text;
use crate::error::Result;
use crate::tree::{FileKind, Limit};

pub fn faults<'a>(
    history: &History,
    ledger: &Ledger,
    state: State,
    entries: impl Iterator<Item = &'a Head>,
    is_touched: impl Fn(&str) -> bool,
) -> Result<Vec<Fault>> {
    let layout = Layout { home: history.homes[0].clone() };
    let mut cited: HashMap<String, Vec<&Record>> = HashMap::new();
    for head in entries {
        for path in head.fields.trace_refs.iter().filter_map(|name| layout.trace(name)) {
            let key = path.seen_from(&layout.folder());
            if is_touched(&key) && ledger.get(&key).is_none_or(|trace| trace.standing != Standing::Intact) {
                cited.entry(key).or_default().extend(ledger.get(&[ENTRIES, &head.id.file_name()].concat()));
            }
        }
    }
    let mut faults = Vec::new();
    for (key, mut entries) in cited {
        entries.sort_by_key(|entry| entry.order);
        let commits: Vec<_> = entries.iter().filter_map(|entry| entry.added_in).collect();
        let mut frozen = None;
        for (commit, home) in commits.iter().flat_map(|commit| history.homes.iter().map(move |home| (commit, home))) {
            frozen = history
                .repo
                .tree_at(Some(*commit))?
                .item(&Layout { home: home.clone() }.folder().child(&key))?
                .and_then(|item| item.file());
            if frozen.is_some() {
                break;
            }
        }
        // The trace may have been committed after its entry.
        let record = ledger.get(&key).filter(|trace| trace.added_in.is_some() && !commits.is_empty());
        let Some(frozen) = frozen.or(record.map(|trace| trace.original)) else { continue };
        if ledger.get(&key).is_some_and(|trace| trace.current == Some(frozen)) {
            continue;
        }
        let (path, original) = (layout.folder().child(&key), history.repo.blob(frozen)?);
        let standing = match state.tree().kind(&path)? {
            Some(FileKind::File)
                if state.tree().read(&path, Limit::EVIDENCE)?.is_some_and(|now| same_text(&now, &original)) =>
            {
                continue;
            }
            Some(FileKind::File) => Standing::Edited,
            _ => Standing::Removed,
        };
        faults.push(Fault::new(key, standing, original, record.and_then(|trace| trace.blame)));
    }
    Ok(faults)
}
