use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::{Entry, Status};

pub const RULE: Rule = Rule {
    name: "unknown-file",
    default: Severity::Warning,
    fires_when: "A listed path is neither in the tree nor in the change.",
    reason: "A mistyped path hides the entry from `hcl query --file` for good.",
    example: "`files_changed: [src/hoks.py]`",
    fix: "give the path from the folder that holds `harness_changelog/`",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let known = |stored: &&str| {
        context.layout.resolve(stored).is_some_and(|path| {
            context.tree.exists(&path)
                || context.before.exists(&path)
                || context.changed.iter().any(|file| file.path == path)
        })
    };
    let corrected = entry
        .head
        .fields
        .corrects
        .as_ref()
        .and_then(|id| context.log.get(id));
    let known = |stored: &&str| {
        known(stored) || corrected.is_some_and(|old| old.fields.files().any(|path| path == *stored))
    };
    // A proposal may name a file that it would have added, and a reversal one that is gone again.
    let unknown = entry.head.fields.files().filter(|path| {
        !matches!(entry.head.status, Status::Proposed | Status::Reverted) && !known(path)
    });
    unknown
        .map(|path| {
            context.at_field(
                &RULE,
                entry,
                "files_changed",
                format!("there is no file {path}"),
            )
        })
        .collect()
}
