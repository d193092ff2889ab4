use super::terminal::Terminal;
use super::values::{Output, formats};
use super::{Exit, table};
use crate::changelog::toc;
use crate::error::Result;
use crate::ops::query::{self, Request};
use crate::ops::{Workspace, World};
use crate::text;

/// List entries by phenotype, component, file or text
#[derive(clap::Args)]
#[command(mut_arg("format", formats(&["text", "table", "json", "ids", "markdown"])))]
#[command(
    after_help = "Values of one flag are ORed, and flags are ANDed.\n\nExamples:\n  hcl query --phenotype loop\n  \
    hcl query --file prompts/ --current\n  hcl query SCHEMA_MISMATCH"
)]
pub struct Args {
    #[command(flatten)]
    request: Request,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = Workspace::open(world)?;
        let log = workspace.log()?;
        let found = query::find(&workspace, &log, self.request, &|done, total| {
            terminal.progress(done, total)
        })?;
        found.notes.iter().for_each(|note| terminal.note(note));
        if self.output.is_json() {
            terminal.json(&found.describe(&workspace, &log)?)?;
        } else if self.output.is("ids") {
            terminal.raw(
                &found
                    .rows
                    .iter()
                    .flat_map(|row| [row.id(), "\n"])
                    .collect::<String>(),
            )?;
        } else if self.output.is("markdown") {
            terminal.raw(&toc::table(
                &log,
                found.rows.iter().map(|row| log.head(row)),
            ))?;
        } else if found.rows.is_empty() {
            terminal.note(match log.rows().len() {
                0 => "the log is empty; after a fix, run `hcl new`".to_owned(),
                all => format!(
                    "no entry matches; the log has {}",
                    text::count(all, "entry")
                ),
            });
        } else {
            terminal.print(&table::entries(
                terminal,
                &found.describe(&workspace, &log)?.entries,
            ))?;
        }
        if found.rows.len() < found.total && !self.output.is_json() {
            terminal.note(format!(
                "{} of {} shown; `--limit 0` shows all",
                found.rows.len(),
                found.total
            ));
        }
        Ok(Exit::Done)
    }
}
