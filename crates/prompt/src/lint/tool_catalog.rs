use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::regex;

use super::Document;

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

/// A line of the form `name: description`.
struct Item<'a> {
    /// Among the lines that have words.
    position: usize,
    /// Among all lines.
    index: usize,
    name: &'a str,
}

fn items<'a>(document: &Document<'a>) -> Vec<Item<'a>> {
    let item = regex!(
        r"^\s*(?:[-*•|]|[0-9]+[.)])?\s*[*`]*([A-Za-z][A-Za-z0-9_.-]*)(?:\([^)]*\))?[*`]*\s*(?:[:|–—]|--?\s|->|→)[*]*\s*\S+\s+\S"
    );
    let file = regex!(r"\.(?:md|txt|json|toml|ya?ml|lock|py|[jt]sx?|rs|go|sh)$");
    let mut items = Vec::new();
    let worded = document.lines.iter().enumerate().filter(|(_, line)| {
        line.instruction.contains(char::is_alphanumeric) || line.instruction.contains('…')
    });
    for (position, (index, line)) in worded.enumerate() {
        if let Some(parts) = item.captures(line.text)
            && let Some(name) = parts.get(1)
            && !file.is_match(name.as_str())
        {
            items.push(Item {
                position,
                index,
                name: name.as_str(),
            });
        }
    }
    items
}

pub fn check(document: &Document) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for run in items(document).chunk_by(|a, b| b.position - a.position <= GAP + 1) {
        let start = run[0].index;
        let announced = document.lines[start.saturating_sub(6)..start]
            .iter()
            .any(|line| regex!(r"(?i-u)\btools\b|_tools").is_match(line.text));
        let verb = regex!(
            r"(?:^|[_.-])(?:get|list|create|update|delete|search|read|write|send|run|set|add|remove|fetch|query|find|check|tool)(?:[_A-Z-]|$)"
        );
        let is_identifier = |name: &str| {
            regex!(r"[_.]|^[a-z]+[A-Z]").is_match(name) && name.contains(char::is_lowercase)
        };
        let mut names: Vec<_> = run
            .iter()
            .filter(|item| {
                is_identifier(item.name)
                    || (announced && !item.name.starts_with(char::is_uppercase))
            })
            .collect();
        let first = names.first().map_or(start, |item| item.index);
        names.sort_by_key(|item| item.name);
        names.dedup_by_key(|item| item.name);
        // A list of columns or settings has the same shape.
        let acting = names.iter().filter(|item| verb.is_match(item.name)).count();
        if names.len() >= SHORTEST && (announced || 2 * acting >= names.len()) {
            found.push(
                document.lines[first]
                    .report(&RULE, format!("a catalog describes {} tools", names.len())),
            );
        }
    }
    found
}
