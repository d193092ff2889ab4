//! Encodings and line endings.

use std::borrow::Cow;

use crate::error::{Error, Result};

/// A file's text, without its byte order mark and with `\n` ending its lines.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if damaged {
        let line = line_at(&text, text.find('\u{fffd}').unwrap_or(0));
        return Err(
            Error::new(format!("line {line} is not UTF-8 text")).hint("save the file as UTF-8")
        );
    }
    if text.contains('\r') {
        return Ok(unix_lines(&text).into());
    }
    Ok(text)
}

/// For another program's output, which may be cut off in the middle of a character. Line endings
/// stay.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn unix_lines(text: &str) -> String {
    if !text.contains('\r') {
        return text.to_owned();
    }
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
        let start = next;
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr2(b'\r', b'\n', rest.as_bytes()).unwrap_or(rest.len());
        let is_crlf = rest[length..].starts_with("\r\n");
        let ending = if is_crlf { 2 } else { 1 };
        next += length + ending;
        Some((start, &rest[..length]))
    })
}

/// The number, from 1, of the line that holds a byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}
