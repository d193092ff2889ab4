//! The MCP tools: arguments in, the commands' own JSON out. Every file is read through the work tree, so no argument
//! reaches outside the repository.

use std::str::FromStr;

use serde_json::{Map, Value, json};

use crate::entry::{Section, is_null};
use crate::error::{Error, Result};
use crate::json::Loose;
use crate::ops::new::{Cited, Job};
use crate::ops::query::Selection;
use crate::ops::trace::Source;
use crate::ops::{Workspace, World, check, guide, new, query, show, view};
use crate::query::Filter;
use crate::text;
use crate::tree::{Limit, Tree};

const MOST_ITEMS: usize = 50;
const LONGEST_TEXT: usize = 6000;

/// The error is a result too: one that tells the agent what to mend.
pub fn call(
    world: Result<World>,
    tool: &str,
    arguments: Map<String, Value>,
    known: &[&str],
) -> Result<Value, Value> {
    let refusal = |error: Error, workspace: Option<&Workspace>| {
        let mut refusal = json!({"error": error.message, "hint": error.hint});
        if let Some(workspace) = workspace.filter(|_| !error.broken.is_empty()) {
            refusal["hint"] = json!(
                "mend each error, and call again with all arguments; a hint's --smoking-gun is the argument smoking_gun"
            );
            refusal["diagnostics"] =
                view::diagnostics(&error.broken, &workspace.layout)["diagnostics"].take();
        }
        bounded(refusal)
    };
    let workspace = &world
        .and_then(|world| Workspace::nearest(&world))
        .map_err(|error| refusal(error, None))?;
    let outcome = Arguments::new(arguments, known).and_then(|arguments| match tool {
        "guide" => guide(workspace, &arguments),
        "check" => check(workspace, &arguments),
        _ if !workspace.has_log() => Err(workspace.no_log()),
        "query" => query(workspace, &arguments),
        "show" => Ok(json!(
            show::run(workspace, &arguments.text("id").unwrap_or_default())?.view
        )),
        _ => new(workspace, &arguments),
    });
    outcome
        .map(bounded)
        .map_err(|error| refusal(error, Some(workspace)))
}

fn query(workspace: &Workspace, arguments: &Arguments) -> Result<Value> {
    let filter = Filter {
        phenotypes: arguments
            .names("phenotype")
            .iter()
            .map(|word| nullable(word))
            .collect::<Result<_>>()?,
        components: arguments
            .names("component")
            .iter()
            .map(|word| nullable(word))
            .collect::<Result<_>>()?,
        kinds: arguments.words("kind")?,
        statuses: arguments.words("status")?,
        layers: arguments.words("layer")?,
        traces: arguments.list("trace"),
        since: arguments.date("since")?,
        until: arguments.date("until")?,
        current: arguments.is_set("current"),
        ..Filter::default()
    };
    let limit = arguments.0["limit"]
        .count()
        .filter(|limit| *limit > 0)
        .map_or(20, |limit| (limit as usize).min(MOST_ITEMS));
    let request = query::Request {
        text: arguments.text("text"),
        selection: Selection {
            filter,
            files: arguments.list("file"),
        },
        limit: Some(limit),
    };
    let log = workspace.log()?;
    let mut found = query::find(workspace, &log, request, &|_, _| {})?;
    let more = found.total - found.rows.len();
    found.notes.extend(
        (more > 0).then(|| format!("{more} more match; narrow the filters, or page with `until`")),
    );
    Ok(with_notes(
        json!(found.describe(workspace, &log)?),
        found.notes,
    ))
}

fn guide(workspace: &Workspace, arguments: &Arguments) -> Result<Value> {
    let request = guide::Request {
        paths: arguments.list("paths"),
        component: arguments.word("component")?,
        phenotype: arguments.word("phenotype")?,
    };
    Ok(json!(guide::run(workspace, &workspace.log()?, request)?))
}

fn check(workspace: &Workspace, arguments: &Arguments) -> Result<Value> {
    let request = check::Request {
        staged: arguments.is_set("staged"),
        base: arguments.text("base"),
    };
    let workspace = check::find(
        Workspace::nearest(&workspace.world)?,
        request.base.as_deref(),
    )?;
    let found = check::run(&workspace, &request)?.diagnostics;
    let mut result = view::diagnostics(&found, &workspace.layout);
    result["ok"] = json!(!found.iter().any(|found| found.is_error()));
    Ok(result)
}

fn new(workspace: &Workspace, arguments: &Arguments) -> Result<Value> {
    let read = |name: &str| {
        let outside = || {
            Error::new(format!("{name} is no file inside the repository"))
                .hint("copy it there, or use the `hcl` command")
        };
        let path = workspace.locate(name).ok_or_else(outside)?;
        workspace
            .tree
            .read(&path, Limit::EVIDENCE)?
            .map(|bytes| Source {
                name: name.to_owned(),
                bytes,
            })
            .ok_or_else(outside)
    };
    let cite = |name: String| match workspace.locate(&name) {
        Some(path)
            if name.contains("://")
                || !workspace.tree.exists(&path)
                || path.strip(&workspace.layout.traces()).is_some() =>
        {
            Ok(Cited::Name(name))
        }
        _ => read(&name).map(Cited::File),
    };
    let evals = match (arguments.text("eval_before"), arguments.text("eval_after")) {
        (Some(before), Some(after)) => Some((read(&before)?, read(&after)?)),
        (None, None) => None,
        _ => {
            return Err(Error::new("one eval file has nothing to be compared with")
                .hint("give both eval_before and eval_after"));
        }
    };
    let related = arguments.0["related"].as_object().into_iter().flatten();
    let request = new::Request {
        title: arguments.text("title"),
        sections: Section::ALL
            .into_iter()
            .map(|section| {
                (
                    section,
                    arguments.list(&section.flag()[2..].replace('-', "_")),
                )
            })
            .collect(),
        kind: arguments.word("kind")?,
        status: arguments.word("status")?,
        component: arguments.word("component")?,
        phenotype: arguments
            .text("phenotype")
            .as_deref()
            .map(nullable)
            .transpose()?,
        layer: arguments.word("layer")?,
        files: arguments.list("file"),
        related: related
            .map(|(path, why)| (path.clone(), why.text()))
            .collect(),
        traces: arguments
            .list("trace")
            .into_iter()
            .map(cite)
            .collect::<Result<_>>()?,
        turns: arguments.word("turns")?,
        evals,
        supersedes: arguments.names("supersedes"),
        commit: arguments.text("commit"),
        date: arguments.date("date")?,
        corrects: arguments.text("corrects"),
        verifies: arguments.text("verifies"),
        dry_run: arguments.is_set("dry_run"),
        ..new::Request::default()
    };
    let mut job = Job::start(workspace, request)?;
    // The agent still has its arguments, so a draft would only be litter.
    let filed = job.file_without_draft()?;
    let warnings = filed
        .warnings
        .iter()
        .map(|found| format!("{}: {}; {}", found.rule, found.message, found.hint));
    let unlogged = filed
        .unlogged
        .iter()
        .map(|path| format!("{path} still needs an entry of its own"));
    let earlier = filed.earlier.iter().map(|old| {
        format!(
            "this phenotype was logged before: {} ({}), {}",
            old.view.id, old.view.status, old.view.title
        )
    });
    Ok(with_notes(
        json!(filed.view),
        job.notes
            .iter()
            .cloned()
            .chain(warnings)
            .chain(unlogged)
            .chain(earlier)
            .collect(),
    ))
}

fn with_notes(mut result: Value, notes: Vec<String>) -> Value {
    if !notes.is_empty() {
        result["notes"] = json!(notes);
    }
    result
}

/// Cuts long texts and lists, and says so.
fn bounded(mut result: Value) -> Value {
    fn cut(value: &mut Value, left_out: &mut usize) {
        match value {
            Value::String(text) if text.len() > LONGEST_TEXT => {
                let rest = text.split_off(text.floor_char_boundary(LONGEST_TEXT));
                text.push_str(&format!(" […{} more characters]", rest.chars().count()));
            }
            Value::Array(items) => {
                *left_out += items.drain(MOST_ITEMS.min(items.len())..).count();
                items.iter_mut().for_each(|item| cut(item, left_out));
            }
            Value::Object(fields) => fields.values_mut().for_each(|field| cut(field, left_out)),
            _ => {}
        }
    }
    let mut left_out = 0;
    cut(&mut result, &mut left_out);
    if left_out > 0 {
        result["truncated"] = json!(format!(
            "{left_out} more items are left out of its lists; the `hcl` command prints them all"
        ));
    }
    result
}

fn nullable<T: FromStr<Err = Error>>(word: &str) -> Result<Option<T>> {
    (!is_null(word)).then(|| word.parse()).transpose()
}

/// Models send one value for a list, and a plural for a singular. Both are clear enough.
struct Arguments(Value);

impl Arguments {
    fn new(given: Map<String, Value>, known: &[&str]) -> Result<Self> {
        let named = given.into_iter().map(|(name, value)| {
            let singular = if name == "hypotheses" {
                "hypothesis"
            } else {
                name.trim_end_matches('s')
            };
            let known_as = [name.as_str(), singular]
                .into_iter()
                .find(|name| known.contains(name));
            Ok((
                known_as
                    .ok_or_else(|| text::unknown("argument", &name, known))?
                    .to_owned(),
                value,
            ))
        });
        named
            .collect::<Result<_>>()
            .map(|named| Self(Value::Object(named)))
    }

    fn text(&self, name: &str) -> Option<String> {
        self.list(name)
            .into_iter()
            .reduce(|all, more| format!("{all}, {more}"))
    }

    fn list(&self, name: &str) -> Vec<String> {
        let items = self.0[name]
            .as_array()
            .map_or(std::slice::from_ref(&self.0[name]), Vec::as_slice);
        items
            .iter()
            .map(Loose::text)
            .filter(|text| !text.is_empty())
            .collect()
    }

    /// As on the command line, names may come as one comma list.
    fn names(&self, name: &str) -> Vec<String> {
        self.list(name)
            .iter()
            .flat_map(|list| list.split(','))
            .map(str::to_owned)
            .collect()
    }

    fn is_set(&self, name: &str) -> bool {
        self.text(name).is_some_and(|value| value == "true")
    }

    fn word<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        self.text(name).map_or(Ok(None), |word| nullable(&word))
    }

    fn words<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Vec<T>> {
        self.names(name).iter().map(|word| word.parse()).collect()
    }

    fn date(&self, name: &str) -> Result<Option<chrono::NaiveDate>> {
        self.text(name)
            .as_deref()
            .map(crate::date::parse)
            .transpose()
    }
}
