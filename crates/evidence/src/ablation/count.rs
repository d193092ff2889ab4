//! What runs gave for each case. Every attempt is accounted for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::odds::Rate;
use crate::eval::{CaseCounts, Missing};

/// Cases by name.
pub type Counts = BTreeMap<String, Count>;

/// One run of the evals.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Run {
    pub counts: Counts,
    /// Why it did not end well. A case that it lacks is then missing.
    pub failure: Option<String>,
}

/// A case's attempts.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Count {
    pub passed: usize,
    pub failed: usize,
    /// For each attempt without a result, why.
    pub missing: Vec<String>,
}

/// What the attempts without a result are taken for.
#[derive(Clone, Copy)]
pub enum Reading {
    LeftOut,
    AsFailures,
}

impl Reading {
    /// Those that must agree on a verdict.
    pub fn all(missing: Missing) -> &'static [Self] {
        match missing {
            Missing::Unknown => &[Self::LeftOut, Self::AsFailures],
            Missing::Fail => &[Self::AsFailures],
        }
    }
}

impl Run {
    pub(super) fn count(&self, case: &str) -> Count {
        let lost = || Count {
            missing: Vec::from_iter(self.failure.clone()),
            ..Count::default()
        };
        self.counts.get(case).cloned().unwrap_or_else(lost)
    }
}

impl Count {
    pub fn of<'a>(tallies: impl Iterator<Item = &'a CaseCounts>) -> Self {
        let mut sum = Self::default();
        for tally in tallies {
            // One run gives no reason for a case that it only skipped, but another prompt may run it.
            let mut missing = tally.missing.clone();
            missing.resize(tally.errors + tally.skipped, "skipped".to_owned());
            sum.add(Self {
                passed: tally.passed,
                failed: tally.failed,
                missing,
            });
        }
        sum
    }

    /// With or without a result.
    pub fn attempts(&self) -> usize {
        self.passed + self.failed + self.missing.len()
    }

    pub(super) fn add(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.missing.extend(other.missing);
    }

    pub(super) fn rate(&self, reading: Reading) -> Rate {
        let failed = match reading {
            Reading::LeftOut => self.failed,
            Reading::AsFailures => self.failed + self.missing.len(),
        };
        Rate {
            passed: self.passed,
            failed,
        }
    }
}
