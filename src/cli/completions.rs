use super::terminal::Terminal;
use super::{Exit, help};
use crate::error::Result;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hcl completions zsh > ~/.zfunc/_hcl")]
pub struct Args {
    /// The shell to write it for
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut help::command(), "hcl", &mut script);
        terminal.raw(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Done)
    }
}
