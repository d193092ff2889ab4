//! `hcl show`

use schemars::JsonSchema;
use serde::Deserialize;

use super::Workspace;
use super::view::EntryView;
use crate::changelog::Log;
use crate::entry::{Entry, EntryId, Head};
use crate::error::Result;

#[derive(clap::Args, Deserialize, JsonSchema)]
pub struct Request {
    /// An entry's id, or any ending that only one id has
    pub id: String,
}

pub struct Response {
    pub entry: Entry,
    pub view: EntryView,
    /// Oldest first.
    pub earlier: Vec<EntryView>,
    /// The last one is current.
    pub later: Vec<EntryView>,
    pub verifications: Vec<EntryView>,
    pub added_in: Option<AddedIn>,
}

/// The commit that added an entry.
pub struct AddedIn {
    pub hash: String,
    pub subject: String,
}

pub fn run(workspace: &Workspace, request: &Request) -> Result<Response> {
    let log = workspace.log()?;
    let head = log.find(&request.id)?;
    let entry = workspace.entry(&head.id)?;
    let views = |heads: Vec<&Head>| {
        heads
            .into_iter()
            .map(|head| EntryView::new(head, &log, &workspace.layout))
            .collect::<Vec<_>>()
    };
    let earlier = views(log.earlier(head));
    let later = views(log.later(head));
    let verifications = views(verifications(&log, head));
    let added_in = added_in(workspace, &head.id);
    let ids = |views: &[EntryView]| views.iter().map(|view| view.id.clone()).collect::<Vec<_>>();
    let view = EntryView::with_sections(&entry, &log, &workspace.layout)
        .with("earlier", ids(&earlier))
        .with("later", ids(&later))
        .with("verified_by", ids(&verifications))
        .with("added_in", added_in.as_ref().map(|commit| &commit.hash));
    Ok(Response {
        entry,
        view,
        earlier,
        later,
        verifications,
        added_in,
    })
}

/// A correction changes only the words, so a check of an earlier wording counts too.
fn verifications<'a>(log: &'a Log, head: &'a Head) -> Vec<&'a Head> {
    let wordings: Vec<_> = log.wordings(head).map(|wording| &wording.id).collect();
    let is_verification = |other: &&Head| {
        let verified = other.fields.verifies.as_ref();
        verified.is_some_and(|id| wordings.contains(&id))
    };
    log.entries().filter(is_verification).collect()
}

/// `None` also where git cannot tell: the entry is worth showing all the same.
fn added_in(workspace: &Workspace, id: &EntryId) -> Option<AddedIn> {
    let gate = workspace.gate(workspace.config().ok()?).ok()?;
    let commit = gate.commits().ok()?.remove(id)?;
    let message = workspace.repo().ok()?.message(commit).ok()?;
    Some(AddedIn {
        hash: commit.to_string(),
        subject: message.lines().next().unwrap_or_default().to_owned(),
    })
}
