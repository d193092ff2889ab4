//! Traces and eval results, as the log uses them.

pub mod conversations;
pub mod effect;
pub mod eval;
mod landings;
mod own_trace;
pub mod scan;
pub mod trace;
