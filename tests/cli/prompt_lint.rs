//! For each lint rule, prompts that fire it once and prompts that come close.

use crate::support::*;

#[track_caller]
fn lint(rule: &str, firing: &[&str], near: &[&str]) {
    let repo = Repo::new();
    repo.write("inner.md", "@include prompts/system.md\n");
    let count = |text: &str| {
        repo.write("p.txt", text);
        repo.hcl("prompt lint p.txt --json").json()["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|found| found["rule"] == rule)
            .count()
    };
    firing
        .iter()
        .for_each(|text| assert_eq!(count(text), 1, "{rule}:\n{text}"));
    near.iter()
        .for_each(|text| assert_eq!(count(text), 0, "{rule}:\n{text}"));
    repo.write(CONFIG, format!("[rules]\n{rule} = \"off\"\n"));
    assert_eq!(count(firing[0]), 0, "{rule} can be switched off");
}

macro_rules! rules {
    ($($test:ident: $firing:expr, $near:expr;)+) => {$(
        #[test]
        fn $test() {
            lint(&stringify!($test).replace('_', "-"), &$firing, &$near);
        }
    )+};
}

/// `pattern` with each `@` replaced by a number.
fn lines(count: usize, pattern: &str) -> String {
    (0..count)
        .map(|number| pattern.replace('@', &number.to_string()) + "\n")
        .collect()
}

fn filler(words: usize) -> String {
    lines(words / 5, "Sentence @ says something plain.")
}

rules! {
    tool_catalog:
        [&lines(100, "- `get_item@`: Gets an item."), &lines(4, "GROUP\n\nlist_a@: lists them all\nlist_b@(x) — lists more\n| send_c@ | sends it off |\n"), &format!("Your tools:\n{}", lines(12, "chart@ - draws a chart"))],
        [&lines(5, "- get_item@: Gets an item."), &lines(20, "- `get_item@.py` - Gets an item."), &format!("Columns:\n{}", lines(30, "- order_col@: the order's total")), &format!("```\n{}```", lines(30, "get_item@: gets an item"))];
    divider:
        ["═══════\nRULES\n═══════\nText.\n═══════", "Text.\n\n===== RULES =====\n", "Text.\n\n--------------------\nRules\n"],
        ["One.\n\n---\n\nTwo.", "┌──────┐\n│ box  │\n└──────┘", "<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE", "Title\n=====\n\n| a |\n|------|\n", "```\n========\n```"];
    shouting:
        ["CRITICAL: You MUST check.\nNEVER guess. ALWAYS ask.\nThis is non-negotiable.", &(filler(8000) + &lines(20, "Do NOT do @."))],
        ["You MUST check. NEVER guess.", &lines(9, "Column @ is NOT NULL."), "Reply with `MUST`, \"NEVER\", `ALWAYS`, `CRITICAL` or \"IMPORTANT\". You must never guess.", &(filler(900) + &lines(6, "NEVER do @.")), &lines(6, "| Mistake @ | CRITICAL |")];
    version_label:
        ["## V3 additions\nText.", "Text.\n\nV2.1 UPDATES\nText.", "## V6: Outside APIs", "=====\nV5 HQ: THE BOARD + THE ROOM + THE LONG LIST\n=====", "<v3_additions>\nText.\n</v3_additions>", "Ask before you delete a file of the user, whatever it holds (added in v4)."],
        ["## Calling the API v2\nUse version 3 of the schema.", "`V3 additions`", "## Caching (new in v16)", "## Install (v4.3.0)", "Style it with Tailwind v4.\n## Key v4 changes"];
    dated_content:
        ["Right now (April 2026) the shop is closed.", "Deadlines:\n- Taxes are due 2026-04-15.\n- Forms by May 1."],
        ["Write dates as 2026-04-15.", "Today is {date}.", "Your knowledge cutoff is as of January 2025.", "<example>\nIt is due by May 1.\n</example>", "It may be due by then.", "If you need it by July 1, start early.", "Avoid the fault surfaced by the 2026-04-30 test.", "Logs written before 2026-04-30 lack an id."];
    repeated_rule:
        ["Never run a query before you read the schema.\n\nOther text.\n\n- Do not run a query before\n  you read the schema.\n\nNever run a query before you read the schema.", "Keep each reply under 6 lines.\n\nAnswers must be at most six lines long.", "Never delete files without approval.\nDon't remove a file without permission.", "## Rules\n- Never guess a column name.\n## Workflow\n1. Never guess column names."],
        ["## Agent files\n- Names should be in lower case letters.\n## Hook files\n- Names should be in lower case letters.", "- Old plugins are unsafe. Use the signed registry instead.\n- Forks go stale. Use the signed registry instead.", "Never give wide roles to narrow elements.\nNever give narrow roles to wide elements.", "Always check the file `notes.md`.\nAlways check the file `NOTES.md`.", "Never use `<img>` elements here.\nNever use `<head>` elements here.", "Keep each reply under 6 lines.\nKeep each title under 6 lines.", "Always use the orders table for totals.\nAlways use the refunds table for totals.", "Always run a query before the schema check.\nNever run a query before the schema check."];
    rule_without_reason:
        ["<rule>No tables.</rule>\n<rule>\nBe brief.\n<reason>It is read aloud.</reason>\n</rule>"],
        ["<rule>No tables, because it is read aloud.</rule>", "<rule>No tables.</rule>\n<reason>It is read aloud.</reason>", "Put each in a `<rule>` tag.\n<rules>\nx\n</rules>"];
    no_examples: [&filler(900), &(filler(4000) + "Name a unit, e.g. metres.")], [&filler(500), &(filler(900) + "Run `make test`."), &(filler(900) + "<example>\nHi.\n</example>"), &(filler(900) + "For example: hi.")];
    buried_section:
        [&(filler(1100) + "You are a billing agent."), &format!("You are a bot.\n{}## Skills\nx", filler(1100))],
        [&format!("You are a bot.\n{}You are a helper, too.", filler(1100)), &(filler(400) + "You are a billing agent."), &(filler(1100) + "You are allowed to refuse."), &format!("You are a bot.\n{}## Critical reminders\nx", filler(1100)), &(filler(1100) + "## Skills\nx")];
    oversized_section: [&filler(2100)], [&filler(995), &format!("{0}\nMORE RULES\n{0}", filler(750)), &format!("```\n{}```", filler(2000))];
    unbalanced_tag:
        ["<rules>\nText.", "<rules>\nText.\n</rule>", "Text.\n</rules>", "<a>\n<b>\nText.\n</a>", "<rule>One.\n<rule>Two.</rule>"],
        ["<a>Text.</a>\n<b x=\"1\">\nText.</b>", "Answer in <answer> tags.\n<path> stands for a file.\n<br>\n<img src=\"x\"/>", "```\n<open>\n```", "End it so:\n\n    </details>", "<form>\n```md\n```sh\nls\n```\n```\n</form>", "Patch so:\n\n  @@ -1 +1 @@\n   <context>\n  +new", "cat <<'END'\n<title>\nEND", "<example>\n<name>\n</example>", "Say: \"Dear\n<name>\nthanks\"", "<function=ls>\n</function>", "Start with <x>\nand end with\n</x>"];
    volatile_slot:
        ["It is {{ current_date }}.\nBe brief.", "Be brief.\nNow: ${new Date().toISOString()}"],
        ["Today is {date}.", "Be brief.\nIt is due on {due_date}, says {update}.", "Be brief.\nWrite `{date}`.", "Be brief.\nSave it as notes-{date}.md."];
    unknown_text: ["{% include name %}", "{% extends 'base.j2' %}"], ["{% include 'prompts/system.md' %}", "Hi {{ user }}."];
    missing_include: ["@include gone.md"], ["@include prompts/system.md", "Write `@include gone.md`."];
    nested_include: ["@include inner.md"], ["@include prompts/system.md"];
}

#[test]
fn an_open_tag_is_an_error_only_among_closed_ones() {
    let repo = Repo::new();
    repo.write("p.md", "Answer so:\n\n<summary>\n");
    repo.hcl("prompt lint p.md")
        .ok()
        .says("warning[unbalanced-tag]");
    repo.write("p.md", "<role>Clerk.</role>\n<rules>\nBe brief.\n");
    repo.hcl("prompt lint p.md").exits(1);
}

#[test]
fn the_strings_of_a_code_file_are_not_one_prompt() {
    let repo = Repo::new();
    let rule = "Never guess a column name.";
    repo.write("p.py", format!("A = '{rule}'\nB = '{rule}\\n{rule}'\n"));
    repo.hcl("prompt lint --strict p.py").ok();
    repo.hcl("prompt lint p.py#B").says("repeated-rule");
}

#[test]
fn a_persona_is_linted_with_the_body() {
    let repo = Repo::new();
    repo.write("p.md", "Never guess a column name.\n");
    repo.write("sam.md", "Call me Sam.\nDo not guess column names.\n");
    let linted = repo.hcl("prompt lint p.md --persona sam.md");
    linted.says("repeats p.md:1").says("--> sam.md:2");
    repo.hcl("prompt lint p.md --persona gone.md").exits(2);
}
