//! Rows, columns and cells, whatever file they are from.

use std::ops::Range;

use hcl_base::error::{Error, Result};
use hcl_base::text::regex;

use super::layout::Paths;
use super::{names, path};
use crate::eval::formats::word::Word;
use crate::eval::run::Outcome;

pub struct Table {
    pub format: &'static str,
    /// What the rows' numbers count: "line" or "record".
    unit: &'static str,
    /// One for each row.
    pub numbers: Vec<usize>,
    pub columns: Vec<Column>,
    /// The nested fields of the first records, each with a value. A flag could name them.
    pub nested: Vec<(String, Cell)>,
}

/// Its cells share one string, so that a table takes no more memory than its file.
pub struct Column {
    /// A heading, or the dotted path of a field.
    pub path: String,
    /// The path as [`names::plain`] spells it.
    pub plain: String,
    /// Whether `1,250` is surely one and a quarter.
    has_decimal_commas: bool,
    has_comma: bool,
    text: String,
    /// The row of each filled cell, and where its text starts.
    starts: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Empty,
    Number(f64),
    Word(Word),
    Other,
}

impl Table {
    pub fn new(format: &'static str, unit: &'static str) -> Self {
        Self {
            format,
            unit,
            numbers: Vec::new(),
            columns: Vec::new(),
            nested: Vec::new(),
        }
    }

    pub fn rows(&self) -> Range<usize> {
        0..self.numbers.len()
    }

    pub fn place(&self, row: usize) -> String {
        format!("{} {}", self.unit, self.numbers[row])
    }

    pub fn cells(&self, column: &Column) -> impl Iterator<Item = Cell> {
        self.rows().map(|row| column.cell(row))
    }

    /// The columns of these fields, in the order of the fields.
    pub fn select(&self, fields: Paths) -> impl Iterator<Item = &Column> {
        fields.iter().flat_map(|field| self.fitting(field))
    }

    pub fn filled(&self, fields: Paths) -> impl Iterator<Item = &Column> {
        self.select(fields).filter(|column| column.is_filled())
    }

    pub fn has(&self, field: &str) -> bool {
        !self.fitting(field).is_empty()
    }

    /// In any letter case and spelling, unless it is a pattern.
    fn fitting(&self, field: &str) -> Vec<&Column> {
        let plain = (!field.contains('*')).then(|| names::plain(field));
        let fits = |column: &&Column| match &plain {
            Some(plain) => column.plain == *plain,
            None => path::capture(field, &column.path).is_some(),
        };
        self.columns.iter().filter(fits).collect()
    }

    /// The columns that the user means by a name.
    pub fn called(&self, name: &str) -> Result<Vec<&Column>> {
        let mut columns = self.fitting(name);
        if columns.iter().any(|column| column.path == name) {
            columns.retain(|column| column.path == name);
        }
        columns
            .into_iter()
            .map(|column| self.alone(column))
            .collect()
    }

    pub fn alone<'a>(&self, column: &'a Column) -> Result<&'a Column> {
        let namesakes = self
            .columns
            .iter()
            .filter(|other| other.path == column.path);
        if namesakes.count() == 1 {
            return Ok(column);
        }
        let error = Error::new(format!("it has several columns called `{}`", column.path));
        Err(error.hint("give each its own heading; from promptfoo, export JSON instead"))
    }

    /// The columns, and the nested fields.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        let nested = self.nested.iter().map(|(field, _)| field.as_str());
        self.columns
            .iter()
            .map(|column| column.path.as_str())
            .chain(nested)
    }

    pub fn nested_results(&self) -> impl Iterator<Item = &str> {
        let results = self.nested.iter().filter(|(_, cell)| cell.is_result());
        results.map(|(field, _)| field.as_str())
    }
}

impl Column {
    pub fn new(path: &str, has_decimal_commas: bool) -> Self {
        Self {
            path: path.to_owned(),
            plain: names::plain(path),
            has_decimal_commas,
            has_comma: false,
            text: String::new(),
            starts: Vec::new(),
        }
    }

    /// Takes the rows in order. A row keeps the first text that it gets.
    pub fn set(&mut self, row: usize, text: &str) {
        let is_set = self
            .starts
            .last()
            .is_some_and(|(last, _)| *last as usize == row);
        if !is_set && !text.trim().is_empty() {
            self.starts.push((row as u32, self.text.len() as u32));
            self.text.push_str(text.trim());
            self.has_comma |= text.contains(',');
        }
    }

    pub fn text(&self, row: usize) -> &str {
        let found = self
            .starts
            .binary_search_by_key(&(row as u32), |(row, _)| *row);
        found.map_or("", |index| self.filled_text(index))
    }

    fn filled_text(&self, index: usize) -> &str {
        let next = self.starts.get(index + 1);
        let end = next.map_or(self.text.len(), |(_, start)| *start as usize);
        &self.text[self.starts[index].1 as usize..end]
    }

    /// Those that say anything.
    fn texts(&self) -> impl Iterator<Item = &str> {
        let texts = (0..self.starts.len()).map(|index| self.filled_text(index));
        texts.filter(|text| !is_blank(text))
    }

    pub fn cell(&self, row: usize) -> Cell {
        self.parse(self.text(row))
    }

    fn parse(&self, text: &str) -> Cell {
        // Among decimal commas, the point in `1.200` may set off thousands.
        let is_in_doubt = self.has_decimal_commas
            && self.has_comma
            && regex!(r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$").is_match(text);
        if is_in_doubt {
            return Cell::Other;
        }
        Cell::parse(text, self.has_decimal_commas)
    }

    pub fn number(&self, text: &str) -> Option<f64> {
        self.parse(text).number()
    }

    pub fn is_filled(&self) -> bool {
        !self.starts.is_empty()
    }

    pub fn is_blank(&self) -> bool {
        self.texts().next().is_none()
    }

    /// Whether most of it is numbers, or true and false.
    pub fn is_numeric(&self) -> bool {
        let is_number = |text: &str| self.parse(text).is_result() || count(self, text).is_some();
        let sample: Vec<_> = self.texts().take(100).map(is_number).collect();
        2 * sample.iter().filter(|is_number| **is_number).count() > sample.len()
    }

    /// `None` unless every cell can be read, since a part would pass for the whole.
    pub fn total(&self, read: fn(&Self, &str) -> Option<f64>) -> Option<f64> {
        let total: Option<f64> = self.texts().map(|text| read(self, text)).sum();
        total.filter(|_| !self.is_blank())
    }
}

/// A count has no fraction, so a mark before three digits sets off thousands.
pub fn count(column: &Column, text: &str) -> Option<f64> {
    if regex!(r"^[1-9][0-9]{0,2}([,.'’\s][0-9]{3})+$").is_match(text) {
        return text.replace(|c: char| !c.is_ascii_digit(), "").parse().ok();
    }
    column.number(text)
}

fn is_blank(text: &str) -> bool {
    const BLANKS: [&str; 11] = [
        "", "-", "–", "—", "n/a", "#n/a", "na", "nan", "null", "none", "\\n",
    ];
    BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text))
}

impl Cell {
    pub fn parse(text: &str, has_decimal_commas: bool) -> Self {
        if is_blank(text) {
            return Self::Empty;
        }
        match number(text, has_decimal_commas) {
            Some(number) => Self::Number(number),
            None => Word::parse(text).map_or(Self::Other, Self::Word),
        }
    }

    pub fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn outcome(self) -> Option<Outcome> {
        match self {
            Self::Word(word) => Some(word.outcome()),
            Self::Number(1.0) => Some(Outcome::Passed),
            Self::Number(0.0) => Some(Outcome::Failed),
            _ => None,
        }
    }

    /// Whether it is a number, or says pass or fail.
    pub fn is_result(self) -> bool {
        matches!(
            self,
            Self::Number(_) | Self::Word(Word::Grade(_) | Word::Truth(_))
        )
    }
}

fn number(text: &str, has_decimal_commas: bool) -> Option<f64> {
    let (digits, whole) = match text.strip_suffix('%') {
        Some(digits) => (digits.trim_end(), 100.0),
        None => (text, 1.0),
    };
    let number: f64 = match digits.parse() {
        Ok(number) => number,
        Err(_) => in_plain_digits(digits, has_decimal_commas)?.parse().ok()?,
    };
    number.is_finite().then_some(number / whole)
}

/// `None` for `1,250` where that could be either number.
fn in_plain_digits(text: &str, has_decimal_commas: bool) -> Option<String> {
    if !text.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let text = text.replace('−', "-");
    if regex!(r"^-?[1-9][0-9]{0,2},[0-9]{3}$").is_match(&text) {
        return has_decimal_commas.then(|| text.replace(',', "."));
    }
    let grouped =
        regex!(r"^-?[1-9][0-9]{0,2}([,.'’\s])[0-9]{3}(?:[^0-9][0-9]{3})*(?:[,.][0-9]+)?$");
    let text = match grouped.captures(&text) {
        Some(found) => text.replace(&found[1], ""),
        None => text,
    };
    Some(text.replace(',', "."))
}
