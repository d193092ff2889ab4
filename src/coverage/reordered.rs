//! A logged rule that has since been moved. Its place can change its meaning, as under "Never".

use std::collections::HashSet;

use hcl_base::error::Result;

use super::commits::{content, is_excused};
use super::{Coverage, replay};
use crate::entry::pointer::same_text;
use crate::entry::snippet;

/// The lines that a file's only new entry adds, and that have moved since it was committed. A
/// snippet has no context, so only that commit knows where they stood.
pub(super) fn moved_since_logged(coverage: &Coverage, file: &str) -> Result<Vec<String>> {
    let project = &coverage.project;
    let [contribution] = coverage.contributions_for(file)[..] else {
        return Ok(Vec::new());
    };
    let entry = project.layout.entry(&contribution.head.id);
    let commits = coverage.commits_of.get(&project.layout.stored(&entry));
    let Some(&written) = commits.and_then(|commits| commits.first()) else {
        return Ok(Vec::new());
    };
    let commit = coverage.commits[written].id;
    let then = coverage.repo.tree_at(Some(commit))?;
    let later = coverage.commits_of.get(file).into_iter().flatten();
    let mut later = later.take_while(|at| **at < written);
    let is_excused = later.any(|at| is_excused(&coverage.commits[*at].message));
    if is_excused || !same_text(&content(&then, &entry), &content(project.tree, &entry)) {
        return Ok(Vec::new());
    }
    let [before, after] = [&then, project.tree].map(|tree| project.prompt_text(tree, file));
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    let edits = contribution.edits(project, file);
    let own: HashSet<_> = edits
        .iter()
        .flat_map(|edit| snippet::lines(&edit.after))
        .collect();
    let hunks = replay::hunks(&before, &after);
    let moved = replay::moved_lines(&hunks).filter(|line| own.contains(line));
    let rules = moved.filter(|line| line.contains(char::is_alphanumeric));
    Ok(rules.map(str::to_owned).collect())
}
