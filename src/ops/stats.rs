//! `hcl stats`

use chrono::NaiveDate;

use super::Workspace;
use super::query::Selection;
use crate::changelog::Log;
use crate::entry::Head;
use crate::error::Result;
use crate::query::stats::Stats;

pub fn run(workspace: &Workspace, log: &Log, selection: Selection) -> Result<Stats> {
    let mut filter = selection.resolve(workspace, log)?;
    // A correction counts on the day of its first wording.
    let days = filter.since.take().unwrap_or(NaiveDate::MIN)
        ..=filter.until.take().unwrap_or(NaiveDate::MAX);
    let is_in_time = |head: &Head| days.contains(&log.first_wording(head).date);
    Ok(Stats::of(log, workspace.world.today, |head| {
        is_in_time(head) && filter.admits(log, head)
    }))
}
