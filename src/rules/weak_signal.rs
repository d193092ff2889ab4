use super::Context;
use super::no_signal::{Evidence, is_exempt};
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::{Entry, Section};
use crate::text::regex;

pub const RULE: Rule = Rule {
    name: "weak-signal",
    default: Severity::Warning,
    fires_when: "The signal names a trace without its turns, or a figure that is no delta.",
    reason: "A reader should not have to search a whole conversation, or guess whether 72% is good.",
    example: "`**Triggering signal.** The pass rate is 72%.`",
    fix: "add the turns (\"turns 4–9\"), or give the figure before and after (\"81% → 72%\")",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let head = &entry.head;
    let Some(signal) = entry.body.get(Section::Signal).filter(|_| !is_exempt(head.kind, head.status)) else {
        return Vec::new();
    };
    let evidence = Evidence::of(signal, &head.fields.trace_refs);
    let turns = regex!(r"(?i-u)\b(?:turns?|steps?) *#?[0-9]").is_match(signal);
    let delta = regex!(
        r"(?x) [0-9].*(?:→|⇒|->|=>|(?i-u:\b(?:to|vs|versus|was|from|against|now|instead\ of)\b)).*[0-9]
        | (?:^|[\ (])[+−-][0-9] | (?i-u:\b(?:up|down|by|fell|rose|dropped|grew)\ [0-9]) | [0-9](?:x|×)"
    );
    let message = match evidence {
        _ if turns || delta.is_match(signal) => return Vec::new(),
        Evidence { trace: true, .. } => "the signal names a trace but not its turns",
        Evidence { figure: true, reference: false, .. } => "the signal has a figure but nothing to compare it with",
        _ => return Vec::new(),
    };
    vec![context.at_section(&RULE, entry, Section::Signal, message)]
}
