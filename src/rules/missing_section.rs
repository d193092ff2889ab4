use hcl_base::diagnostic::{Diagnostic, Rule, Severity};

use super::Context;
use crate::entry::snippet::Quotes;
use crate::entry::{Body, Entry, Kind, Needs, Section, added_rule, is_placeholder};

pub const RULE: Rule = Rule {
    name: "missing-section",
    default: Severity::Error,
    fires_when: "A section that the entry needs is absent, empty or a placeholder. Which sections \
        it needs depends on its kind and status. A planned change needs only its signal, change \
        and result, and also its reasoning if it adds a rule to the system prompt.",
    reason: "Each section is a step of the loop: signal, diagnosis, one change, verification.",
    example: "`**Result.** TODO`",
    fix: "fill it in; what is not yet understood can be logged with `--kind observation`",
};

/// The required sections that say nothing. Snippets alone do not say what was changed.
pub fn missing(body: &Body, needs: Needs) -> Vec<Section> {
    let empty = |section: &Section| {
        body.get(*section)
            .is_none_or(|text| is_placeholder(&Quotes::split(text).0))
    };
    Section::ALL
        .into_iter()
        .filter(|section| section.is_required(needs))
        .filter(empty)
        .collect()
}

fn hint(entry: &Entry, section: Section) -> String {
    let hint = format!("{}: {}", section.flag(), section.prompt());
    let fields = &entry.head.fields;
    let may_be_planned = entry.head.kind == Kind::Change && fields.phenotype.is_none();
    match section {
        Section::Reasoning
            if fields.planned
                && let Some((snippet, sentence)) = added_rule(fields, entry.snippets()) =>
        {
            format!(
                "--chosen: This adds a rule to the system prompt; say why it belongs there\n{}: {sentence}",
                snippet.place
            )
        }
        Section::SmokingGun if may_be_planned => {
            format!("{hint}; if no failure prompted the change, give --planned")
        }
        Section::Result => format!("{hint}; or \"Not measured\""),
        _ => hint,
    }
}

/// The section that a finding of this rule asks for.
pub fn section(found: &Diagnostic) -> Option<Section> {
    let mut sections = Section::ALL.into_iter();
    sections.find(|section| found.rule == RULE.name && found.message.starts_with(section.label()))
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
        let hint = hint(entry, section);
        context.by_editing(entry, found.hint(hint))
    };
    missing(&entry.body, entry.needs())
        .into_iter()
        .map(report)
        .collect()
}
