//! Plans the files that set `hcl` up. Each keeps what is already there.

pub mod config;
pub mod prettier;
