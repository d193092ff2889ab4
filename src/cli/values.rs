//! Parsers for the values of flags, and the flags that many commands share.

use std::ffi::OsStr;
use std::str::FromStr;

use chrono::NaiveDate;
use clap::builder::{PossibleValue, TypedValueParser};

use crate::entry::is_null;
use crate::error::{Error, Result};
use crate::ops::new::Cited;
use crate::ops::trace::Source;
use crate::ops::{Workspace, World};
use crate::tree::{Limit, read_file, read_stream};

#[derive(clap::Args)]
pub struct Output {
    /// How to print the result
    #[arg(long, value_name = "FORMAT", value_parser = ["text", "json"], default_value = "text", ignore_case = true, display_order = 800)]
    format: String,
    /// Short for --format json
    #[arg(long, conflicts_with = "format", display_order = 801)]
    json: bool,
}

impl Output {
    pub fn is(&self, format: &str) -> bool {
        if self.json {
            format == "json"
        } else {
            self.format.eq_ignore_ascii_case(format)
        }
    }

    pub fn is_json(&self) -> bool {
        self.is("json")
    }
}

/// For `#[command(mut_arg("format", …))]`, where a command has more formats than text and JSON.
pub fn formats(names: &'static [&'static str]) -> impl FnOnce(clap::Arg) -> clap::Arg {
    move |format| {
        format.value_parser(clap::builder::PossibleValuesParser::new(
            names.iter().copied(),
        ))
    }
}

/// A word of a closed set: help and completions list the set, and a mistyped word gets the nearest as a hint.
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
pub fn word_or_none<T: FromStr<Err = Error>>(names: &[&'static str]) -> Word<Nullable<T>> {
    Word {
        names: [names, &["none"]].concat(),
        parse: nullable,
    }
}

#[derive(Clone)]
pub struct Nullable<T>(pub Option<T>);

pub fn nullable<T: FromStr<Err = Error>>(typed: &str) -> Result<Nullable<T>> {
    Ok(Nullable(
        (!is_null(typed)).then(|| typed.parse()).transpose()?,
    ))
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
        Some(Box::new(
            self.names.iter().map(|name| PossibleValue::new(*name)),
        ))
    }
}

pub fn date(typed: &str) -> Result<NaiveDate> {
    crate::date::parse(typed)
}

/// Paths from repeats and comma lists. A comma in braces is part of a glob, and a file may have one in its name.
pub fn paths(world: &World, values: &[String]) -> Vec<String> {
    let mut paths = Vec::new();
    for value in values {
        let (mut depth, exists) = (0, world.folder.join(value).exists());
        let parts = value.split(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            c == ',' && depth == 0 && !exists
        });
        paths.extend(
            parts
                .map(str::trim)
                .filter(|path| !path.is_empty())
                .map(str::to_owned),
        );
    }
    paths
}

/// A file that the user named, or stdin for `-`.
pub fn read(world: &World, name: &str, limit: Limit) -> Result<Vec<u8>> {
    match name {
        "-" => read_stream(std::io::stdin().lock(), "stdin", limit),
        _ => read_file(&world.folder.join(name), name, limit),
    }
}

pub fn source(world: &World, name: &str) -> Result<Source> {
    Ok(Source {
        name: name.to_owned(),
        bytes: read(world, name, Limit::EVIDENCE)?,
    })
}

/// A file to add, if `name` is one outside `traces/`.
pub fn cited(workspace: &Workspace, name: &str) -> Result<Cited> {
    let is_stored = workspace
        .locate(name)
        .is_some_and(|path| path.strip(&workspace.layout.traces()).is_some());
    let is_file = name == "-" || (!is_stored && workspace.world.folder.join(name).is_file());
    if is_file {
        source(&workspace.world, name).map(Cited::File)
    } else {
        Ok(Cited::Name(name.to_owned()))
    }
}

pub fn read_text(world: &World, name: &str, limit: Limit) -> Result<String> {
    Ok(crate::text::decode(&read(world, name, limit)?)
        .map_err(|error| error.within(name))?
        .into_owned())
}
