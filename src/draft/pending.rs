//! What has changed and is not logged yet, so that nobody has to type what git knows.

use std::collections::{BTreeMap, HashSet};

use crate::changelog::{Config, Layout, Log, Mapping};
use crate::entry::{EntryId, Head, Kind};
use crate::error::Result;
use crate::gate::Trunk;
use crate::git::{Commit, Id, Repo};
use crate::rules::unlogged_change::is_excused;
use crate::tree::{Limit, RepoPath, Tree, WorkTree};

/// A repository's first commit is taken for a fix only while it is about as small as one.
const LARGEST_FIRST_COMMIT: usize = 20;

#[derive(Debug, Clone)]
pub struct PendingFile {
    pub path: RepoPath,
    /// The commit that has it as it was.
    pub before: Option<Id>,
    /// The newest commit that changed it; `None` while it has uncommitted changes.
    pub changed_in: Option<Id>,
    untracked: bool,
}

#[derive(Default)]
pub struct Pending {
    /// By stored path.
    pub files: BTreeMap<String, PendingFile>,
}

pub struct Repository<'a> {
    pub repo: &'a Repo,
    pub tree: &'a WorkTree,
    pub layout: &'a Layout,
    pub config: &'a Config,
    pub mapping: &'a Mapping,
    pub log: &'a Log,
}

impl Repository<'_> {
    /// All that one commit changed.
    pub fn of_commit(&self, commit: Id) -> Result<Pending> {
        let mut pending = Pending::default();
        self.add(&mut pending, &self.repo.commit(commit)?, &HashSet::new())?;
        Ok(pending)
    }

    /// Uncommitted changes and the branch's; else the last commit's.
    pub fn unlogged(&self) -> Result<Pending> {
        let Some(head) = self.repo.head()? else { return Ok(self.uncommitted(None, &self.fresh_entries(None)?)?.0) };
        let fresh = self.fresh_entries(Some(head))?;
        let (mut pending, any_logged) = self.uncommitted(Some(head), &fresh)?;
        let mut logged: HashSet<_> = fresh.iter().flat_map(|entry| entry.fields.files()).collect();
        let fork =
            Trunk::find(self.repo, self.layout, self.config).and_then(|trunk| trunk.fork(self.repo)).ok().flatten();
        let commits = self.repo.log(fork.or(Some(head)), head, &self.layout.home)?;
        for commit in &commits {
            logged.extend(self.logged_by(commit));
            if !is_excused(&commit.message) {
                self.add(&mut pending, commit, &logged)?;
            }
        }
        pending.files.retain(|_, file| file.changed_in.is_none() || !self.is_undone(file));

        // A stray untracked file is no reason to overlook a fix that was just committed.
        let is_stray = |(stored, file): (&String, &PendingFile)| file.untracked && self.mapping.of(stored).is_empty();
        if any_logged || !commits.is_empty() || !pending.files.iter().all(is_stray) {
            return Ok(pending);
        }
        let (last, mut committed) = (self.repo.commit(head)?, Pending::default());
        logged.extend(self.logged_by(&last));
        self.add(&mut committed, &last, &logged)?;
        let is_first = self.repo.first_parent(head)?.is_none();
        let is_fix = pending.files.is_empty()
            || (!is_first && committed.files.keys().any(|path| !self.mapping.of(path).is_empty()));
        let too_large = is_first && committed.files.len() > LARGEST_FIRST_COMMIT;
        Ok(if is_fix && !too_large && !is_excused(&last.message) { committed } else { pending })
    }

    /// The changes that are logged but not committed.
    fn fresh_entries(&self, head: Option<Id>) -> Result<Vec<&Head>> {
        let folder = head
            .map(|head| self.repo.subtree(self.repo.tree_and_parents(head)?.0, &self.layout.entries()))
            .transpose()?;
        let committed = self.repo.raw_tree(folder.flatten())?;
        let committed: HashSet<_> = committed.items().map(|(name, _)| name).collect();
        Ok(self
            .log
            .entries()
            .filter(|entry| entry.kind == Kind::Change && !committed.contains(entry.id.file_name().as_str()))
            .collect())
    }

    /// The uncommitted changes that are not logged, and whether there are others that are.
    fn uncommitted(&self, head: Option<Id>, fresh: &[&Head]) -> Result<(Pending, bool)> {
        let (mut pending, mut any_logged) = (Pending::default(), false);
        for change in self.repo.work_since(head, &self.layout.home, &self.layout.folder())? {
            let stored = self.layout.stored(&change.path);
            // A file that was saved again after its entry holds a second fix.
            let logs_it = |entry: &&Head| {
                entry.fields.files().any(|path| path == stored)
                    && self.tree.modified(&change.path) <= self.tree.modified(&self.layout.entry(&entry.id))
            };
            if fresh.iter().any(logs_it) {
                any_logged = true;
            } else if !self.layout.owns(&change.path) && change.path.name() != ".prettierignore" {
                pending.files.insert(
                    stored,
                    PendingFile { path: change.path, before: head, changed_in: None, untracked: change.status == '?' },
                );
            }
        }
        Ok((pending, any_logged))
    }

    fn logged_by(&self, commit: &Commit) -> Vec<&str> {
        let added = commit
            .changes
            .iter()
            .filter(|change| change.status == 'A' && change.path.parent() == Some(self.layout.entries()));
        let entries = added.filter_map(|change| self.log.get(&EntryId::of_file(change.path.name())?));
        entries.filter(|entry| entry.kind == Kind::Change).flat_map(|entry| entry.fields.files()).collect()
    }

    /// Adds a commit that is older than all that `pending` has so far.
    fn add(&self, pending: &mut Pending, commit: &Commit, logged: &HashSet<&str>) -> Result<()> {
        let before = self.repo.first_parent(commit.id)?;
        for path in commit.changes.iter().map(|change| &change.path) {
            let stored = self.layout.stored(path);
            if path.strip(&self.layout.home).is_some() && !self.layout.owns(path) && !logged.contains(stored.as_str()) {
                let file = PendingFile { path: path.clone(), before, changed_in: Some(commit.id), untracked: false };
                pending.files.entry(stored).or_insert(file).before = before;
            }
        }
        Ok(())
    }

    fn is_undone(&self, file: &PendingFile) -> bool {
        let at = |commit| self.repo.tree_at(commit).and_then(|tree| tree.read(&file.path, Limit::ENTRY)).ok();
        at(file.before).is_some_and(|before| Some(before) == at(file.changed_in))
    }
}
