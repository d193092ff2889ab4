//! What to tell a coding agent about a file that it edits, and when it stops.

use super::{Workspace, check};
use crate::changelog::Freeze;
use crate::draft::Repository;
use crate::entry::{Component, EntryId, Kind, Section, Status};
use crate::error::Result;
use crate::text::{self, shorten};
use crate::tree::{RepoPath, Tree};

/// With this many, and each of their lines cut short, the advice stays within about 800 tokens.
const MOST_ENTRIES: usize = 4;

/// Why a file of the log must not be edited, if it is frozen.
pub fn objection(workspace: &Workspace, path: &RepoPath) -> Result<Option<String>> {
    let layout = &workspace.layout;
    let is_entry = path.parent() == Some(layout.entries()) && EntryId::is_entry_file(path.name());
    if !is_entry && path.strip(&layout.traces()).is_none() {
        return Ok(None);
    }
    let repo = workspace.repo()?;
    let by_merge = workspace
        .config()
        .is_ok_and(|config| config.freeze == Freeze::Merge);
    let frozen = repo.tree_at(if by_merge {
        workspace.trunk()?.fork(repo)?
    } else {
        repo.head()?
    })?;
    if !frozen.exists(path) {
        return Ok(None);
    }
    if is_entry {
        let id = path.name().trim_end_matches(".md");
        return Ok(Some(format!(
            "{id} is a committed entry of the append-only harness log, and CI rejects any edit to it. To correct it, run \
             `hcl new --corrects {id}` with the flags that differ. To replace it with a new fix, run `hcl new --supersedes {id}`, \
             or `hcl supersede {id} --by NEW` if that entry exists. `hcl restore` undoes an edit, and `hcl resolve` settles a merge conflict."
        )));
    }
    let log = workspace.log()?;
    let mut citing = log.entries().filter(|head| {
        head.fields
            .trace_refs
            .iter()
            .any(|name| layout.trace(name).as_ref() == Some(path))
    });
    let citing = citing.find(|head| frozen.exists(&layout.entry(&head.id)));
    Ok(citing.map(|head| {
        format!("{} cites this trace, so CI rejects any edit to it. Store a new version with `hcl trace add`.", head.id)
    }))
}

pub fn is_harness_file(workspace: &Workspace, path: &RepoPath) -> Result<bool> {
    Ok(!workspace
        .mapping()?
        .of(&workspace.layout.stored(path))
        .is_empty())
}

/// The current entries for a harness file, and the test that a change to it must pass.
pub fn history(workspace: &Workspace, path: &RepoPath) -> Result<String> {
    let (stored, log) = (workspace.layout.stored(path), workspace.log()?);
    let best = workspace.mapping()?.of(&stored).first().copied();
    let component = best.map_or("", Component::as_str);
    let test = best.and_then(Component::test);
    let is_current = |head: &&crate::entry::Head| {
        head.kind != Kind::Verification
            && matches!(log.status(head), Status::Shipped | Status::Investigating)
    };
    let current: Vec<_> = log
        .listing(&stored)
        .into_iter()
        .rev()
        .filter(is_current)
        .collect();
    let mut lines = vec![match current.len() {
        0 => format!(
            "{stored} is part of the agent's harness ({component}). No current entry of the harness log lists it."
        ),
        all => format!(
            "{stored} is part of the agent's harness ({component}). The harness log has {} for it, newest first:",
            text::count(all, "current entry")
        ),
    }];
    for head in current.iter().take(MOST_ENTRIES) {
        let entry = workspace.entry(&head.id)?;
        let facts = [
            ("signal", Section::Signal),
            ("cause", Section::SmokingGun),
            ("test", Section::Test),
        ];
        lines.push(format!("- {}: {}", head.id, shorten(&head.title, 100)));
        lines.extend(facts.iter().filter_map(|(label, section)| {
            Some(format!(
                "  {label}: {}",
                shorten(entry.body.get(*section)?, 120)
            ))
        }));
    }
    lines.extend((current.len() > MOST_ENTRIES).then(|| {
        format!(
            "`hcl query --current --file {}` lists them all.",
            text::quote(&stored)
        )
    }));
    lines.extend(test.map(|test| test.trim_end().replace("\n\n", "\n")));
    lines.push("Verified changes to this file are logged with `hcl new`.".to_owned());
    Ok(lines.join("\n"))
}

/// What is left undone in a log: those of the `edited` files that no entry lists, and what this work did to the gate.
pub fn unfinished(workspace: &Workspace, edited: &[RepoPath]) -> Result<Vec<String>> {
    let (repo, mut undone) = (workspace.repo()?, Vec::new());
    if !edited.is_empty() {
        let (tree, layout, config, mapping) = (
            &workspace.tree,
            &workspace.layout,
            workspace.config()?,
            workspace.mapping()?,
        );
        let pending = Repository {
            repo,
            tree,
            layout,
            config,
            mapping,
            log: &workspace.log()?,
        }
        .unlogged()?;
        let unlogged: Vec<_> = pending
            .files
            .values()
            .map(|file| &file.path)
            .filter(|path| edited.contains(path))
            .collect();
        undone.extend((!unlogged.is_empty()).then(|| {
            format!(
                "No entry of the harness log lists your change to {}. If it is verified, log it with `hcl new`. If it is not \
                 verified yet, or the agent behaves as before, the entry can wait: say so, and do not invent a result.",
                text::some_of(unlogged, 5)
            )
        }));
    }
    // In a shallow clone the check cannot run, and that is no reason to hold back the rest.
    let Ok(checked) = check::run(workspace, &check::Request::default()) else {
        return Ok(undone);
    };
    let is_old = |commit: &String| {
        repo.find(commit)
            .zip(checked.base)
            .is_some_and(|(commit, base)| repo.contains(base, commit).unwrap_or(true))
    };
    let broken = checked.diagnostics.iter().filter(|found| {
        found.is_error()
            && found.rule != "unlogged-change"
            && !found.commit.as_ref().is_some_and(is_old)
    });
    let broken: Vec<_> = broken
        .map(|found| format!("{} ({})", shorten(&found.message, 120), found.rule))
        .collect();
    undone.extend((!broken.is_empty()).then(|| {
        format!(
            "`hcl check` fails: {}. Run it to see how to mend that.",
            text::some_of(broken, 3)
        )
    }));
    Ok(undone)
}
