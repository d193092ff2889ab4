//! `hcl stats`

use chrono::NaiveDate;
use hcl_base::error::Result;

use crate::changelog::Log;
use crate::coverage::Rewrites;
use crate::entry::Head;
use crate::query::events::events;
use crate::query::stats::Stats;
use crate::request::filters::TypedFilter;
use crate::workspace::Workspace;

pub fn run(workspace: &Workspace, log: &Log, selection: TypedFilter) -> Result<Stats> {
    let mut filter = selection.resolve(workspace, log)?;
    let since = filter.since.take().unwrap_or(NaiveDate::MIN);
    let until = filter.until.take().unwrap_or(NaiveDate::MAX);
    // A correction counts on the day of its first wording.
    let is_in_time = |head: &Head| (since..=until).contains(&log.first_wording(head).date);
    let rewritten = Rewrites::of_log(&workspace.tree, &workspace.layout, log)?.ended();
    let admits = |head: &Head| is_in_time(head) && filter.admits(log, head);
    let events = events(log, &rewritten, admits);
    let corrected = log.entries().filter(|head| admits(head)).count() - events.len();
    Ok(Stats::of(log, workspace.world.today, &events, corrected))
}
