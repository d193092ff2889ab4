//! What `hcl` writes into a draft from evidence. It gives way to new evidence, and an author's own
//! words never do.

use super::Draft;
use super::seal::{Origin, Seal};
use crate::entry::{Case, Section, is_placeholder};
use crate::rules::silent_result::is_only_unmeasured;

/// The sections that are drafted whole. In Result, a measurement is one paragraph among others.
const WHOLE: [Section; 3] = [Section::Signal, Section::Behavior, Section::Test];

impl Draft {
    /// Writes a section, unless the author has.
    pub(super) fn fill(&mut self, origin: Origin, section: Section, text: &str) {
        if self.body.get(section).is_none_or(is_placeholder) {
            self.body.set(section, text);
            self.drafted.add(origin, self.body.parts(section).0);
        }
    }

    pub(super) fn fill_model(&mut self, origin: Origin, model: String) {
        self.drafted.add(origin, &model);
        self.fields.model = Some(model);
    }

    pub(super) fn claim_cases(&mut self) {
        let names = names(&self.fields.cases);
        self.drafted.add(Origin::Measurement, &names);
    }

    /// Puts a measurement below whatever the author says in Result, unless that is only its lack.
    pub(super) fn add_result(&mut self, result: &str) {
        let mut paragraphs = self.results();
        paragraphs.retain(|paragraph| paragraph != result && !says_nothing(paragraph));
        paragraphs.push(result.to_owned());
        self.body.set(Section::Result, &paragraphs.join("\n\n"));
        self.drafted.add(Origin::Measurement, result);
    }

    /// Takes out all that came from earlier evidence of one kind, and that nobody has edited.
    pub fn forget(&mut self, origin: Origin) {
        let seal = self.drafted.clone();
        for section in WHOLE {
            if seal.holds(origin, self.body.parts(section).0) {
                self.replace(section, &[]);
            }
        }
        let mut paragraphs = self.results();
        paragraphs.retain(|paragraph| !seal.holds(origin, paragraph));
        self.body.set(Section::Result, &paragraphs.join("\n\n"));
        let fields = &mut self.fields;
        fields.model.take_if(|model| seal.holds(origin, model));
        if seal.holds(origin, &names(&fields.cases)) {
            fields.cases.clear();
        }
    }

    pub fn has_words_in(&self, section: Section) -> bool {
        self.body
            .get(section)
            .is_some_and(|text| !says_nothing(text))
    }

    /// The seal over what still stands as it was drafted.
    pub(super) fn seal(&self) -> Seal {
        let mut passages = self.results();
        passages.extend(WHOLE.map(|section| self.body.parts(section).0.to_owned()));
        passages.extend(self.fields.model.clone());
        passages.push(names(&self.fields.cases));
        passages.retain(|passage| !passage.trim().is_empty());
        self.drafted.over(&passages)
    }

    fn results(&self) -> Vec<String> {
        let written = self.body.get(Section::Result).into_iter();
        let paragraphs = written.flat_map(|text| text.split("\n\n"));
        paragraphs.map(str::to_owned).collect()
    }
}

fn says_nothing(text: &str) -> bool {
    is_placeholder(text) || is_only_unmeasured(text)
}

fn names(cases: &[Case]) -> String {
    let names: Vec<_> = cases.iter().map(|case| case.name.as_str()).collect();
    names.join("\n")
}
