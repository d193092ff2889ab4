//! Where a logged passage stands. Its place can change its meaning, as under "Never", so an entry
//! records the lines on both sides of it.

use std::collections::{HashMap, HashSet};

use super::Coverage;
use super::commits::is_excused;
use super::contribution::Contribution;
use super::replay::{self, Line};
use super::text_diff::TextDiff;
use super::words::flatten;
use crate::entry::snippet::{self, Snippet};
use crate::entry::{Mark, Neighbours, Places};

fn mark(text: &str) -> Mark {
    Mark::of(&flatten(text))
}

/// The passages that some snippets add to a file, each with its mark.
pub fn passages<'s>(snippets: &'s [Snippet], file: &str) -> Vec<(Mark, &'s str)> {
    let of_file = snippets.iter().filter(|snippet| snippet.place.file == file);
    let passages = of_file.flat_map(|snippet| snippet::passages(&snippet.after));
    passages.map(|passage| (mark(passage), passage)).collect()
}

/// The place of each passage that a change adds.
pub fn of(diff: &TextDiff) -> Places {
    let lines = UniqueLines::of(&diff.after);
    let mut places = Places::new();
    for hunk in diff.hunks().iter().filter(|hunk| !hunk.added.is_empty()) {
        let neighbours = Neighbours {
            above: lines.landmarks(&diff.after, (0..hunk.start).rev()),
            below: lines.landmarks(&diff.after, hunk.end()..diff.after.len()),
        };
        places.insert(mark(&replay::join(hunk.added)), neighbours);
    }
    places
}

/// The lines of a text that can be found again: those with words that no other line has.
struct UniqueLines {
    /// For each line of the text.
    marks: Vec<Option<Mark>>,
    positions: HashMap<Mark, usize>,
}

impl UniqueLines {
    fn of(text: &[Line]) -> Self {
        let has_words = |line: &Line| line.text.contains(char::is_alphanumeric);
        let mut marks: Vec<_> = text
            .iter()
            .map(|line| has_words(line).then(|| mark(&line.text)))
            .collect();
        let mut counts: HashMap<Mark, usize> = HashMap::new();
        for mark in marks.iter().flatten() {
            *counts.entry(*mark).or_default() += 1;
        }
        let mut positions = HashMap::new();
        for (position, mark) in marks.iter_mut().enumerate() {
            *mark = mark.filter(|mark| counts[mark] == 1);
            positions.extend(mark.map(|mark| (mark, position)));
        }
        Self { marks, positions }
    }

    /// The first of some lines, and one to stand in for it if it is reworded: the next heading,
    /// else the next line.
    fn landmarks(&self, text: &[Line], outwards: impl Iterator<Item = usize> + Clone) -> Vec<Mark> {
        let mut unique = outwards.filter(|at| self.marks[*at].is_some());
        let nearest = unique.next();
        let heading = unique.clone().find(|at| is_heading(&text[*at].text));
        let both = [nearest, heading.or(unique.next())];
        both.iter().filter_map(|at| self.marks[(*at)?]).collect()
    }
}

fn is_heading(line: &str) -> bool {
    let line = line.trim().trim_end_matches('*');
    line.starts_with('#') || line.ends_with([':', '：', '>'])
}

/// A line that has left its logged place. Both are positions in a text.
pub(super) struct Displaced {
    pub at: usize,
    /// It belongs above the line that is there.
    home: usize,
}

/// The lines that an entry adds to a file, and that `text` has in another place.
pub(super) fn displaced(
    coverage: &Coverage,
    entry: &Contribution,
    file: &str,
    text: &[Line],
) -> Vec<Displaced> {
    let cover = entry.head.fields.covers.get(file);
    let Some(cover) = cover.filter(|cover| !cover.places.is_empty()) else {
        return Vec::new();
    };
    if is_excused_since(coverage, entry, file) {
        return Vec::new();
    }
    let lines = UniqueLines::of(text);
    let taken = taken_by_others(coverage, entry, file);
    let find = |mark: Mark| {
        let position = lines.positions.get(&mark).copied();
        position.filter(|_| !taken.contains(&mark))
    };
    let mut found = Vec::new();
    for (mark_of_all, passage) in passages(&entry.snippets(&coverage.project).own, file) {
        let Some(neighbours) = cover.places.get(&mark_of_all) else {
            continue;
        };
        let first_found = |side: &[Mark]| side.iter().copied().find_map(find);
        let mut start = first_found(&neighbours.above).map(|above| above + 1);
        let end = first_found(&neighbours.below).unwrap_or(text.len());
        // The neighbours themselves have moved, and no longer say where the place is.
        if start.is_some_and(|start| start > end) {
            continue;
        }
        // Marks are short, so a line that is gone may share one with another.
        let position =
            |line: &str| find(mark(line)).filter(|at| flatten(&text[*at].text) == flatten(line));
        let mut seen = HashSet::new();
        for at in passage.lines().filter_map(position) {
            if !seen.insert(at) {
                continue;
            }
            if (start.unwrap_or(0)..end).contains(&at) {
                start = Some(at + 1);
            } else {
                let home = start.unwrap_or(end);
                found.push(Displaced { at, home });
            }
        }
    }
    found
}

/// Puts each displaced line back, so that a diff shows its move.
pub(super) fn put_back(text: &mut [Line], displaced: &[Displaced]) {
    if displaced.is_empty() {
        return;
    }
    let stays = displaced.len();
    let mut order: Vec<_> = (0..text.len()).map(|at| (at, stays, at)).collect();
    for (turn, line) in displaced.iter().enumerate() {
        order[line.at] = (line.home, turn, line.at);
    }
    order.sort_unstable();
    let texts: Vec<_> = order
        .iter()
        .map(|(.., at)| text[*at].text.clone())
        .collect();
    for (line, moved) in text.iter_mut().zip(texts) {
        line.text = moved;
    }
}

/// The lines that another new entry removes or moves.
fn taken_by_others(coverage: &Coverage, entry: &Contribution, file: &str) -> HashSet<Mark> {
    let mut taken = HashSet::new();
    for other in coverage.contributions_for(file) {
        if other.head.id != entry.head.id {
            for edit in other.edits(&coverage.project, file) {
                taken.extend(snippet::lines(&edit.before).map(mark));
            }
        }
    }
    taken
}

/// Whether a commit that needs no entry has changed the file, with the entry or after it.
fn is_excused_since(coverage: &Coverage, entry: &Contribution, file: &str) -> bool {
    let layout = coverage.project.layout;
    let wordings = coverage
        .commits_of
        .get(&layout.stored(&layout.entry(&entry.head.id)));
    let Some(&written) = wordings.and_then(|commits| commits.first()) else {
        return false;
    };
    let mut commits = coverage.commits_of.get(file).into_iter().flatten();
    commits.any(|at| *at <= written && is_excused(&coverage.commits[*at].message))
}
