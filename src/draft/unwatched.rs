//! Which of the files that no component watches an entry takes.

use std::collections::BTreeSet;

use hcl_base::text;

use crate::changelog::Mapping;
use crate::coverage::Pending;

/// More files than this are a formatter's run or a vendored library, and no part of one fix.
const MOST: usize = 20;

/// The stored paths that have a staged change.
pub type Staged = BTreeSet<String>;

#[derive(Default)]
pub struct Untaken {
    pub files: Vec<String>,
    pub notes: Vec<String>,
}

/// Of some changed files that the author did not name, those to leave out.
pub fn untaken<'a>(
    changes: impl Iterator<Item = (&'a String, &'a Pending)>,
    staged: &Staged,
    mapping: &Mapping,
) -> Untaken {
    let mut untaken = Untaken::default();
    let mut tests = Vec::new();
    let mut chosen = Vec::new();
    let mut edited = Vec::new();
    for (file, pending) in changes.filter(|(file, _)| mapping.of(file).is_empty()) {
        if mapping.is_test(file) {
            tests.push(file.clone());
        } else if staged.contains(file) || !pending.commits.is_empty() {
            chosen.push(file.clone());
        } else {
            untaken.files.push(file.clone());
            edited.extend(Some(file).filter(|_| !pending.is_untracked));
        }
    }
    if !edited.is_empty() {
        untaken.notes.push(format!(
            "left out {}, which no component watches; stage what belongs to the change",
            text::some_of(edited, 5)
        ));
    }
    for (files, what) in [
        (chosen, "files that no component watches"),
        (tests, "tests"),
    ] {
        if files.len() > MOST {
            untaken.notes.push(format!(
                "took none of the {} changed {what}, since they are more than {MOST}; \
                 to list some, name the entry's files with `--file`",
                files.len()
            ));
            untaken.files.extend(files);
        }
    }
    untaken
}
