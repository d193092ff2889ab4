//! Reads the traces and the eval results that an entry cites.

use super::Unfiled;
use crate::draft::cite::{self, Citation};
use crate::error::Result;
use crate::eval::{Comparison, Run};
use crate::ops::Workspace;
use crate::ops::trace::{self, Clean, Content, Source};
use crate::text;
use crate::trace::Turns;
use crate::tree::{Limit, RepoPath, Tree};

/// A trace as the user named it.
pub enum Cited {
    File(Source),
    /// A stored trace, a URL, or an id in an outside store.
    Name(String),
}

impl Unfiled {
    pub fn citing(
        mut self,
        workspace: &Workspace,
        cited: Cited,
        turns: Option<Turns>,
    ) -> Result<Self> {
        let citation = match cited {
            Cited::File(source) => self.bring(workspace, source, turns)?,
            Cited::Name(name) => match trace::find(workspace, &name) {
                Some(path) => cite_stored(workspace, &path, turns)?,
                None => Citation::unread(name, turns),
            },
        };
        self.draft = cite::trace(self.draft, citation);
        Ok(self)
    }

    /// Prepares a file for `traces/`.
    fn bring(
        &mut self,
        workspace: &Workspace,
        source: Source,
        turns: Option<Turns>,
    ) -> Result<Citation> {
        let typed = source.name.clone();
        self.draft.inputs.push(workspace.stored(&typed));
        let (clean, mut citation) = read(workspace, source, turns)?;
        let stored = clean.store(workspace, None, None)?;
        for note in &stored.notes {
            self.notes.push(format!("{typed}: {note}"));
        }
        let path = workspace.relative(&workspace.layout.traces().child(&stored.name));
        let masked = text::count(stored.masked, "credential");
        self.notes
            .push(format!("the trace goes to {path}, with {masked} masked"));
        citation.name = stored.name.clone();
        if stored.is_new {
            self.traces.insert(stored.name, stored.text);
        }
        Ok(citation)
    }

    pub fn comparing(
        mut self,
        workspace: &Workspace,
        before: &Source,
        after: &Source,
    ) -> Result<Self> {
        let before = self.read_run(workspace, before)?;
        let after = self.read_run(workspace, after)?;
        let comparison = Comparison::of(&before, &after);
        if !comparison.regressed.is_empty() {
            let regressed = text::some_of(&comparison.regressed, 5);
            self.notes.push(format!("regressed: {regressed}"));
        }
        self.draft = cite::comparison(self.draft, &comparison);
        Ok(self)
    }

    fn read_run(&mut self, workspace: &Workspace, source: &Source) -> Result<Run> {
        self.draft.inputs.push(workspace.stored(&source.name));
        let run = Run::read(&source.bytes).map_err(|error| error.within(&source.name))?;
        if let Some(note) = &run.note {
            self.notes.push(format!("{}: {note}", source.name));
        }
        Ok(run)
    }

    /// Takes up the traces that were saved with a draft.
    pub(super) fn resume_traces(&mut self, workspace: &Workspace) -> Result<()> {
        for name in &self.draft.fields.trace_refs {
            let path = workspace.layout.trace(name);
            if path.is_some_and(|path| !workspace.tree.exists(&path))
                && let Some(text) = workspace
                    .tree
                    .text(&waiting(workspace, name), Limit::EVIDENCE)?
            {
                self.traces.insert(name.clone(), text);
            }
        }
        Ok(())
    }
}

fn cite_stored(workspace: &Workspace, path: &RepoPath, turns: Option<Turns>) -> Result<Citation> {
    let source = Source {
        name: path.seen_from(&workspace.layout.traces()),
        bytes: workspace
            .tree
            .read(path, Limit::EVIDENCE)?
            .unwrap_or_default(),
    };
    Ok(read(workspace, source, turns)?.1)
}

fn read(workspace: &Workspace, source: Source, turns: Option<Turns>) -> Result<(Clean, Citation)> {
    let name = source.name.clone();
    let clean = Clean::new(&workspace.world, source, None, false)?;
    let Content::Read(trace) = &clean.content else {
        return Ok((clean, Citation::unread(name, turns)));
    };
    if let Some(turns) = turns {
        trace.require(turns).map_err(|error| error.within(&name))?;
    }
    let citation = Citation::of(name, trace, turns);
    Ok((clean, citation))
}

/// Where a draft's trace waits until its entry is filed.
pub(super) fn waiting(workspace: &Workspace, name: &str) -> RepoPath {
    workspace.layout.drafts().child("traces").child(name)
}
