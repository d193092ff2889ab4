//! One epoch of a sample. It is boiled down as it is read, so that no transcript is kept.

use hcl_base::json::Loose;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::scores;
use crate::eval::run::{Attempt, Outcome, Score};

#[derive(Deserialize)]
#[serde(from = "Record")]
pub struct Sample {
    pub id: String,
    pub seconds: Option<f64>,
    /// How many scorers got to it.
    pub scorers: usize,
    input: String,
    scores: Vec<Score>,
    /// The exception that ended it. A cancelled sample has one too.
    raised: Option<String>,
    /// Why a scorer gave no verdict.
    unjudged: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    id: Value,
    input: Value,
    scores: Option<Map<String, Value>>,
    /// From before a task could have several scorers.
    score: Value,
    /// An object in a sample, and its message in a summary.
    error: Value,
    total_time: Value,
}

impl From<Record> for Sample {
    fn from(record: Record) -> Self {
        let mut given = record.scores.unwrap_or_default();
        if given.is_empty() && !record.score.is_null() {
            given.insert("score".to_owned(), record.score);
        }
        let judged = given
            .iter()
            .filter(|(_, score)| judges_failure(score).is_none());
        let mut scores = scores::of(judged.map(|(name, score)| (&**name, &score["value"])));
        scores.shrink_to_fit();
        let mut unjudged = given.values().find_map(judges_failure);
        // Beside other scores, a scorer may leave out a sample that it does not apply to.
        if scores.is_empty() {
            unjudged = unjudged.or_else(|| given.values().find_map(why_unscored));
        }
        let error = &record.error;
        Self {
            id: record.id.text(),
            seconds: record.total_time.number(),
            scorers: given.len(),
            input: words(&record.input),
            scores,
            raised: (!error.is_null()).then(|| error.get("message").unwrap_or(error).text()),
            unjudged,
        }
    }
}

impl Sample {
    /// With `score_on_error`, a sample that raised is scored and counts. One that not all of the
    /// task's `scorers` got to has no result.
    pub fn attempt(self, scorers: usize) -> Attempt {
        let is_cut_short = self.scores.is_empty() || self.scorers < scorers;
        let has_failed = |score: &Score| score.is_grade && score.value == 0.0;
        let fails_anyway = self.scores.iter().any(has_failed);
        let raised = self.raised.filter(|_| is_cut_short);
        let error = raised.or(self.unjudged).filter(|_| !fails_anyway);
        Attempt {
            name: self.id,
            input: self.input,
            outcome: match error {
                Some(_) => Outcome::Error,
                None => Outcome::Scored,
            },
            error: error.unwrap_or_default(),
            scores: self.scores,
            ..Attempt::default()
        }
    }
}

/// Older versions record a grader's failure as "incorrect", and only the explanation tells.
fn judges_failure(score: &Value) -> Option<String> {
    const NO_GRADE: &str = "Grade not found in model output";
    let explanation = score["explanation"].as_str().unwrap_or_default();
    if explanation.starts_with(NO_GRADE) {
        return Some(NO_GRADE.to_owned());
    }
    let reason = score["reason"].word();
    reason.filter(|reason| matches!(&**reason, "grader_failed" | "scoring_failed"))
}

/// Such a score is NaN. A sample that somebody excluded is only skipped.
fn why_unscored(score: &Value) -> Option<String> {
    let is_unscored = score["value"].is_null() && score["reason"] != "excluded";
    let reason = score.any(&["reason", "explanation"]).word();
    is_unscored.then(|| reason.unwrap_or_else(|| "unscored".to_owned()))
}

/// An input's text, without the ids that its messages get anew in each run.
fn words(input: &Value) -> String {
    match input {
        Value::Array(parts) => parts.iter().map(words).collect::<Vec<_>>().join("\n"),
        Value::Object(_) => words(input.any(&["content", "text"])),
        _ => input.text(),
    }
}
