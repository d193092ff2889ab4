use std::collections::BTreeSet;

use super::Exit;
use super::table::{columns, or_dash};
use super::terminal::{BOLD, Terminal, paint};
use super::values::Output;
use crate::error::Result;
use crate::method::Layer;
use crate::ops::{Workspace, World, query, stats};
use crate::query::stats::{LayerStats, Stats};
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
    let days = |days: i64| count(days as usize, "day");
    let mut blocks = Vec::new();
    let mut block = |heading: String, rows: Vec<Vec<String>>| {
        if !rows.is_empty() {
            blocks.push(format!(
                "{}\n{}\n",
                paint(BOLD, heading),
                columns(terminal, rows).join("\n")
            ));
        }
    };
    let first_of = |heading: &str, all: usize| {
        if all > MOST {
            format!("{heading}: {MOST} of {all}")
        } else {
            heading.to_owned()
        }
    };

    let components: BTreeSet<_> = stats
        .matrix
        .values()
        .flat_map(|counts| counts.keys())
        .collect();
    let header = std::iter::once(String::new())
        .chain(stats.matrix.keys().cloned())
        .collect();
    let row = |component: &String| {
        std::iter::once(component.clone())
            .chain(
                stats
                    .matrix
                    .values()
                    .map(|counts| or_dash(counts.get(component))),
            )
            .collect()
    };
    block(
        format!("{} by component and phenotype", count(stats.total, "entry")),
        std::iter::once(header)
            .chain(components.into_iter().map(row))
            .collect(),
    );

    let layer = |layer: &LayerStats| {
        let lasted = match layer.median_days {
            Some(median) => {
                format!(
                    "{} of {} ended, after a median of {}",
                    layer.ended,
                    layer.shipped,
                    days(median.round() as i64)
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
    let layers = stats.layers.iter().filter(|layer| {
        layer.shipped > 0 || (layer.layer == Some(Layer::Prompt) && stats.shipped > 0)
    });
    block(
        "Shipped changes by layer".to_owned(),
        layers.map(layer).collect(),
    );

    let ended = stats.ended.iter().take(MOST).map(|fix| {
        vec![
            fix.id.to_string(),
            days(fix.days),
            format!(
                "{}{}",
                fix.title,
                if fix.reverted { " (reverted)" } else { "" }
            ),
        ]
    });
    block(
        first_of("Fixes that did not last", stats.ended.len()),
        ended.collect(),
    );
    let returned = stats.recurrences.iter().map(|back| {
        vec![
            back.phenotype.to_string(),
            count(back.times, "time"),
            format!("most recently {} after {}", days(back.days), back.after),
        ]
    });
    block("Came back after a fix".to_owned(), returned.collect());
    let open = stats
        .open
        .iter()
        .take(MOST)
        .map(|open| vec![open.id.to_string(), days(open.days), open.title.clone()]);
    block(
        first_of(
            "Under investigation or root-cause-pending, oldest first",
            stats.open.len(),
        ),
        open.collect(),
    );
    blocks.join("\n")
}
