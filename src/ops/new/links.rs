//! How a new entry stands to earlier ones: as a correction, a verification, or a further part of one change.

use super::{Asked, Job};
use crate::changelog::Log;
use crate::diagnostic::Diagnostic;
use crate::draft::Draft;
use crate::entry::{self, EntryId, Fields, Head, Kind, Section, Status};
use crate::error::Result;
use crate::ops::{Workspace, flip};
use crate::text;

/// The text that flags are laid over. `is_draft` says that `--from` names a file in `drafts/`.
pub fn starting_point(
    workspace: &Workspace,
    log: &Log,
    request: &Asked,
    is_draft: bool,
) -> Result<Draft> {
    let mut draft = match &request.from {
        Some(from) => Draft::parse(&from.text).map_err(|problem| problem.into_error(&from.name))?,
        None => Draft::default(),
    };
    // Only an edit that `restore` or `resolve` set aside has an entry's id among the drafts.
    let edited = request
        .from
        .as_ref()
        .filter(|_| is_draft)
        .and_then(|from| log.get(&entry::split(&from.text).ok()?.0.id?));
    if let Some(old) = request
        .corrects
        .as_ref()
        .map(|typed| log.find(typed))
        .transpose()?
        .or(edited)
    {
        if request.from.is_none() {
            draft = Draft::parse(&workspace.entry(&old.id)?.text)
                .map_err(|problem| problem.into_error(&old.id))?;
        }
        draft.fields = Fields {
            date: None,
            supersedes: vec![old.id.clone()],
            corrects: Some(old.id.clone()),
            ..draft.fields
        };
    }
    if let Some(typed) = &request.verifies {
        let (verified, fields) = (log.find(typed)?, &mut draft.fields);
        (fields.kind, fields.verifies) = (Some(Kind::Verification), Some(verified.id.clone()));
        fields.component = fields
            .component
            .take()
            .or(verified.fields.component.clone());
        fields.phenotype = fields.phenotype.or(verified.fields.phenotype);
        if request.status == Some(Status::Reverted) && log.successor(verified).is_none() {
            fields.supersedes = vec![verified.id.clone()];
        }
        if draft.body.title.is_empty() {
            draft.body.title = format!("Verify: {}", verified.title);
        }
    }
    Ok(draft)
}

/// A repeated flag replaces its whole list, which someone who mends one item may not expect.
pub fn dropped_items(draft: &Draft, request: &Asked) -> Vec<String> {
    let dropped = |section: Section| {
        let given = request.sections.get(&section).map_or(0, Vec::len);
        let had = Section::items(draft.body.get(section)?).count();
        (draft.fields.corrects.is_some() && (1..had).contains(&given)).then(|| {
            let label = section.label();
            format!(
                "{label} had {}, and now has {given}; `--edit` changes one in place",
                text::count(had, "item")
            )
        })
    };
    [Section::Reasoning, Section::FollowUps]
        .into_iter()
        .filter_map(dropped)
        .collect()
}

impl Job<'_> {
    /// An entry has one successor, so the first part of a change supersedes it for all the parts.
    pub(super) fn leave_to_first_part(&mut self, log: &Log, head: &Head) -> bool {
        let first_part = |old: &EntryId| {
            log.get(log.successor(log.get(old)?)?)
                .filter(|part| part.is_part_with(head))
        };
        let (supersedes, notes) = (&mut self.draft.fields.supersedes, &mut self.notes);
        let taken = supersedes
            .iter()
            .filter(|old| head.fields.corrects.as_ref() != Some(old));
        let taken: Vec<_> = taken
            .filter_map(|old| Some((old.clone(), first_part(old)?)))
            .collect();
        for (old, part) in &taken {
            supersedes.retain(|other| other != old);
            notes.push(format!(
                "{old} is already superseded by {}, another part of this change",
                part.id
            ));
        }
        !taken.is_empty()
    }
}

/// Why `new` cannot supersede `old`, with the way out that fits what it set out to do.
pub fn objection(log: &Log, old: &Head, new: &Head) -> Option<Diagnostic> {
    let found = flip::objection(log, old, new)?;
    let Some(current) = log.later(old).last().copied() else {
        return Some(found);
    };
    Some(found.hint(match new.fields.corrects.as_ref() == Some(&old.id) {
        true if log.wordings(current).any(|wording| wording.id == old.id) => {
            format!("correct its latest wording: `--corrects {}`", current.id)
        }
        true => "a superseded entry stays as it is; say what was wrong in a new one, with `--kind observation`".into(),
        false => format!(
            "if this replaces the current entry, give `--supersedes {}`; if it is another part of that change, `--supersedes none`",
            current.id
        ),
    }))
}
