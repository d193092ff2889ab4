//! Traces and eval results as parts of an entry.

use super::Job;
use crate::entry::{Section, is_placeholder};
use crate::error::{Error, Result};
use crate::eval::{Comparison, Run};
use crate::ops::trace::{self, Clean, Content, Source};
use crate::trace::Turns;
use crate::tree::{Limit, RepoPath, Tree};
use crate::{secret, text};

/// A trace as the user named it.
pub enum Cited {
    File(Source),
    /// A stored trace, a URL, or an id in an outside store.
    Name(String),
}

impl Job<'_> {
    /// Cites a trace, and drafts the signal and the behavior from it where they are empty.
    pub fn cite(&mut self, cited: Cited, turns: Option<Turns>) -> Result<()> {
        let (workspace, traces) = (self.workspace, self.workspace.layout.traces());
        let (source, stored_as) = match cited {
            Cited::File(source) => (source, None),
            Cited::Name(name) => match trace::find(workspace, &name) {
                Some(path) => {
                    let (name, bytes) = (
                        path.seen_from(&traces),
                        workspace
                            .tree
                            .read(&path, Limit::EVIDENCE)?
                            .unwrap_or_default(),
                    );
                    (
                        Source {
                            name: name.clone(),
                            bytes,
                        },
                        Some(name),
                    )
                }
                None => {
                    self.mention(name, turns, None);
                    return Ok(());
                }
            },
        };
        let typed = source.name.clone();
        self.exclude(&typed);
        let clean = Clean::new(&workspace.world, source, None, false)?;
        let (mut turns, mut facts) = (turns, None);
        if let Content::Read(trace) = &clean.content {
            turns
                .map(|turns| trace.require(turns).map_err(|error| error.within(&typed)))
                .transpose()?;
            turns = turns.or(trace.notable());
            facts = turns.map(|turns| (trace.finding(turns), trace.behavior(turns)));
        }
        let name = match stored_as {
            Some(name) => name,
            None => {
                let stored = clean.store(workspace, None, None)?;
                self.notes
                    .extend(stored.notes.iter().map(|note| format!("{typed}: {note}")));
                self.notes.push(format!(
                    "the trace goes to {}, with {} masked",
                    workspace.relative(&traces.child(&stored.name)),
                    text::count(stored.masked, "credential")
                ));
                self.traces
                    .extend(stored.is_new.then(|| (stored.name.clone(), stored.text)));
                stored.name
            }
        };
        self.mention(name, turns, facts);
        Ok(())
    }

    fn mention(&mut self, name: String, turns: Option<Turns>, facts: Option<(String, String)>) {
        let (finding, behavior) = facts.unzip();
        let place = turns.map(|turns| format!(", {turns}")).unwrap_or_default();
        self.fill(
            Section::Signal,
            &format!("{name}{place}{}.", finding.unwrap_or_default()),
        );
        self.fill(Section::Behavior, &behavior.unwrap_or_default());
        let cited = &mut self.draft.fields.trace_refs;
        cited.extend((!cited.contains(&name)).then_some(name));
    }

    /// A file that was given as input is no part of the change, though git may show it as new.
    pub(super) fn exclude(&mut self, typed: &str) {
        let stored = self.workspace.stored(typed);
        if self.pending.files.remove(&stored).is_some() {
            self.draft
                .fields
                .files_changed
                .retain(|path| *path != stored);
        }
    }

    fn fill(&mut self, section: Section, text: &str) {
        if self.draft.body.get(section).is_none_or(is_placeholder) {
            self.draft.body.set(section, &secret::mask(text).0);
        }
    }

    /// Writes Result from two runs, after whatever the author says there. Cases that were fixed are also a signal.
    pub fn compare(&mut self, before: &Source, after: &Source) -> Result<()> {
        let read = |source: &Source| {
            Run::read(&source.bytes).map_err(|error: Error| error.within(&source.name))
        };
        [before, after]
            .iter()
            .for_each(|source| self.exclude(&source.name));
        let (old, new) = (read(before)?, read(after)?);
        self.notes.extend(
            [(before, &old), (after, &new)]
                .iter()
                .filter_map(|(source, run)| {
                    Some(format!("{}: {}", source.name, run.note.as_ref()?))
                }),
        );
        let comparison = Comparison::of(&old, &new);
        self.notes.extend(
            (!comparison.regressed.is_empty())
                .then(|| format!("regressed: {}", text::some_of(&comparison.regressed, 5))),
        );
        comparison
            .signal()
            .into_iter()
            .for_each(|signal| self.fill(Section::Signal, &signal));
        let result = secret::mask(&comparison.result()).0.into_owned();
        let own = self
            .draft
            .body
            .get(Section::Result)
            .filter(|own| !is_placeholder(own));
        let own = own
            .map(|own| {
                own.split("Passing cases: ")
                    .next()
                    .unwrap_or_default()
                    .trim_end()
            })
            .filter(|own| !own.is_empty());
        self.draft.body.set(
            Section::Result,
            &own.map_or(result.clone(), |own| format!("{own}\n\n{result}")),
        );
        Ok(())
    }

    /// Where a draft's trace waits until its entry is filed.
    pub(super) fn waiting(&self, name: &str) -> RepoPath {
        self.workspace.layout.drafts().child("traces").child(name)
    }

    /// Takes up the traces that were saved with a draft.
    pub(super) fn resume_traces(&mut self) -> Result<()> {
        for name in &self.draft.fields.trace_refs {
            if self
                .workspace
                .layout
                .trace(name)
                .is_some_and(|path| !self.workspace.tree.exists(&path))
            {
                self.traces.extend(
                    self.workspace
                        .tree
                        .text(&self.waiting(name), Limit::EVIDENCE)?
                        .map(|text| (name.clone(), text)),
                );
            }
        }
        Ok(())
    }
}
