//! Reads the traces and the eval results that an entry cites.

use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::{Limit, RepoPath, Tree};
use hcl_evidence::eval::Tone;

use super::unfiled::Unfiled;
use super::{Given, Inputs};
use crate::changelog::Log;
use crate::draft::Origin;
use crate::draft::cite::{self, Citation};
use crate::entry::{Case, Head, Section, is_null};
use crate::evidence::conversations::Conversations;
use crate::evidence::effect::{CAVEAT, Timeline};
use crate::evidence::eval::{Options, ResultReader};
use crate::evidence::trace::{self, Clean, Content, Opened, TracePart};
use crate::request::input::{Cited, InputFile, ResultFiles};
use crate::rules::silent_result;
use crate::workspace::Workspace;

impl Unfiled {
    /// Cites the evidence that the flags name, in place of any of its kind that the draft has.
    pub(super) fn with_evidence(
        mut self,
        workspace: &Workspace,
        given: &Given,
        inputs: Inputs,
    ) -> Result<Self> {
        if !inputs.traces.is_empty() {
            self.drop_traces(given);
        }
        self.resume_traces(workspace)?;
        let mut part = TracePart {
            conversation: given.conversation.clone(),
            turns: given.turns,
        };
        for cited in inputs.traces {
            self = self.citing(workspace, cited, &std::mem::take(&mut part))?;
        }
        if inputs.evals.is_some() {
            self.draft.forget(Origin::Measurement);
            self.note_kept(&[Section::Result], given);
        } else if let Some(result) = &given.result {
            self.follow_result(result, given);
        }
        if !given.case.is_empty() {
            let names = given.case.iter().filter(|name| !is_null(name));
            self.draft.fields.cases = names.map(|name| Case::named(name)).collect();
        }
        match &inputs.evals {
            Some(sides) => self.comparing(workspace, sides, &given.eval_options),
            None => Ok(self),
        }
    }

    fn drop_traces(&mut self, given: &Given) {
        self.draft.forget(Origin::Trace);
        if !self.draft.fields.trace_refs.is_empty() {
            self.note_kept(&[Section::Signal, Section::Behavior], given);
        }
        let fields = &mut self.draft.fields;
        fields.trace_refs.clear();
        fields.cited_turns.clear();
        fields.failure = None;
    }

    /// Only their author can tell whether words that were written for other evidence still hold.
    fn note_kept(&mut self, sections: &[Section], given: &Given) {
        let draft = &self.draft;
        for section in sections.iter().filter(|_| draft.revises.is_some()) {
            if given.section(*section).is_empty() && draft.has_words_in(*section) {
                self.notes.push(format!(
                    "{} keeps its earlier words; give `{}` if they no longer hold",
                    section.label(),
                    section.flag()
                ));
            }
        }
    }

    /// The figures under `cases` are a part of the Result that the author now replaces.
    fn follow_result(&mut self, result: &str, given: &Given) {
        let mut cases = self.draft.fields.cases.iter();
        if !given.case.is_empty() || cases.all(|case| case.attempts.is_none()) {
            return;
        }
        if !silent_result::is_unmeasured(result) {
            let note =
                "`cases` keeps the figures of the earlier eval results; `--case none` drops them";
            return self.notes.push(note.to_owned());
        }
        self.draft.forget(Origin::Measurement);
        for case in &mut self.draft.fields.cases {
            *case = Case::named(&case.name);
        }
        let note = "the figures of the earlier eval results are dropped";
        self.notes.push(note.to_owned());
    }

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

    /// Takes up the traces that were saved with a draft.
    fn resume_traces(&mut self, workspace: &Workspace) -> Result<()> {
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
