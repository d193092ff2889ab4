//! Traces and eval results as parts of an entry.

use std::collections::HashSet;

use hcl_base::error::{Error, Result};
use hcl_base::secret::{self, Strength};
use hcl_base::{markdown, text};
use hcl_evidence::effect::Effect;
use hcl_evidence::eval::Comparison;
use hcl_evidence::trace::{Scrubber, Trace, Turns, census, facts};

use super::{Draft, Origin};
use crate::entry::{Case, Failure, Kind, Section, is_placeholder};

/// How many cases an entry takes from eval results by itself.
const MOST_CASES: usize = 200;

/// A trace that an entry cites, with what it shows where `hcl` can read it.
pub struct Citation {
    pub name: String,
    pub turns: Option<Turns>,
    /// Whether the author named the turns.
    is_given: bool,
    finding: String,
    behavior: String,
    failure: Option<Failure>,
    model: Option<String>,
}

impl Citation {
    pub fn unread(name: String, turns: Option<Turns>) -> Self {
        Self {
            name,
            turns,
            is_given: turns.is_some(),
            finding: String::new(),
            behavior: String::new(),
            failure: None,
            model: None,
        }
    }

    /// Without `turns`, it cites those that stand out.
    pub fn of(name: String, trace: &Trace, turns: Option<Turns>) -> Self {
        let mut citation = Self::unread(name, turns);
        citation.turns = turns.or(trace.notable());
        if let Some(turns) = citation.turns {
            citation.finding = facts::finding(trace, turns);
            citation.behavior = facts::behavior(trace, turns);
            let failures = census::failures(trace, turns).into_iter().rev();
            let chief = failures.max_by_key(|found| (found.loops, found.times));
            citation.failure = chief.map(|found| Failure {
                tool: found.kind.0,
                error: found.error,
            });
        }
        citation.model = trace.model.as_deref().map(text::one_line);
        citation
    }
}

/// Cites a trace, and drafts the signal and the behavior from it where they are empty.
pub fn trace(mut draft: Draft, citation: Citation) -> Draft {
    let Citation {
        name,
        turns,
        is_given,
        finding,
        behavior,
        failure,
        model,
    } = citation;
    // Turns that hcl chose are cited only if the entry says something of them.
    let gives_signal = draft.body.get(Section::Signal).is_none_or(is_placeholder);
    let gives_failure = draft.fields.failure.is_none() && failure.is_some();
    let is_cited = is_given || gives_signal || gives_failure;
    let fields = &mut draft.fields;
    fields.failure = fields.failure.take().or(failure);
    if is_cited && let Some(turns) = turns {
        fields.cited_turns.entry(name.clone()).or_insert(turns);
    }
    let place = turns.map(|turns| format!(", {turns}")).unwrap_or_default();
    let signal = format!("{name}{place}{finding}.");
    for (section, text) in [(Section::Signal, signal), (Section::Behavior, behavior)] {
        draft.fill(
            Origin::Trace,
            section,
            &secret::mask(&text, Strength::Eager),
        );
    }
    if let Some(model) = model.filter(|_| draft.fields.model.is_none()) {
        draft.fill_model(Origin::Trace, model);
    }
    if !draft.fields.trace_refs.contains(&name) {
        draft.fields.trace_refs.push(name);
    }
    draft
}

/// Writes Result from two runs, below whatever the author says there. The cases that moved its way
/// are also its signal and its `cases`, unless the author has named those.
pub fn comparison(
    mut draft: Draft,
    comparison: &Comparison,
    mut scrubber: Scrubber,
) -> Result<Draft> {
    draft.forget(Origin::Measurement);
    let is_of_failures = draft.fields.kind == Some(Kind::Observation);
    if let Some(mut signal) = comparison.signal(is_of_failures) {
        scrubber.text(&mut signal);
        draft.fill(Origin::Measurement, Section::Signal, &signal);
    }
    let fields = &mut draft.fields;
    if !fields.has_own("cases") {
        let is_claimed = fields.cases.is_empty();
        fields.cases = cases(&fields.cases, comparison, is_of_failures)?;
        for case in &mut fields.cases {
            scrubber.key(&mut case.name);
        }
        if is_claimed {
            draft.claim_cases();
        }
    }
    if let [model] = &comparison.models[1][..] {
        draft.fill_model(Origin::Measurement, text::one_line(model));
    }
    let mut result = comparison.result();
    scrubber.text(&mut result);
    draft.add_result(&result);
    pin_cases(&mut draft);
    Ok(draft)
}

/// Takes the eval cases that the change is for as its regression test.
fn pin_cases(draft: &mut Draft) {
    let cases = &draft.fields.cases;
    if cases.is_empty() || !draft.missing().contains(&Section::Test) {
        return;
    }
    let names = cases.iter().map(|case| markdown::code(&case.name));
    let test = format!("In the evals: {}.", text::some_of(names, 5));
    draft.fill(Origin::Measurement, Section::Test, &test);
}

/// Writes Result from the conversations around a fix. `summary` is the comparison in words.
pub fn effect(
    mut draft: Draft,
    failure: &Failure,
    effect: &Effect,
    summary: &str,
    caveats: &[String],
) -> Draft {
    draft.forget(Origin::Measurement);
    let all = text::count(
        effect.before.conversations + effect.after.conversations,
        "conversation",
    );
    let landed = effect.fixed_at.format("%Y-%m-%d %H:%M UTC");
    let signal = format!("{all} from before and after the fix landed, on {landed}.");
    draft.fill(Origin::Measurement, Section::Signal, &signal);
    let failure = markdown::code(&failure.to_string());
    let caveats = caveats.join("; ");
    let result = format!("Conversations with {failure}: {summary}. Note that {caveats}.");
    draft.add_result(&result);
    draft
}

/// The cases that an entry has, else those that it can claim, each with its figures after the
/// change.
fn cases(known: &[Case], comparison: &Comparison, is_of_failures: bool) -> Result<Vec<Case>> {
    let mut names = HashSet::new();
    for case in known {
        let all = comparison.cases.iter().map(|found| &found.name);
        let is_exact = all.clone().any(|name| *name == case.name);
        let fits =
            |name: &&String| **name == case.name || !is_exact && Case::is_called(name, &case.name);
        let found: Vec<_> = all.clone().filter(fits).collect();
        // One with figures comes from earlier results, which these replace.
        if found.is_empty() && case.attempts.is_none() {
            let error = Error::new(format!("the eval results have no case `{}`", case.name));
            return Err(error.hint(format!(
                "give `--case` one of theirs: {}",
                text::some_of(all, 8)
            )));
        }
        names.extend(found);
    }
    if names.is_empty() {
        let claimed = comparison.claimed(is_of_failures).into_iter();
        names.extend(claimed.take(MOST_CASES).map(|case| &case.name));
    }
    let found = comparison
        .cases
        .iter()
        .filter(|found| names.contains(&found.name));
    let cases = found.map(|found| {
        let after = &found.sides[1];
        let attempts = Some(after.attempts()).filter(|attempts| *attempts > 0);
        Case {
            name: found.name.clone(),
            passes: attempts.map(|_| after.passed),
            attempts,
        }
    });
    Ok(cases.collect())
}
