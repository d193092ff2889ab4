//! One reader for each format.

mod inspect;
mod junit;
mod promptfoo;

use super::run::{Fields, Run};
use crate::error::{Error, Result};
use crate::json;

/// `None` for a file that does not look like results at all.
pub fn read(bytes: &[u8], _fields: &Fields) -> Result<Option<Run>> {
    let run = if bytes.starts_with(b"PK") {
        Some(inspect::read_archive(bytes)?)
    } else {
        read_text(&crate::text::decode_lossy(bytes))?
    };
    if let Some(run) = run.as_ref().filter(|run| run.attempts.is_empty()) {
        let error = Error::new(format!("it is {}, but holds no case", run.format));
        return Err(error.hint("see whether the run finished, and logs its cases"));
    }
    Ok(run)
}

fn read_text(text: &str) -> Result<Option<Run>> {
    match text.trim_start().chars().next() {
        Some('<') => junit::read(text).transpose(),
        Some('{' | '[') => {
            let document = json::parse(text).map_err(json::damaged)?;
            let run = inspect::read(&document).or_else(|| promptfoo::read(&document));
            run.transpose()
        }
        _ => Ok(None),
    }
}
