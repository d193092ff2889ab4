use hcl_base::diagnostic::{self, Diagnostic, Rule, Severity};
use hcl_base::error::Result;
use hcl_base::text;

use super::{Branch, Context};
use crate::coverage::{Unlogged, findings};
use crate::entry::{Component, EntryId};

pub const RULE: Rule = Rule {
    name: "unlogged-change",
    default: Severity::Warning,
    fires_when: "The harness changed since the base, and no new entry covers the change. That is \
        so when no entry lists a changed file of a component or logs a new model id, \
        when no entry quotes a changed line of a prompt, and when a value in JSON, YAML or TOML \
        changes after its entry. A commit with a `Harness-Change: none` \
        trailer does not count. A component's files share one warning, and JSON and GitHub's \
        annotations have an item for each.",
    reason: "A change without an entry is the next rule that nobody can explain.",
    example: "`prompts/system.md` gains a line in review, after its entry was written.",
    fix: "log it with `hcl new`; if the agent behaves as before, end the message of the commit that made it \
        with `Harness-Change: none`",
};

pub fn check(context: &Context, branch: &Branch) -> Result<Vec<Diagnostic>> {
    if !branch.needs_entries {
        return Ok(Vec::new());
    }
    let Some(coverage) = branch.coverage else {
        return Ok(Vec::new());
    };
    let mut unlogged = findings::unlogged(coverage)?;
    if context.on_disk.is_some() {
        unlogged.retain(|file| context.touched.contains(&file.path));
    }
    Ok(unlogged.iter().map(|file| report(context, file)).collect())
}

fn report(context: &Context, unlogged: &Unlogged) -> Diagnostic {
    let file = context.layout.stored(&unlogged.path);
    let component = &unlogged.component;
    let line = unlogged
        .added
        .first()
        .map_or(unlogged.line, |line| line.number);
    let lines = text::count(
        unlogged.removed.len() + unlogged.added.len(),
        "changed line",
    );
    let (message, group) = if unlogged.listed_by.is_empty() {
        (
            format!("{file} ({component}) changed, and no new entry lists it"),
            format!("({component}) changed, and no new entry lists them"),
        )
    } else {
        let message = if *component == Component::Model {
            format!("{file} names a model that no entry logs")
        } else if unlogged.is_setting {
            format!("{file} ({component}) has changed settings that no entry logs")
        } else {
            format!("{file} ({component}) has {lines} that no entry quotes")
        };
        (
            message,
            format!("({component}) have changes that their entries do not log"),
        )
    };
    let mut found = RULE.at(&unlogged.path, line, message);
    found.group = Some(group);
    found.hint = format!("{}{}", as_part_of(context, &unlogged.listed_by), RULE.fix);
    let removed = unlogged
        .removed
        .iter()
        .map(|line| format!("-{}", line.text));
    let added = unlogged.added.iter().map(|line| format!("+{}", line.text));
    found.diff = diagnostic::short_diff(removed.chain(added));
    if context.on_disk.is_none() {
        found.commit = unlogged.commit.map(|commit| commit.to_string());
    } else if context.levels.is_error(&RULE) {
        found.hint += ". A hook cannot see that message, so commit it with `--no-verify`";
    } else {
        found.hint += ". A hook cannot see that message, and warns all the same";
    }
    context.or_stage(found, |head| head.fields.files().any(|own| own == file))
}

/// How the hint starts where entries list the file. Only their author knows which one it is.
fn as_part_of(context: &Context, entries: &[EntryId]) -> String {
    let choice = |id: &EntryId| {
        let title = context.log.get(id).map_or("", |head| &head.title);
        format!("\n  {}  # {}", context.retake(id), text::shorten(title, 50))
    };
    match entries {
        [] => String::new(),
        [id] => format!(
            "if this is a part of {id}, run `{}`. Otherwise ",
            context.retake(id)
        ),
        _ => {
            let choices: String = entries.iter().map(choice).collect();
            format!("if this is a part of an entry, run its command:{choices}\nOtherwise ")
        }
    }
}
