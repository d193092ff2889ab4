//! `hcl prompt ablate`

use std::time::Duration;

use hcl_base::error::Result;
use hcl_evidence::ablation::{self, Verdict};
use hcl_prompt::{Prompt, Size};
use serde::Serialize;

use crate::ablate::{EvalCommand, Subject, Suite};
use crate::entry::EntryId;
use crate::evidence::eval;
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct Request {
    /// Test only the rules that these entries added
    #[arg(value_name = "ID")]
    pub ids: Vec<String>,
    /// The shell command that runs your evals. It reads the prompt from the file $HCL_PROMPT and
    /// the cases from $HCL_CASES, and writes its results to $HCL_RESULTS
    #[arg(long, value_name = "COMMAND")]
    pub run: String,
    /// Also test the rules whose entries name no eval cases, by running the whole suite
    #[arg(long)]
    pub all: bool,
    /// How long one run may take
    #[arg(long, value_name = "SECONDS", default_value_t = 1800)]
    pub timeout: u64,
    /// Say how many runs it would take, and run nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub options: eval::Options,
}

#[derive(Serialize)]
pub struct Response {
    pub case_runs: usize,
    /// Of the command.
    pub runs: usize,
    pub failed_runs: usize,
    /// Of the rules that can be cut; an estimate.
    pub spare_tokens: usize,
    pub rules: Vec<Tried>,
}

#[derive(Serialize)]
pub struct Tried {
    pub text: String,
    pub file: String,
    pub line: usize,
    pub entries: Vec<EntryId>,
    pub cases: Vec<String>,
    pub verdict: Verdict,
    pub why: String,
    #[serde(skip)]
    pub is_cut: bool,
}

pub fn run(
    workspace: &Workspace,
    prompt: &Prompt,
    subjects: Vec<Subject>,
    request: &Request,
    progress: &dyn Fn(&str),
) -> Result<Response> {
    let suite = Suite {
        workspace,
        command: &request.run,
        timeout: Duration::from_secs(request.timeout),
        reader: eval::ResultReader::new(workspace, &request.options)?,
    };
    let mut command = EvalCommand::new(prompt, &subjects, suite, progress)?;
    let cases = subjects
        .iter()
        .map(|subject| subject.cases.clone())
        .collect();
    let missing = workspace.config()?.results.missing;
    let trials = ablation::ablate(&mut command, cases, request.all, missing)?;
    let effort = command.finish();
    let mut response = Response {
        case_runs: effort.case_runs,
        runs: effort.runs,
        failed_runs: effort.failed_runs,
        spare_tokens: 0,
        rules: Vec::new(),
    };
    for (Subject { rule, entries, .. }, trial) in subjects.into_iter().zip(trials) {
        let is_cut = trial.is_cut();
        if is_cut {
            response.spare_tokens += Size::of(&rule.text).tokens;
        }
        response.rules.push(Tried {
            text: rule.text,
            file: rule.origin.file.to_string(),
            line: rule.origin.line,
            entries,
            cases: trial.cases,
            verdict: trial.verdict,
            why: trial.why,
            is_cut,
        });
    }
    Ok(response)
}
