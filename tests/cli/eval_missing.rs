//! Attempts without a result, and one budget for false alarms.

use serde_json::{Value, json};

use crate::support::*;

/// A table for each side, beside the repository. Each row is given with how many cases have it.
fn with_tables(header: &str, before: &[(usize, &str)], after: &[(usize, &str)]) -> Repo {
    let repo = Repo::new();
    for (side, kinds) in [("before", before), ("after", after)] {
        let cells = kinds.iter().flat_map(|(times, row)| vec![row; *times]);
        let rows = cells.enumerate().map(|(id, row)| format!("q{id},{row}\n"));
        let rows: String = rows.collect();
        repo.write(&format!("../{side}.csv"), format!("id,{header}\n{rows}"));
    }
    repo
}

#[track_caller]
fn compared(repo: &Repo, options: &str, status: i32) -> Value {
    let run = repo.hcl(&format!("eval ../before.csv ../after.csv --json {options}"));
    run.exits(status).json()
}

fn configure(repo: &Repo, results: &str) {
    let path = "harness_changelog/config.toml";
    repo.write(path, format!("{}\n[results]\n{results}\n", repo.read(path)));
}

fn entry(repo: &Repo) -> Value {
    let sides = ["--eval-before=../before.csv", "--eval-after=../after.csv"];
    let flags = [&sides[..], &["--result=", "--dry-run", "--json"]].concat();
    repo.log("Change", &flags).ok().json()
}

#[test]
fn a_fall_that_hides_in_errors_is_unclear_and_fails() {
    let repo = with_tables(
        "passed,error",
        &[(9, "true,"), (1, "false,")],
        &[(2, "true,"), (7, ",step limit"), (1, "false,")],
    );
    let found = compared(&repo, "--confirmed", 1);
    assert_eq!(found["verdict"], "unclear");
    assert_eq!(
        found["missing"],
        json!({"before": {}, "after": {"`step limit`": 7}, "left_out": "same", "as_failures": "worse"})
    );
    let result = entry(&repo)["sections"]["Result"].to_string();
    let verdict = "Verdict: unclear, as results are missing for 7 attempts after (`step limit`): \
                   without them nothing moved, and with them as failures it is worse.";
    assert!(result.contains(verdict), "{result}");
    assert!(!result.contains("othing regressed"), "{result}");
}

#[test]
fn a_verdict_of_both_readings_stands() {
    let repo = with_tables(
        "passed,error",
        &[(10, "false,")],
        &[(9, "true,"), (1, ",step limit")],
    );
    assert_eq!(compared(&repo, "", 0)["verdict"], "better");
}

#[test]
fn curing_timeouts_is_better_once_the_config_counts_them_as_failures() {
    let repo = with_tables(
        "passed,error",
        &[(2, "true,"), (8, ",too slow")],
        &[(10, "true,")],
    );
    assert_eq!(compared(&repo, "", 0)["verdict"], "unclear");
    configure(&repo, "missing = \"fail\"");
    let found = compared(&repo, "", 0);
    assert_eq!(found["verdict"], "better");
    assert_eq!(found["fixed"].as_array().unwrap().len(), 8);
    assert_eq!(entry(&repo)["cases"].as_array().unwrap().len(), 8);
}

#[test]
fn a_case_is_not_missing_if_both_sides_skip_it_or_a_run_lacks_it() {
    let repo = with_tables(
        "passed",
        &[(8, "skip"), (10, "pass")],
        &[(8, "skip"), (2, "pass")],
    );
    let found = compared(&repo, "", 0);
    assert_eq!(found["verdict"], "same");
    assert_eq!(found["missing"], Value::Null);
}

#[test]
fn skipping_what_passed_fails() {
    let repo = with_tables("passed", &[(10, "pass")], &[(7, "skip"), (3, "pass")]);
    assert_eq!(compared(&repo, "--confirmed", 1)["verdict"], "unclear");
}

#[test]
fn one_pass_among_errors_fixes_nothing() {
    let repo = Repo::new();
    let header = "id,passed,error\n";
    repo.write("../before.csv", header.to_owned() + &"a,false,\n".repeat(5));
    let after = "a,true,\n".to_owned() + &"a,,step limit\n".repeat(4);
    repo.write("../after.csv", header.to_owned() + &after);
    assert_eq!(compared(&repo, "", 0)["fixed"], json!([]));
}

#[test]
fn an_attempt_does_not_pass_because_its_judge_gave_no_score() {
    let fields = "--score-field exact --score-field judge --higher-is-better judge";
    for after in [&[(8, "1,"), (2, "1,1")], &[(8, "1,"), (2, "1,")]] {
        let repo = with_tables("exact,judge", &[(8, "1,0"), (2, "1,1")], after);
        let found = compared(&repo, fields, 0);
        assert_eq!(found["verdict"], "unclear");
        assert_eq!(found["fixed"], json!([]));
    }
}

#[test]
fn missing_scores_count_as_the_worst_in_the_second_reading() {
    let repo = with_tables("f1", &[(20, "0.5")], &[(7, "0.6"), (13, "")]);
    let found = compared(&repo, "", 0);
    assert_eq!(found["missing"]["left_out"], "better");
    assert_eq!(found["verdict"], "unclear");
}

#[test]
fn no_verdict_contradicts_the_mean() {
    let repo = with_tables("f1", &[(12, "0.8")], &[(10, "0.81"), (2, "0")]);
    assert_eq!(compared(&repo, "", 0)["verdict"], "unclear");
    let repo = with_tables(
        "passed,f1",
        &[(12, "true,0.5")],
        &[(10, "true,0.9"), (2, "false,0.9")],
    );
    assert_eq!(compared(&repo, "--confirmed", 0)["verdict"], "unclear");
}

#[test]
fn a_test_that_cannot_apply_takes_none_of_the_budget() {
    let repo = with_tables("passed", &[(6, "false")], &[(6, "true")]);
    assert_eq!(compared(&repo, "", 0)["verdict"], "better");
    // Six flips have p = 1/64, which is more than half of the budget.
    let repo = with_tables(
        "passed,f1",
        &[(9, "false,0.5")],
        &[(3, "true,0.4"), (3, "true,0.6"), (3, "false,0.6")],
    );
    assert_eq!(compared(&repo, "", 0)["verdict"], "unclear");
}

#[test]
fn the_config_names_fields_and_directions_once() {
    let repo = with_tables("rudeness", &[(8, "0.7")], &[(8, "0.2")]);
    configure(
        &repo,
        "score_field = \"rudeness\"\nlower_is_better = [\"rudeness\", \"of_another_suite\"]",
    );
    assert_eq!(compared(&repo, "", 0)["verdict"], "better");
    let overruled = compared(&repo, "--higher-is-better rudeness", 1);
    assert_eq!(overruled["verdict"], "worse");
}

#[test]
fn a_tables_outcome_does_not_count_where_its_judge_failed_or_it_was_skipped() {
    for (header, before, after) in [
        ("passed,error", "false,Judge failed: 503", "true,"),
        ("passed,judge_error", "false,503", "true,"),
        ("passed,skipped", "false,false", "true,true"),
    ] {
        let repo = with_tables(header, &[(12, before)], &[(12, after)]);
        assert_eq!(compared(&repo, "", 0)["verdict"], "unclear", "{header}");
    }
    let graded = [(12, "false,Judge failed the answer")];
    let repo = with_tables("passed,error", &graded, &[(12, "true,")]);
    assert_eq!(compared(&repo, "", 0)["verdict"], "better");
}

#[test]
fn it_asks_where_another_column_may_be_the_outcome() {
    for (header, row) in [
        ("success,verdict", "true,FAIL"),
        ("l1_passed,judge_score", "false,0.5"),
    ] {
        let repo = with_tables(header, &[(3, row)], &[(3, row)]);
        repo.hcl("eval ../before.csv")
            .exits(2)
            .says("--score-field");
    }
}

#[test]
fn a_lone_scorer_that_may_count_faults_has_no_direction() {
    let repo = with_tables("hallucination_score", &[(12, "0")], &[(12, "1")]);
    assert_eq!(compared(&repo, "", 0)["verdict"], "unclear");
    let directed = compared(&repo, "--lower-is-better hallucination_score", 1);
    assert_eq!(directed["verdict"], "worse");
}

#[test]
fn nothing_is_the_same_while_cases_have_lost_their_scores() {
    let repo = with_tables("score", &[(12, "0.5")], &[(2, "0.5"), (10, "")]);
    assert_eq!(compared(&repo, "", 0)["verdict"], "unclear");
}
