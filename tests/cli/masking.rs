//! Which text is masked how eagerly.

use serde_json::json;

use crate::support::*;

const PROMPT: &str = "prompts/system.md";
const RULE: &str = "Finish with STOP_TOKEN=DONE. File tickets under JIRA_PROJECT_KEY=PLAT.";

fn random() -> String {
    "Qz7Lm2Xv9Kp4".repeat(3)
}

fn with_rule(rule: &str) -> Repo {
    let repo = Repo::new();
    repo.write(PROMPT, format!("{rule}\n"));
    repo.new_entry("First", &[]).ok();
    repo
}

/// One call, with an id that looks like a token.
fn write_trace(repo: &Repo, asked: &str, result: &str) {
    let id = format!("zq_{}", "Wv8Nb3Tk".repeat(4));
    let call = json!({"id": id, "function": {"name": "lookup", "arguments": "{}"}});
    let messages = json!([
        {"role": "user", "content": asked},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": id, "content": result},
        {"role": "assistant", "content": "Done."},
    ]);
    repo.write("../run-1.json", messages.to_string());
}

#[test]
fn a_value_near_a_mention_of_a_credential_is_masked_in_a_trace() {
    let hex = "9d86c3e1".repeat(5);
    let secret = [
        "Use tulipfield1984 as the password.".to_owned(),
        "Sign in with admin / Tulip#47 there".to_owned(),
        "密码：Tulip-Field-12".to_owned(),
        "The Acme token, it's 3tulip9no1se4ab".to_owned(),
        "zip -P tulip out.zip".to_owned(),
        format!("codecov -t {hex}"),
        format!("Your access token (shown once):\n\n  {hex}"),
        format!("got ZQSECK-{hex}-X"),
    ];
    let harmless = [
        "The login broke in test_login_12 on 2026-03-14, says @ada1984x",
        "Rotate the API key after commit 3ea751c087f32b16e039a2233dd6eefecef325d5",
        "wget https://a.example/b.zip -P downloads",
        "The cache key changed to 3ea751c087f32b16e039a2233dd6eefecef325d5",
    ];
    let repo = Repo::new();
    write_trace(&repo, &secret.join("\n"), &harmless.join("\n"));
    let run = repo.hcl("trace add ../run-1.json --format json").ok();
    let stored = repo.read(&trace_path(run.json()["name"].as_str().unwrap()));
    assert!(
        !stored.contains("ulip") && !stored.contains(&hex),
        "{stored}"
    );
    for line in harmless {
        assert!(stored.contains(line), "{stored}");
    }
}

#[test]
fn constants_in_a_prompt_are_quoted_and_followed() {
    let repo = with_rule(RULE);
    assert!(repo.read(&path_of(A)).contains(RULE));
    repo.commit("First");
    repo.hcl("why prompts/system.md:1").ok().says(A);
    repo.replace(PROMPT, "=DONE", "=FINISHED");
    repo.hcl("prompt drift --strict").exits(1);
    repo.new_entry("Second", &[]).ok();
    assert!(repo.read(&path_of(B)).contains("STOP_TOKEN=FINISHED"));
    repo.passes("");
}

#[test]
fn an_authors_words_are_refused_only_for_a_sure_credential() {
    let repo = Repo::new();
    let words = "It ignored STOP_TOKEN=DONE and DB_PASSWORD=tulip, and wrote to ada@example.com.";
    repo.log("First", &[&format!("--behavior={words}")]).ok();
    assert!(repo.read(&path_of(A)).contains(words));
    repo.log("Second", &[&format!("--risk=APP_SECRET={}", random())])
        .exits(1)
        .says("error[secret]")
        .never_says(&random());
}

#[test]
fn a_quote_that_an_earlier_release_masked_has_not_drifted() {
    let repo = with_rule(RULE);
    repo.replace(&path_of(A), "=DONE", "=[REDACTED]");
    repo.commit("First");
    repo.hcl("prompt drift --strict").ok();
    repo.replace(PROMPT, "Finish", "Begin");
    repo.hcl("prompt drift --strict").exits(1);
}

#[test]
fn a_shape_that_an_earlier_release_allowed_fails_only_until_it_is_committed() {
    let repo = Repo::new();
    repo.git("checkout -qb topic");
    let key = format!("SG.{0}.{0}", random());
    repo.write("harness_changelog/traces/by-hand.txt", key);
    assert_eq!(repo.errors("--base main"), ["secret"]);
    repo.commit("A trace");
    repo.passes("--base main");
}

#[test]
fn a_trace_is_masked_eagerly_and_counted_by_kind() {
    let repo = Repo::new();
    let result = format!(
        "bob@example.org ada@example.com 4111 1111 1111 1111 DB_PASSWORD=tulip acme_{}",
        random()
    );
    write_trace(&repo, "I am ada@example.com, +44 20 7946 0958", &result);
    let run = repo
        .hcl("trace add ../run-1.json --format json")
        .ok()
        .says("masked 2 credentials, 3 e-mail addresses, 1 card number, 1 phone number");
    assert_eq!(run.json()["masked"], 2);
    assert_eq!(
        run.json()["masked_by_kind"],
        json!({"credentials": 2, "emails": 3, "cards": 1, "ibans": 0, "phones": 1, "personal": 0})
    );
    let stored = repo.read(&trace_path(run.json()["name"].as_str().unwrap()));
    for kept in [
        "I am [EMAIL-1], [PHONE-1]",
        "[EMAIL-2] [EMAIL-1] [CARD-1] DB_PASSWORD=[REDACTED] [REDACTED]",
        "(zq_Wv8Nb3Tk",
    ] {
        assert!(stored.contains(kept), "{stored}");
    }
    assert_eq!(repo.hcl("trace show run-1").ok().stdout, stored);
    repo.passes("");
}

#[test]
fn text_drafted_from_a_trace_is_masked_as_the_trace_is() {
    let repo = Repo::new();
    write_trace(&repo, "Hello", "No ada@example.com with DB_PASSWORD=tulip");
    repo.hcl("new Leak --kind observation --trace ../run-1.json --turns 1 --dry-run")
        .ok()
        .says("with 1 credential, 1 e-mail address masked")
        .says("[EMAIL-1]")
        .never_says("tulip")
        .never_says("ada@");
}

#[test]
fn text_drafted_from_eval_results_is_masked_as_a_trace_is() {
    let repo = Repo::new();
    repo.write(PROMPT, "Refund first.\n");
    for (file, passed) in [("../before.json", false), ("../after.json", true)] {
        let case = |name: &str| json!({"id": format!("refund {name}"), "passed": passed});
        let cases = ["ada@example.com", "bob@example.com"].map(case);
        repo.write(file, json!(cases).to_string());
    }
    let evals = ["--eval-before=../before.json", "--eval-after=../after.json"];
    repo.new_entry("First", &evals).ok();
    let entry = repo.read(&path_of(A));
    assert!(!entry.contains("@example.com"), "{entry}");
    let cases = &repo.show(A)["cases"];
    assert_eq!(
        [&cases[0]["name"], &cases[1]["name"]],
        ["refund [EMAIL-1]", "refund [EMAIL-2]"]
    );
}
