use std::collections::{BTreeMap, BTreeSet};

use super::Exit;
use super::table::{columns, or_dash};
use super::terminal::{BOLD, Terminal, paint};
use super::values::Output;
use crate::error::Result;
use crate::method::Layer;
use crate::ops::{Workspace, World, query, stats};
use crate::query::stats::{Ended, LayerStats, Open, Recurrence, Stats};
use crate::text::count;

/// So that it fits one screen. JSON has them all.
const MOST: usize = 3;

/// Show where fixes go, which did not last, and what came back
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hcl stats --since 2026-01-01")]
pub struct Args {
    #[command(flatten)]
    filters: query::Filters,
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
        let stats = stats::run(&workspace, &log, self.filters.selection(world))?;
        match stats.total {
            _ if self.output.is_json() => terminal.json(&stats),
            0 => terminal.print("No entries."),
            _ => terminal.print(&render(terminal, &stats)),
        }?;
        Ok(Exit::Done)
    }
}

fn render(terminal: &Terminal, stats: &Stats) -> String {
    let entries = count(stats.total, "entry");
    let open = "Under investigation or root-cause-pending, oldest first";
    let tables = [
        (
            format!("{entries} by component and phenotype"),
            matrix(stats),
        ),
        ("Shipped changes by layer".to_owned(), layers(stats)),
        (
            first_of("Fixes that did not last", stats.ended.len()),
            ended(stats),
        ),
        ("Came back after a fix".to_owned(), returned(stats)),
        (first_of(open, stats.open.len()), open_questions(stats)),
    ];
    let mut blocks = Vec::new();
    for (heading, rows) in tables {
        if !rows.is_empty() {
            let rows = columns(terminal, rows).join("\n");
            blocks.push(format!("{}\n{rows}\n", paint(BOLD, heading)));
        }
    }
    blocks.join("\n")
}

type Rows = Vec<Vec<String>>;

fn first_of(heading: &str, all: usize) -> String {
    if all > MOST {
        format!("{heading}: {MOST} of {all}")
    } else {
        heading.to_owned()
    }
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
            layer.layer.map_or("no layer", Layer::as_str).to_owned(),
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
    stats.ended.iter().take(MOST).map(row).collect()
}

fn returned(stats: &Stats) -> Rows {
    let row = |back: &Recurrence| {
        vec![
            back.phenotype.to_string(),
            count(back.times, "time"),
            format!("most recently {} after {}", days(back.days), back.after),
        ]
    };
    stats.recurrences.iter().map(row).collect()
}

fn open_questions(stats: &Stats) -> Rows {
    let row = |open: &Open| vec![open.id.to_string(), days(open.days), open.title.clone()];
    stats.open.iter().take(MOST).map(row).collect()
}
