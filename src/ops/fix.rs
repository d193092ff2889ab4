//! `hcl check --fix`: finishes what a kill or a hand left half done. It changes pointers and the index, and no other
//! text.

use super::{Workspace, flip};
use crate::entry::{EntryId, pointer};
use crate::error::Result;
use crate::gate::{Standing, State};
use crate::text;
use crate::tree::{Limit, Plan, Tree};

/// Says what it did.
pub fn run(workspace: &Workspace, base: Option<&str>) -> Result<Vec<String>> {
    let (repo, layout) = (workspace.repo()?, &workspace.layout);
    if !workspace.has_log() {
        return Ok(Vec::new());
    }
    let lock = workspace.lock()?;
    let log = workspace.log()?;
    let verdict =
        workspace
            .gate(workspace.config()?)?
            .judge(State::Work(&workspace.tree), base, &log)?;
    let committed = repo.tree_at(repo.head()?)?;
    let (mut plan, mut done) = (Plan::default(), Vec::new());
    let is_faulty = |id: &EntryId| {
        verdict
            .faults
            .iter()
            .any(|fault| fault.standing != Standing::Dangling && fault.name() == id.as_str())
    };

    for old in log.entries().filter(|old| !is_faulty(&old.id)) {
        let Some(gone) = old
            .fields
            .superseded_by
            .as_ref()
            .filter(|successor| !log.has(successor) && !is_faulty(successor))
        else {
            continue;
        };
        let path = layout.entry(&old.id);
        match committed.verbatim(&path, Limit::ENTRY)? {
            Some(original) if pointer::read(original.as_bytes()).is_some() => continue,
            // The committed text has the pointer's own spelling, and the file on disk has this system's line endings.
            Some(original)
                if let now = workspace
                    .tree
                    .verbatim(&path, Limit::ENTRY)?
                    .unwrap_or_default()
                    && pointer::same_entry(original.as_bytes(), now.as_bytes()) =>
            {
                plan.write(
                    path,
                    text::unix_lines(&original).replace('\n', text::line_ending(&now)),
                );
            }
            _ => flip::plan(workspace, &mut plan, &old.id, None)?,
        }
        done.push(format!(
            "{} no longer points to {gone}, which is gone",
            old.id
        ));
    }
    let log = workspace.with_toc(log, &mut plan)?;

    let mut flipped = Vec::new();
    for new in log
        .entries()
        .filter(|new| verdict.new_entries.contains(&new.id.file_name()))
    {
        for old in new.fields.supersedes.iter().filter_map(|id| log.get(id)) {
            let is_cycle =
                old.id == new.id || log.later(new).iter().any(|later| later.id == old.id);
            if old.fields.pointer().is_none()
                && !is_cycle
                && !is_faulty(&old.id)
                && !flipped.contains(&&old.id)
            {
                flip::plan(workspace, &mut plan, &old.id, Some(&new.id))?;
                flipped.push(&old.id);
                done.push(format!("{} now points to {}", old.id, new.id));
            }
        }
    }
    workspace.with_toc(log, &mut plan)?;
    done.extend(
        plan.paths()
            .any(|path| *path == layout.toc())
            .then(|| "regenerated the index".to_owned()),
    );
    plan.apply(&workspace.tree, &lock)?;
    Ok(done)
}
