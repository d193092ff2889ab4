//! Results of eval runs. Every format is read into the same [`Run`].

mod compare;
mod inspect;
mod junit;
mod promptfoo;

use serde::Serialize;

pub use compare::Comparison;

use crate::error::{Error, Result};
use crate::json;

#[derive(Debug, Default)]
pub struct Run {
    format: &'static str,
    cases: Vec<Case>,
    /// The prompts under test, in the run's order.
    prompts: Vec<String>,
    tokens: Option<f64>,
    seconds: Option<f64>,
    cost: Option<f64>,
    /// Such as that the run was cancelled.
    pub note: Option<String>,
}

#[derive(Debug)]
struct Case {
    name: String,
    /// Tells apart cases of one name.
    scope: String,
    /// A position in [`Run::prompts`].
    prompt: Option<usize>,
    outcome: Outcome,
}

/// An error counts as failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Passed,
    Failed,
    Skipped,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub format: &'static str,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
}

impl Run {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let run = if bytes.starts_with(b"PK") {
            inspect::read_archive(bytes)?
        } else {
            Self::read_text(&crate::text::decode_lossy(bytes))?
        };
        if run.cases.is_empty() {
            return Err(
                Error::new(format!("it is {}, but holds no case", run.format))
                    .hint("see whether the run finished, and logs its cases"),
            );
        }
        Ok(run)
    }

    fn read_text(text: &str) -> Result<Self> {
        let unknown = || {
            Error::new("it is in no eval format that hcl knows")
                .hint("give JUnit XML, promptfoo JSON, or an Inspect log")
        };
        match text.trim_start().chars().next() {
            Some('<') => junit::read(text).unwrap_or_else(|| Err(unknown())),
            Some('{' | '[') => {
                let document = json::parse(text).map_err(json::damaged)?;
                inspect::read(&document)
                    .or_else(|| promptfoo::read(&document))
                    .unwrap_or_else(|| Err(unknown()))
            }
            _ => Err(unknown()),
        }
    }

    pub fn summary(&self) -> Summary {
        let count = |outcome| {
            self.cases
                .iter()
                .filter(|case| case.outcome == outcome)
                .count()
        };
        let [passed, failed, skipped] =
            [Outcome::Passed, Outcome::Failed, Outcome::Skipped].map(count);
        let rounded = |figure: Option<f64>| figure.map(|figure| (figure * 1e9).round() / 1e9);
        let (format, total) = (self.format, self.cases.len());
        Summary {
            format,
            passed,
            failed,
            skipped,
            total,
            tokens: self.tokens,
            seconds: rounded(self.seconds),
            cost: rounded(self.cost),
        }
    }

    pub fn failures(&self) -> Vec<String> {
        let named = compare::names(
            self,
            &self.prompts,
            &compare::ambiguous(&[(self, &self.prompts)]),
        );
        named
            .into_iter()
            .filter(|(_, outcome)| *outcome == Outcome::Failed)
            .map(|(name, _)| name)
            .collect()
    }
}

/// The sum of those that are recorded.
fn total(figures: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    figures.flatten().reduce(|a, b| a + b)
}
