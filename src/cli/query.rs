use chrono::NaiveDate;

use super::terminal::Terminal;
use super::values::{self, Nullable, Output, formats, word, word_or_none};
use super::{Exit, table};
use crate::changelog::toc;
use crate::entry::{Component, Kind, Phenotype, Status};
use crate::error::Result;
use crate::method::Layer;
use crate::ops::query::{self, Request, Selection};
use crate::ops::{Workspace, World};
use crate::query::Filter;
use crate::text;

/// List entries by phenotype, component, file or text
#[derive(clap::Args)]
#[command(mut_arg("format", formats(&["text", "table", "json", "ids", "markdown"])))]
#[command(
    after_help = "Values of one flag are ORed, and flags are ANDed.\n\nExamples:\n  hcl query --phenotype loop\n  \
    hcl query --file prompts/ --current\n  hcl query SCHEMA_MISMATCH"
)]
pub struct Args {
    /// Words to search for, best match first; "quoted words" are a phrase
    #[arg(value_name = "TEXT")]
    text: Vec<String>,
    #[command(flatten)]
    filters: Filters,
    /// Show at most N; 0 shows all [default: all, or 20 with TEXT]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Args)]
pub struct Filters {
    /// What the agent did wrong
    #[arg(long, value_delimiter = ',', value_parser = word_or_none::<Phenotype>(Phenotype::NAMES))]
    phenotype: Vec<Nullable<Phenotype>>,
    /// Where the fix lives, or none
    #[arg(long, value_delimiter = ',', value_parser = values::nullable::<Component>)]
    component: Vec<Nullable<Component>>,
    /// The kind of entry
    #[arg(long, value_delimiter = ',', value_parser = word::<Kind>(Kind::NAMES))]
    kind: Vec<Kind>,
    /// The status as shown: an entry with a successor is superseded
    #[arg(long, value_delimiter = ',', value_parser = word::<Status>(Status::NAMES))]
    status: Vec<Status>,
    /// The rung of the ladder
    #[arg(long, value_delimiter = ',', value_parser = word::<Layer>(Layer::NAMES))]
    layer: Vec<Layer>,
    /// A path, a file's name, a folder or a glob
    #[arg(long, alias = "files", value_name = "PATH")]
    file: Vec<String>,
    /// A trace that the entry cites
    #[arg(long, value_delimiter = ',', value_name = "NAME")]
    trace: Vec<String>,
    /// On or after this day
    #[arg(long, value_name = "DATE", value_parser = values::date)]
    since: Option<NaiveDate>,
    /// On or before this day
    #[arg(long, value_name = "DATE", value_parser = values::date)]
    until: Option<NaiveDate>,
    /// Only entries without a successor
    #[arg(long)]
    current: bool,
}

impl Filters {
    pub fn selection(self, world: &World) -> Selection {
        let filter = Filter {
            phenotypes: self.phenotype.into_iter().map(|value| value.0).collect(),
            components: self.component.into_iter().map(|value| value.0).collect(),
            kinds: self.kind,
            statuses: self.status,
            layers: self.layer,

            traces: self.trace,
            since: self.since,
            until: self.until,
            current: self.current,
            ..Filter::default()
        };
        Selection {
            filter,
            files: values::paths(world, &self.file),
        }
    }
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = Workspace::open(world)?;
        let log = workspace.log()?;
        let request = Request {
            text: Some(self.text.join(" ")),
            selection: self.filters.selection(world),
            limit: self.limit,
        };
        let found = query::find(&workspace, &log, request, &|done, total| {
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
