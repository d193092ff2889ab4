//! Finds, reads and lints the prompts that a request or the config names.

use std::path::Path;

use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::{Error, Result};
use hcl_base::tree::Tree;
use hcl_prompt::files::Files;
use hcl_prompt::lint::client_limit;
use hcl_prompt::source::{Body, Source, SourceOnDisk};
use hcl_prompt::{Builder, Prompt, lint};

use crate::changelog::sources;
use crate::git::Repo;
use crate::workspace::Workspace;

/// A prompt that the user or the config named.
pub enum NamedPrompt {
    /// In the workspace's own tree.
    Here(Source),
    Elsewhere(Box<SourceOnDisk>, Option<Box<Repo>>),
    Stdin(String),
}

/// The config's `prompts`, with a source for each file of a glob.
pub fn configured(workspace: &Workspace) -> Result<Vec<(String, Source)>> {
    let Workspace { tree, layout, .. } = workspace;
    let prompts = &workspace.config()?.prompts;
    let expanded = sources::expand(prompts, tree, layout, workspace.repo().ok())?;
    Ok(sources::distinct(expanded, tree))
}

/// A source as the config and entries write it.
pub fn stored(workspace: &Workspace, written: &str) -> Result<Source> {
    let (file, name) = Source::split(written);
    let path = workspace.layout.resolve(file).ok_or_else(|| {
        Error::new(format!("the prompt {file} is outside the repository"))
            .hint("give its path from the log's folder")
    })?;
    Ok(Source {
        path,
        name: name.map(str::to_owned),
    })
}

/// The prompt without a fallback: one that is not there is empty.
pub fn read(tree: &dyn Tree, source: &Source) -> Result<Prompt> {
    files_of(tree).read(source).map(bare)
}

/// The files of the workspace's own repository, which are shown by their paths from its top.
fn files_of(tree: &dyn Tree) -> Files<'_> {
    Files {
        tree,
        prefix: Path::new(""),
    }
}

fn files_at(place: &SourceOnDisk) -> Files<'_> {
    Files {
        tree: &place.tree,
        prefix: place.tree.top(),
    }
}

fn bare(body: Body) -> Prompt {
    Builder::of(body).fallback("").build()
}

impl NamedPrompt {
    pub fn find(workspace: &Workspace, typed: &str) -> Result<Self> {
        let top = workspace.repo().ok().map(Repo::top);
        let place = SourceOnDisk::find(&workspace.world.folder, typed, top)?;
        if place.tree.top() == workspace.tree.top() {
            return Ok(Self::Here(place.source));
        }
        let repo = Repo::open(place.tree.top(), &workspace.world.env).ok();
        Ok(Self::Elsewhere(Box::new(place), repo.map(Box::new)))
    }

    pub fn body(&self, workspace: &Workspace) -> Result<Body> {
        let own = files_of(&workspace.tree);
        match self {
            Self::Here(source) => own.read(source),
            Self::Elsewhere(place, _) => files_at(place).read(&place.source),
            Self::Stdin(text) => own.of_text(text, "stdin", &workspace.here),
        }
    }

    pub fn prompt(&self, workspace: &Workspace) -> Result<Prompt> {
        Ok(self.builder(workspace)?.build())
    }

    /// For a prompt that must be there.
    pub fn builder(&self, workspace: &Workspace) -> Result<Builder> {
        let body = self.body(workspace)?;
        if body.is_missing {
            return Err(Error::new(&bare(body).notes()[0]).hint("check the path"));
        }
        Ok(Builder::of(body).fallback(""))
    }

    /// Where a client drops a part of its file, or refuses it.
    pub fn past_limits(&self, workspace: &Workspace) -> Vec<Diagnostic> {
        match self {
            Self::Here(source) => client_limit::check(&files_of(&workspace.tree), &source.path),
            Self::Elsewhere(place, _) => client_limit::check(&files_at(place), &place.source.path),
            Self::Stdin(_) => Vec::new(),
        }
    }

    /// As a commit has it. A string that the file did not have yet is empty.
    pub fn prompt_at(&self, workspace: &Workspace, revision: &str) -> Result<Prompt> {
        let Some((repo, source)) = self.in_git(workspace) else {
            return Err(Error::new("git holds no earlier version of this prompt")
                .hint("give two sources to compare"));
        };
        // Before the first commit, `HEAD` stands for an empty tree and is no error.
        let commit = if revision == "HEAD" {
            repo.head()?
        } else {
            Some(repo.resolve(revision)?)
        };
        let mut earlier = source.clone();
        if let Some(commit) = commit {
            earlier.path = repo.name_in(commit, &source.path)?;
        }
        Ok(read_or_empty(&repo.tree_at(commit)?, &earlier))
    }

    /// The repository that holds the prompt, and its place there.
    pub fn in_git<'a>(&'a self, workspace: &'a Workspace) -> Option<(&'a Repo, &'a Source)> {
        match self {
            Self::Here(source) => Some((workspace.repo().ok()?, source)),
            Self::Elsewhere(place, repo) => Some((repo.as_deref()?, &place.source)),
            Self::Stdin(_) => None,
        }
    }
}

pub fn read_or_empty(tree: &dyn Tree, source: &Source) -> Prompt {
    read(tree, source).unwrap_or_else(|_| bare(Body::default()))
}

pub fn lint(workspace: &Workspace, prompt: &Prompt) -> Result<Vec<Diagnostic>> {
    Ok(workspace.levels()?.apply(lint::check(prompt)))
}
