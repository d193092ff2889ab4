//! Exact one-sided tests on counts of passes.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::Serialize;

/// The chance of a false alarm in one direction, for all tests together.
pub const ALPHA: f64 = 0.025;

/// A probability below this is dropped from a distribution's ends, which keeps a large suite quick.
const NEGLIGIBLE: f64 = 1e-30;

/// One case's attempts and passes, before and after.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Contingency {
    pub attempts: [usize; 2],
    pub passes: [usize; 2],
}

/// The probability that chance alone gives a result at least this bad, and at least this good.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Tails {
    pub worse: f64,
    pub better: f64,
}

/// A test, with the least that it could have given.
#[derive(Debug, Clone, Copy)]
pub struct Test {
    pub p: Tails,
    least: Tails,
}

/// The probabilities of consecutive numbers of passes.
#[derive(Clone)]
struct Distribution {
    first: usize,
    mass: Vec<f64>,
}

/// Tests the passes after the change, given each table's total passes. With one table, that is
/// Fisher's test.
pub fn test(tables: impl IntoIterator<Item = Contingency>) -> Test {
    let mut alike: BTreeMap<_, usize> = BTreeMap::new();
    let mut observed = 0;
    for Contingency { attempts, passes } in tables {
        *alike.entry((attempts, passes[0] + passes[1])).or_default() += 1;
        observed += passes[1];
    }
    let mut sum = Distribution::certain(0);
    for ((attempts, passes), times) in alike {
        sum = sum.plus(&Distribution::hypergeometric(attempts, passes).times(times));
    }
    let tail = |holds: fn(&usize, &usize) -> bool| {
        let outcomes = (sum.first..).zip(&sum.mass);
        let within = outcomes.filter(|(passes, _)| holds(passes, &observed));
        within.fold(0.0, |sum, (_, mass)| sum + mass).min(1.0)
    };
    Test {
        p: Tails {
            worse: tail(usize::le),
            better: tail(usize::ge),
        },
        least: Tails {
            worse: sum.mass[0],
            better: sum.mass[sum.mass.len() - 1],
        },
    }
}

/// Shares [`ALPHA`] among families of tests, and each family's part among its tests. Returns the
/// level of a test of each family.
pub fn levels<const N: usize>(families: [&[Test]; N]) -> [Tails; N] {
    let levels = |tail: fn(&Test) -> f64| {
        let leasts = families.map(|family| family.iter().map(tail));
        let best = leasts.clone().map(|least| least.fold(1.0, f64::min));
        let part = share(ALPHA, best.to_vec());
        leasts.map(|least| share(part, least.collect()))
    };
    let worse = levels(|test| test.least.worse);
    let better = levels(|test| test.least.better);
    std::array::from_fn(|family| Tails {
        worse: worse[family],
        better: better[family],
    })
}

/// Each test's share of a budget, given the least p-value that each could have had. Tarone's
/// correction gives none to those that could never reach it.
fn share(budget: f64, mut least: Vec<f64>) -> f64 {
    least.sort_by(f64::total_cmp);
    let mut counted = 1;
    while counted < least.len() && reaches(least[counted], budget / counted as f64) {
        counted += 1;
    }
    budget / counted as f64
}

/// Allows for rounding, since a p-value can equal its level exactly.
pub fn reaches(p: f64, level: f64) -> bool {
    p <= level * (1.0 + 1e-9)
}

impl Contingency {
    pub fn sum(tables: impl Iterator<Item = Self>) -> Self {
        let mut sum = Self::default();
        for table in tables {
            for side in [0, 1] {
                sum.attempts[side] += table.attempts[side];
                sum.passes[side] += table.passes[side];
            }
        }
        sum
    }

    /// How the share of passes went: `Less` is down.
    pub fn way(&self) -> Ordering {
        (self.passes[1] * self.attempts[0]).cmp(&(self.passes[0] * self.attempts[1]))
    }
}

impl Test {
    /// Whether chance could have given another result at all.
    pub fn can_vary(&self) -> bool {
        self.least.worse < 1.0
    }

    /// The same test, where fewer passes are better.
    pub fn reversed(self) -> Self {
        let swap = |Tails { worse, better }| Tails {
            worse: better,
            better: worse,
        };
        Self {
            p: swap(self.p),
            least: swap(self.least),
        }
    }
}

impl Tails {
    /// The way in which these p-values reach a level: `Less` is worse.
    pub fn confirms(self, level: Self) -> Ordering {
        if reaches(self.worse, level.worse) {
            Ordering::Less
        } else if reaches(self.better, level.better) {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    }
}

impl Distribution {
    fn certain(passes: usize) -> Self {
        Self {
            first: passes,
            mass: vec![1.0],
        }
    }

    /// How many of all passes come after the change, if the change made no difference.
    fn hypergeometric([before, after]: [usize; 2], passes: usize) -> Self {
        let first = passes.saturating_sub(before);
        let mut logs = vec![0.0];
        for drawn in first..passes.min(after) {
            let ways = (passes - drawn) as f64 * (after - drawn) as f64;
            let others = (drawn + 1) as f64 * (before + drawn + 1 - passes) as f64;
            logs.push(logs[logs.len() - 1] + (ways / others).ln());
        }
        let peak = logs.iter().copied().fold(0.0, f64::max);
        let weights: Vec<_> = logs.iter().map(|log| (log - peak).exp()).collect();
        let total: f64 = weights.iter().sum();
        Self::trimmed(first, weights.iter().map(|weight| weight / total).collect())
    }

    fn trimmed(first: usize, mut mass: Vec<f64>) -> Self {
        let matters = |mass: &f64| *mass > NEGLIGIBLE;
        mass.truncate(mass.iter().rposition(matters).unwrap_or(0) + 1);
        let start = mass.iter().position(matters).unwrap_or(0);
        mass.drain(..start);
        Self {
            first: first + start,
            mass,
        }
    }

    fn plus(&self, other: &Self) -> Self {
        let mut mass = vec![0.0; self.mass.len() + other.mass.len() - 1];
        for (offset, factor) in other.mass.iter().enumerate() {
            for (sum, own) in mass[offset..].iter_mut().zip(&self.mass) {
                *sum += factor * own;
            }
        }
        Self::trimmed(self.first + other.first, mass)
    }

    /// The sum of so many copies.
    fn times(self, copies: usize) -> Self {
        match copies {
            1 => self,
            _ if copies.is_multiple_of(2) => self.plus(&self).times(copies / 2),
            _ => self.clone().times(copies - 1).plus(&self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(attempts: [usize; 2], passes: [usize; 2]) -> Contingency {
        Contingency { attempts, passes }
    }

    #[track_caller]
    fn assert_close(found: f64, expected: f64) {
        assert!((found / expected - 1.0).abs() < 1e-9, "{found}");
    }

    #[test]
    fn one_table_is_fishers_test() {
        assert_close(test([table([4, 4], [4, 0])]).p.worse, 1.0 / 70.0);
        assert_close(test([table([4, 4], [1, 3])]).p.better, 17.0 / 70.0);
    }

    #[test]
    fn with_one_run_a_side_the_suites_test_is_the_sign_test() {
        let mut tables = vec![table([1, 1], [1, 0]); 6];
        tables.extend([table([1, 1], [0, 1]), table([1, 1], [1, 1])]);
        assert_close(test(tables).p.worse, 8.0 / 128.0);
    }

    #[test]
    fn a_case_that_could_never_be_confirmed_costs_the_others_nothing() {
        let mut family = vec![test([table([1, 1], [1, 0])]); 30];
        family.extend([test([table([7, 7], [7, 0])]); 2]);
        assert_close(levels([&family])[0].worse, ALPHA / 2.0);
    }

    #[test]
    fn only_the_families_that_apply_share_the_budget() {
        let weak = [test([table([1, 1], [1, 0])]); 9];
        let strong = [test([table([7, 7], [7, 0])]); 3];
        assert_close(levels([&strong[..1], &weak, &[]])[0].worse, ALPHA);
        let [suite, cases, _] = levels([&strong[..1], &strong, &weak]);
        assert_close(suite.worse, ALPHA / 2.0);
        assert_close(cases.worse, ALPHA / 6.0);
    }
}
