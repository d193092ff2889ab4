//! No repair loses an entry or a trace, or files one twice.

use crate::resolve::{diverged, titles};
use crate::support::*;

fn log_with_trace(repo: &Repo, title: &str, today: &str) {
    let trace =
        format!(r#"[{{"role":"user","content":"{title}"}},{{"role":"assistant","content":"a"}}]"#);
    repo.write("../run.json", trace);
    repo.env("HCL_TODAY", today)
        .log(title, &["--trace=../run.json"])
        .ok();
    repo.commit(title);
}

#[test]
fn an_uncommitted_entry_with_the_same_title_stays() {
    let (_trunk, clone) = diverged(&[], &[]);
    clone.log("Ours", &["--risk=Keep me"]).ok();
    let uncommitted = clone.read(&path_of(C));
    clone.git(&format!("checkout -q {TOC}"));
    clone.sh("git pull").exits(1);
    clone.hcl("resolve").ok();
    assert_eq!(clone.read(&path_of(C)), uncommitted);
    assert_eq!(titles(&clone), ["First", "Theirs", "Ours", "Ours"]);
    clone.passes("");
}

#[test]
fn each_entry_keeps_its_own_trace() {
    for init in ["init", "init --team"] {
        let repo = Repo::agent();
        repo.hcl(init).ok();
        repo.commit("Start a log");
        repo.git("branch work");
        log_with_trace(&repo, "Theirs", "2026-03-14");
        repo.git("checkout -q work");
        log_with_trace(&repo, "Ours", "2026-03-15");
        repo.sh("git merge --no-commit main");
        repo.hcl("resolve").ok();
        repo.hcl("resolve").ok();
        repo.passes("--staged");
        repo.commit("Merge");
        repo.passes("");
        assert_eq!(titles(&repo), ["Theirs", "Ours"]);
        for id in repo.ids("") {
            let entry = repo.show(&id);
            let name = entry["trace_refs"][0].as_str().unwrap();
            let trace = repo.read(&format!("harness_changelog/traces/{name}"));
            assert!(trace.contains(entry["title"].as_str().unwrap()), "{trace}");
        }
    }
}

#[test]
fn a_squashed_parents_entry_is_not_filed_again_by_its_child() {
    let repo = Repo::new();
    let colleague = repo.cloned("colleague", "");
    for branch in ["parent", "child"] {
        repo.git(&format!("checkout -qb {branch}"));
        repo.log(branch, &[]).ok();
        repo.commit(branch);
    }
    colleague.log("colleague", &[]).ok();
    colleague.commit("colleague");
    repo.git("checkout -q main && git pull -q ../colleague main");
    for branch in ["parent", "child"] {
        repo.git(&format!("checkout -q {branch}"));
        repo.sh("git merge main").exits(1);
        repo.hcl("resolve").ok();
        repo.commit("Merge");
        repo.passes("");
        repo.git(&format!(
            "checkout -q main && git merge -q --squash {branch}"
        ));
        repo.commit("Squash");
    }
    assert_eq!(titles(&repo), ["colleague", "child", "parent"]);
    repo.passes("");
}

#[test]
fn a_resolved_merge_stays_green_when_the_log_becomes_a_teams() {
    let (trunk, clone) = diverged(&[], &[]);
    clone.sh("git pull").exits(1);
    clone.hcl("resolve").ok();
    clone.commit("Merge");
    trunk.git("pull -q ../clone main");
    trunk.hcl("init --team").ok();
    trunk.passes("");
    trunk.hcl("restore").ok();
    assert_eq!(titles(&trunk), ["First", "Theirs", "Ours"]);
}

#[test]
fn an_entry_that_a_merge_lost_is_filed_again() {
    for side in ["ours", "theirs"] {
        let (_trunk, clone) = diverged(&[], &[]);
        clone.sh("git pull").exits(1);
        clone.git(&format!("checkout --{side} ."));
        clone.commit("Take one side");
        clone.fails_until_mended("", "entry-removed");
        clone.commit("Mend");
        clone.passes("");
        assert_eq!(titles(&clone), ["First", "Theirs", "Ours"]);
    }
}

#[test]
fn reverting_a_superseded_entrys_commit_keeps_the_entry() {
    let repo = Repo::logged();
    repo.log("Second", &["--supersedes", A]).ok();
    repo.commit("Second");
    let entry = repo.read(&path_of(A));
    repo.sh("git revert --no-edit HEAD~").exits(1);
    repo.hcl("resolve").ok().says("its entry stays");
    repo.git("revert --continue --no-edit || git revert --skip");
    assert_eq!(repo.read(&path_of(A)), entry);
    repo.passes("");
}

#[cfg(unix)]
#[test]
fn the_hook_names_an_entry_that_a_rebase_dropped() {
    let (_trunk, clone) = diverged(&[], &[]);
    clone.write("notes.txt", "Other work\n");
    clone.git("add -A && git commit -q --amend --no-edit");
    let tip = clone.git("rev-parse --short=7 HEAD");
    clone.sh("git pull --rebase").exits(1);
    clone.git(&format!(
        "checkout --ours harness_changelog {TOC} && git add -A"
    ));
    let command = format!("hcl restore {B} --from {tip}");
    let rebase = clone.sh("git rebase --continue").ok();
    rebase.says("\"Ours\"").says(&command);
    clone.sh(&command).ok();
    assert_eq!(titles(&clone), ["First", "Theirs", "Ours"]);
    clone.passes("--strict");
    clone.passes("--rebased");
}

#[cfg(unix)]
#[test]
fn the_hook_is_silent_when_a_rebase_only_renumbers() {
    let (_trunk, clone) = diverged(&[], &[]);
    clone.sh("git pull --rebase").exits(1);
    clone.hcl("resolve").ok();
    clone.sh("git rebase --continue").ok().never_says("dropped");
}

#[test]
fn another_encoding_or_final_newline_is_no_edit() {
    let repo = Repo::new();
    let text = entry(A);
    let utf16 = format!("\u{feff}{text}");
    let utf16: Vec<_> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    repo.write(&path_of(A), utf16);
    repo.hcl("index").ok();
    repo.commit("As PowerShell saves it");
    for same in [text.as_str(), text.trim_end()] {
        repo.write(&path_of(A), same);
        repo.passes("");
    }
    repo.commit("As UTF-8");
    repo.log("Second", &["--supersedes", A]).ok();
    repo.passes("");
}

#[test]
fn a_formatters_edit_is_named_as_such() {
    for (old, new, cause) in [
        ("six times", "six  times", "only in its spacing"),
        (
            "status: shipped\nkind: change",
            "kind: change\nstatus: shipped",
            "the order of its keys",
        ),
    ] {
        let repo = Repo::logged();
        repo.replace(&path_of(A), old, new);
        repo.hcl("check").exits(1).says(cause);
    }
}

#[test]
fn a_flip_through_status_is_led_to_the_pointer() {
    let repo = Repo::logged();
    repo.log("Second", &[]).ok();
    repo.commit("Second");
    let by_status = format!("status: superseded-by-{B}");
    repo.replace(&path_of(A), "status: shipped", &by_status);
    repo.fails_until_mended("", "entry-edited");
    assert_eq!(repo.show(A)["superseded_by"], B);
}

#[test]
fn an_entry_that_a_rebase_wrote_over_the_trunks_gets_its_own_id() {
    let (_trunk, clone) = diverged(&[], &["--signal=Issue #7"]);
    clone.sh("git pull --rebase").exits(1);
    clone.git("checkout --theirs . && git add -A && git rebase --continue");
    clone.fails_until_mended("", "entry-edited");
    assert_eq!(titles(&clone), ["First", "Theirs", "Ours"]);
    assert_eq!(clone.ids("--current").len(), 3);
}

#[test]
fn an_edited_entry_is_mended_before_it_gets_a_new_id() {
    let (_trunk, clone) = diverged(&[], &[]);
    clone.replace(&path_of(B), "six", "ten");
    clone.commit("Edit");
    clone.sh("git pull").exits(1);
    clone.hcl("resolve").exits(2).says("git merge --abort");
}

#[test]
fn a_branch_from_before_the_baseline_can_be_renumbered() {
    let (trunk, clone) = diverged(&[], &["--supersedes", A]);
    trunk.configure(&format!("baseline = \"{}\"", trunk.git("rev-parse HEAD")));
    trunk.commit("Set a baseline");
    clone.sh("git pull").exits(1);
    clone.hcl("resolve").ok();
    clone.git("commit -q --no-edit");
    clone.passes("");
    assert_eq!(clone.show(A)["superseded_by"], C);
}

#[test]
fn a_merge_that_a_rebase_leaves_out_is_no_later_commit() {
    let (trunk, clone) = diverged(&[], &[]);
    clone.git("pull || hcl resolve");
    clone.commit("Merge");
    trunk.commit("Later");
    clone.sh("git pull --rebase").exits(1);
    clone.hcl("resolve").ok();
    clone.git("rebase --continue");
    assert_eq!(titles(&clone), ["First", "Theirs", "Ours"]);
}
