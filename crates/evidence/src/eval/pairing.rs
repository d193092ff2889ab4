//! Groups the attempts of two sides by case. A side is any number of runs.

use hcl_base::text::{self, regex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::case::Case;
use super::run::{Attempt, Run};
use super::scorers::Scorers;

pub struct Paired {
    /// In the order of the later side, then those that it lacks.
    pub cases: Vec<Case>,
    /// The ids are positions, and one stands for different inputs.
    pub by_input: bool,
}

/// The task, the model or the prompt. A change often swaps one, so those that only one side has
/// pair up in order.
struct Axis<'a> {
    of: fn(&Attempt) -> &str,
    /// What a value of the earlier side has become.
    swapped: FxHashMap<&'a str, &'a str>,
    is_shown: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct Key<'a> {
    name: &'a str,
    scope: &'a str,
    input: &'a str,
    variants: [&'a str; 3],
}

pub fn attempts(runs: &[Run]) -> impl Iterator<Item = &Attempt> + Clone {
    runs.iter().flat_map(|run| &run.attempts)
}

/// The different values of one field, in order.
fn distinct(runs: &[Run], of: fn(&Attempt) -> &str) -> Vec<&str> {
    let mut seen = FxHashSet::default();
    attempts(runs)
        .map(of)
        .filter(|value| seen.insert(*value))
        .collect()
}

/// The models that the runs name.
pub fn models(runs: &[Run]) -> Vec<String> {
    let mut models = distinct(runs, |attempt| &attempt.model);
    models.retain(|model| !model.is_empty());
    models.into_iter().map(str::to_owned).collect()
}

pub(crate) fn pair(sides: [&[Run]; 2], scorers: &Scorers) -> Paired {
    let always = sides
        .iter()
        .copied()
        .flatten()
        .any(|run| run.names_variants);
    let mut axes = [
        Axis::new(sides, |attempt| &attempt.task, false),
        Axis::new(sides, |attempt| &attempt.model, always),
        Axis::new(sides, |attempt| &attempt.prompt, always),
    ];
    if axes[0].is_shown {
        // Of several tasks, a new one is no rewording of another.
        axes[0].swapped.clear();
    }
    let by_input = positions_have_shifted(sides, &axes[0]);
    let ambiguous = ambiguous(sides);
    let namesakes = namesakes(sides);
    let mut names = UniqueNames::default();
    let mut positions = FxHashMap::default();
    let mut grouped: Vec<(String, [Vec<&Attempt>; 2])> = Vec::new();
    for side in [1, 0] {
        for attempt in attempts(sides[side]) {
            let key = Key {
                name: if by_input {
                    &attempt.input
                } else {
                    &attempt.name
                },
                scope: if ambiguous.contains(attempt.name.as_str()) {
                    &attempt.scope
                } else {
                    ""
                },
                input: if !by_input && namesakes.contains(attempt.name.as_str()) {
                    &attempt.input
                } else {
                    ""
                },
                variants: axes.each_ref().map(|axis| axis.value(attempt, side)),
            };
            let position = *positions.entry(key).or_insert_with_key(|key| {
                let name = names.unique(key.words(&axes, by_input));
                grouped.push((name, Default::default()));
                grouped.len() - 1
            });
            let (_, attempts) = &mut grouped[position];
            attempts[side].push(attempt);
        }
    }
    // With many small cases, these take more memory than the attempts do.
    drop((positions, names));
    let cases = grouped.into_iter();
    let cases = cases.map(|(name, attempts)| Case::of(name, &attempts, scorers));
    Paired {
        cases: cases.collect(),
        by_input,
    }
}

impl<'a> Axis<'a> {
    fn new(sides: [&'a [Run]; 2], of: fn(&Attempt) -> &str, always: bool) -> Self {
        let [before, after] = sides.map(|runs| distinct(runs, of));
        let only_in = |own: &[&'a str], other: &[&'a str]| {
            let other: FxHashSet<_> = other.iter().collect();
            let own = own.iter().filter(|value| !other.contains(value));
            own.copied().collect::<Vec<_>>()
        };
        Self {
            of,
            is_shown: always || before.len() > 1 || after.len() > 1,
            swapped: only_in(&before, &after)
                .into_iter()
                .zip(only_in(&after, &before))
                .collect(),
        }
    }

    fn value(&self, attempt: &'a Attempt, side: usize) -> &'a str {
        let own = (self.of)(attempt);
        match self.swapped.get(own) {
            Some(successor) if side == 0 => successor,
            _ => own,
        }
    }
}

impl Key<'_> {
    fn words(&self, axes: &[Axis; 3], by_input: bool) -> String {
        let mut words = if by_input {
            text::shorten(self.name, 80)
        } else {
            text::one_line(self.name)
        };
        let [task, model, prompt] = [0, 1, 2].map(|axis| {
            Some(self.variants[axis]).filter(|value| axes[axis].is_shown && !value.is_empty())
        });
        if let Some(task) = task {
            words = format!("{task}::{words}");
        }
        if let Some(model) = model {
            words += &format!(" × {}", text::one_line(model));
        }
        if let Some(prompt) = prompt {
            words += &format!(" × {}", text::shorten(prompt, 48));
        }
        if !self.scope.is_empty() {
            words += &format!(" [{}]", text::one_line(self.scope));
        }
        if !self.input.is_empty() {
            words += &format!(" [{}]", text::shorten(self.input, 60));
        }
        words
    }
}

/// Numbers the names that shortening has made equal.
#[derive(Default)]
struct UniqueNames(FxHashMap<String, usize>);

impl UniqueNames {
    fn unique(&mut self, name: String) -> String {
        let times = self.0.entry(name.clone()).or_default();
        *times += 1;
        if *times > 1 {
            format!("{name} #{times}")
        } else {
            name
        }
    }
}

/// The names that one run has in several scopes.
fn ambiguous(sides: [&[Run]; 2]) -> FxHashSet<&str> {
    let mut ambiguous = FxHashSet::default();
    for run in sides.into_iter().flatten() {
        let mut scopes = FxHashMap::default();
        for attempt in &run.attempts {
            if *scopes.entry(&attempt.name).or_insert(&attempt.scope) != &attempt.scope {
                ambiguous.insert(attempt.name.as_str());
            }
        }
    }
    ambiguous
}

/// The names that one run gives to different inputs, and so to different cases.
fn namesakes(sides: [&[Run]; 2]) -> FxHashSet<&str> {
    let mut namesakes = FxHashSet::default();
    for run in sides.into_iter().flatten() {
        let mut inputs = FxHashMap::default();
        for attempt in run
            .attempts
            .iter()
            .filter(|attempt| !attempt.input.is_empty())
        {
            let case = [
                &attempt.name,
                &attempt.scope,
                &attempt.model,
                &attempt.prompt,
            ];
            if *inputs.entry(case).or_insert(&attempt.input) != &attempt.input {
                namesakes.insert(attempt.name.as_str());
            }
        }
    }
    namesakes
}

/// Whether every id is only a position, and one of them stands for different inputs.
fn positions_have_shifted<'a>(sides: [&'a [Run]; 2], tasks: &Axis<'a>) -> bool {
    let position = regex!(r"(?i-u)^(?:(?:test[ _-]?)?(?:case|test|row|sample)[ _#-]*)?[0-9]+$");
    let mut inputs = FxHashMap::default();
    let mut has_shifted = false;
    for (side, runs) in sides.into_iter().enumerate() {
        for attempt in attempts(runs) {
            if attempt.input.is_empty() || !position.is_match(&attempt.name) {
                return false;
            }
            let id = (tasks.value(attempt, side), &attempt.name);
            has_shifted |= *inputs.entry(id).or_insert(&attempt.input) != &attempt.input;
        }
    }
    has_shifted
}
