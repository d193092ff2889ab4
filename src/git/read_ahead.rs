//! Reads a long history's commits on a second core, while the first reads their trees.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use git2::ObjectFormat;
use hcl_base::error::Result;

use super::objects::parse_commit;
use super::{Id, Repo};

/// Commits are handed over in batches of this size. A shorter walk starts no thread.
const BATCH: usize = 256;

/// A commit's tree and parents.
type Commit = (Id, Vec<Id>);

/// It follows one line of first parents. Any other commit is read when it is asked for.
#[derive(Default)]
pub struct ReadAhead {
    asked: usize,
    line: Option<Line>,
}

struct Line {
    /// The commit that `ready`, or else the next batch, starts with.
    next: Option<Id>,
    ready: VecDeque<Commit>,
    batches: Receiver<VecDeque<Commit>>,
}

impl ReadAhead {
    /// The same as [`Repo::tree_and_parents`].
    pub fn tree_and_parents(&mut self, repo: &Repo, commit: Id) -> Result<Commit> {
        self.asked += 1;
        if self.asked == BATCH {
            self.line = Some(Line::start(repo, commit));
        }
        match self.line.as_mut().and_then(|line| line.take(commit)) {
            Some(read) => Ok(read),
            None => repo.tree_and_parents(commit),
        }
    }
}

impl Line {
    fn start(repo: &Repo, commit: Id) -> Self {
        let (sender, batches) = sync_channel(2);
        let path = repo.common_dir().join("objects");
        let format = repo.inner.object_format();
        // Whatever the thread does not deliver is read in the usual way, which names any fault.
        let _ = thread::Builder::new().spawn(move || follow(&path, format, commit, &sender));
        Self {
            next: Some(commit),
            ready: VecDeque::new(),
            batches,
        }
    }

    fn take(&mut self, commit: Id) -> Option<Commit> {
        if self.next != Some(commit) {
            return None;
        }
        if self.ready.is_empty() {
            self.ready = self.batches.recv().ok()?;
        }
        let (tree, parents) = self.ready.pop_front()?;
        self.next = parents.first().copied();
        Some((tree, parents))
    }
}

/// Sends whole batches, until the line ends or nobody listens.
fn follow(
    path: &Path,
    format: ObjectFormat,
    start: Id,
    sender: &SyncSender<VecDeque<Commit>>,
) -> Option<()> {
    // libgit2 shares a pack and its lock among all who open it by one path, and each would wait.
    let objects = git2::Odb::new_ext(format).ok()?;
    objects.add_disk_alternate(path.join(".").to_str()?).ok()?;
    let mut next = start;
    loop {
        let mut batch = VecDeque::with_capacity(BATCH);
        for _ in 0..BATCH {
            let object = objects.read(next.oid().ok()?).ok()?;
            let (tree, parents) = parse_commit(object.data())?;
            next = *parents.first()?;
            batch.push_back((tree, parents));
        }
        sender.send(batch).ok()?;
    }
}
