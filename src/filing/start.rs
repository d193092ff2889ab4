//! From a request to a draft: what it starts from.

use hcl_base::error::{Error, Result};

use super::unfiled::{Saved, Unfiled};
use super::{Given, Inputs, Request, parts, short};
use crate::changelog::{Freeze, Log};
use crate::draft::{Draft, link};
use crate::entry::{self, Entry, EntryId, Head, Status};
use crate::request::input::Input;
use crate::rules::history;
use crate::workspace::Workspace;

pub fn start(
    workspace: &Workspace,
    log: &Log,
    request: &Request,
    mut inputs: Inputs,
) -> Result<Unfiled> {
    let from = inputs.from.take();
    let source = from.as_ref().and_then(|from| workspace.locate(&from.name));
    let source = source.filter(|path| path.parent() == Some(workspace.layout.drafts()));
    let mut draft = match &from {
        Some(from) => parse(from)?,
        None => Draft::default(),
    };
    short::spell_out(workspace, log, &mut draft)?;
    // Only an edit that `restore` or `resolve` set aside has an entry's id among the drafts.
    let edited = from.as_ref().filter(|_| source.is_some());
    let edited = edited.and_then(|from| entry::split(&from.text).ok()?.0.id);
    let corrected = match &request.corrects {
        Some(typed) => Some(log.find(typed)?),
        None => edited
            .as_ref()
            .or(draft.fields.corrects.as_ref())
            .and_then(|id| log.get(id)),
    };
    if let Some(old) = corrected {
        let old = workspace.entry(&old.id)?;
        match &from {
            Some(_) if edited.is_some() => draft.own_all_snippets(),
            Some(_) => {}
            None => draft = copy(&old)?,
        }
        draft = link::correcting(draft, &old);
    }
    if let Some(typed) = &request.verifies {
        draft = link::verifying(draft, log, log.find(typed)?, request.given.status);
    }
    draft.fields.date = request.date.or(draft.fields.date);
    draft
        .inputs
        .extend(from.iter().map(|from| workspace.stored(&from.name)));
    let is_open = draft.fields.files_changed.is_empty();
    let saved = |(path, from): (_, Input)| Saved::new(path, from.text, is_open);
    let unfiled = Unfiled {
        draft,
        source: source.zip(from).map(saved),
        parts: request.part.clone(),
        ..Unfiled::default()
    };
    let mut unfiled = unfiled.with(workspace, log, &request.given, inputs)?;
    if let Some(typed) = &request.verifies
        && !request.conversations.is_empty()
    {
        unfiled = unfiled.measuring(workspace, log, log.find(typed)?, &request.conversations)?;
    }
    unfiled.take_from_commit(workspace, request)?;
    link::name_reversal(&mut unfiled.draft, log);
    parts::choose_first(workspace, log, &mut unfiled)?;
    Ok(unfiled)
}

/// A further part of the change that a run's `first` entry logs. It shares its result and test too.
pub fn next_part(workspace: &Workspace, first: &EntryId) -> Result<Unfiled> {
    let draft = link::sharing_run(Draft::default(), &workspace.entry(first)?);
    Ok(Unfiled {
        draft,
        ..Unfiled::default()
    })
}

/// The entry that a user means, unless it is frozen.
pub(super) fn amendable(workspace: &Workspace, log: &Log, typed: &str) -> Result<EntryId> {
    let head = log.find(typed)?;
    let id = &head.id;
    if !workspace.is_frozen(&workspace.layout.entry(id))? {
        return Ok(id.clone());
    }
    let why = match workspace.config()?.freeze {
        Freeze::Merge if workspace.is_on_trunk(&workspace.layout.entry(id))? => {
            "the trunk holds it"
        }
        Freeze::Merge => "`freeze = \"merge\"` is not committed yet",
        Freeze::Commit => "it is committed",
    };
    let found = history::ENTRY_EDITED.at("", 1, format!("{id} is frozen, since {why}"));
    let found = match log.successor(head) {
        Some(_) => found.hint("it is superseded too; say what was wrong in a new entry"),
        None => found
            .hint("log a correction, with the same flags; it takes the files and quotes again too")
            .run(format!("hcl new --corrects {id}")),
    };
    Err(Error::refused("nothing was changed", vec![found]))
}

/// Starts from an entry that is not frozen yet, as it is on disk, to be written again under its id.
pub(super) fn amendment(
    workspace: &Workspace,
    log: &Log,
    typed: &str,
    given: &Given,
    inputs: Inputs,
) -> Result<Unfiled> {
    let old = workspace.entry(&amendable(workspace, log, typed)?)?;
    let mut draft = copy(&old)?;
    draft.revise(&old);
    draft.fields.superseded_by = old.head.fields.pointer().cloned();
    declare_revision(workspace, &mut draft, &old.head)?;
    // What does not ship replaces nothing that did.
    if given.status == Some(Status::Proposed) {
        let is_shipped = |id: &EntryId| {
            log.get(id)
                .is_some_and(|head| head.status == Status::Shipped)
        };
        draft.fields.supersedes.retain(|id| !is_shipped(id));
        draft.fields.corrects.take_if(|id| is_shipped(id));
    }
    let unfiled = Unfiled {
        draft,
        amends: Some(old.head.id),
        ..Unfiled::default()
    };
    unfiled.with(workspace, log, given, inputs)
}

/// An entry that is committed gets a number above any that it has had.
fn declare_revision(workspace: &Workspace, draft: &mut Draft, old: &Head) -> Result<()> {
    let fields = &mut draft.fields;
    fields.revision = old.fields.revision;
    fields.revision_of = old.fields.revision_of.clone();
    let Ok(gate) = workspace.gate(workspace.config()?) else {
        return Ok(());
    };
    if gate.config.freeze == Freeze::Merge
        && let Some(next) = gate.at_head()?.next_revision(&old.id)?
    {
        if fields.has_own("revision") || fields.has_own("revision_of") {
            let error = Error::new(format!(
                "{} uses `revision` for something of your own",
                old.id
            ));
            return Err(error.hint("rename that key; `hcl amend` numbers the revisions there"));
        }
        fields.revision = Some(
            next.number
                .max(old.fields.revision.unwrap_or(1).saturating_add(1)),
        );
        fields.revision_of = Some(next.mark);
    }
    Ok(())
}

fn parse(input: &Input) -> Result<Draft> {
    Draft::parse(&input.text).map_err(|problem| problem.into_error(&input.name))
}

fn copy(entry: &Entry) -> Result<Draft> {
    Draft::parse(&entry.text).map_err(|problem| problem.into_error(&entry.head.id))
}
