use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::Entry;
use crate::tree::RepoPath;
use crate::{secret, text};

pub const RULE: Rule = Rule {
    name: "secret",
    default: Severity::Error,
    fires_when: "A new entry or trace holds a credential.",
    reason: "The log is append-only: a committed key can only be removed by rewriting history.",
    example: "An API key pasted with a failing command.",
    fix: "take it out; if it was ever committed or shared, rotate it",
};

pub fn scan(path: &RepoPath, content: &str) -> Vec<Diagnostic> {
    const MOST: usize = 10;
    let report = |found: &secret::Secret| {
        RULE.at(
            path,
            text::line_at(content, found.span.start),
            format!("this looks like a credential ({})", found.kind),
        )
    };
    secret::find(content)
        .iter()
        .take(MOST)
        .map(report)
        .collect()
}

/// As [`scan`], for a file that may be committed. A later commit would leave the key in history.
pub fn in_file(context: &Context, path: &RepoPath, content: &str) -> Vec<Diagnostic> {
    let found = scan(path, content);
    if found.is_empty() || !is_committed(context, path, content) {
        return found;
    }
    let rewrite = |found| context.by_rewriting(path, found);
    found.into_iter().map(rewrite).collect()
}

fn is_committed(context: &Context, path: &RepoPath, content: &str) -> bool {
    let Some(committed) = context.git.and_then(|git| git.committed(path)) else {
        return false;
    };
    let committed = text::decode_lossy(&committed);
    let mut secrets = secret::find(content).into_iter();
    secrets.any(|found| committed.contains(&content[found.span]))
}

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    // A fingerprint behind a path such as `config/api_key` looks like that key's value.
    let has_covers = !entry.head.fields.covers.is_empty();
    let skipped = has_covers.then(|| entry.line_of("covers"));
    let fingerprints = text::regex!(r#""[0-9a-f]{12}(?: [a-z]+)?""#);
    let mut scanned = String::new();
    for (number, line) in (1..).zip(entry.text.split_inclusive('\n')) {
        if Some(number) == skipped {
            scanned += &fingerprints.replace_all(line, "0");
        } else {
            scanned += line;
        }
    }
    in_file(context, &context.layout.entry(&entry.head.id), &scanned)
}
