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
    assert!(guide["test"].as_str().unwrap().contains("five times"));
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
        assert_eq!(
            guide["tried"]["entries"][0]["lost"],
            serde_json::json!(ideas[1..]),
            "{winner}"
        );
    }
}
