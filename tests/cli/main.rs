//! The real binary against real git. One test program, because each one costs a link.

mod bad_input;
mod docs;
mod hand_kept;
mod init;
mod new;
mod query;
mod rules;
mod shape;
mod supersede;
mod support;
#[cfg(unix)]
mod wizard;
