//! Any table with a case and an outcome in each record.
//!
//! 1. [`sheet`] and [`records`] find the rows and columns, in delimited text and in JSON.
//! 2. [`layout`] decides what each column is for, by the [`names`] and by the cells.
//! 3. This file reads each row as an attempt.

mod grid;
mod layout;
mod names;
mod path;
mod records;
mod sheet;

use hcl_base::error::{Error, Result};
use hcl_base::text;
use rayon::prelude::*;
use serde_json::Value;

use self::grid::{Cell, Column, Row, Table};
use self::layout::{Layout, Scorer};
use super::outage::is_outage;
use super::word::{self, Word};
use crate::eval::run::{Attempt, Fields, Outcome, Run, Score, total};

pub fn read_sheet(bytes: &[u8], fields: &Fields) -> Result<Option<Run>> {
    match sheet::table(bytes, fields)? {
        Some(table) => read(&table, fields),
        None => Ok(None),
    }
}

pub fn read_document(document: &Value, fields: &Fields) -> Result<Option<Run>> {
    match records::of_document(document, fields)? {
        Some(table) => read(&table, fields),
        None => Ok(None),
    }
}

/// Takes each record with the number of its line.
pub fn read_lines<'a>(
    lines: impl Iterator<Item = (usize, &'a Value)>,
    fields: &Fields,
) -> Result<Option<Run>> {
    read(&records::of_lines(lines), fields)
}

fn read(table: &Table, fields: &Fields) -> Result<Option<Run>> {
    let Some(layout) = Layout::of(table, fields)? else {
        return Ok(None);
    };
    let reader = TableReader { table, layout };
    let attempts: Vec<_> = table
        .rows
        .par_iter()
        .map(|row| reader.attempt(row))
        .collect();
    let sum = |names| {
        let column = table.named(names).next()?;
        total(table.cells(column).map(Cell::number))
    };
    Ok(Some(Run {
        format: table.format,
        attempts: attempts.into_iter().collect::<Result<_>>()?,
        tokens: sum(names::TOKENS),
        seconds: sum(names::SECONDS),
        cost: sum(names::COST),
        ..Run::default()
    }))
}

struct TableReader<'a> {
    table: &'a Table<'a>,
    layout: Layout,
}

impl TableReader<'_> {
    fn attempt(&self, row: &Row) -> Result<Attempt> {
        let layout = &self.layout;
        let name = row.text(&layout.id);
        if name.is_empty() {
            let message = format!("{} has no `{}`", self.table.place(row), layout.id.path);
            let hint = "fill it in, or give the field that names each case with --id-field";
            return Err(Error::new(message).hint(hint));
        }
        let mut scores = Vec::new();
        for scorer in &layout.scorers {
            scores.extend(self.score(row, scorer)?);
        }
        Ok(Attempt {
            name: name.into_owned(),
            scope: row.all_of(&layout.scope),
            model: row.first_of(&layout.model),
            prompt: row.all_of(&layout.variant),
            input: row.first_of(&layout.input),
            outcome: self.outcome(row, !scores.is_empty())?,
            error: row.first_of(&layout.error),
            scores,
            ..Attempt::default()
        })
    }

    fn outcome(&self, row: &Row, has_scores: bool) -> Result<Outcome> {
        let stated = self.stated(row)?;
        let error = row.first_of(&self.layout.error);
        let has_error = !error.is_empty() && Word::parse(&error) != Some(Word::Truth(false));
        Ok(match (stated, self.stop(row)) {
            (Some(Outcome::Passed), _) => Outcome::Passed,
            (_, Some(stop)) => stop,
            _ if has_error && is_outage(&error) => Outcome::Error,
            (Some(outcome), _) => outcome,
            (None, _) if has_scores && self.layout.outcome.is_empty() => Outcome::Scored,
            (None, _) if has_error => Outcome::Error,
            (None, _) => Outcome::Skipped,
        })
    }

    /// A row with several assertions passes only if all of them do.
    fn stated(&self, row: &Row) -> Result<Option<Outcome>> {
        let mut stated = None;
        for column in &self.layout.outcome {
            let cell = self.table.cell(row, column);
            if cell == Cell::Empty {
                continue;
            }
            let outcome = cell.outcome().ok_or_else(|| self.unknown(row, column))?;
            if stated.is_none_or(|so_far| so_far == Outcome::Passed) {
                stated = Some(outcome);
            }
        }
        Ok(stated)
    }

    /// A status, or a word in place of a score, may say that there was nothing to judge.
    fn stop(&self, row: &Row) -> Option<Outcome> {
        let scorers = self.layout.scorers.iter().map(|scorer| &scorer.column);
        let mut columns = self.layout.status.iter().chain(scorers);
        columns.find_map(|column| match self.table.cell(row, column) {
            Cell::Word(word @ (Word::Skipped | Word::Error)) => Some(word.outcome()),
            _ => None,
        })
    }

    fn score(&self, row: &Row, scorer: &Scorer) -> Result<Option<Score>> {
        let score = match self.table.cell(row, &scorer.column) {
            Cell::Empty => None,
            Cell::Number(value) => Some(word::number(&scorer.name, value)),
            Cell::Word(word) => word.score(&scorer.name),
            Cell::Other => return Err(self.unknown(row, &scorer.column)),
        };
        Ok(score.map(|score| Score {
            is_grade: score.is_grade || scorer.is_grade,
            ..score
        }))
    }

    fn unknown(&self, row: &Row, column: &Column) -> Error {
        let message = format!(
            "{}: `{}` is `{}`, which hcl cannot read as an outcome or a score",
            self.table.place(row),
            column.path,
            text::shorten(&row.text(column), 40),
        );
        Error::new(message).hint(
            "write pass, fail, skip or error, or numbers such as 0.5 throughout; \
             or give another field with --score-field",
        )
    }
}
