use hcl_base::error::Result;
use hcl_base::{secret, text};

use super::exit::Exit;
use super::show::headline;
use super::terminal::{BOLD, DIM, Terminal, styled};
use super::values::OutputArgs;
use crate::blame::why::{BlamedLine, LineWording, Response};
use crate::ops::why;
use crate::view::EntryView;
use crate::workspace::{Workspace, World};

/// Find the entries behind a file, or behind one of its lines
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hcl why prompts/system.md:12")]
pub struct Args {
    /// A file, with or without a line number
    #[arg(value_name = "PATH[:LINE]")]
    place: String,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let (path, line) = split(&self.place);
        let response = why::run(&Workspace::open(world)?, path, line)?;
        if self.output.is_json() {
            terminal.json(&response)?;
        } else {
            terminal.print(&render(terminal, &response, path))?;
        }
        Ok(Exit::Done)
    }
}

/// A place as an editor, a compiler or a forge writes it.
fn split(place: &str) -> (&str, Option<usize>) {
    match text::regex!(r"^(.+?)(?::|#L)([0-9]+)(?::[0-9]*)?$").captures(place) {
        Some(parts) => {
            let (_, [path, line]) = parts.extract();
            (path, Some(line.parse().unwrap_or(usize::MAX)))
        }
        None => (place, None),
    }
}

fn render(terminal: &Terminal, response: &Response, path: &str) -> String {
    let mut blocks = Vec::new();
    if response.line.is_none() {
        blocks.extend(
            response
                .entries
                .iter()
                .map(|entry| describe(terminal, entry)),
        );
    }
    for line in response.line.iter().chain(&response.others) {
        blocks.push(terminal.wrap(&line.text, "> ", "> "));
        if line.entries().is_empty() {
            blocks.extend(unexplained(terminal, line));
        }
        if line.reworded {
            let sentence = "This entry wrote the rule. It has been reworded since, with no entry.";
            blocks.push(terminal.wrap(sentence, "", ""));
        }
        let own = response
            .entries
            .iter()
            .filter(|entry| line.entries().contains(&entry.id));
        blocks.extend(own.map(|entry| describe(terminal, entry)));
        if line.wordings.len() > 1 {
            blocks.push(wordings(terminal, &line.wordings));
        }
    }
    if blocks.is_empty() {
        return terminal.wrap(&format!("No entry lists {path}."), "", "");
    }
    blocks.join("\n")
}

/// Without an entry, the commit's message is the best reason that there is.
fn unexplained(terminal: &Terminal, line: &BlamedLine) -> Vec<String> {
    let (Some(commit), Some(message)) = (&line.commit, &line.message) else {
        let sentence = match line.wordings.len() {
            1 => "No entry explains this line, and it is not committed yet.",
            _ => "No entry explains this line, and this wording is not committed yet.",
        };
        return vec![terminal.wrap(sentence, "", "")];
    };
    let mut commits = line.wordings.iter().filter_map(|one| one.commit.as_ref());
    let mut sentence = "No entry explains this line. ".to_owned();
    sentence += &match commits.next_back().filter(|first| *first != commit) {
        Some(first) => {
            format!("It began in commit {first:.7}, and got this wording in commit {commit:.7}")
        }
        None => format!("It came with commit {commit:.7}"),
    };
    if let Some(number) = line.pull_request {
        sentence += &format!(", in pull request #{number}");
    }
    // A key of several lines is only recognised in the whole text.
    let message = secret::shown(message);
    let indented = message.lines().map(|line| match line.trim() {
        "" => "\n".to_owned(),
        _ => terminal.wrap(line, "  ", "  "),
    });
    vec![
        terminal.wrap(&format!("{sentence}:"), "", ""),
        indented.collect(),
    ]
}

fn describe(terminal: &Terminal, entry: &EntryView) -> String {
    let status = match &entry.superseded_by {
        Some(successor) => format!("superseded by {successor}"),
        None => entry.status.to_string(),
    };
    let facts = [
        ("status", Some(status.as_str())),
        ("signal", entry.text("signal")),
        ("test", entry.text("test")),
    ];
    let mut block = styled(BOLD, &terminal.wrap(&headline(entry), "", ""));
    for (label, value) in facts {
        if let Some(value) = value {
            block += &terminal.wrap(
                &text::shorten(value, 300),
                &format!("  {label:7} "),
                &" ".repeat(10),
            );
        }
    }
    block
}

fn wordings(terminal: &Terminal, wordings: &[LineWording]) -> String {
    let mut block = styled(BOLD, "Its wordings, newest first");
    for wording in wordings {
        let source = match (wording.entries.first(), &wording.commit, &wording.subject) {
            (Some(id), ..) => format!("logged in {id}"),
            (None, Some(commit), Some(subject)) => {
                format!("not logged: commit {commit:.7}, \"{subject}\"")
            }
            (None, ..) => "not logged, and not committed yet".to_owned(),
        };
        block += &terminal.wrap(wording.text.trim(), "  > ", "  > ");
        block += &styled(DIM, &terminal.wrap(&source, "    ", "    "));
    }
    block
}
