//! Entries and diagnostics as programs see them. These shapes are public.

use chrono::NaiveDate;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::changelog::{Layout, Log};
use crate::diagnostic::Diagnostic;
use crate::entry::{Component, Entry, EntryId, Head, Kind, Phenotype, Status};
use crate::method::Layer;
use crate::tree::RepoPath;

#[derive(Debug, Clone, Serialize)]
pub struct EntryView {
    pub id: EntryId,
    pub date: NaiveDate,
    pub title: String,
    pub status: Status,
    pub recorded_status: String,
    pub kind: Kind,
    pub component: Option<Component>,
    pub phenotype: Option<Phenotype>,
    pub layer: Option<Layer>,
    pub supersedes: Vec<EntryId>,
    pub superseded_by: Option<EntryId>,
    pub trace_refs: Vec<String>,
    pub files_changed: Vec<String>,
    pub commit: Option<String>,
    pub path: String,
    /// The keys that are written only when set, unknown keys, and what a command adds.
    #[serde(flatten)]
    more: Map<String, Value>,
}

const OWN_KEYS: [&str; 4] = ["title", "recorded_status", "path", "sections"];

impl EntryView {
    pub fn new(head: &Head, log: &Log, layout: &Layout) -> Self {
        let fields = &head.fields;
        let related: Map<_, _> = fields
            .related_files
            .iter()
            .map(|(path, why)| (path.clone(), json!(why)))
            .collect();
        let optional = [
            (
                "related_files",
                json!((!related.is_empty()).then_some(related)),
            ),
            (
                "commits",
                json!(Some(&fields.commits).filter(|commits| !commits.is_empty())),
            ),
            ("corrects", json!(fields.corrects)),
            ("verifies", json!(fields.verifies)),
            ("imported_from", json!(fields.imported_from)),
        ];
        let set = optional
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key.to_owned(), value));
        let unknown = fields
            .extra()
            .into_iter()
            .filter(|(key, _)| !OWN_KEYS.contains(&key.as_str()));
        Self {
            id: head.id.clone(),
            date: head.date,
            title: head.title.clone(),
            status: log.status(head),
            recorded_status: head.recorded_status(),
            kind: head.kind,
            component: fields.component.clone(),
            phenotype: fields.phenotype,
            layer: head.layer(),
            supersedes: fields.supersedes.clone(),
            superseded_by: log.successor(head).cloned(),
            trace_refs: fields.trace_refs.clone(),
            files_changed: fields.files_changed.clone(),
            commit: fields.commit.clone(),
            path: layout.stored(&layout.entry(&head.id)),
            more: set.chain(unknown).collect(),
        }
    }

    pub fn with_sections(entry: &Entry, log: &Log, layout: &Layout) -> Self {
        let sections: Map<_, _> = entry
            .body
            .sections()
            .map(|(section, text)| (section.label().to_owned(), json!(text)))
            .collect();
        let view = Self::new(&entry.head, log, layout).with("sections", sections);
        if entry.body.preamble.is_empty() {
            view
        } else {
            view.with("text", &entry.body.preamble)
        }
    }

    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.more.insert(key.to_owned(), json!(value));
        self
    }

    pub fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.more
            .get(key)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.more.get(key)?.as_str()
    }
}

/// `{"diagnostics": […]}`, with paths as entries store them.
pub fn diagnostics(found: &[Diagnostic], layout: &Layout) -> Value {
    let view = |found: &Diagnostic| {
        let inside = RepoPath::top()
            .join(&found.path)
            .filter(|path| !path.is_top());
        let mut view = json!({
            "rule": found.rule,
            "severity": found.severity,
            "message": found.message,
            "path": inside.map_or(found.path.clone(), |path| layout.stored(&path)),
            "line": found.line,
            "hint": found.advice(),
            "commands": found.commands,
        });
        for (key, value) in [("commit", &found.commit), ("diff", &found.diff)] {
            if let Some(value) = value {
                view[key] = json!(value);
            }
        }
        view
    };
    json!({ "diagnostics": found.iter().map(view).collect::<Vec<_>>() })
}
