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
    /// Set up for parallel pull requests: unique ids, entries frozen at merge, the index kept on the trunk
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
        let mut out: String = response
            .written
            .iter()
            .map(|path| format!("wrote {}\n", text::printable(path)))
            .collect();
        if out.is_empty() {
            out += "the log is already set up\n";
        }
        out += if response.components.is_empty() {
            "\nNo file here matches a component yet.\n"
        } else {
            "\nComponents in this tree:\n"
        };
        for (component, files) in &response.components {
            out += &terminal.wrap(
                &text::some_of(files, 3),
                &format!("  {component:18} "),
                &" ".repeat(21),
            );
        }
        terminal.print(&out)?;
        terminal.aside("");
        response.notes.iter().for_each(|note| terminal.note(note));
        let config = terminal.path(&workspace, &workspace.layout.config());
        terminal.aside(&format!(
            "Correct the components in {}.\nAfter your next fix, run {}.",
            paint(BOLD, config),
            paint(BOLD, "hcl new")
        ));
        Ok(Exit::Done)
    }
}
