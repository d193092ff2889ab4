use hcl_base::error::{Error, Result};
use hcl_base::text::{self, count, quote};
use hcl_evidence::ablation::Verdict;
use serde_json::json;

use super::sources::single;
use crate::cli::exit::Exit;
use crate::cli::terminal::{BOLD, GREEN, PLAIN, RED, Terminal, YELLOW};
use crate::cli::values::OutputArgs;
use crate::ops::ablate::{self, Request, Response, Tried};
use crate::workspace::Workspace;

/// Run your evals with and without each logged rule, to see which ones still earn their place
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hcl prompt ablate --run ./evals.sh --dry-run")]
pub struct Args {
    #[command(flatten)]
    request: Request,
    /// The prompt to test, if the config lists none or several
    #[arg(long, value_name = "SOURCE")]
    prompt: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self, workspace: &Workspace, terminal: &Terminal) -> Result<Exit> {
        let request = &self.request;
        let prompt = single(workspace, self.prompt.as_slice())?.prompt(workspace)?;
        let subjects = crate::ablate::subjects(workspace, &prompt, &request.ids, request.all)?;
        if subjects.is_empty() {
            let error = Error::new("no entry quotes a rule of this prompt");
            return Err(error.hint("`--all` tries the rules that have no entry"));
        }
        let (usual, most) = crate::ablate::runs(&subjects, request.all);
        let plan = format!(
            "{}: about {usual} runs of the command, and {most} at most; checking any cuts adds a few runs of the whole suite and their reruns",
            count(subjects.len(), "rule")
        );
        if request.dry_run {
            if self.output.is_json() {
                terminal
                    .json(&json!({"rules": subjects.len(), "runs": usual, "most_runs": most}))?;
            } else {
                terminal.print(&terminal.wrap(&plan, "", ""))?;
            }
            return Ok(Exit::Done);
        }
        terminal.note(plan);
        let show_step = |step: &str| terminal.status(step);
        let outcome = ablate::run(workspace, &prompt, subjects, request, &show_step);
        // The status line is cleared before an error too.
        terminal.status("");
        let response = outcome?;
        if self.output.is_json() {
            terminal.json(&response)?;
        } else {
            terminal.print(&render(terminal, &response))?;
        }
        Ok(Exit::Done)
    }
}

fn render(terminal: &Terminal, response: &Response) -> String {
    let mut out = String::new();
    for rule in &response.rules {
        let (style, label) = match rule.verdict {
            Verdict::Needed => (GREEN, "needed"),
            Verdict::NotNeeded => (BOLD, "not-needed"),
            Verdict::Harmful => (RED, "harmful"),
            Verdict::Unnoticed => (PLAIN, "unnoticed"),
            Verdict::Unclear => (YELLOW, "unclear"),
            Verdict::Untested => (YELLOW, "untested"),
        };
        out += &terminal.labelled(style, label, &text::shorten(&rule.text, 160));
        let entry = rule
            .entries
            .first()
            .map(|id| format!(", {id}"))
            .unwrap_or_default();
        out += &terminal.wrap(
            &format!("{}:{}{entry}: {}", rule.file, rule.line, rule.why),
            "  ",
            "  ",
        );
    }
    let mut summary = match response.spare_tokens {
        0 => "\nNo cut is proposed.".to_owned(),
        tokens => format!("\nAbout {} could go.", count(tokens, "token")),
    };
    summary += &format!(" It took {}", count(response.case_runs, "case run"));
    if response.failed_runs > 0 {
        summary += &format!(
            ", and {} gave no results",
            count(response.failed_runs, "run")
        );
    }
    out += &format!("{summary}.\n");
    let commands: Vec<_> = response
        .rules
        .iter()
        .filter_map(|rule| command(rule, response))
        .collect();
    if !commands.is_empty() {
        out += if response.rules.iter().any(|rule| rule.is_cut) {
            "\nTo log the outcome, take out each rule that a command cuts, and run:\n"
        } else {
            "\nTo log the outcome, run:\n"
        };
        for command in &commands {
            out += &format!("  {}\n", text::printable(command));
        }
    }
    out
}

/// The command that logs what was found out about a rule.
fn command(rule: &Tried, response: &Response) -> Option<String> {
    let runs = count(response.case_runs, "case run");
    let signal = format!("hcl prompt ablate, {runs}");
    match rule.verdict {
        Verdict::Needed => {
            let id = rule.entries.first()?;
            let result = format!("The rule is needed: {}.", rule.why);
            Some(format!(
                "hcl new --verifies {id} --signal {} --result {}",
                quote(&signal),
                quote(&result)
            ))
        }
        _ if rule.is_cut => Some(cut_command(rule, response, &signal)),
        _ => None,
    }
}

fn cut_command(rule: &Tried, response: &Response, signal: &str) -> String {
    let wording = text::shorten(rule.text.trim_start_matches(['-', '*', ' ']), 60);
    let title = format!("Cut: {wording}");
    let mut command = format!("hcl new {} --planned", quote(&title));
    if let Some(id) = rule.entries.first() {
        let mut its_rules = response
            .rules
            .iter()
            .filter(|other| other.entries.contains(id));
        if its_rules.all(|other| other.is_cut) {
            command += &format!(" --supersedes {id}");
        }
    }
    let finding = match rule.verdict {
        Verdict::Harmful => "Harmful",
        _ => "Not needed",
    };
    let result = format!(
        "{finding}: {}. No case regressed with all cuts made.",
        rule.why
    );
    format!(
        "{command} --signal {} --change 'Removed the rule.' --result {}",
        quote(signal),
        quote(&result)
    )
}
