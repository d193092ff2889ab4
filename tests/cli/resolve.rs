//! Two clones that log on the same day.

use serde_json::json;

use crate::support::*;

const D: &str = "ENTRY-20260314-04";

/// Both have entry A. The trunk then logs "Theirs" as B, and the clone logs "Ours" as B.
pub fn diverged(theirs: &[&str], ours: &[&str]) -> (Repo, Repo) {
    let trunk = Repo::logged();
    let clone = trunk.cloned("clone", "");
    let is_dated = theirs.iter().any(|flag| flag.starts_with("--date"));
    let today = if is_dated { "2026-03-15" } else { "2026-03-14" };
    trunk.env("HCL_TODAY", today).log("Theirs", theirs).ok();
    trunk.commit("Theirs");
    clone.log("Ours", ours).ok();
    clone.commit("Ours");
    clone.hcl("install git-hook").ok();
    (trunk, clone)
}

pub fn titles(repo: &Repo) -> Vec<serde_json::Value> {
    repo.ids("")
        .iter()
        .rev()
        .map(|id| repo.show(id)["title"].clone())
        .collect()
}

#[test]
fn a_merge_renumbers_our_entry_with_its_links_and_lands_green() {
    let (trunk, clone) = diverged(&[], &["--supersedes", A]);
    clone
        .log(
            "Ours again",
            &["--supersedes", B, &format!("--follow-up=See {B}.")],
        )
        .ok();
    clone.commit("Ours again");
    let ours = clone.read(&path_of(B));
    clone.sh("git pull").exits(1);
    clone.hcl("check").exits(1).says("hcl resolve");
    clone.hcl("resolve").ok().says(D);
    clone.hcl("resolve").ok();
    clone.passes("--strict");
    clone.git("commit -q --no-edit");
    assert_eq!(titles(&clone), ["First", "Theirs", "Ours again", "Ours"]);
    assert_eq!(clone.read(&path_of(D)), ours.replace(B, D));
    assert_eq!(clone.show(A)["later"], json!([D, C]));
    assert_eq!(clone.show(C)["sections"]["Follow-ups"], format!("See {D}."));
    clone.passes("--strict");

    let before = trunk.git("rev-parse HEAD");
    trunk.git("pull -q --no-ff --no-edit ../clone main");
    trunk.passes(&format!("--strict --base {before}"));
    trunk.replace(&path_of(D), "six", "ten");
    trunk.fails_until_mended("", "entry-edited");
}

#[test]
fn a_rebase_or_a_cherry_pick_takes_one_resolve() {
    let ways = [
        ("git pull --rebase", "rebase"),
        (
            "git fetch; git checkout -qb pick origin/main; git cherry-pick main",
            "cherry-pick",
        ),
    ];
    for (start, command) in ways {
        let (_trunk, clone) = diverged(&[], &["--supersedes", A]);
        clone.sh(start).exits(1);
        clone.hcl("resolve").ok();
        clone.git(&format!("{command} --continue"));
        assert_eq!(titles(&clone), ["First", "Theirs", "Ours"]);
        assert_eq!(clone.show(A)["superseded_by"], C);
        clone.passes("--strict");
    }
}

#[test]
fn a_rebase_is_refused_when_a_later_commit_names_the_id() {
    let (_trunk, clone) = diverged(&[], &[]);
    clone.log("Ours again", &["--supersedes", B]).ok();
    clone.commit("Ours again");
    clone.sh("git pull --rebase").exits(1);
    let status = clone.git("status --porcelain");
    clone.hcl("resolve").exits(2).says("merge instead");
    assert_eq!(clone.git("status --porcelain"), status);
}

#[test]
fn where_both_superseded_one_entry_the_trunks_pointer_stays() {
    for theirs in [
        vec!["--supersedes", A],
        vec!["--supersedes", A, "--date=2026-03-15"],
    ] {
        let (trunk, clone) = diverged(&theirs, &["--supersedes", A]);
        clone.sh("git pull").exits(1);
        clone.hcl("resolve").ok().says("other successor");
        clone.git("commit -q --no-edit");
        assert_eq!(clone.read(&path_of(A)), trunk.read(&path_of(A)));
        clone.passes("--strict");
    }
}

#[test]
fn taking_a_side_by_hand_loses_an_entry() {
    for side in ["ours", "theirs"] {
        let (_trunk, clone) = diverged(&[], &[]);
        clone
            .sh(&format!(
                "git pull || git checkout --{side} .; git add -A; git commit --no-edit"
            ))
            .exits(1)
            .says("entry-removed");
        let by_hand = clone.commit("Merge by hand");
        assert!(
            clone.errors("").contains(&"entry-removed".to_owned()),
            "{by_hand}"
        );
        clone
            .sh(&format!(
                "git reset -q --hard HEAD~; git pull || git checkout --{side} .; git add -A"
            ))
            .ok();
        clone.fails_until_mended("--staged", "entry-removed");
    }
}

#[test]
fn the_bases_entry_never_gives_up_its_id_or_its_pointer() {
    let (trunk, clone) = diverged(&[], &[]);
    clone.sh("git pull || git checkout --ours .").ok();
    clone.write(&path_of(C), trunk.read(&path_of(B)).replace(B, C));
    clone.commit("Renumber the other entry");
    assert!(clone.errors("").contains(&"entry-edited".to_owned()));

    let (_trunk, clone) = diverged(
        &["--supersedes", A, "--date=2026-03-15"],
        &["--supersedes", A],
    );
    clone
        .sh("git pull || git checkout --ours .; hcl index")
        .ok();
    clone.commit("Keep our pointer");
    clone.fails_until_mended("", "pointer-changed");
}

#[test]
fn an_entry_seen_twice_after_a_squash_is_one_entry() {
    let repo = Repo::new();
    repo.git("checkout -qb work");
    repo.log("First", &[]).ok();
    repo.commit("First");
    repo.git("checkout -q main && git merge -q --squash work && git commit -qm Squash && git checkout -q work");
    repo.log("Second", &["--supersedes", A]).ok();
    repo.commit("Second");
    repo.sh("git merge main").exits(1);
    repo.hcl("resolve").ok();
    repo.commit("Merge");
    assert_eq!(
        (titles(&repo).len(), &repo.show(A)["superseded_by"]),
        (2, &json!(B))
    );
    repo.passes("--strict");
}

#[test]
fn under_freeze_at_merge_a_later_revision_becomes_a_draft() {
    let repo = Repo::new();
    repo.configure("freeze = \"merge\"");
    repo.commit("Freeze at merge");
    repo.git("checkout -qb work");
    repo.log("First", &[]).ok();
    repo.commit("First");
    repo.git("checkout -q main && git merge -q --squash work && git commit -qm Squash && git checkout -q work");
    repo.replace(&path_of(A), "six", "ten");
    repo.commit("Too late");
    repo.sh("git merge main").exits(1);
    repo.hcl("resolve").ok();
    repo.passes("--staged");
    assert!(
        repo.read(&path_of(A)).contains("six")
            && repo
                .read(&format!("harness_changelog/drafts/{A}.md"))
                .contains("ten")
    );
}

#[test]
fn a_team_does_not_conflict_at_all() {
    let trunk = Repo::agent();
    trunk.hcl("init --team").ok();
    trunk.commit("Start a log");
    for name in ["one", "two"] {
        let clone = trunk.cloned(name, "");
        clone.git("checkout -qb work");
        clone.log(name, &[]).ok();
        clone.commit(name);
        clone.passes("--strict");
    }
    trunk.git("pull -q --no-ff --no-edit ../one work && git pull -q --no-edit ../two work");
    trunk.passes("--fix --strict");
    assert!(trunk.read(TOC).contains("| one |") && trunk.read(TOC).contains("| two |"));
    trunk.hcl("resolve").exits(2).says("no merge");
}

#[test]
fn a_squash_is_resolved_from_its_conflicts() {
    let (trunk, _clone) = diverged(&[], &["--supersedes", A]);
    trunk.sh("git pull --squash ../clone main").exits(1);
    trunk.hcl("resolve").ok();
    trunk.passes("--staged --strict");
    assert_eq!(
        (titles(&trunk).len(), &trunk.show(A)["superseded_by"]),
        (3, &json!(C))
    );
}

#[test]
fn two_traces_of_one_name_each_stay_with_their_entry() {
    for (pull, finish) in [
        ("git pull", "commit -q --no-edit"),
        ("git pull --rebase", "rebase --continue"),
    ] {
        let trunk = Repo::logged();
        let clone = trunk.cloned("clone", "");
        for (repo, title) in [(&trunk, "Theirs"), (&clone, "Ours")] {
            repo.write("../run-1.txt", title);
            repo.log(title, &["--trace=../run-1.txt"]).ok();
            repo.commit(title);
        }
        clone.sh(pull).exits(1);
        clone.hcl("resolve").ok();
        clone.git(finish);
        clone.passes("--strict");
        for (id, title) in [(B, "Theirs"), (C, "Ours")] {
            assert_eq!(
                clone.read(&format!(
                    "harness_changelog/traces/{}",
                    clone.show(id)["trace_refs"][0].as_str().unwrap()
                )),
                title
            );
        }
    }
}

#[test]
fn a_merge_that_picks_one_of_two_traces_fails_until_both_are_kept() {
    for side in ["ours", "theirs"] {
        let repo = Repo::logged();
        repo.git("branch topic");
        for (branch, date) in [
            ("main", "--date=2026-03-01"),
            ("topic", "--date=2026-03-02"),
        ] {
            repo.git(&format!("checkout -q {branch}"));
            repo.write("../run-1.txt", branch);
            repo.log(branch, &["--trace=../run-1.txt", date]).ok();
            repo.commit(branch);
        }
        repo.sh(&format!(
            "git merge -q --no-edit -X {side} main && hcl index"
        ))
        .ok();
        repo.fails_until_mended("", "trace-edited");
        assert_eq!(
            repo.sh("cd harness_changelog/traces; cat run-1.txt run-1-*.txt")
                .ok()
                .stdout,
            "maintopic"
        );
        repo.commit("Keep both");
        repo.git("checkout -q main");
        repo.git("merge -q topic");
        repo.passes("");
    }
}

#[test]
fn a_conflict_that_reaches_across_the_markers_loses_no_text() {
    for style in ["merge", "diff3"] {
        let (trunk, clone) = diverged(&[], &[]);
        for (repo, footer) in [(&trunk, "Their footer"), (&clone, "Our footer")] {
            repo.write(TOC, format!("{}\n{footer}\n", repo.read(TOC)));
            repo.commit(footer);
        }
        clone
            .sh(&format!("git -c merge.conflictStyle={style} pull"))
            .exits(1);
        clone
            .hcl("resolve")
            .exits(1)
            .says("by hand: HARNESS_CHANGELOG.md");
        let toc = clone.read(TOC);
        let (table, below) = toc.split_once("<!-- hcl:index:end -->").unwrap();
        assert!(table.contains(C) && !table.contains("<<<"), "{toc}");
        let at = |text: &str| {
            below
                .find(text)
                .unwrap_or_else(|| panic!("no {text} in {toc}"))
        };
        assert!(
            [
                "<<<<<<< ",
                "Our footer",
                "=======",
                "Their footer",
                ">>>>>>> "
            ]
            .map(at)
            .is_sorted(),
            "{toc}"
        );
    }
}

#[test]
fn text_between_two_indexes_is_kept() {
    let repo = Repo::logged();
    let toc = repo.read(TOC);
    let index = &toc[toc.find("<!-- hcl:index:start -->").unwrap()..];
    repo.write(TOC, format!("{toc}Between\n{index}"));
    repo.hcl("index").ok();
    assert_eq!(repo.read(TOC), format!("{toc}Between\n"));
}

#[test]
fn a_backport_leaves_out_the_flip_of_an_entry_that_its_branch_lacks() {
    let repo = Repo::logged();
    repo.log("Second", &["--supersedes", A]).ok();
    repo.commit("Second");
    repo.sh("git checkout -qb release HEAD~2 && git cherry-pick main")
        .exits(1);
    repo.hcl("resolve").ok().says("not on this branch");
    repo.hcl("resolve").ok();
    repo.git("cherry-pick --continue");
    assert_eq!(repo.ids(""), [B]);
    repo.hcl("check").ok().says("unknown-entry");
}
