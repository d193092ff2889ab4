//! What becomes of an entry when its branch moves on: in review, in a rebase, or on the trunk.

use serde_json::json;

use crate::coverage::{on_branch, quoted};
use crate::support::*;

const PROMPT: &str = "prompts/system.md";

#[test]
fn code_that_review_takes_back_does_not_stay_shipped() {
    let repo = on_branch();
    repo.write("agent/hooks.py", "HOOKS = [cap]\n");
    repo.new_entry("Cap", &[]).ok();
    repo.commit("Cap");
    repo.git("checkout -q main -- agent");
    repo.commit("Drop the cap");
    repo.fails_until_mended("--strict", "stale-snippet");
    assert_eq!(repo.show(B)["status"], "reverted");
}

#[test]
fn code_may_land_before_its_entry_or_be_taken_back_by_another() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "HOOKS = [cap]\n");
    repo.new_entry("Cap", &[]).ok();
    repo.git("commit -qm Cap agent");
    repo.passes("--strict");

    let repo = on_branch();
    for (title, hooks) in [("Cap", "[cap]"), ("No cap", "[]")] {
        repo.write("agent/hooks.py", format!("HOOKS = {hooks}\n"));
        repo.new_entry(title, &[]).ok();
        repo.commit(title);
    }
    repo.passes("--strict");
}

#[test]
fn a_new_prompt_that_review_renames_is_not_called_reverted() {
    let repo = on_branch();
    repo.write("prompts/a.md", "Cite the table.\n");
    repo.new_entry("Cite", &[]).ok();
    repo.commit("Cite");
    repo.git("mv prompts/a.md prompts/b.md");
    repo.fails_until_mended("--strict", "stale-snippet");
    let entry = repo.show(B);
    assert_eq!(entry["status"], "shipped");
    assert_eq!(entry["files_changed"], json!(["prompts/b.md"]));
}

#[test]
fn a_change_of_model_follows_the_files() {
    let repo = Repo::new();
    let name = |model: &str, more: &str| {
        repo.write("agent/loop.py", format!("MODEL = '{model}'\n{more}"));
    };
    name("gpt-4o", "");
    repo.commit("Choose a model");
    name("gpt-5", "CAP = 2\n");
    repo.new_entry("Upgrade", &[]).ok();
    name("gpt-5-mini", "CAP = 2\n");
    repo.fails_until_mended("--strict", "stale-snippet");
    assert_eq!(repo.show(A)["model_change"]["to"], "gpt-5-mini");
    name("gpt-4o", "CAP = 2\n");
    repo.fails_until_mended("--strict", "stale-snippet");
    assert!(!repo.read(&path_of(A)).contains("model"));
}

#[test]
fn after_a_rebase_an_entry_replaces_what_the_new_base_says() {
    let repo = on_branch();
    repo.replace(PROMPT, "brief", "very thorough");
    repo.new_entry("Thorough", &[]).ok();
    repo.commit("Thorough");
    repo.git("checkout -q main");
    repo.replace(PROMPT, "brief", "terse");
    repo.commit("Terse");
    repo.git("rebase -q -X theirs main fix");
    repo.hcl("new --corrects 01").ok();
    assert_eq!(quoted(&repo.show(B)), ["Be terse.", "Be very thorough."]);
    repo.passes("--strict");
}

#[test]
fn a_late_entry_takes_nothing_of_the_commits_since() {
    let repo = Repo::new();
    repo.replace(PROMPT, "brief", "terse");
    repo.commit("Terse");
    repo.write("billing.py", "1\n");
    repo.write("tests/test_billing.py", "1\n");
    repo.commit("Billing");
    repo.new_entry("Terse", &[]).ok();
    assert_eq!(repo.show(A)["files_changed"], json!([PROMPT]));
}

#[cfg(unix)]
#[test]
fn a_late_entry_for_a_symlink_quotes_nothing() {
    let repo = Repo::new();
    repo.sh("ln -s prompts/system.md AGENTS.md").ok();
    repo.commit("Link");
    repo.new_entry("Link", &[]).ok();
    assert_eq!(
        repo.show(A)["sections"]["Change made"],
        "Stop on the second error."
    );
}

#[test]
fn a_remark_behind_a_size_stays_and_the_size_is_taken_again() {
    let repo = on_branch();
    repo.configure("prompts = ['prompts/system.md']");
    repo.replace(PROMPT, "brief", "short");
    repo.new_entry("Short", &[]).ok();
    repo.replace(&path_of(A), " tokens).", " tokens). That is cheap.");
    repo.replace(PROMPT, "short", "very short");
    repo.hcl("amend 01").ok();
    let text = repo.read(&path_of(A));
    assert_eq!(text.matches("Rendered size").count(), 1, "{text}");
    assert!(
        text.contains("(+5,") && text.contains("That is cheap."),
        "{text}"
    );
}

#[test]
fn a_new_wording_names_the_parts_that_hold_the_old_one() {
    let repo = on_branch();
    repo.write("agent/hooks.py", "1\n");
    repo.write("agent/tools.py", "1\n");
    repo.new_entry("Cap", &["--part=tool-definition=A limit"])
        .ok();
    repo.hcl("amend 01 --risk Slow.").ok().never_says("part of");
    repo.hcl("amend 01 --smoking-gun Other.")
        .ok()
        .says(&format!(
            "{B} is a part of this change, and still has the earlier Smoking gun;"
        ));
}

#[test]
fn a_review_names_the_commits_that_excuse_themselves() {
    let repo = on_branch();
    repo.replace(PROMPT, "brief", "terse");
    repo.git("commit -qam Typo -m 'Harness-Change: none'");
    let review = repo.hcl("review").ok();
    review
        .says("Commits that say they need no entry")
        .says(" Typo");
}

#[test]
fn a_verification_that_measured_nothing_settles_nothing() {
    let repo = Repo::new();
    repo.log("Cap", &["--result=Not measured"]).ok();
    let verify = "new --verifies 01 --signal '#3' --result";
    repo.hcl(&format!("{verify} 'Not measured.'")).ok();
    repo.hcl("audit").ok().says("unverified");
    repo.hcl(&format!("{verify} '9/10; nothing regressed.'"))
        .ok();
    repo.hcl("audit").ok().never_says("unverified");
}

#[test]
fn a_typo_that_needs_no_entry_is_still_quoted_again() {
    let repo = on_branch();
    repo.replace(PROMPT, "Be brief.", "Cite the tabel.");
    repo.new_entry("Cite", &[]).ok();
    repo.commit("Cite");
    repo.replace(PROMPT, "tabel", "table");
    repo.git("commit -qam Typo -m 'Harness-Change: none'");
    repo.fails_until_mended("--strict", "stale-snippet");
    assert_eq!(quoted(&repo.show(B)), ["Be brief.", "Cite the table."]);
    repo.commit("Correct");
    repo.passes("--strict");
    repo.new_entry("More", &[])
        .exits(1)
        .says("git shows no unlogged change");
}

/// A branch whose entry [`A`] is committed, and upgrades the model in `config.yaml`.
fn upgraded() -> Repo {
    let repo = Repo::new();
    repo.write(
        "config.yaml",
        "model: gpt-4o\nfallback: gpt-4.1\nsteps: 5\n",
    );
    repo.commit("Choose a model");
    repo.git("checkout -qb fix");
    repo.replace("config.yaml", "gpt-4o", "gpt-4.1");
    repo.new_entry("Upgrade", &[]).ok();
    repo.commit("Upgrade");
    repo
}

#[test]
fn each_entry_records_its_own_change_of_model() {
    let repo = upgraded();
    repo.replace("config.yaml", "steps: 5", "steps: 9");
    repo.new_entry("Steps", &["--file=config.yaml", "--component=tool-loop"])
        .ok();
    assert!(!repo.read(&path_of(B)).contains("model"));
    repo.replace("config.yaml", "model: gpt-4.1", "model: gpt-5");
    repo.new_entry("Again", &[]).ok();
    assert_eq!(
        repo.show(C)["model_change"],
        json!({"from": "gpt-4.1", "to": "gpt-5"})
    );
    repo.passes("--strict");
}

#[test]
fn a_model_may_move_to_another_file_and_a_mention_is_not_it() {
    let repo = upgraded();
    repo.git("mv config.yaml settings.yaml");
    repo.passes("--strict");
    repo.git("mv settings.yaml config.yaml");
    repo.replace(
        "config.yaml",
        "model: gpt-4.1",
        "model: gpt-5 # was gpt-4.1",
    );
    repo.fails_until_mended("--strict", "stale-snippet");
    assert_eq!(repo.show(B)["model_change"]["to"], "gpt-5");
}

#[test]
fn a_revert_of_one_of_two_entries_code_is_found() {
    let repo = on_branch();
    for name in ["CAP", "LIMIT"] {
        repo.write(
            "agent/hooks.py",
            repo.read("agent/hooks.py") + name + " = 2\n",
        );
        repo.new_entry(name, &[]).ok();
        repo.commit(name);
    }
    repo.replace("agent/hooks.py", "CAP = 2\n", "");
    repo.hcl("check")
        .exits(1)
        .says(&format!("takes back the change that {A} logs"))
        .never_says(B);
    repo.fails_until_mended("--strict", "stale-snippet");
}

#[test]
fn code_that_no_commit_shows_is_a_warning() {
    let repo = on_branch();
    repo.write("agent/hooks.py", "HOOKS = [cap]\n");
    repo.new_entry("Cap", &[]).ok();
    repo.git("add harness_changelog HARNESS_CHANGELOG.md");
    repo.hcl("check --staged")
        .ok()
        .says("git add -- agent/hooks.py");
    repo.git("checkout -q agent");
    repo.hcl("check").ok().says("no commit has the change");
}

#[cfg(unix)]
#[test]
fn a_symlink_that_becomes_an_import_or_a_copy_loses_no_rule() {
    for (command, expected) in [
        ("echo @AGENTS.md >", &["", "@AGENTS.md"][..]),
        ("cp AGENTS.md", &[]),
    ] {
        let repo = Repo::new();
        repo.write("AGENTS.md", "Run the tests.\nSign each commit.\n");
        repo.sh("ln -s AGENTS.md CLAUDE.md").ok();
        repo.commit("Instruct");
        repo.sh(&format!("rm CLAUDE.md; {command} CLAUDE.md")).ok();
        repo.new_entry("Unlink", &[])
            .ok()
            .never_says("the prompt grew");
        assert_eq!(quoted(&repo.show(A)), expected);
        repo.passes("--strict");
    }
}

#[test]
fn a_model_that_changes_in_a_listed_file_needs_an_entry_of_its_own() {
    let repo = Repo::new();
    repo.write("agent/loop.py", "MODEL = 'gpt-4o'\n");
    repo.commit("Choose a model");
    repo.git("checkout -qb fix");
    repo.write("agent/loop.py", "MODEL = 'gpt-4o'\nRETRIES = 3\n");
    repo.new_entry("Retry", &[]).ok();
    repo.commit("Retry");
    repo.replace("agent/loop.py", "gpt-4o", "gpt-5");
    repo.hcl("check")
        .says("agent/loop.py names a model that no entry logs");
    repo.new_entry("Upgrade", &[]).ok();
    assert_eq!(repo.show(B)["component"], "model");
    repo.passes("--strict");
}

#[test]
fn a_review_fix_is_no_part_of_the_next_entry() {
    let repo = on_branch();
    repo.write("agent/hooks.py", "HOOKS = [cap]\n");
    repo.new_entry("Cap", &[]).ok();
    repo.commit("Cap");
    repo.write("agent/hooks.py", "HOOKS = [cap]  # at five\n");
    repo.commit("Review");
    repo.replace(PROMPT, "brief", "terse");
    repo.new_entry("Terse", &[])
        .ok()
        .says("left out the later commits to agent/hooks.py");
    assert_eq!(repo.show(B)["files_changed"], json!([PROMPT]));
    repo.passes("--strict");
}

#[test]
fn each_reversal_of_one_revert_logs_its_own_fix() {
    let repo = Repo::new();
    for rule in ["Cite the table.", "Name the day."] {
        repo.write(PROMPT, format!("{}{rule}\n", repo.read(PROMPT)));
        repo.new_entry(rule, &[]).ok();
    }
    repo.commit("Two rules");
    repo.git("checkout -qb back");
    repo.git("revert --no-edit HEAD");
    repo.fails_until_mended("--strict", "entry-removed");
    assert_eq!(quoted(&repo.show(C)), ["Cite the table.", ""]);
    assert_eq!(
        quoted(&repo.show("ENTRY-20260314-04")),
        ["Name the day.", ""]
    );
}

#[test]
fn a_rewording_that_is_taken_back_is_quoted_as_such() {
    let repo = on_branch();
    for rule in ["Cite the table.", "Cite each table.", "Cite the table."] {
        repo.write(
            PROMPT,
            format!("You answer questions.\nBe brief.\n{rule}\n"),
        );
        repo.new_entry("Cite", &[]).ok();
        repo.commit("Cite");
    }
    assert_eq!(
        quoted(&repo.show(C)),
        ["Cite each table.", "Cite the table."]
    );
    repo.passes("--strict");
}

#[test]
fn one_file_that_review_takes_back_leaves_the_entry() {
    let repo = on_branch();
    repo.sh("mkdir tools; echo 1 > tools/a.py; echo 2 > tools/b.py")
        .ok();
    repo.new_entry("Two tools", &[]).ok();
    repo.commit("Two tools");
    repo.git("rm -q tools/b.py");
    repo.hcl("check")
        .ok()
        .says(&format!("takes back what {A} logs of tools/b.py"));
    repo.hcl("new --corrects 01").ok();
    assert_eq!(repo.show(B)["files_changed"], json!(["tools/a.py"]));
    repo.passes("--strict");
}

const SKILL: &str = "skills/plans/SKILL.md";

/// A branch whose committed entry adds one line to a file.
fn with_line_in(file: &str) -> Repo {
    let repo = Repo::new();
    repo.write(
        SKILL,
        "List each step.\nName the files.\nSay how to test it.\n",
    );
    repo.write("prompts/system.md", "Be breif.\nAsk first.\nCite it.\n");
    repo.commit("Start");
    repo.git("checkout -qb fix");
    repo.write(file, repo.read(file) + "Keep it short.\n");
    repo.new_entry("Short", &[]).ok();
    repo.commit("Short");
    repo
}

#[test]
fn a_rename_in_review_moves_the_quote_and_quotes_nothing_more() {
    let repo = with_line_in(SKILL);
    repo.git("mv skills/plans skills/planning");
    repo.commit("Rename");
    repo.fails_until_mended("--strict", "stale-snippet");
    assert_eq!(quoted(&repo.show(B)), ["", "Keep it short."]);
    assert!(
        repo.read(&path_of(B))
            .contains("After, `skills/planning/SKILL.md:4`")
    );
    repo.replace("skills/planning/SKILL.md", "short", "long");
    repo.hcl("check").exits(1).says("-Keep it short.");
}

#[test]
fn a_line_that_comes_back_with_a_rename_is_no_longer_quoted_as_removed() {
    let repo = with_line_in(SKILL);
    repo.replace(SKILL, "Name the files.\n", "");
    repo.hcl("new --corrects 01").ok();
    repo.commit("Cut");
    repo.git("mv skills/plans skills/planning");
    repo.replace("skills/planning/SKILL.md", "Say", "Name the files.\nSay");
    repo.commit("Rename");
    repo.fails_until_mended("--strict", "stale-snippet");
    assert_eq!(quoted(&repo.show(C)), ["", "Keep it short."]);
}

#[test]
fn a_rule_that_review_moves_into_a_skill_is_followed_there() {
    let repo = with_line_in("prompts/system.md");
    repo.git("checkout -q main -- prompts");
    repo.write(SKILL, repo.read(SKILL) + "Keep it short.\n");
    repo.commit("Review");
    repo.fails_until_mended("--strict", "stale-snippet");
    assert_eq!(repo.show(B)["component"], "skill-pack");
    assert_eq!(repo.show(B)["files_changed"], json!([SKILL]));
    assert_eq!(quoted(&repo.show(B)), ["", "Keep it short."]);
}

#[test]
fn a_new_quote_leaves_out_another_lines_typo() {
    let repo = with_line_in("prompts/system.md");
    repo.replace("prompts/system.md", "breif", "brief");
    repo.commit("Typo\n\nHarness-Change: none");
    repo.replace("prompts/system.md", "short", "very short");
    repo.commit("Review");
    repo.fails_until_mended("--strict", "stale-snippet");
    assert_eq!(quoted(&repo.show(B)), ["", "Keep it very short."]);
}

#[test]
fn a_formatter_may_wrap_the_code_in_a_prompts_slot() {
    let tool =
        |slot: &str| format!("def run(rows):\n    return 'These are the results: ' + {slot}\n");
    let repo = Repo::new();
    repo.git("checkout -qb fix");
    repo.write("tools/search.py", tool("show([rows, 1]).strip()"));
    repo.new_entry("Search", &[]).ok();
    assert!(repo.read(&path_of(A)).contains("{show([rows, 1]).strip()}"));
    repo.write(
        "tools/search.py",
        tool("show(\n [\n  rows,\n  1,\n ]\n).strip()"),
    );
    repo.passes("--strict");
}
