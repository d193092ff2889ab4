use super::show::headline;
use super::terminal::Terminal;
use super::values::Output;
use super::{Exit, diagnostics, wizard};
use crate::entry::Kind;
use crate::error::Result;
use crate::ops::input::Reach;
use crate::ops::new::{Filed, Job, Request};
use crate::ops::{Workspace, World, view};
use crate::text;

/// Log a change or an observation; files and component come from git
#[derive(clap::Args)]
#[command(
    after_help = "At a terminal it asks for what is missing. Elsewhere it never waits: it names the missing flags, and saves a draft.\n\n\
    Examples:\n  hcl new\n  hcl new \"Agent re-reads the same file\" --kind observation --phenotype loop \\\n    \
    --signal \"issue #212\" --behavior \"It read config.py in turns 3, 5 and 8.\"\n  \
    hcl new --corrects 0314-01 --result \"38/40 → 39/40; nothing regressed\""
)]
pub struct Args {
    /// Write the entry in $VISUAL or $EDITOR
    #[arg(long, conflicts_with = "dry_run")]
    edit: bool,
    #[command(flatten)]
    request: Request,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = Workspace::open(world)?;
        let Self {
            edit,
            mut request,
            output,
        } = self;
        let json = output.is_json();
        let dry_run = request.given.dry_run;
        request.given.expand_flags(world);
        let inputs = request.read(&workspace, Reach::Anywhere)?;
        let mut job = Job::start(&workspace, request, inputs)?;
        let asked = terminal.is_interactive() && !edit;
        if edit {
            let path = job.save()?;
            wizard::edit(world, &workspace.tree.absolute(&path)).map_err(|error| {
                error.hint(format!(
                    "set $EDITOR, or fill in the draft and file it with:\n  hcl new --from {}",
                    text::quote(&workspace.relative(&path))
                ))
            })?;
            job.reload()?;
        } else if asked {
            wizard::ask(&mut job, &workspace, terminal).map_err(|error| {
                if dry_run {
                    error
                } else {
                    job.save_after(error)
                }
            })?;
        }
        let filed = job.file().inspect_err(|error| {
            if json && !error.broken.is_empty() {
                let _ = terminal.json(&view::diagnostics(&error.broken, &workspace.layout));
            }
        })?;
        job.notes.iter().for_each(|note| terminal.note(note));
        describe(&filed, terminal, &workspace, asked);
        if json {
            terminal.json(&filed.view)?;
        } else if dry_run {
            terminal.raw(&filed.text)?;
        } else {
            terminal.raw(&format!("{}\n", terminal.path(&workspace, &filed.path)))?;
        }
        Ok(Exit::Done)
    }
}

/// Says what was filled in, so that a wrong guess is seen before the commit.
fn describe(filed: &Filed, terminal: &Terminal, workspace: &Workspace, asked: bool) {
    let entry = &filed.view;
    if !filed.warnings.is_empty() {
        terminal.aside(&diagnostics::text(
            &filed.warnings,
            terminal,
            Some(workspace),
        ));
    }
    if let (Some(component), false) = (&entry.component, asked || entry.files_changed.is_empty()) {
        let commit = entry.commit.as_ref().filter(|commit| text::is_hash(commit));
        let commit = commit
            .map(|commit| format!(", from commit {commit:.7}"))
            .unwrap_or_default();
        terminal.note(format!(
            "{component}: {}{commit}",
            text::some_of(&entry.files_changed, 5)
        ));
    }
    entry
        .supersedes
        .iter()
        .for_each(|old| terminal.note(format!("{old} is superseded by this entry")));
    if !filed.unlogged.is_empty() {
        let from = filed
            .draft
            .as_ref()
            .map(|draft| format!(" --from {}", text::quote(&workspace.relative(draft))))
            .unwrap_or_default();
        terminal.note(format!(
            "not logged yet: {}. For the next entry, run:\n  hcl new{from}",
            text::some_of(&filed.unlogged, 5)
        ));
    }
    if let Some(phenotype) = entry
        .phenotype
        .filter(|_| !asked && !filed.earlier.is_empty())
    {
        let earlier = filed
            .earlier
            .iter()
            .map(|earlier| format!("\n{} ({})", headline(&earlier.view), earlier.view.status));
        // An observation replaces no fix, and the parts of one change do not replace each other.
        let could_replace = |old: &view::EntryView| {
            entry.kind == Kind::Change
                && old.superseded_by.is_none()
                && (old.date, &old.title) != (entry.date, &entry.title)
        };
        let current = filed
            .earlier
            .iter()
            .find(|earlier| could_replace(&earlier.view));
        let advice = current.map(|old| {
            format!(
                "\nif this entry replaces that fix:\n  hcl supersede {} --by {}",
                old.view.id, entry.id
            )
        });
        terminal.note(format!(
            "`{phenotype}` was logged before:{}",
            earlier.chain(advice).collect::<String>()
        ));
    }
}
