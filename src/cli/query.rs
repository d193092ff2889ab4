use hcl_base::error::Result;
use hcl_base::secret;
use hcl_base::text;

use super::exit::Exit;
use super::table;
use super::terminal::Terminal;
use super::values::{Format, OutputArgs, formats};
use crate::changelog::{Log, toc};
use crate::ops::query::{self, Request};
use crate::workspace::{Workspace, World};

const FORMATS: &[Format] = &[
    Format::Text,
    Format::Table,
    Format::Json,
    Format::Ids,
    Format::Markdown,
];

/// List entries by kind of failure, component, file or text
#[derive(clap::Args)]
#[command(mut_arg("format", formats(FORMATS)))]
#[command(
    after_help = "An entry must match every flag that you give. If a flag has several \
    values, any one of them is enough.\n\n\
    Examples:\n  \
    hcl query --phenotype loop\n  \
    hcl query --file prompts/ --current\n  \
    hcl query SCHEMA_MISMATCH"
)]
pub struct Args {
    #[command(flatten)]
    request: Request,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = Workspace::open(world)?;
        secret::learn_early();
        let log = workspace.log()?;
        let progress = |done, total| terminal.progress("indexing entries", done, total);
        let found = query::find(&workspace, &log, self.request, &progress)?;
        terminal.notes(&found.notes);
        match self.output.format() {
            Format::Json => terminal.json(&found.describe(&workspace, &log)?)?,
            Format::Ids => {
                let lines: String = found.rows.iter().flat_map(|row| [row.id(), "\n"]).collect();
                terminal.raw(&lines)?;
            }
            Format::Markdown => {
                let heads = found.rows.iter().map(|row| log.head(row));
                terminal.raw(&toc::table(&log, heads))?;
            }
            _ if found.rows.is_empty() => terminal.note(why_nothing(&log)),
            _ => {
                let entries = found.describe(&workspace, &log)?.entries;
                terminal.print(&table::entries(terminal, &entries))?;
            }
        }
        let shown = found.rows.len();
        if shown < found.total && !self.output.is_json() {
            terminal.note(format!(
                "{shown} of {} shown; `--limit 0` shows all",
                found.total
            ));
        }
        Ok(Exit::Done)
    }
}

fn why_nothing(log: &Log) -> String {
    match log.rows().len() {
        0 => "the log is empty; after a fix, run `hcl new`".to_owned(),
        all => format!(
            "no entry matches; the log has {}",
            text::count(all, "entry")
        ),
    }
}
