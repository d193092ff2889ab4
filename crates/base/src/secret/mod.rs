//! Finds and masks credentials and personal data. Entries and traces get committed, and a committed
//! entry cannot be edited.

mod around;
mod colour;
pub mod dotenv;
mod found;
mod known;
mod masker;
mod mentioned;
mod name;
mod named;
mod output;
mod personal;
mod places;
mod prefixed;
mod private_key;
mod random;
mod shapes;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod value;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use colour::Uncoloured;
pub use found::Secret;
pub use known::{Source, learn_early, learn_from};
pub use masker::Masker;
pub use output::{shown, shown_json, shown_value};
pub use tally::MaskCounts;

/// What stands in place of a credential.
pub const MARK: &str = "[REDACTED]";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Strength {
    /// Only a value that is surely a credential. For text that git tracks and for an author's own
    /// words, which must stay comparable word for word.
    Sure,
    /// Also whatever its name or place makes likely to be one. For output, in which ids and file
    /// names must stay fit to be copied.
    Shown,
    /// Also whatever has the look of a token. For what a program wrote.
    Eager,
}

/// Every credential in a text, in order and without overlap.
pub fn find(text: &str, strength: Strength) -> Vec<Secret> {
    merged(by_patterns(text, strength, &HashSet::new()))
}

/// The text with each credential replaced.
pub fn mask(text: &str, strength: Strength) -> Cow<'_, str> {
    mask_and_count(text, strength).0
}

pub fn mask_and_count(text: &str, strength: Strength) -> (Cow<'_, str>, usize) {
    mask_all(text, |text| find(text, strength))
}

/// For traces and output. It also masks the known values, which differ from one machine to the next
/// and so must have no say in what is quoted or compared.
fn mask_with_known<'a>(
    text: &'a str,
    strength: Strength,
    ids: &HashSet<String>,
) -> (Cow<'a, str>, usize) {
    let in_plain = |text: &str| {
        let mut found = by_patterns(text, strength, ids);
        found.extend(known::find(text));
        found
    };
    mask_all(text, |text| {
        let mut found = in_plain(text);
        if let Some(plain) = Uncoloured::of(text) {
            for secret in in_plain(&plain.text) {
                found.push(Secret::new(plain.original(&secret.span), secret.kind));
            }
        }
        merged(found)
    })
}

/// `ids` are known to be no credentials, however much they look like one.
fn by_patterns(text: &str, strength: Strength, ids: &HashSet<String>) -> Vec<Secret> {
    let mut found = private_key::find(text);
    // Compiling the patterns takes longer than searching an entry.
    if random::may_be_in(text) {
        found.extend(shapes::find(text));
        found.extend(places::sure(text));
        found.extend(named::sure(text));
        if strength == Strength::Shown {
            found.extend(private_key::loose_lines(text));
        }
    }
    if strength != Strength::Sure {
        found.extend(places::eager(text));
        found.extend(named::eager(text));
    }
    if strength == Strength::Eager {
        let tokens = prefixed::find(text)
            .into_iter()
            .chain(mentioned::find(text));
        found.extend(tokens.filter(|token| !ids.contains(&text[token.span.clone()])));
    }
    found
}

fn merged(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.span.start < earlier.span.end;
        if overlaps {
            earlier.span.end = earlier.span.end.max(later.span.end);
            earlier.was_allowed &= later.was_allowed;
        }
        overlaps
    });
    found
}

fn mask_all(text: &str, find: impl Fn(&str) -> Vec<Secret>) -> (Cow<'_, str>, usize) {
    // A mark can lay bare a credential next to it. The limit keeps the time linear for any text.
    const MOST_PASSES: usize = 8;
    let mut text = Cow::Borrowed(text);
    let mut count = 0;
    for _ in 0..MOST_PASSES {
        let found = find(&text);
        if found.is_empty() {
            break;
        }
        count += found.len();
        let marks = found.into_iter().map(|secret| (secret.span, MARK));
        text = replace(&text, marks).into();
    }
    (text, count)
}

/// The spans must be in order and without overlap.
fn replace(text: &str, marks: impl Iterator<Item = (Range<usize>, impl AsRef<str>)>) -> String {
    let mut replaced = String::with_capacity(text.len());
    let mut done = 0;
    for (span, mark) in marks {
        replaced.push_str(&text[done..span.start]);
        replaced.push_str(mark.as_ref());
        done = span.end;
    }
    replaced.push_str(&text[done..]);
    replaced
}
