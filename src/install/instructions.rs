//! Finds what instructs a coding agent: instruction files, skills, commands, subagents and hooks.

use std::collections::BTreeSet;

use hcl_base::error::Result;
use hcl_base::text::regex;
use hcl_base::tree::{Limit, Tree};
use hcl_prompt::{extract, find};

use crate::changelog::own::is_signed;
use crate::changelog::{Globs, Layout, Mapping};
use crate::entry::Component;

const FILES: &[&str] = &[
    "{AGENTS,AGENTS.override,CLAUDE,GEMINI,copilot-instructions}.md",
    ".{cursor,windsurf,cline}rules",
    "**/.{claude,cursor,windsurf,roo}/rules/",
    ".github/instructions/",
    ".gemini/system.md",
    ".junie/guidelines.md",
    ".kiro/steering/",
];

/// Each names a coding agent's own place, so that none matches a product's `src/hooks/`.
const PARTS: [(Component, &[&str]); 4] = [
    (
        Component::SkillPack,
        &[
            "SKILL.md",
            "**/.{agents,claude,codex,cursor,gemini,github,opencode}/{skill,skills,command,commands,prompts}/",
        ],
    ),
    (
        Component::SubagentDispatch,
        &["**/.{claude,codex,cursor,gemini,github,opencode}/{agent,agents}/"],
    ),
    (
        Component::Hooks,
        &[
            "**/.{claude,codex,cursor,gemini,github}/{hooks,hooks.json}",
            "**/.{claude,gemini}/settings.json",
            ".codex/rules/",
            ".gemini/policies/",
            ".opencode/{plugin,plugins}/",
        ],
    ),
    (
        Component::ToolDefinition,
        &[
            ".mcp.json",
            ".cursor/mcp.json",
            ".codex/config.toml",
            ".gemini/settings.json",
            "opencode.{json,jsonc}",
            ".opencode/tool/",
        ],
    ),
];

pub struct Instructions {
    /// The instruction files, those nearest to the top first.
    pub files: Vec<String>,
    /// The files of the skills, commands and subagents.
    pub skills: Vec<String>,
    pub globs: Vec<(Component, String)>,
    /// Those of the globs that make the project itself a plugin.
    pub shipped: Vec<(Component, String)>,
}

impl Instructions {
    pub fn find(
        tree: &dyn Tree,
        layout: &Layout,
        mapping: &Mapping,
        files: &[String],
    ) -> Result<Self> {
        let mut globs = Vec::new();
        for (component, patterns) in [(Component::SystemPrompt, FILES)].into_iter().chain(PARTS) {
            globs.extend(
                patterns
                    .iter()
                    .map(|glob| (component.clone(), glob.to_string())),
            );
        }
        let is_hcls = |file: &str| layout.resolve(file).is_some_and(|path| is_signed(&path));
        let is_own = |file: &&String| !mapping.is_neutral(file) && !is_hcls(file);
        let own: BTreeSet<_> = files.iter().filter(is_own).map(String::as_str).collect();
        let mut places = BTreeSet::new();
        let mut shipped = BTreeSet::new();
        for file in &own {
            let part = plugin_folder(file, &own);
            shipped.extend(
                part.clone()
                    .filter(|(_, folder)| folder.matches('/').count() == 1),
            );
            places.extend(part);
            places.extend(skill_folder(file, &own));
            places.extend(hook_scripts(tree, layout, file, files));
        }
        for file in files {
            places.extend(workflow_prompts(tree, layout, file, &own));
        }
        let anchored =
            |(component, place): (_, String)| (component, format!("/{}", globset::escape(&place)));
        globs.extend(places.into_iter().map(anchored));

        let matching = |wanted: &[Component]| -> Result<Vec<String>> {
            let patterns = globs.iter().filter(|(name, _)| wanted.contains(name));
            let set = Globs::new(patterns.map(|(_, glob)| glob.clone()).collect())?;
            let hits = own.iter().filter(|file| set.hit(file).is_some());
            Ok(hits.map(ToString::to_string).collect())
        };
        let skills = matching(&[Component::SkillPack, Component::SubagentDispatch])?;
        let mut files = matching(&[Component::SystemPrompt])?;
        files.retain(|file| is_instruction(file) && !skills.contains(file));
        files.sort_by_key(|file| (file.matches('/').count(), file.starts_with('.')));
        Ok(Self {
            files,
            skills,
            globs,
            shipped: shipped.into_iter().map(anchored).collect(),
        })
    }

    /// The file that defines each skill, command and subagent, without its scripts and references.
    pub fn definitions(&self) -> Vec<&str> {
        let defines = |file: &&str| {
            if regex!(r"(?:^|/)skills?/").is_match(file) {
                return file.ends_with("/SKILL.md");
            }
            regex!(r"SKILL\.md$|(?:^|/)(?:commands?|prompts|agents?)/.*\.(?:md|toml)$")
                .is_match(file)
        };
        let files = self.skills.iter().map(String::as_str);
        files.filter(defines).collect()
    }
}

/// Globs ignore letter case, but `providers/gemini.md` is a page about a model.
fn is_instruction(file: &str) -> bool {
    let is_page = regex!(r"^[^.].*/(?:agents|claude|gemini)\.md$").is_match(file);
    let is_text = regex!(r"(?i-u)(?:\.mdc?|\.txt|rules)$").is_match(file);
    is_text && !is_page
}

/// The `skills/` above a skill, or else its own folder. One that holds code itself is a package.
fn skill_folder(file: &str, files: &BTreeSet<&str>) -> Option<(Component, String)> {
    let own = file.strip_suffix("SKILL.md")?;
    if !own.ends_with('/') || own.starts_with('.') {
        return None;
    }
    let shared = regex!(r"^(?:.*/)?skills/").find(own);
    let is_package = |folder: &str| {
        let mut inside = files
            .range(folder..)
            .map_while(|file| file.strip_prefix(folder));
        inside.any(|name| !name.contains('/') && extract::is_source(name))
    };
    let folder = match shared.map(|found| found.as_str()) {
        Some(shared) if !is_package(shared) => shared,
        None if is_package(own) => return None,
        _ => own,
    };
    Some((Component::SkillPack, folder.to_owned()))
}

/// A plugin keeps its parts beside its manifest or its skills, in folders with plain names.
fn plugin_folder(file: &str, files: &BTreeSet<&str>) -> Option<(Component, String)> {
    let part = regex!(r"^(.*/)?(commands/.*\.(?:md|toml)|agents/.*\.md|hooks/hooks\.json)$");
    let found = part.captures(file)?;
    let top = found.get(1).map_or("", |top| top.as_str());
    let has = |manifest: &str| files.contains(format!("{top}{manifest}").as_str());
    let is_marketed =
        top.starts_with("plugins/") && files.contains(".claude-plugin/marketplace.json");
    let has_manifest = has(".claude-plugin/plugin.json") || has("gemini-extension.json");
    let (folder, _) = found[2].split_once('/')?;
    let skills = format!("{top}skills/");
    let mut beside = files
        .range(skills.as_str()..)
        .map_while(|file| file.strip_prefix(&skills));
    let is_beside_skills = folder == "commands" && beside.any(|file| file.ends_with("/SKILL.md"));
    if !(is_marketed || has_manifest || is_beside_skills) {
        return None;
    }
    let component = match folder {
        "commands" => Component::SkillPack,
        "agents" => Component::SubagentDispatch,
        _ => Component::Hooks,
    };
    Some((component, format!("{top}{folder}/")))
}

/// The prompts that a workflow hands to a coding agent. They are its commands, and no agent of the
/// project's own.
fn workflow_prompts(
    tree: &dyn Tree,
    layout: &Layout,
    file: &str,
    files: &BTreeSet<&str>,
) -> Vec<(Component, String)> {
    if !file.starts_with(".github/workflows/") {
        return Vec::new();
    }
    let read = |path| tree.text(&path, Limit::ENTRY).ok()?;
    let workflow = layout.resolve(file).and_then(read).unwrap_or_default();
    let agent =
        regex!(r"codex-action|claude-code-(?:base-)?action|run-gemini-cli|codex exec|claude -p");
    if !agent.is_match(&workflow) {
        return Vec::new();
    }
    let handed = regex!(
        r#"(?-u)(?:prompt[_-]file: *|\bcat +|< *)["']?(?:\$\{\{ [\w.]+ \}\}/|\$\w+/|\./)?([\w./-]+\.(?:md|txt))"#
    );
    let paths = handed.captures_iter(&workflow);
    let paths = paths.filter_map(|found| files.get(&found[1]).copied());
    let place = |path: &str| match path.rsplit_once('/') {
        Some((folder, _)) if folder.ends_with("/prompts") => format!("{folder}/"),
        _ => path.to_owned(),
    };
    let prompts = paths.filter(|path| find::has_path_word(path));
    prompts
        .map(|path| (Component::SkillPack, place(path)))
        .collect()
}

/// The scripts elsewhere in the project that a coding agent's settings run as hooks.
fn hook_scripts(
    tree: &dyn Tree,
    layout: &Layout,
    file: &str,
    files: &[String],
) -> Vec<(Component, String)> {
    if !regex!(r"^\.(?:claude|codex|cursor|gemini)/(?:settings|hooks)\.json$").is_match(file) {
        return Vec::new();
    }
    let read = |path| tree.text(&path, Limit::ENTRY).ok()?;
    let settings = layout.resolve(file).and_then(read).unwrap_or_default();
    let mut scripts = Vec::new();
    for (key, command) in extract::data_strings(&settings, file) {
        if !key.starts_with("hooks.") || !key.ends_with(".command") {
            continue;
        }
        let paths = regex!(r"(?:\$\{?\w+\}?|\./)|(\w[\w./-]*)").captures_iter(&command);
        let paths = paths.filter_map(|word| Some(word.get(1)?.as_str().to_owned()));
        scripts.extend(paths.filter(|path| extract::is_source(path) && files.contains(path)));
    }
    let placed = |script| (Component::Hooks, script);
    scripts.into_iter().map(placed).collect()
}
