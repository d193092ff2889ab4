//! Any table with a case and an outcome in each record.
//!
//! 1. [`sheet`] and [`records`] make a [`grid`] of delimited text and of JSON.
//! 2. [`columns`] decides what each column is for, by the flags, a [`layout`] or a [`guess`].
//! 3. This file reads each row as an attempt.

mod ask;
mod columns;
mod grid;
mod guess;
mod layout;
mod names;
mod path;
mod records;
mod scorer;
mod sheet;

use hcl_base::error::{Error, Result};
use hcl_base::text;
use rustc_hash::FxHashMap;

use self::columns::Columns;
use self::grid::{Cell, Column, Table};
use self::layout::Layout;
use self::records::Place;
use self::scorer::Scorer;
use super::document::Document;
use super::named::Named;
use super::outage::{is_of_judge, is_outage};
use super::word::{self, Word};
use crate::eval::how_read::Role;
use crate::eval::run::{Attempt, Outcome, Run, Score};

pub fn read_sheet(bytes: &[u8], named: Named) -> Result<Option<Run>> {
    match sheet::table(bytes, named)? {
        Some(table) => read_flat(&table, named),
        None => Ok(None),
    }
}

pub fn read_json(document: &Document, named: Named) -> Result<Option<Run>> {
    let outline = &document.outline;
    let Some(place) = Place::of(outline, named)? else {
        return Ok(None);
    };
    let named = Named {
        flags: &place.within(outline, named.flags),
        usual: &place.within(outline, named.usual),
    };
    let table = place.table(document, named)?;
    let mut run = if place.layout.is_guessed() {
        read_flat(&table, named)?
    } else {
        Some(read(&table, place.layout, named)?)
    };
    if let Some(run) = &mut run {
        let lists = place
            .lists
            .iter()
            .filter(|list| !path::find(outline, list).is_empty());
        run.reading.records = lists.filter(|list| list.contains('.')).cloned().collect();
        run.reading.role = place.layout.has_folder.then_some(match &place.lists[..] {
            [] => Role::Overview,
            [top] if !top.contains('.') && !outline.is_array() => Role::Trial,
            _ => Role::Whole,
        });
    }
    Ok(run)
}

/// `None` for a table in which nothing could be a result.
fn read_flat(table: &Table, named: Named) -> Result<Option<Run>> {
    let has_result =
        table.fields().any(names::is_result) || guess::possible_results(table).next().is_some();
    let is_asked_for = named.flags.score_field.iter().any(|name| table.has(name));
    if table.numbers.is_empty() || !has_result && !is_asked_for {
        return Ok(None);
    }
    let is_ragas = layout::RAGAS.is_marked(|field| table.has(field));
    let layout = if is_ragas {
        &layout::RAGAS
    } else {
        &layout::PLAIN
    };
    read(table, layout, named).map(Some)
}

fn read(table: &Table, layout: &Layout, named: Named) -> Result<Run> {
    let mut run = Run {
        format: table.format,
        ..Run::default()
    };
    run.reading.layout = layout.producer;
    if table.numbers.is_empty() {
        return Ok(run);
    }
    let columns = Columns::of(table, layout, named)?;
    let [tokens, seconds, cost] = columns.totals;
    run.tokens = tokens.and_then(|column| column.total(grid::count));
    run.seconds = seconds.and_then(|column| column.total(Column::number));
    run.cost = cost.and_then(|column| column.total(Column::number));
    run.reading = columns.reading(table, layout);
    let reader = TableReader {
        table,
        layout,
        columns,
    };
    run.attempts.reserve_exact(table.numbers.len());
    for row in table.rows() {
        run.attempts.push(reader.attempt(row)?);
    }
    if !layout.scoring.is_empty() {
        run.attempts = reader.join_scorings(run.attempts);
    }
    Ok(run)
}

struct TableReader<'a> {
    table: &'a Table,
    layout: &'a Layout,
    columns: Columns<'a>,
}

impl TableReader<'_> {
    fn attempt(&self, row: usize) -> Result<Attempt> {
        let columns = &self.columns;
        let name = first_of(&columns.id, row);
        if name.is_empty() {
            let message = format!("{} has no `{}`", self.table.place(row), columns.id[0].path);
            let hint = "fill it in, or give the field that names each case with --id-field";
            return Err(Error::new(message).hint(hint));
        }
        let mut scores = Vec::new();
        for scorer in &columns.scorers {
            scores.extend(self.score(row, scorer)?);
        }
        scores.shrink_to_fit();
        let error = first_of(&columns.error, row);
        let (outcome, error) = match self.judge_error(row) {
            Some(error) => (Outcome::Error, error),
            None => (self.outcome(row, &error, !scores.is_empty())?, error),
        };
        Ok(Attempt {
            name,
            scope: all_of(&columns.scope, row),
            model: first_of(&columns.model, row),
            prompt: all_of(&columns.variant, row),
            input: first_of(&columns.input, row),
            outcome,
            error,
            scores,
            ..Attempt::default()
        })
    }

    /// Where a blank is an error, a scorer that gave only blanks was down, and is not just absent.
    fn judge_error(&self, row: usize) -> Option<String> {
        if let Some(error) = texts(&self.columns.judge_error, row).find(|text| tells_of_error(text))
        {
            return Some(error.to_owned());
        }
        let mut scorers = self.columns.scorers.iter();
        let silent = scorers.find(|scorer| scorer.column.is_blank())?;
        (self.layout.blank == Outcome::Error).then(|| format!("no score from {}", silent.name))
    }

    fn outcome(&self, row: usize, error: &str, has_scores: bool) -> Result<Outcome> {
        let is_guessed = self.layout.is_guessed();
        let has_error = tells_of_error(error);
        let mut skip_marks = self.columns.skipped.iter();
        if skip_marks.any(|column| column.cell(row) == Cell::Word(Word::Truth(true))) {
            return Ok(Outcome::Skipped);
        }
        let lacks_its_outcome = is_guessed && !self.columns.outcome.is_empty();
        Ok(match (self.stated(row)?, self.stop(row)) {
            (Some(Outcome::Passed), _) => Outcome::Passed,
            (_, Some(stop)) => stop,
            _ if first_of(&self.columns.valid, row) == "false" => Outcome::Error,
            _ if is_guessed && (is_outage(error) || is_of_judge(error)) => Outcome::Error,
            (Some(outcome), _) => outcome,
            (None, _) if has_scores && !lacks_its_outcome => Outcome::Scored,
            (None, _) if has_error => Outcome::Error,
            (None, _) => self.layout.blank,
        })
    }

    /// A row with several assertions passes only if all of them do.
    fn stated(&self, row: usize) -> Result<Option<Outcome>> {
        let mut stated = None;
        for column in &self.columns.outcome {
            let cell = column.cell(row);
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
    fn stop(&self, row: usize) -> Option<Outcome> {
        let scorers = self.columns.scorers.iter().map(|scorer| &scorer.column);
        let mut columns = self.columns.status.iter().chain(scorers);
        columns.find_map(|column| match column.cell(row) {
            Cell::Word(word @ (Word::Skipped | Word::Error)) => Some(word.outcome()),
            _ => None,
        })
    }

    fn score(&self, row: usize, scorer: &Scorer) -> Result<Option<Score>> {
        let score = match scorer.column.cell(row) {
            Cell::Empty => None,
            Cell::Number(value) => Some(word::number(&scorer.name, value)),
            Cell::Word(word) => word.score(&scorer.name),
            Cell::Other => return Err(self.unknown(row, scorer.column)),
        };
        Ok(score.map(|score| Score {
            is_grade: score.is_grade || scorer.is_grade,
            ..score
        }))
    }

    /// Makes one attempt of a case's rows. A way of scoring that has no name goes by its number.
    fn join_scorings(&self, attempts: Vec<Attempt>) -> Vec<Attempt> {
        let mut rows: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (row, attempt) in attempts.iter().enumerate() {
            rows.entry(&attempt.name).or_default().push(row);
        }
        let mut cases = Vec::from_iter(rows.into_values());
        let way = |row| first_of(&self.columns.scoring, row);
        let are_repeats = |rows: &Vec<usize>| {
            !way(rows[0]).is_empty() && rows.iter().all(|row| way(*row) == way(rows[0]))
        };
        if cases
            .iter()
            .all(|rows| rows.len() == 1 || are_repeats(rows))
        {
            return attempts;
        }
        cases.sort_unstable();
        let mut joined = Vec::new();
        for rows in cases {
            let mut scores = Vec::new();
            for (number, &row) in (1..).zip(&rows) {
                let way = Some(way(row)).filter(|way| !way.is_empty());
                let way = way.unwrap_or(format!("{number}"));
                scores.extend(attempts[row].scores.iter().map(|score| Score {
                    scorer: format!("{},{way}", score.scorer),
                    ..score.clone()
                }));
            }
            joined.push(Attempt {
                scores,
                ..attempts[rows[0]].clone()
            });
        }
        joined
    }

    fn unknown(&self, row: usize, column: &Column) -> Error {
        let message = format!(
            "{}: `{}` is `{}`, which hcl cannot read as an outcome or a score",
            self.table.place(row),
            column.path,
            text::shorten(column.text(row), 40),
        );
        Error::new(message).hint(
            "write pass, fail, skip or error, or numbers such as 0.5 throughout; \
             or give another field with --score-field",
        )
    }
}

fn tells_of_error(text: &str) -> bool {
    !text.is_empty() && Word::parse(text) != Some(Word::Truth(false))
}

fn texts<'a>(columns: &[&'a Column], row: usize) -> impl Iterator<Item = &'a str> {
    let texts = columns.iter().map(move |column| column.text(row));
    texts.filter(|text| !text.is_empty())
}

fn first_of(columns: &[&Column], row: usize) -> String {
    texts(columns, row).next().unwrap_or_default().to_owned()
}

fn all_of(columns: &[&Column], row: usize) -> String {
    Vec::from_iter(texts(columns, row)).join(", ")
}
