//! `hcl init`

use std::collections::BTreeMap;

use serde::Serialize;

use super::Workspace;
use crate::changelog::toc::Toc;
use crate::entry::Component;
use crate::error::{Error, Result};
use crate::gate;
use crate::git::Id;
use crate::install::{config, prettier};
use crate::text;
use crate::tree::{FileKind, Limit, Plan, RepoPath, Tree};

#[derive(Serialize)]
pub struct Response {
    pub written: Vec<String>,
    /// The files that each component's globs match in this tree.
    pub components: BTreeMap<Component, Vec<String>>,
    pub notes: Vec<String>,
}

pub fn run(workspace: &Workspace, team: bool) -> Result<Response> {
    let (tree, layout) = (&workspace.tree, &workspace.layout);
    let lock = workspace.lock()?;
    let log = workspace.log()?;
    let files = match workspace.repo() {
        Ok(repo) => repo.files(&layout.home)?,
        Err(_) => walk(tree, &layout.home),
    };
    let files: Vec<_> = files.iter().map(|path| layout.stored(path)).collect();
    let (mut plan, mut notes) = (Plan::default(), super::query::unreadable(workspace, &log));

    let settings = match tree.verbatim(&layout.config(), Limit::ENTRY)? {
        Some(existing) => {
            let updated = if team {
                config::for_team(&existing)?
            } else {
                existing.clone()
            };
            if updated != existing {
                plan.write(layout.config(), updated);
            }
            workspace.config()?.clone()
        }
        None => {
            let (proposed, baseline) =
                (config::propose(tree, layout, &files)?, baseline(workspace)?);
            notes.extend(baseline.map(|commit| {
                format!(
                    "the entries as they stood at {} count as the originals",
                    commit.short()
                )
            }));
            let in_code = config::prompts_in_code(tree, layout, &proposed, &files)?;
            notes.extend((!in_code.is_empty()).then(|| {
                let names = text::some_of(&in_code, 10);
                format!(
                    "these look like prompts; list them under `prompts` in the config to have them watched: {names}"
                )
            }));
            plan.write(layout.config(), config::render(&proposed, team, baseline));
            proposed
        }
    };
    let ignore = layout.folder().child(".gitignore");
    if !tree.exists(&ignore) {
        plan.write(ignore, include_str!("../../templates/gitignore"));
    }
    let toc = Toc::read(tree, layout, &log, &settings)?;
    if toc.present.as_deref().is_some_and(|old| {
        toc.is_hand_kept() && toc.wanted.starts_with(old) && old.lines().count() > 3
    }) {
        let file = workspace.relative(&layout.toc());
        notes.push(format!(
            "the text of {file} is kept above the index; `hcl import {file}` turns it into entries"
        ));
    }
    if !toc.is_current()
        && (toc.present.is_none() || toc.is_hand_kept() || workspace.keeps_toc()?)
    {
        plan.write(layout.toc(), toc.wanted);
    }
    prettier::keep_off(tree, layout, &mut plan)?;
    notes.extend(
        workspace
            .repo()
            .is_err()
            .then(|| "this is no git repository yet, and `hcl check` needs one".to_owned()),
    );

    plan.apply(tree, &lock)?;
    for folder in [layout.entries(), layout.traces()] {
        std::fs::create_dir_all(tree.confine(&folder)?)
            .map_err(|cause| Error::io("create", &folder, &cause))?;
    }
    let written = plan.paths().map(|path| workspace.relative(path)).collect();
    Ok(Response {
        written,
        components: config::matches(&settings, &files)?,
        notes,
    })
}

/// A log that was kept by hand may have been edited, and nobody can mend that now. One that ever had a config was
/// under the gate, and deleting the config must not wipe its record.
fn baseline(workspace: &Workspace) -> Result<Option<Id>> {
    let Ok(repo) = workspace.repo() else {
        return Ok(None);
    };
    let Some(head) = repo.head()? else {
        return Ok(None);
    };
    let hand_kept = !gate::entries_at(repo, Some(head), &workspace.layout.home)?.is_empty()
        && repo.log(None, head, &workspace.layout.config())?.is_empty()
        && repo.shallow_boundary().is_empty();
    if hand_kept {
        workspace.trunk()?.fork(repo)
    } else {
        Ok(None)
    }
}

/// The files of a folder that git does not know.
fn walk(tree: &dyn Tree, top: &RepoPath) -> Vec<RepoPath> {
    const MOST_FILES: usize = 50_000;
    let (mut files, mut folders) = (Vec::new(), vec![top.clone()]);
    while let Some(folder) = folders.pop().filter(|_| files.len() < MOST_FILES) {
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
