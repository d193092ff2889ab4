//! The state being checked, as a listing of blobs.

use std::collections::HashMap;

use rayon::prelude::*;

use super::history::key;
use super::ledger::{Blobs, ENTRIES, Key, Ledger, TRACES};
use crate::changelog::Layout;
use crate::error::Result;
use crate::git::{Id, StoredTree};
use crate::tree::{FileKind, Limit, Tree, WorkTree};

#[derive(Clone, Copy)]
pub enum State<'a> {
    Work(&'a WorkTree),
    Staged(&'a StoredTree<'a>),
}

impl<'a> State<'a> {
    pub fn tree(self) -> &'a dyn Tree {
        match self {
            Self::Work(tree) => tree,
            Self::Staged(tree) => tree,
        }
    }

    pub fn is_staged(self) -> bool {
        matches!(self, Self::Staged(_))
    }

    /// Every file is read and hashed: a verdict does not rest on timestamps. Entries that `known` does not hold as
    /// they are go into `blobs`.
    pub(super) fn files(
        self,
        layout: &Layout,
        known: &Ledger,
        blobs: &mut Blobs,
    ) -> Result<HashMap<Key, Id>> {
        let tree = match self {
            Self::Staged(tree) => return stored_files(tree, layout),
            Self::Work(tree) => tree,
        };
        let (hasher, mut files) = (blobs.repo.hasher(), HashMap::new());
        for folder in [ENTRIES, TRACES] {
            let listed = tree.list(&layout.folder().child(folder))?;
            let keys = listed
                .iter()
                .filter(|file| file.kind == FileKind::File)
                .filter_map(|file| key(folder, &file.name));
            let held = keys
                .map(|key| (known.get(&key).and_then(|record| record.current), key))
                .collect::<Vec<_>>();
            let read = held.into_par_iter().with_min_len(32).map(|(held, key)| {
                let path = layout.folder().child(&key);
                let file = tree.absolute(&path);
                let size = file.metadata().map_or(0, |file| file.len());
                if size > Limit::ENTRY.bytes() {
                    // Too large to be read, and if it is new, to be worth hashing.
                    let id = held
                        .filter(|_| size <= Limit::EVIDENCE.bytes())
                        .map(|_| hasher.file(&file))
                        .transpose()?;
                    return Ok((
                        key,
                        id.unwrap_or_default(),
                        (id != held || id.is_none()).then_some(None),
                    ));
                }
                let bytes = crate::tree::read_file(&file, path.as_str(), Limit::ENTRY)?;
                let id = hasher.bytes(&bytes)?;
                Ok((
                    key,
                    id,
                    (held != Some(id) && folder == ENTRIES).then_some(Some(bytes)),
                ))
            });
            for (key, id, loose) in read.collect::<Result<Vec<_>>>()? {
                blobs.loose.extend(loose.map(|bytes| (id, bytes)));
                files.insert(key, id);
            }
        }
        Ok(files)
    }
}

pub(super) fn stored_files(tree: &StoredTree, layout: &Layout) -> Result<HashMap<Key, Id>> {
    let mut files = HashMap::new();
    for folder in [ENTRIES, TRACES] {
        let items = tree.items(&layout.folder().child(folder))?;
        files.reserve(items.len());
        files.extend(
            items
                .iter()
                .filter_map(|(name, item)| key(folder, name).zip(item.file())),
        );
    }
    Ok(files)
}
