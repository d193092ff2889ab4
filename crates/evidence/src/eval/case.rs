//! One case's attempts, counted. Every attempt is accounted for.

use std::collections::BTreeSet;

use hcl_base::markdown::code;
use hcl_base::text;

use super::run::{Attempt, Outcome};
use super::scorers::Scorers;

#[derive(Debug, Clone)]
pub struct Case {
    /// No other case has it.
    pub name: String,
    /// Before and after.
    pub sides: [CaseCounts; 2],
}

/// One case's attempts on one side.
#[derive(Debug, Clone, Default)]
pub struct CaseCounts {
    pub passed: usize,
    /// Those of the passes that were expected to fail, which their producer counts as failures.
    pub unexpected: usize,
    pub failed: usize,
    pub skipped: usize,
    pub errors: usize,
    /// Attempts that have only numbers.
    pub scored: usize,
    /// Each score, with the position of its scorer.
    pub scores: Vec<(usize, f64)>,
    /// For each attempt that lacks its result or a score, why.
    pub missing: Vec<String>,
}

impl Case {
    /// Each attempt comes with its side.
    pub(super) fn of<'a>(
        name: String,
        attempts: impl Iterator<Item = (usize, &'a Attempt)> + Clone,
        all: &Scorers,
    ) -> Self {
        let scores = attempts.clone().flat_map(|(_, attempt)| &attempt.scores);
        let expected = all.shared(scores.filter_map(|score| all.position(&score.scorer)));
        let mut sides = <[CaseCounts; 2]>::default();
        for (side, attempt) in attempts {
            sides[side].add(attempt, &expected, all);
        }
        sides
            .iter_mut()
            .for_each(|side| side.scores.shrink_to_fit());
        let was_never_tried = sides.iter().all(|side| !side.ran() && side.errors == 0);
        if was_never_tried {
            sides.iter_mut().for_each(|side| side.missing.clear());
        }
        Self { name, sides }
    }

    pub(crate) fn ran_on_both_sides(&self) -> bool {
        self.sides.iter().all(CaseCounts::ran)
    }

    /// Both sides tried it, and an attempt lacks its result or a score.
    pub(super) fn has_gap(&self) -> bool {
        !self.sides.iter().any(CaseCounts::is_absent)
            && self.sides.iter().any(|side| !side.missing.is_empty())
    }

    /// Counts each missing result as a failure, and each missing score as the worst.
    pub(super) fn fail_the_missing(&mut self, all: &Scorers) {
        let scores = self.sides.iter().flat_map(|side| &side.scores);
        let expected = all.shared(scores.map(|(position, _)| *position));
        for side in self
            .sides
            .iter_mut()
            .filter(|side| !side.missing.is_empty())
        {
            side.failed += std::mem::take(&mut side.errors) + std::mem::take(&mut side.skipped);
            side.missing.clear();
            for &scorer in &expected {
                let lacking = (side.attempts() + side.scored).saturating_sub(side.of(scorer).len());
                if let Some(worst) = all[scorer].worst() {
                    side.scores.extend(vec![(scorer, worst); lacking]);
                }
            }
        }
    }
}

impl CaseCounts {
    /// The attempts that passed or failed.
    pub fn attempts(&self) -> usize {
        self.passed + self.failed
    }

    pub(crate) fn ran(&self) -> bool {
        self.attempts() + self.scored > 0
    }

    pub(crate) fn is_absent(&self) -> bool {
        !self.ran() && self.skipped + self.errors == 0
    }

    pub(crate) fn is_flaky(&self) -> bool {
        self.passed > 0 && self.failed > 0
    }

    /// The scores of one scorer.
    pub fn of(&self, scorer: usize) -> Vec<f64> {
        let own = self
            .scores
            .iter()
            .filter(|(position, _)| *position == scorer);
        own.map(|(_, score)| *score).collect()
    }

    fn add(&mut self, attempt: &Attempt, expected: &BTreeSet<usize>, all: &Scorers) {
        let expected = expected.iter().map(|position| &all[*position]);
        let lacking: Vec<_> = expected
            .filter(|scorer| !scorer.has_scored(attempt))
            .collect();
        // Its other scores cannot pass an attempt whose judge gave none.
        let is_unjudged =
            attempt.outcome == Outcome::Scored && lacking.iter().any(|scorer| scorer.decides());
        match all.outcome(attempt) {
            Outcome::Error => {
                self.errors += 1;
                return self.missing.push(why(attempt, "an error"));
            }
            Outcome::Skipped => {
                self.skipped += 1;
                return self.missing.push(why(attempt, "skipped"));
            }
            Outcome::Passed | Outcome::Scored if is_unjudged => self.errors += 1,
            Outcome::Passed => self.passed += 1,
            Outcome::PassedUnexpectedly => {
                self.passed += 1;
                self.unexpected += 1;
            }
            Outcome::Failed => self.failed += 1,
            Outcome::Scored => self.scored += 1,
        }
        if let Some(scorer) = lacking.first() {
            self.missing
                .push(format!("no score from {}", code(&scorer.name)));
        }
        for score in &attempt.scores {
            if let Some(position) = all.position(&score.scorer) {
                self.scores.push((position, score.value));
            }
        }
    }
}

fn why(attempt: &Attempt, otherwise: &str) -> String {
    match attempt.error.trim() {
        "" => otherwise.to_owned(),
        error => code(&text::shorten(error, 60)),
    }
}
