//! What the branch has that its trunk does not.

use hcl_base::error::Result;
use hcl_base::tree::{Limit, RepoPath, Tree};
use rustc_hash::FxHashSet;

use super::Workspace;
use crate::changelog::{Config, Freeze, Log};
use crate::coverage::Coverage;
use crate::entry::Head;
use crate::gate::State;
use crate::git::Id;

impl Workspace {
    /// Starts to ask git what the branch has changed. From now on, this job sees the work tree as
    /// git finds it now.
    pub fn foresee_changes(&self) -> Result<()> {
        let base = self.branch_point()?;
        self.repo()?
            .foresee_work(base, &self.layout.home, &self.layout.folder())
    }

    /// As [`Self::foresee_changes`], with all else that [`Self::coverage`] will ask.
    pub fn foresee_coverage(&self) -> Result<()> {
        self.foresee_changes()?;
        self.repo()?
            .foresee_files(&self.layout.home, &self.layout.folder());
        Ok(())
    }

    /// The work tree since the branch left the trunk.
    pub fn coverage<'a>(&'a self, log: &'a Log) -> Result<Coverage<'a>> {
        let repo = self.repo()?;
        let base = self.branch_point()?;
        let changes = repo.work_since(base, &self.layout.home, &self.layout.folder())?;
        let new = self.entries_since(base, log)?;
        Coverage::new(self.project(log)?, repo, base, &changes, &new)
    }

    /// The merge base with the trunk. Where there is no trunk to be found, only what is uncommitted
    /// is new.
    pub fn branch_point(&self) -> Result<Option<Id>> {
        let repo = self.repo()?;
        let fork = self.trunk().and_then(|trunk| trunk.fork(repo));
        Ok(fork.ok().flatten().or(repo.head()?))
    }

    /// The entries that a commit does not hold, oldest first.
    pub fn entries_since<'a>(&self, base: Option<Id>, log: &'a Log) -> Result<Vec<&'a Head>> {
        let repo = self.repo()?;
        let top = base.map(|base| repo.tree_and_parents(base)).transpose()?;
        let folder = top.map(|(top, _)| repo.subtree(top, &self.layout.entries()));
        let folder = folder.transpose()?.flatten();
        let held = repo.raw_tree(folder)?;
        let held: FxHashSet<_> = held.items().map(|(name, _)| name).collect();
        let mut new: Vec<_> = log.rows().iter().collect();
        new.retain(|row| !held.contains(row.name.as_str()));
        // The log may have been moved since, and only its history knows from where.
        if folder.is_none() && base.is_some() && !new.is_empty() {
            let gate = self.gate(self.config()?)?;
            if let Ok(verdict) = gate.judge(State::Work(&self.tree), None, log) {
                new.retain(|row| verdict.new_entries.contains(&row.name));
            }
        }
        Ok(new.into_iter().map(|row| log.head(row)).collect())
    }

    /// Whether a file of the log is committed and, under `freeze = "merge"`, on the trunk too.
    pub fn is_frozen(&self, path: &RepoPath) -> Result<bool> {
        let Ok(repo) = self.repo() else {
            return Ok(false);
        };
        let committed = repo.tree_at(repo.head()?)?;
        if !committed.exists(path) {
            return Ok(false);
        }
        // The setting counts only once it is committed.
        let by_merge = |config: &Config| config.freeze == Freeze::Merge;
        let is_revisable = self.config().is_ok_and(by_merge)
            && Config::load(&committed, &self.layout).is_ok_and(|config| by_merge(&config));
        Ok(!is_revisable || self.is_on_trunk(path)?)
    }

    /// Whether the trunk has this file of `HEAD`'s, and not only another of its name.
    pub fn is_on_trunk(&self, path: &RepoPath) -> Result<bool> {
        let repo = self.repo()?;
        let trunk = self.trunk()?;
        if repo.tree_at(trunk.fork(repo)?)?.exists(path) {
            return Ok(true);
        }
        match repo.tree_at(repo.head()?)?.read(path, Limit::EVIDENCE)? {
            Some(own) => self.gate(self.config()?)?.has_landed(path, &own),
            None => Ok(repo.tree_at(trunk.tip)?.exists(path)),
        }
    }
}
