//! Results of eval runs.
//!
//! 1. [`formats`] reads each file into a [`Run`] of attempts, and [`reading`] says how.
//! 2. [`scorers`] decides which scores mean pass or fail, and which way is better.
//! 3. [`pairing`] groups the attempts of both sides by [`case`].
//! 4. [`judgement`] reaches a verdict, with [`scores`] and the tests in [`exact`].
//! 5. [`compare`] judges without the missing attempts and with them, and sorts the cases.
//! 6. [`words`] and [`groups`] say it in sentences.

mod case;
mod claims;
mod compare;
mod conventions;
mod count;
pub(crate) mod exact;
mod formats;
mod groups;
mod how_read;
mod judgement;
mod pairing;
mod results;
mod run;
mod scorers;
mod scores;
#[cfg(test)]
mod simulation;
mod summary;
mod words;

pub use compare::Comparison;
pub use conventions::{Conventions, Missing};
pub use count::{Count, Reading};
pub use formats::{read, read_side};
pub use groups::{Group, Tone};
pub use judgement::Verdict;
pub use results::{Results, have_fallen, own_name};
pub use run::{Fields, Run};
pub use scorers::Directions;
pub use summary::Report;
pub use words::figure;
pub(crate) use words::p_value;
