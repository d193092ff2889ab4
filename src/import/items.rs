//! Entries that are list items or paragraphs, with their date on the first line.

use std::ops::Range;

use hcl_base::error::Result;
use hcl_base::text::regex;

use super::dateline::Dateline;
use super::dates::{self, Calendar, Dated};
use super::facts;
use super::labels::Label;
use super::page::{self, Page, Shape};
use super::piece::{Piece, Reading};
use super::stated::Stated;
use super::titles::{self, Number};

pub fn read(
    page: &Page,
    text: Range<usize>,
    calendar: Calendar,
    above: &[&str],
) -> Result<Vec<Piece>> {
    let mut starts = Vec::new();
    for block in page.blocks(text.clone()) {
        if matches!(block.shape, Shape::Item | Shape::Paragraph) {
            let is_outer =
                |line: &usize| *line == block.lines.start || page::indent(page.prose[*line]) == 0;
            let lines = block.lines.clone().filter(is_outer);
            starts.extend(lines.filter_map(|line| Some((block, start(page, line, calendar)?))));
        }
    }
    let mut pieces = Vec::new();
    for (position, (block, date)) in starts.iter().enumerate() {
        // An item ends by itself. A paragraph goes on to the next entry or rule.
        let next = starts.get(position + 1).map_or(text.end, |(_, it)| it.line);
        let rule = page
            .blocks(date.line..next)
            .iter()
            .find(|it| it.shape == Shape::Rule);
        let end = match block.shape {
            Shape::Item => block.lines.end.min(next),
            _ => rule.map_or(next, |rule| rule.lines.start),
        };
        let mut piece = Piece::new(date.line..end, date.when()?, Reading::Item);
        let title = titles::without_date(words(page.prose[date.line]), &date.dated);
        let facts = facts::read(page, std::slice::from_ref(&piece.lines));
        piece.text = page.text(date.line..end);
        piece.stated = Stated::new(&facts, &title, above);
        piece.name(&title);
        if titles::is_only_a_date(&title) {
            piece.take_title_from(page, date.line + 1..end);
            piece.note_second_item(page, date.line + 1..end);
        } else {
            piece.title = titles::shorten(titles::without_bold(&title));
        }
        let mut below = date.line + 1..end;
        piece.note_second_change(below.find(|line| start(page, *line, calendar).is_some()));
        pieces.push(piece);
    }
    pieces.retain(|piece| !piece.title.is_empty());
    Ok(pieces)
}

fn words(line: &str) -> &str {
    page::list_item(line).unwrap_or(line)
}

fn start(page: &Page, line: usize, calendar: Calendar) -> Option<Dateline> {
    let text = words(page.prose[line]);
    let is_item = page::list_item(page.prose[line]).is_some();
    let dated = calendar.find(text)?;
    is_own(text, &dated, is_item).then_some(Dateline { line, dated })
}

/// Whether a date opens its line, perhaps after a version, or is in brackets in an item or in bold.
fn is_own(text: &str, dated: &Dated, is_item: bool) -> bool {
    let (before, after) = (&text[..dated.span.start], &text[dated.span.end..]);
    let opens = match dates::word_count(before) {
        0 => true,
        1 => Number::opening(before).is_some() || regex!(r"^\W*[A-Z]+[-_]$").is_match(before),
        _ => false,
    };
    // A sentence may wrap just before a date, or start with one.
    let is_marked = regex!(r"^(?:[*_\])]|\s*(?:$|[-–—:：|(\[]))").is_match(after);
    let has_time = text[dated.span.clone()].contains(':');
    let is_bold = before
        .strip_prefix("**")
        .is_some_and(|it| !it.contains("**"));
    let is_apart = dated.is_set_off() && Label::named(before).is_none();
    let is_field = before.trim_end_matches(['*', ' ']).ends_with(':');
    let is_in_brackets = before.ends_with(['(', '[']) && after.starts_with([')', ']']);
    let stands_out = is_bold || (is_item && is_in_brackets);
    (opens && (is_item || is_marked || has_time)) || (stands_out && is_apart && !is_field)
}
