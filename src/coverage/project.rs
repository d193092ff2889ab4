//! A log together with its settings, and the files that it is for.

use std::path::Path;

use hcl_base::secret::{self, Strength};
use hcl_base::tree::{Limit, RepoPath, Tree};
use hcl_prompt::extract;
use hcl_prompt::files::Files;
use hcl_prompt::source::Source;

use super::replay;
use super::words::Words;
use crate::changelog::{Config, Layout, Log, Mapping, own, read_entry, sources};
use crate::entry::snippet::{self, Place, Snippet, Spot};
use crate::entry::{EntryId, Quoted};
use crate::git::{Change, ChangeKind};

/// A log with its settings, as one tree has them.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    /// The work tree or the staging area.
    pub tree: &'a dyn Tree,
    pub layout: &'a Layout,
    pub config: &'a Config,
    pub mapping: &'a Mapping,
    pub log: &'a Log,
}

impl Project<'_> {
    /// The stored path of a file whose changes this log is for.
    pub(super) fn watched(&self, path: &RepoPath) -> Option<String> {
        let is_tooling =
            own::is_for_tooling(path) && self.mapping.of(&self.layout.stored(path)).is_empty();
        let is_ours = self.layout.owns(path) || own::is_kept_hook(path) || is_tooling;
        let is_inside = path.strip(&self.layout.home).is_some();
        (is_inside && !is_ours).then(|| self.layout.stored(path))
    }

    /// Where a change adds an entry to a log in a subfolder: the files that this entry logs.
    pub(super) fn listed_by_inner_entry(&self, change: &Change) -> Vec<String> {
        if !matches!(change.kind, ChangeKind::Added | ChangeKind::Untracked) {
            return Vec::new();
        }
        let path = &change.path;
        let read = || {
            let layout = Layout::at(&path.parent()?.parent()?.parent()?);
            let id = EntryId::of_file(path.name()).filter(|id| layout.entry(id) == *path)?;
            let head = read_entry(self.tree, &layout, &id).ok()?.head;
            Some((layout, head))
        };
        let Some((layout, head)) = read() else {
            return Vec::new();
        };
        if head.fields.corrects.is_some() {
            return Vec::new();
        }
        let paths = head.fields.files().filter_map(|file| layout.resolve(file));
        paths.map(|path| self.layout.stored(&path)).collect()
    }

    /// All of a file that a snippet may have been taken from. `None` for one that is not there, or
    /// is not text.
    pub fn words_of(&self, tree: &dyn Tree, file: &str) -> Option<Words> {
        let path = self.layout.resolve(file)?;
        let content = tree.text(&path, Limit::TEXT).ok()??;
        let prose = replay::join(&self.prompt_text(tree, file).unwrap_or_default());
        let content = secret::mask(&content, Strength::Sure);
        let spelled = spellings(&content, file).join("\n");
        Some(Words::of(&format!("{prose}\n{spelled}")))
    }

    /// Where the quotes of a file must stand, among some snippets.
    pub(super) fn words_for(
        &self,
        tree: &dyn Tree,
        snippets: &[Snippet],
        file: &str,
        quoted: Quoted,
    ) -> Vec<Words> {
        let own = snippets.iter().filter(|snippet| snippet.place.file == file);
        let prose = self.prompt_text(tree, file).unwrap_or_default();
        let mut words = vec![Words::of(&replay::join(&prose))];
        // `--snippet` quotes code too. But a rule that is commented out is gone.
        let path = self.layout.resolve(file).filter(|_| quoted == Quoted::File);
        if let Some(content) = path.and_then(|path| tree.text(&path, Limit::TEXT).ok()?) {
            let content = secret::mask(&content, Strength::Sure);
            let lines: Vec<_> = own
                .clone()
                .flat_map(|one| snippet::lines(&one.after))
                .collect();
            let is_comment = |line: &str| line.starts_with('#') || line.starts_with("//");
            let mut code: Vec<_> = content.lines().map(str::trim).collect();
            code.retain(|line| !is_comment(line) || lines.contains(line));
            words.extend(
                spellings(&code.join("\n"), file)
                    .iter()
                    .map(|text| Words::of(text)),
            );
        }
        let mut places: Vec<_> = own.map(|snippet| &snippet.place).collect();
        places.dedup_by_key(|place| matches!(place.spot, Spot::Name(_)).then(|| place.to_string()));
        for place in places {
            words.extend(self.rendered_words(tree, place, quoted));
        }
        words
    }

    /// Where a quote stands that was taken from a rendered prompt or a constant's value, as earlier
    /// releases took them. Its file may spell it differently.
    pub fn rendered_words(&self, tree: &dyn Tree, place: &Place, quoted: Quoted) -> Vec<Words> {
        let constant = [place.to_string()];
        let prompts = match (&place.spot, quoted) {
            (Spot::Name(_), _) => &constant[..],
            (_, Quoted::Rendered) => &self.config.prompts,
            (_, Quoted::File) => &[],
        };
        let render = |(_, source): (_, Source)| {
            let prefix = Path::new("");
            let (lines, files) = Files { tree, prefix }.read(&source).ok()?.into_lines();
            let is_part = files.contains(&self.layout.resolve(&place.file)?);
            is_part.then(|| Words::of(&secret::mask(&lines.text(), Strength::Sure)))
        };
        let sources = sources::expand(prompts, tree, self.layout, None).unwrap_or_default();
        sources.into_iter().filter_map(render).collect()
    }
}

/// A file's content, and the same with each kind of string on lines of its own. Earlier releases
/// quoted every string of a program, with its escapes.
fn spellings(content: &str, file: &str) -> Vec<String> {
    let mut spellings = vec![content.to_owned()];
    if !extract::is_source(file) {
        return spellings;
    }
    for mark in ["\"", "'", "`"]
        .into_iter()
        .filter(|mark| content.contains(mark))
    {
        let escaped = format!("\\{mark}");
        let pieces = content
            .split(&escaped)
            .map(|piece| piece.replace(mark, "\n"));
        spellings.push(pieces.collect::<Vec<_>>().join(&escaped));
    }
    spellings
}
