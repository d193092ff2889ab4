//! A commit, or the staging area, as a [`Tree`].

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use hcl_base::error::{Error, Result};
use hcl_base::tree::{FileKind, Limit, Listed, RepoPath, Tree};
use rustc_hash::FxHashMap;

use super::{Change, Id, Item, Repo};

type Items = Rc<FxHashMap<String, Item>>;

pub struct StoredTree<'r> {
    repo: &'r Repo,
    top: Option<Id>,
    /// What is staged on top of the commit.
    staged: Vec<Change>,
    folders: RefCell<HashMap<RepoPath, Items>>,
}

impl Repo {
    /// A commit's files; none for `None`.
    pub fn tree_at(&self, commit: Option<Id>) -> Result<StoredTree<'_>> {
        let top = commit
            .map(|commit| self.tree_and_parents(commit))
            .transpose()?
            .map(|(tree, _)| tree);
        Ok(StoredTree {
            repo: self,
            top,
            staged: Vec::new(),
            folders: RefCell::default(),
        })
    }

    pub fn staged_tree(&self) -> Result<StoredTree<'_>> {
        let head = self.head()?;
        Ok(StoredTree {
            staged: self.staged_since(head)?,
            ..self.tree_at(head)?
        })
    }
}

impl StoredTree<'_> {
    pub fn staged(&self) -> &[Change] {
        &self.staged
    }

    pub fn items(&self, folder: &RepoPath) -> Result<Items> {
        if let Some(items) = self.folders.borrow().get(folder) {
            return Ok(items.clone());
        }
        let tree = self
            .top
            .map(|top| self.repo.subtree(top, folder))
            .transpose()?
            .flatten();
        let mut items = FxHashMap::default();
        let raw = self.repo.raw_tree(tree)?;
        items.reserve(raw.items().count() + self.staged.len());
        items.extend(raw.items().map(|(name, item)| (name.into_owned(), item)));
        for change in &self.staged {
            let Some(below) = change.path.strip(folder) else {
                continue;
            };
            match (below.split_once('/'), change.item) {
                (None, Some(item)) => items.insert(below.to_owned(), item),
                (None, None) => items.remove(below),
                (Some((name, _)), Some(_)) => {
                    items.insert(name.to_owned(), Item::new(b"40000", Id::default()))
                }
                (Some(_), None) => None,
            };
        }
        Ok(self
            .folders
            .borrow_mut()
            .entry(folder.clone())
            .or_insert(Rc::new(items))
            .clone())
    }

    pub fn item(&self, path: &RepoPath) -> Result<Option<Item>> {
        let Some(folder) = path.parent() else {
            return Ok(None);
        };
        Ok(self.items(&folder)?.get(path.name()).copied())
    }
}

impl Tree for StoredTree<'_> {
    fn list(&self, folder: &RepoPath) -> Result<Vec<Listed>> {
        let listed = |(name, item): (&String, &Item)| Listed {
            name: name.clone(),
            kind: item.kind,
            stamp: Some(item.id.stamp()),
        };
        Ok(self.items(folder)?.iter().map(listed).collect())
    }

    /// The folder's id, which also stands for all that its files hold.
    fn folder_stamp(&self, folder: &RepoPath) -> Option<u64> {
        let top = self.top.filter(|_| self.staged.is_empty())?;
        Some(self.repo.subtree(top, folder).ok()??.stamp())
    }

    fn has_stamps(&self, _: &RepoPath, children: &[(&str, Option<u64>)]) -> bool {
        children.iter().all(|(_, stamp)| stamp.is_some())
    }

    fn kind(&self, path: &RepoPath) -> Result<Option<FileKind>> {
        Ok(if path.is_top() {
            Some(FileKind::Folder)
        } else {
            self.item(path)?.map(|item| item.kind)
        })
    }

    fn link(&self, path: &RepoPath) -> Option<String> {
        let item = self.item(path).ok()?.filter(|item| item.is_link)?;
        let target = self.repo.blob(item.id).ok()?;
        Some(String::from_utf8_lossy(&target).into_owned())
    }

    fn read(&self, path: &RepoPath, limit: Limit) -> Result<Option<Vec<u8>>> {
        const MOST_LINKS: usize = 8;
        let mut current = Some(path.clone());
        for _ in 0..MOST_LINKS {
            let Some(at) = current else { break };
            let Some(item) = self.item(&at)? else {
                return Ok(None);
            };
            if item.kind != FileKind::File && !item.is_link {
                break;
            }
            limit.admit(path, self.repo.blob_size(item.id)?)?;
            let bytes = self.repo.blob(item.id)?;
            if !item.is_link {
                return Ok(Some(bytes));
            }
            current = at
                .parent()
                .and_then(|folder| folder.join(&String::from_utf8_lossy(&bytes)));
        }
        Err(
            Error::new(format!("{path} is not a regular file of the repository"))
                .hint("replace it with one"),
        )
    }
}
