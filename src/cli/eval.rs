use anstyle::Style;
use hcl_base::error::Result;
use hcl_base::text;
use hcl_evidence::eval::{self, Comparison, Group, Report, Tone, Verdict};

use super::exit::Exit;
use super::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Terminal, YELLOW, paint};
use super::values::OutputArgs;
use crate::evidence::eval::{Options, ResultReader, entries_behind};
use crate::request::input;
use crate::workspace::{Workspace, World};

/// Summarise eval results, or compare them before and after a change
#[derive(clap::Args)]
#[command(after_help = "\
It reads JUnit XML, promptfoo's JSON, Inspect logs, and tables as JSON, JSON Lines, CSV or TSV.

It exits 1 when the results are worse by more than chance, when a case that always passed now \
never does, or when the suite no longer runs.

Examples:
  hcl eval before.xml after.xml
  hcl eval runs/before runs/after --confirmed")]
pub struct Args {
    /// A file of results, or a folder of runs. In a comparison, those from before the change
    file: String,
    /// The results from after the change, to compare with FILE
    after: Option<String>,
    /// For noisy evals: exit 1 only if the results are worse by more than chance, or the suite no
    /// longer runs
    #[arg(long, requires = "after")]
    confirmed: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = Workspace::nearest(world)?;
        let reader = ResultReader::new(&workspace, &self.options)?;
        let first = input::runs(world, &self.file)?;
        let mut notes = Vec::new();
        let Some(after) = &self.after else {
            let report = reader.summarise(&first, &mut notes)?;
            let unfinished = report.summary.unfinished.iter();
            notes.extend(unfinished.map(|why| format!("the run did not finish: {why}")));
            terminal.notes(&notes);
            self.print(terminal, &report, render_report)?;
            return Ok(Exit::Done);
        };
        let mut comparison = reader.compare(&[first, input::runs(world, after)?], &mut notes)?;
        notes.extend(comparison.caveats());
        for (case, id, title) in entries_behind(&workspace, &comparison.lists.regressed)? {
            notes.push(format!("{case} is a case of {id}, \"{title}\""));
            comparison
                .entries
                .entry(case)
                .or_default()
                .push(id.to_string());
        }
        self.print(terminal, &comparison, render_comparison)?;
        terminal.notes(&notes);
        Ok(Exit::broken_if(comparison.fails(self.confirmed)))
    }

    fn print<T: serde::Serialize>(
        &self,
        terminal: &Terminal,
        found: &T,
        render: fn(&Terminal, &T) -> String,
    ) -> Result<()> {
        if self.output.is_json() {
            terminal.json(found)
        } else {
            terminal.print(&render(terminal, found))
        }
    }
}

/// The first line of a report, such as "38 passed, 2 failed, 0 skipped of 40", and their source.
fn totals(report: &Report) -> String {
    let summary = &report.summary;
    let mut counts = Vec::new();
    if summary.scored == 0 || summary.passed + summary.failed > 0 {
        counts.push(format!(
            "{} passed, {} failed",
            summary.passed, summary.failed
        ));
    }
    if summary.scored > 0 {
        counts.push(format!("{} scored", summary.scored));
    }
    counts.push(format!("{} skipped", summary.skipped - summary.errors));
    if summary.errors > 0 {
        counts.push(text::count(summary.errors, "error"));
    }
    let mut about = vec![summary.format.to_owned()];
    if let Some(cases) = summary.cases {
        about.push(format!("attempts at {}", text::count(cases, "case")));
    }
    if let Some(reducer) = &report.reducer {
        about.push(format!("reduced by {reducer}"));
    }
    let counts = counts.join(", ");
    format!("{counts} of {} ({})\n", summary.total, about.join("; "))
}

fn render_report(terminal: &Terminal, report: &Report) -> String {
    let mut out = totals(report);
    let (figures, kind) = if report.metrics.is_empty() {
        (&report.means, "mean ")
    } else {
        (&report.metrics, "")
    };
    for (name, value) in figures {
        let figure = eval::figure(value.as_f64().unwrap_or(f64::NAN));
        out += &line(terminal, name, &format!("{kind}{figure}"));
    }
    out += &cases(terminal, &Group::of("failed", Tone::Bad, &report.failures));
    out + &cases(terminal, &Group::of("flaky", Tone::Doubtful, &report.flaky))
}

fn render_comparison(terminal: &Terminal, comparison: &Comparison) -> String {
    let mut out = match comparison.totals() {
        Some(totals) => line(
            terminal,
            "passed",
            &format!("{totals} ({})", comparison.extent()),
        ),
        None => line(terminal, "scored", &comparison.extent()),
    };
    for score in &comparison.judgement.scores {
        out += &line(terminal, &score.name, &score.words());
    }
    for (label, change) in comparison.facts() {
        out += &line(terminal, label, &change);
    }
    for group in comparison.groups() {
        out += &cases(terminal, &group);
    }
    let style = match comparison.verdict {
        Verdict::Worse => RED.bold(),
        Verdict::Better => GREEN.bold(),
        Verdict::Unclear => YELLOW.bold(),
        Verdict::Same => BOLD,
    };
    out += &format!(
        "\n{}",
        terminal.labelled(style, "verdict", &comparison.grounds())
    );
    for step in comparison.next_steps() {
        out += &terminal.labelled(DIM, "next", &step);
    }
    out
}

fn line(terminal: &Terminal, label: &str, value: &str) -> String {
    let label = format!("{:9} ", text::printable(label));
    let wrapped = terminal.wrap(value, &label, &" ".repeat(10));
    match wrapped.strip_prefix(&label) {
        Some(rest) => paint(BOLD, &label) + rest,
        None => wrapped,
    }
}

fn cases(terminal: &Terminal, group: &Group) -> String {
    if group.cases.is_empty() {
        return String::new();
    }
    let style: Style = match group.tone {
        Tone::Bad => RED,
        Tone::Good => GREEN,
        Tone::Doubtful => YELLOW,
        Tone::Neutral => PLAIN,
    };
    let mut out = format!(
        "\n{}\n",
        paint(style, format!("{} ({})", group.heading, group.cases.len()))
    );
    for (name, counts) in &group.cases {
        out += &terminal.wrap(&format!("{name}{counts}"), "  ", "    ");
    }
    out
}
