//! Ranked text search. It has no syntax but double quotes, so whatever people paste is a valid
//! query.

use std::cmp::Reverse;
use std::collections::HashSet;

use hcl_base::error::Result;
use hcl_base::tree::Tree;
use hcl_base::{secret, text};
use rustc_hash::FxHashMap;
use tantivy::tokenizer::Token;

use super::index::{Index, Progress, Terms, passages};
use super::words;
use crate::cache::Cache;
use crate::changelog::{Layout, Log, Row, read_entry};
use crate::entry::Entry;

pub struct Search<'a> {
    pub tree: &'a dyn Tree,
    pub layout: &'a Layout,
    pub log: &'a Log,
    pub cache: &'a Cache,
    pub progress: Progress<'a>,
}

pub struct Matches<'a> {
    /// Best first.
    pub entries: Vec<&'a Row>,
    pub sought: Sought,
    /// How the search was widened, if it was.
    pub note: Option<String>,
}

/// What found the matches, which is not what was typed if the search was widened.
pub enum Sought {
    /// A text without words.
    Marks(String),
    Words(Vec<Held>),
}

/// The stems of a clause, and how many entries have them in a row.
pub struct Held {
    stems: Vec<String>,
    holders: usize,
}

/// Stems that must stand in a row: a quoted phrase, or the parts of `hooks.py:42`.
#[derive(PartialEq)]
struct Clause {
    stems: Vec<String>,
    quoted: bool,
}

impl Search<'_> {
    /// Looks for all the words; then with typos corrected; then for most of the words.
    pub fn run<'a>(&self, text: &str, candidates: Vec<&'a Row>) -> Result<Matches<'a>> {
        let all = clauses(text);
        if all.is_empty() {
            let mut entries = candidates;
            entries.retain(|row| self.holds_literally(row, text.trim()));
            return Ok(Matches {
                entries,
                sought: Sought::Marks(text.trim().to_owned()),
                note: None,
            });
        }
        let index = self.index(Terms::Stems)?;
        let exact = rank(&index, &candidates, &all, all.len())?;
        if !exact.entries.is_empty() {
            return Ok(exact);
        }
        let respelled = self.respell(&index, text)?;
        if respelled != text {
            let corrected = clauses(&respelled);
            let mut found = rank(&index, &candidates, &corrected, corrected.len())?;
            if !found.entries.is_empty() {
                found.note = Some(format!("nothing matches `{text}`; showing `{respelled}`"));
                return Ok(found);
            }
        }
        let loose = loosen(all);
        let mut found = rank(&index, &candidates, &loose, loose.len() / 2 + 1)?;
        found.note = (!found.entries.is_empty())
            .then(|| "no entry has all of that; showing those with most of the words".to_owned());
        Ok(found)
    }

    /// For a text without words, such as `::`, which the index cannot find.
    fn holds_literally(&self, row: &Row, text: &str) -> bool {
        let head = self.log.head(row);
        if head.title.contains(text) {
            return true;
        }
        let entry = read_entry(self.tree, self.layout, &head.id);
        entry.is_ok_and(|entry| passages(&entry).any(|passage| passage.contains(text)))
    }

    fn index(&self, terms: Terms) -> Result<Index> {
        Index::open(
            terms,
            self.tree,
            self.layout,
            self.log,
            self.cache,
            self.progress,
        )
    }

    /// The text with each word that no entry has replaced by a near one.
    fn respell(&self, index: &Index, text: &str) -> Result<String> {
        let mut respelled = text.to_owned();
        let typos = typos(index, text)?;
        if typos.is_empty() {
            return Ok(respelled);
        }
        let spellings = self.index(Terms::Spellings)?;
        for typo in typos {
            if let Some(near) = spellings.respell(&typo.text)? {
                respelled.replace_range(typo.offset_from..typo.offset_to, &near);
            }
        }
        Ok(respelled)
    }
}

fn clauses(text: &str) -> Vec<Clause> {
    let parts: Vec<_> = text.split(['"', '“', '”']).collect();
    let mut analyzer = words::stemmed();
    let mut clauses = Vec::new();
    for (position, part) in parts.iter().enumerate() {
        // A quote without its partner is only punctuation.
        let quoted = position % 2 == 1 && position + 1 < parts.len();
        let runs = if quoted {
            vec![*part]
        } else {
            part.split_whitespace().collect()
        };
        for run in runs {
            let stems: Vec<_> = words::split(&mut analyzer, run)
                .into_iter()
                .map(|token| token.text)
                .collect();
            if !stems.is_empty() {
                clauses.push(Clause { stems, quoted });
            }
        }
    }
    clauses
}

/// Takes compounds apart into their words, and runs of CJK into pairs of characters. An id stays
/// whole: its parts would find every entry of that day.
fn loosen(clauses: Vec<Clause>) -> Vec<Clause> {
    let mut loose = Vec::new();
    for Clause { stems, quoted } in clauses {
        let is_id = stems
            .iter()
            .any(|stem| stem.len() == 8 && stem.bytes().all(|byte| byte.is_ascii_digit()));
        let is_unspaced = stems
            .iter()
            .all(|stem| stem.starts_with(words::stands_alone));
        let size = if quoted || is_id {
            stems.len()
        } else if is_unspaced {
            stems.len().min(2)
        } else {
            1
        };
        for window in stems.windows(size) {
            let part = Clause {
                stems: window.to_vec(),
                quoted,
            };
            if !loose.contains(&part) {
                loose.push(part);
            }
        }
    }
    loose
}

/// The candidates that meet every quoted clause and `needed` clauses in all. Equal scores keep
/// their order.
fn rank<'a>(
    index: &Index,
    candidates: &[&'a Row],
    clauses: &[Clause],
    needed: usize,
) -> Result<Matches<'a>> {
    #[derive(Default)]
    struct Tally {
        score: f32,
        met: usize,
        quoted: usize,
        last_clause: usize,
    }
    let mut tallies: FxHashMap<u64, Tally> = FxHashMap::default();
    let mut sought = Vec::new();
    for (number, clause) in (1..).zip(clauses) {
        let mut holders = 0;
        index.find(&clause.stems, |key, score| {
            let tally = tallies.entry(key).or_default();
            tally.score += score;
            // A clause that is found in both the title and the body is met once.
            if tally.last_clause != number {
                tally.last_clause = number;
                tally.met += 1;
                tally.quoted += usize::from(clause.quoted);
                holders += 1;
            }
        })?;
        let stems = clause.stems.clone();
        sought.push(Held { stems, holders });
    }
    let quoted = clauses.iter().filter(|clause| clause.quoted).count();
    tallies.retain(|_, tally| tally.met >= needed && tally.quoted == quoted);
    let mut ranked: Vec<_> = candidates
        .iter()
        .filter_map(|row| Some((tallies.get(&row.digest)?.score, *row)))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(Matches {
        entries: ranked.into_iter().map(|(_, row)| row).collect(),
        sought: Sought::Words(sought),
        note: None,
    })
}

/// The last few words that no entry has, last first. Short words and numbers have too many
/// neighbours to be corrected.
fn typos(index: &Index, text: &str) -> Result<Vec<Token>> {
    const MOST_TYPOS: usize = 3;
    let written = words::split(&mut words::as_written(), text);
    let stems = words::split(&mut words::stemmed(), text);
    let mut typos = Vec::new();
    for (word, stem) in written.into_iter().zip(stems).rev() {
        if word.text.chars().count() < 4 || !word.text.chars().all(char::is_alphabetic) {
            continue;
        }
        let mut is_known = false;
        index.find(&[stem.text], |_, _| is_known = true)?;
        if !is_known {
            typos.push(word);
        }
    }
    typos.truncate(MOST_TYPOS);
    Ok(typos)
}

const EXCERPT_LENGTH: usize = 140;
/// The most bytes that an excerpt shows before its match.
const EXCERPT_LEAD: usize = 30;

/// A passage from a little before `start`, beginning with a whole word where it can.
fn excerpt_at(passage: &str, start: usize) -> String {
    let lead = passage.floor_char_boundary(start.saturating_sub(EXCERPT_LEAD));
    if lead == 0 {
        return text::shorten(passage, EXCERPT_LENGTH);
    }
    let space = passage[lead..start].find(' ');
    let from = space.map_or(lead, |space| lead + space + 1);
    format!("…{}", text::shorten(&passage[from..], EXCERPT_LENGTH))
}

/// The place in an entry's text that matches best.
pub fn excerpt(entry: &Entry, sought: &Sought) -> String {
    let shown = passages(entry).map(|passage| text::one_line(&secret::shown(&passage)));
    let shown: Vec<_> = shown.collect();
    let place = match sought {
        Sought::Marks(marks) => shown
            .iter()
            .find_map(|passage| Some((passage, passage.find(marks)?))),
        Sought::Words(clauses) => best_place(&shown, clauses),
    };
    let place = place.or(shown.first().map(|passage| (passage, 0)));
    place.map_or(String::new(), |(passage, start)| excerpt_at(passage, start))
}

/// Where the rarest clause stands, with as many of the others after it as can be.
fn best_place<'a>(passages: &'a [String], clauses: &[Held]) -> Option<(&'a String, usize)> {
    const MOST_PLACES: usize = 200;
    let mut analyzer = words::stemmed();
    let mut places = Vec::new();
    for passage in passages {
        let tokens = words::split(&mut analyzer, passage);
        let mut hits = Vec::new();
        for clause in clauses {
            let starts = clause.starts_in(&tokens).take(MOST_PLACES);
            hits.extend(starts.map(|start| (clause, start)));
        }
        for &(clause, start) in &hits {
            let shown = start..start + EXCERPT_LENGTH - EXCERPT_LEAD;
            let near = hits.iter().filter(|(_, other)| shown.contains(other));
            let near: HashSet<_> = near.flat_map(|(other, _)| &other.stems).collect();
            places.push(((clause.holders, Reverse(near.len())), (passage, start)));
        }
    }
    let best = places.into_iter().min_by_key(|(rank, _)| *rank);
    best.map(|(_, place)| place)
}

impl Held {
    fn starts_in(&self, tokens: &[Token]) -> impl Iterator<Item = usize> {
        let runs = tokens.windows(self.stems.len());
        let own = runs.filter(|run| run.iter().map(|token| &token.text).eq(&self.stems));
        own.map(|run| run[0].offset_from)
    }
}
