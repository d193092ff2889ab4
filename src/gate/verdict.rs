//! What is wrong with a frozen file, and how to say so.

use similar::{ChangeTag, TextDiff};

use super::ledger::{Blobs, ENTRIES, Key, Ledger, Record, Standing, TRACES, key_of};
use crate::changelog::Layout;
use crate::diagnostic::Diagnostic;
use crate::entry::{self, Entry, Head, pointer};
use crate::error::Result;
use crate::git::{Id, Repo};
use crate::rules::{broken_link, history};
use crate::tree::RepoPath;
use crate::{secret, text};

pub struct Fault {
    pub(super) key: Key,
    pub standing: Standing,
    /// What the file must hold: the original, with its first pointer.
    pub expected: Vec<u8>,
    pub found: Option<Vec<u8>>,
    pub blame: Option<Id>,
    added_in: Option<Id>,
    /// Whether the trunk holds it, so that amending a commit is no way out.
    published: bool,
    /// It is another entry of this id, which a merge dropped. Restoring the file does not mend that.
    pub lost: Option<Id>,
    /// For a trace, the blob that it must be.
    pub(super) trace: Option<Id>,
    /// It is a trace whose name a merge gave to another.
    pub(super) displaced: bool,
}

impl Fault {
    pub(super) fn new(key: Key, standing: Standing, expected: Vec<u8>, blame: Option<Id>) -> Self {
        Self {
            key,
            standing,
            expected,
            found: None,
            blame,
            added_in: None,
            published: true,
            lost: None,
            trace: None,
            displaced: false,
        }
    }

    pub(super) fn of_entry(
        key: &str,
        record: &Record,
        ledger: &Ledger,
        published: bool,
        blobs: &Blobs,
    ) -> Result<Vec<Self>> {
        let mut faults = Vec::new();
        for (blob, merge) in &record.lost {
            faults.push(Self {
                lost: Some(*blob),
                ..Self::new(key.to_owned(), Standing::Removed, Vec::new(), *merge)
            });
        }
        let original = blobs
            .entry(record.original)?
            .map_or_else(|| blobs.repo.blob(record.original), Ok)?;
        if record.standing == Standing::Intact
            || (record.standing == Standing::Removed
                && is_misnamed_copy(key, &original, ledger, blobs)?)
        {
            return Ok(faults);
        }
        let flipped = record
            .flip
            .as_ref()
            .zip(std::str::from_utf8(&original).ok());
        let flipped =
            flipped.and_then(|(successor, text)| pointer::splice(text, Some(successor)).ok());
        let expected = flipped.map_or(original, String::into_bytes);
        faults.push(Self {
            found: record
                .current
                .map(|current| blobs.entry(current))
                .transpose()?
                .flatten(),
            added_in: record.added_in,
            published,
            ..Self::new(key.to_owned(), record.standing, expected, record.blame)
        });
        Ok(faults)
    }

    pub(super) fn original(&self) -> Option<Head> {
        Some(
            Entry::parse(self.key.strip_prefix(ENTRIES)?, &self.expected)
                .ok()?
                .head,
        )
    }

    /// Where a flip that leads nowhere points.
    pub fn dangles_to(&self) -> Option<entry::EntryId> {
        let found = self
            .found
            .as_ref()
            .filter(|_| self.standing == Standing::Dangling);
        pointer::read(found?)
    }

    pub fn path(&self, layout: &Layout) -> RepoPath {
        layout.folder().child(&self.key)
    }

    /// What to write to the work tree to mend it.
    pub fn restored(&self, repo: &Repo, layout: &Layout) -> Result<Vec<u8>> {
        self.trace.map_or_else(
            || Ok(self.expected.clone()),
            |blob| repo.checked_out(blob, &self.path(layout)),
        )
    }

    /// The entry's id, or the trace's name.
    pub fn name(&self) -> &str {
        self.key
            .strip_prefix(TRACES)
            .unwrap_or_else(|| self.key[ENTRIES.len()..].trim_end_matches(".md"))
    }

    pub fn diagnostic(&self, repo: &Repo, layout: &Layout) -> Diagnostic {
        let (name, path) = (self.name(), self.path(layout));
        let pointing =
            |bytes: &[u8]| pointer::read(bytes).map_or("null".to_owned(), |id| id.to_string());
        let now = self.found.as_deref().map(pointing).unwrap_or_default();
        let (line, diff) = self
            .found
            .as_deref()
            .map(|found| difference(&self.expected, found))
            .unzip();
        let at = |rule: &crate::diagnostic::Rule, message: String| Diagnostic {
            commit: self.blame.map(|commit| commit.to_string()),
            diff: diff.clone(),
            ..rule.at(&path, line.unwrap_or(1), message)
        };
        let restore = format!("hcl restore {}", text::quote(name));
        if let Some(blob) = self.lost {
            let found = at(
                &history::ENTRY_REMOVED,
                format!("two branches each wrote an entry {name}, and the merge keeps only one"),
            );
            return match self.blame {
                None => found.hint("give the other one a new id").run("hcl resolve"),
                Some(_) => found.hint(format!(
                    "do the merge again, and settle it with `hcl resolve`. If it is already on the trunk, file the lost \
                     entry with `git show {} | hcl new --from - --supersedes none` and set `baseline` to the merge",
                    blob.short()
                )),
            };
        }
        match self.standing {
            _ if self.displaced => {
                at(&history::TRACE_EDITED, "a merge kept only one of two cited traces with one name".to_owned())
                    .hint("do the merge again and settle it with `hcl resolve`, or keep the lost trace under this name")
                    .run(restore)
            }
            _ if self.key.starts_with(TRACES) => {
                let what = if self.standing == Standing::Removed { "removed" } else { "changed" };
                at(&history::TRACE_EDITED, format!("{name} was {what}, and an entry cites it"))
                    .hint("put it back")
                    .run(restore)
            }
            Standing::Removed => {
                let found = at(&history::ENTRY_REMOVED, format!("{name} was committed and is gone"));
                match self.reversal(repo) {
                    Some(reversal) => found
                        .hint("a fix can be reverted, but its entry stays: bring it back, and log the reversal")
                        .run(restore)
                        .run(reversal),
                    None => found
                        .hint("bring it back; an entry that no longer holds is superseded by a new one")
                        .run(restore),
                }
            }
            Standing::PointerChanged => at(
                &history::POINTER_CHANGED,
                format!("{name} pointed to {}, and now to {now}", pointing(&self.expected)),
            )
            .hint("put the pointer back; if it was a mistake, write an entry that supersedes the wrong successor")
            .run(restore),
            Standing::Dangling => {
                at(&broken_link::RULE, format!("{name} points to {now}, which is no entry or leads back to it"))
                    .hint("add that entry, or take the flip back")
                    .run(restore)
            }
            _ if self
                .found
                .as_deref()
                .is_some_and(|found| entry::conflict(&String::from_utf8_lossy(found)).is_some())
                && self.blame.is_none() =>
            {
                at(&history::ENTRY_EDITED, format!("{name} holds conflict markers"))
                    .hint("settle the conflict")
                    .run("hcl resolve")
            }
            _ => {
                let committed = self.added_in.map_or(String::new(), |commit| format!(" in {}", commit.short()));
                let mut hint = match pointer::read(&self.expected) {
                    Some(_) => {
                        "put the original back; it is superseded, so say what was wrong in a new entry".to_owned()
                    }
                    None => format!("put the original back, then log the correction with `hcl new --corrects {name}`"),
                };
                if !self.published {
                    hint += "\nuntil it reaches the trunk, you can also revise it with `git commit --amend --no-verify`, or set `freeze = \"merge\"`";
                }
                at(&history::ENTRY_EDITED, format!("{name} was edited after it was committed{committed}"))
                    .hint(hint)
                    .run(restore)
            }
        }
    }

    /// The command that logs a `git revert`. It states only what git knows, and leaves the cause pending.
    fn reversal(&self, repo: &Repo) -> Option<String> {
        let commit = self.blame.filter(|commit| {
            repo.message(*commit)
                .is_ok_and(|message| message.contains("This reverts commit"))
        });
        let signal = match commit {
            Some(commit) => format!("`git revert`, in commit {}", commit.short()),
            None => format!("`git revert {}`", repo.reference("REVERT_HEAD")?.short()),
        };
        let head = self
            .original()
            .filter(|head| head.fields.pointer().is_none())?;
        let (title, behavior) = (
            format!("Revert: {}", head.title),
            format!("The change that {} logged was taken back.", head.id),
        );
        let [title, signal, behavior] = [&title, &signal, &behavior].map(|word| text::quote(word));
        let fields = &head.fields;
        let copied = (fields
            .component
            .iter()
            .map(|name| format!("--component={name}")))
        .chain(fields.phenotype.map(|name| format!("--phenotype={name}")))
        .chain(
            fields
                .files_changed
                .iter()
                .map(|path| format!("--file={path}")),
        )
        .chain(
            fields
                .related_files
                .iter()
                .map(|(path, why)| format!("--related={path}={why}")),
        );
        Some(format!(
            "hcl new {title} --kind observation --status reverted --supersedes {} --signal {signal} --behavior {behavior}{}",
            head.id,
            copied
                .map(|flag| format!(" {}", text::quote(&flag)))
                .collect::<String>()
        ))
    }
}

/// Whether a file was only ever another entry under a wrong name, so that renaming it back loses nothing.
fn is_misnamed_copy(key: &str, text: &[u8], ledger: &Ledger, blobs: &Blobs) -> Result<bool> {
    let id = text::decode(text)
        .ok()
        .and_then(|text| entry::split(&text).ok()?.0.id);
    let proper = id.as_ref().map(key_of).filter(|proper| proper != key);
    let Some(record) = proper.and_then(|proper| ledger.get(&proper)) else {
        return Ok(false);
    };
    Ok(blobs
        .entry(record.original)?
        .is_some_and(|original| pointer::same_entry(&original, text)))
}

/// The first line that differs, and the changed lines as in a diff.
fn difference(expected: &[u8], found: &[u8]) -> (usize, String) {
    let [expected, found] = [expected, found].map(|bytes| {
        text::unix_lines(
            &secret::mask(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}')).0,
        )
    });
    let diff = TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(&expected, &found);
    let first = diff
        .iter_all_changes()
        .take_while(|change| change.tag() == ChangeTag::Equal)
        .count()
        + 1;
    let changed = diff
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Equal);
    let lines =
        changed.map(|change| format!("{}{}", change.tag(), change.value().trim_end_matches('\n')));
    let lines = crate::diagnostic::short_diff(lines).unwrap_or_default();
    (first.min(found.lines().count().max(1)), lines)
}
