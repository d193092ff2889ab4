use std::collections::{BTreeMap, BTreeSet};

use hcl_base::error::Result;
use hcl_base::text::count;

use super::exit::Exit;
use super::table::{columns, or_dash};
use super::terminal::{BOLD, Terminal, paint};
use super::values::OutputArgs;
use crate::method::Layer;
use crate::ops::stats;
use crate::query::events::Ended;
use crate::query::returns::{Recurrence, Return};
use crate::query::stats::{Counted, LayerStats, Open, Stats};
use crate::request::filters::Filters;
use crate::workspace::{Workspace, World};

/// So that it fits one screen. `--all` and JSON have them all.
const MOST: usize = 3;

/// Show where fixes go, which did not last, and what came back
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hcl stats --since 2026-01-01\n  hcl stats --all --layer prompt"
)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
    /// List every entry behind each figure
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = Workspace::open(world)?;
        let log = workspace.log()?;
        terminal.notes(&workspace.skipped_entries(&log));
        let stats = stats::run(&workspace, &log, self.filters.selection(world))?;
        if self.output.is_json() {
            terminal.json(&stats)?;
        } else if stats.total == 0 {
            terminal.print("No entries.")?;
        } else {
            terminal.print(&render(terminal, &stats, self.all))?;
        }
        Ok(Exit::Done)
    }
}

fn render(terminal: &Terminal, stats: &Stats, lists_all: bool) -> String {
    let most = if lists_all { usize::MAX } else { MOST };
    let entries = count(stats.total, "entry");
    let open = "Under investigation or root-cause-pending, oldest first";
    let mut tables = vec![
        (
            format!("{entries} by component and phenotype"),
            matrix(stats),
        ),
        ("Shipped fixes by layer".to_owned(), layers(stats)),
        first_of("Fixes that did not last", ended(stats), most),
        first_of("Came back after a fix", returned(stats), most),
        first_of(open, open_questions(stats), most),
    ];
    if lists_all {
        tables.push(("Each time that one came back".to_owned(), returns(stats)));
        tables.extend(entries_by_layer(stats));
        tables.extend(entries_by_cell(stats));
    }
    let mut blocks = Vec::new();
    for (heading, rows) in tables {
        if !rows.is_empty() {
            let rows = columns(terminal, rows).join("\n");
            blocks.push(format!("{}\n{rows}\n", paint(BOLD, heading)));
        }
    }
    if stats.planned > 0 {
        let planned = count(stats.planned, "planned change");
        blocks.push(format!("Not counted as a fix: {planned}."));
    }
    if stats.corrected > 0 {
        let wordings = count(stats.corrected, "earlier wording");
        blocks.push(format!(
            "A corrected entry counts once. `hcl query` also lists {wordings}."
        ));
    }
    if stats.ended.len().max(stats.open.len()) > most {
        blocks.push("Add `--all` to list them all.".to_owned());
    }
    blocks.join("\n")
}

type Rows = Vec<Vec<String>>;

/// A heading and its rows.
type Table = (String, Rows);

fn first_of(heading: &str, mut rows: Rows, most: usize) -> Table {
    if rows.len() <= most {
        return (heading.to_owned(), rows);
    }
    let heading = format!("{heading}: {most} of {}", rows.len());
    rows.truncate(most);
    (heading, rows)
}

fn days(days: i64) -> String {
    count(days as usize, "day")
}

fn matrix(stats: &Stats) -> Rows {
    let mut header = vec![String::new()];
    header.extend(stats.matrix.keys().cloned());
    let mut rows = vec![header];
    let components: BTreeSet<_> = stats.matrix.values().flat_map(BTreeMap::keys).collect();
    for component in components {
        let mut row = vec![component.clone()];
        row.extend(
            stats
                .matrix
                .values()
                .map(|counts| or_dash(counts.get(component))),
        );
        rows.push(row);
    }
    rows
}

fn layers(stats: &Stats) -> Rows {
    let row = |layer: &LayerStats| {
        let lasted = match layer.median_days {
            Some(median) => {
                let median = days(median.round() as i64);
                format!(
                    "{} of {} ended, after a median of {median}",
                    layer.ended, layer.shipped
                )
            }
            None if layer.shipped > 0 => "none has ended".to_owned(),
            None => String::new(),
        };
        vec![
            layer_name(layer.layer).to_owned(),
            format!("{} of {}", layer.shipped, stats.shipped),
            format!("{:3.0}%", 100.0 * layer.share),
            lasted,
        ]
    };
    // That no fix went to the prompt is worth a row.
    let is_shown = |layer: &&LayerStats| {
        layer.shipped > 0 || (layer.layer == Some(Layer::Prompt) && stats.shipped > 0)
    };
    stats.layers.iter().filter(is_shown).map(row).collect()
}

fn ended(stats: &Stats) -> Rows {
    let row = |fix: &Ended| {
        let how = if fix.reverted {
            " (reverted)"
        } else if fix.rewritten {
            " (rewritten)"
        } else {
            ""
        };
        vec![
            fix.id.to_string(),
            days(fix.days),
            format!("{}{how}", fix.title),
        ]
    };
    stats.ended.iter().map(row).collect()
}

fn returned(stats: &Stats) -> Rows {
    let row = |back: &Recurrence| {
        vec![
            hcl_base::text::shorten(&back.what, 40),
            count(back.times, "time"),
            format!("most recently {} after {}", days(back.days), back.after),
        ]
    };
    stats.recurrences.iter().map(row).collect()
}

fn open_questions(stats: &Stats) -> Rows {
    let row = |open: &Open| vec![open.id.to_string(), days(open.days), open.title.clone()];
    stats.open.iter().map(row).collect()
}

fn returns(stats: &Stats) -> Rows {
    let row = |back: &Return| {
        vec![
            back.id.to_string(),
            hcl_base::text::shorten(&back.what, 40),
            format!("{} after {}: {}", days(back.days), back.after, back.title),
        ]
    };
    stats.returns.iter().map(row).collect()
}

fn layer_name(layer: Option<Layer>) -> &'static str {
    layer.map_or("no layer", Layer::as_str)
}

fn entry_row(entry: &Counted) -> Vec<String> {
    vec![entry.id.to_string(), entry.title.clone()]
}

fn entries_by_layer(stats: &Stats) -> Vec<Table> {
    let table = |layer: &LayerStats| {
        let name = layer_name(layer.layer);
        let is_counted = |entry: &&Counted| entry.shipped && entry.layer == layer.layer;
        let rows = stats.entries.iter().filter(is_counted).map(entry_row);
        let heading = format!("Shipped fixes, {name}: {}", layer.shipped);
        (heading, rows.collect())
    };
    stats.layers.iter().map(table).collect()
}

fn entries_by_cell(stats: &Stats) -> Vec<Table> {
    let mut cells: BTreeMap<_, Rows> = BTreeMap::new();
    for entry in &stats.entries {
        let cell = cells.entry((&entry.component, &entry.phenotype));
        cell.or_default().push(entry_row(entry));
    }
    let mut tables = Vec::new();
    for ((component, phenotype), rows) in cells {
        let count = rows.len();
        let heading = format!("Component {component}, phenotype {phenotype}: {count}");
        tables.push((heading, rows));
    }
    tables
}
