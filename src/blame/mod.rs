//! Which entry and which commit wrote each rule of a prompt.

pub mod drift;
mod elsewhere;
mod history;
mod parsed;
mod reasons;
mod sieve;
pub mod sizes;
pub mod text;
mod trail;
mod version;
mod walks;
pub mod why;

use std::collections::BTreeMap;

use chrono::NaiveDate;
use hcl_base::error::{Error, Result};
use hcl_base::text::count;
use hcl_prompt::rules::{self, Rule};
use serde::Serialize;

use crate::changelog::Log;
use crate::coverage::authors::{self, Authors};
use crate::entry::{Entry, EntryId};
use crate::git::{Id, Repo};
use crate::request::prompt::NamedPrompt;
use crate::workspace::Workspace;
use history::History;
use reasons::{Explained, Reasons};

pub use version::PromptVersion;

#[derive(Default, Serialize)]
pub struct Response {
    pub total: usize,
    /// How many rules have an entry.
    pub explained: usize,
    pub rules: Vec<BlamedRule>,
    /// The title of each entry that a rule names.
    #[serde(skip)]
    pub titles: BTreeMap<EntryId, String>,
    /// The clone hides older commits, so rules may be older than they seem.
    pub shallow: bool,
    /// The parts of the prompts that are not known without running them. They may hold more rules.
    pub unknown: Vec<String>,
}

#[derive(Serialize)]
pub struct BlamedRule {
    pub source: String,
    pub text: String,
    pub file: String,
    pub line: usize,
    /// Newest first, for all its wordings.
    pub entries: Vec<EntryId>,
    /// Those of them that are superseded, each with its successor.
    pub superseded: BTreeMap<EntryId, EntryId>,
    /// Its entries wrote an earlier wording, and this one has none.
    pub reworded: bool,
    /// The commit that wrote this wording, unless it is not committed.
    pub commit: Option<String>,
    pub subject: Option<String>,
    pub date: Option<NaiveDate>,
    pub rewrites: usize,
    /// The commit of its first wording, and that commit's day.
    pub first_commit: Option<String>,
    pub since: Option<NaiveDate>,
}

pub fn run(workspace: &Workspace, sources: &[(String, NamedPrompt)]) -> Result<Response> {
    let log = workspace.log()?;
    let project = workspace.project(&log)?;
    let entries = authors::changes(&workspace.tree, &workspace.layout, &log)?;
    let authors = Authors::new(&entries);
    let mut reasons = Reasons::new(workspace, &log, &authors);
    let mut response = Response::default();
    let mut seen = Vec::new();
    for (name, named) in sources {
        let parts = text::parts(workspace, &project, named)?;
        let Some((repo, _)) = named.in_git(workspace) else {
            let error = Error::new(format!("git holds no history of {name}"));
            return Err(error.hint("give a prompt that is in a git repository"));
        };
        response.shallow |= !repo.shallow_boundary().is_empty();
        if let Ok(prompt) = named.prompt(workspace) {
            response.unknown.extend_from_slice(prompt.unknown());
        }
        let mut history = History::new(repo, &authors, workspace.cache());
        for part in parts {
            let place = (repo.top(), part.source.clone());
            if seen.contains(&place) {
                continue;
            }
            seen.push(place);
            let version = PromptVersion::new(&part.lines);
            let wordings = history.wordings(&part.source, &version, &version.rules)?;
            let file = workspace.layout.stored(&part.source.path);
            for (rule, wordings) in rules::sentences(&part.lines).into_iter().zip(wordings) {
                let story = reasons.explain(wordings, &part.names)?;
                for Entry { head, .. } in story.iter().flat_map(|told| &told.entries) {
                    response.titles.insert(head.id.clone(), head.title.clone());
                }
                let rule = BlamedRule::new(repo, &log, name, &file, rule, &story)?;
                response.rules.push(rule);
            }
        }
    }
    response.total = response.rules.len();
    let is_explained = |rule: &&BlamedRule| !rule.entries.is_empty();
    response.explained = response.rules.iter().filter(is_explained).count();
    Ok(response)
}

fn subject(repo: &Repo, commit: Option<Id>) -> Result<Option<String>> {
    commit.map(|commit| repo.subject(commit)).transpose()
}

impl Response {
    /// The rules that were rewritten, most often first. Those that one sentence was split into
    /// count once.
    pub fn most_rewritten(&self) -> Vec<&BlamedRule> {
        let mut rules: Vec<_> = self.rules.iter().filter(|rule| rule.rewrites > 0).collect();
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.rewrites));
        rules.dedup_by_key(|rule| (&rule.source, &rule.commit, rule.since, rule.rewrites));
        rules
    }

    pub fn share(&self) -> String {
        let percent = 100 * self.explained / self.total.max(1);
        format!(
            "{} of {} ({percent}%) have a recorded reason",
            self.explained,
            count(self.total, "rule")
        )
    }
}

impl BlamedRule {
    fn new(
        repo: &Repo,
        log: &Log,
        source: &str,
        file: &str,
        rule: Rule,
        story: &[Explained],
    ) -> Result<Self> {
        let commit = story.first().and_then(|newest| newest.wording.commit);
        let first_commit = story.iter().rev().find_map(|told| told.wording.commit);
        let is_logged = story.first().is_some_and(|told| !told.entries.is_empty());
        let entries = story.iter().flat_map(|told| &told.entries);
        let heads: Vec<_> = entries.map(|entry| &entry.head).collect();
        let superseded = heads
            .iter()
            .filter_map(|head| Some((head.id.clone(), log.successor(head)?.clone())));
        let day = |commit: Option<Id>| commit.map(|commit| repo.day(commit)).transpose();
        Ok(Self {
            source: source.to_owned(),
            text: rule.text,
            file: file.to_owned(),
            line: rule.origin.line,
            entries: heads.iter().map(|head| head.id.clone()).collect(),
            superseded: superseded.collect(),
            reworded: !is_logged && !heads.is_empty(),
            commit: commit.map(|commit| commit.to_string()),
            subject: subject(repo, commit)?,
            date: day(commit)?,
            rewrites: story.len().saturating_sub(1),
            first_commit: first_commit.map(|commit| commit.to_string()),
            since: day(first_commit)?,
        })
    }

    /// Such as "rewritten 4 times in 8 days".
    pub fn churn(&self, today: NaiveDate) -> String {
        let times = match self.rewrites {
            1 => "once".to_owned(),
            times => format!("{times} times"),
        };
        let days = self.date.unwrap_or(today) - self.since.unwrap_or(today);
        format!("rewritten {times} in {}", span(days.num_days()))
    }
}

/// A number of days, as a person would round it.
pub fn span(days: i64) -> String {
    match days.unsigned_abs() as usize {
        0 => "less than a day".to_owned(),
        days @ ..60 => count(days, "day"),
        days @ ..730 => count((days + 15) / 30, "month"),
        days => count(days / 365, "year"),
    }
}
