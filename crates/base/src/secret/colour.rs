//! Looks through colour codes, which `grep --color` and `jq -C` put inside a key or after its name.

use std::ops::Range;

use crate::text::regex;

/// A text without its colour codes, be they escaped or not.
pub struct Uncoloured {
    pub text: String,
    /// For each code, where it stood in `text`, and how many bytes were taken out up to its end.
    cuts: Vec<(usize, usize)>,
}

impl Uncoloured {
    /// `None` if there are no codes.
    pub fn of(coloured: &str) -> Option<Self> {
        let signs = ["\x1b[", "1b[", "1B[", "033["];
        if !signs.iter().any(|sign| coloured.contains(sign)) {
            return None;
        }
        let code = regex!(r"(?:\x1b|\\{1,4}(?:u001[bB]|x1[bB]|033))\[[0-9;:?]*[A-Za-z]");
        let mut text = String::new();
        let mut cuts = Vec::new();
        let mut done = 0;
        for code in code.find_iter(coloured) {
            text.push_str(&coloured[done..code.start()]);
            done = code.end();
            cuts.push((text.len(), done - text.len()));
        }
        text.push_str(&coloured[done..]);
        (!cuts.is_empty()).then_some(Self { text, cuts })
    }

    /// Where a part stood, with the codes inside it and without those around it.
    pub fn original(&self, span: &Range<usize>) -> Range<usize> {
        self.place_of(span.start)..self.place_of(span.end - 1) + 1
    }

    fn place_of(&self, byte: usize) -> usize {
        let earlier = self.cuts.partition_point(|(place, _)| *place <= byte);
        byte + self.cuts[..earlier].last().map_or(0, |(_, taken)| *taken)
    }
}
