//! Tables that fit the terminal.

use comfy_table::{ColumnConstraint, ContentArrangement, Table, presets};
use unicode_width::UnicodeWidthStr;

use super::terminal::{BOLD, DIM, PLAIN, Terminal, paint};
use crate::entry::Status;
use crate::ops::view::EntryView;
use crate::text;

const GAP: usize = 2;
const NARROWEST_TITLE: usize = 24;

pub fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".to_owned(), |value| value.to_string())
}

/// Aligned columns. Only the last one wraps.
pub fn columns(terminal: &Terminal, rows: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).force_no_tty();
    table.add_rows(rows.into_iter().map(|row| {
        row.into_iter()
            .map(|cell| text::printable(&text::one_line(&cell)).into_owned())
    }));
    if let Some(width) = terminal.width {
        table
            .set_content_arrangement(ContentArrangement::Dynamic)
            .set_width(width.min(1000) as u16);
    }
    let count = table.column_count();
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, if index + 1 < count { GAP as u16 } else { 0 }));
        if index + 1 < count {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
    }
    table
        .lines()
        .map(|line| line.trim_end().to_owned())
        .collect()
}

/// Columns that say least are left out until the titles have room.
pub fn entries(terminal: &Terminal, entries: &[EntryView]) -> String {
    const HEADER: [&str; 6] = ["ID", "DATE", "STATUS", "COMPONENT", "PHENOTYPE", "TITLE"];
    let cells = |entry: &EntryView| {
        let (component, phenotype) = (or_dash(entry.component.as_ref()), or_dash(entry.phenotype));
        [
            entry.id.to_string(),
            entry.date.to_string(),
            entry.status.to_string(),
            component,
            phenotype,
            entry.title.clone(),
        ]
    };
    let rows: Vec<_> = std::iter::once(HEADER.map(str::to_owned))
        .chain(entries.iter().map(cells))
        .collect();
    let width = |column: &usize| {
        GAP + rows
            .iter()
            .map(|row| row[*column].width())
            .max()
            .unwrap_or(0)
    };
    let uniform = [4, 3]
        .into_iter()
        .filter(|column| rows[1..].iter().all(|row| row[*column] == rows[1][*column]));
    let mut shown = vec![0, 1, 2, 3, 4];
    for (column, room) in [(1, 48)]
        .into_iter()
        .chain(uniform.map(|column| (column, 32)))
        .chain([3, 4, 2].map(|column| (column, NARROWEST_TITLE)))
    {
        if terminal.width.is_some_and(|total| {
            shown.iter().map(width).sum::<usize>() + room.min(width(&5) - GAP) > total
        }) {
            shown.retain(|other| *other != column);
        }
    }
    let lines = columns(
        terminal,
        rows.iter().map(|row| {
            shown
                .iter()
                .chain(&[5])
                .map(|column| row[*column].clone())
                .collect()
        }),
    );
    // A line that starts with a space continues a title.
    let mut rows = lines.chunk_by(|_, next| next.is_empty() || next.starts_with(' '));
    let mut out = rows
        .next()
        .into_iter()
        .flatten()
        .map(|line| paint(BOLD, line) + "\n")
        .collect::<String>();
    for (lines, entry) in rows.zip(entries) {
        out.extend(lines.iter().map(|line| {
            paint(
                if entry.status == Status::Superseded {
                    DIM
                } else {
                    PLAIN
                },
                line,
            ) + "\n"
        }));
        out.extend(
            entry
                .text("snippet")
                .filter(|snippet| !snippet.is_empty())
                .map(|snippet| terminal.wrap(snippet, "  │ ", "  │ ")),
        );
    }
    out
}
