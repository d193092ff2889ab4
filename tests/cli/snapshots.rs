//! The whole output of the main commands, along one made-up story.
//!
//! Each chapter is a function that plays the earlier ones first. To cover another command, add a
//! `snapshot` to the test whose chapter suits it. `docs/contributing/` says how to update them.

use crate::support::*;

const PROMPT: &str = "prompts/system.md";
/// Short forms: the story has the default ids, which end in a hash.
const BRAKE: &str = "ENTRY-20260314-01";
const RULE: &str = "ENTRY-20260320-01";
const FEEDBACK: &str = "ENTRY-20260402-01";

const NEW_BRAKE: &str = r#"new "Stop after the second identical error" --phenotype loop \
    --signal "conv-7d21, turns 4–9" \
    --behavior "run_sql failed six times with SCHEMA_MISMATCH, until the iteration cap." \
    --smoking-gun "Each retry starts without the last error." \
    --hypothesis "A prompt rule. Lost: it is only advice." \
    --hypothesis "A hook. Won: it always runs." \
    --change "agent/hooks.py:1 ends the run on the second identical error." \
    --result "The run stops at turn 5. Suite 31/40 → 31/40; nothing regressed." \
    --test tests/test_brake.py"#;

const NEW_RULE: &str = r#"new "Admit when the data has no answer" --phenotype silent-deflect \
    --signal "Unanswerable questions: 2 of 10 are flagged, against 10 expected" \
    --behavior "Asked for 2019, which is not loaded, the agent reports 2020." \
    --smoking-gun "Nothing tells it that no answer is an answer." \
    --hypothesis "Check the answer in a hook. Lost: no hook can see what was meant." \
    --hypothesis "One global rule. Won." \
    --change "One line in the system prompt." \
    --result "2 of 10 → 9 of 10; nothing regressed." \
    --test "none, because the eval cases are kept elsewhere""#;

const NEW_FEEDBACK: &str = r#"new "Show the schema after an error" --phenotype loop \
    --signal "9 of 40 eval cases still fail, against 9 before the brake" \
    --behavior "Each failing run repeats its query once, and then hits the brake." \
    --smoking-gun "The error does not say which columns exist." \
    --hypothesis "Allow a third try. Lost: it would know no more than the second." \
    --hypothesis "Add the columns to the error in a hook. Won." \
    --change "agent/hooks.py:1 appends the table's columns to the error." \
    --result "Suite 31/40 → 39/40; nothing regressed." \
    --test tests/test_brake.py"#;

/// The repository on a day of the story. Fixed dates give every commit the same hash on each run.
fn on(day: &str, repo: &Repo) -> Repo {
    let noon = format!("{day}T12:00:00Z");
    repo.env("HCL_TODAY", day)
        .env("GIT_AUTHOR_DATE", &noon)
        .env("GIT_COMMITTER_DATE", &noon)
        .env("COLUMNS", "100")
}

/// Runs `hcl` with a command line that may be continued with backslashes.
fn run(repo: &Repo, line: &str) -> Run {
    repo.hcl(&line.replace("\\\n", ""))
}

/// Runs `hcl`, and compares the command line, exit status, stdout and stderr with a snapshot.
#[track_caller]
fn snapshot(name: &str, repo: &Repo, line: &str) {
    let run = run(repo, line);
    let transcript = format!(
        "$ hcl {line}\nexit status: {}\n----- stdout\n{}----- stderr\n{}",
        run.status, run.stdout, run.stderr
    );
    compare(name, &transcript);
}

#[track_caller]
fn compare(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

/// An agent without a log.
fn agent() -> Repo {
    on("2026-03-10", &Repo::folder()).with_agent("")
}

/// The log has begun, and a hook has changed but is not logged yet.
fn brake_written() -> Repo {
    let repo = agent();
    repo.hcl("init").ok();
    repo.commit("Start a log");
    let repo = on("2026-03-14", &repo);
    repo.write("agent/hooks.py", "HOOKS = [stop_on_second_error]\n");
    repo.write("tests/test_brake.py", "def test_stops(): ...\n");
    repo
}

/// The hook is logged, and the prompt has gained a rule that is not.
fn rule_written() -> Repo {
    let repo = brake_written();
    run(&repo, NEW_BRAKE).ok();
    repo.commit("Stop on the second error");
    let repo = on("2026-03-20", &repo);
    let rule = "Say so when the data cannot answer a question.\n";
    repo.write(PROMPT, repo.read(PROMPT) + rule);
    repo
}

/// All is logged and committed, with a better fix for the loop that does not name the first.
fn three_entries() -> Repo {
    let repo = rule_written();
    run(&repo, NEW_RULE).ok();
    repo.commit("Admit when the data has no answer");
    let repo = on("2026-04-02", &repo);
    repo.write("agent/hooks.py", "HOOKS = [add_columns_to_error]\n");
    run(&repo, NEW_FEEDBACK).ok();
    repo.commit("Show the schema after an error");
    repo
}

#[test]
fn starting_a_log() {
    let repo = agent();
    snapshot("help", &repo, "--help");
    snapshot("init", &repo, "init");
}

#[test]
fn logging_a_change_to_code() {
    let repo = brake_written();
    snapshot("new", &repo, NEW_BRAKE);
    compare("new_entry", &repo.read(&path_of(&repo.whole_id(BRAKE))));

    repo.commit("Stop on the second error");
    repo.write("agent/hooks.py", "HOOKS = [retry]\n");
    let hunch = r#"new "Retry once more" --signal "It felt wrong.""#;
    snapshot("new_refused", &repo, hunch);
}

#[test]
fn logging_a_change_to_the_prompt() {
    let repo = rule_written();
    snapshot("prompt_diff", &repo, &format!("prompt diff {PROMPT}"));
    snapshot("new_prompt", &repo, NEW_RULE);
    compare(
        "new_prompt_entry",
        &repo.read(&path_of(&repo.whole_id(RULE))),
    );
}

#[test]
fn reading_the_log() {
    let repo = three_entries();
    snapshot(
        "supersede",
        &repo,
        &format!("supersede {BRAKE} --by {FEEDBACK}"),
    );
    repo.commit("Link the two fixes for the loop");

    let repo = on("2026-05-01", &repo);
    snapshot("query_table", &repo, "query");
    snapshot("query_search", &repo, "query SCHEMA_MISMATCH");
    snapshot("query_json", &repo, "query --phenotype loop --json");
    snapshot("show", &repo, &format!("show {BRAKE}"));
    snapshot("why_logged", &repo, &format!("why {PROMPT}:3"));
    snapshot("why_unlogged", &repo, &format!("why {PROMPT}:1"));
    snapshot("guide", &repo, "guide --phenotype loop");
    snapshot("stats", &repo, "stats");
    snapshot("prompt_drift_none", &repo, "prompt drift");
}

#[test]
fn guarding_the_log() {
    let repo = on("2026-04-03", &three_entries());
    snapshot("check_ok", &repo, "check");

    let brake = repo.whole_id(BRAKE);
    repo.replace(&path_of(&brake), "31/40 → 31/40", "31/40 → 38/40");
    repo.commit("Tidy the log");
    snapshot("check_edited", &repo, "check");
    snapshot("restore", &repo, &format!("restore {brake}"));
    repo.commit("Restore the entry");

    repo.git("checkout -qb guess");
    repo.replace(PROMPT, "Say so when", "Make a guess when");
    repo.commit("Reword the prompt");
    snapshot("check_unlogged", &repo, "check");
    snapshot("prompt_drift", &repo, "prompt drift");
}
