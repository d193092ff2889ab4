//! Inspect AI's logs: one JSON file, or `.eval`, a zip of them.

use std::io::Cursor;

use serde_json::Value;
use zip::ZipArchive;

use super::{Case, Outcome, Run, total};
use crate::error::Result;
use crate::json::{self, Loose, damaged};
use crate::tree::{Limit, read_stream};

pub fn read(log: &Value) -> Option<Result<Run>> {
    (log["eval"].is_object() && log.get("status").is_some())
        .then(|| run("inspect-json", log, log["samples"].items()))
}

pub fn read_archive(bytes: &[u8]) -> Result<Run> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut names = Vec::new();
    for index in 0..archive.len() {
        names.push(
            String::from_utf8_lossy(archive.by_index_raw(index).map_err(damaged)?.name_raw())
                .into_owned(),
        );
    }
    let mut unpacked = 0;
    let mut member = |name: &str| -> Result<Value> {
        let file = archive
            .by_name(name)
            .map_err(|cause| damaged(format!("{name}: {cause}")))?;
        unpacked = file.size().saturating_add(unpacked);
        Limit::EVIDENCE.admit("its unpacked content", unpacked)?;
        let bytes = read_stream(file, name, Limit::EVIDENCE)?;
        json::parse(&String::from_utf8_lossy(&bytes))
            .map_err(|cause| damaged(format!("{name}: {cause}")))
    };
    // A run that is not finished has neither a header nor summaries.
    let has = |name: &str| names.iter().any(|known| known == name);
    let header = if has("header.json") {
        member("header.json")?
    } else {
        serde_json::json!({"status": "started"})
    };
    let samples = match has("summaries.json") {
        true => member("summaries.json")?,
        false => names
            .iter()
            .filter(|name| name.starts_with("samples/") && name.ends_with(".json"))
            .map(|name| member(name))
            .collect::<Result<_>>()?,
    };
    run("inspect-eval", &header, samples.items())
}

fn run(format: &'static str, header: &Value, samples: &[Value]) -> Result<Run> {
    let mut cases = Vec::new();
    for (index, sample) in samples.iter().enumerate() {
        let id = Some(sample["id"].text())
            .filter(|id| !id.is_empty())
            .ok_or_else(|| damaged(format!("sample {} has no id", index + 1)))?;
        let epoch = sample["epoch"]
            .count()
            .filter(|epoch| *epoch > 1)
            .map(|epoch| format!(", epoch {epoch}"));
        let scores = sample["scores"]
            .as_object()
            .into_iter()
            .flat_map(|scores| scores.values())
            .chain(sample.get("score"));
        let outcome = match scores
            .filter_map(|score| passes(&score["value"]))
            .reduce(|a, b| a && b)
        {
            _ if !sample["error"].is_null() => Outcome::Failed,
            Some(true) => Outcome::Passed,
            Some(false) => Outcome::Failed,
            None => Outcome::Skipped,
        };
        cases.push(Case {
            name: id + &epoch.unwrap_or_default(),
            scope: String::new(),
            prompt: None,
            outcome,
        });
    }
    let usage = |key: &str| {
        total(
            header["stats"]["model_usage"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(_, usage)| usage[key].number()),
        )
    };
    let seconds = total(samples.iter().map(|sample| sample["total_time"].number()));
    let note = header["status"]
        .word()
        .filter(|status| status != "success")
        .map(|status| format!("the run's status is `{status}`"));
    Ok(Run {
        format,
        cases,
        tokens: usage("total_tokens"),
        cost: usage("total_cost"),
        seconds,
        note,
        ..Run::default()
    })
}

/// Only full credit passes. `None` for a sample that was left unscored.
fn passes(value: &Value) -> Option<bool> {
    match value {
        Value::Null => None,
        Value::Bool(passed) => Some(*passed),
        Value::Number(score) => score.as_f64().map(|score| score >= 1.0),
        Value::String(grade) => Some(
            matches!(grade.to_lowercase().as_str(), "c" | "yes" | "true")
                || grade.parse().is_ok_and(|score: f64| score >= 1.0),
        ),
        Value::Array(parts) => parts.iter().filter_map(passes).reduce(|a, b| a && b),
        Value::Object(parts) => parts.values().filter_map(passes).reduce(|a, b| a && b),
    }
}
