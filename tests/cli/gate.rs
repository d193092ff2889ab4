//! The verdicts, each on a real repository.

use crate::support::*;

/// Entry A, flipped to B, on the trunk; then a branch.
fn flipped(repo: Repo) -> Repo {
    repo.log("First", &[]).ok();
    repo.commit("First");
    repo.log("Second", &["--supersedes", A]).ok();
    repo.passes("--strict");
    repo.git("add -A");
    repo.passes("--staged --strict");
    repo.commit("Second");
    repo.git("checkout -qb work");
    repo
}

/// A wrong change fails while it is uncommitted, staged, committed on a branch, and long on the trunk. Each time the
/// hint turns the gate green.
#[track_caller]
fn fails_in_every_call(script: &str, rule: &str) {
    let repo = flipped(Repo::new());
    let script = script.replace("$A", &path_of(A)).replace("$B", &path_of(B));
    repo.sh(&script).ok();
    repo.passes("--staged");
    repo.fails_until_mended("", rule);

    repo.sh(&format!(
        "git reset -q --hard; git clean -qfd; {script}; git add -A"
    ))
    .ok();
    repo.fails_until_mended("--staged", rule);

    repo.sh(&format!("git reset -q --hard; git clean -qfd; {script}"))
        .ok();
    let wrong = repo.commit("Wrong");
    assert!(repo.errors("--base main").contains(&rule.to_owned()));
    repo.commit("Later");
    repo.git("checkout -qB main");
    assert_eq!(
        repo.diagnostics("")
            .iter()
            .find(|found| found["rule"] == rule)
            .unwrap()["commit"],
        wrong
    );
    repo.write("other.txt", "An old fault blocks nobody.");
    repo.git("add -A");
    repo.passes("--staged");
    repo.fails_until_mended("", rule);
    repo.git("add -A");
    repo.passes("--staged");
    repo.commit("Restore");
    repo.passes("");
    repo.passes(&format!("--base {wrong}"));
}

macro_rules! verdicts {
    ($($test:ident: $script:expr => $rule:expr;)+) => {$(
        #[test]
        fn $test() {
            fails_in_every_call(&format!("edit() {{ sed \"$1\" $2 >../t; cat ../t >$2; }}; {}", $script), $rule);
        }
    )+};
}

verdicts! {
    body_edited: "edit s/six/ten/ $A" => "entry-edited";
    a_space_added: "edit 's/^kind: change/kind: change /' $B" => "entry-edited";
    status_edited: "edit s/shipped/reverted/ $B" => "entry-edited";
    bytes_that_are_not_text_added: "printf '\\377' >>$B" => "entry-edited";
    grown_past_the_limit: "head -c 2000000 /dev/zero >>$B" => "entry-edited";
    flipped_and_edited: "edit 's/superseded_by: null/superseded_by: ENTRY-20260314-07/; s/six/ten/' $B" => "entry-edited";
    pointer_cleared: "edit 's/superseded_by: .*/superseded_by: null/' $A" => "pointer-changed";
    pointer_redirected: "edit 's/superseded_by: .*/superseded_by: ENTRY-20260314-09/' $A" => "pointer-changed";
    pointer_to_nothing: "edit 's/superseded_by: null/superseded_by: ENTRY-20260314-09/' $B" => "broken-link";
    pointer_to_itself: "edit 's/superseded_by: null/superseded_by: ENTRY-20260314-02/' $B" => "broken-link";
    deleted: "rm $A" => "entry-removed";
    renamed: "mv $A harness_changelog/entries/ENTRY-20260314-05.md" => "entry-removed";
    moved_to_a_subfolder: "mkdir harness_changelog/entries/old; mv $B harness_changelog/entries/old" => "entry-removed";
    replaced_by_a_symlink: "mv $A kept.md; ln -s ../../kept.md $A" => "entry-removed";
    whole_log_deleted: "rm -r harness_changelog HARNESS_CHANGELOG.md" => "entry-removed";
}

#[test]
fn an_edit_is_shown_with_its_line_and_kept_as_a_draft() {
    let repo = Repo::logged();
    repo.replace(&path_of(A), "six", "ten");
    repo.hcl("verify")
        .exits(1)
        .says(&format!("{}:20", path_of(A)))
        .says("+**Behavior observed.** The agent called run_sql ten")
        .never_says("--amend");
    repo.hcl("restore").ok();
    assert!(
        repo.read(&format!("harness_changelog/drafts/{A}.md"))
            .contains("ten times")
    );
    assert!(repo.hcl("check").ok().stdout.starts_with(&format!(
        "ok: compared 1 entry back to {}",
        repo.git("rev-parse --short=7 HEAD")
    )));
}

#[test]
fn an_unpublished_entry_can_be_amended() {
    let repo = Repo::new();
    repo.git("checkout -qb work");
    repo.log("First", &[]).ok();
    repo.commit("First");
    repo.replace(&path_of(A), "six", "ten");
    repo.hcl("check")
        .exits(1)
        .says("git commit --amend --no-verify");
    repo.git("commit -qa --amend --no-verify");
    repo.passes("");
}

#[test]
fn staged_judges_only_what_is_staged() {
    let repo = Repo::logged();
    let original = repo.read(&path_of(A));
    repo.replace(&path_of(A), "six", "ten");
    repo.git("add -A");
    repo.write(&path_of(A), original);
    repo.passes("");
    repo.fails_until_mended("--staged", "entry-edited");
    repo.write(&path_of(B), "not an entry");
    repo.git("add -N .");
    repo.passes("--staged");
}

#[test]
fn deleted_and_added_again_with_other_text() {
    let repo = Repo::logged();
    repo.git(&format!("rm -q {}", path_of(A)));
    repo.commit("Delete");
    repo.write(&path_of(A), entry(A));
    repo.git("add -A");
    assert_eq!(repo.errors("--staged"), ["entry-edited"]);
    repo.commit("Add again");
    repo.fails_until_mended("", "entry-edited");
}

#[test]
fn a_revert_keeps_its_entry_and_is_logged() {
    let repo = flipped(Repo::new());
    repo.git("revert --no-edit HEAD");
    assert_eq!(repo.errors(""), ["pointer-changed", "entry-removed"]);
    repo.fails_until_mended("", "entry-removed");
    assert_eq!(
        repo.ids("--status reverted --current --component hooks --file agent/hooks.py"),
        [C]
    );
    assert_eq!(repo.show(A)["later"], serde_json::json!([B, C]));
}

#[test]
fn an_edit_or_deletion_hidden_in_a_merge_is_caught() {
    for (script, rule) in [("echo x >>", "entry-edited"), ("rm ", "entry-removed")] {
        let repo = Repo::new();
        repo.git("checkout -qb work");
        repo.log("First", &[]).ok();
        repo.commit("First");
        repo.sh(&format!(
            "git checkout -q main; git merge -q --no-ff --no-commit work; {script}{}; git add -A",
            path_of(A)
        ))
        .ok();
        assert_eq!(repo.errors("--staged"), [rule]);
        let merge = repo.commit("Merge");
        assert_eq!(repo.diagnostics("")[0]["commit"], merge);
        repo.fails_until_mended("", rule);
    }
}

#[test]
fn a_moved_log_keeps_its_originals() {
    let both = "harness_changelog HARNESS_CHANGELOG.md";
    let commit = "git add -A; git commit -qm Step";
    let moves = [
        format!("mv {both} sub; EDIT"),
        format!("cp -r {both} sub; EDIT; {commit}; rm -r {both}"),
        format!(
            "mv {both} ..; {commit}; git commit -qm Wait --allow-empty; mv ../harness_changelog ../HARNESS* sub; EDIT"
        ),
    ];
    for script in &moves {
        for (edit, errors) in [
            (":", vec![]),
            (
                &*format!("echo x >>sub/{}", path_of(B)),
                vec!["entry-edited"],
            ),
        ] {
            let repo = flipped(Repo::new());
            let sub = repo.at("sub");
            repo.sh(&script.replace("EDIT", edit)).ok();
            assert_eq!(sub.errors(""), errors, "uncommitted: {script}");
            repo.commit("Moved");
            assert_eq!(sub.errors(""), errors, "{script}");
            sub.hcl("restore").ok();
            sub.passes("");
        }
    }
}

#[test]
fn logs_of_a_monorepo_are_judged_apart() {
    let repo = Repo::logged();
    let sub = repo.at("apps/bot é");
    sub.hcl("init").ok();
    sub.configure("ids = 'sequential'");
    sub.log("Its own first", &[]).ok().says(A);
    repo.commit("A second log");
    sub.passes("");
    sub.replace(&path_of(A), "six", "ten");
    repo.passes("");
    assert_eq!(sub.diagnostics("")[0]["path"], path_of(A));
    repo.hcl("-C 'apps/bot é' check --format github")
        .exits(1)
        .says(&format!("::error file=apps/bot é/{},line=19,", path_of(A)));
    sub.sh("rm -r harness_changelog").ok();
    sub.fails_until_mended("", "entry-removed");
}

#[test]
fn line_endings_a_bom_and_the_mode_are_no_changes() {
    let repo = flipped(Repo::new());
    for id in [A, B] {
        repo.write(
            &path_of(id),
            format!("\u{feff}{}", repo.read(&path_of(id)).replace('\n', "\r\n")),
        );
    }
    repo.sh(&format!("chmod +x {}; git add -A", path_of(A)))
        .ok();
    repo.passes("--staged");
    repo.commit("Saved elsewhere");
    repo.passes("--strict");
}

#[test]
fn a_branch_behind_the_trunk_and_a_twice_picked_entry_pass() {
    let repo = Repo::logged();
    repo.git("branch behind");
    repo.log("Second", &["--supersedes", A]).ok();
    let second = repo.commit("Second");
    repo.git("checkout -q behind");
    repo.commit("Unrelated");
    for call in ["", "--base main", "--staged"] {
        repo.passes(call);
    }
    repo.git(&format!(
        "cherry-pick {second} && git merge -q --no-edit main"
    ));
    repo.passes("--strict");
}

#[test]
fn an_invalid_entry_on_the_trunk_passes_also_when_it_is_merged_in() {
    let repo = Repo::new();
    repo.git("branch work");
    repo.write(&path_of(A), "no frontmatter");
    repo.sh(&format!("ln -s nowhere {}", path_of(B))).ok();
    assert_eq!(repo.errors(""), ["invalid-entry", "invalid-entry"]);
    repo.commit("Invalid");
    repo.passes("");
    repo.git("checkout -q work");
    repo.commit("Unrelated");
    repo.git("merge -q --no-commit main");
    repo.passes("--staged");
    repo.passes("");
}

#[test]
fn before_the_first_commit_all_entries_are_new() {
    let repo = Repo::folder();
    repo.git("init -q");
    repo.hcl("init").ok();
    repo.write(
        &path_of(A),
        entry(A).replace("conv-7d21, turns 4–9", "A hunch"),
    );
    repo.git("add -A");
    for call in ["", "--staged"] {
        assert_eq!(repo.errors(call), ["no-signal", "stale-index"]);
    }
}

#[test]
fn unusual_repositories_are_like_any_other() {
    let started = |options: &str| {
        let repo = Repo::folder().with_agent(options);
        repo.hcl("init").ok();
        repo.configure("ids = 'sequential'");
        flipped(repo)
    };
    let after = |script: &str, folder: &str| {
        let repo = started("");
        repo.sh(script).ok();
        repo.at(folder)
    };
    let partial = after("git config uploadpack.allowFilter true", ".");
    let mut repos = vec![
        started("--object-format=sha256"),
        after("git checkout -q --detach", "."),
        after("git worktree add -qb linked '../linked é'", "../linked é"),
        after("git update-index --split-index", "."),
        after(
            "git sparse-checkout set --sparse-index harness_changelog agent",
            ".",
        ),
        partial.cloned("blobless", "--filter=blob:none"),
        partial.cloned("treeless", "--filter=tree:0"),
    ];
    if Repo::folder().sh("git init --ref-format=reftable").status == 0 {
        repos.push(started("--ref-format=reftable"));
    }
    for repo in repos {
        repo.passes("--strict");
        repo.log("Third", &["--supersedes", B]).ok();
        repo.git("add -A");
        repo.passes("--staged --strict");
        repo.replace(&path_of(A), "six", "ten");
        repo.git("add -A");
        assert_eq!(repo.errors(""), ["entry-edited"], "{:?}", repo.folder);
        repo.fails_until_mended("--staged", "entry-edited");
    }
}

#[test]
fn a_shallow_clone_never_passes_but_can_commit() {
    let shallow = flipped(Repo::new()).cloned("shallow", "--depth 1");
    shallow.hcl("check").exits(2).says("fetch-depth: 0");
    shallow
        .hcl("check --base HEAD")
        .exits(2)
        .says("fetch-depth: 0");
    shallow.log("Third", &[]).ok();
    shallow.git("add -A");
    shallow.passes("--staged");
    shallow.replace(&path_of(A), "six", "ten");
    shallow.git("add -A");
    assert_eq!(shallow.errors("--staged"), ["entry-edited"]);
}

#[test]
fn replacing_a_commit_hides_nothing() {
    let repo = Repo::logged();
    repo.replace(&path_of(A), "six", "ten");
    repo.commit("Edit");
    repo.git("replace --graft HEAD");
    assert_eq!(repo.errors(""), ["entry-edited"]);
}

#[test]
fn a_flip_counts_from_when_its_successor_exists() {
    let repo = Repo::logged();
    repo.replace(
        &path_of(A),
        "superseded_by: null",
        &format!("superseded_by: {B}"),
    );
    repo.commit("Flip, and forget to add the successor");
    repo.write(&path_of(B), entry(B));
    repo.commit("Add it");
    repo.passes("");
    repo.replace(
        &path_of(A),
        &format!("superseded_by: {B}"),
        "superseded_by: null",
    );
    assert_eq!(repo.errors(""), ["pointer-changed"]);
}

#[test]
fn a_trace_is_frozen_as_its_first_entry_saw_it() {
    let (repo, trace) = (Repo::new(), "harness_changelog/traces/t.txt");
    repo.write(trace, "draft\n");
    repo.commit("A trace that nothing cites");
    repo.write(trace, "cited\n");
    repo.log("First", &["--trace=t.txt"]).ok();
    repo.commit("Cite it");
    repo.passes("");
    repo.write(trace, "draft\n");
    repo.log("Second", &["--trace=t.txt"]).ok();
    repo.commit("Change it, and cite it again");
    repo.fails_until_mended("", "trace-edited");
    repo.commit("Restore");
    repo.git(&format!("rm -q {trace}"));
    repo.fails_until_mended("--staged", "trace-edited");
    repo.write("harness_changelog/traces/new.txt", fake_key());
    assert_eq!(repo.errors(""), ["secret"]);
}

#[test]
fn a_secret_is_found_in_any_trace_that_the_change_brings() {
    let repo = Repo::new();
    repo.write("harness_changelog/traces/old.txt", "nothing yet\n");
    repo.write("harness_changelog/traces/frozen.txt", fake_key());
    repo.log("First", &["--trace=frozen.txt"]).ok();
    repo.commit("Two traces");
    repo.passes("");
    for name in ["old.txt", "2026/new.txt", "2026/.hidden"] {
        repo.write(&format!("harness_changelog/traces/{name}"), fake_key());
        assert_eq!(repo.errors(""), ["secret"], "{name}");
        repo.git("add -A");
        assert_eq!(repo.errors("--staged"), ["secret"], "{name}");
        repo.git("reset -q --hard");
    }
    // Putting a frozen trace back must mend the gate, whatever it holds.
    repo.write("harness_changelog/traces/frozen.txt", "masked\n");
    repo.commit("Edit it");
    repo.fails_until_mended("", "trace-edited");
}

#[cfg(unix)]
#[test]
fn a_trace_behind_a_filter_is_judged_as_git_stores_it() {
    let (repo, trace) = (Repo::new(), "harness_changelog/traces/t.txt");
    repo.git(
        "config filter.rot.clean 'tr a-z n-za-m' && git config filter.rot.smudge 'tr a-z n-za-m'",
    );
    repo.write(".gitattributes", "harness_changelog/traces/** filter=rot\n");
    repo.write(trace, "cited\n");
    repo.log("First", &["--trace=t.txt"]).ok();
    repo.commit("Cite it");
    assert_eq!(repo.git(&format!("show HEAD:{trace}")), "pvgrq");
    repo.passes("");
    repo.write(trace, "changed\n");
    repo.fails_until_mended("", "trace-edited");
    assert_eq!(repo.read(trace), "cited\n");
}

#[test]
fn fix_completes_and_undoes_flips_and_touches_nothing_else() {
    let repo = Repo::logged();
    repo.write(
        &path_of(B),
        entry(B).replace("supersedes: []", &format!("supersedes: [{A}]")),
    );
    repo.fails_until_mended("", "broken-link");
    assert!(
        repo.read(&path_of(A))
            .contains(&format!("superseded_by: {B}"))
    );
    repo.sh(&format!("rm {}", path_of(B))).ok();
    repo.passes("--fix --strict");
    assert_eq!(repo.git("status --porcelain"), "");
    repo.replace(&path_of(A), "six", "ten");
    repo.hcl("check --fix").exits(1);
    assert!(repo.read(&path_of(A)).contains("ten times"));
}

#[test]
fn freeze_at_merge_lets_a_branch_revise_its_own_entries_only() {
    for landing in [
        "merge -q --no-ff --no-edit work",
        "merge -q --squash work && git commit -qm Squash",
    ] {
        let repo = Repo::logged();
        repo.configure("freeze = \"merge\"");
        repo.commit("Freeze at merge");
        repo.git("checkout -qb work");
        repo.log("Second", &[]).ok();
        repo.commit("Second");
        repo.replace(&path_of(B), "six", "ten");
        repo.git("add -A");
        repo.fails_until_mended("--staged", "entry-edited");
        assert!(repo.read(&path_of(B)).contains("ten times"));
        repo.commit("Revise");
        repo.passes("");
        repo.replace(&path_of(A), "six", "ten");
        repo.git("add -A");
        repo.fails_until_mended("--staged", "entry-edited");

        repo.git(&format!("checkout -q main && git {landing}"));
        repo.passes("");
        repo.passes("--base HEAD~");
        repo.git("checkout -q work");
        repo.passes("");
        repo.git("checkout -q main");
        repo.replace(&path_of(B), "ten", "six");
        repo.commit("Edit on the trunk");
        assert_eq!(repo.errors(""), ["entry-edited"]);
        assert_eq!(repo.errors("--base HEAD~"), ["entry-edited"]);
    }
}

#[test]
fn a_baseline_accepts_the_past_but_not_a_branchs_own_edit() {
    let repo = flipped(Repo::new());
    repo.commit("Forked before the baseline");
    repo.git("checkout -q main");
    repo.replace(&path_of(B), "six", "ten");
    repo.git(&format!("rm -q {}", path_of(A)));
    let edit = repo.commit("Edit and delete");
    repo.configure(&format!("baseline = \"{edit}\""));
    repo.passes("");
    repo.commit("Accept that");
    repo.git("checkout -q work && git merge -q --no-edit main");
    repo.passes("");

    repo.replace(&path_of(B), "ten", "two");
    let own = repo.commit("Edit on the branch");
    assert_eq!(repo.errors(""), ["entry-edited"]);
    repo.replace(CONFIG, &edit, &own);
    repo.hcl("check").exits(2).says("excuse its own edit");
    repo.replace(CONFIG, &own, "main");
    repo.hcl("check").exits(2).says("not the hash");
}

#[test]
fn a_branch_cannot_name_itself_the_trunk() {
    let clone = Repo::logged().cloned("clone", "");
    clone.git("checkout -qb work");
    clone.replace(&path_of(A), "six", "ten");
    let edit = clone.commit("Edit");
    clone.configure(&format!("trunk = \"work\"\nbaseline = \"{edit}\""));
    clone.hcl("check").exits(2).says("excuse its own edit");
}

#[test]
fn a_damaged_cache_changes_no_verdict() {
    let repo = Repo::logged();
    repo.replace(&path_of(A), "six", "ten");
    repo.commit("Edit");
    let expected = repo.diagnostics("");
    repo.sh("for file in .git/hcl/*/history/*; do head -c 90 $file >../t; cat ../t >$file; done")
        .ok();
    assert_eq!(repo.diagnostics(""), expected);
}

#[test]
fn freeze_at_merge_sees_a_trunk_that_became_a_second_parent() {
    for (script, rule) in [
        ("git rm -qf $B", "entry-removed"),
        ("echo x >>$B", "entry-edited"),
        ("git checkout HEAD -- $A", "pointer-changed"),
    ] {
        let repo = Repo::logged();
        repo.configure("freeze = \"merge\"");
        repo.commit("Freeze at merge");
        repo.git("branch old");
        repo.log("Second", &["--supersedes", A]).ok();
        let before = repo.commit("Second");
        repo.git("checkout -q old && git commit -q --allow-empty -m Other && git merge -q --no-commit main");
        repo.sh(&script.replace("$A", &path_of(A)).replace("$B", &path_of(B)))
            .ok();
        repo.commit("Pull");
        repo.git("checkout -qB main");
        assert!(
            repo.errors(&format!("--base {before}"))
                .contains(&rule.to_owned()),
            "{script}"
        );
        repo.fails_until_mended("", rule);
    }
}

#[test]
fn a_reverted_entry_gets_its_trace_back_though_traces_are_ignored() {
    let repo = Repo::new();
    repo.write(".gitignore", "traces/\n*.txt\n");
    repo.commit("Ignore traces");
    repo.write("../run.jsonl", crate::trace_formats::looping());
    repo.log(
        "First",
        &["--trace=../run.jsonl", "--signal=s-1.txt, turn 1"],
    )
    .ok();
    repo.commit("First");
    repo.git("revert --no-edit HEAD");
    repo.fails_until_mended("", "trace-edited");
    assert_eq!(
        repo.hcl("stats --json").ok().json()["open"],
        serde_json::json!([])
    );
}

#[test]
fn a_pull_does_not_clear_an_edit_on_the_trunk_when_entries_freeze_at_merge() {
    for (fault, rule) in [("echo More >>", "entry-edited"), ("rm ", "entry-removed")] {
        for pull in [
            "pull -q --no-edit",
            "fetch -q && git merge -q --no-edit origin/main",
        ] {
            let trunk = Repo::new();
            trunk.configure("freeze = 'merge'");
            trunk.commit("Freeze at merge");
            let clone = trunk.cloned("clone", "");
            trunk.log("First", &[]).ok();
            trunk.commit("First");
            trunk.sh(&format!("{fault}{}", path_of(A))).ok();
            trunk.commit("Tamper");
            clone.commit("Other work");
            clone.git(pull);
            trunk.git("pull -q --ff-only ../clone main");
            trunk.fails_until_mended("", rule);
        }
    }
}

#[test]
fn another_log_with_the_same_ids_is_not_this_ones_past() {
    let repo = Repo::agent();
    let start = |name: &str| {
        let log = repo.at(name);
        log.hcl("init").ok();
        log.new_entry(&format!("In {name}"), &["--file=hooks.py"])
            .ok();
        repo.commit(name);
        log
    };
    let [_, beside] = ["a", "b"].map(start);
    repo.git("rm -rq a");
    repo.commit("Remove a package");
    beside.passes("");
    start("c").passes("");
}

#[test]
fn a_move_that_leaves_every_entry_behind_fails_in_the_new_folder() {
    let repo = Repo::logged();
    repo.git(&format!(
        "mv harness_changelog {TOC} agent/ && git rm -qrf agent/harness_changelog/entries"
    ));
    let moved = repo.at("agent");
    assert_eq!(
        [moved.errors(""), moved.errors("--staged")],
        [["entry-removed"]; 2]
    );
    repo.commit("Move");
    repo.commit("Later");
    moved.fails_until_mended("", "entry-removed");
}

#[test]
fn a_push_to_a_branch_cannot_name_that_branch_as_the_baseline() {
    let repo = Repo::logged();
    repo.git("checkout -qb work");
    repo.replace(&path_of(A), "six", "ten");
    let before = repo.commit("Edit");
    repo.configure(&format!("baseline = '{before}'"));
    repo.commit("Excuse it");
    repo.env("CI_COMMIT_BEFORE_SHA", &before)
        .hcl("check")
        .exits(2)
        .says("excuse its own edit");
}

#[test]
fn amending_is_offered_only_for_an_entry_that_is_not_on_the_trunk() {
    let repo = Repo::logged();
    repo.git("checkout -qb work");
    repo.log("Second", &[]).ok();
    repo.commit("Second");
    for (id, is_offered) in [(A, false), (B, true)] {
        repo.git("reset -q --hard");
        repo.replace(&path_of(id), "six", "ten");
        repo.git("add -A");
        assert_eq!(
            repo.hcl("check --staged")
                .exits(1)
                .stdout
                .contains("--amend"),
            is_offered,
            "{id}"
        );
    }
}

#[test]
fn a_sparse_checkout_without_the_log_cannot_be_judged() {
    let repo = Repo::logged();
    repo.git("sparse-checkout set agent");
    repo.hcl("check")
        .exits(2)
        .says("git sparse-checkout add harness_changelog");
    repo.git("sparse-checkout add harness_changelog");
    repo.passes("");
    repo.sh(&format!("rm {}", path_of(A))).ok();
    assert_eq!(repo.errors(""), ["entry-removed"]);
}

#[test]
fn a_circle_is_refused_until_it_is_committed_and_then_only_warns() {
    let repo = flipped(Repo::new());
    repo.replace(&path_of(B), "by: null", &format!("by: {A}"));
    repo.hcl("index").ok();
    repo.git("add -A");
    assert_eq!(
        [repo.errors(""), repo.errors("--staged")],
        [["broken-link"]; 2]
    );
    repo.commit("Close a circle");
    repo.hcl("check").ok().says("warning[broken-link]");
    repo.replace(&path_of(B), &format!("by: {A}"), "by: null");
    repo.fails_until_mended("", "pointer-changed");
}

#[test]
fn a_branch_may_set_a_baseline_for_its_own_entries_but_not_in_a_request() {
    let repo = Repo::logged();
    repo.git("checkout -qb release");
    repo.log("Second", &[]).ok();
    repo.commit("Second");
    repo.replace(&path_of(B), "six", "ten");
    let edit = repo.commit("Edit");
    repo.configure(&format!("baseline = '{edit}'"));
    repo.commit("Accept it");
    repo.passes("");
    repo.hcl("check --base main")
        .exits(2)
        .says("excuse its own edit");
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
fn restore_takes_no_folder_for_the_name_of_every_entry() {
    let repo = Repo::logged();
    repo.replace(&path_of(A), "six", "ten");
    repo.hcl("restore typo/").exits(2);
    assert!(repo.read(&path_of(A)).contains("ten"));
}

#[test]
fn restore_takes_a_short_id_where_one_entry_fits() {
    let repo = Repo::with_default_ids();
    repo.log("First", &[]).ok();
    repo.commit("First");
    repo.git(&format!("rm -q {}", path_of(&repo.whole_id("0314-01"))));
    repo.hcl("restore 0314-01").ok().says("restored");
    repo.passes("");
}

#[test]
fn an_edit_draws_no_advice_on_its_wording() {
    let repo = Repo::new();
    repo.git("checkout -qb work");
    repo.log("First", &[]).ok();
    repo.commit("First");
    repo.replace(&path_of(A), "; nothing regressed", "");
    repo.hcl("check").exits(1).never_says("silent-result");
}

#[test]
fn review_says_which_new_entry_is_superseded() {
    let repo = flipped(Repo::new());
    repo.hcl("review --base main~2")
        .ok()
        .says(&format!("First (superseded by `{B}`"));
}

/// Commits that change nothing, on top of `main`. Every hundredth merges a side commit.
fn add_idle_commits(repo: &Repo, count: usize) {
    let commit = |branch: &str, rest: &str| {
        format!("commit refs/heads/{branch}\ncommitter A <a@example.com> 0 +0000\ndata 0\n{rest}\n")
    };
    let mut stream = commit("main", "from refs/heads/main^0\n");
    for number in 1..count {
        if number % 100 == 0 {
            stream += &commit("side", "from refs/heads/main\n");
            stream += &commit("main", "merge refs/heads/side\n");
        } else {
            stream += &commit("main", "");
        }
    }
    repo.feed("git", &["fast-import", "--quiet"], &stream).ok();
}

#[test]
fn an_edit_deep_in_a_long_history_is_found_in_its_own_commit() {
    let repo = Repo::logged();
    add_idle_commits(&repo, 700);
    repo.passes("");
    repo.replace(&path_of(A), "status: shipped", "status: reverted");
    let wrong = repo.commit("Wrong");
    add_idle_commits(&repo, 700);

    let found = repo.cloned("fresh", "").diagnostics("");
    let edits = found.iter().filter(|found| found["rule"] == "entry-edited");
    assert_eq!(
        Vec::from_iter(edits.map(|found| &found["commit"])),
        [&wrong]
    );
}
