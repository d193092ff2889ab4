use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::{count, regex};

use super::Document;
use super::document::is_rule_line;

pub const RULE: Rule = Rule {
    name: "divider",
    default: Severity::Warning,
    fires_when: "Sections are set off by lines such as `═════` or `=====`. Markdown's `---`, a conflict's `=======` and underlined headings \
        do not count.",
    reason: "A row of symbols is for human eyes. A tag tells the model what a section is, and where it ends.",
    example: "`══════════ RULES ══════════`",
    fix: "put each section between tags, such as `<rules>` and `</rules>`, or under a heading",
};

pub fn check(document: &Document) -> Vec<Diagnostic> {
    let lines = &document.lines;
    let shows_conflict = lines.iter().any(|line| line.text.contains("<<<<<<<"));
    let is_divider = |index: &usize| {
        let text = lines[*index].instruction.trim();
        let above = |rows| {
            index
                .checked_sub(rows)
                .map_or("", |above: usize| lines[above].text.trim())
        };
        let underlines = text.starts_with(['=', '-'])
            && above(1).contains(char::is_alphanumeric)
            && above(2).is_empty()
            && text.len() <= above(1).len() + 8;
        let framed =
            regex!(r"^(?:={3,}|[─━═]{3,}|[-*#~]{5,})[^=|]+(?:={3,}|[─━═]{3,}|[-*#~]{5,})$")
                .is_match(text);
        // Seven of them stand in the middle of a conflict, and of a search and its replacement.
        let is_syntax = (shows_conflict && text == "=======") || text.chars().count() < 5;
        let is_drawing = regex!("[┌-╋╒-╰]").is_match(text);
        framed || (is_rule_line(text) && !is_drawing && !is_syntax && !underlines)
    };
    let dividers: Vec<_> = (0..lines.len()).filter(is_divider).collect();
    Vec::from_iter(dividers.first().map(|first| {
        lines[*first].report(
            &RULE,
            format!("the prompt has {}", count(dividers.len(), "divider")),
        )
    }))
}
