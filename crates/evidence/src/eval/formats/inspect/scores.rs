//! The values that Inspect's scorers give.

use std::collections::BTreeSet;

use hcl_base::error::{Error, Result};
use serde_json::Value;

use crate::eval::formats::word::{self, Word};
use crate::eval::run::{Run, Score};

/// The value of a letter that is not Inspect's, until [`without_letters`] has seen the whole run.
const LETTER: f64 = f64::NAN;

/// One score for each scorer, and for each part of a dict or a list. A dict's key goes by its own
/// name, as in Inspect's results, unless another scorer has that name too.
pub fn of<'a>(values: impl Iterator<Item = (&'a str, &'a Value)> + Clone) -> Vec<Score> {
    let mut scores = Vec::new();
    for (scorer, value) in values.clone() {
        let is_taken = |key: &str| {
            let mut others = values.clone().filter(|(other, _)| *other != scorer);
            others.any(|(other, value)| other == key || value.get(key).is_some())
        };
        match value {
            Value::Object(parts) => scores.extend(parts.iter().filter_map(|(key, part)| {
                if is_taken(key) {
                    score(&format!("{scorer}.{key}"), part)
                } else {
                    score(key, part)
                }
            })),
            Value::Array(parts) => {
                let parts = parts.iter().enumerate();
                scores
                    .extend(parts.filter_map(|(at, part)| score(&format!("{scorer}.{at}"), part)));
            }
            _ => scores.extend(score(scorer, value)),
        }
    }
    scores
}

/// `None` for a sample that was left unscored, and for a label that stands for no number.
fn score(scorer: &str, value: &Value) -> Option<Score> {
    let text = match value {
        Value::Bool(truth) => return Word::Truth(*truth).score(scorer),
        Value::Number(number) => return Some(word::number(scorer, number.as_f64()?)),
        _ => value.as_str()?,
    };
    match text {
        "C" => Word::Grade(true).score(scorer),
        "I" | "N" => Word::Grade(false).score(scorer),
        "P" => Word::Grade(false).score(scorer).map(|grade| Score {
            value: 0.5,
            ..grade
        }),
        _ => match text.parse::<f64>() {
            Ok(number) => number.is_finite().then(|| word::number(scorer, number)),
            // Any other letter is a label, such as the answer to a choice.
            Err(_) if text.len() == 1 => Some(word::number(scorer, LETTER)),
            Err(_) => Word::parse(text)?.score(scorer),
        },
    }
}

/// Leaves out each scorer that gives other letters than Inspect's own, since its C is no pass.
pub fn without_letters(mut run: Run) -> Result<Run> {
    let scores = run.attempts.iter().flat_map(|attempt| &attempt.scores);
    let letters = scores.filter(|score| score.value.is_nan());
    let lettered: BTreeSet<_> = letters.map(|score| score.scorer.clone()).collect();
    let reduced = run
        .reduced
        .iter_mut()
        .flat_map(|reduced| &mut reduced.attempts);
    for attempt in run.attempts.iter_mut().chain(reduced) {
        attempt
            .scores
            .retain(|score| !lettered.contains(&score.scorer));
    }
    let has_no_score = run.attempts.iter().all(|attempt| attempt.scores.is_empty());
    if let Some(scorer) = lettered.first().filter(|_| has_no_score) {
        let error = Error::new(format!(
            "`{scorer}` gives letters, and hcl cannot tell which of them pass"
        ));
        return Err(error.hint("let the scorer return numbers, or only C, P and I"));
    }
    run.reading.left_out = lettered;
    Ok(run)
}
