//! The lines of prompt files that name a path.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use hcl_base::text::regex;
use hcl_base::tree::{Followed, Limit, RepoPath, Tree};

use super::Project;
use super::replay::Line;
use crate::changelog::own;

pub struct Mention {
    pub file: RepoPath,
    pub line: usize,
    /// The whole line.
    text: String,
    pub path: RepoPath,
    /// The path as the line has it, from the top or from the file's folder.
    pub spelling: String,
}

impl Mention {
    /// Whether what the line says leads to something, in either reading and through any symlink.
    pub fn leads_to(&self, tree: &dyn Tree, is_there: impl Fn(&RepoPath) -> bool) -> bool {
        let readings = readings(&self.file, &self.spelling);
        readings.iter().any(|path| {
            let followed = Followed::of(tree, path);
            is_there(path) || followed.is_some_and(|followed| is_there(&followed.real))
        })
    }

    /// Another path, from the same place as this one is written from.
    pub fn respelled(&self, other: &RepoPath) -> String {
        if self.spelling == self.path.as_str() {
            return other.to_string();
        }
        other.seen_from(&self.file.parent().unwrap_or_default())
    }
}

pub struct EarlierLines(BTreeSet<String>);

impl EarlierLines {
    pub fn has(&self, mention: &Mention) -> bool {
        self.0.contains(mention.text.trim())
    }
}

impl Project<'_> {
    /// Where the prompt files name any of `paths`: with two segments or more, or as an import.
    pub fn mentions(&self, paths: &[RepoPath]) -> Vec<Mention> {
        let Ok(names) = AhoCorasick::new(paths.iter().map(RepoPath::name)) else {
            return Vec::new();
        };
        let mut mentions = Vec::new();
        for file in self.prompt_paths() {
            // Finding a file's prose is far dearer than this search of all its text.
            let content = content_of(self.tree, &file);
            let hits = names.find_overlapping_iter(&content);
            let hits: BTreeSet<_> = hits.map(|hit| &paths[hit.pattern().as_usize()]).collect();
            let mut spelled: Vec<_> = hits
                .into_iter()
                .flat_map(|path| spellings(path, &file))
                .collect();
            spelled.retain(|(_, spelling)| content.contains(spelling));
            if spelled.is_empty() {
                continue;
            }
            for line in self.lines_of(self.tree, &file) {
                let text = with_slashes(&line.text);
                let named = spelled
                    .iter()
                    .filter(|(_, spelling)| names_whole(&text, spelling));
                mentions.extend(named.map(|(path, spelling)| Mention {
                    file: file.clone(),
                    line: line.number,
                    text: line.text.clone(),
                    path: (*path).clone(),
                    spelling: spelling.clone(),
                }));
            }
        }
        mentions
    }

    /// Each word of the prompt files that looks like a path and leads to nothing, in both readings.
    pub fn missing_paths(&self, is_there: impl Fn(&RepoPath) -> bool) -> BTreeSet<RepoPath> {
        let mut missing = BTreeSet::new();
        for file in self.prompt_paths() {
            for line in self.lines_of(self.tree, &file) {
                for word in path_words(&with_slashes(&line.text)) {
                    let readings = readings(&file, word);
                    if !readings.iter().any(&is_there) {
                        missing.extend(readings);
                    }
                }
            }
        }
        missing
    }

    /// The lines of some files of another tree, among which to look for those of `mentions`.
    pub fn earlier_lines(
        &self,
        tree: &dyn Tree,
        files: &[&RepoPath],
        mentions: &[Mention],
    ) -> EarlierLines {
        let spellings: BTreeSet<_> = mentions.iter().map(|mention| &mention.spelling).collect();
        let mut lines = BTreeSet::new();
        for file in files {
            let content = content_of(tree, file);
            if spellings.iter().any(|spelling| content.contains(*spelling)) {
                let own = self.lines_of(tree, file).into_iter();
                lines.extend(own.map(|line| line.text.trim().to_owned()));
            }
        }
        EarlierLines(lines)
    }

    /// Whether a file of another tree has the mention's line.
    pub fn has_line(&self, tree: &dyn Tree, file: &RepoPath, mention: &Mention) -> bool {
        let lines = self.earlier_lines(tree, &[file], std::slice::from_ref(mention));
        lines.has(mention)
    }

    fn prompt_paths(&self) -> Vec<RepoPath> {
        let files = self.prompt_files(self.tree).into_keys();
        let paths = files.filter_map(|file| self.layout.resolve(&file));
        // The paths in `hcl`'s own skills are examples.
        paths.filter(|path| !own::is_signed(path)).collect()
    }

    fn lines_of(&self, tree: &dyn Tree, file: &RepoPath) -> Vec<Line> {
        let lines = self.prompt_text(tree, &self.layout.stored(file));
        lines.unwrap_or_default()
    }
}

fn readings(file: &RepoPath, spelling: &str) -> Vec<RepoPath> {
    let starts = [RepoPath::top(), file.parent().unwrap_or_default()];
    starts
        .iter()
        .filter_map(|start| start.join(spelling))
        .collect()
}

/// A backslash before a mark is Markdown's escape, and no separator.
fn with_slashes(line: &str) -> String {
    let separator = regex!(r"(?-u)\\([0-9A-Za-z])");
    separator.replace_all(line, "/$1").into_owned()
}

/// More than are meant: brackets may belong to a name or stand around it, and a space too in backticks.
fn path_words(line: &str) -> Vec<&str> {
    let patterns = [
        regex!(r#"[^\s`'"()\[\]{}<>*,;:#|=!?]+"#),
        regex!(r#"[^\s`'"<>*,;:#|=!?]+"#),
    ];
    let words = patterns.iter().flat_map(|pattern| pattern.find_iter(line));
    let in_backticks = line.split('`').skip(1).step_by(2);
    let words = words.map(|word| word.as_str()).chain(in_backticks);
    let words = words.filter_map(|word| {
        let path = word.trim_start_matches(['@', '/']).trim_start_matches("./");
        let path = path.trim_end_matches(['.', '/']);
        (path.contains('/') || word.starts_with('@') && path.contains('.')).then_some(path)
    });
    words.collect()
}

fn content_of(tree: &dyn Tree, file: &RepoPath) -> String {
    let content = tree.text(file, Limit::ENTRY).ok().flatten();
    with_slashes(&content.unwrap_or_default())
}

/// How a file may write a path.
fn spellings<'a>(path: &'a RepoPath, file: &RepoPath) -> BTreeSet<(&'a RepoPath, String)> {
    let folder = file.parent().unwrap_or_default();
    let spellings = [path.to_string(), path.seen_from(&folder)].into_iter();
    spellings.map(|spelling| (path, spelling)).collect()
}

fn names_whole(line: &str, spelling: &str) -> bool {
    line.match_indices(spelling).any(|(at, _)| {
        let before = &line[..at];
        let mark = before.trim_end_matches("./").strip_suffix('@');
        let is_import = mark.is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
        // A bare name may be that of any file, and one without a dot that of a person.
        let is_path = spelling.contains('/') || is_import && spelling.contains('.');
        is_path && stands_alone(before, &line[at + spelling.len()..])
    })
}

/// Whether a path is all that is written between two texts, and no part of a longer one or of a URL.
fn stands_alone(before: &str, after: &str) -> bool {
    let is_of_name = |mark: char| mark.is_ascii_alphanumeric() || "_-".contains(mark);
    let before = before.strip_suffix("./").unwrap_or(before);
    let starts = match before.strip_suffix('/') {
        Some(rest) => rest.is_empty() || rest.ends_with([' ', '`', '(', '"', '\'']),
        None => !before.ends_with(is_of_name) && !before.ends_with('.'),
    };
    let is_pattern = after.starts_with('{') || after.starts_with('*') && !before.contains('*');
    let has_more =
        after.starts_with(".{") || after.trim_start_matches(['/', '.']).starts_with(is_of_name);
    starts && !is_pattern && !has_more
}
