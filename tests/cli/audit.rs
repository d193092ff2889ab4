//! `hcl review`, `hcl audit` and `hcl prompt ablate`, on a made-up agent.

use serde_json::{Value, json};

use crate::eval::junit;
use crate::support::*;

const PROMPT: &str = "prompts/system.md";
const SCHEMA: &str = "Read the schema before you write a query.";
const MANNERS: &str = "Always thank the user for their question.";

fn add_rule(repo: &Repo, rule: &str, flags: &[&str]) {
    repo.write(PROMPT, format!("{}\n{rule}\n", repo.read(PROMPT)));
    repo.new_entry("Add a rule", flags).ok();
    repo.commit("Add a rule");
}

/// Each finding's rule, severity and entry.
#[track_caller]
fn audit(repo: &Repo, options: &str) -> Value {
    let run = repo.hcl(&format!("audit --json {options}"));
    let found = run.json()["diagnostics"].as_array().unwrap().clone();
    run.exits(i32::from(
        found.iter().any(|found| found["severity"] == "error"),
    ));
    found
        .iter()
        .map(|found| json!(["rule", "severity", "entry"].map(|key| &found[key])))
        .collect()
}

#[test]
fn a_claim_breaks_only_by_more_than_chance() {
    let repo = Repo::new();
    repo.write("../before.xml", junit(&["m::a!"]));
    repo.write("../after.xml", junit(&["m::a"]));
    repo.log(
        "Fix",
        &["--eval-before=../before.xml", "--eval-after=../after.xml"],
    )
    .ok();
    repo.log("Later", &[]).ok();
    repo.hcl("audit")
        .ok()
        .says("could not check 1 case without `--results`");
    assert_eq!(audit(&repo, "--results ../after.xml"), json!([]));
    assert_eq!(
        audit(&repo, "--results ../before.xml"),
        json!([["claim-broken", "warning", A]])
    );
    repo.hcl("audit --results ../before.xml")
        .says("rerun m::a")
        .says(&format!("logged since: {B}"));
    repo.write("../reruns.xml", junit(&["m::a!"; 5]));
    assert_eq!(
        audit(&repo, "--results ../before.xml ../reruns.xml"),
        json!([["claim-broken", "error", A]])
    );
    repo.hcl("eval ../after.xml ../before.xml")
        .exits(1)
        .says(&format!("m::a is a case of {A}"));
}

/// A table with these outcomes of each case, so many times each.
fn table(rows: &[(&str, &str, usize)]) -> String {
    let rows = rows
        .iter()
        .map(|(case, outcome, times)| format!("{case},{outcome}\n").repeat(*times));
    format!("case,result\n{}", rows.collect::<String>())
}

#[test]
fn unproven_falls_share_one_warning_worst_first_and_noise_is_left_out() {
    let repo = Repo::new();
    for case in ["slight", "steady", "deep"] {
        repo.log(case, &[&format!("--case={case}")]).ok();
    }
    let steady = [("steady", "pass", 19), ("steady", "fail", 1)];
    repo.write("../steady.csv", table(&steady));
    assert_eq!(audit(&repo, "--results ../steady.csv"), json!([]));
    let others = [
        ("slight", "pass", 3),
        ("slight", "fail", 2),
        ("deep", "fail", 2),
    ];
    repo.write("../others.csv", table(&others));
    let results = "--results ../steady.csv ../others.csv";
    assert_eq!(
        audit(&repo, results),
        json!([["claim-broken", "warning", C]])
    );
    repo.hcl(&format!("audit {results}"))
        .says("rerun deep, slight six times")
        .says("slight passes 3/5")
        .never_says("steady passes");
}

#[test]
fn attempts_without_a_result_cannot_uphold_a_claim() {
    let repo = Repo::new();
    repo.log("Fix", &["--case=a"]).ok();
    let limited = "<testcase name='a'><failure message='RateLimitError: slow'/></testcase>";
    let write = |passes, limits| {
        let cases = "<testcase name='a'/>".repeat(passes) + &limited.repeat(limits);
        repo.write("../run.xml", format!("<testsuite>{cases}</testsuite>"));
    };
    write(0, 1);
    repo.hcl("audit --results ../run.xml")
        .ok()
        .says("rerun a")
        .says("1 case whose attempts have no result")
        .never_says("the results lack");
    write(1, 12);
    repo.hcl("audit --results ../run.xml")
        .exits(1)
        .says("a passes 1/1 (12 attempts missing: `RateLimitError: slow`)");
    write(19, 1);
    assert_eq!(audit(&repo, "--results ../run.xml"), json!([]));
}

#[test]
fn confirmed_spares_a_pinned_test_until_chance_is_ruled_out() {
    let repo = Repo::new();
    repo.write("tests/test_brake.py", "def test_stops(): ...\n");
    repo.log("Fix", &["--test=tests/test_brake.py::test_stops"])
        .ok();
    for (failures, severity) in [(1, "warning"), (5, "warning"), (6, "error")] {
        repo.write(
            "../run.xml",
            junit(&vec!["tests.test_brake::test_stops!"; failures]),
        );
        assert_eq!(
            audit(&repo, "--confirmed --results ../run.xml"),
            json!([["claim-broken", severity, A]])
        );
    }
}

#[test]
fn warnings_that_can_wait_take_one_line_and_json_keeps_each() {
    let repo = Repo::new();
    for title in ["One", "Two"] {
        repo.log(title, &["--result=Not measured."]).ok();
    }
    repo.hcl("audit")
        .ok()
        .says("2 entries shipped unmeasured")
        .never_says(A);
    assert_eq!(
        audit(&repo, ""),
        json!([A, B].map(|id| json!(["unverified", "warning", id])))
    );
}

#[test]
fn a_pinned_test_must_stay_and_pass() {
    let repo = Repo::new();
    repo.write(
        "tests/test_brake.py",
        "def test_stops(): ...\ndef test_other(): ...\n",
    );
    repo.log(
        "Fix",
        &["--test=tests/test_brake.py::test_stop", "--dry-run"],
    )
    .says("pinned-test-missing");
    repo.log("Fix", &["--test=`tests/test_brake.py::test_stops`."])
        .ok();
    repo.commit("Fix");
    repo.write(
        "../run.xml",
        junit(&["tests.test_brake::test_stops!", "tests.other::test_stops"]),
    );
    assert_eq!(
        audit(&repo, "--results ../run.xml"),
        json!([["claim-broken", "error", A]])
    );

    repo.replace("tests/test_brake.py", "test_stops", "test_stops_early");
    repo.hcl("check --strict")
        .exits(1)
        .says("pinned-test-missing")
        .says(A);
    assert_eq!(
        audit(&repo, ""),
        json!([["pinned-test-missing", "warning", A]])
    );
    let verify = "--signal '#7' --result 'It passes; nothing regressed.' --test tests/test_brake.py::test_other";
    repo.hcl(&format!("new --verifies {A} {verify}")).ok();
    assert_eq!(audit(&repo, ""), json!([]));
    repo.passes("--strict");
}

#[test]
fn a_verification_settles_an_old_model_an_unmeasured_result_and_a_follow_up() {
    let repo = Repo::new();
    add_rule(
        &repo,
        SCHEMA,
        &[
            "--model=old",
            "--result=Not measured.",
            "--follow-up=Try a hook.",
        ],
    );
    let rules = ["model-changed", "unverified", "open-question"];
    assert_eq!(
        audit(&repo, "--model new"),
        json!(rules.map(|rule| [rule, "warning", A]))
    );
    repo.env("HCL_TODAY", "2026-03-24")
        .hcl("audit")
        .says("open for 10 days");
    repo.hcl("audit").says("unmeasured less than a day ago");
    repo.hcl(&format!("guide {PROMPT}")).says("Try a hook.");
    repo.hcl(&format!(
        "new --verifies {A} --model new --signal '#7' --result 'Nothing regressed.'"
    ))
    .ok();
    assert_eq!(audit(&repo, "--model new"), json!([]));
    repo.replace(PROMPT, SCHEMA, "Guess.");
    assert_eq!(audit(&repo, ""), json!([["rule-drifted", "warning", A]]));
}

#[test]
fn review_says_what_a_branch_does_and_keeps_text_as_text() {
    let repo = Repo::new();
    add_rule(&repo, SCHEMA, &[]);
    repo.git("checkout -qb work");
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    repo.new_entry("Stop at <b>__init__</b>", &["--rejected=A longer prompt"])
        .ok();
    repo.commit("Brake");
    repo.write("agent/hooks.py", "HOOKS = []  # off\n");
    repo.replace(PROMPT, SCHEMA, "```\nGuess.");
    repo.commit("Review");
    repo.hcl("review")
        .ok()
        .says("1 new entry, 1 changed prompt. The gate passes.")
        .says(r"Stop at &lt;b&gt;\_\_init\_\_&lt;/b&gt; (shipped, hooks, layer hook)")
        .says("Lost: A longer prompt")
        .says("  ````diff\n")
        .says("### Changes that no entry explains")
        .says(&format!("- Removed: {SCHEMA}\n  - Why it was there: `{A}`"))
        .says(&format!("`agent/hooks.py` changed after `{B}`"));
    repo.replace(&path_of(A), "six", "ten");
    repo.hcl("review")
        .ok()
        .says("**The gate fails**")
        .says("entry-edited");
}

#[cfg(unix)]
mod ablate {
    use super::*;

    /// The case `sql` passes if the prompt has one of some words. The case `greeting` always passes.
    fn evals(words: &str) -> Repo {
        let repo = Repo::new();
        add_rule(&repo, SCHEMA, &["--case=sql"]);
        // It shares a paragraph with the other rule.
        repo.write(PROMPT, repo.read(PROMPT).trim_end());
        add_rule(&repo, MANNERS, &["--case=greeting"]);
        let script = format!(
            "echo >>../calls; [ -e ../stop ] && [ $(wc -l <../calls) = 4 ] && kill -9 $PPID\n\
             grep -qE '{words}' \"$HCL_PROMPT\" && sql=true || sql=false\n\
             printf 'id,passed\\nsql,%s\\ngreeting,true\\n' $sql >\"$HCL_RESULTS\"; $sql"
        );
        repo.write("../evals.sh", script);
        repo
    }

    fn command(options: &str) -> String {
        format!("prompt ablate --prompt {PROMPT} --run '. ../evals.sh' {options}")
    }

    fn verdicts(repo: &Repo, options: &str) -> Value {
        let found = repo.hcl(&command(&format!("--json {options}"))).ok().json();
        found["rules"]
            .as_array()
            .unwrap()
            .iter()
            .map(|rule| rule["verdict"].clone())
            .collect()
    }

    #[test]
    fn it_tells_a_rule_that_matters_from_one_that_does_not() {
        let repo = evals("schema");
        repo.hcl(&command("--dry-run")).ok().says("about 18 runs");
        assert!(!repo.exists("../calls"));
        assert_eq!(verdicts(&repo, ""), json!(["needed", "not-needed"]));
        assert_eq!(
            verdicts(&repo, "--all"),
            json!(["unnoticed", "needed", "not-needed"])
        );
        assert_eq!(repo.git("status --porcelain"), "");
        repo.hcl(&format!("prompt render {PROMPT} --without {B}"))
            .says(SCHEMA)
            .never_says(MANNERS);

        let printed = repo.hcl(&command("")).ok().stdout;
        repo.replace(PROMPT, MANNERS, "");
        for line in printed.lines().filter(|line| line.starts_with("  hcl new")) {
            repo.sh(line).ok();
        }
        assert_eq!(repo.show(B)["status"], "superseded");
        repo.passes("");
    }

    #[test]
    fn nothing_is_cut_where_the_prompt_is_ignored_or_rules_back_each_other_up() {
        let repo = evals("schema");
        repo.replace("../evals.sh", "sql=false", "sql=true");
        assert_eq!(verdicts(&repo, ""), json!(["unclear", "unclear"]));
        assert_eq!(
            verdicts(&evals("schema|thank"), ""),
            json!(["unclear", "not-needed"])
        );
    }

    #[test]
    fn a_cut_says_what_it_ruled_out_and_needs_a_named_case() {
        let printed = evals("schema").hcl(&command("--all")).ok();
        let printed = printed
            .says("this suite does not notice it")
            .says("a fall to 47% or below is ruled out on 1 case");
        assert_eq!(printed.stdout.matches("hcl new 'Cut: ").count(), 1);
    }

    #[test]
    fn a_rule_whose_case_does_better_without_it_is_harmful() {
        let repo = evals("schema");
        repo.replace(
            "../evals.sh",
            "sql=true || sql=false",
            "sql=false || sql=true",
        );
        assert_eq!(verdicts(&repo, "")[0], "harmful");
        repo.hcl(&command("")).ok().says("--result 'Harmful: ");
    }

    #[test]
    fn what_is_missing_decides_nothing_unless_it_counts_as_failure() {
        let row = r#"echo sql,true, >>"$HCL_RESULTS""#;
        for (without_the_rule, why) in [
            (
                r#"echo sql,,step limit >>"$HCL_RESULTS""#.to_owned(),
                "step limit",
            ),
            (format!("{row}; sleep 60"), "it timed out after 1s"),
            (format!("{row}; kill -9 $$"), "it ended with signal"),
            ("exit 3".to_owned(), "it ended with exit status: 3"),
        ] {
            let repo = evals("schema");
            let script = format!(
                "printf 'id,passed,error\\ngreeting,true,\\n' >\"$HCL_RESULTS\"\n\
                 if grep -q schema \"$HCL_PROMPT\"; then {row}; else {without_the_rule}; fi"
            );
            repo.write("../evals.sh", script);
            let options = format!("--timeout 1 {A}");
            let found = repo.hcl(&command(&format!("--json {options}"))).ok().json();
            let rule = &found["rules"][0];
            assert_eq!(rule["verdict"], "unclear");
            let said = rule["why"].as_str().unwrap();
            assert!(
                said.contains("3 missing after: ") && said.contains(why),
                "{said}"
            );
            let config = repo.read(CONFIG);
            repo.write(CONFIG, config + "\n[results]\nmissing = \"fail\"\n");
            assert_eq!(verdicts(&repo, &options), json!(["needed"]));
        }
    }

    #[test]
    fn nothing_is_cut_if_the_whole_suite_never_gives_results() {
        let repo = evals("schema");
        let script = repo.read("../evals.sh");
        repo.write(
            "../evals.sh",
            format!("[ -s \"$HCL_CASES\" ] || exit 3\n{script}"),
        );
        assert_eq!(verdicts(&repo, ""), json!(["needed", "unclear"]));
    }

    #[test]
    fn ctrl_c_ends_the_whole_run_and_removes_its_private_files() {
        let repo = evals("schema");
        repo.write(
            "../evals.sh",
            "folder=$(dirname \"$HCL_PROMPT\"); echo $folder >../folder; ls -ld $folder >../mode\n\
             (sleep 1; echo >../survived) & kill -INT $PPID; wait",
        );
        repo.hcl(&command("")).exits(2).says("stopped in run 1");
        assert!(repo.read("../mode").starts_with("drwx------"));
        repo.sh("sleep 2; test ! -e $(cat ../folder)").ok();
        assert!(!repo.exists("../survived"));
    }

    #[test]
    fn it_resumes_without_paying_twice_and_gives_up_on_a_broken_command() {
        let calls = |repo: &Repo| repo.read("../calls").len();
        let (whole, stopped) = (evals("schema"), evals("schema"));
        verdicts(&whole, "");
        stopped.write("../stop", "");
        assert_ne!(
            stopped.sh(&format!("hcl {} || exit 1", command(""))).status,
            0
        );
        assert_eq!(verdicts(&stopped, ""), json!(["needed", "not-needed"]));
        assert_eq!(calls(&stopped), calls(&whole) + 1);
        whole.write("../evals.sh", "echo no key >&2; exit 3");
        whole.hcl(&command("")).exits(2).says("no key");
    }
}
