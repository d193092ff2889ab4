//! From two versions of a text, and the snippets that already log a part of the way between them,
//! to the rest.

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::words::flatten;
use crate::entry::snippet::{self, GAP, Snippet, Spot};

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub text: String,
    /// In its file, from 1.
    pub number: usize,
}

impl Line {
    pub fn all(text: &str) -> Vec<Self> {
        let line = |(number, text): (usize, &str)| Self {
            text: text.to_owned(),
            number,
        };
        (1..).zip(text.lines()).map(line).collect()
    }
}

pub fn join(lines: &[Line]) -> String {
    texts(lines).join("\n")
}

fn texts(lines: &[Line]) -> Vec<&str> {
    lines.iter().map(|line| line.text.as_str()).collect()
}

fn diff(old: &[Line], new: &[Line]) -> Vec<DiffOp> {
    // Myers alone may pair blank lines, and call the heading between them removed and added.
    capture_diff_slices(Algorithm::Patience, &texts(old), &texts(new))
}

/// One place where two texts differ in more than blank space.
#[derive(Clone, Copy)]
pub struct Hunk<'a> {
    pub removed: &'a [Line],
    pub added: &'a [Line],
    /// The position of the first added line in the newer text.
    pub start: usize,
    /// Where it starts in the newer text's file. A string that left a program has only its old line.
    pub line: usize,
}

impl Hunk<'_> {
    /// The position after the last added line.
    pub fn end(&self) -> usize {
        self.start + self.added.len()
    }
}

/// Whether only the wrapping or the list markers differ.
fn is_rewrap(hunks: &[Hunk]) -> bool {
    let removed: Vec<_> = hunks.iter().map(|hunk| join(hunk.removed)).collect();
    let added: Vec<_> = hunks.iter().map(|hunk| join(hunk.added)).collect();
    flatten(&removed.join("\n")) == flatten(&added.join("\n"))
}

/// The hunks that change words. A diff may split one that does not at a blank line.
pub fn rewordings<'a>(old: &'a [Line], new: &'a [Line]) -> Vec<Hunk<'a>> {
    let hunks = hunks(old, new);
    let runs = hunks.chunk_by(|one, next| !new[one.end()..next.start].iter().any(has_text));
    let changed = runs.filter(|run| !is_rewrap(run)).flatten().copied();
    changed.filter(|hunk| !is_rewrap(&[*hunk])).collect()
}

pub fn hunks<'a>(old: &'a [Line], new: &'a [Line]) -> Vec<Hunk<'a>> {
    let is_whole_file = |lines: &[Line]| lines.last().is_none_or(|last| last.number == lines.len());
    let is_document = is_whole_file(old) && is_whole_file(new);
    let mut hunks = Vec::new();
    for ops in similar::group_diff_ops(diff(old, new), 0) {
        let (Some(first), Some(last)) = (ops.first(), ops.last()) else {
            continue;
        };
        let removed = trimmed(&old[first.old_range().start..last.old_range().end]);
        let added = &new[first.new_range().start..last.new_range().end];
        let start = first.new_range().start + added.iter().position(has_text).unwrap_or(0);
        let added = trimmed(added);
        let Some(opening) = added.first().or(removed.first()) else {
            continue;
        };
        let line = match added {
            [] if is_document => (first.new_range().start + 1).min(new.len()).max(1),
            _ => opening.number,
        };
        if join(removed).trim() != join(added).trim() {
            hunks.push(Hunk {
                removed,
                added,
                start,
                line,
            });
        }
    }
    hunks
}

/// The lines that leave one place and come to another.
pub fn moved_lines<'a>(hunks: &[Hunk<'a>]) -> impl Iterator<Item = &'a str> {
    let removed = hunks.iter().flat_map(|hunk| hunk.removed);
    let removed: HashSet<_> = removed.map(|line| line.text.trim()).collect();
    let added = hunks.iter().flat_map(|hunk| hunk.added);
    let added = added.map(|line| line.text.trim());
    added.filter(move |line| !line.is_empty() && removed.contains(line))
}

fn has_text(line: &Line) -> bool {
    !line.text.trim().is_empty()
}

fn trimmed(lines: &[Line]) -> &[Line] {
    let start = lines.iter().position(has_text).unwrap_or(0);
    let end = lines.iter().rposition(has_text).map_or(0, |last| last + 1);
    &lines[start..end]
}

/// Several passages as one side of a snippet.
pub fn with_gaps<'a>(passages: impl Iterator<Item = &'a [Line]>) -> String {
    let passages: Vec<_> = passages
        .filter(|lines| !lines.is_empty())
        .map(join)
        .collect();
    passages.join(&format!("\n{GAP}\n"))
}

pub struct Replayed {
    pub lines: Vec<Line>,
    /// The lines that a snippet removes, and that were not there.
    pub absent: Vec<String>,
}

/// The text that `logged` makes of `from`. Snippets have no context, so `toward`, a text further
/// on, says where their lines go. Lines are counted and not matched in order: a merge may have
/// changed the order of the entries.
pub fn replay(from: &[Line], toward: &[Line], logged: &[Snippet]) -> Replayed {
    let mut added = LineCounts::of(logged.iter().map(|snippet| snippet.after.as_str()));
    let mut removed = LineCounts::of(logged.iter().map(|snippet| snippet.before.as_str()));
    let mut slots = Vec::new();
    for op in diff(from, toward) {
        if let DiffOp::Equal { .. } = op {
            slots.extend(from[op.old_range()].iter().map(Slot::shared));
            continue;
        }
        for line in &from[op.old_range()] {
            slots.push(Slot::new(line, Presence::From, !removed.take(&line.text)));
        }
        for line in &toward[op.new_range()] {
            slots.push(Slot::new(line, Presence::Toward, added.take(&line.text)));
        }
    }
    if added.cancel(&mut removed) {
        accept_moves(&mut slots);
    }
    // A line whose removal is logged may have come back since.
    for slot in slots
        .iter_mut()
        .filter(|slot| slot.is_there && slot.presence != Presence::From)
    {
        slot.is_there = !removed.take(&slot.line.text);
    }
    let absent = logged
        .iter()
        .flat_map(|snippet| snippet.before.lines())
        .filter(|line| removed.take(line))
        .map(str::to_owned)
        .collect();

    // A line whose addition is logged may have been reworded or removed since.
    let standing: HashSet<_> = toward.iter().map(|line| line.text.trim()).collect();
    let mut gone: HashMap<usize, Vec<&str>> = HashMap::new();
    for snippet in logged {
        let lines = snippet.after.lines();
        let lines: Vec<_> = lines
            .filter(|line| !standing.contains(line.trim()) && added.take(line))
            .collect();
        if let Some(first) = lines.first() {
            let place = where_it_stood(&slots, first, &snippet.place.spot);
            gone.entry(place).or_default().extend(lines);
        }
    }
    let mut lines = fill(&slots, gone);
    // Of a whole document every line is known, and so is where each one stands by now.
    if is_whole(from) && is_whole(toward) {
        for (number, line) in (1..).zip(&mut lines) {
            line.number = number;
        }
    }
    Replayed { lines, absent }
}

fn is_whole(lines: &[Line]) -> bool {
    (1..).zip(lines).all(|(number, line)| line.number == number)
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    From,
    Toward,
    Both,
}

/// A line of either text, in the order of their diff.
struct Slot<'a> {
    line: &'a Line,
    presence: Presence,
    /// Whether the replayed text has it.
    is_there: bool,
}

impl<'a> Slot<'a> {
    fn new(line: &'a Line, presence: Presence, is_there: bool) -> Self {
        Self {
            line,
            presence,
            is_there,
        }
    }

    fn shared(line: &'a Line) -> Self {
        Self::new(line, Presence::Both, true)
    }
}

/// Where two lines swap, a diff may say that either of them moved. So once a snippet has moved a
/// line that this diff leaves in place, the moves that the diff sees instead are the logged ones.
fn accept_moves(slots: &mut [Slot]) {
    let unlogged = |presence: Presence, is_there: bool| {
        let slots = slots.iter();
        let slots = slots.filter(|slot| slot.presence == presence && slot.is_there == is_there);
        LineCounts::of(slots.map(|slot| slot.line.text.as_str()))
    };
    let mut leaving = unlogged(Presence::From, true);
    let mut arriving = unlogged(Presence::Toward, false);
    for slot in slots {
        match slot.presence {
            Presence::From if slot.is_there => slot.is_there = !arriving.take(&slot.line.text),
            Presence::Toward if !slot.is_there => slot.is_there = leaving.take(&slot.line.text),
            _ => {}
        }
    }
}

/// The slot before which a line stood that is gone: that of its likely rewording, else of its own
/// line number.
fn where_it_stood(slots: &[Slot], line: &str, spot: &Spot) -> usize {
    const MOST_COMPARED: usize = 200;
    let positions = |is_there: bool| {
        let slots = slots.iter().enumerate();
        slots.filter(move |(_, slot)| slot.is_there == is_there)
    };
    let candidates = positions(false).take(MOST_COMPARED);
    let reworded = most_alike(line, candidates.map(|(at, slot)| (at, &*slot.line.text)));
    let numbered = match spot {
        Spot::Line(number) => {
            let above = number.saturating_sub(slots.first().map_or(1, |slot| slot.line.number));
            let last_above = positions(true).take(above).last();
            Some(last_above.map_or(0, |(at, _)| at + 1))
        }
        Spot::Name(_) | Spot::Anywhere => positions(false).next().map(|(at, _)| at),
    };
    reworded.or(numbered).unwrap_or(slots.len())
}

/// The candidate that is most like a line, if it shares at least half of its pairs of letters.
pub fn most_alike<'a, T>(line: &str, candidates: impl Iterator<Item = (T, &'a str)>) -> Option<T> {
    let line = line.to_lowercase();
    candidates
        .map(|(found, text)| (found, strsim::sorensen_dice(&line, &text.to_lowercase())))
        .filter(|(_, likeness)| *likeness >= 0.5)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(found, _)| found)
}

fn fill(slots: &[Slot], mut gone: HashMap<usize, Vec<&str>>) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for at in 0..=slots.len() {
        for text in gone.remove(&at).unwrap_or_default() {
            lines.push(Line {
                text: text.to_owned(),
                number: lines.last().map_or(1, |last| last.number),
            });
        }
        if let Some(slot) = slots.get(at).filter(|slot| slot.is_there) {
            lines.push(slot.line.clone());
        }
    }
    lines
}

/// How often each line occurs in some texts.
struct LineCounts<'a>(HashMap<&'a str, usize>);

impl<'a> LineCounts<'a> {
    fn of(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = HashMap::new();
        for line in texts.flat_map(snippet::lines) {
            *counts.entry(line).or_default() += 1;
        }
        Self(counts)
    }

    fn take(&mut self, line: &str) -> bool {
        match self.0.get_mut(line.trim()) {
            Some(count) if *count > 0 => {
                *count -= 1;
                true
            }
            _ => false,
        }
    }

    /// Takes the lines that both have out of both, and says whether there were any.
    fn cancel(&mut self, other: &mut Self) -> bool {
        let mut any = false;
        for (line, count) in &mut self.0 {
            while *count > 0 && other.take(line) {
                *count -= 1;
                any = true;
            }
        }
        any
    }
}
