//! The GitHub Actions workflow.

use serde_json::Value;

use crate::changelog::{Config, Layout, Update};
use crate::error::{Error, Result};
use crate::text::slug;
use crate::tree::RepoPath;

/// Where the workflow gets `hcl` from.
pub struct Source<'a> {
    /// Without one, the workflow reads the repository variable `HCL_GIT_URL`.
    pub url: Option<&'a str>,
    pub rev: &'a str,
}

pub fn path(layout: &Layout) -> RepoPath {
    let suffix = if layout.home.is_top() {
        String::new()
    } else {
        format!("-{}", slug(layout.home.as_str()))
    };
    RepoPath::top().child(&format!(".github/workflows/hcl{suffix}.yml"))
}

pub fn workflow(layout: &Layout, config: &Config, trunk: &str, source: &Source) -> Result<String> {
    if source
        .url
        .and_then(|url| url.split_once("://"))
        .is_some_and(|(scheme, rest)| {
            scheme.starts_with("http")
                && rest
                    .split('/')
                    .next()
                    .is_some_and(|host| host.contains('@'))
        })
    {
        return Err(
            Error::new("the URL holds a credential, and the workflow gets committed")
                .hint("give the URL without it"),
        );
    }
    let index = if config.update == Update::Trunk {
        include_str!("../../templates/github/index.yml")
    } else {
        ""
    };
    let template = [include_str!("../../templates/github/workflow.yml"), index].concat();
    let template = template.replace(
        "@setup@\n",
        include_str!("../../templates/github/setup.yml"),
    );
    let quoted = |text: &str| Value::from(text.replace("${{", "${{ '${{' }}")).to_string();
    let filled = crate::text::regex!("@(trunk|url|rev|home)@").replace_all(
        &template,
        |found: &regex::Captures| match &found[1] {
            "trunk" => quoted(trunk),
            "url" => source
                .url
                .map_or("${{ vars.HCL_GIT_URL }}".to_owned(), quoted),
            "rev" => quoted(source.rev),
            _ => quoted(&layout.home.to_string()),
        },
    );
    Ok(filled.into_owned())
}

/// A workflow that the user may have changed, with only its source brought up to date.
pub fn with_source(existing: &str, fresh: &str, keys: &[&str]) -> String {
    let line_of = |text: &str, key: &str| {
        text.lines()
            .map(str::trim)
            .find(|line| line.starts_with(&format!("{key}:")))
            .map(str::to_owned)
    };
    keys.iter()
        .filter_map(|key| line_of(existing, key).zip(line_of(fresh, key)))
        .fold(existing.to_owned(), |text, (old, new)| {
            text.replacen(&old, &new, 1)
        })
}
