//! Two runs, case by case, so that equal totals hide nothing.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::Outcome::{self, Failed, Passed, Skipped};
use super::{Case, Run, Summary};
use crate::markdown::code;
use crate::text::{self, count};

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub before: Summary,
    pub after: Summary,
    pub fixed: Vec<String>,
    pub regressed: Vec<String>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// Cases that ran before, and no longer do.
    pub skipped: Vec<String>,
    /// Cases that fail, and did not run before.
    pub newly_failing: Vec<String>,
}

impl Comparison {
    pub fn of(before: &Run, after: &Run) -> Self {
        // A prompt goes by its text, which is often the very thing that changed. Those that differ pair up in order.
        let mut reworded = after
            .prompts
            .iter()
            .filter(|prompt| !before.prompts.contains(prompt));
        let paired = before.prompts.iter().map(|prompt| {
            if after.prompts.contains(prompt) {
                prompt
            } else {
                reworded.next().unwrap_or(prompt)
            }
        });
        let paired: Vec<_> = paired.cloned().collect();
        let ambiguous = ambiguous(&[(before, &paired), (after, &after.prompts)]);
        let (old, new) = (
            names(before, &paired, &ambiguous),
            names(after, &after.prompts, &ambiguous),
        );
        let (was, is): (HashMap<_, _>, HashMap<_, _>) =
            (old.iter().cloned().collect(), new.iter().cloned().collect());
        let list = |fits: fn(Option<Outcome>, Outcome) -> bool| {
            new.iter()
                .filter(|(name, now)| fits(was.get(name).copied(), *now))
                .map(|(name, _)| name.clone())
                .collect()
        };
        let newly_failing: Vec<_> =
            list(|was, now| matches!(was, None | Some(Skipped)) && now == Failed);
        let (failing, holders): (HashSet<_>, HashSet<_>) = (
            newly_failing.iter().map(String::as_str).collect(),
            newly_failing.iter().flat_map(|name| wholes(name)).collect(),
        );
        // A file that does not load fails in place of its cases, and a subtest in place of its test.
        let gone = old.iter().filter(|(name, _)| !is.contains_key(name));
        let (replaced, removed): (Vec<_>, Vec<_>) = gone.partition(|(name, was)| {
            *was == Passed
                && (holders.contains(name.as_str())
                    || wholes(name).any(|whole| failing.contains(whole)))
        });
        let [replaced, removed] = [replaced, removed]
            .map(|cases| cases.into_iter().map(|(name, _)| name.clone()).collect());
        Self {
            before: before.summary(),
            after: after.summary(),
            fixed: list(|was, now| (was, now) == (Some(Failed), Passed)),
            regressed: [
                list(|was, now| (was, now) == (Some(Passed), Failed)),
                replaced,
            ]
            .concat(),
            added: list(|was, _| was.is_none()),
            removed,
            skipped: list(|was, now| matches!(was, Some(Passed | Failed)) && now == Skipped),
            newly_failing,
        }
    }

    /// A suite that fails to load has none of its old cases, so none of them regresses by name.
    pub fn is_worse(&self) -> bool {
        !self.regressed.is_empty()
            || (self.before.passed > 0 && self.after.passed == 0 && self.after.failed > 0)
    }

    pub fn totals(&self) -> String {
        format!(
            "{}/{} → {}/{}",
            self.before.passed, self.before.total, self.after.passed, self.after.total
        )
    }

    /// The failures that a change answered, if it fixed any.
    pub fn signal(&self) -> Option<String> {
        let names = text::some_of(self.fixed.iter().map(|name| code(name)), 5);
        (!self.fixed.is_empty())
            .then(|| format!("{names} failed in the evals (passing: {}).", self.totals()))
    }

    /// Tokens, time and cost, where both runs have more of them than rounds to nothing.
    pub fn costs(&self) -> Vec<(&'static str, String)> {
        let (before, after) = (&self.before, &self.after);
        let figures = [
            ("tokens", before.tokens, after.tokens, 0),
            ("seconds", before.seconds, after.seconds, 1),
            ("cost in $", before.cost, after.cost, 4),
        ];
        let change = |(name, before, after, digits): (_, Option<f64>, Option<f64>, usize)| {
            let (before, after) = before.zip(after).filter(|(before, after)| {
                format!("{:.digits$}", before.max(*after)) != format!("{:.digits$}", 0.0)
            })?;
            let percent = if before > 0.0 {
                format!(" ({:+.0}%)", 100.0 * (after - before) / before)
            } else {
                String::new()
            };
            Some((
                name,
                format!("{before:.digits$} → {after:.digits$}{percent}"),
            ))
        };
        figures.into_iter().filter_map(change).collect()
    }

    /// The text of an entry's Result.
    pub fn result(&self) -> String {
        let listed = |label: &str, names: &[String], most| {
            (!names.is_empty()).then(|| {
                format!(
                    "{label} ({}): {}.",
                    names.len(),
                    text::some_of(names.iter().map(|name| code(name)), most)
                )
            })
        };
        let compared = self.after.total - self.added.len();
        let no_regression = match compared {
            0 => "The runs share no case, so a regression would not show.".to_owned(),
            _ if self.before.passed + self.after.passed == 0 => {
                "No case passes in either run, so a regression would not show.".to_owned()
            }
            all if all == self.before.total && self.skipped.is_empty() => {
                "Nothing regressed.".to_owned()
            }
            _ => format!(
                "Nothing regressed among the {} that both ran.",
                count(compared - self.skipped.len(), "case")
            ),
        };
        let costs: Vec<_> = self
            .costs()
            .into_iter()
            .map(|(name, change)| format!("{name} {change}"))
            .collect();
        let sentences = [
            Some(format!("Passing cases: {}.", self.totals())),
            listed("Fixed", &self.fixed, 5),
            listed("Regressed", &self.regressed, 50).or(Some(no_regression)),
            listed("Failing, and not run before", &self.newly_failing, 5),
            listed("No longer run", &self.skipped, 5),
            listed("Removed", &self.removed, 5),
            (!self.added.is_empty())
                .then(|| format!("Added: {}.", count(self.added.len(), "case"))),
            (!costs.is_empty()).then(|| format!("Totals: {}.", costs.join(", "))),
        ];
        sentences
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// The names of what a case is a part of: its module, its class, and itself without its parameters.
fn wholes(name: &str) -> impl Iterator<Item = &str> {
    let class = name.find("::").unwrap_or(0);
    let ends = name[..class]
        .match_indices('.')
        .map(|(at, _)| at)
        .chain([class])
        .chain(name.match_indices(" (").map(|(at, _)| at));
    ends.filter(|end| *end > 0).map(|end| &name[..end])
}

fn plain_name(case: &Case, prompts: &[String]) -> String {
    let prompt = case
        .prompt
        .map(|index| format!(" × {}", text::shorten(&prompts[index], 48)));
    text::one_line(&case.name) + &prompt.unwrap_or_default()
}

/// The names that stand for more than one case in any of these runs.
pub(super) fn ambiguous(runs: &[(&Run, &[String])]) -> HashSet<String> {
    let repeated = runs.iter().flat_map(|(run, prompts)| {
        let mut seen = HashSet::new();
        run.cases
            .iter()
            .map(|case| plain_name(case, prompts))
            .filter(move |name| !seen.insert(name.clone()))
    });
    repeated.collect()
}

/// Each case under a name that no other has: with its scope where that is needed, and then with a number.
pub(super) fn names(
    run: &Run,
    prompts: &[String],
    ambiguous: &HashSet<String>,
) -> Vec<(String, Outcome)> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let named = run.cases.iter().map(|case| {
        let mut name = plain_name(case, prompts);
        if ambiguous.contains(&name) && !case.scope.is_empty() {
            name = format!("{name} [{}]", text::one_line(&case.scope));
        }
        let times = *seen
            .entry(name.clone())
            .and_modify(|times| *times += 1)
            .or_insert(1);
        (
            if times > 1 {
                format!("{name} #{times}")
            } else {
                name
            },
            case.outcome,
        )
    });
    named.collect()
}
