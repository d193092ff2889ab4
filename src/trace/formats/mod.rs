//! One reader for each format, and the choice between them.

mod atif;
mod claude_code;
mod codex;
mod langfuse;
mod messages;
mod mini_swe_agent;
mod otlp;
mod steps;
mod swe_agent;

use serde_json::Value;

use super::{Trace, stored};
use crate::error::Result;
use crate::json::{self, damaged};
use crate::text::{self, regex};

/// The records of a JSON Lines file, each with its line.
type Records<'a> = &'a mut dyn Iterator<Item = Result<(usize, Value)>>;
type LinesReader = fn(Records) -> Result<Trace>;

/// One trace for each conversation in a file, each with an id where there are several.
///
/// `None` for a file in no known format. One that is in a known format and damaged is an error.
pub fn read(bytes: &[u8]) -> Result<Option<Vec<Trace>>> {
    let trace = read_text(&text::decode_lossy(bytes))?;
    Ok(trace.map(|trace| vec![trace]))
}

fn read_text(text: &str) -> Result<Option<Trace>> {
    const LINES_SNIFFED: usize = 200;
    if let Some(trace) = stored::parse(text) {
        return trace.map(Some);
    }
    let lines = || {
        (1..)
            .zip(text::lines_at(text).map(|(_, line)| line))
            .filter(|(_, line)| !line.trim().is_empty())
    };
    let is_lines = lines().nth(1).is_some()
        && lines()
            .take(2)
            .any(|(_, line)| line.starts_with('{') && line.trim_end().ends_with('}'))
        && !text.trim_start().starts_with('[');
    let document = if is_lines {
        None
    } else {
        Some(json::parse(text))
    };
    let reader = match &document {
        Some(Ok(document)) => match read_document(document) {
            Some(trace) => return trace.map(Some),
            None => lines_reader(document, text),
        },
        Some(Err(cause)) if looks_known(text) => return Err(damaged(cause)),
        Some(Err(_)) => None,
        None => lines()
            .take(LINES_SNIFFED)
            .find_map(|(_, line)| lines_reader(&json::parse(line).ok()?, text)),
    };
    let Some(reader) = reader else {
        let first = lines().next().filter(|_| is_lines && looks_known(text));
        return first
            .and_then(|(_, line)| json::parse(line).err())
            .map_or(Ok(None), |cause| Err(damaged(cause)));
    };

    let (mut lines, mut cut_off) = (lines().peekable(), None);
    let mut records = std::iter::from_fn(|| {
        let (number, line) = lines.next()?;
        match json::parse(line) {
            Ok(record) => Some(Ok((number, record))),
            // The agent may still be writing this file.
            Err(cause) if cause.is_eof() && lines.peek().is_none() => {
                cut_off.replace(number).and(None)
            }
            Err(cause) => Some(Err(damaged(format!(
                "line {number}, column {}, is not JSON",
                cause.column()
            )))),
        }
    });
    let mut trace = reader(&mut records)?;
    trace.notes.extend(
        cut_off.map(|number| format!("the last line, {number}, is cut off and was left out")),
    );
    Ok(Some(trace))
}

fn read_document(document: &Value) -> Option<Result<Trace>> {
    let readers = [
        otlp::read,
        atif::read,
        swe_agent::read,
        langfuse::read,
        mini_swe_agent::read,
        messages::read,
    ];
    readers.iter().find_map(|read| read(document))
}

fn lines_reader(record: &Value, text: &str) -> Option<LinesReader> {
    if claude_code::is_record(record) {
        Some(claude_code::read)
    } else if codex::is_record(record) {
        Some(codex::read)
    } else if otlp::is_document(record) {
        Some(otlp::read_lines)
    } else if langfuse::is_observation(record) {
        Some(langfuse::read_lines)
    } else if record["role"].is_string() {
        Some(if mini_swe_agent::is_lines(text) {
            mini_swe_agent::read_lines
        } else {
            messages::read_lines
        })
    } else {
        None
    }
}

fn looks_known(text: &str) -> bool {
    let keys = regex!(
        r#""(?:role|resourceSpans|batches|trajectory|schema_version|observations|startTime|trace|sessionId|payload)"\s*:"#
    );
    regex!(r#"^\s*(?:\{\s*"|\[\s*\{)"#).is_match(text) && keys.is_match(text)
}
