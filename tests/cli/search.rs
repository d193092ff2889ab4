use std::process::Stdio;

use crate::support::*;

/// Writes entry `E-<number>` with a title and one more section.
fn put(repo: &Repo, number: usize, title: &str, text: &str) {
    let id = format!("E-{number}");
    repo.write(
        &path_of(&id),
        entry(&id).replace("Stop early", title) + &format!("\n**Risk / watch-list.** {text}\n"),
    );
}

fn search(repo: &Repo, text: &str) -> Vec<String> {
    repo.run(&["query", "--format=ids", "--", text])
        .ok()
        .stdout
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn pasted_text_finds_its_entry() {
    let repo = Repo::new();
    let texts = [
        "guard.py:42",
        "SCHEMA_MISMATCH",
        "C++",
        "a lone \" quote",
        "title:(x OR y) AND -z^2~ [1 TO 5] *",
        "KeyError: 'total_usd' \\",
        "--max-turns=3",
        "::",
        "数据库连接超时",
        "ツールを繰り返し呼び出す",
        "에이전트가 반복한다",
        "Überlänge",
    ];
    put(
        &repo,
        99,
        "A decoy",
        "guard.py:7, a schema in C, and a mismatch; 连续 数量",
    );
    texts
        .iter()
        .enumerate()
        .for_each(|(number, text)| put(&repo, number, "Pasted", text));
    let parts = [
        ("连接", 8),
        ("库", 8),
        ("繰り返し", 9),
        ("에이전트", 10),
        ("uberlange", 11),
        ("\"", 3),
        ("E-7", 7),
        ("ERROR KeyError: 'total_usd'", 5),
    ];
    for (text, number) in texts.into_iter().zip(0..).chain(parts) {
        assert_eq!(search(&repo, text), [format!("E-{number}")], "{text}");
    }
}

#[test]
fn ranks_stems_takes_phrases_and_mends_a_typo() {
    let repo = Repo::new();
    put(&repo, 1, "Cap the retry budget", "Nothing.");
    put(
        &repo,
        2,
        "Other",
        "The budget for each retry caused a hallucination.",
    );
    assert_eq!(
        search(&repo, "retries"),
        ["E-1", "E-2"],
        "a title weighs more"
    );
    assert_eq!(search(&repo, "\"retry budget\""), ["E-1"]);
    assert!(search(&repo, "\"budget retry\"").is_empty());
    assert!(repo.ids("retry --phenotype data-gap").is_empty());
    let run = repo
        .hcl("query hallucinaton --json")
        .ok()
        .says("showing `hallucination`");
    assert_eq!(
        run.json()["entries"][0]["snippet"],
        "…for each retry caused a hallucination."
    );
    (3..26).for_each(|number| put(&repo, number, "More", "retry"));
    let found = repo.hcl("query retry --json").ok().json();
    assert_eq!(
        (
            found["total"].as_u64(),
            found["entries"].as_array().unwrap().len()
        ),
        (Some(25), 20)
    );
}

#[test]
fn the_cache_never_changes_an_answer() {
    const WORDS: [&str; 8] = [
        "apple", "brick", "cloud", "drums", "eagle", "flint", "grape", "honey",
    ];
    let (repo, mut dice) = (Repo::new(), Dice(4));
    let (mut commits, mut hits) = (vec![repo.git("rev-parse HEAD")], 0);
    for _ in 0..40 {
        // The words are of one length, so many edits keep the file's size.
        let mut words = |count: usize| {
            (0..count)
                .map(|_| dice.pick(&WORDS).unwrap())
                .collect::<Vec<_>>()
                .join(" ")
        };
        let (title, text, query) = (words(1), words(4), words(2));
        let number = dice.below(8);
        match dice.below(8) {
            0 => drop(repo.sh(&format!("rm -f {}", path_of(&format!("E-{number}"))))),
            1 => commits.push(repo.commit("Step")),
            2 => drop(repo.git(&format!("checkout -qf {}", dice.pick(&commits).unwrap()))),
            _ => put(&repo, number, &title, &text.repeat(1 + number % 2)),
        }
        let [cached, fresh] = [&repo, &repo.env("HCL_NO_CACHE", "1")]
            .map(|repo| repo.hcl(&format!("query --json {query}")).ok().json());
        assert_eq!(cached, fresh);
        hits += cached["total"].as_u64().unwrap();
    }
    assert!(hits > 20 && repo.sh("ls .git/hcl/*/search").status == 0);
}

#[cfg(unix)]
#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let repo = Repo::new();
    put(&repo, 1, "Title", "apple");
    repo.sh(&format!(
        "sleep 0.1; hcl query apple; cp -p {0} ../old; sed s/apple/brick/ ../old >{0}; touch -r ../old {0}",
        path_of("E-1")
    ))
    .ok();
    assert_eq!(
        (search(&repo, "brick").len(), search(&repo, "apple").len()),
        (1, 0)
    );
}

#[test]
fn parallel_queries_and_damaged_caches_give_the_right_answer() {
    let repo = Repo::new();
    (0..30).for_each(|number| {
        put(
            &repo,
            number,
            "Title",
            if number == 7 { "needle" } else { "hay" },
        )
    });
    let start = |_| {
        repo.command(HCL)
            .args(["query", "needle", "--format=ids"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for child in (0..8).map(start).collect::<Vec<_>>() {
        assert_eq!(child.wait_with_output().unwrap().stdout, b"E-7\n");
    }
    // Another version's cache has the right shape and another checksum.
    for damage in [
        "head -c 200 $file",
        "LC_ALL=C sed s/needl/noodl/ $file",
        "cat $file; echo 2",
        "true",
    ] {
        repo.sh(&format!(
            "for file in .git/hcl/*/search .git/hcl/*/entries; do ({damage}) >../t; cat ../t >$file; done"
        ))
        .ok();
        assert_eq!(search(&repo, "needle"), ["E-7"], "{damage}");
    }
}

#[test]
fn a_failure_is_searched_and_the_snippet_shows_the_rarest_word() {
    let repo = Repo::new();
    let padding = "Nothing else is of note here. ".repeat(8);
    let common = "The refund tool ran 77 times, e.g. late.";
    put(&repo, 1, "Decoy", common);
    put(
        &repo,
        2,
        "Prose",
        &format!("{common} {padding} It gave E_REFUND_77."),
    );
    put(&repo, 3, "Field", common);
    let failure = "failure: {tool: pay_back, error: E_REFUND_77 declined}\n\
        cases: [{name: partial-payout}]\nmodel: big-9\ncommit: null";
    repo.replace(&path_of("E-3"), "commit: null", failure);
    for text in ["pay_back", "declined", "partial-payout", "big-9"] {
        assert_eq!(search(&repo, text), ["E-3"], "{text}");
    }
    for text in ["E_REFUND_77", "refund tool ran times late E_REFUND_77"] {
        let found = repo.run(&["query", "--json", text]).ok().json();
        assert_eq!(found["total"], 2);
        for entry in found["entries"].as_array().unwrap() {
            let snippet = entry["snippet"].as_str().unwrap();
            assert!(snippet.contains("E_REFUND_77"), "{text}: {snippet}");
        }
    }
}
