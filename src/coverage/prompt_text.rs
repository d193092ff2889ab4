//! Which files of a tree hold prompt text, and what each one says. It is the prose as it is
//! written, with credentials masked. All that the log does asks here.

use std::collections::BTreeMap;

use hcl_base::secret::{self, Strength};
use hcl_base::tree::{FileKind, Limit, Tree};
use hcl_prompt::capture::{Capture, is_capture_file};
use hcl_prompt::{Lines, extract, written};

use super::Project;
use super::replay::Line;
use crate::changelog::sources::Sources;
use crate::entry::Component;

/// By stored real path, each with whether it is a part of a system prompt.
pub type PromptFiles = BTreeMap<String, bool>;

/// A file has one text, and a capture one for each of its named parts.
pub(super) type Texts = BTreeMap<Option<String>, Vec<Line>>;

impl Project<'_> {
    /// The search starts from `prompts`, and from the prompt files that the project has now.
    pub fn prompt_files(&self, tree: &dyn Tree) -> PromptFiles {
        self.prompt_files_with(tree, self.mapping.sources(), &[])
    }

    /// The search also starts from `more`, such as files that have since been deleted.
    pub fn prompt_files_with(
        &self,
        tree: &dyn Tree,
        sources: &Sources,
        more: &[&str],
    ) -> PromptFiles {
        let mut files = PromptFiles::new();
        for (file, component) in self.mapping.reach(tree, self.layout, sources, more) {
            if self.is_regular(tree, &file) {
                let is_named = !sources.names_in(&file).is_empty();
                files.insert(file, is_named || component == Component::SystemPrompt);
            }
        }
        files
    }

    /// What a file says, where it is a prompt file; [`Self::prompt_files`] tells whether it is. `None`
    /// for one that is not there, is a symlink, or is not text.
    pub fn prompt_text(&self, tree: &dyn Tree, file: &str) -> Option<Vec<Line>> {
        let texts = self.texts(tree, file, self.mapping.sources())?;
        (!texts.is_empty()).then(|| texts.into_values().flatten().collect())
    }

    /// A file that is not there has no texts. `None` for one that cannot be read, such as an image.
    pub(super) fn texts(&self, tree: &dyn Tree, file: &str, sources: &Sources) -> Option<Texts> {
        if !self.is_regular(tree, file) {
            return Some(Texts::new());
        }
        let path = self.layout.resolve(file)?;
        let names = sources.names_in(file);
        if let Some(capture) = self.capture(tree, file) {
            let mut parts = capture.parts();
            parts.retain(|(name, _)| names.is_empty() || names.contains(&name.as_str()));
            if names.is_empty() || !parts.is_empty() {
                let part = |(name, lines)| (Some(name), masked(lines));
                return Some(parts.into_iter().map(part).collect());
            }
        }
        let content = tree.text(&path, Limit::ENTRY).ok()??;
        let lines = self.prose(&content, file, sources);
        Some(Texts::from([(None, masked(&lines))]))
    }

    fn prose(&self, content: &str, file: &str, sources: &Sources) -> Lines {
        let text_of = |name| written::text_of(content, file, name).unwrap_or_default();
        let is_data = extract::holds_strings(file) && !extract::is_source(file);
        let mut names: Vec<_> = sources
            .names_in(file)
            .into_iter()
            .map(String::from)
            .collect();
        if names.is_empty() {
            let is_tool = self.mapping.text_component(file) == Some(&Component::ToolDefinition);
            if !is_data || !is_tool || sources.has_all_of(file) {
                return text_of(None).trim_end();
            }
            // The rest of such a file is settings, and may hold a server's credentials.
            let keys = extract::data_strings(content, file).into_iter();
            names.extend(keys.map(|(key, _)| key));
            names.retain(|key| key.ends_with("description"));
            // Several documents can have one key.
            let mut seen = std::collections::HashSet::new();
            names.retain(|key| seen.insert(key.clone()));
        }
        let mut lines = Vec::new();
        if !is_data && (self.mapping.is_all_system_prompt(file) || sources.has_all_of(file)) {
            lines = text_of(None).0;
        }
        for name in &names {
            let mut named = text_of(Some(name)).trim().0;
            named.retain(|(_, new)| is_data || lines.iter().all(|(_, old)| old.line != new.line));
            lines.extend(named);
        }
        lines.sort_by_key(|(_, origin)| origin.line);
        Lines(lines)
    }

    pub(super) fn is_regular(&self, tree: &dyn Tree, file: &str) -> bool {
        let path = self.layout.resolve(file);
        path.is_some_and(|path| matches!(tree.kind(&path), Ok(Some(FileKind::File))))
    }

    /// Read as plain data, a capture would put a customer's words into an entry.
    pub(super) fn capture(&self, tree: &dyn Tree, file: &str) -> Option<Capture> {
        let path = self
            .layout
            .resolve(file)
            .filter(|_| is_capture_file(file))?;
        let content = tree.text(&path, Limit::TEXT).ok()??;
        Capture::read(&content, file).unwrap_or_else(|_| Some(Capture::default()))
    }
}

/// A masked key of several lines becomes one, so the numbers below it are a little off.
pub fn masked(lines: &Lines) -> Vec<Line> {
    let text = lines.text();
    let text = secret::mask(&text, Strength::Sure);
    let line = |(text, (_, origin)): (&str, &(_, hcl_prompt::Origin))| Line {
        text: text.to_owned(),
        number: origin.line,
    };
    text.split('\n').zip(&lines.0).map(line).collect()
}
