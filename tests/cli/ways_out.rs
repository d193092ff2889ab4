//! An error in a committed entry prints commands, and they lead to green.

use crate::support::*;

const TRACE: &str = "harness_changelog/traces/run.txt";

/// A branch on which entry [`B`] has `old` replaced by `new`, and is not in the last commit.
fn committed(keys: &str, old: &str, new: &str) -> Repo {
    let repo = Repo::logged();
    repo.configure(keys);
    repo.commit("Configure");
    repo.git("checkout -qb work");
    assert!(entry(B).contains(old), "{old}");
    repo.write(&path_of(B), entry(B).replacen(old, new, 1));
    repo.hcl("index").ok();
    repo.commit("Log");
    repo.commit("Later");
    repo
}

/// The commands of the one error, which must be of this rule.
#[track_caller]
fn commands(repo: &Repo, options: &str, rule: &str) -> Vec<String> {
    assert_eq!(repo.errors(options), [rule]);
    serde_json::from_value(repo.diagnostics(options)[0]["commands"].clone()).unwrap()
}

fn with_editor(repo: &Repo, script: &str) -> Repo {
    repo.env("EDITOR", &format!("sed -i.bak -e '{script}'"))
}

#[test]
fn a_frozen_entry_is_mended_by_a_correction_in_the_editor() {
    let cases = [
        (
            "missing-section",
            "The error was dropped.",
            "TODO",
            "s/^\\(..Smoking gun...\\).*/\\1 A retry./",
        ),
        (
            "no-signal",
            "conv-7d21, turns 4–9",
            "A hunch",
            "s/A hunch/Issue #7/",
        ),
        (
            "no-files",
            "[agent/hooks.py]",
            "[]",
            "s/^files_changed.*/files_changed: [agent\\/hooks.py]/",
        ),
        (
            "missing-trace",
            "trace_refs: []",
            "trace_refs: [gone.txt]",
            "s/gone.txt//",
        ),
        (
            "broken-link",
            "commit: null",
            "verifies: NOPE-1",
            "/^verifies/d",
        ),
        ("invalid-entry", "commit: null", "commit: #60", "/^commit/d"),
    ];
    for (rule, old, new, script) in cases {
        let repo = committed("", old, new);
        let correction = format!("hcl new --corrects {B} --edit");
        assert_eq!(commands(&repo, "", rule), [correction]);
        with_editor(&repo, script).fails_until_mended("", rule);
        repo.commit("Correct");
        repo.passes("--base main");
    }
}

#[test]
fn a_flag_is_printed_where_its_value_is_known() {
    let cases = [
        ("invalid-entry", "kind: change\n", "", "--kind change"),
        (
            "invalid-entry",
            "component: hooks\n",
            "",
            "--component hooks",
        ),
        ("invalid-entry", "shipped", "superseded", "--status shipped"),
        (
            "multiple-components",
            "agent/hooks.py",
            "agent/hooks.py, prompts/system.md",
            "--component hooks --file agent/hooks.py",
        ),
    ];
    for (rule, old, new, flags) in cases {
        let repo = committed("freeze = 'merge'", old, new);
        assert_eq!(
            commands(&repo, "", rule),
            [format!("hcl amend {B} {flags}")]
        );
        repo.fails_until_mended("", rule);

        let repo = committed("", old, new);
        let correction = format!("hcl new --corrects {B} {flags}");
        assert_eq!(commands(&repo, "", rule), [correction]);
        repo.fails_until_mended("", rule);
    }
}

#[test]
fn an_entry_in_review_is_amended_and_an_uncommitted_one_is_just_edited() {
    let repo = committed("freeze = 'merge'", "The error was dropped.", "TODO");
    let amend = format!("hcl amend {B} --edit");
    assert_eq!(commands(&repo, "", "missing-section"), [amend]);
    repo.git("reset -q main");
    assert_eq!(commands(&repo, "", "missing-section"), [""; 0]);
}

#[test]
fn what_no_later_commit_can_mend_rewrites_the_branch() {
    let key = fake_key();
    let own_pointer = format!("superseded_by: {B}");
    let cases = [
        ("invalid-entry", "kind: change", "kind: chore"),
        ("secret", "Six calls.", &key),
        (
            "broken-link",
            "superseded_by: null",
            "superseded_by: NOPE-1",
        ),
        ("broken-link", "superseded_by: null", &own_pointer),
    ];
    for (rule, old, new) in cases {
        let repo = committed("", old, new);
        let reset = format!("git reset --soft {:.7}", repo.git("rev-parse main"));
        assert_eq!(commands(&repo, "", rule), [reset.as_str()]);
        repo.sh(&reset).ok();
        repo.replace(&path_of(B), new, old);
        repo.hcl("index").ok();
        repo.commit("Again");
        repo.passes("--strict");
    }
}

#[test]
fn a_rewrite_takes_back_no_commit_of_the_trunk_or_of_a_merge() {
    let repo = committed("", "kind: change", "kind: chore");
    let reset = format!("git reset --soft {:.7}", repo.git("rev-parse main"));
    assert_eq!(commands(&repo, "--base main~", "invalid-entry"), [reset]);
    repo.git("checkout -q main && git merge -q --no-ff --no-commit work");
    assert_eq!(commands(&repo, "", "invalid-entry"), ["git merge --abort"]);
    repo.commit("Merge");
    assert_eq!(commands(&repo, "--base HEAD~", "invalid-entry"), [""; 0]);
    repo.hcl("check --base HEAD~").says("the trunk holds it");
}

#[test]
fn a_credential_in_a_trace_needs_a_rewrite_only_once_it_is_committed() {
    let repo = Repo::logged();
    repo.write(TRACE, "clean\n");
    let base = repo.commit("A trace");
    repo.git("checkout -qb work");
    repo.write(TRACE, fake_key());
    assert_eq!(commands(&repo, "", "secret"), [""; 0]);
    repo.commit("Leak");
    let reset = format!("git reset --soft {base:.7}");
    assert_eq!(commands(&repo, "", "secret"), [reset]);
}

#[test]
fn a_correction_excuses_neither_a_credential_nor_itself() {
    let repo = committed("", "Six calls.", &fake_key());
    repo.hcl(&format!("new --corrects {B} --behavior Six."))
        .ok();
    assert_eq!(repo.errors(""), ["secret"]);

    let own = format!("superseded_by: {B}\ncorrects: {B}");
    let repo = committed("", "superseded_by: null", &own);
    assert_eq!(repo.errors(""), ["broken-link"]);
}

/// Picks the trunk's last commit onto a release branch that lacks the one before it.
fn backport(repo: &Repo) {
    repo.git("checkout -qb release main~2 && git checkout -qb backport");
    repo.sh("git cherry-pick -n main || true; hcl index").ok();
    repo.commit("Backport");
}

#[test]
fn a_backport_fetches_its_trace() {
    let repo = Repo::logged();
    repo.write(TRACE, "one\n");
    repo.commit("A trace");
    repo.log("Second", &["--trace=run.txt"]).ok();
    repo.commit("Second");
    backport(&repo);
    let checkout = format!("git checkout main -- {TRACE}");
    assert_eq!(
        commands(&repo, "--base release", "missing-trace"),
        [checkout]
    );
    let elsewhere = repo.at("agent");
    elsewhere.fails_until_mended("--base release", "missing-trace");
}

#[test]
fn a_backport_fetches_the_entry_that_it_verifies() {
    let repo = Repo::new();
    repo.log("First", &[]).ok();
    repo.commit("First");
    repo.log("Checked", &["--verifies", A]).ok();
    repo.commit("Verify");
    backport(&repo);
    repo.fails_until_mended("--base release", "broken-link");
    assert_eq!(repo.ids("").len(), 2);
}

#[test]
fn a_backport_fetches_the_successor_of_its_flip() {
    let repo = Repo::logged();
    repo.log("Second", &[]).ok();
    repo.commit("Second");
    repo.hcl(&format!("supersede {A} --by {B}")).ok();
    repo.commit("Flip");
    backport(&repo);
    repo.fails_until_mended("--base release", "broken-link");
    assert_eq!(repo.show(A)["superseded_by"], B);
}

#[test]
fn a_trace_that_git_ignores_is_staged_all_the_same() {
    let repo = Repo::new();
    repo.write("harness_changelog/.gitignore", "*.txt\n");
    repo.write(TRACE, "one\n");
    repo.log("First", &["--trace=run.txt"]).ok();
    repo.git("add -A");
    repo.fails_until_mended("--staged", "missing-trace");
}
