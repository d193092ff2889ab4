//! The append-only gate: every entry's original must still be there, unchanged but for one pointer flip.

pub mod collision;
mod event;
mod frame;
mod history;
mod ledger;
mod merge;
mod moves;
mod past;
mod state;
mod traces;
mod trunk;
mod verdict;

use std::collections::{HashMap, HashSet};

pub use ledger::Standing;
pub use moves::entries_at;
pub use state::State;
pub use trunk::Trunk;
pub use verdict::Fault;

use crate::changelog::{Config, Freeze, Layout, Log};
use crate::entry::EntryId;
use crate::error::Result;
use crate::git::{Env, Id, Repo};
use crate::tree::{Cache, RepoPath, Tree};
use frame::Frame;
use history::History;
use ledger::{Blobs, Changes, ENTRIES, Key, Record, TRACES};
use past::Past;

pub struct Gate<'a> {
    pub repo: &'a Repo,
    pub layout: &'a Layout,
    /// As the state being checked has it.
    pub config: &'a Config,
    pub env: &'a Env,
    pub cache: Cache,
    /// Whether a CI clone that cannot tell its trunk is an error.
    pub requires_trunk: bool,
}

pub struct Verdict {
    pub faults: Vec<Fault>,
    /// The files in `entries/` that the base's history never held.
    pub new_entries: HashSet<String>,
    pub new_traces: Vec<String>,
    /// What changes are counted from.
    pub base: Option<Id>,
    /// The base as the trunk has it, which a branch's own earlier push cannot move.
    pub protected: Option<Id>,
    /// How many entries were compared with their originals, and the commit that added the first.
    pub compared: usize,
    pub since: Option<Id>,
}

impl<'a> Gate<'a> {
    pub fn judge(&self, state: State, base: Option<&str>, log: &Log) -> Result<Verdict> {
        // In a shallow clone, whatever else goes wrong here has the same cause.
        let frame = self.frame(state, base).map_err(|error| {
            match self.repo.shallow_boundary().first() {
                Some(boundary) if !state.is_staged() => history::shallow_error(*boundary),
                _ => error,
            }
        })?;
        let trunk = || Trunk::find(self.repo, self.layout, self.config, self.env);
        let along = (self.config.freeze == Freeze::Merge)
            .then(trunk)
            .transpose()?
            .map(|trunk| trunk.name.unwrap_or_default());
        let mut history = History {
            repo: self.repo,
            homes: vec![self.layout.home.clone()],
            along,
            baseline: self.baseline(&frame, state)?,
            allow_shallow: state.is_staged(),
            cache: &self.cache,
        };
        let mut blobs = Blobs::new(self.repo);
        let (past, files, changes) = loop {
            let past = self.past(&history, &frame, &blobs)?;
            if let Some(changes) = self.plain_commit(state, &frame, &history, &past)? {
                let files = changes
                    .iter()
                    .filter_map(|(key, blob)| Some((key.clone(), (*blob)?)))
                    .collect();
                break (past, files, changes);
            }
            let files = state.files(self.layout, &past.parents[0], &mut blobs)?;
            if let Some(home) = self.earlier_home(&history, &frame, &past, state, &files)? {
                history.homes.push(home);
                continue;
            }
            let changes = past
                .parents
                .iter()
                .flat_map(|parent| parent.changes_to(&files))
                .collect();
            break (past, files, changes);
        };
        let ledger = past.then(changes, &files, &blobs)?;

        let touched = self.touched(state, &frame, &history, &files)?;
        let is_touched = |key: &str| touched.as_ref().is_none_or(|touched| touched.contains(key));
        let is_old_fault = |key: &str, now: &Record| {
            let same = |old: &Record| {
                (old.current, old.standing, &old.lost) == (now.current, now.standing, &now.lost)
            };
            past.blameless
                .iter()
                .any(|ledger| ledger.get(key).is_some_and(same))
        };
        let mut faults = Vec::new();
        let mut entries: Vec<_> = match &touched {
            Some(touched) => touched
                .iter()
                .filter_map(|key| Some((key, ledger.get(key)?)))
                .collect(),
            None => ledger.records().collect(),
        };
        entries.retain(|(key, _)| key.starts_with(ENTRIES));
        let is_faulty = |key: &str, record: &Record| {
            (record.standing != Standing::Intact || !record.lost.is_empty())
                && !is_old_fault(key, record)
        };
        let faulty: Vec<_> = entries
            .iter()
            .filter(|(key, record)| is_faulty(key, record))
            .collect();
        // A plain commit has not looked for the trunk yet, and only a fault's hint needs it.
        let tip = (state.is_staged() && !faulty.is_empty())
            .then(|| trunk().ok()?.tip)
            .flatten();
        let on_trunk = self.repo.tree_at(tip)?;
        for (key, record) in faulty {
            let is_published = past.protected.get(key).is_some()
                || on_trunk.exists(&self.layout.folder().child(key));
            faults.extend(Fault::of_entry(key, record, &ledger, is_published, &blobs)?);
        }
        // An entry that is gone still cites its traces.
        let gone: Vec<_> = faults
            .iter()
            .filter(|fault| fault.standing == Standing::Removed)
            .filter_map(Fault::original)
            .collect();
        if touched
            .as_ref()
            .is_none_or(|touched| touched.iter().any(|key| key.starts_with(TRACES)))
        {
            faults.extend(traces::faults(
                &history,
                &ledger,
                &past.protected,
                state,
                log.entries().chain(&gone),
                is_touched,
            )?);
        }
        faults.sort_by(|a, b| a.key.cmp(&b.key));

        let is_new = |key: &str| {
            is_touched(key)
                && [&past.base]
                    .into_iter()
                    .chain(&past.blameless)
                    .all(|ledger| ledger.get(key).is_none())
        };
        let bases = [
            self.repo.tree_at(frame.base)?,
            self.repo.tree_at(frame.protected)?,
        ];
        // A symlink has no record, but one that is already on the trunk is not new either.
        let is_old_link = |name: &str| {
            bases
                .iter()
                .any(|base| base.exists(&self.layout.entries().child(name)))
        };
        let new_entries = log.names().filter(|name| {
            let key = [ENTRIES, name].concat();
            is_new(&key) && (files.contains_key(&key) || !is_old_link(name))
        });
        Ok(Verdict {
            faults,
            new_entries: new_entries.map(str::to_owned).collect(),
            new_traces: files
                .keys()
                .filter(|key| key.starts_with(TRACES) && is_new(key))
                .map(|key| key[TRACES.len()..].to_owned())
                .collect(),
            base: if state.is_staged() {
                frame.heads.first().copied()
            } else {
                frame.base
            },
            protected: if state.is_staged() {
                frame.heads.first().copied()
            } else {
                frame.protected.or(frame.base)
            },
            compared: entries
                .iter()
                .filter(|(_, record)| record.added_in.is_some())
                .count(),
            since: ledger.since,
        })
    }

    /// The commit that added each entry. In a shallow clone, the older entries have none.
    pub fn commits(&self) -> Result<HashMap<EntryId, Id>> {
        let Some(head) = self.repo.head()? else {
            return Ok(HashMap::new());
        };
        let (repo, homes, cache) = (self.repo, vec![self.layout.home.clone()], &self.cache);
        let mut history = History {
            repo,
            homes,
            along: None,
            baseline: None,
            allow_shallow: true,
            cache,
        };
        loop {
            let ledger = history.ledgers(&[head])?.remove(&head).unwrap_or_default();
            if let Some(earlier) = ledger
                .earlier_homes
                .iter()
                .find(|earlier| !earlier.copied && !history.homes.contains(&earlier.home))
            {
                history.homes.push(earlier.home.clone());
                continue;
            }
            let shallow = repo.shallow_boundary();
            let added = ledger
                .records()
                .filter_map(|(key, record)| ledger::id_of(key).zip(record.added_in));
            return Ok(added
                .filter(|(_, commit)| !shallow.contains(commit))
                .collect());
        }
    }

    /// The staged changes to a log that stays where it is, in a commit with one parent. `HEAD`'s ledger has every
    /// other file as it is staged, so they need not be listed.
    fn plain_commit(
        &self,
        state: State,
        frame: &Frame,
        history: &History,
        past: &Past,
    ) -> Result<Option<Changes>> {
        let (State::Staged(tree), [_], [_]) = (state, &frame.heads[..], &history.homes[..]) else {
            return Ok(None);
        };
        let head = &past.parents[0];
        if self.config.freeze == Freeze::Merge
            || !head.earlier_homes.is_empty()
            || !head.has_entries()
        {
            return Ok(None);
        }
        let mut changes = Changes::new();
        for (change, folder) in tree
            .staged()
            .iter()
            .flat_map(|change| [(change, ENTRIES), (change, TRACES)])
        {
            let name = change
                .path
                .strip(&self.layout.folder())
                .and_then(|path| path.strip_prefix(folder));
            let Some(key) = name
                .filter(|name| !name.contains('/'))
                .and_then(|name| history::key(folder, name))
            else {
                continue;
            };
            let blob = tree.item(&change.path)?.and_then(|item| item.file());
            if blob != head.get(&key).and_then(|record| record.current) {
                changes.insert(key, blob);
            }
        }
        Ok(Some(changes))
    }

    /// A folder that the log was moved from, and that `history` does not follow yet.
    fn earlier_home(
        &self,
        history: &History,
        frame: &Frame,
        past: &Past,
        state: State,
        files: &HashMap<Key, Id>,
    ) -> Result<Option<RepoPath>> {
        let mut homes: Vec<_> = past
            .parents
            .iter()
            .flat_map(|ledger| ledger.earlier_homes.clone())
            .collect();
        let last = if self.config.freeze == Freeze::Merge {
            frame.base
        } else {
            frame.heads.first().copied()
        };
        let had_entries = past.parents[0].has_entries();
        if let Some(last) = last.filter(|_| !had_entries)
            && (files.keys().any(|key| key.starts_with(ENTRIES))
                || !self.repo.tree_at(Some(last))?.exists(&self.layout.folder()))
        {
            let born = files
                .iter()
                .filter_map(|(key, blob)| Some((key.strip_prefix(ENTRIES)?.to_owned(), *blob)))
                .collect();
            homes.extend(moves::earlier_homes(
                self.repo,
                last,
                state.tree(),
                &self.layout.home,
                &born,
            )?);
        }
        let stays = |home: &RepoPath| {
            let listed = state
                .tree()
                .list(&Layout::at(home).entries())
                .unwrap_or_default();
            listed
                .iter()
                .any(|file| history::key(ENTRIES, &file.name).is_some())
        };
        homes.retain(|earlier| {
            !(history.homes.contains(&earlier.home) || (earlier.copied && stays(&earlier.home)))
        });
        Ok(homes.pop().map(|earlier| earlier.home))
    }

    /// With `--staged`, the files that differ from any parent of the commit being made.
    fn touched(
        &self,
        state: State,
        frame: &Frame,
        history: &History,
        files: &HashMap<Key, Id>,
    ) -> Result<Option<HashSet<Key>>> {
        let State::Staged(tree) = state else {
            return Ok(None);
        };
        let folders: Vec<_> = history
            .homes
            .iter()
            .map(|home| Layout::at(home).folder())
            .collect();
        let staged = tree
            .staged()
            .iter()
            .filter_map(|change| folders.iter().find_map(|folder| change.path.strip(folder)));
        let mut touched: HashSet<_> = staged.map(str::to_owned).collect();
        for merged in frame.heads.iter().skip(1) {
            let theirs = history.files_at(*merged)?;
            touched.extend(
                theirs
                    .into_iter()
                    .filter(|(key, blob)| files.get(key) != Some(blob))
                    .map(|(key, _)| key),
            );
        }
        Ok(Some(touched))
    }
}
