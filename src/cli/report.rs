use std::io::IsTerminal;

use super::Exit;
use super::terminal::Terminal;
use super::values::{Format, Output, formats};
use crate::error::{Error, Result};
use crate::ops::{Workspace, World, query, report};
use crate::tree::Plan;

const FORMATS: &[Format] = &[Format::Html, Format::Json];

/// Write the log as one HTML page
#[derive(clap::Args)]
#[command(mut_arg("format", formats(FORMATS)))]
#[command(after_help = "Example:\n  hcl report -o review.html")]
pub struct Args {
    /// Where to write it [default: stdout, or harness-report.html at a terminal]
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    file: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = Workspace::open(world)?;
        let log = workspace.log()?;
        terminal.notes(&query::unreadable(&workspace, &log));
        let data = report::data(&workspace, &log)?;
        let content = if self.output.is_json() {
            format!("{data:#}\n")
        } else {
            report::page(&data)
        };
        match self.destination() {
            Some(file) => {
                write(&workspace, file, content)?;
                terminal.raw(&format!("{file}\n"))?;
            }
            None => terminal.raw(&content)?,
        }
        Ok(Exit::Done)
    }

    /// `None` is stdout. A page of HTML is of no use on a terminal.
    fn destination(&self) -> Option<&str> {
        match self.file.as_deref() {
            Some("-") => None,
            Some(file) => Some(file),
            None if self.output.is_json() || !std::io::stdout().is_terminal() => None,
            None => Some("harness-report.html"),
        }
    }
}

fn write(workspace: &Workspace, file: &str, content: String) -> Result<()> {
    match workspace.locate(file) {
        // In the repository, a symlink of that name must not lead the page elsewhere.
        Some(path) if !path.is_top() => {
            let mut plan = Plan::default();
            plan.write(path, content);
            plan.apply(&workspace.tree, &workspace.lock()?)
        }
        _ => std::fs::write(workspace.world.folder.join(file), content)
            .map_err(|cause| Error::io("write", file, &cause)),
    }
}
