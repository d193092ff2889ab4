//! What a rule may ask of git.

use hcl_base::error::Result;
use hcl_base::text;
use hcl_base::tree::RepoPath;

use crate::git::{Id, StoredTree};

/// What git knows beyond the state being checked. Only findings ask, so the answers may be dear.
pub trait Git {
    /// The folder in which the commands of a hint will be run.
    fn here(&self) -> &RepoPath;

    fn progress(&self, path: &RepoPath) -> Progress;

    /// A file as the last commit that holds it has it, a merged one included.
    fn committed(&self, path: &RepoPath) -> Option<Vec<u8>>;

    /// How a committed file could be taken out of history.
    fn rewrite(&self, path: &RepoPath) -> Rewrite;

    /// A branch that has the `missing` file. One that also has `citing` as it is here comes first.
    fn source(&self, missing: &RepoPath, citing: &RepoPath) -> Option<CitingBranch>;

    /// All that git tracks or would track.
    fn files(&self) -> Result<Vec<RepoPath>>;

    fn would_ignore(&self, path: &RepoPath) -> bool;

    /// The merge that the change since `base` is, if it is one.
    fn merge(&self, base: Id) -> Result<Option<Merge<'_>>>;

    /// A path as a word of a command.
    fn word(&self, path: &RepoPath) -> String {
        text::quote(&path.seen_from(self.here())).into_owned()
    }
}

pub struct Merge<'a> {
    pub parents: Vec<StoredTree<'a>>,
    pub is_on_trunk: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Uncommitted,
    /// On a branch, under `freeze = "merge"`.
    Committed,
    Frozen,
}

pub enum Rewrite {
    /// The branch's commits after this one.
    Since(Id),
    /// It comes with the merge that is under way.
    Merged,
    OnTrunk,
}

pub struct CitingBranch {
    pub branch: String,
    pub citing: Citing,
}

/// How a branch has the entry that cites the missing file. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Citing {
    Same,
    /// With another pointer, or in another revision.
    Changed,
    Absent,
}
