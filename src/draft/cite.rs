//! Traces and eval results as parts of an entry.

use super::Draft;
use crate::entry::{Section, is_placeholder};
use crate::eval::Comparison;
use crate::secret;
use crate::trace::{Trace, Turns};

/// A trace that an entry cites, with what it shows where `hcl` can read it.
pub struct Citation {
    pub name: String,
    pub turns: Option<Turns>,
    finding: String,
    behavior: String,
}

impl Citation {
    pub fn unread(name: String, turns: Option<Turns>) -> Self {
        Self {
            name,
            turns,
            finding: String::new(),
            behavior: String::new(),
        }
    }

    /// Without `turns`, it cites those that stand out.
    pub fn of(name: String, trace: &Trace, turns: Option<Turns>) -> Self {
        let mut citation = Self::unread(name, turns.or(trace.notable()));
        if let Some(turns) = citation.turns {
            citation.finding = trace.finding(turns);
            citation.behavior = trace.behavior(turns);
        }
        citation
    }
}

/// Cites a trace, and drafts the signal and the behavior from it where they are empty.
pub fn trace(mut draft: Draft, citation: Citation) -> Draft {
    let Citation {
        name,
        turns,
        finding,
        behavior,
    } = citation;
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

/// Writes Result from two runs, below whatever the author says there. Cases that were fixed are also a signal.
pub fn comparison(mut draft: Draft, comparison: &Comparison) -> Draft {
    if let Some(signal) = comparison.signal() {
        fill(&mut draft, Section::Signal, &signal);
    }
    let result = secret::mask(&comparison.result()).0.into_owned();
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

fn fill(draft: &mut Draft, section: Section, text: &str) {
    if draft.body.get(section).is_none_or(is_placeholder) {
        draft.body.set(section, &secret::mask(text).0);
    }
}
