//! One file for each job. A job takes the [`Workspace`] and a request, and returns values: the command line, the agent
//! hook and MCP all call these.

pub mod check;
pub mod fix;
mod flip;
pub mod index;
pub mod init;
pub mod install;
pub mod new;
pub mod query;
pub mod resolve;
pub mod restore;
pub mod show;
pub mod supersede;
pub mod view;
mod workspace;

pub use workspace::{Workspace, World};
