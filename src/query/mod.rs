//! Reading the log back: filters, text search and figures.

mod directory;
pub mod events;
mod filter;
mod index;
pub mod portable;
pub mod returns;
mod search;
pub mod stats;
mod words;

pub use filter::{FileMatcher, Filter, is_same_model};
pub use index::Progress;
pub use search::{Search, Sought, excerpt};
