//! `hcl restore`: puts back what the gate says must be there.

use super::Workspace;
use super::new::plan_draft;
use crate::entry::pointer;
use crate::error::{Error, Result};
use crate::gate::{Standing, State};
use crate::text;
use crate::tree::{FileKind, Limit, Plan, Tree};

/// Restores the named entries and traces, or all that need it, and says what it did. Edited text is kept as a draft.
pub fn run(workspace: &Workspace, names: &[String]) -> Result<Vec<String>> {
    let (tree, layout) = (&workspace.tree, &workspace.layout);
    let lock = workspace.lock()?;
    let log = workspace.log()?;
    let mut faults = workspace
        .gate(workspace.config()?)?
        .judge(State::Work(tree), None, &log)?
        .faults;
    let is_named = |name: &str, typed: &String| {
        name.to_lowercase().ends_with(
            typed
                .trim_end_matches(".md")
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .to_lowercase()
                .as_str(),
        )
    };
    faults.retain(|fault| {
        fault.lost.is_none()
            && (names.is_empty() || names.iter().any(|typed| is_named(fault.name(), typed)))
    });
    for typed in names
        .iter()
        .filter(|typed| !faults.iter().any(|fault| is_named(fault.name(), typed)))
    {
        if !tree.exists(&layout.traces().child(typed)) {
            log.find(typed)?;
        }
    }
    let (mut plan, mut done) = (Plan::default(), Vec::new());
    for fault in &faults {
        let (path, restored) = (
            fault.path(layout),
            fault.restored(workspace.repo()?, layout)?,
        );
        let mut said = format!("restored {}", workspace.relative(&path));
        match tree.kind(&path)? {
            Some(FileKind::Folder) => {
                return Err(
                    Error::new(format!("{path} is a folder")).hint("move it out of the way")
                );
            }
            Some(FileKind::Other) => plan.replace(path.clone(), restored),
            Some(FileKind::File) if fault.standing == Standing::Edited => {
                let edited = tree.read(&path, Limit::EVIDENCE)?.unwrap_or_default();
                let draft = plan_draft(workspace, &mut plan, path.name(), &edited)?;
                let draft = workspace.relative(&draft);
                said += &format!("; the edited text is in {draft}");
                if path.parent() == Some(layout.entries())
                    && pointer::read(&fault.expected).is_none()
                {
                    said += &format!(
                        ". To file it as a correction, run:\n  hcl new --from {}",
                        text::quote(&draft)
                    );
                }
                plan.write(path, restored);
            }
            _ => plan.write(path, restored),
        }
        done.push(said);
        // A renamed file holds nothing that the restored one does not, and is invalid under its new name.
        for copy in log
            .unreadable()
            .map(|(name, _)| layout.entries().child(name))
            .filter(|copy| fault.standing == Standing::Removed && workspace.is_file(copy))
        {
            if tree.read(&copy, Limit::ENTRY).is_ok_and(|text| {
                text.is_some_and(|text| pointer::same_text(&text, &fault.expected))
            }) {
                done.push(format!("removed its copy, {}", workspace.relative(&copy)));
                plan.remove(copy);
            }
        }
    }
    workspace.with_toc(log, &mut plan)?;
    plan.apply(tree, &lock)?;
    Ok(done)
}
