use anstyle::Style;

use super::Exit;
use super::terminal::{BOLD, GREEN, PLAIN, RED, Terminal, YELLOW, paint};
use super::values::Output;
use crate::error::Result;
use crate::eval::{Comparison, Run};
use crate::ops::World;
use crate::ops::input;

/// Summarise an eval run, or compare two case by case
#[derive(clap::Args)]
#[command(
    after_help = "It reads JUnit XML, promptfoo JSON and Inspect logs, and exits 1 when a case \
    regressed.\n\n\
    Example:\n  \
    hcl eval before.xml after.xml"
)]
pub struct Args {
    /// A run's results; of two, the earlier
    file: String,
    /// The results after a change
    after: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let before = read(world, terminal, &self.file)?;
        match &self.after {
            Some(after) => self.compare(terminal, &before, &read(world, terminal, after)?),
            None => self.summarise(terminal, &before),
        }
    }

    fn summarise(&self, terminal: &Terminal, run: &Run) -> Result<Exit> {
        let summary = run.summary();
        if self.output.is_json() {
            terminal.json(&summary)?;
            return Ok(Exit::Done);
        }
        let mut out = format!(
            "{} passed, {} failed, {} skipped of {} ({})\n",
            summary.passed, summary.failed, summary.skipped, summary.total, summary.format
        );
        out += &cases(terminal, RED, "failed", &run.failures());
        terminal.print(&out)?;
        Ok(Exit::Done)
    }

    fn compare(&self, terminal: &Terminal, before: &Run, after: &Run) -> Result<Exit> {
        let comparison = Comparison::of(before, after);
        if comparison.added.len() == comparison.after.total {
            terminal.note("the runs share no case, so a regression would not show");
        }
        if self.output.is_json() {
            terminal.json(&comparison)?;
        } else {
            terminal.print(&render(terminal, &comparison))?;
        }
        Ok(Exit::broken_if(comparison.is_worse()))
    }
}

fn read(world: &World, terminal: &Terminal, name: &str) -> Result<Run> {
    let source = input::source(world, name)?;
    let run = Run::read(&source.bytes).map_err(|error| error.within(name))?;
    if let Some(note) = &run.note {
        terminal.note(format!("{name}: {note}"));
    }
    Ok(run)
}

fn render(terminal: &Terminal, comparison: &Comparison) -> String {
    let mut out = figure("passed", &comparison.totals());
    for (name, change) in comparison.costs() {
        out += &figure(name, &change);
    }
    let not_run_before = "failing, and not run before";
    out += &cases(terminal, RED.bold(), "regressed", &comparison.regressed);
    out += &cases(terminal, GREEN, "fixed", &comparison.fixed);
    out += &cases(terminal, YELLOW, not_run_before, &comparison.newly_failing);
    out += &cases(terminal, YELLOW, "no longer run", &comparison.skipped);
    out += &cases(terminal, YELLOW, "removed", &comparison.removed);
    out += &cases(terminal, PLAIN, "added", &comparison.added);
    out
}

fn figure(name: &str, change: &str) -> String {
    format!("{} {change}\n", paint(BOLD, format!("{name:9}")))
}

fn cases(terminal: &Terminal, style: Style, label: &str, names: &[String]) -> String {
    if names.is_empty() {
        return String::new();
    }
    let heading = paint(style, format!("{label} ({})", names.len()));
    let mut out = format!("\n{heading}\n");
    for name in names {
        out += &terminal.wrap(name, "  ", "    ");
    }
    out
}
