//! What to tell a coding agent about a file that it edits, and when it stops.

use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::Result;
use hcl_base::text::{self, shorten};
use hcl_base::tree::RepoPath;
use hcl_prompt::source::Source;

use super::watch::Touched;
use crate::changelog::budgets;
use crate::coverage::findings;
use crate::entry::addition::Edit;
use crate::entry::{Component, Entry, EntryId, Head, Kind, Section, Status};
use crate::git::WorkStatus;
use crate::ops::check;
use crate::rules::{client_limit, dead_path};
use crate::workspace::{Workspace, deleted};

/// With this many, and each of their lines cut short, the advice stays within about 800 tokens.
const MOST_ENTRIES: usize = 4;

/// Why a file of the log must not be edited, if it is frozen.
pub fn objection(workspace: &Workspace, path: &RepoPath) -> Result<Option<String>> {
    let layout = &workspace.layout;
    let is_entry = path.parent() == Some(layout.entries()) && EntryId::is_entry_file(path.name());
    let is_trace = path.strip(&layout.traces()).is_some();
    if !(is_entry || is_trace) || !workspace.is_frozen(path)? {
        return Ok(None);
    }
    if is_entry {
        let id = path.name().trim_end_matches(".md");
        return Ok(Some(format!(
            "{id} is a committed entry of the append-only harness log, and CI rejects any edit to it. To correct it, \
             run `hcl new --corrects {id}` with the flags that differ. To replace it with a new fix, run \
             `hcl new --supersedes {id}`, or `hcl supersede {id} --by NEW` if that entry exists. `hcl restore` undoes \
             an edit, and `hcl resolve` settles a merge conflict."
        )));
    }
    for head in workspace.log()?.entries() {
        let mut cited = head
            .fields
            .trace_refs
            .iter()
            .filter_map(|name| layout.trace(name));
        if cited.any(|trace| trace == *path) && workspace.is_frozen(&layout.entry(&head.id))? {
            return Ok(Some(format!(
                "{} cites this trace, so CI rejects any edit to it. Store a new version with `hcl trace add`.",
                head.id
            )));
        }
    }
    Ok(None)
}

pub fn is_harness_file(workspace: &Workspace, path: &RepoPath) -> Result<bool> {
    let mapping = workspace.mapping_for(Some(std::slice::from_ref(path)))?;
    Ok(!mapping.of(&workspace.layout.stored(path)).is_empty())
}

/// The current entries for a harness file.
pub fn history(workspace: &Workspace, path: &RepoPath) -> Result<String> {
    let stored = workspace.layout.stored(path);
    let log = workspace.log()?;
    let component = workspace.mapping()?.of(&stored).first().copied();
    let is_current = |head: &&Head| {
        head.kind != Kind::Verification
            && matches!(log.status(head), Status::Shipped | Status::Investigating)
    };
    let current: Vec<_> = log
        .listing(&stored)
        .into_iter()
        .rev()
        .filter(is_current)
        .collect();
    let listed = match current.len() {
        0 => "No current entry of the harness log lists it.".to_owned(),
        all => format!(
            "The harness log has {} for it, newest first:",
            text::count(all, "current entry")
        ),
    };
    let name = component.map_or("", Component::as_str);
    let mut lines = vec![format!(
        "{stored} is part of the agent's harness ({name}). {listed}"
    )];
    for head in current.iter().take(MOST_ENTRIES) {
        lines.extend(summary(&workspace.entry(&head.id)?));
    }
    if current.len() > MOST_ENTRIES {
        let file = text::quote(&stored);
        lines.push(format!(
            "`hcl query --current --file {file}` lists them all."
        ));
    }
    lines.extend(room(workspace, path)?);
    lines.push("Verified changes to this file are logged with `hcl new`.".to_owned());
    Ok(lines.join("\n"))
}

/// How much of its budget a prompt file has used.
fn room(workspace: &Workspace, path: &RepoPath) -> Result<Option<String>> {
    let Workspace { tree, layout, .. } = workspace;
    let path = path.clone();
    let source = Source { path, name: None };
    let Some(budget) = budgets::of(&workspace.config()?.budgets, &source, tree, layout) else {
        return Ok(None);
    };
    let size = budgets::size(&source, tree)?;
    Ok(Some(format!(
        "It has {size} characters of a budget of {budget}. An addition that goes past that needs a cut."
    )))
}

/// The method's checklist, if an edit adds a rule, a tool or a subagent.
pub fn checklist(workspace: &Workspace, path: &RepoPath, edit: &Edit) -> Result<Option<String>> {
    let mapping = workspace.mapping_for(Some(std::slice::from_ref(path)))?;
    let components = mapping.of(&workspace.layout.stored(path));
    let checklist = components
        .first()
        .and_then(|component| edit.checklist(component));
    Ok(checklist.map(|text| text.trim_end().replace("\n\n", "\n")))
}

fn summary(entry: &Entry) -> Vec<String> {
    let facts = [
        ("signal", Section::Signal),
        ("cause", Section::SmokingGun),
        ("test", Section::Test),
    ];
    let mut lines = vec![format!(
        "- {}: {}",
        entry.head.id,
        shorten(&entry.head.title, 100)
    )];
    for (label, section) in facts {
        if let Some(text) = entry.body.get(section) {
            lines.push(format!("  {label}: {}", shorten(text, 120)));
        }
    }
    lines
}

/// Quotes and paths may be in any file, and not only in those that were touched.
fn whole(touched: &Touched) -> Result<Workspace> {
    deleted::find(Workspace::nearest(&touched.workspace.world)?, None)
}

/// The lines of prompts that name what was removed.
pub fn dead_paths(touched: &Touched, status: &WorkStatus) -> Result<Option<String>> {
    if touched.removed.is_empty() {
        return Ok(None);
    }
    let workspace = &whole(touched)?;
    let mut found = check::of_log(workspace, &workspace.log_by(status)?, status)?.diagnostics;
    found.retain(|found| found.rule == dead_path::RULE.name);
    if found.is_empty() {
        return Ok(None);
    }
    let lines: Vec<_> = found
        .iter()
        .take(MOST_ENTRIES)
        .map(|found| found.message.as_str())
        .collect();
    Ok(Some(format!(
        "{}. Correct or remove each such line; `hcl check` lists them all (dead-path).",
        lines.join("; ")
    )))
}

/// What is left undone in a log: the touched files that need an entry, and what this work did to
/// the gate.
pub fn unfinished(touched: &Touched, status: &WorkStatus) -> Result<Vec<String>> {
    if touched.harness.is_empty() && touched.own.is_empty() {
        return Ok(Vec::new());
    }
    let workspace = &whole(touched)?;
    let mut undone = Vec::new();
    let mut may_fail_check = !touched.own.is_empty();
    workspace.foresee_coverage()?;
    let log = workspace.log_by(status)?;
    if !touched.harness.is_empty() {
        let coverage = workspace.coverage(&log)?;
        let unlogged = findings::unlogged_among(&coverage, &touched.harness)?;
        if !unlogged.is_empty() {
            undone.push(format!(
                "No entry of the harness log covers your change to {}. If it is verified, log it \
                 with `hcl new`. If it is not verified yet, or the agent behaves as before, or \
                 someone else made the change, the entry can wait: say so, and do not invent a \
                 result.",
                text::some_of(unlogged, 5)
            ));
        }
        let cuts = client_limit::of(&workspace.tree, &touched.harness);
        let cuts = workspace.levels()?.apply(cuts).into_iter().take(3);
        undone.extend(cuts.map(|cut| format!("{}: {} ({}).", cut.path, cut.message, cut.rule)));
        // A change to the harness can make a new entry's quote untrue, or break a budget.
        may_fail_check |= coverage.has_new_entries() || !workspace.config()?.budgets.is_empty();
    }
    if !may_fail_check {
        return Ok(undone);
    }
    // In a shallow clone the check cannot run, and that is no reason to hold back the rest.
    let Ok(checked) = check::of_log(workspace, &log, status) else {
        return Ok(undone);
    };
    let repo = workspace.repo()?;
    let is_ours = |found: &&Diagnostic| {
        let blamed = found.commit.as_ref().and_then(|commit| repo.find(commit));
        let both = checked.base.zip(blamed);
        !both.is_some_and(|(base, blamed)| repo.contains(base, blamed).unwrap_or(true))
    };
    let errors = checked.diagnostics.iter().filter(|found| found.is_error());
    let describe =
        |found: &Diagnostic| format!("{} ({})", shorten(&found.message, 120), found.rule);
    let broken: Vec<_> = errors.filter(is_ours).map(describe).collect();
    if !broken.is_empty() {
        let broken = text::some_of(broken, 3);
        undone.push(format!(
            "`hcl check` fails: {broken}. Run it to see how to mend that."
        ));
    }
    Ok(undone)
}
