//! Runs the user's evals on variants of a prompt.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use hcl_base::error::{Error, Result};
use hcl_base::tree::digest;
use hcl_evidence::ablation::{Count, Counts, Runner, Variant};
use hcl_evidence::eval::own_name;
use hcl_prompt::Prompt;

use super::subjects::Subject;
use crate::evidence::eval;
use crate::request::input;
use crate::workspace::Workspace;

/// After so many runs in a row without results, the command itself is broken.
const MOST_FAILURES: usize = 5;

/// How to run the user's evals.
pub struct Suite<'a> {
    pub command: &'a str,
    pub timeout: Duration,
    pub reader: eval::ResultReader<'a>,
}

#[derive(Default)]
pub struct Effort {
    pub case_runs: usize,
    pub runs: usize,
    pub failed_runs: usize,
}

/// The user's command. Each run's counts are kept until the end, so that an interrupted ablation
/// replays them.
pub struct EvalCommand<'a> {
    workspace: &'a Workspace,
    prompt: &'a Prompt,
    subjects: &'a [Subject],
    suite: Suite<'a>,
    progress: &'a dyn Fn(&str),
    journal: PathBuf,
    /// How often each prompt has been run on each list of cases.
    made: BTreeMap<u64, usize>,
    effort: Effort,
    failures_in_a_row: usize,
}

impl Runner for EvalCommand<'_> {
    fn run(&mut self, variant: &Variant, cases: &[String]) -> Result<Counts> {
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
        let counts: Counts = match kept.map_or_else(|| self.execute(&text, cases), Ok) {
            Ok(counts) => counts,
            Err(error) => return self.survive(error),
        };
        self.failures_in_a_row = 0;
        self.effort.case_runs += counts
            .values()
            .map(|count| count.attempts() as usize)
            .sum::<usize>();
        let saved = std::fs::create_dir_all(&self.journal)
            .and_then(|()| std::fs::write(&record, serde_json::json!(counts).to_string()));
        saved.map_err(|cause| Error::io("write", record.display(), &cause))?;
        Ok(counts)
    }
}

impl<'a> EvalCommand<'a> {
    pub fn new(
        workspace: &'a Workspace,
        prompt: &'a Prompt,
        subjects: &'a [Subject],
        suite: Suite<'a>,
        progress: &'a dyn Fn(&str),
    ) -> Result<Self> {
        let key = digest(format!("{:?}", (suite.command, prompt.text(), &suite.reader)).as_bytes());
        let git_dir = workspace.repo()?.git_dir();
        Ok(Self {
            workspace,
            prompt,
            subjects,
            suite,
            progress,
            journal: git_dir.join(format!("hcl-ablate-{key:016x}")),
            made: BTreeMap::new(),
            effort: Effort::default(),
            failures_in_a_row: 0,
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

    fn execute(&self, prompt: &str, cases: &[String]) -> Result<Counts> {
        let unwritable = |cause| Error::io("write", "a temporary file", &cause);
        let folder = tempfile::tempdir().map_err(unwritable)?;
        let prompt_file = folder.path().join("prompt.txt");
        let cases_file = folder.path().join("cases.txt");
        let results_file = folder.path().join("results.json");
        let case_lines: String = cases.iter().map(|case| format!("{case}\n")).collect();
        std::fs::write(&prompt_file, prompt).map_err(unwritable)?;
        std::fs::write(&cases_file, case_lines).map_err(unwritable)?;
        let env = [
            ("HCL_PROMPT", prompt_file.as_path()),
            ("HCL_CASES", cases_file.as_path()),
            ("HCL_RESULTS", results_file.as_path()),
        ];
        let world = &self.workspace.world;
        // A test runner exits 1 when a case fails, so only the results say whether the run worked.
        let ended =
            hcl_base::shell::run(self.suite.command, &world.folder, self.suite.timeout, &env);
        if !results_file.exists() {
            let why = ended
                .err()
                .unwrap_or("it wrote nothing to $HCL_RESULTS".to_owned());
            return Err(Error::new(why));
        }
        let side = input::runs(world, &results_file.to_string_lossy())?;
        let results = self.suite.reader.results(&[side], &mut Vec::new())?;
        let all: Vec<_> = results
            .cases
            .iter()
            .map(|(name, _)| own_name(name).to_owned())
            .collect();
        let wanted = if cases.is_empty() { &all } else { cases };
        let mut counts = Counts::new();
        for name in wanted {
            if let Some((passes, attempts)) = results.counts(name) {
                let count = Count {
                    passed: passes as u32,
                    failed: (attempts - passes) as u32,
                };
                counts.insert(name.clone(), count);
            }
        }
        Ok(counts)
    }

    fn survive(&mut self, error: Error) -> Result<Counts> {
        self.effort.failed_runs += 1;
        self.failures_in_a_row += 1;
        let has_ever_worked = self.effort.failed_runs < self.effort.runs;
        if self.failures_in_a_row >= MOST_FAILURES && !has_ever_worked {
            let error = Error::new(format!(
                "the command failed {MOST_FAILURES} times, and never gave results: {}",
                error.message
            ));
            return Err(error.hint("it must write one run's results to $HCL_RESULTS, in a format that `hcl eval` reads"));
        }
        (self.progress)(&format!(
            "run {} gave no results: {}\n",
            self.effort.runs, error.message
        ));
        Ok(Counts::new())
    }
}
