//! What a rule is, and what it reports.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Off,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Off => "off",
        }
    }
}

/// A rule's name and explanation. `hcl explain` and the rules' reference are made from these.
#[derive(Debug, Serialize)]
pub struct Rule {
    pub name: &'static str,
    pub default: Severity,
    pub fires_when: &'static str,
    pub reason: &'static str,
    pub example: &'static str,
    pub fix: &'static str,
}

impl Rule {
    pub fn at(&self, path: impl ToString, line: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            rule: self.name,
            severity: self.default,
            message: message.into(),
            path: path.to_string(),
            line,
            hint: self.fix.to_owned(),
            commands: Vec::new(),
            commit: None,
            diff: None,
            group: None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Diagnostic {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    /// From the top of the repository; empty when the finding is about a request and no file.
    pub path: String,
    pub line: usize,
    pub hint: String,
    /// Shell commands that mend it, to be run in order.
    pub commands: Vec<String>,
    /// The commit to blame.
    pub commit: Option<String>,
    pub diff: Option<String>,
    /// What can be said of several such files at once, after "3 files". People see them as one finding.
    pub group: Option<String>,
}

impl Diagnostic {
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: hint.into(),
            ..self
        }
    }

    pub fn run(mut self, command: impl Into<String>) -> Self {
        self.commands.push(command.into());
        self
    }

    /// The hint, then each command on an indented line.
    pub fn advice(&self) -> String {
        self.commands
            .iter()
            .fold(self.hint.clone(), |hint, command| {
                format!("{hint}\n  {command}")
            })
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The first few lines of a diff, for [`Diagnostic::diff`].
pub fn short_diff(mut lines: impl Iterator<Item = String>) -> Option<String> {
    const MOST_LINES: usize = 12;
    let mut shown: Vec<_> = lines.by_ref().take(MOST_LINES).collect();
    let more = lines.count();
    if more > 0 {
        shown.push(format!(" … and {}", crate::text::count(more, "more line")));
    }
    (!shown.is_empty()).then(|| shown.join("\n"))
}
