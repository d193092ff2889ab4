use std::collections::HashSet;

use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::error::Result;

use super::{Branch, Citing, Context, Progress};
use crate::changelog::Log;
use crate::entry::{Entry, EntryId, Head};

pub const RULE: Rule = Rule {
    name: "broken-link",
    default: Severity::Error,
    fires_when: "An entry's `superseded_by` names no entry, names the entry itself, or leads round \
        in a circle. It also fires when a new entry supersedes one whose `superseded_by` is still \
        null, or when a backport has flipped another entry in place of an absent one. A circle that is committed is only a warning, since no repair could undo it.",
    reason: "Whoever opens an old entry must be led to the current one.",
    example: "An entry has `supersedes: [ENTRY-20260314-01]`, and that entry still has `superseded_by: null`.",
    fix: "point to an entry that exists; `hcl check --fix` completes a missing flip",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    if context.dangling.contains(&entry.head.id) {
        return Vec::new();
    }
    let mut found = links_to_nothing(context, entry);
    found.extend(mistaken_flips(context, entry));
    match cycle(context, entry) {
        Some(_) if is_in_frozen_circle(context, &entry.head) => {}
        Some(cycle) => found.push(cycle),
        None => found.extend(missing_flips(context, entry)),
    }
    found
}

fn links_to_nothing(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let fields = &entry.head.fields;
    let links = [
        ("superseded_by", fields.pointer()),
        ("corrects", fields.corrects.as_ref()),
        ("verifies", fields.verifies.as_ref()),
    ];
    let mut found = Vec::new();
    for (key, id) in links {
        // What it supersedes may have stayed on another branch, which is `unknown-entry`'s
        // business.
        if let Some(id) = id.filter(|id| !context.log.has(id) && !fields.supersedes.contains(id)) {
            let message = format!("`{key}` names {id}, and there is no such entry");
            let finding = context.at_field(&RULE, entry, key, message);
            let finding = with_way_out(context, entry, id, finding);
            found.push(context.or_stage(finding, |head| head.id == *id));
        }
    }
    found
}

fn with_way_out(
    context: &Context,
    entry: &Entry,
    absent: &EntryId,
    found: Diagnostic,
) -> Diagnostic {
    let head = &entry.head;
    let path = context.layout.entry(absent);
    if let Some(source) = context.source(&path, &head.id) {
        return context.then_index(context.by_fetching(&path, &source, found));
    }
    // Neither a revision nor a correction changes a pointer.
    if head.fields.pointer() == Some(absent) {
        return context.by_rewriting(&context.layout.entry(&head.id), found);
    }
    context.by_editing(entry, found)
}

/// For the gate's finding that the flip of `old` leads nowhere. A branch with the same flip has the
/// successor that was meant, where any other may only have an entry of the same number.
pub fn dangling(
    context: &Context,
    old: &EntryId,
    successor: &EntryId,
    mut found: Diagnostic,
) -> Diagnostic {
    let path = context.layout.entry(successor);
    if !context.log.has(successor)
        && let Some(source) = context.source(&path, old)
        && source.citing == Citing::Same
    {
        found = context.then_index(context.by_fetching(&path, &source, found));
    }
    context.or_stage(found, |head| head.id == *successor)
}

fn cycle(context: &Context, entry: &Entry) -> Option<Diagnostic> {
    let head = &entry.head;
    let mut no_later = head.fields.supersedes.iter().chain([&head.id]);
    if !no_later.any(|id| context.log.leads_to(head, id)) {
        return None;
    }
    let key = match head.fields.pointer() {
        Some(_) => "superseded_by",
        None => "supersedes",
    };
    let message = format!("{} supersedes itself, directly or round a cycle", head.id);
    let found = context.at_field(&RULE, entry, key, message);
    let names_itself = head.fields.links().any(|id| *id == head.id);
    if !names_itself && context.progress(&head.id) != Progress::Uncommitted {
        return Some(frozen_circle(found));
    }
    let found = found.hint("only a later entry can supersede an earlier one");
    Some(context.by_rewriting(&context.layout.entry(&head.id), found))
}

fn frozen_circle(found: Diagnostic) -> Diagnostic {
    Diagnostic {
        severity: Severity::Warning,
        ..found.hint("a flip cannot be taken back; say in a new entry which change holds")
    }
}

/// Two branches can each supersede the other's choice.
pub fn circles(context: &Context, branch: &Branch) -> Result<Vec<Diagnostic>> {
    // A commit answers only for its own flips, which the gate judges.
    if context.on_disk.is_some() || !branch.judges_log {
        return Ok(Vec::new());
    }
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    for head in context.log.superseded_twice() {
        let chain: Vec<_> = pointed_to(context.log, head)
            .take_while(|next| seen.insert(&next.id))
            .collect();
        let closing = chain.last().and_then(|last| last.fields.pointer());
        let start = chain.iter().find(|head| Some(&head.id) == closing);
        if let Some(start) = start.filter(|start| is_in_frozen_circle(context, start)) {
            let message = format!(
                "{} is superseded round a circle, so none of its entries is current",
                start.id
            );
            found.push(frozen_circle(RULE.at(
                context.layout.entry(&start.id),
                1,
                message,
            )));
        }
    }
    Ok(found)
}

/// The entries along the pointers from one. Round a circle, they never end.
fn pointed_to<'a>(log: &'a Log, head: &'a Head) -> impl Iterator<Item = &'a Head> {
    std::iter::successors(Some(head), move |head| log.get(head.fields.pointer()?)).skip(1)
}

/// Whether an entry's pointer leads back to it through others, by flips that the gate has taken.
fn is_in_frozen_circle(context: &Context, head: &Head) -> bool {
    let mut seen = HashSet::new();
    let circle: Vec<_> = pointed_to(context.log, head)
        .take_while(|next| seen.insert(&next.id))
        .collect();
    let is_frozen = |head: &&Head| {
        context.progress(&head.id) != Progress::Uncommitted && !context.dangling.contains(&head.id)
    };
    circle.len() > 1 && seen.contains(&head.id) && circle.iter().all(is_frozen)
}

fn mistaken_flips(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let id = &entry.head.id;
    let report = |old: &Head| {
        let message = format!(
            "{} points to it, in place of the absent entry that it supersedes",
            old.id
        );
        let found = context.at_field(&RULE, entry, "supersedes", message);
        let found = found.hint("git took one entry for the other, so take that flip back");
        context
            .by_rewriting(&context.layout.entry(id), found)
            .run("hcl check --fix")
    };
    context
        .log
        .flipped_by_mistake(&entry.head)
        .into_iter()
        .map(report)
        .collect()
}

fn missing_flips(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let superseded = entry.head.fields.supersedes.iter();
    let superseded = superseded.filter_map(|id| context.log.get(id));
    let report = |old: &Head| {
        let message = format!(
            "it supersedes {}, whose `superseded_by` is still null",
            old.id
        );
        let found = context.at_field(&RULE, entry, "supersedes", message);
        found.hint("complete the flip").run("hcl check --fix")
    };
    let unflipped = superseded.filter(|old| old.fields.pointer().is_none());
    unflipped.map(report).collect()
}
