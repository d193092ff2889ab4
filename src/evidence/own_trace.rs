//! The traces that an entry cites, and their originals among other conversations.

use chrono::NaiveDate;
use hcl_base::error::Result;
use hcl_base::tree::{Limit, Tree};
use hcl_evidence::trace::census::Conversation;
use hcl_evidence::trace::{self, Trace};

use super::trace::{Clean, Opened, TracePart, find};
use crate::entry::Head;
use crate::request::input;
use crate::workspace::{Workspace, World};

pub struct OwnTrace {
    trace: Trace,
    text: String,
}

impl OwnTrace {
    /// Those that the log stores, and `hcl` can read.
    pub fn all_of(workspace: &Workspace, head: &Head) -> Vec<Self> {
        let read = |name: &String| {
            let text = workspace
                .tree
                .text(&find(workspace, name)?, Limit::EVIDENCE)
                .ok()??;
            let [trace] = trace::read(text.as_bytes()).ok()??.try_into().ok()?;
            Some(Self { trace, text })
        };
        head.fields.trace_refs.iter().filter_map(read).collect()
    }

    /// A trace that was stored without its time gets that of its original.
    pub fn day(&self, among: &[Conversation]) -> Option<NaiveDate> {
        let original = || among.iter().find(|other| self.has_id_of(other))?.started;
        Some(self.trace.started.or_else(original)?.date_naive())
    }

    pub fn is_copy_of(&self, world: &World, other: &Conversation) -> bool {
        let may_be =
            self.trace.summary.model_turns == other.model_turns && self.may_start_with(other);
        self.has_id_of(other) || may_be && self.has_turns_of(world, other).unwrap_or(false)
    }

    /// A position in a file, or a sample's number, comes again in every run.
    fn has_id_of(&self, other: &Conversation) -> bool {
        let is_unique = |id: &String| id.parse::<u32>().is_err();
        self.trace.id == other.id
            && self.trace.id.as_ref().is_some_and(is_unique)
            && self.may_start_with(other)
    }

    /// A stored time has only whole seconds.
    fn may_start_with(&self, other: &Conversation) -> bool {
        let both = self.trace.started.zip(other.started_in_file);
        both.is_none_or(|(own, other)| own.timestamp() == other.timestamp())
    }

    /// Whether storing the other would give the same rows.
    fn has_turns_of(&self, world: &World, other: &Conversation) -> Result<bool> {
        let part = TracePart {
            conversation: other.shown_id.clone(),
            turns: self.trace.span(),
        };
        let opened = Opened::of(input::source(world, &other.file)?)?;
        let (text, _) = Clean::new(world, opened, &part)?.into_text();
        let is_row = |line: &&str| line.starts_with("turn ");
        Ok(text
            .lines()
            .filter(is_row)
            .eq(self.text.lines().filter(is_row)))
    }
}
