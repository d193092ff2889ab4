//! A case or a pinned test that passes less often than its entry says.

use std::collections::BTreeSet;

use hcl_base::text;
use hcl_evidence::eval::{Count, Reading};

use crate::entry::{Case, Head};

/// A smaller fall in the share of passes is the usual noise of an eval, and not worth a rerun.
const NOISE: f64 = 0.1;

pub struct Fall<'a> {
    pub head: &'a Head,
    pub case: &'a str,
    /// How far its share of passes fell, with the missing attempts as failures.
    pub depth: f64,
    /// Those that passed, failed or have no result.
    pub attempts: usize,
    /// What a finding says of it.
    pub words: String,
}

impl<'a> Fall<'a> {
    pub fn of_case(head: &'a Head, case: &'a Case, now: &Count) -> Option<Self> {
        Self::of(head, &case.name, case.passes.zip(case.attempts), now)
    }

    pub fn of_pin(head: &'a Head, name: &'a str, now: &Count) -> Option<Self> {
        let mut fall = Self::of(head, name, None, now)?;
        fall.words.insert_str(0, "its pinned test ");
        Some(fall)
    }

    fn of(
        head: &'a Head,
        case: &'a str,
        claimed: Option<(usize, usize)>,
        now: &Count,
    ) -> Option<Self> {
        let depth = depth(claimed, now.read(Reading::AsFailures)?);
        if depth <= 0.0 {
            return None;
        }
        let mut words = match now.read(Reading::LeftOut) {
            Some((passes, attempts)) => format!("{case} passes {passes}/{attempts}"),
            None => format!("{case} has no result"),
        };
        if let Some((passes, attempts)) = claimed {
            words += &format!(", and passed {passes}/{attempts}");
        }
        words += &missing(now);
        Some(Self {
            head,
            case,
            depth,
            attempts: now.attempts(),
            words,
        })
    }

    pub fn is_worth_a_rerun(&self) -> bool {
        self.depth > NOISE
    }
}

/// How far the share of passes fell. A case without recorded counts is claimed to pass every time.
pub fn depth(claimed: Option<(usize, usize)>, (passes, attempts): (usize, usize)) -> f64 {
    let (claimed_passes, claimed_attempts) = claimed.unwrap_or((1, 1));
    let [claimed_passes, claimed_attempts, passes, attempts] =
        [claimed_passes, claimed_attempts, passes, attempts].map(|count| count as f64);
    // One division, so that 9 of 10 is exactly a tenth down.
    let lost = claimed_passes * attempts - passes * claimed_attempts;
    lost / (claimed_attempts * attempts).max(1.0)
}

fn missing(now: &Count) -> String {
    if now.missing.is_empty() {
        return String::new();
    }
    let attempts = text::count(now.missing.len(), "attempt");
    let reasons = text::some_of(BTreeSet::from_iter(&now.missing), 3);
    format!(" ({attempts} missing: {reasons})")
}
