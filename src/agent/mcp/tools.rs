//! The MCP tools: the commands' own requests in, and their own JSON out.

use hcl_base::error::{Error, Result};
use hcl_base::text::vocabulary;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{Arguments, read};
use super::reply::{self, MOST_ITEMS, with_notes};
use super::schema;
use crate::changelog::Log;
use crate::ops::{check, guide, query, review, show};
use crate::request::input::Reach;
use crate::workspace::{Workspace, World, deleted};
use crate::{audit, filing, view};

vocabulary! {
    Tool, "tool", {
        Query = "query",
        Show = "show",
        Guide = "guide",
        New = "new",
        Amend = "amend",
        Check = "check",
        Review = "review",
        Audit = "audit",
    }
}

impl Tool {
    pub fn writes(self) -> bool {
        matches!(self, Self::New | Self::Amend)
    }

    /// The method holds before there is a log, and `check` must fail a log that was deleted.
    fn needs_log(self) -> bool {
        !matches!(self, Self::Guide | Self::Check)
    }

    pub fn schema(self) -> Map<String, Value> {
        match self {
            Self::Query => query_schema(),
            Self::Show => schema::of::<show::Request>(),
            Self::Guide => schema::of::<guide::Request>(),
            Self::New => schema::of::<filing::Request>(),
            Self::Amend => schema::of::<Amendment>(),
            Self::Review => schema::of::<review::Request>(),
            Self::Audit => schema::of::<audit::Request>(),
            Self::Check => schema::of::<check::Request>(),
        }
    }

    /// The error is a result too: one that tells the agent what to mend.
    pub fn call(self, world: Result<World>, arguments: Arguments) -> Result<Value, Value> {
        let workspace = world.and_then(|world| Workspace::nearest(&world));
        let outcome = match workspace {
            Ok(workspace) => self
                .run(&workspace, arguments.clone())
                .map_err(|error| self.refusal(&workspace, arguments, &error)),
            Err(error) => Err(reply::failure(&error)),
        };
        outcome.map(reply::finished).map_err(reply::finished)
    }

    fn refusal(self, workspace: &Workspace, arguments: Arguments, error: &Error) -> Value {
        let refusal = reply::refusal(error, &workspace.layout);
        if self == Self::New
            && let Some(retry) = with_all_parts(workspace, arguments, error)
        {
            return reply::with_retry(refusal, retry.into());
        }
        refusal
    }

    fn run(self, workspace: &Workspace, arguments: Arguments) -> Result<Value> {
        if self.needs_log() && !workspace.has_log() {
            return Err(workspace.no_log());
        }
        match self {
            Self::Query => query(workspace, read(arguments)?),
            Self::Show => show(workspace, read(arguments)?),
            Self::Guide => guide(workspace, read(arguments)?),
            Self::New => new(workspace, read(arguments)?),
            Self::Amend => amend(workspace, read(arguments)?),
            Self::Review => Ok(json!({"markdown": review::run(workspace, read(arguments)?)?})),
            Self::Audit => {
                Ok(audit::run(workspace, &read(arguments)?, Reach::Repository)?.json(workspace))
            }
            Self::Check => check(workspace, read(arguments)?),
        }
    }
}

/// The flag can ask for all entries, and the tool cannot.
fn query_schema() -> Map<String, Value> {
    let mut schema = schema::of::<query::Request>();
    schema["properties"]["limit"] = json!({
        "description": "Show at most this many",
        "type": "integer",
        "minimum": 1,
        "maximum": MOST_ITEMS,
        "default": query::BEST,
    });
    schema
}

fn query(workspace: &Workspace, mut request: query::Request) -> Result<Value> {
    request.limit = match request.limit {
        None | Some(0) => Some(query::BEST),
        Some(limit) => Some(limit.min(MOST_ITEMS)),
    };
    let log = workspace.log()?;
    let found = query::find(workspace, &log, request, &|_, _| {})?;
    let result = json!(found.describe(workspace, &log)?);
    let mut notes = found.notes;
    let more = found.total - found.rows.len();
    if more > 0 {
        notes.push(format!(
            "{more} more match; narrow the filters, or page with `until`"
        ));
    }
    Ok(with_notes(result, notes))
}

fn show(workspace: &Workspace, request: show::Request) -> Result<Value> {
    Ok(json!(show::run(workspace, &request)?.view))
}

fn guide(workspace: &Workspace, request: guide::Request) -> Result<Value> {
    Ok(json!(guide::run(workspace, &workspace.log()?, request)?))
}

fn check(workspace: &Workspace, request: check::Request) -> Result<Value> {
    let nearest = Workspace::nearest(&workspace.world)?;
    let workspace = deleted::find(nearest, request.base.as_deref())?;
    let found = check::run(&workspace, &request)?.diagnostics;
    let mut result = view::diagnostics(&found, &workspace.layout);
    result["ok"] = json!(!found.iter().any(|found| found.is_error()));
    Ok(result)
}

fn new(workspace: &Workspace, request: filing::Request) -> Result<Value> {
    let log = workspace.log()?;
    let unfiled = start(workspace, &log, &request)?;
    // The agent still has its arguments, so after a refusal a draft would only be litter.
    Ok(describe(filing::file(workspace, log, &unfiled)?))
}

fn start(workspace: &Workspace, log: &Log, request: &filing::Request) -> Result<filing::Unfiled> {
    let inputs = request.read(workspace, Reach::Repository)?;
    filing::start(workspace, log, request, inputs)
}

/// The arguments of a refused `new`, with just the change's components. `None` if it had those.
fn with_all_parts(workspace: &Workspace, mut given: Arguments, error: &Error) -> Option<Arguments> {
    let request = read(given.clone()).ok()?;
    let unfiled = start(workspace, &workspace.log().ok()?, &request).ok()?;
    let retry = filing::parts::Retry::after(workspace, &unfiled, error);
    if !retry.is_split && retry.refused.is_empty() {
        return None;
    }
    let mut parts = Map::new();
    for (component, words) in retry.parts {
        parts.insert(component.to_string(), words.into());
    }
    given.remove("parts");
    given.remove("part");
    if !parts.is_empty() {
        given.insert("part".to_owned(), parts.into());
    }
    Some(given)
}

#[derive(Deserialize, JsonSchema)]
struct Amendment {
    /// An entry's id, or any ending that only one id has
    id: String,
    #[serde(flatten)]
    given: filing::Given,
}

fn amend(workspace: &Workspace, request: Amendment) -> Result<Value> {
    let inputs = request.given.read(workspace, Reach::Repository)?;
    let filed = filing::amend(workspace, &request.id, &request.given, inputs)?;
    Ok(describe(filed))
}

fn describe(filed: filing::Filed) -> Value {
    let mut notes = Vec::new();
    for entry in std::iter::once(&filed).chain(&filed.parts) {
        notes.extend_from_slice(&entry.notes);
        for found in &entry.warnings {
            notes.push(format!("{}: {}; {}", found.rule, found.message, found.hint));
        }
    }
    for path in &filed.unlogged {
        notes.push(format!(
            "{path} still needs an entry of its own; if it is a part of this change, give part_of"
        ));
    }
    for old in &filed.rewritten {
        notes.push(format!(
            "this rewrites text that {} quotes: {}",
            old.id, old.title
        ));
    }
    for old in &filed.earlier {
        notes.push(format!(
            "this phenotype was logged before: {} ({}), {}",
            old.id, old.status, old.title
        ));
    }
    with_notes(filed.json(), notes)
}
