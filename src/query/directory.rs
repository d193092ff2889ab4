//! The files of a search index as one cached file, which is searched where it lies.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_bytes::{ByteBuf, Bytes};
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    DirectoryLock, FileHandle, Lock, OwnedBytes, RamDirectory, WatchCallback, WatchHandle, WritePtr,
};
use tantivy::{Directory, Index};

use crate::cache::{self, Cache};

/// Read-only.
#[derive(Clone, Debug)]
pub struct Packed(Arc<HashMap<PathBuf, OwnedBytes>>);

impl Packed {
    pub fn load(cache: &Cache, cached: &str) -> Option<Self> {
        let encoded = cache.encoded(cached)?;
        let files: Vec<(&Path, &Bytes)> = postcard::from_bytes(&encoded).ok()?;
        let files = files
            .into_iter()
            .map(|(name, content)| (name.to_owned(), cache::share(&encoded, content)));
        Some(Self(Arc::new(files.collect())))
    }

    pub fn store(index: &Index, cache: &Cache, cached: &str) {
        let names = index
            .directory()
            .list_managed_files()
            .into_iter()
            .chain([PathBuf::from(".managed.json")]);
        let files = names.filter_map(|name| {
            index
                .directory()
                .atomic_read(&name)
                .ok()
                .map(|content| (name, ByteBuf::from(content)))
        });
        cache.store(cached, &files.collect::<Vec<_>>());
    }

    /// A copy in memory that can be written to.
    pub fn unpack(&self) -> Option<Index> {
        let directory = RamDirectory::create();
        for (name, content) in self.0.iter() {
            directory.atomic_write(name, content).ok()?;
        }
        Index::open(directory).ok()
    }

    fn get(&self, path: &Path) -> Result<&OwnedBytes, OpenReadError> {
        self.0
            .get(path)
            .ok_or_else(|| OpenReadError::FileDoesNotExist(path.to_owned()))
    }
}

impl Directory for Packed {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        Ok(Arc::new(self.get(path)?.clone()))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        Ok(self.get(path)?.to_vec())
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        Ok(self.0.contains_key(path))
    }

    fn acquire_lock(&self, _: &Lock) -> Result<DirectoryLock, LockError> {
        Ok(Box::new(()).into())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        Err(DeleteError::IoError {
            io_error: Arc::new(io::ErrorKind::ReadOnlyFilesystem.into()),
            filepath: path.to_owned(),
        })
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        Err(OpenWriteError::wrap_io_error(
            io::ErrorKind::ReadOnlyFilesystem.into(),
            path.to_owned(),
        ))
    }

    fn atomic_write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::ReadOnlyFilesystem.into())
    }
}
