//! `hcl new` and `hcl amend`, in two steps so that a wizard or an editor can come between them: [`start`] reads a
//! request into a draft, and [`file`] takes the lock, completes the draft from git, validates and writes.

mod evidence;
mod file;
mod request;
mod save;
mod start;

pub use evidence::Cited;
pub use file::{Filed, file};
pub use request::{Given, Input, Inputs, Request};
pub use save::{keep, plan_draft, reload, save, save_after, unfinished};
pub use start::{amend, amendable, next_part, start};

use std::collections::BTreeMap;

use super::Workspace;
use crate::changelog::Log;
use crate::draft::{self, Completed, Draft};
use crate::entry::EntryId;
use crate::error::Result;
use crate::tree::RepoPath;

/// All that the author has given for an entry that is not written yet.
#[derive(Clone, Default)]
pub struct Unfiled {
    pub draft: Draft,
    /// The entry that it is written over.
    pub amends: Option<EntryId>,
    /// New files for `traces/`, by name.
    traces: BTreeMap<String, String>,
    /// What the author should know of the evidence.
    notes: Vec<String>,
    /// The draft that it started from.
    source: Option<Saved>,
    pub dry_run: bool,
}

/// A file in `drafts/`. Filing it removes it.
#[derive(Clone)]
struct Saved {
    path: RepoPath,
    /// It names no files, so it can serve for each component of a change.
    is_open: bool,
    /// It was saved before it had a title, and gets its name with one.
    is_unnamed: bool,
}

impl Saved {
    fn new(path: RepoPath, is_open: bool) -> Self {
        Self {
            path,
            is_open,
            is_unnamed: false,
        }
    }
}

/// A draft as it would be filed now.
pub fn complete(workspace: &Workspace, log: &Log, draft: &Draft) -> Result<Completed> {
    let coverage = match workspace.repo() {
        Ok(_) if draft.is_about_files() => Some(workspace.coverage(log)?),
        _ => None,
    };
    draft::complete(draft, workspace.project(log)?, coverage.as_ref())
}
