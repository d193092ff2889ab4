//! `hcl stats`

use super::Workspace;
use super::query::Selection;
use crate::changelog::Log;
use crate::error::Result;
use crate::query::stats::Stats;

pub fn run(workspace: &Workspace, log: &Log, selection: Selection) -> Result<Stats> {
    let filter = selection.resolve(workspace, log)?;
    Ok(Stats::of(log, workspace.world.today, |head| filter.admits(log, head)))
}
