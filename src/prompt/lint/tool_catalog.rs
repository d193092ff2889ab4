use super::Document;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::text::regex;

pub const RULE: Rule = Rule {
    name: "tool-catalog",
    default: Severity::Warning,
    fires_when: "A prompt has a run of 12 or more `name: description` lines for tools.",
    reason: "The API already sends each tool's schema and description. A second copy costs tokens on every call, \
        and drifts from the first.",
    example: "`- list_orders: Lists the orders.`, and forty more lines like it.",
    fix: "move each description into its tool's schema, and keep only the rules for choosing between tools",
};

const SHORTEST: usize = 12;
/// How many other lines, such as a heading and its rules, may stand between two items.
const GAP: usize = 4;

pub fn check(document: &Document) -> Vec<Diagnostic> {
    let item = regex!(
        r"^\s*(?:[-*•|]|[0-9]+[.)])?\s*[*`]*([A-Za-z][A-Za-z0-9_.-]*)(\([^)]*\))?[*`]*\s*(?:[:|–—]|--?\s|->|→)[*]*\s*\S+\s+\S"
    );
    let mut items: Vec<(usize, usize, &str, bool)> = Vec::new();
    let worded = document.lines.iter().enumerate().filter(|(_, line)| {
        line.instruction.contains(char::is_alphanumeric) || line.instruction.contains('…')
    });
    for (position, (index, line)) in worded.enumerate() {
        let parts = item
            .captures(line.text)
            .and_then(|parts| Some((parts.get(1)?.as_str(), parts.get(2).is_some())));
        items.extend(parts.map(|(name, has_arguments)| (position, index, name, has_arguments)));
    }
    let mut found = Vec::new();
    for run in items.chunk_by(|a, b| b.0 - a.0 <= GAP + 1) {
        let start = run[0].1;
        let announced = document.lines[start.saturating_sub(6)..start]
            .iter()
            .any(|line| regex!(r"(?i-u)tools|functions").is_match(line.text));
        let verb = regex!(
            r"(?:^|[_.-])(?:get|list|create|update|delete|search|read|write|send|run|set|add|remove|fetch|query|find|check|tool)(?:[_A-Z-]|$)"
        );
        let is_identifier = |name: &str| {
            regex!(r"[_.]|^[a-z]+[A-Z]").is_match(name) && name.contains(char::is_lowercase)
        };
        let mut names: Vec<_> = run
            .iter()
            .filter(|item| {
                item.3
                    || is_identifier(item.2)
                    || (announced && !item.2.starts_with(char::is_uppercase))
            })
            .collect();
        let first = names.first().map_or(start, |item| item.1);
        names.sort_by_key(|item| item.2);
        names.dedup_by_key(|item| item.2);
        // A list of columns or settings has the same shape.
        let acting = names
            .iter()
            .filter(|item| item.3 || verb.is_match(item.2))
            .count();
        if names.len() >= SHORTEST && (announced || 2 * acting >= names.len()) {
            found.push(
                document.lines[first]
                    .report(&RULE, format!("a catalog describes {} tools", names.len())),
            );
        }
    }
    found
}
