//! The before and after text that an entry quotes under Change made.

use crate::markdown::{self, Fences};
use crate::text;

/// Stands between passages of one snippet that are apart in their file.
pub const GAP: &str = "\n[…]\n";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

#[derive(Debug)]
pub struct Snippet {
    pub side: Side,
    /// The file that its caption names, without the line number.
    pub place: Option<String>,
    pub text: String,
}

pub fn render(place: &str, before: &str, after: &str) -> String {
    let place = markdown::code(place);
    format!(
        "Before, {place}:\n\n{}\n\nAfter, {place}:\n\n{}",
        markdown::fenced(before),
        markdown::fenced(after)
    )
}

const SIZE: &str = "Rendered size of ";

/// The line below snippets that were taken from a rendered prompt, and not from a file as it is.
pub fn size(prompt: &str, growth: &str) -> String {
    format!("{SIZE}{}: {growth}.", markdown::code(prompt))
}

pub fn has_size(change: &str) -> bool {
    markdown::prose(change).any(|(_, line)| line.starts_with(SIZE))
}

/// Change made as its author's words, and the snippets that `hcl new` put below them.
pub fn split(change: &str) -> (&str, &str) {
    let start = markdown::prose_at(change)
        .find(|(_, line)| line.starts_with("Before, `") && line.ends_with("`:"));
    let (words, snippets) = change.split_at(start.map_or(change.len(), |(offset, _)| offset));
    (words.trim_end(), snippets)
}

/// The fenced blocks whose caption says "before" or "after", and the two sides of each `diff` block.
pub fn read(change: &str) -> Vec<Snippet> {
    let (mut snippets, mut caption, mut lines) = (Vec::new(), "", change.lines());
    while let Some(line) = lines.next() {
        let mut fences = Fences::default();
        if !fences.is_code(line) {
            caption = if line.trim().is_empty() {
                caption
            } else {
                line
            };
            continue;
        }
        let content: Vec<_> = lines
            .by_ref()
            .take_while(|line| fences.is_code(line) && fences.is_open())
            .collect();
        let place = text::regex!(r"`([^`]+?)(?::[0-9]+)?`")
            .captures(caption)
            .map(|parts| parts[1].to_owned());
        let mut add = |side, lines: Vec<&str>| {
            snippets.push(Snippet {
                side,
                place: place.clone(),
                text: lines.join("\n"),
            })
        };
        if markdown::fence(line).is_some_and(|(_, _, info)| info.trim() == "diff") {
            for (side, sign, header) in [(Side::Before, '-', "--- "), (Side::After, '+', "+++ ")] {
                add(
                    side,
                    content
                        .iter()
                        .filter(|line| !line.starts_with(header))
                        .filter_map(|line| line.strip_prefix(sign))
                        .collect(),
                );
            }
        } else if let Some(word) = text::regex!(r"(?i-u)\b(?:before|after)\b").find(caption) {
            add(
                if word.as_str().eq_ignore_ascii_case("before") {
                    Side::Before
                } else {
                    Side::After
                },
                content,
            );
        }
        caption = "";
    }
    snippets
}
