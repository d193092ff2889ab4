use serde_json::json;

use super::terminal::Terminal;
use super::values::{Output, formats};
use super::{Exit, diagnostics};
use crate::error::Result;
use crate::ops::check::{self, Request, Response};
use crate::ops::{Workspace, World, fix, view};
use crate::text;

/// Reject edits to committed entries, and check the new ones
#[derive(clap::Args)]
#[command(mut_arg("format", formats(&["text", "json", "github"])))]
#[command(
    after_help = "Examples:\n  hcl check\n  hcl check --staged\n  hcl check --base origin/main --format github"
)]
pub struct Args {
    #[command(flatten)]
    request: Request,
    /// First regenerate the index and complete or undo half-made pointer flips, in the work tree
    #[arg(long)]
    fix: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = check::find(Workspace::nearest(world)?, self.request.base.as_deref())?;
        if !workspace.has_log() {
            terminal.note(
                "this log is gone. If it was moved, check it there with `-C DIR`, and run `hcl install git-hook` there",
            );
        }
        if self.fix {
            fix::run(&workspace, self.request.base.as_deref())?
                .iter()
                .for_each(|done| terminal.note(done));
        }
        let response = check::run(&workspace, &self.request)?;
        let (found, summary) = (
            &response.diagnostics,
            summary(&response, self.request.staged),
        );
        if self.output.is_json() {
            let mut report = view::diagnostics(found, &workspace.layout);
            report["summary"] = json!(summary);
            terminal.json(&report)?;
        } else if self.output.is("github") {
            terminal.raw(&format!("{}{summary}\n", diagnostics::github(found)))?;
        } else {
            terminal.print(&(diagnostics::text(found, terminal, Some(&workspace)) + &summary))?;
        }
        Ok(
            if found.iter().any(|found| found.is_error() || self.strict) {
                Exit::RuleBroken
            } else {
                Exit::Done
            },
        )
    }
}

fn summary(response: &Response, staged: bool) -> String {
    let compared = match response.since {
        Some(commit) => format!(
            "compared {} back to {}",
            text::count(
                response.compared,
                if staged { "staged entry" } else { "entry" }
            ),
            commit.short()
        ),
        None => "compared 0 entries, as none is frozen yet".to_owned(),
    };
    let base = response
        .base
        .map(|base| format!(" since {}", base.short()))
        .unwrap_or_default();
    format!(
        "{}: {compared}; {} new{base}",
        diagnostics::tally(&response.diagnostics),
        response.new
    )
}
