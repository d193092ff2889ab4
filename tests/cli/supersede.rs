use crate::support::*;

#[test]
fn flips_once_and_updates_the_index() {
    let repo = Repo::logged();
    repo.log("Second", &[]).ok();
    repo.log("Third", &[]).ok();
    let before = repo.read(&path_of(A));
    repo.hcl("supersede 01 --by 02").ok();
    repo.hcl("supersede 01 --by 02").ok().says("already");
    assert_eq!(
        repo.read(&path_of(A)),
        before.replace("superseded_by: null", &format!("superseded_by: {B}"))
    );
    assert!(
        repo.read(TOC)
            .contains("| superseded | hooks | - | First |")
    );
    repo.hcl("supersede 01 --by 03")
        .exits(1)
        .says("already superseded");
    repo.log("Fourth", &["--supersedes", A])
        .exits(1)
        .says(&format!("--supersedes {B}"));
    repo.passes("--strict");
}

#[test]
fn refuses_a_flip_that_makes_no_sense() {
    let repo = Repo::logged();
    repo.log("Second", &["--supersedes", A]).ok();
    repo.log("Proposal", &["--status=proposed-not-shipped"])
        .ok();
    repo.log("Earlier", &["--date=2026-01-01"]).ok();
    repo.commit("More");
    for (successor, reason) in [
        (B, "itself"),
        (A, "cycle"),
        (C, "proposal"),
        ("0101-01", "dated before"),
        ("NOPE-1", "no entry"),
    ] {
        repo.hcl(&format!("supersede {B} --by {successor}"))
            .exits(1)
            .says(reason);
    }
    repo.log("Typo", &["--supersedes=NOPE-1"])
        .exits(1)
        .says("no entry");
    assert_eq!(repo.git("status --porcelain"), "");
}

#[test]
fn the_index_is_regenerated_over_conflicts_and_stays_slim() {
    let repo = Repo::logged();
    repo.log("Second", &[]).ok();
    repo.write(TOC, repo.read(TOC) + "\nOur own footer.\n");
    let clean = repo.read(TOC);
    repo.replace(
        TOC,
        "| First |\n",
        "| First |\n<<<<<<< HEAD\n| a |\n=======\n| b |\n>>>>>>> other\n",
    );
    repo.hcl("index --check").exits(1);
    repo.hcl("index").ok();
    assert_eq!(repo.read(TOC), clean);
    repo.replace(CONFIG, "# rows = 200", "rows = 1");
    repo.hcl("index").ok();
    let slim = repo.read(TOC);
    assert!(
        !slim.contains(A) && slim.contains(B) && slim.contains("hcl query` lists them all"),
        "{slim}"
    );
}

#[test]
fn a_claim_without_its_pointer_still_rules_out_another_successor() {
    let repo = Repo::logged();
    repo.log("Second", &["--supersedes", A]).ok();
    repo.git(&format!("checkout {}", path_of(A)));
    repo.log("Third", &["--supersedes", A])
        .exits(1)
        .says(&format!("already superseded by {B}"));
    repo.hcl(&format!("supersede {A} --by {B}")).ok();
}
