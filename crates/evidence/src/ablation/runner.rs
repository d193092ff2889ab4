//! What an ablation asks of the evals.

use std::collections::BTreeSet;

use hcl_base::error::Result;

use super::count::Run;

/// A prompt to try.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variant {
    /// Without the rules at these positions.
    Without(BTreeSet<usize>),
    Empty,
}

pub const WHOLE: Variant = Variant::Without(BTreeSet::new());

pub trait Runner {
    /// Runs the named cases once, or all cases if there are no names.
    fn run(&mut self, variant: &Variant, cases: &[String]) -> Result<Run>;
}
