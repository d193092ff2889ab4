//! Which date in a line is the day of its change. Links, model names and versions hold dates too.

use std::ops::Range;

use chrono::NaiveDate;
use hcl_base::date::{self, Order};
use hcl_base::text::regex;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum When {
    Day(NaiveDate),
    /// A month alone, as its first day.
    Month(NaiveDate),
}

impl When {
    pub fn month_alone(self) -> Option<String> {
        matches!(self, Self::Month(_)).then(|| self.date().format("%Y-%m").to_string())
    }

    pub fn date(self) -> NaiveDate {
        match self {
            Self::Day(date) | Self::Month(date) => date,
        }
    }
}

/// Where a date stands in its line, from the surest place to the least sure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DatePosition {
    Opens,
    Closes,
    /// Between punctuation, as in `v2 (2026-03-14): Title`.
    Apart,
    InSentence,
    /// As in `DEC-2026-03-14-02`.
    InId,
    /// As in `2026.3.1`.
    AsVersion,
}

#[derive(Debug, Clone)]
pub struct Dated {
    pub span: Range<usize>,
    pub place: DatePosition,
    /// The error says why it cannot be read.
    pub when: Result<When, String>,
}

impl Dated {
    pub fn is_month(&self) -> bool {
        matches!(self.when, Ok(When::Month(_)))
    }

    pub fn is_set_off(&self) -> bool {
        self.place <= DatePosition::Apart
    }
}

/// What is known beside a line, and needed to read its date.
#[derive(Debug, Clone, Copy, Default)]
pub struct Calendar {
    pub order: Option<Order>,
    /// The year that a heading above states.
    pub year: Option<i32>,
}

impl Calendar {
    /// The best placed day in a line, or else its month.
    pub fn find(self, line: &str) -> Option<Dated> {
        if !line.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let line = without_addresses(line);
        let day = self.day(&line).or_else(|| day_in_id(&line));
        day.or_else(|| self.day_without_year(&line))
            .or_else(|| month(&line))
    }

    /// A month among other words, as in `Goals for March 2026`, dates no heading.
    pub fn in_heading(self, heading: &str) -> Option<Dated> {
        let dated = self.find(heading)?;
        let before = heading[..dated.span.start].trim_end();
        let follows_version = before.ends_with(|c: char| c.is_ascii_digit());
        (!dated.is_month() || dated.is_set_off() || follows_version).then_some(dated)
    }

    /// The date that a label's value or a table's cell gives, and does not merely mention.
    pub fn value(self, text: &str) -> Option<Dated> {
        const MOST_WORDS_BEFORE: usize = 2;
        let dated = self.find(text)?;
        let words_before = word_count(&text[..dated.span.start]);
        (words_before <= MOST_WORDS_BEFORE).then_some(dated)
    }

    fn day(self, line: &str) -> Option<Dated> {
        const MOST: usize = 8;
        let mut days = Vec::new();
        let mut from = 0;
        for _ in 0..MOST {
            let Some(found) = date::find(&line[from..], self.order) else {
                break;
            };
            let span = from + found.span.start..from + found.span.end;
            from = span.end;
            let span = with_weekday_and_time(line, span);
            let when = found.date.map(When::Day).map_err(|error| error.message);
            days.extend(placed(line, span, when));
        }
        days.into_iter().min_by_key(|day| day.place)
    }

    /// As in `March 14`, below the heading `2026`.
    fn day_without_year(self, line: &str) -> Option<Dated> {
        let year = self.year?;
        let (span, day) = day_and_month(line, year)?;
        placed(line, span, Ok(When::Day(day))).filter(Dated::is_set_off)
    }
}

/// The whole of `Wed, 4 March 2026 10:15 UTC`, or of `2026-03-04..06`.
fn with_weekday_and_time(line: &str, day: Range<usize>) -> Range<usize> {
    let weekday = regex!(
        r"(?:^|[(\[*])((?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\.?,?\s)$"
    );
    let time = regex!(
        r"(?x)^(?:\.\.|–)(?:[0-9]{4}-)?(?:[0-9]{2}-)?[0-9]{2}\b
        | ^(?:T|,?\s) [0-9]{1,2}:[0-9]{2} (?::[0-9]{2}(?:\.[0-9]+)?)? (?:Z|\s?[+-][0-9]{2}:?[0-9]{2})?
        (?:\s?(?:(?i:[ap]m)|UTC|GMT|[A-Z]{1,2}[SD]T)\b)*"
    );
    let before = weekday.captures(&line[..day.start]);
    let after = time.find(&line[day.end..]);
    day.start - before.map_or(0, |found| found[1].len())..day.end + after.map_or(0, |it| it.len())
}

/// The first day that a text names without a year, taken to be in `year`.
pub fn day_and_month(text: &str, year: i32) -> Option<(Range<usize>, NaiveDate)> {
    let day_first = regex!(r"\b(?<day>[0-9]{1,2})(?:st|nd|rd|th|\.)? (?<month>\p{L}{3,})");
    let month_first = regex!(r"(?<month>\p{L}{3,})\.? (?<day>[0-9]{1,2})(?:st|nd|rd|th)?\b");
    let mut spellings = day_first
        .captures_iter(text)
        .chain(month_first.captures_iter(text));
    spellings.find_map(|parts| {
        let month = date::month(&parts["month"])?;
        let day = NaiveDate::from_ymd_opt(year, month, parts["day"].parse().ok()?)?;
        Some((parts.get_match().range(), day))
    })
}

/// A day without separators that opens a line or a file's name, perhaps inside an id.
fn day_in_id(line: &str) -> Option<Dated> {
    let compact = regex!(r"^\W*(?:[A-Z]+[-_])?((?:19|20)[0-9]{6})(?:[^0-9]|$)");
    let digits = compact.captures(line)?.get(1)?;
    Some(Dated {
        span: digits.range(),
        place: DatePosition::InId,
        when: Ok(When::Day(date::parse(digits.as_str()).ok()?)),
    })
}

fn month(line: &str) -> Option<Dated> {
    let spellings = regex!(
        r"(?x)
          \b(?<y1>(?:19|20)[0-9]{2}) (?:[-/](?<m1>[0-9]{2}) (?:[-/](?:[xX?]{2}|DD|dd))?)
        | (?<y2>(?:19|20)[0-9]{2}) \s?[年년]\s? (?<m2>[0-9]{1,2}) \s?[月월]
        | \b(?<m3>[0-9]{1,2}) / (?<y3>(?:19|20)[0-9]{2})
        | (?<name>\p{L}{3,}) \.?,?\s+ (?:de\s)? (?<y4>(?:19|20)[0-9]{2})"
    );
    spellings.captures_iter(line).find_map(|parts| {
        let span = parts.get_match().range();
        let goes_on = regex!(r"^[-/.]?[0-9]").is_match(&line[span.end..]);
        if goes_on || line[..span.start].ends_with(['/', '.']) {
            return None;
        }
        let first_of = |names: &[&str]| names.iter().find_map(|name| parts.name(name));
        let year = first_of(&["y1", "y2", "y3", "y4"])?.as_str().parse().ok()?;
        let month = match first_of(&["m1", "m2", "m3"]) {
            Some(number) => number.as_str().parse().ok()?,
            None => date::month(&parts["name"])?,
        };
        let first_day = NaiveDate::from_ymd_opt(year, month, 1)?;
        placed(line, span, Ok(When::Month(first_day)))
    })
}

/// `None` for a date that is part of a name, or is said to be that of something else.
fn placed(line: &str, span: Range<usize>, when: Result<When, String>) -> Option<Dated> {
    let before = &line[..span.start];
    let after = &line[span.end..];
    let is_mention = regex!(
        r"(?ix)\b(?:as\ of|since|until|before|after|due|deadline|target(?:\ date)?|planned\ for
        |(?:last|next)(?:\ \w+){1,2})\W*$"
    );
    let place = if regex!(r"^\W*[A-Z]+[-_]$").is_match(before) {
        DatePosition::InId
    } else if is_in_name(before) || is_mention.is_match(before) {
        return None;
    } else if regex!(r"^[0-9]{4}\.[0-9]").is_match(&line[span.clone()]) {
        DatePosition::AsVersion
    } else if word_count(before) == 0 {
        DatePosition::Opens
    } else if before.trim_end().ends_with(char::is_alphanumeric) {
        DatePosition::InSentence
    } else if word_count(after) == 0 {
        DatePosition::Closes
    } else {
        DatePosition::Apart
    };
    Some(Dated { span, place, when })
}

/// As in `gpt-4o-2024-08-06`, and not in `release-2026-03-14` or `v1.2-2026-03-14`.
fn is_in_name(before: &str) -> bool {
    let is_outside = |c: char| !(c.is_ascii_alphanumeric() || "-_@.".contains(c));
    let word = before.rsplit(is_outside).next().unwrap_or_default();
    let names_a_release = regex!(
        r"(?i)^[-_]*(?:v[0-9.]*|rel(?:ease)?|version|build|deploy|update|changes?|notes?)[-_]*$"
    );
    word.contains(|c: char| c.is_ascii_alphabetic()) && !names_a_release.is_match(word)
}

/// The line with spaces for its link targets, URLs and file names, so that offsets still hold.
fn without_addresses(line: &str) -> String {
    let addresses = regex!(
        r"(?x) \]\([^)]*\) | [a-z]+://\S+
        | [\w./-]+\.(?:md|txt|jsonl?|ya?ml|html?|pdf|csv|log|py|sql|png)\b"
    );
    let blank = |found: &regex::Captures| " ".repeat(found[0].len());
    addresses.replace_all(line, blank).into_owned()
}

pub fn word_count(text: &str) -> usize {
    let words = text.split_whitespace();
    words
        .filter(|word| word.contains(char::is_alphanumeric))
        .count()
}
