//! Runs the user's evals on variants of a prompt.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hcl_base::error::{Error, Result};
use hcl_base::tree::digest;
use hcl_evidence::ablation::{Run, Runner, Variant};
use hcl_evidence::eval::Count;
use hcl_prompt::Prompt;

use super::interruption;
use super::subjects::Subject;
use super::suite::{Suite, make_private};

/// After so many runs without any results, the command itself is broken.
const MOST_FAILURES: usize = 5;

#[derive(Default)]
pub struct Effort {
    pub case_runs: usize,
    pub runs: usize,
    pub failed_runs: usize,
}

/// The user's command. Each run's counts are kept until the end, so that an interrupted ablation
/// replays them.
pub struct EvalCommand<'a> {
    prompt: &'a Prompt,
    subjects: &'a [Subject],
    suite: Suite<'a>,
    progress: &'a dyn Fn(&str),
    journal: PathBuf,
    /// How often each prompt has been run on each list of cases.
    made: BTreeMap<u64, usize>,
    effort: Effort,
    interrupted: Arc<AtomicBool>,
}

impl Runner for EvalCommand<'_> {
    fn run(&mut self, variant: &Variant, cases: &[String]) -> Result<Run> {
        let text = match variant {
            Variant::Empty => String::new(),
            Variant::Without(rules) => self
                .prompt
                .without(rules.iter().map(|rule| &self.subjects[*rule].rule))
                .text(),
        };
        let key = digest(format!("{:?}", (&text, cases)).as_bytes());
        let times = self.made.entry(key).or_default();
        *times += 1;
        let record = self.journal.join(format!("{key:016x}-{times}.json"));
        self.effort.runs += 1;
        (self.progress)(&format!(
            "run {}: {}",
            self.effort.runs,
            self.describe(variant)
        ));
        let kept = std::fs::read(&record)
            .ok()
            .and_then(|kept| serde_json::from_slice(&kept).ok());
        let run = match kept {
            Some(run) => run,
            None => self.suite.run(&text, cases, &self.interrupted)?,
        };
        if self.interrupted.load(Ordering::Relaxed) {
            let error = Error::new(format!("stopped in run {}", self.effort.runs));
            return Err(error.hint("the same command continues from there"));
        }
        self.account_for(&run)?;
        // A command that has never worked is likely to be mended before the next try.
        if self.has_ever_worked() {
            self.keep(&run, &record)
                .map_err(|cause| Error::io("write", record.display(), &cause))?;
        }
        Ok(run)
    }
}

impl<'a> EvalCommand<'a> {
    pub fn new(
        prompt: &'a Prompt,
        subjects: &'a [Subject],
        suite: Suite<'a>,
        progress: &'a dyn Fn(&str),
    ) -> Result<Self> {
        let question = (suite.command, suite.timeout, prompt.text(), &suite.reader);
        let key = digest(format!("{question:?}").as_bytes());
        let git_dir = suite.workspace.repo()?.git_dir();
        Ok(Self {
            prompt,
            subjects,
            suite,
            progress,
            journal: git_dir.join(format!("hcl-ablate-{key:016x}")),
            made: BTreeMap::new(),
            effort: Effort::default(),
            interrupted: interruption::watch()?,
        })
    }

    pub fn finish(self) -> Effort {
        // The next ablation asks a new question, and must not be given these answers.
        let _ = std::fs::remove_dir_all(&self.journal);
        self.effort
    }

    fn describe(&self, variant: &Variant) -> String {
        match variant {
            Variant::Empty => "with an empty prompt".to_owned(),
            Variant::Without(rules) => match Vec::from_iter(rules)[..] {
                [] => "with the whole prompt".to_owned(),
                [rule] => format!("without rule {} of {}", rule + 1, self.subjects.len()),
                _ => format!("without {} rules", rules.len()),
            },
        }
    }

    fn account_for(&mut self, run: &Run) -> Result<()> {
        self.effort.case_runs += run.counts.values().map(Count::attempts).sum::<usize>();
        let Some(why) = run.failure.as_ref().filter(|_| run.counts.is_empty()) else {
            return Ok(());
        };
        self.effort.failed_runs += 1;
        if self.effort.failed_runs >= MOST_FAILURES && !self.has_ever_worked() {
            let error = Error::new(format!(
                "the command failed {MOST_FAILURES} times, and never gave results: {why}"
            ));
            return Err(error.hint("it must write one run's results to $HCL_RESULTS, in a format that `hcl eval` reads"));
        }
        (self.progress)(&format!(
            "run {} gave no results: {why}\n",
            self.effort.runs
        ));
        Ok(())
    }

    fn has_ever_worked(&self) -> bool {
        self.effort.failed_runs < self.effort.runs
    }

    fn keep(&self, run: &Run, record: &Path) -> std::io::Result<()> {
        std::fs::create_dir_all(&self.journal)?;
        make_private(&self.journal)?;
        std::fs::write(record, serde_json::json!(run).to_string())
    }
}
