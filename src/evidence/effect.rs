//! Whether a fix held: its failure in the conversations before it landed, and after.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, NaiveTime, Utc};
use hcl_base::error::Result;
use hcl_base::text;
use hcl_evidence::effect::{Effect, Sample};
use hcl_evidence::trace::Identity;
use hcl_evidence::trace::census::Conversation;
use serde::Serialize;

use super::conversations::{Conversations, Sighting};
use super::landings::Landings;
use super::own_trace::OwnTrace;
use crate::changelog::Log;
use crate::entry::{EntryId, Failure, Head};
use crate::workspace::Workspace;

pub const CAVEAT: &str = "this compares conversations over time, and is no experiment: \
    whatever else changed on those days counts too";

/// Some conversations, set against the trunk's history.
pub struct Timeline<'a> {
    workspace: &'a Workspace,
    log: &'a Log,
    conversations: &'a [Conversation],
    sightings: HashMap<&'a Identity, Vec<Sighting<'a>>>,
    landings: Landings<'a>,
    /// The shipped changes that landed on the days of the conversations.
    changes: Vec<(&'a Head, DateTime<Utc>)>,
}

/// What became of one fix's failure.
pub struct Aftermath<'a> {
    /// Whether the trunk shows when the fix landed.
    pub has_landed: bool,
    /// `None` without that, or where no conversation is on either side of the fix.
    pub effect: Option<FixEffect>,
    /// In the conversations that are later than the fix or have no time, loops first. The entry's
    /// own trace is never among them.
    pub returns: Vec<&'a Sighting<'a>>,
    /// Whether all of those are known to be later.
    pub is_dated: bool,
    /// How many such conversations there are.
    pub later: usize,
}

#[derive(Clone, Serialize)]
pub struct FixEffect {
    pub entry: EntryId,
    pub title: String,
    #[serde(flatten)]
    pub effect: Effect,
    /// The other changes of those days, the nearest first.
    pub alongside: Vec<EntryId>,
    /// The comparison, in a sentence.
    pub summary: String,
}

impl<'a> Timeline<'a> {
    pub fn of(
        workspace: &'a Workspace,
        log: &'a Log,
        conversations: &'a Conversations,
    ) -> Result<Self> {
        let landings = Landings::of(workspace, log)?;
        let times = conversations.all.iter().filter_map(|one| one.started);
        let days = times.map(|time| time.date_naive());
        let mut changes = Vec::new();
        if let Some((first, last)) = days.clone().min().zip(days.max()) {
            for head in log
                .entries()
                .filter(|head| head.is_shipped_change() && !log.is_corrected(head))
            {
                let landed = landings.of_entry(head)?;
                let landed = landed.filter(|time| (first..=last).contains(&time.date_naive()));
                changes.extend(landed.map(|time| (head, time)));
            }
        }
        Ok(Self {
            workspace,
            log,
            conversations: &conversations.all,
            sightings: conversations.sightings(),
            landings,
            changes,
        })
    }

    /// How many conversations are on neither side, if any.
    pub fn undated(&self) -> Option<String> {
        let undated = self
            .conversations
            .iter()
            .filter(|one| one.started.is_none());
        let undated = Some(undated.count()).filter(|undated| *undated > 0)?;
        let undated = text::count(undated, "conversation");
        Some(format!(
            "the comparison leaves out {undated} without a time"
        ))
    }

    pub fn after(&self, fix: &Head, failure: &Failure) -> Result<Aftermath<'_>> {
        let fixed_at = self.landings.of_change(fix)?;
        let is_later = |one: &Conversation| match start_beside(one, fixed_at) {
            Some(started) => fixed_at.is_some_and(|fixed_at| started >= fixed_at),
            None => true,
        };
        let own_traces = OwnTrace::all_of(self.workspace, fix);
        let is_own = |one: &Conversation| {
            let world = &self.workspace.world;
            own_traces.iter().any(|own| own.is_copy_of(world, one))
        };
        let sightings = self.sightings.get(&failure.identity());
        let sightings = sightings.map_or(&[][..], Vec::as_slice);
        let later = sightings.iter().filter(|seen| is_later(seen.conversation));
        let (own, mut returns): (Vec<_>, Vec<_>) =
            later.partition(|seen| is_own(seen.conversation));
        returns.sort_by_key(|seen| !seen.loops);

        let samples = self.samples(sightings, &own, fixed_at);
        let days = own_traces
            .iter()
            .filter_map(|own| own.day(self.conversations));
        let noticed = days.min().unwrap_or(self.log.first_wording(fix).date);
        let effect = fixed_at.filter(|_| !samples.is_empty());
        let effect =
            effect.map(|fixed_at| self.describe(fix, Effect::of(&samples, fixed_at, noticed)));
        Ok(Aftermath {
            has_landed: fixed_at.is_some(),
            effect,
            is_dated: returns
                .iter()
                .all(|seen| start_beside(seen.conversation, fixed_at).is_some()),
            returns,
            later: self
                .conversations
                .iter()
                .filter(|one| is_later(one))
                .count()
                - own.len(),
        })
    }

    fn samples(
        &self,
        failed: &[Sighting],
        left_out: &[&Sighting],
        fixed_at: Option<DateTime<Utc>>,
    ) -> Vec<Sample> {
        let failed: HashSet<_> = failed.iter().map(|seen| seen.position).collect();
        let left_out: HashSet<_> = left_out.iter().map(|seen| seen.position).collect();
        let mut samples = Vec::new();
        for (position, conversation) in self.conversations.iter().enumerate() {
            if let Some(started) = start_beside(conversation, fixed_at)
                && !left_out.contains(&position)
            {
                let has_failed = failed.contains(&position);
                samples.push(Sample {
                    started,
                    has_failed,
                });
            }
        }
        samples
    }

    fn describe(&self, fix: &Head, effect: Effect) -> FixEffect {
        let mut others: Vec<_> = self
            .changes
            .iter()
            .filter(|(other, _)| other.id != fix.id)
            .collect();
        others.sort_by_key(|(_, landed)| (*landed - effect.fixed_at).abs());
        let alongside: Vec<_> = others.iter().map(|(other, _)| other.id.clone()).collect();
        let mut summary = effect.to_string();
        let is_of_that_day = |one: &&Conversation| may_be_either(one, effect.fixed_at);
        let unplaced = self.conversations.iter().filter(is_of_that_day).count();
        if unplaced > 0 {
            let unplaced = text::count(unplaced, "conversation");
            summary += &format!(". Left out: {unplaced} dated only by the day of the fix");
        }
        if !alongside.is_empty() {
            summary += &format!(
                ". Also landed on those days: {}",
                text::some_of(&alongside, 5)
            );
        }
        FixEffect {
            entry: fix.id.clone(),
            title: fix.title.clone(),
            effect,
            alongside,
            summary,
        }
    }
}

/// When a conversation started, if that tells its side of a fix. A plain day is read and stored as
/// its midnight, so on the day of the fix it may be on either.
fn start_beside(one: &Conversation, fixed_at: Option<DateTime<Utc>>) -> Option<DateTime<Utc>> {
    one.started
        .filter(|_| !fixed_at.is_some_and(|fixed_at| may_be_either(one, fixed_at)))
}

fn may_be_either(one: &Conversation, fixed_at: DateTime<Utc>) -> bool {
    let midnight = fixed_at.date_naive().and_time(NaiveTime::MIN).and_utc();
    one.started == Some(midnight) && midnight < fixed_at
}
