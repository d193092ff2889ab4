//! The files on disk.

use std::fs::{self, DirEntry, File, FileType, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rayon::prelude::*;

use super::{FileKind, Limit, Listed, OpenFolder, RepoPath, Tree, digest};
use crate::error::{Error, Result};

#[derive(Clone)]
pub struct WorkTree {
    top: PathBuf,
}

impl WorkTree {
    /// `top` must be canonical: it is what symlinks are held to.
    pub fn new(top: PathBuf) -> Self {
        Self { top }
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    pub fn absolute(&self, path: &RepoPath) -> PathBuf {
        path.parts()
            .fold(self.top.clone(), |folder, part| folder.join(part))
    }

    /// Where a path, which need not exist, really leads. An error if a symlink takes it out of the
    /// tree, or into git's own folder, where credentials and hooks live.
    pub fn confine(&self, path: &RepoPath) -> Result<PathBuf> {
        let existing = path
            .ancestors()
            .find(|path| self.absolute(path).symlink_metadata().is_ok())
            .unwrap_or_default();
        let real = self.absolute(&existing).canonicalize().ok();
        let Some(mut real) = real.filter(|real| self.is_project_path(real)) else {
            let message = format!("{existing} leads outside the repository's files");
            return Err(
                Error::new(message).hint("replace the symlink with a regular file or folder")
            );
        };
        for missing in path.parts().skip(existing.parts().count()) {
            real = real.join(missing);
        }
        Ok(real)
    }

    /// Whether a canonical path lies in the tree, and in no `.git`.
    fn is_project_path(&self, real: &Path) -> bool {
        let Some(inside) = RepoPath::below(&self.top, real) else {
            return false;
        };
        !inside.parts().any(|part| part.eq_ignore_ascii_case(".git"))
    }

    fn children(&self, folder: &RepoPath) -> Result<Vec<DirEntry>> {
        let real = self.confine(folder)?;
        if real != self.absolute(folder) {
            return Err(Error::new(format!(
                "{folder} is reached through a symlink, so git does not track its files"
            ))
            .hint("replace the symlink with a regular folder"));
        }
        match fs::read_dir(real) {
            Err(cause) if is_absent(&cause) => Ok(Vec::new()),
            children => children
                .and_then(Iterator::collect)
                .map_err(|cause| Error::io("list", folder, &cause)),
        }
    }

    /// A folder's children with their kinds. Unlike [`Tree::list`], it looks at none of them.
    pub fn names(&self, folder: &RepoPath) -> Result<Vec<(String, FileKind)>> {
        let mut names = Vec::new();
        for child in self.children(folder)? {
            match child.file_type() {
                Ok(kind) => {
                    let name = child.file_name().to_string_lossy().into_owned();
                    names.push((name, kind_of(kind)));
                }
                Err(cause) if is_absent(&cause) => {}
                Err(cause) => return Err(Error::io("list", folder, &cause)),
            }
        }
        Ok(names)
    }

    /// For reading many files of one folder.
    pub fn open_folder(&self, folder: &RepoPath) -> OpenFolder {
        OpenFolder::at(self.confine(folder).ok().as_deref())
    }

    /// The paths are mostly those of one folder.
    fn read_siblings(&self, paths: &[RepoPath], limit: Limit) -> Vec<Result<Option<Vec<u8>>>> {
        let parent = paths.first().and_then(RepoPath::parent).unwrap_or_default();
        let folder = self.open_folder(&parent);
        let read = |path: &RepoPath| match path
            .strip(&parent)
            .and_then(|name| folder.read(name, limit))
        {
            Some(bytes) => Ok(Some(bytes)),
            None => self.read(path, limit),
        };
        paths.iter().map(read).collect()
    }

    pub fn is_executable(&self, path: &RepoPath) -> bool {
        #[cfg(unix)]
        return self
            .absolute(path)
            .metadata()
            .is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o100 != 0);
        #[cfg(not(unix))]
        self.exists(path)
    }
}

impl Tree for WorkTree {
    fn list(&self, folder: &RepoPath) -> Result<Vec<Listed>> {
        let failed = |cause| Error::io("list", folder, &cause);
        let children = self.children(folder)?;
        let now = SystemTime::now();
        let listed =
            children
                .par_iter()
                .with_min_len(256)
                .filter_map(|child| match child.metadata() {
                    Err(cause) if is_absent(&cause) => None,
                    Err(cause) => Some(Err(failed(cause))),
                    Ok(file) => {
                        let name = child.file_name().to_string_lossy().into_owned();
                        Some(Ok(Listed {
                            name,
                            kind: kind_of(file.file_type()),
                            stamp: stamp(&file, now),
                        }))
                    }
                });
        listed.collect()
    }

    #[cfg(unix)]
    fn folder_stamp(&self, folder: &RepoPath) -> Option<u64> {
        let real = self
            .confine(folder)
            .ok()
            .filter(|real| *real == self.absolute(folder))?;
        stamp(&real.metadata().ok()?, SystemTime::now())
    }

    #[cfg(unix)]
    fn has_stamps(&self, folder: &RepoPath, children: &[(&str, Option<u64>)]) -> bool {
        use rustix::fs::{AtFlags, statat};
        // Threads that share a descriptor contend for it, so each takes its own.
        let unchanged = |children: &[(&str, Option<u64>)]| {
            let Ok(folder) = File::open(self.absolute(folder)) else {
                return false;
            };
            children.iter().all(|(name, known)| {
                let Ok(file) = statat(&folder, *name, AtFlags::SYMLINK_NOFOLLOW) else {
                    return false;
                };
                let modified = Duration::new(file.st_mtime as u64, file.st_mtime_nsec as u32);
                let changed = Duration::new(file.st_ctime as u64, file.st_ctime_nsec as u32);
                *known
                    == Some(stamp_of(
                        file.st_size as u64,
                        modified,
                        changed,
                        file.st_ino,
                    ))
            })
        };
        if children.len() < 1000 {
            unchanged(children)
        } else {
            children.par_chunks(500).all(unchanged)
        }
    }

    fn kind(&self, path: &RepoPath) -> Result<Option<FileKind>> {
        match self.absolute(path).symlink_metadata() {
            Ok(file) => Ok(Some(kind_of(file.file_type()))),
            Err(cause) if is_absent(&cause) => Ok(None),
            Err(cause) => Err(Error::io("read", path, &cause)),
        }
    }

    fn link(&self, path: &RepoPath) -> Option<String> {
        let target = fs::read_link(self.absolute(path)).ok()?;
        Some(match RepoPath::below(&self.top, &target) {
            Some(inside) => inside.seen_from(&path.parent()?),
            None => target.to_string_lossy().into_owned(),
        })
    }

    fn read(&self, path: &RepoPath, limit: Limit) -> Result<Option<Vec<u8>>> {
        let real = self.confine(path)?;
        match real.metadata() {
            Err(cause) if is_absent(&cause) => Ok(None),
            Ok(file) if !file.is_file() => {
                Err(Error::new(format!("{path} is not a regular file"))
                    .hint("move it out of the way"))
            }
            _ => read_file(&real, path.as_str(), limit).map(Some),
        }
    }

    fn read_many(&self, paths: &[RepoPath], limit: Limit) -> Vec<Result<Option<Vec<u8>>>> {
        if paths.len() <= OpenFolder::BATCH {
            return self.read_siblings(paths, limit);
        }
        let batches = paths.par_chunks(OpenFolder::BATCH);
        batches
            .flat_map_iter(|paths| self.read_siblings(paths, limit))
            .collect()
    }
}

/// Reads a file that the user named, wherever it is.
pub fn read_file(path: &Path, name: &str, limit: Limit) -> Result<Vec<u8>> {
    let failed = |cause| Error::io("read", name, &cause);
    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    limit.admit(name, size)?;
    read_into(Vec::with_capacity(size as usize + 1), file, name, limit)
}

pub fn read_stream(stream: impl Read, name: &str, limit: Limit) -> Result<Vec<u8>> {
    read_into(Vec::new(), stream, name, limit)
}

fn read_into(mut bytes: Vec<u8>, stream: impl Read, name: &str, limit: Limit) -> Result<Vec<u8>> {
    stream
        .take(limit.bytes() + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::io("read", name, &cause))?;
    limit.admit(name, bytes.len() as u64)?;
    Ok(bytes)
}

fn is_absent(cause: &io::Error) -> bool {
    matches!(
        cause.kind(),
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
    )
}

fn kind_of(kind: FileType) -> FileKind {
    match kind {
        kind if kind.is_file() => FileKind::File,
        kind if kind.is_dir() => FileKind::Folder,
        _ => FileKind::Other,
    }
}

/// A file written within one tick of the file system's clock could be written again without its
/// times moving, so it gets no stamp yet.
fn stamp(file: &Metadata, now: SystemTime) -> Option<u64> {
    let modified = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    #[cfg(unix)]
    let (changed, inode) = {
        use std::os::unix::fs::MetadataExt;
        (
            Duration::new(
                file.ctime().try_into().ok()?,
                file.ctime_nsec().try_into().ok()?,
            ),
            file.ino(),
        )
    };
    #[cfg(not(unix))]
    let changed = modified;
    #[cfg(not(unix))]
    let inode = 0;
    // A file system that keeps no fractions of a second may tick only every two seconds.
    let is_coarse = changed.subsec_nanos() == 0;
    let tick = Duration::from_millis(if is_coarse { 2100 } else { 50 });
    (UNIX_EPOCH + changed + tick < now).then(|| stamp_of(file.len(), modified, changed, inode))
}

fn stamp_of(size: u64, modified: Duration, changed: Duration, inode: u64) -> u64 {
    digest(
        [
            size,
            modified.as_nanos() as u64,
            changed.as_nanos() as u64,
            inode,
        ]
        .map(u64::to_le_bytes)
        .as_flattened(),
    )
}
