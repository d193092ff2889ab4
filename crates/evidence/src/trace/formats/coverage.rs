//! Refuses a file of which too little was understood for its figures to be right.

use hcl_base::error::{Error, Result};
use hcl_base::text::count;

use crate::trace::{Speaker, Trace, Turn};

pub const RAW: &str = "`hcl trace add --raw` stores it as it is, without numbered turns";

fn refusal(reason: impl std::fmt::Display) -> Error {
    Error::new(format!("hcl understands too little of it: {reason}")).hint(RAW)
}

/// What no reader may return: turns that are all empty, or results whose calls it did not find.
pub fn require_content(traces: &[Trace]) -> Result<()> {
    let turns = || traces.iter().flat_map(|trace| &trace.turns);
    let closing = || traces.iter().flat_map(|trace| &trace.closing);
    if turns().next().is_none() {
        return match closing().next() {
            Some(_) => Ok(()),
            None => Err(refusal("it found no message")),
        };
    }
    if !turns().any(Turn::has_response) {
        return Err(refusal("it found no text or call in any response"));
    }
    let calls: usize = turns().map(|turn| turn.calls.len()).sum();
    let said = turns().flat_map(|turn| &turn.said).chain(closing());
    let strays = said.filter(|said| said.speaker == Speaker::Tool).count();
    if strays > calls {
        let strays = count(strays, "tool result");
        return Err(refusal(format!("it found no call for {strays}")));
    }
    Ok(())
}

/// How many things of one kind a reader met, and how many of them it could not read.
pub struct Share {
    pub noun: &'static str,
    pub read: usize,
    pub unread: usize,
}

impl Share {
    pub fn of(noun: &'static str) -> Self {
        Self {
            noun,
            read: 0,
            unread: 0,
        }
    }

    pub fn count(&mut self, was_read: bool) {
        if was_read {
            self.read += 1;
        } else {
            self.unread += 1;
        }
    }

    /// Refuses the file if a third or more was not read. Less than that becomes a note.
    pub fn judge(self, traces: &mut [Trace]) -> Result<()> {
        if self.unread == 0 {
            return Ok(());
        }
        let all = count(self.read + self.unread, self.noun);
        let reason = format!("it cannot read {} of {all}", self.unread);
        if self.unread * 2 >= self.read {
            return Err(refusal(reason));
        }
        for trace in traces {
            let note = format!("the figures leave out {} of {all}", self.unread);
            trace.note_gap(note);
        }
        Ok(())
    }
}
