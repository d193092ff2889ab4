//! The other names that the log's files have had.

use std::collections::{BTreeSet, HashMap};

use super::Workspace;
use crate::changelog::Log;
use crate::error::Result;
use crate::tree::{RepoPath, Tree};

/// For each stored path that was renamed, or renamed to: all the names of that file.
pub fn of(workspace: &Workspace, log: &Log) -> Result<HashMap<String, Vec<String>>> {
    const CACHED: &str = "renames";
    let layout = &workspace.layout;
    let listed: BTreeSet<_> = log.entries().flat_map(|head| head.fields.files()).collect();
    let gone: Vec<_> = listed
        .into_iter()
        .filter_map(|path| layout.resolve(path))
        .filter(|path| !workspace.tree.exists(path))
        .collect();
    let Some(repo) = workspace.repo().ok().filter(|_| !gone.is_empty()) else {
        return Ok(HashMap::new());
    };
    let Some(head) = repo.head()? else {
        return Ok(HashMap::new());
    };

    let (cache, question) = (workspace.cache(), (head, gone, repo.shallow_boundary()));
    let known = cache
        .load::<((_, Vec<RepoPath>, Vec<_>), _)>(CACHED)
        .filter(|(asked, _)| *asked == question);
    let renames = match known {
        Some((_, renames)) => renames,
        None => repo
            .renames_of(head, question.1.clone())
            .inspect(|renames| cache.store(CACHED, &(&question, renames)))?,
    };
    let mut names: HashMap<String, Vec<String>> = HashMap::new();
    for (old, new) in renames.into_iter().chain(repo.staged_renames()?) {
        let both = [old, new].map(|path| layout.stored(&path));
        let all: BTreeSet<_> = both
            .iter()
            .flat_map(|name| names.get(name))
            .flatten()
            .chain(&both)
            .cloned()
            .collect();
        names.extend(
            all.iter()
                .map(|name| (name.clone(), all.iter().cloned().collect())),
        );
    }
    Ok(names)
}
