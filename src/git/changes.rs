//! Which files changed: in the work tree, in the staging area, between commits.

use std::collections::{BTreeMap, HashSet};

use hcl_base::error::Result;
use hcl_base::tree::RepoPath;

use super::{Id, Item, Repo, owned};

#[derive(Debug, Clone)]
pub struct Change {
    pub path: RepoPath,
    /// What was there; `None` when it was added.
    pub before: Option<Item>,
    /// What is there now; `None` when it was removed. A file on disk has no hash yet.
    pub item: Option<Item>,
    pub kind: ChangeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Deleted,
    /// Its content, its mode or its type changed.
    Modified,
    Unmerged,
    Untracked,
}

pub struct Commit {
    pub id: Id,
    pub message: String,
    pub changes: Vec<Change>,
}

/// The first line of a commit's message.
pub fn subject(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}

const RAW: [&str; 5] = [
    "--raw",
    "-z",
    "--no-abbrev",
    "--no-renames",
    "--no-ext-diff",
];

const UNTRACKED: &[&str] = &["--others"];
const ALL: &[&str] = &["--cached", "--others"];

impl Repo {
    /// How the staging area differs from a commit.
    pub fn staged_since(&self, commit: Option<Id>) -> Result<Vec<Change>> {
        self.raw(&ask_staged(self.or_empty_tree(commit)?))
    }

    /// Starts on [`Self::staged_since`] for `HEAD`, on the terms of [`Self::foresee`].
    pub fn foresee_staged(&self) -> Result<()> {
        self.foresee(ask_staged(self.or_empty_tree(self.head()?)?));
        Ok(())
    }

    /// Starts on [`Self::work_since`], on the terms of [`Self::foresee`].
    pub fn foresee_work(
        &self,
        commit: Option<Id>,
        folder: &RepoPath,
        except: &RepoPath,
    ) -> Result<()> {
        self.foresee(ask_edited(self.or_empty_tree(commit)?, folder, except));
        self.foresee(ask_files(UNTRACKED, folder, except));
        Ok(())
    }

    /// Starts on [`Self::files_except`], on the terms of [`Self::foresee`].
    pub fn foresee_files(&self, folder: &RepoPath, except: &RepoPath) {
        self.foresee(ask_files(ALL, folder, except));
    }

    /// The unmerged files, each with its blob in the common ancestor, on our side and on theirs.
    pub fn conflicts(&self) -> Result<BTreeMap<RepoPath, [Option<Id>; 3]>> {
        let mut conflicts: BTreeMap<_, [Option<Id>; 3]> = BTreeMap::new();
        let listed = self.run(&["ls-files", "--unmerged", "-z"])?;
        for row in fields(&listed).map(String::from_utf8_lossy) {
            let Some((facts, path)) = row.split_once('\t') else {
                continue;
            };
            let [_, blob, stage] = facts.split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            let side = ["1", "2", "3"].iter().position(|known| *known == stage);
            if let Some(side) = side {
                conflicts.entry(RepoPath::top().child(path)).or_default()[side] = Id::parse(blob);
            }
        }
        Ok(conflicts)
    }

    /// How the files on disk below `folder` differ from a commit, untracked ones included and
    /// `except` left out.
    pub fn work_since(
        &self,
        commit: Option<Id>,
        folder: &RepoPath,
        except: &RepoPath,
    ) -> Result<Vec<Change>> {
        let commit = self.or_empty_tree(commit)?;
        let wait_for_untracked = self.start(&ask_files(UNTRACKED, folder, except))?;
        let output = self.run(&ask_edited(commit, folder, except))?;
        let rows = fields(&output).collect::<Vec<_>>();
        let untracked = wait_for_untracked()?;
        // Git prints a header and a path for each file first, and then the rows of `--numstat`.
        let raw_pairs = rows
            .chunks_exact(2)
            .take_while(|pair| pair[0].starts_with(b":"))
            .count();
        let (raw, counts) = rows.split_at(2 * raw_pairs);
        // Unlike `--raw`, `--numstat` leaves out a file that was only touched.
        let differing: HashSet<_> = counts
            .iter()
            .filter_map(|row| row.splitn(3, |byte| *byte == b'\t').nth(2))
            .collect();
        let mut changes: Vec<_> = raw
            .chunks_exact(2)
            .filter(|pair| differing.contains(pair[1]))
            .filter_map(|pair| change(pair[0], pair[1]))
            .collect();
        let item = Some(Item::new(b"100644", Id::default()));
        changes.extend(fields(&untracked).map(|path| Change {
            path: RepoPath::from_git(path),
            before: None,
            item,
            kind: ChangeKind::Untracked,
        }));
        Ok(changes)
    }

    /// What a commit changed, from its first parent.
    pub fn commit(&self, id: Id) -> Result<Commit> {
        let parent = self.or_empty_tree(self.first_parent(id)?)?;
        let diff = ask_raw("diff-tree", &["-r", &parent.to_string(), &id.to_string()]);
        let changes = self.raw(&diff)?;
        Ok(Commit {
            id,
            message: self.message(id)?,
            changes,
        })
    }

    /// The commits that `tip` has and `known` lacks, newest first, without merges.
    pub fn log(&self, known: Option<Id>, tip: Id, path: &RepoPath) -> Result<Vec<Commit>> {
        self.log_of(known, &[tip], path)
    }

    /// As [`Self::log`], for the commit that would merge some tips.
    pub fn log_of(&self, known: Option<Id>, tips: &[Id], path: &RepoPath) -> Result<Vec<Commit>> {
        if tips.iter().all(|tip| known == Some(*tip)) {
            return Ok(Vec::new());
        }
        let mut range: Vec<_> = tips.iter().map(Id::to_string).collect();
        range.extend(known.map(|known| format!("^{known}")));
        let range: Vec<_> = range.iter().map(String::as_str).collect();
        let options = [
            "log",
            "--no-merges",
            "--full-history",
            "--topo-order",
            "--root",
            "--no-follow",
            "--format=%H",
        ];
        let output = self.run(&[&options[..], &RAW, &range, &["--", &literal(path)]].concat())?;
        let mut commits = Vec::<Commit>::new();
        let mut fields = fields(&output);
        while let Some(field) = fields.next() {
            if let Some(id) = Id::parse(String::from_utf8_lossy(field).trim()) {
                commits.push(Commit {
                    id,
                    message: self.message(id)?,
                    changes: Vec::new(),
                });
            } else if let (Some(commit), Some(path)) = (commits.last_mut(), fields.next()) {
                commit.changes.extend(change(field, path));
            }
        }
        Ok(commits)
    }

    /// The files below `folder` that git tracks or would track.
    pub fn files(&self, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        let listed = self.run(&[
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
            "--",
            &literal(folder),
        ])?;
        Ok(fields(&listed).map(RepoPath::from_git).collect())
    }

    /// As [`Self::files`], without a look into the folder `except`.
    pub fn files_except(&self, folder: &RepoPath, except: &RepoPath) -> Result<Vec<RepoPath>> {
        let listed = self.run(&ask_files(ALL, folder, except))?;
        Ok(fields(&listed).map(RepoPath::from_git).collect())
    }

    /// The files whose names fit a pattern, even ignored ones, but none in an ignored folder. Folders
    /// whose paths end in `skipped` count as ignored.
    pub fn files_named(&self, patterns: &[&str], skipped: &RepoPath) -> Result<Vec<RepoPath>> {
        let mut options = vec![format!("--exclude=**{}", folder_pattern(skipped))];
        for pattern in patterns {
            options.push(format!("--exclude=!{pattern}"));
            // A folder of that name is a virtual environment.
            options.push(format!("--exclude={pattern}/"));
            options.push(format!(":(glob)**/{pattern}"));
        }
        let mut args = vec![
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ];
        args.extend(options.iter().map(String::as_str));
        Ok(fields(&self.run(&args)?).map(RepoPath::from_git).collect())
    }

    /// The files at or below `path` that git ignores and does not track.
    pub fn ignored(&self, path: &RepoPath) -> Result<Vec<RepoPath>> {
        let listed = self.run(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--",
            &literal(path),
        ])?;
        Ok(fields(&listed).map(RepoPath::from_git).collect())
    }

    /// Whether git would ignore a new file at `path`.
    pub fn would_ignore(&self, path: &RepoPath) -> bool {
        // Its answer is its exit status.
        let asked = self.run(&["check-ignore", "-q", "--no-index", "--", path.as_str()]);
        asked.is_ok()
    }

    /// Whether a sparse checkout keeps any file below `folder` off the disk.
    pub fn leaves_out(&self, folder: &RepoPath) -> Result<bool> {
        let listed = self.run(&["ls-files", "-z", "-t", "--", &literal(folder)])?;
        // `S` is git's tag for skip-worktree.
        Ok(fields(&listed).any(|row| row.starts_with(b"S")))
    }

    /// What to compare with: where there is no commit, every file is new.
    fn or_empty_tree(&self, commit: Option<Id>) -> Result<Id> {
        match commit {
            Some(commit) => Ok(commit),
            None => self.empty_tree(),
        }
    }

    fn raw(&self, diff: &[String]) -> Result<Vec<Change>> {
        let output = self.run(diff)?;
        let fields: Vec<_> = fields(&output).collect();
        Ok(fields
            .chunks_exact(2)
            .filter_map(|pair| change(pair[0], pair[1]))
            .collect())
    }
}

fn ask_raw(command: &str, args: &[&str]) -> Vec<String> {
    owned(&[&[command][..], &RAW, args, &["--"]].concat())
}

fn ask_staged(commit: Id) -> Vec<String> {
    let commit = commit.to_string();
    ask_raw(
        "diff-index",
        &["--cached", "--ita-invisible-in-index", &commit],
    )
}

fn ask_edited(commit: Id, folder: &RepoPath, except: &RepoPath) -> Vec<String> {
    let mut args = ask_raw("diff-index", &["--numstat", &commit.to_string()]);
    args.extend(below(folder, except));
    args
}

fn ask_files(kinds: &[&str], folder: &RepoPath, except: &RepoPath) -> Vec<String> {
    // Git lists a folder that a pathspec leaves out, but not one that it ignores.
    let ignore = format!("--exclude={}", folder_pattern(except));
    let mut args = owned(&["ls-files", "-z", "--exclude-standard", &ignore]);
    args.extend(owned(kinds));
    args.push("--".to_owned());
    args.extend(below(folder, except));
    args
}

fn below(folder: &RepoPath, except: &RepoPath) -> [String; 2] {
    [literal(folder), format!(":(exclude,literal){except}")]
}

/// One folder, as a line of `.gitignore`.
fn folder_pattern(folder: &RepoPath) -> String {
    let mut pattern = "/".to_owned();
    for sign in folder.as_str().chars() {
        if r"\*?[".contains(sign) {
            pattern.push('\\');
        }
        pattern.push(sign);
    }
    pattern + "/"
}

pub(super) fn literal(path: &RepoPath) -> String {
    format!(":(literal){path}")
}

pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|byte| *byte == 0)
        .filter(|field| !field.is_empty())
}

/// Reads `:old-mode new-mode old-id new-id status`.
fn change(header: &[u8], path: &[u8]) -> Option<Change> {
    let header = String::from_utf8_lossy(header);
    let words: Vec<_> = header.split_whitespace().collect();
    let [old_mode, new_mode, old_id, new_id, status] = words[..] else {
        return None;
    };
    let kind = match status {
        "A" => ChangeKind::Added,
        "D" => ChangeKind::Deleted,
        "U" => ChangeKind::Unmerged,
        _ => ChangeKind::Modified,
    };
    Some(Change {
        path: RepoPath::from_git(path),
        before: side(old_mode.trim_start_matches(':'), old_id),
        item: side(new_mode, new_id),
        kind,
    })
}

/// One side of a raw diff line. Git gives a side without a file a mode of zeros.
fn side(mode: &str, id: &str) -> Option<Item> {
    if mode == "000000" {
        return None;
    }
    Some(Item::new(
        mode.as_bytes(),
        Id::parse(id).unwrap_or_default(),
    ))
}
