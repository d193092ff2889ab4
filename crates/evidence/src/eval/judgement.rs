//! The verdict on one reading of the cases. The suite, the cases and the scores share one budget
//! for false alarms.

use std::cmp::Ordering;
use std::collections::HashMap;

use serde::Serialize;

use super::case::{Case, CaseCounts};
use super::exact::{self, Contingency, Tails, Test};
use super::scorers::Scorers;
use super::scores::ScoreChange;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Better,
    Worse,
    /// Nothing moved.
    Same,
    Unclear,
}

/// Which test confirms a verdict.
#[derive(Debug, Clone, Copy)]
pub enum Ground {
    Suite,
    Case,
    Score,
}

#[derive(Debug, Serialize)]
pub struct Judgement {
    #[serde(skip)]
    pub verdict: Verdict,
    /// Also for a gain that the fall of all passes has left `unclear`.
    #[serde(skip)]
    pub ground: Option<Ground>,
    /// The suite's test.
    pub p: Tails,
    /// Each case whose share of passes changed.
    pub moved: Vec<Moved>,
    pub scores: Vec<ScoreChange>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Moved {
    pub name: String,
    /// Before and after.
    pub passes: [usize; 2],
    pub attempts: [usize; 2],
    /// Fisher's test, in the direction that it went.
    pub p: f64,
    pub confirmed: bool,
    #[serde(skip)]
    pub fell: bool,
    /// Every attempt passed on one side, and none on the other.
    #[serde(skip)]
    pub is_flip: bool,
}

/// A case that has passes or failures on both sides.
struct Tested<'a> {
    case: &'a Case,
    table: Contingency,
    test: Test,
}

impl Judgement {
    pub fn of(cases: &[Case], scorers: &Scorers) -> Self {
        let tested = test_each(cases);
        let suite = exact::test(tested.iter().map(|case| case.table));
        let scores = scorers.reported();
        let scores =
            scores.filter_map(|(position, scorer)| ScoreChange::of(scorer, position, cases));
        let mut scores: Vec<_> = scores.collect();

        let mut case_tests: Vec<_> = tested.iter().map(|case| case.test).collect();
        case_tests.retain(Test::can_vary);
        // With one such case, the suite's test is that case's.
        let suite_tests = Vec::from_iter((case_tests.len() > 1).then_some(suite));
        let score_tests: Vec<_> = scores.iter().filter_map(ScoreChange::test).collect();
        let [suite_level, case_level, score_level] =
            exact::levels([&suite_tests, &case_tests, &score_tests]);

        scores
            .iter_mut()
            .for_each(|score| score.confirm(score_level));
        let moved = tested.iter().filter_map(|case| case.moved(case_level));
        let mut judgement = Self {
            verdict: Verdict::Unclear,
            ground: None,
            p: suite.p,
            moved: moved.collect(),
            scores,
        };
        let all_passes = Contingency::sum(tested.iter().map(|case| case.table));
        judgement.decide(suite.p.confirms(suite_level), all_passes.way());
        judgement
    }

    fn decide(&mut self, by_suite: Ordering, by_totals: Ordering) {
        if let Some(ground) = self.ground(Ordering::Less, by_suite) {
            self.verdict = Verdict::Worse;
            self.ground = Some(ground);
        } else if let Some(ground) = self.ground(Ordering::Greater, by_suite) {
            self.ground = Some(ground);
            if by_totals.is_ge() {
                self.verdict = Verdict::Better;
            }
        } else if self.moved.is_empty() && !self.scores.iter().any(ScoreChange::has_moved) {
            self.verdict = Verdict::Same;
        }
    }

    fn ground(&self, gain: Ordering, by_suite: Ordering) -> Option<Ground> {
        let confirms = |case: &Moved| case.confirmed && case.fell == gain.is_lt();
        if by_suite == gain {
            Some(Ground::Suite)
        } else if self.moved.iter().any(confirms) {
            Some(Ground::Case)
        } else if self.scores.iter().any(|score| score.gain == gain) {
            Some(Ground::Score)
        } else {
            None
        }
    }

    /// Takes back what another reading does not confirm of a case.
    pub fn hold_to(&mut self, other: &Self) {
        let others = other.moved.iter().map(|case| (&case.name, case));
        let others: HashMap<_, _> = others.collect();
        for case in &mut self.moved {
            let alike = others
                .get(&case.name)
                .filter(|other| other.fell == case.fell);
            case.confirmed &= alike.is_some_and(|other| other.confirmed);
            case.is_flip &= alike.is_some_and(|other| other.is_flip);
        }
    }
}

fn test_each(cases: &[Case]) -> Vec<Tested<'_>> {
    let mut known = HashMap::new();
    let mut tested = Vec::new();
    for case in cases {
        let attempts = case.sides.each_ref().map(CaseCounts::attempts);
        let passes = case.sides.each_ref().map(|side| side.passed);
        if !attempts.contains(&0) {
            let table = Contingency { attempts, passes };
            let test = *known.entry(table).or_insert_with(|| exact::test([table]));
            tested.push(Tested { case, table, test });
        }
    }
    tested
}

impl Tested<'_> {
    fn moved(&self, level: Tails) -> Option<Moved> {
        let Contingency { attempts, passes } = self.table;
        let way = self.table.way();
        let p = match way {
            Ordering::Less => self.test.p.worse,
            Ordering::Greater => self.test.p.better,
            Ordering::Equal => return None,
        };
        Some(Moved {
            name: self.case.name.clone(),
            passes,
            attempts,
            p,
            confirmed: self.test.p.confirms(level) == way,
            fell: way.is_lt(),
            is_flip: passes == [attempts[0], 0] || passes == [0, attempts[1]],
        })
    }
}
