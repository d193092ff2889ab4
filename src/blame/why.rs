//! The entries behind a file, or behind one of its lines.

use std::rc::Rc;

use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::{Limit, RepoPath, Tree};
use hcl_prompt::rules::{self, Rule};
use serde::Serialize;

use super::history::History;
use super::reasons::{Explained, Reasons};
use super::subject;
use super::text::{Part, part_at};
use super::trail::RuleWording;
use super::version::{PromptVersion, RuleText};
use crate::cache::Cache;
use crate::changelog::{Log, read_entries};
use crate::coverage::authors::{self, Authors};
use crate::coverage::{logs_a_change, replay};
use crate::entry::{Entry, EntryId, Head, Section};
use crate::git::Repo;
use crate::view::EntryView;
use crate::workspace::Workspace;

#[derive(Serialize)]
pub struct Response {
    pub total: usize,
    /// Newest first, each with `signal` and `test`. For each sentence of a line, those of its newest
    /// wording that has any.
    pub entries: Vec<EntryView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<BlamedLine>,
    /// The line's further sentences that have another history than its first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<BlamedLine>,
}

#[derive(Serialize)]
pub struct BlamedLine {
    pub text: String,
    /// The commit that wrote it, unless it is not committed.
    pub commit: Option<String>,
    pub subject: Option<String>,
    /// The commit's whole message.
    pub message: Option<String>,
    /// The number of the pull request that brought the commit.
    pub pull_request: Option<u64>,
    /// The entries wrote an earlier wording of it, and the rewording has no entry.
    pub reworded: bool,
    /// Its wordings, from this one back to the first.
    pub wordings: Vec<LineWording>,
}

#[derive(Serialize)]
pub struct LineWording {
    pub text: String,
    pub commit: Option<String>,
    pub subject: Option<String>,
    /// Empty where it was written with no entry.
    pub entries: Vec<EntryId>,
}

pub fn of_file(workspace: &Workspace, log: &Log, listing: Vec<&Head>) -> Result<Response> {
    let entries = read(workspace, log, listing)?;
    let entries: Vec<_> = entries.iter().collect();
    Ok(respond(workspace, log, &entries, Vec::new()))
}

pub fn read_line(
    workspace: &Workspace,
    path: &RepoPath,
    typed: &str,
    number: usize,
) -> Result<replay::Line> {
    let content = workspace.tree.text(path, Limit::TEXT)?.unwrap_or_default();
    let text = number
        .checked_sub(1)
        .and_then(|index| content.lines().nth(index));
    let Some(text) = text else {
        let lines = text::count(content.lines().count(), "line");
        return Err(Error::new(format!("{typed} has {lines}")).hint("lines count from 1"));
    };
    Ok(replay::Line {
        text: text.to_owned(),
        number,
    })
}

/// `listing` are the entries that list the file under any of its names.
pub fn of_line(
    workspace: &Workspace,
    log: &Log,
    path: &RepoPath,
    line: &replay::Line,
    mut listing: Vec<&Head>,
) -> Result<Response> {
    let repo = workspace.repo()?;
    listing.retain(|head| logs_a_change(head.kind, head.status));
    let listing = read(workspace, log, listing)?;
    let file = workspace.layout.stored(path);
    let mut snippets = listing.iter().flat_map(Entry::snippets);
    let is_quoted = snippets.any(|snippet| snippet.place.file == file);
    let part = part_at(&workspace.project(log)?, path, line.number, is_quoted);
    let entries = match part {
        Some(_) => authors::changes(&workspace.tree, &workspace.layout, log)?,
        None => Vec::new(),
    };
    let authors = Authors::new(&entries);
    let mut reasons = Reasons::new(workspace, log, &authors);
    let mut stories = Vec::new();
    if let Some(part) = &part {
        let rules = rules_on(part, line.number);
        let version = PromptVersion::new(&part.lines);
        // The cache keeps one answer for a file, and that for all its rules is worth more.
        let mut history = History::new(repo, &authors, Cache::default());
        for wordings in history.wordings(&part.source, &version, &rules)? {
            stories.push(reasons.explain(wordings, &part.names)?);
        }
    }
    if stories.is_empty() {
        let told = by_commit(repo, &mut reasons, path, line, part.as_ref(), &listing)?;
        stories.push(vec![told]);
    }
    let mut lines: Vec<BlamedLine> = Vec::new();
    let mut logged: Vec<&Entry> = Vec::new();
    for story in &stories {
        let blamed = BlamedLine::new(repo, story)?;
        if !lines.iter().any(|known| known.has_history_of(&blamed)) {
            lines.push(blamed);
        }
        let newest = story.iter().find(|told| !told.entries.is_empty());
        logged.extend(newest.iter().flat_map(|told| &told.entries));
    }
    if let [only] = &mut lines[..] {
        only.text = line.text.clone();
    }
    logged.sort_by_key(|entry| std::cmp::Reverse(entry.head.order()));
    logged.dedup_by_key(|entry| &entry.head.id);
    Ok(respond(workspace, log, &logged, lines))
}

/// The sentences that have words on a line.
fn rules_on(part: &Part, number: usize) -> Vec<Rc<RuleText>> {
    let is_on_line = |rule: &Rule| {
        let lines = &part.lines.0[rule.lines.clone()];
        lines.iter().any(|(_, origin)| origin.line == number)
    };
    let rules = rules::sentences(&part.lines).into_iter().filter(is_on_line);
    rules.map(|rule| RuleText::new(rule.text)).collect()
}

/// Explains a line that is no rule, such as code or a heading, by the commit that wrote it.
fn by_commit<'a>(
    repo: &Repo,
    reasons: &mut Reasons<'a>,
    path: &RepoPath,
    line: &replay::Line,
    part: Option<&Part>,
    listing: &'a [Entry],
) -> Result<Explained<'a>> {
    let blame = repo.blame(path, line.number)?;
    let wording = RuleWording {
        text: line.text.clone(),
        commit: blame.as_ref().map(|blame| blame.commit),
        path: blame.map_or(path.clone(), |blame| blame.path),
    };
    if let Some(part) = part.filter(|_| line.text.contains(char::is_alphanumeric)) {
        return Ok(reasons.explain(vec![wording], &part.names)?.remove(0));
    }
    let entries = reasons.of_commit(wording.commit, &wording.path, listing.iter().collect())?;
    Ok(Explained { wording, entries })
}

impl BlamedLine {
    fn new(repo: &Repo, story: &[Explained]) -> Result<Self> {
        let Explained { wording, entries } = &story[0];
        let commit = wording.commit;
        let is_at_edge = commit.is_some_and(|commit| repo.shallow_boundary().contains(&commit));
        if entries.is_empty() && is_at_edge {
            let message = "no entry quotes this line, and the clone is too shallow to tell which commit wrote it";
            return Err(Error::new(message).hint("run `git fetch --unshallow`"));
        }
        let message = commit.map(|commit| repo.message(commit)).transpose()?;
        let pull_request = commit.map(|commit| repo.pull_request(commit)).transpose()?;
        let wordings = story.iter().map(|told| describe(repo, told));
        Ok(Self {
            text: text::one_line(&wording.text),
            commit: commit.map(|commit| commit.to_string()),
            subject: subject(repo, commit)?,
            message: message.map(|message| message.trim_end().to_owned()),
            pull_request: pull_request.flatten(),
            reworded: entries.is_empty() && story.iter().any(|told| !told.entries.is_empty()),
            wordings: wordings.collect::<Result<_>>()?,
        })
    }

    /// The entries of the newest wording that has any.
    pub fn entries(&self) -> &[EntryId] {
        let logged = self
            .wordings
            .iter()
            .find(|wording| !wording.entries.is_empty());
        logged.map_or(&[], |wording| &wording.entries)
    }

    fn has_history_of(&self, other: &Self) -> bool {
        let is_unchanged = self.wordings.len() == 1 && other.wordings.len() == 1;
        is_unchanged && self.commit == other.commit && self.entries() == other.entries()
    }
}

fn describe(repo: &Repo, told: &Explained) -> Result<LineWording> {
    let commit = told.wording.commit;
    let ids = told.entries.iter().map(|entry| entry.head.id.clone());
    Ok(LineWording {
        text: text::one_line(&told.wording.text),
        commit: commit.map(|commit| commit.to_string()),
        subject: subject(repo, commit)?,
        entries: ids.collect(),
    })
}

fn read(workspace: &Workspace, log: &Log, heads: Vec<&Head>) -> Result<Vec<Entry>> {
    let ids: Vec<_> = heads.iter().map(|head| &head.id).collect();
    read_entries(&workspace.tree, &workspace.layout, log, &ids)
}

fn respond(
    workspace: &Workspace,
    log: &Log,
    entries: &[&Entry],
    lines: Vec<BlamedLine>,
) -> Response {
    let mut lines = lines.into_iter();
    let view = |entry: &&Entry| {
        EntryView::new(&entry.head, log, &workspace.layout)
            .with("signal", entry.body.get(Section::Signal))
            .with("test", entry.body.get(Section::Test))
    };
    Response {
        total: entries.len(),
        entries: entries.iter().map(view).collect(),
        line: lines.next(),
        others: lines.collect(),
    }
}
