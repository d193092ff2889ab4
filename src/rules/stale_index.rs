use std::collections::HashSet;

use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::error::Result;

use super::{Branch, Context, conflict_markers};
use crate::changelog::Update;
use crate::changelog::toc::{self, Toc};
use crate::entry::{EntryId, Head};

pub const RULE: Rule = Rule {
    name: "stale-index",
    default: Severity::Error,
    fires_when: "The table in `HARNESS_CHANGELOG.md` differs from what `hcl index` would write. \
        That is an error if a new entry's row is missing or wrong, and otherwise a warning. With \
        `index.update = \"trunk\"` it is a warning on the trunk, and is not reported on other \
        branches.",
    reason: "Agents and reviewers read the index. If an entry is missing there, they assume that \
        it does not exist.",
    example: "An entry is written by hand, and `HARNESS_CHANGELOG.md` is left as it was.",
    fix: "regenerate it with `hcl index`",
};

pub fn check(context: &Context, branch: &Branch) -> Result<Vec<Diagnostic>> {
    if !branch.needs_toc {
        return Ok(Vec::new());
    }
    let toc = Toc::read(context.tree, context.layout, context.log, context.config);
    if toc.as_ref().is_ok_and(Toc::is_current) {
        return Ok(Vec::new());
    }
    let reports_conflicts = context.levels.of(&conflict_markers::RULE) != Severity::Off;
    if reports_conflicts && conflict_markers::first_marker(context)?.is_some() {
        return Ok(Vec::new());
    }
    let toc = toc?;
    let present = toc.present.as_deref().unwrap_or_default();
    let lines = present.lines().zip(toc.wanted.lines());
    let line = lines.take_while(|(a, b)| a == b).count() + 1;
    let unlisted = unlisted(context, &toc);
    let message = match unlisted {
        Some(id) => format!("the row of {id} is missing or wrong"),
        None => "the index is out of date".to_owned(),
    };
    let mut found = RULE.at(context.layout.toc(), line, message);
    if unlisted.is_none() || context.config.update != Update::Always {
        found.severity = Severity::Warning;
    }
    let found = found.hint("regenerate it").run("hcl index");
    Ok(vec![context.or_stage(found, |_| true)])
}

/// A new entry whose row the index should have, and has not.
fn unlisted<'a>(context: &'a Context, toc: &Toc) -> Option<&'a EntryId> {
    let present = toc.present.as_deref().unwrap_or_default();
    let rows: HashSet<_> = present.lines().collect();
    let wanted: HashSet<_> = toc.wanted.lines().collect();
    let is_hand_kept = toc.is_hand_kept();
    let is_unlisted = |head: &&Head| {
        let row = toc::row(context.log, head);
        let is_listed = if is_hand_kept {
            present.contains(head.id.as_str())
        } else {
            rows.contains(row.as_str())
        };
        wanted.contains(row.as_str()) && !is_listed
    };
    let mut heads = context.new.iter().map(|entry| &entry.head);
    heads.find(is_unlisted).map(|head| &head.id)
}
