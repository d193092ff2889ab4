use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::error::Result;
use hcl_base::tree::RepoPath;

use super::{Branch, Context, moves};
use crate::entry::Component;

pub const RULE: Rule = Rule {
    name: "dead-glob",
    default: Severity::Warning,
    fires_when: "A change moves a file of a component to a path that no component's globs match.",
    reason: "From then on the file would change without anyone being asked for an entry.",
    example: "`git mv prompts instructions`, with the config left as it was.",
    fix: "add the new place to `[components]` in the config",
};

pub fn check(context: &Context, branch: &Branch) -> Result<Vec<Diagnostic>> {
    let component = |path: &RepoPath| {
        let components = context.mapping.of(&context.layout.stored(path));
        components.first().copied()
    };
    let mut found = Vec::new();
    for (old, moves) in moves::of(context, branch, |old| component(old).is_some()) {
        if let Some((left, new)) = component(old).zip(moves.first())
            && moves.iter().all(|new| component(new).is_none())
        {
            found.push(report(context, left, old, new));
        }
    }
    Ok(found)
}

fn report(context: &Context, left: &Component, old: &RepoPath, new: &RepoPath) -> Diagnostic {
    let from = context.layout.stored(old);
    let to = context.layout.stored(new);
    let config = context.layout.config();
    let message = format!("{from} moved to {to}, which no component covers");
    let hint = format!("add \"{to}\" to `{left}` under `[components]` in {config}");
    RULE.at(new, 1, message).hint(hint)
}
