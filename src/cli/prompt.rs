use std::time::Duration;

use serde_json::json;

use super::show::{headline, styled};
use super::terminal::{BOLD, CYAN, GREEN, PLAIN, RED, Terminal, paint};
use super::values::{Output, formats};
use super::{Exit, diagnostics, table};
use crate::error::{Error, Result};
use crate::ops::input;
use crate::ops::prompt::{self, Compared, Named};
use crate::ops::{Workspace, World, drift, view};
use crate::prompt::diff::growth;
use crate::prompt::{Builder, Size};
use crate::text;
use crate::tree::Limit;

/// Render, lint and compare prompts as the model sees them
#[derive(clap::Args)]
#[command(
    after_help = "A SOURCE is a file, a folder of sections, FILE.yaml#a.b (also JSON, TOML), FILE.py#NAME (also JS, TS), or - for stdin. \
    The default is `prompts` in the config.\n\n\
    Examples:\n  hcl prompt render prompts/system.md\n  hcl prompt lint agent.py#SYSTEM_PROMPT\n  hcl prompt diff --base main"
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Render(Render),
    /// Find tool catalogs, shouting, stale dates, repeated rules and broken structure
    Lint {
        /// The prompts
        #[arg(value_name = "SOURCE")]
        sources: Vec<String>,
        /// Fail on warnings too
        #[arg(long)]
        strict: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Show what the model would see differently, and what that costs
    Diff {
        /// A prompt to compare with its earlier version, or two to compare with each other
        #[arg(value_name = "SOURCE", num_args = 0..=2)]
        sources: Vec<String>,
        /// The earlier version
        #[arg(long, value_name = "REV", default_value = "HEAD")]
        base: String,
        #[command(flatten)]
        output: Output,
    },
    /// List the current entries whose text is no longer in the prompt
    Drift {
        /// Only the entries of these prompts
        #[arg(value_name = "SOURCE")]
        sources: Vec<String>,
        /// Exit 1 if there are any
        #[arg(long)]
        strict: bool,
        #[command(flatten)]
        output: Output,
    },
}

/// Print the text that the model receives
#[derive(clap::Args)]
#[command(mut_arg("format", formats(&["text", "anthropic", "json"])))]
struct Render {
    /// The prompt
    source: Option<String>,
    /// A persona to follow the body
    #[arg(long, value_name = "FILE")]
    persona: Option<String>,
    /// A shell command that prints the persona
    #[arg(long, value_name = "CMD", conflicts_with = "persona")]
    persona_command: Option<String>,
    /// How long to wait for that command
    #[arg(long, alias = "timeout", value_name = "SECONDS", default_value = "5")]
    persona_timeout: f64,
    /// What stands in when there is neither a body nor a persona
    #[arg(long, value_name = "TEXT")]
    fallback: Option<String>,
    /// Text that changes between calls; it comes last, and is not cached
    #[arg(long, value_name = "FILE")]
    dynamic: Vec<String>,
    /// Switch a section on
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    enable: Vec<String>,
    /// Switch a section off
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    disable: Vec<String>,
    /// Exit 1 if anything was missing
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = &Workspace::nearest(world)?;
        let broken = match self.command {
            Command::Render(render) => render.run(workspace, terminal),
            Command::Lint {
                sources,
                strict,
                output,
            } => lint(workspace, terminal, &sources, strict, &output),
            Command::Diff {
                sources,
                base,
                output,
            } => diff(workspace, terminal, &sources, &base, &output).map(|()| false),
            Command::Drift {
                sources,
                strict,
                output,
            } => drifted(&Workspace::open(world)?, terminal, &sources, &output)
                .map(|any| any && strict),
        }?;
        Ok(if broken { Exit::RuleBroken } else { Exit::Done })
    }
}

/// The prompts that were typed, or else the config's.
fn named(workspace: &Workspace, typed: &[String]) -> Result<Vec<(String, Named)>> {
    let find = |typed: &String| match typed.as_str() {
        "-" => input::read_text(&workspace.world, typed, Limit::TEXT).map(Named::Stdin),
        _ => Named::find(workspace, typed),
    };
    if !typed.is_empty() {
        return typed
            .iter()
            .map(|typed| Ok((typed.clone(), find(typed)?)))
            .collect();
    }
    let configured: Vec<_> = prompt::configured(workspace)?
        .into_iter()
        .map(|(name, source)| (name.to_owned(), Named::Here(source)))
        .collect();
    if configured.is_empty() {
        return Err(Error::new("no prompt was named").hint(
            "give a file, or list your prompts in the config: `prompts = [\"prompts/system.md\"]`",
        ));
    }
    Ok(configured)
}

impl Render {
    fn run(self, workspace: &Workspace, terminal: &Terminal) -> Result<bool> {
        let (sources, folder) = (
            named(workspace, self.source.as_slice())?,
            &workspace.world.folder,
        );
        let [(_, source)] = &sources[..] else {
            return Err(Error::new("the config lists several prompts").hint(format!(
                "name one: {}",
                text::some_of(sources.iter().map(|(name, _)| name), 10)
            )));
        };
        let timeout = Duration::try_from_secs_f64(self.persona_timeout).map_err(|_| {
            Error::new("the timeout is no length of time").hint("give it in seconds")
        })?;
        let mut builder = Builder::of(source.body(workspace)?);
        for (tags, enabled) in [(&self.enable, true), (&self.disable, false)] {
            tags.iter()
                .try_for_each(|tag| builder.try_switch(tag, enabled))?;
        }
        builder = self.persona.iter().fold(builder, |builder, file| {
            builder.persona_file(&folder.join(file))
        });
        builder = self
            .persona_command
            .iter()
            .fold(builder, |builder, command| {
                builder.persona_command(command, folder, timeout)
            });
        builder = self.dynamic.iter().fold(builder, |builder, file| {
            builder.dynamic_file(&folder.join(file))
        });
        let prompt = self
            .fallback
            .iter()
            .fold(builder, |builder, text| builder.fallback(text))
            .build();
        prompt.notes().iter().for_each(|note| terminal.note(note));
        let text = prompt.text();
        if self.output.is_json() {
            let Size { characters, tokens } = Size::of(&text);
            terminal.json(&json!({"text": text, "characters": characters, "tokens": tokens, "parts": prompt.parts, "notes": prompt.notes()}))?;
        } else if self.output.is("anthropic") {
            terminal.json(&prompt.anthropic())?;
        } else {
            // A program gets exactly the prompt. Only a terminal needs the last line ended.
            terminal.raw(&if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
                text + "\n"
            } else {
                text
            })?;
        }
        Ok(self.strict && !prompt.notes().is_empty())
    }
}

fn lint(
    workspace: &Workspace,
    terminal: &Terminal,
    sources: &[String],
    strict: bool,
    output: &Output,
) -> Result<bool> {
    let (sources, mut found) = (named(workspace, sources)?, Vec::new());
    for (_, source) in &sources {
        found.extend(prompt::lint(workspace, &source.prompt(workspace)?)?);
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|found| {
        seen.insert((
            found.rule,
            found.path.clone(),
            found.line,
            found.message.clone(),
        ))
    });
    if output.is_json() {
        terminal.json(&view::diagnostics(&found, &workspace.layout))?;
    } else {
        let summary = format!(
            "{}: linted {}",
            diagnostics::tally(&found),
            text::count(sources.len(), "prompt")
        );
        terminal.print(&(diagnostics::text(&found, terminal, Some(workspace)) + &summary))?;
    }
    Ok(found.iter().any(|found| found.is_error() || strict))
}

fn diff(
    workspace: &Workspace,
    terminal: &Terminal,
    typed: &[String],
    base: &str,
    output: &Output,
) -> Result<()> {
    let sources = named(workspace, typed)?;
    let with_base = |(name, source): &(String, Named)| {
        let after = source.prompt(workspace)?;
        prompt::compare(
            workspace,
            name.clone(),
            &source.prompt_at(workspace, base)?,
            &after,
        )
    };
    let compared = match &sources[..] {
        [(old, before), (new, after)] if typed.len() == 2 => vec![prompt::compare(
            workspace,
            format!("{old} → {new}"),
            &before.prompt(workspace)?,
            &after.prompt(workspace)?,
        )?],
        sources => sources.iter().map(with_base).collect::<Result<_>>()?,
    };
    if output.is_json() {
        return terminal.json(&json!({ "prompts": compared }));
    }
    terminal.print(
        &compared
            .iter()
            .map(|compared| describe(terminal, compared))
            .collect::<Vec<_>>()
            .join("\n"),
    )
}

fn describe(
    terminal: &Terminal,
    Compared {
        source,
        diff,
        lint_before,
        lint_after,
    }: &Compared,
) -> String {
    if !diff.changed {
        let is_code =
            crate::prompt::extract::is_code(crate::prompt::source::Source::split(source).0);
        let verdict = if is_code {
            "no change in the text that is known without running it"
        } else {
            "the model sees no change"
        };
        return format!("{}: {verdict}\n", paint(BOLD, source));
    }
    let style = |line: &str| {
        [('-', RED), ('+', GREEN), ('@', CYAN)]
            .into_iter()
            .find(|(sign, _)| line.starts_with(*sign))
            .map_or(PLAIN, |(_, style)| style)
    };
    let lines: String = diff
        .diff
        .lines()
        .map(|line| paint(style(line), line) + "\n")
        .collect();
    let sections = diff
        .sections
        .iter()
        .filter(|section| section.changed && diff.sections.len() > 1);
    let rows = sections
        .map(|section| {
            vec![
                text::shorten(&section.name, 28),
                growth(section.before, section.after),
            ]
        })
        .chain([
            vec!["in all".to_owned(), growth(diff.before, diff.after)],
            vec![
                "lint findings".to_owned(),
                format!("{lint_before} → {lint_after}"),
            ],
            vec![
                "cached prefix".to_owned(),
                if diff.cached_prefix_changed {
                    "changed"
                } else {
                    "unchanged"
                }
                .to_owned(),
            ],
        ]);
    format!(
        "{}\n{lines}\n{}\n",
        paint(BOLD, source),
        table::columns(terminal, rows).join("\n")
    )
}

fn drifted(
    workspace: &Workspace,
    terminal: &Terminal,
    typed: &[String],
    output: &Output,
) -> Result<bool> {
    let only = if typed.is_empty() {
        Vec::new()
    } else {
        named(workspace, typed)?
    };
    let response = drift::run(
        workspace,
        &only
            .iter()
            .map(|(_, source)| source.prompt(workspace))
            .collect::<Result<Vec<_>>>()?,
    )?;
    let describe = |entry: &view::EntryView| {
        let missing = entry
            .list("missing")
            .map(|line| styled(RED, &terminal.wrap(line, "  - ", "    ")));
        styled(BOLD, &terminal.wrap(&headline(entry), "", "")) + &missing.collect::<String>() + "\n"
    };
    let summary = match response.total {
        0 => format!(
            "no drift in {} with quoted text",
            text::count(response.compared, "current entry")
        ),
        drifted => format!(
            "{drifted} of {} drifted; put the text back, or log the change with `hcl new --supersedes ID`",
            text::count(response.compared, "entry")
        ),
    };
    if output.is_json() {
        terminal.json(&response)
    } else {
        terminal.print(
            &(response.entries.iter().map(describe).collect::<String>()
                + &terminal.wrap(&summary, "", "")),
        )
    }?;
    Ok(response.total > 0)
}
