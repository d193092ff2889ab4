//! What the log takes for prompt text. All prompts here are made up.

use crate::coverage::{findings, quoted};
use crate::support::*;

const RULES: &str = "docs/rules.md";
const TESTS: &str = "- Run the tests first.";
const COMMITS: &str = "- Keep every commit small.";

fn on_branch(prompts: &str, files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    repo.write(
        CONFIG,
        format!("ids = 'sequential'\nprompts = [{prompts}]\n"),
    );
    for (path, content) in files {
        repo.write(path, content);
    }
    repo.commit("Add the prompts");
    repo.git("checkout -qb work");
    repo
}

fn importing(file: &str, import: &str) -> Repo {
    let root = format!("You work on the shop.\n\n{import}\n");
    on_branch("", &[(file, &root), (RULES, &format!("{TESTS}\n"))])
}

fn is_watched_as(repo: &Repo, component: &str) {
    repo.write(RULES, format!("{TESTS}\n{COMMITS}\n"));
    repo.git("add -A");
    for options in ["--strict", "--strict --staged"] {
        repo.hcl(&format!("check {options}"))
            .exits(1)
            .says(&format!("{RULES} ({component}) changed"));
    }
    repo.new_entry("Small commits", &[]).ok();
    assert_eq!(repo.show(A)["component"], component);
    assert_eq!(quoted(&repo.show(A)), ["", COMMITS]);
    repo.passes("--strict");
    repo.hcl("review").says("1 changed prompt.").says(COMMITS);
}

#[test]
fn what_a_prompt_file_imports_is_watched() {
    for (file, import, component) in [
        ("CLAUDE.md", "@docs/rules.md", "system-prompt"),
        ("web/CLAUDE.md", "@../docs/rules.md", "system-prompt"),
        (
            "prompts/main.md",
            "@include ../docs/rules.md",
            "system-prompt",
        ),
        (".claude/commands/ship.md", "@docs/rules.md", "skill-pack"),
    ] {
        is_watched_as(&importing(file, import), component);
    }
}

#[cfg(unix)]
#[test]
fn the_target_of_symlinks_is_watched_and_counts_once() {
    let repo = on_branch("", &[(RULES, &format!("{TESTS}\n"))]);
    repo.sh("git checkout -q main; ln -s docs/rules.md CLAUDE.md; ln -s CLAUDE.md AGENTS.md")
        .ok();
    repo.commit("Link");
    repo.git("checkout -qB work");
    is_watched_as(&repo, "system-prompt");
}

#[test]
fn deleting_an_imported_file_removes_its_rules() {
    let repo = importing("CLAUDE.md", "@docs/rules.md");
    repo.git("rm -q docs/rules.md");
    repo.hcl("check --strict").exits(1).says(RULES);
    repo.new_entry("No rules", &[]).ok();
    assert_eq!(quoted(&repo.show(A)), [TESTS, ""]);
    let left = repo.diagnostics("");
    assert_eq!(
        Vec::from_iter(left.iter().map(|found| &found["rule"])),
        ["dead-path"]
    );
}

#[test]
fn an_imported_readme_needs_no_entry() {
    let repo = on_branch(
        "",
        &[
            ("CLAUDE.md", "See @README.md\n"),
            ("README.md", "A shop.\n"),
        ],
    );
    repo.write("README.md", "A shop for tea.\n");
    repo.passes("--strict");
}

#[test]
fn an_import_brings_its_rules_and_takes_them_away() {
    let repo = importing("CLAUDE.md", "@docs/rules.md");
    repo.replace("CLAUDE.md", "@docs/rules.md", "");
    repo.new_entry("Let go", &[]).ok();
    assert_eq!(quoted(&repo.show(A)), ["@docs/rules.md", "", TESTS, ""]);
    repo.passes("--strict");

    let repo = importing("CLAUDE.md", "");
    repo.write("CLAUDE.md", "You work on the shop.\n\n@docs/rules.md\n");
    repo.new_entry("Bring in", &[]).ok();
    assert_eq!(quoted(&repo.show(A)), ["", "@docs/rules.md", "", TESTS]);
    repo.commit("Bring in");
    repo.write(RULES, format!("{COMMITS}\n"));
    repo.new_entry("Reword", &[]).ok();
    assert_eq!(quoted(&repo.show(B)), [TESTS, COMMITS]);
    repo.passes("--strict");
}

#[test]
fn a_quote_of_a_file_that_is_no_longer_imported_is_stale() {
    let repo = importing("CLAUDE.md", "@docs/rules.md");
    repo.write(RULES, format!("{TESTS}\n{COMMITS}\n"));
    repo.new_entry("Small commits", &[]).ok();
    repo.replace("CLAUDE.md", "@docs/rules.md", "");
    assert_eq!(repo.errors(""), ["stale-snippet"]);
}

#[test]
fn a_rule_in_one_branch_of_the_code_is_quoted_and_gets_no_size() {
    let before = "export function prompt(vip) {\n  return `You are a support agent.`;\n}\n";
    let after = "export function prompt(vip) {\n  const extra = vip\n    ? `Never promise a refund.`\n    : '';\n  \
        return `You are a support agent.${extra}`;\n}\n";
    for (source, file) in [
        ("src/p.ts", "src/p.ts"),
        ("src/p.ts#prompt", "src/p.ts"),
        ("src/*.ts", "src/p.ts"),
        ("agent.ts#prompt", "agent.ts"),
    ] {
        let repo = on_branch(&format!("'{source}'"), &[(file, before)]);
        repo.write(file, after);
        repo.new_entry("No promises", &[]).ok();
        repo.hcl(&format!("show {A}"))
            .says("Never promise a refund.")
            .never_says("Rendered size");
        repo.hcl("review").says("+Never promise a refund.");
        repo.replace(file, "Never promise", "Always promise");
        assert_eq!(repo.errors(""), ["stale-snippet"], "{source}");
    }
}

#[test]
fn prompt_text_changes_no_component_and_is_never_eval_data() {
    let tool = |text: &str| format!("DESCRIPTION = '{text}'\n");
    let files = [
        ("tools/sql.py", &*tool("Runs one SQL query.")),
        ("evals/cases.py", "CASE = 'Ask about the weather.'\n"),
    ];
    for prompts in ["", "'**/*.py'"] {
        let repo = on_branch(prompts, &files);
        repo.write("tools/sql.py", tool("Reads rows, and never writes any."));
        repo.write("evals/cases.py", "CASE = 'Ask about the last order.'\n");
        repo.new_entry("Describe", &[]).ok();
        assert_eq!(repo.show(A)["component"], "tool-definition");
        assert_eq!(
            quoted(&repo.show(A)),
            ["Runs one SQL query.", "Reads rows, and never writes any."]
        );
    }
}

#[test]
fn a_source_that_leads_nowhere_is_an_error_and_no_deletion() {
    let text = "SYSTEM = 'You are a sales analyst.'\n";
    for (source, change, now) in [
        (
            "bot.py#SYSTEM",
            "sed -i.bak s/SYSTEM/ANALYST/ bot.py; rm bot.py.bak",
            "bot.py#ANALYST",
        ),
        ("bot.py", "git mv bot.py analyst.py", "analyst.py"),
        ("b*.py", "git mv bot.py analyst.py", "a*.py"),
    ] {
        let repo = on_branch(&format!("'{source}'"), &[("bot.py", text)]);
        repo.sh(&format!("{change}; git add -A")).ok();
        let runs = ["check", "check --staged", "review"].map(|line| repo.hcl(line));
        for run in runs.into_iter().chain([repo.new_entry("Rename", &[])]) {
            run.exits(2).says(CONFIG).says(source);
        }
        repo.replace(CONFIG, source, now);
        repo.new_entry("Rename", &["--component=system-prompt"])
            .ok();
        assert_eq!(quoted(&repo.show(A)), [""; 0], "{source}");
        assert_eq!(findings(&repo, ""), [""; 0], "{source}");
        repo.hcl("review").says("0 changed prompts");
    }
}

#[test]
fn a_prompt_that_is_deleted_and_dropped_from_the_config_is_quoted_as_removed() {
    let repo = on_branch("'docs/rules.md'", &[(RULES, &format!("{TESTS}\n"))]);
    repo.git("rm -q docs/rules.md");
    repo.replace(CONFIG, "'docs/rules.md'", "");
    repo.new_entry("Cut", &["--component=system-prompt"]).ok();
    assert_eq!(quoted(&repo.show(A)), [TESTS, ""]);
    repo.passes("--strict");
}

/// The entry is given the quote and the mark that release 0.2.0 wrote.
#[test]
fn a_quote_from_rendered_text_is_still_found() {
    let code = |rule: &str| format!("LIMIT = 4\nSYSTEM = f'{rule}'\n");
    let repo = on_branch("'bot.py#SYSTEM'", &[("bot.py", &code("You are a bot."))]);
    repo.write("bot.py", code("Write at most {LIMIT} lines."));
    repo.new_entry("Short", &[]).ok();
    let entry = repo.read(&path_of(A)).replace("{LIMIT}", "4");
    repo.write(&path_of(A), entry.replace(" quoted ", " rendered "));
    assert_eq!(findings(&repo, ""), [""; 0]);
    repo.replace("bot.py", "at most", "at least");
    assert_eq!(repo.errors(""), ["stale-snippet"]);
}

#[test]
fn a_rule_that_is_commented_out_is_gone() {
    let code = "SYSTEM = (\n    'You are a sales analyst. '\n)\n";
    let repo = on_branch("'bot.py#SYSTEM'", &[("bot.py", code)]);
    repo.replace("bot.py", "\n)", "\n    'Never guess a column.'\n)");
    repo.new_entry("No guesses", &[]).ok();
    repo.replace("bot.py", "'Never", "# Never");
    repo.replace("bot.py", "column.'", "column.");
    assert_eq!(repo.errors(""), ["stale-snippet"]);
}

/// Release 0.2.0 quoted a string with its escapes.
#[test]
fn a_quote_of_a_string_as_it_is_spelled_is_still_found() {
    let code = |what: &str| format!("RULES = [\"Be \\\"exact\\\" in {what}.\"]\n");
    let repo = on_branch("", &[("prompts/p.py", &code("all sums"))]);
    repo.write("prompts/p.py", code("every sum"));
    repo.new_entry("Exact", &[]).ok();
    let entry = repo.read(&path_of(A));
    assert!(entry.contains("Be \"exact\" in every sum."), "{entry}");
    repo.write(&path_of(A), entry.replace("\"exact\"", "\\\"exact\\\""));
    assert_eq!(findings(&repo, ""), [""; 0]);
}
