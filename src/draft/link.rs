//! How a new entry stands to earlier ones: as a correction, a verification, a further part, or the
//! next attempt.

use hcl_base::error::Result;

use super::Draft;
use super::seal::Seal;
use crate::changelog::Log;
use crate::coverage::{Project, Rewrites};
use crate::entry::{Entry, EntryId, Fields, Head, Kind, Section, Status, is_placeholder};

/// So many earlier entries of a phenotype are shown.
const MOST_EARLIER: usize = 3;

pub fn correcting(mut draft: Draft, old: &Entry) -> Draft {
    draft.revise(old);
    let fields = &mut draft.fields;
    if fields.corrects.as_ref() != Some(&old.head.id) {
        fields.date = None;
        fields.supersedes = vec![old.head.id.clone()];
        fields.corrects = Some(old.head.id.clone());
    }
    draft
}

/// Whether a correction differs from its entry only in being a correction.
pub fn corrects_nothing(new: &Entry, old: &Entry) -> bool {
    let stated = |entry: &Entry| {
        let fields = Fields {
            supersedes: Vec::new(),
            corrects: None,
            revision: None,
            revision_of: None,
            ..entry.head.fields.clone()
        };
        fields.render(&[]) + &entry.body.render(None, &[])
    };
    new.head.fields.supersedes == [old.head.id.clone()] && stated(new) == stated(old)
}

/// An entry that only says that a fix was taken back needs no title of its own.
pub fn name_reversal(draft: &mut Draft, log: &Log) {
    if draft.body.title.is_empty()
        && let Some(fix) = draft.reverted_fix(log)
    {
        draft.body.title = format!("Revert: {}", fix.title);
    }
}

/// A check that finds the fix gone, with the status `reverted`, also ends it.
pub fn verifying(mut draft: Draft, log: &Log, verified: &Head, status: Option<Status>) -> Draft {
    let fields = &mut draft.fields;
    fields.kind = Some(Kind::Verification);
    fields.verifies = Some(verified.id.clone());
    if fields.component.is_none() {
        fields.component = verified.fields.component.clone();
    }
    fields.phenotype = fields
        .phenotype
        .take()
        .or(verified.fields.phenotype.clone());
    if status == Some(Status::Reverted) && log.successor(verified).is_none() {
        fields.supersedes = vec![verified.id.clone()];
    }
    if draft.body.title.is_empty() {
        draft.body.title = format!("Verify: {}", verified.title);
    }
    draft
}

/// The parts of one change answer one failure, so what is not said of it here is taken from the
/// other part.
pub fn joining(mut draft: Draft, part: &Entry) -> Draft {
    const SHARED: [Section; 4] = [
        Section::Signal,
        Section::Behavior,
        Section::SmokingGun,
        Section::Reasoning,
    ];
    draft.drafted.join(Seal::read(&part.text));
    let other = &part.head.fields;
    let fields = &mut draft.fields;
    fields.part_of = Some(other.part_of.clone().unwrap_or(part.head.id.clone()));
    fields.planned |= other.planned;
    fields.phenotype = fields.phenotype.take().or(other.phenotype.clone());
    fields.model = fields.model.take().or(other.model.clone());
    if fields.trace_refs.is_empty() {
        fields.trace_refs = other.trace_refs.clone();
        fields.cited_turns = other.cited_turns.clone();
        fields.failure = other.failure.clone();
    }
    if draft.body.title.is_empty() {
        draft.body.title = part.head.title.clone();
    }
    for section in SHARED {
        if draft.body.get(section).is_none_or(is_placeholder) {
            draft
                .body
                .set(section, part.body.get(section).unwrap_or_default());
        }
    }
    draft
}

/// A part that is logged in the same run as `first` shares its day, its result and its test too.
pub fn sharing_run(draft: Draft, first: &Entry) -> Draft {
    let mut draft = joining(draft, first);
    draft.fields.date = Some(first.head.date);
    draft.fields.status = Some(first.head.status);
    draft.fields.cases = first.head.fields.cases.clone();
    for section in [Section::Result, Section::Test] {
        let text = first.body.get(section).unwrap_or_default();
        draft.body.set(section, text);
    }
    draft
}

/// An entry has one successor, so the first part of a change supersedes it for all the parts. These
/// are the entries that the draft need not supersede, each with the part that does.
pub fn superseded_by_parts(draft: &Draft, log: &Log) -> Vec<(EntryId, EntryId)> {
    let fields = &draft.fields;
    let superseding_part = |old: &EntryId| {
        let successor = log.get(log.successor(log.get(old)?)?)?;
        is_part(draft, log, successor).then(|| (old.clone(), successor.id.clone()))
    };
    let superseded = fields.supersedes.iter();
    let superseded = superseded.filter(|old| fields.corrects.as_ref() != Some(old));
    superseded.filter_map(superseding_part).collect()
}

fn is_part(draft: &Draft, log: &Log, other: &Head) -> bool {
    let first = draft.fields.part_of.as_ref().and_then(|id| log.get(id));
    first.is_some_and(|first| log.first_part(first).id == log.first_part(other).id)
}

/// The entries that a new one may replace, or should learn from.
#[derive(Default)]
pub struct Earlier<'a> {
    /// The current entries whose quoted text it rewrites, newest first.
    pub rewritten: Vec<&'a Head>,
    /// The nearest others of its phenotype.
    pub alike: Vec<&'a Head>,
}

pub fn earlier<'a>(draft: &Draft, project: Project<'a>) -> Result<Earlier<'a>> {
    let fields = &draft.fields;
    if draft.revises.is_some() || fields.verifies.is_some() {
        return Ok(Earlier::default());
    }
    let log = project.log;
    let is_candidate = |head: &&Head| {
        head.kind != Kind::Verification
            && !fields.supersedes.contains(&head.id)
            && !is_part(draft, log, head)
    };
    let mut rewritten = rewritten(draft, project)?;
    rewritten.retain(|head| {
        is_candidate(head) && head.is_shipped_change() && log.successor(head).is_none()
    });

    let mut alike = Vec::new();
    if fields.phenotype.is_some() {
        let newest_first = log.rows().iter().rev();
        let rows = newest_first.filter(|row| row.phenotype == fields.phenotype);
        alike.extend(rows.map(|row| log.head(row)).filter(is_candidate));
    }
    alike.retain(|head| rewritten.iter().all(|other| other.id != head.id));
    alike.sort_by_cached_key(|head| {
        let is_superseded = log.successor(head).is_some();
        let shares_file = head
            .fields
            .files()
            .any(|file| fields.files().any(|ours| ours == file));
        (
            is_superseded,
            !shares_file,
            head.fields.component != fields.component,
        )
    });
    alike.truncate(MOST_EARLIER);
    Ok(Earlier { rewritten, alike })
}

fn rewritten<'a>(draft: &Draft, project: Project<'a>) -> Result<Vec<&'a Head>> {
    let log = project.log;
    let snippets = [&draft.own[..], &draft.taken.snippets[..]].concat();
    let replacing = snippets.iter().filter(|snippet| !snippet.before.is_empty());
    let mut files: Vec<_> = replacing.map(|snippet| &snippet.place.file).collect();
    files.sort();
    files.dedup();
    let mut listing: Vec<_> = files.iter().flat_map(|file| log.listing(file)).collect();
    listing.sort_by_key(|head| &head.id);
    listing.dedup_by_key(|head| &head.id);
    let rewrites = Rewrites::of(project.tree, project.layout, log, listing.into_iter())?;
    let rewritten = rewrites.rewritten_by(&snippets).into_iter();
    Ok(rewritten.filter_map(|head| log.get(&head.id)).collect())
}
