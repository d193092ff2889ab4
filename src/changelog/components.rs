//! Which component a file belongs to.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use hcl_base::error::Result;
use hcl_base::tree::{RepoPath, Tree};
use hcl_prompt::capture::is_capture_file;
use hcl_prompt::extract;

use super::globs::Hit;
use super::neutral::{self, ALWAYS_NEUTRAL, OWN, TESTS};
use super::reached::{self, Reached};
use super::sources::Sources;
use super::{Config, Globs, Layout};
use crate::entry::Component;

const CLIENTS: [&str; 6] = [
    ".agents",
    ".claude",
    ".codex",
    ".cursor",
    ".gemini",
    ".opencode",
];

/// A config's globs.
struct Places {
    components: Vec<(Component, Globs)>,
    neutral: Globs,
    tests: Globs,
}

impl Places {
    /// A hook asks for the same ones several times, so the last ones are kept.
    fn of(config: &Config) -> Result<Arc<Self>> {
        static LAST: Mutex<Option<(Config, Arc<Places>)>> = Mutex::new(None);
        let mut last = LAST.lock().expect("no holder panics");
        if let Some((known, places)) = &*last
            && known.components == config.components
            && known.neutral == config.neutral
        {
            return Ok(places.clone());
        }
        let places = Arc::new(Self::compile(config)?);
        *last = Some((config.clone(), places.clone()));
        Ok(places)
    }

    fn compile(config: &Config) -> Result<Self> {
        let built_in = config.components.is_none().then(Config::built_in);
        let mut neutral: Vec<_> = ALWAYS_NEUTRAL.iter().map(ToString::to_string).collect();
        for config in built_in.iter().chain([config]) {
            neutral.extend(config.neutral.clone());
        }
        neutral.extend(OWN.map(str::to_owned));
        let written = &built_in.as_ref().unwrap_or(config).components;
        let mut components = Vec::new();
        for (name, patterns) in written.iter().flatten() {
            components.push((name.clone(), Globs::new(patterns.clone())?));
        }
        Ok(Self {
            components,
            neutral: Globs::new(neutral)?,
            tests: Globs::new(TESTS.map(str::to_owned).to_vec())?,
        })
    }
}

pub struct Mapping {
    places: Arc<Places>,
    sources: Sources,
    /// The files that the config itself makes prompt files.
    roots: Vec<String>,
    /// Those, and all that they lead to.
    reached: Reached,
}

/// How some files divide among components.
pub struct Division<'a> {
    /// The files that count, each under the component that fits it best.
    pub groups: BTreeMap<&'a Component, Vec<&'a str>>,
    /// The components that cover every file that counts, best first.
    pub common: Vec<&'a Component>,
}

impl Division<'_> {
    pub fn is_split(&self) -> bool {
        self.common.is_empty() && !self.groups.is_empty()
    }

    /// Such as `hooks (hooks.py), system-prompt (a.md, b.md)`.
    pub fn describe(&self) -> String {
        let group =
            |(name, files): (_, &Vec<_>)| format!("{name} ({})", hcl_base::text::some_of(files, 3));
        self.groups.iter().map(group).collect::<Vec<_>>().join(", ")
    }
}

impl Mapping {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self {
            places: Places::of(config)?,
            sources: Sources::new(&config.prompts)?,
            roots: Vec::new(),
            reached: Reached::new(),
        })
    }

    /// Reads a config's globs now, for a later [`Self::new`].
    pub fn foresee(config: &Config) {
        let _ = Places::of(config);
    }

    /// Adds what the prompt files lead to in `tree`: those of `prompts`, and those among `files`.
    pub fn with_reach(mut self, tree: &dyn Tree, layout: &Layout, files: &[RepoPath]) -> Self {
        let files = files.iter().filter(|path| !layout.owns(path));
        let mut roots: Vec<_> = files.map(|path| layout.stored(path)).collect();
        roots.retain(|file| self.root_component(file, &self.sources).is_some());
        self.roots = roots;
        self.reached = self.reach(tree, layout, &self.sources, &[]);
        self
    }

    /// The prompt files of a tree, with the symlinks that lead to them. `more` may hold further ones.
    pub fn reach(
        &self,
        tree: &dyn Tree,
        layout: &Layout,
        sources: &Sources,
        more: &[&str],
    ) -> Reached {
        let mut files: Vec<_> = self.roots.iter().map(String::as_str).collect();
        files.extend(sources.places().map(|(file, _)| file));
        files.extend(more);
        let root =
            |file: &str| Some((file.to_owned(), self.root_component(file, sources)?.clone()));
        let roots = files.into_iter().filter_map(root).collect();
        let mut reached = reached::from(roots, sources, tree, layout);
        reached.retain(|file, _| sources.lists(file) || !self.is_eval(file));
        reached
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The built-in names, then the config's own.
    pub fn names(&self) -> Vec<&str> {
        let configured = self
            .places
            .components
            .iter()
            .map(|(component, _)| component);
        let own = configured.filter(|component| matches!(component, Component::Own(_)));
        let all = Component::BUILT_IN.iter().chain(own);
        all.map(Component::as_str).collect()
    }

    /// The components of a stored path, best first. A neutral path has none.
    pub fn of(&self, path: &str) -> Vec<&Component> {
        let mut components = self.by_globs(path);
        // Prompt text changes no file's component. It only gives one to a file that has none.
        if components.is_empty() {
            components.extend(self.text_component(path));
        }
        let mut offer = |component| {
            if !components.contains(&component) {
                components.push(component);
            }
        };
        if self.embeds_prompt(path) {
            offer(&Component::SystemPrompt);
        }
        if is_capture_file(path) && self.sources.has_all_of(path) {
            offer(&Component::SystemPrompt);
            offer(&Component::ToolDefinition);
        }
        components
    }

    fn by_globs(&self, path: &str) -> Vec<&Component> {
        // A coding agent's folder may be a symlink, which git lists as a file.
        let (folder, name) = path.rsplit_once('/').unwrap_or_default();
        if CLIENTS.iter().any(|client| folder.ends_with(client)) && !name.contains('.') {
            return self.by_globs(&format!("{path}/_"));
        }
        let mut hits: Vec<_> = self
            .places
            .components
            .iter()
            .filter_map(|(name, globs)| Some((name, globs.hit(path)?)))
            .collect();
        let names_the_file =
            |pattern: &str| pattern.trim_start_matches(['.', '/']) == path.trim_start_matches('.');
        if !hits.is_empty()
            && let Some(neutral) = self.neutral_hit(path)
        {
            let is_guess = ALWAYS_NEUTRAL.contains(&neutral.pattern);
            // `docs/`, `docs/prompts/**` and `docs/prompt.md` name a neutral place on purpose.
            let on_purpose = |pattern: &str| {
                let inside = pattern.trim_end_matches('/').contains('/');
                let same = |hit: Hit| hit.pattern == neutral.pattern;
                let names_it =
                    names_the_file(pattern) || self.places.neutral.hit(pattern).is_some_and(same);
                names_it && (inside || is_guess)
            };
            hits.retain(|(_, hit)| on_purpose(hit.pattern));
        }
        hits.sort_by_key(|(name, hit)| {
            Reverse((
                names_the_file(hit.pattern),
                **name == Component::EvalHarness,
                hit.depth,
            ))
        });
        hits.into_iter().map(|(name, _)| name).collect()
    }

    /// The component under which a file holds text for the model, if it does.
    pub fn text_component(&self, path: &str) -> Option<&Component> {
        let own = self.root_component(path, &self.sources);
        own.or_else(|| self.reached.get(path))
    }

    /// As [`Self::text_component`], by the config alone: such a file needs no other to bring it in.
    pub fn root_component(&self, path: &str, sources: &Sources) -> Option<&Component> {
        let components = self.by_globs(path);
        let best = components.first().copied();
        if best == Some(&Component::EvalHarness) {
            return best.filter(|_| sources.lists(path));
        }
        if let Some(component) = components.iter().find(|own| own.is_prompt_text()) {
            return Some(component);
        }
        if sources.lists(path) || sources.has_all_of(path) {
            return best.or(Some(&Component::SystemPrompt));
        }
        let is_described = |own: &&Component| {
            matches!(own, Component::ToolDefinition | Component::SubagentDispatch)
        };
        best.filter(|own| is_described(own) && may_hold_prose(path))
    }

    fn is_eval(&self, path: &str) -> bool {
        self.by_globs(path).first() == Some(&&Component::EvalHarness)
    }

    /// Whether a configured prompt is one string among the other things in this file.
    pub fn embeds_prompt(&self, path: &str) -> bool {
        !self.sources.names_in(path).is_empty()
    }

    /// Whether the globs give a file to the system prompt, whatever `prompts` names in it.
    pub fn is_all_system_prompt(&self, path: &str) -> bool {
        self.by_globs(path).contains(&&Component::SystemPrompt)
    }

    /// Whether a path is a test, a doc or the like, and not merely unmapped.
    pub fn is_neutral(&self, path: &str) -> bool {
        self.neutral_hit(path).is_some()
    }

    fn neutral_hit(&self, path: &str) -> Option<Hit<'_>> {
        neutral::hit(&self.places.neutral, path)
    }

    /// Whether a path is a test of the project's own, or data for one.
    pub fn is_test(&self, path: &str) -> bool {
        self.places.tests.hit(path).is_some()
    }

    /// Whether a file that no component has holds settings, and so may name the model.
    pub fn is_config(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let is_data =
            ["toml", "yaml", "yml", "json", "jsonc", "ini", "cfg", "env"].contains(&extension);
        let is_settings =
            ["config", "configuration", "settings", "constants", ".env"].contains(&stem);
        (is_data || is_settings) && !self.is_neutral(path) && self.of(path).is_empty()
    }

    /// Whether a path belongs to a component other than the evals.
    pub fn is_beside_evals(&self, path: &str) -> bool {
        self.of(path)
            .first()
            .is_some_and(|best| **best != Component::EvalHarness)
    }

    pub fn cover<'a>(&'a self, paths: impl IntoIterator<Item = &'a str>) -> Division<'a> {
        self.divide(paths, &[])
    }

    /// A file of code may hold a prompt and more. In those that are `reworded`, the prompt changed.
    pub fn divide<'a>(
        &'a self,
        paths: impl IntoIterator<Item = &'a str>,
        reworded: &[String],
    ) -> Division<'a> {
        let mut mapped = Vec::new();
        for path in paths {
            let mut components = self.of(path);
            if reworded.iter().any(|file| file == path) {
                components.sort_by_key(|component| **component != Component::SystemPrompt);
            }
            mapped.push((path, components));
        }
        mapped.retain(|(_, components)| !components.is_empty());
        if mapped
            .iter()
            .any(|(_, components)| *components[0] != Component::EvalHarness)
        {
            mapped.retain(|(_, components)| *components[0] != Component::EvalHarness);
        }
        let mut common = mapped
            .first()
            .map(|(_, components)| components.clone())
            .unwrap_or_default();
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (path, components) in &mapped {
            common.retain(|component| components.contains(component));
            groups.entry(components[0]).or_default().push(*path);
        }
        Division { groups, common }
    }

    /// Whether an entry for `component` takes this file along: its own, a neutral one or an eval.
    pub fn goes_with(&self, path: &str, component: &Component) -> bool {
        !self.is_beside_evals(path) || self.of(path).contains(&component)
    }
}

/// A tool's folder also holds data, queries and binaries.
fn may_hold_prose(path: &str) -> bool {
    let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
    ["md", "txt", "j2", "jinja", "jinja2"].contains(&extension.as_str())
        || extract::holds_strings(path)
        || extract::is_source(path)
}
