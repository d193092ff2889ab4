//! Files whose names hold a separator of Windows, or a character that git quotes.

use serde_json::json;

use crate::support::*;

#[test]
fn a_path_is_read_back_as_it_was_written() {
    for (file, stored) in [
        (r"hooks/a\b.py", r"hooks/a\b.py"),
        (r"a\b.py", r"./a\b.py"),
        ("a:b.py", "./a:b.py"),
    ] {
        let repo = Repo::new();
        repo.write(file, "STOP = 2\n");
        let named = format!("--file=./{file}");
        repo.new_entry("Fix", &[&named, "--component=hooks"]).ok();
        assert_eq!(repo.show(A)["files_changed"], json!([stored]));
        repo.passes("--strict");
        repo.commit("Fix");
        repo.run(&["why", &format!("{stored}:1")]).ok().says(A);
    }
}

#[test]
fn a_path_that_was_typed_on_windows_still_names_its_file() {
    let repo = Repo::new();
    let written = entry(A).replace("agent/hooks.py", r".\agent\hooks.py");
    repo.write(&path_of(A), written);
    assert_eq!(repo.show(A)["files_changed"], json!(["agent/hooks.py"]));
    repo.run(&["why", r"agent\hooks.py"]).ok().says(A);
}

#[test]
fn a_reworded_line_is_followed_in_a_file_that_git_quotes() {
    for file in ["prompts/a\"b.md", r"prompts/a\b.md", "prompts/a\tb.md"] {
        let repo = Repo::new();
        repo.write(file, "Never guess the name of a column.\n");
        repo.new_entry("Rule", &[]).ok();
        repo.commit("Rule");
        repo.replace(file, "Never", "Never ever");
        repo.commit("Reword");
        repo.run(&["why", &format!("{file}:1")]).ok().says(A);
    }
}

#[test]
fn a_logs_folder_is_not_taken_for_a_pattern() {
    let repo = Repo::agent();
    repo.write("app/[id]/prompts/system.md", "Be brief.\n");
    let home = repo.at("app/[id]");
    home.hcl("init").ok();
    repo.commit("Start a log");
    home.write("prompts/more.md", "Be kind.\n");
    home.new_entry("Kindness", &[]).ok().says("prompts/more.md");
    home.passes("");
}
