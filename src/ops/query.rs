//! `hcl query`

use hcl_base::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::changelog::{Log, Row};
use crate::query::{self, Progress, Search, Sought};
use crate::request::filters::Filters;
use crate::view::EntryView;
use crate::workspace::Workspace;

/// How many matches a search shows, unless it is given a limit.
pub const BEST: usize = 20;

#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// Words to search for; "quoted words" are a phrase. The best match is listed first
    #[arg(value_name = "TEXT")]
    #[serde(deserialize_with = "one_text")]
    #[schemars(with = "String")]
    pub text: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub filters: Filters,
    /// Show at most N; 0 shows all [default: all, or 20 with TEXT]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
}

/// The shell splits a text into words, and MCP sends it whole.
fn one_text<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(vec![String::deserialize(from)?])
}

#[derive(Serialize)]
pub struct Response {
    pub total: usize,
    pub entries: Vec<EntryView>,
}

/// The entries that a request finds, before anything is said of them.
pub struct Matches<'a> {
    pub total: usize,
    /// As many as the limit allows.
    pub rows: Vec<&'a Row>,
    /// Unreadable entries, and how a search was widened.
    pub notes: Vec<String>,
    /// `None` without a search.
    sought: Option<Sought>,
}

pub fn find<'a>(
    workspace: &Workspace,
    log: &'a Log,
    request: Request,
    progress: Progress,
) -> Result<Matches<'a>> {
    let selection = request.filters.selection(&workspace.world);
    let mut rows = selection.resolve(workspace, log)?.select(log);
    let mut notes = workspace.skipped_entries(log);
    let mut sought = None;
    let typed = request.text.join(" ");
    if !typed.trim().is_empty() {
        let search = Search {
            tree: &workspace.tree,
            layout: &workspace.layout,
            log,
            cache: &workspace.cache(),
            progress,
        };
        let found = search.run(&typed, rows)?;
        notes.extend(found.note);
        rows = found.entries;
        sought = Some(found.sought);
    }
    let total = rows.len();
    match request.limit {
        Some(0) => {}
        Some(limit) => rows.truncate(limit),
        None if sought.is_some() => rows.truncate(BEST),
        None => {}
    }
    Ok(Matches {
        total,
        rows,
        notes,
        sought,
    })
}

impl Matches<'_> {
    pub fn describe(&self, workspace: &Workspace, log: &Log) -> Result<Response> {
        let mut entries = Vec::new();
        for row in &self.rows {
            let mut view = EntryView::new(log.head(row), log, &workspace.layout);
            if let Some(sought) = &self.sought {
                let entry = workspace.entry(&view.id)?;
                view = view.with("snippet", query::excerpt(&entry, sought));
            }
            entries.push(view);
        }
        Ok(Response {
            total: self.total,
            entries,
        })
    }
}
