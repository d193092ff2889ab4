//! What real commits bring to `hcl new`: it records only true facts, and its refusals lead on.

use serde_json::json;

use crate::support::*;

const PROMPT: &str = "prompts/system.md";
const PLANNED: &str = "new Tune --planned --signal '#31' --change Done. --result 'Not measured'";

fn with_file(file: &str, text: &str) -> Repo {
    let repo = Repo::new();
    repo.write(file, text);
    repo.commit("Add a file");
    repo
}

#[test]
fn a_string_that_is_removed_from_code_is_placed_where_it_stood() {
    let gone = "GONE = 'Search the docs first.'\n";
    let kept = "KEPT = 'Cite the page that you read.'\n";
    let code = "x = 1\n".repeat(5);
    for (program, line) in [
        (format!("{code}{gone}{code}{kept}"), 6),
        (format!("{kept}{code}{gone}"), 7),
    ] {
        let repo = with_file("agent/tools.py", &program);
        repo.write("agent/tools.py", program.replace(gone, ""));
        repo.hcl(&format!("{PLANNED} --dry-run"))
            .ok()
            .says(&format!("Before, `agent/tools.py:{line}`"));
    }
}

#[test]
fn each_caption_has_the_line_of_its_own_version() {
    let repo = with_file(PROMPT, "One.\nTwo.\nBe brief.\nThree.\nFour.\n");
    repo.write(PROMPT, "Two.\nBe terse.\nThree.\nFour.\n");
    repo.hcl(PLANNED).ok();
    repo.hcl("amend 01 --risk None.").ok();
    let first = repo.read(&path_of(A));
    assert!(first.contains("Before, `prompts/system.md:3`"), "{first}");
    assert!(first.contains("After, `prompts/system.md:2`"), "{first}");
    repo.passes("--strict");

    repo.replace(PROMPT, "Four.", "Five.");
    let second = repo.hcl(&format!("{PLANNED} --dry-run")).ok();
    second.says("Before, `prompts/system.md:4`");
}

#[test]
fn a_date_format_is_no_prose() {
    for format in ["%a %b %-d, %Y", "%B %d, %Y at %I:%M %p", "MMM d, yyyy"] {
        let repo = Repo::new();
        repo.write("agent/tools.py", format!("DAY = '{format}'\n"));
        repo.hcl(&format!("{PLANNED} --dry-run"))
            .ok()
            .never_says(format);
    }
}

#[test]
fn several_changes_of_model_are_not_recorded_as_one() {
    let ids = |small, large| format!("SMALL = '{small}'\nLARGE = '{large}'\n");
    for file in ["configuration.py", "agent/hooks.py"] {
        for (small, large) in [("gpt-4.1-mini", "gpt-4.1"), ("gpt-5-nano", "gpt-5")] {
            let repo = with_file(file, &ids("gpt-4.1-nano", "gpt-4.1-mini"));
            repo.write(file, ids(small, large));
            repo.hcl(PLANNED)
                .ok()
                .says(&format!("several model ids change in {file}"));
            assert!(!repo.read(&path_of(A)).contains("gpt-"));
            repo.passes("--strict");
        }
    }
}

#[test]
fn a_components_glob_beats_a_guess_that_a_file_is_neutral() {
    let repo = Repo::new();
    for (file, component) in [
        ("tests/evals/run.py", json!(null)),
        ("docs/CLAUDE.md", json!("system-prompt")),
        ("tests/AGENTS.md", json!("system-prompt")),
        ("skills/sql/reference/README.md", json!("skill-pack")),
        ("tests/fixtures/app/CLAUDE.md", json!(null)),
        ("vendor/lib/CLAUDE.md", json!(null)),
        ("skills/README.md", json!(null)),
        ("docs/prompts.md", json!(null)),
        ("docs/agents.md", json!(null)),
        ("prompts/frontend/system.md", json!("system-prompt")),
        ("tests/test_tools.py", json!(null)),
    ] {
        repo.write(file, "Run the linter first.\n");
        let run = repo.hcl(&format!("{PLANNED} --chosen Global. --dry-run --json"));
        assert_eq!(run.json()["component"], component, "{file}");
        let is_quoted = run.stdout.contains("Run the linter first.");
        assert_eq!(is_quoted, file.ends_with(".md") && !component.is_null());
        repo.git("clean -qfd");
    }
}

#[test]
fn the_refusal_for_a_new_rule_names_it_and_leaves_room_for_the_reason() {
    let repo = Repo::new();
    repo.write(PROMPT, repo.read(PROMPT) + "Never promise a refund.\n");
    let refused = repo.hcl(PLANNED).exits(1);
    let refused = refused.says("prompts/system.md:3: Never promise a refund");
    repo.sh(refused.retry()).exits(1).says("--chosen '...'");
    repo.sh(&refused.retry().replace("...", "It always holds."))
        .ok();
    assert!(repo.read(&path_of(A)).contains("Chosen: It always holds."));
}

#[test]
fn a_blank_in_the_printed_command_leaves_what_was_typed_into_the_draft() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    let refused = repo.hcl("new Tune --planned --signal '#31' --change Done.");
    let refused = refused.exits(1).says("--result '...'");
    let draft = "harness_changelog/drafts/tune.md";
    repo.replace(draft, "**Result.**", "**Result.** Not measured");
    repo.sh(refused.retry()).ok();
    assert!(repo.read(&path_of(A)).contains("Not measured"));
}

#[test]
fn a_retry_has_a_blank_for_a_missing_component() {
    let repo = Repo::new();
    repo.sh("echo 1 > billing.py && git add billing.py").ok();
    let retry = "new --from harness_changelog/drafts/tune.md --component";
    repo.hcl(PLANNED).exits(1).says(&format!("{retry} '...'"));
    repo.hcl(&format!("{retry} ...")).exits(1);
    repo.hcl(&format!("{retry} hooks")).ok();
}

#[test]
fn an_agents_middleware_is_a_hook_and_a_servers_is_not() {
    let repo = Repo::new();
    repo.write("app/agents/middlewares/uploads.py", "x = 1\n");
    repo.write("app/middleware/cors.py", "x = 1\n");
    let entry = repo.hcl(&format!("{PLANNED} --json")).ok().json();
    assert_eq!(entry["component"], "hooks");
    assert_eq!(
        entry["files_changed"],
        json!(["app/agents/middlewares/uploads.py"])
    );
}

#[test]
fn a_cut_quotes_no_heading_that_stays_and_no_line_past_the_end() {
    let old = "# A\n\nOne.\n\nTwo.\n\n## Stays\nThree.\n\n## Goes\n\nFour.\n";
    let repo = with_file(PROMPT, old);
    repo.write(PROMPT, "# A\n\n## Stays\n\nThree.\n");
    let run = repo.hcl(&format!("{PLANNED} --dry-run")).ok();
    let run = run.never_says("## Stays");
    let captions = regex::Regex::new(r"After, `prompts/system.md:(\d+)`").unwrap();
    let lines = captions.captures_iter(&run.stdout);
    let last = lines.map(|found| found[1].parse::<usize>().unwrap()).max();
    assert!(matches!(last, Some(1..=5)), "{}", run.stdout);
}

#[test]
fn a_prompt_that_moves_has_not_grown_from_nothing() {
    let repo = with_file("AGENTS.md", "Run the tests first.\n");
    repo.write("CLAUDE.md", "@AGENTS.md\n");
    repo.commit("Import");
    repo.git("rm -q CLAUDE.md");
    repo.write(".claude/CLAUDE.md", "@../AGENTS.md\n");
    repo.replace(CONFIG, "prompts/system.md", ".claude/CLAUDE.md");
    let run = repo.hcl(&format!("{PLANNED} --chosen Global. --dry-run"));
    run.ok().never_says("0 → ");
}
