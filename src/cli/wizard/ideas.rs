//! The questions on Reasoning considered. The ideas come before the winner, since someone who has
//! named the winner seldom goes back for the others.

use hcl_base::error::Result;
use hcl_base::text;

use super::Wizard;
use crate::cli::questions::select;
use crate::entry::hypothesis::{Hypothesis, Verdict};
use crate::entry::{Section, is_placeholder};
use crate::filing::Request;

/// So that a choice fits one line.
const LONGEST_CHOICE: usize = 70;

impl Wizard<'_> {
    pub(super) fn ask_ideas(&mut self) -> Result<()> {
        // A planned change is asked only because it adds a rule.
        if self.draft().fields.planned {
            return self
                .ask_chosen("Why a rule in the prompt, and not a hook, a schema or a skill?");
        }
        let help =
            "One way to fix it that you weighed, and why it won or lost. The others come next";
        let first = self.required("Idea 1:", help)?;
        self.add_idea(Verdict::Considered, &first)?;
        self.ask_further_ideas()
    }

    /// Goes on from the ideas that a flag gave, or that a draft held when it was interrupted.
    pub(super) fn finish_ideas(&mut self, request: &Request) -> Result<()> {
        if self.draft().fields.planned {
            return Ok(());
        }
        if self.has_open_ideas(request) {
            return self.ask_further_ideas();
        }
        let verdicts: Vec<_> = self.ideas().iter().map(|idea| idea.verdict).collect();
        if verdicts != [Verdict::Chosen] {
            return Ok(());
        }
        self.reject_replaced_fix()?;
        if self.ideas().len() == 1 {
            self.ask_rejected()?;
        }
        Ok(())
    }

    /// Whether a resumed draft lists ideas, and no winner yet.
    pub(super) fn has_open_ideas(&self, request: &Request) -> bool {
        let ideas = self.ideas();
        let is_undecided = ideas.iter().all(|idea| idea.verdict == Verdict::Considered);
        let is_resumed_fix = request.from.is_some() && !self.unfiled.draft.fields.planned;
        is_resumed_fix && !ideas.is_empty() && is_undecided
    }

    pub(super) fn ask_rejected(&mut self) -> Result<()> {
        let help = "An idea that lost, and why. Leave this empty if there are no more";
        loop {
            let idea = self.optional("Rejected:", help)?;
            if is_placeholder(&idea) {
                return Ok(());
            }
            self.add_idea(Verdict::Rejected, &idea)?;
        }
    }

    fn ask_further_ideas(&mut self) -> Result<()> {
        let help = "Another way, and why it won or lost. Leave this empty if there are no more";
        loop {
            let label = format!("Idea {}:", self.ideas().len() + 1);
            let idea = self.optional(&label, help)?;
            if is_placeholder(&idea) {
                break;
            }
            self.add_idea(Verdict::Considered, &idea)?;
        }
        self.ask_winner()?;
        self.reject_replaced_fix()
    }

    fn ask_winner(&mut self) -> Result<()> {
        let ideas = self.ideas();
        let mut choices = Vec::new();
        for (number, idea) in (1..).zip(&ideas) {
            choices.push(format!(
                "{number} {}",
                text::shorten(&idea.text, LONGEST_CHOICE)
            ));
        }
        choices.push("another idea".to_owned());
        let winner = select("Which idea won?", choices)?;
        if winner == ideas.len() {
            self.ask_chosen("The idea that won, and why")?;
        }
        for (position, idea) in ideas.iter().enumerate() {
            let verdict = if position == winner {
                Verdict::Chosen
            } else {
                Verdict::Rejected
            };
            self.add_idea(verdict, &idea.text)?;
        }
        Ok(())
    }

    fn ask_chosen(&mut self, help: &str) -> Result<()> {
        let chosen = self.required("Chosen:", help)?;
        self.add_idea(Verdict::Chosen, &chosen)
    }

    /// Where the entry replaces a fix, that fix is an idea that lost.
    fn reject_replaced_fix(&mut self) -> Result<()> {
        let fields = &self.unfiled.draft.fields;
        let replaced = fields
            .supersedes
            .first()
            .filter(|_| fields.corrects.is_none());
        let Some(old) = replaced.and_then(|id| self.log.get(id)) else {
            return Ok(());
        };
        let idea = format!("keeping {} ({}), which this replaces.", old.id, old.title);
        self.add_idea(Verdict::Rejected, &idea)
    }

    fn ideas(&self) -> Vec<Hypothesis> {
        let (written, _) = self.unfiled.draft.body.parts(Section::Reasoning);
        if is_placeholder(written) {
            return Vec::new();
        }
        Hypothesis::read(written)
    }

    fn add_idea(&mut self, verdict: Verdict, idea: &str) -> Result<()> {
        self.draft().add_ideas(&[verdict.mark(idea)]);
        self.keep()
    }
}
