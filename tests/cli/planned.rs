//! Changes that no failure prompted, and changes of model.

use serde_json::json;

use crate::support::*;

const PLANNED: &str = "new Planned --planned --signal '#31' --change Done. --result 'Not measured'";
const PROMPT: &str = "prompts/system.md";

#[test]
fn a_planned_change_needs_a_signal_the_change_and_the_result() {
    let repo = Repo::new();
    repo.write("agent/tools.py", "def search(): ...\n");
    let refused = repo.hcl("new Search --planned --dry-run").exits(1);
    let refused = refused.says("--signal").says("--change").says("--result");
    refused.never_says("--smoking-gun").never_says("--test");
    repo.hcl(&format!("{PLANNED} --phenotype loop")).exits(2);
    let asked = |signal| repo.hcl(&format!("{} --dry-run", PLANNED.replace("#31", signal)));
    asked("Search for the docs").ok();
    asked("We want to search the docs").ok();
    asked("It felt wrong 2 me")
        .exits(1)
        .says("what was asked for");
    repo.write("README.md", "It can search.\n");
    repo.git("add README.md agent");
    let logged = repo.hcl(PLANNED).ok().never_says("warning");
    logged.says("tool-definition: agent/tools.py, README.md");
    assert_eq!(repo.show(A)["planned"], true);
    repo.hcl("amend 01 --risk Slow.").ok();
    repo.passes("--strict");
}

#[test]
fn only_a_new_rule_needs_reasoning() {
    let texts = [
        ("You answer questions.\n", false),
        ("You answer questions.\nBe breif.\n", false),
        ("Be brief.\nYou answer questions.\n", false),
        (
            "You answer questions.\nBe brief. Never guess a column.\n",
            true,
        ),
        ("You answer questions.\nCite every source.\n", true),
    ];
    let repo = Repo::new();
    for (text, adds_rule) in texts {
        repo.write(PROMPT, text);
        repo.hcl(&format!("{PLANNED} --dry-run"))
            .exits(adds_rule.into());
        let fix = repo
            .new_entry("Fix", &["--hypothesis=This wording.", "--dry-run"])
            .ok();
        assert_eq!(fix.stderr.contains("ladder-skipped"), adds_rule, "{text}");
        fix.says("few-hypotheses");
    }
    repo.new_entry("Fix", &["--dry-run"])
        .ok()
        .never_says("warning");
    repo.hcl(&format!("{PLANNED} --chosen 'It holds for every task.'"))
        .ok();
    repo.passes("--strict");
}

#[test]
fn a_changed_model_id_is_noticed_and_recorded() {
    let files = [
        ("config.yaml", "model: ID\nsteps: 9\n"),
        ("agent/loop.py", "client = Client(\"ID\")\n"),
        (
            ".claude/agents/review.md",
            "---\nmodel: ID\n---\nReview it.\n",
        ),
    ];
    for (file, text) in files {
        let repo = Repo::new();
        repo.write(file, text.replace("ID", "gpt-4o"));
        repo.commit("Choose a model");
        repo.write(file, text.replace("ID", "claude-sonnet-4-5"));
        repo.hcl("check").ok().says("unlogged-change");
        repo.hcl(PLANNED).ok().says("gpt-4o → claude-sonnet-4-5");
        let entry = repo.show(A);
        assert_eq!(entry["component"], "model");
        assert_eq!(entry["model"], "claude-sonnet-4-5");
        assert_eq!(
            entry["model_change"],
            json!({"from": "gpt-4o", "to": "claude-sonnet-4-5"})
        );
        repo.passes("--strict");
    }
}

#[test]
fn a_model_beside_another_change_is_a_part_of_its_own() {
    let repo = Repo::new();
    repo.write("config.toml", "model = \"house-7b\"\nsteps = 9\n");
    repo.commit("Choose a model");
    repo.write("config.toml", "model = \"house-7b\"\nsteps = 12\n");
    repo.passes("--strict");
    repo.write("config.toml", "model = \"house-9b\"\nsteps = 9\n");
    repo.write("agent/hooks.py", "1\n");
    repo.hcl(PLANNED).ok().says("not logged yet: config.toml");
    repo.hcl("new --part-of 01 --change Larger. --result 'Not measured'")
        .ok();
    assert_eq!(repo.ids("--component model"), [B]);
    repo.passes("--strict");
}

#[test]
fn a_listed_program_whose_prose_stays_is_not_taken_for_the_system_prompt() {
    let repo = Repo::new();
    let program = "HELP = 'Answer in one short sentence.'\nparser.add(default='Qwen/Qwen2.5-7B')\nLIMIT = 1\n";
    repo.write("cli.py", program);
    repo.configure("prompts = ['cli.py']");
    repo.commit("A program");
    let new =
        "new Tune --planned --signal '#31' --change Done. --result 'Not measured' --dry-run --json";

    repo.write("cli.py", program.replace("LIMIT = 1", "LIMIT = 2"));
    repo.hcl(new).exits(1).says("--component");
    repo.write("cli.py", program.replace("Qwen2.5-7B", "Qwen3-8B"));
    let entry = repo.hcl(new).ok().json();
    assert_eq!(entry["component"], "model");
    assert_eq!(entry["model_change"]["to"], "Qwen/Qwen3-8B");
}

#[test]
fn a_planned_change_is_no_fix_and_a_correction_counts_once() {
    let repo = Repo::new();
    let put = |id: &str, fields: &str| {
        let text = entry(id).replace("supersedes: []", fields);
        repo.write(&path_of(id), text);
    };
    put("E-1", "planned: true\ncases: [{name: totals}]");
    put("E-2", "planned: true\nsupersedes: [E-1]");
    put("E-3", "planned: true");
    put("E-4", "supersedes: [E-3]");
    repo.replace(&path_of("E-4"), "status: shipped", "status: reverted");
    put("E-5", "supersedes: []");
    put(
        "E-6",
        "supersedes: [E-5]\ncorrects: E-5\ncases: [{name: totals}]",
    );
    repo.replace(&path_of("E-1"), "date: 2026-03-14", "date: 2026-03-01");

    let stats = repo.hcl("stats --json").ok().json();
    let keys = [
        "total",
        "shipped",
        "planned",
        "corrected",
        "ended",
        "returns",
    ];
    assert_eq!(
        json!(keys.map(|key| &stats[key])),
        json!([5, 1, 3, 1, [], []])
    );
    assert_eq!(repo.ids("").len(), 6);
    assert_eq!(repo.hcl("report --json").ok().json()["stats"], stats);
    repo.hcl("stats")
        .ok()
        .says("Not counted as a fix: 3 planned changes")
        .says("`hcl query` also lists 1 earlier wording")
        .never_says("did not last");
    repo.hcl("guide --component hooks")
        .ok()
        .says("E-2 (planned)")
        .says("E-3 (planned)")
        .says("reverted after 0 days by E-4")
        .never_says("E-1");
}

#[test]
fn a_move_behind_an_import_adds_no_rule() {
    let repo = Repo::new();
    repo.write("CLAUDE.md", "Run the tests.\nNever force-push a branch.\n");
    repo.commit("Instruct");
    repo.write("CLAUDE.md", "Run the tests.\nSee @notes/git.md\n");
    repo.write("notes/git.md", "Never force-push a branch.\n");
    repo.hcl(&format!("{PLANNED} --dry-run")).ok();
    repo.write(
        "notes/git.md",
        "Never force-push a branch.\nSign each commit.\n",
    );
    repo.hcl(PLANNED).exits(1).says("Sign each commit");
}

#[test]
fn a_prompt_that_only_follows_the_models_id_is_a_part_of_that_change() {
    let repo = Repo::new();
    let name = |model: &str| {
        repo.write("agent/loop.py", format!("MODEL = '{model}'\n"));
        repo.write(PROMPT, format!("You run on `{model}`.\n"));
    };
    name("gpt-4o");
    repo.commit("Choose a model");
    name("gpt-5");
    repo.hcl(PLANNED)
        .ok()
        .says("model: agent/loop.py, prompts/system.md");
    repo.passes("--strict");
}
