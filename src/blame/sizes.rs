//! How large a prompt was on each day that it changed.

use std::collections::HashMap;
use std::rc::Rc;

use chrono::NaiveDate;
use hcl_base::error::Result;
use hcl_base::tree::{Limit, RepoPath, Tree};
use hcl_prompt::source::Source;
use hcl_prompt::{Prompt, Size, extract};
use serde::Serialize;

use super::elsewhere::Search;
use super::parsed::Parsed;
use super::version::RuleText;
use crate::coverage::words::Words;
use crate::git::{Id, Repo};
use crate::request::prompt::read_or_empty;

#[derive(Serialize)]
pub struct Point {
    pub date: NaiveDate,
    #[serde(flatten)]
    pub size: Size,
}

/// Oldest first, across moves to other files. The last point is the work tree's, for `today`.
pub fn of(repo: &Repo, source: &Source, now: &Prompt, today: NaiveDate) -> Result<Vec<Point>> {
    let mut points = vec![Point {
        date: today,
        size: Size::of(&now.text()),
    }];
    let mut next = None;
    if let Some(head) = repo.head()? {
        let mut committed = source.clone();
        committed.path = repo.name_in(head, &source.path)?;
        next = Some((head, committed));
    }
    while let Some((tip, source)) = next {
        next = follow(repo, tip, source, &mut points)?;
    }
    points.reverse();
    Ok(points)
}

/// Goes back for as long as the prompt has the same files, and returns where to go on.
fn follow(
    repo: &Repo,
    tip: Id,
    source: Source,
    points: &mut Vec<Point>,
) -> Result<Option<(Id, Source)>> {
    let read = |commit| -> Result<_> { Ok(read_or_empty(&repo.tree_at(Some(commit))?, &source)) };
    let mut files = read(tip)?.files().to_vec();
    files.push(source.path.clone());
    let mut oldest = None;
    for commit in main_line(repo, tip, &files)? {
        let prompt = read(commit)?;
        if prompt.lines.is_blank() {
            break;
        }
        let date = repo.day(commit)?;
        // The last commit of a day speaks for it. A rebase can leave later days further back.
        if points.last().is_some_and(|later| date < later.date) {
            let size = Size::of(&prompt.text());
            points.push(Point { date, size });
        }
        let has_other_files = prompt.files().iter().any(|file| !files.contains(file));
        if has_other_files && commit != tip {
            return Ok(Some((commit, source)));
        }
        oldest = Some((commit, prompt));
    }
    match oldest {
        Some((commit, prompt)) => origin(repo, commit, &source, &prompt),
        None => Ok(None),
    }
}

/// Where a prompt stood before the commit that brought it to its place.
fn origin(
    repo: &Repo,
    commit: Id,
    source: &Source,
    prompt: &Prompt,
) -> Result<Option<(Id, Source)>> {
    let rules = RuleText::all(&prompt.lines);
    let mut parsed = Parsed::new(repo);
    let holders = Search::new(repo).holders(&mut parsed, Some(commit), source, &rules, true)?;
    let Some(holder) = holders.into_iter().find(|holder| holder.is_predecessor) else {
        return Ok(None);
    };
    let path = holder.path;
    let mut name = None;
    if extract::holds_strings(path.as_str()) {
        let tree = repo.tree_at(Some(holder.commit))?;
        let text = tree.text(&path, Limit::TEXT)?.unwrap_or_default();
        name = closest_string(&rules, path.as_str(), &text).or(source.name.clone());
    }
    Ok(Some((holder.commit, Source { path, name })))
}

/// The name of the string in a file that has the most of some rules, if it has any.
fn closest_string(rules: &[Rc<RuleText>], path: &str, text: &str) -> Option<String> {
    let mut strings = extract::data_strings(text, path);
    let constants = extract::likely_prompts(text, path).into_iter();
    strings.extend(constants.map(|(name, lines)| (name.to_owned(), lines.text())));
    let weighed = strings.into_iter().map(|(name, string)| {
        let words = Words::of(&string);
        let held = rules.iter().filter(|rule| words.contains(&rule.words));
        (held.count(), Some(name))
    });
    weighed.filter(|(held, _)| *held > 0).max()?.1
}

/// The commits that changed the files, newest first, by the first parent of each merge.
fn main_line(repo: &Repo, tip: Id, files: &[RepoPath]) -> Result<Vec<Id>> {
    let graph = repo.graph(tip, files)?;
    let newest = graph.first().map(|(commit, _)| *commit);
    let parents: HashMap<_, _> = graph.into_iter().collect();
    let line = std::iter::successors(newest, |commit| parents.get(commit)?.first().copied());
    Ok(line.collect())
}
