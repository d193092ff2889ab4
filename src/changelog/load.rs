//! The one loader. It reads only the files that its cache does not know, and decodes a cached entry only when asked.

use std::ops::Range;
use std::sync::OnceLock;

use chrono::Datelike;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Layout;
use crate::entry::{Entry, EntryId, Head, Phenotype, Problem};
use crate::error::{Error, Result};
use crate::tree::{Cache, FileKind, Limit, Listed, Tree, digest};

const CACHED: &str = "entries";

/// One file of `entries/`, with what is needed of every entry. One that cannot be read is a row too.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    stamp: Option<u64>,
    /// A hash of the file.
    pub digest: u64,
    pub(super) problem: Option<Box<Problem>>,
    day: i32,
    pub phenotype: Option<Phenotype>,
    pub(super) supersedes: Vec<EntryId>,
    /// Where its head is in [`Rows::encoded`].
    place: Range<usize>,
    #[serde(skip)]
    head: OnceLock<Box<Head>>,
}

impl Row {
    pub fn id(&self) -> &str {
        self.name.strip_suffix(".md").unwrap_or(&self.name)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Rows {
    /// The folder's own stamp, which changes when a file is added, removed or replaced.
    pub folder: Option<u64>,
    /// The unreadable files, then the entries, oldest first.
    pub rows: Vec<Row>,
    #[serde(with = "serde_bytes")]
    encoded: Vec<u8>,
}

impl Rows {
    pub fn load(tree: &dyn Tree, layout: &Layout, cache: &Cache) -> Result<Self> {
        let entries = layout.entries();
        // Taken first, so that a change during the listing is seen next time.
        let folder = tree.folder_stamp(&entries);
        let mut known: Self = cache.load(CACHED).unwrap_or_default();
        if folder.is_some()
            && folder == known.folder
            && tree.has_stamps(
                &entries,
                &known
                    .rows
                    .iter()
                    .map(|row| (row.name.as_str(), row.stamp))
                    .collect::<Vec<_>>(),
            )
        {
            return Ok(known);
        }
        let listed = tree.list(&entries)?;
        let mut unread = FxHashMap::with_capacity_and_hasher(listed.len(), Default::default());
        unread.extend(
            listed
                .iter()
                .filter(|file| EntryId::is_entry_file(&file.name))
                .map(|file| (file.name.as_str(), file)),
        );
        let before = known.rows.len();
        known
            .rows
            .retain(|row| match unread.remove_entry(row.name.as_str()) {
                Some((name, file)) if row.stamp.is_none() || file.stamp != row.stamp => {
                    unread.insert(name, file);
                    false
                }
                found => found.is_some(),
            });
        // Where it brings no shortcut, reading a few files again costs less than writing the cache again.
        let worth_storing = (folder.is_some() && folder != known.folder)
            || (before - known.rows.len()).max(unread.len()) > listed.len() / 200;
        known.add(tree, layout, unread.into_values().collect());
        known.folder = folder;
        if worth_storing {
            known.compact();
            cache.store(CACHED, &known);
        }
        Ok(known)
    }

    pub fn reread<'a>(
        &mut self,
        tree: &dyn Tree,
        layout: &Layout,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let names: rustc_hash::FxHashSet<_> =
            names.filter(|name| EntryId::is_entry_file(name)).collect();
        self.rows.retain(|row| !names.contains(row.name.as_str()));
        let mut listed = Vec::new();
        for name in names {
            listed.extend(
                tree.kind(&layout.entries().child(name))?
                    .map(|kind| Listed {
                        name: name.to_owned(),
                        kind,
                        stamp: None,
                    }),
            );
        }
        self.add(tree, layout, listed.iter().collect());
        Ok(())
    }

    fn add(&mut self, tree: &dyn Tree, layout: &Layout, listed: Vec<&Listed>) {
        const FEW: usize = 32;
        let mut new = Vec::new();
        for batch in listed.chunks(512) {
            for (mut row, head) in read(tree, layout, batch) {
                row.place = self.encoded.len()..self.encoded.len() + head.len();
                self.encoded.extend(head);
                new.push(row);
            }
        }
        let order = |a: &Row, b: &Row| {
            a.day
                .cmp(&b.day)
                .then_with(|| EntryId::compare(a.id(), b.id()))
                .then_with(|| a.name.cmp(&b.name))
        };
        if new.len() > FEW {
            self.rows.append(&mut new);
            self.rows.sort_by(order);
        }
        for row in new {
            self.rows.insert(
                self.rows
                    .partition_point(|other| order(other, &row).is_lt()),
                row,
            );
        }
    }

    /// Drops the bytes of rows that are gone, once they are most of it.
    fn compact(&mut self) {
        if self.rows.iter().map(|row| row.place.len()).sum::<usize>() < self.encoded.len() / 2 {
            let old = std::mem::take(&mut self.encoded);
            for row in &mut self.rows {
                let start = self.encoded.len();
                self.encoded.extend(&old[row.place.clone()]);
                row.place = start..self.encoded.len();
            }
        }
    }

    /// Only for a row without a problem.
    pub fn head<'a>(&'a self, row: &'a Row) -> &'a Head {
        row.head.get_or_init(|| {
            postcard::from_bytes(&self.encoded[row.place.clone()])
                .expect("this version of hcl encoded it")
        })
    }

    /// Whether some text of a row's head may hold `needle`, found without decoding it.
    pub fn mentions(&self, row: &Row, needle: &memchr::memmem::Finder) -> bool {
        needle.find(&self.encoded[row.place.clone()]).is_some()
    }
}

/// Each row with its head, encoded.
fn read(tree: &dyn Tree, layout: &Layout, files: &[&Listed]) -> Vec<(Row, Vec<u8>)> {
    let (regular, other): (Vec<&Listed>, Vec<_>) =
        files.iter().partition(|file| file.kind == FileKind::File);
    let paths: Vec<_> = regular
        .iter()
        .map(|file| layout.entries().child(&file.name))
        .collect();
    let irregular =
        Err(Error::new("it is not a regular file").hint("put the entry's own text there"));
    let contents: Vec<_> = regular
        .into_iter()
        .zip(tree.read_many(&paths, Limit::ENTRY))
        .chain(other.into_iter().map(|file| (file, irregular.clone())))
        .collect();
    let parse = |(file, content): (&Listed, Result<Option<Vec<u8>>>)| {
        let (name, head) = (file.name.clone(), OnceLock::new());
        let mut row = Row {
            name,
            stamp: None,
            digest: 0,
            problem: None,
            day: i32::MIN,
            phenotype: None,
            supersedes: Vec::new(),
            place: 0..0,
            head,
        };
        // Whoever reports the problem names the file.
        let unnamed = |error: Error| {
            let message = error
                .message
                .replace(layout.entries().child(&file.name).as_str(), "it");
            Problem::from_error(1, Error { message, ..error })
        };
        let parsed = content.transpose()?.map_err(unnamed).and_then(|bytes| {
            (row.stamp, row.digest) = (file.stamp, digest(&bytes));
            Entry::parse(&file.name, &bytes)
        });
        Some(match parsed {
            Ok(Entry { head, .. }) => {
                let encoded = postcard::to_stdvec(&head).expect("a head is plain data");
                (
                    Row {
                        day: head.date.num_days_from_ce(),
                        phenotype: head.fields.phenotype,
                        supersedes: head.fields.supersedes,
                        ..row
                    },
                    encoded,
                )
            }
            Err(problem) => (
                Row {
                    problem: Some(Box::new(problem)),
                    ..row
                },
                Vec::new(),
            ),
        })
    };
    // A few files are not worth starting threads for.
    if contents.len() < 16 {
        contents.into_iter().filter_map(parse).collect()
    } else {
        contents.into_par_iter().filter_map(parse).collect()
    }
}
