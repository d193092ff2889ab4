//! `hcl new` through a real pseudo-terminal.

use rexpect::process::WaitStatus;
use rexpect::session::{Options, PtySession, spawn_with_options};
use serde_json::json;

use crate::support::*;

const DOWN: &str = "\u{1b}[B";

pub struct Wizard {
    session: PtySession,
    pub screen: String,
}

impl Wizard {
    pub fn start(repo: &Repo, args: &str) -> Self {
        let mut command = repo.command("sh");
        command
            .args(["-c", &format!("stty cols 120 rows 40; exec hcl new {args}")])
            .env("TERM", "xterm");
        let options = Options::new()
            .timeout_ms(Some(60_000))
            .strip_ansi_escape_codes(true);
        Self {
            session: spawn_with_options(command, options).unwrap(),
            screen: String::new(),
        }
    }

    #[track_caller]
    pub fn answer(&mut self, question: &str, keys: &str) -> &mut Self {
        self.screen += &self.session.exp_string(question).unwrap();
        self.session.send(&format!("{keys}\r")).unwrap();
        self.session.flush().unwrap();
        self
    }

    pub fn end(&mut self) -> i32 {
        self.screen += &self.session.exp_eof().unwrap();
        match self.session.process().wait().unwrap() {
            WaitStatus::Exited(_, status) => status,
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn asks_only_about_the_failure_and_offers_to_supersede() {
    let repo = Repo::new();
    repo.log("The brake", &["--phenotype=loop"]).ok();
    repo.commit("First");
    repo.write("agent/tools.py", "1\n");
    let mut wizard = Wizard::start(&repo, "");
    wizard
        .answer("Title:", "Check the columns")
        .answer("What did the agent do wrong?", "loop")
        .answer("supersede one of them?", DOWN)
        .answer("Triggering signal:", "it felt wrong")
        .answer("Name a trace, a figure", " in issue #12")
        .answer("Behavior observed:", "Six calls.")
        .answer("Smoking gun:", "No schema.")
        .answer("Hypothesis 1:", "A rule: lost.")
        .answer("Hypothesis 2:", "A schema: won.")
        .answer("Hypothesis 3:", "")
        .answer("Change made:", "An enum of columns.")
        .answer("Result:", "Nothing regressed.")
        .answer("Regression test pinned:", "none, because it is made up");
    assert_eq!(wizard.end(), 0, "{}", wizard.screen);
    assert!(
        wizard
            .screen
            .contains("A prompt rule. Lost: it is only advice."),
        "{}",
        wizard.screen
    );
    let entry = repo.show(B);
    assert_eq!(
        (
            &entry["component"],
            &entry["phenotype"],
            &entry["supersedes"]
        ),
        (&json!("tool-definition"), &json!("loop"), &json!([A]))
    );
    assert_eq!(
        entry["sections"]["Reasoning considered"],
        "1. A rule: lost.\n2. A schema: won."
    );
    repo.passes("--strict");
}

#[test]
fn ctrl_c_saves_the_answers_as_a_draft() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.write("agent/tools.py", "1\n");
    let mut wizard = Wizard::start(&repo, "Interrupted --phenotype none");
    wizard
        .answer("Which component", DOWN)
        .answer("Triggering signal:", "issue #12")
        .answer("Behavior observed:", "\u{3}");
    assert_eq!(wizard.end(), 2);
    assert!(
        wizard
            .screen
            .contains("hcl new --from harness_changelog/drafts/interrupted.md"),
        "{}",
        wizard.screen
    );
    let draft = repo.read("harness_changelog/drafts/interrupted.md");
    assert!(
        draft.contains("signal.** issue #12") && draft.contains("files_changed: [agent/tools.py]"),
        "{draft}"
    );
    assert!(repo.ids("").is_empty());
}
