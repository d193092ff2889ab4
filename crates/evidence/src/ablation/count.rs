//! What runs gave for each case. Every attempt is accounted for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::odds::Rate;
use crate::eval::{Count, Reading};

/// Cases by name.
pub type Counts = BTreeMap<String, Count>;

/// One run of the evals.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Run {
    pub counts: Counts,
    /// Why it did not end well. A case that it lacks is then missing.
    pub failure: Option<String>,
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
    pub(super) fn rate(&self, reading: Reading) -> Rate {
        Rate {
            passed: self.passed,
            failed: self.failures(reading),
        }
    }
}
