//! An entry whose trace or eval results are replaced. All of them are made up.

use serde_json::{Value, json};

use crate::support::*;

const FIX: &str = "new Stop --file agent/hooks.py --smoking-gun Lost. --rejected Rule. --chosen Hook. \
    --change Brake.";
const OWN_TRACE_WORDS: &str = "--signal '#2' --behavior Looped.";
const OWN_EVAL_WORDS: &str = "--result 'Not measured' --test 'none, because it is made up'";

/// `N.csv` has twelve cases, of which the first N pass.
fn with_evidence() -> Repo {
    let repo = Repo::new();
    for passing in [0, 3, 8, 12] {
        let rows = (0..12).map(|case| format!("c{case},{}\n", case < passing));
        let rows: String = rows.collect();
        repo.write(&format!("../{passing}.csv"), format!("id,passed\n{rows}"));
    }
    for (tool, model) in [("read_file", "gpt-4o"), ("web_fetch", "o3-mini")] {
        let call = json!({"id": "1", "function": {"name": tool, "arguments": "{}"}});
        let messages = json!([
            {"role": "user", "content": "Go"},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "Error: no such thing"},
        ]);
        let trace = json!({"model": model, "messages": messages});
        repo.write(&format!("../{tool}.json"), trace.to_string());
    }
    repo
}

fn evals(before: usize, after: usize) -> String {
    format!("--eval-before ../{before}.csv --eval-after ../{after}.csv")
}

fn section<'a>(entry: &'a Value, label: &str) -> &'a str {
    entry["sections"][label].as_str().unwrap()
}

#[test]
fn an_amendment_and_a_correction_say_what_a_first_entry_would() {
    let wrong = format!("--trace ../read_file.json {}", evals(0, 3));
    let right = format!("--trace ../web_fetch.json {}", evals(8, 12));
    let fresh = with_evidence();
    fresh.hcl(&format!("{FIX} {right}")).ok();
    let expected = fresh.show(A);
    assert_eq!(expected["model"], "o3-mini");
    assert_eq!(expected["cases"][0]["name"], "c8");

    for (command, id) in [("amend 01", A), ("new --corrects 01", B)] {
        let repo = with_evidence();
        repo.hcl(&format!("{FIX} {wrong}")).ok();
        if id == B {
            repo.commit("Log it");
        }
        let run = repo.hcl(&format!("{command} {right}")).ok();
        assert_eq!(run.stderr.contains("no entry cites"), id == A);
        run.never_says("earlier words");
        let entry = repo.show(id);
        for key in ["sections", "model", "cases", "failure", "trace_refs"] {
            assert_eq!(entry[key], expected[key], "{command}: {key}");
        }
        repo.passes("--strict");
    }
}

#[test]
fn the_authors_own_and_edited_words_stay_and_are_named() {
    let repo = with_evidence();
    let first = format!(
        "{FIX} --trace ../read_file.json --result Cheap. {}",
        evals(0, 3)
    );
    repo.hcl(&first).ok();
    repo.replace(&path_of(A), "the agent called", "our agent called");
    let again = format!("amend 01 --trace ../web_fetch.json {}", evals(8, 12));
    repo.hcl(&again)
        .ok()
        .says("Behavior observed keeps its earlier words; give `--behavior`")
        .says("Result keeps its earlier words")
        .never_says("signal keeps");
    let entry = repo.show(A);
    assert!(section(&entry, "Behavior observed").contains("our agent called"));
    assert!(section(&entry, "Triggering signal").starts_with("web_fetch"));
    let result = section(&entry, "Result");
    assert!(
        result.starts_with("Cheap.\n\nPassing cases: 8/12 → 12/12"),
        "{result}"
    );
    assert!(!result.contains("0/12"), "{result}");
}

#[test]
fn a_measurement_takes_the_place_of_its_lack() {
    let repo = with_evidence();
    repo.hcl(&format!("{FIX} {OWN_TRACE_WORDS} {OWN_EVAL_WORDS}"))
        .ok();
    assert!(!repo.read(&path_of(A)).contains("<!--"));
    let amend = format!("amend 01 {}", evals(3, 12));
    repo.hcl(&amend).ok().never_says("earlier words");
    assert!(section(&repo.show(A), "Result").starts_with("Passing cases: 3/12"));
}

#[test]
fn a_result_that_is_taken_back_takes_its_figures_along() {
    let repo = with_evidence();
    repo.hcl(&format!("{FIX} {OWN_TRACE_WORDS} {}", evals(8, 12)))
        .ok();
    repo.hcl("amend 01 --result 'All twelve pass; nothing regressed.'")
        .ok()
        .says("`cases` keeps the figures");
    assert_eq!(repo.show(A)["cases"][0]["passes"], 1);
    repo.hcl(&format!("amend 01 {OWN_EVAL_WORDS}")).ok();
    assert!(!repo.read(&path_of(A)).contains("cases:"));
}
