//! Which entries wrote a rule, for all the rules of a prompt at once.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::words::{QuotedLine, Words};
use crate::entry::Entry;

/// A shorter line could turn up inside another rule by chance.
const DISTINCTIVE: usize = 24;

pub struct Authors<'a> {
    entries: &'a [Entry],
    /// Each line that an entry added, as its words and the entry's position, by its first word.
    lines: HashMap<String, Vec<(String, usize)>>,
}

impl<'a> Authors<'a> {
    /// `entries` are oldest first.
    pub fn new(entries: &'a [Entry]) -> Self {
        let mut lines: HashMap<_, Vec<_>> = HashMap::new();
        for (position, entry) in entries.iter().enumerate() {
            let before: Vec<_> = entry
                .snippets()
                .iter()
                .map(|snippet| snippet.before.as_str())
                .collect();
            let before = Words::of(&before.join("\n"));
            let after = entry
                .snippets()
                .iter()
                .flat_map(|snippet| QuotedLine::all(&snippet.after));
            for line in after.filter(|line| !before.holds(line)) {
                let first = line.words.iter().next().unwrap_or_default().to_owned();
                lines
                    .entry(first)
                    .or_default()
                    .push((line.words.as_str().to_owned(), position));
            }
        }
        Self { entries, lines }
    }

    /// The entries that added a line of a text, however it is wrapped now. Newest first.
    pub fn of(&self, text: &str) -> Vec<&'a Entry> {
        let words = Words::of(text);
        let own: HashSet<_> = text
            .lines()
            .map(|line| Words::of(line).as_str().to_owned())
            .collect();
        let flat = words.as_str();
        let mut found = BTreeSet::new();
        for (space, _) in flat.match_indices(' ') {
            let rest = &flat[space..];
            let first = rest.split_whitespace().next().unwrap_or_default();
            for (line, position) in self.lines.get(first).into_iter().flatten() {
                if rest.starts_with(line) && (line.len() >= DISTINCTIVE || own.contains(line)) {
                    found.insert(*position);
                }
            }
        }
        found
            .into_iter()
            .rev()
            .map(|position| &self.entries[position])
            .collect()
    }
}
