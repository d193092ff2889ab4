use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::Entry;

pub const RULE: Rule = Rule {
    name: "missing-trace",
    default: Severity::Error,
    fires_when: "A file that `trace_refs` names is not under `traces/`. URLs and ids in an outside \
        store are not checked.",
    reason: "Evidence that stays on one laptop is gone when it is needed.",
    example: "`trace_refs: [conv-7d21.txt]`, and the file was never added.",
    fix: "store it with `hcl trace add FILE`, and commit it with the entry; if it is there, see \
        that git does not ignore it",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for name in &entry.head.fields.trace_refs {
        if let Some(path) = context.layout.trace(name)
            && !context.tree.exists(&path)
        {
            let message = format!("{name} is not under {}/", context.layout.traces());
            found.push(context.at_field(&RULE, entry, "trace_refs", message));
        }
    }
    found
}
