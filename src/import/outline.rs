//! A Markdown file's headings, as a tree over its lines.

use std::ops::Range;

use super::{dates, is_category};
use crate::markdown::{self, Fences};
use crate::text::regex;

pub struct Heading {
    level: usize,
    pub text: String,
    /// Lines count from 0 here.
    pub line: usize,
    /// The lines up to the first heading below.
    pub own: Range<usize>,
    /// Where the next heading of this level or a higher one starts.
    pub end: usize,
    pub children: Vec<Heading>,
}

impl Heading {
    pub fn any(&self, holds: &dyn Fn(&Self) -> bool) -> bool {
        holds(self) || self.children.iter().any(|child| child.any(holds))
    }
}

/// Where the first heading is, and the outermost headings.
pub fn read(lines: &[&str]) -> (usize, Vec<Heading>) {
    let (mut fences, mut flat) = (Fences::default(), Vec::<Heading>::new());
    for (index, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| !fences.is_code(line))
    {
        let starts_block = index == 0 || lines[index - 1].trim().is_empty();
        let underline = lines
            .get(index + 1)
            .map(|next| next.trim_end())
            .filter(|next| {
                starts_block && next.len() >= 3 && line.starts_with(char::is_alphanumeric)
            });
        let underlined = underline.and_then(|next| {
            ['=', '-']
                .iter()
                .position(|mark| next.chars().all(|c| c == *mark))
        });
        let (level, text, height) = match (
            markdown::heading(line.trim_start_matches(' ')).filter(|_| !line.starts_with("    ")),
            underlined,
        ) {
            (Some((level, text)), _) => (level, text, 1),
            (None, Some(position)) => (position + 1, line.trim(), 2),
            (None, None) => continue,
        };
        flat.last_mut()
            .into_iter()
            .for_each(|previous| previous.own.end = index);
        flat.push(Heading {
            level,
            text: regex!(r" +#+$").replace(text, "").into_owned(),
            line: index,
            own: index + height..lines.len(),
            end: 0,
            children: Vec::new(),
        });
    }
    level_releases(&mut flat);
    let mut outermost = Vec::<Heading>::new();
    for mut heading in flat.into_iter().rev() {
        while let Some(child) = outermost.pop_if(|next| next.level > heading.level) {
            heading.children.push(child);
        }
        heading.end = heading
            .children
            .last()
            .map_or(heading.own.end, |last| last.end);
        outermost.push(heading);
    }
    outermost.reverse();
    (
        outermost.first().map_or(lines.len(), |first| first.line),
        outermost,
    )
}

/// Release tools write a patch's heading smaller than a feature release's, and "Bug Fixes" as large as the patch's.
fn level_releases(headings: &mut [Heading]) {
    let is_dated = |heading: &Heading| dates::find(&heading.text, None).is_some();
    let is_release = |heading: &Heading| {
        regex!(r"^(?i-u)(?:<[a-z]+>|\[|version |v)*[0-9]+\.[0-9]+\.[0-9]+")
            .find(&heading.text)
            .is_some_and(|version| dates::find(&heading.text[version.end()..], None).is_some())
    };
    let top = headings
        .iter()
        .filter(|heading| is_release(heading))
        .map(|heading| heading.level)
        .min();
    let mut dated = None;
    for heading in headings {
        heading.level = top.filter(|_| is_release(heading)).unwrap_or(heading.level);
        match dated {
            Some(level) if heading.level == level && is_category(&heading.text) => {
                heading.level += 1
            }
            _ if is_dated(heading) => dated = Some(heading.level),
            _ => dated = dated.filter(|level| heading.level > *level),
        }
    }
}
