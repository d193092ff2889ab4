//! `--part`: the other components of a change, logged in the same run.

use std::collections::BTreeMap;

use hcl_base::error::{Error, Result};
use hcl_base::text;

use super::request::Part;
use super::unfiled::{Unfiled, complete};
use crate::changelog::{Log, Mapping};
use crate::draft::{Completed, Draft};
use crate::entry::{Component, Entry, Head, Section};
use crate::rules::multiple_components;
use crate::workspace::Workspace;

/// The files of a change, whichever component its first entry names.
struct Change {
    files: Vec<String>,
    groups: BTreeMap<Component, Vec<String>>,
}

impl Change {
    fn of(workspace: &Workspace, log: &Log, draft: &Draft) -> Result<Self> {
        let mut whole = draft.clone();
        whole.fields.component = None;
        let completed = complete(workspace, log, &whole)?;
        let files = completed.draft.fields.files_changed;
        let names = files.iter().map(String::as_str);
        let division = workspace.mapping()?.divide(names, &completed.reworded);
        let mut groups = BTreeMap::new();
        for (component, own) in division.groups {
            let own = own.into_iter().map(str::to_owned).collect();
            groups.insert(component.clone(), own);
        }
        Ok(Self { files, groups })
    }

    /// The components that no part names.
    fn unnamed(&self, parts: &[Part]) -> Vec<&Component> {
        let is_named = |component: &&Component| parts.iter().any(|(named, _)| named == *component);
        self.groups.keys().filter(|one| !is_named(one)).collect()
    }

    /// The component of the first entry, where the parts leave no doubt.
    fn first(&self, parts: &[Part]) -> Option<Component> {
        match self.unnamed(parts)[..] {
            [] if !self.groups.is_empty() => parts.first().map(|(named, _)| named.clone()),
            [only] => Some(only.clone()),
            _ => None,
        }
    }

    fn groups_under(&self, component: &Component, file: &String) -> bool {
        let group = self.groups.get(component);
        group.is_some_and(|files| files.contains(file))
    }
}

/// Gives the first entry the component that the parts leave over, so that nobody is asked for it.
pub(super) fn choose_first(workspace: &Workspace, log: &Log, unfiled: &mut Unfiled) -> Result<()> {
    if !unfiled.parts.is_empty() && unfiled.draft.fields.component.is_none() {
        let change = Change::of(workspace, log, &unfiled.draft)?;
        unfiled.draft.fields.component = change.first(&unfiled.parts);
    }
    Ok(())
}

/// Completes the first entry and each further part, so that no file goes to two of them.
pub(super) fn complete_all(
    workspace: &Workspace,
    log: &Log,
    mut first: Draft,
    parts: &[Part],
) -> Result<(Completed, Vec<Completed>)> {
    if parts.is_empty() {
        return Ok((complete(workspace, log, &first)?, Vec::new()));
    }
    let mapping = workspace.mapping()?;
    let change = Change::of(workspace, log, &first)?;
    let leading = first.fields.component.clone();
    let evidence = first.inputs.clone();
    // Where each component has words of its own, the author's other words are about all of them.
    let mut whole = String::new();
    if parts.len() > 1
        && parts
            .iter()
            .any(|(named, _)| leading.as_ref() == Some(named))
    {
        whole = first
            .body
            .get(Section::Change)
            .unwrap_or_default()
            .to_owned();
        first.body.set(Section::Change, "");
    }
    let mut drafts = Vec::new();
    for (component, words) in parts {
        if leading.as_ref() == Some(component) {
            describe(&mut first, words, &whole);
            continue;
        }
        let is_own = |file: &&String| {
            let fitting = mapping.of(file);
            let fits_first = fitting.iter().any(|one| leading.as_ref() == Some(*one));
            let is_free = !first.inputs.contains(file);
            let fits_only_part = fitting.contains(&component) && !fits_first;
            is_free && (change.groups_under(component, file) || fits_only_part)
        };
        let files = change.files.iter().filter(is_own).cloned().collect();
        let mut part = split_off(&mut first, files);
        part.fields.component = Some(component.clone());
        part.inputs = evidence.clone();
        describe(&mut part, words, &whole);
        drafts.push(part);
    }

    let mut first = complete(workspace, log, &first)?;
    let mut taken: Vec<_> = first.draft.fields.files().map(str::to_owned).collect();
    let mut completed = Vec::new();
    for mut draft in drafts {
        draft.inputs.extend_from_slice(&taken);
        let part = complete(workspace, log, &draft)?;
        taken.extend_from_slice(&part.draft.fields.files_changed);
        completed.push(part);
    }
    first.left.retain(|file| !taken.contains(file));
    Ok((first, completed))
}

/// Moves some files from the first entry's draft to a new one.
fn split_off(first: &mut Draft, files: Vec<String>) -> Draft {
    let mut part = Draft::default();
    let is_moved = |file: &String| files.contains(file);
    first.fields.files_changed.retain(|file| !is_moved(file));
    first.inputs.extend_from_slice(&files);
    let quoted = first.quote_whole.extract_if(.., |file| is_moved(file));
    part.quote_whole = quoted.collect();
    part.fields.files_changed = files;
    part.fields.kind = first.fields.kind;
    part.fields.status = first.fields.status;
    part.fields.commit = first.fields.commit.clone();
    part
}

/// Takes a part's words as its title and its change, and keeps whatever was given for those.
fn describe(draft: &mut Draft, words: &str, whole: &str) {
    if draft.body.title.trim().is_empty() {
        draft.body.title = text::one_line(words);
    }
    let given = draft.body.get(Section::Change).unwrap_or_default();
    let mut change = format!("{given}\n\n{words}");
    if !whole.is_empty() {
        change += &format!("\n\nThis is one part of a larger change:\n\n{whole}");
    }
    draft.body.set(Section::Change, change.trim());
}

/// A part without a change of its own would take some other component's files.
pub(super) fn require_change(workspace: &Workspace, part: &Draft) -> Result<()> {
    let Some(component) = unchanged(workspace.mapping()?, part) else {
        return Ok(());
    };
    let message = format!("no changed file of {component} is left for `--part` to log");
    Err(Error::new(message).hint(format!(
        "leave that part out; if no component watches its files, log it afterwards with \
         `--part-of ID --component {component} --file PATH`"
    )))
}

/// A part's component, if it has no change to log.
fn unchanged<'d>(mapping: &Mapping, part: &'d Draft) -> Option<&'d Component> {
    let fields = &part.fields;
    let component = fields.component.as_ref()?;
    let is_own = |file: &String| match component {
        Component::Model if mapping.is_config(file) => true,
        _ => mapping.of(file).contains(&component),
    };
    let has_change = fields.model_change.is_some() || fields.files_changed.iter().any(is_own);
    (!has_change).then_some(component)
}

/// The other parts of a change hold copies of what a new wording of this one takes back.
pub(super) fn outdated(
    workspace: &Workspace,
    log: &Log,
    unfiled: &Unfiled,
    new: &Entry,
) -> Result<Vec<String>> {
    let Some(old) = &unfiled.draft.revises else {
        return Ok(Vec::new());
    };
    let old = workspace.entry(old)?;
    let first = &log.first_part(&new.head).id;
    let is_other_part = |head: &&Head| {
        head.id != new.head.id && log.first_part(head).id == *first && log.successor(head).is_none()
    };
    let mut notes = Vec::new();
    for head in log.entries().filter(is_other_part) {
        let part = workspace.entry(&head.id)?;
        let is_outdated = |section: &Section| {
            let text = old.body.get(*section);
            text.is_some() && text == part.body.get(*section) && text != new.body.get(*section)
        };
        let labels: Vec<_> = Section::ALL
            .into_iter()
            .filter(is_outdated)
            .map(Section::label)
            .collect();
        if !labels.is_empty() {
            notes.push(format!(
                "{} is a part of this change, and still has the earlier {}; update it in the same way",
                head.id,
                labels.join(", ")
            ));
        }
    }
    Ok(notes)
}

/// How to name the components of a change in the next try, since a draft holds no parts.
pub struct Retry {
    /// The change was refused for having several components.
    pub is_split: bool,
    /// Their words are true as they stand, since someone will give them unchanged.
    pub parts: Vec<Part>,
    /// The parts that were given, and have no change to log.
    pub refused: Vec<Part>,
    /// One of the entries will add a rule, and the draft gives no reason for it.
    pub(super) lacks_reasoning: bool,
}

impl Retry {
    pub fn after(workspace: &Workspace, unfiled: &Unfiled, error: &Error) -> Self {
        let empty = empty_parts(workspace, unfiled).unwrap_or_default();
        let given = unfiled.parts.iter().cloned();
        let (refused, parts) = given.partition(|(component, _)| empty.contains(component));
        let mut retry = Self {
            is_split: false,
            parts,
            refused,
            lacks_reasoning: false,
        };
        let mut broken = error.broken.iter();
        if broken.any(|found| found.rule == multiple_components::RULE.name)
            && let Ok(log) = workspace.log()
            && let Ok(change) = Change::of(workspace, &log, &unfiled.draft)
        {
            retry.name_others(&change, &unfiled.draft);
            let mut draft = unfiled.draft.clone();
            draft.fields.component = draft.fields.component.or(change.first(&retry.parts));
            if draft.body.get(Section::Reasoning).is_none()
                && let Ok((first, further)) = complete_all(workspace, &log, draft, &retry.parts)
            {
                let mut all = further.iter().chain([&first]);
                retry.lacks_reasoning = all.any(|one| one.draft.adds_rule());
            }
        }
        retry
    }

    /// Only the author can say that their words are about one component, so no other is left out.
    fn name_others(&mut self, change: &Change, draft: &Draft) {
        self.is_split = true;
        let mut unnamed = change.unnamed(&self.parts);
        unnamed.retain(|one| Some(*one) != draft.fields.component.as_ref());
        for component in unnamed {
            let files = match &change.groups[component][..] {
                few @ ([_] | [_, _] | [_, _, _]) => few.join(", "),
                many => text::count(many.len(), "file"),
            };
            let words = format!("{} ({files})", draft.body.title);
            let part = (component.clone(), words.trim().to_owned());
            self.parts.push(part);
        }
    }
}

fn empty_parts(workspace: &Workspace, unfiled: &Unfiled) -> Result<Vec<Component>> {
    if unfiled.parts.is_empty() {
        return Ok(Vec::new());
    }
    let mapping = workspace.mapping()?;
    let draft = unfiled.draft.clone();
    let (_, further) = complete_all(workspace, &workspace.log()?, draft, &unfiled.parts)?;
    let parts = further.iter();
    let empty = parts.filter_map(|part| unchanged(mapping, &part.draft));
    Ok(empty.cloned().collect())
}

pub(super) fn part_flags(parts: &[Part]) -> String {
    let flag = |(component, words): &Part| {
        format!(" --part {}", text::quote(&format!("{component}={words}")))
    };
    parts.iter().map(flag).collect()
}
