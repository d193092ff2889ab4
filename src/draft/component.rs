//! Which component a change belongs to, where its author names none.

use hcl_prompt::extract;

use super::Draft;
use crate::changelog::{Log, Mapping};
use crate::coverage::Project;
use crate::coverage::text_diff::TextDiff;
use crate::entry::{Component, Status};

/// `diffs` are the configured prompts among the `files`.
pub fn of(
    draft: &Draft,
    files: &[String],
    diffs: &[TextDiff],
    project: Project,
) -> Option<Component> {
    let mapping = project.mapping;
    let division = mapping.cover(files.iter().map(String::as_str));
    let changed: Vec<_> = diffs.iter().filter(|one| !one.hunks().is_empty()).collect();
    let mut fitting = division.common;
    // A file may hold a prompt and more. What the model sees tells which of them changed.
    if fitting.contains(&&Component::SystemPrompt) {
        if !project.reworded(diffs).is_empty() {
            return Some(Component::SystemPrompt);
        }
        if !changed.is_empty() && changed.iter().all(|one| one.tool_side().is_some()) {
            return Some(Component::ToolDefinition);
        }
        let mut counting = division.groups.values().flatten();
        if counting.all(|file| changes_only_beside_prompt(file, &changed, mapping)) {
            fitting.retain(|component| **component != Component::SystemPrompt);
        }
    }
    let reverted = of_reverted_fix(draft, project.log);
    let reverted = reverted.filter(|component| division.groups.contains_key(component));
    fitting.first().copied().or(reverted).cloned()
}

/// Whether a file holds a prompt among other things, and only those others changed.
fn changes_only_beside_prompt(file: &str, changed: &[&TextDiff], mapping: &Mapping) -> bool {
    let is_listed_program = extract::is_source(file) && mapping.sources().lists(file);
    let holds_more = mapping.embeds_prompt(file) || is_listed_program;
    let keeps_its_prose = changed.iter().all(|diff| diff.file != file);
    holds_more && keeps_its_prose && !mapping.is_all_system_prompt(file)
}

/// A reversal belongs where the fix did.
fn of_reverted_fix<'l>(draft: &Draft, log: &'l Log) -> Option<&'l Component> {
    if draft.status() != Status::Reverted {
        return None;
    }
    let fix = log.get(draft.fields.supersedes.first()?)?;
    fix.fields.component.as_ref()
}
