//! `hcl prompt drift`: logged text that has changed since, with no entry.

use std::collections::HashMap;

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
    let configured =
        prompt::configured(workspace)?.into_iter().map(|(_, source)| prompt::read(&workspace.tree, &source));
    let prompts = if only.is_empty() { configured.collect::<Result<_>>()? } else { only.to_vec() };
    let rendered = flatten(&prompts.iter().map(Prompt::text).collect::<Vec<_>>().join("\n"));
    let renames = renames::of(workspace, &log)?;
    let mut files: HashMap<String, Option<String>> = HashMap::new();
    let (mut replaced, mut entries, mut compared) = (String::new(), Vec::new(), 0);
    for head in log.entries().rev().filter(|head| head.status != Status::Proposed) {
        let entry = workspace.entry(&head.id)?;
        let change = entry.body.get(Section::Change).unwrap_or_default();
        let (after, before): (Vec<_>, Vec<_>) =
            snippet::read(change).into_iter().partition(|snippet| snippet.side == Side::After);
        let is_current = head.is_shipped_change()
            && log.successor(head).is_none()
            && head.fields.component.as_ref().is_some_and(Component::is_prompt_text);
        let (mut missing, mut looked) = (Vec::new(), false);
        for snippet in after.iter().filter(|_| is_current) {
            let names: Vec<_> = places(&entry, snippet)
                .flat_map(|name| renames.get(name).cloned().unwrap_or(vec![name.to_owned()]))
                .collect();
            let is_part = names
                .iter()
                .filter_map(|name| layout.resolve(name))
                .any(|path| prompts.iter().any(|prompt| prompt.files().contains(&path)));
            // Text that was taken from a rendered prompt must be in one. Its file may be there and no longer included.
            let mut haystacks = Vec::from_iter(
                (is_part || (!prompts.is_empty() && snippet::has_size(change))).then_some(rendered.as_str()),
            );
            if !snippet::has_size(change) || prompts.is_empty() {
                for name in &names {
                    files.entry(name.clone()).or_insert_with(|| content(workspace, name));
                }
                haystacks.extend(names.iter().filter_map(|name| files[name].as_deref()));
            }
            if haystacks.is_empty() || !(only.is_empty() || is_part) {
                continue;
            }
            looked = true;
            let lines = snippet.text.lines().filter(|line| line.contains(char::is_alphanumeric));
            missing
                .extend(lines.filter(|line| !is_explained(&flatten(line), &haystacks, &replaced)).map(str::to_owned));
        }
        compared += usize::from(looked);
        entries.extend((!missing.is_empty()).then(|| EntryView::new(head, &log, layout).with("missing", missing)));
        replaced.extend(before.iter().map(|snippet| flatten(&snippet.text) + "\n"));
    }
    Ok(Response { total: entries.len(), entries, compared })
}

/// The file that a snippet's caption names, or else all of its entry's.
fn places<'a>(entry: &'a Entry, snippet: &'a Snippet) -> impl Iterator<Item = &'a str> {
    let named = snippet.place.as_deref();
    named.into_iter().chain(entry.head.fields.files().filter(move |_| named.is_none()))
}

/// Empty for a file that was deleted, and `None` for a prompt that git never held.
fn content(workspace: &Workspace, stored: &str) -> Option<String> {
    let path = workspace.layout.resolve(stored)?;
    let was_there = || {
        workspace
            .repo()
            .ok()
            .and_then(|repo| repo.log(None, repo.head().ok()??, &path).ok())
            .is_some_and(|commits| !commits.is_empty())
    };
    workspace.tree.text(&path, Limit::TEXT).ok()?.map(|text| flatten(&text)).or_else(|| was_there().then(String::new))
}

/// Words with one space around each, so that wrapping does not matter and a match ends where a word does.
fn flatten(text: &str) -> String {
    let unwrapped = text::regex!(r"(?m)^[ \t]*>").replace_all(text, "");
    let spaced = text::regex!(r"([\u{3000}-\u{9fff}\u{ff00}-\u{ffef}])").replace_all(&unwrapped, " $1 ");
    format!(" {} ", text::one_line(&secret::mask(&spaced).0))
}

/// It is still there, or a later entry quotes it as what it replaced. After re-wrapping, that may be only a part of it.
fn is_explained(line: &str, haystacks: &[&str], replaced: &str) -> bool {
    let is_in = |part: &str| replaced.contains(part) || haystacks.iter().any(|text| text.contains(part));
    let mut halves = line.match_indices(' ').map(|(at, _)| (&line[..=at], &line[at..]));
    is_in(line)
        || halves.any(|(start, end)| {
            (replaced.contains(&format!("{start}\n")) && is_in(end) && start != " ")
                || (replaced.contains(&format!("\n{end}")) || replaced.starts_with(end)) && is_in(start) && end != " "
        })
}
