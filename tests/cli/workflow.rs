//! `hcl install github`. `.ci/forges.py` runs the steps of what it writes.

use serde_json::Value;

use crate::support::*;

const WORKFLOW: &str = ".github/workflows/hcl.yml";

#[test]
fn the_workflow_takes_the_git_url_and_keeps_a_users_changes() {
    let (repo, path) = (Repo::new(), WORKFLOW);
    repo.hcl("install github --dry-run")
        .ok()
        .says("fetch-depth: 0")
        .says("--git-url");
    assert!(!repo.exists(path));
    repo.hcl("install github --git-url https://user:token@example.com/hcl.git")
        .exits(2)
        .says("credential");
    repo.hcl("install github").ok();
    repo.replace(path, "ubuntu-latest", "self-hosted");
    repo.hcl("install github --git-url https://example.com/hcl.git")
        .ok()
        .says("is kept");
    let workflow = repo.read(path);
    assert!(
        workflow.contains("HCL_GIT_URL: \"https://example.com/hcl.git\"")
            && workflow.contains("self-hosted")
    );
}

#[test]
fn an_empty_url_or_revision_writes_nothing() {
    let repo = Repo::new();
    for (flags, empty) in [
        ("--git-url ''", "--git-url"),
        ("--git-url ' ' --rev v1", "--git-url"),
        ("--git-url https://example.com/hcl.git --rev=", "--rev"),
        ("--rev ' '", "--rev"),
    ] {
        repo.hcl(&format!("install git-hook claude github {flags}"))
            .exits(2)
            .says(&format!("`{empty}` is empty"));
        assert_eq!(repo.git("status --porcelain"), "");
        assert!(!repo.exists(".git/hooks/pre-commit"));
    }
}

#[test]
fn the_index_is_handed_over_only_to_a_workflow_with_the_job() {
    let repo = Repo::new();
    let config = repo.read(CONFIG);
    let handed_over = "index.update = \"trunk\"";
    repo.hcl("install github").ok().says(handed_over);
    let added = "update = \"trunk\"\n";
    assert_eq!(repo.read(CONFIG).replacen(added, "", 1), config);
    repo.hcl("install github").ok().says("nothing changed");

    repo.write(CONFIG, &config);
    repo.hcl("install github").ok().says(handed_over);

    repo.write(CONFIG, &config);
    repo.replace(WORKFLOW, " hcl index\n", " hcl index --check\n");
    repo.hcl("install github").ok().says("has no job");
    assert_eq!(repo.read(CONFIG), config);
}

#[test]
fn two_branches_merge_cleanly_and_the_job_lists_their_entries() {
    let repo = Repo::logged();
    repo.hcl("install github").ok();
    repo.commit("Check the log");
    repo.git("clone -q --bare . ../origin.git && git remote add origin ../origin.git");
    let branches = [("one", "2026-03-15"), ("two", "2026-03-16")];
    for (branch, day) in branches {
        repo.git(&format!("checkout -qb {branch} main"));
        repo.write(&format!("hooks/{branch}.py"), "STOP = 2\n");
        let title = format!("Fix {branch}");
        repo.env("HCL_TODAY", day).new_entry(&title, &[]).ok();
        repo.commit(&title);
    }
    let ci = repo.env("HCL_TODAY", "2026-03-16").env("CI", "true");
    for (branch, _) in branches {
        let before = ci.git("rev-parse main");
        ci.git(&format!(
            "checkout -q --detach main && git merge -q --no-ff {branch}"
        ));
        ci.passes("--strict --base main");
        ci.git("checkout -qB main && git push -q origin main");
        ci.passes(&format!("--base {before}"));
    }
    assert!(!ci.read(TOC).contains("Fix one"));

    let workflow: Value = serde_yaml::from_str(&ci.read(WORKFLOW)).unwrap();
    let steps = workflow["jobs"]["index"]["steps"].as_array().unwrap();
    let script = steps.last().unwrap()["run"].as_str().unwrap();
    ci.env("GITHUB_REF", "refs/heads/main").sh(script).ok();
    let index = ci.git(&format!("-C ../origin.git show main:{TOC}"));
    assert!(index.contains("Fix one") && index.contains("Fix two"));
    ci.passes("--strict --base main~");
}

#[test]
fn two_logs_share_no_name_of_a_job_a_branch_or_a_file() {
    let repo = Repo::agent();
    repo.sh("hcl init --team && hcl install github")
        .ok()
        .says("`hcl check`")
        .says("forks")
        .says("HCL_DEPLOY_KEY");
    repo.at("bots/a")
        .sh("hcl init --team && hcl install github --git-url https://example.com/hcl.git")
        .ok()
        .says("`hcl check (bots/a)`")
        .never_says("forks");
    let names = ["hcl", "hcl-bots-a"].map(|file| {
        let text = repo.read(&format!(".github/workflows/{file}.yml"));
        let jobs = serde_yaml::from_str::<Value>(&text).unwrap()["jobs"].take();
        [
            &jobs["check"]["name"],
            &jobs["index"]["name"],
            &jobs["index"]["concurrency"],
        ]
        .map(Value::clone)
    });
    assert_eq!(names[0], ["hcl check", "hcl index", "hcl-index"]);
    assert_eq!(
        names[1],
        [
            "hcl check (bots/a)",
            "hcl index (bots/a)",
            "hcl-index-bots-a"
        ]
    );
    repo.at("bots-a")
        .sh("hcl init && hcl install github")
        .exits(2)
        .says("does not check this log");
}
