//! What `hcl new` and `hcl amend` say of an entry that they have written.

use hcl_base::error::{Error, Result};
use hcl_base::text;

use super::diagnostics;
use super::exit::Exit;
use super::show::headline;
use super::terminal::Terminal;
use super::values::OutputArgs;
use super::wizard::files_note;
use crate::entry::Kind;
use crate::filing::Filed;
use crate::view::{self, EntryView};
use crate::workspace::Workspace;

/// Says what was filled in, so that a mistake is seen before the commit.
pub struct Receipt<'a> {
    pub terminal: &'a Terminal,
    pub workspace: &'a Workspace,
    pub output: &'a OutputArgs,
}

impl Receipt<'_> {
    /// A program gets the broken rules on stdout too.
    pub fn refusal(&self, error: Error) -> Error {
        if self.output.is_json() && !error.broken.is_empty() {
            let _ = self
                .terminal
                .json(&view::diagnostics(&error.broken, &self.workspace.layout));
        }
        error
    }

    pub fn findings(&self, filed: &Filed) {
        for note in &filed.notes {
            self.terminal.note(note);
        }
        if !filed.warnings.is_empty() {
            let warnings = diagnostics::text(&filed.warnings, self.terminal, Some(self.workspace));
            self.terminal.aside(&warnings);
        }
    }

    pub fn files(&self, entry: &EntryView) {
        let Some(component) = &entry.component else {
            return;
        };
        if entry.files_changed.is_empty() {
            return;
        }
        let mut note = files_note(self.workspace, component, &entry.files_changed);
        if let Some(commit) = entry.commit.as_ref().filter(|commit| text::is_hash(commit)) {
            note += &format!(", from commit {commit:.7}");
        }
        self.terminal.note(note);
    }

    pub fn links(&self, filed: &Filed) {
        for old in &filed.view.supersedes {
            self.terminal
                .note(format!("{old} is superseded by this entry"));
        }
    }

    pub fn unlogged(&self, filed: &Filed) {
        if filed.unlogged.is_empty() {
            return;
        }
        let flag = match &filed.draft {
            Some(draft) => format!("--from {}", text::quote(&self.workspace.relative(draft))),
            None => format!("--part-of {}", filed.view.id),
        };
        let files = text::some_of(&filed.unlogged, 5);
        self.terminal.note(format!(
            "not logged yet: {files}. To log the next part of this change, run:\n  hcl new {flag}"
        ));
    }

    pub fn earlier(&self, filed: &Filed) {
        let entry = &filed.view;
        let supersede = |old: &EntryView| format!("\n  hcl supersede {} --by {}", old.id, entry.id);
        for old in &filed.rewritten {
            self.terminal.note(format!(
                "this rewrites text that an entry quotes:\n{}\nif it replaces that fix:{}",
                headline(old),
                supersede(old)
            ));
        }
        let Some(phenotype) = &entry.phenotype else {
            return;
        };
        if filed.earlier.is_empty() {
            return;
        }
        let mut note = format!("`{phenotype}` was logged before:");
        for old in &filed.earlier {
            note += &format!("\n{} ({})", headline(old), old.status);
        }
        // An observation replaces no fix.
        let current = filed.earlier.iter().find(|old| old.superseded_by.is_none());
        if entry.kind == Kind::Change
            && let Some(old) = current
        {
            note += &format!("\nif this entry replaces that fix:{}", supersede(old));
        }
        self.terminal.note(note);
    }

    pub fn result(&self, filed: &Filed, dry_run: bool) -> Result<Exit> {
        let terminal = self.terminal;
        if self.output.is_json() {
            terminal.json(&filed.json())?;
            return Ok(Exit::Done);
        }
        for entry in std::iter::once(filed).chain(&filed.parts) {
            if dry_run {
                terminal.raw(&entry.text)?;
            } else {
                terminal.raw(&format!("{}\n", terminal.path(self.workspace, &entry.path)))?;
            }
        }
        Ok(Exit::Done)
    }
}
