//! Checks the rules that nothing missed, since a trial of one rule can be fooled.

use std::collections::BTreeSet;

use hcl_base::error::Result;

use super::reruns::{PROOF, Runs};
use super::runner::Variant;
use super::tally::{Bar, Tally};
use super::trial::{CLEARED, Trial, Verdict};

/// For a case that is only under suspicion for having failed once.
const SUSPECT: Bar = Bar {
    proof: 10.0 * PROOF,
    cleared: 10.0,
};
/// For the cut rules' own cases. This is the last word on them, and the only test of two rules
/// that back each other up.
const OWN: Bar = Bar {
    proof: 10.0 * PROOF,
    cleared: 4.0 * CLEARED,
};
const JOINT_RUNS: usize = 2;
const JOINT_TRIES: usize = 3;

pub fn check(runs: &mut Runs, trials: &mut [Trial]) -> Result<()> {
    let idle = rules(trials, |trial| {
        matches!(trial.verdict, Verdict::NotNeeded | Verdict::Unnoticed)
    });
    if !idle.is_empty()
        && let Some(why) = doubt_the_command(runs)?
    {
        doubt(trials, &idle, &why);
    }
    try_together(runs, trials, Trial::is_cut)?;
    try_together(runs, trials, |trial| trial.verdict == Verdict::Unnoticed)
}

/// Why the command may not use the prompt, unless an empty one does worse somewhere.
fn doubt_the_command(runs: &mut Runs) -> Result<Option<String>> {
    runs.once(&Variant::Empty, &[])?;
    let suspects = suspects(runs, &Variant::Empty);
    let bar = Bar {
        proof: PROOF * suspects.len() as f64,
        ..SUSPECT
    };
    for few in suspects.chunks(4) {
        let fell = runs.repeat(&Variant::Empty, few, bar, |tally| tally.is_cleared(bar))?;
        if fell.is_some() {
            return Ok(None);
        }
    }
    let tallies = runs.tallies(&Variant::Empty, &suspects);
    let has_gap = |tally: &&Tally| !tally.is_cleared(bar) && !tally.without.missing.is_empty();
    let seen = match tallies.iter().find(has_gap) {
        Some(tally) => format!("with an empty prompt, {}", tally.figures()),
        None => "an empty prompt does no worse".to_owned(),
    };
    Ok(Some(format!(
        "{seen}, so the command may ignore the prompt"
    )))
}

/// Rules that back each other up hide each other, so their verdicts stand only if the suite bears
/// the loss of them all at once.
fn try_together(runs: &mut Runs, trials: &mut [Trial], is_out: fn(&Trial) -> bool) -> Result<()> {
    for tried in 1..=JOINT_TRIES {
        let out = rules(trials, is_out);
        if out.is_empty() {
            break;
        }
        let variant = Variant::Without(out.clone());
        if let Some(why) = run_the_suite(runs, &variant)? {
            doubt(trials, &out, &why);
            break;
        }
        let own: BTreeSet<_> = out.iter().flat_map(|rule| &trials[*rule].cases).collect();
        let own: Vec<_> = own.into_iter().cloned().collect();
        let Some(fallen) = find_fall(runs, &variant, &own)? else {
            doubt_the_uncleared(trials, &out, &runs.tallies(&variant, &own));
            break;
        };
        let mut blamed = owners(trials, &out, &fallen);
        if blamed.is_empty() || tried == JOINT_TRIES {
            blamed.clone_from(&out);
        }
        doubt(trials, &blamed, &together(&out, &fallen));
    }
    Ok(())
}

/// Why the suite gave nothing, if so. Then nobody even knows which cases it has.
fn run_the_suite(runs: &mut Runs, variant: &Variant) -> Result<Option<String>> {
    let mut failures = BTreeSet::new();
    let mut has_results = false;
    for _ in 0..JOINT_RUNS {
        let run = runs.once(variant, &[])?;
        has_results |= !run.counts.is_empty();
        failures.extend(run.failure);
    }
    let mut why =
        format!("without all such rules, {JOINT_RUNS} runs of the whole suite gave no results");
    if let Some(failure) = failures.first() {
        why += &format!(": {failure}");
    }
    Ok((!has_results).then_some(why))
}

/// A case of the suite that more likely falls than not.
fn find_fall(runs: &mut Runs, variant: &Variant, own: &[String]) -> Result<Option<Tally>> {
    let mut cases = suspects(runs, variant);
    cases.retain(|case| !own.contains(case));
    cases.extend_from_slice(own);
    let is_decided = |tally: &Tally| {
        let is_own = own.contains(&tally.case);
        tally.is_cleared(if is_own { OWN } else { SUSPECT })
    };
    if let Some(fallen) = runs.repeat(variant, &cases, SUSPECT, is_decided)? {
        return Ok(Some(fallen));
    }
    let mut tallies = runs.tallies(variant, &cases);
    tallies.retain(|tally| !tally.never_passes() && tally.suspicion() > 1.0);
    let worst = |a: &Tally, b: &Tally| a.suspicion().total_cmp(&b.suspicion());
    Ok(tallies.into_iter().max_by(worst))
}

/// A rule's own case must be cleared as surely as it was without that rule alone.
fn doubt_the_uncleared(trials: &mut [Trial], out: &BTreeSet<usize>, own: &[Tally]) {
    for tally in own.iter().filter(|tally| tally.suspicion() * CLEARED > 1.0) {
        let owners = owners(trials, out, tally);
        doubt(trials, &owners, &together(out, tally));
    }
}

/// The cases that did not always pass with a variant, and are not known to fail as often with the
/// whole prompt. The likeliest to fall comes first.
fn suspects(runs: &Runs, variant: &Variant) -> Vec<String> {
    let tallies = runs.suite.iter().map(|case| runs.tally(variant, case));
    let mut tallies: Vec<_> = tallies
        .filter(|tally| tally.without.passed < tally.without.attempts())
        .filter(|tally| !tally.is_cleared(SUSPECT))
        .collect();
    tallies.sort_by(|a, b| b.suspicion().total_cmp(&a.suspicion()));
    tallies.into_iter().map(|tally| tally.case).collect()
}

fn rules(trials: &[Trial], is_wanted: fn(&Trial) -> bool) -> BTreeSet<usize> {
    (0..trials.len())
        .filter(|rule| is_wanted(&trials[*rule]))
        .collect()
}

fn owners(trials: &[Trial], among: &BTreeSet<usize>, tally: &Tally) -> BTreeSet<usize> {
    let owns = |rule: &usize| trials[*rule].cases.contains(&tally.case);
    among.iter().copied().filter(owns).collect()
}

fn together(out: &BTreeSet<usize>, tally: &Tally) -> String {
    match out.len() {
        1 => format!("without it, {}", tally.figures()),
        rules => format!("without {rules} such rules together, {}", tally.figures()),
    }
}

fn doubt(trials: &mut [Trial], rules: &BTreeSet<usize>, why: &str) {
    for rule in rules {
        trials[*rule].doubt(why.to_owned());
    }
}
