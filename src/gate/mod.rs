//! The append-only gate: every entry's original must still be there, unchanged but for one pointer
//! flip.

mod blobs;
mod checkout;
mod collision;
mod combine;
mod event;
mod explain;
mod fault;
mod fold;
mod frame;
mod history;
mod judge;
mod key;
mod ledger;
mod lookup;
mod model;
mod moves;
mod rename;
mod sides;
mod stage;
mod state;
mod traces;
mod trunk;
mod walk;

use rustc_hash::FxHashSet;

pub use combine::Combined;
pub use fault::{Fault, Stage};
pub use judge::REPAIR_ROUNDS;
pub use model::Flaw;
pub use moves::entries_at;
pub use sides::Sides;
pub use state::State;
pub use trunk::Trunk;

use crate::cache::Cache;
use crate::changelog::{Config, Layout};
use crate::git::{Env, Id, Repo};
use hcl_base::error::Result;
use hcl_base::tree::RepoPath;

pub struct Gate<'a> {
    pub repo: &'a Repo,
    pub layout: &'a Layout,
    /// As the state being checked has it.
    pub config: &'a Config,
    pub env: &'a Env,
    pub cache: Cache,
    /// Whether a CI clone that cannot tell its trunk is an error.
    pub requires_trunk: bool,
    /// For advice alone: the files that `git status` names. The others are then taken to be as
    /// `HEAD` has them, and are not read. What is as the base has it is not judged.
    pub uncommitted: Option<&'a [RepoPath]>,
}

pub struct GateVerdict {
    pub faults: Vec<Fault>,
    /// The files in `entries/` that the base's history never held.
    pub new_entries: FxHashSet<String>,
    pub new_traces: Vec<String>,
    /// What changes are counted from.
    pub base: Option<Id>,
    /// The base as the trunk has it, which a branch's own earlier push cannot move.
    pub protected: Option<Id>,
    /// How many entries were compared with their originals, and the commit that added the first.
    pub compared: usize,
    pub since: Option<Id>,
}

impl Gate<'_> {
    fn trunk(&self) -> Result<Trunk> {
        Trunk::find(self.repo, self.layout, self.config, self.env)
    }

    /// Where the branch left the trunk, if git can tell.
    pub fn fork(&self) -> Option<Id> {
        self.trunk().and_then(|trunk| trunk.fork(self.repo)).ok()?
    }

    /// The trunk from which to take the base.
    fn trunk_for_base(&self) -> Result<Trunk> {
        if self.requires_trunk {
            Trunk::require(self.repo, self.layout, self.config, self.env)
        } else {
            Trunk::find(self.repo, self.layout, self.config, self.env)
        }
    }
}
