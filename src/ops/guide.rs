//! `hcl guide`: what to know before a change.

use std::fmt;

use hcl_base::error::Result;
use hcl_base::text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::changelog::Log;
use crate::coverage::Rewrites;
use crate::entry::hypothesis::{Hypothesis, Verdict};
use crate::entry::{Component, EntryId, Kind, Phenotype, Section, Status};
use crate::method::{self, Layer, Rung};
use crate::query::Filter;
use crate::query::events::{Event, events};
use crate::request::filters::{TypedFilter, require_phenotype};
use crate::request::values::{self, word};
use crate::workspace::Workspace;

/// So that it fits one screen. The current fixes have room of their own, which no other entry takes.
const MOST_FIXES: usize = 20;
const MOST_OTHERS: usize = 3;
const LONGEST_IDEA: usize = 240;

#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// The files that you are about to change
    #[arg(value_name = "PATH")]
    pub paths: Vec<String>,
    /// The component that you are about to change
    #[arg(long)]
    #[serde(deserialize_with = "values::parsed")]
    pub component: Option<Component>,
    /// What the agent did wrong
    #[arg(long, value_parser = word::<Phenotype>(Phenotype::NAMES))]
    pub phenotype: Option<Phenotype>,
}

#[derive(Serialize)]
pub struct Response {
    /// The current entries for these files or this component; where nothing was named, of the whole log.
    pub current: Listing,
    /// What was tried for this phenotype; without one, what did not last here.
    pub tried: Listing,
    pub ladder: Vec<Rung>,
    pub component: Option<Component>,
    pub layer: Option<Layer>,
    pub test: &'static str,
}

#[derive(Serialize, Default)]
pub struct Listing {
    pub total: usize,
    /// The current fixes, and then the newest few of the others.
    pub entries: Vec<Known>,
}

#[derive(Serialize)]
pub struct Known {
    pub id: EntryId,
    pub title: String,
    pub layer: Option<Layer>,
    pub status: Status,
    /// No failure prompted it, so it is no fix.
    pub planned: bool,
    pub outcome: Outcome,
    /// The ideas that were rejected.
    pub lost: Vec<String>,
    /// The ideas without a verdict.
    pub considered: Vec<String>,
    pub risk: Option<String>,
    pub follow_ups: Option<String>,
}

/// What became of an entry. JSON has it as the words that the terminal shows.
#[derive(PartialEq, Eq)]
pub enum Outcome {
    Current,
    /// Later entries have replaced all its text.
    Rewritten {
        days: usize,
        by: EntryId,
    },
    Reverted {
        days: usize,
        by: EntryId,
    },
    /// Only a change that shipped has lasted a number of days.
    Superseded {
        days: Option<usize>,
        by: EntryId,
    },
    /// Nothing followed it, and it is not shipped.
    Other(Status),
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Current => write!(f, "current"),
            Self::Rewritten { days, by } => {
                write!(f, "rewritten after {} by {by}", text::count(*days, "day"))
            }
            Self::Reverted { days, by } => {
                write!(f, "reverted after {} by {by}", text::count(*days, "day"))
            }
            Self::Superseded {
                days: Some(days),
                by,
            } => {
                write!(f, "superseded after {} by {by}", text::count(*days, "day"))
            }
            Self::Superseded { days: None, by } => write!(f, "superseded by {by}"),
            Self::Other(status) => write!(f, "{status}"),
        }
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Request {
    /// Whether it says where the change will be.
    pub fn has_place(&self) -> bool {
        !self.paths.is_empty() || self.component.is_some()
    }

    /// The component that was named, or else that of the first file that has one.
    fn component(&self, workspace: &Workspace) -> Result<Option<Component>> {
        let mapping = workspace.mapping()?;
        if self.component.is_some() {
            return Ok(self.component.clone());
        }
        let mut stored = self.paths.iter().map(|typed| workspace.stored(typed));
        Ok(stored.find_map(|path| mapping.of(&path).first().copied().cloned()))
    }

    /// The entries of the files, or else those of the component.
    fn place(&self) -> TypedFilter {
        let mut filter = Filter::default();
        if self.paths.is_empty() && self.component.is_some() {
            filter.components.push(self.component.clone());
        }
        TypedFilter {
            filter,
            files: self.paths.clone(),
        }
    }
}

pub fn run(workspace: &Workspace, log: &Log, request: Request) -> Result<Response> {
    if let Some(phenotype) = &request.phenotype {
        require_phenotype(workspace, log, phenotype)?;
    }
    let component = request.component(workspace)?;
    let place = request.place().resolve(workspace, log)?;
    let rewritten = Rewrites::of_log(&workspace.tree, &workspace.layout, log)?.ended();
    let events = events(log, &rewritten, |head| head.kind != Kind::Verification);

    let is_of_phenotype_alone = request.phenotype.is_some() && !request.has_place();
    let mut current = Vec::new();
    let mut tried = Vec::new();
    for event in events.iter().rev() {
        let is_here = !is_of_phenotype_alone && place.admits(log, event.head);
        let stands = event.rewritten_by.is_none()
            && !matches!(
                log.status(event.head),
                Status::Superseded | Status::Reverted | Status::Proposed
            );
        let was_tried = match &request.phenotype {
            Some(phenotype) => event.head.fields.phenotype.as_ref() == Some(phenotype),
            None => is_here && !stands && is_setback(log, event),
        };
        if is_here && stands {
            current.push(event);
        }
        if was_tried {
            tried.push(event);
        }
    }

    let is_about_something = request.has_place() || request.phenotype.is_some();
    let attempts = if is_about_something { &tried[..] } else { &[] };
    Ok(Response {
        current: list(workspace, log, &current)?,
        tried: list(workspace, log, &tried)?,
        ladder: method::ladder(),
        layer: component.as_ref().and_then(Component::layer),
        test: test(component.as_ref(), attempts),
        component,
    })
}

/// Whether the end of an entry warns against trying it again. A planned change is no fix, so that
/// another took its place says nothing against it.
fn is_setback(log: &Log, event: &Event) -> bool {
    let is_replaced = matches!(
        outcome(log, event),
        Outcome::Superseded { .. } | Outcome::Rewritten { .. }
    );
    let has_had_its_time = event.head.fields.planned && is_replaced;
    !has_had_its_time && !event.is_reversal()
}

/// Without a component, the last attempt is the best hint. Without that, the reflex to guard
/// against is one more rule.
fn test(component: Option<&Component>, tried: &[&Event]) -> &'static str {
    if let Some(component) = component {
        return component.test().unwrap_or_default();
    }
    let last_attempt = tried
        .iter()
        .find_map(|event| event.head.fields.component.as_ref());
    last_attempt
        .and_then(Component::test)
        .unwrap_or(method::RULE_TEST)
}

fn list(workspace: &Workspace, log: &Log, newest_first: &[&Event]) -> Result<Listing> {
    let is_current_fix = |event: &&Event| {
        let is_fix = event.head.kind == Kind::Change && !event.head.fields.planned;
        is_fix && outcome(log, event) == Outcome::Current
    };
    let (fixes, others): (Vec<_>, Vec<_>) = newest_first.iter().copied().partition(is_current_fix);
    let shown = fixes
        .iter()
        .take(MOST_FIXES)
        .chain(others.iter().take(MOST_OTHERS));
    let entries = shown.map(|event| describe(workspace, log, event));
    Ok(Listing {
        total: newest_first.len(),
        entries: entries.collect::<Result<_>>()?,
    })
}

fn describe(workspace: &Workspace, log: &Log, event: &Event) -> Result<Known> {
    let head = event.head;
    let entry = workspace.entry(&head.id)?;
    let ideas = Hypothesis::read(entry.body.get(Section::Reasoning).unwrap_or_default());
    let ideas_with = |verdict| {
        let ideas = ideas.iter().filter(|idea| idea.verdict == verdict);
        ideas
            .map(|idea| text::shorten(&idea.text, LONGEST_IDEA))
            .collect()
    };
    let section = |section| {
        Some(text::shorten(
            entry.body.get(section)?.trim_start_matches("- "),
            LONGEST_IDEA,
        ))
    };
    Ok(Known {
        id: head.id.clone(),
        title: head.title.clone(),
        layer: head.layer(),
        status: log.status(head),
        planned: head.fields.planned,
        outcome: outcome(log, event),
        lost: ideas_with(Verdict::Rejected),
        considered: ideas_with(Verdict::Considered),
        risk: section(Section::Risk),
        follow_ups: section(Section::FollowUps),
    })
}

fn outcome(log: &Log, event: &Event) -> Outcome {
    if let Some(end) = event.ended(log) {
        let days = end.days as usize;
        return if end.reverted {
            Outcome::Reverted { days, by: end.by }
        } else if end.rewritten {
            Outcome::Rewritten { days, by: end.by }
        } else {
            Outcome::Superseded {
                days: Some(days),
                by: end.by,
            }
        };
    }
    match (log.successor(event.head), log.status(event.head)) {
        (Some(successor), _) => Outcome::Superseded {
            days: None,
            by: successor.clone(),
        },
        (None, Status::Shipped) => Outcome::Current,
        (None, status) => Outcome::Other(status),
    }
}
