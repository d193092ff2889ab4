use super::Exit;
use super::terminal::{BOLD, Terminal, paint};
use super::values::Output;
use crate::error::Result;
use crate::ops::{Workspace, World, init};
use crate::text;

/// Start a log in this folder, or adopt one that was kept by hand
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hcl init\n  hcl init --team")]
pub struct Args {
    /// Set up for parallel pull requests: unique ids, entries frozen at merge, the index
    /// kept on the trunk
    #[arg(long)]
    team: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = Workspace::here(world)?;
        let response = init::run(&workspace, self.team)?;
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
        Ok(Exit::Done)
    }
}

fn render(terminal: &Terminal, response: &init::Response) -> String {
    let mut out = String::new();
    for path in &response.written {
        out += &format!("wrote {}\n", text::printable(path));
    }
    if response.written.is_empty() {
        out += "the log is already set up\n";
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
