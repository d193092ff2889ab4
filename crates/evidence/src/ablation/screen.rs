//! Finds cases for the rules whose entries name none.

use std::collections::BTreeSet;

use hcl_base::error::Result;
use hcl_base::tree::digest;

use super::count::Run;
use super::reruns::Runs;
use super::runner::Variant;
use super::trial::Trial;
use crate::eval::{Count, Reading};

pub const HALF_PROMPTS: usize = 24;
/// The least change of a case's pass rate that earns a rule a trial.
const LEAST_EFFECT: f64 = 0.45;
const RULES_FOR_A_CASE: usize = 2;

/// A run of the suite without some rules.
struct Half {
    out: BTreeSet<usize>,
    run: Run,
}

/// Runs the suite on random halves of the rules without cases, and gives each case to the rules
/// that seem to move it.
pub fn find_cases(runs: &mut Runs, trials: &mut [Trial]) -> Result<()> {
    let rules: Vec<_> = (0..trials.len())
        .filter(|rule| trials[*rule].cases.is_empty())
        .collect();
    if rules.is_empty() {
        return Ok(());
    }
    let mut halves = Vec::new();
    for half in 0..HALF_PROMPTS {
        let out = left_out(&rules, half);
        let run = runs.once(&Variant::Without(out.clone()), &[])?;
        halves.push(Half { out, run });
    }
    for case in &runs.suite {
        let counts: Vec<_> = halves.iter().map(|half| half.run.count(case)).collect();
        let mut effects: Vec<_> = rules
            .iter()
            .map(|rule| (effect(&halves, &counts, *rule, runs.readings), *rule))
            .collect();
        effects.retain(|(effect, _)| *effect >= LEAST_EFFECT);
        effects.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, rule) in effects.into_iter().take(RULES_FOR_A_CASE) {
            trials[rule].cases.push(case.clone());
        }
    }
    for trial in trials.iter_mut().filter(|trial| trial.cases.is_empty()) {
        trial.go_unnoticed();
    }
    Ok(())
}

/// Each half is followed by the other one, so that every rule is left out equally often.
fn left_out(rules: &[usize], half: usize) -> BTreeSet<usize> {
    let is_out = |rule: &usize| {
        let coin = digest(format!("{} {rule}", half / 2).as_bytes());
        coin.is_multiple_of(2) == half.is_multiple_of(2)
    };
    rules.iter().copied().filter(is_out).collect()
}

/// How far a rule moves a case's pass rate, either way, in the reading where it moves it most.
/// `counts` has that case in each half.
fn effect(halves: &[Half], counts: &[Count], rule: usize, readings: &[Reading]) -> f64 {
    let mut with = Count::default();
    let mut without = Count::default();
    for (half, count) in halves.iter().zip(counts) {
        if half.out.contains(&rule) {
            without.add(count.clone());
        } else {
            with.add(count.clone());
        }
    }
    let gain = |reading: &Reading| with.rate(*reading).share() - without.rate(*reading).share();
    readings.iter().map(gain).map(f64::abs).fold(0.0, f64::max)
}
