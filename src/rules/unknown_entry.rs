use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::Entry;

pub const RULE: Rule = Rule {
    name: "unknown-entry",
    default: Severity::Warning,
    fires_when: "An entry supersedes one that is not in the log.",
    reason: "It is a typing mistake, or a backport whose earlier entry stayed on another branch.",
    example: "A fix is cherry-picked to a release branch without the entry that it supersedes.",
    fix: "check the id with `hcl query`; in a backport, leave it",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let report = |id| {
        context.at_field(
            &RULE,
            entry,
            "supersedes",
            format!("it supersedes {id}, which is not in this log"),
        )
    };
    entry
        .head
        .fields
        .supersedes
        .iter()
        .filter(|id| !context.log.has(id))
        .map(report)
        .collect()
}
