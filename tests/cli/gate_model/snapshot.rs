//! The log as one commit or the work tree has it, read without any of `hcl`'s code.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use git2::{Oid, Repository, TreeWalkMode, TreeWalkResult};
use regex::Regex;

/// Which entry this is, whatever its id and its wording.
pub type Marker = usize;

/// Texts by their path below the log's folder.
pub type Files = BTreeMap<String, String>;

pub const FOLDER: &str = "harness_changelog";

static ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"ENTRY-\d{8}-\d+").unwrap());

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub id: String,
    pub marker: Marker,
    /// The word that each edit and revision replaces.
    pub word: String,
    pub number: usize,
    pub pointer: Option<String>,
    pub supersedes: Option<String>,
    pub trace: Option<String>,
    pub is_proposal: bool,
    /// The file without its pointer and its revision.
    pub text: String,
    /// The text without the ids and the trace's name, which a merge may have to change.
    pub wording: String,
}

#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    pub files: Files,
    /// All but those with conflict markers.
    pub entries: Vec<Entry>,
    pub freezes_at_merge: bool,
    pub baseline: Option<String>,
}

fn value(text: &str, key: &str) -> Option<String> {
    let value = text.lines().find_map(|line| line.strip_prefix(key))?;
    let value = value.trim_matches([' ', '"', '[', ']']);
    if value.is_empty() || value == "null" {
        return None;
    }
    Some(value.to_owned())
}

fn without(text: &str, keys: &[&str]) -> String {
    text.split_inclusive('\n')
        .filter(|line| !keys.iter().any(|key| line.starts_with(key)))
        .collect()
}

/// Every word such as `word-7` that starts with `prefix`.
pub fn tokens<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    text.split_whitespace()
        .filter(move |word| word.starts_with(prefix))
}

impl Entry {
    fn parse(id: &str, file: &str) -> Self {
        let token = |prefix| tokens(file, prefix).next().expect(file);
        let text = without(file, &["superseded_by:", "revision:", "revision_of:"]);
        Self {
            id: id.to_owned(),
            marker: token("marker-")["marker-".len()..].parse().unwrap(),
            word: token("word-").to_owned(),
            number: value(file, "revision:").map_or(1, |number| number.parse().unwrap()),
            pointer: value(file, "superseded_by:"),
            supersedes: value(file, "supersedes:"),
            trace: value(file, "trace_refs:"),
            is_proposal: file.contains("status: proposed-not-shipped"),
            wording: ID
                .replace_all(&without(&text, &["trace_refs:"]), "ID")
                .into_owned(),
            text,
        }
    }
}

impl Snapshot {
    fn new(files: Files) -> Self {
        let mut entries = Vec::new();
        for (path, text) in &files {
            if let Some(name) = path.strip_prefix("entries/")
                && !text.contains("<<<<<<<")
            {
                entries.push(Entry::parse(name.trim_end_matches(".md"), text));
            }
        }
        let config = &files["config.toml"];
        Self {
            freezes_at_merge: config.contains("freeze = \"merge\""),
            baseline: value(config, "baseline ="),
            entries,
            files,
        }
    }

    pub fn of_commit(objects: &Repository, commit: Oid) -> Self {
        let root = objects.find_commit(commit).unwrap().tree().unwrap();
        let folder = root.get_name(FOLDER).unwrap().id();
        let mut files = Files::new();
        let folder = objects.find_tree(folder).unwrap();
        let walked = folder.walk(TreeWalkMode::PreOrder, |parent, item| {
            if let Ok(blob) = objects.find_blob(item.id()) {
                let name = String::from_utf8_lossy(item.name_bytes());
                let text = String::from_utf8_lossy(blob.content());
                files.insert(format!("{parent}{name}"), text.into_owned());
            }
            TreeWalkResult::Ok
        });
        walked.unwrap();
        Self::new(files)
    }

    /// Drafts included.
    pub fn on_disk(root: &Path) -> Self {
        let mut files = Files::new();
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            for item in fs::read_dir(root.join(FOLDER).join(&folder)).unwrap() {
                let item = item.unwrap();
                let path = format!("{folder}{}", item.file_name().display());
                if item.path().is_dir() {
                    folders.push(format!("{path}/"));
                } else {
                    files.insert(path, fs::read_to_string(item.path()).unwrap());
                }
            }
        }
        Self::new(files)
    }

    pub fn by_id(&self, id: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.id == id)
    }

    pub fn by_marker(&self, marker: Marker) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.marker == marker)
    }

    pub fn marker_at(&self, id: Option<&str>) -> Option<Marker> {
        Some(self.by_id(id?)?.marker)
    }

    pub fn trace(&self, name: &str) -> Option<&String> {
        self.files.get(&format!("traces/{name}"))
    }

    pub fn evidence(&self, entry: &Entry) -> Option<&String> {
        self.trace(entry.trace.as_ref()?)
    }

    /// An entry that is filed under two ids.
    pub fn doubled(&self) -> Option<Marker> {
        let mut seen = BTreeSet::new();
        let mut markers = self.entries.iter().map(|entry| entry.marker);
        markers.find(|marker| !seen.insert(*marker))
    }
}
