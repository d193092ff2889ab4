//! Groups the attempts of two sides by case. A side is any number of runs.

use std::hash::Hash;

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

/// What tells cases of one name apart. Many cases share one, so each is kept once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Setting<'a> {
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

pub(crate) fn pair<'a>(sides: [&'a [Run]; 2], scorers: &Scorers) -> Paired {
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
    let setting_of = |attempt: &'a Attempt, side| {
        let name = attempt.name.as_str();
        let is_namesake = !by_input && namesakes.contains(name);
        Setting {
            scope: if ambiguous.contains(name) {
                &attempt.scope
            } else {
                ""
            },
            input: if is_namesake { &attempt.input } else { "" },
            variants: axes.each_ref().map(|axis| axis.value(attempt, side)),
        }
    };
    let name_of = |attempt: &'a Attempt| {
        if by_input {
            &attempt.input
        } else {
            &attempt.name
        }
    };

    let mut settings = FxHashMap::default();
    let mut positions = FxHashMap::default();
    let mut placed = Vec::new();
    for side in [1, 0] {
        for attempt in attempts(sides[side]) {
            let setting = number(&mut settings, setting_of(attempt, side));
            placed.push((
                number(&mut positions, (name_of(attempt), setting)),
                side,
                attempt,
            ));
        }
    }
    let mut cases = Vec::with_capacity(positions.len());
    drop(positions);
    placed.sort_by_key(|(position, ..)| *position);
    for own in placed.chunk_by(|a, b| a.0 == b.0) {
        let (_, side, first) = own[0];
        let name = setting_of(first, side).words(name_of(first), &axes, by_input);
        let own = own.iter().map(|(_, side, attempt)| (*side, *attempt));
        cases.push(Case::of(name, own, scorers));
    }
    number_equal_names(&mut cases);
    Paired { cases, by_input }
}

/// A key's position among those that were met before it.
fn number<Key: Eq + Hash>(known: &mut FxHashMap<Key, usize>, key: Key) -> usize {
    let next = known.len();
    *known.entry(key).or_insert(next)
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

impl Setting<'_> {
    fn words(&self, name: &str, axes: &[Axis; 3], by_input: bool) -> String {
        let mut words = if by_input {
            text::shorten(name, 80)
        } else {
            text::one_line(name)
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

/// Shortening can make names equal.
fn number_equal_names(cases: &mut [Case]) {
    let mut times: FxHashMap<&str, usize> = FxHashMap::default();
    let mut repeats = Vec::new();
    for (position, case) in cases.iter().enumerate() {
        let times = times.entry(&case.name).or_default();
        *times += 1;
        repeats.extend((*times > 1).then_some((position, *times)));
    }
    for (position, times) in repeats {
        cases[position].name += &format!(" #{times}");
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
