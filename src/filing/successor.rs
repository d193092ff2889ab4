//! Which entries a new one may supersede, and their pointers to it.

use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::Result;
use hcl_base::tree::Plan;

use super::flip;
use crate::changelog::Log;
use crate::draft::{Completed, Draft, link};
use crate::entry::{EntryId, Head, Status};
use crate::workspace::Workspace;

/// Takes the entries that another part of the change supersedes out of the draft.
pub(super) fn leave_to_other_parts(log: &Log, completed: &mut Completed, own: Option<&EntryId>) {
    let draft = &mut completed.draft;
    for (old, part) in link::superseded_by_parts(draft, log) {
        if Some(&part) != own {
            draft.fields.supersedes.retain(|other| *other != old);
            let note =
                format!("{old} is already superseded by {part}, another part of this change");
            completed.notes.push(note);
        }
    }
}

/// Takes the entries that the draft cannot supersede out of it, and says why. The rules then see no
/// link that is known to be wrong, and so do not bury that cause under its effects.
pub(super) fn leave_out_objected(log: &Log, draft: &mut Draft, new: &Head) -> Vec<Diagnostic> {
    let mut objections = Vec::new();
    // After a merge, an entry that is being amended may be a second successor already.
    let listed = log
        .get(&new.id)
        .map_or(&[][..], |head| &head.fields.supersedes);
    for old in new
        .fields
        .supersedes
        .iter()
        .filter(|old| !listed.contains(old))
    {
        let objection = match log.find(old.as_str()) {
            Ok(old) => objection(log, old, new),
            Err(error) => Some(flip::unknown(error)),
        };
        if let Some(objection) = objection {
            objections.push(Diagnostic {
                path: String::new(),
                ..objection
            });
            draft.fields.supersedes.retain(|other| other != old);
        }
    }
    objections
}

/// Why `new` cannot supersede `old`, with the way out that fits what it set out to do.
fn objection(log: &Log, old: &Head, new: &Head) -> Option<Diagnostic> {
    let found = flip::objection(log, old, new)?;
    let Some(current) = log.later(old).last().copied() else {
        let is_correction = new.fields.corrects.as_ref() == Some(&old.id);
        if is_correction && new.status == Status::Proposed && old.status == Status::Shipped {
            return Some(found.hint("if its change was taken back, give `--status reverted`"));
        }
        return Some(found);
    };
    let id = &current.id;
    let hint = if new.fields.corrects.as_ref() != Some(&old.id) {
        format!(
            "if this replaces the current entry, give `--supersedes {id}`; if it is another part of that change, \
             `--part-of {id}`"
        )
    } else if log.wordings(current).any(|wording| wording.id == old.id) {
        format!("correct its latest wording: `--corrects {id}`")
    } else {
        "a superseded entry stays as it is; say what was wrong in a new one, with `--kind observation`".to_owned()
    };
    Some(found.hint(hint))
}

/// Points what an entry supersedes to it.
pub(super) fn plan_flips(
    workspace: &Workspace,
    plan: &mut Plan,
    log: &Log,
    new: &Head,
) -> Result<()> {
    for old in new.fields.supersedes.iter().filter_map(|id| log.get(id)) {
        if old.fields.pointer().is_none() {
            flip::plan(workspace, plan, &old.id, Some(&new.id))?;
        }
    }
    Ok(())
}

/// Where an amended entry no longer replaces another, takes that flip back. This goes before the
/// entry is written: after that, nothing would tell the flip from one that `hcl supersede` made.
pub(super) fn plan_unflips(
    workspace: &Workspace,
    plan: &mut Plan,
    log: &Log,
    new: &Head,
) -> Result<()> {
    let Some(before) = log.get(&new.id) else {
        return Ok(());
    };
    let is_dropped = new.status == Status::Proposed && before.status != new.status;
    for old in log
        .entries()
        .filter(|old| old.fields.pointer() == Some(&new.id))
    {
        if !new.fields.supersedes.contains(&old.id)
            && (is_dropped || before.fields.supersedes.contains(&old.id))
        {
            flip::plan(workspace, plan, &old.id, None)?;
        }
    }
    Ok(())
}
