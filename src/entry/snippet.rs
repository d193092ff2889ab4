//! The before and after text that an entry quotes under Change made.

use std::fmt;
use std::ops::Range;

use hcl_base::markdown::{self, Fences};
use hcl_base::text;
use hcl_prompt::source::Source;

/// A line that stands between passages of one snippet that are apart in their file.
pub const GAP: &str = "[…]";

/// A snippet of more lines is folded, so that the rest of its entry can be reviewed.
const MOST_UNFOLDED: usize = 20;
const FOLD_START: &str = "<details><summary>Before and after: ";
const FOLD_END: &str = "</details>";
const SIZE: &str = "Rendered size of ";

/// Where in its file a snippet is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Spot {
    Line(usize),
    /// A constant in code.
    Name(String),
    Anywhere,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Place {
    /// A stored path.
    pub file: String,
    pub spot: Spot,
}

impl Place {
    fn line(&self) -> Option<usize> {
        match self.spot {
            Spot::Line(line) => Some(line),
            Spot::Name(_) | Spot::Anywhere => None,
        }
    }

    /// Whether two places differ in no more than their line.
    fn is_like(&self, other: &Self) -> bool {
        let both_have_lines = self.line().is_some() && other.line().is_some();
        self.file == other.file && (both_have_lines || self.spot == other.spot)
    }

    fn parse(written: &str) -> Self {
        let numbered = written
            .rsplit_once(':')
            .and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let (file, spot) = match (numbered, Source::split(written)) {
            (Some((file, line)), _) => (file, Spot::Line(line)),
            (None, (file, Some(name))) => (file, Spot::Name(name.to_owned())),
            (None, (file, None)) => (file, Spot::Anywhere),
        };
        Self {
            file: file.to_owned(),
            spot,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.spot {
            Spot::Line(line) => write!(f, "{}:{line}", self.file),
            Spot::Name(name) => write!(f, "{}#{name}", self.file),
            Spot::Anywhere => f.write_str(&self.file),
        }
    }
}

/// One edit in one place.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Snippet {
    pub place: Place,
    /// Where `before` stood in the older file, if that is another line than the place's.
    pub old_line: Option<usize>,
    pub before: String,
    pub after: String,
}

impl Snippet {
    /// The edit that takes this one back.
    pub fn undone(&self) -> Self {
        Self {
            place: self.old_place(),
            old_line: self.old_line.and(self.place.line()),
            before: self.after.clone(),
            after: self.before.clone(),
        }
    }

    fn old_place(&self) -> Place {
        Place {
            file: self.place.file.clone(),
            spot: self.old_line.map_or(self.place.spot.clone(), Spot::Line),
        }
    }
}

/// The lines of one side of a snippet that hold text, trimmed.
pub fn lines(side: &str) -> impl Iterator<Item = &str> {
    side.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && *line != GAP)
}

/// The passages of one side of a snippet, between its gaps.
pub fn passages(side: &str) -> Vec<&str> {
    side.split(&format!("\n{GAP}\n")).collect()
}

/// How a change made a configured prompt grow or shrink.
#[derive(Debug, Clone, PartialEq)]
pub struct Growth {
    pub prompt: String,
    pub figures: String,
}

impl Growth {
    /// Also gives what an author has added behind it.
    fn parse(line: &str) -> Option<(Self, &str)> {
        let rest = line.strip_prefix(SIZE)?.strip_prefix('`')?;
        let (rest, remark) = rest.split_once(" tokens).")?;
        let (prompt, figures) = rest.split_once("`: ")?;
        let growth = Self {
            prompt: prompt.to_owned(),
            figures: format!("{figures} tokens)"),
        };
        Some((growth, remark.trim()))
    }
}

/// What stands below the author's words under Change made.
#[derive(Debug, Clone, Default)]
pub struct Quotes {
    pub snippets: Vec<Snippet>,
    pub growth: Vec<Growth>,
}

impl Quotes {
    /// Change made as its author's words, and what is quoted in the form that `hcl` writes.
    pub fn split(change: &str) -> (String, Self) {
        let mut quotes = Self::default();
        let mut words = String::new();
        let mut done = 0;
        for pair in blocks(change).windows(2) {
            let Some([before, after]) = captions(&pair[0], &pair[1]) else {
                continue;
            };
            words += &change[done..pair[0].span.start];
            let between = &change[pair[0].span.end..pair[1].span.start];
            for remark in [before.remark, between.trim(), after.remark] {
                if !remark.is_empty() {
                    words += &format!("{remark}\n\n");
                }
            }
            done = pair[1].span.end;
            let places = before.places.into_iter().zip(after.places);
            quotes.snippets.extend(places.map(|(old, place)| Snippet {
                old_line: old.line().filter(|_| old != place),
                place,
                before: pair[0].lines.join("\n"),
                after: pair[1].lines.join("\n"),
            }));
        }
        if quotes.snippets.is_empty() {
            return (change.to_owned(), quotes);
        }
        words += &change[done..];
        let words = quotes.take_frames(&words);
        (words, quotes)
    }

    /// Takes the folds and sizes that stood around snippets out of the author's words.
    fn take_frames(&mut self, words: &str) -> String {
        let mut kept: Vec<&str> = Vec::new();
        let mut fences = Fences::default();
        let mut is_folded = false;
        for line in words.lines() {
            if fences.is_code(line) {
                kept.push(line);
            } else if line.starts_with(FOLD_START) {
                is_folded = true;
            } else if is_folded && line == FOLD_END {
                is_folded = false;
            } else if let Some((growth, remark)) = Growth::parse(line) {
                self.growth.push(growth);
                kept.extend(Some(remark).filter(|remark| !remark.is_empty()));
            } else if !line.is_empty() || kept.last() != Some(&"") {
                kept.push(line);
            }
        }
        kept.join("\n").trim_end().to_owned()
    }

    /// The same edit in several places is quoted once.
    pub fn render(&self) -> String {
        let mut edits: Vec<Vec<&Snippet>> = Vec::new();
        for snippet in &self.snippets {
            let same = edits
                .iter_mut()
                .find(|edit| edit[0].before == snippet.before && edit[0].after == snippet.after);
            match same {
                Some(edit) => edit.push(snippet),
                None => edits.push(vec![snippet]),
            }
        }
        let mut paragraphs: Vec<_> = edits.iter().map(|edit| render_edit(edit)).collect();
        for Growth { prompt, figures } in &self.growth {
            paragraphs.push(format!("{SIZE}{}: {figures}.", markdown::code(prompt)));
        }
        paragraphs.join("\n\n")
    }
}

/// `alike` are the same edit, each in a place of its own.
fn render_edit(alike: &[&Snippet]) -> String {
    let caption = |place_of: fn(&Snippet) -> Place| {
        let places = alike.iter().map(|snippet| place_of(snippet).to_string());
        let places: Vec<_> = places.map(|place| markdown::code(&place)).collect();
        places.join(", ")
    };
    let old_places = caption(Snippet::old_place);
    let places = caption(|snippet| snippet.place.clone());
    let edit = alike[0];
    let before = markdown::fenced(&edit.before);
    let after = markdown::fenced(&edit.after);
    let quoted = format!("Before, {old_places}:\n\n{before}\n\nAfter, {places}:\n\n{after}");
    let length = edit.before.lines().count() + edit.after.lines().count();
    if length <= MOST_UNFOLDED {
        return quoted;
    }
    format!("{FOLD_START}{length} lines</summary>\n\n{quoted}\n\n{FOLD_END}")
}

/// Whether a line is one of the two that fold a long snippet.
pub fn is_fold(line: &str) -> bool {
    let line = line.trim_end();
    let length = line
        .strip_prefix(FOLD_START)
        .and_then(|rest| rest.strip_suffix(" lines</summary>"));
    line == FOLD_END || length.is_some_and(|length| length.parse::<usize>().is_ok())
}

/// A fenced block, with the line above it.
struct Block<'a> {
    caption: &'a str,
    language: &'a str,
    lines: Vec<&'a str>,
    /// From the caption to the closing fence.
    span: Range<usize>,
}

fn blocks(change: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut fences = Fences::default();
    let mut caption = None;
    let mut open: Option<Block> = None;
    for (at, line) in text::lines_at(change) {
        if !fences.is_code(line) {
            if !line.trim().is_empty() {
                caption = Some((at, line));
            }
        } else if !fences.is_open() {
            blocks.extend(open.take().map(|block| Block {
                span: block.span.start..at + line.len(),
                ..block
            }));
        } else if let Some(block) = &mut open {
            block.lines.push(line);
        } else {
            let (start, caption) = caption.take().unwrap_or((at, ""));
            open = Some(Block {
                caption,
                language: markdown::fence(line).map_or("", |(_, _, info)| info.trim()),
                lines: Vec::new(),
                span: start..at,
            });
        }
    }
    blocks
}

/// A caption in the form that `hcl` writes.
struct Caption<'a> {
    places: Vec<Place>,
    /// What an author has added behind them.
    remark: &'a str,
}

impl<'a> Caption<'a> {
    fn parse(line: &'a str, side: &str) -> Option<Self> {
        let rest = line.strip_prefix(side)?.strip_prefix(", ")?;
        let places = text::regex!(r"^(?:``.+?``|`[^`]+`)(?:, (?:``.+?``|`[^`]+`))*").find(rest)?;
        let written = places.as_str().split("`, `");
        let written = written.map(|place| place.trim_matches(['`', ' ']));
        Some(Self {
            places: written.map(Place::parse).collect(),
            remark: rest[places.end()..].trim_matches([':', ',', ' ']),
        })
    }
}

/// The captions of two blocks that are one snippet.
fn captions<'a>(before: &Block<'a>, after: &Block<'a>) -> Option<[Caption<'a>; 2]> {
    let before = Caption::parse(before.caption, "Before")?;
    let after = Caption::parse(after.caption, "After")?;
    let mut pairs = before.places.iter().zip(&after.places);
    let is_one_edit =
        before.places.len() == after.places.len() && pairs.all(|(old, new)| old.is_like(new));
    is_one_edit.then_some([before, after])
}

/// The snippets that an author wrote in a form of their own: a `diff` block, or blocks whose
/// captions say "before" and "after". Only a caption that names one of the entry's `files` makes
/// one; any other block may be a command or a log.
pub fn in_words<'f>(words: &str, files: impl Iterator<Item = &'f str> + Clone) -> Vec<Snippet> {
    let mut snippets: Vec<Snippet> = Vec::new();
    let mut awaits_after = false;
    for block in blocks(words) {
        let place = named_file(&block, files.clone()).map(|file| Place {
            file: file.to_owned(),
            spot: Spot::Anywhere,
        });
        let side = text::regex!(r"(?i-u)\b(?:before|after)\b")
            .find(block.caption)
            .map(|word| word.as_str().to_lowercase());
        let text = block.lines.join("\n");
        let follows_before = std::mem::take(&mut awaits_after);
        match (place, side.as_deref()) {
            (Some(place), _) if block.language == "diff" => snippets.push(Snippet {
                place,
                old_line: None,
                before: diff_side(&block, '-', "--- "),
                after: diff_side(&block, '+', "+++ "),
            }),
            (Some(place), Some("before")) => {
                awaits_after = true;
                snippets.push(Snippet {
                    place,
                    old_line: None,
                    before: text,
                    after: String::new(),
                });
            }
            (_, Some("after")) if follows_before && let Some(last) = snippets.last_mut() => {
                last.after = text;
            }
            (Some(place), Some("after")) if opens_with_after(block.caption) => {
                snippets.push(Snippet {
                    place,
                    old_line: None,
                    before: String::new(),
                    after: text,
                });
            }
            _ => {}
        }
    }
    snippets
}

/// "Run this after you edit prompt.md" names a file, and is no caption of its text.
fn opens_with_after(caption: &str) -> bool {
    text::regex!(r"(?i-u)^[*_ ]*(?:after\b|[!-~]+,? \(?after\b[ -/:-@]*$)").is_match(caption)
}

/// The file that a caption, or a diff's own header, names by its path or its last part.
fn named_file<'f>(block: &Block, mut files: impl Iterator<Item = &'f str>) -> Option<&'f str> {
    let header = block.lines.iter().find(|line| line.starts_with("+++ "));
    let naming = [block.caption, header.copied().unwrap_or_default()];
    let words: Vec<_> = naming
        .iter()
        .flat_map(|line| line.split(|c: char| c.is_whitespace() || "`*\"'(),:#".contains(c)))
        .map(|word| word.trim_start_matches("b/").trim_end_matches('.'))
        .collect();
    files.find(|file| {
        let name = file.rsplit('/').next().unwrap_or(file);
        words.contains(file) || (name.contains('.') && words.contains(&name))
    })
}

fn diff_side(block: &Block, sign: char, header: &str) -> String {
    let lines = block.lines.iter().filter(|line| !line.starts_with(header));
    let lines: Vec<_> = lines.filter_map(|line| line.strip_prefix(sign)).collect();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snippet(place: &str, before: &str, after: &str) -> Snippet {
        Snippet {
            place: Place::parse(place),
            old_line: None,
            before: before.to_owned(),
            after: after.to_owned(),
        }
    }

    #[test]
    fn quotes_read_back_the_same_and_leave_the_authors_words() {
        let quotes = Quotes {
            snippets: vec![
                snippet("a.md:2", "", "```\nBefore, `x`:\n```"),
                snippet("b.py#SYSTEM", "", "```\nBefore, `x`:\n```"),
                Snippet {
                    old_line: Some(7),
                    ..snippet("c.md:1", "Old.", "New.\n".repeat(30).trim_end())
                },
            ],
            growth: vec![Growth {
                prompt: "a.md".to_owned(),
                figures: "1 → 2 characters (+1, about +0 tokens)".to_owned(),
            }],
        };
        let rendered = quotes.render();
        assert_eq!(rendered.matches("After, ").count(), 2);
        assert_eq!(rendered.lines().filter(|line| is_fold(line)).count(), 2);
        let (words, read) = Quotes::split(&format!("Above.\n\n{rendered}\n\nBelow."));
        assert_eq!(words, "Above.\n\nBelow.");
        assert_eq!(read.snippets, quotes.snippets);
        assert_eq!(read.growth, quotes.growth);
    }

    #[test]
    fn only_a_caption_that_names_a_file_makes_a_snippet() {
        let read = |words: &str| in_words(words, ["prompts/a.md"].into_iter());
        let expected = [snippet("prompts/a.md", "Old.", "New.")];
        for words in [
            "Before (a.md):\n```\nOld.\n```\nAfter:\n```\nNew.\n```",
            "In `prompts/a.md`:\n```diff\n-Old.\n+New.\n same\n```",
            "```diff\n--- a/prompts/a.md\n+++ b/prompts/a.md\n-Old.\n+New.\n```",
        ] {
            assert_eq!(read(words), expected, "{words}");
        }
        for words in [
            "Run this after deploying:\n```\nmake flush\n```",
            "Run `make` after you edit `prompts/a.md`:\n```\nmake flush\n```",
            "Before:\n```\nOld.\n```\nAfter:\n```\nNew.\n```",
        ] {
            assert_eq!(read(words), [], "{words}");
        }
    }
}
