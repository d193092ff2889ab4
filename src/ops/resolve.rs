//! `hcl resolve`

use std::collections::BTreeSet;

use super::Workspace;
use super::new::plan_draft;
use crate::draft::Numbers;
use crate::entry::{Entry, Head};
use crate::error::{Error, Result};
use crate::gate::collision::Sides;
use crate::text;
use crate::tree::{Limit, Plan, Tree};

#[derive(serde::Serialize)]
pub struct Response {
    pub done: Vec<String>,
    /// Files that still have conflicts.
    pub remaining: Vec<String>,
    /// None of those is the log's.
    pub log_is_settled: bool,
}

pub fn run(workspace: &Workspace) -> Result<Response> {
    let (repo, tree, layout, config) = (
        workspace.repo()?,
        &workspace.tree,
        &workspace.layout,
        workspace.config()?,
    );
    let lock = workspace.lock()?;
    let sides = Sides::read(repo, layout, workspace.trunk().ok())?.ok_or_else(|| {
        Error::new("no merge, rebase or cherry-pick is under way, and no file has a conflict")
            .hint("run this when git stops at a conflict in the log")
    })?;
    let log = workspace.log()?;
    let mut numbers = Numbers::survey(Some(repo), layout, config, &log)?;
    let settled = sides.settle(layout, config.freeze, |taken, text| {
        let entry = Entry::parse(&taken.file_name(), text)
            .ok()
            .map(|entry| entry.head);
        // Running this twice must not file the entry twice.
        let is_it = |head: &&Head| {
            entry
                .as_ref()
                .is_some_and(|entry| (&entry.title, entry.date) == (&head.title, head.date))
        };
        if let Some(head) = log
            .entries()
            .filter(is_it)
            .find(|head| !sides.holds(&head.id))
        {
            return Ok(head.id.clone());
        }
        numbers.instead_of(
            taken,
            entry.map_or(workspace.world.today, |entry| entry.date),
        )
    })?;

    let mut plan = Plan::default();
    let mut done: Vec<_> = settled
        .renames
        .iter()
        .map(|(old, new)| {
            format!("both sides wrote {old}: the trunk's keeps it, and the other is now {new}")
        })
        .collect();
    for (name, text) in &settled.drafts {
        let draft = plan_draft(workspace, &mut plan, name, text)?;
        done.push(format!(
            "kept the trunk's {name}; the other text is in {}",
            workspace.relative(&draft)
        ));
    }
    done.extend(settled.notes);
    settled
        .traces
        .into_iter()
        .for_each(|(name, text)| plan.write(layout.traces().child(&name), text));
    for (name, text) in settled.entries {
        plan.write(layout.entries().child(&name), text);
    }
    let absent: Vec<_> = settled
        .absent
        .iter()
        .map(|name| layout.entries().child(name))
        .collect();
    absent
        .iter()
        .filter(|path| tree.exists(path))
        .for_each(|path| plan.remove(path.clone()));
    let (log, unmerged) = (
        workspace.with_toc(log, &mut plan)?,
        repo.conflicts()?.into_keys().collect::<Vec<_>>(),
    );
    if unmerged.contains(&layout.toc()) {
        workspace.plan_toc(&log, &mut plan)?;
    }
    plan.apply(tree, &lock)?;

    let toc = tree
        .text(&layout.toc(), Limit::TEXT)?
        .filter(|toc| crate::entry::conflict(toc).is_none())
        .map(|_| layout.toc());
    let entries = plan
        .paths()
        .filter(|path| {
            [layout.entries(), layout.traces()]
                .iter()
                .any(|folder| path.strip(folder).is_some())
        })
        .cloned();
    let settled = Vec::from_iter(entries.chain(toc).chain(absent).collect::<BTreeSet<_>>());
    repo.stage(&settled)?;
    done.push(format!("staged {}", text::count(settled.len(), "file")));
    let remaining: Vec<_> = unmerged
        .iter()
        .filter(|path| !settled.contains(path))
        .collect();
    let log_is_settled = !remaining.iter().any(|path| layout.owns(path));
    Ok(Response {
        done,
        remaining: remaining
            .into_iter()
            .map(|path| workspace.relative(path))
            .collect(),
        log_is_settled,
    })
}
