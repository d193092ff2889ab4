//! Which scores mean pass or fail, and which way is better.

use std::collections::{BTreeSet, HashMap};

use hcl_base::error::{Error, Result};
use hcl_base::text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::run::{Attempt, Outcome, Run};

/// Names that leave no doubt that more is better.
const GOOD: &[&str] = &[
    "accuracy",
    "correct",
    "correctness",
    "exact",
    "exact_match",
    "f1",
    "includes",
    "match",
    "pass",
    "passed",
    "resolved",
    "reward",
    "solved",
    "success",
];

#[derive(Debug, Clone, Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Directions {
    /// A scorer whose low scores are the good ones; can be repeated
    #[arg(long, value_name = "NAME")]
    pub lower_is_better: Vec<String>,
    /// A scorer whose high scores are the good ones; can be repeated
    #[arg(long, value_name = "NAME")]
    pub higher_is_better: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Better {
    Higher,
    Lower,
}

#[derive(Debug)]
pub struct Scorer {
    pub name: String,
    /// `None` where nothing says.
    pub better: Option<Better>,
    /// Each score is 0 or 1.
    is_binary: bool,
    is_word: bool,
    /// Each score only says again that its attempt passed or failed.
    is_echo: bool,
    /// Whether it has scored anything before, and after.
    sides: [bool; 2],
    /// From its lowest score to its highest, and at least from 0 to 1.
    range: [f64; 2],
}

/// The scorers of all the runs in play, in the order of their first scores.
pub struct Scorers {
    all: Vec<Scorer>,
    positions: HashMap<String, usize>,
    /// Whether there is any score before, and after.
    sides: [bool; 2],
}

impl Scorers {
    /// `flags` go before the `usual` directions.
    pub fn of(sides: [&[Run]; 2], flags: &Directions, usual: &Directions) -> Result<Self> {
        let mut scorers = Self {
            all: Vec::new(),
            positions: HashMap::new(),
            sides: [false; 2],
        };
        for (side, runs) in sides.into_iter().enumerate() {
            for attempt in runs.iter().flat_map(|run| &run.attempts) {
                scorers.note(attempt, side);
            }
        }
        scorers.all.iter_mut().for_each(Scorer::direct_by_name);
        if let [only] = &mut scorers.all[..]
            && (only.is_binary || only.is_word)
            && !may_count_faults(&only.name)
        {
            only.better = Some(Better::Higher);
        }
        for (name, better) in usual.each() {
            if let Ok(position) = scorers.find(name) {
                scorers.all[position].better = Some(better);
            }
        }
        scorers.direct(flags)?;
        Ok(scorers)
    }

    fn note(&mut self, attempt: &Attempt, side: usize) {
        for score in &attempt.scores {
            let position = self.position(&score.scorer).unwrap_or_else(|| {
                self.positions.insert(score.scorer.clone(), self.all.len());
                self.all.push(Scorer {
                    name: score.scorer.clone(),
                    better: score.is_grade.then_some(Better::Higher),
                    is_binary: true,
                    is_word: false,
                    is_echo: true,
                    sides: [false; 2],
                    range: [0.0, 1.0],
                });
                self.all.len() - 1
            });
            self.sides[side] = true;
            let scorer = &mut self.all[position];
            scorer.sides[side] = true;
            let [lowest, highest] = scorer.range;
            scorer.range = [lowest.min(score.value), highest.max(score.value)];
            scorer.is_binary &= score.value == 0.0 || score.value == 1.0;
            scorer.is_word |= score.is_word;
            scorer.is_echo &= match attempt.outcome {
                Outcome::Passed => score.value == 1.0,
                Outcome::Failed => score.value == 0.0,
                Outcome::Scored => false,
                _ => true,
            };
        }
    }

    fn direct(&mut self, directions: &Directions) -> Result<()> {
        let mut given = HashMap::new();
        for (name, better) in directions.each() {
            let position = self.find(name)?;
            if given
                .insert(position, better)
                .is_some_and(|other| other != better)
            {
                let error = Error::new(format!("`{name}` cannot be better both ways"));
                return Err(error.hint("give one of the two flags"));
            }
            self.all[position].better = Some(better);
        }
        Ok(())
    }

    fn find(&self, name: &str) -> Result<usize> {
        let mut names = self.all.iter().map(|scorer| &scorer.name);
        let loosely = || names.position(|known| known.eq_ignore_ascii_case(name));
        self.position(name).or_else(loosely).ok_or_else(|| {
            let hint = match &self.all[..] {
                [] => "these results hold only passes and failures; leave the flag out".to_owned(),
                all => format!(
                    "they have {}",
                    text::some_of(all.iter().map(|scorer| &scorer.name), 20)
                ),
            };
            Error::new(format!("the results have no scorer `{name}`")).hint(hint)
        })
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    /// Those of some scorers that both sides have, each once.
    pub(super) fn shared(&self, positions: impl Iterator<Item = usize>) -> BTreeSet<usize> {
        positions
            .filter(|position| self.is_shared(&self[*position]))
            .collect()
    }

    /// A side without any score lacks none.
    fn is_shared(&self, scorer: &Scorer) -> bool {
        scorer.sides == self.sides
    }

    /// The scorers that only one side has. They decide nothing.
    pub(super) fn unshared(&self) -> Vec<String> {
        let unshared = self.all.iter().filter(|scorer| !self.is_shared(scorer));
        unshared.map(|scorer| scorer.name.clone()).collect()
    }

    /// The scorers that say more than the passes and failures do, with their positions.
    pub(crate) fn reported(&self) -> impl Iterator<Item = (usize, &Scorer)> {
        let is_alone = self.all.len() == 1;
        let scorers = self.all.iter().enumerate();
        scorers.filter(move |(_, scorer)| {
            !(scorer.is_echo || is_alone && scorer.is_binary && scorer.decides())
        })
    }

    /// An attempt that has only scores passes if it has the best one from every scorer that says
    /// pass or fail.
    pub fn outcome(&self, attempt: &Attempt) -> Outcome {
        if attempt.outcome != Outcome::Scored {
            return attempt.outcome;
        }
        let scores = attempt.scores.iter();
        let passes = scores.filter_map(|score| {
            let scorer = &self[self.position(&score.scorer)?];
            scorer
                .passes(score.value)
                .filter(|_| self.is_shared(scorer))
        });
        match passes.reduce(|a, b| a && b) {
            Some(true) => Outcome::Passed,
            Some(false) => Outcome::Failed,
            None if attempt.scores.is_empty() => Outcome::Skipped,
            None => Outcome::Scored,
        }
    }
}

/// A 1 may then mean that the fault was found, or that its check was passed.
fn may_count_faults(name: &str) -> bool {
    let faults = text::regex!(
        r"(?i-u)hallucinat|toxic|bias|harm(?:ful|s?\b)|unsafe|violat|leak|jailbr|refus|error|fail"
    );
    faults.is_match(name)
}

impl std::ops::Index<usize> for Scorers {
    type Output = Scorer;

    fn index(&self, position: usize) -> &Scorer {
        &self.all[position]
    }
}

impl Directions {
    fn each(&self) -> impl Iterator<Item = (&String, Better)> {
        let lower = self
            .lower_is_better
            .iter()
            .map(|name| (name, Better::Lower));
        let higher = self
            .higher_is_better
            .iter()
            .map(|name| (name, Better::Higher));
        lower.chain(higher)
    }
}

impl Better {
    pub(crate) fn way(self) -> std::cmp::Ordering {
        match self {
            Self::Higher => std::cmp::Ordering::Greater,
            Self::Lower => std::cmp::Ordering::Less,
        }
    }
}

impl Scorer {
    fn direct_by_name(&mut self) {
        if GOOD.contains(&self.name.to_lowercase().as_str()) {
            self.better = Some(Better::Higher);
        }
    }

    pub(super) fn has_scored(&self, attempt: &Attempt) -> bool {
        attempt.scores.iter().any(|score| score.scorer == self.name)
    }

    /// Whether its scores mean pass or fail.
    pub(super) fn decides(&self) -> bool {
        self.better.is_some() && (self.is_binary || self.is_word)
    }

    pub(super) fn worst(&self) -> Option<f64> {
        let [lowest, highest] = self.range;
        self.better.map(|better| match better {
            Better::Higher => lowest,
            Better::Lower => highest,
        })
    }

    fn passes(&self, value: f64) -> Option<bool> {
        let best = match self.better? {
            Better::Higher => 1.0,
            Better::Lower => 0.0,
        };
        self.decides().then_some(value == best)
    }
}
