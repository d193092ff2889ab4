//! Which files an entry takes: what its author staged, committed or named.

use serde_json::json;

use crate::support::*;

const PROMPT: &str = "prompts/system.md";

fn append(repo: &Repo, line: &str) {
    repo.write(PROMPT, format!("{}{line}\n", repo.read(PROMPT)));
}

fn with_staged_rule() -> Repo {
    let repo = Repo::new();
    append(&repo, "Never promise a refund.");
    repo.git("add prompts");
    repo
}

#[test]
fn a_staged_edit_leaves_the_rest_out() {
    let repo = with_staged_rule();
    append(&repo, "Talk like a pirate.");
    repo.write("agent/hooks.py", "1\n");
    repo.write("notes.txt", "Call Dana\n");
    repo.new_entry("Refunds", &["--component=hooks", "--dry-run"])
        .exits(2)
        .says("git add agent/hooks.py");
    repo.new_entry("Refunds", &[])
        .ok()
        .says("left out the unstaged changes to agent/hooks.py, prompts/system.md");
    assert_eq!(repo.show(A)["files_changed"], json!([PROMPT]));
    let text = repo.read(&path_of(A));
    assert!(
        text.contains("a refund") && !text.contains("pirate"),
        "{text}"
    );
    repo.git("add harness_changelog HARNESS_CHANGELOG.md");
    repo.hcl("check --staged")
        .ok()
        .never_says("unlogged-change");
}

#[test]
fn the_branchs_commits_count_beside_the_staged_edit() {
    let repo = Repo::new();
    repo.git("checkout -qb work");
    append(&repo, "Cite the order.");
    repo.write("billing.py", "1\n");
    let first = repo.commit("First half");
    append(&repo, "Never promise a refund.");
    repo.git("add prompts");
    repo.new_entry("Refunds", &[]).ok().says(&format!(
        "covers uncommitted work and {first:.7} \"First half\""
    ));
    assert_eq!(repo.show(A)["files_changed"], json!(["billing.py", PROMPT]));
    let text = repo.read(&path_of(A));
    assert!(text.contains("a refund") && text.contains("Cite the order"));
}

#[test]
fn a_rewritten_staged_line_is_refused_by_new_and_amend() {
    let repo = with_staged_rule();
    repo.replace(PROMPT, "a refund", "money");
    repo.new_entry("Refunds", &[])
        .exits(2)
        .says("git add prompts/system.md");
    repo.git("add prompts");
    repo.new_entry("Refunds", &[]).ok();

    append(&repo, "Cite the order.");
    repo.git("add prompts");
    repo.replace(PROMPT, "the order", "the invoice");
    repo.run(&["amend", A]).exits(2).says("git add");
    repo.git("add prompts");
    append(&repo, "Talk like a pirate.");
    repo.run(&["amend", A]).ok().says("left out");
    let text = repo.read(&path_of(A));
    assert!(text.contains("money") && text.contains("invoice"), "{text}");
    assert!(!text.contains("pirate"), "{text}");
}

#[test]
fn a_staged_edit_that_is_logged_chooses_nothing() {
    let repo = with_staged_rule();
    repo.new_entry("Refunds", &[]).ok();
    for line in ["Cite the order.", "Greet by name."] {
        append(&repo, line);
        repo.run(&["amend", A]).ok().never_says("left out");
    }
    let text = repo.read(&path_of(A));
    assert!(text.contains("Cite the order") && text.contains("Greet by name"));
}

#[test]
fn what_git_stages_by_itself_chooses_nothing() {
    for script in [
        "git mv agent/hooks.py agent/old_hooks.py",
        "git rm -q agent/hooks.py",
        "echo 1 > agent/tools.py && git add -N agent/tools.py",
        "git checkout -qb side && echo 1 > agent/hooks.py && git commit -qam side \
         && git checkout -q - && git merge -q --no-ff --no-commit side",
    ] {
        let repo = Repo::new();
        repo.sh(script).ok();
        append(&repo, "Never promise a refund.");
        repo.new_entry("Refunds", &["--component=system-prompt"])
            .ok();
        assert!(repo.read(&path_of(A)).contains("a refund"), "{script}");
    }
}

#[test]
fn an_edit_to_a_file_whose_rename_is_staged_is_taken() {
    let repo = Repo::new();
    repo.git("mv prompts/system.md prompts/main.md");
    let text = repo.read("prompts/main.md");
    repo.write("prompts/main.md", text + "Cite the order.\n");
    repo.new_entry("Move", &[]).ok();
    assert!(repo.read(&path_of(A)).contains("Cite the order."));
}

#[test]
fn another_entrys_unstaged_change_is_not_taken_back() {
    let repo = Repo::new();
    append(&repo, "Never promise a refund.");
    repo.new_entry("Refunds", &[]).ok();
    repo.write("agent/hooks.py", "1\n");
    repo.git("add agent");
    repo.new_entry("A brake", &[]).ok().never_says("left out");
    assert_eq!(repo.show(B)["files_changed"], json!(["agent/hooks.py"]));
}

#[test]
fn a_named_file_is_taken_though_it_is_not_staged() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.git("add agent");
    append(&repo, "Never promise a refund.");
    repo.new_entry("Refunds", &["--file=prompts/system.md"])
        .ok();
    assert!(repo.read(&path_of(A)).contains("a refund"));
}

#[test]
fn an_unwatched_file_is_taken_only_if_it_was_chosen() {
    let repo = Repo::new();
    for file in [
        "agent/hooks.py",
        "billing.py",
        "notes.txt",
        "docs/a.md",
        "tests/test_a.py",
        "tests/__pycache__/a.pyc",
    ] {
        repo.write(file, "1\n");
    }
    repo.git("add billing.py");
    repo.new_entry("A brake", &[]).ok();
    repo.run(&["amend", A]).ok();
    let files = json!(["agent/hooks.py", "billing.py", "tests/test_a.py"]);
    assert_eq!(repo.show(A)["files_changed"], files);
}

#[test]
fn past_twenty_unwatched_files_none_is_taken() {
    for (count, taken) in [(20, 21), (21, 1)] {
        let repo = with_staged_rule();
        for number in 0..count {
            repo.write(&format!("lib/{number}.txt"), "1\n");
        }
        repo.git("add lib");
        let run = repo.new_entry("Refunds", &[]).ok();
        assert_eq!(run.stderr.contains("took none of the 21"), count == 21);
        assert_eq!(
            repo.show(A)["files_changed"].as_array().unwrap().len(),
            taken
        );
    }
}

#[cfg(unix)]
#[test]
fn what_install_wrote_is_never_taken() {
    for first_line in ["#!/bin/sh", "#!/usr/bin/env python3"] {
        let repo = Repo::new();
        repo.write(
            "scripts/hooks/post-rewrite",
            format!("{first_line}\n# Lint.\n"),
        );
        repo.sh("chmod +x scripts/hooks/post-rewrite").ok();
        repo.commit("Lint\n\nHarness-Change: none");
        repo.git("config core.hooksPath scripts/hooks");
        repo.hcl("install git-hook github claude").ok();
        repo.hcl("check").ok().never_says("unlogged-change");
        append(&repo, "Never promise a refund.");
        repo.git("add -A");
        repo.new_entry("Refunds", &[]).ok();
        assert_eq!(repo.show(A)["files_changed"], json!([PROMPT]));

        repo.sh("echo 'echo mine' >> scripts/hooks/post-rewrite")
            .ok();
        repo.hcl("check").says("unlogged-change");
    }
}

#[cfg(unix)]
#[test]
fn the_wizard_shows_the_files_to_tick() {
    let repo = Repo::new();
    for file in [
        "agent/hooks.py",
        "tests/test_a.py",
        "billing.py",
        "notes.txt",
    ] {
        repo.write(file, "1\n");
    }
    let mut wizard = crate::wizard::Wizard::start(&repo, "--planned");
    wizard
        .answer("Which files are part of this change?", "\u{1b}[B \u{1b}[B ")
        .answer("Change made:", "Cut the hook")
        .answer("Triggering signal:", "#31")
        .answer("Result:", "Not measured");
    assert_eq!(wizard.end(), 0, "{}", wizard.screen);
    let files = json!(["agent/hooks.py", "billing.py"]);
    assert_eq!(repo.show(A)["files_changed"], files);
}

#[test]
fn an_experiment_beside_an_unwatched_change_is_named_and_cannot_be_committed_as_a_quote() {
    let repo = Repo::new();
    repo.sh("echo 1 > billing.py && git add billing.py").ok();
    append(&repo, "Talk like a pirate.");
    let logged = repo.new_entry("Round down", &[]).ok();
    logged.says("took the unstaged changes to prompts/system.md too");
    repo.git("add harness_changelog HARNESS_CHANGELOG.md");
    repo.hcl("check --staged").exits(1).says("stale-snippet");
}

#[test]
fn a_file_in_conflict_is_not_quoted() {
    let repo = Repo::new();
    repo.git("checkout -qb other");
    append(&repo, "Cite the order.");
    repo.commit("Cite");
    repo.git("checkout -q main");
    append(&repo, "Name the table.");
    repo.commit("Name");
    repo.sh("git cherry-pick other").exits(1);
    let refused = repo.new_entry("Cite", &[]).exits(2);
    let refused = refused.says("prompts/system.md is in conflict");
    repo.git("checkout -q --theirs prompts");
    repo.git("add prompts");
    repo.sh(refused.retry()).ok();
    let entry = repo.show(A);
    assert_eq!(
        crate::coverage::quoted(&entry),
        ["Name the table.", "Cite the order."]
    );
}
