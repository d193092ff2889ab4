//! Entries that are the rows of a table.

use std::ops::Range;
use std::str::FromStr;

use hcl_base::error::{Error, Result};
use hcl_base::text::{self, regex};

use super::dateline::Dateline;
use super::dates::{self, Calendar};
use super::labels::Label;
use super::page::{Page, Table};
use super::piece::{Piece, Reading};
use super::stated::Stated;
use super::{facts, paths, titles};

/// What `--column FIELD=HEADER` says.
#[derive(Clone)]
pub struct Column {
    label: Label,
    pub header: String,
}

impl FromStr for Column {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        const FIELDS: [&str; 4] = ["date", "title", "status", "files"];
        const LABELS: [Label; 4] = [Label::Date, Label::Title, Label::Status, Label::Files];
        let Some((field, header)) = typed.split_once('=') else {
            let message = format!("`--column {typed}` is not FIELD=HEADER");
            return Err(Error::new(message).hint("write it as `--column title=Change`"));
        };
        Ok(Self {
            label: LABELS[text::choose("field", field.trim(), &FIELDS)?],
            header: header.to_owned(),
        })
    }
}

impl Column {
    pub fn position(&self, table: &Table) -> Option<usize> {
        let plain = |name: &str| name.trim_matches(['*', '`', ' ']).to_lowercase();
        let mut names = table.names.iter();
        names.position(|name| plain(name) == plain(&self.header))
    }
}

pub fn read(
    page: &Page,
    text: &Range<usize>,
    calendar: Calendar,
    chosen: &[Column],
    above: &[&str],
) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    for table in page.tables.iter().filter(|it| !it.rows_in(text).is_empty()) {
        if table.has_labels_on_the_left() {
            continue;
        }
        let columns = Columns::new(table, chosen);
        let Some(date) = columns.date(calendar)? else {
            continue;
        };
        let for_title = columns.for_title(date);
        for (line, cells) in table.rows_in(text) {
            let is_filled = |at: &&usize| cell(cells, **at).contains(char::is_alphanumeric);
            let title = for_title.iter().find(is_filled);
            let Some((dated, &title)) = calendar.value(cell(cells, date)).zip(title) else {
                continue;
            };
            let line = *line;
            let reading = Reading::Row {
                date: columns.name(date),
                title: columns.name(title),
            };
            let mut piece = Piece::new(line..line + 1, Dateline { line, dated }.when()?, reading);
            piece.title = titles::shorten(&cells[title]);
            piece.text = as_list(table, cells);
            piece.stated = Stated::new(
                &facts::in_row(&columns.labels, cells, line),
                &cells[title],
                above,
            );
            piece.name(columns.name_of_row(cells, date));
            pieces.push(piece);
        }
    }
    Ok(pieces)
}

struct Columns<'a> {
    table: &'a Table,
    labels: Vec<Option<Label>>,
}

impl<'a> Columns<'a> {
    fn new(table: &'a Table, chosen: &[Column]) -> Self {
        let mut labels: Vec<_> = table.names.iter().map(|it| Label::of_column(it)).collect();
        for column in chosen {
            if let Some(position) = column.position(table) {
                for label in &mut labels {
                    label.take_if(|label| *label == column.label);
                }
                labels[position] = Some(column.label);
            }
        }
        Self { table, labels }
    }

    fn labelled(&self, label: Option<Label>) -> impl Iterator<Item = usize> {
        (0..self.labels.len()).filter(move |column| self.labels[*column] == label)
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.table.rows.iter().map(move |(_, it)| cell(it, column))
    }

    fn name(&self, column: usize) -> String {
        match self.table.names[column].trim_matches('*') {
            "" => format!("column {}", column + 1),
            name => name.to_owned(),
        }
    }

    /// The column that is named for the date, or else the one that mostly holds dates.
    fn date(&self, calendar: Calendar) -> Result<Option<usize>> {
        let is_date = |cell: &&str| {
            let dated = calendar.value(cell);
            dated.is_some_and(|it| dates::word_count(&titles::without_date(cell, &it)) <= 2)
        };
        let has_date = |at: &usize| self.cells(*at).any(|it| calendar.value(it).is_some());
        let is_mostly_dates =
            |at: &usize| self.cells(*at).filter(is_date).count() * 2 > self.table.rows.len();
        let mut found: Vec<_> = self.labelled(Some(Label::Date)).filter(has_date).collect();
        if found.is_empty() {
            found.extend(self.labelled(None).filter(is_mostly_dates));
        }
        let [one, other, ..] = found[..] else {
            return Ok(found.pop());
        };
        let (one, other) = (self.name(one), self.name(other));
        let line = self.table.header.start + 1;
        let message = format!("line {line}: both `{one}` and `{other}` may date the table's rows");
        Err(Error::new(message).hint(format!("choose one, as with `--column 'date={one}'`")))
    }

    /// Those named for the title, then the columns of text after the date, then those before it.
    fn for_title(&self, date: usize) -> Vec<usize> {
        let is_text = |cell: &str| {
            let is_code = regex!(r"^[\P{L}v]*$|^[!-~]*[0-9][!-~]*$").is_match(cell);
            !is_code && paths::path(cell).is_none()
        };
        let has_text = |at: &usize| *at != date && self.cells(*at).any(is_text);
        let mut free: Vec<_> = self.labelled(None).filter(has_text).collect();
        free.sort_by_key(|column| *column < date);
        let others = self.labelled(None).filter(|column| *column != date);
        let named = self.labelled(Some(Label::Title));
        let files = self.labelled(Some(Label::Files));
        named.chain(free).chain(others).chain(files).collect()
    }

    /// The cell by which the source refers to a row.
    fn name_of_row<'c>(&self, cells: &'c [String], date: usize) -> &'c str {
        let links_to_entry = |at: &usize| cell(cells, *at).contains("entries/");
        let mut ids = self.labelled(Some(Label::Id));
        let column = ids
            .next()
            .or_else(|| self.labelled(None).find(links_to_entry));
        cell(cells, column.unwrap_or(usize::from(date == 0)))
    }
}

fn cell(cells: &[String], column: usize) -> &str {
    cells.get(column).map_or("", String::as_str)
}

/// An empty cell keeps its column's name, which may stand nowhere else.
fn as_list(table: &Table, cells: &[String]) -> String {
    let mut items = Vec::new();
    for column in 0..cells.len().max(table.names.len()) {
        match (
            cell(&table.names, column).trim_matches('*'),
            cell(cells, column),
        ) {
            ("", "") => {}
            ("", cell) => items.push(format!("- {cell}")),
            (name, "") => items.push(format!("- {name}:")),
            (name, cell) => items.push(format!("- {name}: {cell}")),
        }
    }
    items.join("\n")
}
