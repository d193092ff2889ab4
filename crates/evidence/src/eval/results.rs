//! One side's cases, to hold earlier claims to.

use std::collections::{BTreeMap, HashMap};

use hcl_base::error::Result;

use super::case::CaseCounts;
use super::conventions::{Conventions, Missing};
use super::exact::{self, ALPHA, Contingency, Test};
use super::pairing;
use super::run::Run;
use super::scorers::{Directions, Scorers};

/// Passes and attempts.
type Counts = (usize, usize);

pub struct Results {
    pub cases: Vec<(String, CaseCounts)>,
    pub models: Vec<String>,
    /// For each case, why each of its attempts without a result has none.
    reasons: Vec<Vec<String>>,
    /// The positions of the cases, by each name that they go by.
    positions: HashMap<String, Vec<usize>>,
}

/// The attempts at a case.
#[derive(Default)]
pub struct Tally<'a> {
    pub passes: usize,
    /// Those that passed or failed.
    pub attempts: usize,
    /// Those without a result, unless the config has made them failures.
    pub unknown: usize,
    /// How many attempts lack a result, for each reason.
    pub missing: BTreeMap<&'a str, usize>,
}

impl Tally<'_> {
    /// With the missing attempts left out, and with them as failures.
    pub fn readings(&self) -> [Option<Counts>; 2] {
        let attempts = [self.attempts, self.attempts + self.unknown];
        attempts.map(|attempts| (attempts > 0).then_some((self.passes, attempts)))
    }
}

impl Results {
    pub fn of(runs: &[Run], flags: &Directions, usual: &Conventions) -> Result<Self> {
        let scorers = Scorers::of([&[], runs], flags, &usual.directions)?;
        let mut cases = Vec::new();
        let mut reasons = Vec::new();
        for mut case in pairing::pair([&[], runs], &scorers).cases {
            let [_, tally] = &case.sides;
            reasons.push(match unknown(tally) {
                0 => Vec::new(),
                _ => tally.missing.clone(),
            });
            if usual.missing == Missing::Fail {
                case.fail_the_missing(&scorers);
            }
            let [_, tally] = case.sides;
            cases.push((case.name, tally));
        }
        let mut positions: HashMap<_, Vec<_>> = HashMap::new();
        for (position, (name, _)) in cases.iter().enumerate() {
            let own = own_name(name);
            let mut names = vec![name.as_str(), own, own.rsplit("::").next().unwrap_or(own)];
            names.dedup();
            for name in names {
                positions.entry(name.to_owned()).or_default().push(position);
            }
        }
        Ok(Self {
            models: pairing::models(runs),
            cases,
            reasons,
            positions,
        })
    }

    pub fn counts(&self, name: &str) -> Option<Counts> {
        let [left_out, _] = self.tally(name).readings();
        left_out
    }

    /// It finds a case also where its model or prompt has been swapped since it was named.
    pub fn tally(&self, name: &str) -> Tally<'_> {
        let positions = self.positions.get(name);
        let positions = positions.or(self.positions.get(own_name(name)));
        self.sum(positions.map_or(&[], Vec::as_slice))
    }

    /// Each case that has an attempt which failed or has no result.
    pub fn not_passing(&self) -> Vec<(&str, Tally<'_>)> {
        let cases = self.cases.iter().enumerate();
        cases
            .filter(|(_, (_, counts))| counts.failed + unknown(counts) > 0)
            .map(|(position, (name, _))| (name.as_str(), self.sum(&[position])))
            .collect()
    }

    fn sum(&self, positions: &[usize]) -> Tally<'_> {
        let mut tally = Tally::default();
        for &position in positions {
            let (_, counts) = &self.cases[position];
            tally.passes += counts.passed;
            tally.attempts += counts.attempts();
            tally.unknown += unknown(counts);
            for why in &self.reasons[position] {
                *tally.missing.entry(why).or_default() += 1;
            }
        }
        tally
    }
}

/// The attempts without a result. A case that is always skipped misses none.
fn unknown(counts: &CaseCounts) -> usize {
    if counts.missing.is_empty() {
        return 0;
    }
    counts.errors + counts.skipped
}

/// A case's name without its model and prompt.
pub fn own_name(name: &str) -> &str {
    name.split(" × ").next().unwrap_or(name)
}

/// Whether some cases fail by more than chance. Each has its counts as claimed, if known, and as
/// they are now.
pub fn have_fallen(cases: &[[Option<Counts>; 2]]) -> bool {
    let tables: Vec<_> = cases.iter().filter_map(table).collect();
    let suite = exact::test(tables.iter().copied());
    if exact::reaches(suite.p.worse, ALPHA) {
        return true;
    }
    let level = ALPHA / cases.len() as f64;
    let has_fallen = |test: Test| exact::reaches(test.p.worse, level);
    tables.iter().any(|table| has_fallen(exact::test([*table])))
        || cases.iter().filter_map(against_a_coin).any(has_fallen)
}

fn table([claimed, now]: &[Option<Counts>; 2]) -> Option<Contingency> {
    let (claimed_passes, claimed_attempts) = (*claimed)?;
    let (passes, attempts) = (*now)?;
    Some(Contingency {
        attempts: [claimed_attempts, attempts],
        passes: [claimed_passes.min(claimed_attempts), passes],
    })
}

/// Fisher's test can never refute a claim that rests on one attempt. But a claim without a failure
/// says at least that the case passes more often than not, and that can be tested.
fn against_a_coin([claimed, now]: &[Option<Counts>; 2]) -> Option<Test> {
    if claimed.is_some_and(|(passes, attempts)| passes != attempts) {
        return None;
    }
    let (passes, attempts) = (*now)?;
    let toss = |attempt| Contingency {
        attempts: [1, 1],
        passes: if attempt < passes { [0, 1] } else { [1, 0] },
    };
    Some(exact::test((0..attempts).map(toss)))
}
