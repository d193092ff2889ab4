//! The command line: arguments, the wizard, renderers and the exit status.

mod agent;
mod check;
mod diagnostics;
mod editor;
mod eval;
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
mod report;
mod show;
mod stats;
mod table;
mod terminal;
mod trace;
mod values;
mod why;
mod wizard;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};

use crate::error::Result;
use crate::git::Env;
use crate::ops::World;
use terminal::Terminal;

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
    Show(show::Args),
    Why(why::Args),
    Guide(guide::Args),
    Stats(stats::Args),
    Report(report::Args),
    Trace(trace::Args),
    Eval(eval::Args),
    Prompt(prompt::Args),
    Amend(Box<new::Amend>),
    Supersede(mend::Supersede),
    Index(mend::Index),
    Restore(mend::Restore),
    Resolve(mend::Resolve),
    Init(init::Args),
    Import(import::Args),
    Install(install::Args),
    Hook(agent::Hook),
    Mcp(agent::Mcp),
    Explain(explain::Args),
    Completions(help::Completions),
    Man(man::Args),
}

/// How a command that did its job ends.
#[derive(Clone, Copy)]
enum Exit {
    Done,
    RuleBroken,
}

pub fn main() -> ExitCode {
    let status = run();
    ExitCode::from(if agent::Hook::is_called() { 0 } else { status })
}

fn world(folder: PathBuf, env: Env) -> Result<World> {
    let today = match env.get("HCL_TODAY") {
        Some(date) => crate::date::parse(date).map_err(|error| error.within("HCL_TODAY"))?,
        None => chrono::Local::now().date_naive(),
    };
    Ok(World { folder, today, env })
}

/// Returns the exit status.
fn run() -> u8 {
    let cli = match help::command()
        .try_get_matches()
        .and_then(|matches| Cli::from_arg_matches(&matches))
    {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let env: Env = variables.filter(|(_, value)| !value.is_empty()).collect();
    let terminal = Terminal::new(cli.folder.clone(), &env);
    let dispatch = || -> Result<Exit> {
        let world = &world(cli.folder.unwrap_or(".".into()), env)?;
        let terminal = &terminal;
        match cli.command {
            Command::New(args) => args.run(world, terminal),
            Command::Amend(args) => args.run(world, terminal),
            Command::Query(args) => args.run(world, terminal),
            Command::Check(args) => args.run(world, terminal),
            Command::Show(args) => args.run(world, terminal),
            Command::Why(args) => args.run(world, terminal),
            Command::Guide(args) => args.run(world, terminal),
            Command::Stats(args) => args.run(world, terminal),
            Command::Report(args) => args.run(world, terminal),
            Command::Trace(args) => args.run(world, terminal),
            Command::Eval(args) => args.run(world, terminal),
            Command::Prompt(args) => args.run(world, terminal),
            Command::Supersede(args) => args.run(world, terminal),
            Command::Index(args) => args.run(world, terminal),
            Command::Restore(args) => args.run(world, terminal),
            Command::Resolve(args) => args.run(world, terminal),
            Command::Init(args) => args.run(world, terminal),
            Command::Import(args) => args.run(world, terminal),
            Command::Install(args) => args.run(world, terminal),
            Command::Hook(args) => args.run(world, terminal),
            Command::Mcp(args) => args.run(world),
            Command::Man(args) => args.run(terminal),
            Command::Explain(args) => args.run(terminal),
            Command::Completions(args) => args.run(terminal),
        }
    };
    match dispatch() {
        Ok(Exit::Done) => 0,
        Ok(Exit::RuleBroken) => 1,
        Err(error) => {
            terminal.error(&error);
            if error.broken.is_empty() { 2 } else { 1 }
        }
    }
}
