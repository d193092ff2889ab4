//! Verdicts on repeats and scores, and what an entry keeps of them.

use serde_json::{Value, json};

use crate::eval::junit;
use crate::support::*;

const FLAGS: [&str; 2] = ["--eval-before=../before", "--eval-after=../after"];

/// A folder of runs for each side, beside the repository.
fn with_runs(before: &[&[&str]], after: &[&[&str]]) -> Repo {
    let repo = Repo::new();
    for (side, runs) in [("before", before), ("after", after)] {
        for (number, cases) in runs.iter().enumerate() {
            repo.write(&format!("../{side}/{number}.xml"), junit(cases));
        }
        repo.write(&format!("../{side}/notes.md"), "Not a run");
    }
    repo
}

/// An Inspect log for each side, whose samples have these scores.
fn with_scores(before: &[Value], after: &[Value]) -> Repo {
    let repo = Repo::new();
    for (side, samples) in [("before", before), ("after", after)] {
        let sample = |(id, scores): (usize, &Value)| {
            let scores = scores.as_object().unwrap().iter();
            let scores: Value = scores
                .map(|(name, value)| (name.clone(), json!({"value": value})))
                .collect();
            json!({"id": format!("q{id}"), "scores": scores})
        };
        let samples: Vec<_> = samples.iter().enumerate().map(sample).collect();
        let log = json!({"status": "success", "eval": {"model": format!("lab/{side}")}, "samples": samples});
        repo.write(&format!("../{side}"), log.to_string());
    }
    repo
}

#[track_caller]
fn compared(repo: &Repo, options: &str, status: i32) -> Value {
    let run = repo.hcl(&format!("eval ../before ../after --json {options}"));
    run.exits(status).json()
}

fn result(repo: &Repo, more: &[&str]) -> String {
    let flags = [&FLAGS[..], &["--result=", "--dry-run", "--json"], more].concat();
    let entry = repo.log("Change", &flags).ok().json();
    entry["sections"]["Result"].as_str().unwrap().to_owned()
}

#[test]
fn one_flip_fails_by_default_and_reruns_settle_it() {
    let repo = with_runs(&[&["a", "b", "c"]], &[&["a!", "b!", "c"]]);
    let found = compared(&repo, "", 1);
    assert_eq!(
        [&found["verdict"], &found["rerun"]],
        [&json!("unclear"), &json!(["a", "b"])]
    );
    repo.hcl("eval ../before ../after --confirmed")
        .ok()
        .says("chance is not ruled out")
        .says("rerun the cases");
    assert!(!result(&repo, &[]).to_lowercase().contains("regressed"));

    for number in 1..7 {
        repo.write(
            &format!("../before/reruns/{number}.xml"),
            junit(&["a", "b"]),
        );
        repo.write(
            &format!("../after/reruns/{number}.xml"),
            junit(&["a!", "b"]),
        );
    }
    let found = compared(&repo, "--confirmed", 1);
    assert_eq!(
        json!(["verdict", "regressed", "flaky", "rerun"].map(|key| &found[key])),
        json!(["worse", ["a"], ["b"], ["b"]])
    );
    assert!(result(&repo, &[]).contains("Regressed (1): `a` (7/7 → 0/7)."));
}

#[test]
fn attempts_are_never_paired_by_position() {
    let repo = with_runs(&[&["a", "b!"], &["a!", "b"]], &[&["a!", "b"], &["a", "b!"]]);
    let found = compared(&repo, "", 0);
    assert_eq!(
        json!(["verdict", "fixed", "flaky"].map(|key| &found[key])),
        json!(["same", [], ["a", "b"]])
    );
}

#[test]
fn worse_wins_over_better() {
    let repo = with_runs(
        &[&["a", "b!", "c!", "d!"][..]; 6],
        &[&["a!", "b", "c", "d"][..]; 6],
    );
    let found = compared(&repo, "--confirmed", 1);
    assert!(found["p"]["better"].as_f64().unwrap() < 0.025);
    assert_eq!(found["verdict"], "worse");
}

#[test]
fn a_file_that_no_longer_loads_is_no_noise() {
    let repo = with_runs(&[&["m::a", "n::b"]], &[&["m!", "n::b"]]);
    assert_eq!(compared(&repo, "--confirmed", 1)["broken"], true);
    let repo = with_runs(&[&["a"]], &[&["a!"]]);
    assert_eq!(compared(&repo, "--confirmed", 0)["broken"], false);
}

#[test]
fn an_expected_failure_that_passes_is_listed() {
    let repo = with_runs(&[&["a?", "b"]], &[&["a", "b"]]);
    assert_eq!(compared(&repo, "", 0)["newly_passing"], json!(["a"]));
}

#[test]
fn flips_are_an_entrys_cases_only_when_they_all_go_one_way() {
    let repo = with_runs(&[&["m::a!", "m::b"]], &[&["m::a", "m::b!"]]);
    repo.log("Swap", &[&FLAGS[..], &["--signal="]].concat())
        .exits(1)
        .says("--signal");
    repo.log("Swap", &FLAGS).ok();
    assert_eq!(repo.show(A).get("cases"), None);

    repo.write("../after/0.xml", junit(&["m::a", "m::b"]));
    repo.log("Fix", &FLAGS).ok();
    assert_eq!(
        repo.show(B)["cases"],
        json!([{"name": "m::a", "passes": 1, "attempts": 1}])
    );
    assert_eq!(repo.ids("--case a"), [B]);
    repo.passes("--strict");
}

#[test]
fn a_named_case_takes_its_figures_from_the_results() {
    let repo = with_runs(&[&["m::a!", "m::b"]], &[&["m::a", "m::b"], &["m::b!"]]);
    repo.log("Fix", &[&FLAGS[..], &["--case=x"]].concat())
        .exits(2)
        .says("m::a");
    repo.log("Fix", &[&FLAGS[..], &["--case=b"]].concat()).ok();
    repo.hcl(&format!("show {A}")).says("m::b (1/2)");
    let odd = "no: \"results\" #1, [yet]";
    repo.log("Other", &["--case", odd, "--model=lab/Big-2"])
        .ok();
    assert_eq!(repo.show(B)["cases"][0]["name"], odd);
    assert_eq!(repo.ids("--model big-2"), [B]);
}

#[test]
fn an_authors_own_cases_and_model_keys_stay_theirs() {
    let repo = Repo::new();
    let own = "commit: null\ncases: 40\nmodel: {name: big}";
    repo.write(&path_of(A), entry(A).replace("commit: null", own));
    repo.hcl(&format!("amend {A} --case a --model small")).ok();
    let shown = repo.show(A);
    assert_eq!(
        [&shown["cases"], &shown["model"]],
        [&json!(40), &json!({"name": "big"})]
    );
}

#[test]
fn a_score_stays_a_number_and_needs_a_direction() {
    let repo = with_scores(
        &vec![json!({"rubric": 5}); 6],
        &vec![json!({"rubric": 1}); 6],
    );
    let found = compared(&repo, "", 0);
    let score = &found["scores"][0];
    assert_eq!(
        json!([found["verdict"], score["before"], score["after"]]),
        json!(["unclear", 5.0, 1.0])
    );
    assert!(!result(&repo, &[]).contains("regressed"));
    assert_eq!(
        compared(&repo, "--higher-is-better rubric", 1)["verdict"],
        "worse"
    );
    assert_eq!(
        compared(&repo, "--lower-is-better rubric", 0)["verdict"],
        "better"
    );
    assert!(result(&repo, &["--lower-is-better=rubric"]).contains("Nothing regressed"));
    repo.hcl("eval ../before ../after --lower-is-better nope")
        .exits(2)
        .says("they have rubric");
    repo.log("Swap", &FLAGS).ok();
    assert_eq!(repo.show(A)["model"], "lab/after");
}

#[test]
fn one_of_several_scorers_is_no_pass_mark_until_its_direction_is_known() {
    let repo = with_scores(
        &[json!({"correct": 1, "invented": 0})],
        &[json!({"correct": 1, "invented": 1})],
    );
    assert_eq!(compared(&repo, "", 0)["fixed"], json!([]));
    assert!(!result(&repo, &[]).contains("regressed"));
    assert_eq!(
        compared(&repo, "--lower-is-better invented", 1)["regressed"],
        json!(["q0"])
    );
}

#[test]
fn positions_pair_by_input_and_an_error_is_no_outcome() {
    let repo = Repo::new();
    let log = |status: &str, samples: &[(&str, &str)]| {
        let sample = |(id, (input, grade)): (usize, &(&str, &str))| match *grade {
            "error" => json!({"id": id, "input": input, "error": {"message": "sandbox"}}),
            _ => json!({"id": id, "input": input, "scores": {"match": {"value": grade}}}),
        };
        let samples: Vec<_> = samples.iter().enumerate().map(sample).collect();
        json!({"status": status, "eval": {}, "samples": samples}).to_string()
    };
    repo.write(
        "../before",
        log(
            "success",
            &[("x", "C"), ("y", "I"), ("z", "C"), ("last", "C")],
        ),
    );
    repo.write(
        "../after",
        log("cancelled", &[("y", "I"), ("x", "C"), ("z", "error")]),
    );
    let found = compared(&repo, "", 0);
    assert_eq!(
        json!(["verdict", "fixed", "regressed", "incomplete"].map(|key| &found[key])),
        json!(["unclear", [], [], ["z", "last"]])
    );
    let text = result(&repo, &[]);
    assert!(
        text.contains("did not finish") && text.contains("errors 0 → 1"),
        "{text}"
    );

    repo.write("../after", log("success", &[("other", "C")]));
    repo.hcl("eval ../before ../after").says("cannot be paired");
}
