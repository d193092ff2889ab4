//! What the log says about each wording of a rule, and about a commit's change to a file.

use std::collections::{HashMap, HashSet};

use hcl_base::error::Result;
use hcl_base::tree::RepoPath;

use super::trail::RuleWording;
use crate::changelog::Log;
use crate::coverage::authors::{Authors, sentences};
use crate::coverage::commits::{Steps, content};
use crate::coverage::rewording::Vocabulary;
use crate::coverage::words::{DISTINCTIVE, flatten};
use crate::entry::{Entry, EntryId, Head, Quoted};
use crate::git::Id;
use crate::workspace::Workspace;

/// A wording with the entries that log it, newest first.
pub struct Explained<'a> {
    pub wording: RuleWording,
    pub entries: Vec<&'a Entry>,
}

pub struct Reasons<'a> {
    workspace: &'a Workspace,
    log: &'a Log,
    authors: &'a Authors<'a>,
    /// The commit that added each entry, once it is needed.
    added_in: Option<HashMap<EntryId, Id>>,
    steps: HashMap<RepoPath, Steps<'a>>,
}

impl<'a> Reasons<'a> {
    pub fn new(workspace: &'a Workspace, log: &'a Log, authors: &'a Authors<'a>) -> Self {
        Self {
            workspace,
            log,
            authors,
            added_in: None,
            steps: HashMap::new(),
        }
    }

    /// Each entry stands under the newest wording that it wrote. `names` are the stored paths that
    /// the rule's file has now.
    pub fn explain(
        &mut self,
        wordings: Vec<RuleWording>,
        names: &[String],
    ) -> Result<Vec<Explained<'a>>> {
        let mut names = names.to_vec();
        names.extend(
            wordings
                .iter()
                .map(|wording| self.workspace.layout.stored(&wording.path)),
        );
        let mut taken = HashSet::new();
        let mut explained = Vec::new();
        for wording in wordings {
            let mut entries = self.quoting(&wording.text, &names);
            if entries.is_empty() {
                entries = self.not_quoting(&wording, &names)?;
            }
            entries.retain(|entry| taken.insert(&entry.head.id));
            explained.push(Explained { wording, entries });
        }
        Ok(explained)
    }

    /// The entries of a file that quote a text. Those of other files count only where it has none,
    /// and the text is too long to be there by chance.
    pub fn quoting(&self, text: &str, names: &[String]) -> Vec<&'a Entry> {
        let authors = self.authors.of(text).into_iter();
        let (own, others): (Vec<_>, Vec<_>) = authors.partition(|entry| lists(entry, names));
        if own.is_empty() && flatten(text).len() >= DISTINCTIVE {
            others
        } else {
            own
        }
    }

    /// The entries of a wording's commit that may have written it without quoting it as it is written.
    fn not_quoting(&mut self, wording: &RuleWording, names: &[String]) -> Result<Vec<&'a Entry>> {
        let may_differ = may_render_otherwise(wording);
        let is_inexact = |entry: &&Entry| !quotes(entry, names) || may_differ && is_rendered(entry);
        let all = self.authors.entries.iter().rev().filter(is_inexact);
        let listing = all.filter(|entry| lists(entry, names)).collect();
        let mut entries = self.of_commit(wording.commit, &wording.path, listing)?;
        entries.retain(|entry| !quotes(entry, names) || may_have_written(entry, &wording.text));
        Ok(entries)
    }

    /// Those of some entries that a commit's change to a file belongs to. `None` is the change that
    /// is not committed.
    pub fn of_commit(
        &mut self,
        commit: Option<Id>,
        path: &RepoPath,
        mut entries: Vec<&'a Entry>,
    ) -> Result<Vec<&'a Entry>> {
        if entries.is_empty() {
            return Ok(entries);
        }
        let workspace = self.workspace;
        let added_in = match &mut self.added_in {
            Some(known) => known,
            unknown => unknown.insert(workspace.gate(workspace.config()?)?.at_head()?.commits()),
        };
        if !self.steps.contains_key(path) {
            self.steps.insert(path.clone(), steps_of(workspace, path)?);
        }
        let steps = &self.steps[path];
        let file = workspace.layout.stored(path);
        let position = steps.all.iter().position(|step| step.commit == commit);
        let logs_it = |head: &Head| {
            let is_own =
                added_in.get(&head.id).copied() == commit && changes_file(self.log, head, &file);
            position.map_or(is_own, |position| steps.belongs(position, head, is_own))
        };
        entries.retain(|entry| self.log.wordings(&entry.head).any(logs_it));
        Ok(entries)
    }
}

fn steps_of<'a>(workspace: &'a Workspace, path: &RepoPath) -> Result<Steps<'a>> {
    let repo = workspace.repo()?;
    let head = repo.head()?;
    let commits = head.map(|head| repo.log(None, head, path)).transpose()?;
    let file = workspace.layout.stored(path);
    let mut steps = Steps::of(repo, commits.iter().flatten(), path, &file);
    let committed = content(&repo.tree_at(head)?, path);
    steps.add_uncommitted(&committed, &content(&workspace.tree, path));
    Ok(steps)
}

fn lists(entry: &Entry, names: &[String]) -> bool {
    let mut files = entry.head.fields.files();
    files.any(|file| names.iter().any(|name| name == file))
}

fn quotes(entry: &Entry, names: &[String]) -> bool {
    let mut snippets = entry.snippets().iter();
    snippets.any(|snippet| names.contains(&snippet.place.file))
}

/// Rendering changes only a program's strings, and the slots of a template.
fn may_render_otherwise(wording: &RuleWording) -> bool {
    hcl_prompt::extract::is_source(wording.path.as_str()) || wording.text.contains('{')
}

/// Earlier releases quoted a configured prompt with its slots filled in.
pub fn is_rendered(entry: &Entry) -> bool {
    let covers = &entry.head.fields.covers;
    if covers.is_empty() {
        return !entry.quotes().growth.is_empty();
    }
    covers
        .values()
        .any(|cover| cover.quoted == Some(Quoted::Rendered))
}

/// An entry that quotes what it did to a prompt, and nothing like this rule, only shares its commit.
fn may_have_written(entry: &Entry, rule: &str) -> bool {
    let snippets = entry.snippets().iter();
    let mut quoted = snippets.flat_map(|snippet| sentences(&snippet.after));
    let rule = Vocabulary::of(rule);
    quoted.any(|text| rule.is_rewording(&Vocabulary::of(&text), false))
}

/// A correction that only copies a file was not written with a change to it.
fn changes_file(log: &Log, head: &Head, file: &str) -> bool {
    let Some(old) = head.fields.corrects.as_ref().and_then(|id| log.get(id)) else {
        return true;
    };
    old.status != head.status
        || old.fields.covers.get(file) != head.fields.covers.get(file)
        || old.fields.files().all(|listed| listed != file)
}
