//! Joins the ledgers of a merge's parents, and accounts for ids that both sides took.

use std::collections::{BTreeMap, HashSet};

use super::ledger::{
    Blobs, Changes, ENTRIES, Key, Ledger, Record, Standing, TRACES, id_of, key_of,
};
use crate::entry::{EntryId, pointer};
use crate::error::Result;
use crate::git::Id;

/// Old ids with their new ones. A trace's name is renamed in the same way.
pub type Renames = BTreeMap<EntryId, EntryId>;

pub fn relink(bytes: &[u8], renames: &Renames) -> Vec<u8> {
    let renamed = |text| EntryId::replace_in(text, |id| renames.get(id).cloned()).into_bytes();
    std::str::from_utf8(bytes).map_or_else(|_| bytes.to_vec(), renamed)
}

pub struct Merge<'a> {
    /// How the merge differs from any of its parents. Joining adds the files that need another look.
    pub changes: &'a mut Changes,
    pub commit: Option<Id>,
    pub blobs: &'a Blobs<'a>,
}

impl Merge<'_> {
    pub fn join(&mut self, ours: &mut Ledger, mut theirs: Ledger) -> Result<()> {
        let mut collisions = Vec::new();
        for (key, their) in theirs.differing(ours) {
            let our = ours.get(&key);
            self.changes
                .entry(key.clone())
                .or_insert(our.unwrap_or(&their).current);
            if let Some(our) = our
                && self.collide(&key, our, &their)?
            {
                collisions.push(key);
            }
        }
        if !collisions.is_empty()
            || self.changes.keys().any(|key| {
                key.starts_with(TRACES) && theirs.get(key).is_none() && ours.get(key).is_none()
            })
        {
            self.renumber(&mut theirs, ours, &collisions)?;
            self.renumber(ours, &mut theirs, &collisions)?;
        }
        for (key, their) in theirs.differing(ours) {
            let joined = match ours.get(&key) {
                Some(our) => self.join_records(&key, our.clone(), their)?,
                None => their,
            };
            ours.set(&key, joined);
        }
        ours.dangling.append(&mut theirs.dangling);
        ours.earlier_homes.append(&mut theirs.earlier_homes);
        ours.since = ours.since.or(theirs.since);
        ours.steps = ours.steps.max(theirs.steps);
        Ok(())
    }

    /// Where only first parents are read, a merge must still keep the entries and flips that its other parent has. That
    /// parent may well be the trunk: `git pull` and a push put it there.
    pub fn account_for(
        &mut self,
        ledger: &mut Ledger,
        key: Key,
        theirs: Id,
        parent: Id,
    ) -> Result<()> {
        let merged = self
            .changes
            .get(&key)
            .copied()
            .unwrap_or_else(|| ledger.get(&key).and_then(|record| record.current));
        let is_dropped = match (ledger.get(&key), merged) {
            (None, None) => true,
            // `hcl resolve` may have changed the ids in it.
            (None, Some(merged)) => {
                let is_id = |id: &EntryId| {
                    ledger.get(&key_of(id)).is_some() || self.changes.contains_key(&key_of(id))
                };
                !pointer::same_entry(&self.blanked(theirs, is_id)?, &self.blanked(merged, is_id)?)
            }
            (Some(record), merged) => {
                let is_unflipped = merged
                    .map_or(Ok(None), |merged| self.blobs.pointer(merged))?
                    .is_none();
                is_unflipped
                    && self.blobs.pointer(theirs)?.is_some()
                    && self.blobs.same_entry(record.original, theirs)?
            }
        };
        if is_dropped {
            // A flip counts only beside its successor, which this merge brings.
            let added = self
                .changes
                .iter()
                .filter(|(key, blob)| blob.is_some() && ledger.get(key).is_none());
            let successor = self.blobs.pointer(theirs)?.as_ref().map(key_of);
            let mut before: Changes = added
                .filter(|(key, _)| Some(*key) == successor.as_ref())
                .map(|(key, blob)| (key.clone(), *blob))
                .collect();
            before.insert(key.clone(), Some(theirs));
            ledger.advance(&before, Some(parent), self.blobs)?;
            self.changes.insert(key, merged);
        }
        Ok(())
    }

    /// A blob with some of the ids in it made alike.
    fn blanked(&self, blob: Id, is_blanked: impl Fn(&EntryId) -> bool) -> Result<Vec<u8>> {
        let (text, blank) = (
            String::from_utf8_lossy(&self.blobs.entry(blob)?.unwrap_or_default()).into_owned(),
            "0".parse().ok(),
        );
        Ok(EntryId::replace_in(&text, |id| blank.clone().filter(|_| is_blanked(id))).into_bytes())
    }

    fn merged(&self, key: &str) -> Option<Id> {
        self.changes.get(key).copied().flatten()
    }

    fn collide(&self, key: &str, a: &Record, b: &Record) -> Result<bool> {
        let settled = a.retired.contains(&b.original) || b.retired.contains(&a.original);
        Ok(key.starts_with(ENTRIES)
            && !settled
            && !self.blobs.same_entry(a.original, b.original)?)
    }

    fn keeps(&self, key: &str, record: &Record) -> Result<bool> {
        self.merged(key).map_or(Ok(false), |merged| {
            self.blobs.same_entry(record.original, merged)
        })
    }

    fn join_records(&self, key: &str, mut kept: Record, mut other: Record) -> Result<Record> {
        if key.starts_with(TRACES) {
            let agree = kept.original == other.original && other.standing == Standing::Intact;
            let standing = if agree {
                kept.standing
            } else {
                Standing::Edited
            };
            return Ok(Record {
                standing,
                blame: kept.blame.or(other.blame),
                ..kept
            });
        }
        let collide = self.collide(key, &kept, &other)?;
        let outdated =
            other.retired.contains(&kept.original) && !kept.retired.contains(&other.original);
        if outdated || (collide && self.keeps(key, &other)?) {
            std::mem::swap(&mut kept, &mut other);
        }
        if collide {
            kept.lost.push((other.original, self.commit));
            kept.retired.push(other.original);
        } else if self.blobs.same_entry(kept.original, other.original)?
            && (kept.original, &kept.flip) != (other.original, &other.flip)
        {
            // Where both sides superseded it, the merge chooses. The base's choice is enforced at the end.
            let (ours, theirs) = (
                self.blobs.first_pointer(&kept)?,
                self.blobs.first_pointer(&other)?,
            );
            let chosen = self
                .merged(key)
                .map(|merged| self.blobs.pointer(merged))
                .transpose()?
                .flatten();
            if theirs.is_some() && (ours.is_none() || chosen == theirs) {
                kept.flip = theirs;
            }
        }
        if other.current == self.merged(key) && kept.current != other.current {
            (kept.standing, kept.blame) = (other.standing, other.blame);
        }
        kept.retired = union(kept.retired, other.retired);
        kept.lost = union(kept.lost, other.lost);
        Ok(kept)
    }

    /// Rewrites `side` for the entries that gave up their ids to `other` and that the merge holds under new ones.
    fn renumber(
        &mut self,
        side: &mut Ledger,
        other: &mut Ledger,
        collisions: &[Key],
    ) -> Result<()> {
        let renames = self.renames(side, other, collisions)?;
        let mut accepted = Vec::new();
        for (key, mut record) in side
            .differing(other)
            .into_iter()
            .filter(|_| !renames.is_empty())
        {
            let new_id = id_of(&key).and_then(|id| renames.get(&id));
            let new_key = new_id.map_or(key.clone(), key_of);
            record.flip = record
                .flip
                .map(|id| renames.get(&id).cloned().unwrap_or(id));
            let own = key.starts_with(ENTRIES) && (new_id.is_some() || other.get(&key).is_none());
            if let Some(merged) = self
                .merged(&new_key)
                .filter(|merged| own && *merged != record.original)
                && let Some((original, now)) = self
                    .blobs
                    .entry(record.original)?
                    .zip(self.blobs.entry(merged)?)
                && let expected = relink(&original, &renames)
                && expected != original
                && pointer::same_entry(&expected, &now)
            {
                record.flip = record.flip.or_else(|| pointer::read(&expected));
                record
                    .retired
                    .push(std::mem::replace(&mut record.original, merged));
                record.added_in = self.commit;
            } else if new_id.is_some() {
                continue;
            }
            accepted.push((key, new_key, record));
        }
        for (key, new_key, record) in accepted {
            if let Some(mut winner) = other.get(&key).cloned().filter(|_| new_key != key) {
                winner.retired.extend(&record.retired);
                other.set(&key, winner);
                side.remove(&key);
            }
            self.changes
                .entry(new_key.clone())
                .or_insert(record.current);
            side.set(&new_key, record);
        }
        Ok(())
    }

    /// Pairs each trace that lost its name with a file new in the merge that has its bytes.
    fn trace_renames(&self, side: &Ledger, other: &Ledger) -> Renames {
        let traces = || {
            self.changes.iter().filter_map(|(key, blob)| {
                Some((key, key.strip_prefix(TRACES)?.parse().ok()?, *blob))
            })
        };
        let renamed = traces().filter_map(|(key, name, merged)| {
            let lost = side.get(key)?.current.filter(|lost| {
                merged == other.get(key).and_then(|winner| winner.current) && merged != Some(*lost)
            })?;
            let (_, new, _) = traces().find(|(key, _, blob)| {
                *blob == Some(lost) && side.get(key).is_none() && other.get(key).is_none()
            })?;
            Some((name, new))
        });
        renamed.collect()
    }

    /// Pairs each entry that lost its id with a file new in the merge that has its text, ids aside.
    fn renames(&self, side: &Ledger, other: &Ledger, collisions: &[Key]) -> Result<Renames> {
        let is_fresh = |key: &&Key| side.get(key).is_none() && other.get(key).is_none();
        let mut fresh: Vec<_> = self
            .changes
            .keys()
            .filter(is_fresh)
            .filter_map(|key| id_of(key).zip(self.merged(key)))
            .collect();
        let mut renames = self.trace_renames(side, other);
        let ids = fresh
            .iter()
            .map(|(id, _)| id.clone())
            .chain(collisions.iter().filter_map(|key| id_of(key)));
        let ids: HashSet<_> = ids
            .chain(
                renames
                    .iter()
                    .flat_map(|(old, new)| [old.clone(), new.clone()]),
            )
            .collect();
        let blanked = |blob| self.blanked(blob, |id| ids.contains(id));
        for key in collisions {
            let (Some(loser), Some(winner), Some(id)) = (side.get(key), other.get(key), id_of(key))
            else {
                continue;
            };
            if !self.keeps(key, winner)? {
                continue;
            }
            let text = blanked(loser.original)?;
            for index in 0..fresh.len() {
                if pointer::same_entry(&text, &blanked(fresh[index].1)?) {
                    renames.insert(id, fresh.remove(index).0);
                    break;
                }
            }
        }
        Ok(renames)
    }
}

fn union<T: Ord>(mut a: Vec<T>, b: Vec<T>) -> Vec<T> {
    a.extend(b);
    a.sort();
    a.dedup();
    a
}
