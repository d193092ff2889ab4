//! The rules of a prompt that are the likeliest to spare.

use std::cmp::Reverse;
use std::collections::HashSet;

use hcl_base::error::Result;
use hcl_base::text;
use hcl_base::tree::{Limit, RepoPath, Tree};
use hcl_prompt::rules::{self, Rule};
use hcl_prompt::source::Source;
use hcl_prompt::written;

use super::Context;
use crate::coverage::authors::{self, Authors};
use crate::coverage::words::flatten;

const MOST: usize = 3;

/// Lines for a hint. Only rules that stood in `former` are named, since the new ones are the
/// addition.
pub fn candidates(
    context: &Context,
    source: &Source,
    former: &Source,
    earlier: &dyn Tree,
) -> Result<String> {
    let old = rules_of(former, earlier);
    let old: HashSet<_> = old.iter().map(|(_, rule)| flatten(&rule.text)).collect();
    let mut rules = rules_of(source, context.tree);
    rules.retain(|(_, rule)| old.contains(&flatten(&rule.text)));
    rules.sort_by_key(|(_, rule)| Reverse(rule.text.chars().count()));

    let entries = authors::changes(context.tree, context.layout, context.log)?;
    let authors = Authors::new(&entries);
    let mut unexplained = Vec::new();
    let mut superseded = Vec::new();
    for (path, rule) in &rules {
        let line = format!(
            "{}:{} ({} characters) \"{}\"",
            context.layout.stored(path),
            rule.origin.line,
            rule.text.chars().count(),
            text::shorten(&rule.text, 50)
        );
        match authors.of(&rule.text).first() {
            None => unexplained.push(line),
            Some(newest) if context.log.successor(&newest.head).is_some() => {
                superseded.push(format!("{line}, from {}", newest.head.id));
            }
            Some(_) => {}
        }
    }
    Ok(list("rules whose entry is superseded", &superseded)
        + &list("the longest rules without a recorded reason", &unexplained))
}

/// Without those of an imported README or manifest.
fn rules_of(source: &Source, tree: &dyn Tree) -> Vec<(RepoPath, Rule)> {
    let mut found = Vec::new();
    for path in written::reach_of(tree, source).files {
        let content = tree
            .text(&path, Limit::TEXT)
            .ok()
            .flatten()
            .unwrap_or_default();
        let name = source.name.as_deref().filter(|_| path == source.path);
        let lines = written::text_of(&content, path.as_str(), name).unwrap_or_default();
        found.extend(
            rules::sentences(&lines)
                .into_iter()
                .map(|rule| (path.clone(), rule)),
        );
    }
    found
}

fn list(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let shown = &lines[..lines.len().min(MOST)];
    format!("\n{heading}:\n  {}", shown.join("\n  "))
}
