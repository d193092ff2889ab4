//! Tells from a file's bytes that it lacks some rules, or that a commit left them alone. Parsing each
//! file and version would take far longer than git takes to list them.

use std::cell::{LazyCell, OnceCell};
use std::rc::Rc;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashSet;

use super::version::RuleText;

/// So many bytes of a rule are looked for at a time. However the code wraps, joins or escapes the
/// rule, two lines of it very likely hold one such piece as it is.
const PIECE: usize = 16;

/// The lines in which two versions of a file differ, each with its neighbours.
pub struct Edit(String);

impl Edit {
    pub fn between(old: &str, new: &str) -> Self {
        let old: Vec<_> = old.lines().collect();
        let new: Vec<_> = new.lines().collect();
        let is_same = |(a, b): &(&&str, &&str)| a == b;
        let above = old.iter().zip(&new).take_while(is_same).count();
        let from_below = old[above..].iter().rev().zip(new[above..].iter().rev());
        let below = from_below.take_while(is_same).count();
        let [old, new] = [&old, &new].map(|lines| {
            let middle = &lines[above.saturating_sub(1)..lines.len() - below.saturating_sub(1)];
            let pairs = middle.windows(middle.len().clamp(1, 2));
            pairs.collect::<FxHashSet<_>>()
        });
        let pairs = old.symmetric_difference(&new);
        Self(pairs.map(|pair| pair.join("\n") + "\n").collect())
    }

    pub fn may_touch(&self, rule: &str) -> bool {
        pieces(rule).any(|piece| self.0.contains(piece))
    }
}

fn pieces(rule: &str) -> impl Iterator<Item = &str> {
    rule.lines().flat_map(|line| {
        let starts = (0..line.len()).step_by(PIECE);
        starts.map(|start| {
            let end = line.len().min(start + PIECE);
            &line[line.floor_char_boundary(end.saturating_sub(PIECE))..line.ceil_char_boundary(end)]
        })
    })
}

/// Finds rules by their first and last letters. However a file wraps or escapes a rule, it very
/// likely has one of the two as it is, and the other words close by.
pub struct Sieve<'a> {
    rules: Vec<&'a str>,
    /// Two for each rule.
    ends: AhoCorasick,
    pieces: OnceCell<AhoCorasick>,
}

impl<'a> Sieve<'a> {
    pub fn new(rules: &[&'a Rc<RuleText>]) -> Self {
        // Short rules stand in many files by chance.
        let are_all_short = !rules.iter().any(|rule| rule.is_distinctive());
        let rules = rules
            .iter()
            .filter(|rule| are_all_short || rule.is_distinctive());
        let rules: Vec<_> = rules.map(|rule| rule.text.as_str()).collect();
        let ends = rules.iter().flat_map(|rule| ends_of(rule));
        let ends = AhoCorasick::new(ends).expect("the ends are short");
        let pieces = OnceCell::new();
        Self {
            rules,
            ends,
            pieces,
        }
    }

    /// Whether a line that a file has lost shares a piece with a rule, as an earlier wording would.
    pub fn may_have_lost_one(&self, old: &str, new: &str) -> bool {
        let pieces = self.pieces.get_or_init(|| {
            let pieces = self.rules.iter().flat_map(|rule| pieces(rule));
            let pieces = pieces.filter(|piece| piece.len() >= PIECE);
            AhoCorasick::new(pieces).expect("the pieces are short")
        });
        let kept = LazyCell::new(|| new.lines().collect::<FxHashSet<_>>());
        old.lines()
            .any(|line| pieces.is_match(line) && !kept.contains(line))
    }

    pub fn may_hold_one(&self, content: &str) -> bool {
        const MOST_WORDS: usize = 100;
        self.ends.find_overlapping_iter(content).any(|end| {
            let rule = self.rules[end.pattern().as_usize() / 2];
            let reach = 6 * rule.len();
            let start = content.floor_char_boundary(end.start().saturating_sub(reach));
            let near = &content[start..content.floor_char_boundary(end.end() + reach)];
            let words = rule.split(|c: char| !c.is_ascii_alphabetic());
            words.take(MOST_WORDS).all(|word| near.contains(word))
        })
    }
}

fn ends_of(rule: &str) -> [&str; 2] {
    const LENGTH: usize = 20;
    let rule = rule.trim_start_matches(|c: char| !c.is_alphabetic());
    let opening = &rule[..rule.floor_char_boundary(LENGTH)];
    let closing = &rule[rule.floor_char_boundary(rule.len().saturating_sub(LENGTH))..];
    [opening, closing]
}
