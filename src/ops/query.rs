//! `hcl query`

use serde::Serialize;

use super::Workspace;
use super::view::EntryView;
use crate::changelog::{Log, Row};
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
}

/// The entries that a request finds, before anything is said of them.
pub struct Found<'a> {
    pub total: usize,
    /// As many as the limit allows.
    pub rows: Vec<&'a Row>,
    /// Unreadable entries, and how a search was widened.
    pub notes: Vec<String>,
    /// The text that found them.
    text: Option<String>,
}

pub fn find<'a>(
    workspace: &Workspace,
    log: &'a Log,
    request: Request,
    progress: Progress,
) -> Result<Found<'a>> {
    let (mut rows, mut notes) = (
        request.selection.resolve(workspace, log)?.select(log),
        unreadable(workspace, log),
    );
    let mut text = request.text.filter(|text| !text.trim().is_empty());
    if let Some(typed) = &text {
        let found = Search {
            tree: &workspace.tree,
            layout: &workspace.layout,
            log,
            cache: &workspace.cache(),
            progress,
        }
        .run(typed, rows)?;
        notes.extend(found.note);
        (rows, text) = (found.entries, Some(found.text));
    }
    let total = rows.len();
    rows.truncate(
        request
            .limit
            .or(text.as_ref().map(|_| BEST))
            .filter(|limit| *limit > 0)
            .unwrap_or(total),
    );
    Ok(Found {
        total,
        rows,
        notes,
        text,
    })
}

impl Found<'_> {
    pub fn describe(&self, workspace: &Workspace, log: &Log) -> Result<Response> {
        let view = |row: &&Row| {
            let view = EntryView::new(log.head(row), log, &workspace.layout);
            let Some(text) = &self.text else {
                return Ok(view);
            };
            workspace
                .entry(&view.id)
                .map(|entry| view.with("snippet", query::excerpt(&entry, text)))
        };
        Ok(Response {
            total: self.total,
            entries: self.rows.iter().map(view).collect::<Result<_>>()?,
        })
    }
}

impl Selection {
    pub fn resolve(self, workspace: &Workspace, log: &Log) -> Result<Filter> {
        for component in self.filter.components.iter().flatten() {
            if !log
                .entries()
                .any(|head| head.fields.component.as_ref() == Some(component))
            {
                let names = workspace.mapping()?.names();
                if !names.contains(&component.as_str()) {
                    return Err(text::unknown("component", component.as_str(), &names));
                }
            }
        }
        let renames = if self.files.is_empty() {
            Default::default()
        } else {
            super::renames::of(workspace, log)?
        };
        Ok(Filter {
            renames,
            files: self
                .files
                .iter()
                .map(|typed| matcher(workspace, typed))
                .collect(),
            ..self.filter
        })
    }
}

pub fn matcher(workspace: &Workspace, typed: &str) -> FileMatcher {
    let from_here = workspace
        .locate(typed)
        .map(|path| workspace.layout.stored(&path));
    let is_name = !typed.trim_end_matches('/').contains('/') && !matches!(typed, "." | "..");
    FileMatcher::new(
        from_here
            .into_iter()
            .chain([workspace.stored(typed)])
            .collect(),
        is_name.then_some(typed),
    )
}

pub fn unreadable(workspace: &Workspace, log: &Log) -> Vec<String> {
    let path = |name| workspace.relative(&workspace.layout.entries().child(name));
    log.unreadable()
        .map(|(name, problem)| format!("skipped {}", problem.clone().into_error(path(name))))
        .collect()
}
