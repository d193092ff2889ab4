//! `hcl show`

use hcl_base::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::changelog::links::Links;
use crate::entry::{Entry, EntryId, Head};
use crate::git::Id;
use crate::view::EntryView;
use crate::workspace::Workspace;

#[derive(clap::Args, Deserialize, JsonSchema)]
pub struct Request {
    /// An entry's id, or a short form that only it has, such as 0314-01
    pub id: String,
}

pub struct Response {
    pub entry: Entry,
    pub view: EntryView,
    /// Oldest first.
    pub earlier: Vec<EntryView>,
    /// The last one is current.
    pub later: Vec<EntryView>,
    /// Those that replaced it too, beside the first of `later`.
    pub other_successors: Vec<EntryView>,
    pub verifications: Vec<EntryView>,
    /// The further parts of its change.
    pub parts: Vec<EntryView>,
    /// The commits that wrote it: the first wording's, then each revision's.
    pub written_in: Vec<WrittenIn>,
}

#[derive(Serialize)]
pub struct WrittenIn {
    pub revision: u32,
    pub commit: String,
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
    let links = Links::new(&log).of(head);
    let linked = |ids: &[&EntryId]| views(ids.iter().filter_map(|id| log.get(id)).collect());
    let mut other_successors = linked(&links.superseded_by);
    other_successors.retain(|other| Some(&other.id) != log.successor(head));
    let verifications = linked(&links.verified_by);
    let parts = linked(&links.parts);
    // The entry is worth showing also where git cannot tell.
    let written_in = written_in(workspace, &head.id).unwrap_or_default();
    let ids = |views: &[EntryView]| views.iter().map(|view| view.id.clone()).collect::<Vec<_>>();
    let mut view = EntryView::with_sections(&entry, &log, &workspace.layout)
        .with("earlier", ids(&earlier))
        .with("later", ids(&later))
        .with("verified_by", ids(&verifications))
        .with("added_in", written_in.first().map(|first| &first.commit));
    if !other_successors.is_empty() {
        view = view.with("also_superseded_by", ids(&other_successors));
    }
    if !parts.is_empty() {
        view = view.with("further_parts", ids(&parts));
    }
    if written_in.iter().any(|written| written.revision > 1) {
        view = view.with("revisions", &written_in);
    }
    Ok(Response {
        entry,
        view,
        earlier,
        later,
        other_successors,
        verifications,
        parts,
        written_in,
    })
}

fn written_in(workspace: &Workspace, id: &EntryId) -> Result<Vec<WrittenIn>> {
    let gate = workspace.gate(workspace.config()?)?;
    let describe = |(revision, commit): (u32, Id)| {
        Ok(WrittenIn {
            revision,
            commit: commit.to_string(),
            subject: gate.repo.subject(commit)?,
        })
    };
    gate.at_head()?
        .revisions(id)?
        .into_iter()
        .map(describe)
        .collect()
}
