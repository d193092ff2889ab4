//! Prompt text in two versions.

use std::collections::{BTreeMap, BTreeSet};

use hcl_base::secret::{self, Strength};
use hcl_base::tree::{Limit, Tree};
use hcl_prompt::extract;
use hcl_prompt::tool::Facet;

use super::prompt_text::Texts;
use super::replay::{self, Hunk, Line};
use super::{Project, PromptFiles};
use crate::changelog::Config;
use crate::changelog::sources::{self, Sources};
use crate::entry::Quoted;
use crate::entry::snippet::{Place, Snippet, Spot};

/// Beyond this many separate changes to one text, one snippet holds them all.
const MOST_HUNKS: usize = 6;

/// What an author says of a file, beyond what the config does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reading {
    AsConfigured,
    AsPrompt,
    /// Every line, even of code.
    Whole,
}

/// One text of one file, in two versions. Credentials are masked, as they are in a snippet.
pub struct TextDiff {
    pub file: String,
    /// The name of a capture's part.
    pub part: Option<String>,
    pub before: Vec<Line>,
    pub after: Vec<Line>,
}

impl Project<'_> {
    /// The texts of some files in two trees, and those of the files that they bring in or let go.
    pub fn diffs(
        &self,
        before: &dyn Tree,
        after: &dyn Tree,
        files: &BTreeMap<String, Reading>,
    ) -> Vec<TextDiff> {
        if files.is_empty() {
            return Vec::new();
        }
        let earlier = self.sources_before(before, after);
        let sources = [
            earlier.as_ref().unwrap_or(self.mapping.sources()),
            self.mapping.sources(),
        ];
        let names: Vec<_> = files.keys().map(String::as_str).collect();
        let old = self.prompt_files_with(before, sources[0], &names);
        let new = self.prompt_files_with(after, sources[1], &names);
        let mut files = files.clone();
        for file in old.keys().chain(new.keys()) {
            let is_brought = self.mapping.root_component(file, sources[0]).is_none();
            if is_brought && old.contains_key(file) != new.contains_key(file) {
                files.entry(file.clone()).or_insert(Reading::AsConfigured);
            }
        }
        let mut diffs = Vec::new();
        for (file, reading) in &files {
            let read = |tree, prompts: &PromptFiles, sources| match reading {
                Reading::Whole => self.all_lines(tree, file),
                Reading::AsConfigured if !prompts.contains_key(file) => Some(Texts::new()),
                Reading::AsConfigured | Reading::AsPrompt => self.texts(tree, file, sources),
            };
            let texts = read(before, &old, sources[0]).zip(read(after, &new, sources[1]));
            if let Some((mut old, new)) = texts {
                // An entry may have quoted a text that neither tree has.
                if old.is_empty() && new.is_empty() && self.mapping.text_component(file).is_some() {
                    old.insert(None, Vec::new());
                }
                diffs.extend(TextDiff::all(file, old, new));
            }
        }
        diffs
    }

    /// Today's sources, and those of the earlier config that lead nowhere any more: their text was
    /// moved or deleted. `None` where there are no such ones.
    pub(super) fn sources_before(&self, before: &dyn Tree, after: &dyn Tree) -> Option<Sources> {
        let mut gone = Config::load(before, self.layout).ok()?.prompts;
        gone.retain(|written| {
            !self.config.prompts.contains(written)
                && sources::require(std::slice::from_ref(written), after, self.layout).is_err()
        });
        if gone.is_empty() {
            return None;
        }
        Sources::new(&[gone, self.config.prompts.clone()].concat()).ok()
    }

    fn all_lines(&self, tree: &dyn Tree, file: &str) -> Option<Texts> {
        if !self.is_regular(tree, file) {
            return Some(Texts::new());
        }
        let path = self.layout.resolve(file)?;
        let content = tree.text(&path, Limit::ENTRY).ok()??;
        let lines = Line::all(&secret::mask(&content, Strength::Sure));
        Some(Texts::from([(None, lines)]))
    }

    /// The value of a data file's key is not always spelled as the file has it.
    pub fn quoted(&self, diff: &TextDiff) -> Quoted {
        let is_key = self.mapping.embeds_prompt(&diff.file) && !extract::is_source(&diff.file);
        if is_key && diff.part.is_none() {
            Quoted::Rendered
        } else {
            Quoted::File
        }
    }

    /// The files that hold a configured prompt among other things, and in which its text changed.
    pub fn reworded(&self, diffs: &[TextDiff]) -> Vec<String> {
        let is_reworded =
            |diff: &&TextDiff| self.mapping.embeds_prompt(&diff.file) && !diff.hunks().is_empty();
        let reworded = diffs.iter().filter(is_reworded);
        reworded.map(|diff| diff.file.clone()).collect()
    }
}

impl TextDiff {
    fn all(file: &str, mut old: Texts, mut new: Texts) -> Vec<Self> {
        let parts: BTreeSet<_> = old.keys().chain(new.keys()).cloned().collect();
        let diff = |part| Self {
            file: file.to_owned(),
            before: old.remove(&part).unwrap_or_default(),
            after: new.remove(&part).unwrap_or_default(),
            part,
        };
        parts.into_iter().map(diff).collect()
    }

    pub fn hunks(&self) -> Vec<Hunk<'_>> {
        replay::hunks(&self.before, &self.after)
    }

    /// What the change is to, if this is a tool's description or schema.
    pub fn tool_side(&self) -> Option<Facet> {
        let name = self.part.as_ref()?;
        let before = replay::join(&self.before);
        Some(Facet::of_part(name)?.of_edit(&before, &replay::join(&self.after)))
    }

    pub fn snippets(&self) -> Vec<Snippet> {
        let hunks = self.hunks();
        let per_snippet = if hunks.len() > MOST_HUNKS {
            hunks.len()
        } else {
            1
        };
        let groups = hunks.chunks(per_snippet);
        groups.map(|hunks| self.snippet(hunks)).collect()
    }

    fn snippet(&self, hunks: &[Hunk]) -> Snippet {
        let first_removed = hunks.iter().find_map(|hunk| hunk.removed.first());
        let first_added = hunks.iter().find_map(|hunk| hunk.added.first());
        let line = first_added.map_or(hunks[0].line, |added| added.number);
        let old_line = first_removed.map(|removed| removed.number);
        Snippet {
            place: self.place(line),
            old_line: old_line.filter(|old| *old != line && self.part.is_none()),
            before: replay::with_gaps(hunks.iter().map(|hunk| hunk.removed)),
            after: replay::with_gaps(hunks.iter().map(|hunk| hunk.added)),
        }
    }

    fn place(&self, line: usize) -> Place {
        let spot = self.part.clone().map_or(Spot::Line(line), Spot::Name);
        Place {
            file: self.file.clone(),
            spot,
        }
    }

    /// Whether a snippet is of this text, and not of another part of its file.
    pub fn has(&self, snippet: &Snippet) -> bool {
        let is_of_part = match (&self.part, &snippet.place.spot) {
            (Some(own), Spot::Name(name)) => own == name,
            (Some(_), Spot::Line(_)) => false,
            (None, _) | (_, Spot::Anywhere) => true,
        };
        snippet.place.file == self.file && is_of_part
    }
}
