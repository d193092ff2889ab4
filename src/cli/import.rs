use hcl_base::date::Order;
use hcl_base::error::Result;
use hcl_base::text::{self, count};

use super::exit::Exit;
use super::table;
use super::terminal::Terminal;
use super::values::OutputArgs;
use crate::import::{Calendar, Caveat, Choices, Reading, Reason};
use crate::ops::import::{self, Remark, Request, Response, Taken, Unplaced};
use crate::request::values::word;
use crate::workspace::{Workspace, World};

/// Turn a changelog or decision records into entries
#[derive(clap::Args)]
#[command(
    after_help = "The source is not changed, and importing it again adds nothing.\n\n\
    Examples:\n  \
    hcl import CHANGES.md --dry-run\n  \
    hcl import docs/adr"
)]
pub struct Args {
    /// A Markdown file with dated headings, table rows or list items, or a folder of records
    source: String,
    /// How to read a date such as 03/04/2026
    #[arg(long, value_name = "ORDER", value_parser = word::<Order>(Order::NAMES))]
    date_order: Option<Order>,
    /// The level of the headings that are entries: 2 for `##`
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=6))]
    level: Option<u8>,
    /// The column that holds the date, title, status or files (repeatable)
    #[arg(long, value_name = "FIELD=HEADER")]
    column: Vec<String>,
    /// List the entries and how they were read, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let columns = self.column.iter().map(|typed| typed.parse());
        let request = Request {
            source: self.source,
            choices: Choices {
                calendar: Calendar {
                    order: self.date_order,
                    year: None,
                },
                level: self.level.map(usize::from),
                columns: columns.collect::<Result<_>>()?,
            },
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
    let mut notes: Vec<_> = response.unplaced.iter().map(left_out).collect();
    notes.extend(response.caveats.iter().map(caveat));
    notes.extend(response.readings.iter().map(reading));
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

fn reading(taken: &Taken) -> String {
    let these = |noun: &str| count(taken.count, noun);
    match &taken.reading {
        Reading::Heading { level } => {
            format!(
                "read {} of level {level} as entries; `--level N` takes another",
                these("heading")
            )
        }
        Reading::Row { date, title } => format!(
            "read {} as entries, dated by `{date}` and titled by `{title}`; \
            `--column FIELD=HEADER` takes another",
            these("row")
        ),
        Reading::Item => format!("read {} as entries", these("dated item")),
        Reading::Record => format!("read {} as one entry a file", these("record")),
    }
}

fn left_out(part: &Unplaced) -> String {
    let lines = if part.from == part.to {
        format!("line {} is", part.from)
    } else {
        format!("lines {}–{} are", part.from, part.to)
    };
    let start = text::shorten(&part.text, 60);
    let file = &part.file;
    match part.reason {
        Reason::Undated => format!("{lines} in no entry: {start}"),
        Reason::Summary => format!(
            "{lines} left out as a likely summary, by the day or the number of a heading: {start}"
        ),
        Reason::Logged => format!("{lines} in the log already: {start}"),
        Reason::NoRecord => format!("{file} is left out as an index or a template"),
        Reason::UndatedRecord => {
            format!("{file} is left out, since it states no date; add `Date: YYYY-MM-DD` to it")
        }
    }
}

fn caveat(remark: &Remark) -> String {
    let id = &remark.id;
    match &remark.caveat {
        Caveat::MonthOnly { month } => {
            format!("{id}: the source gives only the month {month}, so it is dated on the first")
        }
        Caveat::DatedByUpdate => format!("{id}: the source gives only the day of its last update"),
        Caveat::UnclearStatus { stated } => format!(
            "{id}: cannot tell its status from \"{stated}\", so it is `investigating`; \
            set it before you commit"
        ),
        Caveat::UnknownSuccessor => {
            format!("{id}: it is superseded, but the source names no one entry that replaced it")
        }
        Caveat::SeveralChanges { line } => format!(
            "{id}: another change may start on line {line}; \
            to divide it, give each change a dated heading, or name the level of their headings with `--level N`"
        ),
        Caveat::UnreadRemark { remark } => format!(
            "{id}: \"{remark}\" is no plain status, so the entry is `shipped`; \
            if that is wrong, set it before you commit"
        ),
        Caveat::Changed { corrects } => {
            format!("{id}: its text has changed since it was imported, so it corrects {corrects}")
        }
    }
}
