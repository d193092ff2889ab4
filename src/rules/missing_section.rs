use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::snippet::Quotes;
use crate::entry::{Body, Entry, Kind, Section, Status, is_placeholder};

pub const RULE: Rule = Rule {
    name: "missing-section",
    default: Severity::Error,
    fires_when: "A section that the entry's kind and status require is absent, empty or a placeholder.",
    reason: "Each section is a step of the loop: signal, diagnosis, one change, verification.",
    example: "`**Result.** TODO`",
    fix: "fill it in; what is not yet understood can be logged with `--kind observation`",
};

/// The required sections that say nothing. Snippets alone do not say what was changed.
pub fn missing(body: &Body, kind: Kind, status: Status) -> Vec<Section> {
    let empty = |section: &Section| {
        body.get(*section)
            .is_none_or(|text| is_placeholder(&Quotes::split(text).0))
    };
    Section::ALL
        .into_iter()
        .filter(|section| section.is_required(kind, status))
        .filter(empty)
        .collect()
}

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let report = |section: Section| {
        let state = if entry.body.get(section).is_some() {
            "says nothing yet"
        } else {
            "is missing"
        };
        let found = context.at_section(
            &RULE,
            entry,
            section,
            format!("{} {state}", section.label()),
        );
        let hint = format!("{}: {}", section.flag(), section.prompt());
        context.by_editing(entry, found.hint(hint))
    };
    missing(&entry.body, entry.head.kind, entry.head.status)
        .into_iter()
        .map(report)
        .collect()
}
