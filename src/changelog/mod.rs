//! A whole log: where it lives, its settings, its entries and their chains, and the index table.

pub mod budgets;
pub mod claims;
mod clues;
mod components;
mod config;
mod ends;
mod globs;
mod layout;
pub mod links;
mod load;
mod log;
mod markers;
mod neutral;
pub mod own;
mod reached;
pub mod sources;
mod strays;
pub mod toc;

pub use components::Mapping;
pub use config::{Config, Freeze, Ids, Update};
pub use globs::Globs;
pub use layout::{FOLDER, Layout};
pub use load::{Purpose, Row};
pub use log::{Log, read_entries, read_entry};
pub use strays::Stray;
