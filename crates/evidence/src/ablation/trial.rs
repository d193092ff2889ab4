//! One rule, tried on its own cases.

use hcl_base::error::Result;
use hcl_base::text::count;
use serde::Serialize;

use super::reruns::{PROOF, Runs};
use super::runner::Variant;
use super::tally::{Bar, Tally};

/// The odds against a need at which a rule's own case is cleared.
pub const CLEARED: f64 = 50.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Needed,
    NotNeeded,
    Harmful,
    /// No case misses it, but nothing says that the suite has a case for it.
    Unnoticed,
    Unclear,
    Untested,
}

pub struct Trial {
    pub cases: Vec<String>,
    /// Whether an entry says that these are the rule's cases.
    pub has_named_cases: bool,
    pub verdict: Verdict,
    pub why: String,
}

impl Trial {
    pub(super) fn new(cases: Vec<String>) -> Self {
        Self {
            has_named_cases: !cases.is_empty(),
            cases,
            verdict: Verdict::Untested,
            why: "it has no cases".to_owned(),
        }
    }

    /// Whether there are grounds to take the rule out.
    pub fn is_cut(&self) -> bool {
        self.has_named_cases && matches!(self.verdict, Verdict::NotNeeded | Verdict::Harmful)
    }

    pub(super) fn hold(&mut self, runs: &mut Runs, rule: usize) -> Result<()> {
        if self.cases.is_empty() {
            return Ok(());
        }
        let variant = Variant::Without([rule].into());
        let bar = Bar {
            proof: PROOF * self.cases.len() as f64,
            cleared: CLEARED,
        };
        let is_decided =
            |tally: &Tally| tally.rises(bar) || tally.is_cleared(bar) && !tally.may_rise();
        runs.repeat(&variant, &self.cases, bar, is_decided)?;
        self.judge(&runs.tallies(&variant, &self.cases), bar);
        Ok(())
    }

    pub(super) fn go_unnoticed(&mut self) {
        self.verdict = Verdict::Unnoticed;
        self.why = "this suite does not notice it".to_owned();
    }

    pub(super) fn doubt(&mut self, why: String) {
        self.verdict = Verdict::Unclear;
        self.why = why;
    }

    fn judge(&mut self, tallies: &[Tally], bar: Bar) {
        let without_it = |tally: &Tally| format!("without it, {}", tally.figures());
        let is_open = |tally: &&Tally| tally.lacks_a_side() || !tally.is_cleared(bar);
        if let Some(tally) = tallies.iter().find(|tally| tally.falls(bar)) {
            self.verdict = Verdict::Needed;
            self.why = without_it(tally);
        } else if let Some(tally) = tallies.iter().find(is_open) {
            self.doubt(undecided(tally, bar));
        } else if let Some(tally) = tallies.iter().find(|tally| tally.rises(bar)) {
            self.verdict = Verdict::Harmful;
            self.why = without_it(tally);
        } else if let Some(tally) = tallies.iter().find(|tally| tally.mostly_fails_anyway()) {
            let figures = without_it(tally);
            self.doubt(format!("{figures}, and it mostly fails with the rule too"));
        } else if !self.has_named_cases {
            self.go_unnoticed();
        } else if let Some(weakest) = tallies.iter().min_by_key(|tally| tally.ruled_out()) {
            self.verdict = Verdict::NotNeeded;
            self.why = format!(
                "{}; a fall to {}% or below is ruled out on {}, but no smaller one",
                without_it(weakest),
                weakest.ruled_out(),
                count(tallies.len(), "case")
            );
        }
    }
}

fn undecided(tally: &Tally, bar: Bar) -> String {
    if tally.with.attempts() + tally.without.attempts() == 0 {
        return format!("the runs gave no pass or failure for {}", tally.case);
    }
    let doubt = if tally.lacks_a_side() || tally.is_disputed(bar) {
        "so the verdict depends on what is missing"
    } else {
        "which may be chance"
    };
    format!("without it, {}, {doubt}", tally.figures())
}
