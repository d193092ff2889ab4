//! `hcl install`

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Workspace;
use crate::error::{Error, Result};
use crate::install::agent::Settings;
use crate::install::git_hook::Hooks;
use crate::install::github::{self, Source};
use crate::install::skills;
use crate::text::{self, vocabulary};
use crate::tree::{Limit, Plan, RepoPath, Tree, WorkTree};

vocabulary! {
    Target, "target", {
        GitHook = "git-hook",
        Github = "github",
        Claude = "claude",
        Codex = "codex",
        Skills = "skills",
    }
}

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

/// Git hooks that are not among the repository's files, and so need a tree and a plan of their own.
struct Outside {
    tree: WorkTree,
    plan: Plan,
}

/// Every target is planned before anything is written.
pub fn run(workspace: &Workspace, request: &Request) -> Result<Response> {
    let lock = workspace.lock()?;
    let mut plan = Plan::default();
    let mut outside = None;
    let mut notes = Vec::new();
    for target in &request.targets {
        match target {
            Target::GitHook => outside = git_hook(workspace, request, &mut plan)?,
            Target::Github => workflow(workspace, request, &mut plan, &mut notes)?,
            agent => coding_agent(workspace, *agent, &mut plan, &mut notes)?,
        }
    }
    let mut plans = vec![(&workspace.tree, &plan)];
    if let Some(outside) = &outside {
        plans.push((&outside.tree, &outside.plan));
    }
    let mut written = Vec::new();
    for (tree, plan) in plans {
        for path in plan.paths() {
            let content = plan.over(tree).read(path, Limit::TEXT)?.unwrap_or_default();
            written.push(Written {
                path: shown(workspace, &tree.absolute(path)),
                content: String::from_utf8_lossy(&content).into_owned(),
            });
        }
        if !request.dry_run {
            plan.apply(tree, &lock)?;
        }
    }
    Ok(Response { written, notes })
}

fn shown(workspace: &Workspace, file: &Path) -> String {
    match RepoPath::below(workspace.tree.top(), file) {
        Some(path) => workspace.relative(&path),
        None => file.display().to_string(),
    }
}

fn git_hook(workspace: &Workspace, request: &Request, plan: &mut Plan) -> Result<Option<Outside>> {
    let repo = workspace.repo()?;
    let folder = repo.hooks_folder()?;
    let committed = repo.tree_at(repo.head()?)?;
    let has_left = |log: &RepoPath| committed.exists(log) && !workspace.tree.exists(log);

    if let Some(folder) = RepoPath::below(workspace.tree.top(), &folder)
        && folder.parts().all(|part| part != ".git")
    {
        // Husky points git at `.husky/_`, which it generates. The user's hooks are one folder up.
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
        hooks.plan(&has_left, &workspace.layout, plan)?;
        return Ok(None);
    }

    // The hooks' folder may not exist yet, and a tree needs a top that does.
    let existing = folder
        .ancestors()
        .find(|folder| folder.exists())
        .unwrap_or(&folder);
    let top = existing
        .canonicalize()
        .map_err(|cause| Error::io("enter", folder.display(), &cause))?;
    let tree = WorkTree::new(top);
    let hooks = Hooks {
        tree: &tree,
        folder: RepoPath::below(existing, &folder).unwrap_or_default(),
        husky: false,
        program: request.program.as_deref(),
    };
    let mut plan = Plan::default();
    hooks.plan(&has_left, &workspace.layout, &mut plan)?;
    Ok(Some(Outside { tree, plan }))
}

/// These go to the top of the repository, where agents are started.
fn coding_agent(
    workspace: &Workspace,
    agent: Target,
    plan: &mut Plan,
    notes: &mut Vec<String>,
) -> Result<()> {
    let planned_before = plan.paths().count();
    let folder = match agent {
        Target::Claude => ".claude/skills",
        _ => ".agents/skills",
    };
    let kept = skills::plan(&workspace.tree, &RepoPath::top().child(folder), plan)?;
    for path in kept {
        notes.push(format!(
            "{path} has been edited, and is kept; delete it to get a new one"
        ));
    }
    let mut settings = Settings {
        tree: &workspace.tree,
        layout: &workspace.layout,
        plan,
    };
    let advice = match agent {
        Target::Claude => {
            settings.hooks(".claude/settings.json", "claude", "Edit|Write")?;
            settings.mcp_json()?;
            "commit these with the trailer `Harness-Change: none`, so that the next `hcl new` does \
             not take them for a fix"
        }
        Target::Codex => {
            settings.hooks(".codex/hooks.json", "codex", "apply_patch")?;
            settings.mcp_toml(".codex/config.toml")?;
            "Codex runs these hooks once you trust the project, and approve them under /hooks"
        }
        _ => return Ok(()),
    };
    if plan.paths().count() > planned_before {
        notes.push(advice.to_owned());
    }
    Ok(())
}

/// The workflow's variables that say where it installs `hcl` from.
const URL_KEY: &str = "HCL_GIT_URL";
const REV_KEY: &str = "HCL_REV";

/// An existing workflow is kept, but for the source that the request gives.
fn workflow(
    workspace: &Workspace,
    request: &Request,
    plan: &mut Plan,
    notes: &mut Vec<String>,
) -> Result<()> {
    let path = github::path(&workspace.layout);
    let trunk = workspace.trunk()?.name.unwrap_or("main".to_owned());
    let source = Source {
        url: request.git_url.as_deref(),
        rev: request.rev.as_deref().unwrap_or("HEAD"),
    };
    let fresh = github::workflow(&workspace.layout, workspace.config()?, &trunk, &source)?;
    let existing = workspace.tree.verbatim(&path, Limit::TEXT)?;
    let text = match &existing {
        None => fresh.clone(),
        Some(existing) if runs_check(existing) => {
            github::with_source(existing, &fresh, &given_keys(request))
        }
        Some(_) => {
            let message = format!("{path} is another workflow: it does not run `hcl check`");
            return Err(Error::new(message).hint("rename it, then run this again"));
        }
    };
    let with_same_source = github::with_source(&text, &fresh, &[URL_KEY, REV_KEY]);
    if text::unix_lines(&with_same_source) != fresh {
        notes.push(format!(
            "{path} differs from what hcl would write, and is kept; delete it to get a new one"
        ));
    }
    if text.contains("vars.HCL_GIT_URL") {
        notes.push(
            "the workflow installs hcl from git: give `--git-url URL`, or set the repository \
             variable HCL_GIT_URL"
                .to_owned(),
        );
    }
    if existing.as_ref() != Some(&text) {
        plan.write(path, text);
    }
    Ok(())
}

fn runs_check(workflow: &str) -> bool {
    text::regex!(r"hcl\b.* (?:check|verify)").is_match(workflow)
}

fn given_keys(request: &Request) -> Vec<&'static str> {
    let mut keys = Vec::new();
    if request.git_url.is_some() {
        keys.push(URL_KEY);
    }
    if request.rev.is_some() {
        keys.push(REV_KEY);
    }
    keys
}
