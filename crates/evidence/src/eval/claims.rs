//! The cases that an entry may claim from a comparison.

use hcl_base::markdown::code;
use hcl_base::text;

use super::compare::Comparison;
use super::judgement::{Moved, Verdict};

impl Comparison {
    /// The cases that a change can claim: those that a test confirms, and the other flips if they
    /// all go its way.
    pub fn claimed(&self, fell: bool) -> Vec<&Moved> {
        let borne_out = if fell {
            Verdict::Worse
        } else {
            Verdict::Better
        };
        let mut against = self.judgement.moved.iter().filter(|case| case.fell != fell);
        // A verdict in the claim's favour outweighs cases that only drifted the other way.
        let is_contradicted = if self.verdict == borne_out {
            against.any(|case| case.confirmed || case.is_flip)
        } else {
            against.next().is_some()
        };
        let own = self.judgement.moved.iter().filter(|case| case.fell == fell);
        own.filter(|case| case.confirmed || (case.is_flip && !is_contradicted))
            .collect()
    }

    /// The failures of the claimed cases, if there are any.
    pub fn signal(&self, fell: bool) -> Option<String> {
        let claimed = self.claimed(fell);
        if claimed.is_empty() {
            return None;
        }
        let names = text::some_of(claimed.iter().map(|case| code(&case.name)), 5);
        let totals = self.totals()?;
        Some(format!("{names} failed in the evals (passing: {totals})."))
    }
}
