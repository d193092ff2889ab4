//! What a source is divided into: pieces that become entries, and the rest.

use std::ops::Range;

use chrono::NaiveDate;
use hcl_base::markdown;
use hcl_base::text::regex;
use serde::Serialize;

use super::dates::When;
use super::facts;
use super::outline::Heading;
use super::page::{self, Page, Shape};
use super::stated::Stated;
use super::titles::{self, Number};
use crate::entry::EntryId;

#[derive(Debug)]
pub struct Piece {
    pub lines: Range<usize>,
    pub reading: Reading,
    pub when: When,
    pub title: String,
    pub text: String,
    /// The heading that gave the date, where it held more than the entry's date and title say.
    pub heading: Option<String>,
    /// What the source calls it.
    pub number: Option<Number>,
    /// The entry that it is about, if the log has one of this id.
    pub id: Option<EntryId>,
    pub stated: Stated,
    pub caveats: Vec<Caveat>,
}

/// Something to look at before an entry is committed.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "caveat", rename_all = "kebab-case")]
pub enum Caveat {
    MonthOnly { month: String },
    DatedByUpdate,
    UnclearStatus { stated: String },
    UnknownSuccessor,
    SeveralChanges { line: usize },
    UnreadRemark { remark: String },
    Changed { corrects: EntryId },
}

/// What in the source was taken for an entry. A row names the columns of its date and title.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "entry", rename_all = "kebab-case")]
pub enum Reading {
    Heading { level: usize },
    Row { date: String, title: String },
    Item,
    Record,
}

impl Piece {
    pub fn new(lines: Range<usize>, when: When, reading: Reading) -> Self {
        Self {
            lines,
            reading,
            when,
            title: String::new(),
            text: String::new(),
            heading: None,
            number: None,
            id: None,
            stated: Stated::default(),
            caveats: Vec::new(),
        }
    }

    /// Takes the number or the id with which a text opens, or to whose file it links.
    pub fn name(&mut self, text: &str) {
        let link = regex!(r"\]\([^)]*entries/([^/)]+)\.md\)").captures(text);
        let id = link.or_else(|| regex!(r"^\W*([\w.+-]*\w)").captures(text));
        self.id = id.and_then(|parts| parts[1].parse().ok());
        self.number = Number::opening(text);
    }

    /// Below a bare date, the title is under a label such as `Summary`, or else the first words.
    pub fn take_title_from(&mut self, page: &Page, text: Range<usize>) {
        if let Some(title) = facts::titles(page, text.clone()).first() {
            self.title = titles::excerpt(title);
            return;
        }
        let heading = |line: usize| markdown::heading(page.prose[line]).map(|(_, it)| it);
        let mut lines = page.worded(text);
        let Some(first) = lines.find(|line| !heading(*line).is_some_and(titles::is_part)) else {
            return;
        };
        let line = page.prose[first];
        let words = heading(first).unwrap_or(line);
        let words = words.trim_start_matches(['-', '*', '+', '>', ' ']);
        self.title = titles::excerpt(words);
    }

    /// Below a day, each item of a list may be a change of its own, unless one gives the title of all.
    pub fn note_second_item(&mut self, page: &Page, text: Range<usize>) {
        if facts::titles(page, text.clone()).len() == 1 {
            return;
        }
        let mut items = page
            .worded(text)
            .filter(|it| page::list_item(page.prose[*it]).is_some());
        let indent = |line: usize| page::indent(page.prose[line]);
        let first = items.next().map(indent);
        self.note_second_change(items.find(|line| Some(indent(*line)) == first));
    }

    /// One such line is enough to have the entry looked at.
    pub fn note_second_change(&mut self, line: Option<usize>) {
        let is_noted = |it: &Caveat| matches!(it, Caveat::SeveralChanges { .. });
        let line = line.filter(|_| !self.caveats.iter().any(is_noted));
        self.caveats
            .extend(line.map(|line| Caveat::SeveralChanges { line: line + 1 }));
    }

    /// Keeps a dated heading, unless the entry's date and title say all that it does.
    pub fn keep_heading(&mut self, heading: &Heading) {
        let Some(dated) = &heading.dated else {
            return;
        };
        let rest = heading.title();
        let is_plain = heading.text[dated.span.clone()] == self.when.date().to_string();
        if !is_plain || !(rest.is_empty() || rest == self.title) {
            self.heading = Some(heading.text.to_owned());
        }
    }

    /// Pieces sort by date, then by the source's own numbers.
    pub fn order(&self) -> (NaiveDate, Vec<u64>) {
        let digits = self.number.as_ref().map_or("", |number| &number.digits);
        let parts = digits.split(['.', '-']).map(|it| it.parse().unwrap_or(0));
        (self.when.date(), parts.collect())
    }
}

/// Text that is in no entry.
pub struct Leftover {
    pub lines: Range<usize>,
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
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

pub struct Split {
    /// In the file's order.
    pub pieces: Vec<Piece>,
    pub leftovers: Vec<Leftover>,
}

impl Split {
    /// Whatever the pieces do not hold is left over, so no text can be lost.
    pub fn new(page: &Page, mut pieces: Vec<Piece>) -> Self {
        pieces.sort_by_key(|piece| piece.lines.start);
        let mut is_held = vec![false; page.lines.len()];
        for piece in &pieces {
            is_held[piece.lines.clone()].fill(true);
        }
        // A row's entry has the names of its columns.
        for table in &page.tables {
            if table.rows.first().is_some_and(|(line, _)| is_held[*line]) {
                is_held[table.header.clone()].fill(true);
            }
        }
        let mut leftovers = Vec::<Leftover>::new();
        let mut goes_on = false;
        for line in page
            .all()
            .filter(|it| page.lines[*it].contains(char::is_alphanumeric))
        {
            let mut blocks = page.blocks(line..line + 1).iter();
            let is_heading = blocks.any(|it| matches!(it.shape, Shape::Heading { .. }));
            match leftovers.last_mut() {
                _ if is_held[line] => {}
                Some(last) if goes_on && !is_heading => last.lines.end = line + 1,
                _ => leftovers.push(Leftover {
                    lines: line..line + 1,
                    reason: Reason::Undated,
                }),
            }
            goes_on = !is_held[line];
        }
        Self { pieces, leftovers }
    }

    pub fn nothing(page: &Page, reason: Reason) -> Self {
        let lines = page.all();
        let leftover = (!lines.is_empty()).then_some(Leftover { lines, reason });
        Self {
            pieces: Vec::new(),
            leftovers: Vec::from_iter(leftover),
        }
    }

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
}
