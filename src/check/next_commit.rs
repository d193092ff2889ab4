//! What the next commit would hold.

use std::thread;

use hcl_base::error::Result;
use hcl_base::tree::FileKind;
use rustc_hash::FxHashSet;

use crate::changelog::{Log, Mapping};
use crate::entry::EntryId;
use crate::git::StoredTree;
use crate::rules;
use crate::workspace::Workspace;

pub struct NextCommit<'a> {
    pub tree: StoredTree<'a>,
    pub log: Log,
    /// Whether it touches the log, and may leave out an entry that is on disk.
    pub may_ignore_entries: bool,
}

impl<'a> NextCommit<'a> {
    /// All that does not depend on what is staged is read while git finds that out.
    pub fn read(workspace: &'a Workspace) -> Result<Self> {
        let Workspace { layout, .. } = workspace;
        let repo = workspace.repo()?;
        repo.foresee_staged()?;
        let disk = workspace.tree.clone();
        let entries = layout.entries();
        let listing = thread::spawn(move || disk.names(&entries));

        let committed = workspace.committed_log()?;
        // The staged config is mostly that on disk.
        if let Ok(config) = workspace.config() {
            Mapping::foresee(config);
            // The index is compared with these, and each is decoded when it is first asked for.
            committed.entries().rev().take(config.rows).for_each(drop);
        }

        rules::foresee_wording();
        let tree = repo.staged_tree()?;
        let changed: Vec<_> = tree.staged().iter().map(|change| &change.path).collect();
        let touches_log = changed.iter().any(|path| layout.owns(path));
        let log = committed.reread(&tree, layout, changed)?;
        let holds_all = || matches!(listing.join(), Ok(Ok(on_disk)) if has_each(&log, &on_disk));
        let may_ignore_entries = touches_log && !holds_all();
        Ok(Self {
            tree,
            log,
            may_ignore_entries,
        })
    }
}

/// Whether a log has each entry among the children of `entries/`.
fn has_each(log: &Log, children: &[(String, FileKind)]) -> bool {
    let held: FxHashSet<_> = log.names().collect();
    let mut names = children.iter().map(|(name, _)| name.as_str());
    names.all(|name| held.contains(name) || !EntryId::is_entry_file(name))
}
