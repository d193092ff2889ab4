use serde_json::{Value, json};

use crate::support::*;

/// Imports a text, and gives `date title` for each entry.
#[track_caller]
fn imported(text: &str, options: &str) -> (Repo, Vec<String>, Value) {
    let repo = Repo::new();
    repo.write("OLD.md", text);
    let result = repo
        .hcl(&format!("import OLD.md --json {options}"))
        .ok()
        .json();
    let entries = result["entries"].as_array().unwrap();
    let mut kept: String = entries
        .iter()
        .map(|entry| repo.read(entry["path"].as_str().unwrap()))
        .collect();
    kept += &result["unplaced"].to_string();
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        assert!(kept.contains(word), "lost {word}");
    }
    repo.passes("--strict");
    assert_eq!(
        repo.hcl(&format!("import OLD.md --json {options}"))
            .ok()
            .json()["total"],
        0
    );
    assert_eq!(repo.read("OLD.md"), text);
    let listed = entries.iter().map(|entry| {
        format!(
            "{} {}",
            entry["date"].as_str().unwrap(),
            entry["title"].as_str().unwrap()
        )
    });
    (repo, listed.collect(), result)
}

fn assert_each_is_brake_and_rule(texts: &[&str]) {
    for text in texts {
        assert_eq!(
            imported(text, "").1,
            ["2026-03-14 Brake", "2026-02-01 Rule"],
            "{text}"
        );
    }
}

#[test]
fn every_layout_gives_the_same_entries() {
    let layouts = [
        "# Log\n\nIntro.\n\n## 2026-03-14 — Brake\n\nText.\n\n```\n## 2020-01-01 code\n```\n\n## 2026-02-01: Rule\n\n### Details\n\nMore.\n",
        "\u{feff}#### Brake (March 14, 2026)\r\nText.\r\n#### Rule - 1 Feb 2026\r\n",
        "# Log since 2025-01-01\n## 2026-03-14 (Saturday)\nA long day.\n### Brake\nText.\n## 2026-02-01\n### Rule\nText.\n## Lessons\nSince 2026-01-01 we have learned a good deal about how this goes.\n",
        "# Log\nUpdated 2026-04-01\n## Brake\n**Date:** 14.03.2026\n\nText.\n## Rule\n\n*1 février 2026*\n",
        "Log\n===\n\n2026年3月14日 Brake\n---\n\n文本\n\n2026년 2월 1일 Rule\n---\n",
        "# Log\n\n| Date | Change | Why |\n|---|---|---|\n| 14/03/2026 | Brake | a \\| b |\n| 2026/2/1 | Rule | It rambled on and on |\n\nFooter.\n",
        "- **2026-03-14**: Brake\n  and more\n- 2026-02-01 Rule\n",
        "## 2026-03-14\n### Added\n- Brake\n### Fixed\n- Other\n## 2026-02-01\nRule\n",
    ];
    assert_each_is_brake_and_rule(&layouts);
}

#[test]
fn versions_keep_their_order_and_nothing_is_invented() {
    let text = "# Log\n## [Unreleased]\nSoon.\n## [1.2.0] - 2026-03-14\nComponent: Hooks\n## 1.1.0 - 2026-03-14\n**Result:** Better.\n## 1.0.0 - 2026-01-01\n";
    let (repo, _, result) = imported(text, "");
    let (newer, older) = (repo.show(B), repo.show(A));
    assert_eq!(
        [
            &newer["title"],
            &newer["component"],
            &newer["imported_from"]
        ],
        ["[1.2.0]", "hooks", "OLD.md"]
    );
    assert_eq!(
        [
            &older["component"],
            &older["phenotype"],
            &older["sections"]["Result"]
        ],
        [&Value::Null, &Value::Null, &"Better.".into()]
    );
    assert_eq!(result["unplaced"][1]["text"], "## [Unreleased]\nSoon.");
}

#[test]
fn a_date_that_reads_two_ways_is_reported() {
    let text = "## 2026-01-01 Fine\n## 03/04/2026 Doubtful\n";
    let repo = Repo::new();
    repo.write("OLD.md", text);
    repo.hcl("import OLD.md")
        .exits(2)
        .says("line 2: `03/04/2026` could be 2026-04-03 or 2026-03-04");
    repo.hcl("import OLD.md --dry-run --date-order dmy")
        .ok()
        .says("2026-04-03");
    assert!(repo.ids("").is_empty());
    assert_eq!(
        imported(text, "--date-order mdy").1[1],
        "2026-03-04 Doubtful"
    );
}

#[test]
fn the_index_file_itself_can_be_the_source_and_a_key_is_masked() {
    let repo = Repo::agent();
    repo.write(
        TOC,
        format!(
            "# Ours\n\n## 2026-01-02 A hook\n\nIt leaked {}.\n",
            fake_key()
        ),
    );
    repo.hcl("init").ok();
    repo.hcl(&format!("import {TOC}"))
        .ok()
        .says("masked 1 credential");
    repo.hcl(&format!("import {TOC}"))
        .ok()
        .says("imported 0 entries");
    repo.passes("--strict");
}

#[test]
fn text_between_two_indexes_is_imported() {
    let repo = Repo::logged();
    let index = repo.read(TOC);
    repo.write(
        "JOINED.md",
        format!("{index}\n## 2026-01-02 A hook\n\nBetween them.\n\n{index}"),
    );
    let imported = repo.hcl("import JOINED.md --json").ok().json();
    assert_eq!(
        [&imported["total"], &imported["entries"][0]["title"]],
        [&json!(1), &"A hook".into()]
    );
}

#[test]
fn an_entry_keeps_a_dated_follow_up_below_it() {
    let text = "# Changes\n## 2026-01-05 Retry\nx\n## 2026-01-06 Tighten\nWe found this.\n### 2026-01-07 Later\nMore\n";
    assert_eq!(
        imported(text, "").1,
        ["2026-01-05 Retry", "2026-01-06 Tighten"]
    );
}

#[test]
fn a_date_in_a_name_or_a_version_is_not_the_entrys() {
    let cases = [
        (
            "## Pin gpt-4o-2024-08-06 (2026-03-09)\ntext\n",
            "Pin gpt-4o-2024-08-06",
        ),
        (
            "## Pin gpt-4.1-2025-04-14\nDate: 2026-03-09\n",
            "Pin gpt-4.1-2025-04-14",
        ),
        (
            "## 2026-03-09\n### Pin gpt-4o-2024-08-06\ntext\n",
            "Pin gpt-4o-2024-08-06",
        ),
        ("## 2026.3.1 (2026-03-09)\ntext\n", "2026.3.1"),
        ("## 2026.3.9 Retry\ntext\n", "Retry"),
        (
            "## Undo the 2026-03-01 rule (2026-03-09)\ntext\n",
            "Undo the 2026-03-01 rule",
        ),
        ("## release-2026-03-09\ntext\n", "release"),
        (
            "| Cutoff | Date | Change |\n|---|---|---|\n| 2024-08-06 | 2026-03-09 | Retry |\n",
            "Retry",
        ),
    ];
    for (text, title) in cases {
        assert_eq!(
            imported(text, "").1,
            [format!("2026-03-09 {title}")],
            "{text}"
        );
    }
}

#[test]
fn each_release_is_an_entry_whatever_the_size_of_its_heading() {
    let text = "# Log\n### 1.1.1 (2026-03-01)\n### Bug Fixes\n- Mended\n## 1.1.0 (2026-02-01) ##\n### Features\n- New\n\
        ### 1.0.1 (2026-01-01)\n- Old\n## Next\n### Patch Changes\n- Support the protocol of 2025-06-18\n";
    let (repo, entries, _) = imported(text, "");
    assert_eq!(
        entries,
        ["2026-03-01 1.1.1", "2026-02-01 1.1.0", "2026-01-01 1.0.1"]
    );
    assert!(repo.read(&path_of("ENTRY-20260301-01")).contains("Mended"));
}

#[test]
fn numbers_continue_after_those_of_every_branch_in_any_letter_case() {
    let repo = Repo::logged();
    for id in [
        "ENTRY-20260301-04",
        "entry-20260302-05",
        "ENTRY-20260303-06",
    ] {
        repo.git(&format!("checkout -qb {id} main"));
        repo.write(&path_of(id), entry(id));
        repo.commit("Elsewhere");
    }
    repo.git("checkout -q main");
    let old = "## 2026-03-01 — A\n\n## 2026-03-02 — B\n\n## 2026-03-03 — C\n";
    repo.write("OLD.md", old);
    repo.hcl("import OLD.md").ok();
    let mut ids = repo.ids("");
    ids.sort();
    assert_eq!(
        ids,
        [
            "ENTRY-20260301-05",
            "ENTRY-20260302-06",
            "ENTRY-20260303-07",
            A
        ]
    );
}

/// One field of each entry in an import's result.
fn each(result: &Value, key: &str) -> Value {
    let entries = result["entries"].as_array().unwrap();
    entries.iter().map(|entry| entry[key].clone()).collect()
}

fn record(title: &str, date: &str, status: &str) -> String {
    format!(
        "# {title}\n\nDate: {date}\n\n## Status\n\n{status}\n\n## Context\n\nIt retried.\n\n\
        ## Decision\n\nSee [this](https://blog.example.com/2014/06/23/retries).\n"
    )
}

#[test]
fn a_record_is_one_entry_of_its_own_date_with_all_its_text() {
    let plain = record("4. Cap retries", "2026-02-09", "Accepted");
    let records = [
        plain.clone(),
        format!("{plain}\n## Amendment of 2026-03-01\n\n- 2026-03-02: raised to 5\n"),
        plain.replace(
            "Date: 2026-02-09",
            "* **Decided on**: 9 Feb 2026 · Owner: core",
        ),
        plain.replace("Date: 2026-02-09", "## Date\n\n2026-02-09"),
        plain.replace(
            "Date: 2026-02-09",
            "| Owner | core |\n|---|---|\n| Date | 2026-02-09 |",
        ),
        plain.replace(
            "Date: 2026-02-09",
            "| Status | Date |\n|---|---|\n| Done | 2026-02-09 |",
        ),
        plain.replace(
            "Date: 2026-02-09",
            "Review date: 2026-08-01\nDate: 2026-02-09",
        ),
        format!(
            "---\ndate: 2026-02-09\n---\n{}",
            plain.replace("Date: 2026-02-09", "")
        ),
        record("4. Cap retries", "", "Accepted (2026-02-09)"),
        plain.replace(
            "Date: 2026-02-09",
            "## Changelog\n\n- 2026-03-01: Accepted\n- 2026-15-02: Edited\n- Feb 9 2026: Draft",
        ),
    ];
    for text in records {
        let (_, entries, result) = imported(&text, "");
        assert_eq!(entries, ["2026-02-09 4. Cap retries"], "{text}");
        assert_eq!(result["unplaced"], json!([]), "{text}");
    }
}

#[test]
fn a_date_that_is_only_mentioned_makes_no_entry() {
    let endings = [
        "## Contact\n\n**Last audit**: January 12, 2026\n**Next audit**: April 12, 2026\n",
        "## About\n\n*Last updated: 2026-03-10*\n",
        "## State as of 2026-03-10\n\nFine.\n",
        "## Goals for March 2026\n\nFewer retries.\n",
        "## See [the post](https://example.com/2014/06/23/retries)\n",
        "## Reading\n\nnotes/2026-01-05-outage.md\n",
        "## Next\n\n**Target date**: 2026-06-01\n",
        "## History\n\n| Date | Change |\n|---|---|\n| 2026-03-09 | The first version |\n",
        "## Overview\n\n- 2026-03-09: a brake was added\n",
        "## Prompts\n\n| Prompt | Last updated |\n|---|---|\n| system | 2026-01-02 |\n",
        "<!--\n## 2026-01-01 — An example\n-->\n",
    ];
    for ending in endings {
        let text = format!("# Log\n\n## Brake (2026-03-09)\n\nText.\n\n{ending}");
        assert_eq!(imported(&text, "").1, ["2026-03-09 Brake"], "{text}");
    }
}

#[test]
fn rows_beside_sections_are_entries_unless_they_repeat_them() {
    let text = "# Log\n## D-3: Brake (2026-03-09)\nText.\n## All\n| ID | Date | Change |\n\
        |---|---|---|\n| D-3 | 2026-03-10 | A brake |\n| D-2 | 2026-02-01 | Rule |\n\
        | D-1 | 2026-01-01 | Tool |\n";
    let (_, entries, result) = imported(text, "");
    assert_eq!(
        entries,
        [
            "2026-03-09 D-3: Brake",
            "2026-02-01 Rule",
            "2026-01-01 Tool"
        ]
    );
    assert_eq!(result["unplaced"][1]["reason"], "summary");
}

#[test]
fn a_table_goes_on_after_a_gap() {
    for gap in [
        "\n",
        "\n\n<!-- newer -->\n",
        "\n## Later\n\n",
        "\nA remark.\n\n",
        "| | |\n",
    ] {
        let text = format!(
            "| Date | Change |\n|---|---|\n| 2026-02-01 | Add |\n{gap}\
            | 2026-02-05 | Cap |\n| 2026-02-09 | Cut |\n"
        );
        let (repo, entries, _) = imported(&text, "");
        assert_eq!(
            entries,
            ["2026-02-01 Add", "2026-02-05 Cap", "2026-02-09 Cut"],
            "{text}"
        );
        assert!(
            repo.read(&path_of("ENTRY-20260209-01"))
                .contains("- Change: Cut")
        );
    }
}

#[test]
fn items_and_paragraphs_carry_their_dates_in_several_ways() {
    let layouts = [
        "1. 2026-03-14: Brake\n2. 2026-02-01: Rule\n",
        "- 2026 Mar 14: Brake\n- 2026-February-1: Rule\n",
        "v2 | 2026-03-14T09:25:48Z | Brake\nv1 | 2026-02-01T10:00:00Z | Rule\n",
        "- Brake (2026-03-14)\n- Rule (2026-02-01)\n",
        "- 2026-03-14\n  - Brake\n- 2026-02-01\n  - Rule\n",
        "# Log\n\n2026-03-14: Brake\n\nSince\n2026-01-01 it looped.\n\n2026-02-01: Rule\n",
        "# Log\n\n## 2026\n\n### March 14 — Brake\n\n### 1 Feb: Rule\n",
        "## March 2026\n\n- Mar 14: Brake\n\n## February 2026\n\n- 2026-02-01: Rule\n",
    ];
    assert_each_is_brake_and_rule(&layouts);
}

#[test]
fn a_month_alone_is_a_date_and_is_reported() {
    let layouts = [
        "## February 2026 — Brake\n",
        "## Brake (2026-02)\n",
        "# Log\n## 2026年2月\n### Brake\n",
        "## Brake\n\nDate: early Feb. 2026\n",
        "| Date | Change |\n|---|---|\n| 2026-02-XX | Brake |\n",
        "- 02/2026: Brake\n",
    ];
    for text in layouts {
        let (repo, entries, result) = imported(text, "");
        assert_eq!(entries, ["2026-02-01 Brake"], "{text}");
        let id = "ENTRY-20260201-01";
        assert_eq!(
            result["caveats"],
            json!([{"id": id, "caveat": "month-only", "month": "2026-02"}])
        );
        assert_eq!(repo.show(id)["imported_month"], "2026-02");
    }
    let repo = Repo::new();
    repo.write("OLD.md", layouts[0]);
    repo.hcl("import OLD.md")
        .ok()
        .says("only the month 2026-02");
}

#[test]
fn the_files_are_those_stated_and_give_the_component() {
    let statements = [
        "- **File**: `prompts/system.md` (line 12, after `x.py`)",
        "Files changed: ./prompts/system.md:12, N/A",
        "**Location:** [prompts/system.md](../prompts/system.md#L3)",
        "**Files**\n\n- `prompts\\system.md` — as in `agent/hooks.py`\n\nSee `a.py`.",
        "### Files modified\n\n- prompts/system.md: shorter",
        "| File | Change |\n|---|---|\n| `prompts/system.md` | shorter |",
    ];
    for statement in statements {
        let (repo, ..) = imported(&format!("## 2026-03-14 — Ask\n\n{statement}\n"), "");
        assert_eq!(
            repo.show(A)["files_changed"],
            json!(["prompts/system.md"]),
            "{statement}"
        );
        assert_eq!(repo.ids("--component system-prompt"), [A]);
        repo.hcl("why prompts/system.md").ok().says(A);
    }
    let text = "| Date | Files | Change |\n|---|---|---|\n\
        | 2026-03-01 | agent/hooks.py | One |\n\
        | 2026-03-02 | agent/hooks.py, prompts/system.md | Two |\n| 2026-03-03 | the prompt | No |\n";
    assert_eq!(
        each(&imported(text, "").2, "component"),
        json!(["hooks", null, null])
    );
}

#[test]
fn the_status_is_the_one_stated() {
    let cases = [
        ("\n- Status: rejected", "proposed-not-shipped"),
        ("\n**Status:** 🟡 Proposed", "proposed-not-shipped"),
        (
            "\nOwner: core | Status: not implemented",
            "proposed-not-shipped",
        ),
        ("\n### Status\n\n~~Proposed~~ Accepted", "shipped"),
        ("\nStatus: proposed → accepted → rolled back", "reverted"),
        ("\n**Rolled Back**: Yes, it was slow", "reverted"),
        ("\n**Rolled Back**: No", "shipped"),
        ("\nStatus: deprecated", "superseded"),
        ("\nStatus: partly superseded by D-9", "shipped"),
        ("\nStatus: purple", "investigating"),
        ("\nStatus: 429", "shipped"),
        ("\n```\nStatus: rejected\n```", "shipped"),
        ("\n### Option B\n\nStatus: rejected", "shipped"),
        (
            "\n### Status\n> One of: Proposed, Accepted, Rejected, Deprecated, or Superseded by X\n\nAccepted",
            "shipped",
        ),
        ("\nStatus: ✅ In Ordnung", "investigating"),
        ("\nStatus: This was superseded by D-9", "superseded"),
        (" [YANKED]", "reverted"),
        (" (draft replies only)", "shipped"),
    ];
    let mut text = String::from("# Log\n");
    for (statement, _) in cases {
        text += &format!("## 2026-03-01 — Ask{statement}\n");
    }
    text += "## Rejected ideas\n### 2026-03-01 — Never ask\n";
    let (_, _, result) = imported(&text, "");
    let mut statuses = cases.map(|(_, status)| status).to_vec();
    statuses.push("proposed-not-shipped");
    assert_eq!(each(&result, "status"), json!(statuses));
    assert_eq!(
        result["caveats"],
        json!([
            {"id": "ENTRY-20260301-08", "caveat": "unknown-successor"},
            {"id": "ENTRY-20260301-10", "caveat": "unclear-status", "stated": "purple"},
            {"id": "ENTRY-20260301-15", "caveat": "unclear-status", "stated": "✅ In Ordnung"},
            {"id": "ENTRY-20260301-16", "caveat": "unknown-successor"},
            {"id": "ENTRY-20260301-18", "caveat": "unread-remark", "remark": "draft replies only"},
        ])
    );
}

#[test]
fn a_successor_is_linked_where_the_source_names_one_entry() {
    let log = |new: &str, old: &str| {
        format!(
            "## D-4: Ask before a refund (2026-03-04)\n{new}\n## D-3: Cap (2026-03-03)\n\
            ## D-2: Cut (2026-03-03)\n## D-1: Never refund (2026-03-01)\n{old}\n"
        )
    };
    let linked = [
        ("", "- Status: superseded by the change of 4 March"),
        ("", "Status: Superseded on 2026-03-03 by D-004"),
        ("", "**Superseded by:** \"Ask before a refund\" (D-4)"),
        ("Supersedes: D-1", ""),
        ("Supersedes D-1", "Supersedes: D-4\nSuperseded by D-4"),
    ];
    for (new, old) in linked {
        let (repo, _, result) = imported(&log(new, old), "");
        let successors = json!([null, null, null, "ENTRY-20260304-01"]);
        assert_eq!(each(&result, "superseded_by"), successors, "{new}{old}");
        assert_eq!(repo.ids("--status superseded"), ["ENTRY-20260301-01"]);
    }
    let unlinked = [
        (
            "",
            "Status: superseded by the change of 3 March",
            "superseded",
        ),
        ("", "Status: superseded by RFC-9 (2026-03-04)", "superseded"),
        ("Supersedes: section 2 of D-1", "", "shipped"),
        (
            "Status: proposed\nSupersedes: D-1",
            "Superseded by: none yet",
            "shipped",
        ),
    ];
    for (new, old, status) in unlinked {
        let (_, _, result) = imported(&log(new, old), "");
        let entry = &result["entries"][3];
        assert_eq!(
            json!([entry["status"], entry["superseded_by"]]),
            json!([status, null])
        );
    }
}

#[test]
fn a_folder_is_one_entry_a_file() {
    let repo = Repo::new();
    let replaced = "Superceded by [2. Use a hook](0002-hook.md)";
    repo.write(
        "adr/0001-rule.md",
        record("1. Use a rule", "2026-01-05", replaced),
    );
    repo.write(
        "adr/0002-hook.md",
        record("2. Use a hook", "2026-02-09", "Accepted"),
    );
    repo.write("adr/0003-undated.md", record("3. Wait", "", "Accepted"));
    repo.write("adr/0004-old.md", "# Old\n\nLast updated: 2026-02-20\n");
    repo.write(
        "adr/20260301-judge.md",
        "---\ntitle: Add a judge\nstatus: draft\n---\nText.\n",
    );
    repo.write("adr/README.md", "# Records\n\nDate: 2026-01-01\n");
    repo.write(
        "adr/adr-template.md",
        record("Title", "2026-01-01", "Proposed"),
    );
    repo.write("adr/diagram.png", [0, 1, 2]);
    let run = repo.hcl("import adr --json").ok();
    let result = run.says("adr/0003-undated.md is left out").json();
    assert_eq!(
        ["title", "date", "status"].map(|key| each(&result, key)),
        [
            json!(["1. Use a rule", "2. Use a hook", "Old", "Add a judge"]),
            json!(["2026-01-05", "2026-02-09", "2026-02-20", "2026-03-01"]),
            json!(["superseded", "shipped", "shipped", "proposed-not-shipped"]),
        ]
    );
    assert_eq!(result["caveats"][0]["caveat"], "dated-by-update");
    assert_eq!(result["unplaced"].as_array().unwrap().len(), 3);
    assert_eq!(
        repo.show("ENTRY-20260209-01")["imported_from"],
        "adr/0002-hook.md"
    );
    repo.passes("--strict");
    repo.hcl("import adr/")
        .ok()
        .says("imported 0 entries; 4 imported before");
    repo.hcl("import prompts").exits(2).says("states its date");
}

#[test]
fn a_later_import_follows_the_records_and_doubles_none() {
    let repo = Repo::new();
    repo.write("adr/1.md", record("1. Rule", "2026-01-05", "Accepted"));
    repo.write("adr/2.md", record("2. Hook", "2026-02-09", "Proposed"));
    repo.hcl("import adr").ok();
    repo.commit("Import");
    repo.replace("adr/2.md", "Proposed", "Accepted");
    repo.write(
        "adr/3.md",
        record("3. Tool", "2026-03-01", "Accepted\n\nSupersedes ADR-1"),
    );
    repo.hcl("import adr")
        .ok()
        .says("it corrects ENTRY-20260209-01");
    assert_eq!(
        repo.ids("--status shipped"),
        ["ENTRY-20260301-01", "ENTRY-20260209-02"]
    );
    assert_eq!(
        repo.show("ENTRY-20260105-01")["superseded_by"],
        "ENTRY-20260301-01"
    );
    repo.passes("--strict");
    repo.hcl("import adr").ok().says("imported 0 entries");
}

#[test]
fn a_place_that_the_discussion_names_is_no_changed_file() {
    let plain = record("4. Cap retries", "2026-02-09", "Accepted");
    let text =
        format!("{plain}\n- Location: `a/b.py`\n\n| Class | Location |\n|---|---|\n| C | c.py |\n");
    assert_eq!(each(&imported(&text, "").2, "files_changed"), json!([[]]));
}

#[test]
fn the_sources_numbers_order_the_entries_of_one_day() {
    let text = "## v2.10 (2026-03-14)\n## v2.9 (2026-03-14)\n";
    assert_eq!(each(&imported(text, "").2, "id"), json!([B, A]));
}

#[test]
fn a_later_item_at_the_end_of_an_entry_is_kept_there_and_reported() {
    let (_, entries, result) = imported("## 2026-03-01 — Brake\nText.\n- 2026-03-02: Rule\n", "");
    assert_eq!(entries, ["2026-03-01 Brake"]);
    let caveat = json!({"id": "ENTRY-20260301-01", "caveat": "several-changes", "line": 3});
    assert_eq!(result["caveats"], json!([caveat]));
}

#[test]
fn a_record_may_be_dated_in_its_footer_and_name_its_successor_in_a_wrapped_line() {
    let repo = Repo::new();
    repo.write(
        "adr/brake.md",
        "# Brake\n\nStatus: Obsolete. Superseded by\n[the tool](tool.md).\n\n\
         ## Decision\n\nStop.\n\n---\n**Decision Date**: 2026-01-05\n**Next Review**: 2026-03-01\n",
    );
    repo.write(
        "adr/tool.md",
        "# Tool\n\n- Conversation timestamp: 2026-02-09 22:27:24 +07:00\n\n## Decision\n\n\
         **Files changed (in place, no new version):**\n- `agent/tools.py`\n",
    );
    repo.hcl("import adr").ok().says("imported 2 entries");
    assert_eq!(
        repo.show("ENTRY-20260105-01")["superseded_by"],
        "ENTRY-20260209-01"
    );
    assert_eq!(
        repo.show("ENTRY-20260209-01")["files_changed"],
        json!(["agent/tools.py"])
    );
}

/// A refused import says why, and writes nothing.
#[track_caller]
fn refused(text: &str, options: &str, says: &str) {
    let repo = Repo::new();
    repo.write("OLD.md", text);
    repo.hcl(&format!("import OLD.md {options}"))
        .exits(2)
        .says(says);
    assert!(repo.ids("").is_empty());
}

#[test]
fn headings_that_read_two_ways_need_a_level() {
    let texts = [
        "## 2026-03-14\n### Brake\nText.\n### Notes\nMore.\n### Rule\nText.\n",
        "## Sprint (2026-03-14)\nTwo things.\n### Brake (2026-03-14)\n### Rule (2026-03-14)\n",
    ];
    for text in texts {
        refused(text, "", "`--level 2` if they are parts, or `--level 3`");
        assert_eq!(
            imported(text, "--level 3").1,
            ["2026-03-14 Brake", "2026-03-14 Rule"]
        );
        assert_eq!(imported(text, "--level 2").1.len(), 1);
        refused(text, "--level 4", "no heading of level 4");
    }
    let template = "## 2026-03-14\n### Guess\nA\n## 2026-03-15\n### Guess\nB\n";
    refused(template, "", "--level 2");
}

#[test]
fn a_day_with_a_remark_is_still_a_day() {
    let text = "## 2026-03-14 (second week)\n### Brake\nText.\n### Rule (reverted)\nText.\n";
    let (_, _, result) = imported(text, "");
    assert_eq!(each(&result, "status"), json!(["shipped", "reverted"]));
    assert_eq!(
        result["readings"],
        json!([{"entry": "heading", "level": 3, "count": 2}])
    );
}

#[test]
fn two_changes_never_become_one_entry_in_silence() {
    let texts = [
        "## 2026-03-14 — Sprint\n### Brake\n### Rule\n",
        "## 2026-03-14 — Brake\nText.\n### 2026-03-15 — Rule\n",
        "## 2026-03-14\n- Brake\n- Rule\n",
        "## 2026-03-14 (round 4)\n- Brake\n- Rule\n",
        "- 2026-03-14\n  - Brake\n  - Rule\n",
        "- 2026-03-14: Brake\n  and more\n  - 2026-03-15: Rule\n",
        "## 2026-03-14 — Brake\n## Notes\n- 2026-03-15: Rule\n",
    ];
    for text in texts {
        let caveat = json!({"id": A, "caveat": "several-changes", "line": 3});
        assert_eq!(imported(text, "").2["caveats"], json!([caveat]), "{text}");
    }
}

#[test]
fn a_broken_fence_hides_no_entry() {
    let (nested, rule) = ("```md\n```sh\nls\n```\n```\n", "## 2026-02-01 Rule\n");
    for rest in [
        format!("```\ncode\n{rule}"),
        format!("```\ncode\n{rule}```sh\nls\n```\n"),
        format!("```\ncode\n{rule}```\nls\n```\n"),
        format!("{nested}{rule}```sh\nls\n```\n"),
        format!("{nested}## Rule\n**Date:** 2026-02-01\n```sh\nls\n```\n"),
    ] {
        let text = format!("## 2026-03-14 Brake\n{rest}");
        refused(&text, "", "code block never ends, or holds another");
    }
    let sound = format!("## 2026-03-14 Brake\n````md\n{rule}```sh\nls\n```\n````\n");
    assert_eq!(imported(&sound, "").1, ["2026-03-14 Brake"]);
}

#[test]
fn a_nul_byte_enters_no_entry() {
    let text = "## 2026-03-14 Brake\n\n## 2026-03-15 Ru\0le\n";
    refused(text, "", "OLD.md: line 3 holds a NUL byte");
}

#[test]
fn the_date_of_a_template_makes_no_entry() {
    let text = "## Template\nDate: 2026-01-01\n\n## Brake\nDate: 2026-03-14\n";
    assert_eq!(imported(text, "").1, ["2026-03-14 Brake"]);
}

#[test]
fn the_parser_says_what_a_heading_is() {
    let texts = [
        "## 2026-03-14 Brake\n- It writes:\n  ## 2020-01-01 Sample\n\n## 2026-02-01 Rule\n",
        "## 2026-03-14 Brake\n> ## 2020-01-01 Quoted\n\n## 2026-02-01 Rule\n",
        "## 2026-03-14 Brake\n##\u{a0}2026-02-01 Rule\n",
        "## 2026-03-14 Brake\n<details>\nText.\n</details>\n## 2026-02-01 Rule\n",
        "## Brake\n**Date:** 2026-03-14\n---\n## Rule\nDate: 2026-02-01\nBy: Ana\n---\n",
    ];
    assert_each_is_brake_and_rule(&texts);
}

#[test]
fn a_rows_title_is_its_first_text_after_the_date_or_the_column_given() {
    let text = "| Wer | Tag | Stand | Ort | Was | Wieso | Lage |\n|---|---|---|---|---|---|---|\n\
        | Ana | 2026-03-14 | v2 | agent/hooks.py | Brake | It went round and round | rejected |\n";
    let (repo, entries, _) = imported(text, "");
    assert_eq!(entries, ["2026-03-14 Brake"]);
    repo.hcl("import OLD.md --dry-run")
        .ok()
        .says("dated by `Tag` and titled by `Was`");
    let options = "--column title=wieso --column status=Lage --column files=Ort";
    let (_, entries, result) = imported(text, options);
    assert_eq!(entries, ["2026-03-14 It went round and round"]);
    assert_eq!(each(&result, "status"), json!(["proposed-not-shipped"]));
    assert_eq!(each(&result, "component"), json!(["hooks"]));
    refused(
        text,
        "--column title=Warum",
        "no table has a column `Warum`",
    );
    refused(text, "--column title", "FIELD=HEADER");
    refused(text, "--column colour=Was", "colour");
}

#[test]
fn two_columns_of_dates_need_a_choice() {
    let text =
        "| Proposed | Shipped | Change |\n|---|---|---|\n| 2026-02-01 | 2026-03-14 | Brake |\n";
    refused(text, "", "--column 'date=Proposed'");
    assert_eq!(
        imported(text, "--column date=Shipped").1,
        ["2026-03-14 Brake"]
    );
}

#[test]
fn a_file_about_one_change_is_one_entry() {
    let text = "# Brake\n## Summary\nDate: 2026-03-14\n## Design\nIt counts.\n";
    let (_, entries, result) = imported(text, "");
    assert_eq!(entries, ["2026-03-14 Brake"]);
    assert_eq!(result["unplaced"], json!([]));
}

#[test]
fn a_link_leads_from_the_records_own_folder() {
    let repo = Repo::new();
    for (folder, link, day) in [("a", "new.md", 1), ("b", "../b/new.md", 2)] {
        let status = format!("Superseded by [this]({link})");
        let old = record("Old", &format!("2026-01-0{day}"), &status);
        let new = record("New", &format!("2026-02-0{day}"), "Accepted");
        repo.write(&format!("adr/{folder}/old.md"), old);
        repo.write(&format!("adr/{folder}/new.md"), new);
    }
    repo.hcl("import adr --level 2")
        .exits(2)
        .says("one entry a file");
    assert_eq!(
        each(&repo.hcl("import adr --json").ok().json(), "superseded_by"),
        json!([null, "ENTRY-20260201-01", null, "ENTRY-20260202-01"])
    );
}

#[test]
fn a_quoted_status_is_none_and_words_that_may_be_one_are_named() {
    let text = "## 2026-03-01 Quoted\n\nThe tool said:\n\n> Status: rejected\n\n\
        ## 2026-03-02 Boxed\n\n> Status: rejected\n\n## 2026-03-03 ~~Struck~~\n\nText.\n\n\
        ## 2026-03-04 Lost\n\n- Outcome: abandoned, never merged\n\n\
        ## 2026-03-05 Won\n\n- Outcome: fewer errors\n";
    let (_, _, result) = imported(text, "");
    let entries = result["entries"].as_array().unwrap().iter();
    let statuses: Vec<_> = entries.map(|entry| &entry["status"]).collect();
    assert_eq!(
        statuses,
        [
            "shipped",
            "proposed-not-shipped",
            "shipped",
            "shipped",
            "shipped"
        ]
    );
    let caveats = result["caveats"].as_array().unwrap().iter();
    let remarks: Vec<_> = caveats.map(|caveat| &caveat["remark"]).collect();
    assert_eq!(remarks, ["~~Struck~~", "abandoned, never merged"]);
}

#[test]
fn a_dated_line_takes_the_form_that_follows_it() {
    let forms = [
        "[DAY 10:00:00] - **TITLE**\n\n## Decision\n\nSo.\n\n## Rationale\n\nWhy TITLE.\n\n## More\n\nText.\n\n",
        "## Decision\n\n* [DAY 10:00:00] TITLE\n\n## Rationale\n\n* Why TITLE.\n\n---\n\n",
    ];
    for form in forms {
        let copy = |day, title| form.replace("DAY", day).replace("TITLE", title);
        let copies = copy("2026-03-01", "Ask") + &copy("2026-03-02", "Stop");
        let (repo, entries, result) = imported(&format!("# Log\n\n{copies}# Other\n\nText.\n"), "");
        assert_eq!(entries, ["2026-03-01 Ask", "2026-03-02 Stop"]);
        let first = repo.read(result["entries"][0]["path"].as_str().unwrap());
        assert!(
            first.contains("Why Ask.") && !first.contains("Stop"),
            "{first}"
        );
        assert_eq!(first.matches("## Decision").count(), 1, "{first}");
        assert_eq!(result["unplaced"].as_array().unwrap().len(), 2, "{result}");
    }
}

#[test]
fn a_title_has_no_part_of_its_date() {
    let dates = [
        "2026-03-04T23:30:00-08:00",
        "Wed, 04 Mar 2026",
        "Wed,\u{a0}04\u{a0}Mar\u{a0}2026\u{a0}10:15\u{202f}AM",
        "[2026-03-04 10:15 UTC]",
        "Wed Mar 4 10:00:00 2026",
        "March 4–5, 2026",
        "04.03.26",
        "2026-03-04..06",
    ];
    for date in dates {
        for mark in ["-", "##"] {
            let text = format!("# Log\n\n{mark} {date} — Ask first\n");
            let (_, entries, _) = imported(&text, "--date-order dmy");
            assert_eq!(entries, ["2026-03-04 Ask first"], "{text}");
        }
    }
    let text = "# Log\n\n## 2026-03-04\n\n- Version: 1.1\n- Summary: Ask first\n";
    let (_, entries, result) = imported(text, "");
    assert_eq!(entries, ["2026-03-04 Ask first"]);
    assert_eq!(result["caveats"], json!([]));
}

#[test]
fn a_change_that_may_not_stand_is_never_shipped_in_silence() {
    let cases = [
        ("Status: Accepted, later reverted", "investigating", 1),
        ("Status: Approved, not yet deployed", "investigating", 1),
        ("Status: ❌", "investigating", 1),
        ("Status: ✅", "shipped", 0),
        ("> ⚠️ Superseded — refunds are back.", "shipped", 1),
        ("Rolled back on 2026-03-09.", "shipped", 1),
        ("- **VERDICT: REVERT.** No gain.", "shipped", 1),
        ("- Reverted the old hook.", "shipped", 0),
    ];
    for (line, status, notes) in cases {
        let (_, _, result) = imported(
            &format!("# Log\n\n## 2026-03-04 Ask (not guess)\n\n{line}\n"),
            "",
        );
        assert_eq!(result["entries"][0]["status"], status, "{line}");
        assert_eq!(result["caveats"].as_array().unwrap().len(), notes, "{line}");
    }
}

#[test]
fn a_title_keeps_its_own_marks_and_loses_a_links_address() {
    let text = "# Log\n\n## 2026-03-01 — /review runs tests\n\n## 2026-03-02: --force is gone\n\n\
        ## [3.0.0](https://example.com/v3) (2026-03-03)\n";
    let (_, entries, _) = imported(text, "");
    let expected = [
        "2026-03-01 /review runs tests",
        "2026-03-02 --force is gone",
        "2026-03-03 3.0.0",
    ];
    assert_eq!(entries, expected);
}

#[test]
fn a_heading_below_another_change_has_its_own_day() {
    let text = "# Log\n\n## 2026-03-02 — Ask\n\nText.\n\n### Addendum 2026-03-10\n\nMore.\n";
    let (_, entries, _) = imported(text, "--level 3");
    assert_eq!(entries, ["2026-03-10 Addendum"]);
}
