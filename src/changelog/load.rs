//! The one loader. It reads only the files that its cache does not know, and decodes a cached entry
//! only when asked.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::OnceLock;

use chrono::Datelike;
use hcl_base::error::{Error, Result};
use hcl_base::tree::{FileKind, Limit, Listed, Tree, digest};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use tantivy::directory::OwnedBytes;

use super::Layout;
use crate::cache::{self, Cache};
use crate::entry::{Entry, EntryId, Head, Phenotype, Problem};

const CACHED: &str = "entries";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Read,
    /// A file is about to be added, which outdates the folder's stamp.
    Change,
}

/// One file of `entries/`, with what is needed of every entry. An unreadable one is a row too.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    /// Changes with the file's size, times or inode. Without one, the file is read on every run.
    stamp: Option<u64>,
    /// A hash of the file.
    pub digest: u64,
    pub(super) problem: Option<Box<Problem>>,
    day: i32,
    pub phenotype: Option<Phenotype>,
    pub(super) supersedes: Vec<EntryId>,
    pub(super) pointer: Option<EntryId>,
    pub cites_traces: bool,
    /// Where its head is among the bytes of [`Rows`]: those that were cached, then those added.
    place: Range<usize>,
    #[serde(skip)]
    head: OnceLock<Box<Head>>,
}

impl Row {
    pub fn id(&self) -> &str {
        self.name.strip_suffix(".md").unwrap_or(&self.name)
    }

    /// A row of which only the name is known. It sorts before every entry.
    fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            stamp: None,
            digest: 0,
            problem: None,
            day: i32::MIN,
            phenotype: None,
            supersedes: Vec::new(),
            pointer: None,
            cites_traces: false,
            place: 0..0,
            head: OnceLock::new(),
        }
    }

    fn order(&self, other: &Self) -> Ordering {
        self.day
            .cmp(&other.day)
            .then_with(|| EntryId::compare(self.id(), other.id()))
            .then_with(|| self.name.cmp(&other.name))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Rows {
    /// The folder's own stamp, which changes when a file is added, removed or replaced.
    pub folder: Option<u64>,
    /// The unreadable files, then the entries, oldest first.
    pub rows: Vec<Row>,
    /// The folder's other children, of which any may hold an entry.
    pub passed_over: Vec<String>,
    #[serde(skip)]
    cached: Option<OwnedBytes>,
    #[serde(skip)]
    added: Vec<u8>,
}

impl Rows {
    pub fn load(tree: &dyn Tree, layout: &Layout, cache: &Cache, purpose: Purpose) -> Result<Self> {
        let entries = layout.entries();
        // Taken first, so that a change during the listing is seen next time.
        let folder = tree.folder_stamp(&entries);
        let mut known = Self::cached(cache).unwrap_or_default();
        let same_folder = folder.is_some() && folder == known.folder;
        if same_folder && known.files_are_unchanged(tree, layout) {
            return Ok(known);
        }

        let listed = tree.list(&entries)?;
        let rows_before = known.rows.len();
        let unread = known.drop_stale(&listed);
        let dropped = rows_before - known.rows.len();
        // A new stamp of the folder spares the next run its listing. Without one, reading a few
        // files again costs less than writing the cache again.
        let has_new_stamp = folder.is_some() && !same_folder && purpose == Purpose::Read;
        let many_changed = dropped.max(unread.len()) > listed.len() / 200;

        known.add(tree, layout, unread);
        known.folder = folder;
        known.passed_over = passed_over(&listed);
        if has_new_stamp || many_changed {
            known.store(cache);
        }
        Ok(known)
    }

    fn cached(cache: &Cache) -> Option<Self> {
        let file = cache.encoded(CACHED)?;
        let (mut rows, heads): (Self, &Bytes) = postcard::from_bytes(&file).ok()?;
        rows.cached = Some(cache::share(&file, heads));
        Some(rows)
    }

    /// Leaves out the bytes of rows that are gone.
    fn store(&mut self, cache: &Cache) {
        let mut heads = Vec::new();
        let places = self.rows.iter();
        let places: Vec<_> = places
            .map(|row| append(&mut heads, self.encoded(row)))
            .collect();
        for (row, place) in self.rows.iter_mut().zip(places) {
            row.place = place;
        }
        self.cached = None;
        self.added = heads;
        cache.store(CACHED, &(&*self, Bytes::new(&self.added)));
    }

    fn encoded(&self, row: &Row) -> &[u8] {
        let cached = self.cached.as_deref().unwrap_or_default();
        match row.place.start.checked_sub(cached.len()) {
            Some(start) => &self.added[start..][..row.place.len()],
            None => &cached[row.place.clone()],
        }
    }

    fn files_are_unchanged(&self, tree: &dyn Tree, layout: &Layout) -> bool {
        let stamps: Vec<_> = self
            .rows
            .iter()
            .map(|row| (row.name.as_str(), row.stamp))
            .collect();
        tree.has_stamps(&layout.entries(), &stamps)
    }

    /// Drops the rows whose files are gone or may have changed. Returns the files that lack a row.
    fn drop_stale<'a>(&mut self, listed: &'a [Listed]) -> Vec<&'a Listed> {
        let mut unread = FxHashMap::with_capacity_and_hasher(listed.len(), Default::default());
        for file in listed {
            if EntryId::is_entry_file(&file.name) {
                unread.insert(file.name.as_str(), file);
            }
        }
        self.rows.retain(|row| {
            let Some(file) = unread.remove(row.name.as_str()) else {
                return false;
            };
            let is_fresh = row.stamp.is_some() && row.stamp == file.stamp;
            if !is_fresh {
                unread.insert(file.name.as_str(), file);
            }
            is_fresh
        });
        unread.into_values().collect()
    }

    pub fn reread<'a>(
        &mut self,
        tree: &dyn Tree,
        layout: &Layout,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        let names: FxHashSet<_> = names.collect();
        self.passed_over
            .retain(|name| !names.contains(name.as_str()));
        self.rows.retain(|row| !names.contains(row.name.as_str()));
        let mut listed = Vec::new();
        for name in names {
            if let Some(kind) = tree.kind(&layout.entries().child(name))? {
                listed.push(Listed {
                    name: name.to_owned(),
                    kind,
                    stamp: None,
                });
            }
        }
        self.passed_over.extend(passed_over(&listed));
        listed.retain(|file| EntryId::is_entry_file(&file.name));
        self.add(tree, layout, listed.iter().collect());
        Ok(())
    }

    fn add(&mut self, tree: &dyn Tree, layout: &Layout, listed: Vec<&Listed>) {
        /// Up to this many rows, inserting each in its place is faster than sorting them all.
        const FEW: usize = 32;
        /// The most files that are held in memory at once.
        const BATCH: usize = 512;

        let cached = self.cached.as_deref().unwrap_or_default().len();
        let mut new = Vec::new();
        for batch in listed.chunks(BATCH) {
            for (mut row, head) in read(tree, layout, batch) {
                let Range { start, end } = append(&mut self.added, &head);
                row.place = cached + start..cached + end;
                new.push(row);
            }
        }
        if new.len() > FEW {
            self.rows.extend(new);
            self.rows.sort_by(Row::order);
        } else {
            for row in new {
                let position = self.rows.partition_point(|other| other.order(&row).is_lt());
                self.rows.insert(position, row);
            }
        }
    }

    /// Only for a row without a problem.
    pub fn head<'a>(&'a self, row: &'a Row) -> &'a Head {
        row.head.get_or_init(|| {
            postcard::from_bytes(self.encoded(row)).expect("this version of hcl encoded it")
        })
    }

    /// Whether some text of a row's head may hold `needle`, found without decoding it.
    pub fn mentions(&self, row: &Row, needle: &memchr::memmem::Finder) -> bool {
        needle.find(self.encoded(row)).is_some()
    }
}

fn passed_over(listed: &[Listed]) -> Vec<String> {
    let names = listed.iter().map(|file| &file.name);
    names
        .filter(|name| !EntryId::is_entry_file(name) && !EntryId::is_companion_file(name))
        .cloned()
        .collect()
}

/// Returns where the bytes now are.
fn append(buffer: &mut Vec<u8>, bytes: &[u8]) -> Range<usize> {
    let start = buffer.len();
    buffer.extend_from_slice(bytes);
    start..buffer.len()
}

/// Each row with its head, encoded.
fn read(tree: &dyn Tree, layout: &Layout, files: &[&Listed]) -> Vec<(Row, Vec<u8>)> {
    let (regular, irregular): (Vec<&Listed>, Vec<_>) =
        files.iter().partition(|file| file.kind == FileKind::File);
    let paths: Vec<_> = regular
        .iter()
        .map(|file| layout.entries().child(&file.name))
        .collect();
    let mut contents = Vec::with_capacity(files.len());
    for (file, content) in regular
        .into_iter()
        .zip(tree.read_many(&paths, Limit::ENTRY))
    {
        // A file that was removed since the listing gets no row.
        if let Some(content) = content.transpose() {
            contents.push((file, content));
        }
    }
    for file in irregular {
        let error = Error::new("it is not a regular file").hint("put the entry's own text there");
        contents.push((file, Err(error)));
    }

    map_files(contents, |(file, content)| parse(layout, file, content))
}

/// On all cores, unless the files are too few to be worth starting threads for.
pub(super) fn map_files<F: Send, T: Send>(
    files: Vec<F>,
    job: impl Fn(F) -> T + Send + Sync,
) -> Vec<T> {
    if files.len() < 16 {
        files.into_iter().map(job).collect()
    } else {
        files.into_par_iter().map(job).collect()
    }
}

/// A file's row, and its encoded head. That is empty where the row has a problem.
fn parse(layout: &Layout, file: &Listed, content: Result<Vec<u8>>) -> (Row, Vec<u8>) {
    let mut row = Row::named(&file.name);
    let parsed = match content {
        Ok(bytes) => {
            row.stamp = file.stamp;
            row.digest = digest(&bytes);
            Entry::parse(&file.name, &bytes)
        }
        Err(mut error) => {
            // Whoever reports the problem names the file.
            let path = layout.entries().child(&file.name);
            error.message = error.message.replace(path.as_str(), "it");
            Err(Problem::from_error(1, error))
        }
    };
    match parsed {
        Ok(Entry { head, .. }) => {
            let encoded = postcard::to_stdvec(&head).expect("a head is plain data");
            row.day = head.date.num_days_from_ce();
            row.pointer = head.fields.pointer().cloned();
            row.cites_traces = !head.fields.trace_refs.is_empty();
            row.phenotype = head.fields.phenotype;
            row.supersedes = head.fields.supersedes;
            (row, encoded)
        }
        Err(problem) => {
            row.problem = Some(Box::new(problem));
            (row, Vec::new())
        }
    }
}
