//! Traces of an agent's runs. Every format is read into the same [`Trace`].

mod branches;
mod builder;
pub mod census;
mod choice;
mod dialect;
pub mod facts;
mod failure;
mod formats;
mod identity;
mod loops;
mod mcp;
mod message;
pub mod name;
mod replay;
mod scrub;
mod shell;
pub mod stored;
mod time;

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::Serialize;

pub use choice::{choose, harmless_id, shown_ids};
pub use formats::read;
pub use identity::Identity;
pub use scrub::Scrubber;

use hcl_base::error::{Error, Result};

#[derive(Debug, Default)]
pub struct Trace {
    /// The conversation's id.
    pub id: Option<String>,
    /// The id of the conversation that it was forked or resumed from.
    pub origin: Option<String>,
    /// It is what one run printed, which its client also saves in a session file.
    pub is_stream: bool,
    /// When it began, where the file records that. A fork begins after the history that it replays.
    pub started: Option<DateTime<Utc>>,
    /// The model that answered, where the file records it.
    pub model: Option<String>,
    /// Of the whole conversation, also in an excerpt.
    pub summary: Summary,
    pub turns: Vec<Turn>,
    /// What came after the last response.
    pub closing: Vec<Said>,
    /// What the reader wants the user to know, such as a cut-off line.
    pub notes: Vec<String>,
    /// Whether one of the notes is about records that could not be read.
    pub has_gaps: bool,
    /// The folder in which the agent ran.
    pub folder: Option<String>,
}

/// What a format does not record is `None`, never 0.
#[derive(Debug, Default, Clone, PartialEq, Serialize)]
pub struct Summary {
    pub format: String,
    pub model_turns: usize,
    pub tool_calls: usize,
    pub tool_errors: Option<usize>,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub stop_reason: Option<String>,
    pub loops: Vec<Loop>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Loop {
    pub tool: String,
    pub from: usize,
    pub to: usize,
    /// The subagent that is called between the failures, as in Shape B.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
}

/// One model response, with its tool calls and their results.
#[derive(Debug, Default)]
pub struct Turn {
    pub number: usize,
    /// The same in every file that replays it, and in no other.
    id: Option<u64>,
    /// When the user asked for it, or else when it was written.
    time: Option<DateTime<Utc>>,
    /// What the model was told since its last response, then what it thought and said.
    pub said: Vec<Said>,
    pub calls: Vec<Call>,
    pub usage: Usage,
    pub stop: Option<String>,
}

impl Turn {
    /// Whether it holds a word, a thought or a call of the model.
    fn has_response(&self) -> bool {
        !self.calls.is_empty() || self.said.iter().any(|said| said.speaker.is_model())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Said {
    pub speaker: Speaker,
    pub text: String,
}

hcl_base::text::vocabulary! {
    Speaker, "speaker", { System = "system", User = "user", Thinking = "thinking", Assistant = "assistant", Tool = "tool" }
}

impl Speaker {
    fn is_model(self) -> bool {
        matches!(self, Self::Assistant | Self::Thinking)
    }
}

#[derive(Debug, Default)]
pub struct Call {
    pub id: String,
    pub tool: String,
    /// JSON, or plain text for a shell command.
    pub arguments: String,
    pub result: Option<String>,
    /// The format's own error flag.
    pub failed: bool,
    /// The format shows that the call ran a subagent.
    pub is_subagent: bool,
}

impl Call {
    /// Stands for arguments or a result that the producer was told not to record.
    const NOT_CAPTURED: &str = "[not captured]";

    /// What is unknown equals nothing, not even another unknown.
    fn is_captured(&self) -> bool {
        self.arguments != Self::NOT_CAPTURED && self.result.as_deref() != Some(Self::NOT_CAPTURED)
    }
}

/// Input counts cached tokens too.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Usage {
    pub input: Option<u64>,
    pub output: Option<u64>,
}

impl Usage {
    /// The counts that are recorded, each with its name.
    fn recorded(self) -> Vec<(&'static str, u64)> {
        let mut counts = Vec::new();
        if let Some(input) = self.input {
            counts.push(("input", input));
        }
        if let Some(output) = self.output {
            counts.push(("output", output));
        }
        counts
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let add =
            |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
        all.fold(Self::default(), |a, b| Self {
            input: add(a.input, b.input),
            output: add(a.output, b.output),
        })
    }
}

/// A range of turns, with both ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Turns {
    pub from: usize,
    pub to: usize,
}

impl Turns {
    pub fn contains(self, turn: usize) -> bool {
        (self.from..=self.to).contains(&turn)
    }
}

impl FromStr for Turns {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let (from, to) = typed
            .split_once(['-', '–', '—', ':'])
            .or(typed.split_once(".."))
            .unwrap_or((typed, typed));
        match (from.trim().parse(), to.trim().parse()) {
            (Ok(from), Ok(to)) if (1..=to).contains(&from) => Ok(Self { from, to }),
            _ => Err(Error::new(format!("`{typed}` is no range of turns"))
                .hint("write it like 6-8; turns count from 1")),
        }
    }
}

impl fmt::Display for Turns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.from == self.to {
            write!(f, "turn {}", self.from)
        } else {
            write!(f, "turns {}–{}", self.from, self.to)
        }
    }
}

impl Loop {
    /// What to say after its tool and turns.
    pub fn remark(&self) -> String {
        let remark = |subagent| {
            format!(
                ", with {} between them, which looks like Shape B",
                hcl_base::markdown::code(subagent)
            )
        };
        self.subagent.as_deref().map(remark).unwrap_or_default()
    }

    pub fn turns(&self) -> Turns {
        Turns {
            from: self.from,
            to: self.to,
        }
    }
}

impl Trace {
    fn note_gap(&mut self, note: String) {
        self.notes.push(note);
        self.has_gaps = true;
    }

    /// So that a producer's next version is not misread in silence.
    fn note_unknown(&mut self, noun: &str, kind: &str) {
        const MOST_NOTES: usize = 10;
        const LONGEST_KIND: usize = 60;
        let kind = hcl_base::text::shorten(kind, LONGEST_KIND);
        let note = format!(
            "hcl does not know {noun}s of the kind `{kind}`, so the figures may miss something"
        );
        if self.notes.len() < MOST_NOTES && !self.notes.contains(&note) {
            self.note_gap(note);
        }
    }

    /// The turns that it holds.
    pub fn span(&self) -> Option<Turns> {
        Some(Turns {
            from: self.turns.first()?.number,
            to: self.turns.last()?.number,
        })
    }

    pub fn require(&self, turns: Turns) -> Result<()> {
        match self.span() {
            Some(span) if span.contains(turns.from) && span.contains(turns.to) => Ok(()),
            span => Err(Error::new(format!(
                "it has {}, and not {turns}",
                span.map_or("no turns".to_owned(), |span| span.to_string())
            ))
            .hint("`hcl trace show` numbers the turns")),
        }
    }

    /// Keeps only these turns, with their numbers.
    pub fn excerpt(&mut self, turns: Turns) -> Result<()> {
        self.require(turns)?;
        self.turns.retain(|turn| turns.contains(turn.number));
        if turns.to < self.summary.model_turns {
            self.closing.clear();
        }
        Ok(())
    }

    /// The turns to cite when the user names none: the longest loop, or else all.
    pub fn notable(&self) -> Option<Turns> {
        let span = self.span()?;
        let held = self
            .summary
            .loops
            .iter()
            .filter(|found| span.contains(found.from) && span.contains(found.to));
        Some(
            held.rev()
                .max_by_key(|found| found.to - found.from)
                .map_or(span, Loop::turns),
        )
    }

    fn loop_in(&self, turns: Turns) -> Option<&Loop> {
        self.summary
            .loops
            .iter()
            .find(|found| found.from.max(turns.from) < found.to.min(turns.to))
    }

    fn subagent_tools(&self) -> BTreeSet<&str> {
        let calls = self.turns.iter().flat_map(|turn| &turn.calls);
        calls
            .filter(|call| call.is_subagent)
            .map(|call| call.tool.as_str())
            .collect()
    }
}
