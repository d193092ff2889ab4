//! A page's headings, as a tree over its lines.

use std::ops::Range;

use chrono::Datelike;
use hcl_base::text::regex;

use super::dates::{Calendar, Dated};
use super::page::{Page, Shape};
use super::titles;

pub struct Heading<'a> {
    pub level: usize,
    pub text: &'a str,
    /// The date in the heading itself.
    pub dated: Option<Dated>,
    /// For the dates below it.
    pub calendar: Calendar,
    pub line: usize,
    /// The lines up to the first heading below.
    pub own: Range<usize>,
    /// Where the next heading of this level or a higher one starts.
    pub end: usize,
    pub children: Vec<Self>,
}

impl Heading<'_> {
    /// Itself and all below it, in the file's order.
    pub fn all(&self) -> Vec<&Self> {
        let mut all = vec![self];
        all.extend(self.children.iter().flat_map(Self::all));
        all
    }

    /// Its text without the date.
    pub fn title(&self) -> String {
        match &self.dated {
            Some(dated) => titles::without_date(self.text, dated),
            None => self.text.to_owned(),
        }
    }

    pub fn is_only_a_date(&self) -> bool {
        self.dated.is_some() && titles::is_only_a_date(&self.title())
    }

    /// Whether it is a day or a month, with at most a remark such as `(Day 4)`.
    pub fn is_period(&self) -> bool {
        let title = self.title();
        let rest = regex!(r"[(（][^()]*[)）]$").replace(&title, "");
        self.dated.is_some() && titles::is_only_a_date(&rest)
    }

    pub fn is_part(&self) -> bool {
        titles::is_part(self.text)
    }

    /// The lines that speak of it as a whole. A status under `Option B` is that option's.
    pub fn about(&self) -> Vec<Range<usize>> {
        let parts = self.children.iter();
        let parts = parts.filter(|child| titles::holds_facts(child.text));
        let mut ranges = vec![self.own.clone()];
        ranges.extend(parts.map(|child| child.line..child.own.end));
        ranges
    }
}

/// The outermost headings.
pub fn read<'a>(page: &Page<'a>, calendar: Calendar) -> Vec<Heading<'a>> {
    let mut flat = Vec::<Heading>::new();
    for block in page.blocks(page.all()) {
        let Shape::Heading { level, text } = block.shape else {
            continue;
        };
        if let Some(previous) = flat.last_mut() {
            previous.own.end = block.lines.start;
        }
        flat.push(Heading {
            level,
            text,
            dated: None,
            calendar,
            line: block.lines.start,
            own: block.lines.end..page.lines.len(),
            end: 0,
            children: Vec::new(),
        });
    }
    level_releases(&mut flat);
    let mut outermost = nest(flat);
    read_dates(&mut outermost, calendar);
    outermost
}

/// Release tools write a patch's heading smaller than a feature release's.
fn level_releases(headings: &mut [Heading]) {
    let version = regex!(r"^(?i-u)(?:<[a-z]+>|\[|version |v)*[0-9]+\.[0-9]+\.[0-9]{1,3}\b");
    let is_release = |heading: &&mut Heading| version.is_match(heading.text);
    let releases: Vec<_> = headings.iter_mut().filter(is_release).collect();
    let top = releases.iter().map(|heading| heading.level).min();
    for release in releases {
        release.level = top.unwrap_or(release.level);
    }
}

fn nest(flat: Vec<Heading>) -> Vec<Heading> {
    let mut outermost = Vec::<Heading>::new();
    for mut heading in flat.into_iter().rev() {
        while let Some(child) = outermost.pop_if(|next| next.level > heading.level) {
            heading.children.push(child);
        }
        let last = heading.children.last();
        heading.end = last.map_or(heading.own.end, |last| last.end);
        outermost.push(heading);
    }
    outermost.reverse();
    outermost
}

/// Below `2026` or `March 2026`, people leave the year out.
fn read_dates(headings: &mut [Heading], calendar: Calendar) {
    for heading in headings {
        heading.dated = calendar.in_heading(heading.text);
        heading.calendar = calendar;
        if regex!(r"^(?:19|20)[0-9]{2}$").is_match(heading.text) {
            heading.calendar.year = heading.text.parse().ok();
        } else if let Some(month) = heading.dated.as_ref().filter(|dated| dated.is_month()) {
            heading.calendar.year = month.when.as_ref().ok().map(|when| when.date().year());
        }
        read_dates(&mut heading.children, heading.calendar);
    }
}
