use super::Context;
use crate::changelog::Update;
use crate::changelog::toc::{self, Toc};
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::error::Result;
use std::collections::HashSet;

pub const RULE: Rule = Rule {
    name: "stale-index",
    default: Severity::Error,
    fires_when: "The index differs from what `hcl index` writes. It is an error where a new entry's row is missing \
        or wrong, and otherwise a warning. Under `index.update = \"trunk\"` it is a warning on the trunk, and silent elsewhere.",
    reason: "Agents and reviewers read the index, and take an entry that it lacks for one that does not exist.",
    example: "An entry is written by hand, and `HARNESS_CHANGELOG.md` is left as it was.",
    fix: "regenerate it with `hcl index`",
};

pub fn check(context: &Context) -> Result<Vec<Diagnostic>> {
    let toc = Toc::read(context.tree, context.layout, context.log, context.config)?;
    if toc.is_current() {
        return Ok(Vec::new());
    }
    let present = toc.present.as_deref().unwrap_or_default();
    let [rows, wanted] = [present, &toc.wanted].map(|file| file.lines().collect::<HashSet<_>>());
    let hand_kept = toc.is_hand_kept();
    let unlisted = context.new.iter().map(|entry| &entry.head).find(|head| {
        let row = toc::row(context.log, head);
        wanted.contains(row.as_str())
            && !if hand_kept {
                present.contains(head.id.as_str())
            } else {
                rows.contains(row.as_str())
            }
    });
    let line = present
        .lines()
        .zip(toc.wanted.lines())
        .take_while(|(a, b)| a == b)
        .count()
        + 1;
    let message = unlisted.map_or("the index is out of date".to_owned(), |head| {
        format!("the row of {} is missing or wrong", head.id)
    });
    let severity = if unlisted.is_some() && context.config.update == Update::Always {
        Severity::Error
    } else {
        Severity::Warning
    };
    Ok(vec![Diagnostic {
        severity,
        ..RULE
            .at(context.layout.toc(), line, message)
            .hint("regenerate it")
            .run("hcl index")
    }])
}
