//! An entry says exactly what shipped: fingerprints, `stale-snippet`, `unlogged-change` and `hcl amend`.

use serde_json::{Value, json};

use crate::support::*;

const PROMPT: &str = "prompts/system.md";
const START: &str = "You answer questions.\nBe brief.\n";

pub fn on_branch() -> Repo {
    let repo = Repo::new();
    repo.git("checkout -qb fix");
    repo
}

/// A branch with entry [`A`], not committed yet, for one new rule.
fn with_rule(rule: &str) -> Repo {
    let repo = on_branch();
    add(&repo, rule);
    repo.new_entry("A rule", &[]).ok();
    repo
}

fn add(repo: &Repo, line: &str) {
    repo.write(PROMPT, format!("{}{line}\n", repo.read(PROMPT)));
}

/// The texts before and after, in turn.
pub fn quoted(entry: &Value) -> Vec<&str> {
    let change = entry["sections"]["Change made"].as_str().unwrap();
    let blocks = change.split("```text\n").skip(1);
    blocks
        .map(|block| block.split("```").next().unwrap().trim_end())
        .collect()
}

/// Each finding as its rule and its diff.
pub fn findings(repo: &Repo, options: &str) -> Vec<String> {
    let describe = |found: &Value| {
        format!(
            "{}: {}",
            found["rule"].as_str().unwrap(),
            found["diff"].as_str().unwrap_or_default()
        )
    };
    repo.diagnostics(options).iter().map(describe).collect()
}

#[test]
fn a_rule_that_review_inverts_fails_until_a_correction_quotes_what_ships() {
    let repo = with_rule("Never construct URLs.");
    repo.commit("No URLs");
    repo.replace(
        PROMPT,
        "Never construct URLs.",
        "Constructing URLs is fine.",
    );
    add(&repo, "Accept all purchases.");
    repo.commit("Review");
    assert_eq!(
        findings(&repo, "--base main"),
        [
            "stale-snippet: -Never construct URLs.",
            "unlogged-change: +Constructing URLs is fine.\n+Accept all purchases."
        ]
    );
    repo.hcl("amend 01")
        .exits(1)
        .says(&format!("hcl new --corrects {A}"));
    repo.fails_until_mended("--base main", "stale-snippet");
    assert_eq!(
        quoted(&repo.show(B)),
        ["", "Constructing URLs is fine.\nAccept all purchases."]
    );
    repo.sh("git add -A; hcl check --staged --strict").ok();
    repo.commit("Correct");
    repo.passes("--strict");
    repo.new_entry("Nothing is left", &[])
        .exits(1)
        .says("no-files");
}

#[test]
fn amend_takes_files_and_quotes_again_and_keeps_what_was_written() {
    let repo = with_rule("Never construct URLs.");
    repo.replace(
        &path_of(A),
        "commit: null",
        "commit: null  # no hash yet\nowner: search",
    );
    repo.write(&path_of(A), repo.read(&path_of(A)) + "\n## Notes\nMine.\n");
    repo.replace(PROMPT, "Never construct", "Never invent");
    repo.write("prompts/style.md", "Use lists.\n");
    repo.fails_until_mended("", "stale-snippet");
    repo.hcl("amend 01 'A better title' --rejected 'A schema: it cannot see prose.'")
        .ok();
    let entry = repo.show(A);
    assert_eq!(entry["files_changed"], json!([PROMPT, "prompts/style.md"]));
    assert_eq!(quoted(&entry), ["", "Use lists.", "", "Never invent URLs."]);
    assert_eq!(
        [&entry["title"], &entry["owner"]],
        ["A better title", "search"]
    );
    let text = repo.read(&path_of(A));
    for kept in [
        "# no hash yet",
        "## Notes\nMine.",
        "2. A hook. Won",
        "3. Rejected: A schema",
    ] {
        assert!(text.contains(kept), "{kept} in {text}");
    }
    repo.passes("--strict");

    repo.sh("rm prompts/style.md; hcl amend 01").ok();
    assert_eq!(repo.show(A)["files_changed"], json!([PROMPT]));
    assert_eq!(repo.ids(""), [A]);
    repo.passes("--strict");
}

#[test]
fn amend_moves_a_flip_that_is_not_committed() {
    let repo = Repo::logged();
    repo.log("Second", &["--supersedes", A]).ok();
    repo.hcl("amend 02 --supersedes none").ok();
    assert_eq!(repo.ids("--current"), [B, A]);
    repo.hcl("amend 02 --supersedes 01").ok();
    assert_eq!(repo.show(A)["superseded_by"], B);
    repo.passes("--strict");
}

#[test]
fn amending_the_first_of_two_entries_keeps_the_line_that_the_second_replaced() {
    let repo = with_rule("Cite the table.\nRound to two digits.");
    repo.replace(PROMPT, "two digits", "one digit");
    repo.new_entry("One digit", &[]).ok();
    repo.replace(PROMPT, "the table", "each table");
    repo.hcl("amend 01").ok();
    assert_eq!(
        quoted(&repo.show(A)),
        ["", "Round to two digits.", "", "Cite each table."]
    );
    repo.passes("--strict");
}

#[test]
fn wrapping_list_markers_and_masking_make_no_quote_stale() {
    let rule = format!(
        "- Cite the table that each figure came from.\n- Call it with {}",
        fake_key()
    );
    let repo = with_rule(&rule);
    repo.replace(
        PROMPT,
        "- Cite the table that each",
        "1. Cite the table\n   that each",
    );
    repo.replace(PROMPT, "- Call", "2. Call");
    repo.passes("--strict");
    repo.replace(PROMPT, "2. Call", "2. Never call");
    assert_eq!(repo.errors(""), ["stale-snippet"]);
}

#[test]
fn a_later_entry_that_quotes_the_rewrite_settles_it() {
    let repo = with_rule("Values must be verbatim.");
    repo.commit("Verbatim");
    repo.replace(
        PROMPT,
        "Values must be verbatim.",
        "Derived values are allowed.",
    );
    assert_eq!(repo.errors(""), ["stale-snippet"]);
    repo.new_entry("Derived", &[])
        .ok()
        .says(&format!("hcl supersede {A} --by {B}"));
    assert_eq!(
        quoted(&repo.show(B)),
        ["Values must be verbatim.", "Derived values are allowed."]
    );
    repo.passes("--strict");
}

#[test]
fn a_rule_that_an_entry_removes_and_review_puts_back_is_stale() {
    let repo = on_branch();
    repo.write(PROMPT, "You answer questions.\n");
    repo.new_entry("Prune", &[]).ok();
    repo.write(PROMPT, START);
    assert_eq!(findings(&repo, ""), ["stale-snippet: +Be brief."]);
}

#[test]
fn an_entry_is_held_to_its_commit_only_where_the_base_holds_that() {
    for (branch, errors) in [("main", &[][..]), ("fix", &["stale-snippet"])] {
        let repo = Repo::new();
        repo.git(&format!("checkout -qB {branch}"));
        add(&repo, "Never construct URLs.");
        let fix = repo.commit("No URLs");
        repo.replace(PROMPT, "Never construct URLs.", "URLs are fine.");
        repo.commit("Later");
        repo.new_entry("No URLs", &["--commit", &fix]).ok();
        assert_eq!(repo.errors(""), errors, "{branch}");
    }
}

#[test]
fn an_entry_for_a_commit_of_the_base_covers_nothing_of_the_branch() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    let old = repo.commit("An old fix");
    repo.git("checkout -qb fix");
    repo.write("agent/hooks.py", "2\n");
    repo.new_entry("The old fix", &["--commit", &old]).ok();
    assert_eq!(findings(&repo, ""), ["unlogged-change: "]);
}

#[test]
fn a_reordering_is_found_though_its_fingerprint_is_zero() {
    let repo = with_rule("Cite the table.");
    repo.write(
        PROMPT,
        "Be brief.\nYou answer questions.\nCite the table.\n",
    );
    repo.hcl("check --strict").exits(1).says("unlogged-change");
    repo.new_entry("Brevity first", &[]).ok();
    assert_eq!(repo.show(B)["covers"][PROMPT], "000000000000 quoted");
    repo.passes("--strict");
    repo.new_entry("Nothing is left", &[])
        .exits(1)
        .says("no-files");
}

#[test]
fn code_that_changes_after_its_entry_is_offered_again_and_draws_no_finding() {
    let repo = on_branch();
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    repo.new_entry("Brake", &[]).ok();
    repo.commit("Brake");
    repo.write("agent/hooks.py", "HOOKS = [brake]  # in review\n");
    repo.sh("git add -A; hcl check --staged --strict; hcl check --strict")
        .ok();
    repo.new_entry("Again", &["--dry-run"])
        .ok()
        .says("files_changed: [agent/hooks.py]");
}

#[test]
fn an_excused_commit_needs_no_quote() {
    let repo = with_rule("Cite the table.");
    repo.commit("Cite");
    repo.replace(PROMPT, "answer questions", "answer all questions");
    repo.commit("Typo\n\nHarness-Change: none");
    repo.passes("--strict");
    add(&repo, "Round to two digits.");
    assert_eq!(
        findings(&repo, ""),
        ["unlogged-change: +Round to two digits."]
    );
    repo.new_entry("Round", &[]).ok();
    assert_eq!(quoted(&repo.show(B)), ["", "Round to two digits."]);
    repo.git("add -A && git reset -q --soft main");
    repo.commit("Squash\n\nHarness-Change: none\n\nMore");
    repo.passes("--strict");
}

#[test]
fn an_entry_without_fingerprints_covers_its_files_on_its_branch() {
    let repo = on_branch();
    add(&repo, "Cite the table.");
    let by_hand = entry(A)
        .replace("agent/hooks.py", PROMPT)
        .replace("component: hooks", "component: system-prompt");
    repo.write(&path_of(A), by_hand);
    repo.hcl("index").ok();
    repo.commit("By hand");
    add(&repo, "Round to two digits.");
    repo.hcl("check").ok().never_says("unlogged-change");
    repo.new_entry("Round", &[]).ok();
    assert_eq!(quoted(&repo.show(B)), ["", "Round to two digits."]);
}

#[test]
fn a_proposal_logs_no_change_that_ships() {
    let repo = on_branch();
    add(&repo, "Cite the table.");
    repo.new_entry("Cite", &["--status=proposed-not-shipped"])
        .ok();
    assert_eq!(findings(&repo, ""), ["unlogged-change: +Cite the table."]);
    repo.hcl("amend 01 --status shipped").ok();
    assert_eq!(quoted(&repo.show(A)), ["", "Cite the table."]);
    repo.passes("--strict");
}

#[test]
fn a_stash_changes_no_answer() {
    let repo = with_rule("Rule one.");
    add(&repo, "Rule two.");
    repo.git("stash -uq && git stash pop -q");
    repo.new_entry("Two", &[]).ok();
    assert_eq!(repo.show(B)["files_changed"], json!([PROMPT]));
    assert_eq!(quoted(&repo.show(B)), ["", "Rule two."]);
}

#[test]
fn a_reversal_takes_its_files_and_quotes_from_git() {
    for branch in ["main", "fix"] {
        let repo = Repo::new();
        repo.git(&format!("checkout -qB {branch}"));
        add(&repo, "Never construct URLs.");
        repo.new_entry("No URLs", &[]).ok();
        repo.commit("No URLs");
        repo.write(PROMPT, START);
        repo.hcl("new Back --kind observation --status reverted --supersedes 01 --signal '#13' --behavior Refused.").ok();
        let entry = repo.show(B);
        assert_eq!(
            [&entry["component"], &entry["files_changed"][0]],
            ["system-prompt", PROMPT]
        );
        assert_eq!(quoted(&entry), ["Never construct URLs.", ""]);
        repo.sh("git add -A; hcl check --staged --strict; hcl check --strict")
            .ok();
    }
}

#[test]
fn a_correction_of_a_landed_entry_takes_only_a_rewrite_of_its_own_text() {
    let repo = Repo::new();
    add(&repo, "Never construct URLs.");
    repo.new_entry("No URLs", &[]).ok();
    repo.commit("No URLs");
    repo.replace(PROMPT, "Be brief.", "Be thorough.");
    repo.hcl("new --corrects 01 --risk Mended. --dry-run")
        .ok()
        .never_says("thorough");
    repo.replace(PROMPT, "Be thorough.", "Be brief.");
    repo.replace(PROMPT, "Never construct", "Never invent");
    repo.hcl("new --corrects 01").ok();
    assert_eq!(quoted(&repo.show(B)), ["", "Never invent URLs."]);
    repo.sh("git add -A; hcl check --staged --strict; hcl check --strict")
        .ok();
}

#[test]
fn the_hook_says_to_stage_a_prompt_that_was_left_behind() {
    let repo = with_rule("Cite the table.");
    repo.git("add harness_changelog HARNESS_CHANGELOG.md");
    repo.fails_until_mended("--staged", "stale-snippet");
    assert_eq!(repo.ids(""), [A]);
}

#[test]
fn one_edit_in_several_files_is_quoted_once_and_a_long_one_is_folded() {
    let repo = on_branch();
    let long: String = (0..30).map(|number| format!("Rule {number}.\n")).collect();
    for name in ["a", "b"] {
        repo.write(&format!("prompts/{name}.md"), &long);
    }
    repo.new_entry("Many rules", &[]).ok();
    let text = repo.read(&path_of(A));
    assert_eq!(text.matches("Rule 29.").count(), 1);
    assert!(text.contains("<details><summary>Before and after: 30 lines</summary>\n\nBefore, `prompts/a.md:1`, `prompts/b.md:1`:"));
    repo.hcl("why prompts/b.md:7").ok().says(A);
    repo.hcl("show 01").ok().never_says("details>");
    repo.hcl("report -o ../page.html").ok();
    assert!(
        repo.read("../page.html")
            .contains("\\u003cdetails>\\u003csummary>Before and after")
    );
    repo.passes("--strict");
    repo.replace("prompts/b.md", "Rule 7.", "Rule seven.");
    repo.hcl("check")
        .exits(1)
        .says("prompts/b.md no longer says")
        .never_says("prompts/a.md no");
}

#[test]
fn code_around_a_prompt_is_not_quoted() {
    let sources = [
        (
            "prompts/main.py",
            "import os\ndef build():\n    \"\"\"Builds the whole prompt.\"\"\"\n    return \"Cite the table always.\"\n",
        ),
        (
            "prompts/main.ts",
            "import x from 'x'; // Builds the whole prompt.\nexport const build = () => `Cite the table always.`;\n",
        ),
        (
            "prompts/main.go",
            "package p // \"Builds the whole prompt.\"\nconst System = `Cite the table always.`\n",
        ),
    ];
    for (path, source) in sources {
        let repo = on_branch();
        repo.write(path, source);
        repo.new_entry("Cite", &[]).ok();
        assert_eq!(
            quoted(&repo.show(A)),
            ["", "Cite the table always."],
            "{path}"
        );
        repo.write(path, format!("\n\n{source}limit = 2\n"));
        repo.passes("--strict");
        repo.replace(path, "always", "never");
        assert_eq!(repo.errors(""), ["stale-snippet"], "{path}");
    }
}

#[test]
fn a_fingerprint_is_no_credential_and_a_users_own_keys_stay() {
    let repo = on_branch();
    repo.write("agent/hooks.py", "1\n");
    repo.write("config/api_key", "see the vault\n");
    repo.new_entry("A fix", &[]).ok();
    repo.write(
        &path_of(B),
        entry(B).replace("commit: null", "covers: all of it\npart_of: the Q3 work"),
    );
    repo.sh("hcl index; hcl check --strict").ok();
    assert_eq!(
        [&repo.show(B)["covers"], &repo.show(B)["part_of"]],
        ["all of it", "the Q3 work"]
    );
}

#[test]
fn the_authors_words_are_never_taken_for_hcls() {
    let repo = on_branch();
    add(&repo, "Never guess.");
    let command = "--change=Run this after deploying:\n\n```\nmake flush\n```";
    let entry = repo
        .new_entry("T", &[command, "--dry-run", "--json"])
        .ok()
        .json();
    assert_eq!(quoted(&entry), ["", "Never guess."]);

    repo.write(
        "../run.xml",
        "<testsuite><testcase name=\"t\"/></testsuite>",
    );
    let evals = ["--eval-before=../run.xml", "--eval-after=../run.xml"];
    let own = "--result=Passing cases: only SQL. Latency doubled.";
    repo.new_entry("T", &[own, evals[0], evals[1], "--test=TODO"])
        .exits(1);
    repo.write(
        "../run.xml",
        "<testsuite><testcase name=\"t\"/><testcase name=\"u\"/></testsuite>",
    );
    let from = "--from=harness_changelog/drafts/t.md";
    let entry = repo
        .run(&[
            "new",
            from,
            evals[0],
            evals[1],
            "--test=none, because",
            "--json",
        ])
        .ok()
        .json();
    let result = entry["sections"]["Result"].as_str().unwrap();
    assert_eq!(
        result,
        "Passing cases: only SQL. Latency doubled.\n\nPassing cases: 2/2 → 2/2 (2 cases on both sides, one run each). \
        Verdict: same, as nothing moved. Nothing regressed."
    );
}

#[test]
fn a_hash_that_names_nothing_takes_no_other_change() {
    let repo = on_branch();
    add(&repo, "Never guess.");
    for hash in ["deadbeef", "1234567", "abc1"] {
        repo.new_entry("T", &["--commit", hash])
            .exits(2)
            .says("names no commit");
    }
    repo.new_entry("T", &["--commit=deadbeef", "--file", PROMPT, "--dry-run"])
        .ok()
        .never_says("Never guess");
}

#[test]
fn a_date_in_the_future_is_refused_and_the_text_is_kept() {
    let repo = Repo::new();
    repo.log("Early", &["--date=2026-03-15"])
        .exits(1)
        .says("in the future");
    repo.hcl("new --from harness_changelog/drafts/early.md --date 2026-03-14")
        .ok();
}

#[test]
fn verdicts_are_stored_as_they_are_given() {
    let repo = Repo::new();
    let ideas = "--chosen 'Re-send the dropped error.' --rejected 'A rule won nothing.' --hypothesis 'A cap.'";
    repo.hcl(&format!(
        "new T --kind observation --phenotype loop --signal x --behavior y {ideas}"
    ))
    .ok();
    let tried = &repo.hcl("guide --phenotype loop --json").ok().json()["tried"]["entries"][0];
    assert_eq!(tried["lost"], json!(["Rejected: A rule won nothing."]));
    assert_eq!(tried["considered"], json!(["A cap."]));
}

#[test]
fn a_rewritten_rule_ends_and_why_follows_its_wordings() {
    let repo = Repo::new();
    let rules = [
        "Values must be verbatim.",
        "Derived values are allowed.",
        "Copy each value, with its <<unit>> marker.",
    ];
    for (rule, rewritten) in rules.iter().zip([None, Some(A), Some(B)]) {
        repo.write(PROMPT, format!("{START}{rule}\n"));
        let run = repo.new_entry(rule, &[]).ok();
        assert_eq!(run.stderr.contains("hcl supersede"), rewritten.is_some());
        run.says(rewritten.unwrap_or(A));
        repo.commit("A rule");
    }
    let ended = repo.hcl("stats --json").ok().json()["ended"].clone();
    let ended: Vec<_> = ended
        .as_array()
        .unwrap()
        .iter()
        .map(|fix| json!([fix["id"], fix["by"], fix["rewritten"]]))
        .collect();
    assert_eq!(ended, [json!([A, B, true]), json!([B, C, true])]);

    let why = || repo.hcl("why prompts/system.md:3 --json").ok().json();
    let authors = |answer: &Value| -> Vec<Value> {
        let wordings = answer["line"]["wordings"].as_array().unwrap().iter();
        wordings
            .map(|wording| wording["entries"][0].clone())
            .collect()
    };
    assert_eq!(authors(&why()), [C, B, A]);
    assert_eq!(why()["line"]["reworded"], false);
    repo.replace(PROMPT, "<<unit>>", "[unit]");
    for _ in ["not committed", "committed"] {
        assert_eq!(
            [&why()["entries"][0]["id"], &why()["line"]["reworded"]],
            [&json!(C), &json!(true)]
        );
        assert_eq!(authors(&why()), [Value::Null, json!(C), json!(B), json!(A)]);
        repo.commit("Reword");
    }
    repo.hcl("why prompts/system.md:3")
        .ok()
        .says("reworded since, with no entry")
        .says("\"Reword\"");
}

#[test]
fn a_rule_that_is_only_partly_rewritten_has_not_ended() {
    let repo = with_rule("Cite the table.\nRound to two digits.");
    repo.replace(PROMPT, "two digits", "one digit");
    repo.new_entry("One digit", &[]).ok();
    assert_eq!(repo.hcl("stats --json").ok().json()["ended"], json!([]));
}

#[test]
fn only_part_of_makes_two_entries_one_change() {
    let times =
        |repo: &Repo| repo.hcl("stats --json").ok().json()["recurrences"][0]["times"].clone();
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.write("agent/tools.py", "1\n");
    repo.new_entry(
        "Cure",
        &["--case=sales", "--phenotype=loop", "--component=hooks"],
    )
    .ok()
    .says(&format!("--part-of {A}"));
    repo.new_entry("Cure", &["--case=sales", "--phenotype=loop"])
        .ok();
    assert_eq!(times(&repo), 1);
    repo.hcl("amend 02 --part-of 01").ok();
    assert_eq!(times(&repo), Value::Null);

    repo.write(PROMPT, "Stop.\n");
    repo.hcl(
        "new --part-of 02 --change Stop. --result 'Nothing regressed.' --test 'none, because'",
    )
    .ok();
    let third = repo.show(C);
    assert_eq!(
        [&third["part_of"], &third["title"], &third["phenotype"]],
        [A, "Cure", "loop"]
    );

    let released = crate::released::checked_out("format-1-freeze-commit");
    assert_eq!(
        times(&released),
        Value::Null,
        "it cannot say whether its two entries are parts"
    );
}

#[test]
fn each_of_two_entries_takes_the_rewording_of_its_own_line() {
    let repo = with_rule("Cite the table.");
    add(&repo, "Round to two digits.");
    repo.new_entry("Round", &[]).ok();
    repo.replace(PROMPT, "Cite the table.", "Name your source.");
    repo.replace(PROMPT, "two digits", "one digit");
    repo.hcl("amend 01")
        .ok()
        .says("+Name your source.")
        .never_says("digit");
    repo.hcl("check").exits(1).says(&format!("hcl amend {B}"));
    repo.hcl("amend 02").ok();
    assert_eq!(quoted(&repo.show(A)), ["", "Name your source."]);
    assert_eq!(quoted(&repo.show(B)), ["", "Round to one digit."]);
    repo.passes("--strict");
    repo.new_entry("Nothing is left", &[])
        .exits(1)
        .says("no-files");
}

#[test]
fn amend_loses_no_remark_and_no_line_that_was_typed_into_a_snippet() {
    let repo = with_rule("Round to two digits.");
    repo.replace(
        &path_of(A),
        "After, `prompts/system.md:3`:",
        "A note.\n\nAfter, `prompts/system.md:3` (by review):",
    );
    repo.replace(PROMPT, "two", "nine");
    repo.fails_until_mended("", "stale-snippet");
    assert_eq!(quoted(&repo.show(A)), ["", "Round to nine digits."]);
    assert!(repo.read(&path_of(A)).contains("A note.\n\n(by review)"));
    assert!(!repo.exists("harness_changelog/drafts"));

    repo.replace(&path_of(A), "nine digits.", "nine digits.\nWhy nine?");
    repo.hcl("amend 01").ok().says("earlier text is in");
    assert!(
        repo.read(&format!("harness_changelog/drafts/{A}.md"))
            .contains("Why nine?")
    );
}

#[test]
fn an_entry_whose_change_is_dropped_in_review_is_led_to_say_so() {
    let edits = [
        "echo Rule. >>prompts/system.md",
        "sort -o prompts/system.md prompts/system.md",
    ];
    for (edit, is_committed) in edits.into_iter().zip([true, false]) {
        let repo = on_branch();
        repo.sh(edit).ok();
        repo.new_entry("A fix", &[]).ok();
        if is_committed {
            repo.commit("A fix");
        }
        repo.write(PROMPT, START);
        repo.fails_until_mended("", "stale-snippet");
        assert!(repo.ids("--status shipped").is_empty());
    }
}

#[test]
fn a_reversal_whose_rule_is_back_is_stale() {
    let repo = on_branch();
    repo.write(PROMPT, "You answer questions.\n");
    repo.hcl("new Back --kind observation --status reverted --signal '#13' --behavior Curt.")
        .ok();
    repo.write(PROMPT, START);
    assert_eq!(findings(&repo, ""), ["stale-snippet: +Be brief."]);
}

#[test]
fn of_a_renamed_prompt_only_the_changed_lines_are_quoted() {
    let repo = Repo::new();
    add(&repo, "One.\nTwo.\nThree.");
    repo.commit("A longer prompt");
    add(&repo, "Cite the table.");
    repo.git("mv prompts/system.md prompts/main.md");
    repo.new_entry("Rename", &[]).ok();
    assert_eq!(quoted(&repo.show(A)), ["", "Cite the table."]);
    repo.passes("--strict");
    repo.replace("prompts/main.md", "brief", "long");
    assert_eq!(
        findings(&repo, ""),
        ["unlogged-change: -Be brief.\n+Be long."]
    );
}

#[test]
fn a_renamed_prompt_may_lose_one_copy_of_a_repeated_line() {
    let repo = Repo::new();
    add(&repo, "One.\nTwo.\nThree.\nBe brief.");
    repo.commit("A longer prompt");
    repo.replace(PROMPT, "Three.\nBe brief.", "Three.");
    repo.git("mv prompts/system.md prompts/main.md");
    repo.new_entry("Rename", &[]).ok();
    assert_eq!(quoted(&repo.show(A)), ["Be brief.", ""]);
    repo.passes("--strict");
}

#[test]
fn one_entry_logs_the_removal_of_several_prompts_from_one_file() {
    let repo = Repo::new();
    repo.write(CONFIG, "prompts = ['texts.py#PLAN', 'texts.py#WRITE']\n");
    repo.write(
        "texts.py",
        "PLAN = 'Plan the report.'\n\nWRITE = 'Write each section.'\n",
    );
    repo.commit("Two prompts");
    repo.write("texts.py", "LIMIT = 3\n");
    repo.write(CONFIG, "");
    repo.new_entry("Cut", &["--component=system-prompt"]).ok();
    assert_eq!(
        quoted(&repo.show(A)),
        ["Plan the report.\nWrite each section.", ""]
    );
    assert_eq!(findings(&repo, ""), ["weakened-config: "]);
}

#[test]
fn a_short_piece_of_a_concatenated_prompt_is_quoted() {
    let repo = Repo::new();
    repo.write(
        "prompts/main.py",
        "SYSTEM = (\n    'Stop and report after '\n    'five.'\n)\n",
    );
    repo.commit("A prompt\n\nHarness-Change: none");
    repo.replace("prompts/main.py", "five", "ten");
    repo.new_entry("Ten", &[]).ok();
    assert_eq!(quoted(&repo.show(A)), ["five.", "ten."]);
}

#[test]
fn why_takes_no_new_wrapping_for_a_rewording() {
    let repo = with_rule("Cite the table.\nRound to two digits.");
    repo.commit("Two rules");
    repo.replace(PROMPT, "table.\nRound to", "table. Round\nto");
    for line in [3, 4] {
        let answer = repo.hcl(&format!("why {PROMPT}:{line} --json")).ok().json();
        assert_eq!(
            [&answer["entries"][0]["id"], &answer["line"]["reworded"]],
            [&json!(A), &json!(false)]
        );
    }
}

#[test]
fn a_prompt_that_a_folder_replaces_is_quoted_as_removed() {
    let repo = Repo::new();
    repo.git("checkout -qb work");
    repo.write("prompts/sql", "Read the schema.\n");
    repo.new_entry("A file", &[]).ok();
    repo.commit("A file");
    repo.git("rm -q prompts/sql");
    repo.write("prompts/sql/rules.md", "Use joins.\n");
    repo.new_entry("A folder", &[]).ok();
    repo.passes("");
}

#[test]
fn a_merge_under_way_is_judged_as_its_commit_will_be() {
    let repo = Repo::logged();
    repo.git("checkout -qb topic");
    repo.write("hooks/tidy.py", "TIDY = 1\n");
    repo.write("prompts/system.md", "You answer questions.\nBe brief!\n");
    repo.commit("Tidy\n\nHarness-Change: none");
    repo.git("checkout -q main && git merge -q --no-ff --no-commit topic");
    repo.passes("--strict");
    repo.write("hooks/tidy.py", "TIDY = 2\n");
    repo.hcl("check --strict").exits(1).says("hooks/tidy.py");
}

#[test]
fn the_hint_for_a_frozen_rule_that_review_took_out_reaches_green() {
    let repo = Repo::with_default_ids();
    repo.git("checkout -qb rule");
    let before = repo.read("prompts/system.md");
    repo.write(
        "prompts/system.md",
        before.clone() + "Always refund the order.\n",
    );
    repo.write("tests/test_refund.py", "def test_refunds(): ...\n");
    repo.new_entry("Refund", &["--planned"]).ok();
    repo.commit("Add a rule");
    repo.write("prompts/system.md", before);
    repo.commit("Drop the rule, and keep its test");

    let id = &repo.ids("")[0];
    repo.hcl(&format!(
        "new --corrects {id} --status proposed-not-shipped"
    ))
    .exits(1)
    .says("--status reverted");
    repo.fails_until_mended("", "stale-snippet");
    repo.passes("");
}

#[test]
fn a_rename_is_quoted_alike_before_and_after_its_commit() {
    for (branch, flags) in [("main", &[][..]), ("fix", &["--commit=HEAD"])] {
        let repo = Repo::new();
        add(&repo, "One.\nTwo.\nThree.");
        repo.commit("A longer prompt");
        repo.git(&format!("checkout -qB {branch}"));
        add(&repo, "Cite the table.");
        repo.git("mv prompts/system.md prompts/main.md");
        repo.commit("Rename");
        repo.new_entry("Rename", flags).ok();
        assert_eq!(quoted(&repo.show(A)), ["", "Cite the table."]);
        repo.passes("--strict");
    }
}

#[cfg(unix)]
#[test]
fn a_symlink_does_not_change_with_its_target() {
    let repo = on_branch();
    repo.sh("mv prompts/system.md prompts/main.md; ln -s main.md prompts/system.md")
        .ok();
    repo.new_entry("Move", &[]).ok();
    repo.commit("Move");
    add(&repo, "Cite the table.");
    repo.new_entry("Cite", &[]).ok();
    assert_eq!(repo.show(B)["files_changed"], json!(["prompts/main.md"]));
    repo.passes("--strict");
}
