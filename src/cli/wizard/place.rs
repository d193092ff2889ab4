//! The questions on what changed, and where.

use hcl_base::error::{Error, Result};
use hcl_base::text;

use super::Wizard;
use crate::cli::questions::select;
use crate::draft::Draft;
use crate::entry::{Component, Kind, Section, Status, is_placeholder};
use crate::filing;
use crate::workspace::Workspace;

/// A longer first sentence is cut short in the title.
const LONGEST_TITLE: usize = 100;

/// A component and some of its files. Those that decide the component come before tests and docs.
pub fn files_note(workspace: &Workspace, component: &Component, files: &[String]) -> String {
    let mut files = files.to_vec();
    if let Ok(mapping) = workspace.mapping() {
        files.sort_by_cached_key(|file| !mapping.of(file).contains(&component));
    }
    format!("{component}: {}", text::some_of(&files, 5))
}

fn first_sentence(text: &str) -> &str {
    let abbreviation = text::regex!(r"(?i)\b(?:[a-z]\.[a-z]|vs|cf|approx|incl|excl|etc|no)$");
    let mut sentences = text.match_indices(". ").map(|(end, _)| &text[..end]);
    let first = sentences.find(|sentence| !abbreviation.is_match(sentence));
    first.unwrap_or(text)
}

impl Wizard<'_> {
    /// The files and the component, where git leaves them open.
    pub(super) fn ask_place(&mut self) -> Result<()> {
        let mut completed = self.completed()?;
        let is_shipped = completed.kind() == Kind::Change && completed.status() == Status::Shipped;
        if is_shipped && completed.fields.files_changed.is_empty() {
            self.ask_files()?;
            self.keep()?;
            completed = self.completed()?;
        }
        if completed.needs_component() {
            let parts = self.parts()?;
            if self.lacks(Section::Change) && parts.len() > 1 {
                return self.ask_first_part();
            }
            self.ask_component(&parts)?;
            self.keep()?;
            completed = self.completed()?;
        }
        let files = &completed.fields.files_changed;
        if let Some(component) = &completed.fields.component
            && !files.is_empty()
        {
            self.note_files(component, files);
        }
        Ok(())
    }

    fn note_files(&self, component: &Component, files: &[String]) {
        self.terminal
            .note(files_note(self.workspace, component, files));
    }

    fn ask_first_part(&mut self) -> Result<()> {
        if self.ask_any_change()? {
            return Ok(());
        }
        Err(Error::new(
            "every component was left out, so there is nothing to log",
        ))
    }

    /// Asks what changed in each component in turn, until one is a part of this change.
    pub(super) fn ask_any_change(&mut self) -> Result<bool> {
        let help = "What you changed there. Leave this empty if it is no part of this change";
        for (component, files) in self.parts()? {
            if self.asked.components.contains(&component) {
                continue;
            }
            self.asked.components.push(component.clone());
            self.note_files(&component, &files);
            let change = self.optional(&format!("Change made in {component}:"), help)?;
            if is_placeholder(&change) {
                continue;
            }
            self.draft().fields.component = Some(component);
            self.take_change(&change)?;
            let mut taken = self.completed()?.fields.files_changed;
            taken.retain(|file| !files.contains(file));
            if !taken.is_empty() {
                let taken = text::some_of(&taken, 5);
                self.terminal.note(format!("this entry also takes {taken}"));
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// The components that the draft's files fall in.
    fn parts(&self) -> Result<Vec<(Component, Vec<String>)>> {
        let completed = filing::complete(self.workspace, self.log, &self.unfiled.draft)?;
        let fields = completed.draft.fields;
        if let Some(component) = fields.component {
            return Ok(vec![(component, fields.files_changed)]);
        }
        let files = fields.files_changed.iter().map(String::as_str);
        let division = self.workspace.mapping()?.divide(files, &completed.reworded);
        let mut parts = Vec::new();
        for (component, files) in division.groups {
            let files = files.into_iter().map(str::to_owned).collect();
            parts.push((component.clone(), files));
        }
        Ok(parts)
    }

    fn ask_files(&mut self) -> Result<()> {
        let help = "Git shows no change that is not logged. Leave this empty to log an observation";
        let typed = self.optional("Files that changed:", help)?;
        let paths = typed
            .split(',')
            .map(str::trim)
            .filter(|path| !path.is_empty());
        let files: Vec<_> = paths.map(|path| self.workspace.stored(path)).collect();
        if files.is_empty() {
            self.draft().fields.kind = Some(Kind::Observation);
            self.draft().fields.planned = false;
        }
        self.draft().fields.files_changed = files;
        Ok(())
    }

    fn ask_component(&mut self, parts: &[(Component, Vec<String>)]) -> Result<()> {
        let mapping = self.workspace.mapping()?;
        let mut components = Vec::new();
        let mut choices = Vec::new();
        for (component, files) in parts {
            choices.push(format!(
                "{component:18} {}",
                text::printable(&text::some_of(files, 2))
            ));
            components.push(component.as_str());
        }
        if components.is_empty() {
            components = mapping.names();
            choices = components.iter().map(ToString::to_string).collect();
        }
        let choice = select("Which component holds the fix?", choices)?;
        self.draft().fields.component = Some(components[choice].parse()?);
        Ok(())
    }

    /// A commit's subject was written for git, and an entry's title is frozen.
    pub(super) fn offer_subject(&mut self) -> Result<()> {
        if !self.unfiled.has_commits_title {
            return Ok(());
        }
        let help = "The commit's subject. Edit it, or press Enter to keep it";
        let subject = self.draft().body.title.clone();
        self.draft().body.title = self.edited("Title:", help, &subject)?;
        self.unfiled.has_commits_title = false;
        self.keep()
    }

    /// A change takes its title from what was changed, so that nobody types that twice.
    pub(super) fn ask_title(&mut self) -> Result<()> {
        if !self.draft().body.title.trim().is_empty() {
            return Ok(());
        }
        if self.lacks(Section::Change) {
            let help = "What you changed, in plain words. The first sentence is the title";
            let change = self.required("Change made:", help)?;
            return self.take_change(&change);
        }
        let help = match self.draft().kind() {
            Kind::Change => "The change, in one line",
            Kind::Observation | Kind::Verification => "What you saw, in one line",
        };
        self.draft().body.title = self.required("Title:", help)?;
        self.keep()
    }

    /// A further part starts out with the title of the one that it joins.
    fn lacks_own_title(&self) -> bool {
        let Draft { body, fields, .. } = &self.unfiled.draft;
        let is_taken = || self.log.entries().any(|head| head.title == body.title);
        body.title.trim().is_empty() || (fields.part_of.is_some() && is_taken())
    }

    pub(super) fn take_change(&mut self, change: &str) -> Result<()> {
        let lacks_title = self.lacks_own_title();
        let draft = self.draft();
        draft.body.set(Section::Change, change);
        if lacks_title {
            let sentence = first_sentence(change);
            let title = text::shorten_title(sentence.trim_end_matches('.'), LONGEST_TITLE);
            draft.body.title = text::one_line(&title);
        }
        self.keep()
    }
}

#[test]
fn an_abbreviation_ends_no_sentence() {
    let change = "Wait for slow suites, e.g. Django's, 300 s vs. 120 s. It timed out.";
    let title = "Wait for slow suites, e.g. Django's, 300 s vs. 120 s";
    assert_eq!(first_sentence(change), title);
}
