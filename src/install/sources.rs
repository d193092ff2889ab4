//! Writes a list of prompt files as few sources: each file once, and a glob for files that belong together.

use std::collections::BTreeSet;

use hcl_base::text::regex;
use hcl_base::tree::{FileKind, Limit, RepoPath, Tree};
use hcl_prompt::{extract, written};

use crate::changelog::Layout;

/// A source for `prompts`, and the files that it stands for.
pub struct Group<'a> {
    pub source: String,
    pub files: Vec<&'a str>,
}

/// Without the files that only link to others of them, or only import those.
pub fn distinct<'a>(tree: &dyn Tree, layout: &Layout, files: &[&'a str]) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    let mut aliases = Vec::new();
    for file in files {
        let Some(path) = layout.resolve(file) else {
            continue;
        };
        match behind(tree, &path) {
            Some(targets) => aliases.push((*file, targets)),
            None => seen.extend([path]),
        }
    }
    let mut kept = files.to_vec();
    for (alias, targets) in aliases {
        if targets.iter().all(|target| seen.contains(target)) {
            kept.retain(|file| *file != alias);
        }
        seen.extend(targets);
    }
    kept
}

/// The files behind one that has no text of its own. `None` for any other.
fn behind(tree: &dyn Tree, path: &RepoPath) -> Option<Vec<RepoPath>> {
    let text = tree.text(path, Limit::ENTRY).ok().flatten();
    let Some(text) = text else {
        return Some(Vec::new());
    };
    let only_imports = text.split_whitespace().all(|word| word.starts_with('@'));
    let is_link = matches!(tree.kind(path), Ok(Some(FileKind::Other)));
    if text.trim().is_empty() || !(only_imports || is_link) {
        return None;
    }
    let mut targets = written::reach(tree, path).files;
    targets.retain(|target| target != path);
    Some(targets)
}

/// In the order of `prompts`. A wildcard takes in only files of `all` that `may_join`.
pub fn group<'a>(
    prompts: &[&'a str],
    all: &'a [String],
    may_join: impl Fn(&str) -> bool,
) -> Vec<Group<'a>> {
    let is_prompt: BTreeSet<_> = prompts.iter().copied().collect();
    let mut taken = BTreeSet::new();
    let mut groups = Vec::new();
    for &file in prompts {
        if taken.contains(file) {
            continue;
        }
        let belongs_together = |group: &Group| {
            let found = group.files.iter().filter(|file| is_prompt.contains(*file));
            let found = found.count();
            let is_mostly_prompts = found >= 2 && found >= 2 * (group.files.len() - found);
            let overlaps = group.files.iter().any(|file| taken.contains(file));
            is_mostly_prompts && !overlaps && group.files.iter().all(|file| may_join(file))
        };
        let alone = Group {
            source: file.to_owned(),
            files: vec![file],
        };
        let group = globs(file, all).into_iter().find(belongs_together);
        let free = prompts.iter().filter(|file| !taken.contains(*file));
        let group = group.or_else(|| siblings(file, free.copied()));
        let group = group.unwrap_or(alone);
        taken.extend(group.files.iter().copied());
        groups.push(group);
    }
    groups
}

/// Prompts in code that share their folder with other code, as `agents/{critic,editor,writer}.py`.
fn siblings<'a>(file: &str, prompts: impl Iterator<Item = &'a str>) -> Option<Group<'a>> {
    let (folder, name) = file.rsplit_once('/')?;
    let (_, ending) = name.rsplit_once('.')?;
    let (start, end) = (format!("{folder}/"), format!(".{ending}"));
    let with_stem = |file: &'a str| {
        let stem = file.strip_prefix(&start)?.strip_suffix(&end)?;
        regex!(r"^[\w.-]+$").is_match(stem).then_some((file, stem))
    };
    let (files, mut stems): (Vec<_>, Vec<_>) = prompts.filter_map(with_stem).unzip();
    if !extract::is_source(file) || !files.contains(&file) || files.len() < 3 {
        return None;
    }
    stems.sort_unstable();
    let source = format!("{}{{{}}}{end}", globset::escape(&start), stems.join(","));
    Some(Group { source, files })
}

/// The globs that match a file: by its ending, by a longer one such as `_prompts.py`, and by its name.
/// One without an ending goes with all of its folder.
fn globs<'a>(file: &str, all: &'a [String]) -> Vec<Group<'a>> {
    let Some((folder, name)) = file.rsplit_once('/') else {
        return Vec::new();
    };
    let matching = |start: String, end: &str, is_deep: bool| {
        let fits = |file: &&str| {
            let rest = file.strip_prefix(&start);
            rest.is_some_and(|rest| file.ends_with(end) && (is_deep || !rest.contains('/')))
        };
        let wildcard = if is_deep { "**" } else { "*" };
        Group {
            source: [globset::escape(&start), globset::escape(end)].join(wildcard),
            files: all.iter().map(String::as_str).filter(fits).collect(),
        }
    };
    let mut globs = Vec::new();
    if !name.contains('.') {
        globs.push(matching(format!("{folder}/"), "", false));
    }
    for (at, _) in name.rmatch_indices(['.', '_', '-']) {
        globs.push(matching(format!("{folder}/"), &name[at..], false));
    }
    let top = folder.split('/').next().unwrap_or(folder);
    let namesakes = matching(format!("{top}/"), &format!("/{name}"), true);
    // Two files may share a name by chance.
    if namesakes.files.len() > 2 {
        globs.push(namesakes);
    }
    globs
}
