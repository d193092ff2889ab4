//! The mask over all that `hcl` shows: on a terminal, in a pipe, to an agent or on a page.
//!
//! Each of those ways out applies it. So does whatever cuts, wraps or escapes a text before that,
//! since a credential in pieces can no longer be found.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

use super::private_key::NARROWEST_LINE;
use super::shapes::SHORTEST_KEY;
use super::{Strength, known, mask_with_known, replace};

pub fn shown(text: &str) -> Cow<'_, str> {
    // Most strings of a listing are a field's name, an id, a hash or a path. One such word leaves no
    // room for a name beside a value.
    let is_of_word =
        |byte| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_' | b'.' | b'/');
    let strength = match text.len() {
        ..SHORTEST_KEY if text.bytes().all(is_of_word) && known::find(text).is_empty() => {
            return text.into();
        }
        ..NARROWEST_LINE if text.bytes().all(is_of_word) => Strength::Sure,
        _ => Strength::Shown,
    };
    mask_with_known(text, strength, &HashSet::new()).0
}

/// Each string is masked by itself and unescaped, so the result is JSON of the same shape.
pub fn shown_json(json: &str) -> Cow<'_, str> {
    let masked = |span: Range<usize>| {
        let text = unescaped(&json[span.clone()]);
        let Cow::Owned(masked) = shown(&text) else {
            return None;
        };
        Some((span, Value::from(masked).to_string()))
    };
    let mut marks = strings(json).filter_map(masked).peekable();
    match marks.peek() {
        Some(_) => replace(json, marks).into(),
        None => json.into(),
    }
}

pub fn shown_value(value: Value) -> Value {
    match shown_json(&value.to_string()) {
        Cow::Owned(masked) => serde_json::from_str(&masked).expect("only strings have changed"),
        Cow::Borrowed(_) => value,
    }
}

/// Where the strings of a JSON text are, with their quotes.
fn strings(json: &str) -> impl Iterator<Item = Range<usize>> {
    let is_unescaped = |quote: &usize| {
        let before = json[..*quote].bytes().rev();
        let backslashes = before.take_while(|byte| *byte == b'\\').count();
        backslashes.is_multiple_of(2)
    };
    let mut quotes = memchr::memchr_iter(b'"', json.as_bytes()).filter(is_unescaped);
    std::iter::from_fn(move || Some(quotes.next()?..quotes.next()? + 1))
}

fn unescaped(string: &str) -> Cow<'_, str> {
    if string.contains('\\') {
        Cow::Owned(serde_json::from_str(string).expect("`hcl` wrote this JSON"))
    } else {
        Cow::Borrowed(&string[1..string.len() - 1])
    }
}
