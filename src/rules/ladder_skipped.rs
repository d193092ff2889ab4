use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::{Entry, Kind, Section};
use crate::method::Layer;
use crate::text::regex;

pub const RULE: Rule = Rule {
    name: "ladder-skipped",
    default: Severity::Warning,
    fires_when: "A change to the system prompt has reasoning that rules out no earlier layer.",
    reason: "A prompt rule is advice, and the last resort. A check, a hook, a schema or a skill \
        usually holds the fix better.",
    example: "The hypotheses are two wordings of the same new rule.",
    fix: "say why verification, a hook, the tool's schema or description, a skill or a subagent \
        cannot hold the fix",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    if entry.head.kind != Kind::Change || entry.head.layer() != Some(Layer::Prompt) {
        return Vec::new();
    }
    let message = "the reasoning rules out no layer above the prompt";
    context.wording(&RULE, entry, Section::Reasoning, message, |reasoning| {
        !names_earlier_layer(reasoning)
    })
}

fn names_earlier_layer(reasoning: &str) -> bool {
    let layers = regex!(
        r"(?i-u)\b(?:verif|validat|hook|schema|description|skill|sub[ -]?agent|ladder|layers? [1-6])"
    );
    layers.is_match(reasoning)
}
