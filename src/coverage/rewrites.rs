//! Which entry replaced the text that another one wrote.

use std::collections::{HashMap, HashSet};

use super::logs_a_change;
use super::words::{QuotedLine, Words};
use crate::changelog::{Layout, Log, read_entries};
use crate::entry::snippet::Snippet;
use crate::entry::{Component, Entry, EntryId, Head};
use crate::error::Result;
use crate::tree::Tree;

/// A line is looked up by this many of its first words.
const KEY_WORDS: usize = 3;

/// The entries that quote a prompt, in their latest wordings and in the order of their first ones.
pub struct Rewrites {
    pub entries: Vec<Entry>,
    befores: Vec<Before>,
    /// For a run of words, the positions in `befores` of the texts that have it.
    index: HashMap<String, Vec<usize>>,
}

/// The text that one snippet replaced.
struct Before {
    entry: usize,
    file: String,
    words: Words,
}

impl Rewrites {
    pub fn of_log(tree: &dyn Tree, layout: &Layout, log: &Log) -> Result<Self> {
        Self::of(tree, layout, log, log.entries())
    }

    pub fn of<'a>(
        tree: &dyn Tree,
        layout: &Layout,
        log: &'a Log,
        heads: impl Iterator<Item = &'a Head>,
    ) -> Result<Self> {
        let counts = |head: &&Head| {
            logs_a_change(head.kind, head.status)
                && quotes_a_prompt(head)
                && !log.is_corrected(head)
        };
        let mut heads: Vec<_> = heads.filter(counts).collect();
        heads.sort_by_cached_key(|head| log.first_wording(head).order());
        let ids: Vec<_> = heads.iter().map(|head| &head.id).collect();
        let mut rewrites = Self {
            entries: read_entries(tree, layout, &ids)?,
            befores: Vec::new(),
            index: HashMap::new(),
        };
        for (position, entry) in rewrites.entries.iter().enumerate() {
            for snippet in entry.snippets() {
                let words = Words::of(&snippet.before);
                for key in keys(snippet, &words) {
                    let positions = rewrites.index.entry(key).or_default();
                    positions.push(rewrites.befores.len());
                }
                rewrites.befores.push(Before {
                    entry: position,
                    file: snippet.place.file.clone(),
                    words,
                });
            }
        }
        Ok(rewrites)
    }

    /// The texts that hold a line, and that the entries from this position on replaced.
    fn holding(&self, line: &QuotedLine, from: usize) -> impl Iterator<Item = &Before> {
        let positions = self.index.get(&key(&line.words));
        let positions = positions.map_or(&[][..], Vec::as_slice);
        let first = positions.partition_point(|at| self.befores[*at].entry < from);
        let befores = positions[first..].iter().map(|at| &self.befores[*at]);
        befores.filter(|before| before.words.as_str().contains(line.words.as_str()))
    }

    /// The first entry after the one at `position` that took a line out of a file.
    fn remover(&self, position: usize, file: &str, line: &QuotedLine) -> Option<usize> {
        let mut befores = self.holding(line, position + 1);
        let removes = |before: &&Before| {
            before.file == file && !keeps(self.entries[before.entry].snippets(), line)
        };
        befores.find(removes).map(|before| before.entry)
    }

    /// Each entry all of whose text later entries have replaced, with the one that replaced the last of it.
    pub fn ended(&self) -> HashMap<EntryId, EntryId> {
        let mut ended = HashMap::new();
        for (position, entry) in self.entries.iter().enumerate() {
            let lines = written(entry.snippets());
            let removers = lines.map(|(file, line)| self.remover(position, file, &line));
            let removers: Option<Vec<_>> = removers.collect();
            if let Some(last) = removers.into_iter().flatten().max() {
                ended.insert(entry.head.id.clone(), self.entries[last].head.id.clone());
            }
        }
        ended
    }

    /// The entries, newest first, that wrote a line which these snippets take out.
    pub fn rewritten_by(&self, snippets: &[Snippet]) -> Vec<&Head> {
        let befores: Vec<_> = snippets.iter().map(|edit| edit.before.as_str()).collect();
        let before = Words::of(&befores.join("\n"));
        let is_rewritten = |(position, entry): &(usize, &Entry)| {
            written(entry.snippets()).any(|(file, line)| {
                before.holds(&line)
                    && takes_out(snippets, file, &line)
                    && self.remover(*position, file, &line).is_none()
            })
        };
        let entries = self.entries.iter().enumerate().rev().filter(is_rewritten);
        entries.map(|(_, entry)| &entry.head).collect()
    }

    /// The lines of a snippet of the entry at `position` that are not in `now`, and that no other entry replaced.
    pub fn missing(&self, position: usize, snippet: &Snippet, now: &[&Words]) -> Vec<String> {
        // Within a day, numbers say little of the order: a merge may have given an earlier entry a higher one.
        let date = self.entries[position].head.date;
        let earlier = self.entries[..position].iter().rev();
        let from = position - earlier.take_while(|other| other.head.date == date).count();
        let is_other = |before: &&Before| before.entry != position;
        let mut missing = QuotedLine::all(&snippet.after);
        missing.retain(|line| {
            self.holding(line, from).find(is_other).is_none()
                && !now.iter().any(|now| now.holds(line))
        });
        // Only these few are worth the search for a part.
        if !missing.is_empty() {
            let first = self.befores.partition_point(|before| before.entry < from);
            let befores = self.befores[first..].iter().filter(is_other);
            let befores = befores.filter(|before| before.file == snippet.place.file);
            let replaced = Replaced(
                befores
                    .map(|before| before.words.as_str().to_owned())
                    .collect(),
            );
            missing.retain(|line| !replaced.explains(line, now));
        }
        missing.iter().map(|line| line.text.to_owned()).collect()
    }
}

/// Whether some snippets take out a line that `earlier` ones wrote.
pub fn rewrites(snippets: &[Snippet], earlier: &[Snippet]) -> bool {
    written(earlier).any(|(file, line)| takes_out(snippets, file, &line))
}

fn takes_out(snippets: &[Snippet], file: &str, line: &QuotedLine) -> bool {
    let mut of_file = snippets.iter().filter(|snippet| snippet.place.file == file);
    of_file.any(|snippet| Words::of(&snippet.before).holds(line)) && !keeps(snippets, line)
}

/// Whether an entry's snippets are worth reading. One without fingerprints does not say.
fn quotes_a_prompt(head: &Head) -> bool {
    let fields = &head.fields;
    fields.covers.values().any(|cover| cover.quoted.is_some())
        || fields
            .component
            .as_ref()
            .is_some_and(Component::is_prompt_text)
}

/// The lines that some snippets bring, each with its file. One that they only move or wrap anew is not theirs.
fn written(snippets: &[Snippet]) -> impl Iterator<Item = (&str, QuotedLine<'_>)> {
    let befores: Vec<_> = snippets.iter().map(|edit| edit.before.as_str()).collect();
    let before = Words::of(&befores.join("\n"));
    let lines = snippets.iter().flat_map(|snippet| {
        let lines = QuotedLine::all(&snippet.after).into_iter();
        lines.map(|line| (snippet.place.file.as_str(), line))
    });
    lines.filter(move |(_, line)| !before.holds(line))
}

/// Whether a line is in the text after of any of these snippets.
fn keeps(snippets: &[Snippet], line: &QuotedLine) -> bool {
    snippets
        .iter()
        .any(|snippet| Words::of(&snippet.after).holds(line))
}

fn key(words: &Words) -> String {
    words.iter().take(KEY_WORDS).collect::<Vec<_>>().join(" ")
}

/// The key of each line that a snippet's text before could hold, however it was wrapped.
fn keys(snippet: &Snippet, words: &Words) -> HashSet<String> {
    let words: Vec<_> = words.iter().collect();
    let runs = words.windows(KEY_WORDS).map(|run| run.join(" "));
    let lines = snippet.before.lines().map(|line| key(&Words::of(line)));
    runs.chain(lines).collect()
}

/// Texts that entries quote as what they replaced, as [`Words::as_str`] gives them.
#[derive(Default)]
pub(super) struct Replaced(Vec<String>);

impl Replaced {
    pub fn extend<'a>(&mut self, befores: impl Iterator<Item = &'a str>) {
        self.0
            .extend(befores.map(|text| Words::of(text).as_str().to_owned()));
    }

    /// Whether a line still stands or was replaced. After re-wrapping, only its start or its end may have been.
    pub fn explains(&self, line: &QuotedLine, now: &[&Words]) -> bool {
        let is_known = |part: &str| {
            now.iter().any(|text| text.holds_part(line, part))
                || self.0.iter().any(|before| before.contains(part))
        };
        let words = line.words.as_str();
        if is_known(words) {
            return true;
        }
        let spaces = words.match_indices(' ').map(|(at, _)| at);
        let mut inner_spaces = spaces.filter(|at| *at > 0 && at + 1 < words.len());
        inner_spaces.any(|at| {
            let start = &words[..=at];
            let end = &words[at..];
            self.0.iter().any(|before| {
                (before.ends_with(start) && is_known(end))
                    || (before.starts_with(end) && is_known(start))
            })
        })
    }
}
