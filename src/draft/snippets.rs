//! Copies the changed lines of a prompt into an entry.

use std::collections::HashSet;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use crate::entry::snippet::{self, Side, Snippet};
use crate::secret;

/// Beyond this many separate changes, one snippet holds them all.
const MOST_HUNKS: usize = 6;

/// The text between two changes that git shows as one, from the snippets with which the first was logged.
pub fn once_logged(before: &str, after: &str, logged: &[Snippet]) -> String {
    if logged.is_empty() {
        return before.to_owned();
    }
    let (mut added, mut removed) = (Vec::new(), HashSet::new());
    for snippet in logged {
        for line in snippet
            .text
            .lines()
            .filter(|line| !line.trim().is_empty() && *line != snippet::GAP.trim())
        {
            match snippet.side {
                Side::After => added.push(line),
                Side::Before => {
                    added.retain(|earlier| *earlier != line);
                    removed.insert(line);
                }
            }
        }
    }
    let [old, new] = [before, after].map(|text| text.lines().collect::<Vec<_>>());
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_slices(&old, &new);
    // What the first change wrote and the second took out again stood about where the texts differ.
    let mut undone: Vec<_> = added
        .iter()
        .copied()
        .filter(|line| !new.contains(line))
        .collect();
    let mut lines = Vec::new();
    for change in diff.iter_all_changes() {
        let line = change.value();
        let was_there = match change.tag() {
            ChangeTag::Equal => true,
            ChangeTag::Delete => !removed.contains(line),
            ChangeTag::Insert => added.contains(&line),
        };
        if change.tag() == ChangeTag::Insert && !was_there {
            lines.append(&mut undone);
        }
        lines.extend(was_there.then_some(line));
    }
    [lines, undone].concat().join("\n")
}

/// Before and after snippets for each place where two texts differ. `place` names a line of the text after.
pub fn of_change(before: &str, after: &str, place: impl Fn(usize) -> String) -> Vec<String> {
    let [before, after] = [before, after].map(|text| secret::mask(text).0);
    let [old, new] = [&before, &after].map(|text| text.lines().collect::<Vec<_>>());
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_slices(&old, &new);
    let hunks = diff.grouped_ops(0).into_iter().filter_map(|ops| {
        let (first, last) = (ops.first()?, ops.last()?);
        let removed = old[first.old_range().start..last.old_range().end].join("\n");
        let added = new[first.new_range().start..last.new_range().end].join("\n");
        (removed.trim() != added.trim()).then(|| (first.new_range().start + 1, removed, added))
    });
    let mut hunks: Vec<_> = hunks.collect();
    if hunks.len() > MOST_HUNKS {
        let (removed, added): (Vec<_>, Vec<_>) = hunks
            .iter()
            .map(|(_, removed, added)| (removed.as_str(), added.as_str()))
            .unzip();
        let join = |parts: Vec<&str>| {
            parts
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(snippet::GAP)
        };
        hunks = vec![(hunks[0].0, join(removed), join(added))];
    }
    hunks
        .iter()
        .map(|(line, removed, added)| {
            snippet::render(
                &place(*line),
                removed.trim_matches('\n'),
                added.trim_matches('\n'),
            )
        })
        .collect()
}
