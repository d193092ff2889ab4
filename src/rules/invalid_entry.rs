use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::{self, Entry, Kind, Problem, Status};
use crate::text;
use crate::tree::RepoPath;

pub const RULE: Rule = Rule {
    name: "invalid-entry",
    default: Severity::Error,
    fires_when: "A new entry is not a regular file, cannot be parsed, lacks a value or has an unknown one, has an id \
        that differs from its file's name, holds conflict markers, or has an unquoted value such as `#60`.",
    reason: "Queries skip an entry that they cannot read, and once it is committed nobody can mend it.",
    example: "`commit: #60`, which YAML reads as a comment.",
    fix: "mend the line that the message names; `hcl new` writes valid entries",
};

pub fn report(path: RepoPath, problem: &Problem) -> Diagnostic {
    RULE.at(path, problem.line, &problem.message)
        .hint(&problem.hint)
}

/// Faults that leave an entry readable. The loader finds the others.
pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let (head, mut problems) = (&entry.head, Vec::from_iter(entry::conflict(&entry.text)));
    let mut flag = |is_faulty: bool, key: &str, message: &str, hint: &str| {
        problems.extend(is_faulty.then(|| Problem::new(entry.line_of(key), message, hint)));
    };
    flag(
        head.fields.kind.is_none(),
        "kind",
        "`kind` is missing",
        "add `kind: change`, `observation` or `verification`",
    );
    flag(
        head.title.is_empty(),
        "title",
        "the title is missing",
        "give one line that names the change: `hcl new TITLE`",
    );
    let needs_component =
        head.kind != Kind::Observation && !head.is_imported() && head.fields.verifies.is_none();
    let hint = format!(
        "name where the fix lives with `--component`: {}",
        context.mapping.names().join(", ")
    );
    flag(
        needs_component && head.fields.component.is_none(),
        "component",
        "`component` is missing",
        &hint,
    );
    let bare = head.status == Status::Superseded && head.fields.status_pointer.is_none();
    flag(
        bare,
        "status",
        "`superseded` is not a status to store",
        "write `shipped`; `superseded_by` tells the rest",
    );
    let frontmatter = &entry.text[..entry.text.len() - entry.prose().len()];
    for found in text::regex!(r#"(?m)^[^#"'\n]*(?::|-|[a-zA-Z,\[])[ \t]+(#[0-9]+)"#)
        .captures_iter(frontmatter)
    {
        let message = format!(
            "`{}` is not in quotes, so YAML reads it as a comment",
            &found[1]
        );
        let line = text::line_at(frontmatter, found.get_match().end());
        problems.push(Problem::new(
            line,
            message,
            format!("put the value in quotes: \"{}\"", &found[1]),
        ));
    }
    problems
        .iter()
        .map(|problem| report(context.layout.entry(&head.id), problem))
        .collect()
}
