//! `hcl prompt drift`: logged text that has changed since, with no entry.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::view::EntryView;
use super::{Workspace, prompt, renames};
use crate::entry::snippet::{self, Side, Snippet};
use crate::entry::{Component, Entry, Section, Status};
use crate::error::Result;
use crate::prompt::Prompt;
use crate::tree::{Limit, Tree};
use crate::{secret, text};

#[derive(Serialize)]
pub struct Response {
    pub total: usize,
    /// Newest first, each with its `missing` lines.
    pub entries: Vec<EntryView>,
    /// How many entries quote text that could be looked for.
    pub compared: usize,
}

/// With `only`, just the entries of those prompts are looked at.
pub fn run(workspace: &Workspace, only: &[Prompt]) -> Result<Response> {
    let (log, layout) = (workspace.log()?, &workspace.layout);
    let configured = prompt::configured(workspace)?
        .into_iter()
        .map(|(_, source)| prompt::read(&workspace.tree, &source));
    let prompts = if only.is_empty() {
        configured.collect::<Result<_>>()?
    } else {
        only.to_vec()
    };
    let rendered = Words::of(
        &prompts
            .iter()
            .map(Prompt::text)
            .collect::<Vec<_>>()
            .join("\n"),
    );
    let renames = renames::of(workspace, &log)?;
    let mut files: HashMap<String, Option<Words>> = HashMap::new();
    let (mut replaced, mut entries, mut compared) = (String::new(), Vec::new(), 0);
    let newest_first = log
        .entries()
        .rev()
        .filter(|head| head.status != Status::Proposed);
    let newest_first = newest_first
        .map(|head| workspace.entry(&head.id))
        .collect::<Result<Vec<_>>>()?;
    let befores: Vec<_> = newest_first.iter().map(replaced_by).collect();
    for (position, entry) in newest_first.iter().enumerate() {
        let head = &entry.head;
        let change = entry.body.get(Section::Change).unwrap_or_default();
        let after = snippet::read(change)
            .into_iter()
            .filter(|snippet| snippet.side == Side::After);
        let is_current = head.is_shipped_change()
            && log.successor(head).is_none()
            && head
                .fields
                .component
                .as_ref()
                .is_some_and(Component::is_prompt_text);
        // Within a day, numbers say little of the order: a merge may have given an earlier entry a higher one.
        let older = newest_first[position + 1..]
            .iter()
            .zip(&befores[position + 1..]);
        let beside: String = older
            .take_while(|(other, _)| is_current && other.head.date == head.date)
            .filter(|(other, _)| {
                other
                    .head
                    .fields
                    .files()
                    .any(|path| head.fields.files().any(|own| own == path))
            })
            .map(|(_, before)| before.as_str())
            .collect();
        let (mut missing, mut looked) = (Vec::new(), false);
        for snippet in after.filter(|_| is_current) {
            let names: Vec<_> = places(entry, &snippet)
                .flat_map(|name| renames.get(name).cloned().unwrap_or(vec![name.to_owned()]))
                .collect();
            let is_part = names
                .iter()
                .filter_map(|name| layout.resolve(name))
                .any(|path| prompts.iter().any(|prompt| prompt.files().contains(&path)));
            // Text that was taken from a rendered prompt must be in one. Its file may be there and no longer included.
            let mut haystacks = Vec::from_iter(
                (is_part || (!prompts.is_empty() && snippet::has_size(change)))
                    .then_some(&rendered),
            );
            if !snippet::has_size(change) || prompts.is_empty() {
                for name in &names {
                    files
                        .entry(name.clone())
                        .or_insert_with(|| content(workspace, name));
                }
                haystacks.extend(names.iter().filter_map(|name| files[name].as_ref()));
            }
            if haystacks.is_empty() || !(only.is_empty() || is_part) {
                continue;
            }
            looked = true;
            let lines: Vec<_> = snippet.text.lines().collect();
            for (at, &line) in lines
                .iter()
                .enumerate()
                .filter(|(_, line)| line.contains(char::is_alphanumeric))
            {
                let words = Words::of(line).flat;
                let (must_start, must_end) = (
                    starts_sentence(line, lines[..at].last().copied()),
                    ends_open(line, lines.get(at + 1).copied()),
                );
                let stands = |part: &str| {
                    let (at_start, at_end) = (
                        must_start && words.starts_with(part),
                        must_end && words.ends_with(part),
                    );
                    haystacks
                        .iter()
                        .any(|text| text.holds(part, at_start, at_end))
                };
                if ![&replaced, &beside]
                    .iter()
                    .any(|replaced| is_explained(&words, stands, replaced))
                {
                    missing.push(line.to_owned());
                }
            }
        }
        compared += usize::from(looked);
        entries.extend(
            (!missing.is_empty())
                .then(|| EntryView::new(head, &log, layout).with("missing", missing)),
        );
        replaced += &befores[position];
    }
    Ok(Response {
        total: entries.len(),
        entries,
        compared,
    })
}

/// The file that a snippet's caption names, or else all of its entry's.
fn places<'a>(entry: &'a Entry, snippet: &'a Snippet) -> impl Iterator<Item = &'a str> {
    let named = snippet.place.as_deref();
    named
        .into_iter()
        .chain(entry.head.fields.files().filter(move |_| named.is_none()))
}

/// Empty for a file that was deleted, and `None` for a prompt that git never held.
fn content(workspace: &Workspace, stored: &str) -> Option<Words> {
    let path = workspace.layout.resolve(stored)?;
    let was_there = || {
        workspace
            .repo()
            .ok()
            .and_then(|repo| repo.log(None, repo.head().ok()??, &path).ok())
            .is_some_and(|commits| !commits.is_empty())
    };
    workspace
        .tree
        .text(&path, Limit::TEXT)
        .ok()?
        .map(|text| Words::of(&text))
        .or_else(|| was_there().then(|| Words::of("")))
}

/// Words with one space around each, so that wrapping does not matter and a match ends where a word does.
struct Words {
    flat: String,
    /// The lengths of `flat` at which a line ended.
    line_ends: HashSet<usize>,
}

impl Words {
    fn of(text: &str) -> Self {
        let (mut flat, mut line_ends) = (" ".to_owned(), HashSet::new());
        for line in secret::mask(text).0.lines() {
            let line = line.trim_start().strip_prefix('>').unwrap_or(line);
            let spaced =
                text::regex!(r"([\u{3000}-\u{9fff}\u{ff00}-\u{ffef}])").replace_all(line, " $1 ");
            flat.extend(spaced.split_whitespace().flat_map(|word| [word, " "]));
            line_ends.insert(flat.len());
        }
        Self { flat, line_ends }
    }

    fn holds(&self, words: &str, at_sentence_start: bool, at_line_end: bool) -> bool {
        // Matches may overlap, if only in the space between two.
        let find = |from: usize| self.flat[from..].find(words).map(|at| from + at);
        std::iter::successors(find(0), |at| find(at + 1)).any(|at| {
            (!at_sentence_start || self.line_ends.contains(&(at + 1)) || !goes_on(&self.flat[..at]))
                && (!at_line_end || self.line_ends.contains(&(at + words.len())))
        })
    }
}

/// Whether a text stops in mid-sentence.
fn goes_on(text: &str) -> bool {
    text.trim_end()
        .ends_with(|last: char| last.is_alphanumeric() || ",，、".contains(last))
}

/// Whether a line began a sentence, so that words put in front of it are a change and no re-wrapping.
fn starts_sentence(line: &str, previous: Option<&str>) -> bool {
    match previous {
        Some(previous) => previous
            .trim_end()
            .ends_with(['.', '!', '?', '。', '！', '？']),
        None => line
            .trim_start()
            .starts_with(|first: char| first.is_alphabetic() && !first.is_lowercase()),
    }
}

/// Whether a line ended its rule without a full stop, so that words added behind it are a change and no re-wrapping.
fn ends_open(line: &str, next: Option<&str>) -> bool {
    /// The last line of a snippet may be followed by more of its paragraph, if it is long enough to have been wrapped.
    const WRAPPED: usize = 60;
    let starts_block = |next| text::regex!(r"^\s*(?:$|[-*+#] |[0-9]+[.)] )").is_match(next);
    line.trim_end().ends_with(char::is_alphanumeric)
        && next.map_or(line.len() < WRAPPED, starts_block)
}

/// The text before an entry's change, with a line for each snippet.
fn replaced_by(entry: &Entry) -> String {
    let snippets = snippet::read(entry.body.get(Section::Change).unwrap_or_default());
    snippets
        .iter()
        .filter(|snippet| snippet.side == Side::Before)
        .map(|snippet| Words::of(&snippet.text).flat + "\n")
        .collect()
}

/// It is still there, or a later entry quotes it as what it replaced. After re-wrapping, that may be only a part of it.
fn is_explained(line: &str, stands: impl Fn(&str) -> bool, replaced: &str) -> bool {
    let is_in = |part: &str| replaced.contains(part) || stands(part);
    let mut halves = line
        .match_indices(' ')
        .map(|(at, _)| (&line[..=at], &line[at..]));
    is_in(line)
        || halves.any(|(start, end)| {
            (replaced.contains(&format!("{start}\n")) && is_in(end) && start != " ")
                || (replaced.contains(&format!("\n{end}")) || replaced.starts_with(end))
                    && is_in(start)
                    && end != " "
        })
}
