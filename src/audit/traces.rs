//! Holds each fix to the conversations before it and after it.

use hcl_base::error::Result;
use hcl_base::text;

use super::Audit;
use crate::changelog::claims::Claim;
use crate::entry::{Failure, Head};
use crate::evidence::conversations::Conversations;
use crate::evidence::effect::{Aftermath, CAVEAT, Timeline};
use crate::rules::audit::RECURRED;

impl Audit<'_> {
    pub(super) fn failures(&mut self, claims: &[&Claim], traces: &[String]) -> Result<()> {
        let fixes = claims.iter().map(|claim| claim.head);
        let fixes = fixes.filter_map(|head| Some((head, head.fields.failure.as_ref()?)));
        if traces.is_empty() {
            self.skipped(fixes.count(), "failure", " without `--traces`");
            return Ok(());
        }
        let conversations = Conversations::read(&self.workspace.world, traces, &|_, _| {})?;
        self.looked_at(conversations.all.len(), "conversation");
        self.skipped(conversations.unreadable.len(), "unreadable trace", "");
        self.response.notes.extend(conversations.notes());
        let timeline = Timeline::of(self.workspace, self.log, &conversations)?;
        let mut unmeasured = 0;
        for (fix, failure) in fixes {
            let aftermath = timeline.after(fix, failure)?;
            self.recurred(fix, failure, &aftermath)?;
            unmeasured += usize::from(!aftermath.has_landed);
            self.response.effects.extend(aftermath.effect);
        }
        if conversations.all.iter().any(|one| one.started.is_some()) {
            self.skipped(
                unmeasured,
                "failure",
                " whose fix is not in the trunk's history",
            );
        }
        self.response.notes.extend(timeline.undated());
        if !self.response.effects.is_empty() {
            self.response.notes.push(CAVEAT.to_owned());
        }
        Ok(())
    }

    fn recurred(&mut self, fix: &Head, failure: &Failure, aftermath: &Aftermath) -> Result<()> {
        let Aftermath { returns, later, .. } = aftermath;
        let Some(first) = returns.first() else {
            return Ok(());
        };
        let is_dated = aftermath.is_dated;
        let loops = returns.iter().filter(|seen| seen.loops).count();
        let what = format!(
            "its failure is in {} of {} ({:.1}%){}{}: {failure}",
            returns.len(),
            text::count(*later, "conversation"),
            100.0 * returns.len() as f64 / *later as f64,
            if is_dated { " since the fix" } else { "" },
            if loops > 0 {
                format!(", looping in {loops}")
            } else {
                String::new()
            },
        );
        let mut show = format!("hcl trace show {}", text::quote(&first.conversation.file));
        if let Some(id) = &first.conversation.shown_id {
            show += &format!(" --conversation {}", text::quote(id));
        }
        show += &format!(" --turns {}-{}", first.turns.from, first.turns.to);
        let mut found = self.finding(&RECURRED, fix, &what);
        if !is_dated {
            found = found.hint("some have no time; if they are newer than the fix, look for the cause in one of them");
        }
        self.report(fix, found.run(show), true)
    }
}
