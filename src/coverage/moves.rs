//! Prompts that a change renames. What changed in one is its difference from the old file, and
//! not all its text.

use std::collections::HashSet;

use hcl_base::tree::{Limit, Plan, RepoPath, Tree};

use super::{Coverage, Move, Project};
use crate::changelog::sources::Sources;
use crate::entry::snippet;

/// Beyond this many new and deleted prompts, none is compared with the others.
const MOST_COMPARED: usize = 200;

/// Makes a plan of the base's files have each renamed prompt under its new name.
pub(super) fn rename_in(coverage: &Coverage, base: &mut Plan) {
    rename(coverage.moves.get_or_init(|| since_base(coverage)), base);
}

pub(super) fn rename(moves: &[Move], plan: &mut Plan) {
    for Move { from, to, text } in moves {
        plan.remove(from.clone());
        plan.write(to.clone(), text.clone());
    }
}

fn since_base(coverage: &Coverage) -> Vec<Move> {
    let Ok(base) = coverage.repo.tree_at(coverage.base) else {
        return Vec::new();
    };
    let project = &coverage.project;
    // An entry that quotes the old file is answered only by one that quotes its removal.
    let is_quoted_and_gone = |file: &String| {
        let mut contributions = coverage.contributions_for(file).into_iter();
        !project.is_regular(project.tree, file)
            && contributions.any(|one| !one.edits(project, file).is_empty())
    };
    let files = coverage
        .changed
        .keys()
        .filter(|file| !is_quoted_and_gone(file));
    find(project, [&base, project.tree], &files.collect::<Vec<_>>())
}

/// The renames among some changed files, from one tree to another.
pub(super) fn find(
    project: &Project,
    [before, after]: [&dyn Tree; 2],
    files: &[&String],
) -> Vec<Move> {
    let earlier = project.sources_before(before, after);
    let earlier = earlier.as_ref().unwrap_or(project.mapping.sources());
    let deleted = only_in(project, [before, after], files, earlier);
    if deleted.is_empty() {
        return Vec::new();
    }
    let mut added = only_in(project, [after, before], files, project.mapping.sources());
    let mut moves = Vec::new();
    for (from, text) in deleted {
        if let Some(position) = added.iter().position(|(_, now)| share_most(&text, now)) {
            let (to, _) = added.remove(position);
            moves.push(Move { from, to, text });
        }
    }
    moves
}

/// The prompts among `files` that one tree has, and of which the other has at most a symlink.
fn only_in(
    project: &Project,
    [tree, other]: [&dyn Tree; 2],
    files: &[&String],
    sources: &Sources,
) -> Vec<(RepoPath, String)> {
    let is_prompt = |file: &&&String| {
        project.mapping.root_component(file, sources).is_some()
            && project.is_regular(tree, file)
            && !project.is_regular(other, file)
    };
    let read = |file: &&String| {
        let path = project.layout.resolve(file)?;
        let text = tree.text(&path, Limit::ENTRY).ok()??;
        Some((path, text))
    };
    let prompts = files.iter().filter(is_prompt).take(MOST_COMPARED);
    prompts.filter_map(read).collect()
}

/// Whether more than half of each text's lines are in the other.
pub fn share_most(a: &str, b: &str) -> bool {
    let a: HashSet<_> = snippet::lines(a).collect();
    let b: HashSet<_> = snippet::lines(b).collect();
    2 * a.intersection(&b).count() > a.len().max(b.len())
}
