//! Inspect AI's logs: one JSON file, or `.eval`, a zip of them.

use std::io::Cursor;

use serde_json::Value;
use zip::ZipArchive;

use crate::error::Result;
use crate::eval::run::{Attempt, Outcome, Run, Score, total};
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
    let mut attempts = Vec::new();
    for (index, sample) in samples.iter().enumerate() {
        let id = Some(sample["id"].text())
            .filter(|id| !id.is_empty())
            .ok_or_else(|| damaged(format!("sample {} has no id", index + 1)))?;
        let scores = sample["scores"].as_object().into_iter().flatten();
        let scores = scores.filter_map(|(scorer, given)| score(scorer, &given["value"]));
        attempts.push(Attempt {
            name: id,
            model: header["eval"]["model"].text(),
            input: sample["input"].text(),
            outcome: if sample["error"].is_null() {
                Outcome::Scored
            } else {
                Outcome::Error
            },
            scores: scores.collect(),
            ..Attempt::default()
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
    let unfinished = header["status"]
        .word()
        .filter(|status| status != "success")
        .map(|status| format!("its status is `{status}`"));
    Ok(Run {
        format,
        attempts,
        tokens: usage("total_tokens"),
        cost: usage("total_cost"),
        seconds,
        unfinished,
        ..Run::default()
    })
}

/// `None` for a sample that was left unscored.
fn score(scorer: &str, given: &Value) -> Option<Score> {
    let value = given
        .number()
        .or_else(|| match given.text().to_lowercase().as_str() {
            "c" | "yes" | "true" => Some(1.0),
            "p" => Some(0.5),
            "" => None,
            _ => Some(0.0),
        })?;
    Some(Score {
        scorer: scorer.to_owned(),
        value,
        is_grade: matches!(given.as_str(), Some("C" | "I" | "P" | "N")),
        is_word: given.number().is_none(),
    })
}
