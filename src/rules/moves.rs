//! Where the files that a change deletes may have gone.

use std::cell::LazyCell;

use hcl_base::tree::{Limit, RepoPath, Tree};

use super::{Branch, Context};
use crate::coverage::share_most;
use crate::git::ChangeKind;

/// Beyond this many new files, only equal names count as a move.
const MOST_COMPARED: usize = 200;

/// Each deleted file that `matters`, with the new files that have its name or most of its text.
pub fn of<'a>(
    context: &Context,
    branch: &Branch<'a>,
    matters: impl Fn(&RepoPath) -> bool,
) -> Vec<(&'a RepoPath, Vec<&'a RepoPath>)> {
    let of_kinds = |kinds: &'static [ChangeKind]| {
        let changes = branch.changes.iter();
        let changes = changes.filter(move |change| kinds.contains(&change.kind));
        changes.map(|change| &change.path)
    };
    let added: Vec<_> = of_kinds(&[ChangeKind::Added, ChangeKind::Untracked]).collect();
    let contents = LazyCell::new(|| {
        let compared = added.iter().take(MOST_COMPARED);
        compared
            .map(|path| text(context.tree, path))
            .collect::<Vec<_>>()
    });
    let mut found = Vec::new();
    for old in of_kinds(&[ChangeKind::Deleted]).filter(|old| matters(old)) {
        let was = text(context.before, old);
        let mut moves = Vec::new();
        for (position, new) in added.iter().enumerate() {
            let is_alike = contents
                .get(position)
                .is_some_and(|now| share_most(&was, now));
            if is_alike || new.name() == old.name() {
                moves.push(*new);
            }
        }
        found.push((old, moves));
    }
    found
}

fn text(tree: &dyn Tree, path: &RepoPath) -> String {
    let text = tree.text(path, Limit::ENTRY);
    text.ok().flatten().unwrap_or_default()
}
