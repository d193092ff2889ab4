//! What a file sets: the values of a data file, or the models that a program names. Review may
//! reformat a file that an entry lists, but a change to these needs an entry.

use std::collections::BTreeSet;
use std::fmt::Display;

use hcl_base::error::Result;
use hcl_base::text::{self, regex};
use hcl_base::tree::{RepoPath, Tree};
use hcl_prompt::extract;
use serde_json::Value;

use super::account::{counted, distinct};
use super::commits::content;
use super::words::flatten;
use super::{Coverage, PendingFiles, Project, models};
use crate::changelog::own;
use crate::entry::{Cover, Fingerprint};

/// The keys that tell the items of a list apart. A position would change with every insertion.
const NAMING_KEYS: [&str; 4] = ["matcher", "name", "id", "role"];

/// Whether a pending file sets something that no entry logs.
pub fn are_unlogged(coverage: &Coverage, changes: &PendingFiles, file: &str) -> Result<bool> {
    Ok(unlogged(coverage, changes, file)?.is_some_and(|rest| !rest.is_zero()))
}

/// The part of the change to a pending file's settings that no entry logs. `None` if an entry that
/// lists the file does not say.
pub fn unlogged(
    coverage: &Coverage,
    changes: &PendingFiles,
    file: &str,
) -> Result<Option<Fingerprint>> {
    let (project, repo) = (&coverage.project, coverage.repo);
    let pending = &changes.files[file];
    let between = |before, after: &dyn Tree| -> Result<Fingerprint> {
        let before = Settings::of(project, &repo.tree_at(before)?, &pending.path, file);
        Ok(before.change_to(&Settings::of(project, after, &pending.path, file)))
    };
    if pending.after.is_some() {
        return between(pending.before, &repo.tree_at(pending.after)?).map(Some);
    }
    let mut rest = between(pending.before, project.tree)?;
    for commit in &pending.excused {
        rest = rest - between(repo.first_parent(*commit)?, &repo.tree_at(Some(*commit))?)?;
    }
    let counted = counted(coverage, file, changes.without.as_ref());
    let entries = counted.map_or(Vec::new(), |counted| counted.contributions);
    let logged: Option<Fingerprint> = distinct(&entries, file)
        .map(|entry| entry.settings(project, file))
        .sum();
    Ok(logged.map(|logged| rest - logged))
}

impl Project<'_> {
    /// Whether every value of a file is a setting of the harness.
    pub(super) fn is_all_settings(&self, file: &str) -> bool {
        extract::is_data(file)
            && self.mapping.is_beside_evals(file)
            && self.capture(self.tree, file).is_none()
    }

    /// The change to a file's settings that a cover records. It leaves a zero out where that goes
    /// without saying. An entry of 0.2.0 leaves every figure out.
    pub fn logged_settings(&self, cover: &Cover, file: &str) -> Option<Fingerprint> {
        let implies_zero = || cover.fingerprint.is_zero() || !self.is_all_settings(file);
        cover
            .settings
            .or_else(|| implies_zero().then(Fingerprint::default))
    }

    pub fn record_settings(&self, cover: &mut Cover, file: &str, settings: Option<Fingerprint>) {
        cover.settings = None;
        if self.logged_settings(cover, file) != settings {
            cover.settings = settings;
        }
    }
}

/// What one version of a file sets.
#[derive(Default)]
struct Settings {
    users: Fingerprint,
    /// What `hcl install` put there. It may come without an entry, but not go.
    installed: BTreeSet<String>,
}

impl Settings {
    fn of(project: &Project, tree: &dyn Tree, path: &RepoPath, file: &str) -> Self {
        let mut settings = Self::default();
        if !project.mapping.is_beside_evals(file) && !project.mapping.is_config(file) {
            return settings;
        }
        let content = content(tree, path);
        let text = text::decode_lossy(&content);
        if !project.is_all_settings(file) {
            settings.users = models::named(file, &text).iter().map(|id| hash(id)).sum();
        } else if let Some(shared) = own::Shared::read(tree, path) {
            settings.users = sum_of_words("", &shared.users);
            settings.installed = shared.installed;
        } else if let Some(documents) = extract::data_values(&text, file) {
            settings.users = documents.iter().map(|it| sum_of_words("", it)).sum();
        } else {
            // Nothing says which lines of a template, or of a broken file, are only layout.
            settings.users = Fingerprint::of(&content);
        }
        settings
    }

    fn change_to(&self, after: &Self) -> Fingerprint {
        let removed = self.installed.difference(&after.installed);
        after.users - self.users - removed.map(|name| hash(name)).sum()
    }
}

/// Each word counts with the keys above it, and the word before it in its sentence. So the sum is
/// the same in any layout, and two branches can each add a rule to one long string.
fn sum_of_words(keys: &str, value: &Value) -> Fingerprint {
    match value {
        Value::Object(pairs) => {
            let below = |(key, value)| sum_of_words(&format!("{keys}.{key}"), value);
            pairs.iter().map(below).sum()
        }
        Value::Array(items) => sum_of_items(keys, items),
        Value::String(text) => {
            let stop = regex!(r"\n\s*(?:\n|[-*+] |[0-9]{1,3}[.)] )");
            let items = stop.split(text).map(flatten);
            items.map(|item| sum_of_sentences(keys, &item)).sum()
        }
        plain => hash(&format!("{keys}={plain}")),
    }
}

fn sum_of_sentences(keys: &str, text: &str) -> Fingerprint {
    let words: Vec<_> = text.split_whitespace().collect();
    let sentences = words.split_inclusive(|word| word.ends_with(['.', '!', '?', '。']));
    sentences
        .map(|words| hash(&format!("{keys} {}", words[0])) + sum_of_pairs(keys, words))
        .sum()
}

fn sum_of_items(keys: &str, items: &[Value]) -> Fingerprint {
    let mut sum = Fingerprint::default();
    let mut order = Vec::new();
    for item in items {
        let name = NAMING_KEYS.iter().find_map(|key| item.get(key)?.as_str());
        let own = sum_of_words(&format!("{keys}[{}]", name.unwrap_or_default()), item);
        order.push(name.map_or(own, hash));
        sum = sum + own;
    }
    if is_unordered(keys) {
        return sum;
    }
    sum + sum_of_pairs(keys, &order)
}

/// In permissions and among an event's hooks, order means nothing, and many branches add at once.
fn is_unordered(keys: &str) -> bool {
    regex!(r"\.(?:allow|ask|deny)$|^\.hooks\.[A-Za-z]+$").is_match(keys)
}

fn sum_of_pairs(keys: &str, row: &[impl Display]) -> Fingerprint {
    let pairs = row.iter().zip(row.iter().skip(1));
    pairs
        .map(|(one, next)| hash(&format!("{keys} {one} {next}")))
        .sum()
}

fn hash(line: &str) -> Fingerprint {
    Fingerprint::of(line.as_bytes())
}
