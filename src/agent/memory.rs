//! What the hook has already said in a conversation. It is kept beside the caches, and shared by all work trees.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use crate::git::Repo;
use crate::tree::digest;

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Memory {
    folder: PathBuf,
}

impl Memory {
    pub fn of(repo: &Repo, session: &str) -> Self {
        Self {
            folder: repo
                .common_dir()
                .join("hcl")
                .join("conversations")
                .join(name(session)),
        }
    }

    pub fn has(&self, fact: &str) -> bool {
        self.folder.join(name(fact)).exists()
    }

    /// Whether this is new. Where nothing can be written, nothing is: silence is better than repetition.
    pub fn add(&self, fact: &str) -> bool {
        if !self.folder.exists() {
            self.forget_old_conversations();
        }
        let file = fs::create_dir_all(&self.folder)
            .and_then(|()| File::create_new(self.folder.join(name(fact))));
        file.and_then(|mut file| file.write_all(fact.as_bytes()))
            .is_ok()
    }

    pub fn facts(&self) -> impl Iterator<Item = String> + use<> {
        fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|file| fs::read_to_string(file.path()).ok())
    }

    fn forget_old_conversations(&self) {
        for other in self
            .folder
            .parent()
            .and_then(|all| fs::read_dir(all).ok())
            .into_iter()
            .flatten()
            .flatten()
        {
            if other
                .metadata()
                .and_then(|folder| folder.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
            {
                let _ = fs::remove_dir_all(other.path());
            }
        }
    }
}

fn name(text: &str) -> String {
    format!("{:016x}", digest(text.as_bytes()))
}
