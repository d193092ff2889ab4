//! The fields that a piece of a source states.

use std::str::FromStr;

use hcl_base::text::{self, regex};

use super::facts::{self, Fact};
use super::labels::Label;
use super::{paths, status, titles};
use crate::entry::{Component, Kind, Phenotype, Status};

#[derive(Debug, Default)]
pub struct Stated {
    pub status: StatedStatus,
    /// Words that may say that the change does not stand, and that set no status.
    pub unread_remark: Option<String>,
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

impl Stated {
    /// `above` are the headings above the piece, the nearest first.
    pub fn new(facts: &[Fact], title: &str, above: &[&str]) -> Self {
        let mut statuses: Vec<_> = facts::values(facts, Label::Status).collect();
        // A number under this label is a server's or a process's.
        statuses.retain(|value| !regex!(r"^\W*[0-9]{1,3}\b").is_match(value));
        if statuses.is_empty() {
            let group = above.iter().copied().find(|it| status::is_group(it));
            statuses.extend(
                status::remarks(title)
                    .find(|it| status::is_alone(it))
                    .or(group),
            );
        }
        let mut remarks = status::remarks(title).chain(facts::values(facts, Label::Outcome));
        let struck = Some(title).filter(|title| title.starts_with("~~"));
        let unread = remarks.find(|it| status::undoes(it)).or(struck);
        let unread = unread.filter(|_| statuses.is_empty());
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
            unread_remark: unread.map(titles::excerpt),
            files: files(facts, title, above),
            successor,
            predecessors: predecessors.filter(|it| !status::is_partial(it)).collect(),
            component: word(facts, Label::Component),
            kind: word(facts, Label::Kind),
            phenotype: word(facts, Label::Phenotype),
        }
    }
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

fn files(facts: &[Fact], title: &str, above: &[&str]) -> Vec<String> {
    let mut stated: Vec<_> = facts::values(facts, Label::Files)
        .chain(facts::values(facts, Label::Location))
        .flat_map(paths::read)
        .collect();
    if stated.is_empty() {
        stated.extend([title].iter().chain(above).find_map(|it| paths::path(it)));
    }
    let mut seen = std::collections::HashSet::new();
    stated.retain(|path| seen.insert(path.clone()));
    stated
}

fn word<T: FromStr>(facts: &[Fact], label: Label) -> Option<T> {
    let value = facts::values(facts, label).next()?;
    value.trim_matches(['*', '`', '.', ' ']).parse().ok()
}
