//! Makes runs, adds them up, and repeats them until they decide.

use std::collections::{BTreeMap, BTreeSet};

use hcl_base::error::Result;

use super::count::{Counts, Run};
use super::runner::{Runner, Variant, WHOLE};
use super::tally::{Bar, Tally};
use crate::eval::Missing;
use crate::eval::{Count, Reading};

/// The odds at which one case proves a need. With more cases there are more chances, so they are
/// multiplied by that.
pub const PROOF: f64 = 40.0;
pub const MOST_ROUNDS: u32 = 16;
/// After so many rounds, a case that gives no results is given up.
const EMPTY_ROUNDS: u32 = 3;

pub struct Runs<'a> {
    runner: &'a mut dyn Runner,
    pub readings: &'static [Reading],
    seen: BTreeMap<Variant, Seen>,
    /// Every case that a run has had.
    pub suite: BTreeSet<String>,
}

/// The runs of one variant.
#[derive(Default)]
struct Seen {
    /// Those of named cases, added up.
    named: Counts,
    /// Kept apart, since only a later run may show which cases a broken one lacks.
    of_the_suite: Vec<Run>,
}

impl<'a> Runs<'a> {
    pub fn new(runner: &'a mut dyn Runner, missing: Missing) -> Self {
        Self {
            runner,
            readings: Reading::all(missing),
            seen: BTreeMap::new(),
            suite: BTreeSet::new(),
        }
    }

    pub fn once(&mut self, variant: &Variant, cases: &[String]) -> Result<Run> {
        let run = self.runner.run(variant, cases)?;
        self.suite.extend(run.counts.keys().cloned());
        let seen = self.seen.entry(variant.clone()).or_default();
        if cases.is_empty() {
            seen.of_the_suite.push(run.clone());
        }
        for case in cases {
            let sum = seen.named.entry(case.clone()).or_default();
            sum.add(run.count(case));
        }
        Ok(run)
    }

    pub fn tally(&self, variant: &Variant, case: &str) -> Tally {
        Tally {
            case: case.to_owned(),
            with: self.count(&WHOLE, case),
            without: self.count(variant, case),
            readings: self.readings,
        }
    }

    pub fn tallies(&self, variant: &Variant, cases: &[String]) -> Vec<Tally> {
        cases.iter().map(|case| self.tally(variant, case)).collect()
    }

    /// Reruns cases with a variant and with the whole prompt, until one is proven to fall or each
    /// is decided. Returns the one that fell.
    pub fn repeat(
        &mut self,
        variant: &Variant,
        cases: &[String],
        bar: Bar,
        is_decided: impl Fn(&Tally) -> bool,
    ) -> Result<Option<Tally>> {
        let mut open = cases.to_vec();
        for round in 1..=MOST_ROUNDS {
            if open.is_empty() {
                break;
            }
            self.once(variant, &open)?;
            self.catch_up(variant, &open)?;
            for tally in self.tallies(variant, &std::mem::take(&mut open)) {
                if tally.falls(bar) {
                    return Ok(Some(tally));
                }
                let is_hopeless =
                    tally.is_disputed(bar) || round >= EMPTY_ROUNDS && tally.lacks_a_side();
                if !is_hopeless && !is_decided(&tally) {
                    open.push(tally.case);
                }
            }
        }
        Ok(None)
    }

    /// Runs the whole prompt on the cases where it has fewer attempts than the variant.
    fn catch_up(&mut self, variant: &Variant, cases: &[String]) -> Result<()> {
        let mut tallies = self.tallies(variant, cases);
        tallies.retain(|tally| tally.with.attempts() < tally.without.attempts());
        let behind: Vec<_> = tallies.into_iter().map(|tally| tally.case).collect();
        if !behind.is_empty() {
            self.once(&WHOLE, &behind)?;
        }
        Ok(())
    }

    fn count(&self, variant: &Variant, case: &str) -> Count {
        let Some(seen) = self.seen.get(variant) else {
            return Count::default();
        };
        let mut sum = seen.named.get(case).cloned().unwrap_or_default();
        for run in &seen.of_the_suite {
            sum.add(run.count(case));
        }
        sum
    }
}
