//! `dead-path`, on made-up instructions.

use crate::support::*;

const CODE: &str = "def route():\n    return 1\n\n\ndef other():\n    return 2\n";

fn with_files(repo: Repo, instructions: &str) -> Repo {
    repo.write("CLAUDE.md", instructions);
    repo.write("src/api/routes.py", CODE);
    repo.write("src/main.py", "print()\n");
    repo.commit("Instruct");
    repo.git("checkout -qb work");
    repo
}

/// The same on disk and once it is staged.
#[track_caller]
fn dead(repo: &Repo) -> Vec<String> {
    let messages = |options| {
        let mut found = repo.diagnostics(options);
        found.retain(|found| found["rule"] == "dead-path");
        Vec::from_iter(
            found
                .iter()
                .map(|found| found["message"].as_str().unwrap().to_owned()),
        )
    };
    let on_disk = messages("");
    repo.git("add -A");
    assert_eq!(on_disk, messages("--staged"));
    on_disk
}

#[test]
fn a_path_is_found_however_it_is_written_and_never_inside_another() {
    let named = [
        "See `src/api/routes.py`",
        "See [the routes](./src/api/routes.py#top)",
        "See [the routes](/src/api/routes.py)",
        "See \"src/api/routes.py:12\"",
        "See @src/api/routes.py",
        "See src/api/routes.py.",
        "See **src/api/routes.py**",
        "See src\\api\\routes.py",
        "See src/api/",
        "See `src/api/*.py`",
    ];
    let others = [
        "See routes.py, api/routes.py and src/",
        "See lib/src/api/routes.py and ../src/api/routes.py",
        "See src/api/routes.pyi, src/api-v2 and src/api.md",
        "See https://example.com/src/api/routes.py",
        "See src/api/never.py and src/api*",
    ];
    let repo = with_files(Repo::new(), &[&named[..], &others].concat().join("\n"));
    repo.sh("rm src/api/routes.py").ok();
    let found = dead(&repo);
    assert_eq!(found.len(), named.len(), "{found:#?}");
    for (position, message) in found.iter().enumerate() {
        assert!(message.starts_with(&format!("CLAUDE.md:{} ", position + 1)));
    }
    repo.hcl("review").ok().says("dead-path");
    repo.commit("Remove");
    let audit = repo.hcl("audit --json").ok().json();
    assert_eq!(audit["diagnostics"].as_array().unwrap().len(), named.len());
}

#[test]
fn a_new_name_is_given_only_for_the_same_content() {
    let repo = with_files(Repo::new(), "See src/api/routes.py\nSee src/api/\n");
    repo.sh("mv src/api src/http").ok();
    let found = dead(&repo);
    assert!(
        found[0].ends_with("moves to src/http/routes.py"),
        "{found:?}"
    );
    assert!(found[1].ends_with("moves to src/http"), "{found:?}");
    repo.hcl("check").says("write src/http/routes.py there");

    repo.write("src/http/routes.py", "import something_else\n");
    let found = dead(&repo);
    assert_eq!(found.len(), 2);
    assert!(found.iter().all(|message| message.ends_with("removes")));
}

#[test]
fn an_edited_line_is_left_alone_but_a_moved_file_or_new_line_endings_are_no_edit() {
    let repo = with_files(Repo::new(), "See src/api/routes.py\nUse src/main.py\n");
    repo.sh("rm -r src CLAUDE.md").ok();
    repo.write(
        "AGENTS.md",
        "\u{feff}See src/api/routes.py\r\nThere was src/main.py\r\n",
    );
    assert_eq!(
        dead(&repo),
        ["AGENTS.md:1 names src/api/routes.py, which this change removes"]
    );
}

#[test]
fn imports_and_skills_name_paths_from_their_own_folder_too() {
    let repo = Repo::new();
    repo.write("docs/rules.md", "See ../src/api/routes.py\n");
    repo.write("docs/other.md", "See src/api/routes.py\n");
    repo.write(
        ".claude/skills/a/SKILL.md",
        "Run tools/a.py\nRun src/main.py\n",
    );
    repo.write(".claude/skills/a/tools/a.py", "a = 1\n");
    repo.write(".claude/skills/a/src/main.py", "b = 1\n");
    let repo = with_files(repo, "@docs/rules.md\n");
    repo.sh("rm -r src .claude/skills/a/tools").ok();
    let expected = [
        ".claude/skills/a/SKILL.md:1 names tools/a.py, which this change removes",
        "docs/rules.md:1 names ../src/api/routes.py, which this change removes",
    ];
    assert_eq!(dead(&repo), expected);
}

#[cfg(unix)]
#[test]
fn a_path_that_is_ignored_or_behind_a_link_is_not_dead() {
    let repo = with_files(Repo::new(), "See src/api/routes.py\nSee src/api\n");
    repo.sh("mv src/api src/http && ln -s http src/api").ok();
    assert_eq!(dead(&repo), [""; 0]);
    repo.sh("rm src/api && echo api/ > .gitignore").ok();
    assert_eq!(dead(&repo), [""; 0]);
}

#[test]
fn init_and_audit_list_what_git_once_held_on_a_line_that_is_as_old() {
    let lines = "The routes of the whole service are in src/api/routes.py\nUse src/main.py\nSee src/never.py\n";
    let repo = with_files(Repo::agent(), lines);
    repo.git("rm -rq src");
    repo.commit("Remove");
    repo.git("mv CLAUDE.md AGENTS.md");
    repo.commit("Move");
    repo.replace("AGENTS.md", "Use", "There was");
    let run = repo.hcl("init --harness both").ok();
    run.says("AGENTS.md:1 names src/api/routes.py")
        .never_says("names src/main.py");

    let audit = repo.hcl("audit --json").ok().json();
    let [found] = &audit["diagnostics"].as_array().unwrap()[..] else {
        panic!("{audit}");
    };
    assert_eq!(found["rule"], "dead-path");
    assert!(found["entry"].is_null());
}

#[test]
fn an_import_is_a_path_even_as_a_bare_name() {
    let repo = Repo::new();
    repo.write("RULES.md", "Be kind.\n");
    let text = "@RULES.md\nSee RULES.md, or write to me@RULES.md\nAsk @src\n";
    let repo = with_files(repo, text);
    repo.sh("rm -r RULES.md src").ok();
    assert_eq!(
        dead(&repo),
        ["CLAUDE.md:1 names RULES.md, which this change removes"]
    );
}

#[test]
fn a_new_import_must_lead_somewhere() {
    let old = "@notes/old.md\n";
    let repo = with_files(Repo::new(), old);
    repo.write(".gitignore", "mine.md\n");
    repo.write("notes/git.md", "Sign commits.\n");
    let new =
        "@notes/gti.md\n@notes/git.md\n@mine.md\n@~/all.md\n`@notes/example.md`\nUse @scope/pkg\n";
    repo.write("CLAUDE.md", [old, new].concat());
    assert_eq!(
        dead(&repo),
        ["CLAUDE.md:2 names notes/gti.md, which is not there"]
    );
}
