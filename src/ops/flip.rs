//! Superseding an entry: what `new`, `supersede` and `check --fix` share.

use super::Workspace;
use crate::changelog::Log;
use crate::diagnostic::Diagnostic;
use crate::entry::{EntryId, Head, Status, pointer};
use crate::error::{Error, Result};
use crate::rules::{broken_link, history};
use crate::tree::{Limit, Plan, Tree};

/// The refusal for an id that names no entry.
pub fn unknown(error: Error) -> Diagnostic {
    broken_link::RULE
        .at("", 1, error.message)
        .hint(error.hint.unwrap_or_default())
}

/// Why `new` cannot supersede `old`.
pub fn objection(log: &Log, old: &Head, new: &Head) -> Option<Diagnostic> {
    let broken =
        |message: String, hint: &str| Some(broken_link::RULE.at("", 1, message).hint(hint));
    // Of several entries that claim it, any may get the pointer.
    let has_claim = log.has(&new.id) && new.fields.supersedes.contains(&old.id);
    let rival = if has_claim {
        old.fields.pointer()
    } else {
        log.successor(old)
    };
    let rival = rival.filter(|successor| **successor != new.id);
    if old.id == new.id {
        broken(
            format!("{} cannot supersede itself", old.id),
            "name a later entry",
        )
    } else if let Some(successor) = rival {
        let current = log.later(old).last().map_or(successor, |head| &head.id);
        let found = history::POINTER_CHANGED.at(
            "",
            1,
            format!("{} is already superseded by {successor}", old.id),
        );
        Some(found.hint(format!(
            "a pointer is set once; supersede the current entry, {current}"
        )))
    } else if log.later(new).iter().any(|later| later.id == old.id)
        || old.fields.supersedes.contains(&new.id)
    {
        broken(
            format!(
                "{} is superseded by {}, so this would be a cycle",
                new.id, old.id
            ),
            "write a new entry",
        )
    } else if new.date < old.date {
        let message = format!(
            "{} ({}) is dated before {} ({})",
            new.id, new.date, old.id, old.date
        );
        broken(
            message,
            "only a later entry can supersede an earlier one; are the two swapped?",
        )
    } else if new.status == Status::Proposed && old.status == Status::Shipped {
        broken(
            format!("a proposal cannot supersede {}, which shipped", old.id),
            "supersede it when the proposal ships",
        )
    } else {
        None
    }
}

pub fn plan(
    workspace: &Workspace,
    plan: &mut Plan,
    old: &EntryId,
    successor: Option<&EntryId>,
) -> Result<()> {
    let path = workspace.layout.entry(old);
    let text = plan
        .over(&workspace.tree)
        .verbatim(&path, Limit::ENTRY)?
        .unwrap_or_default();
    let flipped = pointer::splice(&text, successor).map_err(|error| error.within(&path))?;
    plan.write(path, flipped);
    Ok(())
}
