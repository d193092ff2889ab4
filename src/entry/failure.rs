//! The failure that an entry's cited turns hold.

use hcl_base::yaml::{self, Node};
use hcl_evidence::trace::Identity;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub tool: String,
    pub error: String,
}

impl Failure {
    /// `None` for a value of any other shape, which is a key of the user's own.
    pub(super) fn parse(value: &Node) -> Option<Self> {
        let [tool, error] = value.texts(["tool", "error"])?;
        Some(Self { tool, error })
    }

    pub fn identity(&self) -> Identity {
        Identity::of(&self.tool, &self.error)
    }

    /// Its keys, each with its value as YAML.
    pub(super) fn render(&self) -> Vec<(String, String)> {
        vec![
            ("tool".to_owned(), yaml::quoted(&self.tool)),
            ("error".to_owned(), yaml::quoted(&self.error)),
        ]
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}: {}", self.tool, self.error)
    }
}
