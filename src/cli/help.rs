//! The grouped help, and completions. Both come from the one definition of the commands.

use clap::CommandFactory;

use super::terminal::{BOLD, HEADING, Terminal};
use super::{Cli, Exit};
use crate::error::Result;

const GROUPS: &[(&str, &[&str])] = &[
    ("Every day", &["new", "query", "check"]),
    ("Read the log", &["show", "why", "guide", "stats", "report"]),
    ("Evidence and prompts", &["trace", "eval", "prompt"]),
    (
        "Keep it whole",
        &["amend", "supersede", "index", "restore", "resolve"],
    ),
    (
        "Set up",
        &["init", "import", "install", "explain", "completions", "man"],
    ),
    ("For coding agents", &["hook", "mcp"]),
];

pub fn command() -> clap::Command {
    let command = Cli::command();
    let mut listing = String::new();
    for (group, names) in GROUPS {
        listing += &format!("{HEADING}{group}:{HEADING:#}\n");
        for subcommand in names
            .iter()
            .filter_map(|name| command.find_subcommand(name))
        {
            let about = subcommand
                .get_about()
                .map(ToString::to_string)
                .unwrap_or_default();
            listing += &format!("  {BOLD}{:12}{BOLD:#} {about}\n", subcommand.get_name());
        }
        listing.push('\n');
    }
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{HEADING}Options:{HEADING:#}\n{{options}}\n\n\
         `hcl COMMAND --help` shows a command's flags and an example.\n\
         Exit status: 0 done, 1 a rule was broken, 2 could not do the job.\n"
    ))
}

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hcl completions zsh > ~/.zfunc/_hcl")]
pub struct Completions {
    /// The shell to write it for
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command(), "hcl", &mut script);
        terminal.raw(&String::from_utf8_lossy(&script))?;
        Ok(Exit::Done)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_is_in_a_group_and_has_an_example() {
        super::command().debug_assert();
        for command in super::command()
            .get_subcommands()
            .filter(|command| !command.is_hide_set())
        {
            let name = command.get_name();
            assert!(
                super::GROUPS.iter().any(|(_, names)| names.contains(&name)),
                "{name}"
            );
            assert!(
                command
                    .get_after_help()
                    .is_some_and(|help| help.to_string().contains(&format!("hcl {name}"))),
                "{name}"
            );
        }
    }
}
