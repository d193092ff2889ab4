//! Values kept between runs. A cache that is missing, damaged, read-only or another build's is only
//! a miss.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hcl_base::tree::digest;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tantivy::Directory;
use tantivy::directory::{MmapDirectory, OwnedBytes};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The digest comes from `build.rs`, and changes with any source file.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "/", env!("HCL_SOURCE_DIGEST"));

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
        postcard::from_bytes(&self.encoded(name)?).ok()
    }

    /// The value as it is stored, without a copy. A file is only ever replaced whole, so the mapped
    /// bytes do not change.
    pub fn encoded(&self, name: &str) -> Option<OwnedBytes> {
        let folder = MmapDirectory::open(self.folder()?).ok()?;
        let file = folder.open_read(Path::new(name)).ok()?.read_bytes().ok()?;
        let (encoded, sum) = file.split_last_chunk()?;
        (checksum(name, encoded) == *sum).then(|| file.slice(0..encoded.len()))
    }

    /// Replaces the file in one step, so parallel runs each see a whole one.
    pub fn store<T: Serialize>(&self, name: &str, value: &T) {
        if let Some(folder) = self.folder() {
            // A value that cannot be stored is computed again next time.
            let _ = write(folder, name, value);
        }
    }

    /// The names of what is stored, newest first.
    pub fn names(&self) -> Vec<String> {
        let Some(Ok(files)) = self.folder().map(fs::read_dir) else {
            return Vec::new();
        };
        let mut dated: Vec<_> = files.flatten().filter_map(time_and_name).collect();
        dated.sort();
        dated.into_iter().rev().map(|(_, name)| name).collect()
    }

    pub fn keep_newest(&self, count: usize) {
        let Some(folder) = self.folder() else {
            return;
        };
        for name in self.names().iter().skip(count) {
            let _ = fs::remove_file(folder.join(name));
        }
    }
}

/// A part of what [`Cache::encoded`] gave, to keep.
pub fn share(encoded: &OwnedBytes, part: &[u8]) -> OwnedBytes {
    let start = part.as_ptr().addr() - encoded.as_ptr().addr();
    encoded.slice(start..start + part.len())
}

fn write<T: Serialize>(folder: &Path, name: &str, value: &T) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    let mut bytes = postcard::to_stdvec(value).map_err(io::Error::other)?;
    bytes.extend(checksum(name, &bytes));
    file.write_all(&bytes)?;
    file.persist(folder.join(name))?;
    Ok(())
}

fn time_and_name(file: fs::DirEntry) -> Option<(SystemTime, String)> {
    let modified = file.metadata().ok()?.modified().ok()?;
    let name = file.file_name().into_string().ok()?;
    Some((modified, name))
}

/// The seed makes another build's file, or another cache's, fail as a damaged one does.
fn checksum(name: &str, value: &[u8]) -> [u8; 8] {
    let seed = digest(format!("{VERSION}/{name}").as_bytes());
    xxh3_64_with_seed(value, seed).to_le_bytes()
}
