//! `hcl query`

use serde::Serialize;

use super::Workspace;
use super::view::EntryView;
use crate::changelog::Log;
use crate::entry::Head;
use crate::error::Result;
use crate::query::{self, FileMatcher, Filter, Progress, Search};
use crate::text;

const BEST: usize = 20;

#[derive(Default)]
pub struct Request {
    pub text: Option<String>,
    pub selection: Selection,
    /// 0 is no limit.
    pub limit: Option<usize>,
}

/// A filter whose files are still as the user typed them.
#[derive(Default)]
pub struct Selection {
    pub filter: Filter,
    pub files: Vec<String>,
}

#[derive(Serialize)]
pub struct Response {
    pub total: usize,
    pub entries: Vec<EntryView>,
    /// Unreadable entries, and how a search was widened.
    #[serde(skip)]
    pub notes: Vec<String>,
}

pub fn run(workspace: &Workspace, log: &Log, request: Request, progress: Progress) -> Result<Response> {
    let filter = request.selection.resolve(workspace, log)?;
    let view = |head: &Head| EntryView::new(head, log, &workspace.layout);
    let limit = |default| request.limit.or(default).filter(|limit| *limit > 0).unwrap_or(usize::MAX);
    let mut notes = unreadable(workspace, log);
    let Some(text) = request.text.filter(|text| !text.trim().is_empty()) else {
        let found: Vec<_> = log.entries().rev().filter(|head| filter.admits(log, head)).collect();
        return Ok(Response {
            total: found.len(),
            entries: found.into_iter().take(limit(None)).map(view).collect(),
            notes,
        });
    };
    let search = Search { tree: &workspace.tree, layout: &workspace.layout, log, cache: &workspace.cache(), progress };
    let found = search.run(&text, |head| filter.admits(log, head))?;
    let entries = found.entries.iter().take(limit(Some(BEST)));
    let entries =
        entries.map(|head| Ok(view(head).with("snippet", query::excerpt(&workspace.entry(&head.id)?, &found.text))));
    notes.extend(found.note.clone());
    Ok(Response { total: found.entries.len(), entries: entries.collect::<Result<_>>()?, notes })
}

impl Selection {
    pub fn resolve(self, workspace: &Workspace, log: &Log) -> Result<Filter> {
        for component in self.filter.components.iter().flatten() {
            if !log.entries().any(|head| head.fields.component.as_ref() == Some(component)) {
                let names = workspace.mapping()?.names();
                if !names.contains(&component.as_str()) {
                    return Err(text::unknown("component", component.as_str(), &names));
                }
            }
        }
        let renames = if self.files.is_empty() { Default::default() } else { super::renames::of(workspace, log)? };
        Ok(Filter { renames, files: self.files.iter().map(|typed| matcher(workspace, typed)).collect(), ..self.filter })
    }
}

pub fn matcher(workspace: &Workspace, typed: &str) -> FileMatcher {
    let from_here = workspace.locate(typed).map(|path| workspace.layout.stored(&path));
    let is_name = !typed.trim_end_matches('/').contains('/') && !matches!(typed, "." | "..");
    FileMatcher::new(from_here.into_iter().chain([workspace.stored(typed)]).collect(), is_name.then_some(typed))
}

pub fn unreadable(workspace: &Workspace, log: &Log) -> Vec<String> {
    let path = |name| workspace.relative(&workspace.layout.entries().child(name));
    log.unreadable().map(|(name, problem)| format!("skipped {}", problem.clone().into_error(path(name)))).collect()
}
