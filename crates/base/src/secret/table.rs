//! Values that their column's heading gives away, in Markdown, CSV or what a database prints.

use std::ops::Range;

use crate::text::regex;

const SEPARATORS: [char; 3] = ['|', ',', '\t'];

/// A table's columns, each with whether its heading fits.
struct Heading {
    separator: char,
    columns: Vec<bool>,
}

/// The cells under each heading that `fits`.
pub fn cells_under(text: &str, fits: fn(&str) -> bool) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if !text.contains(SEPARATORS) || !(text.contains('\n') || text.contains(r"\n")) {
        return found;
    }
    let mut heading: Option<Heading> = None;
    for line in lines(text) {
        let row = &text[line.clone()];
        if row.contains("--") && row.chars().all(|c| "-+=:| ".contains(c)) {
            continue;
        }
        let Some(table) = heading.as_ref().filter(|heading| heading.is_above(row)) else {
            heading = Heading::of(row, fits);
            continue;
        };
        let mut start = line.start;
        for (cell, is_wanted) in row.split(table.separator).zip(&table.columns) {
            let value = bare(cell);
            if *is_wanted && !value.is_empty() {
                let from = start + cell.len() - cell.trim_start_matches(is_padding).len();
                found.push(from..from + value.len());
            }
            start += cell.len() + 1;
        }
    }
    found
}

impl Heading {
    fn of(row: &str, fits: fn(&str) -> bool) -> Option<Self> {
        let separator = SEPARATORS.into_iter().find(|sign| row.contains(*sign))?;
        let names = row.split(separator).map(bare);
        let is_name = |name: &str| {
            let is_of_name = |c: char| c.is_alphanumeric() || "_- ".contains(c);
            name.len() <= 32 && name.chars().all(is_of_name)
        };
        // A list of arguments has a space after each comma, or ends in one.
        let is_code = separator == ',' && (row.contains(", ") || row.ends_with(','));
        if is_code || !names.clone().all(is_name) {
            return None;
        }
        let columns: Vec<_> = names.map(fits).collect();
        columns
            .contains(&true)
            .then_some(Self { separator, columns })
    }

    fn is_above(&self, row: &str) -> bool {
        row.split(self.separator).count() == self.columns.len()
    }
}

/// Lines also end at an escaped line break, and with the JSON string that holds them.
fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = regex!(r#"\r?\n|(?:\\{1,2}r)?\\{1,2}n|": ?"|"(?:\}|, ")|$"#).find_iter(text);
    ends.scan(0, |start, end| {
        Some(std::mem::replace(start, end.end())..end.start())
    })
}

fn bare(cell: &str) -> &str {
    cell.trim_matches(is_padding)
}

fn is_padding(c: char) -> bool {
    matches!(c, ' ' | '"' | '`' | '\\')
}
