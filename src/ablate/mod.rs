//! Tests a prompt's rules with the user's evals.

mod command;
mod interruption;
mod subjects;
mod suite;

pub use command::EvalCommand;
pub use subjects::{Subject, runs, subjects};
pub use suite::Suite;
