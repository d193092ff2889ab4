//! Dates as people write them. A date that reads two ways is reported, never guessed.

use std::ops::Range;

use chrono::NaiveDate;

use crate::error::{Error, Result};
use crate::text::{regex, vocabulary};

vocabulary! { Order, "order", { DayFirst = "dmy", MonthFirst = "mdy" } }

/// English, German, French, Spanish, Portuguese, Italian, Dutch, Polish and Russian.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero janeiro gennaio januari stycznia января",
    "february februar février fevrier febrero fevereiro febbraio februari lutego февраля",
    "march märz maerz mrz mars marzo março maart marca марта",
    "april avril abril aprile kwietnia апреля",
    "may mai mayo maio maggio mei maja мая",
    "june juni juin junio junho giugno czerwca июня",
    "july juli juillet julio julho luglio lipca июля",
    "august août aout agosto augustus sierpnia августа",
    "september septembre septiembre setembro settembre września сентября",
    "october oktober octobre octubre outubro ottobre października октября",
    "november novembre noviembre novembro listopada ноября",
    "december dezember décembre decembre diciembre dezembro dicembre grudnia декабря",
];

pub struct DateInText {
    pub span: Range<usize>,
    pub date: Result<NaiveDate>,
}

/// Reads a value that is one date, perhaps with a weekday or a time of day.
pub fn parse(text: &str) -> Result<NaiveDate> {
    let text = text.trim();
    let plain =
        text.starts_with(['1', '2']) && matches!(text.len(), 8 | 10) && !text[1..].starts_with('-');
    let format = if text.len() == 8 {
        "%Y%m%d"
    } else {
        "%Y-%m-%d"
    };
    if plain && let Ok(date) = NaiveDate::parse_from_str(text, format) {
        return Ok(date);
    }
    match find(text, None) {
        Some(found) => found.date,
        None => Err(Error::new(format!("`{text}` is not a date")).hint("write it as YYYY-MM-DD")),
    }
}

/// The first date in a text. `order` is for one that is all numbers and ends with its year.
pub fn find(text: &str, order: Option<Order>) -> Option<DateInText> {
    let spellings = regex!(
        r"(?x)
          (?<y1>(?:19|20)[0-9]{2}) \s?[-/.年년‑–]\s? (?<m1>[0-9]{1,2}) \s?[-/.月월‑–]\s? (?<d1>[0-9]{1,2}) [日일]?
        | (?<a>[0-9]{1,2}) (?<mark>[-/.]) (?<b>[0-9]{1,2}) [-/.] (?<y2>(?:19|20)[0-9]{2})
        | (?<d3>[0-9]{1,2}) (?:st|nd|rd|th|er|\.|º)? [\s-]+ (?:de\s|of\s)? (?<m3>\p{L}{3,}) \.?,? [\s-]+ (?:de\s)?
          (?<y3>(?:19|20)[0-9]{2})
        | (?<m4>\p{L}{3,}) \.? \s+ (?<d4>[0-9]{1,2}) (?:st|nd|rd|th)? (?:[-–][0-9]{1,2})? ,? \s+
          (?:[0-9]{2}:[0-9:]{2,5}\s (?:[A-Z]{3,4}\s)?)? (?<y4>(?:19|20)[0-9]{2})
        | (?<y5>(?:19|20)[0-9]{2}) [\s-] (?<m5>\p{L}{3,}) \.? [\s-] (?<d5>[0-9]{1,2})
        | (?<c>[0-9]{1,2}) / (?<d>[0-9]{1,2}) / (?<short>[0-9]{2})
        | (?<e>[0-9]{2}) \. (?<f>[0-9]{2}) \. (?<dotted>[0-9]{2})"
    );
    let mut from = 0;
    while let Some(parts) = spellings.captures_at(text, from) {
        let span = parts.get_match().range();
        from = text.ceil_char_boundary(span.start + 1);
        let digit = |c: char| c.is_ascii_digit();
        if text[..span.start].ends_with(digit) || text[span.end..].starts_with(digit) {
            continue;
        }
        if let Some(date) = read(&parts, order) {
            return Some(DateInText { span, date });
        }
    }
    None
}

/// The day that a match spells, or `None` where it is no date after all, as when the month is no month.
fn read(parts: &regex::Captures, order: Option<Order>) -> Option<Result<NaiveDate>> {
    let number = |name: &str| parts.name(name)?.as_str().parse::<u32>().ok();
    let any_number = |names: &[&str]| names.iter().find_map(|name| number(name));
    let problem = |why: &str| {
        let written = &parts[0];
        Error::new(format!("`{written}` {why}")).hint("write it as YYYY-MM-DD")
    };
    if parts.name("short").is_some() && order.is_none() {
        return Some(Err(problem("could be read in more than one way")));
    }
    // Unless someone says that the file has such dates, it is a version.
    if parts.name("dotted").is_some() && order.is_none() {
        return None;
    }
    let short_year = any_number(&["short", "dotted"]).map(|year| 2000 + year);
    let year = any_number(&["y1", "y2", "y3", "y4", "y5"]).or(short_year);
    let on = |month: u32, day: u32| NaiveDate::from_ymd_opt(year? as i32, month, day);
    let date = if let Some(first) = any_number(&["a", "c", "e"])
        && let Some(second) = any_number(&["b", "d", "f"])
    {
        match (on(second, first), on(first, second)) {
            (day_first, _) if order == Some(Order::DayFirst) => day_first,
            (_, month_first) if order == Some(Order::MonthFirst) => month_first,
            // With dots, the day comes first wherever people write that way.
            (Some(day_first), _) if &parts["mark"] == "." => Some(day_first),
            (Some(one), Some(other)) if one != other => {
                return Some(Err(problem(&format!("could be {one} or {other}"))));
            }
            (one, other) => one.or(other),
        }
    } else {
        let named = |name: &str| month(parts.name(name)?.as_str());
        let by_name = || ["m3", "m4", "m5"].into_iter().find_map(named);
        let month = number("m1").or_else(by_name)?;
        any_number(&["d1", "d3", "d4", "d5"]).and_then(|day| on(month, day))
    };
    Some(date.ok_or_else(|| problem("is not a day of the calendar")))
}

/// A month by its name, or by an abbreviation that fits no other month.
pub fn month(word: &str) -> Option<u32> {
    let word = word.to_lowercase();
    let mut fitting = (1..)
        .zip(MONTHS)
        .filter(|(_, names)| names.split(' ').any(|name| name.starts_with(&word)));
    let (number, _) = fitting.next()?;
    let is_alone = fitting.next().is_none();
    is_alone.then_some(number)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn every_spelling_gives_the_same_day() {
        let spellings = "2026-03-14|2026/3/14|20260314|2026-03-14T23:59:00-08:00|14.03.2026|03/14/2026|14/03/2026|\
            March 14th, 2026|March 14–15, 2026|Sat Mar 14 10:00:00 2026|Sat, 14 Mar 2026|14-Mar-2026|14. März 2026|14 de marzo de 2026|2026年3月14日|14 марта 2026";
        for spelling in spellings.split('|') {
            assert_eq!(
                parse(spelling).unwrap().to_string(),
                "2026-03-14",
                "{spelling}"
            );
        }
    }

    #[test]
    fn a_doubtful_date_is_reported() {
        assert!(
            parse("03/04/2026")
                .unwrap_err()
                .message
                .contains("2026-04-03 or 2026-03-04")
        );
        assert!(
            parse("3/4/26")
                .unwrap_err()
                .message
                .contains("more than one way")
        );
        assert!(
            parse("2026-02-30")
                .unwrap_err()
                .message
                .contains("calendar")
        );
        assert!(parse("14-03-2026").is_ok());
        assert!(parse("10-11-2026").is_err());
    }
}
