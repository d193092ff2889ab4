//! Input past a limit is refused before it is loaded. The kernel holds each run to a cap on memory,
//! so a run that loads the input fails with another message.

use crate::support::*;

fn capped(repo: &Repo, line: &str) -> Run {
    repo.env("RAYON_NUM_THREADS", "2")
        .sh(&format!("ulimit -d 100000; exec hcl {line}"))
}

/// Results are parsed a record at a time, so only a single record can be too large.
fn one_record(values: usize) -> String {
    format!(r#"[{{"values": [{}0]}}]"#, "0,".repeat(values))
}

/// Takes no room on disk.
fn grow(repo: &Repo, path: &str, bytes: u64) {
    let file = std::fs::File::options()
        .create(true)
        .append(true)
        .open(repo.folder.join(path))
        .unwrap();
    file.set_len(bytes).unwrap();
}

#[test]
fn the_cap_stops_a_file_that_is_within_its_limit() {
    let repo = Repo::logged();
    grow(&repo, "run.jsonl", 256 << 20);
    capped(&repo, "trace show run.jsonl")
        .exits(2)
        .says("not enough memory")
        .never_says("limit of");
}

#[test]
fn running_out_of_memory_is_an_error_and_never_blocks_an_agent() {
    let repo = Repo::logged();
    repo.write("run.json", one_record(3_000_000));
    for command in ["trace show", "eval"] {
        capped(&repo, &format!("{command} run.json"))
            .exits(2)
            .says("not enough memory");
    }
    capped(&repo, "hook claude < run.json")
        .ok()
        .says("not enough memory");
}

#[test]
fn a_json_document_with_too_many_values() {
    let repo = Repo::logged();
    repo.write("run.json", one_record(16_000_000));
    for command in ["trace show", "eval"] {
        capped(&repo, &format!("{command} run.json"))
            .exits(2)
            .says("limit of 16 million values");
    }
}

#[test]
fn a_trace_or_an_eval_file_past_the_limit() {
    let repo = Repo::logged();
    grow(&repo, "run.jsonl", (256 << 20) + 1);
    let new = "new Fix --phenotype loop";
    for command in [
        "trace show",
        "trace add",
        "eval",
        &format!("{new} --trace"),
        &format!("{new} --eval-before run.jsonl --eval-after"),
    ] {
        capped(&repo, &format!("{command} run.jsonl"))
            .exits(2)
            .says("run.jsonl")
            .says("limit of 256 MiB");
    }
}

#[test]
fn an_entry_or_a_draft_past_the_limit() {
    let repo = Repo::logged();
    for path in [path_of(B), "draft.md".to_owned()] {
        repo.write(&path, entry(B));
        grow(&repo, &path, 4 << 30);
    }
    capped(&repo, "check")
        .exits(1)
        .says(B)
        .says("limit of 1 MiB");
    capped(&repo, "query").ok().says(A).says("limit of 1 MiB");
    capped(&repo, "show 02").exits(2).says("limit of 1 MiB");
    capped(&repo, "new --from draft.md")
        .exits(2)
        .says("draft.md")
        .says("limit of 1 MiB");
    grow(&repo, &path_of(A), 4 << 30);
    capped(&repo, "check").exits(1).says("entry-edited");
}

#[test]
fn frontmatter_that_nests_or_expands() {
    let laughs = (1..30).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)));
    let indented = (0..1000).map(|depth| format!("{}x:\n", " ".repeat(depth)));
    let cases = [
        (
            "a0: &a0 [x]\n".to_owned() + &laughs.collect::<String>(),
            "aliases",
        ),
        (
            format!("x: {}\n", "[".repeat(1_000_000)),
            "nested past 16 levels",
        ),
        (
            format!("x: {}\n", "{a: ".repeat(250_000)),
            "nested past 16 levels",
        ),
        (
            format!("x:\n{}a\n", "- ".repeat(500_000)),
            "nested past 16 levels",
        ),
        (indented.collect(), "nested past 16 levels"),
    ];
    let repo = Repo::logged();
    for (yaml, message) in cases {
        repo.write(&path_of(B), entry(B).replace("commit: null\n", &yaml));
        capped(&repo, "check").exits(1).says(B).says(message);
        capped(&repo, &format!("new --from {}", path_of(B))).says(message);
    }
}
