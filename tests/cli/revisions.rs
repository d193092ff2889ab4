//! Under `freeze = "merge"`, review revises an entry by declaring it.

use crate::released::checked_out;
use crate::support::*;

const LANDINGS: [&str; 4] = [
    "merge -q --no-ff --no-edit work",
    "merge -q --squash work && git commit -qm Squash",
    "merge -q --ff-only work",
    "commit -q --allow-empty -m Other && git rebase -q main work && git checkout -q main && git merge -q work",
];

/// Entry [`A`] is committed on the branch `work`.
fn in_review() -> Repo {
    let repo = Repo::new();
    repo.configure("freeze = \"merge\"");
    repo.commit("Freeze at merge");
    repo.git("checkout -qb work");
    repo.log("First", &[]).ok();
    repo.commit("First");
    repo
}

fn revise(repo: &Repo, risk: &str) -> String {
    repo.run(&["amend", A, "--risk", risk]).ok();
    repo.commit(risk)
}

fn draft(repo: &Repo) -> String {
    repo.read(&format!("harness_changelog/drafts/{A}.md"))
}

#[test]
fn a_declared_revision_lands_in_every_way_and_a_later_edit_is_caught() {
    for landing in LANDINGS {
        let repo = in_review();
        repo.replace(&path_of(A), "six", "ten");
        repo.commit("Undeclared");
        repo.fails_until_mended("", "entry-edited");
        // The second amend before one commit.
        revise(&repo, "Reviewed");
        assert!(repo.read(&path_of(A)).contains("\nrevision: 3\n"));
        repo.passes("--strict");

        repo.git(&format!("checkout -q main && git {landing}"));
        repo.passes("--strict");
        repo.hcl(&format!("amend {A} --risk Late")).exits(1);
        repo.replace(&path_of(A), "ten", "six");
        repo.commit("Edit on the trunk");
        repo.fails_until_mended("", "entry-edited");
        let text = repo.read(&path_of(A));
        assert!(text.contains("ten times") && text.contains("Reviewed"));
    }
}

#[test]
fn show_names_the_commit_of_each_revision() {
    let repo = in_review();
    let first = repo.git("rev-parse HEAD");
    let second = revise(&repo, "Reviewed");
    repo.hcl(&format!("show {A}"))
        .says(&format!("logged in     {first:.7} First"))
        .says(&format!("revision 2    {second:.7} Reviewed"));
    assert_eq!(repo.show(A)["revisions"][1]["commit"], second);
}

#[test]
fn a_revision_counts_only_where_the_commit_and_its_parent_freeze_at_merge() {
    let repo = Repo::new();
    repo.git("checkout -qb work");
    repo.log("First", &[]).ok();
    repo.commit("First");
    repo.replace(&path_of(A), "six", "ten");
    repo.replace(&path_of(A), "commit: null", "commit: null\nrevision: 2");
    repo.configure("freeze = \"merge\"");
    repo.commit("Switch and revise at once");
    repo.commit("Later");
    assert_eq!(repo.errors(""), ["entry-edited"]);

    let repo = in_review();
    revise(&repo, "Reviewed");
    repo.replace(CONFIG, "freeze = \"merge\"\n", "");
    repo.commit("Switch back");
    repo.passes("");
}

#[test]
fn a_revision_of_an_entry_that_landed_meanwhile_gives_way_to_the_trunks_text() {
    for landing in [
        "merge -q --no-ff --no-edit work~",
        "merge -q --squash work~ && git commit -qm Squash",
    ] {
        let repo = in_review();
        revise(&repo, "Too late");
        repo.git(&format!("checkout -q main && git {landing}"));
        repo.git("checkout -q work");
        if repo.sh("git merge --no-edit main").status == 0 {
            repo.fails_until_mended("", "entry-edited");
        } else {
            repo.hcl("resolve").ok();
        }
        repo.commit("Mend");
        let text = repo.read(&path_of(A));
        assert!(text.contains("\nrevision: 3\n") && !text.contains("Too late"));
        assert!(draft(&repo).contains("Too late"));
        repo.passes("--base main");
        repo.git("checkout -q main && git merge -q work");
        repo.passes("");
    }
}

#[test]
fn two_branches_revise_one_entry_and_the_first_to_land_stays() {
    let repo = in_review();
    repo.git("branch other");
    revise(&repo, "Lands first");
    repo.git("checkout -q other");
    revise(&repo, "Comes second");
    repo.git("checkout -q main && git merge -q work && git checkout -q other");
    repo.sh("git merge main").exits(1);
    repo.hcl("resolve").ok();
    repo.commit("Merge");
    repo.passes("--base main");
    assert_eq!(repo.ids(""), [A]);
    assert!(repo.read(&path_of(A)).contains("Lands first"));
    assert!(draft(&repo).contains("Comes second"));
}

#[test]
fn an_entry_that_review_drops_stays_as_a_proposal() {
    let repo = in_review();
    repo.git(&format!("rm -q {}", path_of(A)));
    repo.commit("Drop");
    repo.hcl("check").says("--status proposed-not-shipped");
    repo.fails_until_mended("", "entry-removed");
    repo.hcl(&format!("amend {A} --status proposed-not-shipped"))
        .ok();
    repo.commit("Keep it as a proposal");
    repo.passes("");
    assert_eq!(repo.show(A)["status"], "proposed-not-shipped");
}

#[test]
fn no_merge_message_hides_an_edit_on_the_trunk() {
    let repo = in_review();
    repo.git("checkout -q main && git branch old && git merge -q work");
    repo.replace(&path_of(A), "six", "ten");
    let edit = repo.commit("Typo");
    for message in ["Merge branch 'main' into old", "chore: merge main"] {
        repo.git("checkout -qB main old");
        repo.commit("Other work");
        repo.git(&format!("merge -q -m \"{message}\" {edit}"));
        assert_eq!(repo.errors(""), ["entry-edited"]);
    }
}

#[test]
fn migrate_shows_and_accepts_what_review_changed_in_a_released_log() {
    let repo = checked_out("format-1-freeze-merge");
    repo.git("checkout -qB main revised-landed");
    let entries = repo.hcl("query --json").json();
    repo.hcl("migrate --dry-run")
        .ok()
        .says("+**Behavior observed.** The agent called run_sql nine times.")
        .says("ENTRY-20260310-02-8e2tc was dropped");
    assert_eq!(repo.git("status --porcelain"), "");
    repo.fails_until_mended("", "entry-edited");
    repo.commit("Migrate");
    repo.passes("--base HEAD~");
    assert_eq!(repo.hcl("query --json").json(), entries);
}

#[test]
fn migrate_declares_an_open_branchs_revision() {
    let repo = checked_out("format-1-freeze-merge");
    repo.git("checkout -q revised-open");
    repo.hcl("migrate").ok().says("seven times");
    repo.commit("Migrate");
    repo.passes("--strict");
    repo.git("checkout -q main && git merge -q --no-edit revised-open");
    repo.passes("");
}

#[test]
fn migrate_accepts_nothing_while_the_trunk_has_an_edit_of_its_own() {
    let repo = checked_out("format-1-freeze-merge");
    repo.git("checkout -qB main revised-landed");
    let oldest = repo.ids("").pop().unwrap();
    repo.replace(&path_of(&oldest), "**Behavior", "Edited.\n\n**Behavior");
    repo.commit("Edit on the trunk");
    repo.hcl("migrate").exits(2).says(&oldest);
    assert_eq!(repo.git("status --porcelain"), "");
}

/// The branch `other` and the branch `work`, which is checked out, have each revised entry [`A`].
fn revised_twice(theirs: &str) -> Repo {
    let repo = in_review();
    repo.hcl("install git-hook").ok();
    repo.git("checkout -qb other");
    repo.run(&["amend", A, theirs, "Their words"]).ok();
    repo.commit("Theirs");
    repo.git("checkout -q work");
    repo.write("notes.txt", "Other work\n");
    revise(&repo, "Our words");
    repo
}

#[test]
fn two_revisions_of_different_lines_are_combined() {
    let repo = revised_twice("--behavior");
    repo.sh("git merge --no-commit other");
    repo.hcl("resolve").ok().says("the changes of both");
    repo.git("commit -q --no-edit");
    let text = repo.read(&path_of(A));
    assert!(text.contains("Their words") && text.contains("Our words"));
    repo.passes("");
}

#[cfg(unix)]
#[test]
fn the_hook_names_a_revision_that_a_rebase_dropped() {
    let repo = revised_twice("--risk");
    repo.sh("git rebase other").exits(1);
    repo.git("checkout --ours harness_changelog && git add -A");
    let rebase = repo.sh("git rebase --continue").ok();
    rebase.says(&format!("dropped a revision of {A}"));
    repo.fails_until_mended("--rebased", "entry-removed");
    assert!(draft(&repo).contains("Our words"));
}

#[test]
fn another_entry_with_its_id_on_the_trunk_freezes_nothing() {
    let repo = in_review();
    repo.git("checkout -q main");
    repo.write(&path_of(A), entry(A));
    repo.commit("Another entry");
    repo.git("checkout -q work");
    revise(&repo, "Reviewed");
    repo.passes("");
}

#[test]
fn a_second_successor_can_be_revised() {
    let repo = in_review();
    repo.git("checkout -q main && git merge -q work");
    for branch in ["main", "work"] {
        repo.git(&format!("checkout -q {branch}"));
        repo.log(branch, &["--supersedes", A]).ok();
        repo.commit(branch);
    }
    repo.git("merge -q --no-edit main || hcl resolve");
    repo.commit("Merge");
    repo.replace(&path_of(C), "six", "ten");
    repo.fails_until_mended("", "entry-edited");
    assert_eq!(repo.show(A)["superseded_by"], B);
}

#[test]
fn a_revision_makes_no_dangling_flip_count() {
    let repo = in_review();
    repo.replace(
        &path_of(A),
        "superseded_by: null",
        "superseded_by: NOPE-1\nrevision: 2",
    );
    repo.commit("Flip and revise");
    repo.hcl("check").exits(1);
    repo.hcl("restore").ok();
    repo.passes("");
}

#[test]
fn a_late_revision_has_a_way_out_once_revisions_no_longer_count() {
    let repo = in_review();
    revise(&repo, "Too late");
    repo.git("checkout -q main && git merge -q work~");
    repo.replace(CONFIG, "freeze = \"merge\"\n", "");
    repo.commit("Freeze at commit");
    repo.git("checkout -q work && git merge -q --no-edit main");
    repo.fails_until_mended("", "entry-edited");
    assert!(draft(&repo).contains("Too late"));
}

#[test]
fn the_way_out_of_a_late_revision_works_during_a_merge() {
    let repo = in_review();
    revise(&repo, "Too late");
    repo.git("checkout -q main && git merge -q work~");
    repo.replace(CONFIG, "freeze = \"merge\"\n", "");
    repo.commit("Freeze at commit");
    repo.git("checkout -q work && git merge -q --no-commit main");
    repo.fails_until_mended("", "entry-edited");
}

/// As [`in_review`], and `main` has another entry [`A`].
fn with_a_rival(title: &str) -> Repo {
    let repo = in_review();
    repo.git("checkout -q main");
    repo.write(&path_of(A), entry(A).replace("six", "ten"));
    let own = repo.show(A)["title"].as_str().unwrap().to_owned();
    repo.replace(&path_of(A), &own, title);
    repo.hcl("index").ok();
    repo.commit("Rival");
    repo.git("checkout -q work");
    repo
}

#[test]
fn a_revision_by_hand_is_not_taken_for_another_entry_of_its_title() {
    let repo = with_a_rival("First");
    repo.replace(&path_of(A), "commit: null", "commit: null\nrevision: 2");
    repo.commit("By hand");
    repo.git("merge main || hcl resolve");
    repo.commit("Merge");
    repo.passes("");
    assert_eq!(repo.ids("").len(), 2);
}

#[test]
fn a_revised_entry_gets_its_id_back_from_a_rival() {
    let repo = with_a_rival("Rival");
    revise(&repo, "Reviewed");
    repo.git("branch rival main && git branch -f main work && git checkout -q rival");
    repo.git("merge main || git checkout --ours .");
    repo.commit("Take one side");
    repo.fails_until_mended("", "entry-removed");
    assert_eq!(repo.ids("").len(), 2);
}

#[test]
fn an_entry_that_landed_under_another_id_cannot_be_amended() {
    let repo = with_a_rival("Rival");
    repo.git("branch child");
    repo.git("merge main || hcl resolve");
    repo.commit("Merge");
    repo.git("checkout -q main && git merge -q --squash work");
    repo.commit("Squash");
    repo.git("checkout -q child");
    repo.hcl(&format!("amend {A} --risk Late")).exits(1);
}

#[test]
fn an_edit_with_a_dangling_flip_is_not_sent_to_amend() {
    let repo = in_review();
    repo.replace(&path_of(A), "six", "ten");
    repo.replace(&path_of(A), "by: null", &format!("by: {B}"));
    repo.commit("Edit and flip");
    repo.hcl("check")
        .exits(1)
        .says("hcl restore")
        .never_says("declare the revision");
}
