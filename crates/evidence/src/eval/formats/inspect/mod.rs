//! Inspect AI's logs: one JSON file, or `.eval`, a zip of them.

mod archive;
mod scores;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Map, Value};

pub use archive::read as read_archive;
pub use scores::without_letters;

use crate::eval::run::{Attempt, Outcome, Reduced, Run, Score, total};
use hcl_base::error::Result;
use hcl_base::json::{Loose, damaged};

struct Log<'a> {
    format: &'static str,
    header: &'a Value,
    samples: &'a [Sample],
    /// For each scorer and reducer, what each sample's epochs came to.
    reductions: &'a Value,
}

/// One epoch of a sample, without its transcript.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Sample {
    id: Value,
    input: Value,
    scores: Option<Map<String, Value>>,
    /// From before a task could have several scorers.
    score: Value,
    error: Value,
    total_time: Value,
}

pub fn read(log: &Value) -> Option<Result<Run>> {
    let has_task = log["eval"].get("task").is_some();
    let has_log = log["eval"].is_object() && log.get("status").is_some();
    (has_log && (has_task || log["samples"].is_array())).then(|| read_json(log))
}

fn read_json(log: &Value) -> Result<Run> {
    let samples = log["samples"].items().iter().map(Sample::deserialize);
    let samples: serde_json::Result<Vec<_>> = samples.collect();
    let log = Log {
        format: "inspect-json",
        header: log,
        samples: &samples.map_err(damaged)?,
        reductions: &log["reductions"],
    };
    log.run()
}

impl Log<'_> {
    fn run(&self) -> Result<Run> {
        if let Some(index) = self
            .samples
            .iter()
            .position(|sample| sample.id.text().is_empty())
        {
            return Err(damaged(format!("sample {} has no id", index + 1)));
        }
        let attempts: Vec<_> = self
            .samples
            .iter()
            .map(|sample| self.attempt(sample))
            .collect();
        let status = self.header["status"]
            .word()
            .filter(|status| status != "success");
        Ok(Run {
            format: self.format,
            reduced: self.reduced(&attempts),
            attempts,
            metrics: self.metrics(),
            tokens: self.usage("total_tokens"),
            cost: self.usage("total_cost"),
            seconds: total(self.samples.iter().map(|sample| sample.total_time.number())),
            unfinished: status.map(|status| format!("its status is `{status}`")),
            ..Run::default()
        })
    }

    fn attempt(&self, sample: &Sample) -> Attempt {
        let scores = match &sample.scores {
            Some(scores) => scores::of(
                scores
                    .iter()
                    .map(|(name, score)| (&**name, &score["value"])),
            ),
            None => scores::of([("score", &sample.score["value"])].into_iter()),
        };
        Attempt {
            name: sample.id.text(),
            task: self.header["eval"]["task"].text(),
            model: self.header["eval"]["model"].text(),
            input: words(&sample.input),
            // A cancelled sample has an error too.
            outcome: if sample.error.is_null() {
                Outcome::Scored
            } else {
                Outcome::Error
            },
            scores,
            ..Attempt::default()
        }
    }

    fn usage(&self, key: &str) -> Option<f64> {
        let models = self.header["stats"]["model_usage"].as_object()?;
        total(models.values().map(|usage| usage[key].number()))
    }

    /// With several reducers, each name says which one it is for.
    fn metrics(&self) -> Vec<(String, f64)> {
        let scores = self.header["results"]["scores"].items();
        let several = scores
            .iter()
            .any(|score| score["reducer"] != scores[0]["reducer"]);
        let mut metrics = Vec::new();
        for score in scores {
            let reducer = match score["reducer"].word() {
                Some(name) if several => format!(" ({name})"),
                _ => String::new(),
            };
            for (name, metric) in score["metrics"].as_object().into_iter().flatten() {
                if let Some(value) = metric["value"].number() {
                    let name = format!("{} {name}{reducer}", score["name"].text());
                    metrics.push((name, value));
                }
            }
        }
        metrics
    }

    /// Takes Inspect's own results, since a reducer can be any function.
    fn reduced(&self, attempts: &[Attempt]) -> Option<Reduced> {
        let reducer = reducer(self.header)?;
        let values = self.reduced_values(&reducer);
        if values.is_empty() {
            return None;
        }
        let reduce = |epoch: &Attempt| match values.get(&epoch.name) {
            Some(values) => Attempt {
                outcome: Outcome::Scored,
                scores: of_the_same_kind(scores::of(values.iter().copied()), &epoch.scores),
                ..epoch.clone()
            },
            None => epoch.clone(),
        };
        Some(Reduced {
            attempts: one_of_each(attempts).into_iter().map(reduce).collect(),
            reducer,
        })
    }

    /// Each sample's scorers and their values.
    fn reduced_values(&self, reducer: &str) -> FxHashMap<String, Vec<(&str, &Value)>> {
        let older = self.header["results"]["sample_reductions"].items();
        let reductions = self.reductions.items().iter().chain(older);
        let mut values: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for reduction in reductions.filter(|reduction| reduction["reducer"] == reducer) {
            let scorer = reduction["scorer"].as_str().unwrap_or("score");
            for sample in reduction["samples"].items() {
                let own = values.entry(sample["sample_id"].text()).or_default();
                own.push((scorer, &sample["value"]));
            }
        }
        values
    }
}

/// The reducer behind Inspect's first figure, unless that is the mean.
fn reducer(header: &Value) -> Option<String> {
    let reducer = header["results"]["scores"][0]["reducer"].word();
    reducer.filter(|reducer| reducer != "mean")
}

/// One epoch of each sample, with scores if any has them.
fn one_of_each(attempts: &[Attempt]) -> Vec<&Attempt> {
    let mut positions = FxHashMap::default();
    let mut chosen = Vec::new();
    for attempt in attempts {
        let position = *positions.entry(&attempt.name).or_insert(chosen.len());
        if position == chosen.len() {
            chosen.push(attempt);
        } else if chosen[position].scores.is_empty() {
            chosen[position] = attempt;
        }
    }
    chosen
}

/// Most reducers turn grades into plain numbers.
fn of_the_same_kind(mut reduced: Vec<Score>, originals: &[Score]) -> Vec<Score> {
    for score in &mut reduced {
        if let Some(original) = originals.iter().find(|other| other.scorer == score.scorer) {
            score.is_grade = original.is_grade;
            score.is_word = original.is_word;
        }
    }
    reduced
}

/// An input's text, without the ids that its messages get anew in each run.
fn words(input: &Value) -> String {
    match input {
        Value::Array(parts) => parts.iter().map(words).collect::<Vec<_>>().join("\n"),
        Value::Object(_) => words(input.any(&["content", "text"])),
        _ => input.text(),
    }
}
