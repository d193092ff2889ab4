//! Finds out which rules of a prompt the evals need, in as few runs as it can. It knows nothing of
//! files or commands.

mod count;
mod cuts;
mod odds;
mod reruns;
mod runner;
mod screen;
#[cfg(test)]
mod simulation;
mod tally;
mod trial;

pub use count::{Counts, Run};
use hcl_base::error::Result;
pub use reruns::MOST_ROUNDS;
use reruns::Runs;
pub use runner::{Runner, Variant};
pub use screen::HALF_PROMPTS;
pub use trial::{Trial, Verdict};

use crate::eval::Missing;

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
