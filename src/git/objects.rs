//! Commits, trees and blobs, read as raw bytes: a log's tree is large and changes little, so
//! parsing all of it for each commit would dominate a history walk.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use hcl_base::error::{Error, Result};
use hcl_base::tree::{FileKind, RepoPath};

use super::{DAMAGED, Id, Repo, unreadable};

/// What a tree object holds under one name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Item {
    pub id: Id,
    pub kind: FileKind,
    pub(super) is_link: bool,
}

impl Item {
    /// That of a file or of a symlink.
    pub fn blob(self) -> Option<Id> {
        self.file().or(self.is_link.then_some(self.id))
    }

    pub(super) fn new(mode: &[u8], id: Id) -> Self {
        let kind = match mode {
            b"40000" | b"040000" => FileKind::Folder,
            [b'1', b'0', ..] => FileKind::File,
            _ => FileKind::Other,
        };
        Self {
            id,
            kind,
            is_link: mode == b"120000",
        }
    }

    pub fn file(self) -> Option<Id> {
        (self.kind == FileKind::File).then_some(self.id)
    }

    pub fn folder(self) -> Option<Id> {
        (self.kind == FileKind::Folder).then_some(self.id)
    }
}

/// A tree object.
#[derive(Default)]
pub struct RawTree {
    bytes: Rc<[u8]>,
    hash_length: usize,
}

/// An item of a [`RawTree`], with its name.
#[derive(Clone, Copy)]
struct Row<'a> {
    name: &'a [u8],
    item: Item,
    /// Where the next row starts.
    end: usize,
}

impl RawTree {
    /// Where the row that starts at `start` ends.
    fn row_end(&self, start: usize) -> Option<usize> {
        let end = start + memchr::memchr(0, self.bytes.get(start..)?)? + 1 + self.hash_length;
        (end <= self.bytes.len()).then_some(end)
    }

    fn row(&self, start: usize) -> Option<Row<'_>> {
        let end = self.row_end(start)?;
        let (label, hash) = self.bytes[start..end].split_at(end - start - self.hash_length);
        let space = memchr::memchr(b' ', label)?;
        Some(Row {
            name: &label[space + 1..label.len() - 1],
            item: Item::new(&label[..space], Id::from_bytes(hash)?),
            end,
        })
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let row = self.row(next)?;
            next = row.end;
            Some(row)
        })
    }

    pub fn items(&self) -> impl Iterator<Item = (std::borrow::Cow<'_, str>, Item)> {
        self.rows()
            .map(|row| (String::from_utf8_lossy(row.name), row.item))
    }

    pub fn get(&self, name: &str) -> Option<Item> {
        let row = self.rows().find(|row| row.name == name.as_bytes())?;
        Some(row.item)
    }
}

/// The names whose rows differ between two trees, each with its row in `new`.
pub fn changed_items(old: &RawTree, new: &RawTree) -> BTreeMap<String, Option<Item>> {
    // Only the rows between the bytes that both trees start and end with need to be parsed.
    const BLOCK: usize = 256;
    let equal = |(a, b): &(&[u8], &[u8])| a == b;
    let prefix = old
        .bytes
        .chunks_exact(BLOCK)
        .zip(new.bytes.chunks_exact(BLOCK))
        .take_while(equal)
        .count()
        * BLOCK;
    let suffix = old
        .bytes
        .rchunks_exact(BLOCK)
        .zip(new.bytes.rchunks_exact(BLOCK))
        .take_while(equal)
        .count()
        * BLOCK;
    let mut start = 0;
    while let Some(end) = old.row_end(start).filter(|end| *end <= prefix) {
        start = end;
    }
    let mut in_old = start;
    let mut in_new = start;
    let mut changed = BTreeMap::new();
    while old.bytes.len() - in_old != new.bytes.len() - in_new || old.bytes.len() - in_old > suffix
    {
        // Between two changes there may be thousands of equal rows.
        if let Some(end) = old.row_end(in_old)
            && new.bytes[in_new..].starts_with(&old.bytes[in_old..end])
        {
            in_new += end - in_old;
            in_old = end;
            continue;
        }
        let before = old.row(in_old);
        let after = new.row(in_new);
        let order = match (before, after) {
            (Some(before), Some(after)) => sort_key(before).cmp(sort_key(after)),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => break,
        };
        let before = before.filter(|_| order.is_le());
        let after = after.filter(|_| order.is_ge());
        if let Some(row) = before {
            in_old = row.end;
        }
        if let Some(row) = after {
            in_new = row.end;
        }
        let was = before.map(|row| row.item);
        let now = after.map(|row| row.item);
        if was != now
            && let Some(row) = after.or(before)
        {
            // A file that became a folder sorts elsewhere, and is seen twice.
            let slot: &mut Option<Item> = changed
                .entry(String::from_utf8_lossy(row.name).into_owned())
                .or_default();
            *slot = now.or(*slot);
        }
    }
    changed
}

/// Git sorts a folder as if its name ended in `/`.
fn sort_key(row: Row<'_>) -> impl Iterator<Item = u8> {
    let slash = row.item.folder().map(|_| b'/');
    row.name.iter().copied().chain(slash)
}

/// A commit object's tree and parents.
pub(super) fn parse_commit(bytes: &[u8]) -> Option<(Id, Vec<Id>)> {
    let mut lines = bytes.split(|byte| *byte == b'\n');
    let id =
        |line: &[u8], key: &[u8]| Id::parse(std::str::from_utf8(line.strip_prefix(key)?).ok()?);
    let tree = id(lines.next()?, b"tree ")?;
    Some((tree, lines.map_while(|line| id(line, b"parent ")).collect()))
}

impl Repo {
    /// A commit or a tree. Each look at a file starts from the same few, so the last ones are kept.
    fn recent_object(&self, id: Id, kind: &str) -> Result<Rc<[u8]>> {
        const MOST_KEPT: usize = 8;
        let mut recent = self.recent.borrow_mut();
        let place = recent.iter().position(|(known, _)| *known == id);
        let bytes = match place.and_then(|place| recent.remove(place)) {
            Some((_, bytes)) => bytes,
            None => self.object(id, kind)?,
        };
        recent.push_front((id, bytes.clone()));
        recent.truncate(MOST_KEPT);
        Ok(bytes)
    }

    fn object<Bytes: for<'a> From<&'a [u8]>>(&self, id: Id, kind: &str) -> Result<Bytes> {
        match self.inner.odb().map_err(unreadable)?.read(id.oid()?) {
            Ok(object) => Ok(object.data().into()),
            // In a partial clone, git fetches it.
            Err(_) => self
                .run(&["cat-file", kind, &id.to_string()])
                .map(|bytes| bytes.as_slice().into())
                .inspect_err(|_| self.has_lacked_an_object.set(true)),
        }
    }

    /// Whether a read has failed, as in a partial clone that is offline. What was found without
    /// the object must not be cached.
    pub fn has_lacked_an_object(&self) -> bool {
        self.has_lacked_an_object.get()
    }

    pub fn blob(&self, id: Id) -> Result<Vec<u8>> {
        self.object(id, "blob")
    }

    /// The size in bytes. The id may also be that of a tree.
    pub fn blob_size(&self, id: Id) -> Result<u64> {
        match self.inner.odb().map_err(unreadable)?.read_header(id.oid()?) {
            Ok((size, _)) => Ok(size as u64),
            Err(_) => Ok(self.blob(id)?.len() as u64),
        }
    }

    /// The tree with this id; the empty tree for `None`.
    pub fn raw_tree(&self, id: Option<Id>) -> Result<RawTree> {
        let Some(id) = id else {
            return Ok(RawTree::default());
        };
        Ok(RawTree {
            bytes: self.recent_object(id, "tree")?,
            hash_length: id.oid()?.as_bytes().len(),
        })
    }

    /// A commit's tree and parents as the object records them, whatever grafts and replacements
    /// say.
    pub fn tree_and_parents(&self, commit: Id) -> Result<(Id, Vec<Id>)> {
        let bytes = self.recent_object(commit, "commit")?;
        parse_commit(&bytes)
            .ok_or_else(|| Error::new(format!("commit {commit} is damaged")).hint(DAMAGED))
    }

    pub fn first_parent(&self, commit: Id) -> Result<Option<Id>> {
        let (_, parents) = self.tree_and_parents(commit)?;
        if parents.is_empty() || self.shallow_boundary().contains(&commit) {
            return Ok(None);
        }
        Ok(Some(parents[0]))
    }

    /// The folder at `path` below a tree.
    pub fn subtree(&self, tree: Id, path: &RepoPath) -> Result<Option<Id>> {
        path.parts().try_fold(Some(tree), |tree, name| {
            Ok(self.raw_tree(tree)?.get(name).and_then(Item::folder))
        })
    }

    pub fn hasher(&self) -> Hasher {
        Hasher(self.inner.object_format())
    }

    pub(super) fn empty_tree(&self) -> Result<Id> {
        Ok(
            git2::Oid::hash_object_ext(git2::ObjectType::Tree, &[], self.inner.object_format())
                .map_err(unreadable)?
                .into(),
        )
    }
}

/// Gives content the id that it would have as a blob. Unlike a repository, it can be shared between
/// threads.
#[derive(Clone, Copy)]
pub struct Hasher(git2::ObjectFormat);

impl Hasher {
    pub fn bytes(self, content: &[u8]) -> Result<Id> {
        Ok(
            git2::Oid::hash_object_ext(git2::ObjectType::Blob, content, self.0)
                .map_err(unreadable)?
                .into(),
        )
    }

    pub fn file(self, path: &Path) -> Result<Id> {
        Ok(
            git2::Oid::hash_file_ext(git2::ObjectType::Blob, path, self.0)
                .map_err(unreadable)?
                .into(),
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn tree(files: &BTreeMap<u16, u8>) -> RawTree {
        let row = |(name, hash): (&u16, &u8)| {
            [format!("100644 E-{name:04}.md\0").as_bytes(), &[*hash; 20]].concat()
        };
        RawTree {
            bytes: files.iter().flat_map(row).collect(),
            hash_length: 20,
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]
        #[test]
        fn skipping_shared_bytes_misses_no_change(
            old in prop::collection::btree_map(0..200u16, 0..3u8, 0..120),
            edits in prop::collection::vec((0..200u16, prop::option::of(0..3u8)), 0..4),
        ) {
            let mut new = old.clone();
            for (name, hash) in edits {
                match hash {
                    Some(hash) => new.insert(name, hash),
                    None => new.remove(&name),
                };
            }
            let expected: Vec<_> = (0..200)
                .filter(|name| old.get(name) != new.get(name))
                .map(|name| (format!("E-{name:04}.md"), new.get(&name).and_then(|hash| Id::from_bytes(&[*hash; 20]))))
                .collect();
            let changed = changed_items(&tree(&old), &tree(&new));
            let found: Vec<_> = changed.into_iter().map(|(name, item)| (name, item.map(|item| item.id))).collect();
            prop_assert_eq!(found, expected);
        }
    }
}
