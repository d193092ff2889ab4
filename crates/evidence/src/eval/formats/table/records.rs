//! The records of a JSON document, as a table. They are where a flag or a known layout says, or
//! else at the top. Nothing is searched for.

use hcl_base::error::Result;
use hcl_base::json::Loose;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::grid::{Cell, Column, Table};
use super::layout::{self, Layout};
use super::names::{self, Fit, GROUP, KEY, VALUE};
use super::{ask, path};
use crate::eval::formats::document::{Document, Record};
use crate::eval::formats::named::Named;
use crate::eval::run::Fields;

/// How many records are parsed at a time.
const BATCH: usize = 256;

/// How many records show which nested fields there are.
const SAMPLE: usize = 20;

pub struct Place {
    pub layout: &'static Layout,
    /// Such as `results.*`. The empty one is the document itself.
    pub lists: Vec<String>,
}

impl Place {
    /// `None` for a document in which nothing could be a result.
    pub fn of(outline: &Value, named: Named) -> Result<Option<Self>> {
        let flagged = list_of_id(outline, named.flags);
        let known = layout::NESTED
            .iter()
            .find_map(|layout| known(outline, layout));
        let agrees = |place: &Self| flagged.iter().all(|list| place.lists.contains(list));
        if let Some(place) = known.filter(agrees) {
            return Ok(Some(place));
        }
        let fields = named_in(outline, named);
        let list = flagged
            .or_else(|| list_of_id(outline, &fields))
            .or_else(|| list_of_scores(outline, &fields))
            .or_else(|| flat(outline, named));
        let Some(list) = list else {
            return ask::where_records_are(&leaves("", outline)).map_or(Ok(None), Err);
        };
        Ok(Some(Self {
            layout: &layout::PLAIN,
            lists: vec![list],
        }))
    }

    /// The fields as paths within a record.
    pub fn within(&self, outline: &Value, fields: &Fields) -> Fields {
        let within = |field: &String, own: &str| {
            let full = path::with_stars(outline, field);
            let mut lists = self.lists.iter().filter(|list| !list.is_empty());
            match lists.find_map(|list| full.strip_prefix(list)) {
                Some("") => own.to_owned(),
                Some(rest) => rest.trim_start_matches('.').to_owned(),
                None => field.clone(),
            }
        };
        let scores = fields.score_field.iter();
        Fields {
            id_field: fields.id_field.as_ref().map(|id| within(id, KEY)),
            score_field: scores.map(|score| within(score, VALUE)).collect(),
        }
    }

    /// It has a column for each field at the top of a record, and for each nested one that is named.
    pub fn table(&self, document: &Document, named: Named) -> Result<Table> {
        let mut patterns = self.layout.fields();
        patterns.extend(named.flags.all().chain(named.usual.all()));
        if self.layout.is_guessed() {
            patterns.push(names::SCORES_WITHIN);
        }
        patterns.retain(|pattern| pattern.contains('.'));
        patterns.insert(0, "*");
        let mut table = if document.is_lines {
            Table::new("jsonl", "line")
        } else {
            Table::new("json", "record")
        };
        let mut positions = FxHashMap::default();
        for (index, list) in self.lists.iter().enumerate() {
            let listed_as = self.layout.listed_as.get(index).copied();
            let records = document.records(list)?;
            for batch in records.chunks(BATCH) {
                let cells = |record| cells(record, &patterns, listed_as);
                let rows: Vec<_> = batch.par_iter().map(cells).collect();
                for (record, cells) in batch.iter().zip(rows) {
                    add_row(&mut table, &mut positions, record.number, cells?);
                }
            }
            if self.layout.is_guessed() {
                table.nested = nested(&records);
            }
        }
        Ok(table)
    }
}

fn known(outline: &Value, layout: &'static Layout) -> Option<Place> {
    let has = |value: &Value, field: &str| !path::find(value, field).is_empty();
    let is_marked =
        |record: &Value| layout.is_marked(|field| has(record, field) || has(outline, field));
    let has_marked = |list: &&str| {
        let records = path::find(outline, list);
        records.iter().any(|(_, record)| is_marked(record))
    };
    let lists: &[&str] = if layout.cases.iter().any(has_marked) {
        layout.cases
    } else if outline.is_array() {
        is_marked(&outline[0]).then_some(&["*"])?
    } else if layout.id.iter().any(|id| has(outline, id)) {
        is_marked(outline).then_some(&[""])?
    } else {
        is_marked(outline).then_some(&[])?
    };
    // One of its lists may lie within another, as promptfoo's do.
    let is_outer = |list: &str| {
        let mut inner = lists.iter().filter(|other| other.len() > list.len());
        inner.any(|other| path::capture(list, other).is_some() && has(outline, other))
    };
    let lists = lists.iter().filter(|list| !is_outer(list));
    Some(Place {
        layout,
        lists: lists.map(|list| (*list).to_owned()).collect(),
    })
}

/// Each flag, and else its key in the config if the document has that field.
fn named_in(outline: &Value, named: Named) -> Fields {
    let has = |field: &String| !path::find(outline, &path::with_stars(outline, field)).is_empty();
    let mut fields = named.flags.clone();
    if fields.id_field.is_none() {
        fields.id_field = named.usual.id_field.clone().filter(has);
    }
    if fields.score_field.is_empty() {
        fields.score_field = named.usual.score_field.clone();
        fields.score_field.retain(has);
    }
    fields
}

/// The innermost list that the path of the id goes through.
fn list_of_id(outline: &Value, fields: &Fields) -> Option<String> {
    let full = path::with_stars(outline, fields.id_field.as_ref()?);
    Some(full[..=full.rfind('*')?].to_owned())
}

/// The outermost list that the path of a score goes through, unless the id lies outside it.
fn list_of_scores(outline: &Value, fields: &Fields) -> Option<String> {
    let is_outside = |id: &String| !path::find(outline, id).is_empty();
    if fields.id_field.as_ref().is_some_and(is_outside) {
        return None;
    }
    let full = path::with_stars(outline, fields.score_field.first()?);
    let list = &full[..=full.find('*')?];
    (!path::find(outline, list).is_empty()).then(|| list.to_owned())
}

/// A list of records, an object with one such list, an object of cases, or a single record.
fn flat(outline: &Value, named: Named) -> Option<String> {
    let has_flags = |record: &Value| {
        let mut flags = named.flags.all();
        !named.flags.is_empty() && flags.all(|flag| !path::find(record, flag).is_empty())
    };
    let fits = |record: &Value| {
        let fields = leaves("", record);
        let paths = fields.iter().map(|(path, _)| path.as_str());
        names::fit(paths, named) == Fit::Both
    };
    let is_group = |record: &Value| {
        named.flags.is_empty() && !fits(record) && lists(record).any(|(_, first)| fits(first))
    };
    let Some(members) = outline.as_object() else {
        return (outline[0].is_object() && !is_group(&outline[0])).then(|| "*".to_owned());
    };
    let lists = Vec::from_iter(lists(outline));
    let list_has_flags = matches!(lists[..], [(_, first)] if has_flags(first));
    let list_fits = lists.iter().any(|(_, first)| fits(first));
    let has_keyed_records = |member: &Value| {
        is_keyed(member)
            && leaves("", member)
                .iter()
                .all(|(path, _)| path.contains('.'))
    };
    let has_cases_within = has_records_within(outline) || members.values().any(has_keyed_records);
    let is_case = fits(outline) && members.keys().any(|key| names::is_only_of_a_case(key));
    let is_single = is_case && !list_fits || fits(outline) && !has_cases_within;
    if has_flags(outline) && !list_has_flags || is_single {
        return Some(String::new());
    }
    match lists[..] {
        [_] if members
            .values()
            .any(|member| has_list_within(member, &fits)) =>
        {
            None
        }
        [(name, first)] if !is_case && !is_group(first) => Some(format!("{name}.*")),
        _ => is_keyed(outline).then(|| "*".to_owned()),
    }
}

/// The name and the first record of each list of records at the top of an object.
fn lists(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let members = value.as_object().into_iter().flatten();
    let firsts = members.map(|(name, member)| (name, &member[0]));
    firsts.filter(|(_, first)| first.is_object())
}

/// Whether an object, or one within it, has a list of such records.
fn has_list_within(value: &Value, fits: &dyn Fn(&Value) -> bool) -> bool {
    let mut members = value
        .as_object()
        .into_iter()
        .flat_map(|object| object.values());
    members.any(|member| fits(&member[0]) || has_list_within(member, fits))
}

/// Whether some list in it could hold the results.
fn has_records_within(outline: &Value) -> bool {
    let is_result = |path: &str, cell: &Cell| {
        names::is_result(path::last(path)) || matches!(cell, Cell::Word(_))
    };
    let leaves = leaves("", outline);
    leaves
        .iter()
        .any(|(path, cell)| path.contains("*.") && is_result(path, cell))
}

/// Such as `{"a": "pass"}` or `{"a": {"passed": true}}`.
fn is_keyed(value: &Value) -> bool {
    let Some(members) = value.as_object().filter(|members| !members.is_empty()) else {
        return false;
    };
    let is_word = |member: &Value| matches!(cell(member), Cell::Word(_));
    let is_record = |member: &Value| {
        let mut keys = member
            .as_object()
            .into_iter()
            .flat_map(|record| record.keys());
        keys.any(|key| names::is_result(key)) && !has_records_within(member)
    };
    let are_fields = members.keys().any(|key| names::is_result(key));
    !are_fields && (members.values().all(is_word) || members.values().all(is_record))
}

/// The path of each plain value in an outline.
fn leaves(at: &str, value: &Value) -> Vec<(String, Cell)> {
    let each = path::join(at, "*");
    match value {
        Value::Array(items) => Vec::from_iter(items.iter().flat_map(|item| leaves(&each, item))),
        Value::Object(members) => {
            let within = |(key, member): (&String, _)| leaves(&path::join(at, key), member);
            members.iter().flat_map(within).collect()
        }
        _ => vec![(at.to_owned(), cell(value))],
    }
}

fn nested(records: &[Record]) -> Vec<(String, Cell)> {
    let sample = records.iter().take(SAMPLE);
    let leaves = sample.flat_map(|record| leaves("", &record.outline()));
    let mut nested =
        Vec::from_iter(leaves.filter(|(path, cell)| path.contains('.') && *cell != Cell::Empty));
    nested.sort_by(|a, b| a.0.cmp(&b.0));
    nested.dedup_by(|a, b| a.0 == b.0);
    nested
}

fn cell(value: &Value) -> Cell {
    match value {
        Value::Array(_) | Value::Object(_) => Cell::Other,
        _ => Cell::parse(value.text().trim(), false),
    }
}

fn cells(
    record: &Record,
    patterns: &[&str],
    listed_as: Option<&str>,
) -> Result<Vec<(String, String)>> {
    let value = record.parse()?;
    let mut cells = Vec::from_iter(record.key.clone().map(|key| (KEY.to_owned(), key)));
    if let Some(outcome) = listed_as {
        cells.push((KEY.to_owned(), value.text()));
        cells.push((VALUE.to_owned(), outcome.to_owned()));
    } else if value.is_object() {
        let found = patterns.iter().flat_map(|field| path::find(&value, field));
        cells.extend(found.map(|(path, value)| (path, value.text())));
    } else {
        cells.push((VALUE.to_owned(), value.text()));
    }
    cells.extend(
        record
            .group
            .as_deref()
            .map(|group| (GROUP.to_owned(), group.to_owned())),
    );
    Ok(cells)
}

fn add_row(
    table: &mut Table,
    positions: &mut FxHashMap<String, usize>,
    number: usize,
    cells: Vec<(String, String)>,
) {
    for (path, text) in cells {
        let position = *positions.entry(path).or_insert_with_key(|path| {
            table.columns.push(Column::new(path, false));
            table.columns.len() - 1
        });
        table.columns[position].set(table.numbers.len(), &text);
    }
    table.numbers.push(number);
}
