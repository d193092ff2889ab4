//! A case's attempts as passes and failures, for `audit` and `ablate`.

use serde::{Deserialize, Serialize};

use super::case::CaseCounts;
use super::conventions::Missing;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Count {
    pub passed: usize,
    pub failed: usize,
    /// For each attempt without a result, why.
    pub missing: Vec<String>,
    /// How many of those were skipped.
    pub skipped: usize,
}

/// What the attempts without a result are taken for.
#[derive(Clone, Copy)]
pub enum Reading {
    LeftOut,
    AsFailures,
}

impl Reading {
    /// Those that count.
    pub fn all(missing: Missing) -> &'static [Self] {
        match missing {
            Missing::Unknown => &[Self::LeftOut, Self::AsFailures],
            Missing::Fail => &[Self::AsFailures],
        }
    }
}

impl Count {
    pub(super) fn of(counts: &CaseCounts) -> Self {
        // A case that one run only skipped has no reasons, but another run may try it.
        let mut missing = counts.missing.clone();
        missing.resize(counts.errors + counts.skipped, "skipped".to_owned());
        Self {
            passed: counts.passed,
            failed: counts.failed,
            missing,
            skipped: counts.skipped,
        }
    }

    /// With or without a result.
    pub fn attempts(&self) -> usize {
        self.passed + self.failed + self.missing.len()
    }

    pub fn was_tried(&self) -> bool {
        self.attempts() > self.skipped
    }

    pub fn failures(&self, reading: Reading) -> usize {
        match reading {
            Reading::LeftOut => self.failed,
            Reading::AsFailures => self.failed + self.missing.len(),
        }
    }

    /// Its passes and attempts, if that reading leaves any.
    pub fn read(&self, reading: Reading) -> Option<(usize, usize)> {
        let attempts = self.passed + self.failures(reading);
        (attempts > 0).then_some((self.passed, attempts))
    }

    pub fn add(&mut self, other: Self) {
        self.passed += other.passed;
        self.failed += other.failed;
        self.missing.extend(other.missing);
        self.skipped += other.skipped;
    }
}
