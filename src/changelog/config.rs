//! `config.toml`.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::{Globs, Layout};
use crate::diagnostic::Severity;
use crate::entry::{Component, EntryId};
use crate::error::{Error, Result};
use crate::text::{self, vocabulary};
use crate::tree::{Limit, Tree};

vocabulary! { Ids, "value", { Sequential = "sequential", Unique = "unique" } }
vocabulary! { Freeze, "value", { Commit = "commit", Merge = "merge" } }
vocabulary! { Update, "value", { Always = "always", Trunk = "trunk" } }

#[derive(Debug, Clone)]
pub struct Config {
    pub id_prefix: Option<String>,
    pub ids: Ids,
    pub trunk: Option<String>,
    pub freeze: Freeze,
    pub baseline: Option<String>,
    pub prompts: Vec<String>,
    pub rows: usize,
    pub update: Update,
    /// In the file's order. `None` where the built-in globs apply.
    pub components: Option<Vec<(Component, Vec<String>)>>,
    pub neutral: Vec<String>,
    /// Each with its line. The names are checked by whoever knows the rules.
    pub rules: Vec<(String, Severity, usize)>,
}

impl Config {
    pub fn load(tree: &dyn Tree, layout: &Layout) -> Result<Self> {
        let path = layout.config();
        Self::parse(
            &tree.text(&path, Limit::ENTRY)?.unwrap_or_default(),
            path.as_str(),
        )
    }

    pub fn built_in() -> Self {
        Self::parse(include_str!("../../templates/components.toml"), "")
            .expect("the template is valid")
    }

    fn parse(text: &str, name: &str) -> Result<Self> {
        let at = |offset: usize| {
            move |error: Error| error.within(format!("{name}:{}", text::line_at(text, offset)))
        };
        let file: File = toml::from_str(text).map_err(|cause| {
            at(cause.span().map_or(0, |span| span.start))(explain(cause.message()))
        })?;
        fn word<T: FromStr<Err = Error>>(
            value: Option<Spanned<String>>,
            default: T,
        ) -> Result<T, (usize, Error)> {
            value.map_or(Ok(default), |value| {
                value
                    .get_ref()
                    .parse()
                    .map_err(|error| (value.span().start, error))
            })
        }
        let placed = |(offset, error)| at(offset)(error);
        let globs = |globs: Spanned<List>| -> Result<_> {
            Globs::validate(&globs.get_ref().0).map_err(at(globs.span().start))?;
            Ok(globs.into_inner().0)
        };
        let components = file.components.map(|components| {
            let mut components: Vec<_> = components.into_iter().collect();
            components.sort_by_key(|(_, globs)| globs.span().start);
            let named = |(name, list): (String, Spanned<List>)| {
                Ok((name.parse().map_err(at(list.span().start))?, globs(list)?))
            };
            components.into_iter().map(named).collect::<Result<_>>()
        });
        let rules = file.rules.into_iter().map(|(rule, level)| {
            let severity = match level.get_ref().to_lowercase().as_str() {
                "error" => Severity::Error,
                "warning" | "warn" => Severity::Warning,
                "off" => Severity::Off,
                other => {
                    return Err(at(level.span().start)(text::unknown(
                        "level",
                        other,
                        &["error", "warning", "off"],
                    )));
                }
            };
            Ok((rule, severity, text::line_at(text, level.span().start)))
        });
        if let Some(prefix) = &file.id_prefix {
            prefix
                .get_ref()
                .parse::<EntryId>()
                .map_err(at(prefix.span().start))?;
        }
        Ok(Self {
            id_prefix: file
                .id_prefix
                .map(|prefix| prefix.get_ref().trim().trim_end_matches('-').to_owned()),
            ids: word(file.ids, Ids::Sequential).map_err(placed)?,
            trunk: file.trunk,
            freeze: word(file.freeze, Freeze::Commit).map_err(placed)?,
            baseline: file.baseline,
            prompts: file.prompts.0,
            rows: file.index.rows.unwrap_or(200),
            update: word(file.index.update, Update::Always).map_err(placed)?,
            components: components.transpose()?,
            neutral: file
                .files
                .neutral
                .map(globs)
                .transpose()?
                .unwrap_or_default(),
            rules: rules.collect::<Result<_>>()?,
        })
    }
}

/// Gives serde's complaint a way forward.
fn explain(message: &str) -> Error {
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((typed, names)) if message.starts_with("unknown field") => {
            text::unknown("key", typed, names)
        }
        _ => Error::new(message.trim())
            .hint("the file is TOML: text goes in double quotes, and lists in brackets"),
    }
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct File {
    id_prefix: Option<Spanned<String>>,
    ids: Option<Spanned<String>>,
    trunk: Option<String>,
    freeze: Option<Spanned<String>>,
    baseline: Option<String>,
    prompts: List,
    index: IndexTable,
    components: Option<BTreeMap<String, Spanned<List>>>,
    files: FilesTable,
    rules: BTreeMap<String, Spanned<String>>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct IndexTable {
    rows: Option<usize>,
    update: Option<Spanned<String>>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct FilesTable {
    neutral: Option<Spanned<List>>,
}

/// A list of paths, or one path.
#[derive(Default)]
struct List(Vec<String>);

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match toml::Value::deserialize(deserializer)? {
            toml::Value::String(one) => Ok(Self(vec![one])),
            other => other
                .try_into()
                .map(Self)
                .map_err(|_| D::Error::custom("expected a list of paths")),
        }
    }
}
