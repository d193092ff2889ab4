//! The one loader, and the chains between entries.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Layout;
use crate::entry::{Entry, EntryId, Head, Problem, Status};
use crate::error::{Error, Result};
use crate::text;
use crate::tree::{Cache, FileKind, Limit, Listed, Tree, digest};

/// One file of `entries/`. One that cannot be read is a value too, so it never hides the others.
#[derive(Serialize, Deserialize)]
struct Loaded {
    name: String,
    stamp: Option<u64>,
    digest: u64,
    head: Result<Box<Head>, Problem>,
}

#[derive(Default)]
pub struct Log {
    /// The unreadable ones, then the entries, oldest first.
    files: Vec<Loaded>,
    positions: std::sync::OnceLock<HashMap<EntryId, usize>>,
    /// For an id, the oldest entry that lists it under `supersedes`.
    claims: HashMap<EntryId, EntryId>,
}

impl Log {
    /// Reads the files whose stamps `cache` does not know.
    pub fn load(tree: &dyn Tree, layout: &Layout, cache: &Cache) -> Result<Self> {
        const CACHED: &str = "entries";
        let (listed, mut files) = std::thread::scope(|scope| {
            let cached = scope.spawn(|| cache.load::<Vec<Loaded>>(CACHED));
            (tree.list(&layout.entries()), cached.join().ok().flatten().unwrap_or_default())
        });
        let listed = listed?;
        let mut unread: HashMap<_, _> = listed
            .iter()
            .filter(|file| EntryId::is_entry_file(&file.name))
            .map(|file| (file.name.as_str(), file))
            .collect();
        let known = files.len();
        files.retain(|file| {
            let fresh =
                file.stamp.is_some() && unread.get(file.name.as_str()).is_some_and(|now| now.stamp == file.stamp);
            fresh && unread.remove(file.name.as_str()).is_some()
        });
        // Reading a few files again costs less than writing the cache again.
        let worth_storing = (known - files.len()).max(unread.len()) > listed.len() / 200;
        files.extend(read_all(tree, layout, unread.into_values().collect()));
        let log = Self::of(files);
        if worth_storing {
            cache.store(CACHED, &log.files);
        }
        Ok(log)
    }

    /// This log with the named files read again from `tree`, which has a plan laid over it.
    pub fn reread<'a>(
        mut self,
        tree: &dyn Tree,
        layout: &Layout,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<Self> {
        let mut listed = Vec::new();
        for name in names.filter(|name| EntryId::is_entry_file(name)) {
            self.files.retain(|file| file.name != name);
            let kind = tree.kind(&layout.entries().child(name))?;
            listed.extend(kind.map(|kind| Listed { name: name.to_owned(), kind, stamp: None }));
        }
        self.files.extend(read_all(tree, layout, listed.iter().collect()));
        Ok(Self::of(self.files))
    }

    fn of(mut files: Vec<Loaded>) -> Self {
        fn key(file: &Loaded) -> (Option<(chrono::NaiveDate, &EntryId)>, &str) {
            (file.head.as_ref().ok().map(|head| head.order()), &file.name)
        }
        files.sort_by(|a, b| key(a).cmp(&key(b)));
        let mut claims = HashMap::new();
        for head in files.iter().filter_map(|file| file.head.as_ref().ok()).rev() {
            claims.extend(head.fields.supersedes.iter().map(|old| (old.clone(), head.id.clone())));
        }
        Self { files, claims, ..Self::default() }
    }

    /// Oldest first.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Head> {
        self.digests().map(|(head, _)| head)
    }

    /// Each entry with a hash of its file.
    pub fn digests(&self) -> impl DoubleEndedIterator<Item = (&Head, u64)> {
        self.files.iter().filter_map(|file| Some((file.head.as_deref().ok()?, file.digest)))
    }

    pub fn unreadable(&self) -> impl Iterator<Item = (&str, &Problem)> {
        self.files.iter().map_while(|file| Some((file.name.as_str(), file.head.as_ref().err()?)))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.name.as_str())
    }

    pub fn get(&self, id: &EntryId) -> Option<&Head> {
        let position = |(position, file): (usize, &Loaded)| Some((file.head.as_ref().ok()?.id.clone(), position));
        let positions = self.positions.get_or_init(|| self.files.iter().enumerate().filter_map(position).collect());
        self.files[*positions.get(id)?].head.as_deref().ok()
    }

    /// Whether there is a file for this id, readable or not.
    pub fn has(&self, id: &EntryId) -> bool {
        self.get(id).is_some() || self.unreadable().any(|(name, _)| EntryId::of_file(name).as_ref() == Some(id))
    }

    /// The entry that a user means by its id, its file, or any unique ending of its id.
    pub fn find(&self, typed: &str) -> Result<&Head> {
        let name = typed.trim().rsplit(['/', '\\']).next().unwrap_or_default();
        let ending = name.strip_suffix(".md").unwrap_or(name).to_ascii_lowercase();
        if let Some(head) = self.entries().find(|head| head.id.as_str().eq_ignore_ascii_case(&ending)) {
            return Ok(head);
        }
        let fits = |id: &str| !ending.is_empty() && id.to_ascii_lowercase().ends_with(&ending);
        let unreadable = self.unreadable().filter(|(name, _)| fits(name.trim_end_matches(".md")));
        if let Some((name, problem)) = unreadable.min_by_key(|(name, _)| name.len()) {
            return Err(problem.clone().into_error(name));
        }
        match self.entries().rev().filter(|head| fits(head.id.as_str())).collect::<Vec<_>>()[..] {
            [head] => Ok(head),
            [] => {
                let nearest = text::nearest(&ending, self.entries().map(|head| head.id.as_str()));
                let guess = nearest.map(|id| format!("did you mean {id}? ")).unwrap_or_default();
                Err(Error::new(format!("there is no entry `{typed}`")).hint(guess + "`hcl query` lists them"))
            }
            ref several => Err(Error::new(format!("`{typed}` ends {} ids", several.len()))
                .hint(format!("give more of it: {}", text::some_of(several.iter().map(|head| &head.id), 5)))),
        }
    }

    /// A is superseded by B when either side says so.
    pub fn successor<'a>(&'a self, head: &'a Head) -> Option<&'a EntryId> {
        head.fields.pointer().or_else(|| self.claims.get(&head.id))
    }

    /// The status to show and to filter by.
    pub fn status(&self, head: &Head) -> Status {
        if self.successor(head).is_some() { Status::Superseded } else { head.status }
    }

    /// The successor, its successor, and so on. In a cycle it ends with the entry that closes it.
    pub fn later<'a>(&'a self, head: &'a Head) -> Vec<&'a Head> {
        let mut seen = HashSet::new();
        let chain = std::iter::successors(Some(head), |head| self.get(self.successor(head)?));
        chain.skip(1).take_while(|head| seen.insert(&head.id)).collect()
    }

    /// Every entry that this one replaced, directly or not, oldest first.
    pub fn earlier<'a>(&'a self, head: &'a Head) -> Vec<&'a Head> {
        let mut pointing: HashMap<_, Vec<_>> = HashMap::new();
        for old in self.entries() {
            old.fields.pointer().into_iter().for_each(|new| pointing.entry(new).or_default().push(&old.id));
        }
        let (mut found, mut seen, mut next) = (vec![head], HashSet::from([&head.id]), 0);
        while let Some(new) = found.get(next).copied() {
            let ids = pointing.remove(&new.id).into_iter().flatten().chain(&new.fields.supersedes);
            found.extend(ids.filter(|id| seen.insert(id)).filter_map(|id| self.get(id)));
            next += 1;
        }
        found.remove(0);
        found.sort_by_key(|head| head.order());
        found
    }
}

/// An entry with its prose.
pub fn read_entry(tree: &dyn Tree, layout: &Layout, id: &EntryId) -> Result<Entry> {
    let path = layout.entry(id);
    let bytes = tree.read(&path, Limit::ENTRY)?;
    let bytes = bytes.ok_or_else(|| Error::new(format!("{path} is gone")).hint("run the command again"))?;
    Entry::parse(path.name(), &bytes).map_err(|problem| problem.into_error(&path))
}

fn read_all(tree: &dyn Tree, layout: &Layout, listed: Vec<&Listed>) -> Vec<Loaded> {
    let (regular, other): (Vec<_>, Vec<_>) = listed.into_iter().partition(|file| file.kind == FileKind::File);
    let failed =
        |file: &Listed, problem| Loaded { name: file.name.clone(), stamp: None, digest: 0, head: Err(problem) };
    let irregular = Problem::new(1, "it is not a regular file", "put the entry's own text there");
    let mut files: Vec<_> = other.into_iter().map(|file| failed(file, irregular.clone())).collect();
    for batch in regular.chunks(512) {
        let paths: Vec<_> = batch.iter().map(|file| layout.entries().child(&file.name)).collect();
        let contents = tree.read_many(&paths, Limit::ENTRY);
        let parse = |(file, content): (&&Listed, Result<Option<Vec<u8>>>)| match content {
            Ok(bytes) => bytes.map(|bytes| Loaded {
                name: file.name.clone(),
                stamp: file.stamp,
                digest: digest(&bytes),
                head: Entry::parse(&file.name, &bytes).map(|entry| Box::new(entry.head)),
            }),
            Err(error) => Some(failed(file, Problem::from_error(1, error))),
        };
        files.par_extend(batch.par_iter().zip(contents).with_min_len(16).filter_map(parse));
    }
    files
}
