//! Which piece replaced which, where the source names exactly one.

use chrono::Datelike;
use hcl_base::text::regex;

use super::dates::{self, Calendar};
use super::entry::FilePiece;
use super::paths::file_name;
use super::stated::StatedStatus;
use super::titles::{self, Number};
use crate::entry::Status;

/// For each piece, the position of its successor. They form no cycle.
pub fn link(all: &[FilePiece], calendar: Calendar) -> Vec<Option<usize>> {
    let mut pairs = Vec::new();
    for (old, found) in all.iter().enumerate() {
        if let Some(words) = &found.piece.stated.successor
            && let Some(new) = named(words, old, all, calendar)
        {
            pairs.push((old, new));
        }
    }
    for (new, found) in all.iter().enumerate() {
        let stated = &found.piece.stated;
        // A proposal has replaced nothing yet.
        if matches!(stated.status, StatedStatus::Known(Status::Proposed)) {
            continue;
        }
        let separators = regex!(r"(?i)\n|[,;]\s|\band\b|\bsuper[sc]edes\b");
        for words in stated
            .predecessors
            .iter()
            .flat_map(|it| separators.split(it))
        {
            if let Some(old) = named(words, new, all, calendar) {
                pairs.push((old, new));
            }
        }
    }
    let mut successors = vec![None; all.len()];
    for (old, new) in pairs {
        let mut later = std::iter::successors(Some(new), |at| successors[*at]);
        if successors[old].is_none() && !later.any(|at| at == old) {
            successors[old] = Some(new);
        }
    }
    successors
}

/// The other piece that some words of piece `own` name: by its file, number, title or day.
fn named(words: &str, own: usize, all: &[FilePiece], calendar: Calendar) -> Option<usize> {
    let comparable = titles::comparable(words);
    let year = all[own].piece.when.date().year();
    let day = match calendar.find(words) {
        Some(dated) => dated.when.ok().map(|when| when.date()),
        None => dates::day_and_month(words, year).map(|(_, day)| day),
    };
    let opens_with_day = dates::day_and_month(words, year).is_some_and(|(it, _)| it.start == 0);
    let number = if opens_with_day {
        None
    } else {
        Number::opening(words)
    };
    let targets = regex!(r"[\w./-]*\w").find_iter(words);
    let targets: Vec<_> = targets
        .map(|it| follow(all[own].typed, it.as_str()))
        .collect();

    let by_link = |it: &FilePiece| targets.contains(&follow("", it.typed));
    let by_file = |it: &FilePiece| {
        targets
            .iter()
            .any(|to| to.last() == Some(&file_name(it.typed)))
    };
    let by_number = |it: &FilePiece| match (&number, &it.piece.number) {
        (Some(number), Some(other)) => number.may_be(other),
        _ => false,
    };
    let by_title = |it: &FilePiece| {
        let numbering = regex!(r"^\W*(?:[A-Za-z]+[- ]?)?[0-9]+[.:]?\s+");
        let title = titles::comparable(&numbering.replace(&it.piece.title, ""));
        title == comparable || (dates::word_count(&title) > 1 && comparable.contains(&title))
    };
    // A number that fits nothing here names something else, whatever its day.
    let has_number = number.is_some() && calendar.value(words).is_none_or(|it| it.span.start > 0);
    let by_day = |it: &FilePiece| !has_number && day == Some(it.piece.when.date());
    let ways: [&dyn Fn(&FilePiece) -> bool; 5] =
        [&by_link, &by_file, &by_number, &by_title, &by_day];
    ways.into_iter().find_map(|fits| {
        let others = (0..all.len()).filter(|at| *at != own);
        match others.filter(|at| fits(&all[*at])).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => None,
        }
    })
}

/// The parts of the path to which a link in `file` leads.
fn follow<'a>(file: &'a str, link: &'a str) -> Vec<&'a str> {
    let folder = &file[..file.len() - file_name(file).len()];
    let mut parts = Vec::new();
    for part in folder.split(['/', '\\']).chain(link.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts
}
