//! The case and its result in a flat table, by the columns' names. Where two readings differ, it
//! asks.

use hcl_base::error::Result;
use hcl_base::text::regex;
use rustc_hash::FxHashMap;

use super::grid::{Cell, Column, Table};
use super::scorer::Scorer;
use super::{ask, names};
use crate::eval::formats::word::Word;
use crate::eval::run::Outcome;

pub fn id(table: &Table) -> Result<&Column> {
    let kinds = names::IDS.iter().map(|names| table.filled(names).collect());
    let mut kinds: Vec<Vec<_>> = kinds.collect();
    // An `id` that is a UUID is most often new in each run.
    if let Some(random) = table.filled(&["id"]).find(|column| is_uuid(table, column)) {
        for kind in &mut kinds {
            kind.retain(|column| column.path != random.path);
        }
        kinds.push(vec![random]);
    }
    let Some(candidates) = kinds.iter().find(|kind| !kind.is_empty()) else {
        return Err(ask::which_is_the_id(table.fields()));
    };
    let first = candidates[0];
    let groups_alike =
        |other: &&Column| decides(table, first, other) && decides(table, other, first);
    if !candidates[1..].iter().all(groups_alike) {
        return Err(ask::which_is_the_id(paths(candidates)));
    }
    Ok(first)
}

fn is_uuid(table: &Table, column: &Column) -> bool {
    let uuid = regex!(r"(?i-u)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$");
    table.rows().all(|row| uuid.is_match(column.text(row)))
}

/// Whether rows that are equal in `key` are equal in `other`.
pub fn decides(table: &Table, key: &Column, other: &Column) -> bool {
    let mut seen = FxHashMap::default();
    table.rows().all(|row| {
        let value = other.text(row);
        *seen.entry(key.text(row)).or_insert(value) == value
    })
}

/// The column of the outcome, and those of the scores.
pub fn results(table: &Table) -> Result<(Option<&Column>, Vec<Scorer<'_>>)> {
    let mut scorers = Vec::new();
    for column in &table.columns {
        if let Some(name) = names::scorer(&column.path)
            && table.cells(column).any(Cell::is_result)
        {
            scorers.push(Scorer::new(name, table.alone(column)?));
        }
    }
    let mut outcome = outcome(table, &scorers)?;
    if let Some(scale) = outcome.take_if(|column| is_scale(table, column)) {
        scorers.insert(0, Scorer::new(&scale.path, scale));
    }
    Ok((outcome, scorers))
}

fn outcome<'a>(table: &'a Table, scorers: &[Scorer]) -> Result<Option<&'a Column>> {
    let mut candidates: Vec<_> = table.filled(names::PASSES).collect();
    if candidates.is_empty() {
        candidates = vague_outcomes(table, !scorers.is_empty());
    } else {
        // Beside a verdict, `success` may only say that the case ran.
        let is_graded = |column: &&Column| {
            table
                .cells(column)
                .all(|cell| matches!(cell, Cell::Word(Word::Grade(_))))
        };
        candidates.extend(table.filled(names::VERDICTS).filter(is_graded));
    }
    if candidates.is_empty()
        && table
            .columns
            .iter()
            .any(|column| names::is_partial_pass(&column.path))
    {
        return Err(ask::which_is_the_result(possible_results(table)));
    }
    let Some(&first) = candidates.first() else {
        return Ok(None);
    };
    table.alone(first)?;
    let outcomes = |column| table.cells(column).map(Cell::outcome);
    let agrees = |other: &&'a Column| outcomes(first).eq(outcomes(other));
    if !candidates[1..].iter().all(agrees) {
        return Err(ask::which_is_the_result(paths(&candidates)));
    }
    if names::STATUS.contains(&first.plain.as_str()) && may_only_say_it_ran(table, first, scorers) {
        return Err(ask::which_is_the_result(possible_results(table)));
    }
    Ok(Some(first))
}

/// Those that hold results. With nothing else to read, the first, so that its words are reported.
fn vague_outcomes(table: &Table, has_scorers: bool) -> Vec<&Column> {
    let holds_results = |column: &&Column| {
        table.cells(column).any(Cell::is_result) && !(has_scorers && is_scale(table, column))
    };
    let found: Vec<_> = table
        .filled(names::OUTCOMES)
        .filter(holds_results)
        .collect();
    if found.is_empty() && !has_scorers && table.nested_results().next().is_none() {
        return table.filled(names::OUTCOMES).take(1).collect();
    }
    found
}

/// A `status` of "ok" is no pass beside a score of 0, or where the result may be nested.
fn may_only_say_it_ran(table: &Table, status: &Column, scorers: &[Scorer]) -> bool {
    let says_success = |row: &usize| regex!(r"(?i-u)^(ok|succe)").is_match(status.text(*row));
    let mut successes = table.rows().filter(says_success);
    match scorers {
        [] => {
            successes.next().is_some()
                && table
                    .nested_results()
                    .any(|field| field.split('.').any(names::is_result))
        }
        [only] => successes.any(|row| only.column.cell(row).outcome() == Some(Outcome::Failed)),
        _ => false,
    }
}

/// Whether a column holds numbers beyond 0 and 1, and no word for pass or fail.
fn is_scale(table: &Table, column: &Column) -> bool {
    let is_between = |cell: Cell| cell.number().is_some() && cell.outcome().is_none();
    let is_word = |cell: Cell| cell.is_result() && cell.number().is_none();
    !table.cells(column).any(is_word) && table.cells(column).any(is_between)
}

pub fn possible_results(table: &Table) -> impl Iterator<Item = &str> {
    let columns = table
        .columns
        .iter()
        .filter(|column| !names::is_id(&column.path));
    let columns = columns.filter(|column| table.cells(column).take(1000).any(Cell::is_result));
    columns
        .map(|column| column.path.as_str())
        .chain(table.nested_results())
}

fn paths<'a>(columns: &[&'a Column]) -> impl Iterator<Item = &'a str> {
    columns.iter().map(|column| column.path.as_str())
}
