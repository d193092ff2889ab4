//! What a heading or an item says beside its date.

use std::borrow::Cow;

use hcl_base::text::{self, regex};

use super::dates::{DatePosition, Dated};
use super::labels::Label;
use crate::entry::Section;

/// A line without its date and the punctuation that set the date off.
pub fn without_date(line: &str, date: &Dated) -> String {
    const PAIRS: [(char, char); 6] = [
        ('(', ')'),
        ('[', ']'),
        ('（', '）'),
        ('*', '*'),
        ('_', '_'),
        ('`', '`'),
    ];
    if date.place == DatePosition::InId {
        return line.to_owned();
    }
    let mut before = &line[..date.span.start];
    let mut after = &line[date.span.end..];
    loop {
        let unwrap = |(open, close): &(char, char)| {
            before.strip_suffix(*open).zip(after.strip_prefix(*close))
        };
        let Some(unwrapped) = PAIRS.iter().find_map(unwrap) else {
            break;
        };
        (before, after) = unwrapped;
    }
    let is_separator = |c: char| c.is_whitespace() || "-–—:：,·|/".contains(c);
    let before = before.trim_matches(is_separator);
    // `/review` and `--force` keep their marks.
    let marks = regex!(r"^\s*[-–—:：,·|/]*(?:\s+[-–—:：,·|/]+(?:\s|$))*");
    let after = after[marks.find(after).map_or(0, |found| found.end())..].trim();
    if before.is_empty() || after.is_empty() {
        return format!("{before}{after}");
    }
    // The date opened or closed a longer stretch in brackets or in bold.
    if before.ends_with(['(', '[', '*']) || after.starts_with([')', ']']) {
        return format!("{before}{after}");
    }
    format!("{before} — {after}")
}

/// Whether what remains beside a date is at most a weekday and a time.
pub fn is_only_a_date(rest: &str) -> bool {
    let weekday_and_time = regex!(
        r"(?ix)^\W* (?:(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)? \W*
        (?:T?[0-9]{1,2}:[0-9:]+\w*(?:\ (?:[ap]m|utc|gmt|[a-z]{1,2}[sd]t))*)? \W*$"
    );
    weekday_and_time.is_match(rest)
}

/// Whether a heading divides one entry, and starts none.
pub fn is_part(heading: &str) -> bool {
    let parts = regex!(
        r"(?ix)^\W*(?:added|changed|(?:(?:major|minor|patch|breaking|key)\ )?changes|deprecated
        |removed|fixed|(?:bug\ )?fixes|(?:new\ )?features|(?:performance\ )?improvements|improved
        |reverts|documentation|security|notes|upgrading|why|what(?:\ changed)?|summary|overview
        |context(?:\ and\ problem\ statement)?
        |decision|consequences|rationale|reason|problem|solution|impact|testing|verification
        |alternatives(?:\ considered)?|next\ steps)\W*$"
    );
    parts.is_match(heading) || Section::is_label(heading) || holds_facts(heading)
}

/// Whether a heading stands over facts about the entry above it, as `Status` does.
pub fn holds_facts(heading: &str) -> bool {
    let is_metadata = regex!(r"(?i)^\W*(?:meta(?:data)?|status\W+(?:and\W+)?\w+)\W*$");
    is_metadata.is_match(heading) || Label::named(heading).is_some()
}

/// Whether the dates below a heading are those of something other than changes.
pub fn lists_no_changes(heading: &str) -> bool {
    let names = regex!(
        r"(?ix)^\W*(?:(?:table\ of\ )?contents|references|sources|see\ also|roadmap|upcoming.*
        |(?:review\ )?schedule|(?:entry\ )?(?:format|template)|examples?)\W*$"
    );
    names.is_match(heading)
}

/// A link's words stand for it.
pub fn without_links(title: &str) -> Cow<'_, str> {
    regex!(r"\[([^\[\]]+)\]\([a-z]+://[^()\s]*\)").replace_all(title, "$1")
}

/// A title that is bold throughout loses its marks.
pub fn without_bold(title: &str) -> &str {
    let inside = title
        .strip_prefix("**")
        .and_then(|it| it.strip_suffix("**"));
    inside.filter(|it| !it.contains("**")).unwrap_or(title)
}

/// The start of some running text, without its bold marks.
pub fn excerpt(words: &str) -> String {
    text::shorten_title(&words.replace("**", ""), 80)
}

/// A cell or a line as a title. The entry's text has all of it.
pub fn shorten(line: &str) -> String {
    text::shorten_title(line, 100)
}

/// A text's words in lower case, with a space around each, so that `contains` finds whole words.
pub fn comparable(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    format!(" {} ", words.join(" ").to_lowercase())
}

/// What a source calls one of its entries, such as `ADR-0005`, `5.` or `v1.2`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Number {
    /// In lower case. It is empty for a bare number and for a decision record's.
    pub series: String,
    pub digits: String,
}

impl Number {
    /// The number with which a text opens.
    pub fn opening(text: &str) -> Option<Self> {
        let number = regex!(
            r"(?x)^[^\p{L}\p{N}]*
            (?:(?<word>(?i:adr|decision|record|entry|version|rfc))[-_\ \#]*|(?<id>[A-Za-z]+)[-_]?)?
            (?<digits>[0-9]+(?:[.-][0-9]+)*)(?:[^\p{L}\p{N}]|$)"
        );
        let parts = number.captures(text)?;
        let id = parts.name("id").map_or("", |id| id.as_str());
        let series = if id.eq_ignore_ascii_case("v") { "" } else { id };
        Some(Self {
            series: series.to_lowercase(),
            digits: parts["digits"].trim_start_matches('0').to_owned(),
        })
    }

    /// `5` may stand for `DEC-005`, but `RULE-5` may not.
    pub fn may_be(&self, other: &Self) -> bool {
        let is_bare = self.series.is_empty() || other.series.is_empty();
        self.digits == other.digits && (is_bare || self.series == other.series)
    }
}
