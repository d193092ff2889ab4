//! Looks for the entries' failures in recent traces.

use std::collections::HashMap;

use hcl_base::error::Result;
use hcl_base::text;

use super::Audit;
use crate::changelog::claims::Claim;
use crate::evidence::scan;
use crate::rules::audit::RECURRED;

impl Audit<'_> {
    pub(super) fn failures(&mut self, claims: &[&Claim], traces: &[String]) -> Result<()> {
        let heads = claims
            .iter()
            .map(|claim| claim.head)
            .filter(|head| head.fields.failure.is_some());
        let heads: HashMap<_, _> = heads.map(|head| (&head.id, head)).collect();
        if traces.is_empty() {
            self.skipped(heads.len(), "failure", " without `--traces`");
            return Ok(());
        }
        let scanned = scan::run(&self.workspace.world, traces, &[], &|_, _| {})?;
        self.looked_at(scanned.read.conversations, "conversation");
        self.skipped(scanned.read.unreadable.len(), "unreadable trace", "");
        for failure in &scanned.failures {
            let share = &failure.share;
            let place = &failure.examples[0];
            let what = format!(
                "its failure is in {} of {} ({:.1}%), looping in {}: {}: {}",
                share.conversations,
                text::count(scanned.read.conversations, "conversation"),
                100.0 * share.rate,
                share.loops,
                failure.tool,
                failure.error
            );
            let conversation = place
                .conversation
                .as_ref()
                .map(|id| format!(" --conversation {}", text::quote(id)));
            let show = format!(
                "hcl trace show {}{}",
                text::quote(&place.file),
                conversation.unwrap_or_default()
            );
            for head in failure.entries.iter().filter_map(|id| heads.get(id)) {
                let found = self.finding(&RECURRED, head, &what);
                self.report(
                    head,
                    found.run(format!("{show} --turns {}-{}", place.from, place.to)),
                    true,
                )?;
            }
        }
        Ok(())
    }
}
