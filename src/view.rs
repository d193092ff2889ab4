//! Entries and diagnostics as programs see them. These shapes are public.

use chrono::NaiveDate;
use hcl_base::diagnostic::Diagnostic;
use hcl_base::tree::RepoPath;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::changelog::{Layout, Log};
use crate::entry::{Component, Entry, EntryId, Fields, Head, Kind, Phenotype, Status};
use crate::method::Layer;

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

/// The view's own keys, which an unknown frontmatter key of the same name must not replace.
const OWN_KEYS: [&str; 4] = ["title", "recorded_status", "path", "sections"];

impl EntryView {
    pub fn new(head: &Head, log: &Log, layout: &Layout) -> Self {
        let fields = &head.fields;
        Self {
            id: head.id.clone(),
            date: head.date,
            title: head.title.clone(),
            status: log.status(head),
            recorded_status: head.recorded_status(),
            kind: head.kind,
            component: fields.component.clone(),
            phenotype: fields.phenotype.clone(),
            layer: head.layer(),
            supersedes: fields.supersedes.clone(),
            superseded_by: log.successor(head).cloned(),
            trace_refs: fields.trace_refs.clone(),
            files_changed: fields.files_changed.clone(),
            commit: fields.commit.clone(),
            path: layout.stored(&layout.entry(&head.id)),
            more: optional_keys(fields),
        }
    }

    pub fn with_sections(entry: &Entry, log: &Log, layout: &Layout) -> Self {
        let mut sections = Map::new();
        for (section, text) in entry.body.sections() {
            sections.insert(section.label().to_owned(), json!(text));
        }
        let mut view = Self::new(&entry.head, log, layout);
        let covers = entry.head.fields.covers.iter();
        let covers: Map<_, _> = covers
            .map(|(path, cover)| (path.clone(), json!(cover.summary())))
            .collect();
        if !covers.is_empty() {
            view = view.with("covers", covers);
        }
        let view = view.with("sections", sections);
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
        let items = self.more.get(key).and_then(Value::as_array);
        items.into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.more.get(key)?.as_str()
    }
}

/// The keys that are written only when set, then those that `hcl` does not know.
fn optional_keys(fields: &Fields) -> Map<String, Value> {
    let mut keys = Map::new();
    if !fields.related_files.is_empty() {
        let mut related = Map::new();
        for (path, why) in &fields.related_files {
            related.insert(path.clone(), json!(why));
        }
        keys.insert("related_files".to_owned(), Value::Object(related));
    }
    if !fields.commits.is_empty() {
        keys.insert("commits".to_owned(), json!(fields.commits));
    }
    if let Some(model) = &fields.model {
        keys.insert("model".to_owned(), json!(model));
    }
    if fields.planned {
        keys.insert("planned".to_owned(), json!(true));
    }
    if let Some(change) = &fields.model_change {
        keys.insert("model_change".to_owned(), json!(change));
    }
    if !fields.cited_turns.is_empty() {
        keys.insert("cited_turns".to_owned(), json!(fields.cited_turns));
    }
    if let Some(failure) = &fields.failure {
        keys.insert("failure".to_owned(), json!(failure));
    }
    if !fields.cases.is_empty() {
        keys.insert("cases".to_owned(), json!(fields.cases));
    }
    if let Some(number) = fields.revision {
        keys.insert("revision".to_owned(), json!(number));
    }
    if let Some(mark) = &fields.revision_of {
        keys.insert("revision_of".to_owned(), json!(mark));
    }
    if let Some(id) = &fields.part_of {
        keys.insert("part_of".to_owned(), json!(id));
    }
    if let Some(id) = &fields.corrects {
        keys.insert("corrects".to_owned(), json!(id));
    }
    if let Some(id) = &fields.verifies {
        keys.insert("verifies".to_owned(), json!(id));
    }
    if let Some(origin) = &fields.imported_from {
        keys.insert("imported_from".to_owned(), json!(origin));
    }
    for (key, value) in fields.extra() {
        if !OWN_KEYS.contains(&key.as_str()) {
            keys.insert(key, value);
        }
    }
    keys
}

/// `{"diagnostics": […]}`, with paths as entries store them.
pub fn diagnostics(found: &[Diagnostic], layout: &Layout) -> Value {
    let views: Vec<_> = found.iter().map(|one| diagnostic(one, layout)).collect();
    json!({ "diagnostics": views })
}

fn diagnostic(found: &Diagnostic, layout: &Layout) -> Value {
    let path = match RepoPath::top().join(&found.path) {
        Some(path) if !path.is_top() => layout.stored(&path),
        _ => found.path.clone(),
    };
    let mut view = json!({
        "rule": found.rule,
        "severity": found.severity,
        "message": found.message,
        "path": path,
        "line": found.line,
        "hint": found.advice(),
        "commands": found.commands,
    });
    if let Some(commit) = &found.commit {
        view["commit"] = json!(commit);
    }
    if let Some(diff) = &found.diff {
        view["diff"] = json!(diff);
    }
    view
}
