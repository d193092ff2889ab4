use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text;
use hcl_base::tree::RepoPath;

use super::{Context, multiple_components};
use crate::entry::{self, Entry, Head, Kind, Problem, Status};

pub const RULE: Rule = Rule {
    name: "invalid-entry",
    default: Severity::Error,
    fires_when: "A new entry cannot be read as it was meant. It is not a regular file, cannot be \
        parsed, lacks a required value, has an unknown value, has an id that differs from its \
        file's name, holds conflict markers, or has an unquoted value such as `#60`.",
    reason: "Queries skip an entry that they cannot read, and once it is committed nobody can mend it.",
    example: "`commit: #60`, which YAML reads as a comment.",
    fix: "mend the line that the message names; `hcl new` writes valid entries",
};

pub fn report(path: RepoPath, problem: &Problem) -> Diagnostic {
    RULE.at(path, problem.line, &problem.message)
        .hint(&problem.hint)
}

/// For a file that the loader could not read, and that no command can start from.
pub fn unreadable(context: &Context, name: &str, problem: &Problem) -> Diagnostic {
    let path = context.layout.entries().child(name);
    let found = report(path.clone(), problem);
    let committed = context.git.and_then(|git| git.committed(&path));
    if committed.is_some_and(|text| Entry::parse(name, &text).is_ok()) {
        return found;
    }
    context.by_rewriting(&path, found)
}

const NO_TITLE: &str = "the title is missing";
const NO_COMPONENT: &str = "`component` is missing";

pub fn asks_for_component(found: &Diagnostic) -> bool {
    found.rule == RULE.name && found.message == NO_COMPONENT
}

pub fn asks_for_title(found: &Diagnostic) -> bool {
    found.rule == RULE.name && found.message == NO_TITLE
}

/// Faults that leave an entry readable. The loader finds the others.
pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let head = &entry.head;
    let at = |key: &str, message: &str, hint: &str| {
        context.at_field(&RULE, entry, key, message).hint(hint)
    };
    let by_editing = |problem: Problem| {
        context.by_editing(entry, report(context.layout.entry(&head.id), &problem))
    };
    let mut found = Vec::new();
    found.extend(entry::conflict(&entry.text).map(by_editing));
    if head.fields.kind.is_none() {
        let hint = "add `kind: change`, `observation` or `verification`";
        let finding = at("kind", "`kind` is missing", hint);
        found.push(context.with_flags(entry, finding, &format!("--kind {}", head.kind)));
    }
    if head.title.is_empty() {
        let hint = "give one line that names the change: `hcl new TITLE`";
        found.push(context.by_editing(entry, at("title", NO_TITLE, hint)));
    }
    if lacks_component(context, head) {
        let hint = component_hint(context, &head.fields.files_changed);
        let finding = at("component", NO_COMPONENT, &hint);
        let files = head.fields.files_changed.iter().map(String::as_str);
        found.push(match context.mapping.cover(files).common.first() {
            Some(name) => context.with_flags(entry, finding, &format!("--component {name}")),
            None => context.by_editing(entry, finding),
        });
    }
    if let Some(phenotype) = &head.fields.phenotype
        && let Err(error) = context.config.require_phenotype(phenotype)
    {
        let finding = at("phenotype", &error.message, &error.hint.unwrap_or_default());
        found.push(context.by_editing(entry, finding));
    }
    // An imported source may say that a change was replaced, and not by which.
    let may_say_superseded = head.fields.status_pointer.is_some() || head.is_imported();
    if head.status == Status::Superseded && !may_say_superseded {
        let hint = "write `shipped`; `superseded_by` tells the rest";
        let finding = at("status", "`superseded` is not a status to store", hint);
        found.push(context.with_flags(entry, finding, &format!("--status {}", Status::Shipped)));
    }
    found.extend(unquoted_numbers(entry).into_iter().map(by_editing));
    found
}

/// Where the files span several components, that is the cause, and `multiple-components` says so.
fn lacks_component(context: &Context, head: &Head) -> bool {
    let fields = &head.fields;
    let is_exempt =
        head.kind == Kind::Observation || head.is_imported() || fields.verifies.is_some();
    if is_exempt || fields.component.is_some() {
        return false;
    }
    let files = fields.files_changed.iter().map(String::as_str);
    !(context.mapping.cover(files).is_split()
        && context.levels.is_error(&multiple_components::RULE))
}

fn component_hint(context: &Context, files: &[String]) -> String {
    let mapping = context.mapping;
    let names = mapping.names().join(", ");
    let hint = format!("name where the fix lives with `--component`: {names}");
    let is_any_placed = files.iter().any(|file| !mapping.of(file).is_empty());
    let mut unplaced: Vec<_> = files.iter().collect();
    unplaced.retain(|file| !mapping.is_neutral(file));
    if is_any_placed || unplaced.is_empty() {
        return hint;
    }
    let unplaced = text::some_of(&unplaced, 3);
    format!(
        "no component's globs match {unplaced}, so {hint}. To have such files watched, add them to \
         `[components]` in the config"
    )
}

fn unquoted_numbers(entry: &Entry) -> Vec<Problem> {
    let frontmatter = &entry.text[..entry.text.len() - entry.prose().len()];
    if !frontmatter.contains('#') {
        return Vec::new();
    }
    let numbers = text::regex!(r#"(?m)^[^#"'\n]*(?::|-|[a-zA-Z,\[])[ \t]+(#[0-9]+)"#);
    let problem = |found: regex::Captures| {
        let number = &found[1];
        Problem::new(
            text::line_at(frontmatter, found.get_match().end()),
            format!("`{number}` is not in quotes, so YAML reads it as a comment"),
            format!("put the value in quotes: \"{number}\""),
        )
    };
    numbers.captures_iter(frontmatter).map(problem).collect()
}
