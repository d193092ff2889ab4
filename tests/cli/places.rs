//! A logged rule keeps its place, however its branch is rewritten.

use crate::coverage::quoted;
use crate::support::*;

const PROMPT: &str = "prompts/system.md";
const RULE: &str = "Edit lock files.\n";

fn lists(always: &str, never: &str) -> String {
    format!("Always:\n{always}Test first.\nBe brief.\nNever:\nGuess.\n{never}")
}

/// A branch with entry [`A`], not committed yet, for some rules under "Never".
fn with_rules(rules: &str) -> Repo {
    let repo = Repo::new();
    repo.write(PROMPT, lists("", ""));
    repo.commit("Two lists");
    repo.git("checkout -qb fix");
    repo.write(PROMPT, lists("", rules));
    repo.new_entry("Locks", &[]).ok();
    repo
}

#[test]
fn a_rule_that_moves_under_another_heading_is_quoted_again_even_after_a_squash() {
    for is_squashed in [false, true] {
        let repo = with_rules(RULE);
        repo.commit("Locks");
        repo.passes("--strict");
        repo.write(PROMPT, lists(RULE, ""));
        repo.commit("Review");
        if is_squashed {
            repo.git("reset -q --soft main");
            repo.commit("Squash");
        }
        repo.fails_until_mended("--strict", "stale-snippet");
        let correction = repo.read(&path_of(B));
        assert!(correction.contains("After, `prompts/system.md:2`"));
        assert_eq!(quoted(&repo.show(B)), ["", RULE.trim()]);
        repo.commit("Correct");
        repo.passes("--strict");
    }
}

#[test]
fn one_line_of_a_passage_cannot_move_before_the_entry_is_committed() {
    let repo = with_rules("Push.\nEdit lock files.\n");
    repo.write(PROMPT, lists(RULE, "Push.\n"));
    repo.hcl("check").exits(1).says("-Edit lock files.");
    repo.fails_until_mended("--strict", "stale-snippet");
    assert_eq!(quoted(&repo.show(A)), ["", RULE.trim(), "", "Push."]);
}

#[test]
fn the_lines_of_a_new_file_keep_their_order() {
    let repo = with_rules(RULE);
    repo.write("prompts/sql.md", lists("", RULE));
    repo.hcl("amend 01 --file prompts/sql.md --file prompts/system.md")
        .ok();
    repo.passes("--strict");
    repo.write("prompts/sql.md", lists(RULE, ""));
    repo.fails_until_mended("--strict", "stale-snippet");
}

#[test]
fn a_move_may_have_an_entry_of_its_own_or_need_none() {
    let repo = with_rules(RULE);
    repo.commit("Locks");
    repo.write(PROMPT, lists(RULE, ""));
    repo.new_entry("Allow it", &[]).ok();
    assert_eq!(quoted(&repo.show(B)), ["", RULE.trim(), RULE.trim(), ""]);
    repo.passes("--strict");

    let repo = with_rules(RULE);
    repo.commit("Locks");
    repo.replace(
        PROMPT,
        "Guess.\nEdit lock files.",
        "Edit lock files.\nGuess.",
    );
    repo.commit("Sort\n\nHarness-Change: none");
    repo.passes("--strict");
}

#[test]
fn what_the_trunk_does_around_a_rule_is_no_move() {
    let trunks = [
        lists("", "Push.\n"),
        lists("", "").replace("Guess.", "Invent."),
        "Never:\nGuess.\nAlways:\nTest first.\nBe brief.\n".to_owned(),
    ];
    for trunk in trunks {
        let repo = with_rules(RULE);
        repo.commit("Locks");
        repo.git("checkout -q main");
        repo.write(PROMPT, &trunk);
        repo.commit("Meanwhile");
        repo.git("checkout -q fix");
        repo.git("merge -q --no-commit -s ours main");
        let last = ["Push.\n", "Invent.\n", "Guess.\n"];
        let last = last.iter().find(|line| trunk.contains(**line)).unwrap();
        repo.write(PROMPT, trunk.replace(last, &format!("{last}{RULE}")));
        repo.commit("Merge");
        repo.passes("--strict");
    }
}

#[test]
fn a_move_is_seen_after_the_neighbour_is_reworded() {
    let repo = with_rules(RULE);
    repo.commit("Locks");
    repo.replace(PROMPT, "Guess.", "Invent.");
    repo.new_entry("Say invent", &[]).ok();
    repo.commit("Say invent");
    repo.passes("--strict");
    repo.write(PROMPT, lists(RULE, "").replace("Guess.", "Invent."));
    repo.hcl("check").exits(1).says("-Edit lock files.");
}

/// Released entries hold these digits.
#[test]
fn the_digits_never_change() {
    let entry = with_rules(RULE).read(&path_of(A));
    assert!(entry.contains(" quoted at:4203.ee23-e1f6-\""), "{entry}");
}

#[test]
fn a_formatter_may_wrap_lines_and_add_blank_ones_at_once() {
    let repo = with_rules("Read the\nschema.\n\nDrop a\ntable.\n");
    repo.commit("Rules");
    repo.write(PROMPT, lists("", "\nRead the schema.\n\nDrop a table.\n"));
    repo.passes("--strict");
    repo.write(PROMPT, lists("", "\nRead the schema.\nDrop a table.\n"));
    repo.passes("--strict");
}
