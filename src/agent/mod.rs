//! Adapters between coding agents and the jobs in `ops`.

pub mod hook;
#[cfg(feature = "mcp")]
pub mod mcp;
#[cfg(feature = "mcp")]
mod mcp_tools;
mod memory;
