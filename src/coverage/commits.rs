//! Which commits belong to an entry.

use std::cell::OnceCell;
use std::ops::Range;

use hcl_base::error::Result;
use hcl_base::text;
use hcl_base::tree::{Limit, RepoPath, Tree};

use crate::entry::{Fingerprint, Head};
use crate::git::{Commit, Id, Item, Repo};

/// How many commits to one file, on either side of the one asked about, can be a part of the same
/// fix.
const REACH: usize = 16;

/// Whether a commit message says that the agent behaves as before. A squash leaves the trailer in
/// mid-message. It must count there, or a pull request that passed would turn the trunk red.
pub fn is_excused(message: &str) -> bool {
    message.lines().any(|line| {
        let line = line.trim_start().to_ascii_lowercase();
        let value = line.strip_prefix("harness-change:").map(str::trim_start);
        let rest = value.and_then(|value| value.strip_prefix("none"));
        rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    })
}

/// The commits that an entry names by hash; `None` for one that this clone does not have.
pub fn named(repo: &Repo, head: &Head) -> Vec<Option<Id>> {
    let written = head.fields.commit.iter().chain(&head.fields.commits);
    let hashes = written.filter(|written| text::is_hash(written));
    hashes.map(|hash| repo.find_hash(hash)).collect()
}

/// A file that is not there, or too large to be read, has no lines. A symlink holds only the name of
/// its target, as it does in git.
pub fn content(tree: &dyn Tree, path: &RepoPath) -> Vec<u8> {
    if let Some(target) = tree.link(path) {
        return target.into_bytes();
    }
    let read = tree.read(path, Limit::TEXT);
    read.ok().flatten().unwrap_or_default()
}

/// One change to one file.
pub struct Step {
    /// `None` for the change that is not committed yet.
    pub commit: Option<Id>,
    pub is_excused: bool,
    blobs: [Option<Item>; 2],
    fingerprint: OnceCell<Fingerprint>,
}

/// The changes to one file, newest first.
pub struct Steps<'r> {
    repo: &'r Repo,
    /// Its stored path.
    file: String,
    pub all: Vec<Step>,
}

impl<'r> Steps<'r> {
    /// Those of `commits` that changed a file.
    pub fn of<'c>(
        repo: &'r Repo,
        commits: impl IntoIterator<Item = &'c Commit>,
        path: &RepoPath,
        file: &str,
    ) -> Self {
        let step = |commit: &Commit| {
            let change = commit.changes.iter().find(|change| change.path == *path)?;
            Some(Step {
                commit: Some(commit.id),
                is_excused: is_excused(&commit.message),
                blobs: [change.before, change.item],
                fingerprint: OnceCell::new(),
            })
        };
        Self {
            repo,
            file: file.to_owned(),
            all: commits.into_iter().filter_map(step).collect(),
        }
    }

    /// Adds the changes before the `oldest` one, as far back as a fix can reach.
    pub fn add_before(&mut self, mut oldest: Id, path: &RepoPath) -> Result<()> {
        let mut commits = Vec::new();
        while commits.len() < REACH
            && let Some(parent) = self.repo.first_parent(oldest)?
            && let Some(earlier) = self.repo.last_change(parent, path)?
        {
            commits.push(self.repo.commit(earlier)?);
            oldest = earlier;
        }
        let earlier = Steps::of(self.repo, &commits, path, &self.file);
        self.all.extend(earlier.all);
        Ok(())
    }

    /// Adds the change from `committed` to `now`, if there is one.
    pub fn add_uncommitted(&mut self, committed: &[u8], now: &[u8]) {
        if !crate::entry::pointer::same_text(committed, now) {
            let step = Step {
                commit: None,
                is_excused: false,
                blobs: [None; 2],
                fingerprint: (Fingerprint::of(now) - Fingerprint::of(committed)).into(),
            };
            self.all.insert(0, step);
        }
    }

    pub fn fingerprint(&self, at: usize) -> Fingerprint {
        let step = &self.all[at];
        let of = |item: Option<Item>| {
            let is_readable = |blob: &Id| {
                let size = self.repo.blob_size(*blob);
                size.is_ok_and(|size| size <= Limit::TEXT.bytes())
            };
            let blob = item.and_then(Item::blob).filter(is_readable);
            let content = blob.and_then(|blob| self.repo.blob(blob).ok());
            Fingerprint::of(&content.unwrap_or_default())
        };
        let [before, after] = step.blobs;
        *step.fingerprint.get_or_init(|| of(after) - of(before))
    }

    /// Whether an entry logs the step at this position. `is_own` says that the entry was written in
    /// that step.
    ///
    /// A commit that the entry names belongs to it. So does a run of commits whose fingerprints add
    /// up to the entry's, wherever a rebase, a squash or a slip has put the entry itself. Its own
    /// commit counts where neither says more.
    pub fn belongs(&self, at: usize, head: &Head, is_own: bool) -> bool {
        let commit = self.all[at].commit;
        if commit.is_some() && named(self.repo, head).contains(&commit) {
            return true;
        }
        let Some(cover) = head.fields.covers.get(&self.file) else {
            return is_own;
        };
        if cover.fingerprint.is_zero() {
            return is_own;
        }
        if self.fingerprint(at) == cover.fingerprint {
            return true;
        }
        let runs = self.runs_near(at, cover.fingerprint);
        if runs.is_empty() {
            return is_own
                && head
                    .fields
                    .commit
                    .as_deref()
                    .is_none_or(|commit| !self.has(commit));
        }
        runs.iter().any(|run| run.contains(&at))
    }

    fn has(&self, hash: &str) -> bool {
        let commit = self.repo.find_hash(hash);
        commit.is_some() && self.all.iter().any(|step| step.commit == commit)
    }

    /// The shortest runs of steps around a position that add up to a fingerprint.
    fn runs_near(&self, at: usize, wanted: Fingerprint) -> Vec<Range<usize>> {
        let near = at.saturating_sub(REACH)..self.all.len().min(at + REACH + 1);
        let mut runs: Vec<Range<usize>> = Vec::new();
        for start in near.clone() {
            let mut sum = Fingerprint::default();
            let end = (start..near.end).find(|position| {
                sum = sum + self.fingerprint(*position);
                sum == wanted
            });
            if let Some(end) = end {
                // An earlier run with the same end only adds steps that cancel out.
                runs.retain(|run| run.end != end + 1);
                runs.push(start..end + 1);
            }
        }
        runs
    }
}
