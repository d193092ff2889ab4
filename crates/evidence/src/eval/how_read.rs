//! How files were read, so that a wrong reading can be seen.

use std::collections::BTreeSet;

use hcl_base::markdown::code;
use hcl_base::text;
use serde::Serialize;

#[derive(Debug, Clone, Default, Serialize)]
pub struct HowRead {
    pub format: &'static str,
    /// The producer whose layout it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<&'static str>,
    pub files: usize,
    /// Where the records are in a JSON object.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub records: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub id: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub outcome: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub scores: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub variant: BTreeSet<String>,
    /// The fields that hold numbers or grades, and were not read.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub left_out: BTreeSet<String>,
    #[serde(skip)]
    pub(super) role: Option<Role>,
}

/// What a file is, in a folder that its producer wrote.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// Only totals.
    Overview,
    /// One attempt.
    Trial,
    /// All the attempts, also those that have a file of their own.
    Whole,
}

impl HowRead {
    /// One for each kind of file.
    pub(super) fn by_kind(files: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut readings: Vec<Self> = Vec::new();
        for own in files {
            match readings.iter_mut().find(|other| other.is_like(&own)) {
                Some(other) => other.add(own),
                None => readings.push(own),
            }
        }
        readings
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.format, self.layout, &self.id) == (other.format, other.layout, &other.id)
    }

    fn add(&mut self, other: Self) {
        self.files += other.files;
        self.records.extend(other.records);
        self.outcome.extend(other.outcome);
        self.scores.extend(other.scores);
        self.variant.extend(other.variant);
        self.left_out.extend(other.left_out);
    }

    pub(super) fn words(&self, side: &str) -> String {
        let kind = self.layout.unwrap_or(self.format);
        let mut parts = vec![match self.files {
            1 => format!("read {side} as {kind}"),
            files => format!("read {files} files of {side} as {kind}"),
        }];
        for (label, fields) in [
            ("records in", &self.records),
            ("case from", &self.id),
            ("outcome from", &self.outcome),
            ("scores from", &self.scores),
            ("variant from", &self.variant),
            ("left out", &self.left_out),
        ] {
            if !fields.is_empty() {
                let fields = fields.iter().map(|field| code(&text::shorten(field, 60)));
                parts.push(format!("{label} {}", text::some_of(fields, 30)));
            }
        }
        parts.join("; ")
    }
}
