//! Entries that follow another: corrections, reversals, and the parts of one change.

use serde_json::{Value, json};

use crate::support::*;

fn stats(repo: &Repo) -> Value {
    repo.hcl("stats --json").ok().json()
}

#[test]
fn the_parts_of_one_change_supersede_once_and_are_one_recurrence() {
    let repo = Repo::new();
    repo.log("Bandage", &["--case=sales"]).ok();
    repo.commit("Bandage");
    repo.write("agent/hooks.py", "HOOKS = [none]\n");
    repo.write("agent/tools.py", "TOOLS = []\n");
    repo.new_entry("Cure", &["--case=sales", "--supersedes=01"])
        .exits(1);
    let part = |flags: &str| {
        repo.hcl(&format!(
            "new --from harness_changelog/drafts/cure.md {flags}"
        ))
    };
    part("--component tool-definition").ok();
    repo.log("Cure", &["--supersedes=01", "--dry-run"])
        .exits(1)
        .says(&format!("--part-of {B}"));
    part("--component hooks")
        .ok()
        .says(&format!("{A} is already superseded by {B}"));
    assert_eq!(repo.ids("--current"), [C, B]);
    assert_eq!(repo.show(C)["part_of"], B);
    assert_eq!(stats(&repo)["recurrences"][0]["times"], 1);
    repo.passes("--strict");
}

#[test]
fn each_way_to_log_a_reversal_ends_the_fix() {
    let said = "--status reverted --signal '#88' --behavior Early. --result 'Nothing regressed.'";
    for way in [
        "Revert --kind observation --supersedes 01 --file agent/hooks.py",
        "--verifies 01",
        "--corrects 01",
    ] {
        let repo = Repo::logged();
        repo.hcl(&format!("new {way} {said}")).ok();
        let stats = stats(&repo);
        assert_eq!(
            [&stats["shipped"], &stats["ended"][0]["reverted"]],
            [&json!(1), &json!(true)],
            "{way}"
        );
        let guide = repo.hcl("guide agent/hooks.py --json").ok().json();
        assert_eq!(
            [&guide["current"]["total"], &guide["tried"]["total"]],
            [0, 1],
            "{way}"
        );
    }
}

#[test]
fn an_edit_that_was_set_aside_is_filed_as_a_correction() {
    let repo = Repo::logged();
    repo.replace(&path_of(A), "six", "ten");
    let restored = repo.hcl("restore").ok();
    let said = restored.stdout + &restored.stderr;
    repo.sh(said
        .lines()
        .find(|line| line.trim().starts_with("hcl new"))
        .unwrap())
        .ok();
    let correction = repo.show(B);
    assert_eq!(
        [&correction["corrects"], &correction["supersedes"]],
        [&json!(A), &json!([A])]
    );
    assert_eq!(
        correction["sections"]["Behavior observed"],
        "The agent called run_sql ten times."
    );
    repo.hcl(&format!("new --from {}", path_of(A))).ok();
    assert_eq!(
        repo.show(C)["corrects"],
        Value::Null,
        "an entry may also serve as a template"
    );
}

#[test]
fn a_correction_keeps_the_commit_the_checks_and_the_deleted_files_of_its_entry() {
    let repo = Repo::new();
    repo.write("tests/test_old.py", "");
    repo.commit("A test");
    repo.sh("rm tests/test_old.py; echo 'brake()' >>agent/hooks.py")
        .ok();
    repo.new_entry("Brake", &[]).ok();
    repo.commit("Brake");
    repo.hcl("new --verifies 01 --signal '9 → 0' --result 'Nothing regressed.'")
        .ok();
    repo.commit("Verify");
    repo.hcl("new --corrects 01 --risk Mended.")
        .ok()
        .never_says("warning");
    repo.commit("Correct");
    assert_eq!(repo.show(C)["verified_by"], json!([B]));
    assert_eq!(
        repo.hcl("why agent/hooks.py:2 --json").ok().json()["entries"][0]["id"],
        C
    );
}

#[test]
fn a_correction_says_what_it_drops_and_why_it_cannot_be_made() {
    let repo = Repo::logged();
    repo.hcl("new --corrects 01 --hypothesis One --hypothesis Two --dry-run")
        .ok()
        .never_says("now has");
    repo.hcl("new --corrects 01 --hypothesis One")
        .ok()
        .says("had 2 items, and now has 1");
    repo.hcl("new --corrects 01 --risk Again.")
        .exits(1)
        .says(&format!("--corrects {B}"));
    repo.log("Another fix", &["--supersedes=02"]).ok();
    repo.hcl("new --corrects 01 --risk Again.")
        .exits(1)
        .says("stays as it is");
}

#[test]
fn no_hint_offers_to_correct_an_entry_that_is_superseded() {
    let repo = Repo::logged();
    repo.log("Second", &["--supersedes", A]).ok();
    repo.commit("Second");
    repo.replace(&path_of(A), "six", "ten");
    repo.hcl("check")
        .exits(1)
        .says("it is superseded")
        .never_says("--corrects");
    repo.hcl("restore")
        .ok()
        .says("the edited text is in")
        .never_says("--from");
    repo.passes("");
}

#[test]
fn a_reversal_is_named_for_its_fix_and_any_other_entry_is_asked_for_a_title() {
    let repo = Repo::logged();
    let said = "--kind observation --signal '#88' --behavior Early.";
    repo.hcl(&format!("new {said} --status reverted --supersedes 01"))
        .ok();
    let title = repo.show(A)["title"].as_str().unwrap().to_owned();
    assert_eq!(repo.show(B)["title"], format!("Revert: {title}"));

    let refused = repo.hcl(&format!("new {said}")).exits(1);
    repo.sh(refused.retry())
        .exits(1)
        .says("the title is missing");
    repo.sh(&refused.retry().replace("'...'", "Seen")).ok();
    assert_eq!(repo.show(C)["title"], "Seen");
}
