//! What every format is read into.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use schemars::JsonSchema;
use serde::Deserialize;

use super::how_read::HowRead;

/// One file of results.
#[derive(Debug, Default)]
pub struct Run {
    pub format: &'static str,
    pub attempts: Vec<Attempt>,
    /// One attempt for each case, where the producer reports something other than the mean of its
    /// attempts.
    pub reduced: Option<Reduced>,
    /// The figures that the producer states, such as `("match accuracy", 0.75)`.
    pub metrics: Vec<(String, f64)>,
    /// Whether a case is named with its model and prompt even where the run has only one of each.
    pub names_variants: bool,
    pub tokens: Option<f64>,
    pub seconds: Option<f64>,
    pub cost: Option<f64>,
    /// Why cases may be missing, such as "its status is `cancelled`".
    pub unfinished: Option<String>,
    pub reading: HowRead,
}

#[derive(Debug)]
pub struct Reduced {
    pub reducer: String,
    pub attempts: Vec<Attempt>,
}

/// One try at a case. Attempts of one case have equal `name`, `scope`, `task`, `model` and
/// `prompt`.
#[derive(Debug, Clone, Default)]
pub struct Attempt {
    /// Without the number of the repeat.
    pub name: String,
    /// Tells apart cases of one name. It counts only where one run has that name in several scopes.
    pub scope: String,
    /// Empty where unknown. One that only one side has pairs with the one in its place on the
    /// other.
    pub task: String,
    pub model: String,
    pub prompt: String,
    /// What the case asks. It tells apart cases of one name, and pairs those whose names are only
    /// positions.
    pub input: String,
    pub outcome: Outcome,
    /// Why it has no result, in its producer's words. Empty where unknown.
    pub error: String,
    pub scores: Vec<Score>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    /// Also an expected failure.
    #[default]
    Skipped,
    /// An expected failure passed, and the producer counts that as a failure.
    PassedUnexpectedly,
    /// No result: it was cancelled, something other than the agent stopped it, or its judge failed.
    Error,
    /// The producer gives only scores. Whether they mean pass or fail is decided from all the runs.
    Scored,
}

#[derive(Debug, Clone)]
pub struct Score {
    pub scorer: String,
    pub value: f64,
    /// The format itself says that higher is better, as with "correct" and "incorrect". True or
    /// false does not.
    pub is_grade: bool,
    /// It was written as a word or a boolean, so only 1 passes, whatever else occurs.
    pub is_word: bool,
}

/// Where a table has its columns.
#[derive(Debug, Clone, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Fields {
    /// In a table of results, the field that names the case, such as vars.id
    #[arg(long, value_name = "FIELD")]
    pub id_field: Option<String>,
    /// In a table of results, the field with the outcome or a score; can be repeated
    #[arg(long, value_name = "FIELD")]
    pub score_field: Vec<String>,
}

impl Run {
    pub(super) fn how_read(&self) -> HowRead {
        HowRead {
            format: self.format,
            files: 1,
            ..self.reading.clone()
        }
    }
}

impl Fields {
    pub(super) fn all(&self) -> impl Iterator<Item = &str> {
        self.id_field
            .iter()
            .chain(&self.score_field)
            .map(String::as_str)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }
}

/// The sum of those that are recorded.
pub fn total(figures: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    figures.flatten().reduce(|a, b| a + b)
}

/// Bounds a name that a file states once and each attempt holds. Names that differ stay different.
pub fn shared_name(name: &str) -> String {
    const MOST_CHARACTERS: usize = 200;
    match name.char_indices().nth(MOST_CHARACTERS) {
        Some((cut, _)) => format!("{}… {:x}", &name[..cut], FxBuildHasher.hash_one(name)),
        None => name.to_owned(),
    }
}
