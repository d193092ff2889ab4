//! The files whose rules are followed, each with its text as it is written.

use std::sync::Arc;

use hcl_base::error::{Error, Result};
use hcl_base::tree::{FileKind, Followed, Limit, RepoPath, Tree};
use hcl_prompt::source::Source;
use hcl_prompt::{Lines, Origin, extract, find, written};

use crate::changelog::{Layout, sources};
use crate::coverage::replay::Line;
use crate::coverage::{Project, masked};
use crate::request::prompt::NamedPrompt;
use crate::workspace::Workspace;

/// One file of a prompt.
pub struct Part {
    /// Under its real path.
    pub source: Source,
    /// Its stored path, and those of the symlinks to it.
    pub names: Vec<String>,
    pub lines: Lines,
}

/// What a file says, whether or not it is watched.
pub fn of(tree: &dyn Tree, path: &RepoPath, name: Option<&str>) -> Result<Lines> {
    let content = tree.text(path, Limit::TEXT)?.unwrap_or_default();
    let lines = written::text_of(&content, path.as_str(), name);
    Ok(placed(
        masked(&lines.map_err(|error| error.within(path))?),
        path,
    ))
}

fn placed(lines: Vec<Line>, path: &RepoPath) -> Lines {
    let file: Arc<str> = path.as_str().into();
    let place = |Line { text, number }| {
        let file = file.clone();
        (text, Origin { file, line: number })
    };
    Lines(lines.into_iter().map(place).collect())
}

/// The files of a prompt, a folder or a glob, with all that they reach.
pub fn parts(workspace: &Workspace, project: &Project, named: &NamedPrompt) -> Result<Vec<Part>> {
    let (tree, sources): (&dyn Tree, _) = match named {
        NamedPrompt::Here(source) if source.name.is_none() => {
            let written = [workspace.layout.stored(&source.path)];
            let repo = workspace.repo().ok();
            let matches =
                sources::expand(&written, project.tree, project.layout, repo)?.into_iter();
            (project.tree, matches.map(|(_, source)| source).collect())
        }
        NamedPrompt::Here(source) => (project.tree, vec![source.clone()]),
        NamedPrompt::Elsewhere(place, _) => (&place.tree, vec![place.source.clone()]),
        NamedPrompt::Stdin(_) => return Ok(Vec::new()),
    };
    let is_here = matches!(named, NamedPrompt::Here(_));
    let mut parts = Vec::new();
    for source in sources {
        let reach = written::reach_of(tree, &source);
        if reach.files.is_empty() {
            named.prompt(workspace)?;
            let error = Error::new(format!("{} holds no prompt", source.path));
            return Err(error.hint("give a file of text or code, or a folder that has one"));
        }
        let own = real(tree, &source.path);
        for path in reach.files {
            let name = source.name.clone().filter(|_| path == own);
            let watched = (is_here && name.is_none()).then(|| watched_text(project, &path));
            let lines = watched
                .flatten()
                .map_or_else(|| of(tree, &path, name.as_deref()), Ok)?;
            let names = names(project.tree, project.layout, &path);
            let source = Source { path, name };
            parts.push(Part {
                source,
                names,
                lines,
            });
        }
    }
    Ok(parts)
}

/// The text that a line of a file is a part of; `None` for code, and for a watched file that holds no
/// prompt. `is_quoted` says that an entry has quoted the file as a prompt.
pub fn part_at(project: &Project, path: &RepoPath, number: usize, is_quoted: bool) -> Option<Part> {
    let file = project.layout.stored(path);
    let part = |name: Option<&str>, lines: Lines| {
        let mut own = lines.0.iter().filter(|(_, origin)| origin.line == number);
        let has_text = own.any(|(text, _)| !text.trim().is_empty());
        let source = Source {
            path: path.clone(),
            name: name.map(str::to_owned),
        };
        let names = names(project.tree, project.layout, path);
        has_text.then_some(Part {
            source,
            names,
            lines,
        })
    };
    let mut configured = project.mapping.sources().names_in(&file).into_iter();
    let named =
        configured.find_map(|name| part(Some(name), of(project.tree, path, Some(name)).ok()?));
    let unwatched = || {
        of(project.tree, path, None)
            .ok()
            .filter(|_| is_quoted || is_prose(&file) || project.mapping.of(&file).is_empty())
    };
    named.or_else(|| part(None, watched_text(project, path).or_else(unwatched)?))
}

fn watched_text(project: &Project, path: &RepoPath) -> Option<Lines> {
    let file = project.layout.stored(path);
    project.mapping.text_component(&file)?;
    Some(placed(project.prompt_text(project.tree, &file)?, path))
}

pub fn is_prose(file: &str) -> bool {
    find::may_hold(file) && !extract::is_source(file) && !extract::holds_strings(file)
}

/// Where a path leads.
pub fn real(tree: &dyn Tree, path: &RepoPath) -> RepoPath {
    Followed::of(tree, path).map_or(path.clone(), |followed| followed.real)
}

/// The stored path of a real file, and those of the symlinks beside it that lead to it. An entry
/// may list a name that was the real one in its day.
pub fn names(tree: &dyn Tree, layout: &Layout, path: &RepoPath) -> Vec<String> {
    let folder = path.parent().unwrap_or_default();
    let mut beside = tree.list(&folder).unwrap_or_default();
    beside.retain(|child| child.kind == FileKind::Other);
    let links = beside.iter().map(|child| folder.child(&child.name));
    let links = links.filter(|link| real(tree, link) == *path);
    let all = std::iter::once(path.clone()).chain(links);
    all.map(|path| layout.stored(&path)).collect()
}
