//! `hcl supersede`

use super::view::EntryView;
use super::{Workspace, flip};
use crate::error::{Error, Result};
use crate::tree::Plan;

pub struct Response {
    pub old: EntryView,
    pub changed: bool,
}

pub fn run(workspace: &Workspace, old: &str, new: &str) -> Result<Response> {
    let lock = workspace.lock()?;
    let log = workspace.log()?;
    let refuse = |objection| Error::refused("nothing was changed", vec![objection]);
    let old = log.find(old)?.clone();
    let new = log
        .find(new)
        .map_err(|error| refuse(flip::unknown(error)))?;
    let (mut plan, changed) = (Plan::default(), old.fields.pointer() != Some(&new.id));
    if changed {
        flip::objection(&log, &old, new).map_or(Ok(()), |objection| Err(refuse(objection)))?;
        flip::plan(workspace, &mut plan, &old.id, Some(&new.id))?;
    }
    let log = workspace.with_toc(log, &mut plan)?;
    plan.apply(&workspace.tree, &lock)?;
    Ok(Response {
        old: EntryView::new(log.get(&old.id).unwrap_or(&old), &log, &workspace.layout),
        changed,
    })
}
