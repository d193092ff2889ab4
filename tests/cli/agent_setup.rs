//! `hcl install` for coding agents, the skills that it writes, and what the MCP server prints.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn installing_twice_changes_nothing_and_keeps_what_was_there() {
    let repo = Repo::new();
    let settings = "\u{feff}{\r\n    // ours\r\n    \"z\": 1.50,\r\n    \"hooks\": {\r\n        \"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}]\r\n    },\r\n    \"a\": []\r\n}\r\n";
    repo.write(".claude/settings.json", settings);
    repo.write(".codex/config.toml", "# ours\nmodel = \"x\"");
    repo.hcl("install claude codex skills").ok();
    let merged = repo.read(".claude/settings.json");
    let mut rest = merged.as_str();
    for kept in [
        "\u{feff}{\r\n    // ours\r\n    \"z\": 1.50,",
        "say done",
        "hcl hook claude",
        "Edit|Write",
        "\"a\": []\r\n}\r\n",
    ] {
        rest = rest
            .split_once(kept)
            .unwrap_or_else(|| panic!("{kept}:\n{merged}"))
            .1;
    }
    let read = |path| serde_json::from_str::<Value>(&repo.read(path)).unwrap();
    assert_eq!(
        read(".mcp.json"),
        json!({"mcpServers": {"hcl": {"command": "hcl", "args": ["mcp"]}}})
    );
    assert_eq!(
        read(".codex/hooks.json")["hooks"]["PreToolUse"],
        json!([{"matcher": "apply_patch", "hooks": [{"type": "command", "command": "hcl hook codex"}]}])
    );
    assert_eq!(
        repo.read(".codex/config.toml"),
        "# ours\nmodel = \"x\"\n\n[mcp_servers.hcl]\ncommand = \"hcl\"\nargs = [\"mcp\"]\n"
    );

    repo.replace(
        ".claude/skills/harness-guidance/SKILL.md",
        "Stay simple.",
        "Stay very simple.",
    );
    repo.commit("Installed");
    repo.hcl("install claude codex skills")
        .ok()
        .says("nothing changed")
        .says("has been edited");
    assert_eq!(repo.git("status --porcelain"), "");
}

#[test]
fn settings_that_cannot_be_read_stop_everything() {
    for settings in ["{\"hooks\": ", "{\"hooks\": []}", "[]"] {
        let repo = Repo::new();
        repo.write(".claude/settings.json", settings);
        repo.hcl("install skills claude")
            .exits(2)
            .says("cannot read .claude/settings.json");
        assert_eq!(
            repo.git("status --porcelain --untracked-files"),
            "?? .claude/settings.json"
        );
    }
}

#[test]
fn every_command_in_the_skills_runs_and_they_pass_the_linter() {
    let repo = Repo::new();
    repo.hcl("install skills").ok();
    // An agent may get the skills before the repository has a log.
    repo.git(&format!(
        "rm -rq harness_changelog {TOC} && rm -rf harness_changelog"
    ));
    repo.commit("Skills");
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    repo.write("tests/test_brake.py", "");
    repo.write("run.jsonl", crate::trace_formats::looping());
    repo.write("before.xml", crate::eval::junit(&["a!"]));
    repo.write("after.xml", crate::eval::junit(&["a"]));
    for name in ["harness-guidance", "harness-changelog"] {
        let path = format!(".agents/skills/{name}/SKILL.md");
        repo.hcl(&format!("prompt lint --strict {path}")).ok();
        let skill = repo.read(&path);
        assert!(!skill.contains("@include") && skill.lines().count() < 120);
        let floods = |line: &&str| {
            line.starts_with("hcl trace show")
                && !line.contains("--turns")
                && !line.contains("--json")
        };
        assert_eq!(
            skill.lines().find(floods),
            None,
            "a whole trace does not fit an agent's context"
        );
        for block in skill.split("```sh\n").skip(1) {
            repo.sh(block.split("```").next().unwrap())
                .ok()
                .never_says("warning");
        }
    }
    assert_eq!(
        repo.show(A)["files_changed"],
        json!(["agent/hooks.py", "tests/test_brake.py"])
    );
    assert_eq!(repo.ids("").len(), 5);
}

#[cfg(feature = "mcp")]
#[test]
fn the_server_prints_nothing_but_protocol() {
    let repo = Repo::logged();
    repo.write(&path_of(B), "unreadable");
    let start = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let messages = crate::trace_formats::lines([
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": start}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "query", "arguments": {"component": "hooks"}}}),
    ]);
    let answers: Vec<Value> = repo
        .feed(HCL, &["mcp"], &messages)
        .ok()
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(answers.len(), 2);
    assert_eq!(
        answers[1]["result"]["structuredContent"]["entries"],
        repo.hcl("query --json").json()["entries"]
    );
}

#[test]
fn each_log_gets_a_server_and_a_foreign_file_is_not_taken_for_ours() {
    let repo = Repo::agent();
    repo.write(
        ".mcp.json",
        r#"{"mcpServers": {"hcl": {"command": "terraform-mcp"}}}"#,
    );
    for name in ["a", "b", "a"] {
        repo.at(name)
            .sh("hcl init && hcl install claude codex")
            .ok();
    }
    let servers: serde_json::Value = serde_json::from_str(&repo.read(".mcp.json")).unwrap();
    let homes = ["hcl", "hcl-2", "hcl-3", "hcl-4"]
        .map(|name| servers["mcpServers"][name]["args"][1].as_str());
    assert_eq!(homes, [None, Some("a"), Some("b"), None]);
    assert_eq!(
        repo.read(".codex/config.toml")
            .matches("[mcp_servers.")
            .count(),
        2
    );
    repo.write(".github/workflows/hcl-a.yml", "name: terraform fmt\n");
    repo.hcl("-C a install github")
        .exits(2)
        .says("another workflow");
}
