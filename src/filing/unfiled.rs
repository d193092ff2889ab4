//! An entry that is not written yet.

use std::collections::BTreeMap;

use hcl_base::error::Result;
use hcl_base::tree::{Limit, RepoPath, Tree};

use super::request::Part;
use crate::changelog::Log;
use crate::draft::{self, Completed, Draft};
use crate::entry::EntryId;
use crate::entry::pointer::same_text;
use crate::workspace::Workspace;

/// All that the author has given for an entry that is not written yet.
#[derive(Clone, Default)]
pub struct Unfiled {
    pub draft: Draft,
    /// The entry that it is written over.
    pub amends: Option<EntryId>,
    /// The other components of its change, which are written with it.
    pub(super) parts: Vec<Part>,
    /// New files for `traces/`, by name.
    pub(super) traces: BTreeMap<String, String>,
    /// What the author should know of the evidence.
    pub(super) notes: Vec<String>,
    /// The draft that it started from.
    pub(super) source: Option<Saved>,
    /// The title is a commit's subject, which the author has not seen yet.
    pub has_commits_title: bool,
    pub dry_run: bool,
}

/// A file in `drafts/`. Filing it removes it.
#[derive(Clone)]
pub(super) struct Saved {
    pub path: RepoPath,
    /// What the file held when this run last read or wrote it.
    pub text: String,
    /// It names no files, so it can serve for each component of a change.
    pub is_open: bool,
    /// It was saved before it had a title, and gets its name with one.
    pub is_unnamed: bool,
}

impl Saved {
    pub fn new(path: RepoPath, text: String, is_open: bool) -> Self {
        Self {
            path,
            text,
            is_open,
            is_unnamed: false,
        }
    }

    /// Whether someone else has written to the file. Their text must then stay.
    pub fn has_changed(&self, tree: &dyn Tree) -> Result<bool> {
        let now = tree.read(&self.path, Limit::ENTRY)?;
        Ok(now.is_some_and(|now| !same_text(&now, self.text.as_bytes())))
    }
}

/// A draft as it would be filed now.
pub fn complete(workspace: &Workspace, log: &Log, draft: &Draft) -> Result<Completed> {
    if workspace.repo().is_ok() && draft.is_about_files() {
        return draft::complete_from_git(draft, &workspace.coverage(log)?);
    }
    draft::complete(draft, workspace.project(log)?, None, &Default::default())
}
