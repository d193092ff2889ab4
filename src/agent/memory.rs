//! What the hook has seen and said in a conversation. It is kept beside the caches, and shared by
//! all work trees.
//!
//! Each fact is a file of its own, so hooks that run at the same time need no lock: only one of
//! them can create it.

use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hcl_base::tree::digest;
use serde::{Deserialize, Serialize};

use super::watch::Snapshot;
use crate::cache::Cache;
use crate::git::Repo;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Files go by their absolute paths.
#[derive(Serialize, Deserialize)]
pub enum Fact {
    /// The agent changed this harness file, or set out to.
    Edited(String),
    /// It has used an edit tool on a harness file since it last stopped.
    EditedSinceStop,
    /// It, or one of its subagents, was told this file's history.
    Told {
        file: String,
        subagent: Option<String>,
    },
    /// It, or one of its subagents, was shown this checklist.
    Shown {
        checklist: String,
        subagent: Option<String>,
    },
    /// It was reminded of unfinished work when it stopped.
    Reminded,
    /// It was told of the paths that it removed and a prompt still names.
    ToldOfDeadPaths,
}

impl Fact {
    fn stored(&self) -> String {
        serde_json::json!(self).to_string()
    }
}

pub struct Memory {
    folder: PathBuf,
    /// Each work tree has a snapshot of its own.
    snapshot_name: String,
}

impl Memory {
    pub fn of(repo: &Repo, conversation: &str) -> Self {
        let conversations = repo.common_dir().join("hcl").join("conversations");
        Self {
            folder: conversations.join(file_name(conversation)),
            snapshot_name: file_name(&repo.top().to_string_lossy()),
        }
    }

    pub fn has(&self, fact: &Fact) -> bool {
        self.file(fact).exists()
    }

    /// Whether the fact is new. One that cannot be written counts as known, since silence is better
    /// than saying the same at every event.
    pub fn add(&self, fact: &Fact) -> bool {
        self.make_room();
        self.create(fact).is_ok()
    }

    /// Whether the fact was known.
    pub fn remove(&self, fact: &Fact) -> bool {
        fs::remove_file(self.file(fact)).is_ok()
    }

    /// The work tree at the last start or stop.
    pub fn snapshot(&self) -> Option<Snapshot> {
        self.snapshots().load(&self.snapshot_name)
    }

    pub fn keep_snapshot(&self, snapshot: &Snapshot) {
        self.make_room();
        self.snapshots().store(&self.snapshot_name, snapshot);
    }

    fn snapshots(&self) -> Cache {
        Cache::at(self.folder.clone())
    }

    pub fn facts(&self) -> Vec<Fact> {
        let read = |file: DirEntry| serde_json::from_slice(&fs::read(file.path()).ok()?).ok();
        children(&self.folder).filter_map(read).collect()
    }

    fn file(&self, fact: &Fact) -> PathBuf {
        self.folder.join(file_name(&fact.stored()))
    }

    fn create(&self, fact: &Fact) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        File::create_new(self.file(fact))?.write_all(fact.stored().as_bytes())
    }

    /// A new conversation removes the old ones.
    fn make_room(&self) {
        if self.folder.exists() {
            return;
        }
        let Some(conversations) = self.folder.parent() else {
            return;
        };
        for other in children(conversations) {
            if age(&other).is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_dir_all(other.path());
            }
        }
    }
}

/// Those that can be read.
fn children(folder: &Path) -> impl Iterator<Item = DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn age(folder: &DirEntry) -> Option<Duration> {
    folder.metadata().ok()?.modified().ok()?.elapsed().ok()
}

fn file_name(text: &str) -> String {
    format!("{:016x}", digest(text.as_bytes()))
}
