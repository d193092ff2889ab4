//! One side's results, counted as their producer counts them.

use hcl_base::error::Result;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::case::Case;
use super::conventions::Conventions;
use super::how_read::HowRead;
use super::pairing;
use super::run::{Run, total};
use super::scorers::{Directions, Scorers};

/// Counts of attempts. What is empty or says nothing new is left out of the JSON.
#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub format: &'static str,
    pub passed: usize,
    pub failed: usize,
    /// With the errors.
    pub skipped: usize,
    pub total: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub errors: usize,
    /// Attempts that have only numbers, and so neither pass nor fail.
    #[serde(skip_serializing_if = "is_zero")]
    pub scored: usize,
    /// How many cases the attempts are at, where some have several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cases: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<String>,
    /// How each kind of file was read.
    pub read: Vec<HowRead>,
}

/// What `hcl eval FILE` says.
#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reducer: Option<String>,
    /// The mean of each scorer.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub means: Map<String, Value>,
    /// The producer's own figures, for a single run.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub metrics: Map<String, Value>,
    /// The cases that never passed.
    #[serde(skip)]
    pub failures: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flaky: Vec<String>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Summary {
    pub(super) fn of(runs: &[Run], cases: &[Case], side: usize) -> Self {
        let sum = |figure: fn(&Run) -> Option<f64>| {
            total(runs.iter().map(figure)).map(|sum| (sum * 1e9).round() / 1e9)
        };
        let mut summary = Self {
            format: runs.first().map_or("", |run| run.format),
            tokens: sum(|run| run.tokens),
            seconds: sum(|run| run.seconds),
            cost: sum(|run| run.cost),
            unfinished: runs.iter().find_map(|run| run.unfinished.clone()),
            read: HowRead::by_kind(runs.iter().map(Run::how_read)),
            ..Self::default()
        };
        if runs.iter().any(|run| run.format != summary.format) {
            summary.format = "mixed";
        }
        for counts in cases.iter().map(|case| &case.sides[side]) {
            summary.passed += counts.passed - counts.unexpected;
            summary.failed += counts.failed + counts.unexpected;
            summary.skipped += counts.skipped + counts.errors;
            summary.errors += counts.errors;
            summary.scored += counts.scored;
        }
        summary.total = pairing::attempts(runs).count();
        let present = cases.iter().filter(|case| !case.sides[side].is_absent());
        summary.cases = Some(present.count()).filter(|cases| *cases != summary.total);
        summary
    }
}

impl Report {
    pub fn of(mut runs: Vec<Run>, flags: &Directions, usual: &Conventions) -> Result<Self> {
        let mut reducer = None;
        for run in &mut runs {
            if let Some(reduced) = run.reduced.take() {
                run.attempts = reduced.attempts;
                reducer = Some(reduced.reducer);
            }
        }
        let scorers = Scorers::of([&[], &runs], flags, &usual.directions)?;
        let cases = pairing::pair([&[], &runs], &scorers).cases;
        let mut failures = Vec::new();
        let mut flaky = Vec::new();
        for case in &cases {
            let tally = &case.sides[1];
            if tally.is_flaky() {
                flaky.push(case.name.clone());
            } else if tally.failed > 0 {
                failures.push(case.name.clone());
            }
        }
        let mut means = Map::new();
        for (position, scorer) in scorers.reported() {
            let case_mean = |case: &Case| mean(&case.sides[1].of(position));
            let case_means: Vec<_> = cases.iter().filter_map(case_mean).collect();
            if let Some(overall) = mean(&case_means) {
                means.insert(scorer.name.clone(), json!(overall));
            }
        }
        let metrics = match &runs[..] {
            [only] => &only.metrics[..],
            _ => &[],
        };
        Ok(Self {
            summary: Summary::of(&runs, &cases, 1),
            reducer,
            means,
            metrics: metrics
                .iter()
                .map(|(name, value)| (name.clone(), json!(value)))
                .collect(),
            failures,
            flaky,
        })
    }
}

pub(super) fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}
