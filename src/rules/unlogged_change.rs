use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::error::Result;
use crate::text;
use std::collections::HashSet;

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

/// Whether a commit message says that the agent behaves as before. A squash leaves the trailer in mid-message.
pub fn is_excused(message: &str) -> bool {
    text::regex!(r"(?im-u)^[ \t]*harness-change:[ \t]*none\b").is_match(message)
}

pub fn check(context: &Context) -> Result<Vec<Diagnostic>> {
    let listed: HashSet<_> = context.new.iter().flat_map(|entry| entry.head.fields.files()).collect();
    let changed: Vec<_> = context
        .changed
        .iter()
        .filter(|file| !file.excused)
        .map(|file| (context.layout.stored(&file.path), file))
        .collect();
    let cover = context.mapping.cover(changed.iter().map(|(stored, _)| stored.as_str()));
    let is_listed = |path: &str| {
        listed.contains(path)
            || path.match_indices('/').any(|(end, _)| listed.contains(&path[..end]) || listed.contains(&path[..=end]))
    };
    let mut found = Vec::new();
    for (component, paths) in &cover.groups {
        for (stored, file) in
            changed.iter().filter(|(stored, _)| paths.contains(&stored.as_str()) && !is_listed(stored))
        {
            let message = format!("{stored} ({component}) changed, and no new entry lists it");
            found.push(Diagnostic { commit: file.commit.clone(), ..RULE.at(&file.path, 1, message) });
        }
    }
    Ok(found)
}
