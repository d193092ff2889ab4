//! `hcl show`

use schemars::JsonSchema;
use serde::Deserialize;

use super::Workspace;
use super::view::EntryView;
use crate::entry::{Entry, Head};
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
    /// The hash and subject of the commit that added the entry.
    pub added_in: Option<(String, String)>,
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
    let (earlier, later) = (views(log.earlier(head)), views(log.later(head)));
    let wordings: Vec<_> = log
        .wordings(head)
        .map(|wording| Some(&wording.id))
        .collect();
    let verifications = views(
        log.entries()
            .filter(|other| wordings.contains(&other.fields.verifies.as_ref()))
            .collect(),
    );
    let added_in = workspace.repo().ok().and_then(|repo| {
        let commit = workspace
            .gate(workspace.config().ok()?)
            .ok()?
            .commits()
            .ok()?
            .remove(&head.id)?;
        Some((
            commit.to_string(),
            repo.message(commit)
                .ok()?
                .lines()
                .next()
                .unwrap_or_default()
                .to_owned(),
        ))
    });
    let ids = |views: &[EntryView]| views.iter().map(|view| view.id.clone()).collect::<Vec<_>>();
    let view = EntryView::with_sections(&entry, &log, &workspace.layout)
        .with("earlier", ids(&earlier))
        .with("later", ids(&later))
        .with("verified_by", ids(&verifications))
        .with("added_in", added_in.as_ref().map(|(hash, _)| hash));
    Ok(Response {
        entry,
        view,
        earlier,
        later,
        verifications,
        added_in,
    })
}
