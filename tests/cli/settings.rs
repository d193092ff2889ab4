//! An entry logs the values of a settings file, and the models of a program, as they then were.

use serde_json::json;

use crate::support::*;

const SETTINGS: &str = ".claude/settings.json";

fn permissions(allow: &[&str], deny: &[&str]) -> String {
    format!(
        "{:#}\n",
        json!({"permissions": {"allow": allow, "deny": deny}})
    )
}

/// A branch on which entry [`A`] has been committed, for the change to one file.
fn logged(file: &str, before: &str, after: &str) -> Repo {
    let repo = Repo::folder();
    repo.git("init -qb main");
    repo.write(file, before);
    repo.hcl("init --harness both").ok();
    repo.configure("ids = \"sequential\"");
    repo.commit("Start");
    repo.git("checkout -qb fix");
    repo.write(file, after);
    repo.new_entry("A setting", &[]).ok();
    repo.commit("A setting");
    repo.passes("--strict");
    repo
}

fn with_permission() -> Repo {
    let before = permissions(&["Read"], &["Bash(rm:*)"]);
    let after = permissions(&["Bash(ls)", "Read"], &["Bash(rm:*)"]);
    logged(SETTINGS, &before, &after)
}

fn squash(repo: &Repo) {
    repo.commit("Review");
    repo.git("reset -q --soft main");
    repo.commit("Squash");
}

#[test]
fn a_permission_that_review_rewrites_needs_an_entry() {
    let widened = permissions(&["Bash(*)", "Read"], &["Bash(rm:*)"]);
    let same_lines = permissions(&["Bash(ls)", "Bash(rm:*)"], &["Read"]);
    for text in [widened, same_lines] {
        let repo = with_permission();
        repo.write(SETTINGS, text);
        squash(&repo);
        repo.hcl("check --strict")
            .exits(1)
            .says(".claude/settings.json (hooks) has changed settings that no entry logs");
        repo.hcl("new --corrects 01")
            .ok()
            .says("now covers other settings in .claude/settings.json");
        repo.passes("--strict");
    }
}

#[test]
fn a_changed_setting_may_have_an_entry_of_its_own_or_need_none() {
    let repo = with_permission();
    repo.replace(SETTINGS, "Read", "Grep");
    repo.commit("Search only");
    repo.new_entry("Search only", &[]).ok();
    assert_eq!(repo.show(B)["files_changed"], json!([SETTINGS]));
    repo.passes("--strict");
    repo.commit("Log it");
    repo.replace(SETTINGS, "Grep", "Grep(*)");
    repo.commit("Spell it out\n\nHarness-Change: none");
    repo.passes("--strict");
}

#[test]
fn a_formatter_changes_no_setting() {
    let versions = [
        (
            SETTINGS,
            r#"{"a": 1}"#,
            r#"{"a": 2, "b": ["x", "y"]}"#,
            "\u{feff}{\r\n  // Why.\r\n  \"b\": [\"x\",\r\n\"y\"],\r\n  \"a\": 2\r\n}",
        ),
        (
            "hooks/policy.yaml",
            "a: 1\n",
            "a: 2\nb: [x y, z]\n",
            "b:\n  - >\n    x\n    y\n  - 'z' # Why.\na: 2\n",
        ),
        (
            "hooks/policy.toml",
            "a = 1\n",
            "a = 2\nb = { c = 'x' }\n",
            "a=2\n\n[b]\nc = \"x\"\n",
        ),
    ];
    for (file, before, after, formatted) in versions {
        let repo = logged(file, before, after);
        repo.write(file, formatted);
        squash(&repo);
        repo.passes("--strict");
        repo.replace(file, "2", "3");
        repo.hcl("check --strict").exits(1).says("changed settings");
    }
}

#[test]
fn order_counts_in_a_value_and_in_a_list_but_not_among_permissions() {
    let swapped = [
        (json!("cp a b"), json!("cp b a")),
        (
            json!(["--from", "a", "--to", "b"]),
            json!(["--from", "b", "--to", "a"]),
        ),
        (
            json!([{"name": "a"}, {"name": "b"}]),
            json!([{"name": "b"}, {"name": "a"}]),
        ),
        (
            json!([{"p": 1, "q": 2}, {"p": 3, "q": 4}]),
            json!([{"p": 1, "q": 4}, {"p": 3, "q": 2}]),
        ),
    ];
    for (value, other) in swapped {
        let repo = logged(SETTINGS, "{}", &format!("{:#}", json!({"key": value})));
        repo.write(SETTINGS, format!("{:#}", json!({"key": other})));
        repo.hcl("check --strict").exits(1).says("changed settings");
    }
    let repo = with_permission();
    repo.write(
        SETTINGS,
        permissions(&["Read", "Bash(ls)"], &["Bash(rm:*)"]),
    );
    repo.passes("--strict");
}

#[test]
fn the_warning_shows_the_setting_and_every_entry_that_may_take_it() {
    let repo = with_permission();
    repo.replace(SETTINGS, "Read", "Grep");
    repo.new_entry("Search only", &[]).ok();
    repo.commit("Search only");
    repo.replace(SETTINGS, "Bash(ls)", "Bash(*)");
    let found = &repo.diagnostics("")[0];
    assert_eq!(found["line"], 4);
    assert_eq!(found["diff"], "-      \"Bash(ls)\",\n+      \"Bash(*)\",");
    repo.hcl("check")
        .says(&format!("hcl new --corrects {A}  # A setting"))
        .says(&format!("hcl new --corrects {B}  # Search only"));
}

#[test]
fn a_hook_warns_of_a_commit_that_takes_an_earlier_entry_back() {
    let repo = with_permission();
    repo.git("checkout -q main -- .claude");
    repo.hcl("check --staged")
        .ok()
        .says(&format!("the branch takes back the change that {A} logs"));
    repo.hcl("new --corrects 01 --status reverted").ok();
    repo.git("add -A");
    repo.passes("--staged --strict");
}

#[test]
fn a_change_that_the_trunk_makes_too_is_not_taken_back() {
    let repo = logged("agent/loop.py", "CAP = 1\n", "CAP = 2\n");
    repo.git("checkout -q main");
    repo.write("agent/loop.py", "CAP = 2\n");
    repo.commit("The same fix");
    repo.git("checkout -q fix");
    repo.git("merge -q --no-edit main");
    repo.passes("--strict");
}

#[test]
fn an_upgrade_that_is_taken_back_stays_an_entry_about_the_model() {
    let file = "prompts/agent.yaml";
    let repo = logged(file, "model: gpt-4o\ncap: 1\n", "model: gpt-5\ncap: 1\n");
    repo.replace(file, "cap: 1", "cap: 2");
    repo.new_entry("Raise the cap", &[]).ok();
    repo.commit("Raise the cap");
    repo.replace(file, "gpt-5", "gpt-4o");
    repo.commit("Go back");
    repo.fails_until_mended("--strict", "stale-snippet");
    let correction = repo.show(C);
    assert_eq!(correction["status"], "reverted");
    assert_eq!(correction["component"], "model");
    assert_eq!(correction["model_change"]["to"], "gpt-5");
}

#[test]
fn a_hook_that_moves_to_another_matcher_is_a_change() {
    let hooks = |bash: &str, edit: &str| {
        let groups = [("Bash", bash), ("Edit", edit)]
            .map(|(matcher, command)| json!({"matcher": matcher, "hooks": [{"command": command}]}));
        format!("{:#}", json!({"hooks": {"PreToolUse": groups}}))
    };
    let repo = logged(SETTINGS, "{}", &hooks("guard", "format"));
    repo.write(SETTINGS, hooks("format", "guard"));
    repo.hcl("check --strict").exits(1).says("changed settings");
}

#[test]
fn the_trunk_may_change_other_settings_of_the_file() {
    let policy = |first: &str, last: &str| format!("note: |\n  {first}\n  b\n  c\n  d\n  {last}\n");
    let repo = logged("hooks/policy.yaml", &policy("a", "e"), &policy("a", "z"));
    repo.git("checkout -q main");
    repo.write("hooks/policy.yaml", policy("y", "e"));
    repo.commit("Meanwhile");
    repo.git("rebase -q main fix");
    repo.passes("--strict");
}

#[test]
fn two_branches_may_each_add_a_rule_or_a_hook_in_one_place() {
    let rules = |names: &[&str]| {
        let lines: String = names
            .iter()
            .map(|name| format!("  - run {name}\n"))
            .collect();
        format!("note: |\n{lines}")
    };
    let hooks = |names: &[&str]| {
        let group = |name| json!({"matcher": name, "hooks": [{"command": name}]});
        let groups: Vec<_> = names.iter().map(group).collect();
        format!("{:#}", json!({"hooks": {"PreToolUse": groups}}))
    };
    let files = [
        ("hooks/policy.yaml", rules as fn(&[&str]) -> String),
        (SETTINGS, hooks),
    ];
    for (file, with) in files {
        let repo = logged(file, &with(&["a"]), &with(&["a", "c"]));
        repo.git("checkout -q main");
        repo.write(file, with(&["a", "b"]));
        repo.commit("Meanwhile");
        repo.git("checkout -q fix");
        repo.git("merge -q --no-commit -s ours main");
        repo.write(file, with(&["a", "b", "c"]));
        repo.commit("Keep both");
        repo.passes("--strict");
    }
}

#[test]
fn a_model_that_review_swaps_is_seen_after_a_squash() {
    let repo = logged(
        "agent/loop.py",
        "MODEL = 'gpt-4o'\n",
        "MODEL = 'gpt-4o'\nCAP = 2\n",
    );
    repo.replace("agent/loop.py", "gpt-4o", "gpt-5");
    squash(&repo);
    repo.hcl("check --strict")
        .exits(1)
        .says("agent/loop.py names a model that no entry logs");
}

#[test]
fn installing_needs_no_entry_but_taking_it_away_does() {
    let repo = with_permission();
    repo.hcl("install claude").ok();
    repo.passes("--strict");
    repo.commit("Install");
    repo.git("branch -f main");
    for (file, part) in [(SETTINGS, "Edit|Write"), (".mcp.json", "\"hcl\":")] {
        repo.replace(file, part, &part.to_uppercase());
        repo.hcl("check --strict").exits(1).says(file);
        repo.git("checkout -q .");
    }
    repo.git("rm -rq .claude/skills/harness-guidance");
    repo.hcl("check --strict").exits(1).says("harness-guidance");
}

#[cfg(unix)]
#[test]
fn installing_through_a_symlink_needs_no_entry() {
    let repo = with_permission();
    repo.write("skills/sql/SKILL.md", "Read the schema.\n");
    repo.sh("mkdir .agents && ln -s ../skills .agents/skills")
        .ok();
    repo.commit("Share the skills");
    repo.git("branch -f main");
    repo.hcl("install codex").ok();
    assert!(repo.exists("skills/harness-guidance/SKILL.md"));
    repo.passes("--strict");
}

#[test]
fn installing_names_the_files_that_git_ignores() {
    let repo = Repo::new();
    repo.write(".gitignore", ".claude/\n");
    repo.hcl("install claude git-hook")
        .ok()
        .says("git ignores .claude/");
    repo.hcl("install codex").ok().never_says("git ignores");
}

/// Released entries hold these digits.
#[test]
fn the_digits_never_change() {
    let entry = with_permission().read(&path_of(A));
    assert!(entry.contains(" sets:8523bcb37d2a\""), "{entry}");
}
