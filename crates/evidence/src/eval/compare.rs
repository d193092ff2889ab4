//! Two sides, case by case, so that equal totals hide nothing and chance is not taken for a change.
//!
//! Nobody knows what an attempt without a result would have been. So the cases are judged with
//! those left out, and with those as failures, and only a verdict of both readings stands.

use std::collections::{BTreeMap, HashMap, HashSet};

use hcl_base::error::Result;
use serde::Serialize;

use super::case::{Case, CaseCounts};
use super::conventions::{Conventions, Missing};
use super::judgement::{Judgement, Verdict};
use super::pairing;
use super::run::Run;
use super::scorers::{Directions, Scorers};
use super::summary::Summary;

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub verdict: Verdict,
    /// With the missing attempts left out, unless they count as failures.
    #[serde(flatten)]
    pub judgement: Judgement,
    /// `None` where no attempt is missing.
    pub missing: Option<Gaps>,
    /// The suite, or a file of it, fails in place of cases that passed.
    pub broken: bool,
    pub before: Summary,
    pub after: Summary,
    #[serde(flatten)]
    pub lists: Lists,
    /// The log's entries for each case that regressed. The caller knows them.
    pub entries: BTreeMap<String, Vec<String>>,
    pub paired_by_input: bool,
    /// The models of each side.
    pub models: [Vec<String>; 2],
    /// How many cases ran on both sides.
    pub compared: usize,
    /// The scorers that only one side has.
    #[serde(skip)]
    pub unshared: Vec<String>,
    #[serde(skip)]
    pub cases: Vec<Case>,
}

/// The attempts that lack their result or a score, at cases that both sides tried.
#[derive(Debug, Serialize)]
pub struct Gaps {
    /// How many, for each reason.
    pub before: BTreeMap<String, usize>,
    pub after: BTreeMap<String, usize>,
    /// The verdict without them. `None` where the config counts them as failures.
    pub left_out: Option<Verdict>,
    pub as_failures: Verdict,
}

/// Names of cases.
#[derive(Debug, Default, Serialize)]
pub struct Lists {
    /// Always failed and now always passes, or confirmed by its test.
    pub fixed: Vec<String>,
    pub regressed: Vec<String>,
    /// Both outcomes on a side.
    pub flaky: Vec<String>,
    /// Fell, without proof.
    pub rerun: Vec<String>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// Ran before, and no longer does.
    pub skipped: Vec<String>,
    /// Fails, and did not run before.
    pub newly_failing: Vec<String>,
    /// Passes, and was skipped or expected to fail before.
    pub newly_passing: Vec<String>,
    /// An error or an aborted run left a side without its result.
    pub incomplete: Vec<String>,
}

impl Comparison {
    pub fn of(sides: [&[Run]; 2], flags: &Directions, usual: &Conventions) -> Result<Self> {
        let scorers = Scorers::of(sides, flags, &usual.directions)?;
        let paired = pairing::pair(sides, &scorers);
        let mut cases = paired.cases;
        let [before, after] = [0, 1].map(|side| Summary::of(sides[side], &cases, side));
        // In this order, since the second step changes the counts that the first reads.
        let suite_is_broken = has_collapsed(&cases);
        let file_is_broken = fail_the_replaced(&mut cases);
        let (judgement, missing) = judge(&mut cases, &scorers, usual.missing);
        let mut comparison = Self {
            verdict: Verdict::Unclear,
            judgement,
            missing,
            broken: suite_is_broken || file_is_broken,
            lists: Lists::default(),
            entries: BTreeMap::new(),
            paired_by_input: paired.by_input,
            compared: cases.iter().filter(|case| case.ran_on_both_sides()).count(),
            before,
            after,
            models: sides.map(pairing::models),
            unshared: scorers.unshared(),
            cases,
        };
        comparison.lists = comparison.sort_cases();
        if comparison.verdict_stands() {
            comparison.verdict = comparison.judgement.verdict;
        }
        Ok(comparison)
    }

    /// With `confirmed`, a flip that chance could explain does not count.
    pub fn fails(&self, confirmed: bool) -> bool {
        let fails_by_flip = !confirmed && !self.lists.regressed.is_empty();
        self.may_be_worse() || self.broken || fails_by_flip
    }

    /// Whether either reading is `worse`.
    pub(super) fn may_be_worse(&self) -> bool {
        let as_failures = self.missing.as_ref().map(|gaps| gaps.as_failures);
        self.judgement.verdict == Verdict::Worse || as_failures == Some(Verdict::Worse)
    }

    /// The missing attempts, if the two readings disagree.
    pub(super) fn dispute(&self) -> Option<&Gaps> {
        let gaps = self.missing.as_ref()?;
        (gaps.as_failures != self.judgement.verdict).then_some(gaps)
    }

    fn verdict_stands(&self) -> bool {
        let is_unseen = |case: &Case| case.has_gap() && !case.ran_on_both_sides();
        let is_all_seen = !self.cases.iter().any(is_unseen)
            && self.compared > 0
            && self.lists.incomplete.is_empty()
            && self.unshared.is_empty();
        self.dispute().is_none()
            && match self.judgement.verdict {
                Verdict::Worse | Verdict::Unclear => true,
                Verdict::Better => !self.broken,
                Verdict::Same => !self.broken && is_all_seen,
            }
    }

    fn sort_cases(&self) -> Lists {
        let mut lists = Lists::default();
        let mut unproven = HashSet::new();
        for case in &self.judgement.moved {
            if case.confirmed || case.is_flip {
                let list = if case.fell {
                    &mut lists.regressed
                } else {
                    &mut lists.fixed
                };
                list.push(case.name.clone());
            }
            if case.fell && !case.confirmed {
                unproven.insert(&case.name);
            }
        }
        for score in self
            .judgement
            .scores
            .iter()
            .filter(|score| score.gain.is_ge())
        {
            unproven.extend(score.worsened.iter().map(|index| &self.cases[*index].name));
        }
        let aborted = [&self.before, &self.after].map(|side| side.unfinished.is_some());
        for case in &self.cases {
            if unproven.contains(&case.name) {
                lists.rerun.push(case.name.clone());
            }
            if case.sides.iter().any(CaseCounts::is_flaky) {
                lists.flaky.push(case.name.clone());
            }
            lists.place_unpaired(case, aborted);
        }
        lists
    }
}

impl Lists {
    /// Lists a case that did not run on both sides.
    fn place_unpaired(&mut self, case: &Case, aborted: [bool; 2]) {
        let [before, after] = &case.sides;
        let name = || case.name.clone();
        let is_lost = |(side, aborted): (&CaseCounts, bool)| {
            !side.ran() && (side.errors > 0 || aborted && side.is_absent())
        };
        if case.sides.iter().zip(aborted).any(is_lost) {
            self.incomplete.push(name());
        } else if after.is_absent() {
            self.removed.push(name());
        } else if before.ran() {
            if !after.ran() {
                self.skipped.push(name());
            }
        } else {
            if before.is_absent() {
                self.added.push(name());
            }
            if after.failed > 0 {
                self.newly_failing.push(name());
            } else if after.passed > 0 && !before.is_absent() {
                self.newly_passing.push(name());
            }
        }
    }
}

/// Judges both readings. Where only the second counts, it leaves the cases in that reading.
fn judge(cases: &mut Vec<Case>, scorers: &Scorers, missing: Missing) -> (Judgement, Option<Gaps>) {
    if !cases.iter().any(Case::has_gap) {
        return (Judgement::of(cases, scorers), None);
    }
    let mut failed = cases.clone();
    for case in failed.iter_mut().filter(|case| case.has_gap()) {
        case.fail_the_missing(scorers);
    }
    let as_failures = Judgement::of(&failed, scorers);
    let mut gaps = Gaps {
        before: reasons(cases, 0),
        after: reasons(cases, 1),
        left_out: None,
        as_failures: as_failures.verdict,
    };
    if missing == Missing::Fail {
        *cases = failed;
        return (as_failures, Some(gaps));
    }
    let mut left_out = Judgement::of(cases, scorers);
    left_out.hold_to(&as_failures);
    gaps.left_out = Some(left_out.verdict);
    (left_out, Some(gaps))
}

fn reasons(cases: &[Case], side: usize) -> BTreeMap<String, usize> {
    let mut reasons = BTreeMap::new();
    for case in cases.iter().filter(|case| case.has_gap()) {
        for why in &case.sides[side].missing {
            *reasons.entry(why.clone()).or_default() += 1;
        }
    }
    reasons
}

/// A suite that fails to load has none of its old cases, so none of them falls by name.
fn has_collapsed(cases: &[Case]) -> bool {
    let is_fine = |side: &CaseCounts| side.passed + side.scored > 0;
    let mut worked_before = false;
    let mut fails_now = false;
    for case in cases {
        let [before, after] = &case.sides;
        let still_runs = is_fine(before) && after.ran();
        if still_runs || is_fine(after) {
            return false;
        }
        worked_before |= is_fine(before);
        fails_now |= after.failed + after.errors > 0;
    }
    worked_before && fails_now
}

/// A file that does not load fails in place of its cases, and a subtest in place of its test.
/// Counts those cases as failed, and says whether a file is among the causes.
fn fail_the_replaced(cases: &mut [Case]) -> bool {
    let new_failures = cases
        .iter()
        .filter(|case| !case.sides[0].ran() && case.sides[1].failed > 0);
    let failing: HashMap<_, _> = new_failures
        .map(|case| (case.name.clone(), case.sides[1].failed))
        .collect();
    let parts = failing
        .iter()
        .flat_map(|(name, times)| wholes(name).map(move |whole| (whole, times)));
    let holders: HashMap<_, _> = parts.collect();
    let mut is_broken = false;
    for case in cases {
        let [before, after] = &mut case.sides;
        if before.passed > 0 && after.is_absent() {
            let by_whole = wholes(&case.name).find_map(|whole| failing.get(whole));
            let by_part = holders.get(case.name.as_str()).copied();
            is_broken |= by_whole.is_some();
            after.failed = by_whole.or(by_part).map_or(0, |times| *times);
        }
    }
    is_broken
}

/// The names of what a case is a part of: its module, its class, and itself without its parameters.
fn wholes(name: &str) -> impl Iterator<Item = &str> {
    let class = name.find("::").unwrap_or(0);
    let ends = name[..class]
        .match_indices('.')
        .map(|(at, _)| at)
        .chain([class])
        .chain(name.match_indices(" (").map(|(at, _)| at));
    ends.filter(|end| *end > 0).map(|end| &name[..end])
}
