//! The commands that coding agents run.

use super::Exit;
use super::terminal::Terminal;
use crate::agent::hook;
use crate::error::Result;
use crate::ops::World;
use crate::ops::input;
use crate::tree::Limit;

/// Answer a coding agent's hook event, read from stdin
#[derive(clap::Args)]
#[command(
    after_help = "`hcl install claude` and `hcl install codex` set this up. It always exits 0.\n\nExample:\n  hcl hook claude < event.json"
)]
pub struct Hook {
    /// Whose event it is
    #[arg(value_parser = ["claude", "codex"])]
    agent: String,
}

impl Hook {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        if let Some(answer) = hook::answer(world, &input::read(world, "-", Limit::TEXT)?) {
            terminal.raw(&format!("{answer}\n"))?;
        }
        Ok(Exit::Done)
    }

    /// Whether the command line asks for the hook, valid or not. Exit status 2 would block the agent.
    pub fn is_called() -> bool {
        let args: Vec<_> = std::env::args_os().collect();
        let is_command = |pair: &&[std::ffi::OsString]| {
            pair[0] != "-C" && !pair[1].to_string_lossy().starts_with('-')
        };
        args.windows(2)
            .find(is_command)
            .is_some_and(|pair| pair[1] == "hook")
    }
}

/// Serve query, show, guide, new and check over MCP, on stdio
#[derive(clap::Args)]
#[command(
    after_help = "`hcl install claude` and `hcl install codex` register it.\n\nExample:\n  hcl mcp"
)]
pub struct Mcp {}

impl Mcp {
    pub fn run(self, world: &World) -> Result<Exit> {
        let World { folder, env, .. } = world.clone();
        let world = move || super::world(folder.clone(), env.clone());
        #[cfg(feature = "mcp")]
        return crate::agent::mcp::serve(world).map(|()| Exit::Done);
        #[cfg(not(feature = "mcp"))]
        world().and(Err(crate::error::Error::new(
            "this build of hcl has no MCP server",
        )
        .hint("build it with the feature `mcp`")))
    }
}
