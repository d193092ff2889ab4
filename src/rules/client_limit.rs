//! The limits of `hcl prompt lint`, for the files that a change touches.

use std::collections::BTreeSet;
use std::path::Path;

use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::Result;
use hcl_base::tree::{RepoPath, Tree};
use hcl_prompt::files::Files;
use hcl_prompt::lint::client_limit;

use super::{Branch, Context};
use crate::changelog::sources;

pub use client_limit::RULE;

pub fn check(context: &Context, branch: &Branch) -> Result<Vec<Diagnostic>> {
    let files = files_of(context.tree);
    let mut paths = BTreeSet::new();
    for change in branch.changes {
        paths.insert(change.path.clone());
        // A file that Codex reads also takes room from those in the folders below it.
        for folder in client_limit::codex_folders(&files, &change.path) {
            let below = sources::matching(&folder, "**/AGENTS*.md", context.tree, None)?;
            let is_ours = |path: &RepoPath| branch.git.committed(path).is_some();
            paths.extend(below.into_iter().filter(is_ours));
        }
    }
    Ok(of(context.tree, &paths))
}

/// Each cut once, under whichever names its file was given.
pub fn of<'a>(tree: &dyn Tree, paths: impl IntoIterator<Item = &'a RepoPath>) -> Vec<Diagnostic> {
    let files = files_of(tree);
    let of_file = |path| client_limit::check(&files, path);
    let mut found: Vec<_> = paths.into_iter().flat_map(of_file).collect();
    let mut seen = BTreeSet::new();
    found.retain(|found| seen.insert((found.path.clone(), found.message.clone())));
    found
}

fn files_of(tree: &dyn Tree) -> Files<'_> {
    let prefix = Path::new("");
    Files { tree, prefix }
}
