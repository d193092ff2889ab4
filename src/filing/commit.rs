//! What an entry takes from its commit, and which hashes it may keep.

use hcl_base::error::Result;
use hcl_base::text;

use super::Request;
use super::unfiled::Unfiled;
use crate::draft::Unfinished;
use crate::entry::{Fields, Section, is_placeholder};
use crate::workspace::Workspace;

impl Unfiled {
    /// Takes the day, the title and the signal from `--commit`, where the author gave none.
    pub(super) fn take_from_commit(
        &mut self,
        workspace: &Workspace,
        request: &Request,
    ) -> Result<()> {
        let draft = &mut self.draft;
        if request.given.commit.is_none() || draft.revises.is_some() || !draft.is_about_files() {
            return Ok(());
        }
        let (Ok(repo), Some(named)) = (workspace.repo(), &draft.fields.commit) else {
            return Ok(());
        };
        let Some(commit) = repo.find_hash(named) else {
            return Ok(());
        };
        let today = workspace.world.today;
        if request.date.is_none() {
            // Its author's clock may be a day ahead of ours.
            let day = repo.day(commit)?.min(today);
            draft.fields.date = Some(day);
            if day != today {
                self.notes.push(format!("the date is the commit's: {day}"));
            }
        }
        if draft.body.title.trim().is_empty() {
            draft.body.title = title(&repo.message(commit)?);
            self.has_commits_title = true;
        }
        if draft.body.get(Section::Signal).is_none_or(is_placeholder)
            && let Some(number) = repo.pull_request(commit)?
        {
            let signal = format!("pull request #{number}");
            draft.body.set(Section::Signal, &signal);
            let note = format!("the signal is the commit's {signal}");
            self.notes.push(note);
        }
        Ok(())
    }

    /// With those on what the wizard would have shown its author.
    pub(super) fn all_notes(&self) -> Vec<String> {
        let mut notes = self.notes.clone();
        if self.has_commits_title {
            notes.push(format!(
                "the title is the commit's: {}",
                self.draft.body.title
            ));
        }
        for Unfinished { question, typed } in &self.draft.unfinished {
            notes.push(format!(
                "the unfinished answer to \"{question}\" is left out: {typed}"
            ));
        }
        notes
    }
}

/// A commit's subject, without what a forge adds. A forge's merge has the title below its subject.
fn title(message: &str) -> String {
    let mut lines = message.lines().filter(|line| !line.trim().is_empty());
    let mut subject = lines.next().unwrap_or_default();
    if subject.starts_with("Merge pull request #") {
        subject = lines.next().unwrap_or(subject);
    }
    text::one_line(&text::regex!(r"\s*\(#[0-9]+\)\s*$").replace(subject, ""))
}

/// A squash or a rebase replaces any commit that the trunk does not hold, and fingerprints find the
/// change without it. The other hashes go with it, or they would pass for the whole change.
pub(super) fn drop_unlanded(workspace: &Workspace, fields: &mut Fields) -> Result<()> {
    let Ok(repo) = workspace.repo() else {
        return Ok(());
    };
    let named = fields.commit.iter().chain(&fields.commits);
    let hashes = named.filter(|named| text::is_hash(named));
    let commits: Vec<_> = hashes.filter_map(|hash| repo.find_hash(hash)).collect();
    if commits.is_empty() {
        return Ok(());
    }
    let Some(tip) = workspace.trunk().ok().and_then(|trunk| trunk.tip) else {
        return Ok(());
    };
    for commit in commits {
        if !repo.contains(tip, commit)? {
            fields.commit.take_if(|named| text::is_hash(named));
            fields.commits.clear();
            break;
        }
    }
    Ok(())
}
