use hcl_base::error::{Error, Result};
use hcl_base::{secret, text};

use super::exit::Exit;
use super::show::headline;
use super::terminal::Terminal;
use super::values::OutputArgs;
use super::wizard::{Asked, Wizard, files_note};
use super::{diagnostics, editor};
use crate::changelog::Log;
use crate::entry::{EntryId, Kind};
use crate::filing::{self, EditedCopy, Filed, Given, Request, Unfiled};
use crate::request::input::Reach;
use crate::view::{self, EntryView};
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

/// Update an entry that is not frozen yet, so that it matches the change
#[derive(clap::Args)]
#[command(after_help = AMEND_HELP)]
pub struct Amend {
    /// An entry's id, or a short form that only it has, such as 0314-01
    id: String,
    /// First open the entry in $VISUAL or $EDITOR
    #[arg(long, conflicts_with = "dry_run")]
    edit: bool,
    #[command(flatten)]
    given: Given,
    #[command(flatten)]
    output: OutputArgs,
}

const AMEND_HELP: &str = "\
It takes the files and the quoted prompt lines from git again. A flag replaces its section or \
field, and what you edited by hand stays. Under freeze = \"merge\" this declares a \
revision of a committed entry. For a frozen entry, use `hcl new --corrects ID`.

Examples:
  hcl amend 0314-01
  hcl amend 0314-01 --result \"38/40 → 39/40; nothing regressed\"";

impl Amend {
    pub fn run(mut self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = &Workspace::open(world)?;
        self.given.expand_flags(world);
        let inputs = self.given.read(workspace, Reach::Anywhere)?;
        let report = Receipt {
            terminal,
            workspace,
            output: &self.output,
        };
        if self.edit {
            let copy =
                EditedCopy::make(workspace, &self.id).map_err(|error| report.refusal(error))?;
            edit_copy(workspace, &copy)?;
            // Another entry may answer to a short id by now.
            self.id = copy.id.to_string();
        }
        let filed = filing::amend(workspace, &self.id, &self.given, inputs)
            .map_err(|error| report.refusal(self.with_way_on(error)))?;
        report.findings(&filed);
        report.files(&filed.view);
        report.links(&filed);
        report.unlogged(&filed);
        report.result(&filed, self.given.dry_run)
    }

    fn with_way_on(&self, error: Error) -> Error {
        if error.broken.is_empty() {
            return error;
        }
        if !self.edit {
            return error.hint("none of your flags was kept, so give them all again");
        }
        let id = &self.id;
        Error {
            message: format!("your edit is saved in {id}, which breaks these rules"),
            ..error.hint(format!("mend it with `hcl amend {id} --edit`"))
        }
    }
}

/// What the author saved counts even if the editor then fails.
fn edit_copy(workspace: &Workspace, copy: &EditedCopy) -> Result<()> {
    let edited = editor::edit(&workspace.world, &workspace.tree.absolute(&copy.path));
    copy.put_back(workspace)?;
    edited.map_err(|error| {
        let id = &copy.id;
        error.hint(format!(
            "set $EDITOR, or edit the file and run `hcl amend {id}`"
        ))
    })
}

/// Says what was filled in, so that a mistake is seen before the commit.
struct Receipt<'a> {
    terminal: &'a Terminal,
    workspace: &'a Workspace,
    output: &'a OutputArgs,
}

impl Receipt<'_> {
    /// A program gets the broken rules on stdout too.
    fn refusal(&self, error: Error) -> Error {
        if self.output.is_json() && !error.broken.is_empty() {
            let _ = self
                .terminal
                .json(&view::diagnostics(&error.broken, &self.workspace.layout));
        }
        error
    }

    fn findings(&self, filed: &Filed) {
        for note in &filed.notes {
            self.terminal.note(note);
        }
        if !filed.warnings.is_empty() {
            let warnings = diagnostics::text(&filed.warnings, self.terminal, Some(self.workspace));
            self.terminal.aside(&warnings);
        }
    }

    fn files(&self, entry: &EntryView) {
        let Some(component) = &entry.component else {
            return;
        };
        if entry.files_changed.is_empty() {
            return;
        }
        let mut note = files_note(self.workspace, component, &entry.files_changed);
        if let Some(commit) = entry.commit.as_ref().filter(|commit| text::is_hash(commit)) {
            note += &format!(", from commit {commit:.7}");
        }
        self.terminal.note(note);
    }

    fn links(&self, filed: &Filed) {
        for old in &filed.view.supersedes {
            self.terminal
                .note(format!("{old} is superseded by this entry"));
        }
    }

    fn unlogged(&self, filed: &Filed) {
        if filed.unlogged.is_empty() {
            return;
        }
        let flag = match &filed.draft {
            Some(draft) => format!("--from {}", text::quote(&self.workspace.relative(draft))),
            None => format!("--part-of {}", filed.view.id),
        };
        let files = text::some_of(&filed.unlogged, 5);
        self.terminal.note(format!(
            "not logged yet: {files}. To log the next part of this change, run:\n  hcl new {flag}"
        ));
    }

    fn earlier(&self, filed: &Filed) {
        let entry = &filed.view;
        let supersede = |old: &EntryView| format!("\n  hcl supersede {} --by {}", old.id, entry.id);
        for old in &filed.rewritten {
            self.terminal.note(format!(
                "this rewrites text that an entry quotes:\n{}\nif it replaces that fix:{}",
                headline(old),
                supersede(old)
            ));
        }
        let Some(phenotype) = &entry.phenotype else {
            return;
        };
        if filed.earlier.is_empty() {
            return;
        }
        let mut note = format!("`{phenotype}` was logged before:");
        for old in &filed.earlier {
            note += &format!("\n{} ({})", headline(old), old.status);
        }
        // An observation replaces no fix.
        let current = filed.earlier.iter().find(|old| old.superseded_by.is_none());
        if entry.kind == Kind::Change
            && let Some(old) = current
        {
            note += &format!("\nif this entry replaces that fix:{}", supersede(old));
        }
        self.terminal.note(note);
    }

    fn result(&self, filed: &Filed, dry_run: bool) -> Result<Exit> {
        let terminal = self.terminal;
        if self.output.is_json() {
            terminal.json(&filed.json())?;
            return Ok(Exit::Done);
        }
        for entry in std::iter::once(filed).chain(&filed.parts) {
            if dry_run {
                terminal.raw(&entry.text)?;
            } else {
                terminal.raw(&format!("{}\n", terminal.path(self.workspace, &entry.path)))?;
            }
        }
        Ok(Exit::Done)
    }
}
