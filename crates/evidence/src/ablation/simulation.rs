//! A made-up suite of 40 noisy cases, in which it is known which of 30 rules matter.

use hcl_base::tree::digest;

use super::*;
use crate::eval::Count;

const RULES: usize = 30;
const CASES: usize = 40;
const LIVE: usize = 6;

#[derive(Debug, Clone, Copy)]
struct Setting {
    /// A live rule's case passes so often with it, and without it.
    effect: (f64, f64),
    is_logged: bool,
    /// The share of all attempts that lose their result.
    lost: f64,
    /// Without its rule, a case gives no result where it would fail.
    hangs: bool,
    /// Each live rule shares its case with another, and either one is enough.
    is_paired: bool,
    missing: Missing,
}

const USUAL: Setting = Setting {
    effect: (0.95, 0.1),
    is_logged: true,
    lost: 0.0,
    hangs: false,
    is_paired: false,
    missing: Missing::Unknown,
};

impl Setting {
    fn case_of(self, rule: usize) -> usize {
        if self.is_paired && rule < LIVE {
            rule - rule % 2
        } else {
            rule
        }
    }

    fn lacks_its_rule(self, case: usize, variant: &Variant) -> bool {
        let mut own = (0..LIVE).filter(|rule| self.case_of(*rule) == case);
        match variant {
            Variant::Without(out) => own.all(|rule| out.contains(&rule)),
            Variant::Empty => true,
        }
    }
}

struct Suite {
    state: u64,
    setting: Setting,
    case_runs: usize,
}

impl Suite {
    fn happens(&mut self, chance: f64) -> bool {
        self.state += 1;
        (digest(&self.state.to_le_bytes()) as f64) < chance * u64::MAX as f64
    }

    fn attempt(&mut self, case: usize, variant: &Variant) -> Count {
        let setting = self.setting;
        let is_live = case < LIVE && setting.case_of(case) == case;
        let is_deprived = is_live && setting.lacks_its_rule(case, variant);
        let chance = match case {
            _ if is_deprived => setting.effect.1,
            _ if is_live => setting.effect.0,
            // A quarter of the cases are flaky, and half of those are the cases of dead rules.
            25..35 => 0.5 + 0.04 * (case - 25) as f64,
            _ => 0.95,
        };
        let passes = self.happens(chance);
        let hangs = setting.hangs && is_deprived && !passes;
        let mut count = Count::default();
        if hangs || self.happens(setting.lost) {
            count.missing.push("an error".to_owned());
        } else if passes {
            count.passed = 1;
        } else {
            count.failed = 1;
        }
        count
    }
}

impl Runner for Suite {
    fn run(&mut self, variant: &Variant, cases: &[String]) -> Result<Run> {
        let mut asked: Vec<usize> = cases.iter().map(|case| case.parse().unwrap()).collect();
        if asked.is_empty() {
            asked.extend(0..CASES);
        }
        self.case_runs += asked.len();
        let mut run = Run::default();
        for case in asked {
            let count = self.attempt(case, variant);
            run.counts.insert(case.to_string(), count);
        }
        Ok(run)
    }
}

/// Shares of some rules. `idle` is `not-needed` or `unnoticed`.
#[derive(Debug, Default)]
struct Shares {
    needed: f64,
    idle: f64,
    harmful: f64,
}

impl Shares {
    fn add(&mut self, trials: &[Trial], seeds: u64) {
        let weight = 1.0 / (trials.len() as f64 * seeds as f64);
        for trial in trials {
            match trial.verdict {
                Verdict::Needed => self.needed += weight,
                Verdict::NotNeeded | Verdict::Unnoticed => self.idle += weight,
                Verdict::Harmful => self.harmful += weight,
                Verdict::Unclear | Verdict::Untested => {}
            }
        }
    }
}

#[derive(Debug, Default)]
struct Figures {
    live: Shares,
    dead: Shares,
    /// The share of the pairs of live rules in which both are cut.
    pairs_cut: f64,
    case_runs: f64,
}

#[allow(clippy::print_stdout)]
fn figures(setting: Setting) -> Figures {
    let seeds: u64 = std::env::var("HCL_SEEDS").map_or(40, |seeds| seeds.parse().unwrap());
    let mut figures = Figures::default();
    for seed in 0..seeds {
        let mut suite = Suite {
            state: seed << 32,
            setting,
            case_runs: 0,
        };
        let named = |rule| setting.is_logged.then(|| setting.case_of(rule).to_string());
        let cases = (0..RULES).map(named).map(Vec::from_iter).collect();
        let trials = ablate(&mut suite, cases, !setting.is_logged, setting.missing).unwrap();
        let (live, dead) = trials.split_at(LIVE);
        let cut_pairs = live.chunks(2).filter(|pair| pair.iter().all(Trial::is_cut));
        figures.pairs_cut += cut_pairs.count() as f64 / (LIVE / 2) as f64 / seeds as f64;
        figures.live.add(live, seeds);
        figures.dead.add(dead, seeds);
        figures.case_runs += suite.case_runs as f64 / seeds as f64;
    }
    println!("{setting:?}\n  {figures:.3?}");
    figures
}

#[test]
fn it_tells_live_rules_from_dead_ones_in_a_quarter_of_the_runs() {
    let Figures {
        live,
        dead,
        case_runs,
        ..
    } = figures(USUAL);
    assert!(live.needed >= 0.9 && live.idle < 0.02);
    assert!(dead.needed + dead.harmful <= 0.05 && dead.idle >= 0.6);
    assert!(case_runs <= 930.0);
}

#[test]
fn a_weaker_effect_is_seldom_cut() {
    let setting = Setting {
        effect: (0.9, 0.3),
        ..USUAL
    };
    assert!(figures(setting).live.idle < 0.02);
}

#[test]
fn half_prompts_find_live_rules_that_have_no_entry() {
    let live = figures(Setting {
        is_logged: false,
        ..USUAL
    })
    .live;
    assert!(live.needed >= 0.9 && live.idle < 0.02);
}

#[test]
fn rules_that_do_harm_are_found() {
    let live = figures(Setting {
        effect: (0.1, 0.95),
        ..USUAL
    })
    .live;
    assert!(live.harmful >= 0.7 && live.needed + live.idle < 0.02);
}

#[test]
fn results_that_are_lost_by_chance_make_no_wrong_verdicts() {
    let Figures { live, dead, .. } = figures(Setting {
        lost: 0.08,
        ..USUAL
    });
    assert!(live.needed >= 0.9 && live.idle < 0.02);
    assert!(dead.needed + dead.harmful <= 0.05 && dead.idle >= 0.4);
}

#[test]
fn a_rule_against_hangs_is_never_cut_and_is_needed_where_they_count_as_failures() {
    let hangs = Setting {
        hangs: true,
        ..USUAL
    };
    assert!(figures(hangs).live.idle < 0.02);
    let as_failures = Setting {
        missing: Missing::Fail,
        ..hangs
    };
    assert!(figures(as_failures).live.needed >= 0.9);
}

#[test]
fn rules_that_back_each_other_up_are_seldom_both_cut() {
    let setting = Setting {
        effect: (0.9, 0.4),
        is_paired: true,
        ..USUAL
    };
    assert!(figures(setting).pairs_cut < 0.05);
}
