//! promptfoo's JSON and JSON Lines. A case is a test with a prompt and a provider. The rows come
//! in no order, and `--repeat` gives each repeat a `testIdx` of its own.

use std::hash::Hash;

use hcl_base::error::Result;
use hcl_base::json::{Loose, damaged};
use hcl_base::text;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::document::Document;
use super::word;
use crate::eval::run::{Attempt, Outcome, Run, Score, total};

/// The `failureReason` of a row that got no answer to grade.
const ERROR: u64 = 2;

/// What is kept of a row.
struct Row {
    attempt: Attempt,
    prompt_index: Option<u64>,
    test_index: Option<u64>,
    assertions: String,
    tokens: Option<f64>,
    milliseconds: Option<f64>,
    cost: Option<f64>,
}

/// `None` for another producer's file.
pub fn read(document: &Document) -> Option<Result<Run>> {
    let outline = &document.outline;
    let places = [
        ("results.results.*", &outline["results"]),
        ("results.*", outline),
    ];
    let (place, stats) = match places.into_iter().find(|(_, summary)| is_summary(summary)) {
        Some((place, summary)) => (place, &summary["stats"]),
        None if is_row(outline) => ("", &Value::Null),
        None if is_row(&outline[0]) => ("*", &Value::Null),
        None => return None,
    };
    let with_tokens = |run: Run| Run {
        tokens: stats["tokenUsage"]["total"].number().or(run.tokens),
        ..run
    };
    Some(rows(document, place).map(run).map(with_tokens))
}

fn is_summary(summary: &Value) -> bool {
    let has_stats = summary["stats"]["tokenUsage"].is_object();
    is_row(&summary["results"][0]) || summary["results"].is_array() && has_stats
}

fn is_row(row: &Value) -> bool {
    let has = |key| row.get(key).is_some();
    has("promptIdx") && has("testIdx")
        || row["prompt"].is_object() && has("provider") && has("vars")
}

fn rows(document: &Document, place: &str) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for record in document.records(place)? {
        let lacking = || damaged(format!("result {} has no `success`", record.number));
        rows.push(Row::of(&record.parse()?).ok_or_else(lacking)?);
    }
    Ok(rows)
}

impl Row {
    fn of(row: &Value) -> Option<Self> {
        row["success"].is_boolean().then(|| Self {
            attempt: attempt(row),
            prompt_index: row["promptIdx"].count(),
            test_index: row["testIdx"].count(),
            assertions: row["testCase"]["assert"].text(),
            tokens: row["response"]["tokenUsage"]["total"].number(),
            milliseconds: row["latencyMs"].number(),
            cost: row["cost"].number(),
        })
    }

    fn order(&self) -> (Option<u64>, &str, Option<u64>) {
        (self.prompt_index, &self.attempt.prompt, self.test_index)
    }
}

fn run(rows: Vec<Row>) -> Run {
    let sum = |figure: fn(&Row) -> Option<f64>| total(rows.iter().map(figure));
    Run {
        format: "promptfoo",
        names_variants: true,
        tokens: sum(|row| row.tokens),
        seconds: sum(|row| row.milliseconds).map(|milliseconds| milliseconds / 1000.0),
        cost: sum(|row| row.cost),
        attempts: attempts(rows),
        ..Run::default()
    }
}

fn attempts(mut rows: Vec<Row>) -> Vec<Attempt> {
    rows.sort_by(|a, b| a.order().cmp(&b.order()));
    let mut tests = Namesakes::default();
    let mut columns = Namesakes::default();
    let named = rows.into_iter().map(|row| {
        let mut attempt = row.attempt;
        attempt.name += &tests.suffix(&attempt.name, &attempt.scope, row.assertions);
        attempt.prompt += &columns.suffix(&attempt.model, &attempt.prompt, row.prompt_index);
        attempt
    });
    named.collect()
}

/// Numbers what differs but goes by the same two names: tests with other assertions, and a
/// provider that is listed again with other settings.
#[derive(Default)]
struct Namesakes<T>(FxHashMap<[String; 2], FxHashMap<T, usize>>);

impl<T: Eq + Hash> Namesakes<T> {
    fn suffix(&mut self, name: &str, other_name: &str, difference: T) -> String {
        let known = self
            .0
            .entry([name, other_name].map(str::to_owned))
            .or_default();
        let next = known.len() + 1;
        match *known.entry(difference).or_insert(next) {
            1 => String::new(),
            number => format!(" #{number}"),
        }
    }
}

fn attempt(row: &Value) -> Attempt {
    let variables = variables(row);
    let description = row["testCase"]["description"]
        .word()
        .or(row["description"].word());
    let provider = &row["provider"];
    let model = provider["label"].word().or(provider["id"].word());
    let error = why_no_result(row);
    let (outcome, scores) = match error {
        Some(_) => (Outcome::Error, Vec::new()),
        None if row["success"] == true => (Outcome::Passed, scores(row)),
        None => (Outcome::Failed, scores(row)),
    };
    Attempt {
        name: match description {
            Some(description) => description,
            None if variables.is_empty() => "test".to_owned(),
            None => text::shorten(&variables, 80),
        },
        model: model.unwrap_or_else(|| provider.text()),
        prompt: row["prompt"].any(&["label", "display", "raw"]).text(),
        input: variables.clone(),
        scope: variables,
        outcome,
        error: error.unwrap_or_default(),
        scores,
        ..Attempt::default()
    }
}

/// Without promptfoo's own, such as `__repeatIndex`.
fn variables(row: &Value) -> String {
    let variables = row["testCase"]["vars"]
        .as_object()
        .or(row["vars"].as_object());
    let mut variables: Vec<_> = variables
        .into_iter()
        .flatten()
        .filter(|(name, _)| !name.starts_with("__"))
        .map(|(name, value)| format!("{name}={}", value.text()))
        .collect();
    variables.sort();
    variables.join(", ")
}

fn why_no_result(row: &Value) -> Option<String> {
    if row["success"] == true {
        return None;
    }
    // A failed assertion fills `error` too, but it leaves a grading.
    let got_no_answer = match row["failureReason"].count() {
        Some(reason) => reason == ERROR,
        None => !row["error"].is_null() && row["gradingResult"].is_null(),
    };
    if got_no_answer {
        return Some(row["error"].text());
    }
    graders_failure(&row["gradingResult"])
}

fn gradings(row: &Value) -> impl Iterator<Item = &Value> {
    row["gradingResult"]["componentResults"].items().iter()
}

/// The reason, if a grading fails only because graders broke. A set of assertions has parts.
fn graders_failure(grading: &Value) -> Option<String> {
    let parts = grading["componentResults"].items().iter();
    let failed: Vec<_> = parts.filter(|part| part["pass"] == false).collect();
    if failed.is_empty() {
        return has_broken(grading).then(|| grading["reason"].text());
    }
    let reasons: Option<Vec<_>> = failed.into_iter().map(graders_failure).collect();
    reasons?.into_iter().next()
}

fn has_broken(grading: &Value) -> bool {
    grading["metadata"]["graderError"] == true
}

/// An assertion's score is better when higher. One that a script names may be anything. The zero
/// of a grader that broke is no score, and spoils those that it is a part of.
fn scores(row: &Value) -> Vec<Score> {
    let score = |name: &str, value: &Value, is_grade| {
        Some(Score {
            is_grade,
            ..word::number(name, value.as_f64()?)
        })
    };
    let mut scores = Vec::new();
    if !gradings(row).any(has_broken) {
        scores.extend(score("score", &row["score"], true));
    }
    let named = row["namedScores"].as_object().into_iter().flatten();
    for (name, value) in named.filter(|(name, _)| *name != "score") {
        let own = || gradings(row).filter(|grading| grading["assertion"]["metric"] == **name);
        if !own().any(has_broken) {
            scores.extend(score(name, value, own().next().is_some()));
        }
    }
    scores
}
