use std::collections::BTreeMap;

use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::error::Result;
use hcl_base::text;

use super::{Branch, Context, Reconfigured};
use crate::changelog::{Config, Freeze, Mapping};

pub const RULE: Rule = Rule {
    name: "weakened-config",
    default: Severity::Warning,
    fires_when: "A change makes the config less strict than the base's: it lowers a rule's level, \
        sets `freeze` to `\"merge\"`, sets or moves `baseline`, changes `trunk`, raises or removes a \
        budget, or stops watching a file. For this rule and for `secret`, the base's level applies if it is the stricter \
        one.",
    reason: "A change is judged by its own config, so one line there can excuse the rest of it.",
    example: "A pull request adds `no-signal = \"off\"` beside an entry without a signal.",
    fix: "put the setting back; if it is meant, say why in the pull request",
};

struct Weakening {
    line: usize,
    message: String,
}

pub fn check(context: &Context, branch: &Branch) -> Result<Vec<Diagnostic>> {
    let Some(base) = branch.reconfigured else {
        return Ok(Vec::new());
    };
    let mut weakenings = lowered_rules(base);
    weakenings.extend(changed_keys(&base.config, context.config));
    weakenings.extend(raised_budgets(&base.config, context.config));
    weakenings.extend(unwatched_files(context, base)?);
    let path = context.layout.config();
    let report = |weakening: Weakening| {
        let found = RULE.at(&path, weakening.line, weakening.message);
        if !context.levels.is_error(&RULE) {
            return found;
        }
        let source = base.commit.short();
        let file = branch.git.word(&path);
        found
            .hint("put the setting back; this command takes back every change to the config")
            .run(format!("git restore --source={source} -- {file}"))
    };
    Ok(weakenings.into_iter().map(report).collect())
}

fn lowered_rules(base: &Reconfigured) -> Vec<Weakening> {
    let written = &base.written;
    let mut found = Vec::new();
    for rule in written.rules_with(&base.levels) {
        let old = base.levels.of(rule);
        let new = written.of(rule);
        if new > old {
            found.push(Weakening {
                line: written.line_of(rule).unwrap_or(1),
                message: format!(
                    "`{}` goes from \"{}\" to \"{}\"",
                    rule.name,
                    old.as_str(),
                    new.as_str()
                ),
            });
        }
    }
    found.sort_by_key(|weakening| weakening.line);
    found
}

fn changed_keys(old: &Config, new: &Config) -> Vec<Weakening> {
    let shown = |value: Option<&str>| match value {
        Some(value) => format!("\"{value}\""),
        None => "unset".to_owned(),
    };
    let change = |key: &str, line: Option<usize>, old, new| Weakening {
        line: line.unwrap_or(1),
        message: format!("`{key}` goes from {} to {}", shown(old), shown(new)),
    };
    let mut found = Vec::new();
    if new.freeze == Freeze::Merge && old.freeze != Freeze::Merge {
        let from = Some(old.freeze.as_str());
        let to = Some(new.freeze.as_str());
        found.push(change("freeze", new.lines.freeze, from, to));
    }
    if new.baseline.is_some() && new.baseline != old.baseline {
        let from = old.baseline.as_deref();
        let to = new.baseline.as_deref();
        found.push(change("baseline", new.lines.baseline, from, to));
    }
    if new.trunk != old.trunk {
        let from = old.trunk.as_deref();
        let to = new.trunk.as_deref();
        found.push(change("trunk", new.lines.trunk, from, to));
    }
    found
}

fn raised_budgets(old: &Config, new: &Config) -> Vec<Weakening> {
    let mut found = Vec::new();
    for was in &old.budgets {
        let subject = format!("the budget of {} goes from {}", was.source, was.characters);
        match new.budgets.iter().find(|now| now.source == was.source) {
            Some(now) if now.characters <= was.characters => {}
            Some(now) => found.push(Weakening {
                line: now.line,
                message: format!("{subject} to {}", now.characters),
            }),
            None => found.push(Weakening {
                line: 1,
                message: format!("{subject} to none"),
            }),
        }
    }
    found
}

/// Files that were watched alike share a finding, since one glob can stand for hundreds.
fn unwatched_files(context: &Context, base: &Reconfigured) -> Result<Vec<Weakening>> {
    // Both configs are laid over the same files, so that only their difference shows.
    let old = Mapping::new(&base.config)?.with_reach(context.tree, context.layout, &base.files);
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in &base.files {
        let file = context.layout.stored(path);
        if let Some(loss) = loss(&old, context.mapping, &file)
            && context.tree.exists(path)
        {
            groups.entry(loss).or_default().push(file);
        }
    }
    let weakening = |(loss, files): (String, Vec<String>)| Weakening {
        line: 1,
        message: format!("{loss}: {}", text::some_of(files, 5)),
    };
    Ok(groups.into_iter().map(weakening).collect())
}

/// How a file is watched less than it was, if it is.
fn loss(old: &Mapping, new: &Mapping, file: &str) -> Option<String> {
    let holds_prompt = |mapping: &Mapping| mapping.text_component(file).is_some();
    let was = *old.of(file).first()?;
    match new.of(file).first() {
        None => Some(format!("watched as {was} before, and now not at all")),
        Some(now) if holds_prompt(old) && !holds_prompt(new) => {
            Some(format!("watched as a prompt before, and now only as {now}"))
        }
        Some(_) => None,
    }
}
