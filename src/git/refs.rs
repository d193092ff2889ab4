//! Names for commits, and how commits are related.

use std::collections::HashSet;

use hcl_base::error::{Error, Result};

use super::{Id, Repo, subject, unreadable};

pub const ORIGIN: &str = "refs/remotes/origin/";

impl Repo {
    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<Id>> {
        match self.inner.head() {
            Ok(head) => Ok(head.target().map(Id::from)),
            Err(cause) if cause.code() == git2::ErrorCode::UnbornBranch => Ok(None),
            Err(cause) => Err(unreadable(cause)),
        }
    }

    /// `None` when `HEAD` is detached.
    pub fn branch(&self) -> Option<String> {
        let target = self.symbolic_target("HEAD")?;
        target.strip_prefix("refs/heads/").map(str::to_owned)
    }

    pub fn symbolic_target(&self, name: &str) -> Option<String> {
        let reference = self.inner.find_reference(name).ok()?;
        let target = reference.symbolic_target().ok()??;
        Some(target.to_owned())
    }

    /// The commit that a full reference name points to.
    pub fn reference(&self, name: &str) -> Option<Id> {
        let reference = self.inner.find_reference(name).ok()?;
        let commit = reference.peel_to_commit().ok()?;
        Some(commit.id().into())
    }

    /// The commit that a revision names.
    pub fn find(&self, revision: &str) -> Option<Id> {
        let object = self.inner.revparse_single(revision).ok()?;
        let commit = object.peel_to_commit().ok()?;
        Some(commit.id().into())
    }

    /// The commit whose hash starts with these digits. A branch of that name is not it.
    pub fn find_hash(&self, digits: &str) -> Option<Id> {
        self.find(digits).filter(|id| {
            hcl_base::text::is_hash(digits) && id.to_string().starts_with(&digits.to_lowercase())
        })
    }

    /// The tip of a branch as it was last fetched from `origin`.
    pub fn on_origin(&self, branch: &str) -> Option<Id> {
        self.reference(&format!("{ORIGIN}{branch}"))
    }

    /// The commit that a user means. A CI checkout has `origin/main`, and no `main`.
    pub fn resolve(&self, revision: &str) -> Result<Id> {
        let found = self.find(revision).or_else(|| self.on_origin(revision));
        found.ok_or_else(|| {
            Error::new(format!("`{revision}` names no commit here"))
                .hint("check its spelling, or `git fetch` it first")
        })
    }

    /// The commits that are being merged into `HEAD`.
    pub fn merge_heads(&self) -> Vec<Id> {
        let written = self.ids_in(&self.git_dir().join("MERGE_HEAD"));
        if written.is_empty() {
            self.merging.clone()
        } else {
            written
        }
    }

    /// The commits whose parents a shallow clone lacks.
    pub fn shallow_boundary(&self) -> Vec<Id> {
        self.ids_in(&self.common_dir().join("shallow"))
    }

    /// The tip of the branch that is being rebased.
    pub fn rebased_tip(&self) -> Option<Id> {
        let folders = ["rebase-merge", "rebase-apply"].iter();
        folders
            .flat_map(|folder| self.ids_in(&self.git_dir().join(folder).join("orig-head")))
            .next()
    }

    fn ids_in(&self, file: &std::path::Path) -> Vec<Id> {
        std::fs::read_to_string(file)
            .unwrap_or_default()
            .lines()
            .filter_map(Id::parse)
            .collect()
    }

    /// The tips of all local and remote-tracking branches, and `HEAD`.
    pub fn tips(&self) -> Result<HashSet<Id>> {
        let branches = self
            .inner
            .references()
            .map_err(unreadable)?
            .flatten()
            .filter(|branch| branch.is_branch() || branch.is_remote());
        Ok(branches
            .filter_map(|branch| branch.target().map(Id::from))
            .chain(self.head()?)
            .collect())
    }

    /// The newest first. A stash keeps the staged and the untracked files in its parents.
    pub fn stashes(&self) -> Result<Vec<Id>> {
        const STASH: &str = "refs/stash";
        // Asking for a reflog that is not there would create its file.
        if !self.inner.reference_has_log(STASH).map_err(unreadable)? {
            return Ok(Vec::new());
        }
        let stashes = self.inner.reflog(STASH).map_err(unreadable)?;
        let commits = stashes.iter().map(|stash| stash.id_new());
        let commits = commits.filter(|commit| self.inner.find_commit(*commit).is_ok());
        Ok(commits.map(Id::from).collect())
    }

    /// The local branches, then the remote-tracking ones, each with its short name and its tip.
    pub fn branches(&self) -> Result<Vec<(String, Id)>> {
        let format = "--format=%(objectname) %(refname:short)";
        let listed = self.run_text(&["for-each-ref", format, "refs/heads", "refs/remotes"])?;
        let branch = |line: &str| {
            let (tip, name) = line.split_once(' ')?;
            Some((name.to_owned(), Id::parse(tip)?))
        };
        let mut branches: Vec<_> = listed.lines().filter_map(branch).collect();
        // `origin/HEAD` is shortened to `origin`, which reads as no branch.
        branches.retain(|(name, _)| {
            self.symbolic_target(&format!("refs/remotes/{name}/HEAD"))
                .is_none()
        });
        Ok(branches)
    }

    /// The best common ancestor of `other` and a merge of `heads`.
    pub fn merge_base(&self, other: Id, heads: &[Id]) -> Result<Option<Id>> {
        if heads.is_empty() {
            return Ok(None);
        }
        if heads.contains(&other) {
            return Ok(Some(other));
        }
        match self.inner.merge_base_many(&oids(other, heads)?) {
            Ok(base) => Ok(Some(base.into())),
            Err(cause) if cause.code() == git2::ErrorCode::NotFound => Ok(None),
            Err(cause) => Err(unreadable(cause)),
        }
    }

    /// As [`Self::merge_base`], but all of them: there are several where each side has merged
    /// commits of the other.
    pub fn merge_bases(&self, other: Id, heads: &[Id]) -> Result<Vec<Id>> {
        if heads.is_empty() || heads.contains(&other) {
            return Ok(Vec::from_iter(self.merge_base(other, heads)?));
        }
        match self.inner.merge_bases_many(&oids(other, heads)?) {
            Ok(bases) => Ok(bases.iter().map(|base| (*base).into()).collect()),
            Err(cause) if cause.code() == git2::ErrorCode::NotFound => Ok(Vec::new()),
            Err(cause) => Err(unreadable(cause)),
        }
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub fn contains(&self, tip: Id, commit: Id) -> Result<bool> {
        Ok(self.merge_base(commit, &[tip])? == Some(commit))
    }

    /// The commits that `tip` has and `known` lacks, newest first.
    pub fn commits_after(&self, known: Id, tip: Id, first_parents: bool) -> Result<Vec<Id>> {
        let range = format!("{known}..{tip}");
        let order = if first_parents {
            "--first-parent"
        } else {
            "--topo-order"
        };
        self.list_commits(&[order, &range])
    }

    /// The commits up to `tip` that a rebase has yet to replay after `picked`.
    pub fn commits_to_replay(&self, picked: Id, tip: Id) -> Result<Vec<Id>> {
        self.list_commits(&["--no-merges", &format!("{picked}..{tip}"), "^HEAD"])
    }

    fn list_commits(&self, arguments: &[&str]) -> Result<Vec<Id>> {
        let listed = self.run_text(&[&["rev-list"], arguments, &["--"]].concat())?;
        Ok(listed.lines().filter_map(Id::parse).collect())
    }

    /// The day on which a commit's author wrote it, by their own clock.
    pub fn day(&self, commit: Id) -> Result<chrono::NaiveDate> {
        let time = self
            .inner
            .find_commit(commit.oid()?)
            .map_err(unreadable)?
            .author()
            .when();
        let local = time.seconds() + 60 * i64::from(time.offset_minutes());
        Ok(chrono::DateTime::from_timestamp(local, 0)
            .unwrap_or_default()
            .date_naive())
    }

    /// When a commit was committed, in seconds.
    pub fn commit_time(&self, commit: Id) -> Result<i64> {
        let commit = self.inner.find_commit(commit.oid()?).map_err(unreadable)?;
        Ok(commit.time().seconds())
    }

    pub fn subject(&self, commit: Id) -> Result<String> {
        Ok(subject(&self.message(commit)?).to_owned())
    }

    pub fn message(&self, commit: Id) -> Result<String> {
        Ok(String::from_utf8_lossy(
            self.inner
                .find_commit(commit.oid()?)
                .map_err(unreadable)?
                .message_bytes(),
        )
        .into_owned())
    }
}

fn oids(first: Id, rest: &[Id]) -> Result<Vec<git2::Oid>> {
    let commits = std::iter::once(&first).chain(rest);
    commits.map(|id| id.oid()).collect()
}
