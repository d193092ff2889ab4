//! The values of secret variables are masked wherever they stand. All of these are made up.

use serde_json::json;

use crate::support::*;

const PROMPT: &str = "prompts/system.md";
/// No pattern would take it for a credential.
const PHRASE: &str = "tulip-meadow-lantern";

fn write_trace(repo: &Repo, result: &str) {
    let mut messages = vec![json!({"role": "user", "content": "Deploy."})];
    for id in ["a", "b", "c"] {
        let call = json!({"id": id, "function": {"name": "deploy", "arguments": "{}"}});
        messages.push(json!({"role": "assistant", "tool_calls": [call]}));
        messages.push(json!({"role": "tool", "tool_call_id": id, "content": result}));
    }
    repo.write("../run.json", json!(messages).to_string());
}

fn stored(repo: &Repo, options: &str) -> String {
    let run = repo.hcl(&format!("trace add ../run.json --format json {options}"));
    repo.read(&trace_path(run.ok().json()["name"].as_str().unwrap()))
}

#[test]
fn a_value_of_the_environment_is_in_no_trace_and_in_nothing_drafted_from_one() {
    let value = r#"tulip "mead\ow" lantern"#;
    let repo = Repo::new().env("ACME_TOKEN", value);
    // The cut of a long error falls into the second one.
    write_trace(
        &repo,
        &format!("Error: {value} {}{value}", "is bad ".repeat(29)),
    );
    for options in ["", "--raw"] {
        let text = stored(&repo, options);
        assert!(
            text.contains("Error: [REDACTED] is bad") && !text.contains("tulip"),
            "{text}"
        );
    }
    for command in ["trace show ../run.json", "trace scan ../run.json"] {
        repo.hcl(command).says("REDACTED").never_says("tulip");
    }
    repo.write(PROMPT, "Deploy once.\n");
    repo.new_entry("Once", &["--trace", "../run.json"]).ok();
    let entry = repo.read(&path_of(A));
    assert!(
        entry.contains("Error: [REDACTED]") && !entry.contains("tulip"),
        "{entry}"
    );
}

#[test]
fn env_files_are_read_as_people_write_them() {
    let repo = Repo::new();
    repo.write(".gitignore", ".env*\nnode_modules/\n");
    repo.write(
        ".env",
        "\u{feff}A_KEY=tulip-after-a-bom\r\nexport B_TOKEN = \"tulip in \\\"quotes\\\"\" # why\r\n\
        no assignment\r\nC_SECRET='tulip#with$signs'\r\nD_PASSWORD=tulip with spaces # old\r\n\
        # E_KEY=tulip-commented-out\r\nDATABASE_URL=postgres://app:tulip-in-a-url@db/main\r\n\
        F_KEY=\"tulip-first-line\r\ntulip-second-line\"\r\n",
    );
    repo.write("services/new/.env.local", "API_KEY_STAGE=tulip-in-a-folder");
    repo.write("deploy/prod.env", "G_KEY=tulip/ä&escaped");
    repo.write("node_modules/a/.env", "H_KEY=daisy-of-a-package");
    write_trace(
        &repo,
        "tulip-after-a-bom; tulip in \"quotes\"; tulip#with$signs; tulip with spaces; \
        tulip-commented-out; tulip-in-a-url; tulip-first-line; tulip-second-line; \
        tulip-in-a-folder; tulip/\\u00e4&escaped; tulip%2F%C3%A4%26escaped; daisy-of-a-package",
    );
    for options in ["", "--raw"] {
        let text = stored(&repo, options);
        let expected = "[REDACTED]; ".repeat(11) + "daisy-of-a-package";
        assert!(text.contains(&expected), "{text}");
    }
}

#[test]
fn a_short_value_a_path_a_number_and_a_tracked_value_stay() {
    let mut repo = Repo::new();
    repo.write("README.md", "Locally, use development-only.\n");
    repo.commit("A default");
    let variables = [
        ("A_KEY", "elevenchars"),
        ("B_KEY", "/srv/keys/deploy"),
        ("C_KEY", "123456789012345"),
        ("D_KEY", "development-only"),
        ("API_KEY_HEADER", "x-acme-caller"),
        ("REGION", "europe-west-four"),
    ];
    for (name, value) in variables {
        repo = repo.env(name, value);
    }
    let values = variables.map(|(_, value)| value).join("; ");
    write_trace(&repo, &values);
    assert!(stored(&repo, "").contains(&values));
}

#[test]
fn an_entry_keeps_its_words_and_its_verdict_but_nothing_prints_the_value() {
    let plain = Repo::new();
    let repo = plain.env("ACME_TOKEN", PHRASE);
    repo.write(PROMPT, format!("Greet with {PHRASE}.\n"));
    repo.new_entry(&format!("Say {PHRASE}"), &[]).ok();
    let entry = repo.read(&path_of(A));
    assert!(entry.contains(&format!("Greet with {PHRASE}.")) && !entry.contains("REDACTED"));
    assert_eq!(repo.errors(""), plain.errors(""));
    for command in [
        &format!("show {A}"),
        "query --format json",
        "report",
        PHRASE,
    ] {
        repo.hcl(command).says("REDACTED").never_says(PHRASE);
    }
    let call = json!({"name": "show", "arguments": {"id": A}});
    let answer = crate::mcp::ask(&repo, "tools/call", call).to_string();
    assert!(
        answer.contains("REDACTED") && !answer.contains(PHRASE),
        "{answer}"
    );
    let event = json!({
        "hook_event_name": "PreToolUse", "session_id": "1", "cwd": repo.folder,
        "tool_name": "Edit", "tool_input": {"file_path": PROMPT},
    });
    let run = repo.feed(HCL, &["hook", "claude"], &event.to_string());
    run.says("REDACTED").never_says(PHRASE);
}

#[test]
fn git_is_asked_about_a_value_only_once_it_is_met() {
    let repo = Repo::new().env("ACME_TOKEN", PHRASE);
    let log = repo.folder.join("../git.log");
    let repo = repo.env("GIT_TRACE", log.to_str().unwrap());
    for (result, searches) in [("Nothing to hide.", 0), (PHRASE, 1)] {
        write_trace(&repo, result);
        repo.hcl("trace show ../run.json").ok();
        let commands = repo.read("../git.log");
        assert_eq!(commands.matches("git grep").count(), searches);
        assert!(!commands.contains(PHRASE));
    }
}

#[test]
fn colour_codes_hide_nothing_from_a_raw_trace() {
    let repo = Repo::new().env("ACME_TOKEN", PHRASE);
    let (on, off) = ("\x1b[01;31m\x1b[K", "\x1b[m\x1b[K");
    let random = "Qz7Lm2Xv9Kp4".repeat(3);
    write_trace(
        &repo,
        &format!("{on}ghp_{off}{random} {on}tulip{off}-meadow-lantern {on}ssn{off}: 912-48-7731"),
    );
    let messages: serde_json::Value = serde_json::from_str(&stored(&repo, "--raw")).unwrap();
    assert_eq!(
        messages[2]["content"],
        format!("{on}[REDACTED] {on}[REDACTED] {on}ssn{off}: [PERSONAL-1]")
    );
}
