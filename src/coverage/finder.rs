//! Finds which of many lines stand in a text, in one pass over it.

use std::collections::BTreeMap;

use aho_corasick::AhoCorasick;

/// The automaton knows only so many bytes of each line, since building it costs more than a search.
const OPENING_BYTES: usize = 32;

pub struct LineFinder<T> {
    openings: AhoCorasick,
    /// For each opening, the lines that have it.
    lines: Vec<Vec<(String, T)>>,
}

impl<T> LineFinder<T> {
    /// Each line comes with a value, which is given back where it is found.
    pub fn new(lines: impl IntoIterator<Item = (String, T)>) -> Self {
        let mut by_opening: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (line, value) in lines {
            let opening = line.as_bytes()[..line.len().min(OPENING_BYTES)].to_vec();
            by_opening.entry(opening).or_default().push((line, value));
        }
        Self {
            openings: AhoCorasick::new(by_opening.keys()).expect("the openings are short"),
            lines: by_opening.into_values().collect(),
        }
    }

    /// A line comes once for each place where it stands.
    pub fn find_in(&self, text: &str) -> impl Iterator<Item = &(String, T)> {
        self.openings.find_overlapping_iter(text).flat_map(|found| {
            let rest = &text.as_bytes()[found.start()..];
            let alike = self.lines[found.pattern()].iter();
            alike.filter(|(line, _)| rest.starts_with(line.as_bytes()))
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]
        #[test]
        fn it_finds_what_a_search_for_each_line_finds(
            text in "( é){0,20}( (a|b|ab|é)){0,30} ",
            lines in prop::collection::vec("( é){0,15}( (a|b|ab|é)){1,2} ", 0..20),
        ) {
            let lines: Vec<_> = lines.iter().map(String::as_str).collect();
            let expected: Vec<_> = lines.iter().map(|line| text.contains(line)).collect();
            let finder = LineFinder::new(lines.iter().map(|line| line.to_string()).zip(0..));
            let mut stand = vec![false; lines.len()];
            for (_, position) in finder.find_in(&text) {
                stand[*position] = true;
            }
            prop_assert_eq!(stand, expected);
        }
    }
}
