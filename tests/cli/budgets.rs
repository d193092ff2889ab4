//! `[budgets]`, on made-up instructions.

use serde_json::json;

use crate::support::*;

/// With its line break, each is 25 characters.
fn rules(names: &str) -> String {
    let rule = |name| format!("Always keep rule {name} here.\n");
    names.chars().map(rule).collect()
}

/// Four rules fit the budget. The branch `work` is checked out.
fn with_rules(names: &str) -> Repo {
    let repo = Repo::new();
    repo.write("CLAUDE.md", rules(names));
    repo.write("README.md", "Hello.\n");
    let budgets = "[budgets]\n\"CLAUDE.md\" = 100\n\"skills/*/SKILL.md\" = 50\n\"texts\" = 50\n";
    repo.write("texts/a.txt", rules("a"));
    repo.write(CONFIG, repo.read(CONFIG) + budgets);
    repo.commit("Set budgets");
    repo.git("checkout -qb work");
    repo
}

/// The severity of each such finding.
fn over(repo: &Repo, options: &str) -> Vec<String> {
    let mut found = repo.diagnostics(options);
    found.retain(|found| found["rule"] == "over-budget");
    let severities = found.iter().filter_map(|found| found["severity"].as_str());
    severities.map(str::to_owned).collect()
}

#[test]
fn a_prompt_may_not_grow_past_its_budget_and_may_shrink_above_it() {
    for (before, after, fires) in [
        ("ab", "abcd", false),
        ("ab", "abcde", true),
        ("abcdef", "abcde", false),
        ("abcdef", "abcdeg", false),
        ("abcdef", "abcdefg", true),
    ] {
        let repo = with_rules(before);
        repo.write("CLAUDE.md", rules(after).replace('\n', "\r\n"));
        repo.git("add -A");
        for options in ["", "--staged"] {
            assert_eq!(
                over(&repo, options) == ["error"],
                fires,
                "{after} {options}"
            );
        }
    }
}

#[test]
fn imports_count_but_a_growing_readme_alone_fires_nothing() {
    let repo = with_rules("a");
    repo.write("CLAUDE.md", "@README.md\n@docs/rules.md\n");
    repo.write("docs/rules.md", rules("a"));
    repo.commit("Import");
    repo.write("README.md", rules("vwxyz"));
    repo.git("add -A");
    assert!(over(&repo, "--staged").is_empty());
    repo.write("docs/rules.md", rules("ab"));
    repo.git("add -A");
    assert_eq!(over(&repo, "--staged"), ["error"]);
}

#[test]
fn each_file_of_a_glob_has_the_budget_and_a_folder_shares_it() {
    let repo = with_rules("a");
    repo.write("skills/one/SKILL.md", rules("ab"));
    repo.write("skills/two/SKILL.md", rules("ab"));
    assert!(over(&repo, "").is_empty());
    repo.write("skills/two/SKILL.md", rules("wxyz"));
    repo.write("texts/b.txt", rules("bc"));
    assert_eq!(over(&repo, ""), ["error", "error"]);

    repo.commit("Too long");
    repo.git("mv skills/two skills/three");
    assert!(over(&repo, "--staged").is_empty());
}

#[test]
fn a_merge_is_judged_against_its_larger_parent_and_only_warns_on_the_trunk() {
    let repo = with_rules("bcd");
    repo.write("CLAUDE.md", rules("abcd"));
    repo.commit("One more");
    repo.git("checkout -q main");
    repo.write("CLAUDE.md", rules("bcde"));
    let tip = repo.commit("Another");

    repo.git("checkout -q work && git merge -q --no-commit main");
    assert_eq!(over(&repo, "--staged"), ["error"]);
    repo.git("merge --abort && git checkout -q main && git merge -q --no-commit work");
    assert_eq!(over(&repo, "--staged"), ["warning"]);
    repo.commit("Merge");
    assert_eq!(over(&repo, &format!("--base {tip}")), ["warning"]);

    // What the trunk has grown by is not this branch's doing.
    repo.git("checkout -qb late work~1 && git commit -q --allow-empty -m Late");
    repo.git("merge -q --no-commit main");
    assert!(over(&repo, "--staged").is_empty());
}

#[test]
fn a_pull_request_that_ci_checks_out_as_a_merge_answers_for_its_growth() {
    let repo = with_rules("a");
    repo.write("CLAUDE.md", rules("abcde"));
    repo.commit("Grow");
    repo.git("checkout -q --detach main && git merge -q --no-ff -m Merge work");
    assert_eq!(over(&repo, "--base main"), ["error"]);
    repo.hcl("review --base main").says("`over-budget`");
}

#[test]
fn the_hint_names_what_to_cut() {
    let repo = with_rules("a");
    let add = |rule: &str, flags: &[&str]| {
        repo.write("CLAUDE.md", repo.read("CLAUDE.md") + rule);
        repo.new_entry("Add a rule", flags).ok();
    };
    add("Retry a query three times.\n", &[]);
    add("Stop after the second error.\n", &["--supersedes", A]);
    repo.commit("Two rules");
    repo.write(
        "CLAUDE.md",
        repo.read("CLAUDE.md") + "Never promise anyone a refund.\n",
    );
    repo.git("add -A");
    repo.hcl("check --staged")
        .exits(1)
        .says("a cut of 11 characters or more")
        .says(&format!(
            "CLAUDE.md:2 (26 characters) \"Retry a query three times.\", from {A}"
        ))
        .says("without a recorded reason:\n      CLAUDE.md:1")
        .never_says("CLAUDE.md:3 (")
        .never_says("CLAUDE.md:4 (");
}

#[test]
fn a_budget_cannot_be_raised_dropped_or_left_behind_in_silence() {
    let repo = with_rules("a");
    repo.replace(CONFIG, "\"CLAUDE.md\" = 100", "\"CLAUDE.md\" = 900");
    repo.replace(CONFIG, "\"texts\"", "\"text\"");
    repo.hcl("check --strict")
        .exits(1)
        .says("the budget of CLAUDE.md goes from 100 to 900")
        .says("the budget of texts goes from 50 to none")
        .says("there is no text, so its budget holds nothing");
    repo.replace(CONFIG, "\"CLAUDE.md\" = 900", "CLAUDE.md = 90");
    repo.hcl("check").exits(2).says("put the path in quotes");
}

#[test]
fn init_notes_todays_sizes_and_the_report_has_the_budget() {
    let repo = Repo::folder();
    repo.git("init -q -b main");
    repo.write("CLAUDE.md", rules("abcd"));
    repo.hcl("init").ok();
    repo.replace(
        CONFIG,
        "# [budgets]\n# \"CLAUDE.md\" = 99",
        "[budgets]\n\"CLAUDE.md\" = 99",
    );
    repo.commit("Start");
    assert_eq!(
        repo.hcl("report --json").ok().json()["prompts"][0]["budget"],
        json!(99)
    );
}

#[cfg(unix)]
#[test]
fn a_budget_holds_through_a_symlinked_folder() {
    for (links, key) in [
        ("ln -s packs linked", "linked/*/SKILL.md"),
        (
            "mkdir linked && ln -s ../packs/one linked/one && ln -s .. packs/one/up",
            "linked/*/SKILL.md",
        ),
        ("ln -s packs linked", "linked/one/SKILL.md"),
    ] {
        let repo = with_rules("a");
        repo.write("packs/one/SKILL.md", rules("a"));
        repo.sh(links).ok();
        repo.replace(CONFIG, "skills/*/SKILL.md", key);
        repo.commit("Link");
        repo.write("packs/one/SKILL.md", rules("abc"));
        repo.git("add -A");
        for options in ["", "--staged"] {
            assert_eq!(over(&repo, options), ["error"], "{links} {key} {options}");
        }
    }
}
