//! `hcl query`

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::values::{self, Nullable, word, word_or_none};
use super::view::EntryView;
use super::{Workspace, World};
use crate::changelog::{Log, Row};
use crate::entry::{Component, Kind, Phenotype, Status};
use crate::error::Result;
use crate::method::Layer;
use crate::query::{self, FileMatcher, Filter, Progress, Search};
use crate::text;

/// How many matches a search shows, unless it is given a limit.
pub const BEST: usize = 20;

#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// Words to search for, best match first; "quoted words" are a phrase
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

#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Filters {
    /// What the agent did wrong
    #[arg(long, value_delimiter = ',', value_parser = word_or_none::<Phenotype>(Phenotype::NAMES))]
    phenotype: Vec<Nullable<Phenotype>>,
    /// Where the fix lives, such as system-prompt or hooks; or none
    #[arg(long, value_delimiter = ',')]
    #[serde(deserialize_with = "values::comma_lists")]
    component: Vec<Nullable<Component>>,
    /// The kind of entry
    #[arg(long, value_delimiter = ',', value_parser = word::<Kind>(Kind::NAMES))]
    kind: Vec<Kind>,
    /// The status as shown: an entry with a successor is superseded
    #[arg(long, value_delimiter = ',', value_parser = word::<Status>(Status::NAMES))]
    status: Vec<Status>,
    /// The rung of the ladder
    #[arg(long, value_delimiter = ',', value_parser = word::<Layer>(Layer::NAMES))]
    layer: Vec<Layer>,
    /// A path, a file's name, a folder or a glob
    #[arg(long, alias = "files", value_name = "PATH")]
    file: Vec<String>,
    /// A trace that the entry cites
    #[arg(long, value_delimiter = ',', value_name = "NAME")]
    trace: Vec<String>,
    /// On or after this day
    #[arg(long, value_name = "DATE", value_parser = crate::date::parse)]
    #[serde(deserialize_with = "values::day")]
    #[schemars(with = "Option<String>")]
    since: Option<NaiveDate>,
    /// On or before this day
    #[arg(long, value_name = "DATE", value_parser = crate::date::parse)]
    #[serde(deserialize_with = "values::day")]
    #[schemars(with = "Option<String>")]
    until: Option<NaiveDate>,
    /// Only entries without a successor
    #[arg(long)]
    current: bool,
}

impl Filters {
    pub fn selection(self, world: &World) -> Selection {
        let filter = Filter {
            phenotypes: self.phenotype.into_iter().map(|value| value.0).collect(),
            components: self.component.into_iter().map(|value| value.0).collect(),
            kinds: self.kind,
            statuses: self.status,
            layers: self.layer,
            traces: self.trace,
            since: self.since,
            until: self.until,
            current: self.current,
            ..Filter::default()
        };
        Selection {
            filter,
            files: values::paths(world, &self.file),
        }
    }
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
    let selection = request.filters.selection(&workspace.world);
    let mut rows = selection.resolve(workspace, log)?.select(log);
    let mut notes = unreadable(workspace, log);
    let mut text = Some(request.text.join(" ")).filter(|text| !text.trim().is_empty());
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
