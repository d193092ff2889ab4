use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::Entry;

pub const RULE: Rule = Rule {
    name: "broken-link",
    default: Severity::Error,
    fires_when: "A pointer leads to no entry, to its own entry or round a cycle, or a new entry supersedes one whose \
        pointer is still null.",
    reason: "Whoever opens an old entry must be led to the current one.",
    example: "An entry has `supersedes: [ENTRY-20260314-01]`, and that entry still has `superseded_by: null`.",
    fix: "point to an entry that exists; `hcl check --fix` completes a missing flip",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let (head, log) = (&entry.head, context.log);
    let mut found = Vec::new();
    let links = [
        ("superseded_by", head.fields.pointer()),
        ("corrects", head.fields.corrects.as_ref()),
        ("verifies", head.fields.verifies.as_ref()),
    ];
    for (key, id) in links {
        if let Some(id) = id.filter(|id| !log.has(id) && !head.fields.supersedes.contains(id)) {
            found.push(context.at_field(
                &RULE,
                entry,
                key,
                format!("`{key}` names {id}, and there is no such entry"),
            ));
        }
    }
    let later = log.later(head);
    if later
        .iter()
        .any(|next| next.id == head.id || head.fields.supersedes.contains(&next.id))
    {
        let key = if head.fields.pointer().is_some() {
            "superseded_by"
        } else {
            "supersedes"
        };
        let message = format!("{} supersedes itself, directly or round a cycle", head.id);
        found.push(
            context
                .at_field(&RULE, entry, key, message)
                .hint("only a later entry can supersede an earlier one"),
        );
        return found;
    }
    for old in head
        .fields
        .supersedes
        .iter()
        .filter_map(|id| log.get(id))
        .filter(|old| old.fields.pointer().is_none())
    {
        let message = format!(
            "it supersedes {}, whose `superseded_by` is still null",
            old.id
        );
        found.push(
            context
                .at_field(&RULE, entry, "supersedes", message)
                .hint("complete the flip")
                .run("hcl check --fix"),
        );
    }
    found
}
