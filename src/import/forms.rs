//! A log that repeats a form, such as `Decision` and `Rationale`, and dates each copy with a plain
//! line instead of a heading.

use std::collections::HashMap;

use super::outline::Heading;
use super::page::Page;
use super::piece::{Piece, Reading};

/// Gives each dated item the sections of the form that follow it, and the one that opens just above.
pub fn extend_items(page: &Page, outline: &[Heading], pieces: &mut [Piece]) {
    let headings: Vec<_> = outline.iter().flat_map(Heading::all).collect();
    let mut times = HashMap::<_, usize>::new();
    for heading in &headings {
        *times.entry(heading.text).or_default() += 1;
    }
    let of_form = |line: usize| {
        let position = headings.binary_search_by_key(&line, |it| it.line).ok()?;
        Some(headings[position]).filter(|it| it.is_part() && times[it.text] > 1)
    };
    pieces.sort_by_key(|piece| piece.lines.start);
    let mut next = page.lines.len();
    for piece in pieces.iter_mut().rev() {
        let mut below = page.worded(piece.lines.end..next);
        let section = below.next().and_then(of_form);
        if let Some(section) = section.filter(|_| piece.reading == Reading::Item)
            && below.next().is_some()
        {
            let from = headings.partition_point(|it| it.line <= section.line);
            let mut within = headings[from..].iter().take_while(|it| it.line < next);
            let larger = within.find(|it| it.level < section.level);
            let above = headings[..from]
                .iter()
                .rfind(|it| it.line < piece.lines.start);
            let opens =
                |it: &&&Heading| page.worded(it.own.clone()).next() == Some(piece.lines.start);
            let opening = above.filter(opens).and_then(|it| of_form(it.line));
            let start = opening.map_or(piece.lines.start, |it| it.line);
            piece.lines = start..larger.map_or(next, |it| it.line);
            piece.text = page.text(piece.lines.clone());
        }
        next = piece.lines.start;
    }
}
