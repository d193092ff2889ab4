//! One scorer, before and after.

use std::cmp::Ordering;

use serde::Serialize;

use super::case::Case;
use super::exact::{self, Contingency, Tails, Test};
use super::scorers::{Better, Scorer};
use super::summary::mean;

#[derive(Debug, Serialize)]
pub struct ScoreChange {
    pub name: String,
    /// The means of the cases that have a score on both sides.
    pub before: f64,
    pub after: f64,
    pub better: Option<Better>,
    /// How many cases' means went each way.
    pub rose: usize,
    pub fell: usize,
    pub p_lower: f64,
    pub p_higher: f64,
    /// What its test confirms and its mean bears out: `Less` is worse.
    #[serde(skip)]
    pub(super) gain: Ordering,
    /// Its test points one way, and its mean does not.
    #[serde(skip)]
    pub(super) is_contradicted: bool,
    /// The positions of the cases that went the bad way.
    #[serde(skip)]
    pub(super) worsened: Vec<usize>,
    #[serde(skip)]
    test: Test,
}

impl ScoreChange {
    /// `None` unless a case has the score on both sides.
    pub(super) fn of(scorer: &Scorer, position: usize, cases: &[Case]) -> Option<Self> {
        let mut means = [Vec::new(), Vec::new()];
        let mut tables = Vec::new();
        let mut moves = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            let scores = case.sides.each_ref().map(|side| side.of(position));
            if let [Some(before), Some(after)] = scores.each_ref().map(|scores| mean(scores)) {
                means[0].push(before);
                means[1].push(after);
                moves.push((index, way(before, after)));
                tables.push(above_the_middle(&scores));
            }
        }
        let going = |way: Ordering| moves.iter().filter(move |(_, own)| *own == way);
        let test = exact::test(tables);
        let bad = scorer.better.map(|better| better.way().reverse());
        Some(Self {
            name: scorer.name.clone(),
            before: mean(&means[0])?,
            after: mean(&means[1])?,
            better: scorer.better,
            rose: going(Ordering::Greater).count(),
            fell: going(Ordering::Less).count(),
            p_lower: test.p.worse,
            p_higher: test.p.better,
            gain: Ordering::Equal,
            is_contradicted: false,
            worsened: bad
                .into_iter()
                .flat_map(going)
                .map(|(index, _)| *index)
                .collect(),
            test,
        })
    }

    pub(crate) fn has_moved(&self) -> bool {
        self.rose + self.fell > 0
    }

    /// It moved, and nothing says whether that is good.
    pub(crate) fn is_in_doubt(&self) -> bool {
        self.has_moved() && self.better.is_none()
    }

    /// Its test, turned so that `worse` is the bad way. `None` where nothing says which that is.
    pub(super) fn test(&self) -> Option<Test> {
        Some(match self.better? {
            Better::Higher => self.test,
            Better::Lower => self.test.reversed(),
        })
    }

    /// The test counts cases, so many small gains could outvote a few large losses.
    pub(super) fn confirm(&mut self, level: Tails) {
        let Some(test) = self.test() else { return };
        let by_mean = match self.better {
            Some(Better::Lower) => way(self.before, self.after).reverse(),
            _ => way(self.before, self.after),
        };
        let by_test = test.p.confirms(level);
        if by_test == by_mean {
            self.gain = by_test;
        } else {
            self.is_contradicted = by_test.is_ne();
        }
    }
}

/// Means of the same scores in another order can differ in their last digits.
fn way(before: f64, after: f64) -> Ordering {
    if (after - before).abs() <= 1e-12 * before.abs() {
        return Ordering::Equal;
    }
    after.total_cmp(&before)
}

/// Counts a score as a pass if it is in the upper part of its case's scores, cut as evenly as ties
/// allow. So the suite's test serves scores too. With one run a side, that is the sign test.
fn above_the_middle(sides: &[Vec<f64>; 2]) -> Contingency {
    let mut all = sides.concat();
    all.sort_by(f64::total_cmp);
    let cuts = (1..all.len()).filter(|cut| all[cut - 1] < all[*cut]);
    let cut = cuts.min_by_key(|cut| (2 * cut).abs_diff(all.len()));
    let least = all[cut.unwrap_or(0)];
    Contingency {
        attempts: sides.each_ref().map(Vec::len),
        passes: sides
            .each_ref()
            .map(|scores| scores.iter().filter(|score| **score >= least).count()),
    }
}
