//! Small helpers for text that users wrote or will read.

use std::borrow::Cow;

use crate::error::{Error, Result};

/// A pattern that is compiled on first use. A test compiles them all.
macro_rules! regex {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new($pattern).expect("the pattern is a constant")
        });
        &*PATTERN
    }};
}
pub(crate) use regex;

/// A file's text, without its byte order mark and with `\n` ending its lines.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if damaged {
        let line = line_at(&text, text.find('\u{fffd}').unwrap_or(0));
        return Err(
            Error::new(format!("line {line} is not UTF-8 text")).hint("save the file as UTF-8")
        );
    }
    Ok(if text.contains('\r') {
        unix_lines(&text).into()
    } else {
        text
    })
}

/// For another program's output, which may be cut off in the middle of a character. Line endings stay.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The line ending that a file uses.
pub fn line_ending(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// Each line with its offset and without its ending, whichever ending that is.
pub fn lines_at(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (next, text.get(next..).filter(|rest| !rest.is_empty())?);
        let length = memchr::memchr2(b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len());
        next += length
            + if rest[length..].starts_with("\r\n") {
                2
            } else {
                1
            };
        Some((start, &rest[..length]))
    })
}

/// The number, from 1, of the line that holds a byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// One line of at most `limit` characters.
pub fn shorten(text: &str, limit: usize) -> String {
    let line = one_line(text);
    match line.char_indices().nth(limit.saturating_sub(1)) {
        Some((cut, _)) if line[cut..].chars().count() > 1 => format!("{}…", line[..cut].trim_end()),
        _ => line,
    }
}

/// Spells out the characters that a terminal would obey and not show.
pub fn printable(text: &str) -> Cow<'_, str> {
    let hidden = |c: char| {
        (c.is_control() && c != '\n' && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(hidden) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if hidden(c) {
                c.escape_unicode().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// One word of a shell command.
pub fn quote(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or(word.into())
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

/// The name that `typed` was most likely meant to be.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = names.into_iter().map(|name| {
        let lower = name.to_lowercase();
        let part = if typed.len() > 2 && lower.contains(&typed) {
            0.85
        } else {
            0.0
        };
        (strsim::jaro_winkler(&typed, &lower).max(part), name)
    });
    scored
        .filter(|(score, _)| *score > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// The error for a name outside a closed set.
pub fn unknown(what: &str, typed: &str, names: &[&str]) -> Error {
    let choices = format!("one of: {}", names.join(", "));
    Error::new(format!("unknown {what} `{}`", shorten(typed, 60))).hint(
        match nearest(typed, names.iter().copied()) {
            Some(name) if names.len() > 12 => format!("did you mean `{name}`?"),
            Some(name) => format!("did you mean `{name}`? It is {choices}"),
            None => format!("use {choices}"),
        },
    )
}

/// Which of `names` was typed, in any letter case, and with `_` or a space for `-`.
pub fn choose(what: &str, typed: &str, names: &[&str]) -> Result<usize> {
    let word = typed.trim().to_lowercase().replace(['_', ' '], "-");
    let position = names.iter().position(|name| *name == word);
    position.ok_or_else(|| unknown(what, typed, names))
}

/// An enum whose values users type, read as [`choose`] does.
macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident, $what:literal, { $($variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name { $(#[serde(rename = $word)] $variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            pub const NAMES: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::error::Error;

            fn from_str(typed: &str) -> Result<Self, Self::Err> {
                Ok(Self::ALL[crate::text::choose($what, typed, Self::NAMES)?])
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "enum": Self::NAMES})
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use vocabulary;

/// A file name that recalls a title.
pub fn slug(title: &str) -> String {
    let words = title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(6);
    let slug = shorten(&words.collect::<Vec<_>>().join("-").to_lowercase(), 48).replace('…', "");
    if slug.is_empty() {
        "draft".to_owned()
    } else {
        slug
    }
}

/// Whether a text could be a commit's hash, whole or short. A pull request's number is too short for one.
pub fn is_hash(text: &str) -> bool {
    text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
