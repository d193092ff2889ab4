//! `hcl amend`. An entry is read and written again under one lock, so two amendments at once both
//! count.

use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::{Limit, Plan, RepoPath, Tree};

use super::file::{Filed, file_under};
use super::save::plan_draft;
use super::start::{amendable, amendment};
use super::successor::plan_unflips;
use super::{Given, Inputs};
use crate::entry::{Entry, EntryId};
use crate::workspace::Workspace;

pub fn amend(workspace: &Workspace, typed: &str, given: &Given, inputs: Inputs) -> Result<Filed> {
    let lock = workspace.lock()?;
    let log = workspace.log()?;
    let unfiled = amendment(workspace, &log, typed, given, inputs)?;
    file_under(&lock, workspace, log, &unfiled)
}

/// A copy of an entry for the editor. No lock is held while the author types, so saving the entry
/// itself could undo what another command wrote meanwhile.
pub struct EditedCopy {
    pub id: EntryId,
    pub path: RepoPath,
    original: Vec<u8>,
}

impl EditedCopy {
    pub fn make(workspace: &Workspace, typed: &str) -> Result<Self> {
        let lock = workspace.lock()?;
        let id = amendable(workspace, &workspace.log()?, typed)?;
        let original = read(workspace, &workspace.layout.entry(&id))?.unwrap_or_default();
        let mut plan = Plan::default();
        let path = plan_draft(workspace, &mut plan, &id.file_name(), &original)?;
        plan.apply(&workspace.tree, &lock)?;
        Ok(Self { id, path, original })
    }

    /// Moves the copy over its entry, unless both have changed.
    pub fn put_back(&self, workspace: &Workspace) -> Result<()> {
        let lock = workspace.lock()?;
        let Some(edited) = read(workspace, &self.path)? else {
            return Ok(());
        };
        let mut plan = Plan::default();
        if edited != self.original {
            let entry = workspace.layout.entry(&self.id);
            if read(workspace, &entry)?.as_ref() != Some(&self.original) {
                return Err(self.overtaken(workspace));
            }
            if let Ok(new) = Entry::parse(entry.name(), &edited) {
                plan_unflips(workspace, &mut plan, &workspace.log()?, &new.head)?;
            }
            plan.write(entry, edited);
        }
        plan.remove(self.path.clone());
        plan.apply(&workspace.tree, &lock)
    }

    fn overtaken(&self, workspace: &Workspace) -> Error {
        let id = &self.id;
        let copy = workspace.relative(&self.path);
        Error::new(format!("{id} changed while you were editing it")).hint(format!(
            "your text is kept in {}. Carry your changes over with:\n  hcl amend {id} --edit",
            text::quote(&copy)
        ))
    }
}

fn read(workspace: &Workspace, path: &RepoPath) -> Result<Option<Vec<u8>>> {
    workspace.tree.read(path, Limit::ENTRY)
}
