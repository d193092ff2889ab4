use serde_json::{Value, json};

use crate::support::*;

fn filed(repo: &Repo, more: &[&str]) -> Value {
    repo.new_entry("A fix", &[&["--json"], more].concat())
        .ok()
        .json()
}

#[test]
fn takes_files_and_component_from_uncommitted_changes() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    repo.write("tests/test brake é.py", "");
    repo.sh("touch prompts/system.md").ok();
    let run = repo.at("agent").new_entry("A fix", &[]).ok();
    assert_eq!(run.stdout, format!("../{}\n", path_of(A)));
    let shown = repo.show(A);
    assert_eq!(
        shown["files_changed"],
        json!(["agent/hooks.py", "tests/test brake é.py"])
    );
    assert_eq!(
        (&shown["component"], &shown["layer"], &shown["commit"]),
        (&json!("hooks"), &json!("hook"), &Value::Null)
    );
    repo.passes("--strict");
}

#[test]
fn falls_back_to_the_last_commit_even_beside_a_stray_file() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    let commit = repo.commit("Fix");
    repo.write("notes.txt", "");
    let entry = filed(&repo, &[]);
    assert_eq!(
        (&entry["files_changed"], &entry["commit"]),
        (&json!(["agent/hooks.py"]), &json!(commit))
    );
    repo.sh("rm notes.txt").ok();
    repo.new_entry("The same again", &[])
        .exits(1)
        .says("no-files");
}

#[test]
fn takes_the_branchs_changes_minus_what_is_logged() {
    let repo = Repo::new();
    repo.git("checkout -qb fix");
    repo.write("agent/hooks.py", "1\n");
    filed(&repo, &[]);
    repo.commit("One");
    repo.write("prompts/system.md", "Typo mended.\n");
    repo.commit("Two\n\nHarness-Change: none");
    repo.write("agent/tools.py", "1\n");
    repo.commit("Three");
    assert_eq!(
        filed(&repo, &[])["files_changed"],
        json!(["agent/tools.py"])
    );
    repo.commit("Log it");
    repo.write("agent/hooks.py", "2\n");
    assert_eq!(
        filed(&repo, &[])["files_changed"],
        json!(["agent/hooks.py"]),
        "a second fix to a logged file is new"
    );
}

#[test]
fn commit_names_where_the_files_come_from_and_stays_text() {
    let repo = Repo::new();
    repo.write("agent/tools.py", "1\n");
    let commit = repo.commit("Fix");
    repo.commit("Later");
    let entry = filed(&repo, &["--commit", "HEAD~1"]);
    assert_eq!(
        (&entry["component"], &entry["commit"]),
        (&json!("tool-definition"), &json!(commit))
    );
    for text in [
        "12e45",
        "1234567",
        "#60",
        "no",
        "https://example.com/pull/1",
    ] {
        let id = filed(&repo, &["--file=agent/hooks.py", "--commit", text])["id"].clone();
        assert_eq!(repo.show(id.as_str().unwrap())["commit"], text);
    }
    repo.passes("");
}

#[test]
fn a_change_of_two_components_is_split_by_component() {
    let repo = Repo::new();
    for path in [
        "agent/hooks.py",
        "agent/tools.py",
        "tests/test_a.py",
        "evals/cases.yaml",
    ] {
        repo.write(path, "changed\n");
    }
    repo.new_entry("A fix", &[])
        .exits(1)
        .says("multiple-components")
        .says("--component tool-definition")
        .says("--related");
    let run = repo
        .hcl("new --from harness_changelog/drafts/a-fix.md --component hooks --json")
        .ok()
        .says("not logged yet: agent/tools.py");
    assert_eq!(
        run.json()["files_changed"],
        json!(["agent/hooks.py", "evals/cases.yaml", "tests/test_a.py"])
    );
    let second = repo
        .hcl("new --from harness_changelog/drafts/a-fix.md --json")
        .ok()
        .json();
    assert_eq!(second["files_changed"], json!(["agent/tools.py"]));
    assert!(!repo.exists("harness_changelog/drafts/a-fix.md"));
    repo.passes("--strict");
}

#[test]
fn a_related_file_counts_as_logged_and_is_found() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.write("prompts/system.md", "1\n");
    let entry = filed(
        &repo,
        &["--related", "prompts/system.md=it named the hook: a=b"],
    );
    assert_eq!(
        entry["related_files"],
        json!({"prompts/system.md": "it named the hook: a=b"})
    );
    assert_eq!(repo.ids("--file system.md"), [A]);
    repo.passes("--strict");
}

#[test]
fn quotes_a_prompts_changed_lines_in_fences_that_hold() {
    let repo = Repo::new();
    repo.write(
        "prompts/system.md",
        "You answer questions.\r\n```sql\r\n**Result.** x\r\n```\r\n",
    );
    let expected = "Stop on the second error.\n\nBefore, `prompts/system.md:2`:\n\n```text\nBe brief.\n```\n\n\
        After, `prompts/system.md:2`:\n\n````text\n```sql\n**Result.** x\n```\n````";
    assert_eq!(filed(&repo, &[])["sections"]["Change made"], expected);
    repo.passes("--strict");
}

#[test]
fn quotes_other_files_and_outside_prompts_on_request() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    repo.log("A", &["--snippet", "agent/hooks.py"]).ok();
    assert!(
        repo.read(&path_of(A))
            .contains("```text\nHOOKS = [brake]\n```")
    );
    repo.write("../old.txt", "Same.\nOld rule.\n");
    repo.write("../new.txt", "Same.\nNew rule.\n");
    let entry = filed(
        &repo,
        &[
            "--prompt-before=../old.txt",
            "--prompt-after=../new.txt",
            "--file=console:support-bot",
        ],
    );
    assert_eq!(
        (&entry["component"], &entry["files_changed"]),
        (&json!("system-prompt"), &json!(["console:support-bot"]))
    );
    assert!(
        repo.read(&path_of(B))
            .contains("`console:support-bot:2`:\n\n```text\nNew rule.\n```")
    );
}

#[test]
fn a_refusal_names_every_missing_flag_and_saves_a_draft_that_can_be_filed() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    let mut run = repo
        .hcl("new 'Half done' --signal 'it felt wrong'")
        .exits(1)
        .says("no-signal");
    for flag in [
        "--behavior",
        "--smoking-gun",
        "--hypothesis",
        "--change",
        "--result",
        "--test",
    ] {
        run = run.says(flag);
    }
    let draft = "harness_changelog/drafts/half-done.md";
    assert_eq!(run.says(&format!("hcl new --from {draft}")).stdout, "");
    assert_eq!(repo.git("status --porcelain"), "M agent/hooks.py");
    assert!(
        repo.read(draft)
            .contains("**Result.**\n<!-- hcl: The targeted check")
    );
    assert!(repo.ids("").is_empty());

    repo.write(
        draft,
        repo.read(draft)
            .replace("-->", "-->\nFilled in.")
            .replace('\n', "\r\n"),
    );
    repo.hcl(&format!("new --from {draft} --signal 'issue #7'"))
        .ok();
    assert_eq!(repo.show(A)["sections"]["Result"], "Filled in.");
    assert!(!repo.read(&path_of(A)).contains("<!--"));
}

#[test]
fn a_refused_secret_is_neither_saved_nor_repeated() {
    let (repo, key) = (Repo::new(), fake_key());
    repo.log(&format!("Leak {key}"), &[&format!("--risk=it used {key}")])
        .exits(1)
        .says("error[secret]")
        .never_says(&key);
    repo.sh("grep -ri qz7lm2 . || find . | grep -i qz7lm2")
        .exits(1);
    assert!(
        repo.read("harness_changelog/drafts/leak-redacted.md")
            .contains("it used [REDACTED]")
    );
}

#[test]
fn dry_run_prints_the_entry_and_writes_nothing() {
    let repo = Repo::logged();
    repo.log("Next", &["--dry-run", "--supersedes", A])
        .ok()
        .says(&format!("# {B} — Next"));
    repo.hcl("new Refused --dry-run").exits(1);
    assert_eq!(repo.git("status --porcelain --ignored"), "");
}

#[test]
fn corrects_copies_and_supersedes_and_verifies_links() {
    let repo = Repo::logged();
    let corrected = repo
        .hcl("new --corrects 01 --result '31/40 → 39/40; nothing regressed' --json")
        .ok()
        .json();
    assert_eq!(
        (
            &corrected["title"],
            &corrected["corrects"],
            &corrected["supersedes"]
        ),
        (&json!("First"), &json!(A), &json!([A]))
    );
    assert_eq!(
        corrected["sections"]["Smoking gun"],
        repo.show(A)["sections"]["Smoking gun"]
    );
    let verified = repo
        .hcl("new --verifies 02 --signal 'loops 9 → 0' --result 'Nothing regressed.' --json")
        .ok()
        .json();
    assert_eq!(
        (&verified["kind"], &verified["component"]),
        (&json!("verification"), &json!("hooks"))
    );
    assert_eq!(repo.show(B)["verified_by"], json!([C]));
    repo.passes("--strict");
}

#[test]
fn an_observation_needs_neither_files_nor_a_cause() {
    let repo = Repo::new();
    let entry = repo
        .hcl("new --title Odd --kind observation --signal 'a hunch' --behavior 'It waits.' --json")
        .ok()
        .json();
    assert_eq!(
        (&entry["status"], &entry["component"]),
        (&json!("investigating"), &Value::Null)
    );
    assert_eq!(entry["sections"]["Smoking gun"], "root-cause-pending");
}

#[test]
fn names_earlier_entries_of_the_phenotype() {
    let repo = Repo::new();
    repo.log("Brake", &["--phenotype=loop"])
        .ok()
        .never_says("before");
    repo.log("Other", &["--phenotype=data-gap"])
        .ok()
        .never_says(A);
    repo.log("Again", &["--phenotype=LOOP"])
        .ok()
        .says(&format!("hcl supersede {A} --by {C}"))
        .never_says(B);
}

#[test]
fn any_text_reads_back_the_same() {
    let repo = Repo::new();
    let texts = [
        "---\nid: x\n---",
        "a\n**Result.** b\n## Smoking gun\n```\nopen",
        "- x | <b>y</b> \\ é漢 \u{1b}[31m",
        "    code\n\n\\**Result.** z",
    ];
    for text in texts {
        let title = text.replace('\n', " ");
        let sections = SECTIONS
            .iter()
            .copied()
            .filter(|flag| !flag.starts_with("--behavior"));
        let flags = [
            "new",
            "--json",
            "--file=agent/hooks.py",
            "--title",
            &title,
            "--behavior",
            text,
            "--risk",
            text,
        ];
        let id = repo
            .run(&flags.into_iter().chain(sections).collect::<Vec<_>>())
            .ok()
            .json()["id"]
            .clone();
        let shown = repo.show(id.as_str().unwrap());
        assert_eq!(
            [
                &shown["title"],
                &shown["sections"]["Behavior observed"],
                &shown["sections"]["Risk / watch-list"]
            ],
            [title.trim(), text, text]
        );
        assert_eq!(
            shown["sections"]["Result"],
            "31/40 → 38/40; nothing regressed."
        );
    }
    assert!(repo.read(TOC).contains("| - x \\| &lt;b>y&lt;/b> \\\\ é漢"));
    repo.env("CLICOLOR_FORCE", "1")
        .hcl("show 03")
        .ok()
        .never_says("\u{1b}[31m")
        .says("\\u{1b}[31m");
    repo.passes("");
}

#[test]
fn the_number_is_free_on_every_branch_and_grows_past_99() {
    let repo = Repo::new();
    repo.git("checkout -qb other");
    repo.write(&path_of("ENTRY-20260314-99"), entry("ENTRY-20260314-99"));
    repo.commit("Elsewhere");
    repo.git("checkout -q main");
    repo.log("Next", &[]).ok().says("ENTRY-20260314-100.md");
    repo.log("Other day", &["--date=13 March 2026"])
        .ok()
        .says("ENTRY-20260313-01.md");
}

#[test]
fn the_number_follows_branches_that_move_or_go_between_runs() {
    let repo = Repo::new();
    let next_is = |id: &str| repo.log("Next", &["--dry-run"]).ok().says(id);
    repo.git("branch other");
    next_is(A);
    for (taken, free) in [(A, B), (B, C)] {
        repo.git("checkout -q other");
        repo.write(&path_of(taken), entry(taken));
        repo.commit("Elsewhere");
        repo.git("checkout -q main");
        next_is(free);
    }
    repo.git("branch -f other other~");
    next_is(B);
    repo.git("branch -D other");
    next_is(A);
}

#[cfg(unix)]
#[test]
fn edit_opens_the_draft_in_an_editor_with_arguments() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.env("EDITOR", "false")
        .hcl("new Kept --edit")
        .exits(2)
        .says("--from harness_changelog/drafts/kept.md");
    repo.env("EDITOR", "sed -i.bak 's/<!-- hcl:.*/See #12./'")
        .hcl("new Edited --edit")
        .ok();
    assert_eq!(repo.show(A)["sections"]["Smoking gun"], "See #12.");
}

#[test]
fn a_committed_fix_is_found_behind_a_test_results_and_other_work() {
    let cases: [(&str, &[&str]); 4] = [
        ("echo 1 >agent/hooks.py", &["--component=system-prompt"]),
        ("mkdir evals; echo 1 >evals/after.xml", &[]),
        (
            "mkdir tests; echo 1 >tests/a.py; git add -A; git commit -qm Test",
            &[],
        ),
        (
            "git commit -q --allow-empty -m Later",
            &["--file=prompts/system.md"],
        ),
    ];
    for (afterwards, flags) in cases {
        let repo = Repo::new();
        repo.write("prompts/system.md", "A new rule.\n");
        let commit = repo.commit("Fix");
        repo.sh(afterwards).ok();
        let entry = filed(&repo, flags);
        assert_eq!(
            [
                &entry["component"],
                &entry["commit"],
                &entry["files_changed"][0]
            ],
            ["system-prompt", &commit, "prompts/system.md"],
            "{afterwards}"
        );
        assert!(
            entry["sections"]["Change made"]
                .as_str()
                .unwrap()
                .contains("A new rule.")
        );
    }
}

#[test]
fn one_more_hypothesis_joins_those_of_a_draft_and_several_replace_them() {
    let repo = Repo::new();
    let from = "--from=harness_changelog/drafts/brake.md";
    for (id, given, reasoning) in [
        (A, &["--hypothesis=Second"][..], "1. First\n2. Second"),
        (
            B,
            &["--hypothesis=One", "--hypothesis=Two"],
            "1. One\n2. Two",
        ),
    ] {
        repo.hcl("new Brake --hypothesis First").exits(1);
        repo.log("Brake", &[&[from], given].concat()).ok();
        assert_eq!(repo.show(id)["sections"]["Reasoning considered"], reasoning);
    }
}

#[test]
fn a_mistyped_revision_is_refused_and_a_reference_is_kept() {
    let repo = Repo::new();
    for typed in ["HAED", "HAED~1", "HEAD~1..HEAD"] {
        repo.new_entry("Fix", &[&format!("--commit={typed}")])
            .exits(2)
            .says("names no commit");
    }
    repo.log("Fix", &["--commit=org/agent#60"]).ok();
    assert_eq!(repo.show(A)["commit"], "org/agent#60");
}

#[test]
fn no_other_rule_repeats_a_refused_credential() {
    let key = fake_key();
    Repo::new()
        .new_entry("Fix", &[&format!("--file={key}"), "--component=hooks"])
        .exits(1)
        .says("unknown-file")
        .never_says(&key);
}

#[test]
fn a_draft_quotes_the_prompt_as_it_is_filed_unless_its_snippet_was_edited() {
    let draft = "harness_changelog/drafts/rule.md";
    let later =
        "git commit -qam Rule; for n in 1 2 3 4 5; do git commit -qm Later --allow-empty; done";
    let cases = [
        ("echo Reworded. >prompts/system.md", "Reworded."),
        (
            &format!("echo Reworded. >prompts/system.md; sed -i.bak s/Drafted/Edited/ {draft}"),
            "Edited.",
        ),
        (later, "Drafted."),
    ];
    for (meanwhile, quoted) in cases {
        let repo = Repo::new();
        repo.write("prompts/system.md", "Drafted.\n");
        repo.hcl("new Rule").exits(1);
        repo.sh(meanwhile).ok();
        let change = filed(&repo, &["--from", draft])["sections"]["Change made"]
            .as_str()
            .unwrap()
            .to_owned();
        assert!(
            change.ends_with(&format!("```text\n{quoted}\n```"))
                && change.matches("After,").count() == 1,
            "{change}"
        );
    }
}

#[test]
fn a_flag_keeps_the_text_under_a_heading_of_ones_own() {
    for own in ["## Notes\nKept.", "**Cost.** Kept."] {
        let repo = Repo::new();
        repo.write(
            "../draft.md",
            entry(A).replace("nothing regressed.", &format!("stale.\n\n{own}")),
        );
        let result = filed(&repo, &["--from=../draft.md"])["sections"]["Result"].clone();
        assert_eq!(
            result,
            format!("31/40 → 38/40; nothing regressed.\n\n{own}")
        );
    }
}

#[test]
fn an_entry_for_one_commit_leaves_the_next_and_other_components_unlogged() {
    let repo = Repo::new();
    repo.git("checkout -qb fix");
    let [first, _] = ["1\n", "2\n"].map(|text| {
        repo.write("agent/hooks.py", text);
        repo.commit("A step")
    });
    filed(&repo, &["--commit", &first]);
    let next = filed(&repo, &[]);
    assert_eq!(next["files_changed"], json!(["agent/hooks.py"]));
    assert_eq!(next["commit"], json!(null));
    repo.new_entry("Nothing is left", &[])
        .exits(1)
        .says("no-files");

    let repo = Repo::new();
    repo.sh("echo 1 >agent/hooks.py; echo 1 >prompts/system.md")
        .ok();
    let both = repo.commit("Both");
    filed(&repo, &["--component=hooks"]);
    repo.commit("Log one");
    let other = filed(&repo, &[]);
    assert_eq!(
        [&other["component"], &other["commit"]],
        ["system-prompt", &both]
    );
    repo.commit("Log the other");
    repo.new_entry("Nothing is left", &[])
        .exits(1)
        .says("no-files");
}

#[test]
fn a_new_source_file_is_the_change_and_not_the_last_commit() {
    let repo = Repo::new();
    repo.write("prompts/system.md", "An old rule.\n");
    repo.commit("Old");
    repo.write("runner.py", "cap = 2\n");
    repo.new_entry("Cap", &["--dry-run"])
        .exits(1)
        .says("--component");
}

#[test]
fn a_split_change_goes_by_what_changed_and_its_hint_drops_no_file() {
    let repo = Repo::new();
    let code = |rule: &str, steps: u8| format!("SYSTEM = '{rule}'\nSTEPS = {steps}\n");
    repo.write("agent/loop.py", code("Be brief.", 5));
    repo.configure("prompts = [\"agent/loop.py#SYSTEM\"]");
    repo.commit("Keep the prompt in the loop");
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    repo.write("agent/util.py", "LIMIT = 2\n");

    repo.write("agent/loop.py", code("Be brief.", 9));
    repo.git("add agent");
    repo.new_entry("Both", &["--dry-run"])
        .exits(1)
        .says("--component tool-loop --file agent/loop.py");
    repo.write("agent/loop.py", code("Be thorough.", 5));
    repo.git("add agent");
    repo.new_entry("Both", &["--dry-run"])
        .exits(1)
        .says("--component hooks --file 'agent/hooks.py,agent/util.py'")
        .says("--component system-prompt --file agent/loop.py");
    repo.hcl("check")
        .says("agent/loop.py (system-prompt) changed");
}

#[test]
fn a_change_of_spacing_alone_needs_no_snippet() {
    let repo = Repo::new();
    repo.write("prompts/system.md", "One.\n  \nTwo.\n");
    repo.commit("Two rules");
    repo.write("prompts/system.md", "One.\n\nTwo.\n");
    repo.new_entry("Tidy", &[])
        .ok()
        .never_says("missing-snippet");
    repo.hcl("check").ok().never_says("missing-snippet");
}

#[test]
fn a_correction_that_changes_nothing_is_refused() {
    let repo = Repo::new();
    repo.log("Brake", &[]).ok();
    repo.commit("Brake");
    repo.hcl(&format!("new --corrects {A}"))
        .exits(2)
        .says("says the same as");
    assert_eq!(repo.ids(""), [A]);
}

#[test]
fn a_hook_managers_config_is_no_part_of_a_fix() {
    let repo = Repo::new();
    repo.write(".pre-commit-config.yaml", "repos: []\n");
    repo.write("agent/hooks.py", "HOOKS = [brake]\n");
    repo.new_entry("Brake", &[]).ok();
    assert_eq!(repo.show(A)["files_changed"], json!(["agent/hooks.py"]));
}

#[test]
fn a_draft_is_ignored_though_the_ignore_file_only_mentions_drafts() {
    let repo = Repo::new();
    repo.write("harness_changelog/.gitignore", "# drafts\n");
    repo.hcl("new Unfinished").exits(1);
    repo.git("check-ignore harness_changelog/drafts/unfinished.md");
}

#[test]
fn the_short_help_fits_a_screen_and_the_long_one_has_every_flag() {
    let repo = Repo::folder().env("COLUMNS", "80");
    let short = repo.hcl("new -h").ok().never_says("--prompt-before");
    let lines: Vec<_> = short.stdout.lines().collect();
    assert!(lines.len() <= 40, "{}", short.stdout);
    assert!(lines.iter().all(|line| line.chars().count() <= 80));
    for flag in "signal behavior smoking-gun chosen change result test".split(' ') {
        assert!(short.stdout.contains(&format!("--{flag} <TEXT>")), "{flag}");
    }
    for command in ["new --help", "man"] {
        let whole = repo.env("COLUMNS", "100").hcl(command).ok();
        whole
            .says("Record a later check of an entry")
            .says("tool arguments, stop reason")
            .says("One entry covers one component");
    }
}
