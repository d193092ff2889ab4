//! `why` and `prompt blame` tell one story of each rule. All prompts here are made up.

use serde_json::{Value, json};

use crate::support::*;

const PROMPT: &str = "prompts/system.md";
const ROLE: &str = "You are working on the shop.\n";
const TESTS: &str = "- Run the tests before each commit.\n";
const PUSH: &str = "- Never force-push to a shared branch.\n";

fn rules(repo: &Repo, source: &str) -> Vec<Value> {
    let found = repo
        .hcl(&format!("prompt blame {source} --json"))
        .ok()
        .json();
    found["rules"].as_array().unwrap().clone()
}

/// The subject of each rule's commit, on which `blame` and `why` must agree.
fn subjects(repo: &Repo, source: &str) -> Vec<String> {
    let subject = |rule: &Value| {
        let place = format!("{}:{}", rule["file"].as_str().unwrap(), rule["line"]);
        let line = &repo.run(&["why", &place, "--json"]).ok().json()["line"];
        assert_eq!(line["commit"], rule["commit"], "{place}");
        assert_eq!(
            json!(line["wordings"].as_array().unwrap().len() - 1),
            rule["rewrites"]
        );
        rule["subject"].as_str().unwrap().to_owned()
    };
    rules(repo, source).iter().map(subject).collect()
}

/// A file that got its two rules in two commits.
fn with_two_rules(file: &str) -> Repo {
    let repo = Repo::new();
    repo.write(file, format!("{ROLE}{TESTS}"));
    repo.commit("First");
    repo.write(file, format!("{ROLE}{TESTS}{PUSH}"));
    repo.commit("Push");
    repo
}

#[test]
fn a_rule_keeps_its_history_when_it_is_copied_and_its_file_deleted_later() {
    let repo = with_two_rules("old/notes.txt");
    repo.write(
        "CLAUDE.md",
        format!("Ask before you install a package.\n{PUSH}"),
    );
    repo.commit("Copy");
    repo.git("rm -q old/notes.txt");
    repo.commit("Delete");
    assert_eq!(subjects(&repo, "CLAUDE.md"), ["Copy", "Push"]);
}

#[test]
fn a_rule_keeps_its_history_when_it_is_restored_here_or_in_another_file() {
    for file in ["CLAUDE.md", "AGENTS.md"] {
        let repo = with_two_rules("CLAUDE.md");
        repo.git("rm -q CLAUDE.md");
        repo.commit("Delete");
        repo.git("commit -q --allow-empty -m Other");
        repo.write(file, format!("{ROLE}{PUSH}"));
        repo.commit("Restore one");
        repo.write(file, format!("{ROLE}{PUSH}{TESTS}"));
        repo.commit("Restore the other");
        assert_eq!(subjects(&repo, file), ["First", "Push", "First"], "{file}");
    }
}

#[test]
fn a_rule_keeps_its_history_behind_an_import() {
    let repo = with_two_rules("CLAUDE.md");
    repo.write("CLAUDE.md", format!("{ROLE}\n@docs/rules.md\n"));
    repo.write("docs/rules.md", format!("{TESTS}{PUSH}"));
    repo.commit("Split");
    assert_eq!(subjects(&repo, "CLAUDE.md"), ["First", "First", "Push"]);
}

#[cfg(unix)]
#[test]
fn a_file_has_one_history_under_all_its_names() {
    let repo = with_two_rules("AGENTS.md");
    repo.sh("ln -s AGENTS.md CLAUDE.md").ok();
    repo.commit("Link");
    repo.write(
        "AGENTS.md",
        repo.read("AGENTS.md") + "- Keep commits small.\n",
    );
    repo.new_entry("Small commits", &[]).ok();
    repo.commit("Small");
    let swap = "rm CLAUDE.md; mv AGENTS.md CLAUDE.md; ln -s CLAUDE.md AGENTS.md";
    for step in ["true", swap] {
        repo.sh(&format!(
            "{step}; git add -A; git commit -q --allow-empty -m Swap"
        ))
        .ok();
        assert_eq!(
            subjects(&repo, "CLAUDE.md AGENTS.md"),
            ["First", "First", "Push", "Small"]
        );
        for place in ["CLAUDE.md", "CLAUDE.md:4", "AGENTS.md", "AGENTS.md:4"] {
            repo.run(&["why", place]).ok().says(A);
        }
    }
}

#[test]
fn blame_takes_a_folder_of_skills_a_glob_and_a_whole_file_of_code() {
    let repo = Repo::new();
    for name in ["a", "b"] {
        let skill = format!("---\nname: {name}\n---\n- Never promise refund {name}.\n");
        repo.write(&format!(".claude/skills/{name}/SKILL.md"), skill);
    }
    repo.write(
        "p.ts",
        "const extra = vip\n  ? `Never promise a refund.`\n  : `Offer a coupon instead.`;\n",
    );
    repo.commit("Add");
    for source in [".claude/skills/", "'.claude/skills/*/SKILL.md'", "p.ts"] {
        assert_eq!(rules(&repo, source).len(), 2, "{source}");
    }
    repo.hcl("prompt blame 'nothing/*.md'").exits(2);
}

#[test]
fn each_line_of_a_code_block_has_its_own_history() {
    let repo = Repo::new();
    let report = "Report the base commit of the task.";
    for limit in [10, 20, 30] {
        repo.write(
            "p.md",
            format!("```\n{report}\nAnswer in {limit} lines.\n```\n"),
        );
        repo.commit("Limit");
    }
    repo.write("p.md", format!("- {report}\n- Answer in 30 lines.\n"));
    repo.commit("Make a list");
    let rules = rules(&repo, "p.md");
    assert_eq!([&rules[0]["rewrites"], &rules[1]["rewrites"]], [0, 2]);
}

#[test]
fn a_fence_or_a_short_line_that_another_files_entry_quotes_explains_nothing() {
    let repo = Repo::new();
    repo.write("CLAUDE.md", "```bash\nmake test\n```\n");
    repo.commit("First");
    repo.write(PROMPT, repo.read(PROMPT) + "\n```bash\nmake test\n```\n");
    repo.new_entry("Commands", &[]).ok();
    assert_eq!(rules(&repo, "CLAUDE.md")[0]["entries"], json!([]));
    assert_eq!(rules(&repo, PROMPT).pop().unwrap()["entries"], json!([A]));
}

#[test]
fn a_snapshot_that_had_the_words_first_did_not_write_the_rule() {
    let repo = Repo::new();
    let rule = |times| format!("If a build has failed more than {times}, stop and ask.\n");
    repo.write("tests/prompt.txt", rule("3 times"));
    repo.write(PROMPT, rule("twice"));
    repo.new_entry("Stop rule", &[]).ok();
    repo.commit("Stop rule");
    repo.write("tests/prompt.txt", "\n");
    repo.write(PROMPT, rule("3 times"));
    repo.commit("Three");
    assert_eq!(subjects(&repo, PROMPT), ["Three"]);
    repo.hcl(&format!("why {PROMPT}:1"))
        .ok()
        .says(A)
        .says("reworded since");
}

#[test]
fn a_rule_that_was_only_extended_ends_when_its_longer_wording_does() {
    let repo = Repo::new();
    let rule = "Merge the changelog before you cut a release, because the docs are built from";
    for (end, title) in [
        ("`main`.", "Changelog first"),
        ("the release branch.", "Rename"),
    ] {
        repo.write("prompts/release.md", format!("{rule} {end}\n"));
        repo.new_entry(title, &[]).ok();
        repo.commit(title);
    }
    let ended = || repo.hcl("stats --json").ok().json()["ended"].clone();
    assert_eq!(ended(), json!([]));
    repo.hcl("prompt drift --strict").ok();
    repo.hcl("prompt blame prompts/release.md")
        .ok()
        .says(A)
        .says(B);
    repo.write("prompts/release.md", "Ask a person to release.\n");
    repo.new_entry("By hand", &[]).ok();
    assert_eq!([&ended()[0]["by"], &ended()[1]["by"]], [C, C]);
}

#[test]
fn blame_marks_an_entry_that_is_superseded() {
    let repo = Repo::new();
    repo.write(PROMPT, PUSH);
    repo.new_entry("A rule", &[]).ok();
    repo.commit("A rule");
    repo.log("A hook instead", &["--supersedes", A]).ok();
    assert_eq!(rules(&repo, PROMPT)[0]["superseded"], json!({A: B}));
    repo.hcl(&format!("prompt blame {PROMPT}"))
        .ok()
        .says("superseded by");
}

#[test]
fn without_an_entry_why_gives_the_whole_message_and_the_pull_request() {
    let repo = Repo::new();
    repo.write(PROMPT, TESTS);
    repo.commit("Test first (#12)\n\nThe agent broke the build twice.");
    repo.write("agent/hooks.py", "direct()\n");
    repo.commit("Straight to main, as in #9");
    repo.git("checkout -qb work");
    repo.write(PROMPT, format!("{TESTS}{PUSH}"));
    repo.commit("No force");
    repo.git(
        "checkout -q main && git merge -q --no-ff work -m 'Merge pull request #34 from a/work'",
    );
    let why = |place: &str| repo.run(&["why", place]).ok();
    why("prompts/system.md:1")
        .says("pull request #12")
        .says("broke the build twice");
    why("prompts/system.md:2")
        .says("pull request #34")
        .says("No force");
    why("agent/hooks.py:1").never_says("pull request");
}

#[test]
fn why_tells_each_sentence_of_a_line() {
    let repo = Repo::new();
    repo.write(PROMPT, "Cite the table.\n");
    repo.new_entry("Cite", &[]).ok();
    repo.commit("Cite");
    repo.write(PROMPT, "Cite the table. Round to two digits.\n");
    repo.commit("Unlogged rounding");
    repo.hcl(&format!("why {PROMPT}:1"))
        .ok()
        .says(A)
        .says("Unlogged rounding")
        .never_says("reworded");
}

#[test]
fn a_rule_in_one_branch_of_the_code_is_explained_and_drifts() {
    let repo = Repo::new();
    repo.configure("prompts = [\"prompts/p.ts#prompt\"]");
    let code = |extra: &str| {
        format!(
            "export function prompt(vip: boolean) {{\n  const extra = {extra};\n  return `You are a support agent.${{extra}}`;\n}}\n"
        )
    };
    repo.write("prompts/p.ts", code("''"));
    repo.commit("First");
    repo.write(
        "prompts/p.ts",
        code("vip ? ` Never promise a refund in writing.` : ''"),
    );
    repo.new_entry("No promises", &[]).ok();
    repo.commit("Rule");
    repo.hcl("why prompts/p.ts:2").ok().says(A);
    repo.hcl("prompt drift --strict").ok();
    repo.replace("prompts/p.ts", "Never", "Always");
    repo.hcl("prompt drift --strict")
        .exits(1)
        .says("Never promise");
}

#[test]
fn an_edit_to_any_piece_of_a_joined_string_is_seen_among_edits_to_the_code() {
    let repo = Repo::new();
    let code = |limit: usize, tries: &str| {
        let pieces = format!(
            "'If a build keeps failing, '\n    'try it '\n    '{tries} '\n    'times '\n    'and then stop and ask.'"
        );
        format!("SYSTEM = (\n    {pieces}\n)\n\n\nLIMIT = {limit}\n")
    };
    for (limit, tries, subject) in [
        (1, "two", "First"),
        (2, "two", "Code"),
        (2, "ten", "Ten"),
        (3, "ten", "More code"),
    ] {
        repo.write("agent.py", code(limit, tries));
        repo.commit(subject);
    }
    let rule = &rules(&repo, "agent.py#SYSTEM")[0];
    assert_eq!(
        json!([rule["subject"], rule["rewrites"]]),
        json!(["Ten", 1])
    );
}

#[test]
fn a_quote_that_an_earlier_release_took_from_rendered_text_is_still_found() {
    let repo = Repo::new();
    repo.configure("prompts = [\"agent.py#SYSTEM\"]");
    let rule = "Never promise a refund above 50 euros to anyone.";
    repo.write("agent.py", format!("SYSTEM = '{rule}'\n"));
    repo.new_entry("Refunds", &[]).ok();
    repo.replace(&path_of(A), " quoted ", " rendered ");
    repo.write(
        "agent.py",
        format!(
            "MOST = '50'\nSYSTEM = '{}'.format(most=MOST)\n",
            rule.replace("50", "{most}")
        ),
    );
    repo.commit("Refunds");
    repo.hcl("prompt drift --strict")
        .ok()
        .says("1 current entry");
    assert_eq!(rules(&repo, "")[0]["entries"], json!([A]));
    repo.replace("agent.py", "Never", "Always");
    repo.hcl("prompt drift --strict").exits(1);
}

#[test]
fn a_repeated_blame_follows_each_change_to_the_file_and_its_history() {
    let repo = with_two_rules("CLAUDE.md");
    for _ in 0..2 {
        assert_eq!(subjects(&repo, "CLAUDE.md"), ["First", "First", "Push"]);
    }
    repo.git("commit -q --amend -m Amended");
    assert_eq!(subjects(&repo, "CLAUDE.md"), ["First", "First", "Amended"]);
    repo.write("CLAUDE.md", format!("{ROLE}{PUSH}{TESTS}"));
    assert_eq!(subjects(&repo, "CLAUDE.md"), ["First", "Amended", "First"]);
}

#[test]
fn a_blame_is_cached_while_commits_leave_the_file_alone() {
    let repo = with_two_rules("CLAUDE.md");
    let trace = tempfile::tempdir().unwrap();
    let walks = |name: &str| {
        let file = trace.path().join(name);
        let traced = repo.env("GIT_TRACE", file.to_str().unwrap());
        traced.hcl("prompt blame CLAUDE.md").ok();
        let calls = std::fs::read_to_string(file).unwrap();
        calls.matches("rev-list --topo-order").count()
    };
    assert_eq!(walks("first"), 1);
    repo.git("commit -q --allow-empty -m Other");
    assert_eq!(walks("second"), 0);
}

#[test]
fn a_line_takes_no_history_from_the_line_above_that_lacks_a_full_stop() {
    let repo = Repo::new();
    let above = "Keep each answer short and plain\n";
    repo.write(PROMPT, above);
    repo.commit("Short");
    repo.write(PROMPT, format!("{above}Cite the table.\n"));
    repo.new_entry("Cite", &[]).ok();
    repo.commit("Cite");
    repo.write(PROMPT, format!("{above}Never promise refunds.\n"));
    repo.commit("Refunds");
    assert_eq!(subjects(&repo, PROMPT), ["Short", "Refunds"]);
    for line in [1, 2] {
        repo.hcl(&format!("why {PROMPT}:{line}")).ok().never_says(A);
    }
}

#[test]
fn a_name_at_the_start_of_a_wrapped_line_starts_no_rule() {
    let repo = Repo::new();
    let rule =
        "When a customer asks for a refund above the limit, hand over to\nBilling at once.\n";
    repo.write(PROMPT, rule);
    repo.commit("Hand over");
    assert_eq!(subjects(&repo, PROMPT), ["Hand over"]);
}

#[test]
fn two_words_in_common_make_no_rewording_unless_they_are_the_whole_rule() {
    let repo = Repo::new();
    repo.write(PROMPT, "Be brief.\n```\nconst client = ctx.client;\n```\n");
    repo.commit("First");
    let code = "open();\nconst result3 = client.subscribe();\nclose();";
    repo.write(PROMPT, format!("Be very brief.\n```\n{code}\n```\n"));
    repo.commit("Second");
    let rules = rules(&repo, PROMPT);
    let rewrites: Vec<_> = rules.iter().map(|rule| &rule["rewrites"]).collect();
    assert_eq!(json!(rewrites), json!([1, 0, 0, 0]));
}

#[test]
fn a_rule_keeps_its_history_when_it_replaces_a_symlink_whose_target_is_long_gone() {
    let repo = with_two_rules("CLAUDE.md");
    repo.sh("ln -s CLAUDE.md AGENTS.md").ok();
    repo.commit("Link");
    repo.git("rm -q CLAUDE.md");
    repo.commit("Delete");
    repo.sh("for n in $(seq 20); do git commit -q --allow-empty -m Other; done; rm AGENTS.md")
        .ok();
    repo.write("AGENTS.md", format!("{TESTS}{PUSH}- Sign each tag.\n"));
    repo.commit("Back");
    assert_eq!(subjects(&repo, "AGENTS.md"), ["First", "Push", "Back"]);
}

/// For each rule of the second text, whether `blame` finds its first wording in the first.
fn are_from_first(first: &str, second: &str) -> Vec<bool> {
    let repo = Repo::new();
    repo.write(PROMPT, first);
    repo.commit("First");
    let commit = rules(&repo, PROMPT)[0]["commit"].clone();
    repo.write(PROMPT, second);
    repo.commit("Second");
    let is_from_first = |rule: &Value| rule["first_commit"] == commit;
    rules(&repo, PROMPT).iter().map(is_from_first).collect()
}

#[test]
fn one_of_two_copies_keeps_its_history_when_it_is_reworded() {
    let first = format!("{PUSH}{TESTS}{PUSH}");
    let second = format!("{PUSH}{TESTS}- Never force-push to a release branch.\n");
    assert_eq!(are_from_first(&first, &second), [true; 3]);
    let added = format!("{first}- Never force-push to a release branch.\n");
    assert_eq!(are_from_first(&first, &added), [true, true, true, false]);
}

#[test]
fn neighbours_that_are_both_much_reworded_keep_their_places() {
    let first = format!("{ROLE}{TESTS}{PUSH}");
    let second = format!(
        "{ROLE}- All tests must pass before you hand in work.\n- Leave the history of a shared branch as others know it.\n"
    );
    assert_eq!(are_from_first(&first, &second), [true; 3]);
}

#[test]
fn a_long_line_without_a_full_stop_does_not_join_the_next() {
    let long = "Keep each answer short and plain, and name the table that it came from";
    let unwrapped =
        format!("{long} and the column and the day on which somebody last changed that table");
    for (above, below) in [
        (long, "Never promise refunds"),
        (&unwrapped, "Round each sum"),
    ] {
        let both = format!("{above}\n{below}\n");
        assert_eq!(are_from_first(above, &both), [true, false], "{below}");
    }
}

#[test]
fn why_and_blame_agree_on_a_file_that_is_not_watched() {
    for (file, start, end) in [("misc/a.py", "A = '''", "'''\n"), ("misc/b.custom", "", "")] {
        let repo = Repo::new();
        repo.write(file, format!("{start}Never guess a column.{end}"));
        repo.commit("First");
        repo.write(
            file,
            format!("{start}Never guess a column or a table.{end}"),
        );
        repo.commit("Table");
        repo.write(
            file,
            format!("{start}Never guess a column\nor a table.{end}"),
        );
        repo.commit("Wrap");
        assert_eq!(subjects(&repo, file), ["Table"], "{file}");
    }
}

#[test]
fn a_key_with_a_blank_line_is_masked_in_older_versions_too() {
    let repo = Repo::new();
    let body = "q7Zk2Vw9Lr4Xb8Nc1Ht6Jm3Pd5Sf0GyA".repeat(2);
    let kind = "PGP PRIVATE KEY BLOCK";
    let key = format!("-----BEGIN {kind}-----\n\n{body}\n{body}\n-----END {kind}-----");
    repo.write(PROMPT, format!("Sign each tag with this {key}\n"));
    repo.commit("Key");
    repo.write(PROMPT, format!("Sign each tag with this {key}\n\n{PUSH}"));
    repo.commit("Push");
    let rules = rules(&repo, PROMPT);
    assert!(!json!(rules).to_string().contains(&body));
    assert_eq!(rules[0]["subject"], "Key");
}

/// The first line of the message of each rule's first commit.
fn origins(repo: &Repo, source: &str) -> Vec<String> {
    let origin = |rule: &Value| {
        let commit = rule["first_commit"].as_str().unwrap();
        let subject = repo.git(&format!("log -1 --format=%s {commit}"));
        subject.trim().to_owned()
    };
    rules(repo, source).iter().map(origin).collect()
}

#[test]
fn a_rule_that_is_edited_as_it_moves_keeps_its_history_and_a_look_alike_gets_none() {
    let repo = Repo::new();
    let stays = "NOTE = 'Explain each option of the command in a table.'\n";
    let moves = "ROLE = f'Give only {shell} commands for {os}, without a comment.'\n";
    repo.write("roles.py", format!("{stays}{moves}"));
    repo.commit("First");
    repo.write("roles.py", stays);
    let moved = "Give only {{__sh__}} commands for {{__os_name__}}, without a comment or a fence.";
    let alike = "Explain each option of the command in one line.";
    repo.write("shell.md", format!("{moved}\n{alike}\n"));
    let first = rules(&repo, "shell.md")[0]["first_commit"].clone();
    repo.commit("Move");
    assert_eq!(origins(&repo, "shell.md"), ["First", "Move"]);
    assert_eq!(rules(&repo, "shell.md")[0]["first_commit"], first);
    let first = first.as_str().unwrap();
    repo.hcl("why shell.md:1")
        .ok()
        .says(&format!("It began in commit {first:.7}"))
        .never_says("It came with");
}

#[test]
fn a_rule_is_found_in_a_file_that_was_deleted_long_before() {
    let repo = Repo::new();
    let settings = |rule: &str| format!("steps: |\n  {rule}");
    repo.write("setups/a.yaml", settings(PUSH));
    repo.commit("First");
    repo.write("setups/b.yaml", settings(PUSH) + "tries: 2\n");
    repo.commit("Copy");
    repo.git("rm -q setups/a.yaml");
    repo.commit("Drop one");
    repo.git("rm -q setups/b.yaml");
    repo.write("notes.cfg", "a\n");
    repo.commit("Drop the other");
    for _ in 0..20 {
        repo.git("commit -q --allow-empty -m Other");
    }
    repo.write("CLAUDE.md", format!("{TESTS}{PUSH}"));
    repo.commit("Restore");
    repo.write("later.yaml", settings(TESTS));
    repo.commit("Copy later");
    repo.git("rm -q later.yaml");
    repo.commit("Drop that too");
    assert_eq!(origins(&repo, "CLAUDE.md"), ["Restore", "First"]);
}

#[test]
fn a_rule_that_returns_in_nearly_its_words_is_old_unless_it_never_left() {
    let reworded = "- Never force-push to a shared remote branch.\n";
    for (between, origin) in [("", "First"), (reworded, "Add")] {
        let repo = Repo::new();
        repo.write(PROMPT, format!("{ROLE}{PUSH}"));
        repo.commit("First");
        repo.write(PROMPT, format!("{ROLE}{between}"));
        repo.commit("Between");
        let added = "- Never force-push to any shared branch.\n";
        repo.write(PROMPT, format!("{ROLE}{between}{added}"));
        repo.commit("Add");
        assert_eq!(origins(&repo, PROMPT).last().unwrap(), origin);
    }
}
