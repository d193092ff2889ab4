use super::Exit;
use super::show::{headline, styled};
use super::terminal::{BOLD, Terminal};
use super::values::Output;
use crate::error::Result;
use crate::ops::{Workspace, World, why};
use crate::text;

/// Find the entries behind a file, or behind one of its lines
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hcl why prompts/system.md:12")]
pub struct Args {
    /// A file, with or without a line number
    #[arg(value_name = "PATH[:LINE]")]
    place: String,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let parts = text::regex!(r"^(.+?)(?::|#L)([0-9]+)(?::[0-9]*)?$").captures(&self.place);
        let (path, line) = parts.as_ref().map_or((self.place.as_str(), None), |parts| {
            (&parts[1], Some(parts[2].parse().unwrap_or(usize::MAX)))
        });
        let response = why::run(&Workspace::open(world)?, path, line)?;
        if self.output.is_json() {
            return terminal.json(&response).map(|()| Exit::Done);
        }
        let mut blocks = Vec::from_iter(
            response
                .line
                .as_ref()
                .map(|line| terminal.wrap(&line.text, "> ", "> ")),
        );
        for entry in &response.entries {
            let status = entry
                .superseded_by
                .as_ref()
                .map_or(entry.status.to_string(), |successor| {
                    format!("superseded by {successor}")
                });
            let facts = [
                ("status", Some(status.as_str())),
                ("signal", entry.text("signal")),
                ("test", entry.text("test")),
            ];
            let facts = facts.into_iter().filter_map(|(label, value)| {
                Some(terminal.wrap(
                    &text::shorten(value?, 300),
                    &format!("  {label:7} "),
                    &" ".repeat(10),
                ))
            });
            blocks.push(
                styled(BOLD, &terminal.wrap(&headline(entry), "", "")) + &facts.collect::<String>(),
            );
        }
        if response.entries.is_empty() {
            let said = match response.line.map(|line| line.commit.zip(line.subject)) {
                Some(Some((commit, subject))) => {
                    format!(
                        "No entry explains this line. It came with commit {commit:.7}, \"{subject}\"."
                    )
                }
                Some(None) => {
                    "No entry explains this line, and it is not committed yet.".to_owned()
                }
                None => format!("No entry lists {path}."),
            };
            blocks.push(terminal.wrap(&said, "", ""));
        }
        terminal.print(&blocks.join("\n")).map(|()| Exit::Done)
    }
}
