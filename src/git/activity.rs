//! What someone has been doing in this work tree.

use hcl_base::error::Result;
use hcl_base::tree::RepoPath;

use super::changes::fields;
use super::{Id, Repo};

/// How git's reflog words the moves of `HEAD` that record new work. A pull, a merge, a rebase or a
/// checkout only brings work that was done before.
const NEW_WORK: [&str; 5] = [
    "commit:",
    "commit (amend):",
    "commit (initial):",
    "revert:",
    "cherry-pick:",
];

/// How the work tree differs from `HEAD`, by git's word, which rests on timestamps.
#[derive(Default, Clone)]
pub struct WorkStatus {
    /// The files that are changed, staged or untracked.
    pub uncommitted: Vec<RepoPath>,
    /// Files, and whole folders.
    ignored: Vec<RepoPath>,
}

impl WorkStatus {
    /// Whether a folder may hold files of which git says nothing.
    pub fn ignores_any_of(&self, folder: &RepoPath) -> bool {
        let overlaps = |ignored: &RepoPath| {
            ignored == folder || ignored.strip(folder).is_some() || folder.strip(ignored).is_some()
        };
        self.ignored.iter().any(overlaps)
    }
}

impl Repo {
    pub fn status(&self) -> Result<WorkStatus> {
        let listed = self.run(&[
            "status",
            "--porcelain",
            "-z",
            "--untracked-files=all",
            "--ignored=matching",
            "--no-renames",
            "--ignore-submodules",
        ])?;
        let mut status = WorkStatus::default();
        // Each row is two letters of status, a space and the path.
        for (letters, path) in fields(&listed).filter_map(|row| row.split_at_checked(3)) {
            let list = match letters {
                b"!! " => &mut status.ignored,
                _ => &mut status.uncommitted,
            };
            list.push(RepoPath::from_git(path));
        }
        Ok(status)
    }

    /// The files in which two commits differ.
    pub fn differing(&self, one: Id, other: Id) -> Result<Vec<RepoPath>> {
        let listed = self.run(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--no-renames",
            &one.to_string(),
            &other.to_string(),
        ])?;
        Ok(fields(&listed).map(RepoPath::from_git).collect())
    }

    /// How often `HEAD` has moved, as far as its reflog goes.
    pub fn moves_of_head(&self) -> usize {
        self.inner.reflog("HEAD").map_or(0, |moves| moves.len())
    }

    /// The commits that were made here since `HEAD` had moved that often.
    pub fn commits_made_since(&self, earlier_moves: usize) -> Vec<Id> {
        let Ok(moves) = self.inner.reflog("HEAD") else {
            return Vec::new();
        };
        let mut made = Vec::new();
        for step in moves.iter().take(moves.len().saturating_sub(earlier_moves)) {
            let message = step.message_bytes().unwrap_or_default();
            if NEW_WORK
                .iter()
                .any(|start| message.starts_with(start.as_bytes()))
            {
                made.push(step.id_new().into());
            }
        }
        made
    }
}
