use std::collections::HashSet;

use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::Result;
use hcl_base::text;
use hcl_prompt::Prompt;

use super::members::members;
use super::sources::named;
use crate::cli::diagnostics;
use crate::cli::exit::Exit;
use crate::cli::terminal::Terminal;
use crate::cli::values::OutputArgs;
use crate::request::prompt::{self, NamedPrompt};
use crate::view;
use crate::workspace::Workspace;

/// Find tool catalogs, shouting, stale dates, repeated rules and broken structure
#[derive(clap::Args)]
pub struct Args {
    /// The prompts to lint [default: `prompts` in the config]
    #[arg(value_name = "SOURCE")]
    sources: Vec<String>,
    /// A file with a persona, which is added after each prompt's body
    #[arg(long, value_name = "FILE")]
    persona: Option<String>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, workspace: &Workspace, terminal: &Terminal) -> Result<Exit> {
        let sources = members(workspace, named(workspace, &self.sources)?)?;
        let mut found = Vec::new();
        for (_, source) in &sources {
            found.extend(prompt::lint(workspace, &self.build(workspace, source)?)?);
            found.extend(workspace.levels()?.apply(source.past_limits(workspace)));
        }
        // Several prompts may include the same file.
        let mut seen = HashSet::new();
        found.retain(|found| seen.insert(Identity::of(found)));

        if self.output.is_json() {
            terminal.json(&view::diagnostics(&found, &workspace.layout))?;
        } else {
            let findings = diagnostics::text(&found, terminal, Some(workspace));
            let tally = diagnostics::tally(&found);
            let prompts = text::count(sources.len(), "prompt");
            terminal.print(&format!("{findings}{tally}: linted {prompts}"))?;
        }
        let fails = found.iter().any(|found| found.is_error() || self.strict);
        Ok(Exit::broken_if(fails))
    }

    fn build(&self, workspace: &Workspace, source: &NamedPrompt) -> Result<Prompt> {
        let Some(file) = &self.persona else {
            return source.prompt(workspace);
        };
        let builder = source.builder(workspace)?;
        let persona = workspace.world.folder.join(file);
        let builder = builder.try_persona_file(&persona, file)?;
        Ok(builder.build())
    }
}

/// What makes two findings the same.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    rule: &'static str,
    path: String,
    line: usize,
    message: String,
}

impl Identity {
    fn of(found: &Diagnostic) -> Self {
        Self {
            rule: found.rule,
            path: found.path.clone(),
            line: found.line,
            message: found.message.clone(),
        }
    }
}
