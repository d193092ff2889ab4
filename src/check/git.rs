//! Answers what the rules ask of git.

use std::cell::OnceCell;

use hcl_base::error::Result;
use hcl_base::tree::{Limit, RepoPath, Tree};

use crate::changelog::Freeze;
use crate::entry::{pointer, revision};
use crate::gate::State;
use crate::git::{Id, Repo, StoredTree};
use crate::rules::{Citing, CitingBranch, Git, Merge, Progress, Rewrite};
use crate::workspace::Workspace;

pub struct Answers<'a> {
    workspace: &'a Workspace,
    repo: &'a Repo,
    state: State<'a>,
    freeze: Freeze,
    protected: Option<Id>,
    head: StoredTree<'a>,
    merged: Vec<StoredTree<'a>>,
    /// Where the branch left the trunk.
    fork: OnceCell<Option<(Id, StoredTree<'a>)>>,
    /// The trunk first.
    branches: OnceCell<Vec<(String, StoredTree<'a>)>>,
}

impl<'a> Answers<'a> {
    pub fn new(
        workspace: &'a Workspace,
        state: State<'a>,
        freeze: Freeze,
        protected: Option<Id>,
    ) -> Result<Self> {
        let repo = workspace.repo()?;
        let mut merged = Vec::new();
        for commit in repo.merge_heads() {
            merged.push(repo.tree_at(Some(commit))?);
        }
        Ok(Self {
            workspace,
            repo,
            state,
            freeze,
            protected,
            head: repo.tree_at(repo.head()?)?,
            merged,
            fork: OnceCell::new(),
            branches: OnceCell::new(),
        })
    }

    fn holder(&self, path: &RepoPath) -> Option<&StoredTree<'a>> {
        let mut parents = std::iter::once(&self.head).chain(&self.merged);
        parents.find(|tree| tree.exists(path))
    }

    fn fork(&self) -> Option<&(Id, StoredTree<'a>)> {
        let find = || {
            let commit = self.workspace.branch_point().ok()??;
            Some((commit, self.repo.tree_at(Some(commit)).ok()?))
        };
        self.fork.get_or_init(find).as_ref()
    }

    /// The parents of `HEAD`, if nothing but merges has been committed since `base`.
    fn parents_of_merges(&self, base: Id) -> Result<Vec<Id>> {
        let head = self.repo.head()?.unwrap_or(base);
        let mut all = Vec::new();
        for commit in self.repo.commits_after(base, head, true)? {
            let (_, parents) = self.repo.tree_and_parents(commit)?;
            if parents.len() < 2 {
                return Ok(Vec::new());
            }
            all.push(parents);
        }
        Ok(all.into_iter().next().unwrap_or_default())
    }

    fn is_on_trunk(&self, path: &RepoPath) -> bool {
        self.fork().is_some_and(|(_, tree)| tree.exists(path))
    }

    fn branches(&self) -> &[(String, StoredTree<'a>)] {
        self.branches.get_or_init(|| {
            let trunk = self.workspace.trunk().ok().and_then(|trunk| trunk.tip);
            let mut branches = self.repo.branches().unwrap_or_default();
            branches.sort_by_key(|(_, tip)| Some(*tip) != trunk);
            let with_tree = |(name, tip)| Some((name, self.repo.tree_at(Some(tip)).ok()?));
            branches.into_iter().filter_map(with_tree).collect()
        })
    }
}

impl Git for Answers<'_> {
    fn here(&self) -> &RepoPath {
        &self.workspace.here
    }

    fn progress(&self, path: &RepoPath) -> Progress {
        if self.holder(path).is_none() {
            return Progress::Uncommitted;
        }
        // `is_frozen` reads the folder anew each time, so it is asked only of a branch's own files.
        let is_frozen = self.freeze == Freeze::Commit
            || self.is_on_trunk(path)
            || self.workspace.is_frozen(path).unwrap_or(true);
        if is_frozen {
            Progress::Frozen
        } else {
            Progress::Committed
        }
    }

    fn committed(&self, path: &RepoPath) -> Option<Vec<u8>> {
        self.holder(path)?.read(path, Limit::EVIDENCE).ok()?
    }

    fn rewrite(&self, path: &RepoPath) -> Rewrite {
        if !self.head.exists(path) {
            return Rewrite::Merged;
        }
        let Some((fork, on_trunk)) = self.fork() else {
            return Rewrite::OnTrunk;
        };
        // A branch may write over a trace that no entry cites, and that text is its own.
        let is_entry = path.parent() == Some(self.workspace.layout.entries());
        let is_same = on_trunk.item(path).ok() == self.head.item(path).ok();
        if is_same || (is_entry && on_trunk.exists(path)) {
            return Rewrite::OnTrunk;
        }
        // A request to a release branch starts after the fork. A staged check's base is `HEAD`.
        let is_later = |base: &Id| self.repo.contains(*base, *fork).unwrap_or(false);
        let target = self.protected.filter(|_| !self.state.is_staged());
        Rewrite::Since(target.filter(is_later).unwrap_or(*fork))
    }

    fn source(&self, missing: &RepoPath, citing: &RepoPath) -> Option<CitingBranch> {
        let text_in = |tree: &dyn Tree| tree.read(citing, Limit::ENTRY).ok()?;
        let ours = text_in(self.state.tree());
        let citing_in = |tree| match ours.as_ref().zip(text_in(tree)) {
            Some((ours, theirs)) if pointer::same_text(ours, &theirs) => Citing::Same,
            Some((ours, theirs)) if revision::is_one_entry(ours, &theirs) => Citing::Changed,
            _ => Citing::Absent,
        };
        let branches = self.branches().iter();
        let holders = branches.filter(|(_, tree)| tree.exists(missing));
        let sources = holders.map(|(name, tree)| CitingBranch {
            branch: name.clone(),
            citing: citing_in(tree),
        });
        sources.min_by_key(|source| source.citing)
    }

    fn files(&self) -> Result<Vec<RepoPath>> {
        self.repo.files(&RepoPath::top())
    }

    fn would_ignore(&self, path: &RepoPath) -> bool {
        self.repo.would_ignore(path)
    }

    fn merge(&self, base: Id) -> Result<Option<Merge<'_>>> {
        let repo = self.repo;
        let is_on_trunk = self
            .workspace
            .trunk()
            .is_ok_and(|trunk| trunk.is_checked_out(repo));
        let mut parents = repo.merge_heads();
        if !parents.is_empty() {
            parents.extend(repo.head()?);
        } else if is_on_trunk && !self.state.is_staged() {
            // CI checks a pull request out as a merge too, and that must answer for its branch.
            parents = self.parents_of_merges(base)?;
        }
        let parents = parents.into_iter().map(|parent| repo.tree_at(Some(parent)));
        let parents = parents.collect::<Result<Vec<_>>>()?;
        Ok((!parents.is_empty()).then_some(Merge {
            parents,
            is_on_trunk,
        }))
    }
}
