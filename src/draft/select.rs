//! Chooses an entry's files and its component, out of what git offers.

use std::collections::{BTreeMap, HashSet};

use hcl_base::error::Result;

use super::offer::Offer;
use super::selection::Selection;
use super::taking::lists;
use super::unwatched::{self, Staged};
use super::{Draft, component};
use crate::changelog::Mapping;
use crate::coverage::text_diff::{Reading, TextDiff};
use crate::coverage::{Coverage, PendingFiles, Project, Switch, versions};
use crate::entry::Component;

pub fn select<'a>(
    draft: &Draft,
    project: Project,
    coverage: Option<&Coverage<'a>>,
    staged: &Staged,
) -> Result<Selection<'a>> {
    let fields = &draft.fields;
    let mapping = project.mapping;
    let old = draft.earlier_wording(project.log);
    let offer = coverage.map(|coverage| Offer::of(draft, coverage));
    let offer = offer.transpose()?.unwrap_or_default();
    let Offer {
        changes, switches, ..
    } = &offer;

    let from_git = fields.files_changed.is_empty();
    let mut files = fields.files_changed.clone();
    let unlisted = changes
        .files
        .iter()
        .filter(|(file, _)| !lists(fields, file));
    if from_git {
        files.extend(unlisted.map(|(file, _)| file.clone()));
    } else if let (Some(old), Some(component)) = (old, &fields.component)
        && old.fields.files_changed == fields.files_changed
    {
        // What has changed again in another entry's file is for that entry to take.
        let own = unlisted
            .filter(|(file, pending)| !pending.is_listed && mapping.goes_with(file, component));
        files.extend(own.map(|(file, _)| file.clone()));
    }

    let is_chosen = |file: &String| {
        lists(fields, file)
            || draft.ticked.contains(file)
            || draft.quote_whole.contains(file)
            || switches.contains_key(file)
            || offer.former_prompts.contains(file)
    };
    let offered = files.iter().filter(|file| !is_chosen(file));
    let offered = offered.filter_map(|file| changes.files.get_key_value(file));
    let untaken = unwatched::untaken(offered, staged, mapping);
    let is_untaken: HashSet<_> = untaken.files.iter().collect();
    files.retain(|file| !is_untaken.contains(file));

    let is_of_model = match &fields.component {
        Some(component) => *component == Component::Model,
        None => changes_only_model(&files, switches, mapping),
    };
    if from_git && is_of_model {
        files.retain(|file| {
            switches.contains_key(file) || mapping.goes_with(file, &Component::Model)
        });
    } else if from_git {
        files.retain(|file| !switches.get(file).is_some_and(|switch| switch.is_alone));
    }

    let diffs = match coverage {
        Some(coverage) if fields.component.is_none() => prompts_in(&files, changes, coverage)?,
        _ => Vec::new(),
    };
    let component = match &fields.component {
        Some(component) => Some(component.clone()),
        None if is_of_model => Some(Component::Model),
        None => component::of(draft, &files, &diffs, project),
    };
    let mut is_split =
        from_git && !is_of_model && mapping.cover(files.iter().map(String::as_str)).is_split();
    if is_split
        && let Some(component) = &component
        && files
            .iter()
            .any(|file| mapping.of(file).contains(&component))
    {
        files.retain(|file| mapping.goes_with(file, component));
        is_split = false;
    }

    let mut selection = Selection {
        offer,
        files,
        component,
        is_split,
        left: Vec::new(),
        untaken,
        reworded: project.reworded(&diffs),
        commits: Vec::new(),
        is_committed: false,
    };
    selection.leave_others(draft, mapping);
    selection.find_commits(mapping);
    Ok(selection)
}

/// Whether some of the files name another model, and no component changes in any other way.
fn changes_only_model(
    files: &[String],
    switches: &BTreeMap<String, Switch>,
    mapping: &Mapping,
) -> bool {
    let is_only_switch = |file: &String| switches.get(file).is_some_and(|switch| switch.is_alone);
    let mut watched = files.iter().filter(|file| mapping.is_beside_evals(file));
    files.iter().any(|file| switches.contains_key(file)) && watched.all(is_only_switch)
}

/// The configured prompts among some changed files, before and after.
fn prompts_in(
    files: &[String],
    changes: &PendingFiles,
    coverage: &Coverage,
) -> Result<Vec<TextDiff>> {
    let sources = coverage.project.mapping.sources();
    let mut prompts = BTreeMap::new();
    for file in files {
        if sources.lists(file) || sources.has_all_of(file) {
            prompts.insert(file.clone(), Reading::AsConfigured);
        }
    }
    if prompts.is_empty() {
        return Ok(Vec::new());
    }
    versions::unquoted(coverage, changes, &prompts)
}
