//! What has changed and is not logged yet, so that nobody has to type what git knows.

use std::collections::{BTreeMap, HashSet};

use crate::changelog::{Config, Layout, Log, Mapping};
use crate::entry::{Component, EntryId, Head, Kind};
use crate::error::Result;
use crate::gate::Trunk;
use crate::git::{ChangeKind, Commit, Id, Repo};
use crate::prompt::extract;
use crate::rules::unlogged_change::is_excused;
use crate::tree::{Limit, RepoPath, Tree, WorkTree};

/// A repository's first commit is taken for a fix only while it is about as small as one.
const LARGEST_FIRST_COMMIT: usize = 20;
/// A fix is often followed by a commit or two for its test and its docs.
const RECENT_COMMITS: usize = 4;

#[derive(Debug, Clone)]
pub struct PendingFile {
    pub path: RepoPath,
    /// The commit that has it as it was.
    pub before: Option<Id>,
    /// The newest commit that changed it; `None` while it has uncommitted changes.
    pub changed_in: Option<Id>,
    /// Every commit that changed it, newest first.
    pub commits: Vec<Id>,
    untracked: bool,
    /// The uncommitted entries that logged its earlier uncommitted changes, oldest first.
    pub logged_in: Vec<EntryId>,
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
        self.for_entry(None, &[])
    }

    /// As [`Self::unlogged`]. What the user says of the entry tells a fix that was just committed from other work.
    pub fn for_entry(&self, component: Option<&Component>, files: &[String]) -> Result<Pending> {
        let head = self.repo.head()?;
        let fresh = self.fresh_entries(head)?;
        let (mut pending, any_logged) = self.uncommitted(head, &fresh)?;
        let Some(head) = head else { return Ok(pending) };
        let mut logged = fresh;
        let trunk = Trunk::find(self.repo, self.layout, self.config);
        let fork = trunk.and_then(|trunk| trunk.fork(self.repo)).ok().flatten();
        let commits = self
            .repo
            .log(fork.or(Some(head)), head, &self.layout.home)?;
        for commit in &commits {
            logged.extend(self.logged_by(commit));
            if !is_excused(&commit.message) {
                self.add(&mut pending, commit, &self.covered(&logged, commit))?;
            }
        }
        pending
            .files
            .retain(|_, file| file.changed_in.is_none() || !self.is_undone(file));

        let is_wanted = |path: &String| match component {
            _ if !files.is_empty() => files.contains(path),
            Some(component) => self.mapping.of(path).contains(&component),
            None => self.mapping.is_beside_evals(path),
        };
        // Tests, results and stray untracked files other than code are no reason to overlook a fix that was just committed.
        let is_work = |(path, file): (&String, &PendingFile)| {
            (!file.untracked || extract::is_code(path)) && !self.mapping.is_neutral(path)
        };
        let is_told = component.is_some() || !files.is_empty();
        if pending.files.keys().any(is_wanted)
            || !commits.is_empty()
            || (!is_told && (any_logged || pending.files.iter().any(is_work)))
        {
            return Ok(pending);
        }
        match self.recent(head, RECENT_COMMITS, logged.clone(), &is_wanted)? {
            Some(fix)
                if pending.files.is_empty()
                    || fix.files.values().all(|file| file.before.is_some()) =>
            {
                Ok(fix)
            }
            _ if pending.files.is_empty() && !any_logged => {
                Ok(self.recent(head, 1, logged, &|_| true)?.unwrap_or_default())
            }
            _ => Ok(pending),
        }
    }

    /// The last few commits back to one with a wanted file, unless the log has spoken since.
    fn recent<'l>(
        &'l self,
        head: Id,
        most: usize,
        mut logged: Vec<&'l Head>,
        is_wanted: &dyn Fn(&String) -> bool,
    ) -> Result<Option<Pending>> {
        let (mut found, mut next) = (Pending::default(), Some(head));
        for _ in 0..most {
            let Some(commit) = next.map(|commit| self.repo.commit(commit)).transpose()? else {
                break;
            };
            next = self.repo.first_parent(commit.id)?;
            if is_excused(&commit.message)
                || (next.is_none()
                    && (commit.id != head || commit.changes.len() > LARGEST_FIRST_COMMIT))
            {
                break;
            }
            let own = self.logged_by(&commit);
            logged.extend(&own);
            let covered = self.covered(&logged, &commit);
            self.add(&mut found, &commit, &covered)?;
            if found.files.keys().any(is_wanted) {
                return Ok(Some(found));
            }
            if commit.changes.iter().any(|change| {
                self.layout.owns(&change.path)
                    || covered.contains(self.layout.stored(&change.path).as_str())
            }) {
                // The commit that an entry was written for may hold another component's part.
                next = next
                    .filter(|next| own.iter().any(|entry| self.commit_of(entry) == Some(*next)));
            }
        }
        Ok(None)
    }

    /// The changes that are logged but not committed.
    fn fresh_entries(&self, head: Option<Id>) -> Result<Vec<&Head>> {
        let folder = head
            .map(|head| {
                self.repo
                    .subtree(self.repo.tree_and_parents(head)?.0, &self.layout.entries())
            })
            .transpose()?;
        let committed = self.repo.raw_tree(folder.flatten())?;
        let committed: rustc_hash::FxHashSet<_> = committed.items().map(|(name, _)| name).collect();
        let fresh = self
            .log
            .rows()
            .iter()
            .filter(|row| !committed.contains(row.name.as_str()));
        Ok(fresh
            .map(|row| self.log.head(row))
            .filter(|entry| entry.kind == Kind::Change)
            .collect())
    }

    /// The uncommitted changes that are not logged, and whether there are others that are.
    fn uncommitted(&self, head: Option<Id>, fresh: &[&Head]) -> Result<(Pending, bool)> {
        let (mut pending, mut any_logged) = (Pending::default(), false);
        for change in self
            .repo
            .work_since(head, &self.layout.home, &self.layout.folder())?
        {
            let stored = self.layout.stored(&change.path);
            // A file that was saved again after its entry holds a second fix.
            let listing = fresh
                .iter()
                .filter(|entry| self.log.logged_files(entry).any(|path| path == stored));
            let logged_in: Vec<_> = listing.map(|entry| entry.id.clone()).collect();
            let is_later =
                |id| self.tree.modified(&change.path) <= self.tree.modified(&self.layout.entry(id));
            if logged_in.iter().any(is_later) {
                any_logged = true;
            } else if !self.layout.owns(&change.path) && change.path.name() != ".prettierignore" {
                pending.files.insert(
                    stored,
                    PendingFile {
                        path: change.path,
                        before: head,
                        changed_in: None,
                        commits: Vec::new(),
                        untracked: change.kind == ChangeKind::Untracked,
                        logged_in,
                    },
                );
            }
        }
        Ok((pending, any_logged))
    }

    fn logged_by(&self, commit: &Commit) -> Vec<&Head> {
        let added = commit.changes.iter().filter(|change| {
            change.kind == ChangeKind::Added && change.path.parent() == Some(self.layout.entries())
        });
        let entries =
            added.filter_map(|change| self.log.get(&EntryId::of_file(change.path.name())?));
        entries.filter(|entry| entry.kind == Kind::Change).collect()
    }

    fn commit_of(&self, entry: &Head) -> Option<Id> {
        self.repo.find_hash(entry.fields.commit.as_deref()?)
    }

    /// The files whose change in a commit these entries log. One that names an earlier commit logs only that.
    fn covered<'l>(&'l self, entries: &[&'l Head], commit: &Commit) -> HashSet<&'l str> {
        let changed: HashSet<_> = commit
            .changes
            .iter()
            .map(|change| self.layout.stored(&change.path))
            .collect();
        // This walks history, so it is asked only of entries that share a file with the commit.
        let is_for_earlier = |entry: &Head| {
            self.commit_of(entry).is_some_and(|named| {
                named != commit.id && self.repo.contains(commit.id, named).unwrap_or(false)
            })
        };
        let sharing = entries
            .iter()
            .filter(|entry| entry.fields.files().any(|path| changed.contains(path)));
        sharing
            .filter(|entry| !is_for_earlier(entry))
            .flat_map(|entry| self.log.logged_files(entry))
            .collect()
    }

    /// Adds a commit that is older than all that `pending` has so far.
    fn add(&self, pending: &mut Pending, commit: &Commit, logged: &HashSet<&str>) -> Result<()> {
        let before = self.repo.first_parent(commit.id)?;
        for path in commit.changes.iter().map(|change| &change.path) {
            let stored = self.layout.stored(path);
            if path.strip(&self.layout.home).is_some()
                && !self.layout.owns(path)
                && !logged.contains(stored.as_str())
            {
                let file = PendingFile {
                    path: path.clone(),
                    before,
                    changed_in: Some(commit.id),
                    commits: Vec::new(),
                    untracked: false,
                    logged_in: Vec::new(),
                };
                let file = pending.files.entry(stored).or_insert(file);
                file.before = before;
                file.commits.push(commit.id);
            }
        }
        Ok(())
    }

    fn is_undone(&self, file: &PendingFile) -> bool {
        let at = |commit| {
            self.repo
                .tree_at(commit)
                .and_then(|tree| tree.read(&file.path, Limit::ENTRY))
                .ok()
        };
        at(file.before).is_some_and(|before| Some(before) == at(file.changed_in))
    }
}
