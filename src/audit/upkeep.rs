//! What the log and the repository alone can say of a claim.

use hcl_base::diagnostic::short_diff;
use hcl_base::error::Result;
use hcl_base::text;

use super::{Audit, dead_paths, verify};
use crate::blame::{self, drift};
use crate::changelog::claims::{Claim, Tests};
use crate::changelog::read_entries;
use crate::entry::{Component, Entry, Head, Section, Status, is_placeholder};
use crate::query::is_same_model;
use crate::rules::audit::{MODEL_CHANGED, OPEN_QUESTION, RULE_DRIFTED, UNVERIFIED};
use crate::rules::{pinned_test_missing, silent_result};

impl Audit<'_> {
    pub(super) fn pins(&mut self, claims: &[&Claim]) -> Result<()> {
        let workspace = self.workspace;
        self.looked_at(
            claims.iter().map(|claim| claim.pins().len()).sum(),
            "pinned test",
        );
        let mut tests = Tests::new(&workspace.tree, &workspace.layout);
        for claim in claims {
            for pin in claim.pins().iter().filter(|pin| !tests.has(pin)) {
                let found = self.finding(
                    &pinned_test_missing::RULE,
                    claim.head,
                    &format!("its test {pin} is gone"),
                );
                self.report(
                    claim.head,
                    found.hint(pinned_test_missing::hint(&claim.head.id)),
                    true,
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn drift(&mut self) -> Result<()> {
        let drifted = drift::run(self.workspace, &[])?;
        self.looked_at(drifted.compared, "quoted rule");
        for view in &drifted.entries {
            if let Some(head) = self.log.get(&view.id) {
                let mut found = self.finding(&RULE_DRIFTED, head, "the prompt no longer says this");
                found.diff = short_diff(view.list("missing").map(|line| format!("-{line}")));
                let hint = format!(
                    "{}, with `hcl new --supersedes {}`",
                    RULE_DRIFTED.fix, head.id
                );
                self.report(head, found.hint(hint), true)?;
            }
        }
        Ok(())
    }

    pub(super) fn paths(&mut self) -> Result<()> {
        let workspace = self.workspace;
        let Ok(repo) = workspace.repo() else {
            return Ok(());
        };
        if !repo.shallow_boundary().is_empty() {
            let unseen = "the paths that were removed before this shallow clone starts";
            self.response.not_checked.push(unseen.to_owned());
        }
        let found = dead_paths::find(&workspace.project(self.log)?, repo)?;
        for found in workspace.levels()?.apply(found) {
            self.response.findings.push((None, found));
        }
        Ok(())
    }

    pub(super) fn models(&mut self, claims: &[&Claim], given: Option<String>) -> Result<()> {
        let is_prompt = |claim: &&&Claim| {
            claim
                .head
                .fields
                .component
                .as_ref()
                .is_some_and(Component::is_prompt_text)
        };
        let rules: Vec<_> = claims.iter().filter(is_prompt).collect();
        let shipped = || {
            self.log
                .entries()
                .filter(|head| head.status == Status::Shipped)
        };
        let newest = || shipped().rev().find_map(|head| head.fields.model.clone());
        let Some(now) = given.or_else(newest) else {
            self.skipped(
                rules.len(),
                "prompt rule",
                " for its model, without `--model`",
            );
            return Ok(());
        };
        let is_current = |model: &str| is_same_model(model, &now) || is_same_model(&now, model);
        let switch = shipped().find(|head| head.fields.model.as_deref().is_some_and(is_current));
        let unknown = rules.iter().filter(|claim| claim.model().is_none()).count();
        self.skipped(unknown, "prompt rule", " with no recorded model");
        for claim in rules {
            // A verification that names no model is taken to be of the one in use on its day.
            let last = claim
                .verifications
                .last()
                .filter(|last| last.fields.model.is_none());
            let is_verified =
                last.is_some_and(|last| switch.is_none_or(|switch| last.order() > switch.order()));
            if let Some(model) = claim.model()
                && !is_current(model)
                && !is_verified
            {
                let what = format!("it was written for {model}, and the agent runs on {now}");
                let hint = format!(
                    "{}, with {}",
                    MODEL_CHANGED.fix,
                    verify(claim, &format!(" --model {}", text::quote(&now)))
                );
                self.report(
                    claim.head,
                    self.finding(&MODEL_CHANGED, claim.head, &what).hint(hint),
                    true,
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn loose_ends(&mut self, claims: &[Claim]) -> Result<()> {
        let measures_nothing = |verification: &&Head| {
            let entry = self.workspace.entry(&verification.id);
            entry.is_ok_and(|entry| {
                entry
                    .body
                    .get(Section::Result)
                    .is_some_and(silent_result::is_only_unmeasured)
            })
        };
        let is_open = |claim: &&Claim| {
            claim.verifications.iter().all(measures_nothing)
                && matches!(claim.head.status, Status::Shipped | Status::Investigating)
        };
        let open: Vec<_> = claims.iter().filter(is_open).collect();
        let ids: Vec<_> = open.iter().map(|claim| &claim.head.id).collect();
        let entries = read_entries(&self.workspace.tree, &self.workspace.layout, self.log, &ids)?;
        for (claim, entry) in open.into_iter().zip(&entries) {
            let head = claim.head;
            let first_day = self.log.first_wording(head).date;
            let age = blame::span((self.workspace.world.today - first_day).num_days());
            let result = entry.body.get(Section::Result);
            if head.is_shipped_change() && result.is_some_and(silent_result::is_unmeasured) {
                let found = self.finding(
                    &UNVERIFIED,
                    head,
                    &format!("it shipped unmeasured {age} ago"),
                );
                self.report(
                    head,
                    found.hint(format!("{}, with {}", UNVERIFIED.fix, verify(claim, ""))),
                    true,
                )?;
            }
            if let Some(question) = question(entry) {
                let found =
                    self.finding(&OPEN_QUESTION, head, &format!("open for {age}: {question}"));
                let hint = format!(
                    "{}, with {} or `--supersedes`",
                    OPEN_QUESTION.fix,
                    verify(claim, "")
                );
                self.report(head, found.hint(hint), true)?;
            }
        }
        Ok(())
    }
}

fn question(entry: &Entry) -> Option<String> {
    if entry.head.cause_pending {
        return Some("its root cause is pending".to_owned());
    }
    if entry.head.status == Status::Investigating {
        return Some("it is under investigation".to_owned());
    }
    let is_none = |text: &str| {
        is_placeholder(text) || text::regex!(r"(?i-u)^[-* ]*(?:none|nothing|n/a)\b").is_match(text)
    };
    let follow_ups = entry.body.get(Section::FollowUps)?;
    if is_none(follow_ups) {
        return None;
    }
    let opening = text::shorten(follow_ups.trim_start_matches("- "), 160);
    Some(format!("a follow-up says \"{opening}\""))
}
