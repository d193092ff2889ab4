use clap_mangen::Man;

use super::terminal::Terminal;
use super::{Exit, help};
use crate::error::{Error, Result};

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hcl man > ~/.local/share/man/man1/hcl.1")]
pub struct Args {}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        let (mut command, mut page) = (help::command().disable_help_subcommand(true), Vec::new());
        command.build();
        let top = Man::new(command.clone());
        let opening = [
            Man::render_title,
            Man::render_name_section,
            Man::render_synopsis_section,
            Man::render_options_section,
        ];
        let written = opening
            .iter()
            .try_for_each(|render| render(&top, &mut page))
            .and_then(|()| subcommands(&command, &mut page));
        written.map_err(|cause| Error::io("write", "the page", &cause))?;
        page.extend(b".SH \"EXIT STATUS\"\n0 when the job is done, 1 when a rule was broken, 2 when the job could not be done.\n");
        terminal
            .raw(&String::from_utf8_lossy(&page))
            .map(|()| Exit::Done)
    }
}

/// One page holds every command, each as a section with its own page's sections below it.
fn subcommands(parent: &clap::Command, page: &mut Vec<u8>) -> std::io::Result<()> {
    for command in parent.get_subcommands() {
        let (man, mut own) = (Man::new(command.clone()), Vec::new());
        [
            Man::render_description_section,
            Man::render_synopsis_section,
            Man::render_options_section,
        ]
        .iter()
        .try_for_each(|render| render(&man, &mut own))?;
        if command.get_after_help().is_some() {
            man.render_extra_section(&mut own)?;
        }
        let own = String::from_utf8_lossy(&own)
            .replace(".SH DESCRIPTION\n", "")
            .replace(".SH SYNOPSIS", ".PP")
            .replace(".SH EXTRA", ".PP\n.nf");
        page.extend(
            format!(
                ".SH \"{}\"\n{}.fi\n",
                command.get_bin_name().unwrap_or_default(),
                own.replace(".SH ", ".SS ")
            )
            .bytes(),
        );
        subcommands(command, page)?;
    }
    Ok(())
}
