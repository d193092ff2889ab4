//! The config's `prompts`: files, folders, globs, and names inside files.

use std::collections::HashSet;

use hcl_base::error::{Error, Result};
use hcl_base::tree::{FileKind, Followed, Limit, RepoPath, Tree};
use hcl_prompt::source::Source;
use hcl_prompt::{find, written};

use super::{Globs, Layout};
use crate::git::Repo;

pub struct Sources {
    /// The stored path of each, with its name if it has one.
    places: Vec<(String, Option<String>)>,
    globs: Globs,
}

impl Sources {
    pub fn new(prompts: &[String]) -> Result<Self> {
        let places: Vec<_> = prompts.iter().map(|written| place(written)).collect();
        let whole = places.iter().filter(|(_, name)| name.is_none());
        let globs = Globs::new(whole.filter_map(|(file, _)| pattern(file)).collect())?;
        Ok(Self { places, globs })
    }

    /// The files and folders as they are written, each with its name.
    pub fn places(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let places = self.places.iter();
        places.map(|(file, name)| (file.as_str(), name.as_deref()))
    }

    /// Whether a source names this very file, and not only a folder or a glob that it falls under.
    pub fn lists(&self, file: &str) -> bool {
        self.places().any(|(own, _)| own == file)
    }

    pub fn has_all_of(&self, file: &str) -> bool {
        let whole = self.places().filter(|(_, name)| name.is_none());
        let mut rests = whole.filter_map(|(place, _)| file.strip_prefix(place));
        rests.any(|rest| rest.is_empty() || rest.starts_with('/')) || self.globs.hit(file).is_some()
    }

    /// The keys or constants of a file that are sources.
    pub fn names_in(&self, file: &str) -> Vec<&str> {
        let of_file = self.places().filter(|(own, _)| *own == file);
        of_file.filter_map(|(_, name)| name).collect()
    }
}

fn place(written: &str) -> (String, Option<String>) {
    let (file, name) = Source::split(written);
    let file = RepoPath::respell(file);
    let file = file.trim_start_matches("./").trim_end_matches('/');
    (file.to_owned(), name.map(str::to_owned))
}

pub fn has_wildcard(path: &str) -> bool {
    path.contains(['*', '?', '[', '{'])
}

/// The folder below which all that a glob matches lies, and the glob from there on.
pub fn split_glob(glob: &str) -> (String, String) {
    let parts: Vec<_> = glob.split('/').collect();
    let fixed = parts.iter().take_while(|part| !has_wildcard(part)).count();
    (parts[..fixed].join("/"), parts[fixed..].join("/"))
}

/// A path that is a glob, as [`Globs`] takes it. Like any source, it starts at the log's folder.
fn pattern(file: &str) -> Option<String> {
    let pattern = format!("./{file}");
    let is_glob = has_wildcard(file) && Globs::validate(std::slice::from_ref(&pattern)).is_ok();
    is_glob.then_some(pattern)
}

/// The sources that some `prompts` stand for in a tree, each with its label. A glob gives one for
/// each of its files. Any other source stands for itself, whether or not it is there.
pub fn expand(
    prompts: &[String],
    tree: &dyn Tree,
    layout: &Layout,
    repo: Option<&Repo>,
) -> Result<Vec<(String, Source)>> {
    let mut sources = Vec::new();
    for written in prompts {
        let (file, name) = place(written);
        let path = layout.resolve(&file).ok_or_else(|| {
            Error::new(format!("the prompt {file} is outside the repository"))
                .hint("give its path from the log's folder")
                .within(layout.config())
        })?;
        // A file's own name may look like a glob, as `app/[id]/prompt.md` does.
        let mut matches = Vec::new();
        if pattern(&file).is_some() && name.is_none() && !tree.exists(&path) {
            let (folder, glob) = split_glob(&file);
            let folder = layout.resolve(&format!("./{folder}")).unwrap_or_default();
            matches = matching(&folder, &glob, tree, repo)?;
            matches.retain(|path| !layout.owns(path));
        }
        if matches.is_empty() {
            sources.push((written.clone(), Source { path, name }));
        }
        for path in matches {
            sources.push((layout.stored(&path), Source { path, name: None }));
        }
    }
    Ok(sources)
}

/// The files that a glob stands for in a folder. With `repo`, not those that git ignores.
pub fn matching(
    folder: &RepoPath,
    glob: &str,
    tree: &dyn Tree,
    repo: Option<&Repo>,
) -> Result<Vec<RepoPath>> {
    let start = globset::escape(folder.as_str());
    let whole = [start.as_str(), glob].join("/");
    let globs = Globs::new(vec![format!("/{}", whole.trim_start_matches('/'))])?;
    let mut found = Vec::new();
    add_files_below(tree, folder, &mut Vec::new(), &mut found);
    found.retain(|(spelled, _)| globs.hit(spelled.as_str()).is_some());
    let mut files: Vec<_> = found.into_iter().map(|(_, path)| path).collect();
    files.sort();
    files.dedup();
    if let Some(repo) = repo.filter(|_| !files.is_empty()) {
        let ignored: HashSet<_> = repo.ignored(folder)?.into_iter().collect();
        files.retain(|path| !ignored.contains(path));
    }
    // `prompts/*` matches a picture too.
    files.retain(|path| find::may_hold(path.as_str()) || tree.text(path, Limit::TEXT).is_ok());
    Ok(files)
}

/// Without the symlinks to a file that is among the sources already.
pub fn distinct(mut sources: Vec<(String, Source)>, tree: &dyn Tree) -> Vec<(String, Source)> {
    let mut seen = HashSet::new();
    for (_, Source { path, name }) in &sources {
        seen.insert((path.clone(), name.clone()));
    }
    sources.retain(
        |(_, Source { path, name })| match Followed::of(tree, path) {
            Some(Followed { real, .. }) if real != *path => seen.insert((real, name.clone())),
            _ => true,
        },
    );
    sources
}

/// Adds each file as it is spelled from `folder`, and as it is with the symlinks to folders followed.
/// It leaves out git's own files and installed packages. `above` has the folders on the way there.
fn add_files_below(
    tree: &dyn Tree,
    folder: &RepoPath,
    above: &mut Vec<RepoPath>,
    found: &mut Vec<(RepoPath, RepoPath)>,
) {
    const PASSED_OVER: [&str; 4] = [".git", ".venv", "node_modules", "__pycache__"];
    let Some(real) = real_folder(tree, folder).filter(|real| !above.contains(real)) else {
        return;
    };
    above.push(real.clone());
    for child in tree.list(&real).unwrap_or_default() {
        let spelled = folder.child(&child.name);
        let is_folder = match child.kind {
            FileKind::Folder => true,
            FileKind::File => false,
            FileKind::Other => real_folder(tree, &spelled).is_some(),
        };
        if !is_folder {
            found.push((spelled, real.child(&child.name)));
        } else if !PASSED_OVER.contains(&child.name.as_str()) {
            add_files_below(tree, &spelled, above, found);
        }
    }
    above.pop();
}

fn real_folder(tree: &dyn Tree, path: &RepoPath) -> Option<RepoPath> {
    let real = Followed::of(tree, path)?.real;
    (real.is_top() || matches!(tree.kind(&real), Ok(Some(FileKind::Folder)))).then_some(real)
}

/// Whether a source is, or holds, one of some files.
pub fn is_among(written: &str, paths: &[RepoPath], layout: &Layout) -> bool {
    let Ok(source) = Sources::new(&[written.to_owned()]) else {
        return false;
    };
    let mut files = paths.iter().map(|path| layout.stored(path));
    files.any(|file| source.lists(&file) || source.has_all_of(&file))
}

/// The sources that a sparse checkout does not keep off the disk. It is asked only if one is missing.
pub fn checked_out(
    prompts: &[String],
    tree: &dyn Tree,
    layout: &Layout,
    repo: &Repo,
) -> Result<Vec<String>> {
    let mut kept = Vec::new();
    for written in prompts {
        let missing = layout
            .resolve(Source::split(written).0)
            .filter(|path| !tree.exists(path));
        if !missing.map_or(Ok(false), |path| repo.leaves_out(&path))? {
            kept.push(written.clone());
        }
    }
    Ok(kept)
}

/// Refuses a source that leads nowhere. Its prompt may only have moved, so nothing can be said of it.
pub fn require(prompts: &[String], tree: &dyn Tree, layout: &Layout) -> Result<()> {
    for (label, source) in expand(prompts, tree, layout, None)? {
        if let Err(cause) = find(&source, tree) {
            let message = format!("`prompts` lists {label}, but {}", cause.message);
            let hint = "if the prompt was moved or renamed, write its new place there; if it was \
                deleted, take it out of the list";
            return Err(Error::new(message).hint(hint).within(layout.config()));
        }
    }
    Ok(())
}

fn find(Source { path, name }: &Source, tree: &dyn Tree) -> Result<()> {
    let real = Followed::of(tree, path).map(|followed| followed.real);
    let Some(real) = real.filter(|real| tree.exists(real)) else {
        return Err(Error::new("the repository has no such file"));
    };
    let Some(name) = name else {
        return Ok(());
    };
    let content = tree.text(&real, Limit::TEXT)?.unwrap_or_default();
    written::text_of(&content, path.as_str(), Some(name)).map(drop)
}
