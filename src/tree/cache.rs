//! Values kept between runs. A cache that is missing, damaged, read-only or another version's is only a miss.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Raise the last number when a cached type, or the way in which one is computed, changes.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "/4");

pub fn digest(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

#[derive(Clone, Default)]
pub struct Cache {
    folder: Option<PathBuf>,
}

impl Cache {
    pub fn at(folder: PathBuf) -> Self {
        Self {
            folder: Some(folder),
        }
    }

    pub fn within(&self, name: &str) -> Self {
        Self {
            folder: self.folder.as_ref().map(|folder| folder.join(name)),
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        postcard::from_bytes(Self::verify(
            name,
            &fs::read(self.folder()?.join(name)).ok()?,
        )?)
        .ok()
    }

    /// The encoded value in a file that [`Self::store`] wrote, if it is whole and this version's.
    pub fn verify<'a>(name: &str, file: &'a [u8]) -> Option<&'a [u8]> {
        file.split_last_chunk()
            .filter(|(value, sum)| checksum(name, value) == **sum)
            .map(|(value, _)| value)
    }

    /// Replaces the file in one step, so parallel runs each see a whole one.
    pub fn store<T: Serialize>(&self, name: &str, value: &T) {
        let stored = |folder: &Path| {
            fs::create_dir_all(folder).ok()?;
            let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
            let mut bytes = postcard::to_stdvec(value).ok()?;
            bytes.extend(checksum(name, &bytes));
            file.write_all(&bytes).ok()?;
            file.persist(folder.join(name)).ok()
        };
        self.folder().and_then(stored);
    }

    /// The names of what is stored, newest first.
    pub fn names(&self) -> Vec<String> {
        let files = self
            .folder()
            .and_then(|folder| fs::read_dir(folder).ok())
            .into_iter()
            .flatten()
            .flatten();
        let mut dated: Vec<_> = files
            .filter_map(|file| {
                Some((
                    file.metadata().ok()?.modified().ok()?,
                    file.file_name().into_string().ok()?,
                ))
            })
            .collect();
        dated.sort();
        dated.into_iter().rev().map(|(_, name)| name).collect()
    }

    pub fn keep_newest(&self, count: usize) {
        for (folder, name) in self
            .folder()
            .into_iter()
            .cycle()
            .zip(self.names().iter().skip(count))
        {
            let _ = fs::remove_file(folder.join(name));
        }
    }
}

fn checksum(name: &str, value: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(value, digest(format!("{VERSION}/{name}").as_bytes())).to_le_bytes()
}
