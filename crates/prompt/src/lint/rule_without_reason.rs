use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::regex;

use super::Document;
use super::document::tag;

pub const RULE: Rule = Rule {
    name: "rule-without-reason",
    default: Severity::Warning,
    fires_when: "A `<rule>` has no `<reason>` inside it or right after it, and no word such as \"because\".",
    reason: "With the reason, a model can tell where the rule applies in cases that nobody listed.",
    example: "`<rule>Use no tables.</rule>`",
    fix: "add `<reason>…</reason>`, such as \"the answer is read aloud\"",
};

pub fn check(document: &Document) -> Vec<Diagnostic> {
    let lines = &document.lines;
    let opens_rule = |index: &usize| {
        !lines[*index].instruction.is_empty()
            && matches!(tag(lines[*index].text), Some((false, "rule", _)))
    };
    let starts: Vec<_> = (0..lines.len())
        .filter(opens_rule)
        .chain([lines.len()])
        .collect();
    let lacks_reason = |span: &&[usize]| {
        let text = lines[span[0]..span[1]]
            .iter()
            .map(|line| line.text)
            .collect::<Vec<_>>()
            .join("\n");
        let (inside, after) = text.split_once("</rule>").unwrap_or((&text, ""));
        let reason =
            regex!(r"(?i-u)<reason| reason=|\b(?:because|since|so that|otherwise)\b|, so\b");
        !reason.is_match(inside) && !after.trim_start().starts_with("<reason")
    };
    starts
        .windows(2)
        .filter(lacks_reason)
        .map(|span| lines[span[0]].report(&RULE, "this rule has no reason"))
        .collect()
}
