//! Reads a project's files once, for the agent that they may build.

use std::collections::HashSet;
use std::path::Path;

use hcl_base::text::regex;
use hcl_base::tree::{Limit, Tree, WorkTree};
use hcl_prompt::{extract, find};
use rayon::prelude::*;

use super::code;
use crate::changelog::{Layout, Mapping};
use crate::entry::Component;

/// More than any prompt earns, so that an example ranks below them all.
const EXAMPLE_PENALTY: f64 = 20.0;

#[derive(Default)]
pub struct Agent {
    /// The likeliest first.
    pub prompts: Vec<PromptFile>,
    /// A file that imports the SDK of a model.
    pub model_user: Option<String>,
    /// A file that imports the SDK of MCP.
    pub mcp_user: Option<String>,
    /// The loop and the tools.
    pub code: Vec<(Component, String)>,
}

pub struct PromptFile {
    pub file: String,
    pub signs: find::Signs,
    pub weight: f64,
    /// Only its place among prompts makes it one.
    pub is_companion: bool,
}

/// What one file shows.
#[derive(Default)]
struct Reading {
    signs: Option<find::Signs>,
    imports_model_sdk: bool,
    imports_mcp_sdk: bool,
    component: Option<Component>,
    /// The text and data files that its code names, without their endings.
    stems: Vec<String>,
}

impl Agent {
    pub fn find(tree: &WorkTree, layout: &Layout, built_in: &Mapping, files: &[&String]) -> Self {
        let content = |file: &str| tree.text(&layout.resolve(file)?, Limit::ENTRY).ok()?;
        let read = |file: &&String| Some((file.to_string(), Reading::of(file, &content(file)?)));
        let own = files.par_iter().filter(|file| may_be_own(file, built_in));
        let readings: Vec<_> = own.filter_map(read).collect();

        let mut agent = Self::default();
        let stems = readings.iter().flat_map(|(_, reading)| &reading.stems);
        let named: HashSet<_> = stems.cloned().collect();
        let mut texts = Vec::new();
        for (file, reading) in readings {
            if reading.imports_model_sdk {
                agent.model_user.get_or_insert(file.clone());
            }
            if reading.imports_mcp_sdk {
                agent.mcp_user.get_or_insert(file.clone());
            }
            if let Some(component) = reading.component {
                agent.code.push((component, file.clone()));
            }
            if let Some(signs) = reading.signs {
                agent.prompts.push(PromptFile::new(file, signs, &named));
            } else if find::is_text(&file) {
                texts.push(file);
            }
        }
        texts.retain(|file| {
            agent
                .prompts
                .iter()
                .any(|one| one.is_kept_with(file, &named))
        });
        let companion = |file: String| {
            let signs = find::signs_among_prompts(&file, &content(&file)?)?;
            Some(PromptFile {
                is_companion: true,
                ..PromptFile::new(file, signs, &named)
            })
        };
        agent
            .prompts
            .extend(texts.into_iter().filter_map(companion));
        agent.prompts.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        agent
    }

    pub fn tools(&self) -> Vec<&str> {
        let code = self.code.iter();
        let tools = code.filter(|(component, _)| *component == Component::ToolDefinition);
        tools.map(|(_, file)| file.as_str()).collect()
    }
}

impl Reading {
    fn of(file: &str, content: &str) -> Self {
        let mut reading = Self {
            signs: find::signs(file, content),
            ..Self::default()
        };
        if extract::is_source(file) && !is_example(file) {
            let name = regex!(r"(?-u)([\w-]+)\.(?:md|txt|j2|jinja|tpl|tmpl|hbs|ya?ml|toml)");
            let names = name.captures_iter(content);
            reading.stems = names.map(|name| name[1].to_owned()).collect();
            reading.imports_model_sdk = code::imports_model_sdk(content);
            reading.imports_mcp_sdk = code::imports_mcp_sdk(content);
            reading.component = code::component_of(content);
        }
        reading
    }
}

impl PromptFile {
    fn new(file: String, signs: find::Signs, named: &HashSet<String>) -> Self {
        let mut weight = signs.weight();
        if extract::is_source(&file) || named.contains(stem_of(&file)) {
            weight += 1.0;
        }
        if is_example(&file) {
            weight -= EXAMPLE_PENALTY;
        }
        Self {
            file,
            signs,
            weight,
            is_companion: false,
        }
    }

    /// Whether another text of its kind lies in its folder, or code names one in the folder above.
    /// The top of a project holds texts of every sort.
    fn is_kept_with(&self, file: &str, named: &HashSet<String>) -> bool {
        let Some(folder) = folder_of(file) else {
            return false;
        };
        let own = folder_of(&self.file);
        let is_above = own.and_then(folder_of) == Some(folder) && named.contains(stem_of(file));
        let is_of_its_kind = Path::new(file).extension() == Path::new(&self.file).extension();
        is_of_its_kind && (own == Some(folder) || is_above)
    }
}

fn folder_of(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(folder, _)| folder)
}

fn stem_of(file: &str) -> &str {
    let name = file.rsplit('/').next().unwrap_or_default();
    name.split('.').next().unwrap_or_default()
}

/// Tests, evals, docs, translations and the developers' own tools are no part of an agent.
fn may_be_own(file: &str, built_in: &Mapping) -> bool {
    let aside = regex!(
        r"(?xi-u) ^\. | /\.[\w.-]*$ | (?:^|/)(?: (?:contributing|security|code_of_conduct|readme|changelog)[\w.-]*\.mdx?$
        | (?:locales?|i18n|translations|changelogs?|e2e|[\w-]*[_-]tests?|testing|(?:__)?(?:mocks|fixtures)(?:__)?)/ )
        | \.(?:min\.js|d\.ts)$ | (?:^|[/_.])tests?\.\w+$"
    );
    // Code in a hidden folder further down is the product's, as in a web framework's `.server/`.
    let is_hidden_text = file.contains("/.") && !extract::is_source(file);
    if !find::may_hold(file) || is_hidden_text || aside.is_match(file) || built_in.is_neutral(file)
    {
        return false;
    }
    let components = built_in.of(file);
    !matches!(components.first(), Some(Component::EvalHarness))
}

/// What shows or tells of an agent. It is the agent only in a project that has nothing else.
pub fn is_example(file: &str) -> bool {
    let folder = regex!(
        r"(?xi-u) (?:^|/)(?:(?:[\w-]*[_-])?(?:examples?|samples?|demos?|docs)|cookbooks?|tutorials?|notebooks
        |blogs?|_?posts|website|documentation|scripts|legacy|archived?|deprecated
        |(?:[\w-]*[_-])?(?:bench|benchmarks?|evals?|results|outputs)(?:[_-](?:results|data|runs))?)/"
    );
    let name = regex!(r"(?i-u)(?:^|/)(?:example|demo|(?:[\w-]*[_-])?benchmarks?)\.\w+$");
    folder.is_match(file) || name.is_match(file)
}
