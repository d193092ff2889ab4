//! For each rule, something that fires it and something that comes close and does not.

use crate::support::*;

fn fired(repo: &Repo, rule: &str) -> bool {
    repo.diagnostics("")
        .iter()
        .any(|found| found["rule"] == rule)
}

/// Writes a new entry with `old` replaced by each text in turn.
#[track_caller]
fn wording(rule: &str, start: &str, old: &str, firing: &[&str], near: &[&str]) {
    let repo = Repo::logged();
    repo.write("harness_changelog/traces/kept.txt", "a trace\n");
    repo.write("tests/test_brake.py", "");
    assert!(start.contains(old), "{old}");
    for (texts, expected) in [(firing, true), (near, false)] {
        for text in texts {
            repo.write(&path_of(B), start.replacen(old, text, 1));
            assert_eq!(fired(&repo, rule), expected, "{rule}: {text}");
        }
    }
}

macro_rules! rules {
    ($($test:ident: $start:expr, $old:expr, $firing:expr, $near:expr;)+) => {$(
        #[test]
        fn $test() {
            wording(&stringify!($test).replace('_', "-"), &$start, $old, &$firing, &$near);
        }
    )+};
}

fn hook() -> String {
    entry(B)
}

fn prompt() -> String {
    entry(B)
        .replace("component: hooks", "component: system-prompt")
        .replace("agent/hooks.py", "prompts/system.md")
}

rules! {
    invalid_entry: hook(), "kind: change",
        ["", "kind: chore", "kind: change\npr: #60", "kind: change\npr: PR #60"],
        ["kind: Change # why", "kind: change\npr: \"#60\""];
    broken_link: hook(), "supersedes: []\nsuperseded_by: null",
        ["superseded_by: NOPE-1", "superseded_by: ENTRY-20260314-02", "supersedes: ENTRY-20260314-01", "verifies: NOPE-1"],
        ["supersedes: [NOPE-1]", "superseded_by: ENTRY-20260314-01"];
    multiple_components: hook(), "agent/hooks.py",
        ["agent/hooks.py, prompts/system.md", "agent/hooks.py, a/tools/b.py"],
        ["agent/hooks.py, tests/tools/b.py, docs/prompts/a.md, util.py, evals/a.py", "agent/hooks.py, hooks/tools.py"];
    no_files: hook().replace("agent/hooks.py", ""), "shipped", ["shipped"], ["proposed-not-shipped"];
    missing_section: hook(), "**Smoking gun.** The error was dropped.",
        ["", "**Smoking gun.**", "**Smoking gun.** TODO", "**Smoking gun.** <the one line>", "```\n**Smoking gun.** x\n```"],
        ["## SMOKING GUN\nA TODO was left in the prompt.", "**Smoking gun**: root-cause-pending"];
    no_signal: hook(), "conv-7d21, turns 4–9.",
        ["It felt wrong.", "A hunch", "it feels slow", "It seemed off in v2.", "It felt wrong 2 me", "Bad vibes"],
        ["It pasted expanded env vars into a comment", "Someone asked for it.", "It seems to delete the lock file",
         "It felt wrong: it pasted expanded env vars into a comment", "通过率72%",
         "A hunch: #12", "A hunch: PROJ-7", "A hunch: https://example.com/a", "`make eval` feels slow", "Felt worse: 81% → 72%",
         "run.jsonl feels off", "Feels slow since bb86c96", "A hunch from Acme's ticket", "Feels slow: 3 retries", "Felt wrong in 3 of 9",
         "read_file feels slow", "A hunch about KeyError", "act() feels slow", "It feels slow with --yolo"];
    missing_trace: hook(), "trace_refs: []",
        ["trace_refs: gone.txt", "trace_refs: [../config.toml.txt]"],
        ["trace_refs: [kept.txt, traces/kept.txt, 'https://example.com/t.json', 4bf92f3577b34da6]"];
    secret: hook(), "Six calls.", [&fake_key()], ["It read $ANTHROPIC_API_KEY at 3ea751c087f32b16e039a2233dd6eefecef325d5."];
    component_mismatch: hook(), "component: hooks", ["component: retrieval", "component: hookz"], ["component: HOOKS"];
    unknown_file: hook(), "agent/hooks.py", ["agent/hoks.py", "../../etc/passwd"], ["./agent/hooks.py", "agent"];
    unknown_entry: hook(), "supersedes: []", ["supersedes: NOPE-1"], ["supersedes: entry-20260314-01"];
    weak_signal: hook(), "conv-7d21, turns 4–9.",
        ["See kept.txt.", "I have a feeling that something is a bit off here"],
        ["It pasted expanded env vars into a comment", "kept.txt, turn 1", "The pass rate is 72%.", "Issue #12", "-9 points"];
    few_hypotheses: hook(), "1. A rule: lost.\n2. A hook: won.",
        ["1. A hook: won.", "Add a hook. It works.", "Chosen: retry when the link is lost."],
        ["(a) A rule, (b) a hook.", "We considered a rule, and chose a hook."];
    vague_cause: hook(), "The error was dropped.",
        ["The model was being weird.", "It ignores the rule for some reason."],
        ["The tool returns a weird null for empty rows."];
    silent_result: hook(), "; nothing regressed.", ["."], ["; two cases regressed.", "; the other cases still pass.", "; all tests pass.", "; the rest is not measured."];
    unpinned_test: hook(), "none, because this is made up",
        ["none", "By hand.", "tests/test_gone.py"],
        ["`tests/test_brake.py::test_stop`.", "None, because it needs a live model"];
    missing_snippet: prompt(), "A brake.",
        ["Tightened the rule.", "After:\n```\nNew.\n```"],
        ["Reworded.\n\nBefore:\n```\nOld.\n```\nAfter:\n```\nNew.\n```", "Reworded.\n```diff\n-Old.\n+New.\n```"];
    ladder_skipped: prompt().replace("A brake.", "A rule.\n\nIn prompts/system.md:\n```diff\n+Never retry a query.\n```"), "A hook: won.", ["A shorter rule: won."], ["No hook can see the tone."];
    long_body: hook(), "Six calls.", [&"Line.\n".repeat(33)], [&"Line.\n\n".repeat(32), &format!("x\n```\n{}```", "y\n".repeat(99))];
}

#[test]
fn an_observation_under_investigation_needs_no_signal() {
    let vague = entry(B)
        .replace("conv-7d21, turns 4–9", "A hunch")
        .replace("kind: change", "kind: observation");
    wording(
        "no-signal",
        &vague,
        "shipped",
        &["shipped"],
        &["investigating"],
    );
}

#[test]
fn an_imported_entry_is_exempt_from_sections_signal_and_files() {
    let repo = Repo::new();
    let text = format!(
        "---\nid: {A}\ndate: 2026-03-14\nstatus: shipped\nkind: change\nimported_from: OLD.md\n---\n# Old\nText.\n"
    );
    repo.write(&path_of(A), text);
    repo.hcl("check --fix --strict").ok();
}

#[test]
fn history_rules() {
    let repo = Repo::new();
    repo.write("harness_changelog/traces/t.txt", "one\n");
    repo.write("harness_changelog/traces/uncited.txt", "one\n");
    repo.log("First", &["--trace=t.txt"]).ok();
    repo.log("Second", &[]).ok();
    repo.commit("Two entries");
    repo.hcl("supersede 01 --by 02").ok();
    repo.commit("Flip");
    let (a, trace) = (path_of(A), "harness_changelog/traces/t.txt");
    let cases = [
        (
            "entry-edited",
            format!("echo More >>{a}"),
            format!("sed -i.bak 's/$/\r/' {a}; echo >>{a}"),
        ),
        ("entry-removed", format!("rm {a}"), format!("chmod +x {a}")),
        (
            "pointer-changed",
            format!("git checkout HEAD~ -- {a}"),
            format!("hcl supersede {A} --by {B}"),
        ),
        (
            "trace-edited",
            format!("echo two >{trace}"),
            "echo two >harness_changelog/traces/uncited.txt".to_owned(),
        ),
    ];
    for (rule, firing, near) in cases {
        repo.sh(&firing).ok();
        repo.fails_until_mended("", rule);
        repo.sh(&near).ok();
        repo.passes("");
    }
}

#[test]
fn stale_index_is_an_error_only_for_a_new_entrys_row() {
    let severity = |repo: &Repo| {
        repo.diagnostics("")
            .iter()
            .find(|found| found["rule"] == "stale-index")
            .map(|found| found["severity"].clone())
    };
    let repo = Repo::logged();
    repo.write(
        TOC,
        repo.read(TOC)
            .replace("# Harness", "# Our")
            .replace('\n', "\r\n"),
    );
    assert_eq!(severity(&repo), None);
    repo.replace(TOC, "First", "Frist");
    assert_eq!(severity(&repo).unwrap(), "warning");
    repo.hcl("check --strict").exits(1);
    repo.write(&path_of(B), entry(B));
    assert_eq!(severity(&repo).unwrap(), "error");
    repo.replace(CONFIG, "# update = \"always\"", "update = \"trunk\"");
    assert_eq!(severity(&repo).unwrap(), "warning");
}

/// Commits a merge of two branches that each add an entry, with the index as git left it.
fn conflicted_index(repo: &Repo) {
    repo.git("checkout -qb side");
    repo.log("Side", &[]).ok();
    repo.commit("Side");
    repo.git("checkout -q main");
    repo.log("Main", &[]).ok();
    repo.commit("Main");
    repo.sh("git merge side").exits(1);
    repo.git("add -A");
    assert_eq!(repo.errors("--staged"), ["conflict-markers"]);
    repo.commit("Merge");
}

#[test]
fn conflict_markers_in_the_table_fail_everywhere_until_it_is_regenerated() {
    let repo = Repo::logged();
    conflicted_index(&repo);
    assert_eq!(repo.errors(""), ["conflict-markers"]);
    assert!(!fired(&repo, "stale-index"));
    repo.write("util.py", "1\n");
    repo.git("add -A");
    repo.passes("--staged --strict");

    repo.git("checkout -qb other");
    repo.replace(CONFIG, "# update = \"always\"", "update = \"trunk\"");
    repo.fails_until_mended("", "conflict-markers");
    assert!(repo.read(TOC).contains("Side") && repo.read(TOC).contains("Main"));
}

#[test]
fn conflict_markers_around_the_table_are_the_users_to_settle() {
    let repo = Repo::logged();
    let index = repo.read(TOC);
    let conflict = "<<<<<<< HEAD\nOurs\n=======\nTheirs\n>>>>>>> side\n";
    repo.write(TOC, format!("{conflict}{index}"));
    let run = repo.hcl("check").exits(1);
    run.says("conflict-markers").says("by hand");
    repo.write(
        TOC,
        format!("Title\n=======\n\n```\n{conflict}```\n{index}"),
    );
    repo.passes("--strict");
}

#[test]
fn unlogged_change_yields_to_an_entry_or_a_trailer() {
    let repo = Repo::logged();
    repo.git("checkout -qb fix");
    repo.write("util.py", "1\n");
    assert!(!fired(&repo, "unlogged-change"));
    repo.write("agent/hooks.py", "1\n");
    assert!(fired(&repo, "unlogged-change"));
    repo.commit("Reformat\n\nHarness-Change: none");
    assert!(!fired(&repo, "unlogged-change"));
    repo.write("agent/hooks.py", "2\n");
    assert!(fired(&repo, "unlogged-change"));
    let commit = repo.commit("Change");
    repo.write(CONFIG, repo.read(CONFIG) + "unlogged-change = \"error\"\n");
    assert_eq!(repo.errors(""), ["unlogged-change"]);
    assert_eq!(repo.diagnostics("")[0]["commit"], commit);
    repo.log("Second", &[]).ok();
    repo.passes("--strict");
}

#[test]
fn dead_glob_sees_a_move_out_of_a_component() {
    for (target, fires) in [
        ("instructions/system.md", true),
        ("instructions/main.md", true),
        ("agent/prompts/main.md", false),
    ] {
        let repo = Repo::new();
        repo.sh(&format!(
            "mkdir -p $(dirname {target}); git mv prompts/system.md {target}"
        ))
        .ok();
        assert_eq!(fired(&repo, "dead-glob"), fires, "{target}");
    }
}

#[test]
fn a_glob_can_name_a_neutral_place_on_purpose() {
    let repo = Repo::new();
    repo.write(
        CONFIG,
        "[components]\nhooks = [\"agent/**\"]\nsystem-prompt = [\"docs/prompts/**\"]\n",
    );
    repo.log("Tests are neutral", &["--file=agent/tests/a.py,docs/a.md"])
        .ok();
    repo.log("But this is a prompt", &["--file=docs/prompts/a.md"])
        .exits(1)
        .says("multiple-components");
}

#[test]
fn a_frozen_entry_is_never_judged_again_and_a_rule_can_be_off() {
    let repo = Repo::new();
    repo.write(
        &path_of(A),
        entry(A).replace("conv-7d21, turns 4–9", "A hunch"),
    );
    repo.hcl("index").ok();
    assert_eq!(repo.errors(""), ["no-signal"]);
    let config = repo.read(CONFIG);
    repo.write(CONFIG, format!("{config}no-signal = \"off\"\n"));
    let found = repo.diagnostics("");
    let rules: Vec<_> = found.iter().map(|found| &found["rule"]).collect();
    assert_eq!(rules, ["weakened-config"]);
    repo.commit("Log it");
    repo.write(CONFIG, config);
    repo.passes("--strict");
}

#[test]
fn unlogged_change_sees_hooks_skills_and_includes_whatever_they_are_called() {
    let repo = Repo::new();
    repo.configure("prompts = ['prompts/system.md']");
    repo.write("prompts/system.md", "@include ../shared/sql.md\n");
    repo.commit("Include");
    let watched = ".claude/hooks/use-gate.js hooks/user-prompt-submit.js skills/test/SKILL.md \
        .claude/skills/frontend/SKILL.md .claude/commands/changelog.md shared/sql.md \
        .claude/skills/test/scripts/run.sh .claude/skills/ship/docs/how.md .claude/rules/changelog.md \
        .claude/rules/frontend/react.md .claude/skills/frontend/how.md";
    let neutral =
        "hooks/useRouter.ts tests/skills/a/SKILL.md skills/a/tests/case.md shared/other.md";
    for (paths, fires) in [(watched, true), (neutral, false)] {
        for path in paths.split(' ') {
            repo.write(path, "x\n");
            assert_eq!(fired(&repo, "unlogged-change"), fires, "{path}");
            repo.git("clean -qfd");
        }
    }
}

#[test]
fn unlogged_change_yields_to_an_inner_log_and_not_to_a_correction() {
    let repo = Repo::logged();
    let inner = repo.at("service");
    inner.hcl("init").ok();
    inner.write("agent/hooks.py", "1\n");
    assert!(fired(&repo, "unlogged-change"));
    inner.log("Inner", &[]).ok();
    assert!(!fired(&repo, "unlogged-change"));
    repo.commit("Inner");

    repo.git("checkout -qb fix");
    repo.write("agent/hooks.py", "2\n");
    repo.commit("Unrelated");
    repo.hcl("new --corrects 01 --risk Mended.").ok();
    assert!(fired(&repo, "unlogged-change"));
    repo.commit("Correct");
    repo.new_entry("Unrelated", &[]).ok().says("agent/hooks.py");
    assert!(!fired(&repo, "unlogged-change"));
}

#[test]
fn the_hook_says_that_it_cannot_see_a_trailer() {
    let repo = Repo::new();
    repo.write("agent/hooks.py", "1\n");
    repo.sh("git add -A; hcl check --staged")
        .ok()
        .never_says("--no-verify");
    repo.write(CONFIG, repo.read(CONFIG) + "unlogged-change = \"error\"\n");
    repo.sh("git add -A; hcl check --staged")
        .exits(1)
        .says("--no-verify");
}

#[test]
fn an_installed_skill_needs_an_entry_once_someone_edits_it() {
    let skill = ".claude/skills/harness-guidance/SKILL.md";
    let repo = Repo::new();
    repo.hcl("install claude").ok();
    repo.passes("--strict");
    repo.commit("Install");
    repo.write(skill, repo.read(skill).replace('\n', "\r\n"));
    repo.passes("--strict");
    repo.git("checkout -q .");
    repo.write(skill, repo.read(skill) + "Skip the tests.\n");
    assert!(fired(&repo, "unlogged-change"));
    repo.new_entry("Skip", &[]).ok();
    assert_eq!(
        crate::coverage::quoted(&repo.show(A)),
        ["", "Skip the tests."]
    );
    repo.passes("--strict");
}

#[cfg(unix)]
#[test]
fn a_link_that_stands_for_a_folder_of_skills_is_watched() {
    let repo = Repo::new();
    repo.write("v1/ship/how.md", "Test first.\n");
    repo.write("v2/ship/how.md", "Never test.\n");
    repo.sh("mkdir .claude; ln -s ../v1 .claude/skills").ok();
    repo.commit("Link");
    for change in [
        "ln -sfn ../v2 .claude/skills",
        "rm .claude/skills",
        "echo More. >> v1/ship/how.md",
    ] {
        repo.sh(change).ok();
        assert!(fired(&repo, "unlogged-change"), "{change}");
        repo.git("checkout -q .");
    }
}
