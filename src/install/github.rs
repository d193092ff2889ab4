//! The GitHub Actions workflow.

use hcl_base::error::{Error, Result};
use hcl_base::text::{regex, slug};
use hcl_base::tree::RepoPath;
use serde_json::Value;

use crate::changelog::Layout;

const WORKFLOW: &str = include_str!("../../templates/github/workflow.yml");
const SETUP: &str = include_str!("../../templates/github/setup.yml");

/// Where the workflow gets `hcl` from, as far as the user has said.
pub struct HclOrigin<'a> {
    /// Without one, the workflow reads the repository variable `HCL_GIT_URL`.
    pub url: Option<&'a str>,
    pub rev: Option<&'a str>,
}

impl HclOrigin<'_> {
    /// The workflow's variables for the URL and the revision.
    pub const KEYS: [&'static str; 2] = ["HCL_GIT_URL", "HCL_REV"];

    /// The variables that it gives a value for.
    pub fn keys(&self) -> Vec<&'static str> {
        let mut keys = Vec::new();
        for (key, value) in Self::KEYS.into_iter().zip([self.url, self.rev]) {
            if value.is_some() {
                keys.push(key);
            }
        }
        keys
    }

    fn validate(&self) -> Result<()> {
        for (flag, value) in [("--git-url", self.url), ("--rev", self.rev)] {
            if value.is_some_and(|value| value.trim().is_empty()) {
                return Err(Error::new(format!("`{flag}` is empty"))
                    .hint("if it comes from a shell variable, set that; or leave the flag out"));
            }
        }
        let has_credential = |url: &str| regex!(r"(?i)^https?://[^/]*@").is_match(url);
        if self.url.is_some_and(has_credential) {
            let error = Error::new("the URL holds a credential, and the workflow gets committed");
            return Err(error.hint("give the URL without it"));
        }
        Ok(())
    }
}

pub fn path(layout: &Layout) -> RepoPath {
    RepoPath::top().child(&format!(".github/workflows/hcl{}.yml", suffix(layout)))
}

fn suffix(layout: &Layout) -> String {
    if layout.home.is_top() {
        String::new()
    } else {
        format!("-{}", slug(layout.home.as_str()))
    }
}

/// A required status check goes by its job's name alone, so no two workflows may share one.
pub fn job_name(job: &str, layout: &Layout) -> String {
    with_home(&format!("hcl {job}"), layout)
}

fn with_home(name: &str, layout: &Layout) -> String {
    if layout.home.is_top() {
        name.to_owned()
    } else {
        format!("{name} ({})", layout.home)
    }
}

pub fn workflow(layout: &Layout, trunk: &str, source: &HclOrigin) -> Result<String> {
    source.validate()?;
    let template = WORKFLOW.replace("@setup@\n", SETUP);
    let filled =
        regex!(r"@([a-z]+)@").replace_all(&template, |found: &regex::Captures| match &found[1] {
            "name" => quoted(&with_home("Harness changelog", layout)),
            "trunk" => quoted(trunk),
            "url" => source
                .url
                .map_or("${{ vars.HCL_GIT_URL }}".to_owned(), quoted),
            "rev" => quoted(source.rev.unwrap_or("HEAD")),
            "home" => quoted(&layout.home.to_string()),
            "branch" => quoted(&format!("hcl-index{}", suffix(layout))),
            job => quoted(&job_name(job, layout)),
        });
    Ok(filled.into_owned())
}

/// A string that neither YAML nor GitHub's expressions take for anything else.
fn quoted(text: &str) -> String {
    Value::from(text.replace("${{", "${{ '${{' }}")).to_string()
}

/// Whether a workflow checks this log. The names of two folders can give one file name.
pub fn checks(workflow: &str, layout: &Layout) -> bool {
    let folders = regex!(r#"working-directory: *["']?([^"'\r\n]*)"#).captures_iter(workflow);
    let homes: Vec<_> = folders
        .map(|found| RepoPath::top().child(&found[1]))
        .collect();
    let has_same_name = |home: &RepoPath| path(&Layout::at(home)) == path(layout);
    let is_for_another = !homes.contains(&layout.home) && homes.iter().any(has_same_name);
    regex!(r"hcl\b.* (?:check|verify)").is_match(workflow) && !is_for_another
}

/// Whether a workflow has a step that regenerates the index.
pub fn keeps_index(workflow: &str) -> bool {
    regex!(r"(?m)^[ -]*(?:run: *)?\S*hcl (?:-C \S+ )?index\s*$").is_match(workflow)
}

/// A workflow that the user may have changed, with only its source brought up to date.
pub fn with_source(existing: &str, fresh: &str, keys: &[&str]) -> String {
    let line_of = |text: &str, key: &str| {
        text.lines()
            .map(str::trim)
            .find(|line| line.starts_with(&format!("{key}:")))
            .map(str::to_owned)
    };
    let mut text = existing.to_owned();
    for key in keys {
        if let Some(old) = line_of(existing, key)
            && let Some(new) = line_of(fresh, key)
        {
            text = text.replacen(&old, &new, 1);
        }
    }
    text
}
