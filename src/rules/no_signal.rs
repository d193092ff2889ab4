use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::{Entry, Kind, Section, Status};
use crate::text::regex;

pub const RULE: Rule = Rule {
    name: "no-signal",
    default: Severity::Error,
    fires_when: "Triggering signal names no trace, link, issue, quoted command or figure, and the \
        entry is not an observation under investigation.",
    reason: "Without a signal nobody can reproduce the failure, or tell whether the change helped.",
    example: "`**Triggering signal.** It felt wrong.`",
    fix: "name a trace and its turns, a metric before and after, a link, an issue or a `command`; \
        until you have one, use `--kind observation`",
};

/// What a signal points to.
pub struct Evidence {
    pub trace: bool,
    /// A link, an issue, a command, a test or an id.
    pub reference: bool,
    pub figure: bool,
}

impl Evidence {
    pub fn of(signal: &str, trace_refs: &[String]) -> Self {
        // A day and a model's name hold digits, and are no figure.
        let days_and_models = regex!(
            r"(?i-u)\b[0-9]{4}-[0-9]{2}-[0-9]{2}\b|\b(?:gpt|claude|opus|sonnet|haiku|gemini|llama)[- ][0-9.]+"
        );
        let rest = days_and_models.replace_all(signal, "");
        Self {
            trace: names_trace(signal, trace_refs),
            reference: has_reference(&rest) || has_command(&rest),
            figure: has_figure(&rest),
        }
    }

    pub fn is_any(&self) -> bool {
        self.trace || self.reference || self.figure
    }
}

fn names_trace(signal: &str, trace_refs: &[String]) -> bool {
    // Where the entry lists a trace, a word such as "the session" is enough to point to it.
    if !trace_refs.is_empty()
        && regex!(r"(?i-u)trace|turn|transcript|conversation|session").is_match(signal)
    {
        return true;
    }
    let mut stored = trace_refs.iter().filter(|name| !name.contains("://"));
    if stored.any(|name| signal.contains(name.as_str())) {
        return true;
    }
    let file_or_id = regex!(
        r"(?-u)(?:^|[ `(])[\w./-]+\.(?:txt|jsonl|traj)\b|\b(?:conv|trace|session)[-_ ][\w-]*[0-9]"
    );
    file_or_id.is_match(signal)
}

/// A link, an issue, a test, a file or a hash.
fn has_reference(signal: &str) -> bool {
    let reference = regex!(
        r"(?x-u) [a-z]+://[!-~] | [\#!][0-9]+ | \b[A-Z]{2,}-[0-9]+ | (?i:issue|ticket|incident|pr)\ [0-9]+ | \w::\w
        | \w\.(?:json|xml|log|eval|csv|py|ts)\b | \b[a-z_-]*[0-9][0-9a-f]{6,}\b"
    );
    reference.is_match(signal)
}

/// A code span, a line after `$`, or quoted words with a flag or a path among them.
fn has_command(signal: &str) -> bool {
    let command = regex!(
        r#"`[^`]*[^`\s][^`]*`|(?m)^\s*\$ \S|["'“][a-z][a-z./]* [^"'”]*(?:-{1,2}[a-z]|[a-z]/[a-z])"#
    );
    command.is_match(signal)
}

/// A number that is not part of a name.
fn has_figure(signal: &str) -> bool {
    regex!(r"(?:^|[^A-Za-z0-9_.-]|[^A-Za-z0-9][-.])[0-9]").is_match(signal)
}

pub fn is_exempt(kind: Kind, status: Status) -> bool {
    kind == Kind::Observation && status == Status::Investigating
}

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let head = &entry.head;
    if is_exempt(head.kind, head.status) {
        return Vec::new();
    }
    let message = "the signal names nothing that someone else could look at";
    context.wording(&RULE, entry, Section::Signal, message, |signal| {
        !Evidence::of(signal, &head.fields.trace_refs).is_any()
    })
}
