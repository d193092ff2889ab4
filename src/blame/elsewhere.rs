//! Looks for rules that are new to one file in the other files of the commits before. A repository
//! is too large to be read at each commit, so the likeliest files are read until a budget is spent.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use hcl_base::error::Result;
use hcl_base::text::{self, regex};
use hcl_base::tree::{Limit, RepoPath, Tree, WorkTree};
use hcl_prompt::source::Source;
use hcl_prompt::{extract, find};

use super::parsed::Parsed;
use super::sieve::Sieve;
use super::text::is_prose;
use super::version::{PromptVersion, RuleText};
use crate::git::{Deletion, Id, Item, Repo, changed_items};

/// The bytes that are searched for what one commit added to a file, and for a whole new file.
const BUDGET: usize = 256 << 10;
const NEW_FILE_BUDGET: usize = 4 << 20;
const LARGEST_FILE: u64 = 512 << 10;
const MOST_FILES: usize = 200;
/// How many commits before the parent are searched too, for a rule that was cut from a file that
/// stays, shortly before it was put into another.
const LOOK_BACK: [usize; 5] = [1, 2, 4, 8, 16];

/// A file that held some of the rules, or earlier wordings of them.
pub struct Holder {
    pub commit: Id,
    pub path: RepoPath,
    pub version: Rc<PromptVersion>,
    /// The rules that it lost as the new ones came.
    pub given_up: Vec<Rc<RuleText>>,
    held: usize,
    /// It held so many of them that the others may be its rules too, reworded.
    pub is_predecessor: bool,
}

/// Why a file is searched, the best reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Deleted,
    Changed,
    NamedAsPrompt,
    Beside,
    Prose,
    LongGone,
}

/// The rules that one search is for.
struct Wanted<'a> {
    commit: Option<Id>,
    source: &'a Source,
    rules: Vec<&'a Rc<RuleText>>,
    sieve: Sieve<'a>,
    budget: usize,
}

struct File {
    reason: Reason,
    path: RepoPath,
    blob: Id,
}

pub struct Search<'r> {
    repo: &'r Repo,
    /// The commits whose parents this clone lacks.
    shallow: Vec<Id>,
    /// For a folder's path and tree, the likeliest files below it.
    listings: HashMap<(RepoPath, Id), Vec<Rc<File>>>,
    contents: HashMap<Id, Rc<str>>,
    deleted: Option<Vec<Deletion>>,
}

impl<'r> Search<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self {
            repo,
            shallow: repo.shallow_boundary(),
            listings: HashMap::new(),
            contents: HashMap::new(),
            deleted: None,
        }
    }

    /// The files that held rules which a commit, or the work tree, brought to a source. The one
    /// with the most comes first.
    pub fn holders(
        &mut self,
        parsed: &mut Parsed,
        commit: Option<Id>,
        source: &Source,
        rules: &[Rc<RuleText>],
        is_new_file: bool,
    ) -> Result<Vec<Holder>> {
        let is_telling = |rule: &&Rc<RuleText>| is_new_file || rule.is_distinctive();
        let telling: Vec<_> = rules.iter().filter(is_telling).collect();
        if telling.is_empty() {
            return Ok(Vec::new());
        }
        let wanted = Wanted {
            commit,
            source,
            sieve: Sieve::new(&telling),
            rules: telling,
            budget: if is_new_file { NEW_FILE_BUDGET } else { BUDGET },
        };
        let present = self.candidates(commit, source, is_new_file)?;
        let mut holders = self.read(parsed, &wanted, present)?;
        let is_held = |rule: &&Rc<RuleText>| holders.iter().any(|one| one.version.holds(rule));
        if !wanted.rules.iter().all(is_held) {
            let deleted = self.deleted_before(commit)?;
            for holder in self.read(parsed, &wanted, deleted)? {
                if self.leads_to(holder.commit, commit)? {
                    holders.push(holder);
                }
            }
        }
        holders.sort_by_key(|holder| Reverse(holder.held));
        if let Some(best) = holders.first_mut() {
            let is_much = 4 * best.held >= wanted.rules.len();
            best.is_predecessor = is_much && (is_new_file || best.held > 1);
        }
        Ok(holders)
    }

    /// Reads files until one holds all the rules, or the budget is spent.
    fn read(
        &mut self,
        parsed: &mut Parsed,
        wanted: &Wanted,
        candidates: Vec<(Id, Rc<File>)>,
    ) -> Result<Vec<Holder>> {
        let source = wanted.source;
        let mut budget = wanted.budget;
        let mut seen = HashSet::new();
        let mut holders = Vec::new();
        for (commit, file) in candidates {
            let is_own = file.path == source.path && source.name.is_none();
            if is_own || !seen.insert(file.blob) {
                continue;
            }
            let content = self.content(file.blob);
            let left = self.left_of(&file, wanted.commit);
            let left = left.filter(|left| wanted.sieve.may_have_lost_one(&content, left));
            if left.is_some() || wanted.sieve.may_hold_one(&content) {
                let whole = Source {
                    path: file.path.clone(),
                    name: None,
                };
                let version = parsed.version(Some(commit), &whole)?;
                let held = wanted
                    .rules
                    .iter()
                    .filter(|rule| version.holds(rule))
                    .count();
                let given_up = left.map(|left| version.without(&parsed.read(&left, &whole)));
                let given_up = given_up.unwrap_or_default();
                if held > 0 || !given_up.is_empty() {
                    holders.push(Holder {
                        commit,
                        path: whole.path,
                        version,
                        given_up,
                        held,
                        is_predecessor: false,
                    });
                }
                if held == wanted.rules.len() {
                    break;
                }
            }
            budget = budget.saturating_sub(content.len());
            if budget == 0 {
                break;
            }
        }
        Ok(holders)
    }

    /// What a commit, or the work tree, left of a file that it changed. `None` for any other file.
    fn left_of(&mut self, file: &File, commit: Option<Id>) -> Option<Rc<str>> {
        if file.reason > Reason::Changed {
            return None;
        }
        let Some(commit) = commit else {
            let text = WorkTree::new(self.repo.top().to_owned()).text(&file.path, Limit::TEXT);
            return Some(text.ok()?.unwrap_or_default().into());
        };
        let item = self
            .repo
            .tree_at(Some(commit))
            .ok()?
            .item(&file.path)
            .ok()?;
        let blob = item.and_then(Item::file);
        Some(blob.map(|blob| self.content(blob)).unwrap_or_default())
    }

    /// The last version of each file that was deleted by the time of a commit, the likeliest and
    /// then the latest first. Git is asked once, and only when a rule is found nowhere else.
    fn deleted_before(&mut self, commit: Option<Id>) -> Result<Vec<(Id, Rc<File>)>> {
        if self.parents(commit)?.is_empty() {
            return Ok(Vec::new());
        }
        if self.deleted.is_none() {
            let mut deleted = self.repo.deletions(&[])?;
            deleted.retain(|one| may_hold(one.path.name()) && !one.path.parts().any(is_copy));
            deleted.sort_by_cached_key(|one| {
                let file = one.path.as_str();
                extract::is_source(file) && reason_for(&one.path).is_none()
            });
            self.deleted = Some(deleted);
        }
        let time = commit.map_or(Ok(i64::MAX), |commit| self.repo.commit_time(commit))?;
        let earlier = self.deleted.iter().flatten().filter(|one| one.time <= time);
        let candidate = |one: &Deletion| {
            let file = File {
                reason: Reason::LongGone,
                path: one.path.clone(),
                blob: one.blob,
            };
            (one.parent, Rc::new(file))
        };
        Ok(earlier.take(MOST_FILES).map(candidate).collect())
    }

    /// An earlier time alone does not say so: it may be of another branch, or of the same second.
    fn leads_to(&self, earlier: Id, commit: Option<Id>) -> Result<bool> {
        let parents = self.parents(commit)?;
        Ok(self.repo.merge_base(earlier, &parents)? == Some(earlier))
    }

    /// The files of a source's kind in its folder. A new file often starts as a copy of one.
    fn beside(&self, commit: Id, source: &Source) -> Result<Vec<File>> {
        let tree = self.repo.tree_at(Some(commit))?;
        let folder = source.path.parent().unwrap_or_default();
        let ending = Path::new(source.path.name()).extension();
        let mut children = tree.list(&folder).unwrap_or_default();
        children
            .retain(|child| Path::new(&child.name).extension() == ending && !is_copy(&child.name));
        let file = |path: RepoPath| {
            let blob = tree.item(&path).ok()??.file()?;
            let reason = Reason::Beside;
            Some(File { reason, path, blob })
        };
        let paths = children.iter().map(|child| folder.child(&child.name));
        Ok(paths.take(MOST_FILES).filter_map(file).collect())
    }

    /// The files to search, the likeliest first, each with a commit that has it.
    fn candidates(
        &mut self,
        commit: Option<Id>,
        source: &Source,
        is_new_file: bool,
    ) -> Result<Vec<(Id, Rc<File>)>> {
        let repo = self.repo;
        let top = RepoPath::top();
        let mut earlier = self.parents(commit)?;
        let mut candidates = Vec::new();
        for parent in &earlier {
            let mut changed = Vec::new();
            match commit {
                Some(commit) => {
                    let (old, _) = repo.tree_and_parents(*parent)?;
                    let (new, _) = repo.tree_and_parents(commit)?;
                    self.changed(&top, old, Some(new), &mut changed)?;
                }
                None => changed = self.uncommitted(*parent)?,
            }
            if is_new_file {
                changed.extend(self.beside(*parent, source)?);
            }
            candidates.extend(changed.into_iter().map(|file| (*parent, Rc::new(file))));
        }
        let first_parent = |commit: &Id| self.parents(Some(*commit)).ok()?.first().copied();
        let line = std::iter::successors(earlier.first().copied(), first_parent);
        let line: Vec<_> = line.take(LOOK_BACK[LOOK_BACK.len() - 1] + 1).collect();
        let back = |steps: &usize| line.get(*steps).or(line.last());
        earlier.extend(LOOK_BACK.iter().filter_map(back));
        for commit in earlier {
            let (tree, _) = repo.tree_and_parents(commit)?;
            let listed = self.listing(top.clone(), tree)?;
            candidates.extend(listed.into_iter().map(|file| (commit, file)));
        }
        candidates.sort_by_key(|(_, file)| file.reason);
        Ok(candidates)
    }

    fn parents(&self, commit: Option<Id>) -> Result<Vec<Id>> {
        match commit {
            None => Ok(Vec::from_iter(self.repo.head()?)),
            Some(commit) if self.shallow.contains(&commit) => Ok(Vec::new()),
            Some(commit) => Ok(self.repo.tree_and_parents(commit)?.1),
        }
    }

    /// Adds the files of an old tree that a new one has changed or lost.
    fn changed(
        &self,
        folder: &RepoPath,
        old: Id,
        new: Option<Id>,
        files: &mut Vec<File>,
    ) -> Result<()> {
        let new = self.repo.raw_tree(new)?;
        for (name, item) in changed_items(&new, &self.repo.raw_tree(Some(old))?) {
            let path = folder.child(&name);
            let Some(item) = item.filter(|_| !is_copy(&name)) else {
                continue;
            };
            let now = new.get(&name);
            if let Some(tree) = item.folder() {
                self.changed(&path, tree, now.and_then(|now| now.folder()), files)?;
            } else if let Some(blob) = item.file().filter(|_| may_hold(&name)) {
                let is_kept = now.is_some_and(|now| now.file().is_some());
                let reason = if is_kept {
                    Reason::Changed
                } else {
                    Reason::Deleted
                };
                files.push(File { reason, path, blob });
            }
        }
        Ok(())
    }

    fn uncommitted(&self, head: Id) -> Result<Vec<File>> {
        let tree = self.repo.tree_at(Some(head))?;
        let mut paths = self.repo.status()?.uncommitted;
        paths.retain(|path| may_hold(path.name()) && !path.parts().any(is_copy));
        let file = |path: RepoPath| {
            let blob = tree.item(&path).ok()??.file()?;
            let reason = Reason::Changed;
            Some(File { reason, path, blob })
        };
        Ok(paths.into_iter().filter_map(file).collect())
    }

    fn listing(&mut self, folder: RepoPath, tree: Id) -> Result<Vec<Rc<File>>> {
        let key = (folder, tree);
        if let Some(files) = self.listings.get(&key) {
            return Ok(files.clone());
        }
        let mut files = Vec::new();
        for (name, item) in self.repo.raw_tree(Some(tree))?.items() {
            if is_copy(&name) {
                continue;
            }
            let path = key.0.child(&name);
            if let Some(tree) = item.folder() {
                files.extend(self.listing(path, tree)?);
            } else if let Some((blob, reason)) = item.file().zip(reason_for(&path)) {
                files.push(Rc::new(File { reason, path, blob }));
            }
        }
        files.sort_by_key(|file| file.reason);
        files.truncate(MOST_FILES);
        self.listings.insert(key, files.clone());
        Ok(files)
    }

    /// Nothing for a file that is too large, or that a partial clone lacks.
    fn content(&mut self, blob: Id) -> Rc<str> {
        let read = || {
            let size = self.repo.blob_size(blob).ok();
            size.filter(|size| *size <= LARGEST_FILE)?;
            let bytes = self.repo.blob(blob).ok()?;
            Some(text::decode(&bytes).ok()?.into())
        };
        let content = self.contents.entry(blob);
        content
            .or_insert_with(|| read().unwrap_or_default())
            .clone()
    }
}

/// Whether a file or a folder only repeats rules that were written elsewhere, as tests and the log
/// itself do.
fn is_copy(name: &str) -> bool {
    let copies = regex!(
        r"(?i-u)(?:^|[._-])(?:tests?|testdata|spec|fixtures?|snap|snapshots?|evals?|changelog|node_modules)(?:$|[._-])"
    );
    copies.is_match(name)
}

/// Such as `.cursorrules`, a prompt may have a name that says nothing of its format.
fn may_hold(name: &str) -> bool {
    find::may_hold(name) || name.ends_with(".mdc") || !name.trim_start_matches('.').contains('.')
}

/// Why a file that a commit left alone is searched, if it is.
fn reason_for(path: &RepoPath) -> Option<Reason> {
    let file = path.as_str();
    let hint = regex!(
        r"(?i-u)prompt|instruction|(?:system|agent|claude|gemini|rule|skill|persona)(?u-i:[^/]*)$"
    );
    if hint.is_match(file) {
        return may_hold(path.name()).then_some(Reason::NamedAsPrompt);
    }
    is_prose(file).then_some(Reason::Prose)
}
