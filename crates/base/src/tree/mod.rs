//! One view of files, whether they are on disk, staged, committed or only planned.

mod disk;
mod links;
mod lock;
mod open_folder;
mod path;
mod plan;
mod undo;
mod write;

pub use disk::{WorkTree, read_file, read_stream};
pub use links::Followed;
pub use lock::Lock;
pub use open_folder::OpenFolder;
pub use path::RepoPath;
pub use plan::Plan;

use crate::error::{Error, Result};
use crate::text;

/// Entries store these, so they can never change.
pub fn digest(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// The most that `hcl` reads of one file.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    mebibytes: u64,
    what: &'static str,
}

impl Limit {
    pub const ENTRY: Self = Self {
        mebibytes: 1,
        what: "an entry",
    };
    pub const TEXT: Self = Self {
        mebibytes: 64,
        what: "a text file",
    };
    pub const EVIDENCE: Self = Self {
        mebibytes: 256,
        what: "a trace or eval file",
    };

    pub fn bytes(self) -> u64 {
        self.mebibytes << 20
    }

    pub fn admit(self, name: impl std::fmt::Display, size: u64) -> Result<()> {
        if size <= self.bytes() {
            return Ok(());
        }
        Err(Error::new(format!(
            "{name} is over the limit of {} MiB for {}",
            self.mebibytes, self.what
        ))
        .hint("keep only the part that matters"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    /// A symlink, a submodule, a pipe.
    Other,
}

#[derive(Debug, Clone)]
pub struct Listed {
    pub name: String,
    pub kind: FileKind,
    /// Changes whenever the content does. `None` where that cannot be promised.
    pub stamp: Option<u64>,
}

pub trait Tree {
    /// A folder's children, in no order. A missing folder has none.
    fn list(&self, folder: &RepoPath) -> Result<Vec<Listed>>;

    /// Changes when a child is added, removed or replaced. `None` where listing the folder is no
    /// dearer.
    fn folder_stamp(&self, _folder: &RepoPath) -> Option<u64> {
        None
    }

    /// Whether each of these children still has its stamp, in a folder that still has its own.
    fn has_stamps(&self, _folder: &RepoPath, _children: &[(&str, Option<u64>)]) -> bool {
        false
    }

    fn kind(&self, path: &RepoPath) -> Result<Option<FileKind>>;

    /// The target of a symlink, as it is written. `None` for anything else.
    fn link(&self, _path: &RepoPath) -> Option<String> {
        None
    }

    /// A file's bytes. A symlink is followed only while it stays inside the tree.
    fn read(&self, path: &RepoPath, limit: Limit) -> Result<Option<Vec<u8>>>;

    fn read_many(&self, paths: &[RepoPath], limit: Limit) -> Vec<Result<Option<Vec<u8>>>> {
        paths.iter().map(|path| self.read(path, limit)).collect()
    }

    /// A file as [`text::decode`] reads it.
    fn text(&self, path: &RepoPath, limit: Limit) -> Result<Option<String>> {
        let Some(bytes) = self.read(path, limit)? else {
            return Ok(None);
        };
        Ok(Some(
            text::decode(&bytes)
                .map_err(|error| error.within(path))?
                .into_owned(),
        ))
    }

    /// A file that is about to be edited in place, so with its byte order mark and line endings.
    fn verbatim(&self, path: &RepoPath, limit: Limit) -> Result<Option<String>> {
        let not_text =
            |_| Error::new(format!("{path} is not UTF-8 text")).hint("save the file as UTF-8");
        self.read(path, limit)?
            .map(|bytes| String::from_utf8(bytes).map_err(not_text))
            .transpose()
    }

    fn exists(&self, path: &RepoPath) -> bool {
        matches!(self.kind(path), Ok(Some(_)))
    }
}
