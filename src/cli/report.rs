use std::io::IsTerminal;

use super::Exit;
use super::terminal::Terminal;
use super::values::{Output, formats};
use crate::error::{Error, Result};
use crate::ops::{Workspace, World, query, report};
use crate::tree::{Plan, RepoPath};

/// Write the log as one HTML page
#[derive(clap::Args)]
#[command(mut_arg("format", |format| formats(&["html", "json"])(format).default_value("html")))]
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
        query::unreadable(&workspace, &log)
            .iter()
            .for_each(|note| terminal.note(note));
        let (data, json) = (report::data(&workspace, &log)?, self.output.is_json());
        let content = if json {
            format!("{data:#}\n")
        } else {
            report::page(&data)
        };
        let file = self.file.or_else(|| {
            (!json && std::io::stdout().is_terminal()).then(|| "harness-report.html".to_owned())
        });
        let Some(file) = file.filter(|file| file != "-") else {
            return terminal.raw(&content).map(|()| Exit::Done);
        };
        match workspace
            .locate(&file)
            .filter(|path: &RepoPath| !path.is_top())
        {
            // In the repository, a symlink of that name must not lead the page elsewhere.
            Some(path) => {
                let mut plan = Plan::default();
                plan.write(path, content);
                plan.apply(&workspace.tree, &workspace.lock()?)?;
            }
            None => std::fs::write(world.folder.join(&file), content)
                .map_err(|cause| Error::io("write", &file, &cause))?,
        }
        terminal.raw(&format!("{file}\n")).map(|()| Exit::Done)
    }
}
