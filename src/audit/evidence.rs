//! Holds the claims to recent results and traces.

use hcl_base::error::Result;
use hcl_base::text;
use hcl_evidence::eval::{Results, have_fallen};

use super::Audit;
use crate::changelog::claims::Claim;
use crate::entry::{Case, Head};
use crate::rules::audit::CLAIM_BROKEN;

/// A case or a pinned test that passes less often than its entry says.
struct Fall<'a> {
    case: &'a str,
    /// What the finding says of it.
    words: String,
}

impl Audit<'_> {
    pub(super) fn cases(&mut self, claims: &[&Claim], results: Option<&Results>) -> Result<()> {
        let cases = || claims.iter().flat_map(|claim| claim.cases());
        let Some(results) = results else {
            self.skipped(cases().count(), "case", " without `--results`");
            return Ok(());
        };
        let ran = cases()
            .filter(|case| results.counts(&case.name).is_some())
            .count();
        self.looked_at(ran, "case");
        self.skipped(cases().count() - ran, "case", " that the results lack");
        let without = claims.iter().filter(|claim| claim.cases().is_empty());
        self.skipped(without.count(), "entry", " without cases");
        let failing: Vec<_> = results
            .cases
            .iter()
            .filter(|(_, tally)| tally.failed > 0)
            .collect();
        for claim in claims {
            let mut falls: Vec<_> = claim
                .cases()
                .iter()
                .filter_map(|case| fall(case, results))
                .collect();
            let counts = claim
                .cases()
                .iter()
                .map(|case| [case.passes.zip(case.attempts), results.counts(&case.name)]);
            let mut is_proven = !falls.is_empty() && have_fallen(&counts.collect::<Vec<_>>());
            for (name, tally) in &failing {
                if !claim.pins().iter().any(|pin| pin.is_case(name)) {
                    continue;
                }
                let words = format!(
                    "its pinned test {name} passes {}/{}",
                    tally.passed,
                    tally.attempts()
                );
                falls.push(Fall { case: name, words });
                is_proven |= tally.passed == 0;
            }
            if !falls.is_empty() {
                self.broken(claim.head, &falls, is_proven)?;
            }
        }
        Ok(())
    }

    fn broken(&mut self, head: &Head, falls: &[Fall], is_proven: bool) -> Result<()> {
        let mut what = text::some_of(falls.iter().map(|fall| &fall.words), 5);
        let mut hint = CLAIM_BROKEN.fix.to_owned();
        if !is_proven {
            what += "; chance is not ruled out";
            let names = text::some_of(falls.iter().map(|fall| fall.case), 10);
            hint = format!("rerun {names} six times or more, and add those runs to `--results`");
        }
        let first = self.log.first_wording(head).order();
        let since = self
            .log
            .entries()
            .rev()
            .take_while(|later| later.order() > first);
        let since: Vec<_> = since
            .filter(|later| later.is_shipped_change() && later.id != head.id)
            .collect();
        if !since.is_empty() {
            let named = since
                .iter()
                .map(|later| format!("{} ({})", later.id, later.title));
            hint += &format!("\nlogged since: {}", text::some_of(named, 5));
        }
        self.report(
            head,
            self.finding(&CLAIM_BROKEN, head, &what).hint(hint),
            is_proven,
        )
    }
}

/// A case without recorded counts is claimed to pass every time.
fn fall<'a>(case: &'a Case, results: &Results) -> Option<Fall<'a>> {
    let (passes, attempts) = results.counts(&case.name)?;
    let claimed = case.passes.zip(case.attempts);
    let (claimed_passes, claimed_attempts) = claimed.unwrap_or((1, 1));
    if passes * claimed_attempts >= claimed_passes * attempts {
        return None;
    }
    let mut words = format!("{} passes {passes}/{attempts}", case.name);
    if claimed.is_some() {
        words += &format!(", and passed {claimed_passes}/{claimed_attempts}");
    }
    Some(Fall {
        case: &case.name,
        words,
    })
}
