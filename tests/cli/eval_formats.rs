//! What each reader makes of a file of results. Every input is made up.

use serde_json::{Value, json};

use crate::support::*;

fn run(content: impl AsRef<[u8]>, flags: &str) -> Run {
    let repo = Repo::folder();
    repo.write("run", content);
    repo.hcl(&format!("eval run {flags}"))
}

fn report(content: impl AsRef<[u8]>, flags: &str) -> Value {
    run(content, &format!("--json {flags}")).ok().json()
}

/// The attempts that passed, failed and had an error, and the cases.
fn counts(report: &Value) -> [u64; 4] {
    let cases = report.get("cases").unwrap_or(&report["total"]);
    [
        &report["passed"],
        &report["failed"],
        &report["errors"],
        cases,
    ]
    .map(|count| count.as_u64().unwrap_or(0))
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn pytest(cases: &[(&str, &str)]) -> String {
    let case =
        |(name, inside): &(&str, &str)| format!("<testcase name='{name}'>{inside}</testcase>");
    let cases: String = cases.iter().map(case).collect();
    format!("<testsuites name='pytest tests'><testsuite>{cases}</testsuite></testsuites>")
}

fn inspect(samples: Value) -> Value {
    json!({"status": "success", "eval": {"task": "t", "model": "m"}, "samples": samples})
}

#[test]
fn inspect_epochs_are_attempts_until_a_reducer_says_otherwise() {
    let epoch = |id, grade| json!({"id": id, "scores": {"judge": {"value": grade}}});
    let cancelled = json!({"id": "c", "error": {"message": "CancelledError()"}});
    let mut log = inspect(json!([
        epoch("a", "I"),
        epoch("b", "I"),
        epoch("a", "C"),
        epoch("b", "N"),
        cancelled
    ]));
    assert_eq!(counts(&report(log.to_string(), "")), [1, 3, 1, 3]);

    log["results"] = json!({"scores": [{"name": "judge", "reducer": "best", "metrics": {"accuracy": {"value": 0.5}}}]});
    let reduced = json!([{"sample_id": "a", "value": 1.0}, {"sample_id": "b", "value": 0.0}]);
    log["reductions"] = json!([{"scorer": "judge", "reducer": "best", "samples": reduced}]);
    let found = report(log.to_string(), "");
    assert_eq!(counts(&found), [1, 1, 1, 3]);
    assert_eq!(found["reducer"], "best");
    assert_eq!(found["metrics"], json!({"judge accuracy": 0.5}));
}

#[test]
fn each_inspect_scorer_and_each_key_of_a_dict_is_a_score() {
    let scores = json!({"tone": {"value": "P"}, "judge": {"value": {"tone": 4, "depth": "2.5"}}});
    let log = inspect(json!([{"id": 1, "scores": scores}]));
    let means = json!({"tone": 0.5, "judge.tone": 4.0, "depth": 2.5});
    assert_eq!(report(log.to_string(), "")["means"], means);
}

#[test]
fn the_whole_file_tells_pytest_repeats_from_parameters() {
    let files = [
        ("a[1-2] a[2-2] b[x-y-1-2] b[x-y-2-2]", 2, false),
        ("a[1-3] a[2-3] a[3-3] b", 2, false),
        ("a[1-3] a[2-3] a[3-3] b[1-3]", 2, true),
        ("a[1-2] a[2-2] b", 3, false),
        ("a[1-3] a[2-3]", 2, false),
        ("a[1-1] a[1-2] a[2-1] a[2-2]", 4, false),
        ("a[1-3] a[2-3] a[3-3] a[5-7]", 4, false),
    ];
    for (names, cases, is_unfinished) in files {
        let tests: Vec<_> = names.split(' ').map(|name| (name, "")).collect();
        let found = report(pytest(&tests), "");
        assert_eq!(counts(&found)[3], cases, "{names}");
        assert_eq!(found["unfinished"].is_string(), is_unfinished, "{names}");
    }
}

#[test]
fn only_an_outage_excuses_a_junit_failure() {
    let file = pytest(&[
        (
            "limit",
            "<failure message='openai.RateLimitError: Error code: 429'/>",
        ),
        (
            "setup",
            "<error message='failed on setup with \"anthropic.APIConnectionError: x\"'/>",
        ),
        (
            "typed",
            "<error type='com.openai.errors.RateLimitException' message='429'/>",
        ),
        (
            "quoted",
            "<failure message='AssertionError: RateLimitError was not retried'/>",
        ),
        (
            "both",
            "<failure message='assert 0'/><error message='RateLimitError'/>",
        ),
        ("crash", "<error message='KeyError: 1'/>"),
    ]);
    assert_eq!(counts(&report(file, "")), [0, 3, 3, 6]);
}

#[test]
fn an_interrupted_test_is_no_pass_and_a_strict_xpass_is_no_regression() {
    let found = report(pytest(&[("a", ""), ("", "")]), "");
    assert_eq!(counts(&found), [1, 0, 0, 1]);
    assert_eq!(found["unfinished"], "it was interrupted");

    let repo = Repo::folder();
    repo.write(
        "before",
        pytest(&[("a", ""), ("known", "<skipped type='pytest.xfail'/>")]),
    );
    repo.write(
        "after",
        pytest(&[
            ("a", ""),
            ("known", "<failure message='[XPASS(strict)] '/>"),
        ]),
    );
    repo.hcl("eval before after").ok().says("known");
}

#[test]
fn promptfoo_repeats_are_attempts_but_other_prompts_and_assertions_are_not() {
    let row = |test: u32, prompt: u32, expected: &str, reason: u32| {
        json!({
            "testIdx": test, "promptIdx": prompt, "prompt": {"label": "P"}, "provider": {"id": "echo"},
            "testCase": {"vars": {"q": "x"}, "assert": [{"value": expected}]},
            "success": reason == 0, "failureReason": reason, "namedScores": {"tone": 0.5},
        })
    };
    let rows = [
        row(1, 0, "a", 1),
        row(0, 0, "a", 0),
        row(2, 0, "b", 2),
        row(0, 1, "a", 0),
    ];
    for file in [
        lines(&rows),
        json!({"results": {"results": rows}}).to_string(),
    ] {
        let found = report(file, "");
        assert_eq!(found["format"], "promptfoo");
        assert_eq!(counts(&found), [2, 1, 1, 3]);
        assert_eq!(found["means"], json!({"tone": 0.5}));
    }
}

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    let plain = "case,passed,score\né,true,0.5\nb,false,0.25\nb,false,0.25\n";
    let utf16 = format!("\u{feff}{}", plain.replace(',', "\t"));
    let files: [Vec<u8>; 7] = [
        plain.into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        b"Case;Passed;Score\r\xe9;WAHR;0,500\rb;FALSCH;0,25\rb;FALSCH;0,25".into(),
        "\u{feff}sep=;\r\nCASE;RESULT;SCORE\r\né;✓;50 %\r\n;;\r\nb;✗;25%\r\nb;❌ Fail;25%\r\n".into(),
        "Run of May, final\n\nTest ID, Status ,score\né, PASS ,.5\nb,Fail,.25\nb,fail,.25\nTotal,1,1\nSaved in May\n".into(),
        ",id,ok,score\n0,é,1,\"0,5\"\n1,b,0,0.25\n,id,ok,score\n2,b,0,0.25\n,Mean,33%,0.33\n".into(),
        "id,passed,score,note\né,yes,0.5,\"two\nlines\"\nb,no,0.25\nb,no,0.25,5\" disk\n".into(),
    ];
    for file in files {
        let found = report(&file, "");
        assert_eq!(
            counts(&found),
            [1, 2, 0, 2],
            "{}",
            String::from_utf8_lossy(&file)
        );
        assert_eq!(found["means"], json!({"score": 0.375}));
        assert_eq!(found["total"], 3);
    }
}

#[test]
fn a_flat_table_may_be_a_list_or_an_object() {
    let records = json!([{"id": "a", "success": true}, {"id": "b", "success": false}]);
    let checked = |name, holds| json!({"name": name, "assertions": {"x": {"value": true}, "y": {"value": holds}}});
    let documents = [
        json!({"results": records, "stats": {"n": 2}}),
        json!({"name": "nightly", "status": "ok", "rows": records, "errors": []}),
        json!({"a": "pass", "b": "fail"}),
        json!({"a": {"reward": 1}, "b": {"reward": 0}}),
        json!({"cases": [checked("a", true), checked("b", false)]}),
        records,
    ];
    for document in documents {
        let found = report(format!("{document:#}"), "");
        assert_eq!(found["format"], "json");
        assert_eq!(counts(&found), [1, 1, 0, 2], "{document}");
    }
    let alone = json!({"id": "a", "passed": true, "scores": {"tone": 3}});
    assert_eq!(report(alone.to_string(), "")["means"], json!({"tone": 3.0}));
}

#[test]
fn models_and_prompts_in_one_table_stay_apart() {
    for column in ["model", "provider", "prompt", "prompt_version"] {
        let file = format!("id,{column},passed\na,x,1\na,y,0\na,y,0\n");
        assert_eq!(counts(&report(file, "")), [1, 2, 0, 2], "{column}");
    }
}

#[test]
fn flags_name_the_fields_by_dotted_paths() {
    let record = |key, good| json!({"meta": {"key": key}, "checks": [{"good": good}], "n": 3});
    let file = lines(&[record("a", true), record("b", false)]);
    run(&file, "")
        .exits(2)
        .says("--id-field")
        .says("`meta.key`");
    run(&file, "--id-field nope")
        .exits(2)
        .says("no field `nope`");
    let found = report(&file, "--id-field meta.key --score-field checks.0.good");
    assert_eq!(counts(&found), [1, 1, 0, 2]);
}

#[test]
fn a_table_that_is_in_doubt_is_refused_with_the_place_or_the_candidates() {
    let files = [
        ("id,result\na,pass\n\nb,meh\n", "line 4: `result` is `meh`"),
        ("id,score\na,1\nb,\"1,250\"\n", "line 3: `score` is `1,250`"),
        ("id,passed\na,1\n,0\n", "line 3 has no `id`"),
        ("id,passed\na,b,1\n", "line 2 has more cells"),
        ("id,passed,note\na,1,\"x\nb,0,y\n", "line 2 is never closed"),
        ("id,success,correct\na,true,false\n", "`success`, `correct`"),
        ("id,status,score\na,ok,0\n", "`status`, `score`"),
        ("id,tone,depth,error\na,1,2,\nb,,,boom\n", "`tone`, `depth`"),
        ("id,test,passed\n1,a,1\n2,a,0\n", "`id`, `test`"),
        ("id,Status,Status\na,PASS,PASS\n", "several columns"),
        (
            "{\"id\": 1, \"ok\": true}\n{\"id\": 2, \"o",
            "line 2 is not JSON",
        ),
        ("id,question\n1,Why?\n", "no eval format"),
    ];
    for (file, message) in files {
        run(file, "").exits(2).says(message);
    }
}

#[test]
fn a_total_is_whole_or_left_out() {
    for (cell, delimiter) in [
        ("\"1,200\"", ","),
        ("1.200", ";"),
        ("1 200", ";"),
        ("1'200", ","),
    ] {
        let file = "id|passed|tokens\na|1|#\nb|0|930\n".replace('|', delimiter);
        assert_eq!(
            report(file.replace('#', cell), "")["tokens"],
            2130.0,
            "{cell}"
        );
    }
    let found = report(
        "id,passed,seconds,cost\na,1,\"1,200\",\"1,000.5\"\nb,0,9,2\n",
        "",
    );
    assert_eq!(found["seconds"], Value::Null);
    assert_eq!(found["cost"], 1002.5);
}

#[test]
fn among_other_letters_a_c_is_no_pass() {
    let sample = |id, grade| json!({"id": id, "scores": {"judge": {"value": grade}}});
    let mut log = inspect(json!([sample(1, "A"), sample(2, "C")]));
    run(log.to_string(), "").exits(2).says("gives letters");
    for position in 0..2 {
        log["samples"][position]["scores"]["match"] = json!({"value": "I"});
    }
    let found = report(log.to_string(), "");
    assert_eq!(counts(&found), [0, 2, 0, 2]);
    assert_eq!(found["read"][0]["left_out"], json!(["judge"]));
}
