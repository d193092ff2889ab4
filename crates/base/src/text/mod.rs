//! Small helpers for text that users wrote or will read.

mod lines;
mod names;
mod pattern;
mod words;

use std::borrow::Cow;

pub use lines::{decode, decode_lossy, line_at, line_ending, lines_at, unix_lines};
pub use names::{choose, nearest, unknown};
pub use pattern::Pattern;
pub use words::Platform;

use crate::secret::{self, Strength};
pub use crate::{regex, vocabulary};

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One line of at most `limit` characters. It is masked first, since half a key would pass for
/// none.
pub fn shorten(text: &str, limit: usize) -> String {
    cut(&secret::shown(text), limit)
}

/// As [`shorten`], for an author's words that go into an entry. The environment has no say in them.
pub fn shorten_title(text: &str, limit: usize) -> String {
    cut(&secret::mask(text, Strength::Shown), limit)
}

fn cut(text: &str, limit: usize) -> String {
    let line = one_line(text);
    match line.char_indices().nth(limit.saturating_sub(1)) {
        Some((cut, _)) if line[cut..].chars().count() > 1 => format!("{}…", line[..cut].trim_end()),
        _ => line,
    }
}

/// Spells out the characters that a terminal would obey and not show.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        if is_hidden(c) {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

fn is_hidden(c: char) -> bool {
    let changes_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    changes_direction || (c.is_control() && c != '\n' && c != '\t')
}

/// One word of a command that the user is to type.
pub fn quote(word: &str) -> Cow<'_, str> {
    Platform::HOST.quote(word)
}

/// "1 entry", "2 entries".
pub fn count(n: usize, noun: &str) -> String {
    match noun.strip_suffix("ry") {
        _ if n == 1 => format!("1 {noun}"),
        Some(stem) => format!("{n} {stem}ries"),
        None => format!("{n} {noun}s"),
    }
}

/// The first few of a list, and how many more there are.
pub fn some_of<T: ToString>(items: impl IntoIterator<Item = T>, limit: usize) -> String {
    let mut items = items.into_iter();
    let shown = items
        .by_ref()
        .take(limit)
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A file name that recalls a title.
pub fn slug(title: &str) -> String {
    let words = title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(6);
    let hyphenated = words.collect::<Vec<_>>().join("-").to_lowercase();
    let slug = shorten_title(&hyphenated, 48).replace('…', "");
    if slug.is_empty() {
        "draft".to_owned()
    } else {
        slug
    }
}

/// Whether a text could be a commit's hash, whole or short. A pull request's number is too short
/// for one.
pub fn is_hash(text: &str) -> bool {
    text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
