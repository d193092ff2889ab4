use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::text;

/// An entry's name, and its file's stem. Letter case does not tell two ids apart, and numbers sort as numbers.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EntryId(String);

impl EntryId {
    /// Whether a file in `entries/` is meant to be an entry.
    pub fn is_entry_file(name: &str) -> bool {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        extension.eq_ignore_ascii_case("md")
            && !name.starts_with('.')
            && !name.eq_ignore_ascii_case("readme.md")
    }

    pub fn of_file(name: &str) -> Option<Self> {
        name.strip_suffix(".md")?
            .parse()
            .ok()
            .filter(|id: &Self| id.0.len() + 3 == name.len())
    }

    pub fn file_name(&self) -> String {
        format!("{self}.md")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `HC` in `HC-20260314-02` and in `HC-brake-hook`.
    pub fn prefix(&self) -> Option<&str> {
        let dated = self
            .0
            .match_indices('-')
            .map(|(dash, _)| self.0.split_at(dash))
            .find(|(_, rest)| {
                rest.as_bytes()
                    .get(1..10)
                    .is_some_and(|day| day[..8].iter().all(u8::is_ascii_digit) && day[8] == b'-')
            });
        let (prefix, _) = dated.or_else(|| self.0.split_once('-'))?;
        prefix.starts_with(char::is_alphabetic).then_some(prefix)
    }

    /// `text` with each mention of an id replaced as `rename` says. A longer name that only starts with it is none.
    pub fn replace_in(text: &str, rename: impl Fn(&Self) -> Option<Self>) -> String {
        let words = text::regex!(r"[\p{L}\p{N}_]+(?:[-.][\p{L}\p{N}_]+)*");
        let replaced = words.replace_all(text, |found: &regex::Captures| {
            let (stem, extension) = found[0]
                .strip_suffix(".md")
                .map_or((&found[0], ""), |stem| (stem, ".md"));
            rename(&Self(stem.to_owned()))
                .map_or(found[0].to_owned(), |new| format!("{new}{extension}"))
        });
        replaced.into_owned()
    }
}

impl FromStr for EntryId {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let id = typed.trim();
        let allowed = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '+');
        if id.starts_with(char::is_alphanumeric) && id.chars().all(allowed) {
            return Ok(Self(id.to_owned()));
        }
        Err(Error::new(format!(
            "`{}` is not an entry's id",
            text::shorten(typed, 60)
        ))
        .hint("an id is made of letters, digits and hyphens, like ENTRY-20260314-01"))
    }
}

impl EntryId {
    /// A hash in which letter case does not count.
    pub fn hash_of(id: &str) -> u64 {
        id.bytes().fold(0, |sum, byte| {
            (sum ^ u64::from(byte.to_ascii_uppercase())).wrapping_mul(0x100_0000_01b3)
        })
    }

    /// The order of two ids.
    pub fn compare(a: &str, b: &str) -> Ordering {
        let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
        while let (Some(x), Some(y)) = (a.first(), b.first()) {
            let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let (order, taken) = match (digits(a), digits(b)) {
                (0, _) | (_, 0) => (x.to_ascii_uppercase().cmp(&y.to_ascii_uppercase()), 1),
                (m, n) => (number(&a[..m]).cmp(&number(&b[..n])).then(m.cmp(&n)), m),
            };
            if order.is_ne() {
                return order;
            }
            (a, b) = (&a[taken..], &b[taken..]);
        }
        a.len().cmp(&b.len())
    }
}

/// Orders digits by value, however many there are.
fn number(digits: &[u8]) -> (usize, &[u8]) {
    let significant = &digits[digits.iter().take_while(|digit| **digit == b'0').count()..];
    (significant.len(), significant)
}

impl Ord for EntryId {
    fn cmp(&self, other: &Self) -> Ordering {
        Self::compare(&self.0, &other.0)
    }
}

impl PartialOrd for EntryId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for EntryId {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl Eq for EntryId {}

impl Hash for EntryId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(Self::hash_of(&self.0));
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
