//! When something reached a branch.

use chrono::{DateTime, Utc};
use hcl_base::error::Result;
use hcl_base::tree::RepoPath;

use super::changes::fields;
use super::error::unreadable;
use super::{Id, Repo};

impl Repo {
    /// Each file of a glob, with the commit that added it to the first-parent line of `tip`, newest
    /// first.
    pub fn arrivals(&self, tip: Id, glob: &str) -> Result<Vec<(RepoPath, Id)>> {
        let tip = tip.to_string();
        let glob = format!(":(glob){glob}");
        let mut args = vec![
            "log",
            "--first-parent",
            "-m",
            "--root",
            "--no-follow",
            "--no-renames",
        ];
        args.extend([
            "--no-show-signature",
            "--diff-filter=A",
            "--name-only",
            "-z",
            "--format=%H",
        ]);
        args.extend([&tip, "--", &glob]);
        let mut commit = None;
        let mut arrivals = Vec::new();
        for field in fields(&self.run(&args)?).map(<[u8]>::trim_ascii_start) {
            match Id::parse(&String::from_utf8_lossy(field)) {
                Some(id) => commit = Some(id),
                None => arrivals.extend(commit.map(|commit| (RepoPath::from_git(field), commit))),
            }
        }
        Ok(arrivals)
    }

    /// When a commit was made. A rebase, a squash or a merge sets that anew.
    pub fn committed_at(&self, commit: Id) -> Result<DateTime<Utc>> {
        let commit = self.inner.find_commit(commit.oid()?).map_err(unreadable)?;
        Ok(DateTime::from_timestamp(commit.time().seconds(), 0).unwrap_or_default())
    }
}
