//! How often the verdict is wrong on made-up conversations whose truth is known.

use chrono::{DateTime, TimeDelta};
use fastrand::Rng;

use super::{Effect, Sample, Verdict};

const A_DAY: usize = 10;

/// Ten conversations on each day, which has its own chance of the failure. The fix lands at the
/// start of day `fixed`, prompted by a conversation of day `noticed`.
fn verdict(random: &mut Rng, chances: &[f64], noticed: usize, fixed: usize) -> Verdict {
    let start = |day: usize| DateTime::UNIX_EPOCH + TimeDelta::days(day as i64);
    let mut samples = Vec::new();
    for (day, chance) in chances.iter().enumerate() {
        samples.extend((0..A_DAY).map(|_| Sample {
            started: start(day),
            has_failed: random.f64() < *chance,
        }));
    }
    Effect::of(&samples, start(fixed), start(noticed).date_naive()).verdict
}

#[allow(clippy::print_stdout)]
fn share_of_better(name: &str, story: fn(&mut Rng) -> Verdict) -> f64 {
    let stories = std::env::var("HCL_SEEDS").map_or(200, |seeds| seeds.parse().unwrap());
    let verdicts = (0..stories).map(|seed| story(&mut Rng::with_seed(seed)));
    let better = verdicts.filter(|verdict| *verdict == Verdict::Better);
    let share = better.count() as f64 / stories as f64;
    println!("{name}: {share}");
    share
}

#[test]
fn a_useless_fix_is_seldom_better() {
    let steady = |random: &mut Rng| verdict(random, &[0.3; 12], 5, 6);
    assert!(share_of_better("steady", steady) <= 0.05);
}

/// A useless fix follows a burst of up to `longest` days. Each day starts another with the chance
/// `others`.
fn after_a_burst(random: &mut Rng, longest: usize, others: f64) -> Verdict {
    let mut chances = [0.05; 12];
    for day in 0..chances.len() {
        if random.f64() < others {
            let days = chances[day..].iter_mut().take(random.usize(1..=longest));
            days.for_each(|chance| *chance = 0.6);
        }
    }
    let onset = 6 - random.usize(1..=longest);
    chances[onset..6].fill(0.6);
    verdict(random, &chances, onset, 6)
}

#[test]
fn a_useless_fix_after_a_burst_is_seldom_better() {
    assert!(share_of_better("bursts of a day", |random| after_a_burst(random, 1, 0.2)) <= 0.05);
    assert!(share_of_better("one long burst", |random| after_a_burst(random, 3, 0.0)) <= 0.05);
}

/// Days are not independent then. The manual states this limit.
#[test]
fn long_bursts_that_keep_coming_mislead_it_more_often() {
    assert!(share_of_better("long bursts", |random| after_a_burst(random, 3, 0.1)) <= 0.15);
}

#[test]
fn a_real_fall_is_found() {
    let fall = |random: &mut Rng| verdict(random, &[[0.3; 6], [0.05; 6]].concat(), 5, 6);
    assert!(share_of_better("from 30% to 5%", fall) >= 0.85);
}
