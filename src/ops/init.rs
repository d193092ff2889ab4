//! `hcl init`

use std::collections::BTreeMap;

use hcl_base::error::{Error, Result};
use hcl_base::tree::{FileKind, Limit, Plan, RepoPath, Tree};
use serde::Serialize;

use crate::changelog::toc::Toc;
use crate::changelog::{Config, Log};
use crate::entry::Component;
use crate::gate;
use crate::git::Id;
use crate::install::survey::{Choice, Harness, Proposal, Survey};
use crate::install::{config, formatters};
use crate::setup::first_look;
use crate::workspace::Workspace;

#[derive(Serialize)]
pub struct Response {
    pub written: Vec<String>,
    /// Those of them that were there before.
    #[serde(skip)]
    pub updated: Vec<String>,
    /// What a new config watches, and why.
    pub harness: Option<Choice>,
    /// The files that each component's globs match in this tree.
    pub components: BTreeMap<Component, Vec<String>>,
    pub prompts: Vec<String>,
    /// The most telling things that blame and lint see in a new config's prompts.
    pub findings: Vec<String>,
    pub notes: Vec<String>,
}

/// What a person is asked before a new config is written.
pub trait Questions {
    fn harness(&self, guess: &Choice) -> Result<Harness>;
    /// Whether to list the prompts that were found.
    fn confirm(&self, prompts: &[String]) -> Result<bool>;
}

pub struct Request<'a> {
    pub team: bool,
    pub harness: Option<Harness>,
    /// `None` where nobody is there to answer.
    pub questions: Option<&'a dyn Questions>,
}

pub fn run(workspace: &Workspace, request: &Request) -> Result<Response> {
    let team = request.team;
    let tree = &workspace.tree;
    let layout = &workspace.layout;
    let files = project_files(workspace)?;
    // Other commands would wait for the answer if this were asked under the lock.
    let proposal = propose(workspace, &files, request)?;
    let lock = workspace.lock()?;
    let log = workspace.log()?;
    let mut plan = Plan::default();
    let mut notes = workspace.skipped_entries(&log);

    let mut findings = Vec::new();
    let mut harness = None;
    let existing = tree.verbatim(&layout.config(), Limit::ENTRY)?;
    let settings = match (existing, proposal) {
        (Some(existing), _) => {
            if team {
                let updated = config::for_team(&existing)?;
                if updated != existing {
                    plan.write(layout.config(), updated);
                }
            }
            if request.harness.is_some() {
                let file = workspace.relative(&layout.config());
                notes.push(format!(
                    "--harness only shapes a new config; edit {file}, or delete it and run this again"
                ));
            }
            workspace.config()?.clone()
        }
        (None, Some(proposal)) => {
            let baseline = baseline(workspace)?;
            if let Some(commit) = baseline.map(Id::short) {
                notes.push(format!(
                    "the entries as they stood at {commit} count as the originals"
                ));
            }
            notes.extend(proposal.notes);
            let sizes = config::sizes(&proposal.config.prompts, tree, layout);
            let text = config::render(&proposal.config, &sizes, team, baseline);
            plan.write(layout.config(), text);
            findings = first_look::findings(workspace, &proposal.leading);
            let dead = first_look::dead_paths(workspace, &proposal.config, &log);
            findings.extend(dead.unwrap_or_default());
            harness = Some(proposal.choice);
            proposal.config
        }
        (None, None) => {
            return Err(Error::new("the config was deleted meanwhile").hint("run `hcl init` again"));
        }
    };
    let ignore = layout.folder().child(".gitignore");
    if !tree.exists(&ignore) {
        plan.write(ignore, include_str!("../../templates/gitignore"));
    }
    plan_toc(workspace, &log, &settings, &mut plan, &mut notes)?;
    formatters::keep_off(tree, layout, &mut plan, &mut notes)?;
    if workspace.repo().is_err() {
        notes.push("this is no git repository yet, and `hcl check` needs one".to_owned());
    }

    let updated = plan.paths().filter(|path| tree.exists(path));
    let updated = updated.map(|path| workspace.relative(path)).collect();
    plan.apply(tree, &lock)?;
    for folder in [layout.entries(), layout.traces()] {
        std::fs::create_dir_all(tree.confine(&folder)?)
            .map_err(|cause| Error::io("create", &folder, &cause))?;
    }
    let written = plan.paths().map(|path| workspace.relative(path)).collect();
    Ok(Response {
        written,
        updated,
        harness,
        components: config::matches(&settings, &files)?,
        prompts: settings.prompts,
        findings,
        notes,
    })
}

/// A log that has a config gets no new one.
fn propose(workspace: &Workspace, files: &[String], request: &Request) -> Result<Option<Proposal>> {
    if workspace.tree.exists(&workspace.layout.config()) {
        return Ok(None);
    }
    let survey = Survey::of(&workspace.tree, &workspace.layout, files)?;
    let guess = survey.guess();
    let choice = match (request.harness, request.questions) {
        (Some(kind), _) => guess.overruled(kind, "--harness says so"),
        (None, Some(questions)) => {
            let kind = questions.harness(&guess)?;
            guess.overruled(kind, "you chose so")
        }
        (None, None) => guess,
    };
    let mut proposal = survey.propose(choice);
    if let Some(questions) = request.questions
        && !proposal.config.prompts.is_empty()
        && !questions.confirm(&proposal.config.prompts)?
    {
        proposal.config.prompts.clear();
        proposal.leading.clear();
    }
    Ok(Some(proposal))
}

/// The files below the log's home, as entries would store their paths.
fn project_files(workspace: &Workspace) -> Result<Vec<String>> {
    let layout = &workspace.layout;
    let files = match workspace.repo() {
        Ok(repo) => repo.files(&layout.home)?,
        Err(_) => walk(&workspace.tree, &layout.home),
    };
    Ok(files.iter().map(|path| layout.stored(path)).collect())
}

fn plan_toc(
    workspace: &Workspace,
    log: &Log,
    config: &Config,
    plan: &mut Plan,
    notes: &mut Vec<String>,
) -> Result<()> {
    let layout = &workspace.layout;
    let toc = Toc::read(&workspace.tree, layout, log, config)?;
    if has_text_to_import(&toc, log) {
        let file = workspace.relative(&layout.toc());
        notes.push(format!(
            "the text of {file} is kept above the index; `hcl import {file}` turns it into entries"
        ));
    }
    // The first index is written on any branch, even where only the trunk keeps it afterwards.
    let is_first = toc.present.is_none() || toc.is_hand_kept();
    if !toc.is_current() && (is_first || workspace.keeps_toc()?) {
        plan.write(layout.toc(), toc.wanted);
    }
    Ok(())
}

/// Whether the index is appended to a hand-kept file that tells of changes which the log lacks.
fn has_text_to_import(toc: &Toc, log: &Log) -> bool {
    let Some(old) = &toc.present else {
        return false;
    };
    toc.is_hand_kept() && toc.wanted.starts_with(old) && super::import::has_unlogged(old, log)
}

/// A log that was kept by hand may have been edited, and nobody can mend that now. One that ever
/// had a config was under the gate, and deleting the config must not wipe its record.
fn baseline(workspace: &Workspace) -> Result<Option<Id>> {
    let Ok(repo) = workspace.repo() else {
        return Ok(None);
    };
    let Some(head) = repo.head()? else {
        return Ok(None);
    };
    let layout = &workspace.layout;
    if gate::entries_at(repo, Some(head), &layout.home)?.is_empty() {
        return Ok(None);
    }
    let had_config = !repo.log(None, head, &layout.config())?.is_empty();
    // A shallow clone cannot show that there never was one.
    let is_shallow = !repo.shallow_boundary().is_empty();
    if had_config || is_shallow {
        return Ok(None);
    }
    workspace.trunk()?.fork(repo)
}

/// The files of a folder that git does not know.
fn walk(tree: &dyn Tree, top: &RepoPath) -> Vec<RepoPath> {
    const MOST_FILES: usize = 50_000;
    let mut files = Vec::new();
    let mut folders = vec![top.clone()];
    while files.len() < MOST_FILES
        && let Some(folder) = folders.pop()
    {
        for child in tree.list(&folder).unwrap_or_default() {
            let foreign = matches!(
                child.name.as_str(),
                ".git" | ".venv" | "venv" | "node_modules" | "target"
            );
            match child.kind {
                FileKind::File => files.push(folder.child(&child.name)),
                FileKind::Folder if !foreign => folders.push(folder.child(&child.name)),
                _ => {}
            }
        }
    }
    files.sort();
    files
}
