//! Broken structure: the model sees something other than the author meant.

use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::regex;

use super::Document;
use super::document::{PromptLine, tag};

pub const UNBALANCED_TAG: Rule = Rule {
    name: "unbalanced-tag",
    default: Severity::Error,
    fires_when: "A tag that starts a line is never closed, or closes nothing. One inside code, an example, a quotation or a here-document does not count, \
        nor does an indented one that has no partner anywhere. In a prompt that closes no tag at all it may be a placeholder, and only warns.",
    reason: "All that follows an open tag reads as part of its section.",
    example: "`<rules>` with no `</rules>`.",
    fix: "close the tag; to mention one, put it in backticks",
};

pub const MISSING_INCLUDE: Rule = Rule {
    name: "missing-include",
    default: Severity::Error,
    fires_when: "An `@include` names a file that is missing, unreadable or outside the repository.",
    reason: "The model gets a comment in place of the rules.",
    example: "`@include anatomy/securty.md`",
    fix: "give the path from the root file's folder",
};

pub const NESTED_INCLUDE: Rule = Rule {
    name: "nested-include",
    default: Severity::Error,
    fires_when: "An included file has an `@include` of its own.",
    reason: "Includes go one level deep, so the model sees the line and not the file.",
    example: "`@include more.md` inside `anatomy/security.md`.",
    fix: "move the line to the root file",
};

pub const UNKNOWN_TEXT: Rule = Rule {
    name: "unknown-text",
    default: Severity::Warning,
    fires_when: "A part of the prompt is not known without running the code, or a capture leaves it out.",
    reason: "No rule and no diff sees that part, so a clean result says nothing of it.",
    example: "`SYSTEM = \"Be brief.\" + load_rules()`",
    fix: "have your agent save the request that it sends, and use that file as the source",
};

pub fn check(document: &Document) -> Vec<Diagnostic> {
    const VOID: [&str; 6] = ["br", "hr", "img", "input", "meta", "link"];
    let lines = || {
        document
            .lines
            .iter()
            .filter(|line| !line.is_code && !line.is_sample)
    };
    // Each open tag with its line, if it is structure. One in mid-line may be only a mention.
    let mut open: Vec<(String, Option<&PromptLine>)> = Vec::new();
    let mut found = Vec::new();
    let closed: std::collections::HashSet<_> = lines()
        .flat_map(|line| {
            line.text
                .split("</")
                .skip(1)
                .filter_map(|rest| rest.split('>').next())
        })
        .collect();
    let unclosed = |(name, line): (String, Option<&PromptLine>)| {
        let line = line?;
        // A fence inside a fence ends it early, and then what is prose passes for code.
        let closing = format!("</{name}>");
        let closes_in_code = |line: &PromptLine| line.is_code && line.text == closing;
        if !closed.contains(name.as_str()) && document.lines.iter().any(closes_in_code) {
            return None;
        }
        let mut found = line.report(&UNBALANCED_TAG, format!("`<{name}>` is never closed"));
        if closed.is_empty() {
            found.severity = Severity::Warning;
        }
        Some(found)
    };
    for line in lines() {
        let text = regex!(r"`[^`]*`").replace_all(line.text, "…");
        for parts in regex!(r"<(/?)([A-Za-z_][A-Za-z0-9_:.-]*)(?:[\s=][^<>]*[^<>/]|=[^<>])?\s*>")
            .captures_iter(&text)
            .filter(|parts| !VOID.contains(&&parts[2]))
        {
            let name = &parts[2];
            let leading =
                tag(&text).filter(|_| text[..parts.get_match().start()].trim().is_empty());
            if parts[1].is_empty() {
                // Indented or with words after it, it may be a placeholder, or a sentence's subject.
                let is_structure = leading.is_some_and(|(.., rest)| {
                    let is_alone = rest.trim().is_empty();
                    if closed.contains(name) {
                        is_alone || !rest.starts_with(' ')
                    } else {
                        is_alone && text.starts_with('<')
                    }
                });
                open.push((name.to_owned(), is_structure.then_some(line)));
                continue;
            }
            let nearest = |structure: bool| {
                open.iter().rposition(|(other, line)| {
                    (other == name || (leading.is_none() && other.eq_ignore_ascii_case(name)))
                        && (!structure || line.is_some())
                })
            };
            match nearest(leading.is_some()).or_else(|| nearest(false)) {
                Some(position) if open[position].1.is_some() => {
                    found.extend(open.drain(position..).skip(1).filter_map(unclosed))
                }
                Some(position) => drop(open.remove(position)),
                None if leading.is_some() && text.starts_with('<') => {
                    // A misspelt closing tag is one problem, not two.
                    let meant = open.pop_if(|(other, line)| {
                        line.is_some()
                            && strsim::osa_distance(other, name) <= 2
                            && !closed.contains(other.as_str())
                    });
                    let message = meant
                        .map_or(format!("`</{name}>` closes nothing"), |(meant, _)| {
                            format!("`</{name}>` does not match `<{meant}>`")
                        });
                    found.push(line.report(&UNBALANCED_TAG, message));
                }
                None => {}
            }
        }
    }
    found.extend(open.into_iter().filter_map(unclosed));
    found
}
