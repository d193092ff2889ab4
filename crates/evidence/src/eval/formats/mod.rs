//! One reader for each format. A file is taken for a format only on that format's own marks, and
//! else for a table.

mod document;
mod folder;
mod inspect;
mod junit;
mod named;
mod outage;
mod promptfoo;
mod repeats;
mod table;
mod word;

use hcl_base::error::{Error, Result};
use hcl_base::json;
use hcl_base::text;

use self::document::Document;
pub use self::folder::read_side;
use self::named::Named;
use super::run::{Fields, Run};

/// `None` for a file that does not look like results at all.
pub fn read(bytes: &[u8], flags: &Fields, usual: &Fields) -> Result<Option<Run>> {
    if bytes.starts_with(b"PK") {
        return without_fields(
            inspect::without_letters(inspect::read_archive(bytes)?)?,
            flags,
        );
    }
    let named = Named { flags, usual };
    let text = text::decode_lossy(bytes);
    match text.trim_start().chars().next() {
        Some('<') => junit::read(&text).map_or(Ok(None), |run| without_fields(run?, flags)),
        Some('{' | '[') if text.contains("NaN") || text.contains("Infinity") => {
            read_json(&json::standardise(&text), named)
        }
        Some('{' | '[') => read_json(&text, named),
        _ => table::read_sheet(bytes, named),
    }
}

fn read_json(text: &str, named: Named) -> Result<Option<Run>> {
    let document = Document::of(text)?;
    if inspect::is_log(&document.outline) {
        return without_fields(inspect::without_letters(inspect::read(text)?)?, named.flags);
    }
    if named.flags.is_empty()
        && let Some(run) = promptfoo::read(&document)
    {
        return run.map(Some);
    }
    table::read_json(&document, named)
}

/// For a format in which a flag has no field to name.
fn without_fields(run: Run, flags: &Fields) -> Result<Option<Run>> {
    if flags.is_empty() {
        return Ok(Some(run));
    }
    let message = format!("it is {}, which has no fields to choose from", run.format);
    Err(Error::new(message).hint(
        "leave out --id-field and --score-field; \
         fields under [results] in the config apply only to the files that have them",
    ))
}
