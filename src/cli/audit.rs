//! The two commands with which the log looks at itself.

use hcl_base::diagnostic::{Diagnostic, Rule};
use hcl_base::error::Result;
use serde_json::json;

use super::diagnostics;
use super::exit::Exit;
use super::terminal::{BOLD, Terminal, YELLOW, paint};
use super::values::OutputArgs;
use crate::audit;
use crate::evidence::effect::FixEffect;
use crate::ops::review;
use crate::request::input::Reach;
use crate::rules::audit::{MODEL_CHANGED, OPEN_QUESTION, UNVERIFIED};
use crate::workspace::{Workspace, World};

/// Check each current entry's claim against today's tests, results and traces
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hcl audit\n  hcl audit --results runs/ --traces traces/")]
pub struct Audit {
    #[command(flatten)]
    request: audit::Request,
    #[command(flatten)]
    output: OutputArgs,
}

impl Audit {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = Workspace::open(world)?;
        let response = audit::run(&workspace, &self.request, Reach::Anywhere)?;
        terminal.notes(&response.notes);
        let found: Vec<_> = response
            .findings
            .iter()
            .map(|(_, found)| found.clone())
            .collect();
        if self.output.is_json() {
            terminal.json(&response.json(&workspace))?;
        } else {
            let summary = format!("{}: {}", diagnostics::tally(&found), response.summary());
            let findings = findings(found.clone(), terminal, &workspace);
            let effects = effects(terminal, &response.effects);
            terminal.print(&(effects + &findings + &terminal.wrap(&summary, "", "  ")))?;
        }
        Ok(Exit::broken_if(found.iter().any(|found| found.is_error())))
    }
}

fn effects(terminal: &Terminal, effects: &[FixEffect]) -> String {
    if effects.is_empty() {
        return String::new();
    }
    let heading = "Conversations with each fix's failure, before it landed → after";
    let mut out = paint(BOLD, heading) + "\n";
    for fix in effects {
        out += &terminal.wrap(&format!("{}, \"{}\"", fix.entry, fix.title), "  ", "  ");
        out += &terminal.wrap(&fix.summary, "    ", "    ");
    }
    out + "\n"
}

/// The rules whose warnings need no action today, with what they say of several entries.
const CAN_WAIT: [(&Rule, &str); 3] = [
    (&MODEL_CHANGED, "were written for another model"),
    (&UNVERIFIED, "shipped unmeasured"),
    (&OPEN_QUESTION, "have an open question"),
];

/// Several warnings of a kind that can wait take one line, after the others.
fn findings(mut all: Vec<Diagnostic>, terminal: &Terminal, workspace: &Workspace) -> String {
    let mut folded = String::new();
    for (rule, what) in CAN_WAIT {
        let folds = |found: &Diagnostic| found.rule == rule.name && !found.is_error();
        let entries = all.iter().filter(|found| folds(found)).count();
        if entries > 1 {
            let label = format!("warning[{}]", rule.name);
            let line = format!("{entries} entries {what}; `--json` lists them");
            folded += &terminal.labelled(YELLOW.bold(), &label, &line);
            all.retain(|found| !folds(found));
        }
    }
    if !folded.is_empty() {
        folded.push('\n');
    }
    diagnostics::text(&all, terminal, Some(workspace)) + &folded
}

/// Summarise a branch's entries and prompt changes for its reviewer, as Markdown
#[derive(clap::Args)]
#[command(
    after_help = "It exits 0 even when `hcl check` would fail.\n\nExample:\n  hcl review --base origin/main"
)]
pub struct Review {
    #[command(flatten)]
    request: review::Request,
    #[command(flatten)]
    output: OutputArgs,
}

impl Review {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let markdown = review::run(&Workspace::open(world)?, self.request)?;
        if self.output.is_json() {
            terminal.json(&json!({ "markdown": markdown }))?;
        } else {
            terminal.raw(&markdown)?;
        }
        Ok(Exit::Done)
    }
}
