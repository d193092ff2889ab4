//! Traces and eval results as parts of an entry.

use std::collections::HashSet;

use hcl_base::error::{Error, Result};
use hcl_base::secret::{self, Strength};
use hcl_base::{markdown, text};
use hcl_evidence::effect::Effect;
use hcl_evidence::eval::Comparison;
use hcl_evidence::trace::{Scrubber, Trace, Turns, census, facts};

use super::Draft;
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
    fields.model = fields.model.take().or(model);
    if is_cited && let Some(turns) = turns {
        fields.cited_turns.entry(name.clone()).or_insert(turns);
    }
    let place = turns.map(|turns| format!(", {turns}")).unwrap_or_default();
    fill(
        &mut draft,
        Section::Signal,
        &format!("{name}{place}{finding}."),
    );
    fill(&mut draft, Section::Behavior, &behavior);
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
    let is_of_failures = draft.fields.kind == Some(Kind::Observation);
    if let Some(mut signal) = comparison.signal(is_of_failures) {
        scrubber.text(&mut signal);
        fill(&mut draft, Section::Signal, &signal);
    }
    let fields = &mut draft.fields;
    if !fields.has_own("cases") {
        fields.cases = cases(&fields.cases, comparison, is_of_failures)?;
        for case in &mut fields.cases {
            scrubber.key(&mut case.name);
        }
    }
    if let [model] = &comparison.models[1][..] {
        fields.model = Some(text::one_line(model));
    }
    let mut result = comparison.result();
    scrubber.text(&mut result);
    Ok(with_result(draft, result))
}

/// Writes Result from the conversations around a fix. `summary` is the comparison in words.
pub fn effect(
    mut draft: Draft,
    failure: &Failure,
    effect: &Effect,
    summary: &str,
    caveats: &[String],
) -> Draft {
    let all = text::count(
        effect.before.conversations + effect.after.conversations,
        "conversation",
    );
    let landed = effect.fixed_at.format("%Y-%m-%d %H:%M UTC");
    let signal = format!("{all} from before and after the fix landed, on {landed}.");
    fill(&mut draft, Section::Signal, &signal);
    let failure = markdown::code(&failure.to_string());
    let caveats = caveats.join("; ");
    let result = format!("Conversations with {failure}: {summary}. Note that {caveats}.");
    with_result(draft, result)
}

/// Puts a measurement below whatever the author says in Result, in place of an earlier one.
fn with_result(mut draft: Draft, result: String) -> Draft {
    let earlier = draft.compared.replace(result.clone());
    let written = draft
        .body
        .get(Section::Result)
        .filter(|text| !is_placeholder(text));
    let paragraphs = written.into_iter().flat_map(|text| text.split("\n\n"));
    let mut paragraphs: Vec<_> = paragraphs.collect();
    paragraphs.retain(|paragraph| *paragraph != result && Some(*paragraph) != earlier.as_deref());
    paragraphs.push(&result);
    let text = paragraphs.join("\n\n");
    draft.body.set(Section::Result, &text);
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

fn fill(draft: &mut Draft, section: Section, text: &str) {
    if draft.body.get(section).is_none_or(is_placeholder) {
        draft
            .body
            .set(section, &secret::mask(text, Strength::Eager));
    }
}
