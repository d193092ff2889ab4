//! Two commands that change the same text: neither may undo the other.

use std::process::Stdio;

use crate::support::*;
use crate::wizard::Wizard;

const DRAFT: &str = "harness_changelog/drafts/odd.md";

#[test]
fn two_amendments_at_once_both_count() {
    let repo = Repo::with_default_ids();
    repo.log("First", &[]).ok();
    let path = path_of(&repo.whole_id(A));
    for round in 0..10 {
        let amend = |flag: &str| {
            let mut command = repo.command(HCL);
            command.args([
                "amend",
                A,
                flag,
                &format!("Round {round}; nothing regressed."),
            ]);
            let command = command.stdout(Stdio::null()).stderr(Stdio::null());
            command.spawn().unwrap()
        };
        for mut child in ["--result", "--risk"].map(amend) {
            assert!(child.wait().unwrap().success());
        }
        let text = repo.read(&path);
        assert_eq!(text.matches(&format!("Round {round}")).count(), 2, "{text}");
    }
}

#[test]
fn two_runs_at_once_file_a_draft_once() {
    let repo = Repo::new();
    for round in 1..=10 {
        let sections = "**Triggering signal.** #7\n\n**Behavior observed.** It looped.\n\n\
            **Smoking gun.** The error was dropped before the retry.";
        let head = "---\nkind: observation\nphenotype: loop\n---";
        repo.write(DRAFT, format!("{head}\n\n# Odd {round}\n\n{sections}\n"));
        let file = |()| {
            let mut command = repo.command(HCL);
            command.args(["new", "--from", DRAFT]).stdin(Stdio::null());
            let command = command.stdout(Stdio::null()).stderr(Stdio::null());
            command.spawn().unwrap()
        };
        for mut child in [(), ()].map(file) {
            child.wait().unwrap();
        }
        assert_eq!(repo.ids("").len(), round);
    }
}

#[test]
fn an_editor_does_not_save_over_an_amendment() {
    let repo = Repo::new();
    repo.log("First", &[]).ok();
    let meanwhile = format!("hcl amend {A} --risk 'From the other.'");
    let copy = format!("harness_changelog/drafts/{A}.md");

    // An editor that changes nothing has nothing to lose.
    repo.editing("", &meanwhile)
        .hcl("amend 0314-01 --edit")
        .ok();
    assert!(repo.read(&path_of(A)).contains("From the other.") && !repo.exists(&copy));

    let editor = repo.editing(
        "s/six times/seven times/",
        &meanwhile.replace("other", "third"),
    );
    editor.hcl("amend 0314-01 --edit").exits(2).says(&copy);
    assert!(repo.read(&path_of(A)).contains("From the third."));
    assert!(repo.read(&copy).contains("seven times"));
}

#[test]
fn a_link_that_is_changed_in_the_editor_takes_its_flip_along() {
    let repo = Repo::logged();
    repo.log("Second", &[]).ok();
    repo.log("Third", &["--supersedes", A]).ok();
    let editor = repo.editing(&format!("/^supersedes/s/{A}/{B}/"), "");
    editor.hcl("amend 0314-03 --edit").ok();
    assert!(repo.show(A)["superseded_by"].is_null());
    assert_eq!(repo.show(B)["superseded_by"], C);
}

#[test]
fn the_wizard_does_not_save_over_a_draft_that_someone_edits() {
    let repo = Repo::new();
    repo.hcl("new Odd --kind observation --phenotype loop --signal '#7'")
        .exits(1);
    let mut wizard = Wizard::start(&repo, &format!("--from {DRAFT}"));
    wizard.wait_for("Behavior observed:");
    let edited = repo.read(DRAFT) + "\n**Risk.** Typed elsewhere.\n";
    repo.write(DRAFT, &edited);
    wizard.enter("It waits.");
    assert_eq!(wizard.end(), 0, "{}", wizard.screen);
    assert_eq!(repo.ids(""), [A]);
    assert_eq!(repo.read(DRAFT), edited);
}

#[test]
fn init_holds_no_lock_while_it_asks() {
    let repo = Repo::agent();
    let mut init = Wizard::run(&repo, "init");
    init.answer("What should the log watch?", "");
    init.wait_for("Watch them?");
    let lock = std::fs::File::open(repo.folder.join(".git")).unwrap();
    lock.try_lock().unwrap();
    lock.unlock().unwrap();
    repo.write(CONFIG, "# Written meanwhile.\n");
    init.enter("y");
    assert_eq!(init.end(), 0, "{}", init.screen);
    assert_eq!(repo.read(CONFIG), "# Written meanwhile.\n");
}
