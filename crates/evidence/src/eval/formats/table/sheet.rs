//! CSV and TSV, as programs and spreadsheets save them.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord};
use hcl_base::error::Result;
use hcl_base::json::damaged;
use hcl_base::text::{self, regex};

use super::grid::{Cell, Column, Table};
use super::names::{self, Fit};
use crate::eval::formats::named::Named;

const DELIMITERS: [u8; 4] = *b"|,;\t";

/// How many rows may come before the header.
const TOP: usize = 30;

struct SheetRow {
    number: usize,
    cells: StringRecord,
}

struct Header {
    delimiter: u8,
    line: SheetRow,
    fit: Fit,
}

/// `None` for text that has no columns.
pub fn table(bytes: &[u8], named: Named) -> Result<Option<Table>> {
    let text = decode(bytes);
    let Some(header) = header(&text, named) else {
        return Ok(None);
    };
    let headings = &header.line.cells;
    let mut lines: Vec<_> = lines(&text, header.delimiter)
        .filter(|line| line.number > header.line.number && line.cells != *headings)
        .collect();
    if header.fit != Fit::Neither {
        check(&text, &lines, headings.len())?;
    }
    let is_footer = |line: &SheetRow| line.is_note() || line.is_totals();
    while lines.last().is_some_and(is_footer) {
        lines.pop();
    }
    let format = if header.delimiter == b'\t' {
        "tsv"
    } else {
        "csv"
    };
    let mut table = Table::new(format, "line");
    for heading in headings {
        table
            .columns
            .push(Column::new(heading.trim(), header.delimiter == b';'));
    }
    for line in lines {
        for (column, text) in table.columns.iter_mut().zip(&line.cells) {
            column.set(table.numbers.len(), text);
        }
        table.numbers.push(line.number);
    }
    Ok(Some(table))
}

/// Excel's plain "CSV" is in Windows-1252.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let legacy = |_| text::unix_lines(&encoding_rs::WINDOWS_1252.decode(bytes).0).into();
    text::decode(bytes).unwrap_or_else(legacy)
}

/// The rows that hold anything.
fn lines(text: &str, delimiter: u8) -> impl Iterator<Item = SheetRow> {
    let mut builder = ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true);
    // Text in memory, with rows of any length, leaves the reader nothing to fail on.
    let records = builder
        .from_reader(text.as_bytes())
        .into_records()
        .flatten();
    let lines = records.filter_map(|cells| {
        // A record's position is before the empty lines that precede it.
        let position = cells.position()?;
        let rest = text.as_bytes().get(position.byte() as usize..)?;
        let empty = rest.iter().take_while(|byte| **byte == b'\n').count();
        let number = position.line() as usize + empty;
        Some(SheetRow { number, cells })
    });
    lines.filter(|line| line.width() > 0 && !line.is_comment())
}

/// The delimiter is the one that gives the best header, so Excel's `sep=` line is not needed, and
/// is passed over like any title above the header.
fn header(text: &str, named: Named) -> Option<Header> {
    let headers = DELIMITERS.into_iter().filter_map(|delimiter| {
        let top: Vec<_> = lines(text, delimiter).take(TOP).collect();
        let fit = |line: &SheetRow| names::fit(line.filled(), named);
        let widest = top.iter().map(SheetRow::width).max()?;
        let fitting = top
            .iter()
            .position(|line| line.width() > 1 && fit(line) == Fit::Both);
        // The heading of an index is often empty.
        let full = || {
            top.iter()
                .position(|line| line.width() > 1 && line.width() + 1 >= widest)
        };
        let position = fitting.or_else(full)?;
        let line = top.into_iter().nth(position)?;
        Some(Header {
            delimiter,
            fit: fit(&line),
            line,
        })
    });
    headers.max_by_key(|header| (header.fit, header.line.width()))
}

/// A stray delimiter shifts the cells after it, and a stray quote swallows the rows after it.
fn check(text: &str, lines: &[SheetRow], width: usize) -> Result<()> {
    let overflows = |line: &&SheetRow| {
        line.cells
            .iter()
            .skip(width)
            .any(|cell| !cell.trim().is_empty())
    };
    if let Some(line) = lines.iter().find(overflows) {
        return Err(damaged(format!(
            "line {} has more cells than the header",
            line.number
        )));
    }
    if let Some(last) = lines
        .last()
        .filter(|last| last.cells.as_slice().contains('\n'))
    {
        let rest = text.lines().skip(last.number - 1);
        if rest.map(|line| line.matches('"').count()).sum::<usize>() % 2 == 1 {
            return Err(damaged(format!(
                "a quote in line {} is never closed",
                last.number
            )));
        }
    }
    Ok(())
}

impl SheetRow {
    fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        let cells = (0..self.cells.len()).map(|position| self.cells[position].trim());
        cells.filter(|cell| !cell.is_empty())
    }

    fn width(&self) -> usize {
        self.filled().count()
    }

    fn is_comment(&self) -> bool {
        self.cells[0].starts_with("# ") && self.width() == 1
    }

    fn is_note(&self) -> bool {
        self.cells.len() == 1
    }

    /// A case may be called `sum` too, but has an outcome of its own.
    fn is_totals(&self) -> bool {
        let label = self.filled().next().unwrap_or_default();
        let totals = regex!(
            r"(?i-u)^((grand |sub)?totals?|overall|summary|sum|summe|gesamt|average|avg|mean|pass rate):?$"
        );
        let cells = || self.filled().skip(1).map(|cell| Cell::parse(cell, true));
        let has_word = cells().any(|cell| matches!(cell, Cell::Word(_)));
        let may_be_case = label.bytes().all(|byte| byte.is_ascii_lowercase())
            && label != "total"
            && cells().any(|cell| cell.outcome().is_some());
        totals.is_match(label) && !has_word && !may_be_case
    }
}
