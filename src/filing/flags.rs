//! Lays what the author gave over a draft.

use hcl_base::error::{Error, Result};
use hcl_base::text;

use super::unfiled::Unfiled;
use super::{Given, Inputs};
use crate::changelog::Log;
use crate::draft::{Draft, link};
use crate::entry::hypothesis::{Hypothesis, Verdict};
use crate::entry::{EntryId, Kind, Section, is_null};
use crate::request::values::BLANK;
use crate::workspace::Workspace;

impl Unfiled {
    pub(super) fn with(
        mut self,
        workspace: &Workspace,
        log: &Log,
        given: &Given,
        inputs: Inputs,
    ) -> Result<Self> {
        self.dry_run = given.dry_run;
        self.lay_sections(given);
        if let Some(phenotype) = given.phenotype.as_ref().and_then(|given| given.0.as_ref()) {
            workspace.config()?.require_phenotype(phenotype)?;
        }
        lay_fields(&mut self.draft, given);
        lay_planned(&mut self.draft, given)?;
        lay_files(&mut self.draft, given, workspace)?;
        lay_supersedes(&mut self.draft, given, log)?;
        lay_outside_prompt(&mut self, &inputs, workspace);

        self = self.with_evidence(workspace, given, inputs)?;
        if let Some(model) = &given.model {
            self.draft.fields.model = (!is_null(model)).then(|| text::one_line(model));
        }
        if let Some(typed) = &given.part_of {
            let part = workspace.entry(&log.find(typed)?.id)?;
            self.draft = link::joining(self.draft, &part);
        }
        Ok(self)
    }

    fn lay_sections(&mut self, given: &Given) {
        if let Some(title) = given.title.as_ref().filter(|title| *title != BLANK) {
            self.draft.body.title = title.clone();
        }
        for section in Section::ALL {
            let items = given.section(section);
            if items.is_empty() {
                continue;
            }
            // No other copy is kept of a draft or of an entry that is amended, and one idea is no
            // whole reasoning.
            let is_only_copy = self.source.is_some() || self.amends.is_some();
            if section == Section::Reasoning && is_only_copy && given.hypothesis.len() < 2 {
                let replaced = self.replaced_winners(given);
                self.draft.replace_ideas(&replaced, &items);
            } else {
                self.note_dropped_items(section, items.len());
                self.draft.replace(section, &items);
            }
        }
    }

    /// The ideas that give way to an amendment's `--chosen`. Their text is shown a last time.
    fn replaced_winners(&mut self, given: &Given) -> Vec<String> {
        if self.amends.is_none() || given.chosen.is_empty() {
            return Vec::new();
        }
        let (written, _) = self.draft.body.parts(Section::Reasoning);
        let mut winners = Vec::new();
        for idea in Hypothesis::read(written) {
            if idea.verdict == Verdict::Chosen {
                self.notes
                    .push(format!("`--chosen` replaces \"{}\"", idea.text));
                winners.push(idea.text);
            }
        }
        winners
    }

    /// A repeated flag replaces its whole list, which someone who mends one item may not expect.
    fn note_dropped_items(&mut self, section: Section, given: usize) {
        let is_list = matches!(section, Section::Reasoning | Section::FollowUps);
        let had = Section::items(self.draft.body.get(section).unwrap_or_default()).count();
        if is_list && self.draft.revises.is_some() && given < had {
            let label = section.label();
            let had = text::count(had, "item");
            let note = format!(
                "{label} had {had}, and now has {given}: a flag replaces its whole section"
            );
            self.notes.push(note);
        }
    }
}

/// Quotes the change to a prompt that git does not hold.
fn lay_outside_prompt(unfiled: &mut Unfiled, inputs: &Inputs, workspace: &Workspace) {
    let draft = &mut unfiled.draft;
    let before = inputs.prompt_before.as_ref();
    let after = inputs.prompt_after.as_ref();
    if before.is_none() && after.is_none() {
        return;
    }
    if draft.fields.files_changed.is_empty() {
        let note = "the prompt has no name; `hcl query --file` can find it if you give one, as in \
            `--file langfuse:support`";
        unfiled.notes.push(note.to_owned());
    }
    let old_text = before.map_or("", |input| &input.text);
    let new_text = after.map_or("", |input| &input.text);
    draft.quote_outside(old_text, new_text);
    for input in before.into_iter().chain(after) {
        draft.inputs.push(workspace.stored(&input.name));
    }
}

fn lay_fields(draft: &mut Draft, given: &Given) {
    let fields = &mut draft.fields;
    fields.kind = given.kind.or(fields.kind);
    fields.status = given.status.or(fields.status);
    fields.layer = given.layer.or(fields.layer);
    if let Some(component) = given.component.as_ref().and_then(|given| given.0.clone()) {
        fields.component = Some(component);
    }
    if let Some(phenotype) = &given.phenotype {
        fields.phenotype = phenotype.0.clone();
    }
}

/// A phenotype names a failure, so giving one makes a fix of a planned change.
fn lay_planned(draft: &mut Draft, given: &Given) -> Result<()> {
    let names_failure = given
        .phenotype
        .as_ref()
        .is_some_and(|given| given.0.is_some());
    let is_fix = names_failure || draft.kind() != Kind::Change;
    if given.planned && is_fix {
        let error = Error::new("a planned change is one that no failure prompted");
        return Err(error.hint("leave out `--planned`, or else `--phenotype` and `--kind`"));
    }
    let fields = &mut draft.fields;
    if given.planned {
        fields.planned = true;
        fields.phenotype = None;
        fields.unknown.retain(|(key, _)| key != "planned");
    } else if is_fix {
        fields.planned = false;
    }
    Ok(())
}

fn lay_files(draft: &mut Draft, given: &Given, workspace: &Workspace) -> Result<()> {
    let stored = |typed: &String| workspace.stored(typed);
    let fields = &mut draft.fields;
    if let Some(typed) = &given.commit {
        let commit = pin(
            workspace,
            typed,
            !given.file.is_empty() || given.prompt_after.is_some(),
        )?;
        let is_another = text::is_hash(&commit) && fields.commit.as_ref() != Some(&commit);
        if is_another && draft.revises.is_some() {
            fields.files_changed.clear();
        }
        fields.commit = Some(commit);
    }
    if !given.file.is_empty() {
        fields.files_changed = unique(given.file.iter().map(stored));
    }
    if !given.related.is_empty() {
        let related = given.related.iter();
        fields.related_files = unique(related.map(|(typed, why)| (stored(typed), why.clone())));
    }
    let related = &fields.related_files;
    fields
        .files_changed
        .retain(|file| related.iter().all(|(other, _)| other != file));
    draft.quote_whole = given.snippet.iter().map(stored).collect();
    Ok(())
}

/// What to write as `commit`. `HEAD~1` would mean something else tomorrow, so it becomes a hash. A
/// hash, a link or a pull request's number stays as it was typed. What names nothing here is
/// refused, unless the author names the files too: the entry would otherwise take those of some
/// other change.
fn pin(workspace: &Workspace, typed: &str, names_files: bool) -> Result<String> {
    let is_number = typed.bytes().all(|byte| byte.is_ascii_digit()) && !text::is_hash(typed);
    if is_number || typed.contains("://") {
        return Ok(typed.to_owned());
    }
    let repo = workspace.repo().ok();
    if repo.is_some_and(|repo| repo.find_hash(typed).is_some()) {
        return Ok(typed.to_owned());
    }
    if let Some(commit) = repo.and_then(|repo| repo.find(typed)) {
        return Ok(commit.to_string());
    }
    let is_revision = typed.contains(['~', '^', '{']) || typed.contains("..");
    let is_hex = typed.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_reference = !is_hex && typed.contains(char::is_numeric);
    if !is_revision && (names_files || is_reference) {
        return Ok(typed.to_owned());
    }
    Err(Error::new(format!("`{typed}` names no commit here")).hint(
        "give `--commit` one revision, a link or a number such as `#60`; for a commit of another repository, \
         name its files with `--file`",
    ))
}

/// An id that names no entry is refused later, with everything else that is wrong.
fn lay_supersedes(draft: &mut Draft, given: &Given, log: &Log) -> Result<()> {
    if given.supersedes.is_empty() {
        return Ok(());
    }
    let mut ids: Vec<EntryId> = draft.fields.corrects.iter().cloned().collect();
    for typed in given.supersedes.iter().filter(|typed| !is_null(typed)) {
        ids.push(match log.find(typed) {
            Ok(head) => head.id.clone(),
            Err(_) => typed.parse()?,
        });
    }
    draft.fields.supersedes = unique(ids.into_iter());
    Ok(())
}

fn unique<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut unique = Vec::new();
    for item in items {
        if !unique.contains(&item) {
            unique.push(item);
        }
    }
    unique
}
