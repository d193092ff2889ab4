//! Entries that are rows of a table, or list items that start with their date.

use std::ops::Range;

use chrono::NaiveDate;

use super::dates;
use crate::date::Order;
use crate::error::Result;
use crate::markdown::{self, Fences};
use crate::text::{self, regex};

pub struct Row {
    pub lines: Range<usize>,
    /// How many lines above it are a table's header, whose words its text keeps.
    pub header: usize,
    pub date: Result<NaiveDate>,
    pub title: String,
    pub text: String,
}

pub fn any(lines: &[&str], order: Option<Order>) -> bool {
    !read(lines, order).is_empty()
}

pub fn read(lines: &[&str], order: Option<Order>) -> Vec<Row> {
    let (mut rows, mut fences, mut columns) = (Vec::new(), Fences::default(), None);
    for (index, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| !fences.is_code(line))
    {
        if !line.contains('|') {
            columns = None;
        }
        match &columns {
            _ if index > 0 && markdown::is_table_rule(line) => {
                columns = Some((index, markdown::cells(lines[index - 1])))
            }
            Some((rule, names)) => rows.extend(table_row(names, line, order).map(|row| Row {
                lines: index..index + 1,
                header: if index == rule + 1 { 2 } else { 0 },
                ..row
            })),
            None => rows.extend(list_item(lines, index, order)),
        }
    }
    rows
}

fn table_row(names: &[String], line: &str, order: Option<Order>) -> Option<Row> {
    const SLACK: usize = 16;
    let cells = markdown::cells(line);
    let dated = |(column, cell): (usize, &String)| {
        Some((
            column,
            dates::find(cell, order).filter(|found| cell.len() <= found.span.len() + SLACK)?,
        ))
    };
    let name = |column: usize| names.get(column).map_or("", |name| name.trim_matches('*'));
    let is_for_dates = |column| {
        regex!(r"(?i)^(?:dat[aeu]|day|when|fecha|дата|日期|日付|날짜)").is_match(name(column))
    };
    let (date_column, found) = cells
        .iter()
        .enumerate()
        .filter_map(dated)
        .min_by_key(|(column, _)| !is_for_dates(*column))?;
    let others =
        || (0..cells.len()).filter(|column| *column != date_column && !cells[*column].is_empty());
    let named = others().find(|column| {
        regex!(r"(?i)^(?:title|change|summary|what|description)").is_match(name(*column))
    });
    let title = named.or_else(|| others().max_by_key(|column| cells[*column].len()))?;
    // An empty cell keeps its column's name, which may stand nowhere else.
    let items = (0..cells.len().max(names.len())).filter_map(|column| {
        match (name(column), cells.get(column).map_or("", String::as_str)) {
            ("", "") => None,
            ("", cell) => Some(format!("- {cell}")),
            (name, cell) => Some(format!("- {name}: {cell}").trim_end().to_owned()),
        }
    });
    Some(Row {
        lines: 0..0,
        header: 0,
        date: found.date,
        title: text::shorten(&cells[title], 100),
        text: items.collect::<Vec<_>>().join("\n"),
    })
}

fn list_item(lines: &[&str], index: usize, order: Option<Order>) -> Option<Row> {
    let item = lines[index]
        .strip_prefix(['-', '*', '+'])?
        .strip_prefix(' ')?;
    let found = dates::find(item, order)
        .filter(|found| !item[..found.span.start].contains(char::is_alphanumeric))?;
    let title = Some(super::without(item, &found.span).0).filter(|title| !title.is_empty())?;
    let more = lines[index + 1..]
        .iter()
        .take_while(|line| line.starts_with([' ', '\t']) || line.is_empty())
        .count();
    let text = lines[index..=index + more].join("\n").trim_end().to_owned();
    Some(Row {
        lines: index..index + more + 1,
        header: 0,
        date: found.date,
        title: text::shorten(&title, 100),
        text,
    })
}
