//! A comparison in sentences.

use std::cmp::Reverse;

use hcl_base::markdown::code;
use hcl_base::text::{self, count};

use super::compare::{Comparison, Gaps};
use super::groups::Group;
use super::judgement::{Ground, Judgement, Verdict};
use super::scorers::Better;
use super::scores::ScoreChange;
use super::summary::Summary;

impl Comparison {
    /// `None` where the results are only numbers.
    pub fn totals(&self) -> Option<String> {
        let before = &self.before;
        let after = &self.after;
        let is_numeric = |side: &Summary| side.scored > 0 && side.passed + side.failed == 0;
        (!is_numeric(before) && !is_numeric(after)).then(|| {
            format!(
                "{}/{} → {}/{}",
                before.passed, before.total, after.passed, after.total
            )
        })
    }

    /// How many cases ran on both sides, and how often.
    pub fn extent(&self) -> String {
        let compared = self.cases.iter().filter(|case| case.ran_on_both_sides());
        let tries = compared
            .flat_map(|case| &case.sides)
            .map(|side| side.attempts() + side.scored);
        let often = match (tries.clone().min(), tries.max()) {
            (Some(1), Some(1)) => ", one run each".to_owned(),
            (Some(least), Some(most)) if least == most => format!(", {most} attempts each"),
            (Some(least), Some(most)) => format!(", {least} to {most} attempts each"),
            _ => String::new(),
        };
        format!("{} on both sides{often}", count(self.compared, "case"))
    }

    /// The verdict, with its grounds.
    pub fn grounds(&self) -> String {
        let confirmed = |p: f64| match self.judgement.ground {
            Some(Ground::Suite) => format!("{} for the suite", p_value(p)),
            Some(Ground::Case) => "confirmed case by case".to_owned(),
            _ => "confirmed by a score".to_owned(),
        };
        match self.verdict {
            Verdict::Worse => format!("worse ({})", confirmed(self.judgement.p.worse)),
            Verdict::Better => format!("better ({})", confirmed(self.judgement.p.better)),
            Verdict::Same => "same, as nothing moved".to_owned(),
            Verdict::Unclear => format!("unclear, as {}", self.doubt()),
        }
    }

    fn doubt(&self) -> String {
        let Judgement {
            verdict,
            ground,
            p,
            moved,
            scores,
        } = &self.judgement;
        if self.broken {
            "the suite, or a file of it, no longer runs".to_owned()
        } else if let Some(gaps) = self.dispute() {
            format!(
                "results are missing for {}: without them {}, and with them as failures {}",
                gaps.words(),
                verdict.words(),
                gaps.as_failures.words()
            )
        } else if self.compared == 0 && self.paired_by_input {
            "the ids are only positions and no input is the same, so the cases cannot be paired"
                .to_owned()
        } else if self.compared == 0 {
            "the runs share no case, so a regression would not show".to_owned()
        } else if ground.is_some() {
            "something got better, but fewer attempts pass in all".to_owned()
        } else if let Some(score) = scores.iter().find(|score| score.is_contradicted) {
            format!(
                "most cases moved one way in {}, but its mean did not",
                code(&score.name)
            )
        } else if let Some(score) = scores.iter().find(|score| score.is_in_doubt()) {
            format!(
                "{} moved, and nothing says which way is better",
                code(&score.name)
            )
        } else if !moved.is_empty() {
            let p = p_value(p.worse.min(p.better));
            format!("chance is not ruled out ({p})")
        } else if !self.lists.incomplete.is_empty() {
            "some cases have no result".to_owned()
        } else if *verdict == Verdict::Same && !self.unshared.is_empty() {
            "the two sides have different scorers".to_owned()
        } else if *verdict == Verdict::Same {
            "some cases ran on one side only".to_owned()
        } else {
            "chance is not ruled out".to_owned()
        }
    }

    /// What would answer the open questions.
    pub fn next_steps(&self) -> Vec<String> {
        if self.broken {
            return vec!["mend what fails to load or to run, and run the suite again".to_owned()];
        }
        let doubtful = self
            .judgement
            .scores
            .iter()
            .filter(|score| score.is_in_doubt());
        let mut steps: Vec<_> = doubtful
            .map(|score| {
                format!(
                    "give `--higher-is-better {0}` or `--lower-is-better {0}`",
                    text::quote(&score.name)
                )
            })
            .collect();
        if !self.lists.incomplete.is_empty() || self.dispute().is_some() {
            steps.push("run the cases without a result again".to_owned());
        }
        let has_moved = !self.judgement.moved.is_empty()
            || self
                .judgement
                .scores
                .iter()
                .any(|score| score.has_moved() && !score.is_in_doubt());
        let which = match self.verdict {
            Verdict::Worse => None,
            _ if !self.lists.rerun.is_empty() => Some("fell"),
            Verdict::Unclear if has_moved => Some("moved"),
            _ => None,
        };
        if let Some(which) = which {
            steps.push(format!(
                "rerun the cases that {which} six times on each side, \
                 and compare a folder of each side's runs"
            ));
        }
        steps
    }

    /// Short facts beside the passes, each with its label: the models, the errors and the costs.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let before = &self.before;
        let after = &self.after;
        let mut facts = Vec::new();
        if self.models[0] != self.models[1] && self.models.iter().all(|models| !models.is_empty()) {
            let [before, after] = self
                .models
                .each_ref()
                .map(|models| text::some_of(models, 3));
            facts.push(("model", format!("{before} → {after}")));
        }
        if before.errors + after.errors > 0 {
            facts.push(("errors", format!("{} → {}", before.errors, after.errors)));
        }
        // Totals over different numbers of repeats say nothing.
        if before.total == after.total || before.cases.or(after.cases).is_none() {
            facts.extend(cost("tokens", before.tokens, after.tokens, 0));
            facts.extend(cost("seconds", before.seconds, after.seconds, 1));
            facts.extend(cost("cost in $", before.cost, after.cost, 4));
        }
        facts
    }

    /// What a reader must know to trust the rest.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        for (which, side) in [("earlier", &self.before), ("later", &self.after)] {
            if let Some(why) = &side.unfinished {
                caveats.push(format!("the {which} run did not finish: {why}"));
            }
        }
        if let Some(gaps) = self.missing.as_ref().filter(|_| self.dispute().is_none()) {
            let counted = match gaps.left_out {
                Some(_) => "counting them as failures does not change the verdict",
                None => "the config counts them as failures",
            };
            caveats.push(format!(
                "results are missing for {}; {counted}",
                gaps.words()
            ));
        }
        for scorer in &self.unshared {
            caveats.push(format!(
                "only one side has scores from {}, so they are left out",
                code(scorer)
            ));
        }
        if self.paired_by_input && self.compared > 0 {
            caveats.push(
                "the ids are only positions, so the cases are paired by their inputs".to_owned(),
            );
        }
        caveats
    }

    /// The text of an entry's Result.
    pub fn result(&self) -> String {
        let unit = if self.before.cases.or(self.after.cases).is_some() {
            "attempts"
        } else {
            "cases"
        };
        let mut sentences = vec![match self.totals() {
            Some(totals) => format!("passing {unit}: {totals} ({})", self.extent()),
            None => format!("scored: {}", self.extent()),
        }];
        let scores = self.judgement.scores.iter();
        sentences.extend(scores.map(|score| format!("{}: {}", code(&score.name), score.words())));
        sentences.push(format!("verdict: {}", self.grounds()));
        sentences.extend(self.groups().iter().map(Group::sentence));
        sentences.extend(self.all_clear());
        sentences.extend(self.caveats());
        let facts = self
            .facts()
            .into_iter()
            .map(|(label, change)| format!("{label} {change}"));
        let facts: Vec<_> = facts.collect();
        if !facts.is_empty() {
            sentences.push(format!("totals: {}", facts.join(", ")));
        }
        let sentences: Vec<_> = sentences.iter().map(|words| sentence(words)).collect();
        sentences.join(" ")
    }

    /// That nothing regressed, where no case fell and every score that moved is known to have gone
    /// the good way.
    fn all_clear(&self) -> Option<String> {
        let is_suspect = |score: &ScoreChange| score.is_in_doubt() || !score.worsened.is_empty();
        if self.compared == 0
            || self.broken
            || self.may_be_worse()
            || self.judgement.moved.iter().any(|case| case.fell)
            || self.judgement.scores.iter().any(is_suspect)
        {
            return None;
        }
        let lists = &self.lists;
        Some(
            if self.judgement.scores.is_empty() && self.before.passed + self.after.passed == 0 {
                "no case passes in either run, so a regression would not show".to_owned()
            } else if self
                .cases
                .iter()
                .any(|case| case.has_gap() && case.ran_on_both_sides())
                || !self.unshared.is_empty()
            {
                "nothing regressed among the results that both runs have".to_owned()
            } else if lists.removed.len() + lists.skipped.len() + lists.incomplete.len() == 0 {
                "nothing regressed".to_owned()
            } else {
                format!(
                    "nothing regressed among the {} that both ran",
                    count(self.compared, "case")
                )
            },
        )
    }
}

impl Verdict {
    fn words(self) -> &'static str {
        match self {
            Self::Better => "it is better",
            Self::Worse => "it is worse",
            Self::Same => "nothing moved",
            Self::Unclear => "chance is not ruled out",
        }
    }
}

impl Gaps {
    /// Such as "1 attempt before (skipped) and 7 attempts after (`timeout`)".
    fn words(&self) -> String {
        let mut sides = Vec::new();
        for (side, reasons) in [("before", &self.before), ("after", &self.after)] {
            let total: usize = reasons.values().sum();
            let mut commonest: Vec<_> = reasons.keys().collect();
            commonest.sort_by_key(|why| Reverse(reasons[*why]));
            if total > 0 {
                sides.push(format!(
                    "{} {side} ({})",
                    count(total, "attempt"),
                    text::some_of(commonest, 2)
                ));
            }
        }
        sides.join(" and ")
    }
}

impl ScoreChange {
    pub fn words(&self) -> String {
        let means = format!("mean {} → {}", figure(self.before), figure(self.after));
        if !self.has_moved() {
            return means;
        }
        let better = match self.better {
            Some(Better::Higher) => "; higher is better",
            Some(Better::Lower) => "; lower is better",
            None => "",
        };
        let p = p_value(self.p_lower.min(self.p_higher));
        format!(
            "{means} (up in {}, down in {}, {p}{better})",
            count(self.rose, "case"),
            self.fell
        )
    }
}

/// At least three significant digits, without zeros at the end but the first.
pub fn figure(value: f64) -> String {
    let zeros = if value == 0.0 {
        0.0
    } else {
        -value.abs().log10().ceil()
    };
    let digits = 3 + zeros.clamp(0.0, 9.0) as usize;
    let written = format!("{value:.digits$}");
    let short = written.trim_end_matches('0');
    if short.ends_with('.') {
        format!("{short}0")
    } else {
        short.to_owned()
    }
}

pub fn p_value(p: f64) -> String {
    if p < 0.001 {
        "p < 0.001".to_owned()
    } else {
        format!("p = {p:.3}")
    }
}

/// `None` unless both sides have a figure, and one has more than rounds to nothing.
fn cost(
    label: &'static str,
    before: Option<f64>,
    after: Option<f64>,
    digits: usize,
) -> Option<(&'static str, String)> {
    let (before, after) = before.zip(after)?;
    if format!("{:.digits$}", before.max(after)) == format!("{:.digits$}", 0.0) {
        return None;
    }
    let mut change = format!("{before:.digits$} → {after:.digits$}");
    if before > 0.0 {
        change += &format!(" ({:+.0}%)", 100.0 * (after - before) / before);
    }
    Some((label, change))
}

fn sentence(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next().unwrap_or_default().to_uppercase();
    format!("{first}{}.", letters.as_str())
}
