//! A long file, divided at its dated headings, and between those at its dated rows and items.

use std::collections::HashSet;
use std::ops::Range;

use hcl_base::error::{Error, Result};

use super::dateline::{self, Dateline};
use super::dates::{Calendar, When};
use super::outline::Heading;
use super::page::Page;
use super::piece::{Piece, Reading, Reason, Split};
use super::rows::{self, Column};
use super::stated::Stated;
use super::{facts, forms, items, titles};

/// What the user says of a source that has two readings.
#[derive(Default)]
pub struct Choices {
    pub calendar: Calendar,
    /// The level of the headings that are entries.
    pub level: Option<usize>,
    pub columns: Vec<Column>,
}

impl Choices {
    pub fn divides_a_file(&self) -> bool {
        self.level.is_some() || !self.columns.is_empty()
    }
}

pub fn split(page: &Page, outline: &[Heading], choices: &Choices) -> Result<Split> {
    let start = outline.first().map_or(page.lines.len(), |first| first.line);
    let mut log = Log {
        page,
        choices,
        title: match outline {
            [only] if only.level == 1 || only.dated.is_none() => Some(only.line),
            _ => None,
        },
        recurring: recurring(outline),
        above: Vec::new(),
        sections: Vec::new(),
        listed: Vec::new(),
    };
    log.read_lists(page.body..start, choices.calendar)?;
    log.read(outline, None)?;
    if let Some(level) = choices.level.filter(|_| log.sections.is_empty()) {
        let message = format!("no heading of level {level} has a date, or stands below one");
        return Err(Error::new(message).hint("`--level 2` stands for `##`, and `3` for `###`"));
    }
    Ok(log.finish(outline))
}

/// The headings that stand below more than one dated heading, as those of a template do.
fn recurring<'a>(outline: &[Heading<'a>]) -> HashSet<&'a str> {
    let all = outline.iter().flat_map(Heading::all);
    let below = all
        .filter(|it| it.dated.is_some())
        .flat_map(|it| &it.children);
    let mut seen = HashSet::new();
    let names = below.map(|child| child.text);
    names.filter(|name| !seen.insert(*name)).collect()
}

struct Log<'a> {
    page: &'a Page<'a>,
    choices: &'a Choices,
    /// The line of the heading that stands over the whole file.
    title: Option<usize>,
    recurring: HashSet<&'a str>,
    /// The headings above the present one, the nearest first.
    above: Vec<&'a str>,
    sections: Vec<Piece>,
    /// The rows and items that no section holds.
    listed: Vec<Piece>,
}

impl<'a> Log<'a> {
    /// `period` is the heading above whose date stands for those that have none.
    fn read(&mut self, headings: &[Heading<'a>], period: Option<&Heading<'a>>) -> Result<()> {
        let mut rest = headings;
        while let [heading, after @ ..] = rest {
            rest = after;
            let date = self.date(heading, period);
            if let Some(date) = &date
                && self.is_entry(heading, date)?
            {
                // `Bug Fixes` belongs to the entry above it, even where it is written as large.
                let belongs = |next: &&Heading| {
                    next.is_part() && next.children.is_empty() && !heading.is_part()
                };
                let parts = after.iter().take_while(belongs).count();
                let end = after[..parts].last().unwrap_or(heading).end;
                rest = &after[parts..];
                let piece = self.section(heading, end, date, period)?;
                self.sections.push(piece);
                continue;
            }
            self.above.insert(0, heading.text);
            self.read_lists(heading.own.clone(), heading.calendar)?;
            let hands_down = heading.is_period() || self.choices.level.is_some();
            let own = Some(heading).filter(|_| hands_down && date.is_some());
            self.read(&heading.children, own.or(period))?;
            self.above.remove(0);
        }
        Ok(())
    }

    fn date(&self, heading: &Heading, period: Option<&Heading>) -> Option<Dateline> {
        let in_heading = dateline::in_heading(heading);
        // Below a bare day, a date among a heading's words is one that it mentions.
        let is_below_day = period.is_none_or(Heading::is_period);
        let is_firm =
            |it: &Dateline| (it.dated.is_set_off() || !is_below_day) && !it.dated.is_month();
        let firm = in_heading.clone().filter(is_firm);
        firm.or_else(|| self.date_below(heading))
            .or_else(|| self.date(period?, None))
            .or(in_heading)
    }

    /// A date under `Overview` is that of the heading above, and one under `Template` is a sample.
    fn date_below(&self, heading: &Heading) -> Option<Dateline> {
        if heading.is_part() || titles::lists_no_changes(heading.text) {
            return None;
        }
        let facts = facts::read(self.page, &heading.about());
        dateline::labelled(&facts, heading.calendar)
            .or_else(|| dateline::at_top(self.page, heading.own.clone(), heading.calendar))
    }

    /// Whether a dated heading is one change, and does not merely gather those below it.
    fn is_entry(&self, heading: &Heading, date: &Dateline) -> Result<bool> {
        if let Some(level) = self.choices.level {
            return Ok(heading.level == level);
        }
        let children = &heading.children;
        let is_dated = |child: &&Heading| self.date(child, None).is_some();
        let dated = children.iter().filter(is_dated).count();
        let is_month = heading.dated.is_some() && date.dated.is_month();
        if is_month && (dated > 0 || self.holds_dated_list(heading)) {
            return Ok(false);
        }
        if heading.is_period() {
            if children.iter().all(Heading::is_part) {
                return Ok(true);
            }
            if children.iter().all(|it| self.is_title(it)) {
                return Ok(false);
            }
            return Err(two_readings(heading));
        }
        if self.title == Some(heading.line) {
            return Ok(false);
        }
        if dated == 0 || dated < children.len() {
            return Ok(true);
        }
        match self.page.worded(heading.own.clone()).next() {
            None => Ok(false),
            Some(_) if dated == 1 => Ok(true),
            Some(_) => Err(two_readings(heading)),
        }
    }

    fn holds_dated_list(&self, heading: &Heading) -> bool {
        let listed = self.lists(heading.own.start..heading.end, heading.calendar);
        !listed.is_ok_and(|pieces| pieces.is_empty())
    }

    fn section(
        &self,
        heading: &Heading,
        end: usize,
        date: &Dateline,
        period: Option<&Heading>,
    ) -> Result<Piece> {
        let body = heading.own.start..end;
        let reading = Reading::Heading {
            level: heading.level,
        };
        let mut piece = Piece::new(heading.line..end, date.when()?, reading);
        piece.text = self.page.text(body.clone());
        let mut about = heading.about();
        about.push(heading.end..end);
        let facts = facts::of_section(self.page, &about, body.clone());
        let dates_itself = date.line == heading.line;
        let title = if dates_itself {
            heading.title()
        } else {
            heading.text.to_owned()
        };
        piece.stated = Stated::new(&facts, &title, &self.above);
        piece.name(&title);
        piece.title = titles::without_links(&title).into_owned();
        if heading.is_only_a_date() {
            piece.title = heading.text.to_owned();
            piece.take_title_from(self.page, body.clone());
        }
        if heading.is_period() {
            piece.note_second_item(self.page, body);
        }
        if dates_itself || heading.is_only_a_date() {
            piece.keep_heading(heading);
        } else if let Some(period) = period {
            piece.keep_heading(period);
            if period.dated.is_some() && period.own.end == heading.line {
                self.introduce(&mut piece, period);
            }
        }
        piece.note_second_change(self.second_change(heading, end, piece.when));
        Ok(piece)
    }

    /// What stands between a day and its first title goes with that title.
    fn introduce(&self, piece: &mut Piece, period: &Heading) {
        let is_listed = |last: &Piece| last.lines.start > period.line;
        if period.is_period() && !self.listed.last().is_some_and(is_listed) {
            let text = format!("{}\n\n{}", self.page.text(period.own.clone()), piece.text);
            piece.text = text.trim_matches('\n').to_owned();
            piece.lines.start = period.line;
        }
    }

    /// Where another change may start in a section: at a date, or at a second title.
    fn second_change(&self, heading: &Heading, end: usize, when: When) -> Option<usize> {
        let below = heading.all().into_iter().skip(1);
        let dated = below.filter(|it| self.date(it, None).is_some());
        let Ok(listed) = self.lists(heading.own.start..end, heading.calendar) else {
            return Some(heading.own.start);
        };
        let others = listed.iter().filter(|other| other.when != when);
        let mut titles = heading.children.iter().filter(|it| self.is_title(it));
        let second = titles.nth(1).filter(|_| self.choices.level.is_none());
        let headings = dated.chain(second).map(|it| it.line);
        headings.chain(others.map(|it| it.lines.start)).min()
    }

    fn is_title(&self, heading: &Heading) -> bool {
        !heading.is_part() && !self.recurring.contains(heading.text)
    }

    fn lists(&self, text: Range<usize>, calendar: Calendar) -> Result<Vec<Piece>> {
        let columns = &self.choices.columns;
        let mut rows = rows::read(self.page, &text, calendar, columns, &self.above)?;
        let mut pieces = items::read(self.page, text, calendar, &self.above)?;
        // A table below a dated paragraph is a part of it.
        for item in &mut pieces {
            let inside = rows.extract_if(.., |row| item.lines.contains(&row.lines.start));
            let first = inside.map(|row| row.lines.start).min();
            item.note_second_change(first);
        }
        pieces.extend(rows);
        Ok(pieces)
    }

    fn read_lists(&mut self, text: Range<usize>, calendar: Calendar) -> Result<()> {
        let nearest = self.above.first().copied().unwrap_or_default();
        if !titles::lists_no_changes(nearest) {
            let pieces = self.lists(text, calendar)?;
            self.listed.extend(pieces);
        }
        Ok(())
    }

    /// A row or an item that has the day or the number of a section repeats that section.
    fn finish(self, outline: &[Heading]) -> Split {
        let days: HashSet<_> = self.sections.iter().map(|it| it.when).collect();
        let numbers: HashSet<_> = self.sections.iter().flat_map(|it| &it.number).collect();
        let repeats = |row: &Piece| {
            days.contains(&row.when) || row.number.iter().any(|it| numbers.contains(it))
        };
        let (summary, mut pieces): (Vec<_>, Vec<_>) = self.listed.into_iter().partition(repeats);
        pieces.extend(self.sections);
        forms::extend_items(self.page, outline, &mut pieces);
        let mut split = Split::new(self.page, pieces);
        for leftover in &mut split.leftovers {
            let holds = |row: &Piece| leftover.lines.contains(&row.lines.start);
            if summary.iter().any(holds) {
                leftover.reason = Reason::Summary;
            }
        }
        split
    }
}

fn two_readings(heading: &Heading) -> Error {
    let outer = heading.level;
    let inner = heading.children.last().map_or(outer + 1, |it| it.level);
    let line = heading.line + 1;
    let message = format!("line {line}: the headings below it may be changes, or parts of one");
    Error::new(message).hint(format!(
        "give `--level {outer}` if they are parts, or `--level {inner}` if each heading of that level, \
        and no other, is a change"
    ))
}
