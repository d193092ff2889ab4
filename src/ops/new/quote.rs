//! The before and after text of an entry.

use std::collections::{BTreeMap, BTreeSet};

use super::Job;
use crate::draft::snippets;
use crate::entry::Component;
use crate::entry::Section;
use crate::entry::snippet::{self, Side, Snippet};
use crate::error::{Error, Result};
use crate::ops::prompt;
use crate::prompt::diff::growth;
use crate::prompt::source::Source;
use crate::prompt::{Prompt, Size, extract};
use crate::tree::{Limit, RepoPath, Tree};

/// A configured prompt that the model would now see differently.
pub(super) struct Rendered {
    name: String,
    before: Prompt,
    after: Prompt,
}

impl Rendered {
    pub fn depends_on(&self, path: &RepoPath) -> bool {
        self.before
            .files()
            .iter()
            .chain(self.after.files())
            .any(|file| file == path)
    }
}

impl Job<'_> {
    /// Compares each configured prompt with and without the changes to this entry's files.
    pub(super) fn rendered(&self) -> Result<Vec<Rendered>> {
        let (workspace, prompts) = (self.workspace, prompt::configured(self.workspace)?);
        let changed: Vec<_> = self
            .draft
            .fields
            .files_changed
            .iter()
            .filter_map(|path| self.pending.files.get(path))
            .collect();
        let Some(repo) = workspace
            .repo()
            .ok()
            .filter(|_| !prompts.is_empty() && !changed.is_empty())
        else {
            return Ok(Vec::new());
        };
        let [mut undone, mut done] = [crate::tree::Plan::default(), crate::tree::Plan::default()];
        for file in changed {
            for (plan, commit) in [
                (&mut undone, Some(file.before)),
                (&mut done, file.changed_in.map(Some)),
            ] {
                match commit.map(|commit| repo.tree_at(commit)?.read(&file.path, Limit::TEXT)) {
                    Some(Ok(Some(content))) => plan.write(file.path.clone(), content),
                    Some(Ok(None)) => plan.remove(file.path.clone()),
                    _ => {}
                }
            }
        }
        let mut rendered = Vec::new();
        for (name, source) in prompts {
            let [before, after] = [&undone, &done]
                .map(|plan| prompt::read_or_empty(&plan.over(&workspace.tree), &source));
            rendered.extend((before.text() != after.text()).then(|| Rendered {
                name: name.to_owned(),
                before,
                after,
            }));
        }
        Ok(rendered)
    }

    /// A changed file before and after. An image in a skill's folder has no text.
    fn texts(&self, stored: &str) -> Result<Option<[String; 2]>> {
        let Some(file) = self.pending.files.get(stored) else {
            return Ok(None);
        };
        let repo = self.workspace.repo()?;
        let committed = file
            .changed_in
            .map(|commit| repo.tree_at(Some(commit)))
            .transpose()?;
        let after = committed
            .as_ref()
            .map_or(&self.workspace.tree as &dyn Tree, |tree| tree);
        let [before, after] = [&repo.tree_at(file.before)?, after].map(|tree| {
            tree.text(&file.path, Limit::ENTRY)
                .ok()
                .map(Option::unwrap_or_default)
        });
        Ok(before.zip(after).map(Into::into))
    }

    /// Snippets for the constants of a source file that look like prompts, which no config need list.
    fn constants(&self, stored: &str) -> Vec<String> {
        let is_source = extract::is_code(stored)
            && self
                .workspace
                .mapping()
                .is_ok_and(|mapping| !mapping.is_neutral(stored));
        let Some(Ok(Some(texts))) = is_source.then(|| self.texts(stored)) else {
            return Vec::new();
        };
        let [before, after] = texts
            .each_ref()
            .map(|text| BTreeMap::from_iter(extract::likely_prompts(text, stored)));
        let names: BTreeSet<_> = before.keys().chain(after.keys()).collect();
        let changes = names.into_iter().flat_map(|name| {
            let [old, new] =
                [&before, &after].map(|strings| strings.get(name).map_or("", String::as_str));
            snippets::of_change(old, new, |_| format!("{stored}#{name}"))
        });
        changes.collect()
    }

    /// Whether the entry's files hold all the text that these snippets quote as new.
    fn still_stands(&self, snippets: &str) -> bool {
        let (tree, layout) = (&self.workspace.tree, &self.workspace.layout);
        let stands = |snippet: &Snippet| {
            let place = snippet.place.as_deref().map(|place| Source::split(place).0);
            let listed = self.draft.fields.files().find(|path| Some(*path) == place);
            let text =
                listed.and_then(|path| tree.text(&layout.resolve(path)?, Limit::TEXT).ok()?);
            text.is_some_and(|text| {
                snippet
                    .text
                    .lines()
                    .all(|line| line == snippet::GAP.trim() || text.contains(line))
            })
        };
        snippet::read(snippets)
            .iter()
            .filter(|snippet| snippet.side == Side::After)
            .all(stands)
    }

    /// What uncommitted entries already quote of some of this entry's files.
    fn logged(&self, is_wanted: impl Fn(&RepoPath) -> bool) -> Result<Vec<Snippet>> {
        let (workspace, mut logged) = (self.workspace, Vec::new());
        let files = self
            .pending
            .files
            .iter()
            .filter(|(stored, _)| self.draft.fields.files_changed.contains(stored));
        for (stored, file) in files.filter(|(_, file)| is_wanted(&file.path)) {
            for id in &file.logged_in {
                let snippets = snippet::read(
                    workspace
                        .entry(id)?
                        .body
                        .get(Section::Change)
                        .unwrap_or_default(),
                );
                logged.extend(
                    snippets
                        .into_iter()
                        .filter(|snippet| snippet.place.as_ref() == Some(stored)),
                );
            }
        }
        Ok(logged)
    }

    /// Copies the changed lines of prompts into Change made, unless the author has.
    pub(super) fn quote(&mut self) -> Result<()> {
        let mut paths = std::mem::take(&mut self.quoted);
        if let Some(missing) = paths
            .iter()
            .find(|path| !self.pending.files.contains_key(*path))
        {
            return Err(Error::new(format!("git shows no change of {missing} to quote"))
                .hint("name its commit with `--commit`, or give `--prompt-before` and `--prompt-after`"));
        }
        let earlier = if self.draft.follows_git {
            std::mem::take(&mut self.draft.snippets)
        } else {
            String::new()
        };
        self.draft.follows_git = self.draft.snippets.is_empty() && paths.is_empty();
        let (workspace, fields, layout) =
            (self.workspace, &self.draft.fields, &self.workspace.layout);
        let written = snippet::read(self.draft.body.get(Section::Change).unwrap_or_default());
        let has_snippets = !self.draft.snippets.is_empty()
            || written.iter().any(|snippet| snippet.side == Side::After);
        let (mut quoted, mut sizes) = (
            Vec::from_iter((!self.draft.snippets.is_empty()).then(|| self.draft.snippets.clone())),
            Vec::new(),
        );
        if let Some(component) = fields
            .component
            .as_ref()
            .filter(|component| component.is_prompt_text() && !has_snippets && !self.split)
        {
            let (mapping, rendered) = (workspace.mapping()?, self.rendered()?);
            for prompt @ Rendered {
                name,
                before,
                after,
            } in &rendered
            {
                let place = |line: usize| {
                    let origin = after
                        .lines
                        .0
                        .get(line - 1)
                        .or(after.lines.0.last())
                        .or(before.lines.0.first())
                        .map(|(_, origin)| origin);
                    origin.map_or(name.clone(), |origin| {
                        format!(
                            "{}:{}",
                            layout.stored(&RepoPath::top().child(&origin.file)),
                            origin.line
                        )
                    })
                };
                let (after, logged) = (after.text(), self.logged(|path| prompt.depends_on(path))?);
                let before = snippets::once_logged(&before.text(), &after, &logged);
                // Two prompts may include the same file.
                let new: Vec<_> = snippets::of_change(&before, &after, place)
                    .into_iter()
                    .filter(|snippet| !quoted.contains(snippet))
                    .collect();
                quoted.extend(new);
                sizes.push(snippet::size(
                    name,
                    &growth(Size::of(&before), Size::of(&after)),
                ));
            }
            let (mapped, other): (Vec<_>, Vec<_>) = fields
                .files_changed
                .iter()
                .partition(|path| mapping.of(path).contains(&component));
            let own = if mapped.is_empty() && rendered.is_empty() {
                other
                    .into_iter()
                    .filter(|path| !mapping.is_neutral(path))
                    .collect()
            } else {
                mapped
            };
            let is_rendered = |path: &String| {
                layout
                    .resolve(path)
                    .is_some_and(|path| rendered.iter().any(|prompt| prompt.depends_on(&path)))
            };
            paths.extend(
                own.into_iter()
                    .filter(|path| !paths.contains(path) && !is_rendered(path))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }
        for (stored, file) in paths
            .iter()
            .filter_map(|path| self.pending.files.get_key_value(path))
        {
            let Some([before, after]) = self.texts(stored)? else {
                continue;
            };
            let before =
                snippets::once_logged(&before, &after, &self.logged(|path| *path == file.path)?);
            quoted.extend(snippets::of_change(&before, &after, |line| {
                format!("{stored}:{line}")
            }));
        }
        if !has_snippets && !self.split && fields.corrects.is_none() {
            let is_quoted = |path: &String| {
                paths.contains(path)
                    || (!sizes.is_empty()
                        && workspace
                            .mapping()
                            .is_ok_and(|mapping| mapping.embeds_prompt(path)))
            };
            quoted.extend(
                fields
                    .files_changed
                    .iter()
                    .filter(|path| !is_quoted(path))
                    .flat_map(|path| self.constants(path)),
            );
        }
        sizes.retain(|_| !quoted.is_empty());
        // Git no longer shows a change that was committed long ago.
        if quoted.is_empty() && self.still_stands(&earlier) {
            quoted.push(earlier);
        }
        self.draft.snippets = [quoted, sizes].concat().join("\n\n");

        let snippets = snippet::read(&self.draft.snippets);
        let only_grew = !has_snippets
            && !snippets.is_empty()
            && snippets
                .iter()
                .all(|snippet| snippet.side == Side::After || snippet.text.is_empty());
        if only_grew && fields.component == Some(Component::SystemPrompt) {
            self.notes.push(format!("the prompt grew and nothing was pruned; a new rule has five questions to pass:\n  hcl guide --component {}", Component::SystemPrompt));
        }
        Ok(())
    }
}
