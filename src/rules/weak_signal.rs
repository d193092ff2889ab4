use super::Context;
use super::no_signal::{Evidence, is_exempt};
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::{Entry, Section};
use crate::text::regex;
use crate::trace::{self, Turns};
use crate::tree::Limit;

pub const RULE: Rule = Rule {
    name: "weak-signal",
    default: Severity::Warning,
    fires_when: "The signal names a trace without its turns or with turns that the stored trace \
        lacks, or a figure that is no delta.",
    reason: "A reader should not have to search a whole conversation, or guess whether 72% is \
        good.",
    example: "`**Triggering signal.** The pass rate is 72%.`",
    fix: "add the turns (\"turns 4–9\"), or give the figure before and after (\"81% → 72%\")",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let head = &entry.head;
    if is_exempt(head.kind, head.status) {
        return Vec::new();
    }
    let Some(signal) = entry.body.get(Section::Signal) else {
        return Vec::new();
    };
    if let Some(message) = missing_turn(context, entry, signal) {
        let found = context.at_section(&RULE, entry, Section::Signal, message);
        let found = found.hint("`hcl trace show NAME` numbers the turns");
        return vec![context.by_editing(entry, found)];
    }
    if names_turns(signal) || has_delta(signal) {
        return Vec::new();
    }
    let evidence = Evidence::of(signal, &head.fields.trace_refs);
    let message = if evidence.trace {
        "the signal names a trace but not its turns"
    } else if evidence.figure && !evidence.reference {
        "the signal has a figure but nothing to compare it with"
    } else {
        return Vec::new();
    };
    let found = context.at_section(&RULE, entry, Section::Signal, message);
    vec![context.by_editing(entry, found)]
}

fn names_turns(signal: &str) -> bool {
    regex!(r"(?i-u)\b(?:turns?|steps?) *#?[0-9]").is_match(signal)
}

/// Two figures that are compared, or one that is itself a change: "+3", "fell 9", "2x".
fn has_delta(signal: &str) -> bool {
    let delta = regex!(
        r"(?x) [0-9].*(?:→|⇒|->|=>|(?i-u:\b(?:to|vs|versus|was|from|against|now|instead\ of)\b)).*[0-9]
        | (?:^|[\ (])[+−-][0-9] | (?i-u:\b(?:up|down|by|fell|rose|dropped|grew)\ [0-9]) | [0-9](?:x|×)"
    );
    delta.is_match(signal)
}

/// The message for a cited turn that none of the entry's traces has. Nothing can be said where one
/// of them has no turns to count.
fn missing_turn(context: &Context, entry: &Entry, signal: &str) -> Option<String> {
    let names = &entry.head.fields.trace_refs;
    let cited = cited_turns(signal);
    if names.is_empty() || cited.is_empty() {
        return None;
    }
    let mut spans = Vec::new();
    for name in names {
        spans.push(stored_turns(context, name)?);
    }
    let turn = cited
        .into_iter()
        .find(|turn| !spans.iter().any(|span| span.contains(*turn)))?;
    Some(format!(
        "the signal cites turn {turn}, and {} has {}",
        names[0], spans[0]
    ))
}

/// The numbers in phrases such as "turn 4", "turns 4–9" and "turns 2, 5 and 7".
fn cited_turns(signal: &str) -> Vec<usize> {
    let mentions = regex!(
        r"(?i)(?:^|[ (])turns? *#?([0-9]+(?:(?: ?[-–—] ?|, | to | and |, and )[0-9]+(?-u:\b))*)([ /%]?[a-z0-9%]?)"
    );
    let mut cited = Vec::new();
    for mention in mentions.captures_iter(signal) {
        let (_, [mut list, following]) = mention.extract();
        // In "turn 4, 12 retries" the last number is no turn.
        if following.len() > 1
            && let Some((turns, _)) = list.rsplit_once(", ")
        {
            list = turns;
        }
        let numbers = list.split(|c: char| !c.is_ascii_digit());
        cited.extend(numbers.filter_map(|number| number.parse::<usize>().ok()));
    }
    cited
}

fn stored_turns(context: &Context, name: &str) -> Option<Turns> {
    let path = context.layout.trace(name)?;
    let bytes = context.tree.read(&path, Limit::EVIDENCE).ok()??;
    let trace = trace::read(&bytes).ok()??.pop()?;
    trace.span()
}
