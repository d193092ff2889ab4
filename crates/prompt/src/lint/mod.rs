//! What an editor would change in a prompt. One problem is one diagnostic.

mod buried_section;
pub mod client_limit;
mod dated_content;
mod divider;
mod document;
mod no_examples;
mod oversized_section;
mod paraphrase;
mod quotation;
mod repeated_rule;
mod rule_without_reason;
mod shouting;
pub(super) mod structure;
mod tool_catalog;
mod version_label;
mod volatile_slot;

pub(super) use document::Document;

use hcl_base::diagnostic::{Diagnostic, Rule};

use self::Needs::{AnyProse, OnePrompt};
use super::Prompt;

type Check = fn(&Document) -> Vec<Diagnostic>;

/// What a rule must see to be right.
#[derive(PartialEq)]
enum Needs {
    AnyProse,
    /// The strings of a code file are not read together, nor in the order in which they stand.
    OnePrompt,
}

const RULES: &[(&Rule, Check, Needs)] = &[
    (&tool_catalog::RULE, tool_catalog::check, AnyProse),
    (&divider::RULE, divider::check, AnyProse),
    (&shouting::RULE, shouting::check, AnyProse),
    (&version_label::RULE, version_label::check, AnyProse),
    (&dated_content::RULE, dated_content::check, AnyProse),
    (&repeated_rule::RULE, repeated_rule::check, OnePrompt),
    (
        &rule_without_reason::RULE,
        rule_without_reason::check,
        AnyProse,
    ),
    (&no_examples::RULE, no_examples::check, OnePrompt),
    (&buried_section::RULE, buried_section::check, OnePrompt),
    (
        &oversized_section::RULE,
        oversized_section::check,
        OnePrompt,
    ),
    (&structure::UNBALANCED_TAG, structure::check, OnePrompt),
];

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().map(|(rule, ..)| *rule).chain([
        &structure::MISSING_INCLUDE,
        &structure::NESTED_INCLUDE,
        &structure::UNKNOWN_TEXT,
        &volatile_slot::RULE,
    ])
}

pub fn check(prompt: &Prompt) -> Vec<Diagnostic> {
    let document = Document::read(&prompt.system);
    let mut found = prompt.provenance.problems.clone();
    let is_collection = prompt.provenance.is_collection;
    found.extend(check_text(&document, is_collection));
    // What looks like a slot in a capture was sent as it is.
    if !prompt.is_captured() && !is_collection {
        found.extend(volatile_slot::check(&document, prompt.cached()));
    }
    for tool in &prompt.tools {
        for mut finding in check_text(&Document::read(&tool.description), false) {
            finding.message = format!("tool `{}`: {}", tool.name, finding.message);
            found.push(finding);
        }
    }
    found.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    found
}

fn check_text(document: &Document, is_collection: bool) -> Vec<Diagnostic> {
    RULES
        .iter()
        .filter(|(.., needs)| *needs == AnyProse || !is_collection)
        .flat_map(|(_, check, _)| check(document))
        .collect()
}
