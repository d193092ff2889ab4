use serde_json::Value;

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
    for layout in layouts {
        assert_eq!(
            imported(layout, "").1,
            ["2026-03-14 Brake", "2026-02-01 Rule"],
            "{layout}"
        );
    }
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
        [&serde_json::json!(1), &"A hook".into()]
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
