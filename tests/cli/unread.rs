//! Files that hold an entry, and that no reader would find.

use crate::support::*;

fn in_entries(name: &str) -> String {
    format!("harness_changelog/entries/{name}")
}

#[test]
fn a_misnamed_entry_fails_until_it_is_moved() {
    let repo = Repo::logged();
    let names = [
        "{}.md.txt",
        "{}.markdown",
        "{}",
        "2026/03/{}.md",
        ".{}.md",
        "{}.md.orig",
    ];
    for name in names.map(|name| name.replace("{}", B)) {
        for options in ["", "--staged"] {
            repo.write(&in_entries(&name), entry(B));
            repo.git("add -A");
            repo.hcl("query").ok().says("skipped").says(&name);
            repo.at("agent").fails_until_mended(options, "unread-entry");
            assert_eq!(repo.read(&path_of(B)), entry(B));
            repo.hcl("query").ok().says(B).never_says("skipped");
            repo.git("reset -q --hard && git clean -qfd");
        }
    }
}

#[test]
fn a_misnamed_entry_never_overwrites_another() {
    let repo = Repo::logged();
    let titled = |id: &str, title: &str| entry(id).replace("Stop early", title);
    repo.write(&in_entries("a.txt"), titled(B, "Free"));
    repo.write(&in_entries("b.txt"), titled(B, "Twin"));
    repo.write(&in_entries("c.txt"), titled(A, "Taken"));
    repo.fails_until_mended("", "unread-entry");
    let listed = repo.hcl("query").ok();
    listed.says("First").says("Free").says("Twin").says("Taken");
}

#[test]
fn backups_copies_and_other_files_are_passed_over() {
    let repo = Repo::logged();
    let logged = repo.read(&path_of(A));
    for name in ["{}.md~", "{}.md.orig", "{}.md.bak", "#{}.md#", "{}.md~HEAD"] {
        let older = logged.replace("First", "Frist");
        repo.write(&in_entries(&name.replace("{}", A)), older);
    }
    repo.write(&in_entries("old/copy.md"), logged);
    for name in [
        "AGENTS.md",
        "CLAUDE.md",
        "gemini.md",
        "README.md",
        "notes/todo.md",
    ] {
        repo.write(&in_entries(name), "Never edit these.\n");
    }
    repo.write(
        &in_entries("post.txt"),
        "---\ntitle: A post\ndate: 2026-03-14\n---\n",
    );
    repo.write(
        &in_entries("form.txt"),
        entry(B).replace("2026-03-14", "YYYY-MM-DD"),
    );
    repo.write(&in_entries("chart.png"), [0x89, 0xff, 0]);
    repo.passes("--strict");
    repo.hcl("query").ok().never_says("skipped");
    repo.commit("Notes");
    repo.write(&in_entries("AGENTS.md"), "Use hcl.\n");
    repo.passes("--strict");
}

#[test]
fn a_moved_entry_is_reported_once() {
    let repo = Repo::logged();
    repo.git(&format!("mv {0} {0}.txt", path_of(A)));
    assert_eq!(repo.errors(""), ["entry-removed"]);
    repo.fails_until_mended("", "entry-removed");
}

#[test]
fn a_misnamed_entry_that_the_base_holds_only_warns() {
    let repo = Repo::logged();
    repo.write(&in_entries("lost.txt"), entry(B));
    repo.commit("Misnamed");
    repo.hcl("check").ok().says("warning[unread-entry]");
    assert_eq!(repo.errors("--base HEAD~"), ["unread-entry"]);
    repo.log("Next", &[]).ok();
    repo.git("add -A");
    repo.passes("--staged --strict");
}

#[test]
fn an_ignored_entry_is_named_at_once_and_fails_until_it_is_added() {
    for options in ["", "--staged"] {
        let repo = Repo::new();
        repo.write(".gitignore", "*.md\n");
        repo.commit("Ignore Markdown");
        let written = repo.log("First", &[]).ok();
        written.says("warning[unread-entry]").says("git add -f");
        repo.hcl("query").ok().says(A).never_says("skipped");
        repo.git("add -A");
        repo.fails_until_mended(options, "unread-entry");
        assert_eq!(repo.git(&format!("ls-files {}", path_of(A))), path_of(A));

        repo.write(&in_entries("next.txt"), entry(B));
        repo.fails_until_mended("", "unread-entry");
    }
}
