//! `hcl new`, in two steps so that a wizard or an editor can come between them: [`Job::start`] gathers, and
//! [`Job::file`] takes the lock, validates and writes.

mod evidence;
mod file;
mod gather;
mod links;
mod quote;
mod request;
mod save;

use std::collections::BTreeMap;

use chrono::NaiveDate;

pub use evidence::Cited;
pub use file::Filed;
pub use request::{Input, Inputs, Request};
pub use save::plan_draft;

use super::Workspace;
use super::trace::Source;
use super::view::EntryView;
use crate::changelog::Log;
use crate::draft::{Draft, Pending};
use crate::entry::{Component, Head, Kind, Phenotype, Section, Status};
use crate::error::Result;
use crate::method::Layer;
use crate::trace::Turns;
use crate::tree::RepoPath;

/// Paths are as the user typed them.
struct Asked {
    pub title: Option<String>,
    pub sections: BTreeMap<Section, Vec<String>>,
    pub kind: Option<Kind>,
    pub status: Option<Status>,
    pub component: Option<Component>,
    /// `Some(None)` says that there is none.
    pub phenotype: Option<Option<Phenotype>>,
    pub layer: Option<Layer>,
    pub files: Vec<String>,
    pub related: Vec<(String, String)>,
    pub traces: Vec<Cited>,
    /// Of the first trace.
    pub turns: Option<Turns>,
    /// Before and after.
    pub evals: Option<(Source, Source)>,
    pub supersedes: Vec<String>,
    pub commit: Option<String>,
    pub date: Option<NaiveDate>,
    pub from: Option<Input>,
    pub corrects: Option<String>,
    pub verifies: Option<String>,
    pub snippets: Vec<String>,
    pub prompt_before: Option<Input>,
    pub prompt_after: Option<Input>,
    pub dry_run: bool,
}

impl Asked {
    fn new(request: Request, inputs: Inputs) -> Self {
        let given = request.given;
        let sections = Section::ALL.map(|section| (section, given.section(section)));
        Self {
            title: given.title,
            sections: sections.into(),
            kind: given.kind,
            status: given.status,
            component: given.component.and_then(|component| component.0),
            phenotype: given.phenotype.map(|phenotype| phenotype.0),
            layer: given.layer,
            files: given.file,
            related: given.related,
            traces: inputs.traces,
            turns: given.turns,
            evals: inputs.evals,
            supersedes: given.supersedes,
            commit: given.commit,
            date: request.date,
            from: inputs.from,
            corrects: request.corrects,
            verifies: request.verifies,
            snippets: given.snippet,
            prompt_before: inputs.prompt_before,
            prompt_after: inputs.prompt_after,
            dry_run: given.dry_run,
        }
    }
}

pub struct Job<'a> {
    workspace: &'a Workspace,
    log: Log,
    started: std::time::Instant,
    pub draft: Draft,
    /// Whether anyone has said what the phenotype is, if only that there is none.
    pub knows_phenotype: bool,
    pending: Pending,
    /// The files came from git and span several components, so choosing one narrows them.
    split: bool,
    /// What this started from names no files, so it can serve for each component of a change.
    is_open: bool,
    /// Files to quote, whatever the component.
    quoted: Vec<String>,
    /// New files for `traces/`, by name.
    traces: Vec<(String, String)>,
    /// What the user should know of the evidence.
    pub notes: Vec<String>,
    /// The draft that this started from. Filing it removes it.
    source: Option<RepoPath>,
    dry_run: bool,
}

/// An earlier entry of the same phenotype.
pub struct Earlier {
    pub view: EntryView,
    pub reasoning: Option<String>,
}

impl Job<'_> {
    pub fn needs_component(&self) -> bool {
        self.draft.fields.component.is_none()
            && self.draft.kind() != Kind::Observation
            && self.draft.fields.verifies.is_none()
    }

    /// The components to choose from, each with its changed files.
    pub fn components(&self) -> Result<Vec<(Component, Vec<String>)>> {
        let mapping = self.workspace.mapping()?;
        let cover = mapping.cover(self.draft.fields.files_changed.iter().map(String::as_str));
        if cover.groups.is_empty() {
            return mapping
                .names()
                .into_iter()
                .map(|name| Ok((name.parse()?, Vec::new())))
                .collect();
        }
        Ok(cover
            .groups
            .into_iter()
            .map(|(name, files)| (name.clone(), files.into_iter().map(str::to_owned).collect()))
            .collect())
    }

    /// The nearest earlier entries of this phenotype. A recurrence means that one of their fixes was a bandage.
    pub fn earlier(&self) -> Vec<Earlier> {
        const MOST: usize = 3;
        let fields = &self.draft.fields;
        if fields.phenotype.is_none() || fields.corrects.is_some() || fields.verifies.is_some() {
            return Vec::new();
        }
        let is_candidate =
            |head: &&Head| head.kind != Kind::Verification && !fields.supersedes.contains(&head.id);
        let mut earlier: Vec<_> = self
            .log
            .rows()
            .iter()
            .rev()
            .filter(|row| row.phenotype == fields.phenotype)
            .map(|row| self.log.head(row))
            .filter(is_candidate)
            .collect();
        earlier.sort_by_cached_key(|head| {
            let shares_file = head
                .fields
                .files()
                .any(|path| fields.files().any(|ours| ours == path));
            (
                self.log.successor(head).is_some(),
                !shares_file,
                head.fields.component != fields.component,
            )
        });
        let describe = |head: &Head| Earlier {
            view: EntryView::new(head, &self.log, &self.workspace.layout),
            reasoning: self
                .workspace
                .entry(&head.id)
                .ok()
                .and_then(|entry| entry.body.get(Section::Reasoning).map(str::to_owned)),
        };
        earlier.into_iter().take(MOST).map(describe).collect()
    }
}
