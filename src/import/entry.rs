//! A piece of a source, written as an entry.

use chrono::NaiveDate;
use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::Limit;

use super::piece::{Caveat, Piece};
use super::stated::StatedStatus;
use crate::changelog::{Config, Mapping};
use crate::entry::{Body, Component, Entry, EntryId, Fields, Kind, Phenotype, Status};

/// A piece, with the file that it is from.
pub struct FilePiece<'a> {
    pub piece: &'a Piece,
    /// The file's name in messages.
    pub typed: &'a str,
    /// Its name in `imported_from`.
    pub stored: &'a str,
}

#[derive(Default)]
pub struct Relations {
    pub supersedes: Vec<EntryId>,
    pub superseded_by: Option<EntryId>,
    pub corrects: Option<EntryId>,
}

impl FilePiece<'_> {
    pub fn entry(
        &self,
        id: &EntryId,
        links: &Relations,
        mapping: &Mapping,
        config: &Config,
    ) -> Result<Entry> {
        let piece = self.piece;
        let frontmatter = self.fields(id, links, mapping, config).render(&[]);
        let mut body = Body::default();
        body.title.clone_from(&piece.title);
        let heading = body.render(Some(id), &[]);
        let text = format!("{frontmatter}{heading}\n{}", piece.text);
        let text = format!("{}\n", text.trim_end());

        let place = format!("{}:{}", self.typed, piece.lines.start + 1);
        Limit::ENTRY.admit(format!("the entry at {place}"), text.len() as u64)?;
        Entry::parse(&id.file_name(), text.as_bytes())
            .map_err(|problem| Error::new(problem.message).hint(problem.hint).within(place))
    }

    pub fn caveats(&self, links: &Relations) -> Vec<Caveat> {
        let mut caveats = self.piece.caveats.clone();
        if let Some(month) = self.piece.when.month_alone() {
            caveats.push(Caveat::MonthOnly { month });
        }
        if let StatedStatus::Unclear(stated) = &self.piece.stated.status {
            let stated = stated.clone();
            caveats.push(Caveat::UnclearStatus { stated });
        }
        if self.status(links) == Status::Superseded {
            caveats.push(Caveat::UnknownSuccessor);
        }
        if let Some(remark) = self.piece.stated.unread_remark.clone() {
            caveats.push(Caveat::UnreadRemark { remark });
        }
        if let Some(corrects) = links.corrects.clone() {
            caveats.push(Caveat::Changed { corrects });
        }
        caveats
    }

    fn fields(
        &self,
        id: &EntryId,
        links: &Relations,
        mapping: &Mapping,
        config: &Config,
    ) -> Fields {
        let stated = &self.piece.stated;
        let is_known = |phenotype: &Phenotype| config.phenotypes().contains(phenotype);
        Fields {
            id: Some(id.clone()),
            date: Some(self.piece.when.date()),
            status: Some(self.status(links)),
            kind: Some(stated.kind.unwrap_or(Kind::Change)),
            component: self.component(mapping),
            phenotype: stated.phenotype.clone().filter(is_known),
            supersedes: links.supersedes.clone(),
            superseded_by: links.superseded_by.clone(),
            corrects: links.corrects.clone(),
            files_changed: stated.files.clone(),
            imported_from: Some(self.stored.to_owned()),
            unknown: self.own_keys(),
            ..Fields::default()
        }
    }

    fn status(&self, links: &Relations) -> Status {
        match self.piece.stated.status {
            // `superseded_by` already says that it was replaced.
            StatedStatus::Known(Status::Superseded) if links.superseded_by.is_some() => {
                Status::Shipped
            }
            StatedStatus::Known(status) => status,
            StatedStatus::Unstated => Status::Shipped,
            StatedStatus::Unclear(_) => Status::Investigating,
        }
    }

    /// The one that it names, or else the one that all its files have.
    fn component(&self, mapping: &Mapping) -> Option<Component> {
        let stated = &self.piece.stated;
        let is_known = |component: &&Component| mapping.names().contains(&component.as_str());
        let division = mapping.cover(stated.files.iter().map(String::as_str));
        let named = stated.component.as_ref().filter(is_known);
        named.or(division.common.first().copied()).cloned()
    }

    /// What the source says that the usual fields cannot.
    fn own_keys(&self) -> Vec<(String, String)> {
        let mut keys = Vec::new();
        if let Some(heading) = &self.piece.heading {
            keys.push(Fields::unknown_text("imported_heading", heading));
        }
        if let Some(month) = self.piece.when.month_alone() {
            keys.push(Fields::unknown_text("imported_month", &month));
        }
        if let StatedStatus::Unclear(stated) = &self.piece.stated.status {
            keys.push(Fields::unknown_text("imported_status", stated));
        }
        keys
    }
}

/// What makes two imported entries the same one, whatever their ids.
#[derive(PartialEq, Eq, Hash)]
pub struct Essence {
    pub date: NaiveDate,
    pub title: String,
    text: String,
}

impl Essence {
    pub fn of(entry: &Entry) -> Self {
        // The first line is the heading, which holds the id.
        let prose = entry.prose().trim_start();
        let (_, text) = prose.split_once('\n').unwrap_or_default();
        Self {
            date: entry.head.date,
            title: entry.head.title.clone(),
            text: text::one_line(text),
        }
    }
}
