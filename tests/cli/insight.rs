//! `why` and `stats`.

use serde_json::json;

use crate::support::*;

fn why(repo: &Repo, place: &str) -> Vec<String> {
    let found = repo.run(&["why", place, "--json"]).ok().json();
    found["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["id"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn why_survives_a_squash_a_rename_and_later_edits() {
    let (repo, old) = (Repo::new(), "prompts/system.md");
    repo.git("checkout -qb work");
    for line in [
        "Read the schema before you write any query.",
        "Say so when there is no answer.",
    ] {
        repo.write(old, format!("{}{line}\n", repo.read(old)));
        repo.new_entry(line, &[]).ok();
        repo.commit("A rule");
    }
    repo.write(old, repo.read(old) + "Nobody logged this rule.\n");
    repo.commit("Unlogged");
    repo.git(
        "checkout -q main && git merge -q --squash work && git commit -qm 'Squash three rules'",
    );
    repo.git("mv prompts/system.md prompts/main.md");
    assert_eq!(repo.ids("--file prompts/main.md"), [B, A]);
    repo.commit("Rename");
    repo.replace(
        "prompts/main.md",
        "Be brief.\nRead the schema before you write any",
        "Be brief.\nNew.\nRead the schema before you write\nany",
    );
    repo.commit("Edit around, and wrap");

    assert_eq!(why(&repo, "prompts/main.md:4"), [A]);
    assert_eq!(why(&repo.at("prompts"), "main.md:6"), [B]);
    assert_eq!(why(&repo, "prompts/main.md"), [B, A]);
    assert_eq!(repo.ids("--file main.md"), [B, A]);
    repo.hcl("why prompts/main.md:7")
        .ok()
        .says("No entry explains this line")
        .says("Squash three rules");
    repo.hcl("why prompts/main.md:99")
        .exits(2)
        .says("has 7 lines");
    repo.hcl("why prompts/nothing.md").exits(2).says("no file");
}

#[test]
fn why_finds_code_through_its_commit() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "HOOKS = []\nbrake()\n");
    repo.new_entry("With its commit", &[]).ok();
    assert_eq!(why(&repo, "agent/hooks.py:2"), [A]);
    repo.commit("Brake");
    repo.write("agent/hooks.py", "HOOKS = []\nbrake()\nguard()\n");
    repo.commit("Guard");
    repo.new_entry("After its commit", &["--supersedes", A])
        .ok();
    repo.commit("Log the guard");
    assert!(why(&repo, "agent/hooks.py:1").is_empty());
    assert_eq!(why(&repo, "agent/hooks.py:3"), [B]);
    repo.hcl("why agent/hooks.py:2")
        .ok()
        .says(&format!("superseded by {B}"))
        .says("conv-7d21")
        .says("none, because");
    repo.sh("echo 'unrelated()' >>agent/hooks.py; hcl new --corrects 02 --risk Mended.")
        .ok();
    repo.commit("Correct");
    assert!(why(&repo, "agent/hooks.py:4").is_empty());
}

#[test]
fn why_finds_an_entry_that_was_committed_just_apart_from_its_code() {
    for first in ["agent", "harness_changelog HARNESS_CHANGELOG.md"] {
        let repo = Repo::new();
        repo.write("agent/hooks.py", "HOOKS = []\nbrake()\n");
        repo.new_entry("Brake", &[]).ok();
        repo.git(&format!("add {first} && git commit -qm Half"));
        repo.commit("The rest");
        repo.sh("echo 'unlogged()' >>agent/hooks.py").ok();
        repo.commit("Unlogged");
        assert_eq!(
            [1, 2, 3].map(|line| why(&repo, &format!("agent/hooks.py:{line}")).len()),
            [0, 1, 0],
            "{first}"
        );
    }
}

/// A brake with a corrected entry, the fix that replaced it after ten days, and an open question.
pub fn story() -> Repo {
    let repo = Repo::new();
    repo.log(
        "Brake",
        &["--phenotype=loop", "--case=sales", "--date=2026-03-01"],
    )
    .ok();
    repo.hcl("new --corrects 0301-01 --date 2026-03-02 --risk Corrected.")
        .ok();
    repo.new_entry(
        "Rule",
        &[
            "--phenotype=loop",
            "--case=sales",
            "--date=2026-03-11",
            "--supersedes=0302-01",
            "--file=prompts/system.md",
        ],
    )
    .ok();
    repo.hcl("new Odd --kind observation --signal hunch --behavior Waits. --date 2026-03-12")
        .ok();
    repo
}

#[test]
fn stats_count_a_correction_once_and_time_a_fix_from_its_first_entry() {
    let repo = story();
    let total = |days: &str| repo.hcl(&format!("stats --json {days}")).ok().json()["total"].clone();
    assert_eq!(
        [
            total("--until 2026-03-01"),
            total("--since 2026-03-02 --until 2026-03-02")
        ],
        [1, 0]
    );
    let stats = repo.hcl("stats --json").ok().json();
    assert_eq!(
        stats["matrix"],
        json!({"loop": {"hooks": 1, "system-prompt": 1}, "none": {"none": 1}})
    );
    assert_eq!(
        stats["layers"][1],
        json!({"layer": "hook", "shipped": 1, "share": 0.5, "ended": 1, "median_days": 10.0})
    );
    let returned = json!([{"what": "case sales", "phenotype": "loop", "times": 1, "latest": "ENTRY-20260311-01", "after": "ENTRY-20260302-01", "days": 10}]);
    assert_eq!(stats["recurrences"], returned);
    assert_eq!(
        stats["open"],
        json!([{"id": "ENTRY-20260312-01", "title": "Odd", "days": 2, "root_cause_pending": true}])
    );
    assert_eq!(
        repo.hcl("stats --json --until 2026-03-05").ok().json()["recurrences"],
        json!([])
    );
    let text = repo
        .env("COLUMNS", "80")
        .hcl("stats")
        .ok()
        .says("prompt  1 of 2  50%")
        .stdout;
    assert!(
        text.lines().count() <= 24 && text.lines().all(|line| line.chars().count() <= 80),
        "{text}"
    );
}

#[test]
fn stats_list_everything_that_they_count() {
    let repo = Repo::new();
    for number in 1..=6 {
        let id = format!("E-{number}");
        let text = entry(&id)
            .replace("2026-03-14", &format!("2026-03-0{number}"))
            .replace("Stop early", &format!("Attempt {number}"))
            .replace(
                "supersedes: []",
                &format!("cases: [{{name: sales}}]\nsupersedes: [E-{}]", number - 1),
            );
        repo.write(&path_of(&id), text);
    }
    repo.hcl("stats")
        .ok()
        .says("Fixes that did not last: 3 of 5")
        .says("`--all`")
        .never_says("Attempt 5");
    let all = repo.hcl("stats --all").ok().never_says("`--all`").stdout;
    let rows_under = |heading: &str| {
        let block = all.split("\n\n").find(|block| block.starts_with(heading));
        block.map(|block| block.lines().count() - 1)
    };
    assert_eq!(rows_under("Fixes that did not last\n"), Some(5), "{all}");
    assert_eq!(rows_under("Each time that one came back"), Some(5));
    assert_eq!(rows_under("Shipped fixes, hook: 6"), Some(6));
    assert_eq!(rows_under("Component hooks, phenotype loop: 6"), Some(6));
    let stats = repo.hcl("stats --json").ok().json();
    assert_eq!(stats["entries"].as_array().unwrap().len(), 6);
    assert_eq!(
        stats["returns"][0],
        json!({"what": "case sales", "phenotype": "loop", "id": "E-2", "title": "Attempt 2", "after": "E-1", "days": 1})
    );
}

#[test]
fn a_verification_settles_a_question_for_stats_as_for_audit() {
    let repo = story();
    repo.hcl("audit").ok().says("open-question");
    repo.hcl("new --verifies 0312-01 --signal conv-9a1 --result 'It waits for a lock; nothing regressed.'")
        .ok();
    repo.hcl("audit").ok().never_says("open-question");
    assert_eq!(repo.hcl("stats --json").ok().json()["open"], json!([]));
}

#[test]
fn why_blames_no_commit_at_the_edge_of_a_shallow_clone() {
    let clone = Repo::logged().cloned("shallow", "--depth 1");
    clone
        .hcl("why prompts/system.md:1")
        .exits(2)
        .says("--unshallow");
}

#[test]
fn why_follows_a_fix_through_several_commits_a_rebase_and_a_renumbering() {
    let owners = |repo: &Repo, lines: usize| {
        let owner = |line| {
            repo.hcl(&format!("why agent/hooks.py:{line} --json"))
                .ok()
                .json()["entries"][0]["id"]
                .clone()
        };
        (1..=lines)
            .map(|line| owner(line).as_str().unwrap_or("none").to_owned())
            .collect::<Vec<_>>()
    };
    let repo = Repo::new();
    repo.git("checkout -qb fix");
    for step in ["one", "two"] {
        repo.sh(&format!("echo {step} >>agent/hooks.py")).ok();
        repo.commit(step);
    }
    repo.new_entry("Two steps", &[]).ok();
    repo.commit("Log");
    assert_eq!(owners(&repo, 3), ["none", A, A]);
    repo.sh("git checkout -q main; git commit -qm Other --allow-empty; git checkout -q fix; git rebase -q main").ok();
    assert_eq!(owners(&repo, 3), ["none", A, A]);
    assert_eq!(
        owners(&repo.cloned("fresh", ""), 3),
        ["none", A, A],
        "without the old commits, the fingerprint finds both"
    );
    repo.git("checkout -q main && git merge -q --squash fix");
    repo.commit("Squash");
    assert_eq!(
        owners(&repo.cloned("squashed", "--single-branch"), 3),
        ["none", A, A]
    );

    let trunk = Repo::new();
    let clone = trunk.cloned("clone", "");
    trunk.new_entry("Theirs", &["--file=agent/tools.py"]).ok();
    trunk.commit("Theirs");
    clone.sh("echo ours >>agent/hooks.py").ok();
    clone.new_entry("Ours", &[]).ok();
    clone.commit("Ours");
    clone
        .sh("git pull --rebase || hcl resolve; git rebase --continue")
        .ok();
    assert_eq!(owners(&clone, 2), ["none", B]);
}

#[test]
fn why_takes_a_pull_requests_number_for_no_lost_commit() {
    let repo = Repo::new();
    repo.sh("echo 'unlogged()' >>agent/hooks.py").ok();
    repo.commit("Unlogged");
    repo.write(&path_of(A), entry(A).replace("commit: null", "commit: 60"));
    repo.commit("Log");
    assert!(why(&repo, "agent/hooks.py:2").is_empty());
}
