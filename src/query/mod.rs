//! Reading the log back: filters, text search and figures.

mod directory;
mod filter;
mod index;
mod search;
pub mod stats;
mod words;

pub use filter::{FileMatcher, Filter};
pub use index::Progress;
pub use search::{Search, excerpt};
