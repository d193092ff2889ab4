//! Which entries wrote a rule, for all the rules of a prompt at once.

use std::collections::{BTreeSet, HashSet};

use hcl_base::error::Result;
use hcl_base::secret::{self, Strength};
use hcl_base::tree::Tree;
use hcl_base::{markdown, text};
use hcl_prompt::{Lines, rules};

use super::contribution::logs_a_change;
use super::finder::LineFinder;
use super::rewording::{Vocabulary, closest};
use super::rewrites::{words_before, written};
use super::words::{DISTINCTIVE, QuotedLine, flatten};
use crate::changelog::{Layout, Log, read_entries};
use crate::entry::Entry;
use crate::entry::snippet::GAP;

pub struct Authors<'a> {
    pub entries: &'a [Entry],
    /// Each line and each sentence that an entry added, as its words and the entry's position.
    pieces: LineFinder<usize>,
}

/// The entries that can have written a rule, oldest first. A correction stands for the entry that
/// it corrects.
pub fn changes(tree: &dyn Tree, layout: &Layout, log: &Log) -> Result<Vec<Entry>> {
    let heads = log
        .entries()
        .filter(|head| logs_a_change(head.kind, head.status) && !log.is_corrected(head));
    let ids: Vec<_> = heads.map(|head| &head.id).collect();
    read_entries(tree, layout, log, &ids)
}

impl<'a> Authors<'a> {
    /// `entries` are oldest first.
    pub fn new(entries: &'a [Entry]) -> Self {
        let mut pieces = Vec::new();
        for (position, entry) in entries.iter().enumerate() {
            pieces.extend(added_by(entry).into_iter().map(|words| (words, position)));
        }
        let pieces = LineFinder::new(pieces);
        Self { entries, pieces }
    }

    /// The entries that added a line or a sentence of a text, however it is wrapped now. Newest
    /// first.
    pub fn of(&self, text: &str) -> Vec<&'a Entry> {
        let text = secret::mask(text, Strength::Sure);
        let mut own: HashSet<_> = text.lines().map(flatten).collect();
        own.extend(sentences(&text).iter().map(|sentence| flatten(sentence)));
        let flat = flatten(&text);
        let mut found = BTreeSet::new();
        for (piece, position) in self.pieces.find_in(&flat) {
            if piece.len() >= DISTINCTIVE || own.contains(piece) {
                found.insert(*position);
            }
        }
        found
            .into_iter()
            .rev()
            .map(|position| &self.entries[position])
            .collect()
    }

    /// The sentence that the newest entry of a rule quotes as the one that it replaced.
    pub fn replaced_by(&self, rule: &str) -> Option<String> {
        let words = flatten(rule);
        let mut snippets = self.of(rule).first()?.snippets().iter();
        let snippet = snippets.find(|snippet| flatten(&snippet.after).contains(&words))?;
        let gone = only_in(&snippet.before, &snippet.after);
        let is_one_for_one = gone.len() == 1 && only_in(&snippet.after, &snippet.before).len() == 1;
        let old = closest(rule, gone.iter().map(|old| (old.as_str(), old)))?;
        let is_alike = Vocabulary::of(rule).is_rewording(&Vocabulary::of(old), false);
        (is_one_for_one || is_alike).then(|| old.clone())
    }
}

/// The words of each line and each sentence that an entry brought.
fn added_by(entry: &Entry) -> HashSet<String> {
    let lines = written(entry.snippets()).map(|(_, line)| line);
    let lines = lines.filter(|line| markdown::fence(line.text).is_none());
    let mut pieces: HashSet<_> = lines.map(|line| line.words.as_str().to_owned()).collect();
    let before = words_before(entry.snippets());
    for snippet in entry.snippets() {
        for sentence in sentences(&snippet.after) {
            let sentence = text::one_line(&sentence);
            let new = QuotedLine::all(&sentence)
                .pop()
                .filter(|line| !before.holds(line));
            pieces.extend(new.map(|line| line.words.as_str().to_owned()));
        }
    }
    pieces
}

/// The sentences of a quote.
pub fn sentences(quote: &str) -> Vec<String> {
    let lines = Lines::of(&quote.replace(GAP, ""), "", 1);
    let sentences = rules::sentences(&lines).into_iter();
    sentences.map(|sentence| sentence.text).collect()
}

/// The sentences of one quote that another lacks.
fn only_in(quote: &str, other: &str) -> Vec<String> {
    let others: HashSet<_> = sentences(other).iter().map(|text| flatten(text)).collect();
    let mut own = sentences(quote);
    own.retain(|sentence| !others.contains(&flatten(sentence)));
    own
}
