//! The date that a section or a record states for itself. One that its text mentions is not that.

use std::ops::Range;

use hcl_base::error::{Error, Result};
use hcl_base::text::regex;

use super::dates::{Calendar, Dated, When};
use super::facts::Fact;
use super::labels::Label;
use super::outline::Heading;
use super::page::{self, Page};
use super::{status, titles};
use crate::entry::Status;

#[derive(Debug, Clone)]
pub struct Dateline {
    pub line: usize,
    pub dated: Dated,
}

impl Dateline {
    pub fn when(&self) -> Result<When> {
        let hint = "write the right day there, as YYYY-MM-DD. If the file has dates such as \
            03/04/2026, give `--date-order dmy` or `mdy`";
        let refuse = |why| Error::new(format!("line {}: {why}", self.line + 1)).hint(hint);
        self.dated.when.clone().map_err(refuse)
    }
}

pub fn in_heading(heading: &Heading) -> Option<Dateline> {
    let line = heading.line;
    heading.dated.clone().map(|dated| Dateline { line, dated })
}

/// The date under a label such as `Date`, or else in a status such as `Accepted (2026-03-14)`.
pub fn labelled(facts: &[Fact], calendar: Calendar) -> Option<Dateline> {
    // The date of any other status, such as a revert's, is later than the change.
    let dates_the_change = |fact: &Fact| {
        fact.label == Label::Status
            && matches!(
                status::read(&fact.value),
                Some(Status::Shipped | Status::Proposed)
            )
    };
    first(facts, calendar, |fact| fact.label == Label::Date)
        .or_else(|| first(facts, calendar, dates_the_change))
}

pub fn first(facts: &[Fact], calendar: Calendar, fits: impl Fn(&Fact) -> bool) -> Option<Dateline> {
    facts.iter().filter(|fact| fits(fact)).find_map(|fact| {
        Some(Dateline {
            line: fact.line,
            dated: calendar.value(fact.value.lines().next()?)?,
        })
    })
}

/// A first line that is only a date, such as `*Released 14 March 2026*` or `2026-03-14 · Ana`.
pub fn at_top(page: &Page, text: Range<usize>, calendar: Calendar) -> Option<Dateline> {
    let line = page.worded(text).next()?;
    let words = page.prose[line];
    if page::list_item(words).is_some() || words.contains('|') {
        return None;
    }
    regex!(r"[·•]| by ").split(words).find_map(|field| {
        let dated = calendar.find(field)?;
        let rest = titles::without_date(field, &dated);
        let is_alone = titles::is_only_a_date(&rest) || Label::named(&rest) == Some(Label::Date);
        is_alone.then_some(Dateline { line, dated })
    })
}
