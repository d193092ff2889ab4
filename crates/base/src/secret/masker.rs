//! Masks the texts of one trace, so that a person has the same mark in all of them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::personal::{self, PersonalData};
use super::{MaskCounts, Strength, mask_with_known, replace};
use crate::text::regex;

#[derive(Default)]
pub struct Masker {
    pub tally: MaskCounts,
    ids: HashSet<String>,
    numbers: HashMap<(PersonalData, String), usize>,
    /// The highest number in use, by the label of its mark.
    highest: HashMap<String, usize>,
}

impl Masker {
    /// Keeps an id from being taken for a token because of its look.
    pub fn spare(&mut self, id: &str) {
        self.ids.insert(id.to_owned());
    }

    pub fn mask(&mut self, text: &mut String) {
        self.reserve_marks(text);
        self.mask_credentials(text);
        // A mark shortens the text, which can bring a value near enough to its name.
        if self.mask_personal_data(text) {
            self.mask_credentials(text);
        }
    }

    fn mask_credentials(&mut self, text: &mut String) {
        if let (Cow::Owned(masked), count) = mask_with_known(text, Strength::Eager, &self.ids) {
            self.tally.credentials += count;
            *text = masked;
        }
    }

    /// Says whether there was any.
    fn mask_personal_data(&mut self, text: &mut String) -> bool {
        let found = personal::find(text);
        if found.is_empty() {
            return false;
        }
        let marks = found.into_iter().map(|(span, kind)| {
            let mark = self.mark(kind, &text[span.clone()]);
            (span, mark)
        });
        *text = replace(text, marks);
        true
    }

    fn mark(&mut self, kind: PersonalData, value: &str) -> String {
        self.tally.count(kind);
        let label = kind.label();
        let number = self.numbers.entry((kind, kind.plain(value)));
        let number = number.or_insert_with(|| {
            let highest = self.highest.entry(label.to_owned()).or_default();
            *highest += 1;
            *highest
        });
        format!("[{label}-{number}]")
    }

    /// A text that was masked before has marks, whose numbers must not go to somebody else.
    fn reserve_marks(&mut self, text: &str) {
        for mark in regex!(r"\[(EMAIL|CARD|IBAN|PHONE|PERSONAL)-([0-9]{1,6})\]").captures_iter(text)
        {
            let highest = self.highest.entry(mark[1].to_owned()).or_default();
            *highest = mark[2].parse().unwrap_or(0).max(*highest);
        }
    }
}
