//! A team's own phenotypes, and the turns that an entry cites.

use serde_json::{Value, json};

use crate::support::*;

const OWN: &str = "phenotypes = ['Unsafe_Action', 'loop']";

fn with_own() -> Repo {
    let repo = Repo::new();
    repo.configure(OWN);
    repo
}

#[test]
fn a_teams_phenotype_is_logged_found_and_counted() {
    let repo = with_own();
    repo.log("First", &["--phenotype=unsafe-action"]).ok();
    repo.write("agent/hooks.py", "again\n");
    repo.log("Second", &["--phenotype=UNSAFE_ACTION"])
        .ok()
        .says("`unsafe-action` was logged before");
    repo.passes("");
    assert_eq!(repo.ids("--phenotype unsafe-action"), [B, A]);
    assert!(repo.read("HARNESS_CHANGELOG.md").contains("unsafe-action"));
    repo.hcl("guide --phenotype unsafe-action").ok().says(A);
    let stats = repo.hcl("stats --json").ok().json();
    assert_eq!(stats["matrix"]["unsafe-action"]["hooks"], 2);
    repo.hcl("report --json").ok().says("unsafe-action");
}

#[test]
fn the_set_of_phenotypes_stays_closed() {
    let repo = with_own();
    let hint = "did you mean `unsafe-action`";
    for command in ["new Typo", "query", "guide"] {
        let line = format!("{command} --phenotype unsafe-acton");
        repo.hcl(&line).exits(2).says(hint);
    }
    let typo = entry(A).replace("loop", "unsafe-acton");
    repo.write("draft.md", &typo);
    repo.hcl("new --from draft.md").exits(1).says(hint);
    repo.write(&path_of(A), &typo);
    repo.hcl("check").exits(1).says("invalid-entry").says(hint);
    repo.hcl(&format!("amend {A} --phenotype unsafe-action"))
        .ok();
    repo.passes("");
}

#[test]
fn an_entry_outlives_its_phenotype() {
    let repo = with_own();
    repo.log("First", &["--phenotype=unsafe-action"]).ok();
    repo.commit("Log it");
    repo.replace(CONFIG, OWN, "");
    repo.commit("Retire the phenotype");
    assert_eq!(repo.show(A)["phenotype"], "unsafe-action");
    assert_eq!(repo.ids("--phenotype unsafe-action"), [A]);
    repo.passes("");
    repo.log("Second", &["--phenotype=unsafe-action"]).exits(2);
}

#[test]
fn the_config_refuses_what_cannot_be_a_phenotype() {
    for (name, why) in [
        ("none", "no phenotype"),
        ("Other", "no phenotype"),
        ("a, b", "use letters"),
    ] {
        let repo = Repo::new();
        repo.configure(&format!("phenotypes = ['{name}']"));
        repo.hcl("query").exits(2).says("config.toml:1").says(why);
    }
}

#[test]
fn import_takes_only_the_phenotypes_of_the_config() {
    let repo = with_own();
    let old =
        "## 2026-01-02 One\n\nPhenotype: unsafe action\n\n## 2026-01-03 Two\n\nPhenotype: rude\n";
    repo.write("OLD.md", old);
    let entries = &repo.hcl("import OLD.md --json").ok().json()["entries"];
    assert_eq!(entries[0]["phenotype"], "unsafe-action");
    assert_eq!(entries[1]["title"], "Two");
    assert_eq!(entries[1]["phenotype"], Value::Null);
}

#[test]
fn completions_offer_a_teams_phenotype() {
    with_own()
        .hcl("completions bash")
        .ok()
        .says("unsafe-action");
}

#[cfg(feature = "mcp")]
#[test]
fn the_mcp_tools_offer_and_take_a_teams_phenotype() {
    let repo = with_own();
    let listed = crate::mcp::ask(&repo, "tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap().iter();
    let offering = tools.filter(|tool| tool["inputSchema"].to_string().contains("unsafe-action"));
    let names: Vec<_> = offering.map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["query", "guide", "new", "amend"]);
    let arguments = json!({
        "title": "Odd", "kind": "observation", "signal": "#7", "behavior": "Waits.",
        "phenotype": "unsafe-action",
    });
    crate::mcp::ask(
        &repo,
        "tools/call",
        json!({"name": "new", "arguments": arguments}),
    );
    assert_eq!(repo.ids("--phenotype unsafe-action").len(), 1);
}

#[test]
fn the_cited_turns_are_recorded_and_follow_the_trace() {
    let repo = Repo::new();
    let turns: String = (1..=9)
        .map(|turn| format!("turn {turn} assistant | Step {turn}\n"))
        .collect();
    for name in ["one", "two"] {
        let trace = format!("hcl trace: {name}\nmodel turns: 9\n\n{turns}");
        repo.write(&trace_path(&format!("{name}.txt")), trace);
    }
    let flags = [
        "--trace=one.txt",
        "--turns=4-6",
        "--signal=It returns 2 rows",
    ];
    repo.log("First", &flags).ok().never_says("weak-signal");
    let text = repo.read(&path_of(A));
    assert!(text.contains("cited_turns: { one.txt: \"4-6\" }"), "{text}");
    let report = repo.hcl("report --json").ok().json();
    assert_eq!(report["excerpts"][0]["turns"], "turns 4–6");

    repo.hcl(&format!("amend {A} --risk Some")).ok();
    let kept = json!({"one.txt": {"from": 4, "to": 6}});
    assert_eq!(repo.show(A)["cited_turns"], kept);
    repo.hcl(&format!("amend {A} --trace two.txt --turns 2"))
        .ok();
    let replaced = json!({"two.txt": {"from": 2, "to": 2}});
    assert_eq!(repo.show(A)["cited_turns"], replaced);
}
