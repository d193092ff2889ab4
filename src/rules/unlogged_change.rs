use std::collections::HashSet;

use super::Context;
use crate::changelog::{Layout, read_entry};
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::EntryId;
use crate::error::Result;
use crate::text;
use crate::tree::RepoPath;

pub const RULE: Rule = Rule {
    name: "unlogged-change",
    default: Severity::Warning,
    fires_when: "A file of a component changed, no new entry lists it, and its commit has no `Harness-Change: none` \
        trailer.",
    reason: "A change without an entry is the next rule that nobody can explain.",
    example: "`prompts/system.md` gains a line in a pull request that has no entry.",
    fix: "log it with `hcl new`; if the agent behaves as before, end the commit message with `Harness-Change: \
        none`",
};

/// Whether a commit message says that the agent behaves as before. A squash leaves the trailer in mid-message. It
/// must count there, or a pull request that passed would turn the trunk red.
pub fn is_excused(message: &str) -> bool {
    text::regex!(r"(?im-u)^[ \t]*harness-change:[ \t]*none\b").is_match(message)
}

/// The files of new entries in the logs of subfolders.
fn logged_further_in(context: &Context) -> Vec<String> {
    let files = |path: &RepoPath| {
        let layout = Layout::at(&path.parent()?.parent()?.parent()?);
        let id = EntryId::of_file(path.name()).filter(|id| layout.entry(id) == *path)?;
        let fields = read_entry(context.tree, &layout, &id).ok()?.head.fields;
        let paths = fields
            .files()
            .filter(|_| fields.corrects.is_none())
            .filter_map(|stored| layout.resolve(stored));
        Some(
            paths
                .map(|path| context.layout.stored(&path))
                .collect::<Vec<_>>(),
        )
    };
    context
        .changed
        .iter()
        .filter(|file| file.added)
        .filter_map(|file| files(&file.path))
        .flatten()
        .collect()
}

pub fn check(context: &Context) -> Result<Vec<Diagnostic>> {
    let inner = logged_further_in(context);
    let listed = context
        .new
        .iter()
        .flat_map(|entry| context.log.logged_files(&entry.head));
    let listed: HashSet<_> = listed.chain(inner.iter().map(String::as_str)).collect();
    let changed: Vec<_> = context
        .changed
        .iter()
        .filter(|file| !file.excused)
        .map(|file| (context.layout.stored(&file.path), file))
        .collect();
    let cover = context
        .mapping
        .cover(changed.iter().map(|(stored, _)| stored.as_str()));
    let is_listed = |path: &str| {
        listed.contains(path)
            || path
                .match_indices('/')
                .any(|(end, _)| listed.contains(&path[..end]) || listed.contains(&path[..=end]))
    };
    let mut found = Vec::new();
    for (component, paths) in &cover.groups {
        for (stored, file) in changed
            .iter()
            .filter(|(stored, _)| paths.contains(&stored.as_str()) && !is_listed(stored))
        {
            let message = format!("{stored} ({component}) changed, and no new entry lists it");
            found.push(Diagnostic {
                commit: file.commit.clone(),
                ..RULE.at(&file.path, 1, message)
            });
        }
    }
    Ok(found)
}
