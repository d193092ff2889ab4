//! What a source is divided into: pieces that become entries, and the rest.

use std::ops::Range;
use std::str::FromStr;

use chrono::NaiveDate;
use hcl_base::error::{Error, Result};
use hcl_base::text::{self, regex};

use super::dateline::Dateline;
use super::dates::When;
use super::facts::{self, Fact};
use super::labels::Label;
use super::page::Page;
use super::titles::Number;
use super::{paths, status};
use crate::entry::{Component, EntryId, Kind, Phenotype, Status};

#[derive(Debug)]
pub struct Piece {
    /// Its line numbers, from 1.
    pub lines: Range<usize>,
    pub when: When,
    /// The source says only when it was last updated.
    pub is_dated_by_update: bool,
    pub title: String,
    pub text: String,
    /// The heading that gave the date, where it held more than the entry's date and title say.
    pub heading: Option<String>,
    /// What the source calls it.
    pub number: Option<Number>,
    /// The entry that it is about, if the log has one of this id.
    pub id: Option<EntryId>,
    pub stated: Stated,
    /// The line of a dated item at its end, which may be a follow-up or a change of its own.
    pub later_item: Option<usize>,
}

impl Piece {
    /// Pieces sort by date, then by the source's own numbers.
    pub fn order(&self) -> (NaiveDate, Vec<u64>) {
        let digits = self.number.as_ref().map_or("", |number| &number.digits);
        let parts = digits.split(['.', '-']).map(|it| it.parse().unwrap_or(0));
        (self.when.date(), parts.collect())
    }
}

/// The fields that a piece states.
#[derive(Debug, Default)]
pub struct Stated {
    pub status: StatedStatus,
    pub files: Vec<String>,
    /// The words that name the piece which replaced it.
    pub successor: Option<String>,
    /// The words that name the pieces which it replaced.
    pub predecessors: Vec<String>,
    pub component: Option<Component>,
    pub kind: Option<Kind>,
    pub phenotype: Option<Phenotype>,
}

#[derive(Debug, Default)]
pub enum StatedStatus {
    #[default]
    Unstated,
    Known(Status),
    /// The source's words, which match no status or more than one.
    Unclear(String),
}

/// Text that is in no entry.
pub struct Leftover {
    /// Line numbers, from 1.
    pub lines: Range<usize>,
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// No dated heading, row or item holds it.
    Undated,
    /// Rows that repeat the file's own entries.
    Summary,
    /// It names an entry that the log has.
    Logged,
    /// A file in a folder of records that states no date.
    UndatedRecord,
    /// A folder's index or template.
    NoRecord,
}

#[derive(Default)]
pub struct Split {
    /// In the file's order.
    pub pieces: Vec<Piece>,
    pub leftovers: Vec<Leftover>,
}

impl Split {
    /// Moves the pieces that name a logged entry to the leftovers.
    pub fn leave_out(&mut self, is_logged: impl Fn(&EntryId) -> bool) {
        let names_entry = |piece: &mut Piece| piece.id.as_ref().is_some_and(&is_logged);
        for piece in self.pieces.extract_if(.., names_entry) {
            match self.leftovers.last_mut() {
                Some(last)
                    if last.reason == Reason::Logged && last.lines.end == piece.lines.start =>
                {
                    last.lines.end = piece.lines.end;
                }
                _ => self.leftovers.push(Leftover {
                    lines: piece.lines,
                    reason: Reason::Logged,
                }),
            }
        }
        self.leftovers.sort_by_key(|leftover| leftover.lines.start);
    }

    /// Reports the lines of `range`, from its first word to its last.
    pub fn leave(&mut self, page: &Page, range: Range<usize>, reason: Reason) {
        let mut worded = range.filter(|index| page.lines[*index].contains(char::is_alphanumeric));
        if let Some(first) = worded.next() {
            let last = worded.next_back().unwrap_or(first);
            let lines = first + 1..last + 2;
            self.leftovers.push(Leftover { lines, reason });
        }
    }
}

/// The dates that could not be read.
#[derive(Default)]
pub struct Doubts(Vec<String>);

impl Doubts {
    pub fn date_of(&mut self, dateline: &Dateline) -> Option<When> {
        if let Err(message) = &dateline.dated.when {
            self.0
                .push(format!("line {}: {message}", dateline.line + 1));
        }
        dateline.dated.when.as_ref().ok().copied()
    }

    pub fn into_result(mut self) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        self.0.dedup();
        let hint = "say how the file orders its dates with `--date-order dmy` or `mdy`, \
            or write them as YYYY-MM-DD";
        Err(Error::new(format!("nothing was imported:\n{}", self.0.join("\n"))).hint(hint))
    }
}

impl Stated {
    /// `titles` are the piece's own and then those of the headings above it, the nearest first.
    pub fn new(facts: &[Fact], titles: &[&str]) -> Self {
        let mut statuses: Vec<_> = facts::values(facts, Label::Status).collect();
        // A number under this label is a server's or a process's.
        statuses.retain(|value| !regex!(r"^\W*[0-9]{1,3}\b").is_match(value));
        if statuses.is_empty() {
            let remark = titles.first().and_then(|title| status::remark(title));
            let mut groups = titles.iter().skip(1).copied();
            statuses.extend(remark.or_else(|| groups.find(|title| status::is_group(title))));
        }
        let successor = successor(facts, &statuses);
        let mut answers = facts::values(facts, Label::RolledBack);
        let is_yes = regex!(r"(?i)^\W*(?:yes\b|true\b|(?:on )?[0-9]{4}-)");
        let status = if answers.any(|answer| is_yes.is_match(answer)) {
            StatedStatus::Known(Status::Reverted)
        } else {
            status_of(&statuses, successor.is_some())
        };
        let predecessors = facts::values(facts, Label::Supersedes).map(str::to_owned);
        let in_status = regex!(r"(?i)\bsuper[sc]edes\b:?(.+)");
        let in_status = statuses.iter().filter_map(|it| in_status.captures(it));
        let predecessors = predecessors.chain(in_status.map(|parts| parts[0].to_owned()));
        Self {
            status,
            files: files(facts, titles),
            successor,
            predecessors: predecessors.filter(|it| !status::is_partial(it)).collect(),
            component: word(facts, Label::Component),
            kind: word(facts, Label::Kind),
            phenotype: word(facts, Label::Phenotype),
        }
    }
}

/// The facts of a section. Files count wherever they stand, the rest only in `about`.
pub fn facts_of(page: &Page, about: &[Range<usize>], whole: Range<usize>) -> Vec<Fact> {
    let mut found = facts::read(page, about);
    let all = facts::read(page, &[whole]).into_iter();
    found.extend(all.filter(|fact| fact.label == Label::Files));
    found
}

/// The id with which a title or a cell opens, or to whose file it links.
pub fn id_in(text: &str) -> Option<EntryId> {
    let link = regex!(r"\]\([^)]*entries/([^/)]+)\.md\)").captures(text);
    let opening = || regex!(r"^\W*([\w.+-]*\w)").captures(text);
    link.or_else(opening)?[1].parse().ok()
}

fn status_of(statuses: &[&str], has_successor: bool) -> StatedStatus {
    let mut known: Vec<_> = statuses.iter().filter_map(|it| status::read(it)).collect();
    known.dedup();
    match (&known[..], statuses) {
        ([status @ (Status::Proposed | Status::Reverted)], _) => StatedStatus::Known(*status),
        _ if has_successor => StatedStatus::Known(Status::Superseded),
        ([status], _) => StatedStatus::Known(*status),
        (_, []) => StatedStatus::Unstated,
        _ => StatedStatus::Unclear(text::shorten_title(&statuses.join("; "), 80)),
    }
}

fn successor(facts: &[Fact], statuses: &[&str]) -> Option<String> {
    let pointer = regex!(
        r"(?ix)
        (?:^\W*|[^\w\s\x22]\s*|\b(?:is|was|been|now|and|then)\s)
        (?:super[sc]eded|replaced|deprecated|obsoleted?)\b
        .{0,24}? (?:\bby\b|\bsee\b|in\ favou?r\ of|→) [-:*\s]* (.+)"
    );
    let whole = statuses.iter().filter(|it| !status::is_partial(it));
    let whole = whole.flat_map(|value| status::statements(value));
    let mut in_status = whole.filter_map(|it| Some(pointer.captures(it)?.get(1)?.as_str()));
    let mut labelled = facts::values(facts, Label::SupersededBy);
    let labelled = labelled.find(|it| !status::is_partial(it) && !says_none(it));
    labelled.or_else(|| in_status.next()).map(str::to_owned)
}

fn says_none(value: &str) -> bool {
    regex!(r"(?i)^\W*(?:none|nothing|no|n/?a|null|tbd)\b").is_match(value)
}

fn files(facts: &[Fact], titles: &[&str]) -> Vec<String> {
    let mut stated: Vec<_> = facts::values(facts, Label::Files)
        .chain(facts::values(facts, Label::Location))
        .flat_map(paths::read)
        .collect();
    if stated.is_empty() {
        stated.extend(titles.iter().find_map(|title| paths::path(title)));
    }
    let mut seen = std::collections::HashSet::new();
    stated.retain(|path| seen.insert(path.clone()));
    stated
}

fn word<T: FromStr>(facts: &[Fact], label: Label) -> Option<T> {
    let value = facts::values(facts, label).next()?;
    value.trim_matches(['*', '`', '.', ' ']).parse().ok()
}
