//! `hcl install`

use std::path::PathBuf;

use serde::Serialize;

use super::Workspace;
use crate::error::{Error, Result};
use crate::install::agent::Settings;
use crate::install::git_hook::Hooks;
use crate::install::github::{self, Source};
use crate::install::skills;
use crate::text::vocabulary;
use crate::tree::{Limit, Plan, RepoPath, Tree, WorkTree};

vocabulary! { Target, "target", { GitHook = "git-hook", Github = "github", Claude = "claude", Codex = "codex", Skills = "skills" } }

pub struct Request {
    pub targets: Vec<Target>,
    pub git_url: Option<String>,
    pub rev: Option<String>,
    /// The running binary.
    pub program: Option<PathBuf>,
    pub dry_run: bool,
}

#[derive(Serialize)]
pub struct Response {
    pub written: Vec<Written>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Written {
    pub path: String,
    pub content: String,
}

/// Every target is planned before anything is written.
pub fn run(workspace: &Workspace, request: &Request) -> Result<Response> {
    let lock = workspace.lock()?;
    let (mut plan, mut outside, mut notes) = (Plan::default(), None, Vec::new());
    for target in &request.targets {
        match target {
            Target::GitHook => outside = git_hook(workspace, request, &mut plan)?,
            Target::Github => workflow(workspace, request, &mut plan, &mut notes)?,
            agent => coding_agent(workspace, *agent, &mut plan, &mut notes)?,
        }
    }
    let mut written = Vec::new();
    for (tree, plan) in [(&workspace.tree, &plan)]
        .into_iter()
        .chain(outside.iter().map(|(tree, plan)| (tree, plan)))
    {
        for path in plan.paths() {
            let file = tree.absolute(path);
            let shown = RepoPath::below(workspace.tree.top(), &file)
                .map_or(file.display().to_string(), |path| workspace.relative(&path));
            let content = plan.over(tree).read(path, Limit::TEXT)?.unwrap_or_default();
            written.push(Written {
                path: shown,
                content: String::from_utf8_lossy(&content).into_owned(),
            });
        }
        if !request.dry_run {
            plan.apply(tree, &lock)?;
        }
    }
    Ok(Response { written, notes })
}

/// Hooks that are not among the repository's files get a tree and a plan of their own.
fn git_hook(
    workspace: &Workspace,
    request: &Request,
    plan: &mut Plan,
) -> Result<Option<(WorkTree, Plan)>> {
    let repo = workspace.repo()?;
    let (folder, committed) = (repo.hooks_folder()?, repo.tree_at(repo.head()?)?);
    let has_left = |log: &RepoPath| committed.exists(log) && !workspace.tree.exists(log);
    let inside = RepoPath::below(workspace.tree.top(), &folder)
        .filter(|path| path.parts().all(|part| part != ".git"));
    if let Some(folder) = inside {
        let husky = folder
            .ancestors()
            .take(2)
            .find(|folder| folder.name() == ".husky");
        let hooks = Hooks {
            tree: &workspace.tree,
            husky: husky.is_some(),
            folder: husky.unwrap_or(folder),
            program: None,
        };
        return hooks
            .plan(&has_left, &workspace.layout, plan)
            .map(|()| None);
    }
    let existing = folder
        .ancestors()
        .find(|folder| folder.exists())
        .unwrap_or(&folder);
    let tree = WorkTree::new(
        existing
            .canonicalize()
            .map_err(|cause| Error::io("enter", folder.display(), &cause))?,
    );
    let (folder, mut plan) = (
        RepoPath::below(existing, &folder).unwrap_or_default(),
        Plan::default(),
    );
    Hooks {
        tree: &tree,
        folder,
        husky: false,
        program: request.program.as_deref(),
    }
    .plan(&has_left, &workspace.layout, &mut plan)?;
    Ok(Some((tree, plan)))
}

/// These go to the top of the repository, where agents are started.
fn coding_agent(
    workspace: &Workspace,
    agent: Target,
    plan: &mut Plan,
    notes: &mut Vec<String>,
) -> Result<()> {
    let planned = plan.paths().count();
    let folder = RepoPath::top().child(if agent == Target::Claude {
        ".claude/skills"
    } else {
        ".agents/skills"
    });
    let kept = skills::plan(&workspace.tree, &folder, plan)?;
    notes
        .extend(kept.iter().map(|path| {
            format!("{path} has been edited, and is kept; delete it to get a new one")
        }));
    let mut settings = Settings {
        tree: &workspace.tree,
        layout: &workspace.layout,
        plan,
    };
    let advice = match agent {
        Target::Claude => {
            settings.hooks(".claude/settings.json", "claude", "Edit|Write")?;
            settings.mcp_json()?;
            "commit these with the trailer `Harness-Change: none`, so that the next `hcl new` does not take them for a fix"
        }
        Target::Codex => {
            settings.hooks(".codex/hooks.json", "codex", "apply_patch")?;
            settings.mcp_toml(".codex/config.toml")?;
            "Codex runs these hooks once you trust the project, and approve them under /hooks"
        }
        _ => return Ok(()),
    };
    notes.extend((plan.paths().count() > planned).then(|| advice.to_owned()));
    Ok(())
}

fn workflow(
    workspace: &Workspace,
    request: &Request,
    plan: &mut Plan,
    notes: &mut Vec<String>,
) -> Result<()> {
    let (path, trunk) = (
        github::path(&workspace.layout),
        workspace.trunk()?.name.unwrap_or("main".to_owned()),
    );
    let source = Source {
        url: request.git_url.as_deref(),
        rev: request.rev.as_deref().unwrap_or("HEAD"),
    };
    let fresh = github::workflow(&workspace.layout, workspace.config()?, &trunk, &source)?;
    let existing = workspace.tree.verbatim(&path, Limit::TEXT)?;
    if existing.as_ref().is_some_and(|existing| {
        !crate::text::regex!(r"hcl\b.* (?:check|verify)").is_match(existing)
    }) {
        return Err(Error::new(format!(
            "{path} is another workflow: it does not run `hcl check`"
        ))
        .hint("rename it, then run this again"));
    }
    let given = [("HCL_GIT_URL", &request.git_url), ("HCL_REV", &request.rev)];
    let given: Vec<_> = given
        .into_iter()
        .filter(|(_, value)| value.is_some())
        .map(|(key, _)| key)
        .collect();
    let text = existing.as_ref().map_or(fresh.clone(), |existing| {
        github::with_source(existing, &fresh, &given)
    });
    if crate::text::unix_lines(&github::with_source(
        &text,
        &fresh,
        &["HCL_GIT_URL", "HCL_REV"],
    )) != fresh
    {
        notes.push(format!(
            "{path} differs from what hcl would write, and is kept; delete it to get a new one"
        ));
    }
    if text.contains("vars.HCL_GIT_URL") {
        notes.push(
            "the workflow installs hcl from git: give `--git-url URL`, or set the repository variable HCL_GIT_URL"
                .to_owned(),
        );
    }
    if existing.as_ref() != Some(&text) {
        plan.write(path, text);
    }
    Ok(())
}
