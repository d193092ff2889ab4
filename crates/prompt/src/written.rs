//! Prompt text as it is written, in every branch of the code. All that the log does reads this, since
//! rendering hides the rules that only some runs get.

use std::collections::HashSet;
use std::path::Path;

use hcl_base::error::{Error, Result};
use hcl_base::text::{self, regex};
use hcl_base::tree::{FileKind, Followed, RepoPath, Tree};

use crate::capture::{Capture, is_capture_file};
use crate::files::Files;
use crate::provenance::Provenance;
use crate::source::{Source, captured};
use crate::{Lines, extract, find, import};

/// The prose of one file. `name` narrows it to a key of a data file, or to a constant or function
/// and what that uses in the file, and it is an error if that is not there. In code and data, a
/// blank line stands between two texts.
pub fn text_of(content: &str, file: &str, name: Option<&str>) -> Result<Lines> {
    let content = &text::unix_lines(content.trim_start_matches('\u{feff}'));
    if let Some(capture) = captured(content, file, name)? {
        return Ok(capture.lines());
    }
    if extract::holds_strings(file) || extract::is_source(file) {
        let lines = extract::written(content, file, name, None)?.lines;
        if let Some(name) = name.filter(|_| is_capture_file(file)) {
            refuse_conversation(content, file, name, &lines)?;
        }
        return Ok(lines);
    }
    match name {
        Some(_) => Err(extract::unreadable_language(file)),
        // JSON Lines that are no capture are records, such as the cases of an eval.
        None if is_capture_file(file) => Ok(Lines::default()),
        None => Ok(Lines::of(content, file, 1)),
    }
}

/// As [`text_of`], without the place of each line. A blank line stands where the file has others
/// between two of them.
pub fn unplaced_text_of(content: &str, file: &str, name: Option<&str>) -> Result<String> {
    let content = content.trim_start_matches('\u{feff}');
    let is_parsed =
        extract::holds_strings(file) || extract::is_source(file) || is_capture_file(file);
    if name.is_none() && !is_parsed && captured(content, file, name)?.is_none() {
        return Ok(text::unix_lines(content));
    }
    let Lines(lines) = text_of(content, file, name)?;
    let runs = lines.chunk_by(|(_, above), (_, below)| below.line <= above.line + 1);
    let runs: Vec<_> = runs.map(|run| Lines(run.to_vec()).text()).collect();
    Ok(runs.join("\n\n"))
}

/// A key into a capture may name a setting at its top, but nothing that was said in it.
fn refuse_conversation(content: &str, file: &str, name: &str, lines: &Lines) -> Result<()> {
    let known = match Capture::read(content, file) {
        Ok(None) => return Ok(()),
        Ok(Some(capture)) => capture.lines().text(),
        Err(_) => String::new(),
    };
    let is_setting = regex!(r"(?i-u)^[a-z_.]*(?:system|instruction|prompt)[a-z_]*$").is_match(name)
        && extract::string(content, file, Some(name)).is_ok();
    if is_setting || known.contains(lines.text().trim()) {
        return Ok(());
    }
    Err(Error::new(format!(
        "it is a capture, and `{name}` is neither its system text nor a tool"
    ))
    .hint("name the file alone, or add `#system` or `#tools.NAME.description`"))
}

/// The files that a prompt file is made of. Each stands once, under its real path.
#[derive(Debug, Default)]
pub struct Reach {
    /// The file itself, and those that it imports or includes.
    pub files: Vec<RepoPath>,
    /// An imported README, manifest or program. It counts towards the size, and needs no entry.
    pub references: Vec<RepoPath>,
    /// What it imports or includes, and is not there.
    pub missing: Vec<RepoPath>,
    /// The symlinks on the way, each with its target.
    pub links: Vec<(RepoPath, RepoPath)>,
}

/// What a file reaches, or all the files in a folder that can hold a prompt.
pub fn reach(tree: &dyn Tree, path: &RepoPath) -> Reach {
    let path = path.clone();
    reach_of(tree, &Source { path, name: None })
}

/// As [`reach`], and for `FILE#NAME` only what that name reaches.
pub fn reach_of(tree: &dyn Tree, source: &Source) -> Reach {
    let prefix = Path::new("");
    let files = Files { tree, prefix };
    let mut provenance = Provenance::default();
    for path in files_at(tree, &source.path, &mut provenance.links) {
        // A file that cannot be read is reached all the same, and `text_of` says what is wrong.
        let _ = files.written(&path, source.name.as_deref(), &mut provenance);
    }
    if source.name.is_some() {
        let rendered = files.read(source).unwrap_or_default();
        provenance.files.extend(rendered.into_files());
    }
    let mut reach = Reach::default();
    let mut seen = HashSet::new();
    for path in &provenance.files {
        let Some(Followed { real, links }) = Followed::of(tree, path) else {
            continue;
        };
        provenance.links.extend(links);
        if !tree.exists(&real) && !import::is_reference(&real) {
            reach.missing.push(real.clone());
        }
        if !matches!(tree.kind(&real), Ok(Some(FileKind::File))) || !seen.insert(real.clone()) {
            continue;
        }
        if provenance.references.contains(&real) {
            reach.references.push(real);
        } else {
            reach.files.push(real);
        }
    }
    reach.links = provenance.links;
    reach.links.sort();
    reach.links.dedup();
    reach
}

/// The path itself, or for a folder the files below it that can hold a prompt, in their order.
pub fn files_at(
    tree: &dyn Tree,
    path: &RepoPath,
    links: &mut Vec<(RepoPath, RepoPath)>,
) -> Vec<RepoPath> {
    let mut files = Vec::new();
    let mut seen = HashSet::new();
    let mut left = vec![path.clone()];
    while let Some(next) = left.pop() {
        let Some(followed) = Followed::of(tree, &next) else {
            continue;
        };
        links.extend(followed.links);
        if !seen.insert(followed.real.clone()) {
            continue;
        }
        if matches!(tree.kind(&followed.real), Ok(Some(FileKind::Folder))) {
            let mut children = tree.list(&followed.real).unwrap_or_default();
            children.retain(|child| !child.name.starts_with('.') && child.name != "node_modules");
            children.sort_by(|a, b| b.name.cmp(&a.name));
            left.extend(children.iter().map(|one| followed.real.child(&one.name)));
        } else if next == *path || find::may_hold(next.as_str()) {
            files.push(next);
        }
    }
    files
}
