//! The values that frontmatter fields take.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::text::vocabulary;

vocabulary! {
    /// `Superseded` is how an entry with a successor is shown. `hcl` never stores it, but hand-kept logs do.
    Status, "status", {
        Shipped = "shipped",
        Reverted = "reverted",
        Proposed = "proposed-not-shipped",
        Investigating = "investigating",
        Superseded = "superseded",
    }
}

vocabulary! {
    Kind, "kind", { Change = "change", Observation = "observation", Verification = "verification" }
}

vocabulary! {
    /// What the agent did wrong.
    Phenotype, "phenotype", {
        Hallucination = "hallucination",
        Loop = "loop",
        SilentDeflect = "silent-deflect",
        DataGap = "data-gap",
        Instrumentation = "instrumentation",
    }
}

impl Phenotype {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Hallucination => "stated or used something that does not exist",
            Self::Loop => "repeated a step without progress",
            Self::SilentDeflect => "dodged or dropped the task without saying so",
            Self::DataGap => "lacked information that it needed",
            Self::Instrumentation => "could not be observed or measured rightly",
        }
    }
}

/// The ways in which people write "no value".
pub fn is_null(word: &str) -> bool {
    ["", "~", "null", "none", "n/a", "-", "—"]
        .iter()
        .any(|null| word.trim().eq_ignore_ascii_case(null))
}

/// Where a fix lives. The set is open.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Component(String);

impl Component {
    pub const BUILT_IN: [&str; 8] = [
        "system-prompt",
        "tool-definition",
        "tool-loop",
        "hooks",
        "retrieval",
        "subagent-dispatch",
        "skill-pack",
        "eval-harness",
    ];

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether its files are text for the model, so that an entry quotes what changed.
    pub fn is_prompt_text(&self) -> bool {
        matches!(self.as_str(), "system-prompt" | "skill-pack")
    }
}

impl FromStr for Component {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let name = typed.trim().to_lowercase();
        if name.is_empty() || name.contains(|c: char| c == ',' || c.is_control()) {
            return Err(
                Error::new(format!("`{name}` is not the name of one component"))
                    .hint("name one component, and write another entry for each other one"),
            );
        }
        let hyphenated = name.replace(['_', ' '], "-");
        Ok(Self(if Self::BUILT_IN.contains(&hyphenated.as_str()) {
            hyphenated
        } else {
            name
        }))
    }
}

impl fmt::Display for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
