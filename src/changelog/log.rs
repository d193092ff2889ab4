//! The entries of a log, and the chains between them.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::{Limit, RepoPath, Tree, digest};
use rustc_hash::FxHashMap;

use super::Layout;
use super::ends::Ends;
use super::load::{Purpose, Row, Rows, map_files};
use crate::cache::Cache;
use crate::entry::{Entry, EntryId, Head, Problem, Status};

#[derive(Default)]
pub struct Log {
    files: Rows,
    /// Each row's position, by [`EntryId::hash_of`] its id.
    positions: OnceLock<FxHashMap<u64, usize>>,
    /// For an id, the oldest entry that lists it under `supersedes`.
    claims: OnceLock<FxHashMap<EntryId, usize>>,
    last_successors: Ends,
    first_wordings: Ends,
}

impl Log {
    pub fn load(tree: &dyn Tree, layout: &Layout, cache: &Cache, purpose: Purpose) -> Result<Self> {
        Ok(Self {
            files: Rows::load(tree, layout, cache, purpose)?,
            ..Self::default()
        })
    }

    /// This log as `tree` has it, which differs from its own tree only in some files.
    pub fn reread<'a>(
        mut self,
        tree: &dyn Tree,
        layout: &Layout,
        changed: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<Self> {
        let entries = layout.entries();
        let child_of_entries = |path: &'a RepoPath| path.strip(&entries)?.split('/').next();
        let names = changed.into_iter().filter_map(child_of_entries);
        self.files.reread(tree, layout, names)?;
        Ok(Self {
            files: self.files,
            ..Self::default()
        })
    }

    /// Whether no file has been added, removed or replaced since it was loaded, as by any other
    /// `hcl`.
    pub fn has_same_files(&self, tree: &dyn Tree, layout: &Layout) -> bool {
        self.files.folder.is_some() && self.files.folder == tree.folder_stamp(&layout.entries())
    }

    /// The readable entries, oldest first, before the cost of decoding them.
    pub fn rows(&self) -> &[Row] {
        &self.files.rows[self.unreadable().count()..]
    }

    pub fn head<'a>(&'a self, row: &'a Row) -> &'a Head {
        self.files.head(row)
    }

    /// The whole entry in a row's file. The frontmatter is parsed only if the file has changed.
    pub fn entry_of(&self, row: &Row, bytes: &[u8]) -> Result<Entry, Problem> {
        if digest(bytes) == row.digest
            && let Some(entry) = Entry::with_head(self.head(row).clone(), bytes)
        {
            return Ok(entry);
        }
        Entry::parse(&row.name, bytes)
    }

    /// Oldest first.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Head> {
        self.rows().iter().map(|row| self.head(row))
    }

    /// The entries that list a stored path, oldest first.
    pub fn listing<'a>(&'a self, path: &str) -> Vec<&'a Head> {
        let needle = memchr::memmem::Finder::new(path);
        let likely = self
            .rows()
            .iter()
            .filter(|row| self.files.mentions(row, &needle));
        likely
            .map(|row| self.head(row))
            .filter(|head| head.fields.files().any(|file| file == path))
            .collect()
    }

    pub fn unreadable(&self) -> impl Iterator<Item = (&str, &Problem)> {
        self.files
            .rows
            .iter()
            .map_while(|row| Some((row.name.as_str(), row.problem.as_deref()?)))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.rows.iter().map(|row| row.name.as_str())
    }

    /// The files and folders of `entries/` that were not read.
    pub(super) fn passed_over(&self) -> impl Iterator<Item = &str> {
        self.files.passed_over.iter().map(String::as_str)
    }

    pub fn get(&self, id: &EntryId) -> Option<&Head> {
        Some(self.head(self.row(id)?))
    }

    /// The entries that point to one that points on, oldest first.
    pub fn superseded_twice(&self) -> impl Iterator<Item = &Head> {
        let next = |row: &Row| self.row(row.pointer.as_ref()?);
        let rows = self.rows().iter();
        rows.filter(move |row| next(row).is_some_and(|next| next.pointer.is_some()))
            .map(|row| self.head(row))
    }

    fn row(&self, id: &EntryId) -> Option<&Row> {
        let rows = self.rows();
        let positions = self.positions.get_or_init(|| {
            rows.iter()
                .enumerate()
                .map(|(position, row)| (EntryId::hash_of(row.id()), position))
                .collect()
        });
        let is_it = |row: &Row| row.id().eq_ignore_ascii_case(id.as_str());
        let likely = &rows[*positions.get(&EntryId::hash_of(id.as_str()))?];
        if is_it(likely) {
            return Some(likely);
        }
        // Two ids may have the same hash.
        rows.iter().find(|row| is_it(row))
    }

    /// Whether there is a file for this id, readable or not.
    pub fn has(&self, id: &EntryId) -> bool {
        self.get(id).is_some()
            || self
                .unreadable()
                .any(|(name, _)| EntryId::of_file(name).as_ref() == Some(id))
    }

    /// The entry that a user means by its id, or by a short form that only it answers to.
    pub fn find(&self, typed: &str) -> Result<&Head> {
        self.meant_by(typed)?.ok_or_else(|| {
            let nearest = text::nearest(typed, self.rows().iter().map(Row::id));
            let guess = nearest
                .map(|id| format!("did you mean {id}? "))
                .unwrap_or_default();
            Error::new(format!("there is no entry `{typed}`"))
                .hint(guess + "`hcl query` lists them")
        })
    }

    /// As [`Self::find`], but `None` where no entry fits.
    pub fn meant_by(&self, typed: &str) -> Result<Option<&Head>> {
        let mut fitting = Vec::new();
        for row in self.files.rows.iter().rev() {
            let Ok(id) = row.id().parse::<EntryId>() else {
                continue;
            };
            if id.is_typed_whole(typed) {
                fitting = vec![row];
                break;
            }
            if id.answers_to(typed) {
                fitting.push(row);
            }
        }
        match fitting[..] {
            [] => Ok(None),
            [row] => match row.problem.as_deref() {
                Some(problem) => Err(problem.clone().into_error(&row.name)),
                None => Ok(Some(self.head(row))),
            },
            ref several => {
                let ids = text::some_of(several.iter().map(|row| row.id()), 10);
                let error = Error::new(format!("`{typed}` fits {} entries", several.len()));
                Err(error.hint(format!("give more of the id: {ids}")))
            }
        }
    }

    /// A is superseded by B when either side says so.
    pub fn successor<'a>(&'a self, head: &'a Head) -> Option<&'a EntryId> {
        if let Some(pointer) = head.fields.pointer() {
            return Some(pointer);
        }
        let claims = self.claims.get_or_init(|| self.oldest_claims());
        let row = &self.rows()[*claims.get(&head.id)?];
        Some(&self.head(row).id)
    }

    fn oldest_claims(&self) -> FxHashMap<EntryId, usize> {
        let mut claims = FxHashMap::default();
        for (position, row) in self.rows().iter().enumerate() {
            for old in &row.supersedes {
                claims.entry(old.clone()).or_insert(position);
            }
        }
        claims
    }

    /// The entries that point to this one in place of an absent one that it supersedes. In a
    /// backport, git takes a similar entry for the absent one under a new name, and flips that.
    pub fn flipped_by_mistake(&self, head: &Head) -> Vec<&Head> {
        let superseded = &head.fields.supersedes;
        if superseded.iter().all(|id| self.has(id)) {
            return Vec::new();
        }
        let pointing = self
            .entries()
            .filter(|old| old.fields.superseded_by.as_ref() == Some(&head.id));
        pointing
            .filter(|old| !superseded.contains(&old.id))
            .collect()
    }

    /// The status to show and to filter by.
    pub fn status(&self, head: &Head) -> Status {
        if self.successor(head).is_some() {
            Status::Superseded
        } else {
            head.status
        }
    }

    /// The successor, its successor, and so on. In a cycle it ends with the entry that closes it.
    pub fn later<'a>(&'a self, head: &'a Head) -> Vec<&'a Head> {
        let mut seen = HashSet::new();
        let chain = std::iter::successors(Some(head), |head| self.get(self.successor(head)?));
        chain
            .skip(1)
            .take_while(|head| seen.insert(&head.id))
            .collect()
    }

    /// Whether an entry is among the [`Self::later`] ones of another.
    pub fn leads_to(&self, head: &Head, id: &EntryId) -> bool {
        let Some(goal) = self.get(id) else {
            return false;
        };
        // Each step along a chain comes nearer to its end.
        if let (Some(own), Some(its)) = (self.count_later(head), self.count_later(goal))
            && its >= own
        {
            return false;
        }
        self.later(head).iter().any(|later| later.id == *id)
    }

    /// `None` where they run into a cycle.
    fn count_later<'a>(&'a self, head: &'a Head) -> Option<usize> {
        let next = |head| self.get(self.successor(head)?);
        Some(self.last_successors.of(head, next)?.distance)
    }

    /// This entry, the one that it corrects, and so on back to the first wording.
    pub fn wordings<'a>(&'a self, head: &'a Head) -> impl Iterator<Item = &'a Head> {
        let mut seen = HashSet::new();
        let chain =
            std::iter::successors(Some(head), |head| self.get(head.fields.corrects.as_ref()?));
        chain.take_while(move |head| seen.insert(&head.id))
    }

    pub fn first_wording<'a>(&'a self, head: &'a Head) -> &'a Head {
        let corrected = |head: &'a Head| self.get(head.fields.corrects.as_ref()?);
        let first = match self.first_wordings.of(head, corrected) {
            Some(end) if end.distance == 0 => None,
            Some(end) => self.get(&end.id),
            None => self.wordings(head).last(),
        };
        first.unwrap_or(head)
    }

    /// Whether a later wording has taken its place.
    pub fn is_corrected(&self, head: &Head) -> bool {
        let successor = self.successor(head).and_then(|id| self.get(id));
        successor.is_some_and(|successor| successor.fields.corrects.as_ref() == Some(&head.id))
    }

    /// The first entry of the change that this one is a part of, in its first wording.
    pub fn first_part<'a>(&'a self, head: &'a Head) -> &'a Head {
        let first = head.fields.part_of.as_ref().and_then(|id| self.get(id));
        self.first_wording(first.unwrap_or(head))
    }

    /// Every entry that this one replaced, directly or not, oldest first.
    pub fn earlier<'a>(&'a self, head: &'a Head) -> Vec<&'a Head> {
        let mut pointing: HashMap<_, Vec<_>> = HashMap::new();
        for old in self.entries() {
            if let Some(new) = old.fields.pointer() {
                pointing.entry(new).or_default().push(&old.id);
            }
        }
        let mut found = Vec::new();
        let mut seen = HashSet::from([&head.id]);
        let mut left = vec![head];
        while let Some(new) = left.pop() {
            let flipped = pointing.remove(&new.id).unwrap_or_default();
            for id in flipped.into_iter().chain(&new.fields.supersedes) {
                if let Some(old) = self.get(id)
                    && seen.insert(id)
                {
                    found.push(old);
                    left.push(old);
                }
            }
        }
        found.sort_by_key(|head| head.order());
        found
    }
}

/// An entry with its prose.
pub fn read_entry(tree: &dyn Tree, layout: &Layout, id: &EntryId) -> Result<Entry> {
    let path = layout.entry(id);
    parse_entry(&path, tree.read(&path, Limit::ENTRY)?)
}

/// As [`read_entry`], for many entries of a log.
pub fn read_entries(
    tree: &dyn Tree,
    layout: &Layout,
    log: &Log,
    ids: &[&EntryId],
) -> Result<Vec<Entry>> {
    let paths: Vec<_> = ids.iter().map(|id| layout.entry(id)).collect();
    let contents = tree.read_many(&paths, Limit::ENTRY);
    let files: Vec<_> = ids.iter().zip(&paths).zip(contents).collect();
    let parsed = map_files(files, |((id, path), bytes)| {
        let bytes = bytes?;
        let row = log.row(id).filter(|row| row.name == path.name());
        match row.zip(bytes.as_deref()) {
            Some((row, bytes)) => log
                .entry_of(row, bytes)
                .map_err(|problem| problem.into_error(path)),
            None => parse_entry(path, bytes),
        }
    });
    parsed.into_iter().collect()
}

fn parse_entry(path: &RepoPath, bytes: Option<Vec<u8>>) -> Result<Entry> {
    let gone = || Error::new(format!("{path} is gone")).hint("run the command again");
    Entry::parse(path.name(), &bytes.ok_or_else(gone)?).map_err(|problem| problem.into_error(path))
}
