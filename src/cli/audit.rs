//! The two commands with which the log looks at itself.

use hcl_base::error::Result;
use serde_json::json;

use super::diagnostics;
use super::exit::Exit;
use super::terminal::{BOLD, Terminal, paint};
use super::values::OutputArgs;
use crate::audit;
use crate::evidence::effect::FixEffect;
use crate::ops::review;
use crate::request::input::Reach;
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
            let findings = diagnostics::text(&found, terminal, Some(&workspace));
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
