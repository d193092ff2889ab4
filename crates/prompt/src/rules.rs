//! A prompt as its rules: as sentences, which have a history, or as whole lines, which can be cut out.

use std::ops::Range;

use hcl_base::markdown::{self, Fences};
use hcl_base::text::regex;

use super::{Lines, Origin};

#[derive(Debug, Clone)]
pub struct Rule {
    pub text: String,
    pub origin: Origin,
    /// Its positions among the prompt's lines.
    pub lines: Range<usize>,
}

/// Each sentence, however it is wrapped. One also ends with its list item, its row of a table or its
/// line of code, and with a line that lacks only its full stop.
pub fn sentences(lines: &Lines) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    let mut fences = Fences::default();
    let mut is_open = false;
    for (position, (line, origin)) in lines.0.iter().enumerate().skip(settings(lines)) {
        let stands_alone = fences.is_code(line) || line.trim_start().starts_with('|');
        let is_placeholder = only_imports(line) || is_slot(line.trim());
        if is_separator(line) || markdown::fence(line).is_some() || is_placeholder {
            is_open = false;
            continue;
        }
        if is_open {
            let (above, origin_above) = &lines.0[position - 1];
            let is_next_line = origin.line <= origin_above.line + 1;
            let starts_anew = starts_item(line) || starts_sentence(line, above);
            is_open = is_next_line && !stands_alone && !starts_anew;
        }
        for piece in pieces(line.trim()) {
            match rules.last_mut() {
                Some(rule) if is_open => {
                    rule.text += "\n";
                    rule.text += piece;
                    rule.lines.end = position + 1;
                }
                _ => rules.push(Rule {
                    text: piece.to_owned(),
                    origin: origin.clone(),
                    lines: position..position + 1,
                }),
            }
            is_open = !stands_alone && !piece.ends_with(':') && !ends_sentence(piece);
        }
    }
    rules.retain(|rule| !is_label(&rule.text) && rule.text.contains(char::is_alphabetic));
    rules
}

/// A text in parts that no sentence reaches across, so that each gives the same [`sentences`] alone.
pub fn blocks(text: &str) -> Vec<&str> {
    let mut blocks = Vec::new();
    let mut fences = Fences::default();
    let settings_end = settings_end(text);
    let mut is_below_gap = false;
    let (mut start, mut at) = (0, 0);
    for line in text.split_inclusive('\n') {
        let is_mark = line.trim_end() == "---";
        let is_enclosed = at < settings_end || fences.is_open();
        if !is_enclosed && !is_mark && (is_below_gap || starts_item(line)) {
            blocks.push(&text[start..at]);
            start = at;
        }
        if at >= settings_end {
            fences.is_code(line);
        }
        is_below_gap = line.trim_start().is_empty();
        at += line.len();
    }
    blocks.push(&text[start..]);
    blocks
}

/// Whether a line opens with a capitalised word that is no name in mid-sentence: wrapping did not
/// put it there, or nothing is called so.
fn starts_sentence(line: &str, above: &str) -> bool {
    const WRAP_WIDTHS: Range<usize> = 60..140;
    const NO_NAMES: [&str; 24] = [
        "After", "Also", "Always", "Avoid", "Before", "Do", "Don't", "Each", "For", "If", "In",
        "It", "Keep", "Never", "Only", "Please", "Prefer", "The", "Then", "This", "Use", "When",
        "You", "Your",
    ];
    let word = line.split_whitespace().next().unwrap_or_default();
    let mut letters = word.chars();
    let is_capitalised = letters.next().is_some_and(char::is_uppercase)
        && letters.next().is_some_and(char::is_lowercase);
    let above = above.trim_end();
    let may_be_wrapped = WRAP_WIDTHS.contains(&(above.chars().count() + word.chars().count()));
    let may_be_name = may_be_wrapped && !NO_NAMES.contains(&word.trim_end_matches(','));
    is_capitalised && !may_be_name && !above.ends_with([',', ';'])
}

/// A line, cut wherever a sentence ends and another starts.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let gaps = regex!(r#"[.!?][)"'*_`]* +|[。！？][」）]* *"#).find_iter(line);
    let mut cuts = gaps.map(|gap| gap.end());
    let mut start = 0;
    std::iter::from_fn(move || {
        let is_cut = |at: &usize| {
            let before = line[start..*at].trim_end();
            let is_number = !before.contains(char::is_alphabetic);
            ends_sentence(before) && !is_number && !line[*at..].starts_with(char::is_lowercase)
        };
        let end = cuts.find(is_cut).unwrap_or(line.len());
        let piece = line[start..end].trim_end();
        start = end;
        (!piece.is_empty()).then_some(piece)
    })
}

fn ends_sentence(text: &str) -> bool {
    const ABBREVIATIONS: [&str; 6] = ["e.g.", "E.g.", "i.e.", "I.e.", " vs.", " cf."];
    let text = text.trim_end_matches([')', '"', '\'', '*', '_', '`', '」', '）']);
    text.ends_with(['.', '!', '?', '。', '！', '？'])
        && !ABBREVIATIONS.iter().any(|short| text.ends_with(short))
}

/// Each list item and each paragraph. Headings, tags, dividers and a template's own lines only
/// separate them. A block of code is never split.
pub fn split(lines: &Lines) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    let mut fences = Fences::default();
    let mut is_open = false;
    for (position, (line, origin)) in lines.0.iter().enumerate().skip(settings(lines)) {
        let is_code = fences.is_code(line);
        if !is_code && is_separator(line) {
            is_open = false;
            continue;
        }
        match rules.last_mut() {
            Some(rule) if is_open && (is_code || !starts_item(line)) => {
                rule.text += "\n";
                rule.text += line;
                rule.lines.end = position + 1;
            }
            _ => rules.push(Rule {
                text: line.trim_start().to_owned(),
                origin: origin.clone(),
                lines: position..position + 1,
            }),
        }
        is_open = true;
    }
    rules.retain(|rule| !is_label(&rule.text));
    rules
}

/// As [`split`], and a paragraph is also cut where a line ends a sentence and the next has another
/// `author`.
pub fn split_by<T: PartialEq>(lines: &Lines, author: impl Fn(&str) -> T) -> Vec<Rule> {
    let mut parts = Vec::new();
    for rule in split(lines) {
        let own = &lines.0[rule.lines.clone()];
        let has_code = own.iter().any(|(line, _)| markdown::fence(line).is_some());
        let mut start = rule.lines.start;
        for part in own.chunk_by(|a, b| {
            has_code
                || !a.0.trim_end().ends_with(['.', '!', '?', '。'])
                || author(&a.0) == author(&b.0)
        }) {
            parts.push(Rule {
                text: Lines(part.to_vec()).trim().text(),
                origin: part[0].1.clone(),
                lines: start..start + part.len(),
            });
            start += part.len();
        }
    }
    parts
}

/// How many lines at the top are frontmatter, in which an agent's file names its model and tools.
fn settings(lines: &Lines) -> usize {
    let is_mark = |(line, _): &(String, Origin)| line.trim_end() == "---";
    match &lines.0[..] {
        [first, (key, _), rest @ ..] if is_mark(first) && regex!(r"^[a-z_-]+:").is_match(key) => {
            rest.iter().position(is_mark).map_or(0, |end| end + 3)
        }
        _ => 0,
    }
}

/// How many bytes those lines have.
fn settings_end(text: &str) -> usize {
    if !text.starts_with("---") {
        return 0;
    }
    let count = settings(&Lines::of(text, "", 1));
    text.split_inclusive('\n').take(count).map(str::len).sum()
}

fn only_imports(line: &str) -> bool {
    line.starts_with('@') && regex!(r"^@(?:include +)?[^ ]+[ \t]*$").is_match(line)
}

fn starts_item(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t']);
    let marker = line.split_once([' ', '\t']).unwrap_or_default().0;
    let number = marker.strip_suffix(['.', ')']).unwrap_or_default();
    let is_number = (1..=3).contains(&number.len()) && number.bytes().all(|b| b.is_ascii_digit());
    is_number || matches!(marker, "-" | "*" | "+" | "•")
}

fn is_separator(line: &str) -> bool {
    let markup = regex!(
        r"^[ \t]*(?:</?[A-Za-z_][^<>]*>|\{%.*%\}|\{\{-? *(?:if|else|end|range)(?-u:\b)[^}]*\}\}|<!--.*-->)[ \t]*$"
    );
    !line.contains(char::is_alphanumeric) && !line.contains(['{', '}', '[', ']'])
        || markdown::heading(line.trim_start()).is_some()
        || line.trim_start().starts_with(['<', '{']) && markup.is_match(line)
}

/// Such as `Rules:`, `**Tone**` or a slot on its own.
fn is_label(text: &str) -> bool {
    let text = text.trim();
    let is_short = || !text.contains('\n') && text.split_whitespace().nth(4).is_none();
    let is_title =
        text.trim_end_matches('*').ends_with(':') || text.starts_with("**") && text.ends_with("**");
    is_title && is_short() || is_slot(text)
}

fn is_slot(text: &str) -> bool {
    text.ends_with('}') && regex!(r"^\$?\{+[^{}]*\}+$").is_match(text)
}

#[test]
fn blocks_give_the_sentences_of_the_whole() {
    let texts = |text: &str| {
        let rules = sentences(&Lines::of(text, "a.md", 1)).into_iter();
        rules.map(|rule| rule.text).collect::<Vec<_>>()
    };
    let pieces = ["---", "key: a", "", "- one", "and on", "```", "| a | b |"];
    for number in 0..pieces.len().pow(5) {
        let piece = |place| pieces[number / pieces.len().pow(place) % pieces.len()];
        let text = (0..5).map(piece).collect::<Vec<_>>().join("\n") + "\n\nlast\nline";
        let apart: Vec<_> = blocks(&text).into_iter().flat_map(texts).collect();
        assert_eq!(apart, texts(&text), "{text}");
    }
}
