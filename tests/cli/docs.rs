//! Holds the docs to the product. `HCL_BLESS=1 cargo test docs` writes the generated pages.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{HCL, PROJECT, Repo};

fn pages() -> Vec<PathBuf> {
    let project = Path::new(PROJECT);
    let mut pages = vec![project.join("README.md"), project.join("CHANGELOG.md")];
    for folder in ["docs", "docs/reference", "docs/contributing"] {
        let files = fs::read_dir(project.join(folder)).unwrap();
        pages.extend(files.map(|file| file.unwrap().path()));
    }
    pages.retain(|page| page.extension().is_some_and(|end| end == "md"));
    pages
}

fn generated(name: &str, content: &str) {
    let path = Path::new(PROJECT).join(name);
    if std::env::var_os("HCL_BLESS").is_some() {
        fs::write(&path, content).unwrap();
    }
    assert!(
        fs::read_to_string(&path).is_ok_and(|known| known == content),
        "{name} is stale: run `HCL_BLESS=1 cargo test docs`"
    );
}

#[test]
fn the_rules_page_is_what_explain_says() {
    let rules = Repo::folder().hcl("explain --format markdown").ok().stdout;
    let intro = "# Rules\n\n<!-- Generated from `hcl explain --format markdown`. -->\n\n\
        Structure is an error. A guess about wording is only a warning. `hcl check --strict` fails on warnings too, and\n\
        [`[rules]`](../config.md#keys) sets a rule to `error`, `warning` or `off`; the first four are always errors.\n\n\
        The first five judge every entry. The others judge only new entries, new flips and new changes: a frozen\n\
        entry cannot be mended, so no upgrade or change of settings turns it red. The rules from `tool-catalog` on\n\
        are those of [`hcl prompt lint`](../pruning.md#diff-and-lint).\n\n";
    generated("docs/reference/rules.md", &format!("{intro}{rules}"));
}

#[test]
fn the_command_reference_is_what_help_says() {
    fn section(repo: &Repo, command: &str) -> String {
        let help = repo.hcl(&format!("{command} --help")).ok().stdout;
        let listing = help
            .lines()
            .skip_while(|line| !line.ends_with(':'))
            .take_while(|line| !["Options:", "Arguments:"].contains(line));
        let names = listing
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .filter(|name| !matches!(*name, "" | "help"));
        let text: Vec<_> = help.trim_end().lines().map(str::trim_end).collect();
        let own = format!("\n## `hcl{command}`\n\n```text\n{}\n```\n", text.join("\n"));
        names.fold(own, |page, name| {
            page + &section(repo, &format!("{command} {name}"))
        })
    }
    generated(
        "docs/reference/commands.md",
        &format!(
            "# Commands\n\n<!-- Generated from `hcl --help`. -->\n{}",
            section(&Repo::folder(), "")
        ),
    );
}

/// Each `console` block of the README and the docs must be part of what the tour prints.
#[cfg(unix)]
#[test]
fn sample_output_is_the_tours_real_output() {
    let repo = Repo::folder().env("HCL", HCL).env("COLUMNS", "100");
    let tour = repo
        .feed(
            "bash",
            &[&format!("{PROJECT}/examples/tour.sh"), "tour"],
            "",
        )
        .ok();
    let tour = tour
        .says("error[multiple-components]")
        .says("error[entry-edited]")
        .stdout;
    let hashes = regex::Regex::new(r"\b[0-9a-f]{7}\b").unwrap();
    let unhashed = |text: &str| hashes.replace_all(text, "HASH").into_owned();
    let mut blocks = 0;
    for page in pages() {
        for block in fs::read_to_string(&page)
            .unwrap()
            .split("```console\n")
            .skip(1)
        {
            let block = block.split("\n```\n").next().unwrap();
            assert!(
                unhashed(&tour).contains(&unhashed(block)),
                "{page:?} shows what the tour does not print:\n{block}"
            );
            blocks += 1;
        }
    }
    assert!(blocks >= 3);
}

#[test]
fn completions_know_the_commands_and_values() {
    Repo::folder()
        .hcl("completions bash")
        .ok()
        .says("supersede")
        .says("silent-deflect");
}

/// The anchors that a forge makes of a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let mut words = heading.trim_start_matches('#').trim().to_lowercase();
        words.retain(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
        words.replace(' ', "-")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let links = regex::Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let mut broken = Vec::new();
    for page in &pages() {
        for link in links.captures_iter(&fs::read_to_string(page).unwrap()) {
            let target = match &link[1] {
                "" => page.clone(),
                path => page.parent().unwrap().join(path),
            };
            let leads_somewhere = match link.get(2) {
                None => target.exists(),
                Some(anchor) => fs::read_to_string(&target)
                    .is_ok_and(|text| anchors(&text).iter().any(|own| own == anchor.as_str())),
            };
            if !leads_somewhere {
                broken.push(format!("{}: {}", page.display(), &link[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
