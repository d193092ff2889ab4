//! `hcl why`

use serde::Serialize;

use super::query::Selection;
use super::view::EntryView;
use super::{Workspace, logged_for};
use crate::entry::snippet::{self, Side};
use crate::entry::{Component, Entry, Head, Kind, Section};
use crate::error::{Error, Result};
use crate::text;
use crate::tree::{Limit, Tree};

/// A shorter line could turn up in a snippet of another file by chance.
const DISTINCTIVE: usize = 24;

#[derive(Serialize)]
pub struct Response {
    pub total: usize,
    /// Newest first, each with `signal` and `test`.
    pub entries: Vec<EntryView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<Line>,
}

#[derive(Serialize)]
pub struct Line {
    pub text: String,
    /// The commit that wrote it, unless it is not committed.
    pub commit: Option<String>,
    pub subject: Option<String>,
}

pub fn run(workspace: &Workspace, typed: &str, number: Option<usize>) -> Result<Response> {
    let (repo, log) = (workspace.repo()?, workspace.log()?);
    let filter = Selection {
        files: vec![format!(
            "./{}",
            workspace
                .locate(typed)
                .map_or(typed.to_owned(), |path| workspace.relative(&path))
        )],
        ..Selection::default()
    };
    let filter = filter.resolve(workspace, &log)?;
    let path = workspace
        .locate(typed)
        .filter(|path| workspace.tree.exists(path));
    let no_file = || {
        Error::new(format!("there is no file {typed}"))
            .hint("give its path from the current folder")
    };
    let lists_file = |head: &&Head| filter.admits(&log, head);
    let read = |heads: Vec<&Head>| {
        heads
            .into_iter()
            .rev()
            .map(|head| workspace.entry(&head.id))
            .collect::<Result<Vec<_>>>()
    };
    let respond = |entries: Vec<Entry>, line| {
        let view = |entry: &Entry| {
            let view = EntryView::new(&entry.head, &log, &workspace.layout);
            view.with("signal", entry.body.get(Section::Signal))
                .with("test", entry.body.get(Section::Test))
        };
        Ok(Response {
            total: entries.len(),
            entries: entries.iter().map(view).collect(),
            line,
        })
    };
    let Some(number) = number else {
        let entries = read(log.entries().filter(lists_file).collect())?;
        return if entries.is_empty() && path.is_none() {
            Err(no_file())
        } else {
            respond(entries, None)
        };
    };

    let path = path.ok_or_else(no_file)?;
    let content = workspace.tree.text(&path, Limit::TEXT)?.unwrap_or_default();
    let line = number
        .checked_sub(1)
        .and_then(|index| content.lines().nth(index))
        .ok_or_else(|| {
            Error::new(format!(
                "{typed} has {}",
                text::count(content.lines().count(), "line")
            ))
            .hint("lines count from 1")
        })?;
    let wanted = text::one_line(line);
    let may_have_moved = |head: &Head| {
        wanted.len() >= DISTINCTIVE
            && head
                .fields
                .component
                .as_ref()
                .is_some_and(Component::is_prompt_text)
    };
    let candidates = read(
        log.entries()
            .filter(|head| head.kind == Kind::Change && (lists_file(head) || may_have_moved(head)))
            .collect(),
    )?;
    let (mut found, others): (Vec<_>, Vec<_>) = candidates
        .into_iter()
        .partition(|entry| wrote(entry, &wanted));
    if found.iter().any(|entry| lists_file(&&entry.head)) {
        found.retain(|entry| lists_file(&&entry.head));
    }

    let commit = repo.blame(&path, number)?;
    if found.is_empty() {
        if commit.is_some_and(|commit| repo.shallow_boundary().contains(&commit)) {
            let error = Error::new(
                "no entry quotes this line, and the clone is too shallow to tell which commit wrote it",
            );
            return Err(error.hint("run `git fetch --unshallow`"));
        }
        let heads: Vec<_> = others
            .iter()
            .map(|entry| &entry.head)
            .filter(lists_file)
            .collect();
        let for_commit = logged_for::entries(workspace, &log, &heads, commit, &path)?;
        // An entry that quotes what it did to this file, and not this line, only shares the commit. In code,
        // the quotes are of the prompt and not of the file, so they rule nothing out.
        let quotes_file = |entry: &Entry| {
            let mut places = snippets(entry)
                .into_iter()
                .filter_map(|snippet| snippet.place);
            wanted.chars().any(char::is_alphanumeric)
                && [".md", ".txt"].iter().any(|end| path.name().ends_with(end))
                && places.any(|place| filter.matches_file(&place))
        };
        found = others
            .into_iter()
            .filter(|entry| for_commit.contains(&entry.head.id) && !quotes_file(entry))
            .collect();
    }
    let subject = commit
        .map(|commit| repo.message(commit))
        .transpose()?
        .map(|message| message.lines().next().unwrap_or_default().to_owned());
    respond(
        found,
        Some(Line {
            text: line.to_owned(),
            commit: commit.map(|commit| commit.to_string()),
            subject,
        }),
    )
}

fn snippets(entry: &Entry) -> Vec<snippet::Snippet> {
    snippet::read(entry.body.get(Section::Change).unwrap_or_default())
}

/// Whether the line is in the entry's text after, however that was wrapped, and was not already in its text before.
fn wrote(entry: &Entry, line: &str) -> bool {
    let snippets = snippets(entry);
    let holds = |side: Side, whole_lines_only: bool| {
        snippets
            .iter()
            .filter(|snippet| snippet.side == side)
            .any(|snippet| {
                let joined = text::one_line(&snippet.text);
                let overlaps = |long: &str, short: &str| {
                    !whole_lines_only && short.len() >= DISTINCTIVE && long.contains(short)
                };
                snippet
                    .text
                    .lines()
                    .any(|quoted| text::one_line(quoted) == line)
                    || overlaps(&joined, line)
                    || overlaps(line, &joined)
            })
    };
    line.chars().any(char::is_alphanumeric)
        && !holds(Side::Before, true)
        && (holds(Side::After, true) || (holds(Side::After, false) && !holds(Side::Before, false)))
}
