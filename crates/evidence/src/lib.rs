//! The evidence for a change to a harness: readers of traces and of eval results, the statistics that
//! compare two runs or two periods, and the planning of ablations. It knows nothing of the log.
//!
//! This crate is internal to `hcl`, and changes with any release.

pub mod ablation;
mod archive;
pub mod effect;
pub mod eval;
pub mod trace;
