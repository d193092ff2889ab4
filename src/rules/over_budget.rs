use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::error::{Error, Result};
use hcl_base::text::count;
use hcl_base::tree::{Followed, Tree};
use hcl_prompt::source::Source;

use super::{Branch, Context, Merge, cuts, moves};
use crate::changelog::budgets::{self, Budget};
use crate::changelog::sources;

pub const RULE: Rule = Rule {
    name: "over-budget",
    default: Severity::Error,
    fires_when: "A change leaves a prompt over its budget in `[budgets]`, and larger than it was. \
        Growth of an imported README or manifest alone does not count. A merge is judged against \
        its larger parent, and on the trunk it only warns.",
    reason: "Instructions only ever grow, and each rule weakens the others. A budget makes whoever \
        adds one look for one to cut.",
    example: "`\"CLAUDE.md\" = 12000`, and a change takes that file from 11,900 characters to 12,300.",
    fix: "pair the addition with a cut",
};

pub fn check(context: &Context, branch: &Branch) -> Result<Vec<Diagnostic>> {
    let mut found = Vec::new();
    let Some(base) = branch.base else {
        return Ok(found);
    };
    let mut budgets: Vec<_> = context.config.budgets.iter().collect();
    budgets.sort_by_key(|budget| budget.characters);
    let mut judged = Vec::new();
    for budget in budgets {
        for (label, source) in budget.prompts(context.tree, context.layout, None)? {
            if judged.contains(&source) {
                continue;
            }
            judged.push(source.clone());
            let real = Followed::of(context.tree, &source.path).map(|followed| followed.real);
            if !real.is_some_and(|real| context.tree.exists(&real)) {
                found.extend(leads_nowhere(context, branch, budget, &source));
                continue;
            }
            let size = budgets::size(&source, context.tree)
                .map_err(|cause| unmeasured(context, budget, cause))?;
            if size > budget.characters && !branch.git.would_ignore(&source.path) {
                let over = Over {
                    label,
                    source,
                    size,
                    budget,
                };
                found.extend(over.finding(context, branch, branch.git.merge(base)?)?);
            }
        }
    }
    Ok(found)
}

/// A prompt that is over its budget. It may have been so before.
struct Over<'a> {
    label: String,
    source: Source,
    size: usize,
    budget: &'a Budget,
}

impl Over<'_> {
    fn finding(
        &self,
        context: &Context,
        branch: &Branch,
        merge: Option<Merge>,
    ) -> Result<Option<Diagnostic>> {
        let parents = merge.iter().flat_map(|merge| &merge.parents);
        let trees = parents.map(|parent| parent as &dyn Tree);
        let former = self.former_source(context, branch);
        let mut earlier = (context.before, size_in(&former, context.before));
        for tree in trees {
            let size = size_in(&self.source, tree);
            if size > earlier.1 {
                earlier = (tree, size);
            }
        }
        let (tree, was) = earlier;
        let own = budgets::size_by_own_growth(&self.source, context.tree, tree)?;
        if self.size.min(own) <= was {
            return Ok(None);
        }
        let message = format!(
            "{} grows from {was} to {}, and its budget is {}",
            self.label,
            count(self.size, "character"),
            self.budget.characters
        );
        let excess = self.size - was.max(self.budget.characters);
        let mut hint = format!("{} of {} or more", RULE.fix, count(excess, "character"));
        hint += &cuts::candidates(context, &self.source, &former, tree)?;
        let mut found = RULE.at(&self.source.path, 1, message).hint(hint);
        if merge.as_ref().is_some_and(|merge| merge.is_on_trunk) {
            found.severity = Severity::Warning;
        }
        Ok(Some(found))
    }

    /// A prompt does not grow by being renamed.
    fn former_source(&self, context: &Context, branch: &Branch) -> Source {
        let mut former = self.source.clone();
        if !context.before.exists(&former.path) {
            let mut moves = moves::of(context, branch, |_| true).into_iter();
            if let Some((old, _)) = moves.find(|(_, new)| new.contains(&&self.source.path)) {
                former.path = old.clone();
            }
        }
        former
    }
}

/// A name that the file did not have yet cannot be read, and is empty.
fn size_in(source: &Source, earlier: &dyn Tree) -> usize {
    budgets::size(source, earlier).unwrap_or_default()
}

/// A mistyped or outdated path would hold nothing, in silence. A glob may wait for its first file.
fn leads_nowhere(
    context: &Context,
    branch: &Branch,
    budget: &Budget,
    source: &Source,
) -> Option<Diagnostic> {
    let is_new = branch.reconfigured.is_some() || context.before.exists(&source.path);
    if sources::has_wildcard(&budget.source) || !is_new {
        return None;
    }
    let message = format!("there is no {}, so its budget holds nothing", budget.source);
    let found = RULE.at(context.layout.config(), budget.line, message);
    Some(Diagnostic {
        severity: Severity::Warning,
        ..found.hint("write the prompt's path there, or remove the line")
    })
}

fn unmeasured(context: &Context, budget: &Budget, cause: Error) -> Error {
    let place = format!("{}:{}", context.layout.config(), budget.line);
    cause
        .within(format!("the size of {} is unknown", budget.source))
        .within(place)
}
