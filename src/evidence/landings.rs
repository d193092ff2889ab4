//! When each entry's change reached the trunk.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use hcl_base::error::Result;

use crate::changelog::Log;
use crate::entry::Head;
use crate::git::{Id, Repo};
use crate::workspace::Workspace;

pub struct Landings<'a> {
    log: &'a Log,
    /// With the trunk's tip. `None` without a history.
    trunk: Option<(&'a Repo, Id)>,
    /// The first commit of the trunk that holds each entry, by its file's name. The log may have
    /// moved since.
    commits: HashMap<String, Id>,
}

impl<'a> Landings<'a> {
    pub fn of(workspace: &'a Workspace, log: &'a Log) -> Result<Self> {
        let trunk = match workspace.repo() {
            Ok(repo) => workspace.trunk()?.tip.map(|tip| (repo, tip)),
            Err(_) => None,
        };
        let mut commits = HashMap::new();
        if let Some((repo, tip)) = trunk {
            for (path, commit) in repo.arrivals(tip, "**/harness_changelog/entries/*")? {
                commits.insert(path.name().to_owned(), commit);
            }
            // A shallow clone's oldest commit seems to add everything.
            let boundary = repo.shallow_boundary();
            commits.retain(|_, commit| !boundary.contains(commit));
        }
        Ok(Self {
            log,
            trunk,
            commits,
        })
    }

    /// `None` where the trunk's history does not show it.
    pub fn of_entry(&self, head: &Head) -> Result<Option<DateTime<Utc>>> {
        let name = format!("{}.md", self.log.first_wording(head).id);
        let landed = self.trunk.zip(self.commits.get(&name));
        landed
            .map(|((repo, _), commit)| repo.committed_at(*commit))
            .transpose()
    }

    /// An entry may have been written after its change had landed, and then names the commit.
    pub fn of_change(&self, head: &Head) -> Result<Option<DateTime<Utc>>> {
        if let Some((repo, tip)) = self.trunk
            && let Some(commit) = head
                .fields
                .commit
                .as_deref()
                .and_then(|hash| repo.find_hash(hash))
            && repo.contains(tip, commit)?
        {
            let brought = repo.merge_bringing(commit, tip)?.unwrap_or(commit);
            return repo.committed_at(brought).map(Some);
        }
        self.of_entry(head)
    }
}
