//! One side's cases, to hold earlier claims to.

use std::collections::HashMap;

use hcl_base::error::Result;

use super::conventions::Conventions;
use super::count::{Count, Reading};
use super::exact::{self, ALPHA, Contingency, Test};
use super::pairing;
use super::run::Run;
use super::scorers::{Directions, Scorers};

/// Passes and attempts.
type Counts = (usize, usize);

pub struct Results {
    pub cases: Vec<(String, Count)>,
    pub models: Vec<String>,
    pub readings: &'static [Reading],
    /// The positions of the cases, by each name that they go by.
    positions: HashMap<String, Vec<usize>>,
}

impl Results {
    pub fn of(runs: &[Run], flags: &Directions, usual: &Conventions) -> Result<Self> {
        let scorers = Scorers::of([&[], runs], flags, &usual.directions)?;
        let mut cases = Vec::new();
        for case in pairing::pair([&[], runs], &scorers).cases {
            cases.push((case.name, Count::of(&case.sides[1])));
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
            readings: Reading::all(usual.missing),
            cases,
            positions,
        })
    }

    /// It finds a case also where its model or prompt has been swapped since it was named.
    pub fn count(&self, name: &str) -> Option<Count> {
        let positions = self.positions.get(name);
        let mut sum = Count::default();
        for position in positions.or(self.positions.get(own_name(name)))? {
            let (_, count) = &self.cases[*position];
            sum.add(count.clone());
        }
        Some(sum)
    }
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
