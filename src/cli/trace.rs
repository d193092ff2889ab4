use super::Exit;
use super::terminal::Terminal;
use super::values::Output;
use crate::error::{Error, Result};
use crate::ops::input;
use crate::ops::trace::{self, Clean, Content, Source};
use crate::ops::{Workspace, World};
use crate::text;
use crate::trace::Turns;
use crate::tree::{Limit, Tree};

/// Read an agent's trace as numbered turns, or store it as evidence
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  hcl trace show run.jsonl --turns 6-8\n  hcl trace add run.jsonl"
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print a summary, any loops, and the turns
    Show {
        /// A trace's file, a stored trace's name, or - for stdin
        #[arg(value_name = "FILE|NAME")]
        file: String,
        /// Only these turns
        #[arg(long, value_name = "A-B")]
        turns: Option<Turns>,
        #[command(flatten)]
        output: Output,
    },
    /// Store the readable form under traces/, with credentials masked, and print its name
    Add {
        /// A trace's file, or - for stdin
        #[arg(value_name = "FILE|-")]
        file: String,
        /// The name to store it under [default: the conversation's id]
        #[arg(long, value_name = "N")]
        name: Option<String>,
        /// Only these turns, with their numbers
        #[arg(long, value_name = "A-B", conflicts_with = "raw")]
        turns: Option<Turns>,
        /// Store the source itself, still masked
        #[arg(long)]
        raw: bool,
        #[command(flatten)]
        output: Output,
    },
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        match self.command {
            Command::Show {
                file,
                turns,
                output,
            } => show(world, terminal, &file, turns, &output),
            Command::Add {
                file,
                name,
                turns,
                raw,
                output,
            } => {
                let workspace = Workspace::open(world)?;
                let clean = Clean::new(world, input::source(world, &file)?, turns, raw)?;
                let stored = trace::add(&workspace, clean, name.as_deref(), turns)?;
                stored.notes.iter().for_each(|note| terminal.note(note));
                terminal.note(format!(
                    "{}masked {}",
                    if stored.is_new {
                        ""
                    } else {
                        "it was stored before; "
                    },
                    text::count(stored.masked, "credential")
                ));
                if output.is_json() {
                    terminal.json(&stored)
                } else {
                    terminal.raw(&format!("{}\n", stored.name))
                }
            }
        }?;
        Ok(Exit::Done)
    }
}

fn show(
    world: &World,
    terminal: &Terminal,
    file: &str,
    turns: Option<Turns>,
    output: &Output,
) -> Result<()> {
    let workspace = Workspace::open(world)
        .ok()
        .filter(|_| !world.folder.join(file).is_file());
    let source = match workspace
        .as_ref()
        .and_then(|workspace| Some((workspace, trace::find(workspace, file)?)))
    {
        Some((workspace, path)) => Source {
            name: file.to_owned(),
            bytes: workspace
                .tree
                .read(&path, Limit::EVIDENCE)?
                .unwrap_or_default(),
        },
        None => input::source(world, file)?,
    };
    let clean = Clean::new(world, source, turns, false)?;
    let is_stored = workspace.is_some() && file != "-";
    match &clean.content {
        Content::Read(trace) if output.is_json() => {
            trace.notes.iter().for_each(|note| terminal.note(note));
            terminal.json(&trace.summary)
        }
        Content::Raw(_) if output.is_json() || !is_stored => Err(Error::new(format!("{file} is in no trace format that hcl knows"))
            .hint("`hcl trace add` stores it as it is. hcl reads Claude Code, Codex, OpenAI and Anthropic messages, SWE-agent, mini-swe-agent, OTLP JSON, Langfuse and ATIF")),
        Content::Raw(_) => terminal.raw(&clean.into_text().0),
        Content::Read(trace) => {
            // The summary has scrolled away by the end of a long trace.
            let summary = &trace.summary;
            let loops = summary.loops.iter().map(|found| format!("; a loop of {} in {}", found.tool, found.turns()));
            let last = format!("{}, {}{}", text::count(summary.model_turns, "turn"), text::count(summary.tool_calls, "tool call"), loops.collect::<String>());
            let notes: Vec<_> = trace.notes.iter().cloned().chain([last]).collect();
            terminal.raw(&clean.into_text().0)?;
            notes.iter().for_each(|note| terminal.note(note));
            Ok(())
        }
    }
}
