//! One case's attempts, counted. Every attempt is accounted for.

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
    /// The positions of the scorers that each of its attempts should have.
    scorers: Vec<usize>,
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
    pub(super) fn of(name: String, attempts: &[Vec<&Attempt>; 2], all: &Scorers) -> Self {
        let scores = attempts
            .iter()
            .flatten()
            .flat_map(|attempt| &attempt.scores);
        let mut scorers: Vec<_> = scores
            .filter_map(|score| all.shared(&score.scorer))
            .collect();
        scorers.sort_unstable();
        scorers.dedup();
        scorers.shrink_to_fit();
        let mut sides = <[CaseCounts; 2]>::default();
        for (side, attempts) in sides.iter_mut().zip(attempts) {
            for attempt in attempts {
                side.add(attempt, &scorers, all);
            }
            side.scores.shrink_to_fit();
        }
        let was_never_tried = sides.iter().all(|side| !side.ran() && side.errors == 0);
        if was_never_tried {
            sides.iter_mut().for_each(|side| side.missing.clear());
        }
        Self {
            name,
            sides,
            scorers,
        }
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
        for side in self
            .sides
            .iter_mut()
            .filter(|side| !side.missing.is_empty())
        {
            side.failed += std::mem::take(&mut side.errors) + std::mem::take(&mut side.skipped);
            side.missing.clear();
            for &scorer in &self.scorers {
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

    fn add(&mut self, attempt: &Attempt, expected: &[usize], all: &Scorers) {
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
