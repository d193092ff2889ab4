//! The variables of the environment and of the repository's `.env` files, for masking.

use std::path::PathBuf;

use hcl_base::secret::{self, dotenv};
use hcl_base::tree::{Limit, RepoPath, read_file};

use super::World;
use crate::changelog::Layout;
use crate::git::{Env, Repo};

struct Variables {
    folder: PathBuf,
    env: Env,
}

impl World {
    /// Keeps this world's secret values out of all traces and output from now on.
    pub fn hide_secrets(&self) {
        secret::learn_from(Variables {
            folder: self.folder.clone(),
            env: self.env.clone(),
        });
    }
}

impl Variables {
    fn repo(&self) -> Option<Repo> {
        Repo::open(&self.folder.canonicalize().ok()?, &self.env).ok()
    }

    fn files_of_repo(&self) -> Option<Vec<PathBuf>> {
        let repo = self.repo()?;
        // Listing a long log would take most of the time.
        let entries = Layout::at(&RepoPath::top()).entries();
        let files = repo.files_named(&dotenv::NAMES, &entries).ok()?.into_iter();
        Some(files.map(|file| repo.top().join(file.as_str())).collect())
    }

    fn files_of_folder(&self) -> Vec<PathBuf> {
        let all = std::fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten();
        let named = all.filter(|file| dotenv::is_name(&file.file_name().to_string_lossy()));
        named.map(|file| file.path()).collect()
    }
}

impl secret::Source for Variables {
    fn variables(&self) -> Vec<(String, String)> {
        let mut variables: Vec<_> = self.env.clone().into_iter().collect();
        let files = self
            .files_of_repo()
            .unwrap_or_else(|| self.files_of_folder());
        // A password manager may serve the file through a pipe, which would block.
        for file in files.iter().filter(|file| file.is_file()) {
            if let Ok(bytes) = read_file(file, ".env", Limit::ENTRY) {
                variables.extend(dotenv::variables(&bytes));
            }
        }
        variables
    }

    /// Where git cannot tell, the value stays a secret.
    fn is_public(&self, value: &str) -> bool {
        self.repo().is_some_and(|repo| repo.tracks_text(value))
    }
}
