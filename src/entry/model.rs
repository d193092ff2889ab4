//! A change of the model that the agent runs on.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::yaml::{self, Node};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelChange {
    pub from: String,
    pub to: String,
}

impl ModelChange {
    /// `None` for a value of any other shape, which is a key of the user's own.
    pub(super) fn parse(value: &Node) -> Option<Self> {
        let Node::Map(pairs) = value else {
            return None;
        };
        let text = |wanted: &str| match pairs.iter().find(|(key, _)| key == wanted)? {
            (_, Node::Text(text) | Node::Typed(_, text)) => Some(text.clone()),
            _ => None,
        };
        let change = Self {
            from: text("from")?,
            to: text("to")?,
        };
        (pairs.len() == 2).then_some(change)
    }

    /// As a YAML map on one line.
    pub(super) fn render(&self) -> String {
        let from = yaml::json(&self.from.as_str().into());
        let to = yaml::json(&self.to.as_str().into());
        format!("{{from: {from}, to: {to}}}")
    }
}

impl fmt::Display for ModelChange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} → {}", self.from, self.to)
    }
}
