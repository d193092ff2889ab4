//! Several components in one run, what `--commit` gives, and prompts that git does not hold.

use serde_json::json;

use crate::support::*;

const PROMPT: &str = "prompts/system.md";
const PLANNED: &str = "--planned --chosen Global. --change Done. --result 'Not measured'";
const TOOL_PART: &str = "--part=tool-definition=Add a search tool";

fn three_components() -> Repo {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    repo.write("agent/tools.py", "def search(): ...\n");
    repo.write(PROMPT, "You answer questions.\n");
    repo.write("tests/test_a.py", "assert True\n");
    repo.git("add -A");
    repo
}

#[test]
fn parts_are_logged_in_one_run_and_share_no_file() {
    let repo = three_components();
    let parts = [TOOL_PART, "--part=system-prompt=Cut a rule", "--json"];
    let run = repo.new_entry("Brake", &parts).ok();
    let first = run.never_says("not logged yet").json();
    assert_eq!(
        first["files_changed"],
        json!(["agent/hooks.py", "tests/test_a.py"])
    );
    assert_eq!(first["parts"][0]["title"], "Add a search tool");
    assert_eq!(repo.show(B)["files_changed"], json!(["agent/tools.py"]));
    assert_eq!(repo.show(C)["files_changed"], json!([PROMPT]));
    let last = repo.read(&path_of(C));
    assert!(last.contains(&format!("part_of: {A}")), "{last}");
    assert!(last.contains("Be brief."), "{last}");
    repo.hcl("check").ok().never_says("unlogged-change");
}

#[test]
fn a_part_for_every_component_is_as_good() {
    let repo = three_components();
    let parts = [
        "--part=hooks=Stop it",
        TOOL_PART,
        "--part=system-prompt=Cut",
    ];
    repo.new_entry("Brake", &parts).ok();
    assert_eq!(repo.ids("").len(), 3);
    assert!(repo.read(&path_of(A)).contains("Stop it"));
}

#[test]
fn one_bad_part_writes_nothing_and_loses_no_text() {
    let repo = three_components();
    let toc = repo.read(TOC);
    let parts = ["--component=hooks", TOOL_PART, "--part=retrieval=Rerank"];
    let refused = repo.new_entry("Brake", &parts).exits(2);
    let refused = refused.says("no changed file of retrieval");
    let refused = refused.says("Add a search tool").says("retrieval=Rerank");
    assert!(!repo.exists(&path_of(A)));
    assert_eq!(repo.read(TOC), toc);
    repo.new_entry("Brake", &["--part=hooks"])
        .exits(2)
        .says("what changed there");
    repo.sh(refused.retry()).ok();
    assert_eq!(repo.ids("").len(), 2);
}

#[test]
fn the_refusal_for_several_components_prints_a_command_that_logs_them() {
    let listed = "--file=agent/hooks.py,agent/tools.py,prompts/system.md";
    for given in [&[][..], &[TOOL_PART], &[listed]] {
        let repo = three_components();
        let refused = repo.new_entry("Don't loop", given).exits(1);
        repo.sh(refused.retry()).ok();
        assert_eq!(repo.ids("").len(), 3);
        assert!(!repo.exists("harness_changelog/drafts/don-t-loop.md"));
        repo.hcl("check").ok().never_says("unlogged-change");
    }
}

#[test]
fn the_printed_command_gives_the_authors_words_to_no_one_component() {
    let repo = three_components();
    let refused = repo.new_entry("Brake", &[]).exits(1);
    repo.sh(refused.retry()).ok();
    for (id, file) in [(A, "agent/hooks.py"), (B, PROMPT), (C, "agent/tools.py")] {
        let entry = repo.show(id);
        let change = entry["sections"]["Change made"].as_str().unwrap();
        let opening = format!(
            "Brake ({file})\n\nThis is one part of a larger change:\n\nStop on the second error."
        );
        assert!(change.starts_with(&opening), "{change}");
    }
}

#[test]
fn an_edited_file_that_is_left_out_is_named() {
    let repo = Repo::new();
    repo.write("docker.py", "A = 1\n");
    repo.commit("Add Docker");
    repo.write("docker.py", "A = 2\n");
    repo.write("notes.txt", "To do\n");
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    repo.new_entry("Brake", &[])
        .ok()
        .says("left out docker.py, which no component watches");
}

#[cfg(feature = "mcp")]
#[test]
fn parts_can_be_given_over_mcp() {
    let repo = three_components();
    let arguments = json!({
        "title": "Brake", "planned": true, "signal": "#7", "change": "Done.", "result": "Not measured",
        "part": {"tool-definition": "Add a search tool", "system-prompt": "Cut a rule"},
    });
    let call = json!({"name": "new", "arguments": arguments});
    let answer = crate::mcp::ask(&repo, "tools/call", call);
    let parts = &answer["result"]["structuredContent"]["parts"];
    assert_eq!(parts.as_array().map(Vec::len), Some(2), "{answer}");
    assert_eq!(repo.ids("").len(), 3);
}

#[cfg(feature = "mcp")]
#[test]
fn a_refusal_over_mcp_gives_the_arguments_that_log_every_component() {
    for part in [json!(null), json!({"retrieval": "Rerank"})] {
        let repo = three_components();
        let new = |arguments: &serde_json::Value| {
            let call = json!({"name": "new", "arguments": arguments});
            let answer = crate::mcp::ask(&repo, "tools/call", call);
            let text = answer["result"]["content"][0]["text"].as_str().unwrap();
            serde_json::from_str::<serde_json::Value>(text).unwrap()
        };
        let refused = new(&json!({
            "title": "Brake", "planned": true, "signal": "#7", "change": "Done.",
            "result": "Not measured", "parts": part,
        }));
        let answer = new(&refused["retry"]);
        assert_eq!(repo.ids("").len(), 3, "{refused} {answer}");
    }
}

#[test]
fn a_commit_gives_its_day_its_subject_and_its_pull_request() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    repo.git("commit -qam 'Add a brake (#60)' --date 2026-01-05T12:00:00Z");
    let new = |more: &str| repo.hcl(&format!("new --commit HEAD {PLANNED} --dry-run {more}"));
    let taken = new("").ok().says("date: 2026-01-05");
    taken.says("— Add a brake\n").says("pull request #60");
    let own = new("Mine --signal '#7' --date 2026-02-01").ok();
    let own = own.says("date: 2026-02-01").says("— Mine\n");
    own.never_says("#60");
}

#[test]
fn a_late_entry_does_not_hide_the_change_of_the_commit_that_carries_it() {
    let repo = Repo::new();
    repo.write(PROMPT, "Never promise a refund.\n");
    repo.hcl(&format!("new Refund --signal '#1' {PLANNED}"))
        .ok();
    repo.git("commit -qm First prompts");
    repo.write(PROMPT, "Never promise a refund.\nGreet by name.\n");
    repo.write("prompts/load.py", "x = 2\n");
    repo.commit("Second");
    repo.hcl(&format!(
        "new --commit HEAD --signal '#2' {PLANNED} --dry-run"
    ))
    .ok()
    .says("Greet by name.");
}

#[test]
fn only_a_hash_that_the_trunk_holds_is_recorded() {
    let repo = Repo::new();
    repo.write("agent/tools.py", "def search(): ...\n");
    let landed = repo.commit("Search");
    repo.git("checkout -qb pr");
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    let first = repo.commit("Brake");
    repo.new_entry("Brake", &["--commit=HEAD", "--date=2026-03-14"])
        .ok();
    assert!(!repo.read(&path_of(A)).contains(&first));
    repo.write("agent/hooks.py", "HOOKS = [brake, log]\n");
    let second = repo.git("commit -qm Review agent && git rev-parse HEAD");
    repo.hcl("amend 01").ok();
    assert!(!repo.read(&path_of(A)).contains(&second));
    repo.hcl("check").ok().never_says("unlogged-change");
    repo.new_entry("Search", &["--commit", &landed, "--date=2026-03-14"])
        .ok();
    assert_eq!(repo.show(B)["commit"], landed);
}

#[test]
fn a_prompt_in_a_store_has_a_name_of_its_own() {
    let names = [
        ("--file langfuse:support", "langfuse:support"),
        ("--file db:prompts/support.v2", "db:prompts/support.v2"),
        ("", "external:prompt"),
    ];
    for (flag, name) in names {
        let repo = Repo::new();
        repo.write("agent/v7.txt", "Help.\n");
        repo.write("agent/v8.txt", "Help.\nNever promise a refund.\n");
        let versions = "--prompt-before v7.txt --prompt-after v8.txt";
        let line = format!("new Refund --signal '#1' {PLANNED} {versions} {flag}");
        repo.at("agent").hcl(&line).ok().never_says("warning");
        repo.sh("rm agent/v7.txt agent/v8.txt").ok();
        assert_eq!(repo.show(A)["files_changed"], json!([name]));
        repo.passes("--strict");
        assert_eq!(repo.at("agent").ids(&format!("--file {name}")), [A]);
    }
    for slip in ["--file=hooks.py:12", "--file=Makefile:12"] {
        let run = Repo::new().new_entry("Slip", &[slip, "--component=hooks"]);
        run.says("unknown-file");
    }
}

#[test]
fn amending_the_chosen_idea_replaces_the_winner() {
    let repo = Repo::new();
    repo.log("Brake", &["--chosen=A hook.", "--rejected=A rule."])
        .ok();
    repo.hcl("amend 01 --chosen 'A cap.'").ok().says("A hook.");
    let text = repo.read(&path_of(A));
    assert!(text.contains("Chosen: A cap.") && text.contains("Rejected: A rule."));
    assert!(!text.contains("Chosen: A hook."), "{text}");
}

#[test]
fn a_warning_is_not_repeated_for_parts_and_corrections() {
    let repo = three_components();
    let vague = "--result=It works.";
    let flags = [vague, "--component=hooks", TOOL_PART];
    let first = repo.new_entry("Brake", &flags).ok();
    let mut lines = first.stderr.lines();
    let warning = lines.find(|line| line.contains("warning")).unwrap();
    let rule = warning.split(['[', ']']).nth(1).unwrap();
    assert_eq!(first.stderr.matches(&format!("[{rule}]")).count(), 1);
    repo.new_entry("Cut", &[vague, "--part-of", A])
        .ok()
        .never_says(rule);
    let found = repo.diagnostics("");
    assert_eq!(found.iter().filter(|one| one["rule"] == rule).count(), 1);
    repo.commit("Brake");
    repo.hcl("new --corrects 01 --risk Slow. --dry-run")
        .ok()
        .never_says(rule);
    repo.hcl("new --corrects 01 --result 'It works well.' --dry-run")
        .says(rule);
}

#[test]
fn the_printed_words_of_a_part_hold_no_list_that_is_cut_short() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.sh("mkdir tools; for n in a b c d; do echo 1 > tools/$n.py; done")
        .ok();
    let refused = repo.new_entry("Add tools", &[]).exits(1);
    repo.sh(refused.retry()).ok();
    assert_eq!(repo.show(B)["title"], "Add tools (4 files)");
}

#[test]
fn the_printed_command_asks_for_the_reason_of_a_rule_in_a_further_part() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.replace("prompts/system.md", "Be brief.", "Cite every source table.");
    let planned = "new Cite --planned --signal '#1' --change Done. --result 'Not measured'";
    let refused = repo.hcl(planned).exits(1);
    repo.sh(&refused.retry().replace("'...'", "'It always holds.'"))
        .ok();
    assert_eq!(repo.ids("").len(), 2);
}
