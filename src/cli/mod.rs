//! The command line: arguments, the wizard, renderers and the exit status.

mod agent;
mod allocator;
mod amend;
mod audit;
mod check;
mod completions;
mod diagnostics;
mod editor;
mod eval;
mod exit;
mod explain;
mod guide;
mod help;
mod import;
mod init;
mod install;
mod man;
mod mend;
mod new;
mod prompt;
mod query;
mod questions;
mod receipt;
mod report;
mod scan;
mod show;
mod stats;
mod table;
mod terminal;
mod trace;
mod values;
mod why;
mod wizard;
mod world;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use hcl_base::error::Result;

use crate::workspace::World;
use exit::Exit;
use terminal::Terminal;
use world::{environment, world};

pub use allocator::Allocator;

/// An append-only log of changes to an AI agent's harness, kept in git
#[derive(Parser)]
#[command(
    name = "hcl",
    version,
    arg_required_else_help = true,
    max_term_width = 100
)]
struct Cli {
    /// Start in DIR, and look for the log from there
    #[arg(short = 'C', global = true, value_name = "DIR", display_order = 900)]
    folder: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(Box<new::Args>),
    #[command(visible_aliases = ["list", "log", "search"])]
    Query(query::Args),
    #[command(visible_alias = "verify")]
    Check(check::Args),
    Review(audit::Review),
    Audit(audit::Audit),
    Show(show::Args),
    Why(why::Args),
    Guide(guide::Args),
    Stats(stats::Args),
    Report(report::Args),
    Trace(trace::Args),
    Eval(eval::Args),
    Prompt(prompt::Args),
    Amend(Box<amend::Args>),
    Supersede(mend::Supersede),
    Index(mend::Index),
    Restore(mend::Restore),
    Resolve(mend::Resolve),
    Migrate(mend::Migrate),
    Init(init::Args),
    Import(import::Args),
    Install(install::Args),
    Hook(agent::HookArgs),
    Mcp(agent::Mcp),
    Explain(explain::Args),
    Completions(completions::Args),
    Man(man::Args),
}

pub fn main() -> ExitCode {
    if agent::HookArgs::is_called() {
        Allocator::exit_with(Exit::Done as u8);
        run();
        return ExitCode::SUCCESS;
    }
    ExitCode::from(run() as u8)
}

fn run() -> Exit {
    let env = environment();
    let cli = match parse() {
        Ok(cli) => cli,
        Err(usage) if usage.use_stderr() => {
            // The message may repeat an argument, and a world hides its secrets.
            let _ = world(".".into(), env.clone());
            Terminal::new(None, &env).aside(&usage.render().ansi().to_string());
            return Exit::Failed;
        }
        // clap reports `--help` and `--version` as errors too.
        Err(help) => {
            let _ = help.print();
            return Exit::Done;
        }
    };
    let terminal = Terminal::new(cli.folder.clone(), &env);
    let folder = cli.folder.unwrap_or(".".into());
    match world(folder, env).and_then(|world| cli.command.run(&world, &terminal)) {
        Ok(exit) => exit,
        Err(error) => {
            diagnostics::report(&error, &terminal);
            if error.broken.is_empty() {
                Exit::Failed
            } else {
                Exit::RuleBroken
            }
        }
    }
}

fn command() -> clap::Command {
    help::grouped(Cli::command())
}

fn parse() -> Result<Cli, clap::Error> {
    match parse_check() {
        Some(cli) => Ok(cli),
        None => Cli::from_arg_matches(&command().try_get_matches()?),
    }
}

/// A valid `hcl check …`. It runs at every commit, and building the other commands' flags would take
/// a tenth of its time.
fn parse_check() -> Option<Cli> {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    if words.first()? != "check" {
        return None;
    }
    let check = check::Args::augment_args(clap::Command::new("check"));
    let matches = check.try_get_matches_from(words).ok()?;
    Some(Cli {
        folder: None,
        command: Command::Check(check::Args::from_arg_matches(&matches).ok()?),
    })
}

impl Command {
    fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::New(args) => args.run(world, terminal),
            Self::Amend(args) => args.run(world, terminal),
            Self::Query(args) => args.run(world, terminal),
            Self::Check(args) => args.run(world, terminal),
            Self::Review(args) => args.run(world, terminal),
            Self::Audit(args) => args.run(world, terminal),
            Self::Show(args) => args.run(world, terminal),
            Self::Why(args) => args.run(world, terminal),
            Self::Guide(args) => args.run(world, terminal),
            Self::Stats(args) => args.run(world, terminal),
            Self::Report(args) => args.run(world, terminal),
            Self::Trace(args) => args.run(world, terminal),
            Self::Eval(args) => args.run(world, terminal),
            Self::Prompt(args) => args.run(world, terminal),
            Self::Supersede(args) => args.run(world, terminal),
            Self::Index(args) => args.run(world, terminal),
            Self::Restore(args) => args.run(world, terminal),
            Self::Resolve(args) => args.run(world, terminal),
            Self::Migrate(args) => args.run(world, terminal),
            Self::Init(args) => args.run(world, terminal),
            Self::Import(args) => args.run(world, terminal),
            Self::Install(args) => args.run(world, terminal),
            Self::Hook(args) => args.run(world, terminal),
            Self::Mcp(args) => args.run(world),
            Self::Man(args) => args.run(command(), terminal),
            Self::Explain(args) => args.run(terminal),
            Self::Completions(args) => args.run(command(), world, terminal),
        }
    }
}
