//! Names from a closed set, and what to say when one is mistyped.

use super::shorten;
use crate::error::{Error, Result};

/// Below this likeness, from 0 to 1, a suggestion would only mislead.
const LEAST_LIKENESS: f64 = 0.75;
/// The likeness of a name to a part of it, such as `prompt` for `system-prompt`.
const LIKENESS_OF_PART: f64 = 0.85;
/// A longer list would bury the suggestion.
const MOST_LISTED: usize = 12;

/// The name that `typed` was most likely meant to be.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored = names
        .into_iter()
        .map(|name| (likeness(&typed, &name.to_lowercase()), name));
    scored
        .filter(|(score, _)| *score > LEAST_LIKENESS)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

fn likeness(typed: &str, name: &str) -> f64 {
    let score = strsim::jaro_winkler(typed, name);
    if typed.len() > 2 && name.contains(typed) {
        score.max(LIKENESS_OF_PART)
    } else {
        score
    }
}

/// The error for a name outside a closed set.
pub fn unknown(what: &str, typed: &str, names: &[&str]) -> Error {
    let choices = format!("one of: {}", names.join(", "));
    let hint = match nearest(typed, names.iter().copied()) {
        Some(name) if names.len() > MOST_LISTED => format!("did you mean `{name}`?"),
        Some(name) => format!("did you mean `{name}`? It is {choices}"),
        None => format!("use {choices}"),
    };
    Error::new(format!("unknown {what} `{}`", shorten(typed, 60))).hint(hint)
}

/// Which of `names` was typed, in any letter case, and with `_` or a space for `-`.
pub fn choose(what: &str, typed: &str, names: &[&str]) -> Result<usize> {
    let position = |word: &str| names.iter().position(|name| *name == word);
    let respelled = || position(&typed.trim().to_lowercase().replace(['_', ' '], "-"));
    let position = position(typed).or_else(respelled);
    position.ok_or_else(|| unknown(what, typed, names))
}

/// An enum whose values users type, read as [`choose`] does.
#[macro_export]
macro_rules! vocabulary {
    (
        $(#[$doc:meta])*
        $name:ident, $what:literal, { $($variant:ident = $word:literal),+ $(,)? }
    ) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name { $(#[serde(rename = $word)] $variant),+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            pub const NAMES: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(typed: &str) -> Result<Self, Self::Err> {
                Ok(Self::ALL[$crate::text::choose($what, typed, Self::NAMES)?])
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "enum": Self::NAMES})
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
