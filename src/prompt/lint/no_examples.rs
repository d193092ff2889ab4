use super::Document;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::text::regex;

pub const RULE: Rule = Rule {
    name: "no-examples",
    default: Severity::Warning,
    fires_when: "A prompt of 800 words or more has no example.",
    reason: "Three to five examples steer a model better than more description.",
    example: "Two pages on tone, and no sample answer.",
    fix: "add a few varied examples, each between `<example>` tags",
};

const LONG: usize = 800;

pub fn check(document: &Document) -> Vec<Diagnostic> {
    let example = regex!(
        r"(?i)<[a-z_-]*example|for example|for instance|e\.g\.|examples?(?: [0-9]+)?\W*(?::|$)|^\W*(?:good|bad|user|q)\W*:|^\s*(?:```|~~~)"
    );
    let has_example = document.lines.iter().any(|line| {
        example.is_match(line.text)
            || line
                .heading
                .is_some_and(|heading| heading.to_lowercase().contains("example"))
    });
    let words = document.words();
    let first = document
        .lines
        .first()
        .filter(|_| words >= LONG && !has_example);
    Vec::from_iter(first.map(|line| {
        line.report(
            &RULE,
            format!("the prompt has {words} words and no example"),
        )
    }))
}
