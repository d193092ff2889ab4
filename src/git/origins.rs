//! Where a line came from, and where a file went.

use std::collections::{BTreeSet, HashMap};

use hcl_base::error::Result;
use hcl_base::tree::{RepoPath, Tree};

use super::changes::{fields, literal};
use super::{Id, Repo};

/// Old paths, each with its new one.
pub type Renames = Vec<(RepoPath, RepoPath)>;

/// The commits that changed some files, children first, each with the nearest such commits before
/// it.
pub type Graph = Vec<(Id, Vec<Id>)>;

/// A file that a commit deleted.
pub struct Deletion {
    /// When that was committed, in seconds.
    pub time: i64,
    pub commit: Id,
    /// The last commit that has the file.
    pub parent: Id,
    pub path: RepoPath,
    pub blob: Id,
}

/// A line in the commit that wrote it.
pub struct Blame {
    pub commit: Id,
    pub path: RepoPath,
}

impl Blame {
    fn parse(porcelain: &str) -> Option<Self> {
        let mut lines = porcelain.lines();
        let commit = Id::parse(lines.next()?.split(' ').next()?)?;
        let path = unquoted(lines.find_map(|line| line.strip_prefix("filename "))?);
        Some(Self { commit, path })
    }
}

/// `git blame` has no `-z`. It quotes an odd name with the escapes of C, and JSON has all of those
/// but the ones for rare control characters.
fn unquoted(path: &str) -> RepoPath {
    let name = serde_json::from_str::<String>(path);
    RepoPath::top().child(name.as_deref().unwrap_or(path))
}

/// Reads `%ct %H %P`.
fn time_and_ids(header: &str) -> Option<(i64, Id, Id)> {
    let [time, commit, parent] = header.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    Some((time.parse().ok()?, Id::parse(commit)?, Id::parse(parent)?))
}

impl Repo {
    /// Where a line of the work tree was written; `None` if it is not committed.
    pub fn blame(&self, path: &RepoPath, line: usize) -> Result<Option<Blame>> {
        if !self.is_known_to_head(path)? {
            return Ok(None);
        }
        let range = format!("-L{line},{line}");
        let mut args = vec!["blame", "--porcelain"];
        args.extend(["--no-textconv", "-w", "-M", "-C", &range]);
        args.extend(["--", path.as_str()]);
        Ok(Blame::parse(&self.run_text(&args)?))
    }

    pub fn graph(&self, tip: Id, files: &[RepoPath]) -> Result<Graph> {
        self.start_graph(tip, files)?()
    }

    /// Starts the walk, and returns the way to wait for it.
    pub fn start_graph(
        &self,
        tip: Id,
        files: &[RepoPath],
    ) -> Result<impl FnOnce() -> Result<Graph> + use<>> {
        let tip = tip.to_string();
        let files: Vec<_> = files.iter().map(literal).collect();
        let mut args = vec!["rev-list", "--topo-order", "--parents", &tip, "--"];
        args.extend(files.iter().map(String::as_str));
        let node = |line: &str| {
            let mut commits = line.split(' ').filter_map(Id::parse);
            Some((commits.next()?, commits.collect()))
        };
        let wait = self.start(&args)?;
        Ok(move || {
            let listed = wait()?;
            Ok(String::from_utf8_lossy(&listed)
                .lines()
                .filter_map(node)
                .collect())
        })
    }

    /// All that the history of HEAD has deleted or renamed, the latest first. With `paths`, it may
    /// leave out what is not at or below one of them.
    pub fn deletions(&self, paths: &[RepoPath]) -> Result<Vec<Deletion>> {
        // The shortest limit on a command line is that of Windows.
        const MOST_BYTES: usize = 30_000;
        let paths: Vec<_> = paths.iter().map(literal).collect();
        let mut args = vec![
            "log",
            "--diff-filter=D",
            "--no-renames",
            "--format=%ct %H %P",
        ];
        args.extend(["--raw", "--no-abbrev", "--no-color", "-z"]);
        args.extend(["--full-history", "--no-follow", "HEAD", "--"]);
        if paths.join(" ").len() < MOST_BYTES {
            args.extend(paths.iter().map(String::as_str));
        }
        let listed = self.start(&args)?()?;
        let listed = String::from_utf8_lossy(&listed);
        let mut fields = listed.split('\0');
        let mut commit = None;
        let mut deletions = Vec::new();
        while let Some(field) = fields.next() {
            let Some(change) = field.trim_start().strip_prefix(':') else {
                commit = time_and_ids(field);
                continue;
            };
            let path = RepoPath::top().child(fields.next().unwrap_or_default());
            let blob = change.split(' ').nth(2).and_then(Id::parse);
            if let Some(((time, commit, parent), blob)) = commit.zip(blob) {
                deletions.push(Deletion {
                    time,
                    commit,
                    parent,
                    path,
                    blob,
                });
            }
        }
        Ok(deletions)
    }

    /// The first commit of a file's graph. Git stops there, so it is far cheaper than the graph.
    pub fn last_change(&self, tip: Id, file: &RepoPath) -> Result<Option<Id>> {
        let args = ["rev-list", "-1", &tip.to_string(), "--", &literal(file)];
        Ok(Id::parse(&self.run_text(&args)?))
    }

    /// A forge writes a pull request's number into the commit that it squashes, or the merge.
    pub fn pull_request(&self, commit: Id) -> Result<Option<u64>> {
        let number_in = |commit| -> Result<_> {
            let pattern = hcl_base::text::regex!(
                r"\A[^\n]*\(#([0-9]+)\)\s*(?:\n|\z)|\AMerge(?:d)? (?:pull request #|PR )([0-9]+)|\(pull request #([0-9]+)\)|\nSee merge request \S*!([0-9]+)"
            );
            let message = self.message(commit)?;
            let found = pattern.captures(&message);
            Ok(found.and_then(|found| found.extract::<1>().1[0].parse().ok()))
        };
        if let Some(number) = number_in(commit)? {
            return Ok(Some(number));
        }
        let Some(head) = self.head()? else {
            return Ok(None);
        };
        self.merge_bringing(commit, head)?
            .map_or(Ok(None), number_in)
    }

    /// The merge that brought a commit to the first-parent line of `tip`, unless it was made there.
    pub fn merge_bringing(&self, commit: Id, tip: Id) -> Result<Option<Id>> {
        let range = format!("{commit}..{tip}");
        let listed = self.run_text(&["rev-list", "--ancestry-path", "--parents", &range, "--"])?;
        let first_parent = |line: &str| {
            let mut commits = line.split(' ').filter_map(Id::parse);
            commits.next().zip(commits.next())
        };
        let descendants: HashMap<_, _> = listed.lines().filter_map(first_parent).collect();
        let line = std::iter::successors(Some(tip), |later| descendants.get(later).copied());
        let oldest = line
            .take_while(|later| descendants.contains_key(later))
            .last();
        Ok(oldest.filter(|oldest| descendants[oldest] != commit))
    }

    fn is_known_to_head(&self, path: &RepoPath) -> Result<bool> {
        Ok(self.tree_at(self.head()?)?.exists(path)
            || self.staged_renames()?.iter().any(|(_, new)| new == path))
    }

    pub fn staged_renames(&self) -> Result<Renames> {
        self.head()?.map_or(Ok(Vec::new()), |head| {
            self.renames(&["diff-index", "--cached", &head.to_string()])
        })
    }

    /// The name that a staged file had in a commit.
    pub fn name_in(&self, commit: Id, path: &RepoPath) -> Result<RepoPath> {
        let renames = self.renames(&["diff-index", "--cached", &commit.to_string()])?;
        Ok(renames
            .into_iter()
            .find(|(_, new)| new == path)
            .map_or_else(|| path.clone(), |(old, _)| old))
    }

    /// The renames that took these paths away, and those that followed. Looking only at the commits
    /// that deleted them is far cheaper than detecting renames in all of history.
    pub fn renames_of(&self, head: Id, mut gone: Vec<RepoPath>) -> Result<Renames> {
        let tree = self.tree_at(Some(head))?;
        let mut found = Renames::new();
        let mut asked: BTreeSet<_> = gone.iter().cloned().collect();
        while !gone.is_empty() {
            let batch = gone.split_off(gone.len().saturating_sub(200));
            for commit in self.commits_deleting(head, &batch)? {
                let commit = commit.to_string();
                for (old, new) in self.renames(&["diff-tree", "-r", "--no-commit-id", &commit])? {
                    if !batch.contains(&old) {
                        continue;
                    }
                    if !tree.exists(&new) && asked.insert(new.clone()) {
                        gone.push(new.clone());
                    }
                    found.push((old, new));
                }
            }
        }
        Ok(found)
    }

    /// The commits up to `head` that deleted any of some paths.
    fn commits_deleting(&self, head: Id, paths: &[RepoPath]) -> Result<Vec<Id>> {
        let head = head.to_string();
        let paths: Vec<_> = paths.iter().map(literal).collect();
        let mut args = vec![
            "log",
            "--full-history",
            "--no-follow",
            "--no-renames",
            "--diff-filter=D",
            "--format=%H",
            &head,
            "--",
        ];
        args.extend(paths.iter().map(String::as_str));
        let listed = self.run_text(&args)?;
        Ok(listed.lines().filter_map(Id::parse).collect())
    }

    fn renames(&self, diff: &[&str]) -> Result<Renames> {
        let (command, arguments) = diff.split_at(1);
        let options = ["-M", "--diff-filter=R", "--name-status", "-z"];
        let output = self.run(&[command, &options, arguments].concat())?;
        let fields: Vec<_> = fields(&output).collect();
        Ok(fields
            .chunks_exact(3)
            .map(|row| (RepoPath::from_git(row[1]), RepoPath::from_git(row[2])))
            .collect())
    }
}
