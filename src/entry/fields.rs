//! An entry's frontmatter.

use std::collections::HashSet;
use std::ops::Range;
use std::str::FromStr;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Component, EntryId, Kind, Phenotype, Problem, Status, is_null, key_line};
use crate::error::{Error, Result};
use crate::method::Layer;
use crate::yaml::{self, Node};
use crate::{date, text};

/// Every field is optional here, because drafts have them too. [`super::Head`] holds the ones an entry must have.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Fields {
    pub id: Option<EntryId>,
    pub date: Option<NaiveDate>,
    pub status: Option<Status>,
    /// The id in a hand-written `status: superseded-by-<ID>`.
    pub status_pointer: Option<EntryId>,
    pub kind: Option<Kind>,
    pub component: Option<Component>,
    pub phenotype: Option<Phenotype>,
    pub layer: Option<Layer>,
    pub supersedes: Vec<EntryId>,
    pub superseded_by: Option<EntryId>,
    pub trace_refs: Vec<String>,
    pub files_changed: Vec<String>,
    /// Paths, each with its reason.
    pub related_files: Vec<(String, String)>,
    pub commit: Option<String>,
    /// The commits of a change that took several.
    pub commits: Vec<String>,
    pub corrects: Option<EntryId>,
    pub verifies: Option<EntryId>,
    pub imported_from: Option<String>,
    /// Keys that `hcl` does not know, each with its value as JSON.
    pub unknown: Vec<(String, String)>,
}

impl Fields {
    pub(super) fn parse(text: &str, yaml: Range<usize>) -> Result<Self, Problem> {
        // Blank lines in front make the parser's line numbers the file's.
        let padded = "\n".repeat(text::line_at(text, yaml.start) - 1) + &text[yaml];
        let hint = "write one `key: value` a line, and put quotes around a value that holds `: `, `#` or brackets";
        let pairs = match Node::parse(&padded) {
            Ok(Node::Map(pairs)) => pairs,
            Ok(Node::Null) => Vec::new(),
            Ok(_) => {
                return Err(Problem::new(
                    2,
                    "the frontmatter is not a list of fields",
                    hint,
                ));
            }
            Err(cause) => {
                let line = cause.location().map_or(2, |place| place.line());
                let cause = text::shorten(&cause.to_string(), 240);
                return Err(Problem::new(
                    line,
                    format!("cannot read the frontmatter: {cause}"),
                    hint,
                ));
            }
        };
        let (mut fields, mut seen) = (Self::default(), HashSet::new());
        for (key, value) in &pairs {
            let name = yaml::plain_key(key);
            let outcome = match seen.insert(name.clone()) {
                true => fields.set(&name, key, value),
                false => {
                    Err(Error::new(format!("`{key}` is given twice")).hint("keep one of them"))
                }
            };
            outcome.map_err(|error| Problem::from_error(key_line(text, &name), error))?;
        }
        Ok(fields)
    }

    fn set(&mut self, name: &str, key: &str, value: &Node) -> Result<()> {
        match name {
            "id" => self.id = parsed(key, value)?,
            "date" => self.date = one(key, value)?.map(date::parse).transpose()?,
            "status" => {
                const POINTER: &str = "superseded-by-";
                let status = one(key, value)?.unwrap_or_default();
                match status.split_at_checked(POINTER.len()) {
                    Some((start, id))
                        if start.replace([' ', '_'], "-").eq_ignore_ascii_case(POINTER) =>
                    {
                        (self.status, self.status_pointer) =
                            (Some(Status::Superseded), Some(id.parse()?));
                    }
                    _ => self.status = parsed(key, value)?,
                }
            }
            "kind" => self.kind = parsed(key, value)?,
            "component" => self.component = parsed(key, value)?,
            "phenotype" => self.phenotype = parsed(key, value)?,
            "layer" => self.layer = parsed(key, value)?,
            "supersedes" => {
                let ids = many(key, value)?.into_iter().flat_map(|ids| ids.split(','));
                self.supersedes = ids.map(str::parse).collect::<Result<_>>()?;
            }
            "superseded_by" => self.superseded_by = parsed(key, value)?,
            "trace_refs" => {
                self.trace_refs = many(key, value)?.into_iter().map(str::to_owned).collect()
            }
            "files_changed" => {
                self.files_changed = many(key, value)?.into_iter().map(path).collect()
            }
            "related_files" => self.related_files = reasons(key, value)?,
            "commit" => self.commit = one(key, value)?.map(str::to_owned),
            // Anything else under this name is a key of the user's own.
            "commits" if let Some(hashes) = hashes(key, value) => self.commits = hashes,
            "corrects" => self.corrects = parsed(key, value)?,
            "verifies" => self.verifies = parsed(key, value)?,
            "imported_from" => self.imported_from = one(key, value)?.map(str::to_owned),
            _ => self
                .unknown
                .push((key.to_owned(), yaml::json(&value.to_json()))),
        }
        Ok(())
    }

    /// The successor that the file itself names.
    pub fn pointer(&self) -> Option<&EntryId> {
        self.superseded_by.as_ref().or(self.status_pointer.as_ref())
    }

    /// `files_changed`, then `related_files`.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files_changed
            .iter()
            .chain(self.related_files.iter().map(|(path, _)| path))
            .map(String::as_str)
    }

    /// An item for [`Self::unknown`].
    pub fn unknown_text(key: &str, text: &str) -> (String, String) {
        (key.to_owned(), yaml::json(&text.into()))
    }

    /// The keys that `hcl` does not know.
    pub fn extra(&self) -> Map<String, Value> {
        self.unknown
            .iter()
            .map(|(key, json)| (key.clone(), serde_json::from_str(json).unwrap_or_default()))
            .collect()
    }

    /// The frontmatter, with its `---` lines.
    pub fn render(&self) -> String {
        fn word(value: Option<impl ToString>) -> Option<String> {
            value.map(|value| yaml::scalar(&value.to_string()))
        }
        fn list(values: &[impl ToString]) -> Option<String> {
            Some(format!(
                "[{}]",
                values
                    .iter()
                    .filter_map(|value| word(Some(value.to_string())))
                    .collect::<Vec<_>>()
                    .join(", ")
            ))
        }
        let or_null = |value: Option<String>| value.or(Some("null".to_owned()));
        let lines = [
            ("id", word(self.id.as_ref())),
            ("date", self.date.map(|date| date.to_string())),
            ("status", word(self.status)),
            ("kind", word(self.kind)),
            ("component", or_null(word(self.component.as_ref()))),
            ("phenotype", or_null(word(self.phenotype))),
            ("layer", word(self.layer)),
            ("supersedes", list(&self.supersedes)),
            ("superseded_by", or_null(word(self.superseded_by.as_ref()))),
            ("corrects", word(self.corrects.as_ref())),
            ("verifies", word(self.verifies.as_ref())),
            ("trace_refs", list(&self.trace_refs)),
            ("files_changed", list(&self.files_changed)),
            ("commit", or_null(word(self.commit.as_ref()))),
            (
                "commits",
                list(&self.commits).filter(|_| !self.commits.is_empty()),
            ),
            ("imported_from", word(self.imported_from.as_ref())),
        ];
        let mut text = String::from("---\n");
        text.extend(
            lines
                .into_iter()
                .filter_map(|(key, value)| Some(format!("{key}: {}\n", value?))),
        );
        if !self.related_files.is_empty() {
            text.push_str("related_files:\n");
            let line = |(path, why): &(String, String)| {
                format!("  {}: {}\n", yaml::scalar(path), yaml::scalar(why))
            };
            text.extend(self.related_files.iter().map(line));
        }
        text.extend(
            self.unknown
                .iter()
                .map(|(key, json)| format!("{}: {json}\n", yaml::scalar(key))),
        );
        text + "---\n"
    }
}

/// A list, where a scalar stands for a list of one.
fn many<'a>(key: &str, value: &'a Node) -> Result<Vec<&'a str>> {
    let items = if let Node::List(items) = value {
        items
    } else {
        std::slice::from_ref(value)
    };
    let texts = items.iter().filter_map(|item| match item {
        Node::Null => None,
        Node::Text(text) | Node::Typed(_, text) => (!is_null(text)).then_some(Ok(text.as_str())),
        _ => Some(Err(Error::new(format!("`{key}` must hold text"))
            .hint("put quotes around a value that holds `: `"))),
    });
    texts.collect()
}

fn hashes(key: &str, value: &Node) -> Option<Vec<String>> {
    let hashes = many(key, value)
        .ok()
        .filter(|_| matches!(value, Node::List(_)))?;
    let are_hashes = !hashes.is_empty() && hashes.iter().all(|hash| text::is_hash(hash));
    are_hashes.then(|| hashes.into_iter().map(str::to_owned).collect())
}

fn one<'a>(key: &str, value: &'a Node) -> Result<Option<&'a str>> {
    match many(key, value)?[..] {
        [] => Ok(None),
        [text] => Ok(Some(text)),
        _ => Err(Error::new(format!("`{key}` takes one value"))
            .hint("keep one; a second change needs its own entry")),
    }
}

fn parsed<T: FromStr<Err = Error>>(key: &str, value: &Node) -> Result<Option<T>> {
    one(key, value)?.map(str::parse).transpose()
}

fn path(written: &str) -> String {
    let path = written.trim().replace('\\', "/");
    path.strip_prefix("./")
        .map_or_else(|| path.clone(), str::to_owned)
}

fn reasons(key: &str, value: &Node) -> Result<Vec<(String, String)>> {
    let unexplained = || {
        Error::new(format!("each path in `{key}` needs a reason"))
            .hint("write `path: why it had to change too`")
    };
    match value {
        Node::Null => Ok(Vec::new()),
        Node::List(maps) => Ok(maps
            .iter()
            .map(|map| reasons(key, map))
            .collect::<Result<Vec<_>>>()?
            .concat()),
        Node::Map(pairs) => {
            let pair = |(file, why): &(String, Node)| {
                Ok((
                    path(file),
                    one(key, why)?.ok_or_else(unexplained)?.to_owned(),
                ))
            };
            pairs.iter().map(pair).collect()
        }
        _ => Err(unexplained()),
    }
}
