//! Splits one long changelog into entries. Every word is kept or reported, and nothing is invented.

mod dates;
mod outline;
mod rows;

use std::ops::Range;

use chrono::NaiveDate;

use crate::date::Order;
use crate::error::{Error, Result};
use crate::text::{self, regex};
use outline::Heading;

#[derive(Debug)]
pub struct Piece {
    /// From 1.
    pub line: usize,
    pub date: NaiveDate,
    pub title: String,
    pub text: String,
    /// The heading that gave the date, where it held more than the entry's date and title say.
    pub heading: Option<String>,
}

#[derive(Default)]
pub struct Split {
    /// In the file's order.
    pub pieces: Vec<Piece>,
    /// Line numbers, from 1, of the text that belongs to no entry.
    pub unplaced: Vec<Range<usize>>,
}

pub fn split(text: &str, order: Option<Order>) -> Result<Split> {
    let lines: Vec<_> = text.lines().collect();
    let (start, headings) = outline::read(&lines);
    let dated_headings = headings
        .iter()
        .any(|heading| heading.any(&|heading| dates::find(&heading.text, order).is_some()));
    let mut splitter = Splitter {
        lines: &lines,
        order,
        dated_headings,
        split: Split::default(),
        problems: Vec::new(),
    };
    splitter.loose(0..start);
    headings
        .iter()
        .for_each(|heading| splitter.section(heading, headings.len() == 1));
    if splitter.problems.is_empty() {
        return Ok(splitter.split);
    }
    Err(Error::new(format!("nothing was imported:\n{}", splitter.problems.join("\n")))
        .hint("say how the file orders its dates with `--date-order dmy` or `mdy`, or write them as YYYY-MM-DD"))
}

struct Splitter<'a> {
    lines: &'a [&'a str],
    order: Option<Order>,
    dated_headings: bool,
    split: Split,
    problems: Vec<String>,
}

impl Splitter<'_> {
    /// `is_title` says that the heading stands over the whole file.
    fn section(&mut self, heading: &Heading, is_title: bool) {
        let holds_entries = |heading: &Heading| {
            self.date_of(heading).is_some()
                || rows::any(&self.lines[heading.own.clone()], self.order)
        };
        let below = heading
            .children
            .iter()
            .filter(|child| child.any(&holds_entries))
            .count();
        let in_heading = dates::find(&heading.text, self.order);
        let is_container = match &in_heading {
            Some(found) => {
                let own = &self.lines[heading.own.clone()];
                let tells_its_own = !is_only_a_day(&without(&heading.text, &found.span).0)
                    && own.iter().any(|line| line.contains(char::is_alphanumeric))
                    && !rows::any(own, self.order);
                let all_dated = heading
                    .children
                    .iter()
                    .all(|child| dates::find(&child.text, self.order).is_some());
                below > 0 && (is_title || (all_dated && !tells_its_own))
            }
            None => {
                self.date_of(heading).is_none()
                    || (below > 0 && (is_title || below == heading.children.len()))
            }
        };
        if is_container {
            self.loose(heading.line..heading.own.end);
            return heading
                .children
                .iter()
                .for_each(|child| self.section(child, false));
        }
        let Some((line, found)) = self.date_of(heading) else {
            return;
        };
        let Some(date) = self.accept(line, found) else {
            return;
        };
        let (title, written) = match &in_heading {
            Some(found) => without(&heading.text, &found.span),
            None => (heading.text.clone(), String::new()),
        };
        let only_a_day = in_heading.is_some() && is_only_a_day(&title);
        let is_plain = written.is_empty()
            || (written == date.to_string() && (!only_a_day || title.is_empty()));
        let kept = (!is_plain).then(|| heading.text.clone());
        if !only_a_day
            || heading.children.is_empty()
            || heading
                .children
                .iter()
                .all(|child| is_category(&child.text))
        {
            let text = self.text(heading.own.start..heading.end);
            let title = if only_a_day {
                first_words(&text).unwrap_or(heading.text.clone())
            } else {
                title
            };
            return self.split.pieces.push(Piece {
                line: heading.line + 1,
                date,
                title,
                text,
                heading: kept,
            });
        }
        // Text between the day and its first entry introduces that entry.
        let mut introduction = self.text(heading.own.clone());
        for child in &heading.children {
            let text = [
                std::mem::take(&mut introduction),
                self.text(child.own.start..child.end),
            ]
            .join("\n\n")
            .trim_matches('\n')
            .to_owned();
            self.split.pieces.push(Piece {
                line: child.line + 1,
                date,
                title: child.text.clone(),
                text,
                heading: kept.clone(),
            });
        }
    }

    /// The date in a heading, or at the top of its text, with its line.
    fn date_of(&self, heading: &Heading) -> Option<(usize, Result<NaiveDate>)> {
        const LONGEST_DATELINE: usize = 48;
        let own = &self.lines[heading.own.clone()];
        let below = || {
            let lines = heading
                .own
                .clone()
                .zip(own)
                .filter(|(_, line)| !line.trim().is_empty())
                .take(4);
            // Where other headings are dated, a date in a sentence is only a mention.
            let datelines =
                lines.filter(|(_, line)| !self.dated_headings || line.len() <= LONGEST_DATELINE);
            datelines
                .filter(|_| !rows::any(own, self.order) && !is_category(&heading.text))
                .find_map(|(index, line)| Some((index, dates::find(line, self.order)?.date)))
        };
        dates::find(&heading.text, self.order)
            .map(|found| (heading.line, found.date))
            .or_else(below)
    }

    fn accept(&mut self, index: usize, date: Result<NaiveDate>) -> Option<NaiveDate> {
        date.map_err(|error| {
            self.problems
                .push(format!("line {}: {}", index + 1, error.message))
        })
        .ok()
    }

    /// Text under no entry's heading. Its dated rows are entries, and the rest is reported.
    fn loose(&mut self, range: Range<usize>) {
        let mut next = range.start;
        for row in rows::read(&self.lines[range.clone()], self.order) {
            let first = range.start + row.lines.start;
            self.unplaced(next..first - row.header);
            next = range.start + row.lines.end;
            if let Some(date) = self.accept(first, row.date) {
                self.split.pieces.push(Piece {
                    line: first + 1,
                    date,
                    title: row.title,
                    text: row.text,
                    heading: None,
                });
            }
        }
        self.unplaced(next..range.end);
    }

    fn unplaced(&mut self, range: Range<usize>) {
        let mut worded = range.filter(|index| self.lines[*index].contains(char::is_alphanumeric));
        let first = worded.next();
        self.split
            .unplaced
            .extend(first.map(|first| first + 1..worded.next_back().unwrap_or(first) + 2));
    }

    fn text(&self, range: Range<usize>) -> String {
        self.lines[range]
            .join("\n")
            .trim_start_matches('\n')
            .trim_end()
            .to_owned()
    }
}

/// A line without its date and the punctuation that set the date off, and the date as it was written.
fn without(line: &str, date: &Range<usize>) -> (String, String) {
    let wrapping = |c: char| c.is_whitespace() || "-–—:,·|/".contains(c);
    let (mut before, mut after) = (&line[..date.start], &line[date.end..]);
    while let Some((open, close)) = ["()", "[]", "（）", "**", "__", "``"]
        .iter()
        .find_map(|pair| {
            before
                .strip_suffix(pair.chars().next()?)
                .zip(after.strip_prefix(pair.chars().last()?))
        })
    {
        (before, after) = (open, close);
    }
    let parts = [
        before.trim_matches(wrapping),
        after
            .trim_start_matches(wrapping)
            .trim_start_matches('：')
            .trim(),
    ];
    let title = parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" — ");
    (title, line[date.clone()].to_owned())
}

fn is_only_a_day(rest: &str) -> bool {
    regex!(r"(?i)^\W*(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)?\W*(?:T?[0-9]{1,2}:[0-9:]+\w*)?\W*$").is_match(rest)
}

/// A heading that divides one entry, and starts none.
fn is_category(heading: &str) -> bool {
    let categories = regex!(
        r"(?ix)^\W*(?:added|changed|(?:(?:major|minor|patch|breaking)\ )?changes|deprecated|removed|fixed|(?:bug\ )?fixes
        |features|performance\ improvements|reverts|documentation|security|notes|upgrading|why|what)\W*$"
    );
    categories.is_match(heading) || crate::entry::Section::is_label(heading)
}

fn first_words(text: &str) -> Option<String> {
    let line = text
        .lines()
        .find(|line| !line.starts_with('#') && line.contains(char::is_alphanumeric))?;
    Some(text::shorten(
        line.trim_start_matches(['-', '*', '+', '>', ' '])
            .replace("**", "")
            .as_str(),
        80,
    ))
}
