//! A prompt as the rules see it: which lines instruct, and which give it structure.

use hcl_base::diagnostic::{Diagnostic, Rule};
use hcl_base::markdown;
use hcl_base::text::regex;

use crate::Lines;
use crate::lines::Origin;

pub struct Document<'a> {
    pub lines: Vec<PromptLine<'a>>,
}

pub struct PromptLine<'a> {
    pub text: &'a str,
    pub origin: &'a Origin,
    pub is_code: bool,
    /// Inside an example, a quotation of several lines or a here-document.
    pub is_sample: bool,
    /// The words that address the model: without code, quotations and examples.
    pub instruction: String,
    /// The name of the section that it opens, as a heading, a tag, or a title in plain text.
    pub heading: Option<&'a str>,
    /// 1 for an outermost heading or tag.
    level: usize,
}

/// A tag at the start of a line: whether it closes, its name, and the rest of the line.
pub fn tag(line: &str) -> Option<(bool, &str, &str)> {
    let parts =
        regex!(r#"^\s*<(/?)((?:[0-9]+[_.-])?[\p{L}_][\p{L}0-9_:.-]*)(?:\s+[A-Za-z_:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>"'/]+))*\s*>"#)
            .captures(line)?;
    Some((
        !parts[1].is_empty(),
        parts.get(2)?.as_str(),
        &line[parts.get_match().end()..],
    ))
}

pub fn is_rule_line(line: &str) -> bool {
    let line = line.trim();
    line.chars().count() >= 3
        && line.chars().all(|c| {
            matches!(
                c,
                '=' | '-' | '*' | '_' | '~' | '#' | '—' | '\u{2500}'..='\u{259f}'
            )
        })
}

impl<'a> Document<'a> {
    pub fn read(source: &'a Lines) -> Self {
        let text = source.text();
        let frontmatter =
            markdown::frontmatter(&text).map_or(0, |(_, end)| hcl_base::text::line_at(&text, end));
        let neighbour = |index: Option<usize>| {
            index
                .and_then(|index| source.0.get(index))
                .map_or("", |(text, _)| text.as_str())
        };
        let fenced = fenced_lines(source);
        let mut example = None;
        let mut depth = 0usize;
        let mut lines = Vec::new();
        let quoted = super::quotation::inner_lines(source);
        for (index, (text, origin)) in source.0.iter().enumerate() {
            let is_code = index < frontmatter || fenced[index];
            let tag = tag(text).filter(|_| !is_code);
            if let (None, Some((false, name, _))) = (example, tag) {
                example = Some(name).filter(|name| name.to_lowercase().contains("example"));
            }
            let is_example_tag = regex!(r"(?i)<[^<>]*example").is_match(text);
            let is_sample = quoted[index] || (example.is_some() && !is_example_tag);
            let is_quoted = is_code || example.is_some() || text.trim_start().starts_with('>');
            let (heading, level) = match (tag, markdown::heading(text.trim_start())) {
                _ if is_quoted => (None, 0),
                (Some((false, name, rest)), _) if rest.trim().is_empty() => {
                    depth += usize::from(name != "system_prompt");
                    (Some(name), depth)
                }
                (Some((true, ..)), _) => {
                    depth = depth.saturating_sub(1);
                    (None, 0)
                }
                (_, Some((level, heading))) => (Some(heading), depth + level),
                _ => (
                    plain_title(
                        text,
                        neighbour(index.checked_sub(1)),
                        neighbour(Some(index + 1)),
                    ),
                    depth + 2,
                ),
            };
            example.take_if(|name| text.contains(&format!("</{name}>")));
            let quotations = regex!(
                r#"``.*?``|`[^`]*`|"[^"]*"|“[^”]*”|(?:^|[ (])'[^']+'(?:[ ).,;]|$)|<!--.*?-->"#
            );
            let instruction = if is_quoted {
                String::new()
            } else {
                quotations.replace_all(text, " … ").into_owned()
            };
            lines.push(PromptLine {
                text,
                origin,
                is_code,
                is_sample,
                instruction,
                heading,
                level,
            });
        }
        Self { lines }
    }

    pub fn words(&self) -> usize {
        self.lines
            .iter()
            .map(|line| line.instruction.split_whitespace().count())
            .sum()
    }

    /// The text under each heading of the outermost level that has several.
    pub fn sections(&self) -> Vec<(String, String)> {
        let levels: Vec<_> = self
            .lines
            .iter()
            .filter(|line| line.heading.is_some() && line.level > 0)
            .map(|line| line.level)
            .collect();
        let outermost = (1..=6)
            .find(|level| levels.iter().filter(|other| *other <= level).count() > 1)
            .unwrap_or(6);
        let opens = |line: &PromptLine<'a>| {
            line.heading
                .filter(|_| (1..=outermost).contains(&line.level))
        };
        let mut sections: Vec<(String, String)> = Vec::new();
        let lines: Vec<_> = self
            .lines
            .iter()
            .filter(|line| line.text != "</system_prompt>")
            .collect();
        for run in lines.chunk_by(|_, next| opens(next).is_none()) {
            let name = opens(run[0]).unwrap_or("(top)");
            let text = run
                .iter()
                .map(|line| line.text)
                .collect::<Vec<_>>()
                .join("\n");
            match sections.iter_mut().find(|(known, _)| known == name) {
                Some((_, known)) => known.push_str(text.trim_end()),
                None => sections.push((name.to_owned(), text.trim_end().to_owned())),
            }
        }
        sections
    }
}

impl PromptLine<'_> {
    pub fn report(&self, rule: &Rule, message: impl Into<String>) -> Diagnostic {
        rule.at(&self.origin.file, self.origin.line, message)
    }
}

/// For each line, whether it belongs to a code fence. Prompts indent freely, so indentation means
/// nothing here.
fn fenced_lines(source: &Lines) -> Vec<bool> {
    let lines: Vec<_> = source.0.iter().map(|(text, _)| text.trim()).collect();
    let text = lines.join("\n");
    let mut blocks = markdown::code_ranges(&text);
    blocks.retain(|block| regex!("^(?:```|~~~)").is_match(&text[block.clone()]));
    let mut start = 0;
    let is_fenced = |line: &&str| {
        let is_inside = blocks.iter().any(|block| block.contains(&start));
        start += line.len() + 1;
        is_inside
    };
    lines.iter().map(is_fenced).collect()
}

/// A short line that is set off as a title: in capitals, in bold, between rules, underlined, or
/// ending in a colon.
fn plain_title<'a>(line: &'a str, above: &str, below: &str) -> Option<&'a str> {
    let title = line.trim_matches(|c: char| {
        c.is_whitespace() || "*=:#[]".contains(c) || ('\u{2500}'..='\u{259f}').contains(&c)
    });
    let title = if line.trim().starts_with("--") {
        title.trim_matches(['-', ' '])
    } else {
        title
    };
    let most_words = if is_rule_line(above) && is_rule_line(below) {
        16
    } else {
        8
    };
    let is_short = title.contains(char::is_alphabetic)
        && title.split_whitespace().count() <= most_words
        && !title.ends_with(['.', ','])
        && !title.starts_with(['-', '|']);
    let stands_alone = above.trim().is_empty() || is_rule_line(above);
    let in_capitals = !title.split('(').next()?.contains(char::is_lowercase) && title.len() > 3;
    let is_marked = in_capitals
        || is_rule_line(below)
        || (title.len() + 3 < line.trim().len() && !line.trim().ends_with(title))
        || line.trim_end().ends_with(':');
    (is_short && stands_alone && is_marked).then_some(title)
}
