//! The one measure of whether two texts are wordings of one rule.

use std::collections::HashSet;

use hcl_base::text::regex;

/// The words of a text, without their case, their order and their punctuation. A placeholder is no
/// word, since each language and template spells it in its own way.
pub struct Vocabulary {
    words: HashSet<String>,
    /// Names such as `ask_sql`, which outlast a rewording of all the words around them.
    names: HashSet<String>,
}

impl Vocabulary {
    pub fn of(text: &str) -> Self {
        let prose = regex!(r"(?-u)\{+ *[\w.]+ *\}+").replace_all(text, " ");
        let names = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let names = names.filter(|name| name.trim_matches('_').contains('_'));
        Self {
            words: words(&prose).collect(),
            names: names.map(str::to_lowercase).collect(),
        }
    }

    /// From 0 to 1.
    pub fn likeness(&self, other: &Self) -> f64 {
        2.0 * self.shared(other) / (self.words.len() + other.words.len()).max(1) as f64
    }

    /// They share half of their words, or nearly all of the shorter one's. A quarter is enough for
    /// a text that has taken the other's place, or that names the same thing. Other short texts
    /// share two words by chance, unless those are all that one of them has.
    pub fn is_rewording(&self, other: &Self, is_in_its_place: bool) -> bool {
        let shares_a_name = !self.names.is_disjoint(&other.names);
        let shorter = self.words.len().min(other.words.len()) as f64;
        let is_alike = if is_in_its_place || shares_a_name {
            self.likeness(other) >= 0.25
        } else {
            self.likeness(other) >= 0.5 && self.shared(other) >= shorter.min(3.0)
        };
        let is_part = shorter >= 4.0 && self.shared(other) >= 0.8 * shorter;
        is_alike || is_part
    }

    /// Texts of different files or times have nothing to tie them but most of their words.
    pub fn is_nearly(&self, other: &Self) -> bool {
        self.likeness(other) >= 0.7
    }

    fn shared(&self, other: &Self) -> f64 {
        self.words.intersection(&other.words).count() as f64
    }
}

/// The value of the candidate that is most like a text.
pub fn closest<'a, T>(text: &str, candidates: impl Iterator<Item = (&'a str, T)>) -> Option<T> {
    let own = Vocabulary::of(text);
    let weighed = candidates.map(|(text, value)| (own.likeness(&Vocabulary::of(text)), value));
    let (_, value) = weighed.max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(value)
}

/// Whether a longer text goes on saying what `old` said: it has its first word, and in the same
/// order nine in ten of the others.
pub fn extends(new: &str, old: &str) -> bool {
    let new: Vec<_> = words(new).collect();
    let old: Vec<_> = words(old).collect();
    let Some(start) = new.iter().position(|word| Some(word) == old.first()) else {
        return false;
    };
    let steps = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new[start..]);
    let kept = steps
        .iter()
        .filter(|step| step.tag() == similar::DiffTag::Equal);
    let kept: usize = kept.map(|step| step.old_range().len()).sum();
    new.len() > old.len() && 10 * kept >= 9 * old.len()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

#[test]
fn a_shared_name_ties_two_wordings_that_share_few_words() {
    let is_rewording = |a, b| Vocabulary::of(a).is_rewording(&Vocabulary::of(b), false);
    assert!(is_rewording(
        "You can also use show_map to let them pick a seat.",
        "If they want a picture, call show_map."
    ));
    assert!(!is_rewording(
        "You can also use the map to let them pick a seat.",
        "If they want a picture, call the map."
    ));
}
