use std::io::Write;

use serde_json::{Value, json};

use crate::support::*;

/// A name that ends in `!` fails, and one in `?` is skipped.
pub fn junit(cases: &[&str]) -> String {
    let case = |name: &&str| {
        let inside = if name.ends_with('!') {
            "<error/>"
        } else if name.ends_with('?') {
            "<skipped/>"
        } else {
            ""
        };
        format!(
            "<testcase name=\"{}\">{inside}</testcase>\n",
            name.trim_end_matches(['!', '?'])
        )
    };
    format!(
        "<testsuite name=\"suite\" tests=\"99\">\n{}</testsuite>\n",
        cases.iter().map(case).collect::<String>()
    )
}

fn compare(before: impl AsRef<[u8]>, after: impl AsRef<[u8]>) -> (Repo, Value) {
    let repo = Repo::new();
    repo.write("../before", before);
    repo.write("../after", after);
    let run = repo.hcl("eval ../before ../after --json");
    let found = run.json();
    run.exits(i32::from(found["regressed"] != json!([])));
    (repo, found)
}

#[test]
fn equal_totals_hide_no_regression_and_a_deleted_failure_is_no_fix() {
    let (repo, found) = compare(
        junit(&["a", "b!", "gone!", "muted!"]),
        junit(&["new!", "muted?", "b", "a!"]),
    );
    assert_eq!(
        json!(["fixed", "regressed", "added", "removed"].map(|key| found[key].clone())),
        json!([["b"], ["a"], ["new"], ["gone"]])
    );
    assert_eq!(
        found["after"],
        json!({"format": "junit", "passed": 1, "failed": 2, "skipped": 1, "total": 4, "read": [{"format": "junit", "files": 1}]})
    );
    repo.log(
        "Swap",
        &[
            "--eval-before=../before",
            "--eval-after=../after",
            "--result=The trace passes.",
        ],
    )
    .ok();
    let result = "The trace passes.\n\nPassing cases: 1/4 → 1/4 (2 cases on both sides, one run each). \
        Verdict: unclear, as chance is not ruled out (p = 0.750). Passed before, fails now, one run each (1): `a`. \
        Failed before, passes now, one run each (1): `b`. Failing, and not run before (1): `new`. \
        No longer run (1): `muted`. Removed (1): `gone`. Added: 1 case. \
        Results are missing for 1 attempt after (skipped); counting them as failures does not change the verdict.";
    assert_eq!(repo.show(A)["sections"]["Result"], result);
}

#[test]
fn a_junit_case_may_say_only_in_its_status_how_it_ended() {
    let run =
        |status: &str| format!("<testsuite><testcase name=\"a\" status=\"{status}\"/></testsuite>");
    for status in ["fail", "FAILED", "error"] {
        assert_eq!(
            compare(run("run"), run(status)).1["regressed"],
            json!(["a"]),
            "{status}"
        );
    }
    assert_eq!(
        compare(run("passed"), run("Skipped")).1["skipped"],
        json!(["a"])
    );
}

#[test]
fn junit_cases_of_one_name_are_told_apart_by_their_suites() {
    let suites = |first: (&str, &str), second: (&str, &str)| {
        let suite = |(name, case): (&str, &str)| {
            format!("<testsuite name=\"{name}\">{}</testsuite>", junit(&[case]))
        };
        format!(
            "\u{feff}<?xml version=\"1.0\"?>\r\n<testsuites>{}{}</testsuites>",
            suite(first),
            suite(second)
        )
    };
    let (_, found) = compare(
        suites(("x", "a"), ("y", "a!")),
        suites(("y", "a"), ("x", "a!")),
    );
    assert_eq!(
        [&found["regressed"], &found["fixed"]],
        [&json!(["a [x / suite]"]), &json!(["a [y / suite]"])]
    );
}

#[test]
fn promptfoo_rows_match_in_any_order_and_across_a_reworded_prompt() {
    let row = |prompt: &str, city: &str, success: bool| json!({"prompt": {"label": prompt}, "provider": {"id": "echo", "label": ""}, "vars": {"city": city}, "success": success, "latencyMs": 500});
    let before = json!({"results": [row("Old", "Oslo", true), row("Old", "Rome", false)], "stats": {"tokenUsage": {"total": 100}}});
    let after = json!({"results": {"results": [row("New", "Rome", true), row("New", "Oslo", false)], "stats": {"tokenUsage": {"total": "80"}}}});
    let (repo, found) = compare(before.to_string(), after.to_string());
    assert_eq!(
        [&found["regressed"], &found["added"]],
        [&json!(["city=Oslo × echo × New"]), &json!([])]
    );
    repo.hcl("eval ../before ../after")
        .exits(1)
        .says("100 → 80 (-20%)");
}

#[test]
fn inspect_reads_the_same_from_json_and_from_an_archive() {
    let sample = |id: u32, score: &str| {
        format!(r#"{{"id": {id}, "epoch": 1, "scores": {{"match": {{"value": {score}}}}}}}"#)
    };
    let samples = [
        sample(1, "\"C\""),
        sample(2, "\"P\""),
        sample(3, "1.0"),
        sample(4, "NaN"),
        r#"{"id": 5, "error": {"message": "x"}}"#.to_owned(),
    ];
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (index, sample) in samples.iter().enumerate() {
        let options = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Zstd);
        archive
            .start_file(format!("samples/{index}_epoch_1.json"), options)
            .unwrap();
        archive.write_all(sample.as_bytes()).unwrap();
    }
    let log = format!(
        r#"{{"status": "success", "eval": {{}}, "samples": [{}]}}"#,
        samples.join(",")
    );
    let (repo, found) = compare(log, archive.finish().unwrap().into_inner());
    for (run, format) in [("before", "inspect-json"), ("after", "inspect-eval")] {
        assert_eq!(
            json!(
                ["format", "passed", "failed", "skipped", "errors", "total"]
                    .map(|key| &found[run][key])
            ),
            json!([format, 2, 1, 2, 2, 5])
        );
    }
    repo.hcl("eval ../after").ok().says("status is `started`");
}

#[test]
fn a_damaged_or_empty_run_is_never_a_silent_zero() {
    let repo = Repo::folder();
    let cases = [
        (junit(&["a"]).replace("</testsuite>", ""), "at line 3"),
        (junit(&[]), "holds no case"),
        (
            r#"{"results": {"results": [{"success": tr"#.to_owned(),
            "line 1 column",
        ),
        (
            r#"{"results": [{"testIdx": 0, "promptIdx": 0, "success": true}, {}]}"#.to_owned(),
            "result 2",
        ),
        ("PK broken".to_owned(), "damaged"),
        ("3 passed".to_owned(), "no eval format"),
        ("<testsuite>".repeat(100_000), "damaged"),
    ];
    for (content, message) in cases {
        repo.write("run", content);
        repo.hcl("eval run").exits(2).says(message);
    }
}

#[test]
fn a_suite_that_no_longer_loads_is_worse() {
    let repo = Repo::folder();
    repo.write("before.xml", junit(&["a", "b!"]));
    repo.write("after.xml", junit(&["collection!"]));
    repo.hcl("eval before.xml after.xml")
        .exits(1)
        .says("1/2 → 0/1");
    repo.hcl("eval after.xml before.xml").ok();
}

#[test]
fn cases_that_were_fixed_are_a_signal_and_an_unchanged_run_is_none() {
    let repo = Repo::new();
    repo.write("before.xml", junit(&["a!", "b"]));
    repo.write("after.xml", junit(&["a", "b"]));
    let new = |before: &str| {
        repo.log(
            "Fix",
            &["--signal=", before, "--eval-after=after.xml", "--json"],
        )
    };
    new("--eval-before=after.xml").exits(1).says("--signal");
    let signal =
        new("--eval-before=before.xml").ok().json()["sections"]["Triggering signal"].to_string();
    assert!(
        signal.ends_with("a` failed in the evals (passing: 1/2 → 2/2).\""),
        "{signal}"
    );
    repo.passes("--strict");
}

#[test]
fn of_a_case_that_was_run_again_only_the_last_attempt_counts() {
    let run = |cases: &[&str]| junit(cases).replace("99", "2");
    let (_, found) = compare(run(&["a", "b", "b!"]), run(&["a", "a", "b", "a!"]));
    assert_eq!(
        [
            &found["regressed"],
            &found["fixed"],
            &found["after"]["total"]
        ],
        [&json!(["a"]), &json!(["b"]), &json!(2)]
    );
    assert_eq!(
        compare(run(&["a", "a!"]), run(&["a", "a!"])).1["after"]["total"],
        2,
        "two cases may share a name"
    );
}

#[test]
fn a_case_regresses_also_when_its_subtest_or_its_file_fails_in_its_place() {
    let before = junit(&["m::a", "m.Class::b", "n::c", "n::gone", "o::d"]);
    let (_, found) = compare(before, junit(&["m!", "n::c (i=1)!", "n::new!", "o::d"]));
    assert_eq!(
        [&found["regressed"], &found["removed"]],
        [&json!(["m::a", "m.Class::b", "n::c"]), &json!(["n::gone"])]
    );
    let pytest = |cases| {
        format!(
            "<testsuites name=\"pytest tests\">{}</testsuites>",
            junit(cases)
        )
    };
    assert_eq!(
        compare(pytest(&["a"]), pytest(&["a", "a!"])).1["regressed"],
        json!(["a"]),
        "whatever its count says"
    );
}
