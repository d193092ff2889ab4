//! `hcl guide`

use serde_json::json;

use crate::insight::story;
use crate::support::*;

#[test]
fn guide_gives_the_test_that_applies_and_what_lost() {
    let repo = story();
    repo.hcl("guide --phenotype loop")
        .ok()
        .says("superseded after 10 days")
        .says("A prompt rule. Lost")
        .never_says("Won");
    let guide = repo.hcl("guide prompts/system.md --json").ok().json();
    assert_eq!(
        (&guide["layer"], &guide["current"]["entries"][0]["title"]),
        (&json!("prompt"), &json!("Rule"))
    );
    assert!(
        guide["test"]
            .as_str()
            .unwrap()
            .contains("A new prompt rule")
    );
    repo.hcl("guide agent/hooks.py")
        .ok()
        .says("Current here: nothing")
        .says("Did not last here");
    Repo::folder()
        .hcl("guide --component tool-definition")
        .ok()
        .says("A new tool needs");
}

#[test]
fn guide_goes_by_a_hypothesis_verdict_and_not_by_a_word_in_it() {
    let repo = Repo::new();
    for winner in [
        "Retry when the link is lost. Won.",
        "Retry. Won: dropped calls return.",
        "Lost calls recur. Chosen.",
    ] {
        let ideas = [winner, "Raise the cap. It won't help.", "A rule. Too weak."];
        let flags = ideas.map(|idea| format!("--hypothesis={idea}"));
        repo.log(
            "Retry",
            &[&flags[0], &flags[1], &flags[2], "--phenotype=loop"],
        )
        .ok();
        let guide = repo.hcl("guide --phenotype loop --json").ok().json();
        let entry = &guide["tried"]["entries"][0];
        assert_eq!(entry["lost"], json!([]), "{winner}");
        assert_eq!(entry["considered"], json!(ideas[1..]), "{winner}");
    }
}

#[test]
fn an_idea_without_a_mark_is_shown_as_considered() {
    let repo = Repo::new();
    let flags = [
        "--phenotype=loop",
        "--hypothesis=A prompt rule: only advice, so no.",
        "--hypothesis=Re-send the dropped error. This is what we shipped.",
    ];
    repo.log("Retry", &flags).ok();
    repo.hcl("guide --phenotype loop").ok().says(
        "    - Considered: A prompt rule: only advice, so no.\n    \
         - Considered: Re-send the dropped error. This is what we shipped.\n",
    );
}

#[test]
fn verdicts_that_were_given_outrank_the_words_of_an_idea() {
    let repo = Repo::new();
    let flags = [
        "--phenotype=loop",
        "--chosen=A hook. Lost: a little speed.",
        "--rejected=A rule. Won: one case of ten.",
        "--hypothesis=A longer timeout.",
    ];
    repo.log("Brake", &flags).ok();
    let guide = repo.hcl("guide --phenotype loop --json").ok().json();
    let entry = &guide["tried"]["entries"][0];
    assert_eq!(
        entry["lost"],
        json!(["Rejected: A rule. Won: one case of ten."])
    );
    assert_eq!(entry["considered"], json!(["A longer timeout."]));
    assert_eq!(entry["outcome"], "current");
}
