//! A prompt as one commit has it, and what a later rule was in it.

use std::collections::HashSet;

use crate::coverage::words::Words;
use crate::prompt::{Prompt, rules};
use crate::tree::RepoPath;

#[derive(Default)]
pub struct Version {
    pub files: Vec<RepoPath>,
    /// Each rule as its words.
    pub rules: Vec<String>,
    known: HashSet<String>,
    all: String,
}

impl Version {
    pub fn of(prompt: &Prompt) -> Self {
        let rules = rules::split(&prompt.lines).into_iter();
        let rules: Vec<_> = rules
            .map(|rule| Words::of(&rule.text).as_str().to_owned())
            .collect();
        Self {
            files: prompt.files().to_vec(),
            known: rules.iter().cloned().collect(),
            all: rules.concat().replace("  ", " "),
            rules,
        }
    }

    /// Whether a rule of `later` is here in the same words. Splitting or joining paragraphs rewrites nothing.
    pub fn has(&self, rule: &str, later: &Self) -> bool {
        let was_cut = || {
            self.rules
                .iter()
                .any(|own| own.contains(rule) && !later.all.contains(own))
        };
        self.known.contains(rule) || self.all.contains(rule) && !was_cut()
    }

    /// The rule that `later` no longer has, and that is most like one of its new ones.
    pub fn earlier_wording(&self, rule: &str, later: &Self) -> Option<&str> {
        let words = vocabulary(rule);
        let gone = self
            .rules
            .iter()
            .enumerate()
            .filter(|(_, own)| !later.known.contains(*own));
        let weighed = gone.filter_map(|(position, own)| {
            let own_words = vocabulary(own);
            let shared = own_words.intersection(&words).count() as f64;
            let likeness = 2.0 * shared / (own_words.len() + words.len()) as f64;
            let shorter = own_words.len().min(words.len()) as f64;
            let is_alike = likeness >= 0.5
                || shorter >= 4.0 && shared >= 0.8 * shorter
                || likeness >= 0.25 && self.is_in_place_of(position, rule, later);
            is_alike.then_some((likeness, own.as_str()))
        });
        weighed
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, own)| own)
    }

    /// Whether a rule of `later` has the same neighbours as the one at a position here.
    fn is_in_place_of(&self, position: usize, rule: &str, later: &Self) -> bool {
        let place = later.rules.iter().position(|own| own == rule);
        place.is_some_and(|place| later.around(place) == self.around(position))
    }

    fn around(&self, position: usize) -> [Option<&String>; 2] {
        [position.wrapping_sub(1), position + 1].map(|at| self.rules.get(at))
    }
}

fn vocabulary(text: &str) -> HashSet<String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
