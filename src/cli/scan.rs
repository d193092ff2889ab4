use hcl_base::error::{Error, Result};
use hcl_base::text::{self, count};

use super::terminal::{BOLD, DIM, Terminal, styled};
use super::values::OutputArgs;
use crate::evidence::scan::{self, FailureGroup, Read, Response, Share};
use crate::workspace::World;

/// Group the failures of many traces by tool and error, the commonest first
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hcl trace scan runs/\n  hcl trace scan runs/today --before runs/last-week"
)]
pub struct Args {
    /// Traces, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<String>,
    /// Earlier traces, to compare each failure's rate with; can be repeated
    #[arg(long, value_name = "PATH")]
    before: Vec<String>,
    /// How many groups to show; the JSON has all
    #[arg(long, value_name = "N", default_value_t = 15)]
    limit: usize,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<()> {
        let progress = |done, total| terminal.progress("reading traces", done, total);
        let response = scan::run(world, &self.paths, &self.before, &progress)?;
        for read in std::iter::once(&response.read).chain(&response.before) {
            terminal.notes(&unreadable(read));
            terminal.notes(&read.notes);
        }
        if self.output.is_json() {
            return terminal.json(&response);
        }
        if response.read.conversations == 0 {
            let error = Error::new("none of these files is a trace that hcl can read");
            return Err(error.hint("`hcl trace show FILE` says more about one of them"));
        }
        terminal.print(&render(terminal, &response, self.limit))
    }
}

fn unreadable(read: &Read) -> Vec<String> {
    const MOST: usize = 10;
    let named = read.unreadable.iter().zip(&read.reasons).take(MOST);
    let mut notes: Vec<_> = named
        .map(|(file, reason)| format!("could not read {file}: {reason}"))
        .collect();
    if read.unreadable.len() > MOST {
        notes.push(format!(
            "nor {} more; `--json` names all",
            read.unreadable.len() - MOST
        ));
    }
    notes
}

fn render(terminal: &Terminal, response: &Response, limit: usize) -> String {
    let mut out = String::new();
    for failure in response.failures.iter().take(limit) {
        out += &group(terminal, failure, response);
    }
    let read = &response.read;
    let now = response
        .failures
        .iter()
        .filter(|failure| failure.share.conversations > 0);
    let mut summary = format!(
        "{} of failure in {}",
        count(now.count(), "kind"),
        count(read.conversations, "conversation")
    );
    if !read.unreadable.is_empty() {
        summary += &format!(
            "; {} could not be read",
            count(read.unreadable.len(), "file")
        );
    }
    if response.failures.len() > limit {
        summary += &format!("; `--limit {}` shows all", response.failures.len());
    }
    out + &terminal.wrap(&summary, "", "")
}

fn group(terminal: &Terminal, failure: &FailureGroup, response: &Response) -> String {
    let line = |text: &str| terminal.wrap(text, "  ", "    ");
    let mut out = styled(
        BOLD,
        &terminal.wrap(&format!("{}: {}", failure.tool, failure.error), "", "    "),
    );
    match failure.before.as_ref().zip(response.before.as_ref()) {
        Some((before, earlier)) => {
            let before = share(before, earlier, Interval::Shown);
            let now = share(&failure.share, &response.read, Interval::Shown);
            out += &line(&format!("before: {before}"));
            out += &line(&format!("now:    {now}"));
        }
        None => out += &line(&share(&failure.share, &response.read, Interval::Hidden)),
    }
    if !failure.entries.is_empty() {
        out += &line(&format!("logged in {}", text::some_of(&failure.entries, 5)));
    }
    for place in &failure.examples {
        let mut words = place.file.to_string();
        if let Some(id) = &place.conversation {
            words += &format!(", conversation {id}");
        }
        words += &format!(", {}", place.turns());
        out += &styled(DIM, &line(&words));
    }
    out + "\n"
}

enum Interval {
    Shown,
    Hidden,
}

fn share(share: &Share, read: &Read, interval: Interval) -> String {
    let rate = 100.0 * share.rate;
    let [low, high] = share.interval.map(|bound| 100.0 * bound);
    let interval = match interval {
        Interval::Shown => format!("; 95% interval {low:.1}–{high:.1}%"),
        Interval::Hidden => String::new(),
    };
    let mut words = format!(
        "{} of {} ({rate:.1}%{interval})",
        share.conversations,
        count(read.conversations, "conversation")
    );
    if share.loops > 0 {
        words += &format!(", looping in {}", share.loops);
    }
    words
}
