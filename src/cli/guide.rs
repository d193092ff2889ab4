use super::Exit;
use super::terminal::{BOLD, Terminal, paint};
use super::values::{Output, word};
use crate::entry::{Component, Phenotype};
use crate::error::Result;
use crate::ops::guide::{self, Listing, Request, Response};
use crate::ops::{Workspace, World};
use crate::text;

/// Before a change: the ladder, and what was already tried
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hcl guide --phenotype loop\n  hcl guide prompts/system.md")]
pub struct Args {
    /// The files that you are about to change
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// The component that you are about to change
    #[arg(long)]
    component: Option<Component>,
    /// What the agent did wrong
    #[arg(long, value_parser = word::<Phenotype>(Phenotype::NAMES))]
    phenotype: Option<Phenotype>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        // The method holds before there is a log.
        let workspace = Workspace::nearest(world)?;
        if !workspace.has_log() {
            terminal.note("there is no log here yet; `hcl init` starts one");
        }
        let Self {
            paths,
            component,
            phenotype,
            output,
        } = self;
        let has_place = !paths.is_empty() || component.is_some();
        let response = guide::run(
            &workspace,
            &workspace.log()?,
            Request {
                paths,
                component,
                phenotype,
            },
        )?;
        if output.is_json() {
            return terminal.json(&response).map(|()| Exit::Done);
        }
        let mut blocks = method(terminal, &response);
        blocks
            .extend(has_place.then(|| listing(terminal, "Current here", &response.current, false)));
        match phenotype {
            Some(phenotype) => blocks.push(listing(
                terminal,
                &format!("Tried for {phenotype}"),
                &response.tried,
                true,
            )),
            None => blocks.extend(
                (response.tried.total > 0)
                    .then(|| listing(terminal, "Did not last here", &response.tried, false)),
            ),
        }
        terminal.print(&blocks.join("\n")).map(|()| Exit::Done)
    }
}

fn method(terminal: &Terminal, response: &Response) -> Vec<String> {
    let mut ladder = paint(
        BOLD,
        "Walk the ladder from the top. Write down why each layer cannot hold the fix.",
    ) + "\n";
    for (number, rung) in (1..).zip(&response.ladder) {
        let mark = if Some(rung.layer) == response.layer {
            '>'
        } else {
            ' '
        };
        ladder += &terminal.wrap(
            &rung.fits_when,
            &format!("{mark} {number} {:17} ", rung.name),
            &" ".repeat(22),
        );
    }
    let test = response.test.split_once("\n\n").map(|(question, points)| {
        paint(BOLD, question)
            + "\n"
            + &points
                .lines()
                .map(|point| terminal.wrap(point, "  ", "    "))
                .collect::<String>()
    });
    std::iter::once(ladder).chain(test).collect()
}

fn listing(terminal: &Terminal, heading: &str, listing: &Listing, with_losers: bool) -> String {
    let room = terminal.width.unwrap_or(120);
    let mut out = match listing.entries.len() {
        0 => paint(BOLD, format!("{heading}: nothing")),
        shown if shown < listing.total => paint(
            BOLD,
            format!("{heading}: the newest {shown} of {}", listing.total),
        ),
        _ => paint(BOLD, heading),
    } + "\n";
    for entry in &listing.entries {
        out += &terminal.wrap(
            &text::shorten(&format!("{} — {}", entry.id, entry.title), room - 2),
            "  ",
            "  ",
        );
        if with_losers || entry.outcome != "current" {
            out += &terminal.wrap(
                &format!(
                    "{}{}",
                    entry
                        .layer
                        .map(|layer| format!("{layer}; "))
                        .unwrap_or_default(),
                    entry.outcome
                ),
                "    ",
                "    ",
            );
        }
        out.extend(
            entry
                .lost
                .iter()
                .filter(|_| with_losers)
                .take(2)
                .map(|lost| terminal.wrap(lost, "    - ", "      ")),
        );
    }
    out
}
