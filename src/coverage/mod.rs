//! Which entry logs which change. `new`, `amend`, `check`, `why`, `drift` and the stop hook all ask
//! here.
//!
//! The answers come from what entries record: a fingerprint for each file, the quoted lines of a
//! prompt, and commits.

mod account;
pub mod authors;
pub mod commits;
mod contribution;
pub mod finder;
pub mod findings;
mod mentions;
pub mod models;
mod moves;
pub mod pending;
pub mod places;
mod project;
mod prompt_text;
pub mod recent;
mod replaced;
pub mod replay;
pub mod rewording;
mod rewrites;
pub mod settings;
pub mod staged;
pub mod stale;
pub mod text_diff;
pub mod unmade;
pub mod versions;
pub mod words;

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};

pub use account::{Pending, PendingFiles};
pub use contribution::{is_taken_back, logs_a_change};
pub use findings::Unlogged;
pub use mentions::Mention;
pub use models::Switch;
pub use moves::share_most;
pub use project::Project;
pub use prompt_text::{PromptFiles, masked};
pub use recent::Wanted;
pub use rewrites::{Rewrites, rewrites};

use crate::changelog::own;
use crate::entry::snippet::Snippet;
use crate::entry::{EntryId, Head};
use crate::git::{Change, Commit, Id, Repo};
use contribution::{Base, Contribution};
use hcl_base::error::Result;
use hcl_base::tree::RepoPath;

/// All that has happened since a base: the changes to files, and what the new entries say of them.
pub struct Coverage<'a> {
    pub project: Project<'a>,
    pub repo: &'a Repo,
    pub base: Option<Id>,
    head: Option<Id>,
    /// A merge is under way. The tree is judged as its commit will be.
    is_merging: bool,
    /// How the project's tree differs from the base outside the log, by stored path.
    changed: BTreeMap<String, Change>,
    /// Newest first, without merges.
    commits: Vec<Commit>,
    /// For each stored path, the positions of the commits that changed it.
    commits_of: HashMap<String, Vec<usize>>,
    new: HashSet<&'a EntryId>,
    contributions: Vec<Contribution<'a>>,
    /// For each stored path, the positions of the contributions that list it.
    contributions_of: HashMap<&'a str, Vec<usize>>,
    /// The files that count as logged whatever they hold, as those that a log in a subfolder lists.
    passed_over: HashSet<String>,
    moves: OnceCell<Vec<Move>>,
}

/// A prompt that the branch has renamed.
struct Move {
    from: RepoPath,
    to: RepoPath,
    /// As the base has it.
    text: String,
}

impl<'a> Coverage<'a> {
    /// `changes` lead from `base` to the project's tree, and `new` are the entries that the base
    /// does not hold.
    pub fn new(
        project: Project<'a>,
        repo: &'a Repo,
        base: Option<Id>,
        changes: &[Change],
        new: &[&'a Head],
    ) -> Result<Self> {
        let head = repo.head()?;
        let tips: Vec<_> = head.into_iter().chain(repo.merge_heads()).collect();
        let commits = match base {
            Some(_) => repo.log_of(base, &tips, &project.layout.home)?,
            None => Vec::new(),
        };
        let mut coverage = Self {
            project,
            repo,
            base,
            head,
            is_merging: tips.len() > 1,
            changed: BTreeMap::new(),
            commits_of: HashMap::new(),
            commits,
            new: new.iter().map(|head| &head.id).collect(),
            contributions: Vec::new(),
            contributions_of: HashMap::new(),
            passed_over: HashSet::new(),
            moves: OnceCell::new(),
        };
        for change in changes {
            if let Some(file) = project.watched(&change.path) {
                let inner = project.listed_by_inner_entry(change);
                coverage.passed_over.extend(inner);
                coverage.changed.insert(file, change.clone());
            }
        }
        for (position, commit) in coverage.commits.iter().enumerate() {
            for change in &commit.changes {
                let file = project.layout.stored(&change.path);
                coverage.commits_of.entry(file).or_default().push(position);
            }
        }
        for head in new {
            if let Some(contribution) = Contribution::of(head, project.log, &coverage) {
                for file in &contribution.files {
                    let positions = coverage.contributions_of.entry(file).or_default();
                    positions.push(coverage.contributions.len());
                }
                coverage.contributions.push(contribution);
            }
        }
        coverage.leave_out_setup()?;
        Ok(coverage)
    }

    /// Forgets the changes that only set `hcl` up, unless an entry lists them.
    fn leave_out_setup(&mut self) -> Result<()> {
        let base = self.repo.tree_at(self.base)?;
        let mut changed = std::mem::take(&mut self.changed);
        changed.retain(|file, change| {
            !own::is_only_setup(&change.path, &base, self.project.tree)
                || !self.contributions_for(file).is_empty()
        });
        self.changed = changed;
        Ok(())
    }

    pub fn pass_over(&mut self, files: Vec<String>) {
        self.passed_over.extend(files);
    }

    /// Whether an entry that is not committed yet lists a file.
    pub fn is_listed_uncommitted(&self, file: &str) -> bool {
        let mut listing = self.contributions_for(file).into_iter();
        listing.any(|contribution| self.added_at(&contribution.head.id).is_none())
    }

    /// The changed files that held a configured prompt which the config no longer names.
    pub fn former_prompts(&self) -> Result<Vec<String>> {
        let base = self.repo.tree_at(self.base)?;
        let Some(sources) = self.project.sources_before(&base, self.project.tree) else {
            return Ok(Vec::new());
        };
        let held_prompt = |file: &&String| sources.lists(file) || sources.has_all_of(file);
        Ok(self.changed.keys().filter(held_prompt).cloned().collect())
    }

    /// Whether the branch has commits of its own.
    pub fn has_commits(&self) -> bool {
        !self.commits.is_empty()
    }

    pub fn has_new_entries(&self) -> bool {
        !self.new.is_empty()
    }

    pub fn is_new(&self, id: &EntryId) -> bool {
        self.new.contains(id)
    }

    /// Whether the base holds an entry, in this wording or an earlier one.
    pub fn has_landed(&self, head: &Head) -> bool {
        let mut wordings = self.project.log.wordings(head);
        wordings.any(|wording| !self.is_new(&wording.id))
    }

    /// Whether the base holds every commit that an entry names, so that its change is none of this
    /// branch's.
    pub fn holds_commits_of(&self, head: &Head) -> bool {
        let is_in_base = |commit: &Option<Id>| {
            let both = self.base.zip(*commit);
            both.is_some_and(|(base, commit)| self.repo.contains(base, commit).unwrap_or(false))
        };
        let named = commits::named(self.repo, head);
        !named.is_empty() && named.iter().all(is_in_base)
    }

    /// What the new entries quote, `without` aside.
    pub fn quoted_by_others(&self, without: Option<&EntryId>) -> Vec<Snippet> {
        let others = self
            .contributions
            .iter()
            .filter(|contribution| Some(&contribution.head.id) != without);
        others
            .flat_map(|contribution| contribution.snippets(&self.project).own.clone())
            .collect()
    }

    /// The stored paths that differ from the base.
    pub fn changed_files(&self) -> impl Iterator<Item = &String> {
        self.changed.keys()
    }

    /// Whether every file that an entry logs a change to is back as the base has it.
    pub fn is_undone(&self, head: &Head) -> bool {
        let mut files = head.fields.covers.keys();
        !self.has_landed(head) && files.all(|file| !self.changed.contains_key(file))
    }

    /// Whether a file belongs to a component, and differs from the base.
    fn is_harness_change(&self, file: &str) -> bool {
        self.changed.contains_key(file) && !self.project.mapping.of(file).is_empty()
    }

    /// The changed files of the harness that no new entry lists.
    pub fn unlisted_changes(&self) -> impl Iterator<Item = &String> {
        let files = self.changed.keys();
        files.filter(|file| self.is_harness_change(file) && self.contributions_for(file).is_empty())
    }

    /// The branch's commits that change the harness and say that they need no entry, oldest first.
    pub fn excused_commits(&self) -> impl Iterator<Item = &Commit> {
        let is_watched =
            |change: &Change| self.is_harness_change(&self.project.layout.stored(&change.path));
        self.commits.iter().rev().filter(move |commit| {
            commits::is_excused(&commit.message) && commit.changes.iter().any(is_watched)
        })
    }

    /// Whether an entry logs a change, and nothing has superseded it.
    fn is_current(&self, head: &Head) -> bool {
        logs_a_change(head.kind, head.status) && self.project.log.successor(head).is_none()
    }

    fn contribution_of(&self, head: &Head) -> Option<&Contribution<'a>> {
        self.contributions.iter().find(|one| one.head.id == head.id)
    }

    /// The contributions that list a file or a folder above it, oldest first.
    fn contributions_for(&self, file: &str) -> Vec<&Contribution<'a>> {
        let folders = file.match_indices('/');
        let names = folders.flat_map(|(slash, _)| [&file[..slash], &file[..=slash]]);
        let names = names.chain([file]);
        let mut positions: Vec<_> = names
            .filter_map(|name| self.contributions_of.get(name))
            .flatten()
            .copied()
            .collect();
        positions.sort_unstable();
        positions.dedup();
        positions
            .iter()
            .map(|at| &self.contributions[*at])
            .collect()
    }

    /// The new entries that log a change to a file, oldest first.
    pub fn entries_for(&self, file: &str) -> Vec<&'a EntryId> {
        let listing = self.contributions_for(file);
        listing.iter().map(|one| &one.head.id).collect()
    }

    /// The position of the oldest commit that wrote an entry's file; `None` until it is committed.
    fn added_at(&self, id: &EntryId) -> Option<usize> {
        let layout = self.project.layout;
        let positions = self.commits_of.get(&layout.stored(&layout.entry(id)))?;
        positions.last().copied()
    }
}

impl Base for Coverage<'_> {
    fn holds_entry(&self, head: &Head) -> bool {
        !self.is_new(&head.id)
    }

    fn holds_change(&self, head: &Head) -> bool {
        self.holds_commits_of(head)
    }
}
