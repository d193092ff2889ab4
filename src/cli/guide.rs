use hcl_base::error::Result;
use hcl_base::text;

use super::exit::Exit;
use super::terminal::{BOLD, Terminal, paint};
use super::values::OutputArgs;
use crate::ops::guide::{self, Known, Listing, Outcome, Request, Response};
use crate::workspace::{Workspace, World};

/// So that it fits one screen. JSON has them all.
const MOST_IDEAS: usize = 2;
/// Further current entries get one line each.
const MOST_IN_FULL: usize = 3;
/// Where a title is cut when the output goes to no terminal.
const PIPE_WIDTH: usize = 120;

/// Before a change: see where a fix could go, and what was already tried
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hcl guide --phenotype loop\n  hcl guide prompts/system.md")]
pub struct Args {
    #[command(flatten)]
    request: Request,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        // The method holds before there is a log.
        let workspace = Workspace::nearest(world)?;
        if !workspace.has_log() {
            terminal.note("there is no log here yet; `hcl init` starts one");
        }
        let phenotype = self.request.phenotype.clone();
        let has_place = self.request.has_place();
        let response = guide::run(&workspace, &workspace.log()?, self.request)?;
        if self.output.is_json() {
            terminal.json(&response)?;
            return Ok(Exit::Done);
        }

        let mut blocks = Vec::new();
        let here = if has_place { " here" } else { "" };
        if has_place || response.current.total > 0 {
            blocks.push(listing(
                terminal,
                &format!("Current{here}"),
                &response.current,
                brief,
            ));
        }
        if let Some(phenotype) = phenotype {
            let heading = format!("Tried for {phenotype}");
            blocks.push(listing(terminal, &heading, &response.tried, with_ideas));
        } else if response.tried.total > 0 {
            blocks.push(listing(
                terminal,
                &format!("Did not last{here}"),
                &response.tried,
                brief,
            ));
        }
        blocks.push(ladder(terminal, &response));
        blocks.push(checklist(terminal, response.test));
        blocks.retain(|block| !block.is_empty());
        terminal.print(&blocks.join("\n"))?;
        Ok(Exit::Done)
    }
}

fn ladder(terminal: &Terminal, response: &Response) -> String {
    let heading = "Walk the ladder from the top. Write down why each layer cannot hold the fix.";
    let mut out = paint(BOLD, heading) + "\n";
    for (number, rung) in (1..).zip(&response.ladder) {
        let is_here = Some(rung.layer) == response.layer;
        let mark = if is_here { '>' } else { ' ' };
        let label = format!("{mark} {number} {:17} ", rung.name);
        out += &terminal.wrap(&rung.fits_when, &label, &" ".repeat(22));
    }
    out
}

/// One of the method's tests: a question, and the points below it.
pub fn checklist(terminal: &Terminal, test: &str) -> String {
    let Some((question, points)) = test.split_once("\n\n") else {
        return String::new();
    };
    let mut out = paint(BOLD, question) + "\n";
    for point in points.lines() {
        out += &terminal.wrap(point, "  ", "    ");
    }
    out
}

/// `details` gives the lines below an entry's title.
fn listing(
    terminal: &Terminal,
    heading: &str,
    listing: &Listing,
    details: fn(&Terminal, &Known) -> String,
) -> String {
    let heading = match listing.entries.len() {
        0 => format!("{heading}: nothing"),
        shown if shown < listing.total => {
            format!(
                "{heading}: {shown} of {}; `hcl query` lists them all",
                listing.total
            )
        }
        _ => heading.to_owned(),
    };
    let room = terminal.width.unwrap_or(PIPE_WIDTH) - 2;
    let mut out = paint(BOLD, heading) + "\n";
    for (position, entry) in listing.entries.iter().enumerate() {
        let mark = if entry.planned { " (planned)" } else { "" };
        let title = text::shorten(&format!("{}{mark} — {}", entry.id, entry.title), room);
        out += &terminal.wrap(&title, "  ", "  ");
        if position >= MOST_IN_FULL && entry.outcome == Outcome::Current {
            continue;
        }
        out += &details(terminal, entry);
        if entry.outcome == Outcome::Current {
            out += &cautions(terminal, entry);
        }
    }
    out
}

fn cautions(terminal: &Terminal, entry: &Known) -> String {
    let mut out = String::new();
    for (label, text) in [("Risk", &entry.risk), ("Follow-up", &entry.follow_ups)] {
        if let Some(text) = text {
            out += &terminal.wrap(&format!("{label}: {text}"), "    ", "      ");
        }
    }
    out
}

fn brief(terminal: &Terminal, entry: &Known) -> String {
    match entry.outcome {
        Outcome::Current => String::new(),
        _ => outcome(terminal, entry),
    }
}

fn with_ideas(terminal: &Terminal, entry: &Known) -> String {
    let mut ideas = entry.lost.clone();
    for idea in &entry.considered {
        ideas.push(format!("Considered: {idea}"));
    }
    let mut out = outcome(terminal, entry);
    for idea in ideas.iter().take(MOST_IDEAS) {
        out += &terminal.wrap(idea, "    - ", "      ");
    }
    out
}

fn outcome(terminal: &Terminal, entry: &Known) -> String {
    let line = match entry.layer {
        Some(layer) => format!("{layer}; {}", entry.outcome),
        None => entry.outcome.to_string(),
    };
    terminal.wrap(&line, "    ", "    ")
}
