//! `hcl audit`: looks at each current entry's claim again.

mod cases;
pub mod dead_paths;
mod fall;
mod traces;
mod upkeep;

use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::error::Result;
use hcl_base::text::count;
use hcl_evidence::eval::Results;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::changelog::Log;
use crate::changelog::claims::Claim;
use crate::entry::{EntryId, Head};
use crate::evidence::effect::FixEffect;
use crate::evidence::eval;
use crate::request::input::Reach;
use crate::view;
use crate::workspace::Workspace;

#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// Recent eval results: files, or folders of runs
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub results: Vec<String>,
    /// For flaky pinned tests: one is an error only if it fails by more than chance
    #[arg(long, requires = "results")]
    pub confirmed: bool,
    /// Conversations from before and after the fixes: files, or folders of them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub traces: Vec<String>,
    /// The model that the agent runs on now [default: from the results, else the newest entry's]
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub options: eval::Options,
}

#[derive(Default)]
pub struct Response {
    /// Errors first, then oldest entry first. A dead path belongs to no entry.
    pub findings: Vec<(Option<EntryId>, Diagnostic)>,
    /// Of each fix with a recorded failure, given dated conversations.
    pub effects: Vec<FixEffect>,
    pub checked: Vec<String>,
    pub not_checked: Vec<String>,
    pub notes: Vec<String>,
}

struct Audit<'a> {
    workspace: &'a Workspace,
    log: &'a Log,
    response: Response,
}

pub fn run(workspace: &Workspace, request: &Request, reach: Reach) -> Result<Response> {
    let log = workspace.log()?;
    let claims = log.claims();
    let mut audit = Audit {
        workspace,
        log: &log,
        response: Response::default(),
    };
    audit
        .response
        .checked
        .push(count(claims.len(), "current entry"));
    let unreadable = log.unreadable().count();
    audit.skipped(unreadable, "unreadable entry", "");
    let shipped: Vec<_> = claims
        .iter()
        .filter(|claim| claim.head.is_shipped_change())
        .collect();
    let sides = request
        .results
        .iter()
        .map(|name| reach.runs(workspace, name));
    let sides = sides.collect::<Result<Vec<_>>>()?;
    let results = if sides.is_empty() {
        None
    } else {
        let notes = &mut audit.response.notes;
        Some(eval::ResultReader::new(audit.workspace, &request.options)?.results(&sides, notes)?)
    };
    audit.cases(&shipped, results.as_ref(), request.confirmed)?;
    for path in &request.traces {
        reach.admit(workspace, path)?;
    }
    audit.failures(&shipped, &request.traces)?;
    audit.pins(&shipped)?;
    audit.drift()?;
    audit.paths()?;
    let model = request.model.clone().or(results.and_then(only_model));
    audit.models(&shipped, model)?;
    audit.loose_ends(&claims)?;
    let mut response = audit.response;
    response
        .findings
        .sort_by(|a, b| (a.1.severity, &a.0).cmp(&(b.1.severity, &b.0)));
    Ok(response)
}

/// The model that the results ran on, unless they name none or several.
fn only_model(results: Results) -> Option<String> {
    let [model] = <[String; 1]>::try_from(results.models).ok()?;
    Some(model)
}

impl Audit<'_> {
    fn finding(&self, rule: &Rule, head: &Head, what: &str) -> Diagnostic {
        let message = subject(head) + what;
        rule.at(self.workspace.layout.entry(&head.id), 1, message)
    }

    /// Adds a finding at its rule's level, or as a warning where it is not proven.
    fn report(&mut self, head: &Head, found: Diagnostic, is_proven: bool) -> Result<()> {
        for mut found in self.workspace.levels()?.apply(vec![found]) {
            if !is_proven {
                found.severity = Severity::Warning;
            }
            self.response.findings.push((Some(head.id.clone()), found));
        }
        Ok(())
    }

    fn looked_at(&mut self, number: usize, noun: &str) {
        if number > 0 {
            self.response.checked.push(count(number, noun));
        }
    }

    fn skipped(&mut self, number: usize, noun: &str, why: &str) {
        if number > 0 {
            self.response.not_checked.push(count(number, noun) + why);
        }
    }
}

/// How the message of a finding starts.
pub fn subject(head: &Head) -> String {
    format!("{}, \"{}\": ", head.id, head.title)
}

fn verify(claim: &Claim, flags: &str) -> String {
    format!("`hcl new --verifies {}{flags}`", claim.head.id)
}

impl Response {
    pub fn summary(&self) -> String {
        let mut summary = format!("checked {}", self.checked.join(", "));
        if !self.not_checked.is_empty() {
            summary += &format!("; could not check {}", self.not_checked.join(", "));
        }
        summary
    }

    /// In the shape of `hcl check`.
    pub fn json(&self, workspace: &Workspace) -> Value {
        let (entries, found): (Vec<_>, Vec<_>) = self.findings.iter().cloned().unzip();
        let mut report = view::diagnostics(&found, &workspace.layout);
        for (position, entry) in entries.iter().enumerate() {
            report["diagnostics"][position]["entry"] = json!(entry);
        }
        report["effects"] = json!(self.effects);
        report["summary"] = json!(self.summary());
        report
    }
}
