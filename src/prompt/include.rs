//! `@include`, one level deep.

use super::lint::structure::{MISSING_INCLUDE, NESTED_INCLUDE, UNKNOWN_TEXT};
use super::source::Files;
use super::{Lines, Origin, jinja};
use crate::diagnostic::Diagnostic;
use crate::tree::{Limit, RepoPath};

/// What reading a prompt came across besides its text.
#[derive(Debug, Clone, Default)]
pub struct Found {
    /// Every file that the prompt depends on, whether or not it is there.
    pub files: Vec<RepoPath>,
    pub problems: Vec<Diagnostic>,
    pub notes: Vec<String>,
    /// The notes that name a part of the prompt which is not known.
    pub unknown: Vec<String>,
    /// The prompt is that of a request, a trace or a list of tools.
    pub is_captured: bool,
}

/// A part of a prompt that the model gets, and that `hcl` cannot show.
#[derive(Debug, Clone, PartialEq)]
pub struct Unknown {
    pub message: String,
    pub origin: Origin,
}

impl Unknown {
    pub fn expression(written: &str, origin: Origin) -> Self {
        let written = crate::text::shorten(written, 60);
        Self {
            message: format!("the text of `{written}` is not known without running it"),
            origin,
        }
    }
}

impl Found {
    pub fn lacks(&mut self, Unknown { message, origin }: Unknown) {
        let note = format!("{}:{}: {message}", origin.file, origin.line);
        self.unknown.push(note.clone());
        self.notes.push(note);
        self.problems
            .push(UNKNOWN_TEXT.at(&origin.file, origin.line, message));
    }
}

fn target(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace();
    words
        .next()
        .filter(|word| *word == "@include")
        .and(words.next())
}

/// No include can fail: one that cannot be read leaves a comment, and a problem in `found`.
pub fn expand(root: Lines, files: &Files, folder: &RepoPath, found: &mut Found) -> Lines {
    let (mut expanded, mut size) = (Lines::default(), 0);
    for (line, origin) in root.0 {
        let Some(name) = target(&line) else {
            expanded.0.push((line, origin));
            continue;
        };
        let path = folder.join(name);
        found.files.extend(path.clone());
        let text = match &path {
            None => Err("it leads outside the repository".to_owned()),
            Some(_) if size > Limit::TEXT.bytes() => {
                Err("the prompt is too large already".to_owned())
            }
            Some(path) => files
                .tree
                .text(path, Limit::TEXT)
                .map_err(|error| error.message)
                .and_then(|text| text.ok_or("there is no such file".to_owned())),
        };
        match text {
            Ok(text) => {
                size += text.len() as u64;
                let included =
                    Lines::of(text.trim_end(), &files.name(&path.unwrap_or_default()), 1);
                let nested = included
                    .0
                    .iter()
                    .filter_map(|(line, origin)| Some((target(line)?, origin)));
                found.problems.extend(nested.map(|(name, at)| {
                    NESTED_INCLUDE.at(
                        &at.file,
                        at.line,
                        format!("the model sees `@include {name}` as it is"),
                    )
                }));
                expanded.0.extend(included.0);
            }
            Err(why) => {
                found.notes.push(format!(
                    "{}:{}: missing @include {name}: {why}",
                    origin.file, origin.line
                ));
                found.problems.push(MISSING_INCLUDE.at(
                    &origin.file,
                    origin.line,
                    format!("cannot include {name}: {why}"),
                ));
                expanded
                    .0
                    .push((format!("<!-- missing @include {name} -->"), origin));
            }
        }
    }
    jinja::expand(expanded, files, folder, found)
}
