//! `hcl trace scan`

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hcl_base::error::Result;
use hcl_evidence::trace::census::{Conversation, FailureKind, Occurrence};
use hcl_evidence::trace::{Identity, Turns};
use serde::Serialize;

use super::conversations::Conversations;
use super::trace::scrubber_for;
use crate::entry::EntryId;
use crate::workspace::{Workspace, World};

const MOST_EXAMPLES: usize = 3;

#[derive(Serialize)]
pub struct Response {
    #[serde(flatten)]
    pub read: Read,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Read>,
    /// The commonest first.
    pub failures: Vec<FailureGroup>,
}

#[derive(Serialize)]
pub struct Read {
    pub conversations: usize,
    pub unreadable: Vec<String>,
    /// One for each of those.
    #[serde(skip)]
    pub reasons: Vec<String>,
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct FailureGroup {
    pub tool: String,
    /// As the first example has it.
    pub error: String,
    #[serde(flatten)]
    pub share: Share,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Share>,
    pub examples: Vec<Example>,
    /// The entries whose `failure` it is.
    pub entries: Vec<EntryId>,
}

#[derive(Serialize)]
pub struct Share {
    pub conversations: usize,
    pub loops: usize,
    pub rate: f64,
    /// Wilson's, at 95%.
    pub interval: [f64; 2],
}

#[derive(Serialize)]
pub struct Example {
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    pub from: usize,
    pub to: usize,
}

/// One kind of failure in each conversation that has it.
type Group<'a> = Vec<(&'a Conversation, &'a Occurrence)>;

/// `progress` is told how many files of how many are done.
pub fn run(
    world: &World,
    paths: &[String],
    before: &[String],
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Response> {
    let now = Conversations::read(world, paths, progress)?;
    let earlier = (!before.is_empty())
        .then(|| Conversations::read(world, before, progress))
        .transpose()?;
    let logged = match Workspace::open(world) {
        Ok(workspace) => dealt_with(&workspace)?,
        Err(_) => HashMap::new(),
    };
    let mut kinds: BTreeMap<&FailureKind, [Group; 2]> = BTreeMap::new();
    for (side, conversations) in std::iter::once(&now).chain(&earlier).enumerate() {
        for conversation in &conversations.all {
            for found in &conversation.failures {
                kinds.entry(&found.kind).or_default()[side].push((conversation, found));
            }
        }
    }
    let mut scrubber = scrubber_for(world, None);
    let mut failures = Vec::new();
    for ((tool, _), [current, former]) in kinds {
        let mut examples = if current.is_empty() {
            &former
        } else {
            &current
        }
        .clone();
        examples.sort_by_key(|(_, found)| !found.loops);
        let mut error = examples[0].1.error.clone();
        scrubber.text(&mut error);
        let errors = current
            .iter()
            .chain(&former)
            .flat_map(|(_, found)| found.variants.keys());
        let entries: BTreeSet<_> = errors
            .filter_map(|error| logged.get(error))
            .flatten()
            .collect();
        failures.push(FailureGroup {
            tool: tool.clone(),
            error,
            share: Share::of(&current, &now),
            before: earlier.as_ref().map(|earlier| Share::of(&former, earlier)),
            examples: examples
                .iter()
                .take(MOST_EXAMPLES)
                .map(Example::of)
                .collect(),
            entries: entries.into_iter().cloned().collect(),
        });
    }
    failures.sort_by_key(|failure| {
        let before = failure.before.as_ref().map(|before| before.conversations);
        std::cmp::Reverse((failure.share.conversations, failure.share.loops, before))
    });
    Ok(Response {
        read: Read::of(now),
        before: earlier.map(Read::of),
        failures,
    })
}

/// The entries for each error. A correction stands for the entry that it corrects.
fn dealt_with(workspace: &Workspace) -> Result<HashMap<Identity, Vec<EntryId>>> {
    let log = workspace.log()?;
    let mut entries: HashMap<_, Vec<_>> = HashMap::new();
    for head in log.entries().filter(|head| !log.is_corrected(head)) {
        if let Some(failure) = &head.fields.failure {
            entries
                .entry(failure.identity())
                .or_default()
                .push(head.id.clone());
        }
    }
    Ok(entries)
}

impl Read {
    fn of(conversations: Conversations) -> Self {
        let notes = conversations.notes();
        let (unreadable, reasons) = conversations.unreadable.into_iter().unzip();
        Self {
            conversations: conversations.all.len(),
            unreadable,
            reasons,
            notes,
        }
    }
}

impl Share {
    fn of(group: &Group, among: &Conversations) -> Self {
        const Z: f64 = 1.959964;
        let hits = group.len() as f64;
        let total = among.all.len() as f64;
        let rate = hits / total.max(1.0);
        let middle = (hits + Z * Z / 2.0) / (total + Z * Z);
        let margin = Z * (hits * (1.0 - rate) + Z * Z / 4.0).sqrt() / (total + Z * Z);
        Self {
            conversations: group.len(),
            loops: group.iter().filter(|(_, found)| found.loops).count(),
            rate,
            interval: [middle - margin, middle + margin]
                .map(|end| (end.clamp(0.0, 1.0) * 1e4).round() / 1e4),
        }
    }
}

impl Example {
    fn of((conversation, found): &(&Conversation, &Occurrence)) -> Self {
        Self {
            file: conversation.file.clone(),
            conversation: conversation.shown_id.clone(),
            from: found.turns.from,
            to: found.turns.to,
        }
    }

    pub fn turns(&self) -> Turns {
        Turns {
            from: self.from,
            to: self.to,
        }
    }
}
