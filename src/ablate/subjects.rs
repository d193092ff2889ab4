//! Which rules of a prompt to test, and how many runs that takes.

use std::collections::HashMap;

use hcl_base::error::{Error, Result};
use hcl_evidence::ablation;
use hcl_evidence::eval::own_name;
use hcl_prompt::{Prompt, rules};

use crate::changelog::Log;
use crate::coverage::authors::{self, Authors};
use crate::entry::EntryId;
use crate::workspace::Workspace;

/// A rule of the prompt, with its current entries and their cases.
pub struct Subject {
    pub rule: rules::Rule,
    pub entries: Vec<EntryId>,
    pub cases: Vec<String>,
}

/// The rules of the named entries. Without names, those of any entry, and with `all` the others
/// too.
pub fn subjects(
    workspace: &Workspace,
    prompt: &Prompt,
    typed: &[String],
    all: bool,
) -> Result<Vec<Subject>> {
    let log = workspace.log()?;
    let entries = authors::changes(&workspace.tree, &workspace.layout, &log)?;
    let authors = Authors::new(&entries);
    let claims = log.claims();
    let cases: HashMap<_, _> = claims
        .iter()
        .map(|claim| (&claim.head.id, claim.cases()))
        .collect();
    let mut subjects = Vec::new();
    let author = |line: &str| authors.of(line).first().map(|entry| &entry.head.id);
    for rule in rules::split_by(&prompt.lines, author) {
        let heads: Vec<_> = authors
            .of(&rule.text)
            .into_iter()
            .map(|entry| &entry.head)
            .collect();
        let own = heads
            .iter()
            .flat_map(|head| cases.get(&head.id).copied().unwrap_or(&head.fields.cases));
        let mut names: Vec<_> = own.map(|case| own_name(&case.name).to_owned()).collect();
        names.sort();
        names.dedup();
        let entries = heads.iter().map(|head| head.id.clone()).collect();
        subjects.push(Subject {
            rule,
            entries,
            cases: names,
        });
    }
    let wanted = typed
        .iter()
        .map(|typed| require_rule(&log, typed, &subjects))
        .collect::<Result<Vec<_>>>()?;
    subjects.retain(|subject| match &wanted[..] {
        [] => all || !subject.entries.is_empty(),
        wanted => wanted.iter().any(|id| subject.entries.contains(id)),
    });
    Ok(subjects)
}

fn require_rule(log: &Log, typed: &str, subjects: &[Subject]) -> Result<EntryId> {
    let id = &log.find(typed)?.id;
    if subjects.iter().any(|subject| subject.entries.contains(id)) {
        return Ok(id.clone());
    }
    let error = Error::new(format!("this prompt has no rule that {id} quotes"));
    Err(error.hint("`hcl prompt blame` shows the entry of each rule"))
}

/// The usual and the greatest number of runs of the command, for the rules themselves. The checks
/// of the cuts add a few.
pub fn runs(subjects: &[Subject], all: bool) -> (usize, usize) {
    let tested = subjects
        .iter()
        .filter(|subject| !subject.cases.is_empty())
        .count();
    let halves = if all && tested < subjects.len() {
        ablation::HALF_PROMPTS
    } else {
        0
    };
    let at_most = if all { subjects.len() } else { tested };
    (
        halves + 9 * tested,
        halves + 2 * ablation::MOST_ROUNDS as usize * at_most,
    )
}
