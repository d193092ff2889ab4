//! What every reader takes and gives.

use std::fmt::Display;

use hcl_base::error::{Error, Result};
use serde::Deserialize;
use serde_json::Value;

use super::coverage;
use crate::trace::Trace;

/// The records of a JSON Lines file, each with its line.
pub type Records<'a> = &'a mut dyn Iterator<Item = Result<(usize, Value)>>;
pub type LinesReader = fn(Records) -> Result<Vec<Trace>>;
/// `None` for a document in another format.
pub type Recognized = Option<Result<Vec<Trace>>>;

/// What a record is to the reader of the file that it stands in.
pub enum Kind<'a> {
    /// It is read, or ignored on purpose.
    Known,
    /// Perhaps a later version of the producer wrote it.
    Unknown(&'a str),
    /// Another program wrote it.
    Foreign,
}

impl<'a> Kind<'a> {
    /// By the value that names a record's kind.
    pub fn named(name: &'a Value, read: &[&str], ignored: &[&str]) -> Self {
        match name.as_str() {
            Some(name) if read.contains(&name) || ignored.contains(&name) => Self::Known,
            Some(name) => Self::Unknown(name),
            None => Self::Foreign,
        }
    }

    /// For a format whose records have no kinds.
    pub fn known_if(is_own: bool) -> Self {
        if is_own { Self::Known } else { Self::Foreign }
    }
}

/// A record in its producer's schema. `place` says where it is in the file.
pub fn typed<'a, T: Deserialize<'a>>(record: &'a Value, place: impl Display) -> Result<T> {
    T::deserialize(record).map_err(|cause| {
        Error::new(format!("{place} is not as its format has it: {cause}")).hint(coverage::RAW)
    })
}
