//! One step back for a rule: what an earlier version makes of it, and the wordings that it leaves
//! behind.

use std::rc::Rc;

use hcl_base::tree::RepoPath;
use hcl_prompt::source::Source;
use serde::{Deserialize, Serialize};

use super::version::{PromptVersion, RuleText};
use crate::coverage::authors::Authors;
use crate::git::Id;

/// A rule is followed through so many files, and through so many wordings that only entries know.
pub const MOST_STEPS: usize = 30;

/// One wording of a rule.
#[derive(Serialize, Deserialize)]
pub struct RuleWording {
    pub text: String,
    /// The commit that wrote it. `None` until it is committed, and where a squash hides it.
    pub commit: Option<Id>,
    /// The file that it was written in.
    pub path: RepoPath,
}

/// A rule whose origin is still to be found.
pub struct Trail {
    /// Its position among the rules that were asked for.
    pub position: usize,
    /// As it reads at this point of history.
    pub rule: Rc<RuleText>,
    /// It seemed new, when it had so many later wordings. An older version may still have it.
    pub lost_after: Option<usize>,
    pub moves: usize,
    /// How many versions of other files than its own have lacked it since.
    pub misses: usize,
}

/// A file as a commit has it, or as the work tree does.
pub struct At<'a> {
    pub commit: Option<Id>,
    pub source: &'a Source,
    pub version: &'a PromptVersion,
}

pub struct Wordings<'a> {
    pub authors: &'a Authors<'a>,
    /// By a trail's position, newest first.
    pub found: Vec<Vec<RuleWording>>,
}

impl Wordings<'_> {
    /// Takes out the rules that are rules of an earlier version too.
    pub fn take_whole(&mut self, trails: &mut Vec<Trail>, earlier: &PromptVersion) -> Vec<Trail> {
        let is_there = |trail: &mut Trail| {
            let Some(own) = earlier.spelling(&trail.rule) else {
                return false;
            };
            trail.rule = own.clone();
            if let Some(later) = trail.lost_after.take() {
                self.found[trail.position].truncate(later);
                trail.misses = 0;
            }
            true
        };
        trails.extract_if(.., is_there).collect()
    }

    /// Takes out the rules that an earlier version has in the same words.
    pub fn take_same(
        &mut self,
        at: &At,
        trails: &mut Vec<Trail>,
        earlier: &PromptVersion,
    ) -> Vec<Trail> {
        let mut same = self.take_whole(trails, earlier);
        same.extend(trails.extract_if(.., |trail| {
            trail.lost_after.is_none()
                && earlier.holds(&trail.rule)
                && earlier.was_regrouped(&trail.rule, at.version)
        }));
        same
    }

    /// Takes out the rules of which an earlier version has another wording: the one that an entry
    /// quotes as replaced, or else one that is much like it.
    pub fn take_reworded(
        &mut self,
        at: &At,
        trails: &mut Vec<Trail>,
        earlier: &PromptVersion,
    ) -> Vec<Trail> {
        let gone = std::cell::LazyCell::new(|| earlier.only_here(at.version));
        let is_reworded = |trail: &mut Trail| {
            if trail.lost_after.is_some() {
                return false;
            }
            let mut quoted = self.quoted_before(&trail.rule);
            let known = quoted.iter().position(|old| earlier.has(old));
            quoted.truncate(known.map_or(0, |known| known + 1));
            let alike = || gone.wording_of(&trail.rule.text).cloned();
            let Some(old) = quoted.pop().or_else(alike) else {
                return false;
            };
            self.record(at, trail, quoted);
            trail.rule = old;
            true
        };
        trails.extract_if(.., is_reworded).collect()
    }

    /// Takes out the rules that another file gave up here, in nearly the same words.
    pub fn take_moved(
        &mut self,
        at: &At,
        trails: &mut Vec<Trail>,
        given_up: &[Rc<RuleText>],
    ) -> Vec<Trail> {
        let is_moved = |trail: &mut Trail| {
            let is_free = trail.lost_after.is_none() && trail.moves < MOST_STEPS;
            if !is_free || !trail.rule.is_distinctive() {
                return false;
            }
            let Some(old) = trail.rule.nearly(given_up.iter()) else {
                return false;
            };
            self.record(at, trail, Vec::new());
            trail.rule = old.clone();
            true
        };
        trails.extract_if(.., is_moved).collect()
    }

    /// Takes out the rules that seemed new later, and bring back one that was dropped here.
    pub fn take_restored(at: &At, trails: &mut Vec<Trail>, earlier: &PromptVersion) -> Vec<Trail> {
        let gone = std::cell::LazyCell::new(|| earlier.only_here(at.version));
        let is_restored = |trail: &mut Trail| {
            if trail.lost_after.is_none() || !trail.rule.is_distinctive() {
                return false;
            }
            let Some(old) = gone.restored_as(&trail.rule) else {
                return false;
            };
            trail.rule = old.clone();
            trail.lost_after = None;
            trail.misses = 0;
            true
        };
        trails.extract_if(.., is_restored).collect()
    }

    /// Takes a rule for new here, until an older version turns out to have it.
    pub fn lose(&mut self, at: &At, trail: &mut Trail) {
        if trail.lost_after.is_some() {
            return;
        }
        let later = &self.found[trail.position];
        trail.lost_after = Some(later.len());
        let is_hidden = |old: &Rc<RuleText>| {
            let is_known = later.iter().any(|wording| wording.text == old.text);
            !is_known && !self.authors.of(&old.text).is_empty()
        };
        let quoted = self.quoted_before(&trail.rule).into_iter();
        let hidden = quoted.take_while(is_hidden).collect();
        self.record(at, trail, hidden);
    }

    /// The earlier wordings of a rule as entries quote them, newest first.
    fn quoted_before(&self, rule: &Rc<RuleText>) -> Vec<Rc<RuleText>> {
        let mut chain = vec![rule.clone()];
        while chain.len() < MOST_STEPS
            && let Some(old) = self.authors.replaced_by(&chain[chain.len() - 1].text)
            && chain.iter().all(|known| known.text != old)
        {
            chain.push(RuleText::new(old));
        }
        chain.split_off(1)
    }

    /// Notes that a rule was written here, after some wordings that no commit has.
    fn record(&mut self, at: &At, trail: &Trail, hidden: Vec<Rc<RuleText>>) {
        let wording = |rule: &RuleText, commit| RuleWording {
            text: rule.text.clone(),
            commit,
            path: at.source.path.clone(),
        };
        let wordings = &mut self.found[trail.position];
        wordings.push(wording(&trail.rule, at.commit));
        wordings.extend(hidden.iter().map(|old| wording(old, None)));
    }
}
