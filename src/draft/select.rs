//! Which changes an entry logs: its files, its component and its commits.

use std::collections::{BTreeMap, HashSet};

use hcl_base::error::Result;
use hcl_base::text;

use super::reversal::Reversal;
use super::taking::{Taking, holds, lists, unlogged};
use super::unwatched::{self, Staged, Untaken};
use super::{Draft, component};
use crate::changelog::Mapping;
use crate::coverage::text_diff::{Reading, TextDiff};
use crate::coverage::{Coverage, Pending, PendingFiles, Project, Switch, models, versions};
use crate::entry::{Component, Fields, ModelChange};
use crate::git::{Id, Repo};

pub struct Selection<'a> {
    pub taking: Taking,
    /// Only this entry's.
    pub changes: PendingFiles,
    pub files: Vec<String>,
    pub component: Option<Component>,
    pub is_split: bool,
    pub left: Vec<String>,
    pub untaken: Untaken,
    /// Where the change takes back other fixes too.
    pub reversal: Option<Reversal<'a>>,
    /// The files that were left to the entries that list them.
    pub review_fixes: Vec<String>,
    /// Where no component was given: the files in which a configured prompt changed.
    pub reworded: Vec<String>,
    /// The changes of model, by file.
    switches: BTreeMap<String, Switch>,
    /// Newest first.
    commits: Vec<Id>,
    /// Nothing of the change is outside those commits.
    is_committed: bool,
}

pub fn select<'a>(
    draft: &Draft,
    project: Project,
    coverage: Option<&Coverage<'a>>,
    staged: &Staged,
) -> Result<Selection<'a>> {
    let fields = &draft.fields;
    let mapping = project.mapping;
    let old = draft.revises.as_ref().and_then(|id| project.log.get(id));
    let (taking, mut changes) = match coverage {
        Some(coverage) => unlogged(draft, old, coverage)?,
        None => (Taking::Nothing, PendingFiles::default()),
    };
    changes
        .files
        .retain(|file, _| !draft.inputs.contains(file) || lists(fields, file));

    let mut switches = match coverage {
        Some(coverage) => models::switches(coverage, &changes, draft.revises.as_ref())?,
        None => BTreeMap::new(),
    };

    let reversal = match coverage {
        Some(coverage) => Reversal::narrow(draft, coverage, &mut changes)?,
        None => None,
    };
    switches.retain(|file, _| !reversal.iter().any(|it| it.leaves_model_in(file)));
    let mut review_fixes = Vec::new();
    if old.is_none() && fields.files_changed.is_empty() {
        review_fixes = take_review_fixes(&mut changes, fields, &switches, mapping);
    }

    // Without one pair of ids to record, a watched file stays with its own component.
    if models::agreed(switches.values()).is_none() {
        for (file, switch) in &mut switches {
            switch.is_alone &= mapping.of(file).is_empty();
        }
    }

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

    let former_prompts = match coverage {
        Some(coverage) => coverage.former_prompts()?,
        None => Vec::new(),
    };
    let is_chosen = |file: &String| {
        lists(fields, file)
            || draft.ticked.contains(file)
            || draft.quote_whole.contains(file)
            || switches.contains_key(file)
            || former_prompts.contains(file)
    };
    let offered = files.iter().filter(|file| !is_chosen(file));
    let offered = offered.filter_map(|file| changes.files.get_key_value(file));
    let untaken = unwatched::untaken(offered, staged, mapping);
    let is_untaken: HashSet<_> = untaken.files.iter().collect();
    files.retain(|file| !is_untaken.contains(file));

    let is_of_model = match &fields.component {
        Some(component) => *component == Component::Model,
        None => changes_only_model(&files, &switches, mapping),
    };
    if from_git && is_of_model {
        files.retain(|file| {
            switches.contains_key(file) || mapping.goes_with(file, &Component::Model)
        });
    } else if from_git {
        files.retain(|file| !switches.get(file).is_some_and(|switch| switch.is_alone));
    }

    let diffs = match coverage {
        Some(coverage) if fields.component.is_none() => prompts_in(&files, &changes, coverage)?,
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
        taking,
        changes,
        files,
        component,
        is_split,
        left: Vec::new(),
        untaken,
        reversal,
        review_fixes,
        reworded: project.reworded(&diffs),
        switches,
        commits: Vec::new(),
        is_committed: false,
    };
    selection.leave_others(draft, mapping);
    selection.find_commits(mapping);
    Ok(selection)
}

/// Committed edits to code that an entry lists need no entry. Beside another change they are taken
/// out, and returned.
fn take_review_fixes(
    changes: &mut PendingFiles,
    fields: &Fields,
    switches: &BTreeMap<String, Switch>,
    mapping: &Mapping,
) -> Vec<String> {
    let is_fix = |file: &String, pending: &Pending| {
        let is_plain_code = mapping.text_component(file).is_none() && !switches.contains_key(file);
        pending.is_listed && pending.is_committed && is_plain_code && !lists(fields, file)
    };
    let is_wanted = |file: &str| match &fields.component {
        Some(component) => mapping.of(file).contains(&component),
        None => mapping.is_beside_evals(file) || switches.contains_key(file),
    };
    let mut files = changes.files.iter();
    if !files.any(|(file, pending)| is_wanted(file) && !is_fix(file, pending)) {
        return Vec::new();
    }
    let fixes = changes
        .files
        .extract_if(.., |file, pending| is_fix(file, pending));
    fixes.map(|(file, _)| file).collect()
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

impl Selection<'_> {
    /// Keeps only this entry's changes, and notes those that need an entry of their own.
    fn leave_others(&mut self, draft: &Draft, mapping: &Mapping) {
        let related = draft.fields.related_files.iter().map(|(file, _)| file);
        let listed: Vec<_> = self
            .files
            .iter()
            .chain(related)
            .chain(&draft.quote_whole)
            .collect();
        let names: HashSet<_> = listed.iter().copied().collect();
        let (own, others) = std::mem::take(&mut self.changes.files)
            .into_iter()
            .partition::<BTreeMap<_, _>, _>(|(file, _)| {
                names.contains(file) || listed.iter().any(|listed| holds(listed, file))
            });
        self.changes.files = own;
        if let Some(component) = &self.component {
            let unlisted = others.into_iter().filter(|(_, pending)| !pending.is_listed);
            self.left = unlisted.map(|(file, _)| file).collect();
            self.left.retain(|file| {
                self.switches.contains_key(file) || !mapping.goes_with(file, component)
            });
        }
    }

    /// A test's commit is not the fix's, so only the files of a component count where there are
    /// any.
    fn find_commits(&mut self, mapping: &Mapping) {
        let mut counting: Vec<_> = self.files.iter().collect();
        if counting.iter().any(|file| !mapping.of(file).is_empty()) {
            counting.retain(|file| !mapping.of(file).is_empty());
        }
        self.is_committed = true;
        for file in counting {
            let pending = self.changes.files.get(file);
            self.is_committed &= pending.is_some_and(|pending| pending.is_committed);
            for commit in pending.iter().flat_map(|pending| &pending.commits) {
                if !self.commits.contains(commit) {
                    self.commits.push(*commit);
                }
            }
        }
    }

    pub fn applied_to(&self, draft: &Draft) -> Draft {
        let mut draft = draft.clone();
        let is_revised = draft.revises.is_some();
        let fields = &mut draft.fields;
        fields.files_changed = self.files.clone();
        fields.component = self.component.clone();
        if self.is_split || self.changes.files.is_empty() {
            return draft;
        }
        self.record_model(fields);
        let mut commits: Vec<_> = self.commits.iter().map(Id::to_string).collect();
        if self.taking == Taking::More {
            self.drop_undone(fields);
            // The commit that it named no longer holds all of the change.
            let named = fields.commit.take_if(|commit| text::is_hash(commit));
            let named = named.into_iter().chain(std::mem::take(&mut fields.commits));
            let named: Vec<_> = named.filter(|commit| !commits.contains(commit)).collect();
            commits.extend(named);
        } else if self.is_committed
            && let [only] = &commits[..]
        {
            fields.commit.get_or_insert(only.clone());
            commits.clear();
        } else if is_revised {
            fields.commit.take_if(|commit| commits.contains(commit));
        }
        if !fields.has_own("commits") {
            fields.commits = commits;
        }
        draft
    }

    /// The entry's files in which a model id changes.
    fn own_switches(&self) -> impl Iterator<Item = (&String, &Switch)> {
        let switches = self.switches.iter();
        switches.filter(|(file, _)| self.changes.files.contains_key(*file))
    }

    fn model_change(&self) -> Option<&ModelChange> {
        models::agreed(self.own_switches().map(|(_, switch)| switch))
    }

    fn record_model(&self, fields: &mut Fields) {
        if self.own_switches().next().is_none() {
            return;
        }
        let change = self.model_change();
        let earlier = std::mem::replace(&mut fields.model_change, change.cloned());
        if fields.model.is_none() || fields.model == earlier.map(|change| change.to) {
            fields.model = change.map(|change| change.to.clone());
        }
    }

    /// Says why there is no `model_change`, where model ids do change.
    pub fn several_models_note(&self) -> Option<String> {
        let files: Vec<_> = self.own_switches().map(|(file, _)| file).collect();
        if files.is_empty() || self.model_change().is_some() {
            return None;
        }
        Some(format!(
            "several model ids change in {}, so the entry has no `model_change`; \
             name them in `--change`, and the main one with `--model`",
            text::some_of(&files, 5)
        ))
    }

    /// Git cannot tell whether some commits, and the work since, are all one change.
    pub fn several_steps_note(&self, repo: &Repo) -> Result<Option<String>> {
        let steps = self.commits.len() + usize::from(!self.is_committed);
        if steps < 2 || self.taking != Taking::Whole || self.is_split {
            return Ok(None);
        }
        let mut subjects = Vec::new();
        for commit in self.commits.iter().rev() {
            let message = repo.message(*commit)?;
            let subject = text::shorten(message.lines().next().unwrap_or_default(), 60);
            subjects.push(format!("{} \"{subject}\"", commit.short()));
        }
        let also = if self.is_committed {
            ""
        } else {
            "uncommitted work and "
        };
        Ok(Some(format!(
            "the entry covers {also}{}. If one of those is another change, delete the entry, \
             and log that commit first with `--commit`",
            text::some_of(subjects, 5)
        )))
    }

    /// A file whose change was taken back before it shipped is no part of the entry any more.
    fn drop_undone(&self, fields: &mut Fields) {
        for (file, pending) in &self.changes.files {
            let logged = fields.covers.get(file).map(|cover| cover.fingerprint);
            if pending.is_undone && (logged.unwrap_or_default() + pending.fingerprint).is_zero() {
                fields.files_changed.retain(|listed| listed != file);
                fields.related_files.retain(|(listed, _)| listed != file);
            }
        }
    }
}
