//! Reads the traces and the eval results that an entry cites.

use hcl_base::error::{Error, Result};
use hcl_base::tree::{Limit, RepoPath, Tree};
use hcl_base::{markdown, text};
use hcl_evidence::eval::Tone;

use super::unfiled::Unfiled;
use crate::changelog::Log;
use crate::draft::cite::{self, Citation};
use crate::entry::{Head, Section};
use crate::evidence::conversations::Conversations;
use crate::evidence::effect::{CAVEAT, Timeline};
use crate::evidence::eval::{Options, ResultReader};
use crate::evidence::trace::{self, Clean, Content, Opened, TracePart};
use crate::request::input::{Cited, InputFile, ResultFiles};
use crate::workspace::Workspace;

impl Unfiled {
    pub fn citing(mut self, workspace: &Workspace, cited: Cited, part: &TracePart) -> Result<Self> {
        let citation = match cited {
            Cited::File(source) => self.bring(workspace, source, part)?,
            Cited::Name(name) => match trace::meant_by(workspace, &name)? {
                Some(path) => cite_stored(workspace, &path, part)?,
                None => {
                    trace::require_whole(&name, &part.all_turns())?;
                    Citation::unread(name, part.turns)
                }
            },
        };
        self.draft = cite::trace(self.draft, citation);
        Ok(self)
    }

    /// Prepares a file for `traces/`.
    fn bring(
        &mut self,
        workspace: &Workspace,
        source: InputFile,
        part: &TracePart,
    ) -> Result<Citation> {
        let typed = source.name.clone();
        self.draft.inputs.push(workspace.stored(&typed));
        let (clean, mut citation) = read(workspace, source, part)?;
        let stored = clean.store(workspace, None, None)?;
        for note in &stored.notes {
            self.notes.push(format!("{typed}: {note}"));
        }
        let path = workspace.relative(&workspace.layout.traces().child(&stored.name));
        let masked = stored.masked_by_kind;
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
        sides: &[ResultFiles; 2],
        options: &Options,
    ) -> Result<Self> {
        let files = sides.iter().flat_map(|side| &side.files);
        self.draft
            .inputs
            .extend(files.map(|file| workspace.stored(&file.name)));
        let comparison = ResultReader::new(workspace, options)?.compare(sides, &mut self.notes)?;
        self.notes
            .push(format!("the evals' verdict is {}", comparison.grounds()));
        let falls = comparison
            .groups()
            .into_iter()
            .filter(|group| group.tone == Tone::Bad);
        self.notes.extend(falls.map(|group| {
            let names = text::some_of(group.cases.iter().map(|(name, _)| name), 5);
            format!("{}: {names}", group.heading)
        }));
        self.notes.extend(comparison.next_steps());
        let scrubber = trace::scrubber_for(&workspace.world, None);
        self.draft = cite::comparison(self.draft, &comparison, scrubber)?;
        self.pin_cases();
        Ok(self)
    }

    /// Compares the conversations before a fix with those after it.
    pub fn measuring(
        mut self,
        workspace: &Workspace,
        log: &Log,
        fix: &Head,
        paths: &[String],
    ) -> Result<Self> {
        let id = &fix.id;
        let failure = fix.fields.failure.as_ref().ok_or_else(|| {
            Error::new(format!("{id} records no failure to look for")).hint(format!(
                "give it one with `hcl new --corrects {id} --trace FILE`"
            ))
        })?;
        let conversations = Conversations::read(&workspace.world, paths, &|_, _| {})?;
        if conversations.all.iter().all(|one| one.started.is_none()) {
            return Err(Error::new(format!("no conversation in {} has a time", paths.join(", ")))
                .hint("give traces that record when they ran; `hcl trace show FILE` shows that as `started`"));
        }
        let timeline = Timeline::of(workspace, log, &conversations)?;
        let aftermath = timeline.after(fix, failure)?;
        if !aftermath.has_landed {
            let message = format!("the trunk's history does not show when {id} landed");
            return Err(Error::new(message)
                .hint("land the fix first; in a shallow clone, run `git fetch --unshallow`"));
        }
        let measured = aftermath.effect.ok_or_else(|| {
            Error::new(format!(
                "no conversation is known to be before or after {id}"
            ))
            .hint("give conversations of other days too")
        })?;
        let mut caveats = Vec::from_iter(timeline.undated());
        if !conversations.unreadable.is_empty() {
            let files = text::count(conversations.unreadable.len(), "file");
            caveats.push(format!("{files} could not be read"));
        }
        caveats.extend(conversations.gaps());
        self.notes.extend(conversations.notes());
        caveats.push(CAVEAT.to_owned());
        self.notes.push(format!(
            "conversations with its failure: {}",
            measured.effect
        ));
        self.draft = cite::effect(
            self.draft,
            failure,
            &measured.effect,
            &measured.summary,
            &caveats,
        );
        Ok(self)
    }

    /// Takes the eval cases that the change is for as its regression test.
    fn pin_cases(&mut self) {
        let cases = &self.draft.fields.cases;
        if cases.is_empty() || !self.draft.missing().contains(&Section::Test) {
            return;
        }
        let names = cases.iter().map(|case| markdown::code(&case.name));
        let test = format!("In the evals: {}.", text::some_of(names, 5));
        self.draft.body.set(Section::Test, &test);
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

fn cite_stored(workspace: &Workspace, path: &RepoPath, part: &TracePart) -> Result<Citation> {
    let source = InputFile {
        name: path.seen_from(&workspace.layout.traces()),
        bytes: workspace
            .tree
            .read(path, Limit::EVIDENCE)?
            .unwrap_or_default(),
    };
    Ok(read(workspace, source, part)?.1)
}

fn read(workspace: &Workspace, source: InputFile, part: &TracePart) -> Result<(Clean, Citation)> {
    let name = source.name.clone();
    let turns = part.turns;
    let clean = Clean::new(&workspace.world, Opened::of(source)?, &part.all_turns())?;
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
