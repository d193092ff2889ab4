//! What filing an entry does to `drafts/`: it removes what is filed, and keeps what would be lost.

use hcl_base::error::{Error, Result};
use hcl_base::tree::{Plan, RepoPath, Tree};

use super::evidence::waiting;
use super::save::plan_draft;
use super::unfiled::Unfiled;
use crate::changelog::Log;
use crate::draft::{Completed, Draft};
use crate::entry::snippet::{self, Snippet};
use crate::entry::{Entry, EntryId, Fingerprint};
use crate::workspace::Workspace;

/// Filing a draft removes it, so one that has gone since it was read may be an entry by now.
pub(super) fn require_source(workspace: &Workspace, unfiled: &Unfiled) -> Result<()> {
    match &unfiled.source {
        Some(source) if !workspace.tree.exists(&source.path) => {
            let name = workspace.relative(&source.path);
            let error = Error::new(format!(
                "{name} was filed or removed while this command ran"
            ));
            Err(error.hint("look for its entry with `hcl query`, and go on only if there is none"))
        }
        _ => Ok(()),
    }
}

/// Removes the drafts that are now filed. One that can serve the change's other components stays,
/// and is returned; it then says that those are parts of this entry's change.
pub(super) fn plan_drafts(
    workspace: &Workspace,
    plan: &mut Plan,
    unfiled: &Unfiled,
    completed: &mut Completed,
    id: &EntryId,
) -> Result<Option<RepoPath>> {
    let tree = &workspace.tree;
    let cited = &completed.draft.fields.trace_refs;
    for name in unfiled.traces.keys().filter(|name| cited.contains(name)) {
        if tree.exists(&waiting(workspace, name)) {
            plan.remove(waiting(workspace, name));
        }
    }
    let Some(source) = unfiled
        .source
        .as_ref()
        .filter(|source| tree.exists(&source.path))
    else {
        return Ok(None);
    };
    if source.has_changed(tree)? {
        let name = workspace.relative(&source.path);
        let note = format!("{name} has changed since it was read, so it is kept");
        completed.notes.push(note);
        return Ok(None);
    }
    if !source.is_open || completed.left.is_empty() {
        plan.remove(source.path.clone());
        return Ok(None);
    }
    let mut draft =
        Draft::parse(&source.text).map_err(|problem| problem.into_error(&source.path))?;
    let first = completed.draft.fields.part_of.as_ref().unwrap_or(id);
    draft.fields.part_of = Some(first.clone());
    draft.fields.files_changed.clear();
    draft.fields.component = None;
    plan.write(source.path.clone(), draft.as_draft());
    Ok(Some(source.path.clone()))
}

/// An amendment may leave a trace that was stored for it alone, and that git would take along.
pub(super) fn uncited_traces(workspace: &Workspace, log: &Log, new: &Entry) -> Result<Vec<String>> {
    let mut names = workspace.entry(&new.head.id)?.head.fields.trace_refs;
    names.retain(|name| {
        log.entries()
            .all(|head| !head.fields.trace_refs.contains(name))
    });
    let paths = names.iter().filter_map(|name| workspace.layout.trace(name));
    let note = |path: RepoPath| {
        let path = workspace.relative(&path);
        format!("no entry cites {path} any more; delete it, unless you want it committed")
    };
    Ok(paths
        .filter(|path| workspace.is_file(path))
        .map(note)
        .collect())
}

/// An author may have typed into a snippet that is now taken again. The snippets then no longer add
/// up to their fingerprint, and the old text is kept as a draft.
pub(super) fn keep_edited_quotes(
    workspace: &Workspace,
    plan: &mut Plan,
    new: &Entry,
) -> Result<Option<String>> {
    let old = workspace.entry(&new.head.id)?;
    let is_edited = |file: &str| {
        let of = |side: &str| {
            snippet::lines(side)
                .map(|line| Fingerprint::of(line.as_bytes()))
                .sum::<Fingerprint>()
        };
        let snippets = old
            .snippets()
            .iter()
            .filter(|snippet| snippet.place.file == file);
        let quoted: Fingerprint = snippets
            .map(|snippet| of(&snippet.after) - of(&snippet.before))
            .sum();
        old.head
            .fields
            .covers
            .get(file)
            .is_none_or(|cover| cover.fingerprint != quoted)
    };
    let loses_text = |snippet: &Snippet| {
        let mut lines = snippet::lines(&snippet.before).chain(snippet::lines(&snippet.after));
        lines.any(|line| !new.text.contains(line)) && is_edited(&snippet.place.file)
    };
    if !old.snippets().iter().any(loses_text) {
        return Ok(None);
    }
    let draft = plan_draft(
        workspace,
        plan,
        &old.head.id.file_name(),
        old.text.as_bytes(),
    )?;
    Ok(Some(format!(
        "in case you had edited a snippet, the earlier text is in {}",
        workspace.relative(&draft)
    )))
}
