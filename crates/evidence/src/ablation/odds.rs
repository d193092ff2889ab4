//! How strongly a case's runs say that it needs something, which lets each test stop as soon as it
//! can.

use std::fmt;

/// A case's passes and failures.
#[derive(Debug, Clone, Copy)]
pub struct Rate {
    pub passed: usize,
    pub failed: usize,
}

/// The pass rates that a case may have with and without a rule that it needs, each with its weight.
const NEEDS_IT: [(f64, f64, f64); 4] = [
    (0.95, 0.1, 0.45),
    (0.9, 0.3, 0.3),
    (0.95, 0.5, 0.1),
    (0.7, 0.1, 0.15),
];

/// The same, for a rule that makes no difference.
const INDIFFERENT: [(f64, f64, f64); 5] = [
    (0.95, 0.95, 0.55),
    (0.8, 0.8, 0.18),
    (0.6, 0.6, 0.12),
    (0.4, 0.4, 0.1),
    (0.1, 0.1, 0.05),
];

/// The Bayes factor for "it needs the rule" over "the rule makes no difference".
pub fn odds(with: Rate, without: Rate) -> f64 {
    let logarithm = |&(high, low, weight): &(f64, f64, f64)| {
        weight.ln() + with.log_chance(high) + without.log_chance(low)
    };
    let needs_it = NEEDS_IT.each_ref().map(logarithm);
    let indifferent = INDIFFERENT.each_ref().map(logarithm);
    // Scaled, since the chance of thousands of attempts is too small for a float.
    let scale = indifferent.into_iter().fold(f64::MIN, f64::max);
    let sum = |logarithms: &[f64]| logarithms.iter().map(|x| (x - scale).exp()).sum::<f64>();
    sum(&needs_it) / sum(&indifferent)
}

impl Rate {
    pub fn attempts(self) -> usize {
        self.passed + self.failed
    }

    pub fn share(self) -> f64 {
        self.passed as f64 / self.attempts().max(1) as f64
    }

    /// The highest pass rate, in percent, that gives so many passes at most one time in twenty.
    pub fn ruled_out(self) -> u32 {
        let is_ruled_out = |percent: &u32| self.tail(f64::from(*percent) / 100.0) <= 0.05;
        (1..100).take_while(is_ruled_out).last().unwrap_or(0)
    }

    /// The chance of at least so many passes.
    fn tail(self, rate: f64) -> f64 {
        let mut log_ways = 0.0;
        let mut sum = 0.0;
        for failed in 0..=self.failed {
            let passed = self.attempts() - failed;
            sum += (log_ways + Self { passed, failed }.log_chance(rate)).exp();
            log_ways += (passed as f64 / (failed + 1) as f64).ln();
        }
        sum
    }

    fn log_chance(self, rate: f64) -> f64 {
        self.passed as f64 * rate.ln() + self.failed as f64 * (1.0 - rate).ln()
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.passed, self.attempts())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_that_is_ruled_out_is_the_exact_binomial_bound() {
        let bound = |passed, failed| Rate { passed, failed }.ruled_out();
        assert_eq!([bound(4, 0), bound(9, 1), bound(0, 3)], [47, 60, 0]);
    }
}
