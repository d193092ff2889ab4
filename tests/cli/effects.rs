//! Whether a fix held, from made-up conversations.

use serde_json::{Value, json};

use crate::support::*;

const ERROR: &str = "Error: no column 'region' in query 1041";
const OTHER: &str = "Error: no column 'city' in query 1041";

/// A conversation of one call, as `hcl trace add` stores it.
fn conversation(id: &str, day: Option<usize>, result: &str) -> String {
    let started = day.map(|day| format!("started: 2026-03-{day:02}T09:00:00Z\n"));
    format!(
        "hcl trace: {id}\nformat: messages\n{}model turns: 1\n\n\
         turn 1 user      | Question {id}\nturn 1 call      | sql\nturn 1 result    | {result}\n",
        started.unwrap_or_default()
    )
}

/// Ten conversations on each day of March from the first, so many of them with the error.
fn with_days(failures: &[usize]) -> Repo {
    let repo = Repo::new();
    for (day, failed) in (1..).zip(failures) {
        for number in 0..10 {
            let id = format!("d{day}-{number}");
            let error = ERROR.replace("1041", &format!("{day}{number}"));
            let result = if number < *failed { &error } else { "3 rows" };
            repo.write(
                &format!("../runs/{id}.txt"),
                conversation(&id, Some(day), result),
            );
        }
    }
    repo
}

fn on_evening_of(repo: &Repo, day: usize) -> Repo {
    repo.env("GIT_COMMITTER_DATE", &format!("2026-03-{day:02}T20:00:00Z"))
}

/// Logs a fix for the first conversation of a day, and commits it that evening.
fn fix_on(repo: &Repo, day: usize) {
    repo.log("Fix", &[&format!("--trace=../runs/d{day}-0.txt")])
        .ok();
    on_evening_of(repo, day).commit("Fix");
}

fn audit(repo: &Repo) -> Value {
    repo.hcl("audit --traces ../runs --json").ok().json()
}

#[test]
fn a_failure_that_is_gone_for_four_days_is_better_and_has_not_recurred() {
    let repo = with_days(&[5, 5, 5, 5, 0, 0, 0, 0]);
    fix_on(&repo, 4);
    repo.write("../runs/undated.txt", conversation("u", None, "3 rows"));
    repo.log("Another", &[]).ok();
    on_evening_of(&repo, 6).commit("Another");
    repo.hcl("audit --traces ../runs")
        .ok()
        .says("20 of 40 → 0 of 40, better")
        .says("1 conversation without a time")
        .says("no experiment")
        .says(&format!("Also landed on those days: {B}"))
        .never_says("recurred");
    let effect = &audit(&repo)["effects"][0];
    assert_eq!(
        json!(["entry", "before", "after", "verdict"].map(|key| &effect[key])),
        json!([A, {"failed": 20, "conversations": 40}, {"failed": 0, "conversations": 40}, "better"])
    );
    let report = repo.hcl("report --json --traces ../runs").ok().json();
    let weeks = &report["audit"]["effects"][0]["weeks"];
    assert_eq!(
        weeks["2026-03-02"],
        json!({"failed": 15, "conversations": 70})
    );
}

#[test]
fn three_days_a_burst_and_a_rise_are_not_better() {
    for (failures, noticed, verdict) in [
        (&[9, 9, 9, 9, 0, 0, 0][..], 4, "unclear"),
        (&[1, 1, 1, 1, 6, 6, 6, 6], 4, "worse"),
        (&[1, 9, 9, 9, 0, 0, 0, 0], 2, "unclear"),
    ] {
        let repo = with_days(failures);
        repo.log("Fix", &[&format!("--trace=../runs/d{noticed}-0.txt")])
            .ok();
        on_evening_of(&repo, 4).commit("Fix");
        assert_eq!(
            audit(&repo)["effects"][0]["verdict"],
            verdict,
            "{failures:?}"
        );
    }
}

#[test]
fn a_fix_counts_from_the_merge_that_brought_it() {
    let repo = with_days(&[5, 5, 5, 5, 0, 0, 0, 0]);
    repo.git("checkout -qb work");
    fix_on(&repo, 3);
    assert_eq!(audit(&repo)["effects"], json!([]));
    on_evening_of(&repo, 4).git("checkout -q main && git merge -q --no-ff -m Merge work");
    assert_eq!(audit(&repo)["effects"][0]["verdict"], "better");

    // A correction is no new fix, and a shallow clone does not know the day.
    repo.hcl(&format!("new --corrects {A} --risk None.")).ok();
    on_evening_of(&repo, 7).commit("Correct");
    assert_eq!(audit(&repo)["effects"][0]["days"], json!([4, 4]));
    let shallow = repo.cloned("shallow", "--depth 1");
    assert_eq!(audit(&shallow)["effects"], json!([]));
}

#[test]
fn an_entry_that_was_written_later_counts_from_its_commit() {
    let repo = with_days(&[5, 5, 5, 5, 0, 0, 0, 0]);
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    let commit = format!("--commit={}", on_evening_of(&repo, 4).commit("Brake"));
    repo.log("Fix", &["--trace=../runs/d4-0.txt", &commit]).ok();
    on_evening_of(&repo, 8).commit("Log it");
    assert_eq!(audit(&repo)["effects"][0]["days"], json!([4, 4]));
}

#[test]
fn only_the_same_error_in_a_later_or_undated_conversation_has_recurred() {
    let repo = with_days(&[5, 5]);
    fix_on(&repo, 2);
    for (day, error, has_recurred) in [
        (Some(1), ERROR, false),
        (Some(3), OTHER, false),
        (Some(3), ERROR, true),
        (None, ERROR, true),
    ] {
        repo.write("../runs/new.txt", conversation("new", day, error));
        let rule = &audit(&repo)["diagnostics"][0]["rule"];
        assert_eq!(rule == "recurred", has_recurred, "{day:?} {error}");
    }
}

#[test]
fn a_conversation_dated_only_by_the_day_of_the_fix_is_on_neither_side() {
    let repo = with_days(&[5, 5]);
    fix_on(&repo, 2);
    let on = |day: &str| {
        let call = json!({"id": "1", "function": {"name": "sql", "arguments": "{}"}});
        let messages = json!([
            {"role": "user", "content": "Sales by region?"},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": ERROR},
        ]);
        let record = json!({"date": day, "messages": messages});
        repo.write("../runs/new.json", record.to_string());
        let audit = audit(&repo);
        let sides = ["before", "after"].map(|side| &audit["effects"][0][side]["conversations"]);
        (json!(sides), audit["diagnostics"][0]["rule"] == "recurred")
    };
    assert_eq!(on("2026-03-01"), (json!([21, 0]), false));
    assert_eq!(on("2026-03-03"), (json!([20, 1]), true));
    assert_eq!(on("2026-03-02"), (json!([20, 0]), true));
    repo.hcl("audit --traces ../runs")
        .says("1 conversation dated only by the day of the fix")
        .says("some have no time")
        .never_says("since the fix");
    repo.hcl("audit --traces ../runs/new.json")
        .never_says("not in the trunk's history");
    repo.hcl(&format!(
        "new --verifies {A} --conversations ../runs/new.json"
    ))
    .exits(2)
    .says("other days");
}

#[test]
fn an_entrys_own_trace_never_counts_under_any_name() {
    let messages = |question: &str| {
        let call = json!({"id": "1", "function": {"name": "sql", "arguments": "{}"}});
        json!([
            {"role": "user", "content": question},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": ERROR},
        ])
        .to_string()
    };
    let repo = Repo::new();
    repo.write("../own.json", messages("Sales of a@example.com?"));
    repo.log("Fix", &["--trace=../own.json"]).ok();
    repo.write("../runs/copy.json", messages("Sales of a@example.com?"));
    repo.hcl("audit --traces ../runs harness_changelog/traces")
        .ok()
        .never_says("recurred");
    repo.write("../runs/new.json", messages("Sales by region?"));
    repo.hcl("audit --traces ../runs")
        .says("in 1 of 1 conversation (100.0%)");
}

#[test]
fn a_verification_takes_the_comparison_as_its_result() {
    let repo = with_days(&[5, 5, 5, 5, 0, 0, 0, 0]);
    let verify = format!("new --verifies {A} --conversations ../runs");
    repo.log("Fix", &["--trace=../runs/d4-0.txt"]).ok();
    repo.hcl(&verify).exits(2).says("land the fix first");
    on_evening_of(&repo, 4).commit("Fix");
    repo.write(
        "../runs/cut.jsonl",
        crate::trace_formats::looping() + "\n{\"type\": \"us",
    );
    repo.hcl(&verify).ok();
    let result = repo.show(B)["sections"]["Result"].to_string();
    assert!(result.contains("20 of 40 → 0 of 40, better"), "{result}");
    assert!(result.contains("no experiment"), "{result}");
    assert!(result.contains("left out of 1 conversation"), "{result}");
    repo.passes("--strict");

    repo.log("Without a trace", &[]).ok();
    repo.hcl(&verify.replace(A, C))
        .exits(2)
        .says("records no failure");
}

#[test]
fn only_the_same_failure_or_case_came_back() {
    let repo = Repo::new();
    for (id, error) in [
        ("a", ERROR),
        ("b", OTHER),
        ("c", &ERROR.replace("1041", "7")),
    ] {
        repo.write("../run.txt", conversation(id, None, error));
        repo.write("agent/hooks.py", id);
        repo.log("Fix", &["--phenotype=loop", "--trace=../run.txt"])
            .ok();
        repo.commit("Fix");
    }
    let returns = &repo.hcl("stats --json").ok().json()["returns"];
    assert_eq!(
        *returns,
        json!([{"what": format!("sql: {ERROR}"), "phenotype": "loop", "id": C, "title": "Fix", "after": A, "days": 0}])
    );
}
