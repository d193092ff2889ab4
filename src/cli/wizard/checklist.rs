//! Shows the method's checklist for a change that adds a rule, a tool or a subagent.

use hcl_base::error::Result;
use hcl_base::tree::{Limit, Tree};

use super::Wizard;
use crate::cli::guide;
use crate::cli::terminal::{DIM, paint};
use crate::draft::Draft;
use crate::entry::addition::Edit;
use crate::entry::{Component, Kind};
use crate::method;

impl Wizard<'_> {
    pub(super) fn show_checklist(&self) -> Result<()> {
        let draft = self.completed()?;
        let checklist = match &draft.fields.component {
            _ if draft.kind() != Kind::Change => None,
            _ if draft.adds_rule() => Some(method::RULE_TEST),
            None | Some(Component::SystemPrompt) => None,
            Some(component) => self.checklist_for_files(&draft, component),
        };
        if let Some(checklist) = checklist {
            let shown = guide::checklist(self.terminal, checklist);
            self.terminal.aside(&format!("\n{shown}"));
            let reminder = "Weigh this for yourself. There is nothing to tick.";
            self.terminal.aside(&paint(DIM, reminder));
            self.terminal.aside("");
        }
        Ok(())
    }

    /// A file that cannot be read is no reason to stop the questions.
    fn checklist_for_files(&self, draft: &Draft, component: &Component) -> Option<&'static str> {
        component.test()?;
        let workspace = self.workspace;
        let mapping = workspace.mapping().ok()?;
        let coverage = workspace.coverage(self.log).ok()?;
        let base = coverage.repo.tree_at(coverage.base).ok()?;
        let files = draft.fields.files_changed.iter();
        let mut own = files.filter(|file| mapping.of(file).contains(&component));
        own.find_map(|file| {
            let path = workspace.layout.resolve(file)?;
            let edit = Edit {
                before: base.text(&path, Limit::ENTRY).ok()?,
                after: workspace.tree.text(&path, Limit::ENTRY).ok()??,
            };
            edit.checklist(component)
        })
    }
}
