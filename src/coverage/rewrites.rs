//! Which entry replaced the text that another one wrote.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use hcl_base::error::Result;
use hcl_base::tree::Tree;

use super::finder::LineFinder;
use super::logs_a_change;
use super::replaced::explains;
use super::rewording::{closest, extends};
use super::words::{QuotedLine, Words, flatten};
use crate::changelog::{Layout, Log, read_entries};
use crate::entry::snippet::Snippet;
use crate::entry::{Component, Entry, EntryId, Head};

/// A line with fewer words counts as replaced only where it was a whole line.
const FEWEST_WORDS: usize = 3;

/// The entries that quote a prompt, in their latest wordings and in the order of their first ones.
pub struct Rewrites {
    pub entries: Vec<Entry>,
    befores: Vec<Before>,
    /// For the words of a line that an entry wrote, the positions in `befores` that hold it.
    holders: OnceCell<HashMap<String, Vec<usize>>>,
    /// For each entry, the position of the first in its unbroken run of one day's entries.
    day_starts: Vec<usize>,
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
        let entries = read_entries(tree, layout, log, &ids)?;
        let mut day_starts = Vec::new();
        for day in entries.chunk_by(|a, b| a.head.date == b.head.date) {
            let start = day_starts.len();
            day_starts.resize(start + day.len(), start);
        }
        let mut befores = Vec::new();
        for (position, entry) in entries.iter().enumerate() {
            let replacing = entry.snippets().iter();
            for snippet in replacing.filter(|snippet| !snippet.before.is_empty()) {
                befores.push(Before {
                    entry: position,
                    file: snippet.place.file.clone(),
                    words: Words::of(&snippet.before),
                });
            }
        }
        Ok(Self {
            entries,
            befores,
            holders: OnceCell::new(),
            day_starts,
        })
    }

    /// The texts that hold an entry's line, and that the entries from this position on replaced.
    fn holding(&self, line: &QuotedLine, from: usize) -> impl Iterator<Item = &Before> {
        let holders = self.holders.get_or_init(|| self.find_holders());
        let positions = holders.get(line.words.as_str());
        let positions = positions.map_or(&[][..], Vec::as_slice);
        let first = positions.partition_point(|at| self.befores[*at].entry < from);
        positions[first..].iter().map(|at| &self.befores[*at])
    }

    fn find_holders(&self) -> HashMap<String, Vec<usize>> {
        let mut holders: HashMap<_, Vec<_>> = HashMap::new();
        if self.befores.is_empty() {
            return holders;
        }
        let snippets = self.entries.iter().flat_map(Entry::snippets);
        let lines = snippets.flat_map(|snippet| snippet.after.lines());
        let mut lines: HashSet<_> = lines.map(flatten).collect();
        lines.retain(|line| !line.trim().is_empty());
        let finder = LineFinder::new(lines.into_iter().map(|line| {
            let is_short = line.split_whitespace().nth(FEWEST_WORDS - 1).is_none();
            (line, is_short)
        }));
        for (position, before) in self.befores.iter().enumerate() {
            for (line, is_short) in finder.find_in(before.words.as_str()) {
                if !is_short || before.words.has_line(line) {
                    holders.entry(line.clone()).or_default().push(position);
                }
            }
        }
        holders
    }

    /// The first entry after the one at `position` that took a line out of a file.
    fn remover(&self, position: usize, file: &str, line: &QuotedLine) -> Option<usize> {
        let mut befores = self.holding(line, position + 1);
        let removes = |before: &&Before| {
            before.file == file && !keeps(self.entries[before.entry].snippets(), line)
        };
        befores.find(removes).map(|before| before.entry)
    }

    /// The entry that ended a line of the one at `position`. One that only extends it hands it on.
    fn ender(&self, position: usize, file: &str, line: &QuotedLine) -> Option<usize> {
        let mut ender = self.remover(position, file, line)?;
        let mut line = line.words.as_str().to_owned();
        while let Some(longer) = extension(self.entries[ender].snippets(), &line) {
            ender = self.remover(ender, file, &longer)?;
            line = longer.words.as_str().to_owned();
        }
        Some(ender)
    }

    /// Each entry all of whose text later entries have replaced, with the one that replaced the
    /// last of it.
    pub fn ended(&self) -> HashMap<EntryId, EntryId> {
        let mut ended = HashMap::new();
        for (position, entry) in self.entries.iter().enumerate() {
            let lines = written(entry.snippets());
            let removers = lines.map(|(file, line)| self.ender(position, file, &line));
            let removers: Option<Vec<_>> = removers.collect();
            if let Some(last) = removers.into_iter().flatten().max() {
                ended.insert(entry.head.id.clone(), self.entries[last].head.id.clone());
            }
        }
        ended
    }

    /// The entries, newest first, that wrote a line which these snippets take out.
    pub fn rewritten_by(&self, snippets: &[Snippet]) -> Vec<&Head> {
        let before = words_before(snippets);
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

    /// The lines of a snippet of the entry at `position` that are not in `now`, and that no other
    /// entry replaced.
    pub fn missing(&self, position: usize, snippet: &Snippet, now: &[&Words]) -> Vec<String> {
        // Within a day, numbers say little of the order: a merge may have given an earlier entry a
        // higher one.
        let from = self.day_starts[position];
        let is_other = |before: &Before| before.entry != position;
        let mut missing = QuotedLine::all(&snippet.after);
        missing.retain(|line| {
            let is_unchanged = now.iter().any(|now| now.has_line(line.words.as_str()));
            !is_unchanged && !self.holding(line, from).any(is_other)
        });
        if missing.is_empty() {
            return Vec::new();
        }
        // Only these few are worth a search of the texts.
        let counts = |before: &&Before| {
            before.entry >= from && is_other(before) && before.file == snippet.place.file
        };
        let replaced = self.befores.iter().filter(counts);
        let replaced: Vec<_> = replaced.map(|before| before.words.as_str()).collect();
        missing.retain(|line| !explains(line, now, &replaced));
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

/// Where some snippets only add to a line's words: the line of theirs that carries it on.
fn extension<'a>(snippets: &'a [Snippet], words: &str) -> Option<QuotedLine<'a>> {
    let mut afters = snippets.iter().map(|snippet| &snippet.after);
    let after = afters.find(|after| extends(&flatten(after), words))?;
    let lines = QuotedLine::all(after).into_iter();
    closest(words, lines.map(|line| (line.text, line)))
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

/// All that some snippets replaced, as one text.
pub(super) fn words_before(snippets: &[Snippet]) -> Words {
    let befores: Vec<_> = snippets.iter().map(|edit| edit.before.as_str()).collect();
    Words::of(&befores.join("\n"))
}

/// The lines that some snippets bring, each with its file. One that they only move or wrap anew is
/// not theirs.
pub(super) fn written(snippets: &[Snippet]) -> impl Iterator<Item = (&str, QuotedLine<'_>)> {
    let before = words_before(snippets);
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
