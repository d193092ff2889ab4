//! `hcl guide`: what to know before a change.

use serde::Serialize;

use super::Workspace;
use super::query::Selection;
use crate::changelog::Log;
use crate::entry::{Component, EntryId, Kind, Phenotype, Section, Status};
use crate::error::Result;
use crate::method::{self, Layer, Rung};
use crate::query::Filter;
use crate::query::stats::{Event, events};
use crate::text::{self, regex};

/// So that it fits one screen.
const MOST: usize = 3;

#[derive(Default)]
pub struct Request {
    pub paths: Vec<String>,
    pub component: Option<Component>,
    pub phenotype: Option<Phenotype>,
}

#[derive(Serialize)]
pub struct Response {
    pub ladder: Vec<Rung>,
    pub component: Option<Component>,
    pub layer: Option<Layer>,
    pub test: &'static str,
    /// The current entries for these files or this component.
    pub current: Listing,
    /// What was tried for this phenotype; without one, what did not last here.
    pub tried: Listing,
}

#[derive(Serialize, Default)]
pub struct Listing {
    pub total: usize,
    /// The newest few.
    pub entries: Vec<Known>,
}

#[derive(Serialize)]
pub struct Known {
    pub id: EntryId,
    pub title: String,
    pub layer: Option<Layer>,
    pub status: Status,
    /// Such as "superseded after 2 days by ENTRY-20260316-01".
    pub outcome: String,
    /// The hypotheses that lost.
    pub lost: Vec<String>,
}

pub fn run(workspace: &Workspace, log: &Log, request: Request) -> Result<Response> {
    let stored: Vec<_> = request
        .paths
        .iter()
        .map(|typed| workspace.stored(typed))
        .collect();
    let mapping = workspace.mapping()?;
    let mapped = || {
        stored
            .iter()
            .find_map(|path| mapping.of(path).first().copied().cloned())
    };
    let component = request.component.clone().or_else(mapped);
    let has_place = component.is_some() || !stored.is_empty();
    let components = Vec::from_iter(request.component.filter(|_| stored.is_empty()).map(Some));
    let place = Selection {
        files: request.paths,
        filter: Filter {
            components,
            ..Filter::default()
        },
    }
    .resolve(workspace, log)?;

    let events = events(log, |head| head.kind != Kind::Verification);
    let is_here = |event: &Event| has_place && place.admits(log, event.head);
    let stands = |event: &Event| {
        !matches!(
            log.status(event.head),
            Status::Superseded | Status::Reverted | Status::Proposed
        )
    };
    let was_tried = |event: &Event| match request.phenotype {
        Some(phenotype) => event.head.fields.phenotype == Some(phenotype),
        None => is_here(event) && !stands(event) && !event.is_reversal(),
    };
    let list = |wanted: &dyn Fn(&Event) -> bool| {
        let found: Vec<_> = events.iter().rev().filter(|event| wanted(event)).collect();
        let entries = found
            .iter()
            .take(MOST)
            .map(|event| describe(workspace, log, event))
            .collect::<Result<_>>();
        entries.map(|entries| Listing {
            total: found.len(),
            entries,
        })
    };
    // Without a place, the last attempt is the best hint; and the reflex to guard against is one more rule.
    let last_attempt = events
        .iter()
        .rev()
        .filter(|event| was_tried(event))
        .find_map(|event| event.head.fields.component.as_ref());
    let test = component
        .as_ref()
        .or(last_attempt)
        .and_then(Component::test);
    Ok(Response {
        ladder: method::ladder(),
        layer: component.as_ref().and_then(Component::layer),
        test: test.unwrap_or(if component.is_some() {
            ""
        } else {
            method::RULE_TEST
        }),
        current: list(&|event| is_here(event) && stands(event))?,
        tried: list(&was_tried)?,
        component,
    })
}

fn describe(workspace: &Workspace, log: &Log, event: &Event) -> Result<Known> {
    let (head, status) = (event.head, log.status(event.head));
    let outcome = match (event.ended(log), log.successor(head)) {
        (Some(end), _) => format!(
            "{} after {} by {}",
            if end.reverted {
                "reverted"
            } else {
                "superseded"
            },
            text::count(end.days as usize, "day"),
            end.by
        ),
        (None, Some(successor)) => format!("superseded by {successor}"),
        (None, None) if status == Status::Shipped => "current".to_owned(),
        (None, None) => status.to_string(),
    };
    let lost = losers(
        workspace
            .entry(&head.id)?
            .body
            .get(Section::Reasoning)
            .unwrap_or_default(),
    );
    Ok(Known {
        id: head.id.clone(),
        title: head.title.clone(),
        layer: head.layer(),
        status,
        outcome,
        lost,
    })
}

/// The hypotheses that say they lost. Where none does, all that do not say they won.
fn losers(reasoning: &str) -> Vec<String> {
    let items: Vec<_> = Section::items(reasoning)
        .map(|item| (item, has_won(item)))
        .collect();
    let any_lost = items.iter().any(|(_, won)| *won == Some(false));
    let lost = items
        .into_iter()
        .filter(|(_, won)| won.map_or(!any_lost, |won| !won));
    lost.map(|(item, _)| text::shorten(item, 240)).collect()
}

/// A verdict that opens a sentence or a clause outranks one inside it: "Retry when the link is lost. Won." One that is
/// the whole clause outranks both: "Won: dropped calls are retried."
fn has_won(hypothesis: &str) -> Option<bool> {
    let verdicts = regex!(
        r"(?ix) (?-u:\b) (?: (?<lost>lost|rejected|ruled\ out|dropped|discarded|not\ chosen|refuted)
                           | won|chosen|chose|picked|accepted|adopted|confirmed ) (?-u:\b)"
    );
    let verdicts = verdicts.captures_iter(hypothesis).filter_map(|found| {
        let (before, after) = (
            &hypothesis[..found.get_match().start()],
            &hypothesis[found.get_match().end()..],
        );
        let opens = !before.trim_end().ends_with(char::is_alphanumeric);
        let closes = !after.trim_start().starts_with(char::is_alphanumeric);
        (!after.starts_with(['\'', '’'])).then(|| ((!opens, !closes), found.name("lost").is_none()))
    });
    verdicts.min().map(|(_, won)| won)
}
