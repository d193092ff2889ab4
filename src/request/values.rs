//! The values of requests, read alike from flags (by clap) and from MCP arguments (by serde).

use std::borrow::Cow;
use std::ffi::OsStr;
use std::str::FromStr;

use chrono::NaiveDate;
use clap::builder::{PossibleValue, TypedValueParser};
use hcl_base::error::{Error, Result};
use hcl_evidence::trace::Turns;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::entry::{Component, Phenotype, is_null};
use crate::workspace::{Workspace, World};

/// A word of a closed set: help and completions list the set, and a mistyped word gets the nearest
/// as a hint.
#[derive(Clone)]
pub struct Word<T> {
    names: Vec<&'static str>,
    parse: fn(&str) -> Result<T>,
}

pub fn word<T: FromStr<Err = Error>>(names: &[&'static str]) -> Word<T> {
    Word {
        names: names.to_vec(),
        parse: str::parse,
    }
}

/// As [`word`], or `none`.
pub fn word_or_none<T: Optional>(names: &[&'static str]) -> Word<Nullable<T>> {
    word(&[names, &[NONE]].concat())
}

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Word<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        self.parse.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let values = self.names.iter().map(|name| PossibleValue::new(*name));
        Some(Box::new(values))
    }
}

/// How help and schemas spell "no value".
pub const NONE: &str = "none";

/// A value, or the statement that there is none, which is more than leaving it out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Nullable<T>(pub Option<T>);

/// Stands in a printed command for words that only the author has. Left as it is, it gives nothing.
pub const BLANK: &str = "...";

/// A value of which a request may say that there is none.
pub trait Optional: FromStr<Err = Error> {
    fn means_none(typed: &str) -> bool {
        is_null(typed)
    }
}

impl Optional for Component {
    fn means_none(typed: &str) -> bool {
        is_null(typed) || typed == BLANK
    }
}

impl Optional for Turns {}

impl Optional for Phenotype {
    fn means_none(typed: &str) -> bool {
        is_null(typed) || typed.eq_ignore_ascii_case(Self::OTHER)
    }
}

/// The team's own phenotypes, for a list of choices. Such a list must not fail, so a faulty config
/// is left for the next command to report.
pub fn own_phenotypes(world: &World) -> Vec<Phenotype> {
    let own = |workspace: Workspace| Ok(workspace.config()?.own_phenotypes.clone());
    Workspace::nearest(world).and_then(own).unwrap_or_default()
}

impl<T: Optional> FromStr for Nullable<T> {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        if T::means_none(typed) {
            return Ok(Self(None));
        }
        Ok(Self(Some(typed.parse()?)))
    }
}

impl<'de, T: Optional> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(D::Error::custom)
    }
}

impl<T: JsonSchema> JsonSchema for Nullable<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}OrNone", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = T::json_schema(generator);
        if let Some(Value::Array(words)) = schema.get_mut("enum") {
            words.push(NONE.into());
        }
        schema
    }
}

/// For `deserialize_with`: a text that is parsed as its flag is, where `none` leaves it out.
pub fn parsed<'de, D, T>(from: D) -> Result<Option<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Optional,
{
    Ok(Nullable::deserialize(from)?.0)
}

/// For `deserialize_with`: a list whose items may be comma lists, as with `value_delimiter`.
pub fn comma_lists<'de, D, T>(from: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err: std::fmt::Display>,
{
    let lists = Vec::<String>::deserialize(from)?;
    let items = lists.iter().flat_map(|list| list.split(','));
    items
        .map(|item| item.parse().map_err(D::Error::custom))
        .collect()
}

/// For `deserialize_with`: a day in any spelling that [`hcl_base::date::parse`] reads.
pub fn day<'de, D: Deserializer<'de>>(from: D) -> Result<Option<NaiveDate>, D::Error> {
    let typed = String::deserialize(from)?;
    let day = hcl_base::date::parse(&typed).map_err(D::Error::custom)?;
    Ok(Some(day))
}

/// Paths from repeats and comma lists.
pub fn paths(world: &World, values: &[String]) -> Vec<String> {
    let mut paths = Vec::new();
    for value in values {
        // A file may have a comma in its name.
        let parts = if world.folder.join(value).exists() {
            vec![value.as_str()]
        } else {
            split_outside_braces(value)
        };
        let parts = parts.into_iter().map(str::trim);
        paths.extend(parts.filter(|path| !path.is_empty()).map(str::to_owned));
    }
    paths
}

/// A comma in braces is part of a glob.
fn split_outside_braces(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c| {
        match c {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0
    };
    list.split(is_separator).collect()
}
