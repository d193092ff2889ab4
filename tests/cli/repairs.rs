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

/// `hcl` puts a hash in a trace's name, so only names that were chosen by hand collide.
fn log_with_named_trace(repo: &Repo, title: &str, id: &str) {
    repo.log(title, &[]).ok();
    repo.write("harness_changelog/traces/run.txt", format!("{title}\n"));
    repo.replace(&path_of(id), "trace_refs: []", "trace_refs: [run.txt]");
    repo.hcl("index").ok();
    repo.commit(title);
}

/// A clone and `origin/main` have each taken one id, and one name for a trace.
fn rivals_with_traces() -> Repo {
    let trunk = Repo::new();
    let clone = trunk.cloned("clone", "");
    log_with_named_trace(&trunk, "Theirs", A);
    log_with_named_trace(&clone, "Ours", A);
    clone.git("fetch -q");
    clone
}

fn trace_of(repo: &Repo, id: &str) -> String {
    let entry = repo.show(id);
    let name = entry["trace_refs"][0].as_str().unwrap();
    format!("harness_changelog/traces/{name}")
}

fn each_cites_its_own_trace(repo: &Repo) {
    for (id, title) in [(A, "Theirs"), (B, "Ours")] {
        assert_eq!(repo.show(id)["title"], title);
        assert!(repo.read(&trace_of(repo, id)).contains(title), "{title}");
    }
}

#[test]
fn an_entry_that_is_filed_again_keeps_its_evidence() {
    for side in ["ours", "theirs"] {
        let repo = rivals_with_traces();
        repo.sh("git merge origin/main").exits(1);
        repo.git(&format!("checkout --{side} ."));
        repo.commit("Take one side");
        repo.fails_until_mended("", "entry-removed");
        each_cites_its_own_trace(&repo);
        repo.commit("Mend");
        repo.passes("");
    }
}

#[test]
fn a_new_name_excuses_no_edit_of_a_trace() {
    let repo = rivals_with_traces();
    repo.write(&trace_of(&repo, A), "Forged\n");
    repo.commit("Edit");
    repo.git("merge origin/main || hcl resolve");
    repo.commit("Merge");
    repo.fails_until_mended("", "trace-edited");
    each_cites_its_own_trace(&repo);
}

#[test]
fn a_removed_entry_is_mended_before_its_trace_gets_a_new_name() {
    let repo = rivals_with_traces();
    repo.git(&format!("rm -q {}", path_of(A)));
    repo.commit("Remove");
    repo.sh("git merge origin/main").exits(1);
    repo.hcl("resolve").exits(2).says("git merge --abort");
    repo.git("checkout origin/main -- .");
    repo.fails_until_mended("", "entry-removed");
    each_cites_its_own_trace(&repo);
}

#[test]
fn a_removed_trace_is_not_fetched_from_a_branch_that_has_another() {
    let repo = rivals_with_traces();
    let trace = trace_of(&repo, A);
    repo.git(&format!("rm -q {trace}"));
    repo.commit("Remove");
    repo.fails_until_mended("", "trace-edited");
    assert!(repo.read(&trace).contains("Ours"));
}

#[test]
fn a_squashed_parents_entry_is_known_by_its_child_after_its_trace_was_renamed() {
    let repo = Repo::new();
    repo.git("branch parent");
    log_with_named_trace(&repo, "Theirs", A);
    repo.git("checkout -q parent");
    log_with_named_trace(&repo, "Ours", B);
    repo.git("branch child");
    for branch in ["parent", "child"] {
        repo.git(&format!("checkout -q {branch}"));
        repo.git("merge main || hcl resolve");
        repo.commit("Merge");
        repo.passes("");
        repo.git(&format!(
            "checkout -q main && git merge -q --squash {branch}"
        ));
        repo.commit("Squash");
    }
    assert_eq!(titles(&repo), ["Theirs", "Ours"]);
}

#[test]
fn an_entry_that_is_filed_again_keeps_its_pointer() {
    let (_trunk, clone) = diverged(&[], &[]);
    clone.log("Later", &["--supersedes", B]).ok();
    clone.commit("Later");
    clone.sh("git pull").exits(1);
    clone.git("checkout --theirs .");
    clone.commit("Take one side");
    clone.hcl("restore").ok();
    assert_eq!(clone.show("ENTRY-20260314-04")["superseded_by"], C);
}

#[test]
fn an_edit_on_the_trunk_hides_no_renumbering() {
    let (trunk, clone) = diverged(&[], &[]);
    trunk.replace(&path_of(B), "six", "ten");
    trunk.commit("Edit");
    clone.git("pull || hcl resolve");
    clone.commit("Merge");
    clone.fails_until_mended("", "entry-edited");
    assert_eq!(titles(&clone), ["First", "Theirs", "Ours"]);
}

#[test]
fn an_edit_of_a_shared_trace_does_not_stop_resolve() {
    let trunk = Repo::new();
    log_with_trace(&trunk, "First", "2026-03-14");
    let clone = trunk.cloned("clone", "");
    clone.log("Ours", &["--supersedes", A]).ok();
    clone.commit("Ours");
    trunk.log("Theirs", &[]).ok();
    trunk.write(&trace_of(&trunk, A), "Forged\n");
    trunk.commit("Theirs");
    clone.git("pull || hcl resolve");
    clone.commit("Merge");
    clone.fails_until_mended("", "trace-edited");
}

#[test]
fn of_two_merge_bases_the_one_that_the_trunk_agrees_with_counts() {
    let repo = Repo::new();
    let colleague = repo.cloned("colleague", "");
    colleague.log("Theirs", &[]).ok();
    colleague.commit("Theirs");
    repo.git("checkout -qb one");
    repo.log("Ours", &[]).ok();
    // Git prefers the later of two bases.
    repo.env("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
        .commit("Ours");
    repo.git("branch two && git checkout -q main && git pull -q ../colleague main");
    for branch in ["one", "two"] {
        repo.git(&format!("checkout -q {branch}"));
        repo.git("merge main || hcl resolve");
        repo.commit(branch);
    }
    repo.git("branch -f main one");
    repo.passes("");
}
