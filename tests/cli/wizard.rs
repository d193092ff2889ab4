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
        Self::run(repo, &format!("new {args}"))
    }

    pub fn run(repo: &Repo, args: &str) -> Self {
        let mut command = repo.command("sh");
        command
            .args(["-c", &format!("stty cols 120 rows 40; exec hcl {args}")])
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
        self.wait_for(question);
        self.enter(keys)
    }

    #[track_caller]
    pub fn wait_for(&mut self, question: &str) {
        self.screen += &self.session.exp_string(question).unwrap();
    }

    pub fn enter(&mut self, keys: &str) -> &mut Self {
        self.session.send(&format!("{keys}\r")).unwrap();
        self.session.flush().unwrap();
        self
    }

    fn interrupt_after(&mut self, typed: &str) {
        self.enter(&format!("{typed}\u{3}"));
        assert_eq!(self.end(), 2, "{}", self.screen);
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
        .answer("What prompted this?", "loop")
        .answer("Change made:", "Check the columns. They are an enum now.")
        .answer("supersede one of them?", DOWN)
        .answer("Triggering signal:", "it felt wrong")
        .answer("Name a trace, a figure", " in issue #12")
        .answer("Behavior observed:", "Six calls.")
        .answer("Smoking gun:", "No schema.")
        .answer("Idea 1:", "A schema.")
        .answer("Idea 2:", "")
        .answer("Which idea won?", "")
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
        format!("1. Chosen: A schema.\n2. Rejected: keeping {A} (The brake), which this replaces.")
    );
    assert_eq!(entry["title"], "Check the columns");
    repo.passes("--strict");
}

#[test]
fn ctrl_c_saves_the_answers_as_a_draft() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.write("agent/tools.py", "1\n");
    let mut wizard = Wizard::start(&repo, "Interrupted --phenotype none");
    wizard
        .answer("Change made in hooks:", "")
        .answer("Change made in tool-definition:", "An enum.")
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
fn an_answer_that_ctrl_c_cuts_short_is_kept_and_never_filed_as_whole() {
    let draft = "harness_changelog/drafts/cut.md";
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    let mut wizard = Wizard::start(&repo, "Cut --planned --change Cut. --result 'Not measured'");
    wizard.wait_for("Triggering signal:");
    wizard.interrupt_after("It \"looped\": # in");
    let retry = format!("new --from {draft} --dry-run");
    repo.hcl(&retry).exits(1).says("signal is missing");
    repo.hcl(&format!("{retry} --signal '#3'"))
        .ok()
        .says("is left out: It \"looped\": # in");

    let mut wizard = Wizard::start(&repo, &format!("--from {draft}"));
    wizard.answer("Triggering signal:", " issue #12");
    assert_eq!(wizard.end(), 0, "{}", wizard.screen);
    let signal = &repo.show(A)["sections"]["Triggering signal"];
    assert_eq!(signal, "It \"looped\": # in issue #12");
    assert!(!repo.read(&path_of(A)).contains("unfinished"));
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

#[test]
fn a_planned_change_of_two_components_takes_five_answers() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.write("agent/tools.py", "1\n");
    let mut wizard = Wizard::start(&repo, "");
    wizard
        .answer("What prompted this?", "planned")
        .answer("Change made in hooks:", "Allow searches")
        .answer("Triggering signal:", "#31")
        .answer("Result:", "Not measured")
        .answer("Change made in tool-definition:", "Add a search tool");
    assert_eq!(wizard.end(), 0, "{}", wizard.screen);
    let part = repo.show(B);
    assert_eq!(part["part_of"], A);
    assert_eq!(part["sections"]["Result"], "Not measured");
    assert_eq!(repo.sh("ls harness_changelog/drafts").stdout, "");
    repo.passes("--strict");
}

#[test]
fn a_fix_with_a_trace_and_eval_files_is_asked_for_no_behavior_and_no_test() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.write("run.jsonl", crate::trace_formats::looping());
    repo.write("before.xml", crate::eval::junit(&["a!"]));
    repo.write("after.xml", crate::eval::junit(&["a"]));
    let mut wizard = Wizard::start(&repo, "");
    wizard
        .answer("What prompted this?", "loop")
        .answer("Which files are part of this change?", "")
        .answer("Change made:", "Stop on the second error")
        .answer("Triggering signal:", "run.jsonl 1-2")
        .answer("Smoking gun:", "The error was dropped.")
        .answer("Idea 1:", "A hook always runs.")
        .answer("Idea 2:", "A retry with `a | b`")
        .answer("Idea 3:", "")
        .answer("Which idea won?", "1")
        .answer("Result:", "before.xml after.xml");
    assert_eq!(wizard.end(), 0, "{}", wizard.screen);
    assert!(
        repo.read(&path_of(A))
            .contains("Rejected: A retry with `a | b`")
    );
    repo.passes("--strict");
}

#[test]
fn each_answer_is_saved_and_a_warning_can_be_mended() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    let mut wizard = Wizard::start(&repo, "--planned");
    wizard
        .answer("Change made:", "Cut the hook")
        .answer("Triggering signal:", "#31")
        .answer("Result:", "It works.");
    wizard.session.exp_string("silent-result").unwrap();
    let draft = repo.read("harness_changelog/drafts/cut-the-hook.md");
    assert!(
        draft.contains("#31") && draft.contains("It works."),
        "{draft}"
    );
    wizard.answer("Result, again:", "Nothing regressed.");
    assert_eq!(wizard.end(), 0, "{}", wizard.screen);
    assert_eq!(
        repo.show(A)["sections"]["Result"],
        "It works. Nothing regressed."
    );
    repo.passes("--strict");
}

#[test]
fn a_commits_subject_is_offered_for_editing() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.commit("Stop the loop (#7)");
    let mut wizard = Wizard::start(&repo, "--commit HEAD --planned --result 'Not measured'");
    wizard
        .answer("The commit's subject", " at the second error")
        .answer("Change made:", "A hook counts the errors.");
    assert_eq!(wizard.end(), 0, "{}", wizard.screen);
    assert_eq!(repo.show(A)["title"], "Stop the loop at the second error");
    assert!(!wizard.screen.contains("the title is the commit's"));
}

#[test]
fn a_further_part_that_is_resumed_has_its_own_title_and_no_other_parts_idea() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.write("agent/tools.py", "1\n");
    repo.replace("prompts/system.md", "Be brief.", "Cite every source table.");
    let mut wizard = Wizard::start(&repo, "--planned --signal '#4' --result 'Not measured'");
    wizard
        .answer("Change made in hooks:", "Cap")
        .answer("Change made in system-prompt:", "Cite")
        .answer("Chosen:", "It always holds.")
        .wait_for("Change made in tool-definition:");
    wizard.interrupt_after("Limit the");

    let mut wizard = Wizard::start(&repo, "--from harness_changelog/drafts/cap.md");
    wizard.answer("Change made:", " rows");
    assert_eq!(wizard.end(), 0, "{}", wizard.screen);
    assert_eq!(repo.show(C)["title"], "Limit the rows");
    assert!(!repo.read(&path_of(C)).contains("always holds"));
}
