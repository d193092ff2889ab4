//! The members of a `.eval` file.

use hcl_base::error::{Error, Result};
use serde_json::json;

use super::sample::Sample;
use super::{Log, reducer};
use crate::archive::Archive;
use crate::eval::run::Run;

pub fn read(bytes: &[u8]) -> Result<Run> {
    let mut archive = Archive::open(bytes)?;
    if archive.has("xl/workbook.xml") || archive.has("content.xml") {
        return Err(Error::new("it is a spreadsheet's own file").hint("save the sheet as CSV"));
    }
    let mut log = header(&mut archive)?;
    if reducer(&log.results).is_some() && archive.has("reductions.json") {
        log.reductions = archive.document("reductions.json")?;
    }
    log.samples = Some(samples(&mut archive)?);
    log.run("inspect-eval")
}

/// A run that is not finished has only the start of its journal.
fn header(archive: &mut Archive) -> Result<Log> {
    if archive.has("header.json") {
        return archive.document("header.json");
    }
    let mut start = Log::default();
    if archive.has("_journal/start.json") {
        start = archive.document("_journal/start.json")?;
    }
    start.status = json!("started");
    Ok(start)
}

fn samples(archive: &mut Archive) -> Result<Vec<Sample>> {
    if archive.has("summaries.json") {
        return archive.document("summaries.json");
    }
    let names = archive.documents_in("samples/");
    names.iter().map(|name| archive.document(name)).collect()
}
