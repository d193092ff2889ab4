//! A change that a new entry logs, and that its branch does not make.

use std::collections::{BTreeMap, HashMap};

use hcl_base::error::Result;

use super::commits::{Steps, content};
use super::contribution::Contribution;
use super::{Coverage, models};
use crate::entry::{Fingerprint, Head, ModelChange};
use crate::git::Change;

/// Whether an entry logs a change that this branch is to bring, with fingerprints that `hcl` took.
fn is_of_branch(coverage: &Coverage, head: &Head) -> bool {
    coverage.is_current(head)
        && coverage.contribution_of(head).is_some()
        && !coverage.has_landed(head)
        && !head.fields.covers.is_empty()
}

/// What a branch lacks of an entry's change to the harness.
#[derive(PartialEq)]
pub enum Lack {
    /// Its own commits made the change, and it is gone again.
    TakenBack,
    /// No commit shows it. It may have landed apart from its entry, in another form.
    Unseen,
    /// The change to this file is taken back, and the rest stands.
    File(String),
}

/// What the new entries log of each file, beyond what has changed in it.
pub struct Shortfall<'a>(HashMap<&'a str, Fingerprint>);

impl<'a> Shortfall<'a> {
    pub fn of(coverage: &Coverage<'a>) -> Result<Self> {
        let project = coverage.project;
        let base = coverage.repo.tree_at(coverage.base)?;
        let mut files = HashMap::new();
        for (file, positions) in &coverage.contributions_of {
            let made = match coverage.changed.get(*file) {
                None => Fingerprint::default(),
                // What is left of it is the one entry's, with its review fixes.
                Some(_) if positions.len() == 1 => continue,
                Some(Change { path, .. }) => {
                    Fingerprint::of(&content(project.tree, path))
                        - Fingerprint::of(&content(&base, path))
                }
            };
            let entries = positions.iter().map(|at| &coverage.contributions[*at]);
            let logged: Fingerprint = entries.map(|one| one.fingerprint(file)).sum();
            if logged != made {
                files.insert(*file, logged - made);
            }
        }
        Ok(Self(files))
    }
}

pub fn lack(coverage: &Coverage, shortfall: &Shortfall, head: &Head) -> Result<Option<Lack>> {
    if shortfall.0.is_empty() || !is_of_branch(coverage, head) {
        return Ok(None);
    }
    let mut covers: BTreeMap<_, _> = head.fields.covers.iter().collect();
    covers.retain(|file, cover| {
        !cover.fingerprint.is_zero() && !coverage.project.mapping.of(file).is_empty()
    });
    let mut taken_back = None;
    let mut is_any_made = covers.is_empty();
    for (file, cover) in covers {
        let is_touched = coverage.commits_of.contains_key(file);
        let is_all_gone = !coverage.changed.contains_key(file);
        let missing = shortfall.0.get(file.as_str());
        let lacks_it = missing.is_some_and(|missing| is_all_gone || *missing == cover.fingerprint);
        if !lacks_it || is_in_base(coverage, head, file)? {
            is_any_made = true;
        } else if is_touched {
            taken_back = Some(file.clone());
        }
    }
    Ok(match taken_back {
        _ if is_any_made => taken_back.map(Lack::File),
        Some(_) => Some(Lack::TakenBack),
        None => Some(Lack::Unseen),
    })
}

/// Whether one of the base's last changes to a file is the entry's. Where the branch has changed the
/// file, only one counts that it did not have by then.
fn is_in_base(coverage: &Coverage, head: &Head, file: &str) -> Result<bool> {
    let repo = coverage.repo;
    let Some((base, path)) = coverage.base.zip(coverage.project.layout.resolve(file)) else {
        return Ok(true);
    };
    let Some(last) = repo.last_change(base, &path)? else {
        return Ok(false);
    };
    let mut steps = Steps::of(repo, [&repo.commit(last)?], &path, file);
    steps.add_before(last, &path)?;
    let first_own = coverage.commits_of.get(file).and_then(|own| own.last());
    let first_own = first_own.map(|at| coverage.commits[*at].id);
    let was_known = |at: usize| {
        let both = first_own.zip(steps.all[at].commit);
        both.is_some_and(|(own, step)| repo.contains(own, step).unwrap_or(true))
    };
    Ok((0..steps.all.len()).any(|at| steps.belongs(at, head, false) && !was_known(at)))
}

/// An entry's change of model, if the branch does not make it: no file loses the old id, or none
/// gains the new one, and no other entry's change explains that.
pub fn lost_model<'a>(coverage: &Coverage<'a>, head: &Head) -> Result<Option<&'a ModelChange>> {
    let change = coverage
        .contribution_of(head)
        .and_then(Contribution::model_change);
    let Some(change) = change.filter(|_| is_of_branch(coverage, head)) else {
        return Ok(None);
    };
    let project = coverage.project;
    let base = coverage.repo.tree_at(coverage.base)?;
    let changed = coverage
        .changed
        .iter()
        .filter(|(file, _)| !project.mapping.is_neutral(file));
    let ids = [change.from.as_str(), change.to.as_str()];
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for (_, Change { path, .. }) in changed {
        let [old_before, new_before] = models::mentions(&base, path, ids);
        let [old_after, new_after] = models::mentions(project.tree, path, ids);
        old.push([old_before, old_after]);
        new.push([new_before, new_after]);
    }
    // Its author may have recorded a model that is set outside the repository.
    if old.iter().chain(&new).all(|counts| *counts == [0, 0]) {
        return Ok(None);
    }
    let others = coverage.contributions.iter();
    let others: Vec<_> = others.filter_map(Contribution::model_change).collect();
    let loses_old = old.iter().any(|[before, after]| after < before)
        || others.iter().any(|other| other.to == change.from);
    let gains_new = new.iter().any(|[before, after]| after > before)
        || others.iter().any(|other| other.from == change.to);
    Ok((!loses_old || !gains_new).then_some(change))
}
