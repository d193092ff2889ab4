//! How often the verdict is wrong on a made-up suite whose truth is known.

use super::run::{Attempt, Outcome, Run, Score};
use super::{Comparison, Conventions, Directions, Verdict};

const CASES: usize = 40;
const FLAKY: usize = 10;

struct Suite {
    state: u64,
    /// Each case's chance to pass, before and after.
    chances: [Vec<f64>; 2],
    sides: [Vec<Run>; 2],
}

impl Suite {
    /// The last `broken` cases never pass after the change.
    fn new(seed: u64, broken: usize) -> Self {
        let mut suite = Self {
            state: seed << 32,
            chances: Default::default(),
            sides: Default::default(),
        };
        let mut chances: Vec<_> = (0..FLAKY).map(|_| 0.2 + 0.6 * suite.random()).collect();
        chances.resize(CASES, 1.0);
        suite.chances = [chances.clone(), chances];
        suite.chances[1][CASES - broken..].fill(0.0);
        suite
    }

    fn random(&mut self) -> f64 {
        self.state += 1;
        hcl_base::tree::digest(&self.state.to_le_bytes()) as f64 / u64::MAX as f64
    }

    /// Runs some cases on both sides, and compares all runs so far.
    fn run(&mut self, cases: &[usize], times: usize) -> Comparison {
        for side in [0, 1].repeat(times) {
            let mut run = Run::default();
            for case in cases {
                let passes = self.random() < self.chances[side][*case];
                run.attempts.push(Attempt {
                    name: case.to_string(),
                    outcome: if passes {
                        Outcome::Passed
                    } else {
                        Outcome::Failed
                    },
                    ..Attempt::default()
                });
            }
            self.sides[side].push(run);
        }
        self.compared(&Directions::default())
    }

    fn compared(&self, directions: &Directions) -> Comparison {
        let sides = self.sides.each_ref().map(Vec::as_slice);
        Comparison::of(sides, directions, &Conventions::default()).unwrap()
    }

    /// Gives every attempt so far a random score from each scorer, and takes some results away.
    fn disturb(&mut self, scorers: &[String], missing: f64) {
        let mut sides = std::mem::take(&mut self.sides);
        for attempt in sides.iter_mut().flatten().flat_map(|run| &mut run.attempts) {
            for scorer in scorers {
                attempt.scores.push(Score {
                    scorer: scorer.clone(),
                    value: self.random(),
                    is_grade: false,
                    is_word: false,
                });
            }
            if self.random() < missing {
                attempt.outcome = Outcome::Error;
            }
        }
        self.sides = sides;
    }

    fn compare(mut self, attempts: usize, reruns: usize) -> Comparison {
        let first = self.run(&Vec::from_iter(0..CASES), attempts);
        let fell: Vec<_> = first
            .lists
            .rerun
            .iter()
            .map(|name| name.parse().unwrap())
            .collect();
        self.run(&fell, reruns)
    }
}

fn share_of_seeds(holds: impl Fn(u64) -> bool) -> f64 {
    let pairs = std::env::var("HCL_SEEDS").map_or(400, |seeds| seeds.parse().unwrap());
    (0..pairs).filter(|seed| holds(*seed)).count() as f64 / pairs as f64
}

fn share(broken: usize, attempts: usize, reruns: usize, holds: fn(&Comparison) -> bool) -> f64 {
    share_of_seeds(|seed| holds(&Suite::new(seed, broken).compare(attempts, reruns)))
}

/// An unchanged suite with five attempts at each case.
fn disturbed(seed: u64, scorers: usize, missing: f64) -> Comparison {
    let directions = Directions {
        higher_is_better: (0..scorers).map(|number| number.to_string()).collect(),
        ..Directions::default()
    };
    let mut suite = Suite::new(seed, 0);
    suite.run(&Vec::from_iter(0..CASES), 5);
    suite.disturb(&directions.higher_is_better, missing);
    suite.compared(&directions)
}

#[test]
#[allow(clippy::print_stdout)]
fn five_scorers_stay_within_the_budget_for_false_alarms() {
    let is_alarm = |seed| {
        matches!(
            disturbed(seed, 5, 0.0).verdict,
            Verdict::Better | Verdict::Worse
        )
    };
    let alarms = share_of_seeds(is_alarm);
    println!("five scorers: {alarms}");
    assert!(alarms <= 0.05);
}

#[test]
#[allow(clippy::print_stdout)]
fn attempts_that_are_missing_by_chance_seldom_fail_a_suite() {
    let failed = share_of_seeds(|seed| disturbed(seed, 0, 0.08).fails(true));
    println!("8% missing: {failed}");
    assert!(failed <= 0.05);
}

#[test]
#[allow(clippy::print_stdout)]
fn an_unchanged_suite_is_seldom_worse() {
    for (attempts, reruns) in [(1, 0), (3, 0), (5, 0), (1, 6)] {
        let default = share(0, attempts, reruns, |found| found.fails(false));
        let confirmed = share(0, attempts, reruns, |found| found.fails(true));
        println!("{attempts} attempts, {reruns} reruns: default {default}, confirmed {confirmed}");
        assert!(confirmed <= 0.05);
    }
}

#[test]
#[allow(clippy::print_stdout)]
fn reruns_find_two_solid_cases_that_broke() {
    let found = share(2, 1, 6, |found| found.verdict == Verdict::Worse);
    println!("two broken cases found: {found}");
    assert!(found >= 0.95);
}
