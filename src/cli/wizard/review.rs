//! Shows an entry's warnings before it is written, while an answer can still mend them.

use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::Result;

use super::Wizard;
use crate::cli::diagnostics;
use crate::entry::{Section, is_placeholder};
use crate::{filing, rules};

impl Wizard<'_> {
    pub(super) fn review(&mut self) -> Result<()> {
        let found = self.findings()?;
        for section in Section::ALL {
            let own = found
                .iter()
                .filter(|one| rules::section_of(one) == Some(section));
            let own: Vec<_> = own
                .filter(|one| !self.asked.has_shown(one))
                .cloned()
                .collect();
            if own.is_empty() {
                continue;
            }
            let shown = diagnostics::text(&own, self.terminal, Some(self.workspace));
            self.terminal.aside(&shown);
            let before = self.draft().body.get(section).map(str::to_owned);
            self.ask_again(section)?;
            if self.draft().body.get(section) == before.as_deref() {
                self.asked.warnings.extend(own);
            }
        }
        Ok(())
    }

    /// What the rules would say of the entry. There is no file to point at yet.
    fn findings(&self) -> Result<Vec<Diagnostic>> {
        let mut trial = self.unfiled.clone();
        trial.dry_run = true;
        let mut found = match filing::file(self.workspace, self.workspace.log()?, &trial) {
            Ok(filed) => filed.warnings,
            Err(refusal) => refusal.broken,
        };
        for finding in &mut found {
            finding.path.clear();
            if let Some(hint) = rules::section_of(finding).and_then(hint_without_flags) {
                finding.hint = hint.to_owned();
                finding.commands.clear();
            }
        }
        Ok(found)
    }

    fn ask_again(&mut self, section: Section) -> Result<()> {
        if section == Section::Reasoning {
            return self.ask_rejected();
        }
        let label = format!("{}, again:", section.label());
        let before = format!("{} ", self.draft().body.parts(section).0.trim());
        let answer = self.edited(
            &label,
            "Edit your answer, or press Enter to keep it",
            &before,
        )?;
        if !is_placeholder(&answer) {
            self.draft().replace(section, &[answer]);
        }
        self.keep()
    }
}

/// The rules for these sections advise flags, which are no answer to a question.
fn hint_without_flags(section: Section) -> Option<&'static str> {
    match section {
        Section::Signal => Some("name the trace's turns, a figure that moved, or an issue"),
        Section::Reasoning => Some(
            "say what else could have held the fix, such as a hook, a tool's schema or a skill, and why it lost",
        ),
        _ => None,
    }
}
