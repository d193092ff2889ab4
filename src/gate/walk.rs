//! Reads what each commit did to the log.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use hcl_base::error::Result;
use hcl_base::tree::RepoPath;
use rustc_hash::FxHashMap;

use super::history::{History, shallow_error};
use super::key::{ENTRIES, Key, TRACES, key};
use super::ledger::Changes;
use super::moves::{self, EarlierHome};
use crate::changelog::Layout;
use crate::entry::EntryId;
use crate::git::{Id, Item, RawTree, ReadAhead, changed_items};

const FOLDERS: [&str; 2] = [ENTRIES, TRACES];
const KEPT_TREES: usize = 8;

/// The trees of [`FOLDERS`].
type Folders = [Option<Id>; 2];

struct Node {
    parents: Vec<Id>,
    /// One for each home.
    folders: Vec<Folders>,
    /// Whether the first home has a log, if only an empty one.
    has_log: bool,
}

#[derive(Default)]
pub struct Visit {
    pub commit: Id,
    pub parents: Vec<Id>,
    /// How it differs from any of them.
    pub changes: Changes,
    pub earlier_homes: Vec<EarlierHome>,
    /// For a commit that the baseline stands in for, its files. A branch from there knows nothing
    /// of later ones.
    pub knows: Option<HashMap<Key, Id>>,
}

impl Visit {
    /// Whether its ledger is that of its only parent.
    fn is_idle(&self) -> bool {
        self.parents.len() == 1
            && self.changes.is_empty()
            && self.earlier_homes.is_empty()
            && self.knows.is_none()
    }
}

/// For each commit that was seen, the one whose ledger it has.
#[derive(Default)]
struct StandIns {
    /// Positions in `commits`: a history may have a million commits, and few of them touch the log.
    positions: FxHashMap<Id, u32>,
    commits: Vec<Id>,
}

impl StandIns {
    fn get(&self, commit: Id) -> Option<Id> {
        Some(self.commits[*self.positions.get(&commit)? as usize])
    }

    /// Starts a run of commits that all have one ledger.
    fn open_run(&mut self) {
        self.commits.push(Id::default());
    }

    fn add_to_run(&mut self, commit: Id) {
        self.positions.insert(commit, self.commits.len() as u32 - 1);
    }

    fn close_run(&mut self, stand_in: Id) {
        self.commits.pop();
        self.commits.push(stand_in);
    }
}

pub struct Walk<'a> {
    history: &'a History<'a>,
    shallow: Vec<Id>,
    commits: ReadAhead,
    /// The commits that the baseline does not hold, once they are needed.
    after_baseline: Option<HashSet<Id>>,
    /// The commits that have been read as parents, and not visited since.
    nodes: FxHashMap<Id, Rc<Node>>,
    /// The folder of the log in each home.
    paths: Vec<RepoPath>,
    /// The last few large trees: a commit's parent is usually the next one to be read.
    trees: VecDeque<(Option<Id>, Rc<RawTree>)>,
    /// By the tree of `harness_changelog/`.
    logs: HashMap<Id, Folders>,
}

impl<'a> Walk<'a> {
    pub fn new(history: &'a History<'a>) -> Self {
        let homes = history.homes.iter();
        Self {
            history,
            shallow: history.repo.shallow_boundary(),
            commits: ReadAhead::default(),
            after_baseline: None,
            nodes: FxHashMap::default(),
            paths: homes.map(|home| Layout::at(home).folder()).collect(),
            trees: VecDeque::new(),
            logs: HashMap::new(),
        }
    }

    /// The commits to fold, parents first. They are read newest first, which is how packs store
    /// them. A commit that leaves the log alone is left out, and its children get its parent for
    /// theirs.
    pub fn visits(
        &mut self,
        tips: &[Id],
        mut is_known: impl FnMut(Id) -> bool,
    ) -> Result<Vec<Visit>> {
        enum Task {
            Read(Id),
            Emit(Visit),
        }
        let mut tasks: Vec<_> = tips.iter().copied().map(Task::Read).collect();
        let mut stand_ins = StandIns::default();
        let mut visits = Vec::new();
        while let Some(task) = tasks.pop() {
            match task {
                Task::Emit(mut visit) => {
                    for parent in &mut visit.parents {
                        *parent = stand_ins.get(*parent).unwrap_or(*parent);
                    }
                    visits.push(visit);
                }
                Task::Read(commit) => {
                    let next = self.skip_idle(commit, tips, &mut stand_ins, &mut is_known)?;
                    if let Some(visit) = next {
                        let parents = visit.parents.clone();
                        tasks.push(Task::Emit(visit));
                        tasks.extend(parents.into_iter().rev().map(Task::Read));
                    }
                }
            }
        }
        Ok(visits)
    }

    /// The first commit from this one back that has to be folded, unless it is seen or known.
    fn skip_idle(
        &mut self,
        mut commit: Id,
        tips: &[Id],
        stand_ins: &mut StandIns,
        mut is_known: impl FnMut(Id) -> bool,
    ) -> Result<Option<Visit>> {
        stand_ins.open_run();
        loop {
            if let Some(stand_in) = stand_ins.get(commit) {
                stand_ins.close_run(stand_in);
                return Ok(None);
            }
            stand_ins.add_to_run(commit);
            if is_known(commit) {
                stand_ins.close_run(commit);
                return Ok(None);
            }
            let visit = self.visit(commit)?;
            let visit = self.cut_at_baseline(visit, tips)?;
            self.nodes.remove(&commit);
            if !visit.is_idle() || tips.contains(&commit) {
                stand_ins.close_run(commit);
                return Ok(Some(visit));
            }
            commit = visit.parents[0];
        }
    }

    fn parents(&mut self, commit: Id) -> Result<Vec<Id>> {
        let parents = self.node(commit)?.parents.clone();
        if Some(commit) == self.history.baseline || parents.is_empty() {
            return Ok(Vec::new());
        }
        match (self.shallow.contains(&commit), self.history.allow_shallow) {
            (false, _) => Ok(parents),
            (true, true) => Ok(Vec::new()),
            (true, false) => Err(shallow_error(commit)),
        }
    }

    /// The baseline stands in for all that it holds. So a branch that forked before it brings only
    /// its own changes.
    fn cut_at_baseline(&mut self, visit: Visit, tips: &[Id]) -> Result<Visit> {
        let Some(baseline) = self
            .history
            .baseline
            .filter(|baseline| *baseline != visit.commit)
        else {
            return Ok(visit);
        };
        let after = match &mut self.after_baseline {
            Some(after) => after,
            unknown => {
                let mut after = HashSet::new();
                for tip in tips {
                    after.extend(self.history.repo.commits_after(baseline, *tip, false)?);
                }
                unknown.insert(after)
            }
        };
        if after.contains(&visit.commit) {
            return Ok(visit);
        }
        Ok(Visit {
            commit: visit.commit,
            parents: vec![baseline],
            knows: Some(self.history.files_at(visit.commit)?),
            ..Visit::default()
        })
    }

    fn visit(&mut self, commit: Id) -> Result<Visit> {
        let node = self.node(commit)?;
        let mut visit = Visit {
            commit,
            parents: self.parents(commit)?,
            ..Visit::default()
        };
        let mut before = Vec::new();
        for parent in &visit.parents {
            before.push(self.node(*parent)?);
        }
        for home in 0..node.folders.len() {
            if before.is_empty() {
                self.add_changes(&mut visit.changes, [None; 2], &node, home)?;
            }
            for parent in &before {
                self.add_changes(&mut visit.changes, parent.folders[home], &node, home)?;
            }
            let gains = |has: &dyn Fn(&Node) -> bool| {
                has(&node) && !before.iter().any(|parent| has(parent))
            };
            let is_born = gains(&|node| node.folders[home][0].is_some())
                || (home == 0 && gains(&|node| node.has_log));
            if let Some(parent) = visit.parents.first().filter(|_| is_born) {
                let earlier = self.earlier_homes(commit, *parent, home)?;
                visit.earlier_homes.extend(earlier);
            }
        }
        Ok(visit)
    }

    fn earlier_homes(&self, commit: Id, parent: Id, home: usize) -> Result<Vec<EarlierHome>> {
        let repo = self.history.repo;
        let home = &self.history.homes[home];
        let born = moves::entries_at(repo, Some(commit), home)?;
        moves::earlier_homes(repo, parent, &repo.tree_at(Some(commit))?, home, &born)
    }

    fn add_changes(
        &mut self,
        changes: &mut Changes,
        old: Folders,
        node: &Node,
        home: usize,
    ) -> Result<()> {
        for (slot, folder) in FOLDERS.into_iter().enumerate() {
            let new = node.folders[home][slot];
            if old[slot] == new {
                continue;
            }
            for (name, mut item) in changed_items(&*self.tree(old[slot])?, &*self.tree(new)?) {
                if node.folders.len() > 1 {
                    item = self.first_holder(node, slot, &name)?;
                }
                if let Some(key) = key(folder, &name) {
                    changes.insert(key, item.and_then(Item::file));
                }
            }
        }
        Ok(())
    }

    /// While a log is being moved, the newest home that has a file speaks for it.
    fn first_holder(&mut self, node: &Node, slot: usize, name: &str) -> Result<Option<Item>> {
        for folders in &node.folders {
            if let Some(item) = self.tree(folders[slot])?.get(name) {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    fn node(&mut self, commit: Id) -> Result<Rc<Node>> {
        if let Some(node) = self.nodes.get(&commit) {
            return Ok(node.clone());
        }
        let repo = self.history.repo;
        let (tree, parents) = self.commits.tree_and_parents(repo, commit)?;
        let mut node = Node {
            parents,
            folders: Vec::new(),
            has_log: false,
        };
        for home in 0..self.paths.len() {
            let log = repo.subtree(tree, &self.paths[home])?;
            node.has_log |= node.folders.is_empty() && log.is_some();
            node.folders.push(match log {
                Some(log) => self.folders(log)?,
                None => [None; 2],
            });
        }
        Ok(self.nodes.entry(commit).or_insert(Rc::new(node)).clone())
    }

    fn folders(&mut self, log: Id) -> Result<Folders> {
        if let Some(folders) = self.logs.get(&log) {
            return Ok(*folders);
        }
        let tree = self.history.repo.raw_tree(Some(log))?;
        let [entries, traces] = FOLDERS.map(|folder| {
            tree.get(folder.trim_end_matches('/'))
                .and_then(Item::folder)
        });
        // An `entries/` that holds only a `.gitkeep` is no log yet: a moved one may still arrive.
        let has_entries = self
            .tree(entries)?
            .items()
            .any(|(name, _)| EntryId::is_entry_file(&name));
        let folders = [entries.filter(|_| has_entries), traces];
        self.logs.insert(log, folders);
        Ok(folders)
    }

    fn tree(&mut self, id: Option<Id>) -> Result<Rc<RawTree>> {
        if let Some((_, tree)) = self.trees.iter().find(|(known, _)| *known == id) {
            return Ok(tree.clone());
        }
        let tree = Rc::new(self.history.repo.raw_tree(id)?);
        self.trees.truncate(KEPT_TREES - 1);
        self.trees.push_front((id, tree.clone()));
        Ok(tree)
    }
}
