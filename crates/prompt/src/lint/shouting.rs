use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::regex;

use super::Document;

pub const RULE: Rule = Rule {
    name: "shouting",
    default: Severity::Warning,
    fires_when: "A prompt uses words such as MUST, NEVER, NOT, ONLY, CRITICAL and \
        \"non-negotiable\" five times or more, and they make up at least one word in 100. Twenty \
        of them are too many in a prompt of any length.",
    reason: "Current models overreact to emphasis, and apply the rule where it does not belong. Where everything \
        is critical, nothing is.",
    example: "`CRITICAL: You MUST ALWAYS check the schema.`",
    fix: "say it calmly and give the reason; a rule that must always hold belongs in a hook",
};

pub fn check(document: &Document) -> Vec<Diagnostic> {
    // By itself, CRITICAL is mostly a value on a scale of severities.
    let emphasis = regex!(
        r"(?-u)\b(?:MUST|NEVER|ALWAYS|IMPORTANT|MANDATORY|FORBIDDEN|ABSOLUTELY|STRICTLY|DO NOT|DON'T|NOT(?: NULL| IN| EXISTS| LIKE)?|ONLY|(?i:non-negotiable))\b|\bCRITICAL(?:\**[:!]| (?:RULES?|REQUIREMENTS?)\b)"
    );
    let is_sql = |words: &str| words.starts_with("NOT ");
    let mut shouts = document.lines.iter().flat_map(|line| {
        let found = emphasis.find_iter(&line.instruction);
        found
            .filter(|words| !is_sql(words.as_str()))
            .map(move |_| line)
    });
    let Some(first) = shouts.next() else {
        return Vec::new();
    };
    let count = 1 + shouts.count();
    let fires = count >= 20 || (count >= 5 && count * 100 >= document.words());
    if !fires {
        return Vec::new();
    }
    vec![first.report(&RULE, format!("the prompt shouts {count} times"))]
}
