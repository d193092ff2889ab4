//! The index: the table of entries in `HARNESS_CHANGELOG.md`.

use std::ops::Range;

use super::markers::{END, Marked, START, prose_lines};
use super::{Config, FOLDER, Layout, Log};
use crate::entry::{EntryId, Head, is_null};
use crate::error::Result;
use crate::markdown;
use crate::tree::{Limit, Tree};
use crate::{date, text};

/// The index file as it is, and as it should be.
pub struct Toc {
    pub present: Option<String>,
    pub wanted: String,
}

impl Toc {
    pub fn read(tree: &dyn Tree, layout: &Layout, log: &Log, config: &Config) -> Result<Self> {
        let present = tree.verbatim(&layout.toc(), Limit::TEXT)?;
        let around = present
            .as_deref()
            .unwrap_or(include_str!("../../templates/preamble.md"));
        let wanted = place(around, log, config).map_err(|error| error.within(layout.toc()))?;
        Ok(Self { present, wanted })
    }

    pub fn is_current(&self) -> bool {
        self.present.as_deref().is_some_and(|present| {
            present == self.wanted || text::unix_lines(present) == text::unix_lines(&self.wanted)
        })
    }

    /// Whether the file exists but `hcl` has not written to it yet.
    pub fn is_hand_kept(&self) -> bool {
        self.present
            .as_deref()
            .is_some_and(|present| matches!(Marked::find(present), Ok(None)))
    }
}

/// A file with each index blanked out, and each other line where it was.
pub fn without_table(file: &str) -> String {
    let (mut kept, mut start, mut done) = (String::new(), None, 0);
    for (at, line) in prose_lines(file) {
        start = if line.trim() == START {
            Some(at)
        } else {
            start
        };
        if let Some(start) = start.take_if(|_| line.trim() == END) {
            kept += &file[done..start];
            kept.extend(file[start..at].matches('\n'));
            done = at + line.len();
        }
    }
    kept + &file[done..]
}

pub fn row(log: &Log, head: &Head) -> String {
    let or_dash =
        |value: Option<String>| value.map_or("-".to_owned(), |value| markdown::cell(&value));
    format!(
        "| [{id}]({FOLDER}/entries/{id}.md) | {} | {} | {} | {} | {} |",
        head.date,
        log.status(head),
        or_dash(head.fields.component.as_ref().map(ToString::to_string)),
        or_dash(head.fields.phenotype.map(|phenotype| phenotype.to_string())),
        markdown::cell(&head.title),
        id = head.id,
    )
}

pub fn table<'a>(log: &Log, entries: impl Iterator<Item = &'a Head>) -> String {
    let header =
        "| id | date | status | component | phenotype | title |\n|---|---|---|---|---|---|\n";
    entries.fold(header.to_owned(), |table, head| {
        table + &row(log, head) + "\n"
    })
}

/// The file with the table between its markers. Text outside them is never touched.
fn place(file: &str, log: &Log, config: &Config) -> Result<String> {
    let older = if config.rows == 0 {
        0
    } else {
        log.rows().len().saturating_sub(config.rows)
    };
    let rest = if older == 0 {
        String::new()
    } else {
        format!(
            "Not shown: {} before these. `hcl query` lists them all.\n\n",
            text::count(older, "entry")
        )
    };
    let ending = text::line_ending(file);
    let block = format!(
        "{START}\n\n{}\n{rest}{END}",
        table(log, log.rows()[older..].iter().map(|row| log.head(row)))
    )
    .replace('\n', ending);
    if let Some(marked) = Marked::find(file)? {
        return Ok(marked.replace(file, &block));
    }
    Ok(match hand_kept_table(file, log) {
        Some(span) => [&file[..span.start], &block, &file[span.end..]].concat(),
        None if file.is_empty() => block + ending,
        None => [
            file,
            if file.ends_with(ending) { "" } else { ending },
            ending,
            &block,
            ending,
        ]
        .concat(),
    })
}

/// A table that someone kept by hand, if nothing would be lost by generating it.
fn hand_kept_table(file: &str, log: &Log) -> Option<Range<usize>> {
    let lines = prose_lines(file);
    let tables = lines.chunk_by(|a, b| a.1.contains('|') && b.1.contains('|'));
    tables
        .filter(|table| table.len() >= 2 && markdown::is_table_rule(table[1].1))
        .find_map(|table| {
            let columns: Vec<_> = markdown::cells(table[0].1)
                .iter()
                .map(|name| plain(name))
                .collect();
            let id_column = columns
                .iter()
                .position(|name| matches!(name.as_str(), "id" | "entry"))?;
            let regenerable = table[2..].iter().all(|(_, row)| {
                let cells = markdown::cells(row);
                let head = cells
                    .get(id_column)
                    .and_then(|cell| log.get(&plain(cell).parse::<EntryId>().ok()?));
                head.is_some_and(|head| {
                    cells.len() <= columns.len()
                        && columns
                            .iter()
                            .zip(&cells)
                            .all(|(column, cell)| restates(log, head, column, cell))
                })
            });
            let (last, line) = table.last()?;
            regenerable.then(|| table[0].0..last + line.len())
        })
}

/// Whether a cell says nothing that its entry does not.
fn restates(log: &Log, head: &Head, column: &str, written: &str) -> bool {
    let (cell, fields) = (plain(written), &head.fields);
    let is = |value: &dyn ToString| plain(&value.to_string()) == cell;
    is_null(&cell)
        || is(&head.id)
        || is(&head.id.file_name())
        || is(&head.title)
        || match column {
            "date" => date::find(&cell, None).is_some_and(|found| {
                found.span == (0..cell.len()) && found.date.is_ok_and(|date| date == head.date)
            }),
            "status" => {
                is(&head.status)
                    || is(&log.status(head))
                    || log.successor(head).is_some_and(|id| {
                        plain(&format!("superseded-by-{id}")) == cell.replace(' ', "-")
                    })
            }
            "kind" => is(&head.kind),
            "component" => fields
                .component
                .as_ref()
                .is_some_and(|component| is(component)),
            "phenotype" => fields.phenotype.is_some_and(|phenotype| is(&phenotype)),
            _ => false,
        }
}

/// A cell without emphasis, letter case and links to entries.
fn plain(cell: &str) -> String {
    let unlinked = text::regex!(r"\[([^\]]*)\]\([^)]*entries/[^)]*\)").replace_all(cell, "$1");
    text::one_line(&unlinked.replace(['*', '`'], "")).to_lowercase()
}
