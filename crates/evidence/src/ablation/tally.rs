//! One case with the whole prompt and with a variant of it.
//!
//! Nobody knows what an attempt without a result would have been. So a finding stands only if every
//! reading has it.

use std::collections::BTreeSet;

use super::odds::{Rate, odds};
use crate::eval::{Count, Reading};

/// More reasons than these would bury the figures.
const MOST_REASONS: usize = 2;

pub struct Tally {
    pub case: String,
    pub with: Count,
    pub without: Count,
    pub readings: &'static [Reading],
}

/// The odds that a finding takes.
#[derive(Clone, Copy)]
pub struct Bar {
    /// For a fall or a rise.
    pub proof: f64,
    /// Against a fall.
    pub cleared: f64,
}

impl Tally {
    pub fn falls(&self, bar: Bar) -> bool {
        self.rates()
            .all(|(with, without)| odds(with, without) >= bar.proof)
    }

    pub fn rises(&self, bar: Bar) -> bool {
        self.rates()
            .all(|(with, without)| odds(without, with) >= bar.proof)
    }

    pub fn is_cleared(&self, bar: Bar) -> bool {
        self.suspicion() * bar.cleared <= 1.0
    }

    /// Whether some reading favours a rise.
    pub fn may_rise(&self) -> bool {
        self.rates()
            .any(|(with, without)| odds(without, with) > 1.0)
    }

    /// One reading proves a fall and another rules it out, which more runs would hardly mend.
    pub fn is_disputed(&self, bar: Bar) -> bool {
        let clears = |(with, without)| odds(with, without) * bar.cleared <= 1.0;
        self.suspicion() >= bar.proof && self.rates().any(clears)
    }

    /// The odds of a fall, in the reading where they are highest.
    pub fn suspicion(&self) -> f64 {
        let each = self.rates().map(|(with, without)| odds(with, without));
        each.fold(0.0, f64::max)
    }

    /// Whether some reading has nothing to compare.
    pub fn lacks_a_side(&self) -> bool {
        self.rates()
            .any(|(with, without)| with.attempts() == 0 || without.attempts() == 0)
    }

    pub fn never_passes(&self) -> bool {
        self.with.passed + self.without.passed == 0
    }

    pub fn mostly_fails_anyway(&self) -> bool {
        self.rates().any(|(with, _)| with.passed < with.failed)
    }

    /// The pass rate, in percent, that the variant is above in every reading.
    pub fn ruled_out(&self) -> u32 {
        self.without.rate(Reading::AsFailures).ruled_out()
    }

    /// How the case moved, and how many attempts are missing, where and why.
    pub fn figures(&self) -> String {
        let mut moves: Vec<_> = self
            .rates()
            .map(|(with, without)| format!("from {with} to {without}"))
            .collect();
        moves.dedup();
        let figures = format!("{} goes {}", self.case, moves.join(", or "));
        let sides = [(&self.with, "before"), (&self.without, "after")];
        let gaps: Vec<_> = sides.into_iter().filter_map(gap).collect();
        if gaps.is_empty() {
            return figures;
        }
        format!(
            "{figures} with the missing attempts as failures ({})",
            gaps.join("; ")
        )
    }

    /// With the whole prompt and with the variant, in each reading.
    fn rates(&self) -> impl Iterator<Item = (Rate, Rate)> {
        let both = |reading: &Reading| (self.with.rate(*reading), self.without.rate(*reading));
        self.readings.iter().map(both)
    }
}

fn gap((count, side): (&Count, &str)) -> Option<String> {
    if count.missing.is_empty() {
        return None;
    }
    let reasons: BTreeSet<_> = count.missing.iter().map(String::as_str).collect();
    let mut reasons = Vec::from_iter(reasons);
    if reasons.len() > MOST_REASONS {
        reasons.truncate(MOST_REASONS);
        reasons.push("and more");
    }
    let missing = count.missing.len();
    Some(format!("{missing} missing {side}: {}", reasons.join(", ")))
}
