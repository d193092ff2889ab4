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
    after_help = "It reads JUnit XML, promptfoo JSON and Inspect logs, and exits 1 when a case regressed.\n\nExample:\n  hcl eval before.xml after.xml"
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
        let read = |name: &String| -> Result<Run> {
            let run = Run::read(&input::source(world, name)?.bytes)
                .map_err(|error| error.within(name))?;
            run.note
                .iter()
                .for_each(|note| terminal.note(format!("{name}: {note}")));
            Ok(run)
        };
        let list = |style, label: &str, names: &[String]| match names.len() {
            0 => String::new(),
            count => {
                format!("\n{}\n", paint(style, format!("{label} ({count})")))
                    + &names
                        .iter()
                        .map(|name| terminal.wrap(name, "  ", "    "))
                        .collect::<String>()
            }
        };
        let run = read(&self.file)?;
        let Some(after) = self.after.as_ref().map(read).transpose()? else {
            let summary = run.summary();
            let line = format!(
                "{} passed, {} failed, {} skipped of {} ({})\n",
                summary.passed, summary.failed, summary.skipped, summary.total, summary.format
            );
            if self.output.is_json() {
                terminal.json(&summary)
            } else {
                terminal.print(&(line + &list(RED, "failed", &run.failures())))
            }?;
            return Ok(Exit::Done);
        };
        let comparison = Comparison::of(&run, &after);
        if comparison.added.len() == comparison.after.total {
            terminal.note("the runs share no case, so a regression would not show");
        }
        if self.output.is_json() {
            terminal.json(&comparison)?;
        } else {
            let figures = [("passed", comparison.totals())]
                .into_iter()
                .chain(comparison.costs());
            let lists = [
                list(RED.bold(), "regressed", &comparison.regressed),
                list(GREEN, "fixed", &comparison.fixed),
                list(
                    YELLOW,
                    "failing, and not run before",
                    &comparison.newly_failing,
                ),
                list(YELLOW, "no longer run", &comparison.skipped),
                list(YELLOW, "removed", &comparison.removed),
                list(PLAIN, "added", &comparison.added),
            ];
            terminal.print(
                &figures
                    .map(|(name, change)| {
                        format!("{} {change}\n", paint(BOLD, format!("{name:9}")))
                    })
                    .chain(lists)
                    .collect::<String>(),
            )?;
        }
        Ok(if comparison.is_worse() {
            Exit::RuleBroken
        } else {
            Exit::Done
        })
    }
}
