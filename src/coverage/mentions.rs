//! The lines of prompt files that name a path.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use hcl_base::text::regex;
use hcl_base::tree::{Followed, Limit, RepoPath, Tree};

use super::Project;
use super::replay::Line;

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

impl Project<'_> {
    /// Where the prompt files name any of `paths` with two segments or more.
    pub fn mentions(&self, paths: &[RepoPath]) -> Vec<Mention> {
        let Ok(names) = AhoCorasick::new(paths.iter().map(RepoPath::name)) else {
            return Vec::new();
        };
        let mut mentions = Vec::new();
        for file in self.prompt_paths() {
            let content = self.tree.text(&file, Limit::ENTRY).ok().flatten();
            if !content.is_some_and(|content| names.is_match(&content)) {
                continue;
            }
            for line in self.lines_of(self.tree, &file) {
                let text = with_slashes(&line.text);
                if !text.contains('/') {
                    continue;
                }
                let hits = names.find_overlapping_iter(&text);
                let hits: BTreeSet<_> = hits.map(|hit| &paths[hit.pattern().as_usize()]).collect();
                for path in hits {
                    mentions.extend(spelling_in(&text, path, &file).map(|spelling| Mention {
                        file: file.clone(),
                        line: line.number,
                        text: line.text.clone(),
                        path: path.clone(),
                        spelling,
                    }));
                }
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

    /// Whether a file of another tree has the mention's line, whatever its spaces at either end.
    pub fn has_line(&self, tree: &dyn Tree, file: &RepoPath, mention: &Mention) -> bool {
        let lines = self.lines_of(tree, file);
        lines
            .iter()
            .any(|line| line.text.trim() == mention.text.trim())
    }

    fn prompt_paths(&self) -> Vec<RepoPath> {
        let files = self.prompt_files(self.tree).into_keys();
        files
            .filter_map(|file| self.layout.resolve(&file))
            .collect()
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
    let words = words.map(|word| word.trim_start_matches(['@', '/']).trim_start_matches("./"));
    let words = words.map(|word| word.trim_end_matches(['.', '/']));
    words.filter(|word| word.contains('/')).collect()
}

fn spelling_in(line: &str, path: &RepoPath, file: &RepoPath) -> Option<String> {
    let folder = file.parent().unwrap_or_default();
    let is_named = |spelling: &String| {
        let mut places = line.match_indices(spelling.as_str());
        places.any(|(at, _)| stands_alone(&line[..at], &line[at + spelling.len()..]))
    };
    let spellings = [path.to_string(), path.seen_from(&folder)].into_iter();
    spellings
        .filter(|spelling| spelling.contains('/'))
        .find(is_named)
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
