//! Prettier pads tables and rewrites frontmatter, which to the gate is an edit of every entry.

use crate::changelog::Layout;
use crate::error::Result;
use crate::text;
use crate::tree::{Limit, Plan, RepoPath, Tree};

/// Adds the log to `.prettierignore` in each folder, from the log's up, that uses Prettier.
pub fn keep_off(tree: &dyn Tree, layout: &Layout, plan: &mut Plan) -> Result<()> {
    for folder in layout.home.ancestors() {
        if !uses_prettier(tree, &folder)? {
            continue;
        }
        let path = folder.child(".prettierignore");
        let before = tree.verbatim(&path, Limit::TEXT)?.unwrap_or_default();
        let (mut after, ending) = (before.clone(), text::line_ending(&before));
        for line in [
            layout.folder().seen_from(&folder) + "/",
            layout.toc().seen_from(&folder),
        ] {
            if !before
                .lines()
                .any(|known| known.trim().trim_matches('/') == line.trim_matches('/'))
            {
                after.extend([
                    if after.is_empty() || after.ends_with('\n') {
                        ""
                    } else {
                        ending
                    },
                    &line,
                    ending,
                ]);
            }
        }
        if after != before {
            plan.write(path, after);
        }
    }
    Ok(())
}

fn uses_prettier(tree: &dyn Tree, folder: &RepoPath) -> Result<bool> {
    let has_config = tree.list(folder)?.iter().any(|file| {
        file.name.starts_with(".prettier") || file.name.starts_with("prettier.config.")
    });
    let mentions = |name| {
        tree.text(&folder.child(name), Limit::ENTRY)
            .is_ok_and(|text| text.is_some_and(|text| text.contains("prettier")))
    };
    Ok(has_config
        || ["package.json", ".pre-commit-config.yaml"]
            .into_iter()
            .any(mentions))
}
