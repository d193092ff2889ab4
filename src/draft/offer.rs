//! The changes that an entry may take, without those that are another entry's.

use std::collections::BTreeMap;

use hcl_base::error::Result;

use super::Draft;
use super::reversal::Reversal;
use super::taking::{Taking, lists, unlogged};
use crate::coverage::{Coverage, PendingFiles, Switch, models, settings};
use crate::entry::Fields;

#[derive(Default)]
pub struct Offer<'a> {
    pub taking: Taking,
    pub changes: PendingFiles,
    /// The changes of model, by file.
    pub switches: BTreeMap<String, Switch>,
    /// Where the change takes back other fixes too.
    pub reversal: Option<Reversal<'a>>,
    /// The files that were left to the entries that list them.
    pub review_fixes: Vec<String>,
    pub former_prompts: Vec<String>,
}

impl<'a> Offer<'a> {
    pub fn of(draft: &Draft, coverage: &Coverage<'a>) -> Result<Self> {
        let fields = &draft.fields;
        let mapping = coverage.project.mapping;
        let old = draft.earlier_wording(coverage.project.log);
        let (taking, mut changes) = unlogged(draft, old, coverage)?;
        changes
            .files
            .retain(|file, _| !draft.inputs.contains(file) || lists(fields, file));

        let mut switches = models::switches(coverage, &changes, draft.revises.as_ref())?;
        let reversal = Reversal::narrow(draft, coverage, &mut changes)?;
        if let Some(reversal) = &reversal {
            switches.retain(|file, _| !reversal.leaves_model_in(file));
        }
        // Without one pair of ids to record, a watched file stays with its own component.
        if models::agreed(switches.values()).is_none() {
            for (file, switch) in &mut switches {
                switch.is_alone &= mapping.of(file).is_empty();
            }
        }
        let mut offer = Self {
            taking,
            changes,
            switches,
            reversal,
            review_fixes: Vec::new(),
            former_prompts: coverage.former_prompts()?,
        };
        if old.is_none() && fields.files_changed.is_empty() {
            offer.leave_review_fixes(fields, coverage)?;
        }
        Ok(offer)
    }

    /// Committed edits to code that an entry lists need no entry, and are no part of another change.
    fn leave_review_fixes(&mut self, fields: &Fields, coverage: &Coverage) -> Result<()> {
        let mapping = coverage.project.mapping;
        let mut fixes = Vec::new();
        for (file, pending) in &self.changes.files {
            let is_plain_code = mapping.text_component(file).is_none() && !lists(fields, file);
            if pending.is_listed
                && pending.is_committed
                && is_plain_code
                && !settings::are_unlogged(coverage, &self.changes, file)?
            {
                fixes.push(file.clone());
            }
        }
        let is_wanted = |file: &str| match &fields.component {
            Some(component) => mapping.of(file).contains(&component),
            None => mapping.is_beside_evals(file) || self.switches.contains_key(file),
        };
        let files = &mut self.changes.files;
        if files
            .keys()
            .any(|file| is_wanted(file) && !fixes.contains(file))
        {
            files.retain(|file, _| !fixes.contains(file));
            self.review_fixes = fixes;
        }
        Ok(())
    }
}
