//! Finds out which rules of a prompt the evals need, in as few runs as it can. It knows nothing of
//! files or commands.

mod count;
mod cuts;
mod odds;
mod reruns;
mod screen;
#[cfg(test)]
mod simulation;
mod tally;
mod trial;

use std::collections::BTreeSet;

pub use count::{Count, Counts, Run};
use hcl_base::error::Result;
pub use reruns::MOST_ROUNDS;
use reruns::Runs;
pub use screen::HALF_PROMPTS;
pub use trial::{Trial, Verdict};

use crate::eval::Missing;

/// A prompt to try.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variant {
    /// Without the rules at these positions.
    Without(BTreeSet<usize>),
    Empty,
}

const WHOLE: Variant = Variant::Without(BTreeSet::new());

pub trait Runner {
    /// Runs the named cases once, or all cases if there are no names.
    fn run(&mut self, variant: &Variant, cases: &[String]) -> Result<Run>;
}

/// `cases` has the cases that each rule's entries name. With `screen`, rules that have none are
/// tried against the whole suite.
pub fn ablate(
    runner: &mut dyn Runner,
    cases: Vec<Vec<String>>,
    screen: bool,
    missing: Missing,
) -> Result<Vec<Trial>> {
    let mut runs = Runs::new(runner, missing);
    let mut trials: Vec<_> = cases.into_iter().map(Trial::new).collect();
    if screen {
        screen::find_cases(&mut runs, &mut trials)?;
    }
    for (rule, trial) in trials.iter_mut().enumerate() {
        trial.hold(&mut runs, rule)?;
    }
    cuts::check(&mut runs, &mut trials)?;
    Ok(trials)
}
