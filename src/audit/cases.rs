//! Holds the claims to recent results.
//!
//! As in `hcl eval`, the results are read twice: with the missing attempts left out, and with them
//! as failures. A claim is broken if either reading proves it.

use std::collections::HashSet;

use hcl_base::error::Result;
use hcl_base::text;
use hcl_evidence::eval::{Count, Reading, Results, have_fallen};

use super::Audit;
use super::fall::{self, Fall};
use crate::changelog::claims::Claim;
use crate::entry::{Case, Head};
use crate::rules::audit::CLAIM_BROKEN;

impl Audit<'_> {
    pub(super) fn cases(
        &mut self,
        claims: &[&Claim],
        results: Option<&Results>,
        confirmed: bool,
    ) -> Result<()> {
        let Some(results) = results else {
            let cases = claims.iter().map(|claim| claim.cases().len());
            self.skipped(cases.sum(), "case", " without `--results`");
            return Ok(());
        };
        self.count_cases(claims, results);
        let mut not_passing: Vec<_> = results.cases.iter().collect();
        not_passing.retain(|(_, now)| now.was_tried() && now.passed < now.attempts());
        let mut unproven = Vec::new();
        for claim in claims {
            let mut falls = Vec::new();
            for case in claim.cases() {
                let now = tried(results, case);
                falls.extend(now.and_then(|now| Fall::of_case(claim.head, case, &now)));
            }
            let mut is_proven = cases_have_fallen(claim, results);
            for (name, now) in &not_passing {
                if claim.pins().iter().any(|pin| pin.is_case(name)) {
                    falls.extend(Fall::of_pin(claim.head, name, now));
                    is_proven |= pin_is_broken(now, confirmed);
                }
            }
            if is_proven {
                self.broken(claim.head, &falls)?;
            } else {
                unproven.extend(falls.into_iter().filter(Fall::is_worth_a_rerun));
            }
        }
        self.rerun(unproven)
    }

    fn count_cases(&mut self, claims: &[&Claim], results: &Results) {
        let [mut ran, mut without_result, mut lacking] = [0; 3];
        for case in claims.iter().flat_map(|claim| claim.cases()) {
            match tried(results, case) {
                Some(now) if now.read(results.readings[0]).is_some() => ran += 1,
                Some(_) => without_result += 1,
                None => lacking += 1,
            }
        }
        self.looked_at(ran, "case");
        self.skipped(without_result, "case", " whose attempts have no result");
        self.skipped(lacking, "case", " that the results lack");
        let without = claims.iter().filter(|claim| claim.cases().is_empty());
        self.skipped(without.count(), "entry", " without cases");
    }

    fn broken(&mut self, head: &Head, falls: &[Fall]) -> Result<()> {
        let what = text::some_of(falls.iter().map(|fall| &fall.words), 5);
        let hint = CLAIM_BROKEN.fix.to_owned() + &self.logged_since(head);
        let found = self.finding(&CLAIM_BROKEN, head, &what);
        self.report(head, found.hint(hint), true)
    }

    /// One warning for all falls that chance could explain, at the entry of the worst.
    fn rerun(&mut self, mut falls: Vec<Fall>) -> Result<()> {
        falls.sort_by(|a, b| {
            b.depth
                .total_cmp(&a.depth)
                .then(b.attempts.cmp(&a.attempts))
        });
        let mut listed = HashSet::new();
        falls.retain(|fall| listed.insert(fall.case));
        let Some(head) = falls.first().map(|worst| worst.head) else {
            return Ok(());
        };
        let names = match falls.len() {
            ..=10 => text::some_of(falls.iter().map(|fall| fall.case), 10),
            _ => "these cases".to_owned(),
        };
        let mut hint =
            format!("rerun {names} six times or more, and add those runs to `--results`");
        let found = if let [only] = &falls[..] {
            hint += &self.logged_since(head);
            let what = format!("{}; chance is not ruled out", only.words);
            self.finding(&CLAIM_BROKEN, head, &what)
        } else {
            let mut message = format!(
                "{} cases fell, and chance is not ruled out. Worst first:",
                falls.len()
            );
            for fall in &falls {
                message += &format!("\n{}: {}", fall.head.id, fall.words);
            }
            CLAIM_BROKEN.at(self.workspace.layout.entry(&head.id), 1, message)
        };
        self.report(head, found.hint(hint), false)
    }

    /// A line of a hint, with the changes that may have broken a claim.
    fn logged_since(&self, head: &Head) -> String {
        let first = self.log.first_wording(head).order();
        let newest_first = self.log.entries().rev();
        let since: Vec<_> = newest_first
            .take_while(|later| later.order() > first)
            .filter(|later| later.is_shipped_change() && later.id != head.id)
            .map(|later| format!("{} ({})", later.id, later.title))
            .collect();
        if since.is_empty() {
            return String::new();
        }
        format!("\nlogged since: {}", text::some_of(since, 5))
    }
}

/// A case that is always skipped is one that the results lack.
fn tried(results: &Results, case: &Case) -> Option<Count> {
    results.count(&case.name).filter(Count::was_tried)
}

fn cases_have_fallen(claim: &Claim, results: &Results) -> bool {
    results.readings.iter().any(|reading| {
        let mut cases = Vec::new();
        let mut has_any_fallen = false;
        for case in claim.cases() {
            let claimed = case.passes.zip(case.attempts);
            let now = tried(results, case).and_then(|now| now.read(*reading));
            has_any_fallen |= now.is_some_and(|now| fall::depth(claimed, now) > 0.0);
            cases.push([claimed, now]);
        }
        has_any_fallen && have_fallen(&cases)
    })
}

fn pin_is_broken(now: &Count, confirmed: bool) -> bool {
    now.passed == 0 && (!confirmed || have_fallen(&[[None, now.read(Reading::AsFailures)]]))
}
