//! One reader for each format. The tables in [`series`] and [`documents`] choose between them.

mod atif;
mod claude_code;
mod codex;
mod codex_items;
mod conversations;
mod coverage;
mod documents;
mod gaps;
mod gemini_session;
mod gemini_stream;
mod inspect;
mod langchain;
mod langfuse;
mod langgraph;
mod langsmith;
mod lean;
mod messages;
mod mini_swe_agent;
mod nested;
mod opencode;
mod otlp;
mod pydantic_ai;
mod reader;
mod series;
mod span_events;
mod spans;
mod steps;
mod swe_agent;
mod tau;

use hcl_base::error::Result;
use hcl_base::json::{self, damaged};
use hcl_base::text::{self, regex};
use serde_json::Value;

use super::{Trace, stored};
use gaps::lines;
use reader::Recognized;

const RECORDS_SNIFFED: usize = 200;

/// One trace for each conversation in a file, each with an id where there are several.
///
/// `None` for a file in no known format. One that is damaged or mostly not understood is an error.
pub fn read(bytes: &[u8]) -> Result<Option<Vec<Trace>>> {
    let reading = if bytes.starts_with(b"PK\x03\x04") {
        inspect::read_archive(bytes)
    } else {
        let text = text::decode_lossy(bytes);
        if let Some(trace) = stored::parse(&text) {
            return Ok(Some(vec![trace?]));
        }
        if is_lines(&text) {
            read_lines(&text)
        } else {
            json::admit(&text)?;
            read_whole(&text)
        }
    };
    let Some(mut traces) = reading.transpose()? else {
        return Ok(None);
    };
    coverage::require_content(&traces)?;
    conversations::name_each(&mut traces);
    Ok(Some(traces))
}

fn is_lines(text: &str) -> bool {
    let opening: Vec<_> = lines(text)
        .take(2)
        .map(|(_, line)| line.trim_end())
        .collect();
    let [first, second] = opening[..] else {
        return false;
    };
    let is_object = |line: &str| line.starts_with('{') && line.ends_with('}');
    if first.trim_start().starts_with('[') {
        return first.ends_with(']') && second.starts_with('[');
    }
    is_object(first) || is_object(second)
}

fn read_whole(text: &str) -> Recognized {
    let document = match json::parse(text) {
        Ok(document) => document,
        Err(cause) => return looks_known(text).then(|| Err(damaged(cause))),
    };
    let first_records = match &document {
        Value::Array(records) => &records[..records.len().min(RECORDS_SNIFFED)],
        record => std::slice::from_ref(record),
    };
    let format = first_records
        .iter()
        .take_while(|record| !record["role"].is_string())
        .find_map(series::of_record);
    let Some(format) = format else {
        return nested::read(&document).or_else(|| {
            let is_message = document["role"].is_string();
            is_message.then(|| messages::read(std::slice::from_ref(&document), &Value::Null))
        });
    };
    // `jq --slurp` makes a list of the lines.
    let records = match document {
        Value::Array(records) => records,
        record => vec![record],
    };
    Some(gaps::read_list(format, records))
}

fn read_lines(text: &str) -> Recognized {
    let format = lines(text)
        .take(RECORDS_SNIFFED)
        .find_map(|(_, line)| series::of_line(&json::parse(line).ok()?, text));
    let Some(format) = format else {
        let cause = json::parse(lines(text).next()?.1).err()?;
        return looks_known(text).then(|| Err(damaged(cause)));
    };
    Some(gaps::read_lines(format, text))
}

fn looks_known(text: &str) -> bool {
    let keys = regex!(
        r#"(?x)"(?:role|resourceSpans|batches|trajectory|schema_version|observations|startTime|trace
        |sessionId|sessionID|payload|run_type|part_kind|tool_calls|response_metadata)"\s*:"#
    );
    regex!(r#"^\s*(?:\{\s*"|\[\s*\{)"#).is_match(text) && keys.is_match(text)
}
