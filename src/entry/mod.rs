//! One entry file: text in, values out.

pub mod addition;
mod body;
mod cases;
mod cited_turns;
mod covers;
mod failure;
mod fields;
pub mod hypothesis;
mod id;
mod model;
mod new_rule;
pub mod outside;
mod phenotype;
mod pin;
pub mod pointer;
mod problem;
pub mod revision;
mod section;
pub mod snippet;
mod vocabulary;

use std::sync::OnceLock;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

pub use body::{Body, unguarded_lines};
pub use cases::Case;
pub use cited_turns::CitedTurns;
pub use covers::{Cover, Covers, Fingerprint, Mark, Neighbours, Places, Quoted};
pub use failure::Failure;
pub use fields::{Fields, comments};
pub use id::EntryId;
pub use model::ModelChange;
pub use new_rule::{added_rule, adds_rule};
pub use phenotype::{BuiltInPhenotype, Phenotype};
pub use pin::Pin;
pub use problem::Problem;
pub use section::{Needs, ROOT_CAUSE_PENDING, Section, is_placeholder};
pub use vocabulary::{Component, Kind, Status, is_null};

use crate::method::Layer;
use hcl_base::markdown::{self, frontmatter};
use hcl_base::text;
use problem::key_line;
use snippet::{Quotes, Snippet};

/// All of an entry but its prose: what filters, chains and the index need, and what is cached.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Head {
    pub id: EntryId,
    #[serde(with = "day_number")]
    pub date: NaiveDate,
    pub status: Status,
    pub kind: Kind,
    pub title: String,
    pub is_title_guarded: bool,
    /// The smoking gun is `root-cause-pending`.
    pub cause_pending: bool,
    pub pins: Vec<Pin>,
    pub fields: Fields,
}

impl Head {
    /// The rung that the entry names, or else its component's.
    pub fn layer(&self) -> Option<Layer> {
        self.fields
            .layer
            .or_else(|| self.fields.component.as_ref()?.layer())
    }

    /// The status as the file spells it.
    pub fn recorded_status(&self) -> String {
        self.fields
            .status_pointer
            .as_ref()
            .map_or(self.status.to_string(), |id| format!("superseded-by-{id}"))
    }

    pub fn is_shipped_change(&self) -> bool {
        self.kind == Kind::Change && self.status == Status::Shipped
    }

    pub fn is_imported(&self) -> bool {
        self.fields.imported_from.is_some()
    }

    /// Entries sort by date, then by id.
    pub fn order(&self) -> (NaiveDate, &EntryId) {
        (self.date, &self.id)
    }
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub head: Head,
    pub body: Body,
    pub text: String,
    quotes: OnceLock<Quotes>,
}

impl Entry {
    /// Reads the file called `name`.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, Problem> {
        let text = text::decode(bytes)
            .map_err(|error| Problem::from_error(1, error))?
            .into_owned();
        if frontmatter(&text).is_none() {
            let hint = "start the file with its fields between two `---` lines, as `hcl new` does";
            return Err(Problem::new(1, "there is no frontmatter", hint));
        }
        let (mut fields, body) = split(&text)?;
        let missing = |key: &str, example: &str| {
            Problem::new(
                key_line(&text, key),
                format!("`{key}` is missing"),
                format!("add `{key}: {example}`"),
            )
        };
        let id = EntryId::of_file(name).ok_or_else(|| {
            Problem::new(
                1,
                "the file's name is not an id and `.md`",
                "name it like ENTRY-20260314-01.md",
            )
        })?;
        let written = fields.id.take().ok_or_else(|| missing("id", id.as_str()))?;
        if written != id {
            let hint = format!("name the file {written}.md, or write `id: {id}`");
            return Err(Problem::new(
                key_line(&text, "id"),
                format!("the id {written} differs from the file's name"),
                hint,
            ));
        }
        let head = Head {
            date: fields
                .date
                .take()
                .ok_or_else(|| missing("date", "YYYY-MM-DD"))?,
            status: fields.status.ok_or_else(|| missing("status", "shipped"))?,
            kind: fields.kind.unwrap_or(Kind::Change),
            title: body.title.clone(),
            is_title_guarded: body.is_title_guarded,
            pins: Pin::all(body.get(Section::Test).unwrap_or_default()),
            cause_pending: body.get(Section::SmokingGun).is_some_and(is_pending),
            id,
            fields,
        };
        Ok(Self {
            head,
            body,
            text,
            quotes: OnceLock::new(),
        })
    }

    /// For a file whose head has been read from these same bytes.
    pub fn with_head(head: Head, bytes: &[u8]) -> Option<Self> {
        let text = text::decode(bytes).ok()?.into_owned();
        let (_, start) = frontmatter(&text)?;
        let mut body = Body::parse(&text[start..], text::line_at(&text, start), Some(&head.id));
        body.title.clone_from(&head.title);
        Some(Self {
            head,
            body,
            text,
            quotes: OnceLock::new(),
        })
    }

    /// All that Change made quotes, in the form that `hcl` writes or in the author's own.
    pub fn quotes(&self) -> &Quotes {
        self.quotes.get_or_init(|| {
            let change = self.body.get(Section::Change).unwrap_or_default();
            let (words, mut quotes) = Quotes::split(change);
            let files = self.head.fields.files();
            quotes.snippets.extend(snippet::in_words(&words, files));
            quotes
        })
    }

    pub fn snippets(&self) -> &[Snippet] {
        &self.quotes().snippets
    }

    pub fn adds_rule(&self) -> bool {
        self.head.kind == Kind::Change && adds_rule(&self.head.fields, self.snippets())
    }

    pub fn needs(&self) -> Needs {
        Needs {
            kind: self.head.kind,
            status: self.head.status,
            is_planned: self.head.fields.planned,
            adds_rule: self.adds_rule(),
        }
    }

    /// The line of a frontmatter key, or the first line.
    pub fn line_of(&self, key: &str) -> usize {
        key_line(&self.text, key)
    }

    /// Everything below the frontmatter.
    pub fn prose(&self) -> &str {
        &self.text[frontmatter(&self.text).map_or(0, |(_, end)| end)..]
    }
}

fn is_pending(cause: &str) -> bool {
    let hyphenated = cause.to_lowercase().replace(' ', "-");
    hyphenated.contains(ROOT_CAUSE_PENDING)
}

/// Reads an entry that may be unfinished, such as a draft. `text` is decoded.
pub fn split(text: &str) -> Result<(Fields, Body), Problem> {
    let (fields, start) = match frontmatter(text) {
        Some((yaml, end)) => (
            Fields::parse(text, yaml).map_err(|problem| conflict(text).unwrap_or(problem))?,
            end,
        ),
        None => (Fields::default(), 0),
    };
    let mut body = Body::parse(
        &text[start..],
        text::line_at(text, start),
        fields.id.as_ref(),
    );
    if body.title.is_empty() {
        body.title = fields
            .extra()
            .get("title")
            .and_then(|title| title.as_str())
            .map(text::one_line)
            .unwrap_or_default();
    }
    Ok((fields, body))
}

/// A stored entry's frontmatter; empty if it cannot be parsed.
pub fn fields_of(entry: &[u8]) -> Fields {
    let parts = split(&pointer::plain_text(entry));
    parts.map(|(fields, _)| fields).unwrap_or_default()
}

/// The problem of a file that a merge left unfinished.
pub fn conflict(text: &str) -> Option<Problem> {
    let (line, _) = markdown::prose(text).find(|(_, line)| line.starts_with("<<<<<<< "))?;
    text.contains("\n>>>>>>> ")
        .then(|| Problem::new(line, "it holds conflict markers", "run `hcl resolve`"))
}

/// Dates are cached as numbers, which are much quicker to read back than text.
mod day_number {
    use chrono::{Datelike, NaiveDate};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(date: &NaiveDate, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i32(date.num_days_from_ce())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NaiveDate, D::Error> {
        NaiveDate::from_num_days_from_ce_opt(i32::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("no date"))
    }
}
