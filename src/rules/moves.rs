//! Where the files that a change deletes may have gone.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use hcl_base::tree::{Limit, RepoPath, Tree};

use super::{Branch, Context};
use crate::coverage::share_most;
use crate::git::ChangeKind;

/// Beyond this many new files, only equal names count as a move.
const MOST_COMPARED: usize = 200;

/// So many of a folder's files speak for it.
const MOST_OF_FOLDER: usize = 9;

pub fn deleted<'a>(branch: &Branch<'a>) -> BTreeSet<&'a RepoPath> {
    let changes = branch.changes.iter();
    let deleted = changes.filter(|change| change.kind == ChangeKind::Deleted);
    deleted.map(|change| &change.path).collect()
}

/// Where a file or a folder went, if its content leaves no doubt.
pub fn new_name(context: &Context, branch: &Branch, old: &RepoPath) -> Option<RepoPath> {
    let deleted = deleted(branch);
    if deleted.contains(old) {
        return successor(context, branch, old).cloned();
    }
    let inside = deleted.iter().filter(|path| path.strip(old).is_some());
    let inside: Vec<_> = inside.copied().collect();
    let step = inside.len().div_ceil(MOST_OF_FOLDER).max(1);
    let sample: Vec<_> = inside.into_iter().step_by(step).collect();
    let mut folders = Vec::new();
    for file in &sample {
        if let Some(new) = successor(context, branch, file) {
            let below = format!("/{}", file.strip(old)?);
            folders.push(new.as_str().strip_suffix(&below)?);
        }
    }
    let folder = folders.first()?;
    let is_agreed = folders.iter().all(|other| other == folder);
    (is_agreed && 2 * folders.len() > sample.len()).then(|| RepoPath::top().child(folder))
}

/// The new file that is most like `old`, unless another deleted file has as good a claim to it.
fn successor<'a>(context: &Context, branch: &Branch<'a>, old: &RepoPath) -> Option<&'a RepoPath> {
    if let Some(new) = moved_whole(context, branch, old) {
        return Some(new);
    }
    let deleted = deleted(branch);
    let (_, candidates) = of(context, branch, |path| path == old).pop()?;
    let new = closest(context.before, old, context.tree, &candidates)?;
    let rivals = deleted.iter().copied().enumerate();
    let rivals = rivals.filter(|(position, path)| {
        *position < MOST_COMPARED || *path == old || path.name() == new.name()
    });
    let rivals: Vec<_> = rivals.map(|(_, path)| path).collect();
    (closest(context.tree, new, context.before, &rivals)? == old).then_some(new)
}

/// The usual move keeps the name and every byte, and needs no comparison with the other files.
fn moved_whole<'a>(context: &Context, branch: &Branch<'a>, old: &RepoPath) -> Option<&'a RepoPath> {
    let content = bytes(context.before, old)?;
    let only_copy = |tree: &dyn Tree, kinds: &[ChangeKind]| {
        let changes = branch
            .changes
            .iter()
            .filter(|change| kinds.contains(&change.kind));
        let paths = changes.map(|change| &change.path);
        let namesakes = paths.filter(|path| path.name() == old.name());
        let mut copies = namesakes.filter(|path| bytes(tree, path).as_ref() == Some(&content));
        copies.next().filter(|_| copies.next().is_none())
    };
    only_copy(context.before, &[ChangeKind::Deleted])?;
    only_copy(context.tree, &[ChangeKind::Added, ChangeKind::Untracked])
}

/// Of the `others` that have most of a file's content, the one that has all of it, or else its name.
fn closest<'a>(
    tree: &dyn Tree,
    file: &RepoPath,
    other_tree: &dyn Tree,
    others: &[&'a RepoPath],
) -> Option<&'a RepoPath> {
    let own = bytes(tree, file)?;
    let own_text = text(tree, file);
    let mut alike = Vec::new();
    for other in others {
        let is_same = bytes(other_tree, other).is_some_and(|theirs| theirs == own);
        if is_same || share_most(&own_text, &text(other_tree, other)) {
            let has_name = other.name() == file.name();
            alike.push(((is_same, has_name), *other));
        }
    }
    alike.sort();
    let (rank, best) = alike.pop()?;
    let is_tied = alike.last().is_some_and(|(next, _)| *next == rank);
    (!is_tied).then_some(best)
}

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
    for old in deleted(branch).into_iter().filter(|old| matters(old)) {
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

/// An empty file is like no other.
fn bytes(tree: &dyn Tree, path: &RepoPath) -> Option<Vec<u8>> {
    let content = tree.read(path, Limit::TEXT).ok()?;
    content.filter(|content| !content.is_empty())
}

fn text(tree: &dyn Tree, path: &RepoPath) -> String {
    let text = tree.text(path, Limit::ENTRY);
    text.ok().flatten().unwrap_or_default()
}
