//! Which date in a line is the day of its change. Model names and calendar versions hold dates too.

use crate::date::{self, Found, Order};
use crate::text::regex;

/// The date that opens the line, else the one that closes it, else the first. A version yields to any other.
pub fn find(line: &str, order: Option<Order>) -> Option<Found> {
    const MOST: usize = 8;
    let after = |from: usize| {
        let Found { span, date } = date::find(&line[from..], order)?;
        Some(Found {
            span: from + span.start..from + span.end,
            date,
        })
    };
    let dates = std::iter::successors(after(0), |found| after(found.span.end)).take(MOST);
    dates
        .filter(|found| !is_in_name(&line[..found.span.start]))
        .min_by_key(|found| {
            let is_version = regex!(r"^[0-9]{4}\.").is_match(&line[found.span.clone()]);
            let [before, after] = [&line[..found.span.start], &line[found.span.end..]]
                .map(|rest| rest.contains(char::is_alphanumeric));
            (
                is_version,
                before,
                before && (after || !is_set_off(&line[..found.span.start])),
            )
        })
}

/// As in `gpt-4o-2024-08-06`, and not in `release-2026-03-14` or `v1.2-2026-03-14`.
fn is_in_name(before: &str) -> bool {
    let word = before
        .rsplit(|c: char| !(c.is_ascii_alphanumeric() || "-_@.".contains(c)))
        .next()
        .unwrap_or_default();
    word.contains(|c: char| c.is_ascii_alphabetic())
        && !regex!(
            r"(?i)^[-_]*(?:v[0-9.]*|rel(?:ease)?|version|build|deploy|update|changes?|notes?)[-_]*$"
        )
        .is_match(word)
}

fn is_set_off(before: &str) -> bool {
    !before.trim_end().ends_with(char::is_alphanumeric)
}
