//! `hcl install`

use std::path::{Path, PathBuf};

use hcl_base::error::Result;
use hcl_base::text::{self, vocabulary};
use hcl_base::tree::{Limit, Plan, RepoPath, Tree};
use serde::Serialize;

use crate::install::agent;
use crate::install::github::HclOrigin;
use crate::install::settings::Settings;
use crate::setup::{git_hook, workflow};
use crate::workspace::Workspace;

vocabulary! {
    Target, "target", {
        GitHook = "git-hook",
        Github = "github",
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        Opencode = "opencode",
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
    pub written: Vec<InstalledFile>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct InstalledFile {
    pub path: String,
    pub content: String,
}

/// Every target is planned before anything is written.
pub fn run(workspace: &Workspace, request: &Request) -> Result<Response> {
    let lock = workspace.lock()?;
    let mut plan = Plan::default();
    let mut outside = None;
    let mut notes = Vec::new();
    for target in &request.targets {
        match target {
            Target::GitHook => {
                let program = request.program.as_deref();
                outside = git_hook::plan(workspace, program, &mut plan, &mut notes)?;
            }
            Target::Github => {
                let source = HclOrigin {
                    url: request.git_url.as_deref(),
                    rev: request.rev.as_deref(),
                };
                workflow::plan(workspace, &source, &mut plan, &mut notes)?;
            }
            agent => coding_agent(workspace, *agent, &mut plan, &mut notes)?,
        }
    }
    notes.extend(ignored_note(workspace, &plan));
    let mut plans = vec![(&workspace.tree, &plan)];
    if let Some(outside) = &outside {
        plans.push((&outside.tree, &outside.plan));
    }
    let mut written = Vec::new();
    for (tree, plan) in plans {
        for path in plan.paths() {
            let content = plan.over(tree).read(path, Limit::TEXT)?.unwrap_or_default();
            written.push(InstalledFile {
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

fn ignored_note(workspace: &Workspace, plan: &Plan) -> Option<String> {
    let repo = workspace.repo().ok()?;
    let new = plan.paths().filter(|path| !workspace.tree.exists(path));
    let shared = new.filter(|path| path.parts().all(|part| part != ".git"));
    let ignored = shared.filter(|path| repo.would_ignore(path));
    let names: Vec<_> = ignored.map(|path| workspace.relative(path)).collect();
    (!names.is_empty()).then(|| {
        let names = text::some_of(&names, 3);
        format!("git ignores {names}, so your team does not get that; `git add -f` shares it")
    })
}

fn shown(workspace: &Workspace, file: &Path) -> String {
    match RepoPath::below(workspace.tree.top(), file) {
        Some(path) => workspace.relative(&path),
        None => file.display().to_string(),
    }
}

/// These go to the top of the repository, where agents are started.
fn coding_agent(
    workspace: &Workspace,
    target: Target,
    plan: &mut Plan,
    notes: &mut Vec<String>,
) -> Result<()> {
    let planned_before = plan.paths().count();
    let mut settings = Settings {
        tree: &workspace.tree,
        layout: &workspace.layout,
        plan,
        kept: Default::default(),
    };
    match target {
        Target::Claude => agent::claude(&mut settings)?,
        Target::Codex => agent::codex(&mut settings)?,
        Target::Gemini => agent::gemini(&mut settings)?,
        Target::Opencode => agent::opencode(&mut settings)?,
        _ => agent::skills(&mut settings)?,
    }
    for path in settings.kept {
        let note = format!("{path} has been edited, and is kept; delete it to get a new one");
        // Several agents share one folder of skills.
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
    if plan.paths().count() > planned_before {
        notes.extend(approval(target).map(str::to_owned));
    }
    Ok(())
}

/// What an agent asks of the user before it runs a project's hooks.
fn approval(agent: Target) -> Option<&'static str> {
    match agent {
        Target::Codex => {
            Some("Codex runs these hooks once you trust the project, and approve them under /hooks")
        }
        Target::Gemini => Some("Gemini CLI reads these settings once you trust the folder"),
        _ => None,
    }
}
