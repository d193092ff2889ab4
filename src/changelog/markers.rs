//! Where the index is in its file. A merge conflict may reach across its markers into the user's own text.

use std::ops::{Range, RangeInclusive};

use super::FOLDER;
use crate::error::{Error, Result};
use crate::markdown::Fences;
use crate::text;

pub const START: &str = "<!-- hcl:index:start -->";
pub const END: &str = "<!-- hcl:index:end -->";

pub struct Marked {
    /// From the first start marker to the last end marker, with any conflict that holds one of them.
    pub span: Range<usize>,
    /// The user's lines within the span. Where the two sides of a conflict differ in them, they stay a conflict.
    above: String,
    below: String,
}

/// The span as one side of a merge has it.
#[derive(Default)]
struct Side {
    started: bool,
    inside: bool,
    above: Vec<String>,
    below: Vec<String>,
}

impl Side {
    fn take(&mut self, prose: &str, line: &str) {
        match prose.trim() {
            START => (self.started, self.inside) = (true, true),
            // Keeping both sides by hand leaves rows between two end markers.
            END if !self.inside => self
                .below
                .retain(|line| !(line.starts_with("| [") && line.contains(FOLDER))),
            END => self.inside = false,
            _ if self.inside => {}
            _ if self.started => self.below.push(line.to_owned()),
            _ => self.above.push(line.to_owned()),
        }
    }
}

impl Marked {
    pub fn find(file: &str) -> Result<Option<Self>> {
        let lines = prose_lines(file);
        let start = lines.iter().position(|(_, line)| line.trim() == START);
        let end = lines.iter().rposition(|(_, line)| line.trim() == END);
        let (start, end) = match (start, end) {
            (Some(start), Some(end)) if start < end => (start, end),
            (None, None) => return Ok(None),
            _ => {
                return Err(Error::new("the index markers do not pair up").hint(format!(
                    "put `{START}` above the table and `{END}` below it"
                )));
            }
        };
        let conflicts = conflicts(&lines);
        let around = |index: usize| conflicts.iter().find(|conflict| conflict.contains(&index));
        let (first, last) = (
            around(start).map_or(start, |conflict| *conflict.start()),
            around(end).map_or(end, |conflict| *conflict.end()),
        );

        let (mut sides, mut readers) = (<[Side; 2]>::default(), 0..2);
        for (index, (at, prose)) in lines.iter().enumerate().take(last + 1).skip(first) {
            match prose.get(..7).filter(|_| around(index).is_some()) {
                Some("<<<<<<<") => readers = 0..1,
                Some("|||||||") => readers = 0..0,
                Some("=======") if prose.len() == 7 && readers.start == 0 => readers = 1..2,
                Some(">>>>>>>") => readers = 0..2,
                _ => {
                    let line = text::lines_at(&file[*at..])
                        .next()
                        .map_or("", |(_, line)| line);
                    sides[readers.clone()]
                        .iter_mut()
                        .for_each(|side| side.take(prose, line));
                }
            }
        }
        let ([ours, theirs], ending) = (sides, text::line_ending(file));
        let above = joined(ours.above, theirs.above)
            .into_iter()
            .map(|line| line + ending)
            .collect();
        let below = joined(ours.below, theirs.below)
            .iter()
            .flat_map(|line| [ending, line])
            .collect();
        Ok(Some(Self {
            span: lines[first].0..lines[last].0 + lines[last].1.len(),
            above,
            below,
        }))
    }

    pub fn replace(&self, file: &str, block: &str) -> String {
        [
            &file[..self.span.start],
            &self.above,
            block,
            &self.below,
            &file[self.span.end..],
        ]
        .concat()
    }
}

/// Each conflict's lines, with its markers.
fn conflicts(lines: &[(usize, &str)]) -> Vec<RangeInclusive<usize>> {
    let mut open = None;
    let closed = lines.iter().enumerate().filter_map(|(index, (_, line))| {
        open = line.starts_with("<<<<<<< ").then_some(index).or(open);
        open.take_if(|_| line.starts_with(">>>>>>> "))
            .map(|open| open..=index)
    });
    closed.collect()
}

fn joined(ours: Vec<String>, theirs: Vec<String>) -> Vec<String> {
    if ours == theirs {
        return ours;
    }
    let mark = |mark: &str| vec![mark.to_owned()];
    [
        mark("<<<<<<< ours"),
        ours,
        mark("======="),
        theirs,
        mark(">>>>>>> theirs"),
    ]
    .concat()
}

/// Each line with its offset; lines of code are blank. A fence that is never closed hides nothing, or the markers
/// that get appended below it would never be found.
pub fn prose_lines(file: &str) -> Vec<(usize, &str)> {
    let bom = file.len() - file.trim_start_matches('\u{feff}').len();
    let mut lines: Vec<_> = text::lines_at(&file[bom..])
        .map(|(at, line)| (at + bom, line))
        .collect();
    let (mut fences, mut block_start) = (Fences::default(), 0);
    for index in 0..lines.len() {
        let is_code = fences.is_code(lines[index].1);
        if !fences.is_open() {
            lines[block_start..=index]
                .iter_mut()
                .filter(|_| is_code)
                .for_each(|line| line.1 = "");
            block_start = index + 1;
        }
    }
    lines
}
