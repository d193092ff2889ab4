//! The `covers` key: which change to each file an entry logs.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Add, Neg, Sub};

use hcl_base::yaml::{self, Node};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// The sum of the hashes of a file's lines, or the difference of two such sums.
///
/// A difference is the hashes of the lines added, minus those removed. So it needs no diff, it is
/// the same after a rebase or a squash, and the fingerprints of several changes add up to that of
/// the whole. Lines are trimmed, and blank ones do not count. Entries store it, so the way in which
/// it is computed can never change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(u64);

const DIGITS: usize = 12;

impl Fingerprint {
    fn new(sum: u64) -> Self {
        Self(sum % (1 << (4 * DIGITS)))
    }

    fn parse(digits: &str) -> Option<Self> {
        let sum = u64::from_str_radix(digits, 16).ok()?;
        (digits.len() == DIGITS).then_some(Self(sum))
    }

    pub fn of(content: &[u8]) -> Self {
        let byte_order_mark = "\u{feff}".as_bytes();
        let content = content.strip_prefix(byte_order_mark).unwrap_or(content);
        content
            .split(|byte| matches!(byte, b'\n' | b'\r'))
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty())
            .map(|line| Self::new(xxh3_64(line)))
            .sum()
    }

    /// As a difference: no line was added or removed, though some may have moved.
    pub fn is_zero(self) -> bool {
        self.0 == 0
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:0DIGITS$x}", self.0)
    }
}

impl Add for Fingerprint {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.0.wrapping_add(other.0))
    }
}

impl Sub for Fingerprint {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.0.wrapping_sub(other.0))
    }
}

impl Neg for Fingerprint {
    type Output = Self;

    fn neg(self) -> Self {
        Self::default() - self
    }
}

impl std::iter::Sum for Fingerprint {
    fn sum<I: Iterator<Item = Self>>(fingerprints: I) -> Self {
        fingerprints.fold(Self::default(), Self::add)
    }
}

/// Where `hcl` took an entry's snippets of a file from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quoted {
    File,
    /// A configured prompt as the model gets it, which the file is a part of.
    Rendered,
}

/// A short digest, by which a line or a passage is found again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mark(u16);

impl Mark {
    pub fn of(words: &str) -> Self {
        Self(xxh3_64(words.as_bytes()) as u16)
    }
}

/// Some lines on both sides of a passage, nearest first. There are none at an end of the text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Neighbours {
    pub above: Vec<Mark>,
    pub below: Vec<Mark>,
}

/// By the mark of each passage that an entry adds to a prompt.
pub type Places = BTreeMap<Mark, Neighbours>;

/// What an entry records of one file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cover {
    pub fingerprint: Fingerprint,
    /// `None` where the entry has no snippet of the file, or only its author's own.
    pub quoted: Option<Quoted>,
    /// The change to what the file sets, whatever its layout.
    pub settings: Option<Fingerprint>,
    pub places: Places,
}

/// By stored path.
pub type Covers = BTreeMap<String, Cover>;

impl Cover {
    fn parse(written: &str) -> Option<Self> {
        let mut words = written.split(' ');
        let mut cover = Self {
            fingerprint: Fingerprint::parse(words.next()?)?,
            ..Self::default()
        };
        for word in words {
            match word.split_once(':').unwrap_or((word, "")) {
                ("quoted", "") => cover.quoted = Some(Quoted::File),
                ("rendered", "") => cover.quoted = Some(Quoted::Rendered),
                ("sets", digits) => cover.settings = Some(Fingerprint::parse(digits)?),
                ("at", marks) => cover.places.extend([parse_place(marks)?]),
                _ => return None,
            }
        }
        Some(cover)
    }

    /// The fingerprint, and where the snippets are from. The rest is for `hcl check` alone.
    pub fn summary(&self) -> String {
        let word = match self.quoted {
            None => "",
            Some(Quoted::File) => " quoted",
            Some(Quoted::Rendered) => " rendered",
        };
        format!("{}{word}", self.fingerprint)
    }
}

fn parse_place(written: &str) -> Option<(Mark, Neighbours)> {
    let mark = |digits| u16::from_str_radix(digits, 16).ok().map(Mark);
    let [above, passage, below] = written.split('-').collect::<Vec<_>>()[..] else {
        return None;
    };
    let marks = |side| {
        str::split_terminator(side, '.')
            .map(mark)
            .collect::<Option<_>>()
    };
    let neighbours = Neighbours {
        above: marks(above)?,
        below: marks(below)?,
    };
    Some((mark(passage)?, neighbours))
}

fn digits(marks: &[Mark]) -> String {
    let each: Vec<_> = marks.iter().map(|mark| format!("{:04x}", mark.0)).collect();
    each.join(".")
}

impl fmt::Display for Cover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary())?;
        if let Some(settings) = self.settings {
            write!(f, " sets:{settings}")?;
        }
        for (passage, Neighbours { above, below }) in &self.places {
            let own = digits(&[*passage]);
            write!(f, " at:{}-{own}-{}", digits(above), digits(below))?;
        }
        Ok(())
    }
}

/// `None` for a value of any other shape, which is then a key of the user's own.
pub(super) fn parse(value: &Node) -> Option<Covers> {
    let Node::Map(pairs) = value else {
        return None;
    };
    let mut covers = Covers::new();
    for (path, value) in pairs {
        let (Node::Text(written) | Node::Typed(_, written)) = value else {
            return None;
        };
        covers.insert(path.clone(), Cover::parse(written)?);
    }
    Some(covers).filter(|covers| !covers.is_empty())
}

/// Each path with its cover, as YAML.
pub(super) fn render(covers: &Covers) -> Vec<(String, String)> {
    covers
        .iter()
        .map(|(path, cover)| (yaml::scalar(path), format!("\"{cover}\"")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(before: &str, after: &str) -> Fingerprint {
        Fingerprint::of(after.as_bytes()) - Fingerprint::of(before.as_bytes())
    }

    #[test]
    fn a_change_has_one_fingerprint_wherever_it_is_made() {
        let alone = change("a\nold\n", "a\nnew\n");
        assert!(!alone.is_zero());
        assert_eq!(
            alone,
            change("x\nold\ny", "\u{feff}x\r\n\r\n  new\r\ny\r\n")
        );
        assert_eq!(alone, change("old", "between") + change("between", "new"));
        assert_ne!(alone, change("a\nold\n", "a\nnew\nnew\n"));
        assert!(change("a\nb\n", "b\na\n").is_zero());
    }

    /// Released entries hold these digits.
    #[test]
    fn the_digits_never_change() {
        let cover = Cover {
            fingerprint: change("Be brief.\n", "Never construct URLs.\n"),
            quoted: Some(Quoted::File),
            ..Cover::default()
        };
        assert_eq!(cover.to_string(), "daf7767758b2 quoted");
        assert_eq!(Cover::parse(&cover.to_string()), Some(cover));
    }
}
