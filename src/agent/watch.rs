//! What has changed in the work tree between two moments, for about the price of `git status`.
//!
//! Git names the few files that differ from `HEAD`, and only those are read. No log is loaded.

use std::collections::{BTreeMap, BTreeSet};

use hcl_base::error::Result;
use hcl_base::tree::{Limit, RepoPath, Tree, digest};
use serde::{Deserialize, Serialize};

use crate::changelog::Layout;
use crate::git::{Id, WorkStatus};
use crate::workspace::{Workspace, World, deleted};

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    head: Option<Id>,
    moves_of_head: usize,
    /// The uncommitted files that matter to a log, each with the digest of its content.
    files: BTreeMap<RepoPath, Option<u64>>,
    #[serde(skip)]
    pub status: WorkStatus,
}

/// The files that matter to one log, among some files.
pub struct Touched {
    pub workspace: Workspace,
    /// Those that may need an entry.
    pub harness: Vec<RepoPath>,
    /// Those of the log itself.
    pub own: Vec<RepoPath>,
    /// Those that are gone, of any kind, since a prompt may name them.
    pub removed: Vec<RepoPath>,
}

impl Snapshot {
    /// Of the whole repository, with all its logs.
    pub fn take(here: &Workspace) -> Result<Self> {
        let repo = here.repo()?;
        let mut files = BTreeMap::new();
        let status = repo.status()?;
        for log in by_log(here, status.uncommitted.clone()) {
            for path in log.harness.into_iter().chain(log.own).chain(log.removed) {
                let content = content_digest(here, &path);
                files.insert(path, content);
            }
        }
        Ok(Self {
            head: repo.head()?,
            moves_of_head: repo.moves_of_head(),
            files,
            status,
        })
    }

    /// Without an earlier snapshot, nothing tells who changed a harness file. Changes to a log
    /// still count, since they can fail the check whoever made them.
    pub fn changes_since(&self, earlier: Option<&Self>, here: &Workspace) -> Result<Vec<Touched>> {
        let Some(earlier) = earlier else {
            return Ok(logs_only(by_log(here, self.files.keys().cloned())));
        };
        let repo = here.repo()?;
        let mut edited = BTreeSet::new();
        edited.extend(self.files.keys().cloned());
        edited.extend(earlier.files.keys().cloned());
        if self.moves_of_head != earlier.moves_of_head {
            for id in repo.commits_made_since(earlier.moves_of_head) {
                let changes = repo.commit(id)?.changes;
                edited.extend(changes.into_iter().map(|change| change.path));
            }
        }
        edited.retain(|path| match earlier.files.get(path) {
            Some(before) => *before != content_digest(here, path),
            None => true,
        });
        let mut touched = by_log(here, edited);

        // A merge is nobody's edit to the harness, but it can break the log.
        if let Some((before, now)) = earlier.head.zip(self.head)
            && before != now
        {
            touched.extend(logs_only(by_log(here, repo.differing(before, now)?)));
        }
        Ok(touched)
    }
}

/// `None` for a file that is gone, or that cannot be read.
fn content_digest(here: &Workspace, path: &RepoPath) -> Option<u64> {
    let content = here.tree.read(path, Limit::TEXT).ok()??;
    Some(digest(&content))
}

fn logs_only(mut touched: Vec<Touched>) -> Vec<Touched> {
    touched.retain(|log| !log.own.is_empty());
    for log in &mut touched {
        log.harness.clear();
        log.removed.clear();
    }
    touched
}

/// Gives each file to the nearest log above it, and leaves out those that do not matter to it.
fn by_log(here: &Workspace, paths: impl IntoIterator<Item = RepoPath>) -> Vec<Touched> {
    let mut home_of_folder = BTreeMap::new();
    let mut by_home: BTreeMap<RepoPath, Vec<RepoPath>> = BTreeMap::new();
    for path in paths {
        let home = home_of_folder
            .entry(path.parent().unwrap_or_default())
            .or_insert_with_key(|folder| home_above(here, folder));
        if let Some(home) = home {
            by_home.entry(home.clone()).or_default().push(path);
        }
    }
    let mut touched = Vec::new();
    for (home, paths) in by_home {
        if let Ok(log) = Touched::among(here, &home, paths)
            && !(log.harness.is_empty() && log.own.is_empty() && log.removed.is_empty())
        {
            touched.push(log);
        }
    }
    touched
}

/// A log that was deleted is still known by the paths of its entries.
fn home_above(here: &Workspace, folder: &RepoPath) -> Option<RepoPath> {
    let is_home = |home: &RepoPath| Layout::at(home).entries() == *folder || here.has_log_at(home);
    folder.ancestors().find(is_home)
}

impl Touched {
    fn among(here: &Workspace, home: &RepoPath, paths: Vec<RepoPath>) -> Result<Self> {
        let there = World {
            folder: here.tree.absolute(home),
            ..here.world.clone()
        };
        let workspace = deleted::find(Workspace::nearest(&there)?, None)?;
        let mut harness = Vec::new();
        let outside_log = paths.iter().filter(|path| !workspace.layout.owns(path));
        let outside_log: Vec<_> = outside_log.cloned().collect();
        let mut removed = outside_log.clone();
        removed.retain(|path| !here.tree.exists(path));
        let mut own = Vec::new();
        for path in paths {
            if workspace.layout.owns(&path) {
                own.push(path);
                continue;
            }
            let mapping = workspace.mapping_for(Some(&outside_log))?;
            let file = workspace.layout.stored(&path);
            if mapping.is_config(&file) || !mapping.of(&file).is_empty() {
                harness.push(path);
            }
        }
        Ok(Self {
            workspace,
            harness,
            own,
            removed,
        })
    }
}
