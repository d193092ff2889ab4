//! Which attempts of JUnit, Inspect and promptfoo have a result, and what a file may cost. Every
//! input is made up.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use crate::support::*;

/// How many attempts passed, failed, had an error and were skipped.
fn counts(content: &str) -> [u64; 4] {
    let repo = Repo::folder();
    repo.write("run", content);
    let found = repo.hcl("eval run --json").ok().json();
    let count = |key: &str| found[key].as_u64().unwrap_or(0);
    let only_skipped = count("skipped") - count("errors");
    [
        count("passed"),
        count("failed"),
        count("errors"),
        only_skipped,
    ]
}

fn compare(before: &str, after: &str) -> Run {
    let repo = Repo::folder();
    repo.write("before", before);
    repo.write("after", after);
    repo.hcl("eval before after")
}

fn inspect(sample: &str) -> String {
    let passing = r#"{"id": "z", "scores": {"judge": {"value": "C"}}}"#;
    format!(
        r#"{{"status": "success", "eval": {{"task": "t"}}, "samples": [{passing}, {{"id": "a", {sample}}}]}}"#
    )
}

#[test]
fn an_inspect_sample_has_a_result_if_it_was_scored_and_its_judge_held() {
    let scored = r#""error": {"message": "crash"}, "scores": {"judge": {"value": "I"}}"#;
    assert_eq!(counts(&inspect(scored)), [1, 1, 0, 0]);
    let excluded = r#""scores": {"judge": {"value": NaN, "reason": "excluded"}}"#;
    assert_eq!(counts(&inspect(excluded)), [1, 0, 0, 1]);
    let missing = [
        (r#""error": {"message": "crash"}"#, "crash"),
        (r#""error": "in a summary""#, "in a summary"),
        (r#""scores": {"judge": {"value": NaN}}"#, "unscored"),
        (
            r#""scores": {"judge": {"value": NaN, "reason": "grader_failed"}}"#,
            "grader_failed",
        ),
        (
            r#""scores": {"judge": {"value": "I", "explanation": "Grade not found in model output: hm"}}"#,
            "Grade not found",
        ),
    ];
    for (sample, why) in missing {
        assert_eq!(counts(&inspect(sample)), [1, 0, 1, 0], "{sample}");
        compare(&inspect(scored), &inspect(sample)).says(why);
    }
}

#[test]
fn a_promptfoo_grader_that_broke_leaves_no_result_unless_another_assertion_fails() {
    let file = |parts: Value| {
        let row = json!({"testIdx": 0, "promptIdx": 0, "success": false, "failureReason": 1, "gradingResult": {"componentResults": parts}});
        json!({"results": {"results": [row]}}).to_string()
    };
    let broke =
        json!({"pass": false, "reason": "judge is down", "metadata": {"graderError": true}});
    let in_a_set = file(json!([{"pass": false, "componentResults": [broke]}, broke]));
    let beside_a_failure = file(json!([{"pass": false}, broke]));
    assert_eq!(counts(&in_a_set), [0, 0, 1, 0]);
    assert_eq!(counts(&beside_a_failure), [0, 1, 0, 0]);
    compare(&beside_a_failure, &in_a_set).says("judge is down");
}

#[test]
fn the_outages_of_javascript_sdks_and_pydantic_ai_are_no_results() {
    let faults = [
        (
            "message='pydantic_ai.exceptions.ModelRateLimitError: 429'>",
            1,
        ),
        ("type='Error' message='429 slow'>", 1),
        (">Error: 503 status code (no body)\n at x", 1),
        (
            "type='AI_RetryError' message='Failed after 3 attempts. Last error: x'>",
            1,
        ),
        (
            "type='Error' message='Failed after 3 attempts. Last error: x'>",
            0,
        ),
        ("type='Error' message='500 rows are missing'>", 0),
        ("type='AssertionError' message='429 is not 200'>", 0),
    ];
    for (fault, errors) in faults {
        let file = format!(
            "<testsuite><testcase name='a'><failure {fault}</failure></testcase></testsuite>"
        );
        assert_eq!(counts(&file), [0, 1 - errors, errors, 0], "{fault}");
    }
}

#[test]
fn a_jest_todo_is_no_pass() {
    let file = |report: &str, tests: usize| {
        let cases = "<testcase name='a' time='0.2'/><testcase name='b' time='0'/><testcase name='c' time='0'/>";
        format!(
            "<testsuites name='{report}'><testsuite tests='{tests}'>{cases}</testsuite></testsuites>"
        )
    };
    assert_eq!(counts(&file("jest tests", 3)), [3, 0, 0, 0]);
    assert_eq!(counts(&file("jest tests", 2)), [1, 0, 0, 2]);
    assert_eq!(counts(&file("renamed", 1)), [1, 0, 0, 2]);
    assert_eq!(counts(&file("renamed", 2)), [3, 0, 0, 0]);
}

#[test]
fn what_junit_states_once_is_not_multiplied() {
    let long = "n".repeat(100_000);
    let file = |inside: &str| {
        let suite = |end| {
            format!(
                "<testsuite name='{long}{end}'><testcase name='t'>{inside}</testcase></testsuite>"
            )
        };
        format!("<testsuites>{}{}</testsuites>", suite(1), suite(2))
    };
    let run = compare(&file(""), &file("<failure/>"));
    assert!(run.stdout.len() < 10_000);
    run.exits(1).says("0/2 (2 cases on both sides");

    let entities = "<!DOCTYPE a [<!ENTITY e 'x'>]><testsuite><testcase name='&e;'/></testsuite>";
    compare(entities, entities).exits(2).says("entities");
}

#[test]
fn the_limit_of_values_holds_inside_an_archive() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let sample = format!("[{}0]", "0,".repeat(16_000_000));
    for (name, text) in [("header.json", "{}"), ("samples/1.json", &sample)] {
        zip.start_file(name, options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let repo = Repo::folder();
    repo.write("run.eval", zip.finish().unwrap().into_inner());
    for command in ["eval run.eval", "trace show run.eval"] {
        repo.hcl(command).exits(2).says("16 million values");
    }
}

#[test]
fn a_second_list_of_cases_is_never_passed_over() {
    let repo = Repo::folder();
    let first = r#""results": [{"id": "a", "passed": true}]"#;
    let write = |other: &str| repo.write("run.json", format!(r#"{{{first}, "more": {other}}}"#));
    write(r#"{"judges": [{"name": "j", "model": "m"}]}"#);
    repo.hcl("eval run.json").ok().says("1 passed, 0 failed");
    write(r#"{"reruns": {"cases": [{"id": "b", "passed": false}]}}"#);
    let flags = "--id-field 'more.reruns.cases.*.id'";
    repo.hcl("eval run.json")
        .exits(2)
        .says("--id-field 'results.*.id'")
        .says(flags);
    repo.hcl(&format!("eval run.json {flags}"))
        .says("0 passed, 1 failed");
}
