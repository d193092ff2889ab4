//! Everything that a job knows of the world.

mod branch;
pub mod deleted;
pub mod renames;
mod typed_paths;
mod variables;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use hcl_base::diagnostic::{Diagnostic, Severity};
use hcl_base::error::{Error, Result};
use hcl_base::tree::{FileKind, Lock, Plan, RepoPath, Tree, WorkTree, digest};

use crate::cache::Cache;
use crate::changelog::toc::Toc;
use crate::changelog::{self, Config, FOLDER, Ids, Layout, Log, Mapping, Purpose, Stray, Update};
use crate::coverage::Project;
use crate::draft::Numbers;
use crate::entry::{Entry, EntryId};
use crate::gate::{Gate, Trunk};
use crate::git::{Env, Repo, WorkStatus};
use crate::rules::{self, Levels, unread_entry};

#[derive(Clone)]
pub struct World {
    /// Where to start: the current folder, or the one that `-C` names.
    pub folder: PathBuf,
    pub today: NaiveDate,
    pub env: Env,
}

pub struct Workspace {
    pub world: World,
    pub tree: WorkTree,
    pub layout: Layout,
    /// The starting folder.
    pub here: RepoPath,
    /// Most jobs work without one, so the error waits for a job that does not.
    repo: Result<Repo>,
    settings: OnceCell<Result<Configured>>,
    mapping: OnceCell<Result<Mapping>>,
}

struct Configured {
    config: Config,
    levels: Levels,
}

/// Where a workspace looks for its log.
enum HomeSearch {
    StartOnly,
    Upwards,
}

impl Workspace {
    /// The nearest log at or above the starting folder.
    pub fn open(world: &World) -> Result<Self> {
        let workspace = Self::nearest(world)?;
        if workspace.has_log() {
            Ok(workspace)
        } else {
            Err(workspace.no_log())
        }
    }

    /// As [`Self::open`], but for the starting folder where there is no log.
    pub fn nearest(world: &World) -> Result<Self> {
        Self::new(world, HomeSearch::Upwards)
    }

    /// For a log in the starting folder, which need not exist yet.
    pub fn here(world: &World) -> Result<Self> {
        Self::new(world, HomeSearch::StartOnly)
    }

    fn new(world: &World, search: HomeSearch) -> Result<Self> {
        let start = world.folder.canonicalize().map_err(|cause| {
            Error::io("enter", world.folder.display(), &cause).hint(
                "check the path. If a git hook names it and the log has moved, \
                 run `hcl install git-hook` in its new folder",
            )
        })?;
        let repo = Repo::open(&start, &world.env);
        let top = repo.as_ref().ok().map(Repo::top);
        let home = match search {
            HomeSearch::StartOnly => &start,
            HomeSearch::Upwards => nearest_home(&start, top).unwrap_or(&start),
        };
        let top = top.unwrap_or(home).to_owned();
        Ok(Self {
            world: world.clone(),
            layout: Layout {
                home: RepoPath::below(&top, home).unwrap_or_default(),
            },
            here: RepoPath::below(&top, &start).unwrap_or_default(),
            tree: WorkTree::new(top),
            repo,
            settings: OnceCell::new(),
            mapping: OnceCell::new(),
        })
    }

    pub fn move_to(&mut self, layout: Layout) {
        self.layout = layout;
        self.settings = OnceCell::new();
        self.mapping = OnceCell::new();
    }

    pub fn has_log(&self) -> bool {
        self.has_log_at(&self.layout.home)
    }

    pub fn has_log_at(&self, home: &RepoPath) -> bool {
        holds_log(&self.tree.absolute(home))
    }

    pub fn no_log(&self) -> Error {
        Error::new(format!("there is no {FOLDER}/ here or in a folder above"))
            .hint("start a log with `hcl init`, or name the folder that has one with `-C DIR`")
    }

    pub fn repo(&self) -> Result<&Repo> {
        self.repo.as_ref().map_err(Clone::clone)
    }

    fn settings(&self) -> Result<&Configured> {
        let settings = self.settings.get_or_init(|| {
            let config = Config::load(&self.tree, &self.layout)?;
            let levels = rules::levels(&config, &self.layout)?;
            Ok(Configured { config, levels })
        });
        settings.as_ref().map_err(Clone::clone)
    }

    pub fn config(&self) -> Result<&Config> {
        Ok(&self.settings()?.config)
    }

    pub fn levels(&self) -> Result<&Levels> {
        Ok(&self.settings()?.levels)
    }

    pub fn mapping(&self) -> Result<&Mapping> {
        self.mapping_for(None)
    }

    /// A hook that is asked only about `paths` is spared a search of the repository where that is
    /// needless. The first call decides.
    pub fn mapping_for(&self, paths: Option<&[RepoPath]>) -> Result<&Mapping> {
        let read = || {
            let mapping = Mapping::new(self.config()?)?;
            Ok(mapping.with_reach(&self.tree, &self.layout, &self.files_to_search(paths)?))
        };
        self.mapping
            .get_or_init(read)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// The files among which to look for prompts that lead to `paths`. Source code neither
    /// imports a document nor is brought in as one.
    pub fn files_to_search(&self, paths: Option<&[RepoPath]>) -> Result<Vec<RepoPath>> {
        let is_code = |path: &RepoPath| hcl_prompt::extract::is_source(path.as_str());
        let is_only_code = paths.is_some_and(|paths| paths.iter().all(is_code));
        let Some(repo) = self.repo.as_ref().ok().filter(|_| !is_only_code) else {
            return Ok(Vec::new());
        };
        let mut files = repo.files_except(&self.layout.home, &self.layout.folder())?;
        if paths.is_some() {
            files.retain(|path| !is_code(path));
        }
        Ok(files)
    }

    /// This log's cache in this work tree. `HCL_NO_CACHE` turns it off.
    pub fn cache(&self) -> Cache {
        let Ok(repo) = &self.repo else {
            return Cache::default();
        };
        if self.world.env.contains_key("HCL_NO_CACHE") {
            return Cache::default();
        }
        let name = format!("{:016x}", digest(self.layout.home.as_str().as_bytes()));
        Cache::at(repo.git_dir().join("hcl").join(name))
    }

    pub fn log(&self) -> Result<Log> {
        self.log_for(Purpose::Read)
    }

    pub fn log_to_change(&self) -> Result<Log> {
        self.log_for(Purpose::Change)
    }

    fn log_for(&self, purpose: Purpose) -> Result<Log> {
        // A faulty config stops every job, even one that reads nothing from it.
        self.config()?;
        Log::load(&self.tree, &self.layout, &self.cache(), purpose)
    }

    /// The log as `HEAD` has it. Its cache goes by hashes, so no file on disk is looked at.
    pub fn committed_log(&self) -> Result<Log> {
        let repo = self.repo()?;
        let cache = self.cache().within("committed");
        Log::load(
            &repo.tree_at(repo.head()?)?,
            &self.layout,
            &cache,
            Purpose::Read,
        )
    }

    /// The work tree's log by git's word for what has changed, which serves only for advice.
    pub fn log_by(&self, status: &WorkStatus) -> Result<Log> {
        self.config()?;
        let committed = self.committed_log()?;
        if committed.rows().is_empty() || status.ignores_any_of(&self.layout.entries()) {
            return self.log();
        }
        committed.reread(&self.tree, &self.layout, &status.uncommitted)
    }

    /// Only right while the lock is held.
    pub fn numbers(&self, log: &Log) -> Result<Numbers> {
        let repo = self.repo.as_ref().ok();
        let config = self.config()?;
        let mut numbers = Numbers::survey(repo, &self.layout, config, log, &self.cache())?;
        // An entry that was deleted keeps its id, which nothing else would tell from the next one's.
        if config.ids == Ids::Sequential && repo.is_some() {
            for name in self.gate(config)?.at_head()?.removed() {
                numbers.note(name);
            }
        }
        Ok(numbers)
    }

    pub fn entry(&self, id: &EntryId) -> Result<Entry> {
        changelog::read_entry(&self.tree, &self.layout, id)
    }

    /// The warning for an entry that was just written, if git ignores it.
    pub fn ignored_entry_warnings(&self, id: &EntryId) -> Vec<Diagnostic> {
        let (Ok(repo), Ok(levels)) = (self.repo(), self.levels()) else {
            return Vec::new();
        };
        let warning = |path: &RepoPath| Diagnostic {
            severity: Severity::Warning,
            ..unread_entry::ignored(path, &self.here)
        };
        let path = self.layout.entry(id);
        // This is the cheaper question, since git lists no folder for it.
        if !repo.would_ignore(&path) {
            return Vec::new();
        }
        // The entry is written, so a failure to ask is no reason to fail.
        let ignored = repo.ignored(&path).unwrap_or_default();
        levels.apply(ignored.iter().map(warning).collect())
    }

    /// One lock serves all work trees of a repository, since they share the entries' numbers.
    pub fn lock(&self) -> Result<Lock> {
        match &self.repo {
            Ok(repo) => Lock::take(
                repo.common_dir(),
                Some(repo.git_dir().join("hcl").join("scratch")),
            ),
            Err(_) => Lock::take(self.tree.top(), None),
        }
    }

    pub fn gate<'a>(&'a self, config: &'a Config) -> Result<Gate<'a>> {
        Ok(Gate {
            repo: self.repo()?,
            layout: &self.layout,
            config,
            env: &self.world.env,
            cache: self.cache(),
            requires_trunk: false,
            uncommitted: None,
        })
    }

    pub fn trunk(&self) -> Result<Trunk> {
        Trunk::find(self.repo()?, &self.layout, self.config()?, &self.world.env)
    }

    /// The log as it will be after `plan`, which gains the index that goes with it.
    pub fn with_toc(&self, log: Log, plan: &mut Plan) -> Result<Log> {
        let log = log.reread(&plan.over(&self.tree), &self.layout, plan.paths())?;
        if self.keeps_toc()? {
            self.plan_toc(&log, plan)?;
        }
        Ok(log)
    }

    pub fn plan_toc(&self, log: &Log, plan: &mut Plan) -> Result<()> {
        let toc = Toc::read(&plan.over(&self.tree), &self.layout, log, self.config()?)?;
        if !toc.is_current() {
            plan.write(self.layout.toc(), toc.wanted);
        }
        Ok(())
    }

    /// Under `index.update = "trunk"`, other branches leave the index alone.
    pub fn keeps_toc(&self) -> Result<bool> {
        if self.config()?.update == Update::Always {
            return Ok(true);
        }
        let Ok(repo) = &self.repo else {
            return Ok(true);
        };
        Ok(self.trunk().is_ok_and(|trunk| trunk.is_checked_out(repo)))
    }

    pub fn is_file(&self, path: &RepoPath) -> bool {
        matches!(self.tree.kind(path), Ok(Some(FileKind::File)))
    }

    /// A note for each entry that cannot be read, or that is not where entries are read.
    pub fn skipped_entries(&self, log: &Log) -> Vec<String> {
        let mut notes = Vec::new();
        for (name, problem) in log.unreadable() {
            let path = self.relative(&self.layout.entries().child(name));
            notes.push(format!("skipped {}", problem.clone().into_error(path)));
        }
        let layout = &self.layout;
        // A folder that cannot be listed is for `hcl check` to report.
        for stray in Stray::all(&self.tree, layout, log).unwrap_or_default() {
            notes.push(format!(
                "skipped {}: {}; `hcl check` says how to mend that",
                self.relative(&stray.path),
                stray.cause(layout)
            ));
        }
        notes
    }

    pub fn project<'a>(&'a self, log: &'a Log) -> Result<Project<'a>> {
        Ok(Project {
            tree: &self.tree,
            layout: &self.layout,
            config: self.config()?,
            mapping: self.mapping()?,
            log,
        })
    }
}

/// The first folder from `start` upwards that holds a log, within the repository if there is one.
fn nearest_home<'a>(start: &'a Path, top: Option<&Path>) -> Option<&'a Path> {
    start
        .ancestors()
        .take_while(|folder| top.is_none_or(|top| folder.starts_with(top)))
        .find(|folder| holds_log(folder))
}

/// A folder that only has the name, such as a Python package, is no log.
pub fn holds_log(folder: &Path) -> bool {
    let log = folder.join(FOLDER);
    let parts = [
        log.join("entries"),
        log.join("config.toml"),
        folder.join("HARNESS_CHANGELOG.md"),
    ];
    log.is_dir() && parts.iter().any(|part| part.exists())
}
