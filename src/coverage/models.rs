//! Finds the model ids that a change replaces.

use std::collections::{BTreeMap, BTreeSet};

use hcl_base::error::Result;
use hcl_base::text::{self, regex};
use hcl_base::tree::{RepoPath, Tree};

use super::account::commit_as_logged;
use super::commits::content;
use super::{Coverage, Pending, PendingFiles};
use crate::entry::{EntryId, ModelChange};
use crate::git::Id;

/// One file's change of model.
pub struct Switch {
    /// `None` where several ids change, so that no one pair tells it.
    pub change: Option<ModelChange>,
    /// Nothing else in the file changed.
    pub is_alone: bool,
}

/// By stored path, for the watched files and the configs among some changes. What a new entry other
/// than `without` records is left out.
pub fn switches(
    coverage: &Coverage,
    changes: &PendingFiles,
    without: Option<&EntryId>,
) -> Result<BTreeMap<String, Switch>> {
    let mapping = coverage.project.mapping;
    let mut switches = BTreeMap::new();
    let mut others = Vec::new();
    for (file, pending) in &changes.files {
        if !mapping.is_beside_evals(file) && !mapping.is_config(file) {
            continue;
        }
        let (start, logged) = starting_point(coverage, file, pending, without)?;
        let texts = texts(coverage, start, pending)?;
        if let Some(switch) = switch(file, &texts, &logged) {
            switches.insert(file.clone(), switch);
        } else {
            others.push((file, texts));
        }
    }
    // A file that only mentions the model, and follows, is a part of that change.
    if let Some(change) = agreed(switches.values()).cloned() {
        others.retain(|(_, [before, after])| {
            before != after && before.replace(&change.from, &change.to) == *after
        });
        for (file, _) in others {
            let switch = Switch {
                change: Some(change.clone()),
                is_alone: true,
            };
            switches.insert(file.clone(), switch);
        }
    }
    Ok(switches)
}

/// The commit to compare a file with, and the changes of model that entries record since then.
fn starting_point<'a>(
    coverage: &Coverage<'a>,
    file: &str,
    pending: &Pending,
    without: Option<&EntryId>,
) -> Result<(Option<Id>, Vec<&'a ModelChange>)> {
    let mut entries = coverage.contributions_for(file);
    entries.retain(|one| pending.after.is_none() && !coverage.has_landed(one.head));
    let (revised, others): (Vec<_>, Vec<_>) = entries
        .into_iter()
        .partition(|one| Some(&one.head.id) == without);
    if revised.is_empty()
        && !others.is_empty()
        && let Some(commit) = commit_as_logged(coverage, file, pending)?
    {
        return Ok((Some(commit), Vec::new()));
    }
    let logged = others.iter().filter_map(|one| one.model_change());
    Ok((pending.before, logged.collect()))
}

/// Before and after.
fn texts(coverage: &Coverage, start: Option<Id>, pending: &Pending) -> Result<[String; 2]> {
    let before = content(&coverage.repo.tree_at(start)?, &pending.path);
    let after = match pending.after {
        Some(_) => content(&coverage.repo.tree_at(pending.after)?, &pending.path),
        None => content(coverage.project.tree, &pending.path),
    };
    Ok([before, after].map(|bytes| text::unix_lines(&text::decode_lossy(&bytes))))
}

fn switch(file: &str, [before, after]: &[String; 2], logged: &[&ModelChange]) -> Option<Switch> {
    let before = ModelIds::read(file, before);
    let after = ModelIds::read(file, after);
    let mut gone = before.surplus(&after);
    let mut come = after.surplus(&before);
    let is_chain = logged.is_empty() && before.is_chain_to(&after);
    for ModelChange { from, to } in logged {
        // An entry lists more files than those in which its model changes.
        if gone.contains(from) || before.ids.contains(from) {
            if !gone.remove(from) {
                come.insert(from);
            }
            if !come.remove(to) {
                gone.insert(to);
            }
        }
    }
    let (from, to) = gone.first().zip(come.first())?;
    let is_one = gone.len() == 1 && come.len() == 1 && !is_chain;
    Some(Switch {
        change: is_one.then(|| ModelChange {
            from: from.to_string(),
            to: to.to_string(),
        }),
        is_alone: before.rest == after.rest,
    })
}

/// How often a file has each model's id outside its comments, and not as the start of a longer one.
pub(super) fn mentions(tree: &dyn Tree, path: &RepoPath, models: [&str; 2]) -> [usize; 2] {
    let content = content(tree, path);
    let text = text::decode_lossy(&content);
    let code = regex!(r"(?m)(?:^|\s)(?:#|//).*$").replace_all(&text, "");
    models.map(|model| {
        let rests = code
            .match_indices(model)
            .map(|(at, _)| &code[at + model.len()..]);
        rests
            .filter(|rest| !regex!(r"(?-u)^[.-]?\w").is_match(rest))
            .count()
    })
}

/// The one change of model that some switches agree on.
pub fn agreed<'a>(mut switches: impl Iterator<Item = &'a Switch>) -> Option<&'a ModelChange> {
    let first = switches.next()?.change.as_ref()?;
    let agrees = |switch: &Switch| switch.change.as_ref() == Some(first);
    switches.all(agrees).then_some(first)
}

pub(super) fn named(file: &str, text: &str) -> Vec<String> {
    ModelIds::read(file, text).ids
}

/// The model ids in a file, and its text without them.
#[derive(Default)]
struct ModelIds {
    ids: Vec<String>,
    rest: String,
}

impl ModelIds {
    fn read(file: &str, text: &str) -> Self {
        let is_prose = file.ends_with(".md") || file.ends_with(".txt");
        let mut named = Self::default();
        for line in text.lines().map(str::trim) {
            if line.starts_with('#') || line.starts_with("//") {
                continue;
            }
            match id_in(line, is_prose) {
                Some(id) => {
                    named.rest += &line.replace(id, "");
                    named.ids.push(id.to_owned());
                }
                None => named.rest += line,
            }
        }
        named
    }

    /// The ids that this text has more often than the other.
    fn surplus(&self, other: &Self) -> BTreeSet<&String> {
        let count = |ids: &[String], id: &String| ids.iter().filter(|own| *own == id).count();
        let ids = self.ids.iter();
        ids.filter(|id| count(&self.ids, id) > count(&other.ids, id))
            .collect()
    }

    /// Where A becomes B and B becomes C, a count of the ids would say that A became C.
    fn is_chain_to(&self, after: &Self) -> bool {
        let pairs = self.ids.iter().zip(&after.ids);
        let replaced: BTreeSet<_> = pairs.filter(|(old, new)| old != new).collect();
        self.ids.len() == after.ids.len() && replaced.len() > 1
    }
}

/// A known family's id in quotes or as a value, or any versioned name under a key such as `model`.
/// Prose that mentions a model does not choose it, so there only the key counts.
fn id_in(line: &str, is_prose: bool) -> Option<&str> {
    let keyed = regex!(
        r#"(?x) (?i-u:model(?:[_-]?(?:name|id))?) ["']? (?::\ *str\ *=|\ *[:=]) \ * ["']?
        ((?:[A-Za-z][A-Za-z0-9./:-]*[0-9][A-Za-z0-9./:@-]*|opus|sonnet|haiku)) (?:["',\ ]|$)"#
    );
    let known = regex!(
        r#"(?x) (?:["'=]|:\ ) ((?:[a-z0-9_-]+[/.:])*
        (?:(?:claude|gemini|mistral|deepseek|grok|kimi|glm)-(?:[a-z]+-)*[a-z]?[0-9]|gpt-[0-9]|llama-?[0-9]|qwen-?[0-9]
          |o[1-9]-(?:mini|pro)|deepseek-(?:chat|reasoner)
          |[A-Za-z0-9_-]+/(?:Qwen|Llama-|Mistral-|DeepSeek-[A-Z]|Kimi-K|GLM-)[0-9])
        [A-Za-z0-9.:@-]*) (?:["',\ ]|$)"#
    );
    let found = match keyed.captures(line) {
        None if !is_prose => known.captures(line),
        found => found,
    };
    Some(found?.get(1)?.as_str())
}
