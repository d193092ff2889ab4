use hcl_base::diagnostic::{Diagnostic, Rule, Severity};

use super::Context;
use crate::entry::{Entry, Status, outside};

pub const RULE: Rule = Rule {
    name: "unknown-file",
    default: Severity::Warning,
    fires_when: "An entry lists a file that does not exist, and that the change did not delete.",
    reason: "A mistyped path hides the entry from `hcl query --file` for good.",
    example: "`files_changed: [src/hoks.py]`",
    fix: "give the path from the folder that holds `harness_changelog/`; name a prompt that lives \
        in a store as `STORE:NAME`",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    // A proposal may name a file that it would have added, and a reversal one that is gone again.
    if matches!(entry.head.status, Status::Proposed | Status::Reverted) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for path in entry.head.fields.files() {
        // A late entry may log a deletion that the base holds already.
        let cover = entry.head.fields.covers.get(path);
        let was_seen = cover.is_some_and(|cover| !cover.fingerprint.is_zero());
        if !was_seen && !is_known(context, path) && !is_inherited(context, entry, path) {
            let message = format!("there is no file {path}");
            let finding = context.at_field(&RULE, entry, "files_changed", message);
            found.push(context.by_editing(entry, finding));
        }
    }
    found
}

fn is_known(context: &Context, stored: &str) -> bool {
    if outside::is_name(stored) {
        return true;
    }
    let Some(path) = context.layout.resolve(stored) else {
        return false;
    };
    context.tree.exists(&path) || context.before.exists(&path) || context.touched.contains(&path)
}

/// A correction repeats the files of its original, which may be long gone.
fn is_inherited(context: &Context, entry: &Entry, stored: &str) -> bool {
    let Some(corrected) = &entry.head.fields.corrects else {
        return false;
    };
    let Some(original) = context.log.get(corrected) else {
        return false;
    };
    original.fields.files().any(|path| path == stored)
}
