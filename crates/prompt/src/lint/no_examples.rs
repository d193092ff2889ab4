use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::regex;

use super::Document;

pub const RULE: Rule = Rule {
    name: "no-examples",
    default: Severity::Warning,
    fires_when: "A prompt of 800 words or more has no worked example, and less than one \"for example\", \"e.g.\", \"such as\" or code span in 1,000 words.",
    reason: "Three to five examples steer a model better than more description.",
    example: "Two pages on tone, and no sample answer.",
    fix: "add a few varied examples, each between `<example>` tags",
};

const LONG: usize = 800;
const WORDS_PER_ASIDE: usize = 1000;

pub fn check(document: &Document) -> Vec<Diagnostic> {
    let example = regex!(
        r"(?i)<[a-z_-]*example|examples?(?: [0-9]+)?\W*(?::|$)|^\W*(?:good|bad|user|q)\W*:|^\s*(?:```|~~~)"
    );
    let has_example = document.lines.iter().any(|line| {
        example.is_match(line.text)
            || line
                .heading
                .is_some_and(|heading| heading.to_lowercase().contains("example"))
    });
    let words = document.words();
    let in_passing = regex!(r"(?i-u:for example|for instance|such as|e\.g\.)|`[^`]+`");
    let lines = document.lines.iter();
    let asides: usize = lines
        .map(|line| in_passing.find_iter(line.text).count())
        .sum();
    let has_example = has_example || asides * WORDS_PER_ASIDE >= words;
    if words < LONG || has_example {
        return Vec::new();
    }
    let message = format!("the prompt has {words} words and no example");
    vec![document.lines[0].report(&RULE, message)]
}
