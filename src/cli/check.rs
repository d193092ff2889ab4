use hcl_base::error::Result;
use hcl_base::text;
use serde_json::json;

use super::diagnostics;
use super::exit::Exit;
use super::terminal::Terminal;
use super::values::{Format, OutputArgs, formats};
use crate::check::Checked;
use crate::ops::check::{self, Request};
use crate::ops::{dropped, fix};
use crate::view;
use crate::workspace::{Workspace, World, deleted};

const FORMATS: &[Format] = &[Format::Text, Format::Json, Format::Github];

/// Reject edits to committed entries, and check the new ones
#[derive(clap::Args)]
#[command(mut_arg("format", formats(FORMATS)))]
#[command(after_help = "Examples:\n  \
    hcl check\n  \
    hcl check --staged\n  \
    hcl check --base origin/main --format github")]
pub struct Args {
    #[command(flatten)]
    request: Request,
    /// First regenerate the index, and complete or undo any `superseded_by` that an interrupted
    /// command left half done
    #[arg(long)]
    fix: bool,
    /// Only name the entries that the last rebase dropped
    #[arg(long, conflicts_with_all = ["fix", "staged", "base"])]
    rebased: bool,
    /// For a hook manager: --staged during a commit, --rebased after a rebase, else everything
    #[arg(long, conflicts_with_all = ["fix", "staged", "base", "rebased"])]
    hook: bool,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(mut self, world: &World, terminal: &Terminal) -> Result<Exit> {
        if self.hook {
            // A manager also runs its hooks by hand and in CI, where nothing is staged. Git names
            // the index only to the hooks of a commit.
            match world.env.get("PRE_COMMIT_REWRITE_COMMAND") {
                Some(command) if command == "rebase" => self.rebased = true,
                Some(_) => return Ok(Exit::Done),
                None => self.request.staged = world.env.contains_key("GIT_INDEX_FILE"),
            }
        }
        let base = self.request.base.as_deref();
        let workspace = deleted::find(Workspace::nearest(world)?, base)?;
        if !workspace.has_log() {
            terminal.note(
                "this log is gone. If it was moved, check it there with `-C DIR`, \
                 and run `hcl install git-hook` there",
            );
        }
        if self.fix {
            terminal.notes(&fix::run(&workspace, base)?);
        }
        let (found, summary) = if self.rebased {
            let found = dropped::check(&workspace)?;
            let summary = diagnostics::tally(&found);
            (found, summary)
        } else {
            let response = check::run(&workspace, &self.request)?;
            let summary = summary(&self.request, &response);
            (response.diagnostics, summary)
        };
        let found = &found;
        match self.output.format() {
            Format::Json => {
                let mut report = view::diagnostics(found, &workspace.layout);
                report["summary"] = json!(summary);
                terminal.json(&report)?;
            }
            Format::Github => {
                terminal.raw(&format!("{}{summary}\n", diagnostics::github(found)))?
            }
            _ if self.rebased && found.is_empty() => {}
            // It holds only counts and hashes, and masking would ask git for the `.env` files.
            _ if found.is_empty() => terminal.unmasked(&format!("{summary}\n"))?,
            _ => {
                let findings = diagnostics::text(found, terminal, Some(&workspace));
                terminal.print(&(findings + &summary))?;
            }
        }
        let fails = found.iter().any(|found| found.is_error() || self.strict);
        Ok(Exit::broken_if(fails))
    }
}

fn summary(request: &Request, response: &Checked) -> String {
    let noun = if request.staged {
        "staged entry"
    } else {
        "entry"
    };
    let compared = match response.since {
        Some(commit) => {
            let entries = text::count(response.compared, noun);
            format!("compared {entries} back to {}", commit.short())
        }
        None => "compared 0 entries, as none is frozen yet".to_owned(),
    };
    let tally = diagnostics::tally(&response.diagnostics);
    let mut summary = format!("{tally}: {compared}; {} new", response.new_entries.len());
    if let Some(base) = response.base {
        summary += &format!(" since {}", base.short());
    }
    summary
}
