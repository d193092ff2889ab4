//! The config's `[budgets]`, and the size that they limit.

use std::path::Path;

use hcl_base::error::Result;
use hcl_base::tree::{Limit, Plan, Tree};
use hcl_prompt::files::Files;
use hcl_prompt::source::Source;
use hcl_prompt::{Builder, Size, written};

use super::{Layout, sources};
use crate::git::Repo;

#[derive(Debug, Clone)]
pub struct Budget {
    /// A source as in `prompts`. Each file of a glob has the whole budget.
    pub source: String,
    pub characters: usize,
    /// Where the config sets it.
    pub line: usize,
}

impl Budget {
    /// The sources that it limits, each with its label.
    pub fn prompts(
        &self,
        tree: &dyn Tree,
        layout: &Layout,
        repo: Option<&Repo>,
    ) -> Result<Vec<(String, Source)>> {
        let expanded = sources::expand(std::slice::from_ref(&self.source), tree, layout, repo)?;
        Ok(sources::distinct(expanded, tree))
    }
}

/// The strictest budget that limits a source.
pub fn of(budgets: &[Budget], source: &Source, tree: &dyn Tree, layout: &Layout) -> Option<usize> {
    let limits = |budget: &&Budget| {
        let prompts = budget.prompts(tree, layout, None).unwrap_or_default();
        prompts.iter().any(|(_, limited)| limited == source)
    };
    budgets
        .iter()
        .filter(limits)
        .map(|budget| budget.characters)
        .min()
}

/// In characters, with all that it imports. A folder is the sum of its files, and what is not there
/// is empty.
pub fn size(source: &Source, tree: &dyn Tree) -> Result<usize> {
    let prefix = Path::new("");
    let mut characters = 0;
    for path in written::files_at(tree, &source.path, &mut Vec::new()) {
        let name = source.name.clone();
        let body = Files { tree, prefix }.read(&Source { path, name })?;
        characters += Size::of(&Builder::of(body).fallback("").build().text()).characters;
    }
    Ok(characters)
}

/// What its size would be if each README or manifest that it imports were as in `earlier`.
pub fn size_by_own_growth(source: &Source, tree: &dyn Tree, earlier: &dyn Tree) -> Result<usize> {
    let mut unchanged = Plan::default();
    for path in written::reach_of(tree, source).references {
        let old = earlier.read(&path, Limit::TEXT)?;
        unchanged.write(path, old.unwrap_or_default());
    }
    size(source, &unchanged.over(tree))
}
