//! `hcl new`, in two steps so that a wizard or an editor can come between them: [`start`] reads a
//! request into a draft, and [`file`] takes the lock, completes the draft from git, validates and
//! writes. [`amend`] does both under the lock.

mod amend;
pub mod combined;
mod commit;
mod drafts;
mod evidence;
mod file;
mod flags;
pub mod flip;
pub mod parts;
mod request;
mod save;
mod short;
mod start;
mod successor;
mod unfiled;

pub use amend::{EditedCopy, amend};
pub use file::{Filed, file};
pub use request::{Given, Inputs, Request};
pub use save::{keep, plan_draft, reload, save, save_after, unfinished};
pub use start::{next_part, start};

pub use unfiled::{Unfiled, complete};
