//! Inspect AI's logs: one JSON file, or `.eval`, a zip of them.

mod archive;
mod sample;
mod scores;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

pub use archive::read as read_archive;
pub use scores::without_letters;

use crate::eval::run::{Attempt, Outcome, Reduced, Run, Score, shared_name, total};
use hcl_base::error::Result;
use hcl_base::json::{self, Loose, damaged};
use sample::Sample;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Log {
    status: Value,
    eval: Value,
    results: Value,
    stats: Value,
    samples: Option<Vec<Sample>>,
    reductions: Option<Vec<Reduction>>,
}

/// For one scorer and reducer, what each sample's epochs came to.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Reduction {
    scorer: Option<String>,
    reducer: Option<String>,
    samples: Vec<ReducedSample>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReducedSample {
    sample_id: Value,
    value: Value,
}

pub fn is_log(outline: &Value) -> bool {
    let has_task = outline["eval"].get("task").is_some();
    let has_log = outline["eval"].is_object() && outline.get("status").is_some();
    has_log && (has_task || outline["samples"].is_array())
}

/// It keeps little of each sample, so memory follows the file.
pub fn read(text: &str) -> Result<Run> {
    json::admit(text)?;
    let log: Log = json::parse_as(text).map_err(damaged)?;
    log.run("inspect-json")
}

impl Log {
    fn run(mut self, format: &'static str) -> Result<Run> {
        let samples = self.samples.take().unwrap_or_default();
        if let Some(index) = samples.iter().position(|sample| sample.id.is_empty()) {
            return Err(damaged(format!("sample {} has no id", index + 1)));
        }
        let seconds = total(samples.iter().map(|sample| sample.seconds));
        let attempts = self.attempts(samples);
        let status = self.status.word().filter(|status| status != "success");
        Ok(Run {
            format,
            reduced: self.reduced(&attempts),
            attempts,
            metrics: self.metrics(),
            tokens: self.usage("total_tokens"),
            cost: self.usage("total_cost"),
            seconds,
            unfinished: status.map(|status| format!("its status is `{status}`")),
            ..Run::default()
        })
    }

    fn attempts(&self, samples: Vec<Sample>) -> Vec<Attempt> {
        let [task, model] = ["task", "model"].map(|key| shared_name(&self.eval[key].text()));
        let declared = self.eval["scorers"].items().len();
        let seen = samples.iter().map(|sample| sample.scorers);
        let scorers = seen.fold(declared, usize::max);
        let attempt = |sample: Sample| Attempt {
            task: task.clone(),
            model: model.clone(),
            ..sample.attempt(scorers)
        };
        samples.into_iter().map(attempt).collect()
    }

    fn usage(&self, key: &str) -> Option<f64> {
        let models = self.stats["model_usage"].as_object()?;
        total(models.values().map(|usage| usage[key].number()))
    }

    /// With several reducers, each name says which one it is for.
    fn metrics(&self) -> Vec<(String, f64)> {
        let scores = self.results["scores"].items();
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
        let reducer = reducer(&self.results)?;
        let older = Vec::deserialize(&self.results["sample_reductions"]).unwrap_or_default();
        let reductions = self.reductions.iter().flatten().chain(&older);
        let values = reduced_values(reductions, &reducer);
        if values.is_empty() {
            return None;
        }
        let reduce = |epoch: &Attempt| match values.get(&epoch.name) {
            Some(values) if epoch.outcome == Outcome::Scored => Attempt {
                scores: of_the_same_kind(scores::of(values.iter().copied()), &epoch.scores),
                ..epoch.clone()
            },
            _ => epoch.clone(),
        };
        Some(Reduced {
            attempts: one_of_each(attempts).into_iter().map(reduce).collect(),
            reducer,
        })
    }
}

/// Each sample's scorers and their values.
fn reduced_values<'a>(
    reductions: impl Iterator<Item = &'a Reduction>,
    reducer: &str,
) -> FxHashMap<String, Vec<(&'a str, &'a Value)>> {
    let mut values: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for reduction in reductions.filter(|reduction| reduction.reducer.as_deref() == Some(reducer)) {
        let scorer = reduction.scorer.as_deref().unwrap_or("score");
        for sample in &reduction.samples {
            let own = values.entry(sample.sample_id.text()).or_default();
            own.push((scorer, &sample.value));
        }
    }
    values
}

/// The reducer behind Inspect's first figure, unless that is the mean.
fn reducer(results: &Value) -> Option<String> {
    let reducer = results["scores"][0]["reducer"].word();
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
        } else if chosen[position].scores.is_empty() || chosen[position].outcome == Outcome::Error {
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
