//! All that a rule may look at.

use hcl_base::diagnostic::{Diagnostic, Rule};
use hcl_base::text;
use hcl_base::tree::{RepoPath, Tree};

use super::{Git, Levels};
use crate::changelog::{Config, Layout, Log, Mapping, Stray};
use crate::coverage::Coverage;
use crate::entry::{Entry, EntryId, Head, Section, is_placeholder};
use crate::git::{Change, Id};

/// The state being checked, and what is new in it.
pub struct Context<'a> {
    pub tree: &'a dyn Tree,
    /// The files as they were at the base.
    pub before: &'a dyn Tree,
    pub layout: &'a Layout,
    pub config: &'a Config,
    pub levels: &'a Levels,
    pub mapping: &'a Mapping,
    pub log: &'a Log,
    pub new: &'a [Entry],
    /// The files outside the log that the change touches, if only for one of its commits.
    pub touched: &'a [RepoPath],
    /// Those in which a configured prompt changed, for an entry that has no component yet.
    pub reworded: &'a [String],
    /// The entries whose flip leads nowhere, which the gate reports.
    pub dangling: &'a [EntryId],
    /// The files that the gate reports, and that `restore` puts back.
    pub faulty: &'a [RepoPath],
    /// Where the staging area is being checked.
    pub on_disk: Option<&'a OnDisk<'a>>,
    /// `None` for entries that are about to be written.
    pub git: Option<&'a dyn Git>,
}

/// The work tree, which may hold what the staging area lacks.
pub struct OnDisk<'a> {
    pub tree: &'a dyn Tree,
    /// Only some findings need it, and the hook runs at every commit.
    pub log: &'a dyn Fn() -> &'a Log,
    /// The folder in which the commands of a hint will be run.
    pub here: &'a RepoPath,
}

/// The change as a whole, which only `hcl check` judges.
pub struct Branch<'a> {
    /// What the change is counted from. `None` before there is a base.
    pub base: Option<Id>,
    /// What differs from the base, outside the log.
    pub changes: &'a [Change],
    /// `None` where no entry is new and no harness file changed.
    pub coverage: Option<&'a Coverage<'a>>,
    /// Whether this change must bring its entries. A merge's were judged on their own branch.
    pub needs_entries: bool,
    /// Whether this change must bring the index up to date.
    pub needs_toc: bool,
    /// Whether the log's own files are judged. A commit that touches none is not held to them.
    pub judges_log: bool,
    /// The files that hold an entry and are not read, without those that the gate reports as moved.
    pub strays: &'a [Stray],
    /// The entries on disk that git ignores.
    pub ignored: &'a [RepoPath],
    pub reconfigured: Option<&'a Reconfigured>,
    pub git: &'a dyn Git,
}

/// The base's settings, where the change has other ones.
pub struct Reconfigured {
    pub commit: Id,
    pub config: Config,
    pub levels: Levels,
    /// The change's own levels as its config has them, before the base has raised any.
    pub written: Levels,
    /// The files that either config could watch.
    pub files: Vec<RepoPath>,
}

impl Context<'_> {
    pub(super) fn at_field(
        &self,
        rule: &Rule,
        entry: &Entry,
        key: &str,
        message: impl Into<String>,
    ) -> Diagnostic {
        rule.at(
            self.layout.entry(&entry.head.id),
            entry.line_of(key),
            message,
        )
    }

    pub(super) fn at_section(
        &self,
        rule: &Rule,
        entry: &Entry,
        section: Section,
        message: impl Into<String>,
    ) -> Diagnostic {
        rule.at(
            self.layout.entry(&entry.head.id),
            entry.body.line_of(section),
            message,
        )
    }

    /// Reports a section that is filled in and whose wording `is_faulty`. An empty one is
    /// `missing-section`'s business.
    pub(super) fn wording(
        &self,
        rule: &Rule,
        entry: &Entry,
        section: Section,
        message: &str,
        is_faulty: impl Fn(&str) -> bool,
    ) -> Vec<Diagnostic> {
        let Some(text) = entry.body.get(section) else {
            return Vec::new();
        };
        if is_placeholder(text) || !is_faulty(text) {
            return Vec::new();
        }
        let found = self.at_section(rule, entry, section, message);
        vec![self.by_editing(entry, found)]
    }

    /// `git commit -a` leaves a new entry behind. Where such an entry `mends` a finding, staging it
    /// is the advice.
    pub fn or_stage(&self, found: Diagnostic, mends: impl Fn(&Head) -> bool) -> Diagnostic {
        let Some(on_disk) = self.on_disk else {
            return found;
        };
        let log = (on_disk.log)();
        let rows = log.rows().iter().map(|row| log.head(row));
        let mut unstaged = rows.filter(|head| !self.log.has(&head.id));
        match unstaged.find(|head| mends(head)) {
            Some(head) => Diagnostic {
                hint: format!("{} is written, and not staged", head.id),
                commands: vec![on_disk.stage_log(self.layout)],
                ..found
            },
            None => found,
        }
    }
}

impl OnDisk<'_> {
    pub fn stage_log(&self, layout: &Layout) -> String {
        self.stage(&[layout.folder(), layout.toc()])
    }

    pub(super) fn stage(&self, paths: &[RepoPath]) -> String {
        let word = |path: &RepoPath| text::quote(&path.seen_from(self.here)).into_owned();
        let words: Vec<_> = paths.iter().map(word).collect();
        format!("git add -- {}", words.join(" "))
    }
}
