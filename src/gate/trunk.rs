//! Which branch is the trunk.

use crate::changelog::{Config, Layout};
use crate::error::{Error, Result};
use crate::git::{Id, Repo};
use crate::tree::Tree;

const USUAL: [&str; 2] = ["main", "master"];
const ORIGIN: &str = "refs/remotes/origin/";

pub struct Trunk {
    /// `None` on a detached `HEAD` with no branch to go by.
    pub name: Option<String>,
    /// Remote-tracking where there is one. `None` before the first commit.
    pub tip: Option<Id>,
}

impl Trunk {
    pub fn find(repo: &Repo, layout: &Layout, config: &Config) -> Result<Self> {
        let remote = |name: &str| repo.reference(&format!("{ORIGIN}{name}"));
        let tip = |name: &str| {
            let tracked = || repo.find(&format!("{name}@{{upstream}}"));
            let named = |prefix| repo.reference(&format!("refs/{prefix}/{name}"));
            remote(name)
                .or_else(tracked)
                .or_else(|| named("heads"))
                .or_else(|| named("remotes"))
        };
        let origin_head = repo
            .symbolic_target(&format!("{ORIGIN}HEAD"))
            .and_then(|target| Some(target.strip_prefix(ORIGIN)?.to_owned()));
        let default = origin_head
            .into_iter()
            .chain(USUAL.map(str::to_owned))
            .find(|name| tip(name).is_some());
        // The remote's own config decides, so that a branch cannot name itself.
        let published = repo.tree_at(default.as_deref().and_then(remote))?;
        let configured = match published.exists(&layout.folder()) {
            true => Config::load(&published, layout)
                .ok()
                .and_then(|config| config.trunk),
            false => config.trunk.clone(),
        };
        let name = configured.or(default).or_else(|| repo.branch());
        match (name.as_deref().map(|name| (name, tip(name))), repo.head()?) {
            (Some((name, None)), Some(_)) => Err(Error::new(format!(
                "the trunk, `{name}`, is not in this clone"
            ))
            .hint(format!(
                "run `git fetch origin {name}`, or correct `trunk` in {}",
                layout.config()
            ))),
            (found, head) => Ok(Self {
                tip: found.map_or(head, |(_, tip)| tip),
                name,
            }),
        }
    }

    pub fn is_checked_out(&self, repo: &Repo) -> bool {
        repo.branch().map_or_else(
            || repo.head().is_ok_and(|head| head == self.tip),
            |branch| self.name == Some(branch),
        )
    }

    /// The newest commit that the trunk shares with `HEAD` and with what is being merged into it.
    pub fn fork(&self, repo: &Repo) -> Result<Option<Id>> {
        Ok(self
            .tip
            .map(|tip| repo.merge_base(tip, &heads(repo)?))
            .transpose()?
            .flatten())
    }

    pub fn holds(&self, repo: &Repo, commit: Id) -> Result<bool> {
        self.tip.map_or(Ok(false), |tip| repo.contains(tip, commit))
    }
}

/// The parents that a commit made now would have.
pub fn heads(repo: &Repo) -> Result<Vec<Id>> {
    Ok(repo.head()?.into_iter().chain(repo.merge_heads()).collect())
}
