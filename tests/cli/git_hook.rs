//! The installed hook, through real commits and merges.

use crate::support::*;

fn rejects_edits_and_takes_entries(top: &Repo, log: &Repo) {
    log.replace(&path_of(A), "six", "ten");
    for commit in [
        "git commit -am Edit".to_owned(),
        format!("git commit -m Edit {}", path_of(A)),
        "git add -A; git commit -m Edit".to_owned(),
    ] {
        log.sh(&commit).exits(1).says("entry-edited");
    }
    top.git("reset -q");
    top.write("unrelated.txt", "The edit is not part of this commit.");
    top.git("add unrelated.txt && git commit -qm Unrelated && git checkout -q .");
    log.log("Second", &["--supersedes", A]).ok();
    top.git("add -A && git commit -qm Second");
}

#[test]
fn in_a_plain_repository_and_a_linked_work_tree() {
    let repo = Repo::logged();
    repo.git("worktree add -q ../linked");
    let linked = repo.at("../linked");
    linked.hcl("install git-hook").ok().says("pre-merge-commit");
    repo.hcl("install git-hook").ok().says("nothing changed");
    rejects_edits_and_takes_entries(&linked, &linked);
    repo.sh("git rm -rq harness_changelog HARNESS_CHANGELOG.md; git commit -m Delete")
        .exits(1)
        .says("entry-removed");
    repo.git("reset -q --hard && git checkout -qb old HEAD~2 && git commit -q --allow-empty -m 'Before the log'");
}

#[test]
fn with_the_log_in_a_subfolder_and_a_hooks_path() {
    let repo = Repo::agent();
    repo.git("config core.hooksPath .githooks");
    let sub = repo.at("my bot");
    sub.hcl("init").ok();
    sub.log("First", &[]).ok();
    sub.hcl("install git-hook")
        .ok()
        .says("../.githooks/pre-commit");
    repo.commit("Start");
    assert!(
        !repo.read(".githooks/pre-commit").contains(HCL),
        "a committed hook names no path of this machine"
    );
    rejects_edits_and_takes_entries(&repo, &sub);
}

#[test]
fn a_merge_that_brings_an_edit_is_stopped() {
    let repo = Repo::logged();
    repo.hcl("install git-hook").ok();
    repo.git("checkout -qb good");
    repo.log("Second", &["--supersedes", A]).ok();
    repo.commit("Second");
    repo.git("checkout -qb bad");
    repo.replace(&path_of(B), "six", "ten");
    repo.commit("Edit an entry that the trunk has never seen");
    repo.git("checkout -q main");
    repo.sh("git merge --no-ff --no-edit bad")
        .exits(1)
        .says("entry-edited");
    repo.git("merge --abort && git merge -q --no-ff --no-edit good");
}

#[test]
fn an_existing_hook_still_runs_and_can_still_fail() {
    let body = "[ ! -e veto ] || exit 1; exit 0";
    let hooks = [
        format!("printf '#!/usr/bin/env bash\\n{body}' >.git/hooks/pre-commit"),
        "printf '#!/usr/bin/env perl\\nexit(-e \"veto\" ? 1 : 0)' >.git/hooks/pre-commit"
            .to_owned(),
        format!("printf '#!/bin/sh\\n{body}' >ours; ln -s ../../ours .git/hooks/pre-commit"),
    ];
    for hook in hooks {
        let repo = Repo::logged();
        repo.sh(&format!(
            "mkdir -p .git/hooks; {hook}; chmod +x .git/hooks/pre-commit"
        ))
        .ok();
        repo.commit("Our hook");
        repo.hcl("install git-hook").ok();
        repo.hcl("install git-hook").ok().says("nothing changed");
        rejects_edits_and_takes_entries(&repo, &repo);
        repo.sh("touch veto; git commit --allow-empty -m Vetoed")
            .exits(1);
    }
}

#[test]
fn with_husky_the_users_own_file_is_extended() {
    let repo = Repo::logged();
    repo.git("config core.hooksPath .husky/_");
    repo.write(".husky/pre-commit", "npm test\n");
    repo.hcl("install git-hook").ok();
    let hook = repo.read(".husky/pre-commit");
    assert!(
        hook.contains("hcl check --staged")
            && hook.ends_with("fi\nnpm test\n")
            && !repo.exists(".husky/_"),
        "{hook}"
    );
}

#[test]
fn an_entry_that_commit_all_leaves_behind_is_named() {
    let repo = Repo::logged();
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    repo.log("Second", &["--supersedes", A]).ok();
    repo.git("add -u");
    let found = repo.diagnostics("--staged");
    assert_eq!(found.len(), 3, "{found:#?}");
    assert!(found.iter().all(|found| {
        found["hint"]
            .as_str()
            .unwrap()
            .starts_with(&format!("{B} is written, and not staged"))
    }));
    repo.fails_until_mended("--staged --strict", "broken-link");
    assert_eq!(repo.show(A)["superseded_by"], B);
}

#[test]
fn installing_again_after_a_move_replaces_the_old_folders_check() {
    let repo = Repo::agent();
    for name in ["old place", "other"] {
        repo.at(name).sh("hcl init && hcl install git-hook").ok();
    }
    repo.at("old place")
        .new_entry("First", &["--file=hooks.py"])
        .ok();
    repo.git("add -A && git commit -qm Logs && git mv 'old place' new");
    repo.sh("git commit -qm Move")
        .exits(1)
        .says("hcl install git-hook");
    repo.hcl("-C new install git-hook").ok();
    repo.git("commit -qm Move");
    assert!(repo.read(".git/hooks/pre-commit").contains("-C other"));
    repo.replace(&format!("new/{}", path_of(A)), "six", "ten");
    repo.sh("git commit -am Edit").exits(1).says("entry-edited");
}

#[test]
fn installing_keeps_the_check_of_a_log_on_another_branch() {
    let repo = Repo::agent();
    repo.git("checkout -qb work");
    repo.at("theirs")
        .sh("hcl init && hcl install git-hook")
        .ok();
    repo.commit("A log");
    repo.sh("git checkout -q main && rm -rf theirs && hcl init && hcl install git-hook")
        .ok();
    assert!(repo.read(".git/hooks/pre-commit").contains("-C theirs"));
}
