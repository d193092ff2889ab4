//! A new entry on its way to being filed. Each step takes a [`Draft`] and facts, and gives values
//! back:
//!
//! 1. [`link`] ties it to the entries that it corrects, verifies or is a part of.
//! 2. [`cite`] adds traces and eval results.
//! 3. `select` finds its files, its component and its commits, in what `offer` has from git.
//! 4. `quote` copies the changed lines of prompts, and records each file's fingerprint.
//!
//! The last two are [`complete`]. It leaves the author's draft as it is, so it can run again after
//! any answer.

pub mod cite;
mod complete;
mod component;
mod drafted;
mod growth;
mod ids;
pub mod link;
mod offer;
mod quote;
mod renamed;
mod reversal;
mod seal;
mod select;
mod selection;
mod staging;
mod taken;
mod taking;
mod unfinished;
mod unwatched;

pub use complete::{Completed, complete};
pub use ids::Numbers;
pub use seal::Origin;
pub use staging::complete_from_git;
pub use unfinished::Unfinished;

use chrono::NaiveDate;

use crate::changelog::Log;
use crate::entry::snippet::{Quotes, Snippet};
use crate::entry::{
    self, Body, Entry, EntryId, Fields, Head, Kind, Needs, Problem, ROOT_CAUSE_PENDING, Section,
    Status,
};
use crate::rules::missing_section;
use seal::Seal;

#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub fields: Fields,
    /// Change made holds only the author's words here.
    pub body: Body,
    /// The comments of a frontmatter that was written by hand.
    pub comments: Vec<String>,
    /// The snippets that the author wrote or edited. `hcl` never replaces them.
    pub own: Vec<Snippet>,
    /// What `hcl` quoted, and may take from git again.
    pub taken: Quotes,
    /// What `hcl` wrote from traces and measurements.
    pub drafted: Seal,
    pub unfinished: Vec<Unfinished>,
    /// The entry that this is a new wording of, as an amendment or a correction.
    pub revises: Option<EntryId>,
    /// Files to quote line by line, whatever they are.
    pub quote_whole: Vec<String>,
    /// Files that were given as evidence, or unticked. They are no part of the change, though git
    /// may show them as changed.
    pub inputs: Vec<String>,
    /// Files that no component watches, and that the author added to those from git.
    pub ticked: Vec<String>,
}

impl Draft {
    /// Starts from an entry in Markdown, which may be unfinished. Its id and its successor do not
    /// carry over.
    pub fn parse(markdown: &str) -> Result<Self, Problem> {
        let (mut fields, mut body) = entry::split(markdown)?;
        fields.id = None;
        fields.superseded_by = None;
        fields.status_pointer = None;
        fields.revision = None;
        fields.revision_of = None;
        fields.status = fields.status.filter(|status| *status != Status::Superseded);
        let covers = std::mem::take(&mut fields.covers);

        let (words, mut taken) = Quotes::split(body.get(Section::Change).unwrap_or_default());
        body.set(Section::Change, &words);
        let seal = Seal::read(markdown);
        let is_taken = |snippet: &Snippet| {
            let cover = covers.get(&snippet.place.file);
            seal.holds_snippet(snippet) || cover.is_some_and(|cover| cover.quoted.is_some())
        };
        let own = take_edited(&mut taken.snippets, is_taken);
        let mut comments = entry::comments(markdown);
        Ok(Self {
            drafted: seal,
            unfinished: Unfinished::take_from(&mut comments),
            comments,
            fields,
            body,
            own,
            taken,
            ..Self::default()
        })
    }

    /// Makes this a new wording of an entry, whose quotes and fingerprints it goes on from.
    pub fn revise(&mut self, old: &Entry) {
        let covers = &old.head.fields.covers;
        let (_, mut taken) = Quotes::split(old.body.get(Section::Change).unwrap_or_default());
        // An entry without fingerprints does not say whose its snippets are, but they have the form
        // that `hcl` writes.
        taken.snippets.retain(|snippet| {
            let cover = covers.get(&snippet.place.file);
            covers.is_empty() || cover.is_some_and(|cover| cover.quoted.is_some())
        });
        self.own = take_edited(&mut self.own, |snippet| taken.snippets.contains(snippet));
        self.taken = taken;
        self.fields.covers = covers.clone();
        self.revises = Some(old.head.id.clone());
    }

    /// Takes every snippet for the author's own, as in an entry that was edited by hand.
    pub fn own_all_snippets(&mut self) {
        self.own.append(&mut self.taken.snippets);
    }

    /// Whether it takes its files from git.
    pub fn is_about_files(&self) -> bool {
        let is_change = self.kind() == Kind::Change || self.status() == Status::Reverted;
        is_change && self.fields.imported_from.is_none()
    }

    pub fn kind(&self) -> Kind {
        self.fields.kind.unwrap_or(Kind::Change)
    }

    pub fn status(&self) -> Status {
        match (self.fields.status, self.kind()) {
            (Some(status), _) => status,
            (None, Kind::Observation) => Status::Investigating,
            (None, _) => Status::Shipped,
        }
    }

    /// The entry that this amends or corrects.
    fn earlier_wording<'a>(&self, log: &'a Log) -> Option<&'a Head> {
        log.get(self.revises.as_ref()?)
    }

    /// The one fix that this says was taken back.
    fn reverted_fix<'a>(&self, log: &'a Log) -> Option<&'a Head> {
        match &self.fields.supersedes[..] {
            [id] if self.status() == Status::Reverted => log.get(id),
            _ => None,
        }
    }

    pub fn needs_component(&self) -> bool {
        self.fields.component.is_none()
            && self.kind() != Kind::Observation
            && self.fields.verifies.is_none()
    }

    /// The required sections that say nothing yet.
    pub fn missing(&self) -> Vec<Section> {
        if self.fields.imported_from.is_some() {
            return Vec::new();
        }
        let needs = Needs {
            kind: self.kind(),
            status: self.status(),
            is_planned: self.fields.planned,
            adds_rule: self.adds_rule(),
        };
        missing_section::missing(&self.whole_body(), needs)
    }

    /// Only a completed draft has the snippets that tell.
    pub fn adds_rule(&self) -> bool {
        let snippets = [&self.own[..], &self.taken.snippets[..]].concat();
        entry::adds_rule(&self.fields, &snippets)
    }

    /// Replaces a section's own text. What follows it under a heading of the author's own stays.
    pub fn replace(&mut self, section: Section, items: &[String]) {
        let (_, foreign) = self.body.parts(section);
        let text = format!("{}\n\n{foreign}", section.join(items));
        self.body.set(section, &text);
    }

    /// Adds ideas to those under Reasoning considered.
    pub fn add_ideas(&mut self, ideas: &[String]) {
        self.replace_ideas(&[], ideas);
    }

    /// Adds ideas, and takes the `replaced` ones out.
    pub fn replace_ideas(&mut self, replaced: &[String], ideas: &[String]) {
        let (written, _) = self.body.parts(Section::Reasoning);
        let mut all = Vec::new();
        if !entry::is_placeholder(written) {
            // An idea that is given again, perhaps with a verdict now, stands once.
            let is_given = |item: &&str| {
                let mut ideas = ideas.iter().map(|idea| idea.trim());
                ideas.any(|idea| {
                    idea == *item || idea.split_once(": ").is_some_and(|(_, rest)| rest == *item)
                })
            };
            let kept = Section::items(written).filter(|item| !is_given(item));
            all.extend(kept.map(str::to_owned));
            all.retain(|idea| !replaced.contains(idea));
        }
        all.extend_from_slice(ideas);
        self.replace(Section::Reasoning, &all);
    }

    /// The files of which the author has written snippets.
    fn self_quoted(&self) -> Vec<String> {
        let words = self.body.get(Section::Change).unwrap_or_default();
        let mut snippets = entry::snippet::in_words(words, self.fields.files());
        snippets.extend(Quotes::split(words).1.snippets);
        snippets.extend_from_slice(&self.own);
        snippets
            .into_iter()
            .map(|snippet| snippet.place.file)
            .collect()
    }

    fn whole_body(&self) -> Body {
        let mut body = self.body.clone();
        let mut quotes = self.taken.clone();
        quotes.snippets.splice(..0, self.own.iter().cloned());
        if !quotes.snippets.is_empty() {
            let words = body.get(Section::Change).unwrap_or_default();
            body.set(Section::Change, &format!("{words}\n\n{}", quotes.render()));
        }
        if self.kind() == Kind::Observation && body.get(Section::SmokingGun).is_none() {
            body.set(Section::SmokingGun, ROOT_CAUSE_PENDING);
        }
        body
    }

    pub fn as_entry(&self, id: &EntryId, date: NaiveDate) -> String {
        let fields = Fields {
            id: Some(id.clone()),
            date: Some(date),
            kind: Some(self.kind()),
            status: Some(self.status()),
            ..self.fields.clone()
        };
        let body = self.whole_body().render_guarded(id);
        format!("{}{body}{}", fields.render(&self.comments), self.seal())
    }

    /// With a prompt under each empty section. A status that was not given is left to follow from
    /// the kind.
    pub fn as_draft(&self) -> String {
        let fields = Fields {
            kind: Some(self.kind()),
            covers: Default::default(),
            ..self.fields.clone()
        };
        let body = self.whole_body().render(None, &self.missing());
        let seal = self.seal().with_snippets(&self.taken.snippets);
        let mut comments = self.comments.clone();
        comments.extend(self.unfinished.iter().map(ToString::to_string));
        format!("{}{body}{seal}", fields.render(&comments))
    }
}

/// Takes out the snippets of each file of which the author has written or edited any.
fn take_edited(snippets: &mut Vec<Snippet>, is_ours: impl Fn(&Snippet) -> bool) -> Vec<Snippet> {
    let edited = snippets.iter().filter(|snippet| !is_ours(snippet));
    let files: Vec<_> = edited.map(|snippet| snippet.place.file.clone()).collect();
    let edited = snippets.extract_if(.., |snippet| files.contains(&snippet.place.file));
    edited.collect()
}
