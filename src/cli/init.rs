use hcl_base::error::{Error, Result};
use hcl_base::text;

use super::exit::Exit;
use super::terminal::{BOLD, Terminal, paint};
use super::values::OutputArgs;
use crate::install::survey::{Choice, Harness};
use crate::ops::init;
use crate::workspace::{Workspace, World};

/// Start a log in this folder, or adopt one that was kept by hand
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hcl init\n  hcl init --team\n  hcl init --harness instructions"
)]
pub struct Args {
    /// Set up for parallel pull requests: entries can be revised until they are merged, and
    /// only the trunk updates the index
    #[arg(long)]
    team: bool,
    /// What to watch: the `agent` that this repository builds, its `instructions` for a coding
    /// agent, or `both`. Default: a guess from its files
    #[arg(long, value_name = "KIND")]
    harness: Option<Harness>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = Workspace::here(world)?;
        let asks = terminal.is_interactive() && !self.output.is_json();
        let request = init::Request {
            team: self.team,
            harness: self.harness,
            questions: asks.then_some(terminal),
        };
        let response = init::run(&workspace, &request)?;
        if self.output.is_json() {
            terminal.json(&response)?;
            return Ok(Exit::Done);
        }
        terminal.print(&render(terminal, &response))?;
        terminal.aside("");
        terminal.notes(&response.notes);
        let config = terminal.path(&workspace, &workspace.layout.config());
        terminal.aside(&format!(
            "Correct the components in {}.\nAfter your next fix, run {}.",
            paint(BOLD, config),
            paint(BOLD, "hcl new")
        ));
        if !response.findings.is_empty() {
            terminal.print(&findings(terminal, &response.findings))?;
        }
        Ok(Exit::Done)
    }
}

impl init::Questions for Terminal {
    fn harness(&self, guess: &Choice) -> Result<Harness> {
        let seen = format!("This looks like `{}`: {}.", guess.kind, guess.reason);
        self.aside(&self.wrap(&seen, "", ""));
        let line = |kind: &Harness| format!("{kind:13} {}", describe(*kind));
        let choices = Harness::ALL.iter().map(line).collect();
        let answer = inquire::Select::new("What should the log watch?", choices)
            .with_starting_cursor(guess.kind as usize)
            .with_formatter(&|choice| Harness::ALL[choice.index].to_string())
            .raw_prompt();
        Ok(Harness::ALL[answer.map_err(stopped)?.index])
    }

    fn confirm(&self, prompts: &[String]) -> Result<bool> {
        self.aside("These look like your prompts:");
        self.aside(&self.wrap(&prompts.join("\n"), "  ", "  "));
        let question = inquire::Confirm::new("Watch them?").with_default(true);
        let answer = question
            .with_help_message("You can change `prompts` in the config later")
            .prompt();
        answer.map_err(stopped)
    }
}

fn stopped(_: inquire::InquireError) -> Error {
    Error::new("stopped; nothing was written")
}

fn describe(kind: Harness) -> &'static str {
    match kind {
        Harness::Agent => "the agent that this repository builds",
        Harness::Instructions => "the instructions for a coding agent",
        Harness::Both => "the agent, and the instructions for a coding agent",
    }
}

fn findings(terminal: &Terminal, findings: &[String]) -> String {
    let mut out = "\nA first look at your prompts:\n".to_owned();
    for finding in findings {
        out += &terminal.wrap(finding, "  - ", "    ");
    }
    out + &format!(
        "See all with {} and {}.",
        paint(BOLD, "hcl prompt blame"),
        paint(BOLD, "hcl prompt lint")
    )
}

fn render(terminal: &Terminal, response: &init::Response) -> String {
    let mut out = String::new();
    for path in &response.written {
        let verb = if response.updated.contains(path) {
            "updated"
        } else {
            "wrote"
        };
        out += &format!("{verb} {}\n", text::printable(path));
    }
    if response.written.is_empty() {
        out += "the log is already set up\n";
    }
    if let Some(Choice { kind, reason }) = &response.harness {
        let chosen = format!("Watching {}: {reason}.", describe(*kind));
        out += "\n";
        out += &terminal.wrap(&chosen, "", "");
    }
    if !response.prompts.is_empty() {
        out += "\nPrompts:\n";
        out += &terminal.wrap(&response.prompts.join("\n"), "  ", "  ");
    }
    if response.components.is_empty() {
        out += "\nNo file here matches a component yet.\n";
    } else {
        out += "\nComponents in this tree:\n";
    }
    for (component, files) in &response.components {
        let label = format!("  {component:18} ");
        out += &terminal.wrap(&text::some_of(files, 3), &label, &" ".repeat(21));
    }
    out
}
