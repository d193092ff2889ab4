//! Fills in all that git knows of a draft.

use hcl_base::error::Result;
use hcl_base::text;
use hcl_base::tree::RepoPath;

use super::unwatched::Staged;
use super::{Draft, quote, select};
use crate::changelog::sources;
use crate::coverage::{Coverage, Project, unmade};
use crate::entry::{self, Status};

/// A draft with all that git knows filled in.
pub struct Completed {
    pub draft: Draft,
    /// Its files came from git and span several components, so that choosing one will narrow them.
    pub is_split: bool,
    /// The files that git shows as changed, which may since be gone.
    pub touched: Vec<RepoPath>,
    /// Where no component was given: the files in which a configured prompt changed.
    pub reworded: Vec<String>,
    /// Changed files of other components, which need entries of their own.
    pub left: Vec<String>,
    /// Changed files that no component watches, and that were not taken.
    pub untaken: Vec<String>,
    /// What the author should know of how it was filled in.
    pub notes: Vec<String>,
}

/// `coverage` is `None` outside a repository, and for a draft that is not about files.
pub fn complete(
    draft: &Draft,
    project: Project,
    coverage: Option<&Coverage>,
    staged: &Staged,
) -> Result<Completed> {
    if let Some(coverage) = coverage {
        let Project {
            tree,
            layout,
            config,
            ..
        } = project;
        let prompts = sources::checked_out(&config.prompts, tree, layout, coverage.repo)?;
        sources::require(&prompts, tree, layout)?;
    }
    let selection = select::select(draft, project, coverage, staged)?;
    let mut completed = selection.applied_to(&without_lost_model(draft, coverage)?);
    let mut notes = Vec::new();
    if let Some(coverage) = coverage
        && !selection.is_split
    {
        let quoted = quote::quote(&completed, &selection, coverage)?;
        notes = quoted.notes;
        if completed.fields.component == Some(entry::Component::ToolDefinition) {
            completed.fields.layer = completed.fields.layer.or(quoted.layer);
        }
        completed.taken = quoted.quotes;
        if !completed.fields.has_own("covers") {
            completed.fields.covers = quoted.covers;
        }
    }
    notes.extend(selection.several_models_note());
    if let Some(coverage) = coverage {
        notes.extend(selection.several_steps_note(coverage.repo)?);
    }
    if !selection.offer.review_fixes.is_empty() {
        let files = text::some_of(&selection.offer.review_fixes, 5);
        notes.push(format!(
            "left out the later commits to {files}, which an entry lists already"
        ));
    }
    notes.extend(selection.untaken.notes);
    match (&completed.fields.model_change, &draft.fields.model_change) {
        (Some(change), _) => notes.push(format!("the model changes: {change}")),
        (None, Some(lost)) => notes.push(format!("the entry no longer records {lost}")),
        (None, None) => {}
    }
    let touched = selection.offer.changes.files.values();
    Ok(Completed {
        draft: completed,
        is_split: selection.is_split,
        touched: touched.map(|pending| pending.path.clone()).collect(),
        reworded: selection.reworded,
        left: selection.left,
        untaken: selection.untaken.files,
        notes,
    })
}

/// A new wording does not ship a change of model that its branch no longer makes.
fn without_lost_model(draft: &Draft, coverage: Option<&Coverage>) -> Result<Draft> {
    let mut draft = draft.clone();
    if let Some(coverage) = coverage
        && let Some(old) = draft.earlier_wording(coverage.project.log)
        && draft.status() == Status::Shipped
        && let Some(lost) = unmade::lost_model(coverage, old)?
    {
        draft.fields.model_change.take_if(|change| change == lost);
        draft.fields.model.take_if(|model| *model == lost.to);
    }
    Ok(draft)
}
