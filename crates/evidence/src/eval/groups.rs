//! A comparison's cases, under headings. "Fixed" and "regressed" are said only of what a test
//! confirms.

use hcl_base::markdown::code;
use hcl_base::text::{self, count};

use super::case::Case;
use super::compare::Comparison;
use super::judgement::Moved;

/// Cases under one heading.
pub struct Group {
    pub heading: String,
    pub tone: Tone,
    /// Each name, with its counts where the heading does not give them.
    pub cases: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Bad,
    Good,
    Doubtful,
    Neutral,
}

impl Comparison {
    /// The cases that are worth naming, the worst first.
    pub fn groups(&self) -> Vec<Group> {
        let lists = &self.lists;
        let confirmed = |case: &Moved| case.confirmed;
        let flipped = |case: &Moved| !case.confirmed && case.is_flip;
        let other = |case: &Moved| !case.confirmed && !case.is_flip;
        let groups = [
            self.group_moved("regressed", true, confirmed),
            self.group_moved("fixed", false, confirmed),
            self.group_moved("passed before, fails now", true, flipped),
            self.group_moved("failed before, passes now", false, flipped),
            self.group_moved("passes less often", true, other),
            self.group_moved("passes more often", false, other),
            self.group_scored_worse(),
            Group::of(
                "no result, after an error or an aborted run",
                Tone::Doubtful,
                &lists.incomplete,
            ),
            self.group_partly_missing(),
            Group::of(
                "failing, and not run before",
                Tone::Doubtful,
                &lists.newly_failing,
            ),
            Group::of(
                "passing, and skipped or expected to fail before",
                Tone::Good,
                &lists.newly_passing,
            ),
            Group::of("no longer run", Tone::Doubtful, &lists.skipped),
            Group::of("removed", Tone::Doubtful, &lists.removed),
            Group::of("flaky", Tone::Neutral, &lists.flaky),
            Group::of("added", Tone::Neutral, &lists.added),
        ];
        groups
            .into_iter()
            .filter(|group| !group.cases.is_empty())
            .collect()
    }

    fn group_moved(&self, heading: &str, fell: bool, fits: fn(&Moved) -> bool) -> Group {
        let cases = self
            .judgement
            .moved
            .iter()
            .filter(|case| case.fell == fell && fits(case));
        let is_single = cases.clone().all(|case| case.attempts == [1, 1]);
        let counts = |case: &Moved| {
            if is_single {
                String::new()
            } else {
                format!(" ({})", case.counts())
            }
        };
        Group {
            heading: if is_single {
                format!("{heading}, one run each")
            } else {
                heading.to_owned()
            },
            tone: if fell { Tone::Bad } else { Tone::Good },
            cases: cases
                .map(|case| (case.name.clone(), counts(case)))
                .collect(),
        }
    }

    fn group_scored_worse(&self) -> Group {
        let named: std::collections::HashSet<_> = self
            .judgement
            .moved
            .iter()
            .filter(|case| case.fell)
            .map(|case| &case.name)
            .collect();
        let others = self.lists.rerun.iter().filter(|name| !named.contains(name));
        Group::of(
            "has a worse score",
            Tone::Doubtful,
            &others.cloned().collect::<Vec<_>>(),
        )
    }

    fn group_partly_missing(&self) -> Group {
        let cases = self.cases.iter();
        let cases = cases.filter(|case| case.has_gap() && case.ran_on_both_sides());
        let counted = |case: &Case| {
            let [before, after] = case.sides.each_ref().map(|side| side.missing.len());
            (case.name.clone(), format!(" ({before} → {after})"))
        };
        Group {
            heading: "some attempts are missing".to_owned(),
            tone: Tone::Doubtful,
            cases: cases.map(counted).collect(),
        }
    }
}

impl Group {
    pub fn of(heading: &str, tone: Tone, names: &[String]) -> Self {
        Self {
            heading: heading.to_owned(),
            tone,
            cases: names
                .iter()
                .map(|name| (name.clone(), String::new()))
                .collect(),
        }
    }

    pub(super) fn sentence(&self) -> String {
        let most = match self.tone {
            Tone::Neutral => {
                return format!("{}: {}", self.heading, count(self.cases.len(), "case"));
            }
            Tone::Bad => 50,
            Tone::Good | Tone::Doubtful => 5,
        };
        let names = self.cases.iter().map(|(name, counts)| code(name) + counts);
        format!(
            "{} ({}): {}",
            self.heading,
            self.cases.len(),
            text::some_of(names, most)
        )
    }
}

impl Moved {
    fn counts(&self) -> String {
        let Self {
            passes, attempts, ..
        } = self;
        format!(
            "{}/{} → {}/{}",
            passes[0], attempts[0], passes[1], attempts[1]
        )
    }
}
