//! A column of scores.

use super::grid::Column;
use super::{names, path};

#[derive(Clone)]
pub struct Scorer<'a> {
    pub name: String,
    pub column: &'a Column,
    pub is_grade: bool,
}

impl<'a> Scorer<'a> {
    pub fn new(name: &str, column: &'a Column) -> Self {
        // A heading's letter case may differ between two files.
        let is_heading = name == column.path && !name.contains('.');
        Self {
            name: if is_heading {
                name.to_lowercase()
            } else {
                name.to_owned()
            },
            column,
            is_grade: names::PASSES.contains(&names::plain(path::last(&column.path)).as_str()),
        }
    }
}
