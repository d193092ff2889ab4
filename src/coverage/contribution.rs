//! What one new entry adds to the account of a branch.

use std::cell::OnceCell;

use super::Project;
use crate::changelog::{Log, read_entries};
use crate::entry::snippet::Snippet;
use crate::entry::{Fingerprint, Head, Kind, ModelChange, Status};

/// Whether an entry says that its files changed. A proposal and an open question do not, and a
/// reversal does.
pub fn logs_a_change(kind: Kind, status: Status) -> bool {
    match status {
        Status::Shipped | Status::Superseded => kind == Kind::Change,
        Status::Reverted => true,
        Status::Proposed | Status::Investigating => false,
    }
}

/// Whether a correction with this status says that the change which `original` shipped is gone
/// again.
pub fn is_taken_back(log: &Log, original: &Head, status: Status) -> bool {
    let mut wordings = log.wordings(original);
    status == Status::Reverted && wordings.any(Head::is_shipped_change)
}

/// Whether an entry's change stands, as far as this entry says.
fn stands(log: &Log, head: &Head) -> bool {
    logs_a_change(head.kind, head.status) && !is_taken_back(log, head, head.status)
}

/// What a branch starts from.
pub(super) trait Base {
    fn holds_entry(&self, head: &Head) -> bool;

    /// Whether it holds every commit that an entry names.
    fn holds_change(&self, head: &Head) -> bool;
}

pub(super) struct Contribution<'a> {
    pub head: &'a Head,
    /// The entry itself, unless it only takes back what `replaces` logged.
    own: Option<&'a Head>,
    /// The wording in the base that this corrects. Only the difference between the two is new.
    replaces: Option<&'a Head>,
    /// The files and folders that it logs a change to.
    pub files: Vec<&'a str>,
    snippets: OnceCell<Snippets>,
}

/// What a contribution quotes, without what it only copies from the wording that it replaces.
pub(super) struct Snippets {
    pub own: Vec<Snippet>,
    /// Those of the replaced wording that it no longer has.
    pub withdrawn: Vec<Snippet>,
}

impl<'a> Contribution<'a> {
    /// `None` for an entry that logs no change of this branch.
    pub fn of(head: &'a Head, log: &'a Log, base: &impl Base) -> Option<Self> {
        let own = Some(head).filter(|head| stands(log, head));
        if log.is_corrected(head) || (own.is_some() && base.holds_change(head)) {
            return None;
        }
        let in_base = |old: &&Head| base.holds_entry(old) || base.holds_change(old);
        let replaces = log.wordings(head).skip(1).find(in_base);
        let mut contribution = Self {
            head,
            own,
            replaces: replaces.filter(|old| stands(log, old)),
            files: Vec::new(),
            snippets: OnceCell::new(),
        };
        let heads = contribution.own.into_iter().chain(contribution.replaces);
        let mut files: Vec<_> = heads.flat_map(files_of).collect();
        files.sort_unstable();
        files.dedup();
        files.retain(|file| contribution.differs_in(file));
        contribution.files = files;
        Some(contribution)
    }

    fn differs_in(&self, file: &str) -> bool {
        let lists = |head: Option<&Head>| head.is_some_and(|head| lists(head, file));
        let settings = |head: Option<&Head>| head?.fields.covers.get(file)?.settings;
        lists(self.own) != lists(self.replaces)
            || !self.fingerprint(file).is_zero()
            || settings(self.own) != settings(self.replaces)
    }

    /// Without fingerprints, as in an entry that was written by hand, it covers whatever happened
    /// to its files.
    pub fn has_fingerprints(&self) -> bool {
        !self.head.fields.covers.is_empty()
    }

    pub fn fingerprint(&self, file: &str) -> Fingerprint {
        let of = |head: Option<&Head>| {
            let cover = head.and_then(|head| head.fields.covers.get(file));
            cover.map(|cover| cover.fingerprint).unwrap_or_default()
        };
        of(self.own) - of(self.replaces)
    }

    /// None for an entry that only takes its change back.
    pub fn model_change(&self) -> Option<&'a ModelChange> {
        self.own?.fields.model_change.as_ref()
    }

    /// The change to a file's settings; `None` if it does not say.
    pub fn settings(&self, project: &Project, file: &str) -> Option<Fingerprint> {
        let of = |head: Option<&Head>| match head.and_then(|head| head.fields.covers.get(file)) {
            Some(cover) => project.logged_settings(cover, file),
            None => Some(Fingerprint::default()),
        };
        Some(of(self.own)? - of(self.replaces)?)
    }

    pub fn snippets(&self, project: &Project) -> &Snippets {
        self.snippets.get_or_init(|| {
            let read = |head: Option<&Head>| {
                let ids = Vec::from_iter(head.map(|head| &head.id));
                let entries = read_entries(project.tree, project.layout, project.log, &ids);
                let entry = entries.unwrap_or_default().pop();
                entry.map_or(Vec::new(), |entry| entry.snippets().to_vec())
            };
            let new = read(self.own);
            let old = read(self.replaces);
            Snippets {
                own: without(&new, &old),
                withdrawn: without(&old, &new),
            }
        })
    }

    /// The edits to a file that this contribution logs.
    pub fn edits(&self, project: &Project, file: &str) -> Vec<Snippet> {
        let Snippets { own, withdrawn } = self.snippets(project);
        let edits = own.iter().cloned();
        let edits = edits.chain(withdrawn.iter().map(Snippet::undone));
        edits.filter(|edit| edit.place.file == file).collect()
    }
}

fn files_of(head: &Head) -> impl Iterator<Item = &str> {
    let covered = head.fields.covers.keys().map(String::as_str);
    head.fields.files().chain(covered)
}

fn lists(head: &Head, file: &str) -> bool {
    head.fields.covers.contains_key(file) || head.fields.files().any(|own| own == file)
}

fn without(snippets: &[Snippet], others: &[Snippet]) -> Vec<Snippet> {
    let kept = snippets.iter().filter(|snippet| !others.contains(snippet));
    kept.cloned().collect()
}
