//! The append-only gate: every entry's original must still be there, unchanged but for one pointer flip.

pub mod collision;
mod event;
mod history;
mod ledger;
mod merge;
mod moves;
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
use crate::error::{Error, Result};
use crate::git::{Env, Id, Repo};
use crate::tree::{Cache, RepoPath, Tree};
use event::Event;
use history::History;
use ledger::{Blobs, ENTRIES, Key, Ledger, Record, TRACES};
use merge::Merge;

pub struct Gate<'a> {
    pub repo: &'a Repo,
    pub layout: &'a Layout,
    /// As the state being checked has it.
    pub config: &'a Config,
    pub env: &'a Env,
    pub cache: Cache,
}

pub struct Verdict {
    pub faults: Vec<Fault>,
    /// The files in `entries/` that the base's history never held.
    pub new_entries: HashSet<String>,
    pub new_traces: Vec<String>,
    /// What changes are counted from.
    pub base: Option<Id>,
    /// How many entries were compared with their originals, and the commit that added the first.
    pub compared: usize,
    pub since: Option<Id>,
}

/// The commits that a call is judged against.
struct Frame {
    /// `HEAD`, then what is being merged into it.
    heads: Vec<Id>,
    base: Option<Id>,
    /// What this commit holds keeps its id and its pointer in any merge.
    protected: Option<Id>,
    /// Those of `heads` whose faults are not this commit's doing.
    blameless: Vec<Id>,
}

/// The ledgers of a [`Frame`].
struct Past {
    parents: Vec<Ledger>,
    base: Ledger,
    protected: Ledger,
    blameless: Vec<Ledger>,
}

impl<'a> Gate<'a> {
    pub fn judge(&self, state: State, base: Option<&str>, log: &Log) -> Result<Verdict> {
        // In a shallow clone, whatever else goes wrong here has the same cause.
        let frame = self.frame(state, base).map_err(|error| match self.repo.shallow_boundary().first() {
            Some(boundary) if !state.is_staged() => history::shallow_error(*boundary),
            _ => error,
        })?;
        let mut history = History {
            repo: self.repo,
            homes: vec![self.layout.home.clone()],
            first_parents: self.config.freeze == Freeze::Merge,
            baseline: self.baseline(&frame, state)?,
            allow_shallow: state.is_staged(),
            cache: &self.cache,
        };
        let mut blobs = Blobs::new(self.repo);
        let (past, files) = loop {
            let past = self.past(&history, &frame, &blobs)?;
            let files = state.files(self.layout, &past.parents[0], &mut blobs)?;
            match self.earlier_home(&history, &frame, &past, state, &files)? {
                Some(home) => history.homes.push(home),
                None => break (past, files),
            }
        };
        let ledger = present(&past, &files, &blobs)?;

        let touched = self.touched(state, &frame, &history, &files)?;
        let is_touched = |key: &str| touched.as_ref().is_none_or(|touched| touched.contains(key));
        let is_old_fault = |key: &str, now: &Record| {
            let same = |old: &Record| (old.current, old.standing, &old.lost) == (now.current, now.standing, &now.lost);
            past.blameless.iter().any(|ledger| ledger.get(key).is_some_and(same))
        };
        let mut faults = Vec::new();
        for (key, record) in ledger.records().filter(|(key, _)| key.starts_with(ENTRIES)) {
            if (record.standing != Standing::Intact || !record.lost.is_empty())
                && is_touched(key)
                && !is_old_fault(key, record)
            {
                faults.extend(Fault::of_entry(key, record, &ledger, past.protected.get(key).is_some(), &blobs)?);
            }
        }
        // An entry that is gone still cites its traces.
        let gone: Vec<_> =
            faults.iter().filter(|fault| fault.standing == Standing::Removed).filter_map(Fault::original).collect();
        faults.extend(traces::faults(&history, &ledger, state, log.entries().chain(&gone), is_touched)?);
        faults.sort_by(|a, b| a.key.cmp(&b.key));

        let is_new = |key: &str| {
            is_touched(key) && [&past.base].into_iter().chain(&past.blameless).all(|ledger| ledger.get(key).is_none())
        };
        let bases = [self.repo.tree_at(frame.base)?, self.repo.tree_at(frame.protected)?];
        // A symlink has no record, but one that is already on the trunk is not new either.
        let is_old_link = |name: &str| bases.iter().any(|base| base.exists(&self.layout.entries().child(name)));
        let new_entries = log.names().filter(|name| {
            let key = [ENTRIES, name].concat();
            is_new(&key) && (files.contains_key(&key) || !is_old_link(name))
        });
        let committed =
            || ledger.records().filter(|(key, record)| key.starts_with(ENTRIES) && record.added_in.is_some());
        Ok(Verdict {
            faults,
            new_entries: new_entries.map(str::to_owned).collect(),
            new_traces: files
                .keys()
                .filter(|key| key.starts_with(TRACES) && is_new(key))
                .map(|key| key[TRACES.len()..].to_owned())
                .collect(),
            base: if state.is_staged() { frame.heads.first().copied() } else { frame.base },
            compared: committed().filter(|(key, _)| is_touched(key)).count(),
            since: committed().min_by_key(|(key, record)| (record.order, *key)).and_then(|(_, record)| record.added_in),
        })
    }

    /// The commit that added each entry. In a shallow clone, the older entries have none.
    pub fn commits(&self) -> Result<HashMap<EntryId, Id>> {
        let Some(head) = self.repo.head()? else { return Ok(HashMap::new()) };
        let (repo, homes, cache) = (self.repo, vec![self.layout.home.clone()], &self.cache);
        let mut history = History { repo, homes, first_parents: false, baseline: None, allow_shallow: true, cache };
        loop {
            let ledger = history.ledgers(&[head])?.remove(&head).unwrap_or_default();
            if let Some(earlier) =
                ledger.earlier_homes.iter().find(|earlier| !earlier.copied && !history.homes.contains(&earlier.home))
            {
                history.homes.push(earlier.home.clone());
                continue;
            }
            let shallow = repo.shallow_boundary();
            let added = ledger.records().filter_map(|(key, record)| merge::id_of(key).zip(record.added_in));
            return Ok(added.filter(|(_, commit)| !shallow.contains(commit)).collect());
        }
    }

    fn frame(&self, state: State, base: Option<&str>) -> Result<Frame> {
        let (repo, heads) = (self.repo, trunk::heads(self.repo)?);
        let trunk = || Trunk::find(repo, self.layout, self.config);
        let shared = |other: Id| {
            repo.merge_base(other, &heads)?.ok_or_else(|| {
                Error::new(format!("HEAD shares no history with the base, {}", other.short()))
                    .hint("pass another `--base`")
            })
        };
        let by_merge = self.config.freeze == Freeze::Merge;
        let named = base.map(|base| repo.resolve(base)).transpose()?;
        let Some(&head) = heads.first() else {
            return Ok(Frame { heads, base: None, protected: None, blameless: Vec::new() });
        };
        let mut blameless = Vec::new();
        let (base, protected) = if state.is_staged() {
            // Only a merge can rename an entry, so a plain commit need not look for the trunk.
            let trunk = if by_merge { Some(trunk()?) } else { (heads.len() > 1).then(|| trunk().ok()).flatten() };
            let fork = trunk.as_ref().map(|trunk| trunk.fork(repo)).transpose()?.flatten();
            blameless.extend(fork.into_iter().chain((!by_merge).then_some(head)));
            (if by_merge { fork } else { Some(head) }, fork)
        } else {
            match named.map_or_else(|| event::read(repo, self.env, head), |named| Ok(Some(Event::Merge(named))))? {
                Some(Event::Merge(target)) => (Some(shared(target)?), Some(shared(target)?)),
                Some(Event::Push(before)) if trunk()?.holds(repo, before)? => (Some(before), Some(before)),
                // On another branch, `before` would freeze entries in review, and make a merged trunk's entries new.
                Some(Event::Push(before)) => {
                    let fork = trunk()?.fork(repo)?;
                    let usable = !by_merge && fork.map_or(Ok(true), |fork| repo.contains(before, fork))?;
                    (if usable { Some(before) } else { fork }, fork)
                }
                None => trunk()?.fork(repo).map(|fork| (fork, fork))?,
            }
        };
        Ok(Frame { heads, base, protected, blameless })
    }

    fn baseline(&self, frame: &Frame, state: State) -> Result<Option<Id>> {
        let Some(written) = &self.config.baseline else { return Ok(None) };
        let refuse = |why: &str, hint: &str| {
            Err(Error::new(format!("the baseline, {written}, {why}")).within(self.layout.config()).hint(hint))
        };
        match (self.repo.find_hash(written.trim()), self.repo.shallow_boundary().first(), frame.base) {
            (Some(baseline), _, Some(base)) if self.repo.contains(base, baseline)? => Ok(Some(baseline)),
            (_, Some(_), _) if state.is_staged() => Ok(None),
            (None, Some(boundary), _) => Err(history::shallow_error(*boundary)),
            (None, ..) => refuse("is not the hash of a commit here", "write the hash of a commit on the trunk"),
            (Some(_), ..) => refuse(
                "is not the base or one of its ancestors, so a change could excuse its own edit",
                "name a commit that is already on the trunk",
            ),
        }
    }

    fn past(&self, history: &History, frame: &Frame, blobs: &Blobs) -> Result<Past> {
        if self.config.freeze == Freeze::Merge {
            let frozen = self.frozen_by_merge(history, frame, blobs)?;
            let base = match frame.base {
                // On a push to the trunk, the trunk already holds what the push added.
                Some(base) if frozen.1 != Some(base) => self.along_trunk(history, base, blobs)?,
                _ => frozen.0.clone(),
            };
            let blameless = frame.blameless.iter().map(|_| frozen.0.clone()).collect();
            return Ok(Past { protected: base.clone(), base, blameless, parents: vec![frozen.0] });
        }
        let tips: Vec<_> = frame.heads.iter().copied().chain(frame.base).chain(frame.protected).collect();
        let ledgers = history.ledgers(&tips)?;
        let of = |commit: Option<&Id>| commit.and_then(|commit| ledgers.get(commit)).cloned().unwrap_or_default();
        Ok(Past {
            parents: (0..frame.heads.len().max(1)).map(|index| of(frame.heads.get(index))).collect(),
            base: of(frame.base.as_ref()),
            protected: of(frame.protected.as_ref()),
            blameless: frame.blameless.iter().map(|commit| of(Some(commit))).collect(),
        })
    }

    /// Under `freeze = "merge"`: the ledger of what the trunk or the base holds, whichever is further on.
    fn frozen_by_merge(&self, history: &History, frame: &Frame, blobs: &Blobs) -> Result<(Ledger, Option<Id>)> {
        let fork = Trunk::find(self.repo, self.layout, self.config)?.fork(self.repo)?;
        let newest = match (fork, frame.base) {
            (Some(fork), Some(base)) if self.repo.contains(fork, base)? => Some(fork),
            (fork, base) => base.or(fork),
        };
        Ok((newest.map(|commit| self.along_trunk(history, commit, blobs)).transpose()?.unwrap_or_default(), newest))
    }

    /// A commit's ledger along the trunk's first parents. What a commit off that line adds counts as one squash.
    fn along_trunk(&self, history: &History, commit: Id, blobs: &Blobs) -> Result<Ledger> {
        let tip = Trunk::find(self.repo, self.layout, self.config)?.tip.unwrap_or(commit);
        let ahead = if tip == commit { Vec::new() } else { self.repo.commits_after(commit, tip, true)? };
        let on_line = ahead.last().map_or(Ok(Some(tip)), |oldest| self.repo.first_parent(*oldest))?;
        let mut ledger = match on_line {
            Some(on_line) => history.ledgers(&[on_line])?.remove(&on_line).unwrap_or_default(),
            None => Ledger::default(),
        };
        if on_line != Some(commit) {
            ledger.advance(&ledger.changes_to(&history.files_at(commit)?), Some(commit), blobs)?;
        }
        Ok(ledger)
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
        let mut homes: Vec<_> = past.parents.iter().flat_map(|ledger| ledger.earlier_homes.clone()).collect();
        let last = if self.config.freeze == Freeze::Merge { frame.base } else { frame.heads.first().copied() };
        let had_entries =
            past.parents[0].records().any(|(key, record)| key.starts_with(ENTRIES) && record.current.is_some());
        if let Some(last) = last.filter(|_| !had_entries && files.keys().any(|key| key.starts_with(ENTRIES))) {
            let born =
                files.iter().filter_map(|(key, blob)| Some((key.strip_prefix(ENTRIES)?.to_owned(), *blob))).collect();
            homes.extend(moves::earlier_homes(self.repo, last, state.tree(), &self.layout.home, &born)?);
        }
        let stays = |home: &RepoPath| {
            let listed = state.tree().list(&Layout { home: home.clone() }.entries()).unwrap_or_default();
            listed.iter().any(|file| history::key(ENTRIES, &file.name).is_some())
        };
        homes.retain(|earlier| !(history.homes.contains(&earlier.home) || (earlier.copied && stays(&earlier.home))));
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
        let State::Staged(tree) = state else { return Ok(None) };
        let folders: Vec<_> = history.homes.iter().map(|home| Layout { home: home.clone() }.folder()).collect();
        let staged =
            tree.staged().iter().filter_map(|change| folders.iter().find_map(|folder| change.path.strip(folder)));
        let mut touched: HashSet<_> = staged.map(str::to_owned).collect();
        for merged in frame.heads.iter().skip(1) {
            let theirs = history.files_at(*merged)?;
            touched.extend(theirs.into_iter().filter(|(key, blob)| files.get(key) != Some(blob)).map(|(key, _)| key));
        }
        Ok(Some(touched))
    }
}

/// The ledger of the state being checked.
fn present(past: &Past, files: &HashMap<Key, Id>, blobs: &Blobs) -> Result<Ledger> {
    let mut changes = past.parents.iter().flat_map(|parent| parent.changes_to(files)).collect();
    let mut ledger = past.parents[0].clone();
    for other in &past.parents[1..] {
        Merge { changes: &mut changes, commit: None, blobs }.join(&mut ledger, other.clone())?;
    }
    changes.iter_mut().for_each(|(key, blob)| *blob = files.get(key).copied());
    ledger.advance(&changes, None, blobs)?;

    // A merge may renumber an entry or choose between two pointers, but never against the base.
    for (key, held) in past.protected.differing(&ledger).into_iter().filter(|(key, _)| key.starts_with(ENTRIES)) {
        let now = ledger.get(&key).cloned().unwrap_or(Record { current: None, ..held.clone() });
        let pointer = blobs.first_pointer(&held)?;
        if ledger.get(&key).is_none() || !blobs.same_entry(held.original, now.original)? {
            ledger.set(&key, Record { current: now.current, lost: now.lost, ..held });
        } else if pointer.is_some() && pointer != blobs.first_pointer(&now)? {
            ledger.set(&key, Record { flip: pointer, ..now });
        } else {
            continue;
        }
        ledger.examine(&key, None, blobs)?;
    }
    Ok(ledger)
}
