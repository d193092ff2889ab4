//! Paths as people type them on the command line.

use std::path::Path;

use hcl_base::tree::{RepoPath, Tree};

use super::Workspace;
use crate::entry::outside;

impl Workspace {
    /// A path from the command line, unless it is outside the tree.
    pub fn locate(&self, typed: &str) -> Option<RepoPath> {
        let path = Path::new(typed);
        if !path.is_absolute() {
            return self.here.join(typed);
        }
        if let Some(inside) = RepoPath::below(self.tree.top(), path) {
            return Some(inside);
        }
        // The path may reach the tree through a symbolic link.
        let real_folder = path.parent()?.canonicalize().ok()?;
        RepoPath::below(self.tree.top(), &real_folder.join(path.file_name()?))
    }

    /// A path from the command line as an entry stores it. A name that is no path here, such as
    /// that of a prompt kept elsewhere, stays as it was typed.
    pub fn stored(&self, typed: &str) -> String {
        match self.meant_by(typed) {
            Some(path) => self.layout.stored(&path),
            None => typed.to_owned(),
        }
    }

    /// Tries the path from the starting folder, then from the log's home.
    fn meant_by(&self, typed: &str) -> Option<RepoPath> {
        let is_url = typed.contains("://");
        let from_here = if is_url { None } else { self.locate(typed) };
        let from_home = self.layout.resolve(typed);
        for path in [&from_here, &from_home].into_iter().flatten() {
            if self.tree.exists(path) {
                return Some(path.clone());
            }
        }
        if outside::is_name(typed) {
            return None;
        }
        // A file that was deleted is still known by its folder.
        let missing = from_here?;
        let folder = missing.parent()?;
        self.tree.exists(&folder).then_some(missing)
    }

    /// A path as an argument to `hcl` in the starting folder.
    pub fn relative(&self, path: &RepoPath) -> String {
        path.seen_from(&self.here)
    }
}
