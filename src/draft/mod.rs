//! A new entry on its way to being filed.

mod ids;
mod pending;
pub mod snippets;

pub use ids::Numbers;
pub use pending::{Pending, Repository};

use chrono::NaiveDate;

use crate::entry::{
    self, Body, EntryId, Fields, Kind, Problem, ROOT_CAUSE_PENDING, Section, Status, snippet,
};
use crate::rules::missing_section;

#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub fields: Fields,
    /// Change made holds only the author's words here.
    pub body: Body,
    /// The before and after text that goes below those words.
    pub snippets: String,
    /// The snippets are as git gave them, so a later run can take them again: the prompt may have been reworded.
    pub follows_git: bool,
}

/// Tells a saved draft's snippets from ones that someone has edited since.
fn seal(snippets: &str) -> String {
    let digest = crate::tree::digest(snippets.trim_end().as_bytes()) as u32;
    format!(
        "<!-- hcl: Unless you edit the text before and after, it is taken from git again ({digest:08x}) -->"
    )
}

impl Draft {
    /// Starts from an entry in Markdown, which may be unfinished. Its id and its successor do not carry over.
    pub fn parse(markdown: &str) -> Result<Self, Problem> {
        let (mut fields, mut body) = entry::split(markdown)?;
        (fields.id, fields.superseded_by, fields.status_pointer) = (None, None, None);
        fields.status = fields.status.filter(|status| *status != Status::Superseded);
        let change = body.get(Section::Change).unwrap_or_default().to_owned();
        let (words, snippets) = snippet::split(&change);
        body.set(Section::Change, words);
        Ok(Self {
            fields,
            body,
            follows_git: markdown.contains(&seal(snippets)),
            snippets: snippets.to_owned(),
        })
    }

    pub fn kind(&self) -> Kind {
        self.fields.kind.unwrap_or(Kind::Change)
    }

    pub fn status(&self) -> Status {
        self.fields
            .status
            .unwrap_or(if self.kind() == Kind::Observation {
                Status::Investigating
            } else {
                Status::Shipped
            })
    }

    /// The required sections that say nothing yet.
    pub fn missing(&self) -> Vec<Section> {
        let missing = missing_section::missing(&self.whole_body(), self.kind(), self.status());
        if self.fields.imported_from.is_some() {
            Vec::new()
        } else {
            missing
        }
    }

    fn whole_body(&self) -> Body {
        let mut body = self.body.clone();
        if !self.snippets.is_empty() {
            body.set(
                Section::Change,
                &format!(
                    "{}\n\n{}",
                    body.get(Section::Change).unwrap_or_default(),
                    self.snippets
                ),
            );
        }
        if self.kind() == Kind::Observation && body.get(Section::SmokingGun).is_none() {
            body.set(Section::SmokingGun, ROOT_CAUSE_PENDING);
        }
        body
    }

    pub fn as_entry(&self, id: &EntryId, date: NaiveDate) -> String {
        let (kind, status) = (Some(self.kind()), Some(self.status()));
        let fields = Fields {
            id: Some(id.clone()),
            date: Some(date),
            kind,
            status,
            ..self.fields.clone()
        };
        fields.render() + &self.whole_body().render(Some(id), &[])
    }

    /// With a prompt under each empty section. A status that was not given is left to follow from the kind.
    pub fn as_draft(&self) -> String {
        let seal = (self.follows_git && !self.snippets.is_empty())
            .then(|| format!("\n{}\n", seal(&self.snippets)));
        Fields {
            kind: Some(self.kind()),
            ..self.fields.clone()
        }
        .render()
            + &self.whole_body().render(None, &self.missing())
            + &seal.unwrap_or_default()
    }
}
