use hcl_base::diagnostic::{self, Diagnostic, Rule, Severity};
use hcl_base::error::Result;
use hcl_base::text;

use super::{Branch, Context};
use crate::coverage::{Unlogged, findings};
use crate::entry::Component;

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
    let mut found = match &unlogged.listed_by {
        None => {
            let message = format!("{file} ({component}) changed, and no new entry lists it");
            RULE.at(&unlogged.path, line, message)
        }
        Some(id) => {
            let lines = unlogged.removed.len() + unlogged.added.len();
            let message = if *component == Component::Model {
                format!("{file} names a model that no entry logs")
            } else if lines == 0 {
                format!("{file} ({component}) has changed settings that no entry logs")
            } else {
                let lines = text::count(lines, "changed line");
                format!("{file} ({component}) has {lines} that no entry quotes")
            };
            let retake = context.retake(id);
            let hint = format!(
                "if this is a part of {id}, run `{retake}`. Otherwise {}",
                RULE.fix
            );
            RULE.at(&unlogged.path, line, message).hint(hint)
        }
    };
    found.group = Some(match unlogged.listed_by {
        None => format!("({component}) changed, and no new entry lists them"),
        Some(_) => format!("({component}) have changes that their entries do not log"),
    });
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
