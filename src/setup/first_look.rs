//! What `hcl init` sees in the prompts before anything is logged.

use std::collections::BTreeMap;

use hcl_base::diagnostic::Diagnostic;
use hcl_base::error::Result;
use hcl_base::text;
use hcl_prompt::find;

use crate::audit::dead_paths;
use crate::blame;
use crate::changelog::{Config, Log, Mapping};
use crate::coverage::Project;
use crate::request::prompt::{self, NamedPrompt};
use crate::workspace::Workspace;

const MOST_FINDINGS: usize = 3;
/// Blame walks each prompt's whole history.
const MOST_PROMPTS: usize = 3;

/// The rules of lint, the most telling first. The others are too common to be news.
const TELLING: [&str; 7] = [
    "repeated-rule",
    "version-label",
    "dated-content",
    "shouting",
    "tool-catalog",
    "oversized-section",
    "no-examples",
];

/// These are a courtesy, so a prompt that cannot be read or blamed only gives none.
pub fn findings(workspace: &Workspace, prompts: &[String]) -> Vec<String> {
    let named = prompts.iter().take(MOST_PROMPTS);
    let named = named.filter_map(|name| {
        Some((
            name.clone(),
            NamedPrompt::Here(prompt::stored(workspace, name).ok()?),
        ))
    });
    let named: Vec<_> = named.collect();
    let blamed = blame::run(workspace, &named).unwrap_or_default();
    let mut rewritten = blamed.most_rewritten();
    // Code and settings hold other strings too, such as the messages of errors.
    rewritten.retain(|rule| find::is_text(&rule.file) || find::addresses(&rule.text) > 0);
    let churned = rewritten.into_iter().map(|rule| {
        let churn = rule.churn(workspace.world.today);
        format!(
            "{}:{} was {churn}: \"{}\"",
            rule.file,
            rule.line,
            text::shorten(&rule.text, 70)
        )
    });
    // The most rewritten rule leads. The others only fill what lint leaves free.
    let mut findings: Vec<_> = churned.take(MOST_FINDINGS).collect();
    let runners_up = findings.split_off(findings.len().min(1));
    findings.extend(linted(workspace, &named));
    findings.extend(runners_up);
    findings.truncate(MOST_FINDINGS);
    findings
}

/// By the config that is about to be written.
pub fn dead_paths(workspace: &Workspace, config: &Config, log: &Log) -> Result<Vec<String>> {
    let Workspace { tree, layout, .. } = workspace;
    let files = workspace.files_to_search(None)?;
    let mapping = &Mapping::new(config)?.with_reach(tree, layout, &files);
    let project = Project {
        tree,
        layout,
        config,
        mapping,
        log,
    };
    let found = dead_paths::find(&project, workspace.repo()?)?;
    let more = found.len().saturating_sub(MOST_FINDINGS);
    let shown = found.into_iter().take(MOST_FINDINGS);
    let mut lines: Vec<_> = shown.map(|found| found.message).collect();
    if more > 0 {
        lines.push(format!(
            "`hcl audit` lists {}",
            text::count(more, "more dead path")
        ));
    }
    Ok(lines)
}

/// The first finding of each telling rule.
fn linted(workspace: &Workspace, named: &[(String, NamedPrompt)]) -> Vec<String> {
    let mut by_rule: BTreeMap<usize, Vec<Diagnostic>> = BTreeMap::new();
    for (_, source) in named {
        let found = source
            .prompt(workspace)
            .and_then(|prompt| prompt::lint(workspace, &prompt));
        for found in found.unwrap_or_default() {
            if let Some(rank) = TELLING.iter().position(|rule| *rule == found.rule) {
                by_rule.entry(rank).or_default().push(found);
            }
        }
    }
    let words = |found: Vec<Diagnostic>| {
        let more = if found.len() > 1 {
            format!(" (and {} more like it)", found.len() - 1)
        } else {
            String::new()
        };
        format!(
            "{}:{}: {}{more}",
            found[0].path, found[0].line, found[0].message
        )
    };
    by_rule.into_values().map(words).collect()
}
