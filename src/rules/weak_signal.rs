use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::regex;
use hcl_base::tree::Limit;
use hcl_evidence::trace::{self, Turns};

use super::Context;
use super::no_signal::{accepts, has_reference, is_exempt, rests_on_feeling};
use crate::entry::{Entry, Section};

pub const RULE: Rule = Rule {
    name: "weak-signal",
    default: Severity::Warning,
    fires_when: "A fix's only signal is a trace without its turns, the signal cites a turn that \
        the stored trace lacks, or a longer signal names a feeling and nothing to look up.",
    reason: "A reader should not have to search a whole conversation.",
    example: "`**Triggering signal.** See conv-7d21.txt.`",
    fix: "add the turns (\"turns 4–9\")",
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
    if accepts(signal) && rests_on_feeling(signal) {
        let message = "the signal names a feeling, and may give nothing to look up";
        let found = context.at_section(&RULE, entry, Section::Signal, message);
        let found = found.hint("add a trace, an issue or a figure, if there is one");
        return vec![context.by_editing(entry, found)];
    }
    let has_turns = !head.fields.cited_turns.is_empty() || names_turns(signal);
    if head.fields.planned || has_turns || !is_only_trace(signal, &head.fields.trace_refs) {
        return Vec::new();
    }
    let message = "the signal names a trace but not its turns";
    let found = context.at_section(&RULE, entry, Section::Signal, message);
    vec![context.by_editing(entry, found)]
}

/// Whether the signal points to a trace, and to nothing else.
fn is_only_trace(signal: &str, trace_refs: &[String]) -> bool {
    let file_or_id = regex!(
        r"(?-u)(?:^|[ `(])[\w./-]+\.(?:txt|jsonl|traj)\b`?|\b(?:conv|trace|session)[-_ ][\w-]*[0-9][\w.-]*"
    );
    let mut rest = file_or_id.replace_all(signal, "").into_owned();
    let stored = trace_refs.iter().filter(|name| !name.contains("://"));
    for name in stored.flat_map(|name| trace::name::forms(name)) {
        rest = rest.replace(&name, "");
    }
    // Where the entry lists a trace, a word such as "the session" is enough to point to it.
    if !trace_refs.is_empty() {
        let word = regex!(r"(?i-u)\b(?:trace|turn|transcript|conversation|session)s?\b");
        rest = word.replace_all(&rest, "").into_owned();
    }
    rest != signal && !has_reference(&rest)
}

fn names_turns(signal: &str) -> bool {
    regex!(r"(?i-u)\b(?:turns?|steps?) *#?[0-9]").is_match(signal)
}

/// The message for a cited turn that none of the entry's traces has. Nothing can be said where one
/// of them has no turns to count.
fn missing_turn(context: &Context, entry: &Entry, signal: &str) -> Option<String> {
    let names = &entry.head.fields.trace_refs;
    if names.is_empty() {
        return None;
    }
    let cited = cited_turns(signal);
    if cited.is_empty() {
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
