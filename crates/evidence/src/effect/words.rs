//! An effect in a sentence.

use std::fmt::{self, Display};

use super::{Effect, Grounds, LEAST_DAYS, Rate};
use crate::eval::p_value;

impl Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} of {}", self.failed, self.conversations)
    }
}

/// Such as "20 of 40 → 0 of 40, better (4 days before and 4 after; p = 0.014)".
impl Display for Effect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (verdict, why) = match self.grounds {
            Grounds::Rarer(p) => ("better", p_value(p)),
            Grounds::Commoner(p) => ("worse", p_value(p)),
            Grounds::Chance(p) => (
                "unclear",
                format!("chance is not ruled out, {}", p_value(p)),
            ),
            Grounds::TooFewDays => (
                "unclear",
                format!("a verdict needs {LEAST_DAYS} on each side"),
            ),
            Grounds::Burst(calm) => (
                "unclear",
                format!(
                    "it may have been a passing burst, as the days before the entry's own trace had {calm}"
                ),
            ),
        };
        let [before, after] = self.days;
        let before = hcl_base::text::count(before, "day");
        write!(
            out,
            "{} → {}, {verdict} ({before} before and {after} after; {why})",
            self.before, self.after
        )
    }
}
