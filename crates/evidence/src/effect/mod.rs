//! Whether a failure became rarer after a fix, judged from dated conversations.
//!
//! Failures come in bursts, and people fix after a burst. A test that takes conversations for
//! independent would then praise useless fixes. So the unit is the day, and a gain must also hold
//! against the days before the burst that prompted the fix.

#[cfg(test)]
mod simulation;
mod words;

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc, Weekday};
use serde::Serialize;

use crate::eval::Verdict;
use crate::eval::exact::{self, ALPHA, Contingency, Tails};

/// With fewer on a side, no order of the days is rare enough.
const LEAST_DAYS: usize = 4;
const SHUFFLES: usize = 10_000;

/// The level of the second test. It can only take a verdict back, so it spends none of the budget.
const CALM_LEVEL: f64 = 0.05;

/// One dated conversation.
#[derive(Clone, Copy)]
pub struct Sample {
    pub started: DateTime<Utc>,
    pub has_failed: bool,
}

#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Rate {
    /// The conversations that have the failure.
    pub failed: usize,
    pub conversations: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct Effect {
    pub before: Rate,
    pub after: Rate,
    pub verdict: Verdict,
    /// How many days with a conversation each side has. Days are those of UTC.
    pub days: [usize; 2],
    pub fixed_at: DateTime<Utc>,
    /// By their Mondays.
    pub weeks: BTreeMap<NaiveDate, Rate>,
    #[serde(skip)]
    grounds: Grounds,
}

#[derive(Debug, Clone, Copy)]
enum Grounds {
    TooFewDays,
    Chance(f64),
    /// The days before the entry's own trace, with this rate, do not bear the gain out.
    Burst(Rate),
    Rarer(f64),
    Commoner(f64),
}

impl Effect {
    /// `noticed` is the day of the conversation that prompted the fix.
    pub fn of(samples: &[Sample], fixed_at: DateTime<Utc>, noticed: NaiveDate) -> Self {
        let mut sides = [BTreeMap::new(), BTreeMap::new()];
        let mut weeks = BTreeMap::new();
        for sample in samples {
            let day = sample.started.date_naive();
            let side = &mut sides[usize::from(sample.started >= fixed_at)];
            Rate::count(side.entry(day).or_default(), sample);
            Rate::count(
                weeks.entry(day.week(Weekday::Mon).first_day()).or_default(),
                sample,
            );
        }
        let calm = sides[0].range(..noticed).map(|(_, rate)| *rate).sum();
        let [before, after] = sides.map(|days| Vec::from_iter(days.into_values()));
        let grounds = Grounds::of(&before, &after, calm);
        Self {
            before: before.iter().copied().sum(),
            after: after.iter().copied().sum(),
            verdict: match grounds {
                Grounds::Rarer(_) => Verdict::Better,
                Grounds::Commoner(_) => Verdict::Worse,
                _ => Verdict::Unclear,
            },
            days: [before.len(), after.len()],
            fixed_at,
            weeks,
            grounds,
        }
    }
}

impl Grounds {
    fn of(before: &[Rate], after: &[Rate], calm: Rate) -> Self {
        if before.len().min(after.len()) < LEAST_DAYS {
            return Self::TooFewDays;
        }
        let p = shuffle_days(before, after);
        if exact::reaches(p.worse, ALPHA) {
            Self::Commoner(p.worse)
        } else if !exact::reaches(p.better, ALPHA) {
            Self::Chance(p.better.min(p.worse))
        } else if is_rarer(after.iter().copied().sum(), calm) {
            Self::Rarer(p.better)
        } else {
            Self::Burst(calm)
        }
    }
}

/// How often days in a random order give the later side as high a rate as it has, and as low. The
/// seed is fixed, so that equal conversations get equal verdicts.
fn shuffle_days(before: &[Rate], after: &[Rate]) -> Tails {
    let mut days = [before, after].concat();
    let all: Rate = days.iter().copied().sum();
    let gain = |later: &[Rate]| {
        let later: Rate = later.iter().copied().sum();
        all.without(later).share() - later.share()
    };
    let observed = gain(after);
    let mut random = fastrand::Rng::with_seed(0);
    let mut as_bad = 1;
    let mut as_good = 1;
    for _ in 1..SHUFFLES {
        random.shuffle(&mut days);
        let shuffled = gain(&days[before.len()..]);
        as_bad += u32::from(shuffled <= observed);
        as_good += u32::from(shuffled >= observed);
    }
    Tails {
        worse: f64::from(as_bad) / SHUFFLES as f64,
        better: f64::from(as_good) / SHUFFLES as f64,
    }
}

/// Fisher's test, conversation by conversation.
fn is_rarer(after: Rate, calm: Rate) -> bool {
    let table = Contingency {
        attempts: [calm, after].map(|rate| rate.conversations),
        passes: [calm, after].map(|rate| rate.conversations - rate.failed),
    };
    exact::reaches(exact::test([table]).p.better, CALM_LEVEL)
}

impl Rate {
    fn count(&mut self, sample: &Sample) {
        self.failed += usize::from(sample.has_failed);
        self.conversations += 1;
    }

    fn share(self) -> f64 {
        self.failed as f64 / self.conversations as f64
    }

    fn without(self, part: Self) -> Self {
        Self {
            failed: self.failed - part.failed,
            conversations: self.conversations - part.conversations,
        }
    }
}

impl std::iter::Sum for Rate {
    fn sum<I: Iterator<Item = Self>>(rates: I) -> Self {
        rates.fold(Self::default(), |sum, rate| Self {
            failed: sum.failed + rate.failed,
            conversations: sum.conversations + rate.conversations,
        })
    }
}
