//! What an editor would change in a prompt. One problem is one diagnostic.

mod buried_section;
mod dated_content;
mod divider;
mod document;
mod no_examples;
mod oversized_section;
mod repeated_rule;
mod rule_without_reason;
mod shouting;
pub(super) mod structure;
mod tool_catalog;
mod version_label;

pub(super) use document::Document;

use super::Prompt;
use crate::diagnostic::{Diagnostic, Rule};

type Check = fn(&Document) -> Vec<Diagnostic>;

const RULES: &[(&Rule, Check)] = &[
    (&tool_catalog::RULE, tool_catalog::check),
    (&divider::RULE, divider::check),
    (&shouting::RULE, shouting::check),
    (&version_label::RULE, version_label::check),
    (&dated_content::RULE, dated_content::check),
    (&repeated_rule::RULE, repeated_rule::check),
    (&rule_without_reason::RULE, rule_without_reason::check),
    (&no_examples::RULE, no_examples::check),
    (&buried_section::RULE, buried_section::check),
    (&oversized_section::RULE, oversized_section::check),
    (&structure::UNBALANCED_TAG, structure::check),
];

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    RULES
        .iter()
        .map(|(rule, _)| *rule)
        .chain([&structure::MISSING_INCLUDE, &structure::NESTED_INCLUDE])
}

pub fn check(prompt: &Prompt) -> Vec<Diagnostic> {
    let document = Document::read(&prompt.lines);
    let mut found: Vec<_> = prompt
        .found
        .problems
        .iter()
        .cloned()
        .chain(RULES.iter().flat_map(|(_, check)| check(&document)))
        .collect();
    found.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    found
}
