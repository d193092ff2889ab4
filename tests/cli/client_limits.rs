//! The limits of the clients, on made-up instructions.

use crate::support::*;

/// Lines of 1,024 bytes, in about half as many characters.
fn kibibytes(count: usize) -> String {
    ("é".repeat(511) + ".\n").repeat(count)
}

fn places(found: &[serde_json::Value]) -> Vec<String> {
    let cuts = found.iter().filter(|found| found["rule"] == "client-limit");
    cuts.map(|cut| format!("{}:{}", cut["path"].as_str().unwrap(), cut["line"]))
        .collect()
}

fn linted(repo: &Repo, file: &str) -> Vec<String> {
    let output = repo.hcl(&format!("prompt lint {file} --json")).ok().json();
    places(output["diagnostics"].as_array().unwrap())
}

#[test]
fn codex_counts_bytes_from_the_top_down() {
    let repo = Repo::new();
    repo.write("AGENTS.md", kibibytes(32));
    assert!(linted(&repo, "AGENTS.md").is_empty());
    repo.write("AGENTS.md", kibibytes(33));
    assert_eq!(linted(&repo, "AGENTS.md"), ["AGENTS.md:33"]);
    repo.write("a/b/AGENTS.md", kibibytes(5));
    assert_eq!(linted(&repo, "a/b/AGENTS.md AGENTS.md"), ["AGENTS.md:33"]);
    repo.write("AGENTS.md", kibibytes(30));
    assert_eq!(linted(&repo, "a/b/AGENTS.md"), ["a/b/AGENTS.md:3"]);
    repo.write("AGENTS.override.md", kibibytes(28));
    assert_eq!(linted(&repo, "a/b/AGENTS.md"), ["a/b/AGENTS.md:5"]);
    repo.write(".codex/config.toml", "project_doc_max_bytes = 65536\n");
    assert!(linted(&repo, "a/b/AGENTS.md").is_empty());
}

#[cfg(unix)]
#[test]
fn the_target_of_a_symlink_is_cut_too() {
    let repo = Repo::new();
    repo.write("CLAUDE.md", kibibytes(40));
    assert!(linted(&repo, "CLAUDE.md").is_empty());
    std::os::unix::fs::symlink("CLAUDE.md", repo.folder.join("AGENTS.md")).unwrap();
    assert_eq!(linted(&repo, "CLAUDE.md"), ["CLAUDE.md:33"]);
    assert_eq!(linted(&repo, "AGENTS.md"), ["CLAUDE.md:33"]);
    repo.commit("Add instructions");
    repo.git("checkout -qb work");
    repo.write("CLAUDE.md", kibibytes(41));
    assert_eq!(places(&repo.diagnostics("")), ["CLAUDE.md:33"]);
}

#[test]
fn a_skill_is_held_to_the_lengths_of_the_spec() {
    let repo = Repo::new();
    let lint = |name: &str, description: &str| {
        let skill =
            format!("\u{feff}---\r\nname: {name}\r\ndescription: {description}\r\n---\r\nHi.\r\n");
        repo.write("s/SKILL.md", skill);
        linted(&repo, "s/SKILL.md")
    };
    let longest = "é".repeat(1024);
    assert!(lint(&"n".repeat(64), &format!("'{longest}'")).is_empty());
    assert_eq!(lint(&"n".repeat(65), "Short."), ["s/SKILL.md:2"]);
    assert_eq!(lint("s", &format!("Use for: {longest}")), ["s/SKILL.md:3"]);
    assert_eq!(
        lint("s", &format!(">\r\n  {longest}\r\n  the rest")),
        ["s/SKILL.md:3"]
    );
    repo.hcl("prompt lint s/SKILL.md")
        .says("before \"the rest\"");
}

#[test]
fn check_warns_of_the_cuts_that_a_changed_file_has_or_causes() {
    let repo = Repo::new();
    repo.write("AGENTS.md", kibibytes(1));
    repo.write("a/AGENTS.md", kibibytes(5));
    repo.write("b/AGENTS.md", kibibytes(40));
    repo.commit("Add instructions");
    repo.git("checkout -qb work");
    repo.write("b/notes.txt", "Unrelated.\n");
    assert!(places(&repo.diagnostics("")).is_empty());
    repo.write("AGENTS.md", kibibytes(30));
    let cuts = ["a/AGENTS.md:3", "b/AGENTS.md:3"];
    assert_eq!(places(&repo.diagnostics("")), cuts);
    repo.git("add -A");
    assert_eq!(places(&repo.diagnostics("--staged")), cuts);
    repo.commit("Say more");
    repo.hcl("review --base main").says("`client-limit`");
}
