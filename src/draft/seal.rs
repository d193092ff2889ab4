//! Tells the text that `hcl` wrote into a draft or an entry from text that someone has edited since.

use std::collections::BTreeSet;
use std::fmt;

use hcl_base::text::regex;
use hcl_base::tree::digest;

use crate::entry::snippet::Snippet;

/// What a passage was written from.
#[derive(Clone, Copy)]
pub enum Origin {
    Trace,
    /// Eval results, or the conversations around a fix.
    Measurement,
}

/// A digest of each passage that `hcl` wrote.
#[derive(Debug, Clone, Default)]
pub struct Seal(BTreeSet<String>);

impl Seal {
    pub fn read(markdown: &str) -> Self {
        let comment = regex!(r"\(((?:[0-9a-f]{8} ?)+)\) -->");
        let lines = markdown
            .lines()
            .filter(|line| line.starts_with("<!-- hcl:"));
        let digests = lines.filter_map(|line| comment.captures(line));
        let digests = digests.flat_map(|found| found.extract::<1>().1[0].split_whitespace());
        Self(digests.map(str::to_owned).collect())
    }

    pub fn join(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn add(&mut self, origin: Origin, text: &str) {
        self.0.insert(of_passage(origin, text));
    }

    pub fn holds(&self, origin: Origin, text: &str) -> bool {
        self.0.contains(&of_passage(origin, text))
    }

    /// What it says of these passages, and of no others.
    pub fn over(&self, passages: &[String]) -> Self {
        let digests = [Origin::Trace, Origin::Measurement]
            .into_iter()
            .flat_map(|origin| passages.iter().map(move |text| of_passage(origin, text)));
        Self(digests.filter(|digest| self.0.contains(digest)).collect())
    }

    pub fn with_snippets(mut self, snippets: &[Snippet]) -> Self {
        self.0.extend(snippets.iter().map(of_snippet));
        self
    }

    pub fn holds_snippet(&self, snippet: &Snippet) -> bool {
        self.0.contains(&of_snippet(snippet))
    }
}

impl fmt::Display for Seal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return Ok(());
        }
        let digests = Vec::from_iter(self.0.iter().cloned()).join(" ");
        let meaning = "What hcl drafted follows new input, unless you edit it";
        write!(f, "\n<!-- hcl: {meaning} ({digests}) -->\n")
    }
}

fn of_passage(origin: Origin, text: &str) -> String {
    match origin {
        Origin::Trace => of_text(&format!("trace\0{}", text.trim())),
        Origin::Measurement => of_text(text),
    }
}

/// An editor that trims the ends of lines has not changed the text.
fn of_text(text: &str) -> String {
    let lines: Vec<_> = text.trim().lines().map(str::trim_end).collect();
    format!("{:08x}", digest(lines.join("\n").as_bytes()) as u32)
}

fn of_snippet(snippet: &Snippet) -> String {
    of_text(&format!("{}\n\0\n{}", snippet.before, snippet.after))
}
