//! What history has frozen, as of one commit. A commit's ledger is its parents' ledgers and its own changes; the
//! state being checked is one more step of the same kind.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::moves::EarlierHome;
use crate::entry::{Entry, EntryId, pointer};
use crate::error::Result;
use crate::git::{Id, Repo};
use crate::tree::{Limit, digest};

/// A file below `harness_changelog/`: `entries/NAME` or `traces/NAME`.
pub type Key = String;

pub const ENTRIES: &str = "entries/";
pub const TRACES: &str = "traces/";

pub fn key_of(id: &EntryId) -> Key {
    [ENTRIES, &id.file_name()].concat()
}

pub fn id_of(key: &str) -> Option<EntryId> {
    EntryId::of_file(key.strip_prefix(ENTRIES)?)
}

/// Files with their new blobs, or `None` for those that are gone.
pub type Changes = BTreeMap<Key, Option<Id>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    Intact,
    Edited,
    Removed,
    PointerChanged,
    /// Flipped to no entry, to itself or into a cycle. Such a flip does not count, so it can be taken back.
    Dangling,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub original: Id,
    /// `None` until it is committed.
    pub added_in: Option<Id>,
    /// Grows along history, so the smaller of two was added first.
    pub order: u32,
    pub current: Option<Id>,
    /// The first valid flip.
    pub flip: Option<EntryId>,
    pub standing: Standing,
    /// The commit since which it has not been intact.
    pub blame: Option<Id>,
    /// Other originals of this name that a merge has accounted for.
    pub retired: Vec<Id>,
    /// Other originals of this name that a merge dropped, each with that merge.
    pub lost: Vec<(Id, Option<Id>)>,
}

/// Branches share the shards that neither has changed, so a fork is cheap and a merge skips them.
const SHARDS: usize = 64;

/// Comes from the cache as bytes, and is decoded when it is first looked into: a commit touches few of them.
#[derive(Clone, Default)]
struct Shard {
    encoded: Vec<u8>,
    records: OnceCell<BTreeMap<Key, Record>>,
}

impl Shard {
    fn records(&self) -> &BTreeMap<Key, Record> {
        let decode =
            || postcard::from_bytes(&self.encoded).expect("this version of hcl encoded it");
        self.records.get_or_init(|| {
            if self.encoded.is_empty() {
                BTreeMap::new()
            } else {
                decode()
            }
        })
    }

    fn edit(self: &mut Rc<Self>) -> &mut BTreeMap<Key, Record> {
        self.records();
        let shard = Rc::make_mut(self);
        shard.encoded = Vec::new();
        shard.records.get_mut().expect("they were just decoded")
    }
}

impl Serialize for Shard {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.encoded.is_empty() {
            true => serializer.serialize_bytes(
                &postcard::to_stdvec(self.records()).map_err(serde::ser::Error::custom)?,
            ),
            false => serializer.serialize_bytes(&self.encoded),
        }
    }
}

impl<'de> Deserialize<'de> for Shard {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self {
            encoded: serde_bytes::deserialize(deserializer)?,
            records: OnceCell::new(),
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ledger {
    shards: Vec<Rc<Shard>>,
    /// The commit that added the first entry.
    pub since: Option<Id>,
    /// Looked at again at every step, since a later commit may add the successor.
    pub dangling: BTreeSet<Key>,
    pub earlier_homes: BTreeSet<EarlierHome>,
    pub steps: u32,
}

impl Default for Ledger {
    fn default() -> Self {
        Self {
            shards: vec![Rc::default(); SHARDS],
            since: None,
            dangling: BTreeSet::new(),
            earlier_homes: BTreeSet::new(),
            steps: 0,
        }
    }
}

fn shard_of(key: &str) -> usize {
    (digest(key.as_bytes()) % SHARDS as u64) as usize
}

impl Ledger {
    pub fn get(&self, key: &str) -> Option<&Record> {
        self.shards[shard_of(key)].records().get(key)
    }

    pub fn set(&mut self, key: &str, record: Record) {
        self.shards[shard_of(key)]
            .edit()
            .insert(key.to_owned(), record);
    }

    pub fn remove(&mut self, key: &str) {
        self.shards[shard_of(key)].edit().remove(key);
    }

    pub fn records(&self) -> impl Iterator<Item = (&Key, &Record)> {
        self.shards.iter().flat_map(|shard| shard.records())
    }

    pub fn has_entries(&self) -> bool {
        self.records()
            .any(|(key, record)| key.starts_with(ENTRIES) && record.current.is_some())
    }

    /// This ledger's records that `other` lacks or has differently.
    pub fn differing(&self, other: &Self) -> Vec<(Key, Record)> {
        let unshared = self
            .shards
            .iter()
            .zip(&other.shards)
            .filter(|(ours, theirs)| !Rc::ptr_eq(ours, theirs));
        let differing = unshared.flat_map(|(ours, theirs)| {
            ours.records()
                .iter()
                .filter(|(key, record)| theirs.records().get(*key) != Some(record))
        });
        differing
            .map(|(key, record)| (key.clone(), record.clone()))
            .collect()
    }

    /// The changes that lead from here to a whole listing of files.
    pub fn changes_to(&self, files: &HashMap<Key, Id>) -> Changes {
        let gone = self
            .records()
            .filter(|(key, record)| record.current.is_some() && !files.contains_key(*key));
        let moved = files
            .iter()
            .filter(|(key, blob)| self.get(key).and_then(|record| record.current) != Some(**blob));
        gone.map(|(key, _)| (key.clone(), None))
            .chain(moved.map(|(key, blob)| (key.clone(), Some(*blob))))
            .collect()
    }

    /// Takes one step: a commit, or the state being checked when `commit` is `None`.
    pub fn advance(&mut self, changes: &Changes, commit: Option<Id>, blobs: &Blobs) -> Result<()> {
        self.steps += u32::from(!changes.is_empty());
        let mut touched = std::mem::take(&mut self.dangling);
        for (key, current) in changes {
            if let Some(record) = self.get(key) {
                self.set(
                    key,
                    Record {
                        current: *current,
                        ..record.clone()
                    },
                );
                touched.insert(key.clone());
            } else if let Some(original) = *current {
                self.since = self.since.or(commit.filter(|_| key.starts_with(ENTRIES)));
                let (order, standing) = (self.steps, Standing::Intact);
                let (flip, blame, retired, lost) = (None, None, Vec::new(), Vec::new());
                self.set(
                    key,
                    Record {
                        original,
                        added_in: commit,
                        order,
                        current: *current,
                        flip,
                        standing,
                        blame,
                        retired,
                        lost,
                    },
                );
            }
        }
        touched
            .iter()
            .try_for_each(|key| self.examine(key, commit, blobs))
    }

    pub fn examine(&mut self, key: &str, commit: Option<Id>, blobs: &Blobs) -> Result<()> {
        let Some(mut record) = self.get(key).cloned() else {
            return Ok(());
        };
        let was = record.standing;
        record.standing = match record.current {
            None => Standing::Removed,
            // A trace is frozen by the entry that cites it. The ledger only notes that it once changed.
            Some(current) if key.starts_with(TRACES) => {
                if current == record.original && was == Standing::Intact {
                    Standing::Intact
                } else {
                    Standing::Edited
                }
            }
            Some(current) if current == record.original && record.flip.is_none() => {
                Standing::Intact
            }
            Some(current) => match (blobs.entry(record.original)?, blobs.entry(current)?) {
                (Some(original), Some(current)) => {
                    self.compare(key, &mut record, &original, &current, blobs)?
                }
                _ => Standing::Edited,
            },
        };
        record.blame = match record.standing {
            Standing::Intact => None,
            _ if key.starts_with(TRACES) => commit.or(record.blame),
            standing if standing == was => record.blame.or(commit),
            _ => commit,
        };
        self.set(key, record);
        Ok(())
    }

    fn compare(
        &mut self,
        key: &str,
        record: &mut Record,
        original: &[u8],
        current: &[u8],
        blobs: &Blobs,
    ) -> Result<Standing> {
        if record.flip.is_none() && pointer::same_text(original, current) {
            return Ok(Standing::Intact);
        }
        let now = pointer::read(current);
        let mut first = record.flip.clone().or_else(|| pointer::read(original));
        if let (None, Some(successor)) = (&first, &now) {
            if self.leads_somewhere(key, original, successor, blobs)? {
                (record.flip, first) = (now.clone(), now.clone());
            } else {
                self.dangling.insert(key.to_owned());
            }
        }
        Ok(match (pointer::same_entry(original, current), first) {
            (false, _) => Standing::Edited,
            (true, first) if first == now => Standing::Intact,
            (true, Some(_)) => Standing::PointerChanged,
            (true, None) => Standing::Dangling,
        })
    }

    /// Whether `successor` is there, and following the pointers from it never comes back.
    fn leads_somewhere(
        &self,
        key: &str,
        text: &[u8],
        successor: &EntryId,
        blobs: &Blobs,
    ) -> Result<bool> {
        let name = &key[ENTRIES.len()..];
        let mut behind = Entry::parse(name, text)
            .map(|entry| entry.head.fields.supersedes)
            .unwrap_or_default();
        behind.extend(EntryId::of_file(name));
        let (mut next, mut seen) = (Some(successor.clone()), BTreeSet::new());
        while let Some(id) = next.filter(|id| !seen.contains(id)) {
            if behind.contains(&id) {
                return Ok(false);
            }
            let Some(blob) = self.present(&id) else { break };
            next = blobs.entry(blob)?.and_then(|bytes| pointer::read(&bytes));
            seen.insert(id);
        }
        Ok(!seen.is_empty())
    }

    fn present(&self, id: &EntryId) -> Option<Id> {
        let key = key_of(id);
        let in_any_case = || {
            self.records()
                .find(|(other, _)| other.eq_ignore_ascii_case(&key))
                .map(|(_, record)| record)
        };
        self.get(&key).or_else(in_any_case)?.current
    }
}

/// The repository's blobs, and those of the work tree that it does not hold.
pub struct Blobs<'r> {
    pub repo: &'r Repo,
    /// `None` for a file that is over the limit.
    pub loose: HashMap<Id, Option<Vec<u8>>>,
}

impl<'r> Blobs<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self {
            repo,
            loose: HashMap::new(),
        }
    }

    /// `None` for one that is over the limit: it then equals only itself.
    pub fn entry(&self, id: Id) -> Result<Option<Vec<u8>>> {
        match self.loose.get(&id) {
            Some(bytes) => Ok(bytes.clone()),
            None => (self.repo.blob_size(id)? <= Limit::ENTRY.bytes())
                .then(|| self.repo.blob(id))
                .transpose(),
        }
    }

    pub fn pointer(&self, id: Id) -> Result<Option<EntryId>> {
        Ok(self.entry(id)?.and_then(|bytes| pointer::read(&bytes)))
    }

    /// The pointer that a record must keep.
    pub fn first_pointer(&self, record: &Record) -> Result<Option<EntryId>> {
        record
            .flip
            .clone()
            .map_or_else(|| self.pointer(record.original), |flip| Ok(Some(flip)))
    }

    /// Whether two blobs are one entry, wherever each points.
    pub fn same_entry(&self, a: Id, b: Id) -> Result<bool> {
        Ok(a == b
            || self
                .entry(a)?
                .zip(self.entry(b)?)
                .is_some_and(|(a, b)| pointer::same_entry(&a, &b)))
    }
}
