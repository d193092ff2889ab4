//! Drafts: where unfinished text goes, so that none is lost.

use hcl_base::error::{Error, Result};
use hcl_base::secret::{self, Strength};
use hcl_base::text;
use hcl_base::tree::{Limit, Plan, RepoPath, Tree};

use super::evidence::waiting;
use super::parts::{Retry, part_flags};
use super::short;
use super::unfiled::{Saved, Unfiled};
use crate::draft::{Draft, link};
use crate::entry::Section;
use crate::request::values::BLANK;
use crate::rules::{invalid_entry, missing_section};
use crate::workspace::Workspace;

/// Saves what was given, without its credentials.
pub fn save(workspace: &Workspace, unfiled: &Unfiled) -> Result<RepoPath> {
    Ok(write(workspace, unfiled)?.path)
}

/// Saves the answers so far, over those that were saved last.
pub fn keep(workspace: &Workspace, unfiled: &mut Unfiled) -> Result<()> {
    if !unfiled.dry_run {
        unfiled.source = Some(write(workspace, unfiled)?);
    }
    Ok(())
}

fn write(workspace: &Workspace, unfiled: &Unfiled) -> Result<Saved> {
    let tree = &workspace.tree;
    // Which files are the first entry's depends on the parts, and a draft does not hold those.
    let text = if unfiled.parts.is_empty() {
        masked(&for_saving(workspace, &unfiled.draft))
    } else {
        masked(&unfiled.draft)
    };
    let title = &unfiled.draft.body.title;
    let lock = workspace.lock()?;
    let mut plan = Plan::default();
    let own = match &unfiled.source {
        Some(source) if !source.has_changed(tree)? => Some(source),
        _ => None,
    };
    let saved = match own {
        Some(source) if !source.is_unnamed || title.is_empty() => Saved {
            text,
            ..source.clone()
        },
        unnamed => {
            let name = text::slug(&secret::mask(title, Strength::Sure)) + ".md";
            let path = plan_draft(workspace, &mut plan, &name, text.as_bytes())?;
            if let Some(old) = unnamed.filter(|old| old.path != path && tree.exists(&old.path)) {
                plan.remove(old.path.clone());
            }
            Saved {
                path,
                text,
                is_open: false,
                is_unnamed: title.is_empty(),
            }
        }
    };
    plan.write(saved.path.clone(), saved.text.clone());
    for (name, trace) in &unfiled.traces {
        plan.write(waiting(workspace, name), trace.clone());
    }
    plan.apply(tree, &lock)?;
    Ok(saved)
}

/// The drafts that wait to be filed, as paths to type.
pub fn unfinished(workspace: &Workspace) -> Vec<String> {
    let drafts = workspace.layout.drafts();
    let Ok(files) = std::fs::read_dir(workspace.tree.absolute(&drafts)) else {
        return Vec::new();
    };
    let names = files
        .flatten()
        .filter_map(|file| file.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| name.ends_with(".md")).collect();
    names.sort();
    let paths = names.iter().map(|name| drafts.child(name));
    paths.map(|path| workspace.relative(&path)).collect()
}

/// A draft with its files and quotes, so that its author can see them, if git can give them.
fn for_saving(workspace: &Workspace, draft: &Draft) -> Draft {
    let completed = workspace
        .log()
        .and_then(|log| super::complete(workspace, &log, draft));
    let Some(completed) = completed.ok().filter(|completed| !completed.is_split) else {
        return draft.clone();
    };
    let mut saved = completed.draft;
    // By the time it is filed there may be more commits, or others.
    saved.fields.commit = draft.fields.commit.clone();
    saved.fields.commits = draft.fields.commits.clone();
    saved
}

fn masked(draft: &Draft) -> String {
    secret::mask(&draft.as_draft(), Strength::Sure).into_owned()
}

/// The error that stopped an entry, with the way to go on from its draft.
pub fn save_after(workspace: &Workspace, unfiled: &Unfiled, error: Error) -> Error {
    let is_blank = unfiled.draft.as_draft() == Draft::default().as_draft();
    let retry = Retry::after(workspace, unfiled, &error);
    let mut advice = if !unfiled.dry_run && !is_blank {
        saving_advice(
            workspace,
            unfiled,
            &(part_flags(&retry.parts) + &blanks(&error, &retry)),
        )
    } else if retry.is_split {
        let flags = part_flags(&retry.parts);
        format!("to log every component in one run, give:\n {flags}")
    } else {
        return error;
    };
    if retry.is_split && unfiled.draft.fields.component.is_none() {
        advice += "\nif your words are about one of these components, leave its `--part` out";
    }
    if !retry.refused.is_empty() {
        let flags = part_flags(&retry.refused);
        advice += &format!("\nthat leaves out what has no changed file:{flags}");
    }
    let hint = match &error.hint {
        Some(hint) => format!("{hint}\n{advice}"),
        None => advice,
    };
    error.hint(hint)
}

/// A flag for each part that was missing, for the author to fill in.
fn blanks(error: &Error, retry: &Retry) -> String {
    let mut flags = Vec::new();
    for found in error.broken.iter().filter(|found| found.is_error()) {
        let flag = match missing_section::section(found) {
            Some(Section::Reasoning) => "--chosen",
            Some(section) => section.flag(),
            None if invalid_entry::asks_for_component(found) => "--component",
            None if invalid_entry::asks_for_title(found) => "--title",
            None => continue,
        };
        flags.push(flag);
    }
    if retry.lacks_reasoning && !flags.contains(&"--chosen") {
        flags.push("--chosen");
    }
    flags
        .iter()
        .map(|flag| format!(" {flag} '{BLANK}'"))
        .collect()
}

fn saving_advice(workspace: &Workspace, unfiled: &Unfiled, flags: &str) -> String {
    match save(workspace, unfiled) {
        Ok(path) => format!(
            "what you gave is saved as a draft. Fill it in or add flags, and file it with:\n  hcl new --from {}{flags}",
            text::quote(&workspace.relative(&path))
        ),
        Err(unsaved) => format!(
            "no draft could be saved ({}), so here is what you gave:\n\n{}{flags}",
            unsaved.message,
            masked(&unfiled.draft)
        ),
    }
}

/// Goes on from a draft's file, after someone has edited it.
pub fn reload(workspace: &Workspace, unfiled: Unfiled, path: RepoPath) -> Result<Unfiled> {
    let name = workspace.relative(&path);
    let text = workspace
        .tree
        .text(&path, Limit::ENTRY)?
        .unwrap_or_default();
    let then_file =
        |hint: &str| format!("{hint}; then run `hcl new --from {}`", text::quote(&name));
    let mut draft = Draft::parse(&text).map_err(|problem| {
        let hint = then_file(&problem.hint);
        problem.into_error(&name).hint(hint)
    })?;
    short::spell_out(workspace, &workspace.log()?, &mut draft).map_err(|error| {
        let hint = then_file(error.hint.as_deref().unwrap_or("mend the draft"));
        error.hint(hint)
    })?;
    draft.inputs = unfiled.draft.inputs.clone();
    if let Some(old) = draft
        .fields
        .corrects
        .as_ref()
        .and_then(|id| workspace.entry(id).ok())
    {
        draft = link::correcting(draft, &old);
    }
    let is_open = unfiled.draft.fields.files_changed.is_empty();
    Ok(Unfiled {
        draft,
        source: Some(Saved::new(path, text, is_open)),
        ..unfiled
    })
}

/// Plans a file in `drafts/`, under `name` or, where other text has that, a numbered one.
pub fn plan_draft(
    workspace: &Workspace,
    plan: &mut Plan,
    name: &str,
    content: &[u8],
) -> Result<RepoPath> {
    let tree = &workspace.tree;
    let drafts = workspace.layout.drafts();
    let ignored = tree.text(&workspace.layout.folder().child(".gitignore"), Limit::ENTRY)?;
    let is_drafts = |line: &str| line.trim().trim_matches('/') == "drafts";
    if !ignored.is_some_and(|ignored| ignored.lines().any(is_drafts)) {
        plan.write(drafts.child(".gitignore"), "*\n");
    }
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "txt"));
    let mut path = drafts.child(name);
    for number in 2.. {
        let other = plan.over(tree).read(&path, Limit::EVIDENCE)?;
        if other.is_none_or(|other| other == content) {
            break;
        }
        path = drafts.child(&format!("{stem}-{number}.{extension}"));
    }
    plan.write(path.clone(), content);
    Ok(path)
}
