//! All that is read for one verdict: the ledgers of a [`Frame`]'s commits, and the state's files.

use std::collections::{HashMap, HashSet};

use hcl_base::error::Result;
use hcl_base::tree::{RepoPath, Tree};

use super::blobs::Blobs;
use super::frame::Frame;
use super::history::History;
use super::key::{ENTRIES, Key, TRACES, key};
use super::ledger::{Changes, Ledger};
use super::{Gate, State, moves};
use crate::changelog::Layout;
use crate::git::Id;

pub struct Checkout<'a> {
    pub gate: &'a Gate<'a>,
    pub state: State<'a>,
    pub frame: Frame,
    pub history: History<'a>,
    pub blobs: Blobs<'a>,
    /// At least one, if only an empty one.
    pub parents: Vec<Ledger>,
    pub base: Ledger,
    pub protected: Ledger,
    pub blameless: Vec<Ledger>,
    /// The state's files. For a plain commit, only those that it changes.
    pub files: HashMap<Key, Id>,
    pub changes: Changes,
    /// With `--staged`, the files that differ from any parent of the commit being made. For advice,
    /// those that have changed since the base.
    pub touched: Option<HashSet<Key>>,
}

impl<'a> Checkout<'a> {
    pub fn read(
        gate: &'a Gate,
        state: State<'a>,
        frame: Frame,
        history: History<'a>,
    ) -> Result<Self> {
        let mut checkout = Self {
            blobs: Blobs::new(gate.repo, &history.homes, gate.config.freeze),
            parents: Vec::new(),
            base: Ledger::default(),
            protected: Ledger::default(),
            blameless: Vec::new(),
            files: HashMap::new(),
            changes: Changes::new(),
            touched: None,
            gate,
            state,
            frame,
            history,
        };
        checkout.read_ledgers()?;
        match checkout.plain_commit()? {
            Some(changes) => {
                checkout.files = changes
                    .iter()
                    .filter_map(|(key, blob)| Some((key.clone(), (*blob)?)))
                    .collect();
                checkout.changes = changes;
            }
            None => checkout.read_all_files()?,
        }
        checkout.touched = checkout.touched()?;
        Ok(checkout)
    }

    /// Takes the state to have another file, or none.
    pub fn lay(&mut self, key: &str, text: Option<Vec<u8>>) -> Result<()> {
        let file = text.map(|text| self.blobs.add(text)).transpose()?;
        match file {
            Some(file) => self.files.insert(key.to_owned(), file),
            None => self.files.remove(key),
        };
        self.changes.insert(key.to_owned(), file);
        Ok(())
    }

    pub fn is_touched(&self, key: &str) -> bool {
        self.touched
            .as_ref()
            .is_none_or(|touched| touched.contains(key))
    }

    fn read_ledgers(&mut self) -> Result<()> {
        let frame = &self.frame;
        let mut tips = frame.heads.clone();
        tips.extend(frame.base);
        tips.extend(frame.protected);
        let ledgers = self.history.ledgers(&tips)?;
        let of = |commit: &Id| ledgers.get(commit).cloned().unwrap_or_default();
        self.parents = frame.heads.iter().map(of).collect();
        if self.parents.is_empty() {
            self.parents.push(Ledger::default());
        }
        self.base = frame.base.as_ref().map(of).unwrap_or_default();
        self.protected = frame.protected.as_ref().map(of).unwrap_or_default();
        self.blameless = frame.blameless.iter().map(of).collect();
        Ok(())
    }

    fn read_all_files(&mut self) -> Result<()> {
        loop {
            self.files = self
                .state
                .files(self.gate.layout, &self.parents[0], &mut self.blobs)?;
            let Some(home) = self.earlier_home()? else {
                break;
            };
            self.blobs.homes.push(home.clone());
            self.history.homes.push(home);
            self.read_ledgers()?;
        }
        for parent in &self.parents {
            self.changes.extend(parent.changes_to(&self.files));
        }
        Ok(())
    }

    /// The changes to a log that stays where it is, where git has named them and there is one
    /// parent. `HEAD`'s ledger has every other file as it is, so they need not be listed.
    fn plain_commit(&mut self) -> Result<Option<Changes>> {
        let paths: Vec<_> = match (self.state, self.gate.uncommitted) {
            _ if self.frame.heads.len() != 1 => return Ok(None),
            (State::Staged(tree), _) => tree.staged().iter().map(|change| &change.path).collect(),
            (State::Work(_), Some(paths)) => paths.iter().collect(),
            (State::Work(_), None) => return Ok(None),
        };
        let head = &self.parents[0];
        if !head.earlier_homes.is_empty() || !head.has_entries() {
            return Ok(None);
        }
        let log = self.gate.layout.folder();
        let key_of = |path: &RepoPath| {
            let (folder, name) = path.strip(&log)?.split_once('/')?;
            let folder = [ENTRIES, TRACES]
                .into_iter()
                .find(|known| known.trim_end_matches('/') == folder)?;
            key(folder, name).filter(|_| !name.contains('/'))
        };
        let mut changes = Changes::new();
        for path in paths {
            if let Some(key) = key_of(path) {
                let blob = self.state.file(path, head.file(&key), &mut self.blobs)?;
                if blob != head.file(&key) {
                    changes.insert(key, blob);
                }
            }
        }
        Ok(Some(changes))
    }

    /// A folder that the log was moved from, and that the history does not follow yet.
    fn earlier_home(&self) -> Result<Option<RepoPath>> {
        let Gate { repo, layout, .. } = self.gate;
        let tree = self.state.tree();
        let parents = self.parents.iter();
        let mut homes: Vec<_> = parents
            .flat_map(|ledger| ledger.earlier_homes.clone())
            .collect();
        let born = self.files.iter();
        let born =
            born.filter_map(|(key, blob)| Some((key.strip_prefix(ENTRIES)?.to_owned(), *blob)));
        // The state itself may be what moves it.
        if let Some(head) = self
            .frame
            .heads
            .first()
            .filter(|_| !self.parents[0].has_entries())
        {
            let born: HashMap<_, _> = born.collect();
            if !born.is_empty() || !repo.tree_at(Some(*head))?.exists(&layout.folder()) {
                homes.extend(moves::earlier_homes(
                    repo,
                    *head,
                    tree,
                    &layout.home,
                    &born,
                )?);
            }
        }
        let stays = |home: &RepoPath| {
            let listed = tree.list(&Layout::at(home).entries()).unwrap_or_default();
            listed.iter().any(|file| key(ENTRIES, &file.name).is_some())
        };
        homes.retain(|earlier| !self.history.homes.contains(&earlier.home));
        homes.retain(|earlier| !(earlier.copied && stays(&earlier.home)));
        Ok(homes.pop().map(|earlier| earlier.home))
    }

    fn touched_since_base(&self, uncommitted: &[RepoPath]) -> HashSet<Key> {
        let folder = self.gate.layout.folder();
        let named = uncommitted.iter().filter_map(|path| path.strip(&folder));
        let mut touched: HashSet<_> = named.map(str::to_owned).collect();
        touched.extend(self.changes.keys().cloned());
        for parent in &self.parents {
            touched.extend(parent.differing(&self.base));
            touched.extend(parent.differing(&self.protected));
        }
        touched
    }

    fn touched(&self) -> Result<Option<HashSet<Key>>> {
        let State::Staged(tree) = self.state else {
            let uncommitted = self.gate.uncommitted;
            return Ok(uncommitted.map(|paths| self.touched_since_base(paths)));
        };
        let mut touched = HashSet::new();
        for home in &self.history.homes {
            let folder = Layout::at(home).folder();
            let keys = tree
                .staged()
                .iter()
                .filter_map(|change| change.path.strip(&folder));
            touched.extend(keys.map(str::to_owned));
        }
        let merge_heads = &self.frame.heads[self.frame.heads.len().min(1)..];
        for merged in merge_heads {
            let theirs = self.history.files_at(*merged)?;
            for key in theirs.keys().chain(self.files.keys()) {
                if self.files.get(key) != theirs.get(key) {
                    touched.insert(key.clone());
                }
            }
        }
        Ok(Some(touched))
    }
}
