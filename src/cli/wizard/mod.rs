//! Asks for what an entry still lacks, and for nothing that git knows or that does not apply.

mod checklist;
mod earlier;
mod files;
mod ideas;
mod lines;
mod pinned;
mod place;
mod review;
mod sections;

pub use place::files_note;

use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::Result;
use hcl_base::text;

use super::questions::select;
use super::terminal::Terminal;
use crate::changelog::Log;
use crate::draft::Draft;
use crate::entry::{Component, Kind, Phenotype, Section};
use crate::filing::{self, Request, Unfiled};
use crate::workspace::Workspace;

/// What one run has asked, over all the entries of its change.
#[derive(Default)]
pub struct Asked {
    /// The components that are logged, or are no part of this change. None is asked about twice.
    components: Vec<Component>,
    /// The warnings that the author has seen, and let stand.
    warnings: Vec<Diagnostic>,
}

impl Asked {
    pub fn has_shown(&self, found: &Diagnostic) -> bool {
        self.warnings.iter().any(|shown| shown.rule == found.rule)
    }
}

/// The draft is saved after each answer, so that a closed terminal loses none.
pub struct Wizard<'a> {
    pub unfiled: &'a mut Unfiled,
    pub workspace: &'a Workspace,
    pub log: &'a Log,
    pub terminal: &'a Terminal,
    pub asked: &'a mut Asked,
}

impl Wizard<'_> {
    pub fn ask(&mut self, request: &Request) -> Result<()> {
        if request.from.is_none() {
            self.mention_drafts();
        }
        // Someone who gave every answer as a flag is not asked about what is optional.
        let was_complete = self.completed()?.missing().is_empty()
            && !self.has_open_ideas(request)
            && self.draft().unfinished.is_empty();
        if !was_complete && !self.knows_kind(request) {
            self.ask_kind()?;
        }
        if !was_complete {
            self.ask_which_files()?;
            self.offer_subject()?;
        }
        self.ask_place()?;
        self.ask_title()?;
        let replaceable = self.show_earlier()?;
        if was_complete {
            return Ok(());
        }
        self.ask_supersedes(&replaceable)?;
        self.show_checklist()?;
        self.finish_ideas(request)?;
        self.ask_missing()?;
        self.review()
    }

    /// Asks what is a further part's own. Returns whether there is such a part.
    pub fn ask_part(&mut self) -> Result<bool> {
        if !self.ask_any_change()? {
            return Ok(false);
        }
        self.show_checklist()?;
        self.ask_missing()?;
        self.review()?;
        Ok(true)
    }

    fn draft(&mut self) -> &mut Draft {
        &mut self.unfiled.draft
    }

    fn completed(&self) -> Result<Draft> {
        Ok(filing::complete(self.workspace, self.log, &self.unfiled.draft)?.draft)
    }

    fn keep(&mut self) -> Result<()> {
        filing::keep(self.workspace, self.unfiled)
    }

    fn mention_drafts(&self) {
        for draft in filing::unfinished(self.workspace).iter().take(3) {
            let draft = text::quote(draft);
            let note = format!(
                "a draft is unfinished. Delete its file, or go on with it:\n  hcl new --from {draft}"
            );
            self.terminal.note(note);
        }
    }

    fn knows_kind(&self, request: &Request) -> bool {
        let draft = &self.unfiled.draft;
        let fields = &draft.fields;
        let links = [&fields.corrects, &fields.verifies, &fields.part_of];
        fields.planned
            || fields.phenotype.is_some()
            || request.given.phenotype.is_some()
            || draft.kind() == Kind::Verification
            || links.iter().any(|link| link.is_some())
    }

    /// One question asks both whether a failure prompted the entry, and which.
    fn ask_kind(&mut self) -> Result<()> {
        let mut causes = Vec::new();
        if self.draft().kind() == Kind::Change {
            causes.push(Cause::Plan);
        }
        let phenotypes = self.workspace.config()?.phenotypes();
        causes.extend(phenotypes.into_iter().map(Cause::Failure));
        causes.push(Cause::OtherFailure);
        if self.draft().kind() == Kind::Change {
            causes.push(Cause::Unfixed);
        }
        let choices = causes.iter().map(Cause::describe).collect();
        let cause = causes.remove(select("What prompted this?", choices)?);
        let fields = &mut self.draft().fields;
        match cause {
            Cause::Plan => fields.planned = true,
            Cause::Failure(phenotype) => fields.phenotype = Some(phenotype),
            Cause::OtherFailure => {}
            Cause::Unfixed => {
                fields.kind = Some(Kind::Observation);
                return self.ask_kind();
            }
        }
        self.keep()
    }

    /// A trace or an eval file that is given for one section may answer the next too.
    fn ask_missing(&mut self) -> Result<()> {
        while let Some(section) = self.completed()?.missing().first().copied() {
            self.ask_section(section)?;
            self.keep()?;
        }
        Ok(())
    }

    fn lacks(&self, section: Section) -> bool {
        self.unfiled.draft.missing().contains(&section)
    }
}

enum Cause {
    Plan,
    Failure(Phenotype),
    OtherFailure,
    Unfixed,
}

impl Cause {
    fn describe(&self) -> String {
        let (name, meaning) = match self {
            Self::Plan => (
                "planned".to_owned(),
                "no failure: a new tool, a model upgrade, a cut, a refactor".to_owned(),
            ),
            Self::Failure(Phenotype::Own(name)) => {
                (name.clone(), "a failure that your config names".to_owned())
            }
            Self::Failure(Phenotype::BuiltIn(phenotype)) => (
                phenotype.to_string(),
                format!("the agent {}", phenotype.meaning()),
            ),
            Self::OtherFailure => (
                Phenotype::OTHER.to_owned(),
                "a failure of another kind".to_owned(),
            ),
            Self::Unfixed => (
                "observation".to_owned(),
                "a failure that is not fixed yet".to_owned(),
            ),
        };
        format!("{name:15} {meaning}")
    }
}
