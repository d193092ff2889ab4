use super::terminal::Terminal;
use super::values::Output;
use super::{Exit, table};
use crate::date::Order;
use crate::error::Result;
use crate::ops::import::{self, Request};
use crate::ops::input;
use crate::ops::new::Input;
use crate::ops::values::word;
use crate::ops::{Workspace, World};
use crate::text::{self, count};
use crate::tree::Limit;

/// Split one long changelog into entries
#[derive(clap::Args)]
#[command(
    after_help = "The file is not changed, and importing it again adds nothing.\n\nExample:\n  hcl import CHANGES.md --dry-run"
)]
pub struct Args {
    /// A Markdown file with dated headings, table rows or list items
    file: String,
    /// How to read a date such as 03/04/2026
    #[arg(long, value_name = "ORDER", value_parser = word::<Order>(Order::NAMES))]
    date_order: Option<Order>,
    /// List the entries, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let source = Input {
            text: input::read_text(world, &self.file, Limit::TEXT)?,
            name: self.file,
        };
        let response = import::run(
            &Workspace::open(world)?,
            &Request {
                source,
                order: self.date_order,
                dry_run: self.dry_run,
            },
        )?;
        if self.output.is_json() {
            terminal.json(&response)?;
        } else if response.total > 0 {
            terminal.print(&table::entries(terminal, &response.entries))?;
        }
        for part in &response.unplaced {
            let lines = if part.from == part.to {
                format!("line {} is", part.from)
            } else {
                format!("lines {}–{} are", part.from, part.to)
            };
            terminal.note(format!(
                "{lines} in no entry: {}",
                text::shorten(&part.text, 60)
            ));
        }
        if response.masked > 0 {
            terminal.note(format!(
                "masked {}; the file itself still has them",
                count(response.masked, "credential")
            ));
        }
        let before = if response.already_imported > 0 {
            format!("; {} imported before", response.already_imported)
        } else {
            String::new()
        };
        terminal.note(format!(
            "{} {}{before}",
            if self.dry_run {
                "would import"
            } else {
                "imported"
            },
            count(response.total, "entry")
        ));
        Ok(Exit::Done)
    }
}
