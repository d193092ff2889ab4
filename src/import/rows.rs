//! Entries that are rows of a table, or items and paragraphs that carry their date.

use std::ops::Range;

use hcl_base::text::{self, regex};

use super::dateline::Dateline;
use super::dates::{self, Calendar, DatePosition, Dated};
use super::facts::{self, Fact};
use super::labels::Label;
use super::page::{self, Page};
use super::piece;
use super::tables::{self, Table};
use super::titles::{self, Number};
use crate::entry::EntryId;

const LONGEST_TITLE: usize = 100;

pub struct Row {
    pub lines: Range<usize>,
    /// The line of its table's header, whose words its text keeps.
    pub header: Option<usize>,
    pub dateline: Dateline,
    pub title: String,
    pub text: String,
    pub number: Option<Number>,
    pub id: Option<EntryId>,
    pub facts: Vec<Fact>,
}

/// The dated rows of each table, and the dated items. No list is empty.
pub fn read(page: &Page, range: Range<usize>, calendar: Calendar) -> Vec<Vec<Row>> {
    let tables = tables::read(page, range.clone());
    let mut in_tables = std::collections::HashSet::new();
    for table in &tables {
        in_tables.extend(table.rows.iter().map(|(line, _)| *line));
    }
    let starts = page
        .worded(range.clone())
        .filter(|it| !in_tables.contains(it));
    let items = items(page, &starts.collect::<Vec<_>>(), range.end, calendar);
    let mut lists = Vec::new();
    for table in &tables {
        let mut rows = table_rows(table, calendar);
        rows.retain(|row| !items.iter().any(|it| it.lines.contains(&row.lines.start)));
        lists.push(rows);
    }
    lists.push(items);
    lists.retain(|rows| !rows.is_empty());
    lists
}

fn table_rows(table: &Table, calendar: Calendar) -> Vec<Row> {
    if table.has_labels_on_the_left() || table.has_labels_on_top() {
        return Vec::new();
    }
    let Some(column) = date_column(table, calendar) else {
        return Vec::new();
    };
    let row = |(line, cells): &(usize, Vec<String>)| {
        let dateline = Dateline {
            line: *line,
            dated: calendar.value(cells.get(column)?)?,
        };
        table_row(table, cells, column, dateline)
    };
    table.rows.iter().filter_map(row).collect()
}

/// The column that is named for the date, or else the first that mostly holds dates. A table of
/// when things were last updated, or are due, lists no changes.
fn date_column(table: &Table, calendar: Calendar) -> Option<usize> {
    const MOST_WORDS_AFTER: usize = 2;
    let dates_in = |column: usize| {
        let cells = table.rows.iter().filter_map(|(_, cells)| cells.get(column));
        let is_date = |cell: &&String| {
            let dated = calendar.value(cell);
            dated.is_some_and(|it| dates::word_count(&cell[it.span.end..]) <= MOST_WORDS_AFTER)
        };
        cells.filter(is_date).count()
    };
    let label = |column: usize| Label::named(table.name(column));
    let width = table.rows.iter().map(|(_, cells)| cells.len()).max()?;
    let named = (0..width).find(|it| label(*it) == Some(Label::Date) && dates_in(*it) > 0);
    named.or_else(|| {
        let mut unnamed = (0..width).filter(|column| label(*column).is_none());
        unnamed.find(|column| dates_in(*column) * 2 > table.rows.len())
    })
}

fn table_row(table: &Table, cells: &[String], dated: usize, dateline: Dateline) -> Option<Row> {
    let is_filled = |it: &usize| *it != dated && cells.get(*it).is_some_and(|it| !it.is_empty());
    let others = (0..cells.len()).filter(is_filled);
    let is_free = |column: &usize| Label::named(table.name(*column)).is_none();
    let longest = others
        .clone()
        .max_by_key(|it| (is_free(it), cells[*it].len()));
    let title = table.title_columns().find(is_filled).or(longest)?;
    let is_id = |column: &usize| regex!(r"(?i)^(?:id|entry)$").is_match(table.name(*column));
    let links_to_entry = |column: &usize| is_free(column) && cells[*column].contains("entries/");
    let name_column = others
        .clone()
        .find(is_id)
        .or_else(|| others.clone().find(links_to_entry))
        .or_else(|| others.clone().next())?;
    let name = &cells[name_column];
    let line = dateline.line;
    Some(Row {
        lines: line..line + 1,
        header: table.header,
        dateline,
        title: text::shorten_title(&cells[title], LONGEST_TITLE),
        text: as_list(table, cells),
        number: Number::opening(name),
        id: piece::id_in(name),
        facts: facts::in_row(table, cells, line),
    })
}

/// An empty cell keeps its column's name, which may stand nowhere else.
fn as_list(table: &Table, cells: &[String]) -> String {
    let mut items = Vec::new();
    for column in 0..cells.len().max(table.names.len()) {
        let cell = cells.get(column).map_or("", String::as_str);
        match (table.name(column), cell) {
            ("", "") => {}
            ("", cell) => items.push(format!("- {cell}")),
            (name, "") => items.push(format!("- {name}:")),
            (name, cell) => items.push(format!("- {name}: {cell}")),
        }
    }
    items.join("\n")
}

/// `starts` are the lines on which an item or a paragraph may start.
fn items(page: &Page, starts: &[usize], end: usize, calendar: Calendar) -> Vec<Row> {
    let mut heads = Vec::new();
    for &index in starts {
        heads.extend(FirstLine::at(page, index, calendar));
    }
    // A date that does not open its item is the item's own only where that is the list's habit.
    let is_outer_item = |line: &str| page::indent(line) < 2 && page::list_item(line).is_some();
    let all_items = starts.iter().filter(|it| is_outer_item(page.prose[**it]));
    let dated_items = heads.iter().filter(|head| head.is_item).count();
    if dated_items < 2 || dated_items * 2 <= all_items.count() {
        heads.retain(|head| !head.is_item || head.opens());
    }
    let mut rows = Vec::new();
    for (position, head) in heads.iter().enumerate() {
        let next = heads.get(position + 1).map_or(end, |next| next.line);
        rows.extend(head.row(page, next));
    }
    rows
}

/// The first line of a dated item or paragraph.
struct FirstLine<'a> {
    line: usize,
    /// Without the list's marker.
    text: &'a str,
    dated: Dated,
    is_item: bool,
}

impl<'a> FirstLine<'a> {
    fn at(page: &Page<'a>, line: usize, calendar: Calendar) -> Option<Self> {
        let whole = page.prose[line];
        if page::indent(whole) >= 2 || line < page.body {
            return None;
        }
        let item = page::list_item(whole);
        let text = item.unwrap_or(whole);
        let head = Self {
            line,
            text,
            dated: calendar.find(text)?,
            is_item: item.is_some(),
        };
        let before = &text[..head.dated.span.start];
        let is_field = before.trim_end_matches(['*', ' ']).ends_with(':');
        let is_apart = head.dated.is_set_off() && !is_field && Label::named(before).is_none();
        let is_head = if head.is_item {
            head.opens() || is_apart
        } else {
            // A sentence may wrap just before a date, or start with one.
            let is_marked = regex!(r"^(?:[*_\])]|\s*(?:$|[-–—:：|(\[]|[0-9]{1,2}:))");
            let stands_out = head.opens() && is_marked.is_match(&text[head.dated.span.end..]);
            let after_marks = before.strip_prefix("**").unwrap_or(before);
            let is_bold = text.starts_with("**") && !after_marks.contains("**");
            !whole.starts_with('>') && (stands_out || (is_bold && is_apart))
        };
        is_head.then_some(head)
    }

    /// Whether the date comes first, or right after a version or an id.
    fn opens(&self) -> bool {
        let before = &self.text[..self.dated.span.start];
        match dates::word_count(before) {
            0 => true,
            1 => Number::opening(before).is_some() || self.dated.place == DatePosition::InId,
            _ => false,
        }
    }

    /// `next` is the line of the next head, or the end of the text.
    fn row(&self, page: &Page, next: usize) -> Option<Row> {
        let mut end = self.line + 1;
        while end < next && self.goes_on(page, end) {
            end += 1;
        }
        let lines = self.line..end;
        let mut title = titles::without_date(self.text, &self.dated);
        if titles::is_only_a_date(&title) {
            title = titles::first_words(&page.text(self.line + 1..end))?;
        }
        Some(Row {
            header: None,
            dateline: Dateline {
                line: self.line,
                dated: self.dated.clone(),
            },
            text: page.text(lines.clone()),
            number: Number::opening(&title),
            id: piece::id_in(&title),
            title: text::shorten_title(&title, LONGEST_TITLE),
            facts: facts::read(page, std::slice::from_ref(&lines)),
            lines,
        })
    }

    fn goes_on(&self, page: &Page, index: usize) -> bool {
        let line = page.lines[index];
        if regex!(r"^(?:---+|\*\*\*+|___+)\s*$").is_match(page.prose[index]) {
            return false;
        }
        if !self.is_item || line.trim().is_empty() || page::indent(line) > 0 {
            return true;
        }
        // Markdown lets an item's paragraph go on without an indent.
        let follows_text = !page.lines[index - 1].trim().is_empty();
        let is_plain = page::list_item(line).is_none() && !line.contains('|');
        follows_text && is_plain && !page.prose[index].is_empty()
    }
}
