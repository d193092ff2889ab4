//! One reader for each format. A file is taken for a format only on that format's own marks, and
//! else for a table.

mod inspect;
mod junit;
mod outage;
mod promptfoo;
mod repeats;
mod table;
mod word;

use hcl_base::error::{Error, Result};
use hcl_base::json::{self, damaged};
use hcl_base::text;
use rayon::prelude::*;
use serde_json::Value;

use super::run::{Fields, Run};

/// `None` for a file that does not look like results at all.
pub fn read(bytes: &[u8], flags: &Fields, usual: &Fields) -> Result<Option<Run>> {
    let fields = if names_any(flags) { flags } else { usual };
    let run = read_any(bytes, fields)?;
    if let Some(run) = run.as_ref().filter(|run| run.attempts.is_empty()) {
        let error = Error::new(format!("it is {}, but holds no case", run.format));
        return Err(error.hint("see whether the run finished, and logs its cases"));
    }
    Ok(run)
}

fn read_any(bytes: &[u8], fields: &Fields) -> Result<Option<Run>> {
    if bytes.starts_with(b"PK") {
        return inspect::read_archive(bytes).map(Some);
    }
    let text = text::decode_lossy(bytes);
    match text.trim_start().chars().next() {
        Some('<') => junit::read(&text).transpose(),
        Some('{' | '[') => read_json(&text, fields),
        _ => table::read_sheet(bytes, fields),
    }
}

fn read_json(text: &str, fields: &Fields) -> Result<Option<Run>> {
    if let Some(run) = inspect::read_text(text) {
        return run.map(Some);
    }
    if !names_any(fields)
        && let Some(run) = promptfoo::read_text(text)
    {
        return Ok(Some(run));
    }
    json::admit(first_line(text))?;
    match json::parse(first_line(text)) {
        Ok(_) if text.trim().contains('\n') => read_lines(text, fields),
        Ok(document) => read_document(&document, fields),
        Err(_) => {
            json::admit(text)?;
            read_document(&json::parse(text).map_err(damaged)?, fields)
        }
    }
}

fn first_line(text: &str) -> &str {
    text.trim_start().lines().next().unwrap_or_default()
}

fn read_document(document: &Value, fields: &Fields) -> Result<Option<Run>> {
    if let Some(run) = inspect::read(document) {
        return run.map(Some);
    }
    match promptfoo::read(document) {
        Some(run) if !names_any(fields) => run.map(Some),
        _ => table::read_document(document, fields),
    }
}

fn read_lines(text: &str, fields: &Fields) -> Result<Option<Run>> {
    let lines = (1..).zip(text.lines());
    let (numbers, lines): (Vec<usize>, Vec<&str>) =
        lines.filter(|(_, line)| !line.trim().is_empty()).unzip();
    let parsed: Vec<_> = lines.par_iter().map(|line| json::parse(line)).collect();
    let mut records = Vec::with_capacity(parsed.len());
    for (number, record) in numbers.iter().zip(parsed) {
        records.push(record.map_err(|cause| {
            damaged(format!(
                "line {number} is not JSON at column {}",
                cause.column()
            ))
        })?);
    }
    if records.iter().any(promptfoo::is_row) && !names_any(fields) {
        return promptfoo::read_rows(&records).map(Some);
    }
    table::read_lines(numbers.into_iter().zip(&records), fields)
}

/// Whoever names a field wants the file read as a table.
fn names_any(fields: &Fields) -> bool {
    fields.id_field.is_some() || !fields.score_field.is_empty()
}
