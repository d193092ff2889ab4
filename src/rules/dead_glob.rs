use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::error::Result;
use crate::tree::{Limit, RepoPath, Tree};
use std::collections::HashSet;

pub const RULE: Rule = Rule {
    name: "dead-glob",
    default: Severity::Warning,
    fires_when: "A change moves a file out of its component's globs.",
    reason: "From then on the file would change without anyone being asked for an entry.",
    example: "`git mv prompts instructions`, with the config left as it was.",
    fix: "add the new place to `[components]` in the config",
};

/// Beyond this many new files, only equal names count as a move.
const MOST_COMPARED: usize = 200;

pub fn check(context: &Context) -> Result<Vec<Diagnostic>> {
    let components = |path: &RepoPath| context.mapping.of(&context.layout.stored(path));
    let added: Vec<_> = context
        .changed
        .iter()
        .filter(|file| file.added)
        .map(|file| &file.path)
        .collect();
    let mut contents = None;
    let mut found = Vec::new();
    for old in context
        .changed
        .iter()
        .filter(|file| file.removed)
        .map(|file| &file.path)
    {
        let Some(component) = components(old).first().copied() else {
            continue;
        };
        let contents = contents.get_or_insert_with(|| {
            added
                .iter()
                .take(MOST_COMPARED)
                .map(|path| lines(context.tree, path))
                .collect::<Vec<_>>()
        });
        let was = lines(context.before, old);
        let alike = |index: usize| {
            contents
                .get(index)
                .is_some_and(|now| 2 * now.intersection(&was).count() > now.len().max(was.len()))
        };
        let moves: Vec<_> = added
            .iter()
            .enumerate()
            .filter(|(index, new)| new.name() == old.name() || alike(*index))
            .collect();
        if let Some((_, new)) = moves
            .first()
            .filter(|_| moves.iter().all(|(_, new)| components(new).is_empty()))
        {
            let [from, to] = [old, new].map(|path| context.layout.stored(path));
            let hint = format!(
                "add \"{to}\" to `{component}` under `[components]` in {}",
                context.layout.config()
            );
            found.push(
                RULE.at(
                    new,
                    1,
                    format!("{from} moved to {to}, which no component covers"),
                )
                .hint(hint),
            );
        }
    }
    Ok(found)
}

fn lines(tree: &dyn Tree, path: &RepoPath) -> HashSet<String> {
    let text = tree
        .text(path, Limit::ENTRY)
        .ok()
        .flatten()
        .unwrap_or_default();
    text.lines()
        .map(|line| line.trim().to_owned())
        .filter(|line| !line.is_empty())
        .collect()
}
