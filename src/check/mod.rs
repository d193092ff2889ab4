//! Holds one state of the repository to the gate and the rules.

mod git;
mod next_commit;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::{FileKind, Limit, RepoPath, Tree};
use rustc_hash::FxHashSet;

use crate::changelog::{Config, Stray, Update, read_entries};
use crate::coverage::{Coverage, Project};
use crate::entry::{Entry, Head};
use crate::gate::{Fault, Flaw, GateVerdict, State};
use crate::git::{Change, Id};
use crate::rules::{
    self, Branch, Context, Levels, OnDisk, Reconfigured, broken_link, invalid_entry, secret,
};
use crate::workspace::Workspace;
use git::Answers;
pub use next_commit::NextCommit;

pub struct Checked {
    pub diagnostics: Vec<Diagnostic>,
    /// How many committed entries were compared with their originals, and the commit that added the
    /// first.
    pub compared: usize,
    pub since: Option<Id>,
    /// The files of the new entries.
    pub new_entries: FxHashSet<String>,
    pub base: Option<Id>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    All,
    /// Whether the log is whole and true, and not whether it is complete.
    Log,
}

/// One state, with the gate's verdict on it.
pub struct Inspection<'a> {
    pub workspace: &'a Workspace,
    pub changes: Vec<Change>,
    pub state: State<'a>,
    pub verdict: &'a GateVerdict,
    /// False spares the search for entries that git ignores.
    pub may_ignore_entries: bool,
    pub project: Project<'a>,
}

impl<'a> Inspection<'a> {
    pub fn run(&self, levels: Levels, scope: Scope) -> Result<Checked> {
        self.require_whole_checkout()?;
        let verdict = self.verdict;
        Ok(Checked {
            diagnostics: self.findings(levels, scope)?,
            compared: verdict.compared,
            since: verdict.since,
            new_entries: verdict.new_entries.clone(),
            base: verdict.base,
        })
    }

    fn require_whole_checkout(&self) -> Result<()> {
        let repo = self.workspace.repo()?;
        let layout = self.project.layout;
        let mut faults = self.verdict.faults.iter();
        let any_removed = faults.any(|fault| fault.flaw == Flaw::Removed);
        if any_removed && !self.state.is_staged() && repo.leaves_out(&layout.folder())? {
            let folder = text::quote(layout.folder().as_str()).into_owned();
            let message = format!(
                "this sparse checkout leaves out files of {folder}, so they cannot be checked"
            );
            return Err(Error::new(message).hint(format!("run `git sparse-checkout add {folder}`")));
        }
        Ok(())
    }

    fn faults(&self, context: &Context) -> Result<Vec<Diagnostic>> {
        let repo = self.workspace.repo()?;
        let report = |fault: &Fault| {
            let found = fault.diagnostic(repo, context.layout);
            match (fault.name().parse(), fault.dangles_to()) {
                (Ok(old), Some(successor)) => {
                    broken_link::dangling(context, &old, &successor, found)
                }
                _ => found,
            }
        };
        Ok(self.verdict.faults.iter().map(report).collect())
    }

    fn unreadable_entries(&self, context: &Context) -> Vec<Diagnostic> {
        let unreadable = self.project.log.unreadable();
        let new = unreadable.filter(|(name, _)| self.verdict.new_entries.contains(*name));
        new.map(|(name, problem)| invalid_entry::unreadable(context, name, problem))
            .collect()
    }

    /// Whether this check answers for some such file. A commit answers only for those it touches.
    fn judges(&self, is_wanted: impl Fn(&RepoPath) -> bool) -> bool {
        match self.state {
            State::Staged(tree) => tree.staged().iter().any(|change| is_wanted(&change.path)),
            State::Work(_) => true,
        }
    }

    fn judges_log(&self) -> bool {
        self.judges(|path| self.project.layout.owns(path))
    }

    fn strays(&self) -> Result<Vec<Stray>> {
        if !self.judges_log() {
            return Ok(Vec::new());
        }
        let project = self.project;
        let was_moved = |stray: &Stray| {
            self.verdict
                .faults
                .iter()
                .any(|fault| fault.flaw == Flaw::Removed && fault.name() == stray.id.as_str())
        };
        let mut strays = Stray::all(project.tree, project.layout, project.log)?;
        strays.retain(|stray| !was_moved(stray) && self.judges(|path| *path == stray.path));
        Ok(strays)
    }

    fn ignored_entries(&self) -> Result<Vec<RepoPath>> {
        let entries = self.project.layout.entries();
        // In the work tree, an entry that git does not track is new.
        let may_have_any = match self.state {
            State::Staged(_) => self.judges_log(),
            State::Work(_) => !self.verdict.new_entries.is_empty(),
        };
        if !may_have_any || !self.may_ignore_entries {
            return Ok(Vec::new());
        }
        let mut ignored = self.workspace.repo()?.ignored(&entries)?;
        ignored.retain(|path| {
            path.parent().as_ref() == Some(&entries) && Stray::is_entry(&self.workspace.tree, path)
        });
        Ok(ignored)
    }

    /// `None` also where the base has no log, or a config that cannot be read.
    fn reconfigured(&self, written: &Levels) -> Result<Option<Reconfigured>> {
        let Project { tree, layout, .. } = self.project;
        let path = layout.config();
        let Some(commit) = self.verdict.protected else {
            return Ok(None);
        };
        if !self.judges(|touched| *touched == path) {
            return Ok(None);
        }
        let repo = self.workspace.repo()?;
        let base = repo.tree_at(Some(commit))?;
        let is_same = base.text(&path, Limit::ENTRY).ok() == tree.text(&path, Limit::ENTRY).ok();
        if is_same || !base.exists(&layout.folder()) {
            return Ok(None);
        }
        let Ok(config) = Config::load(&base, layout) else {
            return Ok(None);
        };
        let Ok(levels) = rules::levels(&config, layout) else {
            return Ok(None);
        };
        Ok(Some(Reconfigured {
            commit,
            config,
            levels,
            written: written.clone(),
            files: repo.files(&layout.home)?,
        }))
    }

    /// Oldest first.
    fn new_heads(&self) -> Vec<&'a Head> {
        let log = self.project.log;
        let new = log
            .rows()
            .iter()
            .filter(|row| self.verdict.new_entries.contains(&row.name));
        new.map(|row| log.head(row)).collect()
    }

    /// What the gate and the rules find, each at its level.
    fn findings(&self, mut levels: Levels, scope: Scope) -> Result<Vec<Diagnostic>> {
        let Project { tree, layout, .. } = self.project;
        let workspace = self.workspace;
        let repo = workspace.repo()?;
        let reconfigured = self.reconfigured(&levels)?;
        if let Some(base) = &reconfigured {
            rules::hold_to_base(&mut levels, &base.levels);
        }
        let freeze = self.project.config.freeze;
        let git = Answers::new(workspace, self.state, freeze, self.verdict.protected)?;
        let heads = self.new_heads();
        let ids: Vec<_> = heads.iter().map(|head| &head.id).collect();
        let new = read_entries(tree, layout, self.project.log, &ids)?;
        let changes = &self.changes;
        let touched: Vec<_> = changes.iter().map(|change| change.path.clone()).collect();
        let faults = self.verdict.faults.iter();
        let faulty: Vec<_> = faults.clone().map(|fault| fault.path(layout)).collect();
        let dangling = faults.filter(|fault| fault.flaw == Flaw::Dangling);
        let dangling: Vec<_> = dangling
            .filter_map(|fault| fault.name().parse().ok())
            .collect();
        let log_on_disk = LazyCell::new(|| workspace.log().unwrap_or_default());
        let on_disk = OnDisk {
            tree: &workspace.tree,
            log: &|| &log_on_disk,
            here: &workspace.here,
        };
        let context = Context {
            tree,
            before: &repo.tree_at(self.verdict.base)?,
            layout,
            config: self.project.config,
            levels: &levels,
            mapping: self.project.mapping,
            log: self.project.log,
            new: &new,
            touched: &touched,
            reworded: &[],
            dangling: &dangling,
            faulty: &faulty,
            on_disk: self.state.is_staged().then_some(&on_disk),
            git: Some(&git),
        };
        let mut found = self.faults(&context)?;
        found.extend(self.unreadable_entries(&context));
        found.extend(self.secrets_in_traces(&context)?);
        found.extend(rules::check_entries(&context));

        let coverage = self.coverage(changes, &new, &heads)?;
        let branch = Branch {
            base: self.verdict.base,
            changes,
            coverage: coverage.as_ref(),
            needs_entries: scope == Scope::All && !changes.is_empty(),
            needs_toc: self.needs_toc(),
            judges_log: self.judges_log(),
            strays: &self.strays()?,
            ignored: &self.ignored_entries()?,
            reconfigured: reconfigured.as_ref(),
            git: &git,
        };
        found.extend(rules::check_change(&context, &branch)?);

        // What is mended on disk must be staged too.
        if self.state.is_staged() {
            let stage = on_disk.stage_log(layout);
            for finding in &mut found {
                if finding.commands.last().is_some_and(|last| *last != stage) {
                    finding.commands.push(stage.clone());
                }
            }
        }
        Ok(levels.apply(found))
    }

    fn coverage(
        &self,
        changes: &[Change],
        new: &[Entry],
        heads: &[&'a Head],
    ) -> Result<Option<Coverage<'a>>> {
        let project = self.project;
        let is_harness = |change: &Change| {
            let file = project.layout.stored(&change.path);
            let may_name_model =
                !project.layout.owns(&change.path) && project.mapping.is_config(&file);
            may_name_model || !project.mapping.of(&file).is_empty()
        };
        let mut covers = new
            .iter()
            .flat_map(|entry| entry.head.fields.covers.values());
        if !covers.any(|cover| cover.quoted.is_some() || !cover.fingerprint.is_zero())
            && !changes.iter().any(is_harness)
        {
            return Ok(None);
        }
        let repo = self.workspace.repo()?;
        let State::Staged(tree) = self.state else {
            return Coverage::new(project, repo, self.verdict.base, changes, heads).map(Some);
        };
        // A commit is judged with the rest of its branch, whose entries may cover it.
        let base = self.workspace.branch_point()?;
        let changes = if base == repo.head()? {
            tree.staged().to_vec()
        } else {
            repo.staged_since(base)?
        };
        let new = self.workspace.entries_since(base, project.log)?;
        Coverage::new(project, repo, base, &changes, &new).map(Some)
    }

    fn needs_toc(&self) -> bool {
        let Project { tree, layout, .. } = self.project;
        if !self.judges_log() {
            return false;
        }
        let has_log = self.project.log.names().next().is_some() || tree.exists(&layout.toc());
        has_log
            && (self.project.config.update == Update::Always
                || self.workspace.keeps_toc().unwrap_or(true))
    }

    fn secrets_in_traces(&self, context: &Context) -> Result<Vec<Diagnostic>> {
        let mut found = Vec::new();
        for path in self.incoming_traces()? {
            let content = self.project.tree.read(&path, Limit::EVIDENCE)?;
            found.extend(secret::in_file(
                context,
                &path,
                &text::decode_lossy(&content.unwrap_or_default()),
            ));
        }
        Ok(found)
    }

    /// The files below `traces/` that are new or changed, without those that an old entry froze:
    /// they cannot be mended.
    fn incoming_traces(&self) -> Result<BTreeSet<RepoPath>> {
        let Project {
            tree, layout, log, ..
        } = self.project;
        let repo = self.workspace.repo()?;
        let folder = layout.traces();
        let changes = match self.state {
            State::Staged(staged) if repo.merge_heads().is_empty() => staged.staged().to_vec(),
            State::Work(_) if !tree.list(&folder)?.is_empty() => {
                repo.work_since(self.verdict.base, &folder, &layout.entries())?
            }
            _ => Vec::new(),
        };
        let mut paths: BTreeSet<_> = changes.into_iter().map(|change| change.path).collect();
        paths.retain(|path| {
            path.strip(&folder).is_some() && matches!(tree.kind(path), Ok(Some(FileKind::File)))
        });
        if !paths.is_empty() {
            let is_old = |head: &&Head| !self.verdict.new_entries.contains(&head.id.file_name());
            let cited = log
                .entries()
                .filter(is_old)
                .flat_map(|head| &head.fields.trace_refs);
            for frozen in cited.filter_map(|name| layout.trace(name)) {
                paths.remove(&frozen);
            }
        }
        paths.extend(
            self.verdict
                .new_traces
                .iter()
                .map(|name| folder.child(name)),
        );
        Ok(paths)
    }
}

/// What differs from the base, outside the log.
pub fn changes(workspace: &Workspace, state: State, base: Option<Id>) -> Result<Vec<Change>> {
    let repo = workspace.repo()?;
    let layout = &workspace.layout;
    let mut changes = match state {
        // Before there is a base, nothing has changed: the files are only where the log starts from.
        _ if base.is_none() => Vec::new(),
        // What a merge brings was judged on its own branch.
        State::Staged(_) if !repo.merge_heads().is_empty() => Vec::new(),
        State::Staged(tree) => tree.staged().to_vec(),
        State::Work(_) => repo.work_since(base, &layout.home, &layout.folder())?,
    };
    changes
        .retain(|change| change.path.strip(&layout.home).is_some() && !layout.owns(&change.path));
    Ok(changes)
}
