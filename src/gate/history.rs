//! Walks commits and folds them into ledgers.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use super::ledger::{Blobs, Changes, ENTRIES, Key, Ledger, TRACES};
use super::merge::Merge;
use super::moves::{self, EarlierHome};
use crate::changelog::Layout;
use crate::entry::EntryId;
use crate::error::{Error, Result};
use crate::git::{Id, Item, RawTree, Repo, changed_items};
use crate::text::regex;
use crate::tree::{Cache, RepoPath, digest};

const KEPT_LEDGERS: usize = 16;
const FOLDERS: [&str; 2] = [ENTRIES, TRACES];

/// Whether the ledger follows a file of one of the two folders.
pub fn key(folder: &str, name: &str) -> Option<Key> {
    (if folder == ENTRIES {
        EntryId::is_entry_file(name)
    } else {
        !name.starts_with('.')
    })
    .then(|| [folder, name].concat())
}

/// One way of reading history.
pub struct History<'a> {
    pub repo: &'a Repo,
    /// Where the log is, then where it was.
    pub homes: Vec<RepoPath>,
    /// Under `freeze = "merge"`: the trunk's name. Only its own line of commits is then read.
    pub along: Option<String>,
    pub baseline: Option<Id>,
    /// Whether the oldest commit of a shallow clone may stand in for what is missing.
    pub allow_shallow: bool,
    pub cache: &'a Cache,
}

struct Node {
    parents: Vec<Id>,
    /// For each home, the trees of [`FOLDERS`].
    folders: Vec<[Option<Id>; 2]>,
    /// Whether the first home has a log, if only an empty one.
    has_log: bool,
}

#[derive(Default)]
struct Step {
    commit: Id,
    parents: Vec<Id>,
    changes: Changes,
    /// Along first parents: the entries of a merge's other parents that the merge does not have as they were.
    passed_over: Vec<(Key, Id, Id)>,
    earlier_homes: Vec<EarlierHome>,
}

impl History<'_> {
    /// The ledger of each of `tips`.
    pub fn ledgers(&self, tips: &[Id]) -> Result<HashMap<Id, Ledger>> {
        let shallow = self.repo.shallow_boundary();
        let cache = if shallow.is_empty() {
            self.cache.within("history")
        } else {
            Cache::default()
        };
        let settings =
            digest(format!("{:?}", (&self.homes, &self.along, self.baseline)).as_bytes());
        let name = |commit: Id| format!("{settings:016x}-{commit}");
        let cached: HashSet<_> = cache
            .names()
            .iter()
            .filter_map(|name| Id::parse(name.rsplit('-').next()?))
            .collect();
        let mut ledgers = HashMap::new();
        let mut walk = Walk {
            history: self,
            shallow,
            nodes: HashMap::new(),
            trees: VecDeque::new(),
            logs: HashMap::new(),
        };
        let steps = walk.steps(tips, |commit| {
            let ledger = cached
                .contains(&commit)
                .then(|| cache.load::<Ledger>(&name(commit)))
                .flatten();
            ledger
                .map(|ledger| ledgers.insert(commit, ledger))
                .is_some()
        })?;

        // A ledger is handed on to its last reader, so a straight run of commits copies nothing.
        let mut readers: HashMap<Id, usize> = HashMap::new();
        for commit in steps.iter().flat_map(|step| &step.parents).chain(tips) {
            *readers.entry(*commit).or_default() += 1;
        }
        let blobs = Blobs::new(self.repo);
        for Step {
            commit,
            parents,
            mut changes,
            passed_over,
            earlier_homes,
        } in steps
        {
            let mut parents = parents.iter().filter_map(|parent| {
                let left = readers.get_mut(parent)?;
                *left -= 1;
                if *left == 0 {
                    ledgers.remove(parent)
                } else {
                    ledgers.get(parent).cloned()
                }
            });
            let mut ledger = parents.next().unwrap_or_default();
            for other in parents {
                Merge {
                    changes: &mut changes,
                    commit: Some(commit),
                    blobs: &blobs,
                }
                .join(&mut ledger, other)?;
            }
            for (key, blob, parent) in passed_over {
                Merge {
                    changes: &mut changes,
                    commit: Some(commit),
                    blobs: &blobs,
                }
                .account_for(&mut ledger, key, blob, parent)?;
            }
            ledger.earlier_homes.extend(earlier_homes);
            if !changes.is_empty() {
                ledger.advance(&changes, Some(commit), &blobs)?;
            }
            if tips.contains(&commit) {
                cache.store(&name(commit), &ledger);
                cache.keep_newest(KEPT_LEDGERS);
            }
            ledgers.insert(commit, ledger);
        }
        Ok(ledgers)
    }

    /// The log's files in a commit.
    pub fn files_at(&self, commit: Id) -> Result<HashMap<Key, Id>> {
        let (tree, mut files) = (self.repo.tree_at(Some(commit))?, HashMap::new());
        for home in self.homes.iter().rev() {
            files.extend(super::state::stored_files(&tree, &Layout::at(home))?);
        }
        Ok(files)
    }
}

struct Walk<'a> {
    history: &'a History<'a>,
    shallow: Vec<Id>,
    nodes: HashMap<Id, Rc<Node>>,
    /// The last few large trees: a commit's parent is usually the next one to be read.
    trees: VecDeque<(Option<Id>, Rc<RawTree>)>,
    logs: HashMap<Id, [Option<Id>; 2]>,
}

impl Walk<'_> {
    /// The commits to fold, parents first. They are read newest first, which is how packs store them.
    fn steps(&mut self, tips: &[Id], mut is_known: impl FnMut(Id) -> bool) -> Result<Vec<Step>> {
        enum Task {
            Visit(Id),
            Emit(Step),
        }
        let History { repo, baseline, .. } = *self.history;
        let mut after_baseline: Option<HashSet<Id>> = None;
        let mut tasks: Vec<_> = tips.iter().copied().map(Task::Visit).collect();
        let (mut seen, mut steps) = (HashSet::new(), Vec::new());
        while let Some(task) = tasks.pop() {
            let commit = match task {
                Task::Emit(step) => {
                    steps.push(step);
                    continue;
                }
                Task::Visit(commit) if seen.insert(commit) && !is_known(commit) => commit,
                Task::Visit(_) => continue,
            };
            let mut parents = self.node(commit)?.parents.clone();
            parents.truncate(match &self.history.along {
                _ if Some(commit) == baseline => 0,
                Some(trunk) if parents.len() > 1 && !merges_in(&repo.message(commit)?, trunk) => 1,
                _ => usize::MAX,
            });
            if !parents.is_empty() && self.shallow.contains(&commit) {
                if !self.history.allow_shallow {
                    return Err(shallow_error(commit));
                }
                parents.clear();
            }
            let mut step = self.step(commit, parents)?;
            if let Some(baseline) = baseline {
                if after_baseline.is_none() {
                    let after = tips
                        .iter()
                        .map(|tip| repo.commits_after(baseline, *tip, false));
                    after_baseline = Some(
                        after
                            .collect::<Result<Vec<_>>>()?
                            .concat()
                            .into_iter()
                            .collect(),
                    );
                }
                // A branch that forked before the baseline brings only its own changes.
                let older = |commit: &Id| {
                    after_baseline
                        .as_ref()
                        .is_some_and(|after| !after.contains(commit))
                };
                if older(&commit) && commit != baseline {
                    step = Step {
                        commit,
                        parents: vec![baseline],
                        ..Step::default()
                    };
                }
                step.parents
                    .iter_mut()
                    .filter(|parent| older(parent))
                    .for_each(|parent| *parent = baseline);
            }
            let parents = step.parents.clone();
            tasks.push(Task::Emit(step));
            tasks.extend(parents.into_iter().rev().map(Task::Visit));
        }
        Ok(steps)
    }

    fn step(&mut self, commit: Id, parents: Vec<Id>) -> Result<Step> {
        let (History { repo, homes, .. }, node) = (self.history, self.node(commit)?);
        let mut before = parents
            .iter()
            .map(|parent| self.node(*parent))
            .collect::<Result<Vec<_>>>()?;
        if before.is_empty() {
            before.push(Rc::new(Node {
                parents: Vec::new(),
                folders: vec![[None; 2]; homes.len()],
                has_log: false,
            }));
        }
        let (mut changes, mut earlier_homes) = (Changes::new(), Vec::new());
        for (index, home) in homes.iter().enumerate() {
            for (slot, folder) in FOLDERS.into_iter().enumerate() {
                let new = node.folders[index][slot];
                for old in before
                    .iter()
                    .map(|parent| parent.folders[index][slot])
                    .filter(|old| *old != new)
                {
                    for (name, mut item) in changed_items(&*self.tree(old)?, &*self.tree(new)?) {
                        if homes.len() > 1 {
                            item = self.first_holder(&node, slot, &name)?;
                        }
                        changes
                            .extend(key(folder, &name).map(|key| (key, item.and_then(Item::file))));
                    }
                }
            }
            let has_entries = |node: &Node| node.folders[index][0].is_some();
            let gains = |has: &dyn Fn(&Node) -> bool| {
                has(&node) && !before.iter().any(|parent| has(parent))
            };
            if let Some(parent) = parents
                .first()
                .filter(|_| gains(&has_entries) || (index == 0 && gains(&|node| node.has_log)))
            {
                let born = moves::entries_at(repo, Some(commit), home)?;
                earlier_homes.extend(moves::earlier_homes(
                    repo,
                    *parent,
                    &repo.tree_at(Some(commit))?,
                    home,
                    &born,
                )?);
            }
        }
        let mut passed_over = Vec::new();
        for other in node
            .parents
            .iter()
            .skip(parents.len())
            .filter(|_| !parents.is_empty())
        {
            let (merged, theirs) = (
                self.tree(node.folders[0][0])?,
                self.node(*other)?.folders[0][0],
            );
            let differing = changed_items(&merged, &*self.tree(theirs)?).into_iter();
            passed_over
                .extend(differing.filter_map(|(name, item)| {
                    Some((key(ENTRIES, &name)?, item?.file()?, *other))
                }));
        }
        Ok(Step {
            commit,
            parents,
            changes,
            passed_over,
            earlier_homes,
        })
    }

    /// While a log is being moved, the newest home that has a file speaks for it.
    fn first_holder(&mut self, node: &Node, slot: usize, name: &str) -> Result<Option<Item>> {
        node.folders
            .iter()
            .find_map(|folders| {
                self.tree(folders[slot])
                    .map(|tree| tree.get(name))
                    .transpose()
            })
            .transpose()
    }

    fn node(&mut self, commit: Id) -> Result<Rc<Node>> {
        if let Some(node) = self.nodes.get(&commit) {
            return Ok(node.clone());
        }
        let History { repo, homes, .. } = self.history;
        let (tree, parents) = repo.tree_and_parents(commit)?;
        let (mut folders, mut has_log) = (Vec::new(), false);
        for home in homes {
            let log = repo.subtree(tree, &Layout::at(home).folder())?;
            has_log |= folders.is_empty() && log.is_some();
            if let Some(log) = log.filter(|log| !self.logs.contains_key(log)) {
                let tree = repo.raw_tree(Some(log))?;
                // An `entries/` that holds only a `.gitkeep` is no log yet: a moved one may still arrive.
                let [entries, traces] = FOLDERS.map(|folder| {
                    tree.get(folder.trim_end_matches('/'))
                        .and_then(Item::folder)
                });
                let any = self
                    .tree(entries)?
                    .items()
                    .any(|(name, _)| EntryId::is_entry_file(&name));
                self.logs.insert(log, [entries.filter(|_| any), traces]);
            }
            folders.push(log.map_or([None; 2], |log| self.logs[&log]));
        }
        Ok(self
            .nodes
            .entry(commit)
            .or_insert(Rc::new(Node {
                parents,
                folders,
                has_log,
            }))
            .clone())
    }

    fn tree(&mut self, id: Option<Id>) -> Result<Rc<RawTree>> {
        if let Some((_, tree)) = self.trees.iter().find(|(known, _)| *known == id) {
            return Ok(tree.clone());
        }
        let tree = Rc::new(self.history.repo.raw_tree(id)?);
        self.trees.truncate(7);
        self.trees.push_front((id, tree.clone()));
        Ok(tree)
    }
}

/// `git pull` and a push leave the trunk's past on a merge's second parent, and only git's message records that.
fn merges_in(message: &str, trunk: &str) -> bool {
    let subject = regex!(
        r"^Merge (?:branch '|remote-tracking branch '(?:refs/remotes/)?[^/']+/)([^']+)'(?: of | into [^']|\n|$)"
    );
    subject
        .captures(message)
        .is_some_and(|parts| parts[1] == *trunk)
}

pub fn shallow_error(boundary: Id) -> Error {
    Error::new(format!(
        "this clone is shallow: it stops at {}, so the entries' originals cannot be read",
        boundary.short()
    ))
    .hint("run `git fetch --unshallow`; in GitHub Actions set `fetch-depth: 0`, in GitLab `GIT_DEPTH: 0`")
}
