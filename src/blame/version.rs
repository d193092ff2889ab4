//! A prompt as one commit has it, and what a later rule was in it.

use std::cell::OnceCell;
use std::rc::Rc;

use hcl_base::tree::digest;
use hcl_prompt::{Lines, rules};
use rustc_hash::FxHashMap;

use crate::coverage::rewording::Vocabulary;
use crate::coverage::words::{DISTINCTIVE, contains, flatten};

/// One sentence.
pub struct RuleText {
    pub text: String,
    pub words: String,
    digest: u64,
    vocabulary: OnceCell<Vocabulary>,
}

#[derive(Default)]
pub struct PromptVersion {
    pub rules: Vec<Rc<RuleText>>,
    /// By a rule's digest, the first place that it has and how many it has.
    places: FxHashMap<u64, (usize, usize)>,
    all: OnceCell<String>,
}

/// Above and below a rule, how far off the nearest one is that another version has too, and its
/// digest. The text's edge has none.
type Slot = [(isize, Option<u64>); 2];

/// The rules of one version that another lacks, or has less often.
pub struct OnlyHere<'a> {
    version: &'a PromptVersion,
    other: &'a PromptVersion,
    /// Each with its place.
    rules: Vec<(usize, &'a Rc<RuleText>)>,
}

impl RuleText {
    pub fn new(text: String) -> Rc<Self> {
        let words = flatten(&text);
        let digest = digest(words.as_bytes());
        Rc::new(Self {
            text,
            words,
            digest,
            vocabulary: OnceCell::new(),
        })
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| Vocabulary::of(&self.words))
    }

    pub fn all(lines: &Lines) -> Vec<Rc<Self>> {
        let sentences = rules::sentences(lines).into_iter();
        sentences.map(|rule| Self::new(rule.text)).collect()
    }

    /// The one of some rules that has most nearly its words, if one comes near.
    pub fn nearly<'a>(&self, rules: impl Iterator<Item = &'a Rc<Self>>) -> Option<&'a Rc<Self>> {
        let words = self.vocabulary();
        closest(
            rules.filter(|rule| rule.vocabulary().is_nearly(words)),
            words,
        )
    }

    /// Whether it is too long to stand in another file by chance.
    pub fn is_distinctive(&self) -> bool {
        self.words.len() >= DISTINCTIVE
    }
}

impl PromptVersion {
    pub fn new(lines: &Lines) -> Self {
        Self::from_rules(RuleText::all(lines))
    }

    pub fn from_rules(rules: Vec<Rc<RuleText>>) -> Self {
        let mut places = FxHashMap::default();
        places.reserve(rules.len());
        for (place, rule) in rules.iter().enumerate() {
            places.entry(rule.digest).or_insert((place, 0)).1 += 1;
        }
        Self {
            places,
            all: OnceCell::new(),
            rules,
        }
    }

    pub fn has(&self, rule: &RuleText) -> bool {
        self.places.contains_key(&rule.digest)
    }

    /// A rule as it is wrapped here.
    pub fn spelling(&self, rule: &RuleText) -> Option<&Rc<RuleText>> {
        Some(&self.rules[self.places.get(&rule.digest)?.0])
    }

    fn count(&self, rule: &RuleText) -> usize {
        self.places.get(&rule.digest).map_or(0, |(_, count)| *count)
    }

    /// The words of all the rules in a row.
    fn all(&self) -> &str {
        self.all.get_or_init(|| {
            let mut all = " ".to_owned();
            all.extend(self.rules.iter().map(|rule| &rule.words[1..]));
            all
        })
    }

    /// Whether a rule's words stand here in a row.
    pub fn holds(&self, rule: &RuleText) -> bool {
        self.has(rule) || contains(self.all(), &rule.words)
    }

    /// Whether words that stand here became a rule of `later` only through new line breaks, and
    /// not because the rest of their sentence was dropped.
    pub fn was_regrouped(&self, rule: &RuleText, later: &Self) -> bool {
        let is_kept = |rest: &str| rest.is_empty() || contains(later.all(), &flatten(rest));
        let was_split = |own: &Rc<RuleText>| {
            let (before, after) = own.words.split_once(&rule.words)?;
            Some(!later.has(own) && is_kept(before) && is_kept(after))
        };
        let splits: Vec<_> = self.rules.iter().filter_map(was_split).collect();
        !later.has(rule) || splits.is_empty() || splits.contains(&true)
    }

    /// The rules that another version lacks.
    pub fn without(&self, other: &Self) -> Vec<Rc<RuleText>> {
        let rules = self.rules.iter().filter(|rule| !other.has(rule));
        rules.cloned().collect()
    }

    pub fn only_here<'a>(&'a self, other: &'a Self) -> OnlyHere<'a> {
        let rules = self.rules.iter().enumerate();
        let rules = rules.filter(|(_, rule)| other.count(rule) < self.count(rule));
        OnlyHere {
            version: self,
            other,
            rules: rules.collect(),
        }
    }

    /// `None` amid so many changed rules that a place says nothing.
    fn slot(&self, place: usize, other: &Self) -> Option<Slot> {
        let kept = |step: isize| {
            let rule = self.rules.get(place.wrapping_add_signed(step));
            let is_kept = rule.is_none_or(|rule| other.has(rule));
            is_kept.then(|| (step, rule.map(|rule| rule.digest)))
        };
        let [above, below] = [[-1, -2, -3], [1, 2, 3]].map(|side| side.into_iter().find_map(kept));
        Some([above?, below?])
    }
}

impl OnlyHere<'_> {
    /// The one that is most like a rule of the other version, if it is a rewording of it.
    pub fn wording_of(&self, rule: &str) -> Option<&Rc<RuleText>> {
        let words = flatten(rule);
        let place = self.other.places.get(&digest(words.as_bytes()));
        let slot = place.and_then(|(place, _)| self.other.slot(*place, self.version));
        let words = Vocabulary::of(&words);
        let alike = self.rules.iter().filter(|(place, own)| {
            let is_in_its_place = slot.is_some() && slot == self.version.slot(*place, self.other);
            own.vocabulary().is_rewording(&words, is_in_its_place)
        });
        closest(alike.map(|(_, own)| *own), &words)
    }

    /// The one that a much later rule brings back in nearly its words. What took its place in the
    /// other version must be less like it, or the later rule only resembles one that stayed.
    pub fn restored_as(&self, rule: &RuleText) -> Option<&Rc<RuleText>> {
        let old = rule.nearly(self.rules.iter().map(|(_, own)| *own))?;
        let likeness = |rule: &RuleText| old.vocabulary().likeness(rule.vocabulary());
        let is_closer = |stayed: &Rc<RuleText>| likeness(stayed) >= likeness(rule);
        (!self.other.rules.iter().any(is_closer)).then_some(old)
    }
}

fn closest<'a>(
    rules: impl Iterator<Item = &'a Rc<RuleText>>,
    words: &Vocabulary,
) -> Option<&'a Rc<RuleText>> {
    let weighed = rules.map(|rule| (rule.vocabulary().likeness(words), rule));
    let (_, rule) = weighed.max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(rule)
}
