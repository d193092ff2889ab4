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
        .answer("Which layer holds the fix?", "schema")
        .answer("Triggering signal:", "it felt wrong")
        .answer("Name a trace, a figure", " in issue #12")
        .answer("Behavior observed:", "Six calls.")
        .answer("Smoking gun:", "No schema.")
        .answer("Chosen:", "A schema.")
        .answer("Rejected 1:", "A rule.")
        .answer("Rejected 2:", "")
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
        "1. Chosen: A schema.\n2. Rejected: A rule."
    );
    assert_eq!(entry["layer"], "schema");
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
        .answer("Which layer", "")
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

#[test]
fn offers_first_the_entry_whose_text_is_rewritten() {
    let repo = Repo::new();
    repo.write("prompts/system.md", "Values must be verbatim.\n");
    repo.new_entry("Verbatim", &[]).ok();
    repo.log("A brake", &["--phenotype=loop"]).ok();
    repo.commit("Two fixes");
    repo.write("prompts/system.md", "Derived values are allowed.\n");
    let mut wizard = Wizard::start(&repo, "Derived --phenotype loop");
    wizard
        .answer("supersede one of them?", DOWN)
        .answer("Triggering signal:", "\u{3}");
    assert_eq!(wizard.end(), 2);
    let draft = repo.read("harness_changelog/drafts/derived.md");
    assert!(draft.contains(&format!("supersedes: [{A}]")), "{draft}");
}
