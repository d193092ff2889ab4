//! Keeps Prettier and markdownlint off the log. They rewrite tables, quotes and white space, which
//! to the gate is an edit of every entry.

use hcl_base::error::Result;
use hcl_base::json::Loose;
use hcl_base::text;
use hcl_base::tree::{Limit, Plan, RepoPath, Tree};
use serde_json::json;

use super::document::Document;
use crate::changelog::Layout;

/// Where a project names the tools that it runs.
const MANIFESTS: [&str; 6] = [
    "package.json",
    ".pre-commit-config.yaml",
    "prek.toml",
    "lefthook.yml",
    ".lefthook.yml",
    "Makefile",
];

/// Has each tool ignore the log, in each folder from the log's up that uses the tool.
pub fn keep_off(
    tree: &dyn Tree,
    layout: &Layout,
    plan: &mut Plan,
    notes: &mut Vec<String>,
) -> Result<()> {
    let planned: Vec<_> = plan.paths().cloned().collect();
    for path in layout.home.ancestors() {
        let folder = Folder::read(tree, layout, path)?;
        if folder.has(".prettier") || folder.has("prettier.config.") || folder.names("prettier") {
            folder.ignore_in(".prettierignore", plan)?;
        }
        // There are two programs, which share their rules but not their way to ignore a file.
        let has_rules = folder.has(".markdownlint.") || folder.has(".markdownlintrc");
        let uses_cli = folder.has(".markdownlintignore")
            || text::regex!(r"markdownlint(?:-cli)?(?:[^\w.-]|$)").is_match(&folder.manifests);
        let uses_cli2 = folder.has(".markdownlint-cli2") || folder.names("markdownlint-cli2");
        let may_use_either = has_rules && !uses_cli && !uses_cli2;
        if uses_cli || may_use_either {
            folder.ignore_in(".markdownlintignore", plan)?;
        }
        // The log needs no such setting, so a config that cannot take it stops nothing.
        if (uses_cli2 || may_use_either)
            && let Err(error) = folder.ignore_in_cli2(plan, notes)
        {
            notes.push(format!("markdownlint-cli2 may rewrite the log: {error}"));
        }
    }
    for path in plan.paths().filter(|path| !planned.contains(path)) {
        notes.push(format!(
            "{path} now has the log ignored, since a reformatted entry counts as an edited one"
        ));
    }
    Ok(())
}

struct Folder<'a> {
    tree: &'a dyn Tree,
    path: RepoPath,
    files: Vec<String>,
    /// The text of its manifests and workflows.
    manifests: String,
    /// The log's folder and its index, as seen from here.
    log: String,
    toc: String,
}

impl<'a> Folder<'a> {
    fn read(tree: &'a dyn Tree, layout: &Layout, path: RepoPath) -> Result<Self> {
        let mut manifests = MANIFESTS.map(|name| path.child(name)).to_vec();
        let workflows = path.child(".github/workflows");
        for workflow in tree.list(&workflows).unwrap_or_default() {
            manifests.push(workflows.child(&workflow.name));
        }
        let text = |manifest: &RepoPath| tree.text(manifest, Limit::ENTRY).ok().flatten();
        let texts: Vec<_> = manifests.iter().filter_map(text).collect();
        let files = tree.list(&path)?.into_iter().map(|file| file.name);
        Ok(Self {
            tree,
            files: files.collect(),
            manifests: texts.join("\n"),
            log: layout.folder().seen_from(&path),
            toc: layout.toc().seen_from(&path),
            path,
        })
    }

    fn has(&self, prefix: &str) -> bool {
        self.files.iter().any(|name| name.starts_with(prefix))
    }

    fn names(&self, tool: &str) -> bool {
        self.manifests.contains(tool)
    }

    /// Adds the log to a file like `.gitignore`.
    fn ignore_in(&self, name: &str, plan: &mut Plan) -> Result<()> {
        let path = self.path.child(name);
        let before = self.tree.verbatim(&path, Limit::TEXT)?.unwrap_or_default();
        let ending = text::line_ending(&before);
        let known: Vec<_> = before
            .trim_start_matches('\u{feff}')
            .lines()
            .map(|line| line.trim().trim_matches('/'))
            .collect();
        let mut after = before.clone();
        for line in [format!("{}/", self.log), self.toc.clone()] {
            if known.contains(&line.trim_matches('/')) {
                continue;
            }
            if !after.is_empty() && !after.ends_with(ending) {
                after += ending;
            }
            after += &line;
            after += ending;
        }
        if after != before {
            plan.write(path, after);
        }
        Ok(())
    }

    /// It reads only the first config that it finds, so a new file must not hide another.
    fn ignore_in_cli2(&self, plan: &mut Plan, notes: &mut Vec<String>) -> Result<()> {
        let globs = [format!("{}/**", self.log), self.toc.clone()];
        let file = |extension| self.path.child(&format!(".markdownlint-cli2.{extension}"));
        let mut own_files = ["jsonc", "yaml", "cjs", "mjs"].map(file).into_iter();
        let package = self.path.child("package.json");
        let (mut config, keys): (_, &[&str]) = match own_files.find(|path| self.tree.exists(path)) {
            Some(script) if script.name().ends_with("js") => {
                let text = self.tree.text(&script, Limit::ENTRY)?.unwrap_or_default();
                if !text.contains(&self.log) {
                    notes.push(format!("add {} to `ignores` in {script}", json!(globs)));
                }
                return Ok(());
            }
            Some(path) => (Document::open(self.tree, path)?, &["ignores"]),
            None => match Document::open(self.tree, package)? {
                package if package.value()["markdownlint-cli2"].is_object() => {
                    (package, &["markdownlint-cli2", "ignores"])
                }
                _ => (Document::open(self.tree, file("yaml"))?, &["ignores"]),
            },
        };
        let known = keys
            .iter()
            .fold(config.value(), |map, key| &map[key])
            .clone();
        for glob in globs.map(|glob| json!(glob)) {
            if !known.items().contains(&glob) {
                config.push(keys, glob)?;
            }
        }
        config.save(plan);
        Ok(())
    }
}
