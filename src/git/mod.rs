//! The repository: objects and references through git2, and the `git` program for what git2 cannot
//! read (sparse and split indexes, objects missing from a partial clone) or reads slowly (status,
//! blame).

mod activity;
mod arrivals;
mod changes;
mod error;
mod id;
mod objects;
mod origins;
mod read_ahead;
mod refs;
mod stored;

use std::cell::{Cell, LazyCell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

pub use activity::WorkStatus;
pub use changes::{Change, ChangeKind, Commit, subject};
use error::{DAMAGED, unreadable};
pub use id::Id;
pub use objects::{Hasher, Item, RawTree, changed_items};
pub use origins::{Deletion, Graph};
pub use read_ahead::ReadAhead;
pub use refs::ORIGIN;
pub use stored::StoredTree;

use hcl_base::error::{Error, Result};
use hcl_base::tree::RepoPath;

/// The process's environment variables, without the empty ones.
pub type Env = BTreeMap<String, String>;

/// Waits for a `git` that was started, and gives its output.
type Wait = Box<dyn FnOnce() -> Result<Vec<u8>>>;

type Foreseen = Rc<LazyCell<Result<Vec<u8>>, Wait>>;

pub struct Repo {
    inner: git2::Repository,
    top: PathBuf,
    /// The commits that a `git merge` is about to commit. Its hook runs before it writes
    /// `MERGE_HEAD`.
    merging: Vec<Id>,
    has_lacked_an_object: Cell<bool>,
    /// The last commits and trees that were read, the newest first.
    recent: RefCell<VecDeque<(Id, Rc<[u8]>)>>,
    /// By git's arguments.
    foreseen: RefCell<BTreeMap<Vec<String>, Foreseen>>,
}

impl Repo {
    /// The repository that holds `folder`.
    pub fn open(folder: &Path, env: &Env) -> Result<Self> {
        tune_for_walks();
        let opened = match (env.get("GIT_DIR"), env.get("GIT_WORK_TREE")) {
            (Some(git_dir), Some(top)) => git2::Repository::open(git_dir)
                .and_then(|mut repo| repo.set_workdir(Path::new(top), false).map(|()| repo)),
            _ => git2::Repository::open_ext(folder, git2::RepositoryOpenFlags::empty(), [""; 0]),
        };
        let outside = || {
            Error::new(format!("{} is not in a git work tree", folder.display()))
                .hint("run `git init` there first")
        };
        let inner = opened.map_err(|cause| match cause.code() {
            git2::ErrorCode::NotFound => outside(),
            git2::ErrorCode::Owner => Error::new(cause.message()).hint(
                "if you trust it, run `git config --global --add safe.directory` with that path",
            ),
            _ => unreadable(cause),
        })?;
        let top = inner
            .workdir()
            .and_then(|top| top.canonicalize().ok())
            .filter(|top| folder.starts_with(top));
        let merging = env
            .keys()
            .filter_map(|name| Id::parse(name.strip_prefix("GITHEAD_")?))
            .collect();
        Ok(Self {
            top: top.ok_or_else(outside)?,
            inner,
            merging,
            has_lacked_an_object: Cell::default(),
            recent: RefCell::default(),
            foreseen: RefCell::default(),
        })
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// This work tree's own git directory.
    pub fn git_dir(&self) -> &Path {
        self.inner.path()
    }

    /// The git directory that all work trees share.
    pub fn common_dir(&self) -> &Path {
        self.inner.commondir()
    }

    /// The tops of all work trees of this repository.
    pub fn work_trees(&self) -> Vec<PathBuf> {
        let linked = std::fs::read_dir(self.common_dir().join("worktrees"))
            .into_iter()
            .flatten()
            .flatten();
        let linked = linked.filter_map(|folder| {
            let dot_git = std::fs::read_to_string(folder.path().join("gitdir")).ok()?;
            Some(folder.path().join(dot_git.trim_end()).parent()?.to_owned())
        });
        linked
            .chain(self.common_dir().parent().map(Path::to_owned))
            .collect()
    }

    /// Where git looks for hooks, `core.hooksPath` included.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        Ok(self
            .top
            .join(self.run_text(&["rev-parse", "--git-path", "hooks"])?))
    }

    pub fn stage(&self, paths: &[RepoPath]) -> Result<()> {
        for paths in paths.chunks(200) {
            let paths: Vec<_> = paths.iter().map(RepoPath::as_str).collect();
            self.run(&[&["update-index", "--add", "--remove", "--"], &paths[..]].concat())?;
        }
        Ok(())
    }

    /// The blob that `git add` would make of a file. It has other bytes than the file under a
    /// filter such as LFS.
    pub fn id_when_added(&self, path: &RepoPath) -> Result<Option<Id>> {
        Ok(Id::parse(&self.run_text(&[
            "hash-object",
            "--",
            path.as_str(),
        ])?))
    }

    /// The file that `git checkout` would make of a blob.
    pub fn checked_out(&self, blob: Id, path: &RepoPath) -> Result<Vec<u8>> {
        self.run(&[
            "cat-file",
            "--filters",
            &format!("--path={path}"),
            &blob.to_string(),
        ])
    }

    /// Whether a tracked file has this line of text in it, as the file is staged. The text goes
    /// through a pipe, since other users can see a command's arguments.
    pub fn tracks_text(&self, text: &str) -> bool {
        let ask = || {
            let mut grep = self.command(&["grep", "--cached", "-qF", "-f", "-"]);
            let mut child = grep.stdin(Stdio::piped()).stderr(Stdio::null()).spawn()?;
            let pipe = child.stdin.as_mut().expect("it is piped");
            let written = pipe.write_all(text.as_bytes());
            written.and(child.wait())
        };
        ask().is_ok_and(|status| status.success())
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.args([
            "--no-optional-locks",
            "--no-replace-objects",
            "-c",
            "log.showSignature=false",
            "-c",
            "core.quotePath=false",
        ])
        .args(args);
        git.current_dir(&self.top)
            .env("GIT_DIR", self.git_dir())
            .env("GIT_WORK_TREE", ".")
            .env_remove("GIT_LITERAL_PATHSPECS");
        git
    }

    /// Runs `git` at the top of the work tree. `GIT_INDEX_FILE` is inherited, as a hook needs.
    fn run(&self, args: &[impl AsRef<str>]) -> Result<Vec<u8>> {
        self.start(args)?()
    }

    /// Starts `git` beside other work. Whoever asks the same later gets this answer, so it is only
    /// for a job that neither waits for a person nor changes what it asks about.
    fn foresee(&self, args: Vec<String>) {
        // Whoever needs the answer will meet the error.
        if let Ok(wait) = self.start(&args) {
            let answer = Rc::new(LazyCell::new(wait));
            self.foreseen.borrow_mut().insert(args, answer);
        }
    }

    fn start(&self, args: &[impl AsRef<str>]) -> Result<Wait> {
        let args: Vec<_> = args.iter().map(AsRef::as_ref).collect();
        if let Some(answer) = self.foreseen.borrow().get(&owned(&args)).cloned() {
            return Ok(Box::new(move || LazyCell::force(&answer).clone()));
        }
        let failed = |cause| Error::new(format!("cannot run git: {cause}")).hint("install git");
        let child = self
            .command(&args)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(failed)?;
        let name = args[0].to_owned();
        Ok(Box::new(move || {
            let output = child.wait_with_output().map_err(failed)?;
            let said = || {
                format!(
                    "`git {name}` failed: {}",
                    String::from_utf8_lossy(&output.stderr).trim()
                )
            };
            if output.status.success() {
                Ok(output.stdout)
            } else {
                Err(Error::new(said()).hint(DAMAGED))
            }
        }))
    }

    fn run_text(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(args)?)
            .trim_end()
            .to_owned())
    }
}

fn owned(args: &[&str]) -> Vec<String> {
    args.iter().map(ToString::to_string).collect()
}

/// libgit2 hashes each object that it reads, which git does not, and that is most of the cost of a
/// history walk. It also keeps each one, and maps whole packs, which is most of the walk's memory.
#[expect(unsafe_code)]
fn tune_for_walks() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: the options are plain globals, set once before any repository is open.
    ONCE.call_once(|| unsafe {
        git2::opts::strict_hash_verification(false);
        git2::opts::enable_caching(false);
        let _ = git2::opts::set_mwindow_size(8 << 20);
        let _ = git2::opts::set_mwindow_mapped_limit(32 << 20);
    });
}
