//! Known producers' layouts, and the flags for all others. Every input is made up.

use serde_json::{Value, json};

use crate::support::*;

fn with(files: &[(&str, Value)]) -> Repo {
    let repo = Repo::folder();
    for (name, content) in files {
        repo.write(name, content.to_string());
    }
    repo
}

fn report(repo: &Repo, arguments: &str) -> Value {
    repo.hcl(&format!("eval {arguments} --json")).ok().json()
}

/// The attempts that passed, failed and had an error, and the cases.
fn counts(report: &Value) -> [u64; 4] {
    let cases = report.get("cases").unwrap_or(&report["total"]);
    let counts = [
        &report["passed"],
        &report["failed"],
        &report["errors"],
        cases,
    ];
    counts.map(|count| count.as_u64().unwrap_or(0))
}

fn expect(producer: &str, document: Value, wanted: [u64; 4]) -> Value {
    let found = report(&with(&[("run", document)]), "run");
    assert_eq!(found["read"][0]["layout"], producer);
    assert_eq!(counts(&found), wanted, "{producer}");
    found
}

#[test]
fn a_case_that_raised_or_whose_judge_failed_has_no_result() {
    let case = |name, source, failures| json!({"name": name, "source_case_name": source, "assertions": {"x": {"value": true}}, "evaluator_failures": failures});
    let cases = [
        case("a [1/2]", "a", json!([])),
        case(
            "a [2/2]",
            "a",
            json!([{"name": "Judge", "error_message": "down"}]),
        ),
    ];
    let raised = json!({"name": "b", "error_message": "x", "error_stacktrace": ""});
    expect(
        "pydantic-evals",
        json!({"cases": cases, "failures": [raised]}),
        [1, 0, 2, 2],
    );

    let cases = json!([
        {"name": "a", "success": true, "metricsData": [{"name": "v1.2", "score": 0.5}]},
        {"name": "b", "success": false, "metricsData": [{"name": "v1.2", "error": "down"}]},
    ]);
    let found = expect("DeepEval", json!({"testCases": cases}), [1, 0, 1, 2]);
    assert_eq!(found["means"], json!({"v1.2": 0.5}));

    let results = json!([
        {"input": "a", "scores": {"x": 1, "y": 0}},
        {"input": "b", "scores": {"x": 1}, "metadata": {"scorer_errors": {"y": "down"}}},
    ]);
    expect(
        "Braintrust",
        json!({"summary": {"projectName": "p"}, "results": results}),
        [0, 1, 1, 2],
    );

    let row = json!({"user_input": "a", "response": "4", "faithfulness": null, "bleu_score": 1});
    expect("Ragas", json!([row]), [0, 0, 1, 1]);
}

#[test]
fn namesakes_with_other_inputs_or_configurations_are_other_cases() {
    let case = |input, success| json!({"name": "test", "input": input, "success": success, "metricsData": []});
    let cases = [case("a", true), case("b", false), case("b", false)];
    expect(
        "DeepEval",
        json!({"testRunData": {"testCases": cases}}),
        [1, 2, 0, 2],
    );

    let run = |configuration, rate| json!({"eval_id": 1, "configuration": configuration, "result": {"pass_rate": rate}});
    let runs = [run("with_skill", 1), run("without_skill", 0)];
    expect("skill-creator", json!({"runs": runs}), [1, 1, 0, 2]);
}

#[test]
fn swe_bench_has_a_report_for_the_run_and_for_each_instance() {
    let run = json!({"resolved_ids": ["a"], "unresolved_ids": ["b"], "empty_patch_ids": ["c"], "error_ids": ["d"]});
    expect("SWE-bench", run, [1, 2, 1, 4]);
    let instance = json!({"a": {"patch_successfully_applied": true, "resolved": false}});
    expect("SWE-bench", instance, [0, 1, 0, 1]);
}

#[test]
fn a_harbor_job_is_its_trials() {
    let trial = |task, verifier, exception| json!({"task_name": task, "trial_name": "t", "verifier_result": verifier, "exception_info": exception});
    let timeout = json!({"exception_type": "AgentTimeoutError"});
    let repo = with(&[
        ("job/result.json", json!({"n_total_trials": 3, "stats": {}})),
        (
            "job/a/result.json",
            trial("a", json!({"rewards": {"reward": 1}}), Value::Null),
        ),
        (
            "job/a/verifier/tests.json",
            json!([{"name": "x", "status": "passed"}]),
        ),
        (
            "job/b/result.json",
            trial("b", json!({"rewards": {"reward": 0}}), timeout.clone()),
        ),
        ("job/c/result.json", trial("c", Value::Null, timeout)),
    ]);
    for flags in ["", "--score-field verifier_result.rewards.reward"] {
        assert_eq!(
            counts(&report(&repo, &format!("job {flags}"))),
            [1, 1, 1, 3]
        );
    }
    repo.hcl("eval job")
        .ok()
        .says("read 3 files of job as Harbor");
    let mut limited = trial("d", json!({"rewards": {"reward": 0}}), Value::Null);
    limited["reward_valid"] = json!(false);
    expect("Harbor", limited, [0, 0, 1, 1]);
    repo.write("job/d/result.json", "{\"task_na");
    repo.hcl("eval job").exits(2).says("damaged");
}

#[test]
fn terminal_bench_counts_each_trial_once_and_null_as_unresolved() {
    let trial =
        |task, is_resolved| json!({"task_id": task, "trial_name": "t", "is_resolved": is_resolved});
    let trials = [trial("a", Some(true)), trial("b", None)];
    let repo = with(&[
        (
            "run/results.json",
            json!({"results": trials, "resolved_ids": ["a"], "unresolved_ids": ["b"]}),
        ),
        (
            "run/run_metadata.json",
            json!({"run_id": "r", "accuracy": 0.5}),
        ),
        ("run/a/a.1-of-1/results.json", trials[0].clone()),
    ]);
    for flags in ["", "--score-field is_resolved"] {
        assert_eq!(
            counts(&report(&repo, &format!("run {flags}"))),
            [1, 1, 0, 2]
        );
    }
}

#[test]
fn lm_eval_has_one_attempt_for_each_document_of_each_task() {
    let repo = with(&[(
        "out/results_2026.json",
        json!({"n-shot": {}, "versions": {}}),
    )]);
    let line = |filter, score| json!({"doc_id": 0, "target": "4", "resps": [], "filter": filter, "exact_match": score});
    let lines = format!("{}\n{}\n", line("strict", 0), line("loose", 1));
    repo.write("out/samples_sums_2026-01-01T00-00-00.jsonl", &lines);
    repo.write("out/samples_words_2026-01-01T00-00-00.jsonl", &lines);
    let found = report(&repo, "out");
    assert_eq!(counts(&found), [0, 2, 0, 2]);
    assert_eq!(
        found["means"],
        json!({"exact_match,strict": 0.0, "exact_match,loose": 1.0})
    );
}

#[test]
fn a_nested_file_is_refused_with_flags_that_read_it() {
    let rows = json!([{"id": "a", "passed": true}, {"id": "b", "passed": false}]);
    let keyed = json!({"a": {"passed": true}, "b": {"passed": false}});
    let suite = |name, passed| json!({"name": name, "cases": [{"id": "a", "ok": passed}]});
    let files = [
        (
            json!({"suites": [suite("s", true), suite("t", false)]}),
            "suites.*.cases.*.id",
            "suites.*.cases.*.ok",
        ),
        (
            json!({"name": "run", "score": 0.5, "tasks": keyed}),
            "tasks.*",
            "tasks.*.passed",
        ),
        (
            json!({"data": {"rows": rows}}),
            "data.rows.*.id",
            "data.rows.*.passed",
        ),
        (
            json!({"rows": rows, "tools": [{"name": "t"}]}),
            "rows.*.id",
            "rows.*.passed",
        ),
        (json!({"n": 2, "tasks": keyed}), "tasks.*", "tasks.*.passed"),
    ];
    for (document, id, score) in files {
        let repo = with(&[("run", document)]);
        let flags = format!("--id-field '{id}' --score-field '{score}'");
        repo.hcl("eval run").exits(2).says(&flags);
        assert_eq!(
            counts(&report(&repo, &format!("run {flags}"))),
            [1, 1, 0, 2]
        );
    }
}

#[test]
fn the_numbers_that_were_left_out_are_named() {
    let record = json!({"id": "a", "passed": true, "depth": 3, "judge": {"tone": 0.5}});
    let repo = with(&[("run", json!([record]))]);
    assert_eq!(
        report(&repo, "run")["read"][0]["left_out"],
        json!(["depth", "judge.tone"])
    );
    repo.hcl("eval run").ok().says("`judge.tone`");
}

#[test]
fn a_flag_is_never_ignored_and_the_config_applies_where_it_can() {
    let repo = Repo::new();
    repo.write(
        CONFIG,
        "[results]\nid_field = \"key\"\nscore_field = \"good\"\n",
    );
    repo.write("own.csv", "key,other,good,fine\na,x,1,0\nb,x,1,0\n");
    assert_eq!(counts(&report(&repo, "own.csv")), [2, 0, 0, 2]);
    assert_eq!(
        counts(&report(&repo, "own.csv --id-field other")),
        [2, 0, 0, 1]
    );
    assert_eq!(
        counts(&report(&repo, "own.csv --score-field fine")),
        [0, 2, 0, 2]
    );

    repo.write("plain.csv", "id,passed\na,1\n");
    repo.write("run.xml", "<testsuite><testcase name='a'/></testsuite>");
    for file in ["plain.csv", "run.xml"] {
        assert_eq!(counts(&report(&repo, file)), [1, 0, 0, 1]);
        repo.hcl(&format!("eval {file} --score-field good"))
            .exits(2);
    }
}
