use super::Context;
use super::no_signal::{Evidence, is_exempt};
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::{Entry, Section};
use crate::text::{self, regex};
use crate::trace;
use crate::tree::Limit;

pub const RULE: Rule = Rule {
    name: "weak-signal",
    default: Severity::Warning,
    fires_when: "The signal names a trace without its turns or with turns that the stored trace lacks, or a figure that is no delta.",
    reason: "A reader should not have to search a whole conversation, or guess whether 72% is good.",
    example: "`**Triggering signal.** The pass rate is 72%.`",
    fix: "add the turns (\"turns 4–9\"), or give the figure before and after (\"81% → 72%\")",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let head = &entry.head;
    let Some(signal) = entry
        .body
        .get(Section::Signal)
        .filter(|_| !is_exempt(head.kind, head.status))
    else {
        return Vec::new();
    };
    if let Some(message) = missing_turn(context, entry, signal) {
        return vec![
            context
                .at_section(&RULE, entry, Section::Signal, message)
                .hint("`hcl trace show NAME` numbers the turns"),
        ];
    }
    let evidence = Evidence::of(signal, &head.fields.trace_refs);
    let turns = regex!(r"(?i-u)\b(?:turns?|steps?) *#?[0-9]").is_match(signal);
    let delta = regex!(
        r"(?x) [0-9].*(?:→|⇒|->|=>|(?i-u:\b(?:to|vs|versus|was|from|against|now|instead\ of)\b)).*[0-9]
        | (?:^|[\ (])[+−-][0-9] | (?i-u:\b(?:up|down|by|fell|rose|dropped|grew)\ [0-9]) | [0-9](?:x|×)"
    );
    let message = match evidence {
        _ if turns || delta.is_match(signal) => return Vec::new(),
        Evidence { trace: true, .. } => "the signal names a trace but not its turns",
        Evidence {
            figure: true,
            reference: false,
            ..
        } => "the signal has a figure but nothing to compare it with",
        _ => return Vec::new(),
    };
    vec![context.at_section(&RULE, entry, Section::Signal, message)]
}

/// A cited turn that none of the entry's traces has. Nothing can be said where one of them has no turns to count.
fn missing_turn(context: &Context, entry: &Entry, signal: &str) -> Option<String> {
    let mentions = regex!(
        r"(?i)(?:^|[ (])turns? *#?([0-9]+(?:(?: ?[-–—] ?|, | to | and |, and )[0-9]+(?-u:\b))*)([ /%]?[a-z0-9%]?)"
    );
    let lists = mentions
        .captures_iter(signal)
        .map(|found| found.extract::<2>().1);
    // In "turn 4, 12 retries" the last number is no turn.
    let lists = lists.map(|[list, next]| {
        list.rsplit_once(", ")
            .filter(|_| next.len() > 1)
            .map_or(list, |(turns, _)| turns)
    });
    let cited: Vec<usize> = lists
        .flat_map(|list| list.split(|c: char| !c.is_ascii_digit()))
        .filter_map(|turn| turn.parse().ok())
        .collect();
    let span = |name: &String| {
        let bytes = context
            .tree
            .read(&context.layout.trace(name)?, Limit::EVIDENCE)
            .ok()??;
        trace::read(&text::decode_lossy(&bytes)).ok()??.span()
    };
    let names = Some(&entry.head.fields.trace_refs)
        .filter(|names| !names.is_empty() && !cited.is_empty())?;
    let spans = names.iter().map(span).collect::<Option<Vec<_>>>()?;
    let turn = cited
        .into_iter()
        .find(|turn| !spans.iter().any(|span| span.contains(*turn)))?;
    Some(format!(
        "the signal cites turn {turn}, and {} has {}",
        names[0], spans[0]
    ))
}
