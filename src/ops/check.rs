//! `hcl check`

use hcl_base::error::Result;
use hcl_base::tree::{Limit, RepoPath, Tree};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::changelog::{Config, Log, Mapping};
use crate::changelog::{Layout, sources};
use crate::check::{self, Checked, Inspection, NextCommit, Scope};
use crate::coverage::Project;
use crate::gate::{GateVerdict, State};
use crate::git::{Change, WorkStatus};
use crate::rules;
use crate::workspace::Workspace;

#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// Check only what the next commit would change, as a git hook does
    #[arg(long, conflicts_with = "base")]
    pub staged: bool,
    /// Treat as new whatever came after your branch left REV [default: the CI event's base, else
    /// the trunk]
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
}

pub fn run(workspace: &Workspace, request: &Request) -> Result<Checked> {
    let layout = &workspace.layout;
    let staged;
    let (state, log, may_ignore_entries) = if request.staged {
        staged = NextCommit::read(workspace)?;
        (
            State::Staged(&staged.tree),
            &staged.log,
            staged.may_ignore_entries,
        )
    } else {
        if request.base.is_none() {
            workspace.foresee_changes()?;
        }
        (State::Work(&workspace.tree), &workspace.log()?, true)
    };
    let tree = state.tree();
    let config = Config::load(tree, layout)?;
    let levels = rules::levels(&config, layout)?;
    let mut gate = workspace.gate(&config)?;
    gate.requires_trunk = !request.staged;
    let verdict = gate.judge(state, request.base.as_deref(), log)?;
    let touched = match state {
        State::Staged(tree) => Some(Vec::from_iter(
            tree.staged().iter().map(|one| one.path.clone()),
        )),
        State::Work(_) => None,
    };
    let prompts = at_stake(&config, layout, touched.as_deref());
    sources::require(
        &sources::checked_out(&prompts, tree, layout, gate.repo)?,
        tree,
        layout,
    )?;
    let changes = check::changes(workspace, state, verdict.base)?;
    let files = match at_issue(workspace, state, &changes, &verdict, log)? {
        paths if paths.is_empty() => Vec::new(),
        paths => workspace.files_to_search(request.staged.then_some(&paths))?,
    };
    let inspection = Inspection {
        changes,
        workspace,
        state,
        verdict: &verdict,
        may_ignore_entries,
        project: Project {
            tree,
            layout,
            config: &config,
            mapping: &Mapping::new(&config)?.with_reach(tree, layout, &files),
            log,
        },
    };
    inspection.run(levels, Scope::All)
}

/// The files whose components a check may ask for: those that changed, the config among them, and
/// those that a new entry lists.
fn at_issue(
    workspace: &Workspace,
    state: State,
    changes: &[Change],
    verdict: &GateVerdict,
    log: &Log,
) -> Result<Vec<RepoPath>> {
    let layout = &workspace.layout;
    let mut paths: Vec<_> = changes.iter().map(|change| change.path.clone()).collect();
    let new = log
        .rows()
        .iter()
        .filter(|row| verdict.new_entries.contains(&row.name));
    let listed = new.flat_map(|row| log.head(row).fields.files());
    paths.extend(listed.filter_map(|file| layout.resolve(file)));
    let config_in = |tree: &dyn Tree| tree.text(&layout.config(), Limit::ENTRY).ok();
    if config_in(&workspace.repo()?.tree_at(verdict.protected)?) != config_in(state.tree()) {
        paths.push(layout.config());
    }
    Ok(paths)
}

/// The config's `prompts` that a check answers for. A commit answers only for those that it may have
/// broken.
fn at_stake(config: &Config, layout: &Layout, touched: Option<&[RepoPath]>) -> Vec<String> {
    let mut prompts = config.prompts.clone();
    if let Some(touched) = touched.filter(|touched| !touched.contains(&layout.config())) {
        prompts.retain(|written| sources::is_among(written, touched, layout));
    }
    prompts
}

/// Checks the work tree's log, without asking for the entries that it lacks. It takes git's word
/// for which files have changed, so it serves for advice and not as the gate.
pub fn of_log(workspace: &Workspace, log: &Log, status: &WorkStatus) -> Result<Checked> {
    let state = State::Work(&workspace.tree);
    let project = workspace.project(log)?;
    let mut gate = workspace.gate(project.config)?;
    let is_all_seen = !status.ignores_any_of(&workspace.layout.entries());
    gate.uncommitted = is_all_seen.then_some(&status.uncommitted);
    let verdict = gate.judge(state, None, log)?;
    let inspection = Inspection {
        changes: check::changes(workspace, state, verdict.base)?,
        workspace,
        state,
        verdict: &verdict,
        may_ignore_entries: !is_all_seen,
        project,
    };
    inspection.run(workspace.levels()?.clone(), Scope::Log)
}
