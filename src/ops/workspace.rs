//! Everything that a job knows of the world.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use chrono::NaiveDate;

use crate::changelog::toc::Toc;
use crate::changelog::{self, Config, FOLDER, Layout, Log, Mapping, Update};
use crate::entry::{Entry, EntryId};
use crate::error::{Error, Result};
use crate::gate::{Gate, Trunk};
use crate::git::{Env, Repo};
use crate::rules::Levels;
use crate::tree::{Cache, FileKind, Lock, Plan, RepoPath, Tree, WorkTree, digest};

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
    settings: OnceCell<Result<(Config, Levels)>>,
    mapping: OnceCell<Result<Mapping>>,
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
        Self::new(world, |start, top| {
            let inside = |folder: &&Path| top.is_none_or(|top| folder.starts_with(top));
            start
                .ancestors()
                .take_while(inside)
                .find(|folder| holds_log(folder))
                .unwrap_or(start)
        })
    }

    /// For a log in the starting folder, which need not exist yet.
    pub fn here(world: &World) -> Result<Self> {
        Self::new(world, |start, _| start)
    }

    fn new(
        world: &World,
        find_home: impl for<'a> Fn(&'a Path, Option<&Path>) -> &'a Path,
    ) -> Result<Self> {
        let start = world.folder.canonicalize().map_err(|cause| {
            Error::io("enter", world.folder.display(), &cause)
                .hint("check the path. If a git hook names it and the log has moved, run `hcl install git-hook` in its new folder")
        })?;
        let repo = Repo::open(&start, &world.env);
        let top = repo.as_ref().ok().map(Repo::top);
        let home = find_home(&start, top);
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
        (self.layout, self.settings, self.mapping) = (layout, OnceCell::new(), OnceCell::new());
    }

    pub fn has_log(&self) -> bool {
        holds_log(&self.tree.absolute(&self.layout.home))
    }

    pub fn no_log(&self) -> Error {
        Error::new(format!("there is no {FOLDER}/ here or in a folder above"))
            .hint("start a log with `hcl init`, or name the folder that has one with `-C DIR`")
    }

    pub fn repo(&self) -> Result<&Repo> {
        self.repo.as_ref().map_err(Clone::clone)
    }

    fn settings(&self) -> Result<&(Config, Levels)> {
        let load = || {
            Config::load(&self.tree, &self.layout).and_then(|config| {
                Levels::new(&config, &self.layout).map(|levels| (config, levels))
            })
        };
        self.settings
            .get_or_init(load)
            .as_ref()
            .map_err(Clone::clone)
    }

    pub fn config(&self) -> Result<&Config> {
        Ok(&self.settings()?.0)
    }

    pub fn levels(&self) -> Result<&Levels> {
        Ok(&self.settings()?.1)
    }

    pub fn mapping(&self) -> Result<&Mapping> {
        self.mapping
            .get_or_init(|| Mapping::read(self.config()?, &self.tree, &self.layout))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// This log's cache in this work tree. `HCL_NO_CACHE` turns it off.
    pub fn cache(&self) -> Cache {
        let name = format!("{:016x}", digest(self.layout.home.as_str().as_bytes()));
        let repo = self
            .repo
            .as_ref()
            .ok()
            .filter(|_| !self.world.env.contains_key("HCL_NO_CACHE"));
        repo.map_or_else(Cache::default, |repo| {
            Cache::at(repo.git_dir().join("hcl").join(name))
        })
    }

    pub fn log(&self) -> Result<Log> {
        self.config()?;
        Log::load(&self.tree, &self.layout, &self.cache())
    }

    pub fn entry(&self, id: &EntryId) -> Result<Entry> {
        changelog::read_entry(&self.tree, &self.layout, id)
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
        })
    }

    pub fn trunk(&self) -> Result<Trunk> {
        Trunk::find(self.repo()?, &self.layout, self.config()?)
    }

    /// The log as it will be after `plan`, which gains the index that goes with it.
    pub fn with_toc(&self, log: Log, plan: &mut Plan) -> Result<Log> {
        let entries = plan
            .paths()
            .filter(|path| path.parent() == Some(self.layout.entries()));
        let log = log.reread(
            &plan.over(&self.tree),
            &self.layout,
            entries.map(RepoPath::name),
        )?;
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
        let on_trunk = |repo| self.trunk().is_ok_and(|trunk| trunk.is_checked_out(repo));
        Ok(self.config()?.update == Update::Always || self.repo.as_ref().map_or(true, on_trunk))
    }

    /// A path from the command line, unless it is outside the tree.
    pub fn locate(&self, typed: &str) -> Option<RepoPath> {
        let path = Path::new(typed);
        if !path.is_absolute() {
            return self.here.join(typed);
        }
        let real = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        RepoPath::below(self.tree.top(), path)
            .or_else(|| RepoPath::below(self.tree.top(), &real()?))
    }

    /// A path from the command line as an entry stores it. A name that is no path here, such as that of a prompt kept
    /// elsewhere, stays as it was typed.
    pub fn stored(&self, typed: &str) -> String {
        let is_there = |path: &RepoPath| {
            self.tree.exists(path)
                || path
                    .parent()
                    .is_some_and(|folder| self.tree.exists(&folder))
        };
        let from_home = self
            .layout
            .resolve(typed)
            .filter(|path| self.tree.exists(path));
        let path = self.locate(typed).filter(|path| {
            !typed.contains("://")
                && (self.tree.exists(path) || (from_home.is_none() && is_there(path)))
        });
        path.or(from_home)
            .map_or(typed.to_owned(), |path| self.layout.stored(&path))
    }

    /// A path as an argument to `hcl` in the starting folder.
    pub fn relative(&self, path: &RepoPath) -> String {
        path.seen_from(&self.here)
    }

    pub fn is_file(&self, path: &RepoPath) -> bool {
        matches!(self.tree.kind(path), Ok(Some(FileKind::File)))
    }
}

/// A folder that only has the name, such as a Python package, is no log.
fn holds_log(folder: &Path) -> bool {
    let log = folder.join(FOLDER);
    log.is_dir()
        && [
            log.join("entries"),
            log.join("config.toml"),
            folder.join("HARNESS_CHANGELOG.md"),
        ]
        .iter()
        .any(|part| part.exists())
}
