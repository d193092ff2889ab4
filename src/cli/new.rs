use chrono::NaiveDate;

use super::show::headline;
use super::terminal::Terminal;
use super::values::{self, Nullable, Output, word, word_or_none};
use super::{Exit, diagnostics, wizard};
use crate::entry::{Component, Kind, Phenotype, Section, Status};
use crate::error::{Error, Result};
use crate::method::Layer;
use crate::ops::new::{Filed, Input, Job, Request};
use crate::ops::{Workspace, World, view};
use crate::text;
use crate::trace::Turns;
use crate::tree::Limit;

/// Log a change or an observation; files and component come from git
#[derive(clap::Args)]
#[command(
    after_help = "At a terminal it asks for what is missing. Elsewhere it never waits: it names the missing flags, and saves a draft.\n\n\
    Examples:\n  hcl new\n  hcl new \"Agent re-reads the same file\" --kind observation --phenotype loop \\\n    \
    --signal \"issue #212\" --behavior \"It read config.py in turns 3, 5 and 8.\"\n  \
    hcl new --corrects 0314-01 --result \"38/40 → 39/40; nothing regressed\""
)]
pub struct Args {
    /// The change, in one line
    title: Option<String>,
    #[arg(
        long = "title",
        hide = true,
        conflicts_with = "title",
        allow_hyphen_values = true
    )]
    title_flag: Option<String>,
    /// Write the entry in $VISUAL or $EDITOR
    #[arg(long, conflicts_with = "dry_run")]
    edit: bool,
    /// Print the entry, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    sections: Sections,
    #[command(flatten)]
    fields: Fields,
    #[command(flatten)]
    evidence: Evidence,
    #[command(flatten)]
    sources: Sources,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Evidence")]
struct Evidence {
    /// A trace's file, to store and to draft the signal and behavior from; or a stored name, a URL or an id
    #[arg(long, value_name = "FILE")]
    trace: Vec<String>,
    /// The turns to cite, of the first trace [default: its loop, else all]
    #[arg(long, value_name = "A-B", requires = "trace")]
    turns: Option<Turns>,
    /// Eval results from before the change, to write Result from
    #[arg(long, value_name = "FILE", requires = "eval_after")]
    eval_before: Option<String>,
    /// Eval results from after it
    #[arg(long, value_name = "FILE", requires = "eval_before")]
    eval_after: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sections")]
struct Sections {
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help = Section::Signal.prompt())]
    signal: Option<String>,
    #[arg(long, alias = "behaviour", value_name = "TEXT", allow_hyphen_values = true, help = Section::Behavior.prompt())]
    behavior: Option<String>,
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help = Section::SmokingGun.prompt())]
    smoking_gun: Option<String>,
    /// A hypothesis, and why it won or lost; give two or more
    #[arg(
        long,
        alias = "reasoning",
        value_name = "TEXT",
        allow_hyphen_values = true
    )]
    hypothesis: Vec<String>,
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help = Section::Change.prompt())]
    change: Option<String>,
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help = Section::Result.prompt())]
    result: Option<String>,
    /// The regression test: a path, or "none, because …"
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    test: Option<String>,
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help = Section::Risk.prompt())]
    risk: Option<String>,
    /// A linked entry or an open question; can be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    follow_up: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Fields")]
struct Fields {
    /// What the agent did wrong [default: none]
    #[arg(long, value_parser = word_or_none::<Phenotype>(Phenotype::NAMES))]
    phenotype: Option<Nullable<Phenotype>>,
    /// Where the fix lives [default: from the files]
    #[arg(long, value_parser = values::nullable::<Component>)]
    component: Option<Nullable<Component>>,
    /// The kind of entry [default: change]
    #[arg(long, value_parser = word::<Kind>(Kind::NAMES))]
    kind: Option<Kind>,
    /// What became of it [default: shipped; investigating for an observation]
    #[arg(long, value_parser = word::<Status>(&Status::NAMES[..Status::Superseded as usize]))]
    status: Option<Status>,
    /// The rung of the ladder [default: from the component]
    #[arg(long, value_parser = word::<Layer>(Layer::NAMES))]
    layer: Option<Layer>,
    /// A file that changed [default: what git shows and no entry lists]
    #[arg(long, alias = "files", value_name = "PATH")]
    file: Vec<String>,
    /// A file of another component that had to change too, and why
    #[arg(long, value_name = "PATH=WHY", value_parser = related)]
    related: Vec<(String, String)>,
    /// An entry that this one replaces, or none
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    supersedes: Vec<String>,
    /// The commit or pull request that holds the change
    #[arg(long, value_name = "REV|URL")]
    commit: Option<String>,
    /// The entry's day [default: today]
    #[arg(long, value_parser = values::date)]
    date: Option<NaiveDate>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Starting points and snippets")]
struct Sources {
    /// Start from an entry in Markdown, such as a draft; flags override it
    #[arg(long, value_name = "FILE|-")]
    from: Option<String>,
    /// Start from a copy of an entry, and supersede it
    #[arg(long, value_name = "ID", conflicts_with = "verifies")]
    corrects: Option<String>,
    /// Record a later check of an entry
    #[arg(long, value_name = "ID")]
    verifies: Option<String>,
    /// Quote this file's changed lines, as is done for prompts and skills
    #[arg(long, value_name = "FILE")]
    snippet: Vec<String>,
    /// The old text of a prompt that git does not hold
    #[arg(long, value_name = "FILE")]
    prompt_before: Option<String>,
    /// Its new text
    #[arg(long, value_name = "FILE")]
    prompt_after: Option<String>,
}

fn related(typed: &str) -> Result<(String, String)> {
    let pair = typed
        .split_once('=')
        .filter(|(path, why)| !path.trim().is_empty() && !crate::entry::is_null(why));
    let pair = pair.map(|(path, why)| (path.trim().to_owned(), why.trim().to_owned()));
    pair.ok_or_else(|| {
        Error::new("a related file needs its reason")
            .hint("write `--related 'PATH=why it had to change too'`")
    })
}

impl Args {
    pub fn run(self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = Workspace::open(world)?;
        let (edit, dry_run, json) = (self.edit, self.dry_run, self.output.is_json());
        let mut job = Job::start(&workspace, self.request(&workspace)?)?;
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

    fn request(self, workspace: &Workspace) -> Result<Request> {
        let world = &workspace.world;
        let Self {
            sections,
            fields,
            evidence,
            sources,
            ..
        } = self;
        let input = |name: Option<String>, limit| {
            name.map(|name| values::read_text(world, &name, limit).map(|text| Input { name, text }))
                .transpose()
        };
        let source =
            |name: Option<String>| name.map(|name| values::source(world, &name)).transpose();
        let texts = [
            Vec::from_iter(sections.signal),
            Vec::from_iter(sections.behavior),
            Vec::from_iter(sections.smoking_gun),
            sections.hypothesis,
            Vec::from_iter(sections.change),
            Vec::from_iter(sections.result),
            Vec::from_iter(sections.test),
            Vec::from_iter(sections.risk),
            sections.follow_up,
        ];
        Ok(Request {
            title: self.title.or(self.title_flag),
            sections: Section::ALL.into_iter().zip(texts).collect(),
            kind: fields.kind,
            status: fields.status,
            component: fields.component.and_then(|component| component.0),
            phenotype: fields.phenotype.map(|phenotype| phenotype.0),
            layer: fields.layer,
            files: values::paths(world, &fields.file),
            related: fields.related,
            traces: values::paths(world, &evidence.trace)
                .iter()
                .map(|name| values::cited(workspace, name))
                .collect::<Result<_>>()?,
            turns: evidence.turns,
            evals: source(evidence.eval_before)?.zip(source(evidence.eval_after)?),
            supersedes: fields.supersedes,
            commit: fields.commit,
            date: fields.date,
            from: input(sources.from, Limit::ENTRY)?,
            corrects: sources.corrects,
            verifies: sources.verifies,
            snippets: values::paths(world, &sources.snippet),
            prompt_before: input(sources.prompt_before, Limit::TEXT)?,
            prompt_after: input(sources.prompt_after, Limit::TEXT)?,
            dry_run: self.dry_run,
        })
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
