use hcl_base::error::Result;
use hcl_base::{secret, text};

use super::editor;
use super::exit::Exit;
use super::receipt::Receipt;
use super::terminal::Terminal;
use super::values::OutputArgs;
use super::wizard::{Asked, Wizard};
use crate::changelog::Log;
use crate::entry::EntryId;
use crate::filing::{self, Filed, Request, Unfiled};
use crate::request::input::Reach;
use crate::workspace::{Workspace, World};

/// Log a change to the harness, or a failure that is not fixed yet
#[derive(clap::Args)]
#[command(mut_args(shorten_help), after_help = SHORT_HELP, after_long_help = NEW_HELP)]
pub struct Args {
    /// Write the entry in $VISUAL or $EDITOR
    #[arg(long, conflicts_with = "dry_run")]
    edit: bool,
    #[command(flatten)]
    request: Request,
    #[command(flatten)]
    output: OutputArgs,
}

/// What `-h` lists, so that it fits one screen: the flags that most entries need, in a line each.
const COMMON_FLAGS: &[(&str, &str)] = &[
    ("title", "The change, in one line"),
    (
        "planned",
        "No failure prompted it: give --signal, --change and --result",
    ),
    ("dry_run", "Print the entry, and write nothing"),
    ("signal", "What prompted it: a trace, an issue, a request"),
    ("behavior", "What the agent did"),
    ("smoking_gun", "The cause, or root-cause-pending"),
    ("chosen", "The idea that won, and why"),
    ("rejected", "An idea that lost, and why; can be repeated"),
    ("change", "What you changed, with file:line"),
    ("result", "What you ran to check it, or \"Not measured\""),
    ("test", "The regression test, or \"none, because …\""),
    ("phenotype", "What the agent did wrong"),
    ("supersedes", "An entry that this one replaces"),
    (
        "trace",
        "A trace, which fills in the signal and the behavior",
    ),
];

fn shorten_help(flag: clap::Arg) -> clap::Arg {
    let whole = flag.get_help().cloned().unwrap_or_default();
    let flag = flag.long_help(whole);
    match COMMON_FLAGS.iter().find(|(id, _)| flag.get_id() == *id) {
        Some((_, line)) => flag.help(*line),
        None => flag.hide_short_help(true),
    }
}

const SHORT_HELP: &str = "\
At a terminal, `hcl new` asks for what is missing. The files come from git.
For a failure that is not fixed yet, add `--kind observation`.
`hcl new --help` has every flag, and examples.";

const NEW_HELP: &str = "\
The changed files, their component and a prompt's changed lines come from git. At a terminal it \
asks for whatever else is missing. In a script it never waits: it names the missing flags, and \
saves a draft.

One entry covers one component. If your change spans several, run `hcl new` at a terminal, which \
logs them in one run. In a script, give --part for each further one.

A fix needs --signal, --behavior, --smoking-gun, --chosen, --change, --result and --test. If it \
adds a rule to the system prompt, also say with --rejected why a hook, a tool or a skill would not do.

Examples:
  hcl new
  hcl new \"Add a search tool\" --planned --signal \"issue #31\" \\
    --change \"tools/search.py queries the docs.\" --result \"Not measured\"
  hcl new \"Agent re-reads the same file\" --kind observation --phenotype loop \\
    --signal \"issue #212\" --behavior \"It read config.py in turns 3, 5 and 8.\"
  hcl new --corrects 0314-01 --result \"38/40 → 39/40; nothing regressed\"";

impl Args {
    pub fn run(mut self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = &Workspace::open(world)?;
        self.request.given.expand_flags(world);
        let inputs = self.request.read(workspace, Reach::Anywhere)?;
        let is_asked = terminal.is_interactive() && !self.edit;
        let waits_for_author = is_asked || self.edit;
        if !waits_for_author && let Ok(repo) = workspace.repo() {
            secret::learn_early();
            workspace.foresee_coverage()?;
            repo.foresee_staged()?;
        }
        let mut log = workspace.log_to_change()?;
        let mut unfiled = filing::start(workspace, &log, &self.request, inputs)?;
        let mut asked = Asked::default();
        if self.edit {
            unfiled = edit(workspace, unfiled)?;
        } else if is_asked {
            let mut wizard = Wizard {
                unfiled: &mut unfiled,
                workspace,
                log: &log,
                terminal,
                asked: &mut asked,
            };
            let answered = wizard.ask(&self.request);
            answered.map_err(|error| filing::save_after(workspace, &unfiled, error))?;
        }
        // While the author typed, someone may have changed an entry in place.
        if waits_for_author {
            log = workspace.log()?;
        }
        let report = Receipt {
            terminal,
            workspace,
            output: &self.output,
        };
        let mut filed = file(&report, log, &unfiled, &asked)?;
        if !is_asked {
            report.files(&filed.view);
        }
        for part in &filed.parts {
            report.findings(part);
            report.files(&part.view);
        }
        if is_asked && self.goes_on_to_parts() {
            let first = filed.view.id.clone();
            while let Some(part) = ask_part(&report, (&first, &unfiled), &filed, &mut asked)? {
                report.links(&filed);
                report.result(&filed, unfiled.dry_run)?;
                filed = file(&report, workspace.log()?, &part, &asked)?;
            }
        }
        report.links(&filed);
        report.unlogged(&filed);
        if !is_asked || unfiled.draft.fields.planned {
            report.earlier(&filed);
        }
        report.result(&filed, unfiled.dry_run)
    }

    /// Whoever names the components or the files, or wants one JSON value, asks for no more.
    fn goes_on_to_parts(&self) -> bool {
        let given = &self.request.given;
        let is_narrowed =
            given.component.is_some() || !given.file.is_empty() || !self.request.part.is_empty();
        !is_narrowed && !given.dry_run && given.change.is_none() && !self.output.is_json()
    }
}

fn file(report: &Receipt, log: Log, unfiled: &Unfiled, asked: &Asked) -> Result<Filed> {
    let workspace = report.workspace;
    let mut filed = filing::file(workspace, log, unfiled)
        .map_err(|error| report.refusal(filing::save_after(workspace, unfiled, error)))?;
    filed.warnings.retain(|found| !asked.has_shown(found));
    report.findings(&filed);
    Ok(filed)
}

/// The next component of the change, unless none is left or a draft waits to serve it.
fn ask_part(
    report: &Receipt,
    (first_id, first): (&EntryId, &Unfiled),
    filed: &Filed,
    asked: &mut Asked,
) -> Result<Option<Unfiled>> {
    if filed.unlogged.is_empty() || filed.draft.is_some() {
        return Ok(None);
    }
    let workspace = report.workspace;
    let mut part = filing::next_part(workspace, first_id)?;
    part.draft.fields.commit = first.draft.fields.commit.clone();
    part.draft.inputs = first.draft.inputs.clone();
    let mut wizard = Wizard {
        unfiled: &mut part,
        workspace,
        log: &workspace.log()?,
        terminal: report.terminal,
        asked,
    };
    match wizard.ask_part() {
        Ok(is_part) => Ok(is_part.then_some(part)),
        Err(error) => {
            report
                .terminal
                .note(format!("{} is written", filed.view.id));
            Err(filing::save_after(workspace, &part, error))
        }
    }
}

fn edit(workspace: &Workspace, unfiled: Unfiled) -> Result<Unfiled> {
    let path = filing::save(workspace, &unfiled)?;
    editor::edit(&workspace.world, &workspace.tree.absolute(&path)).map_err(|error| {
        let draft = text::quote(&workspace.relative(&path)).into_owned();
        error.hint(format!(
            "set $EDITOR, or fill in the draft and file it with:\n  hcl new --from {draft}"
        ))
    })?;
    filing::reload(workspace, unfiled, path)
}
