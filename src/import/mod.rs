//! Divides a changelog or a decision record into entries, by the rules in `docs/import.md`. Every
//! word is kept or reported, and a field is filled only from what the source states.

mod dateline;
mod dates;
pub mod entry;
mod facts;
mod forms;
mod items;
mod labels;
mod log;
mod outline;
mod page;
mod paths;
mod piece;
mod record;
mod rows;
mod stated;
mod status;
pub mod successors;
mod titles;

pub use dates::Calendar;
pub use log::Choices;
pub use paths::file_name;
pub use piece::{Caveat, Leftover, Reading, Reason, Split};

use std::ops::Range;

use hcl_base::error::{Error, Result};
use hcl_base::markdown;
use hcl_base::text::regex;

use crate::entry::EntryId;
use labels::Label;
use page::Page;
use record::Record;

/// A file that was named by itself: a log, or else one record.
pub fn split(name: &str, text: &str, choices: &Choices) -> Result<Split> {
    let page = Page::new(text);
    check_columns(&page, choices)?;
    check_fence(&page, choices.calendar)?;
    let outline = outline::read(&page, choices.calendar);
    let record = Record::new(&page, &outline, stem(name), choices.calendar);
    let Some(date) = record.date().filter(|_| !choices.divides_a_file()) else {
        return log::split(&page, &outline, choices);
    };
    if !record.is_one_decision() {
        let split = log::split(&page, &outline, choices)?;
        if !split.pieces.is_empty() {
            return Ok(split);
        }
    }
    Ok(Split::new(&page, vec![record.piece(&date)?]))
}

/// A file in a folder of records, which is one entry or none.
pub fn record(name: &str, text: &str, choices: &Choices) -> Result<Split> {
    let page = Page::new(text);
    if is_companion(stem(name)) {
        return Ok(Split::nothing(&page, Reason::NoRecord));
    }
    let outline = outline::read(&page, choices.calendar);
    let record = Record::new(&page, &outline, stem(name), choices.calendar);
    Ok(match record.date().or_else(|| record.updated()) {
        Some(date) => Split::new(&page, vec![record.piece(&date)?]),
        None => Split::nothing(&page, Reason::UndatedRecord),
    })
}

/// Whether a file in a folder may be a record.
pub fn is_document(name: &str) -> bool {
    regex!(r"(?i)\.(?:md|mdx|markdown|txt|rst|adoc)$").is_match(name)
}

/// Whether a file is one that people keep beside their records.
fn is_companion(stem: &str) -> bool {
    let names = regex!(
        r"(?ix)^(?:adr)?[\W_0x]*(?:(?:m?adr|decision|record|short|bare|minimal)[-_.\ ])*
        (?:readme(?:\..*)?|index|toc|summary|(?:template|plantilla|vorlage)(?:[-_.].*)?)$"
    );
    names.is_match(stem) || EntryId::is_companion_file(&format!("{stem}.md"))
}

fn check_columns(page: &Page, choices: &Choices) -> Result<()> {
    for column in &choices.columns {
        if page.tables.iter().all(|it| column.position(it).is_none()) {
            let message = format!("no table has a column `{}`", column.header);
            return Err(Error::new(message).hint("give `--column` a header as the table spells it"));
        }
    }
    Ok(())
}

/// A fence that was left open, or nested in another, would hide the entries that follow.
fn check_fence(page: &Page, calendar: Calendar) -> Result<()> {
    let Some(broken) = page.broken_fence else {
        return Ok(());
    };
    let is_dated = |line: usize| match markdown::heading(page.lines[line]) {
        Some((_, text)) => calendar.in_heading(text).is_some(),
        None => {
            let (label, value) = page.lines[line].split_once(':').unwrap_or_default();
            Label::named(label) == Some(Label::Date) && calendar.find(value).is_some()
        }
    };
    let has_heading = |block: &&Range<usize>| {
        let mut lines = page.lines[(*block).clone()].iter();
        lines.any(|line| markdown::heading(line).is_some())
    };
    let mut lines = page.code.iter().filter(has_heading).cloned().flatten();
    let Some(hidden) = lines.find(|line| is_dated(*line)) else {
        return Ok(());
    };
    let message = format!(
        "line {}: this code block never ends, or holds another, so the date on line {} may be code or an entry",
        broken + 1,
        hidden + 1
    );
    Err(Error::new(message)
        .hint("close each code block, and give one that holds another more backticks"))
}

fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
