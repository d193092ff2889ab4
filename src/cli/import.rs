use super::terminal::Terminal;
use super::values::Output;
use super::{Exit, table};
use crate::date::Order;
use crate::error::Result;
use crate::ops::import::{self, Request, Response};
use crate::ops::input;
use crate::ops::new::Input;
use crate::ops::values::word;
use crate::ops::{Workspace, World};
use crate::text::{self, count};
use crate::tree::Limit;

/// Split one long changelog into entries
#[derive(clap::Args)]
#[command(
    after_help = "The file is not changed, and importing it again adds nothing.\n\n\
    Example:\n  \
    hcl import CHANGES.md --dry-run"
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
        let request = Request {
            source,
            order: self.date_order,
            dry_run: self.dry_run,
        };
        let response = import::run(&Workspace::open(world)?, &request)?;
        if self.output.is_json() {
            terminal.json(&response)?;
        } else if response.total > 0 {
            terminal.print(&table::entries(terminal, &response.entries))?;
        }
        terminal.notes(&notes(&request, &response));
        Ok(Exit::Done)
    }
}

fn notes(request: &Request, response: &Response) -> Vec<String> {
    let mut notes = Vec::new();
    for part in &response.unplaced {
        let lines = if part.from == part.to {
            format!("line {} is", part.from)
        } else {
            format!("lines {}–{} are", part.from, part.to)
        };
        let start = text::shorten(&part.text, 60);
        notes.push(format!("{lines} in no entry: {start}"));
    }
    if response.masked > 0 {
        let masked = count(response.masked, "credential");
        notes.push(format!("masked {masked}; the file itself still has them"));
    }
    let verb = if request.dry_run {
        "would import"
    } else {
        "imported"
    };
    let mut summary = format!("{verb} {}", count(response.total, "entry"));
    if response.already_imported > 0 {
        summary += &format!("; {} imported before", response.already_imported);
    }
    notes.push(summary);
    notes
}
