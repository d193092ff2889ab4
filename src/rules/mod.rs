//! The rules, one a file, each with its explanation. They read a [`Context`] and nothing else.

pub mod audit;
pub mod broken_link;
pub mod client_limit;
mod component_mismatch;
mod conflict_markers;
mod context;
mod cuts;
mod dead_glob;
pub mod dead_path;
mod few_hypotheses;
mod git;
pub mod history;
pub mod invalid_entry;
mod ladder_skipped;
mod levels;
mod long_body;
mod mend;
pub mod missing_section;
mod missing_snippet;
mod missing_trace;
mod moves;
pub mod multiple_components;
pub mod no_files;
pub mod no_signal;
pub mod over_budget;
pub mod pinned_test_missing;
pub mod secret;
pub mod silent_result;
pub mod stale_index;
mod stale_snippet;
mod unknown_entry;
mod unknown_file;
mod unlogged_change;
mod unpinned_test;
pub mod unread_entry;
mod vague_cause;
mod weak_signal;
mod weakened_config;

pub use context::{Branch, Context, OnDisk, Reconfigured};
pub use git::{Citing, CitingBranch, Git, Merge, Progress, Rewrite};
pub use levels::Levels;

use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::error::{Error, Result};
use hcl_base::text;

use crate::changelog::{Config, Layout, Log};
use crate::entry::{Entry, Head, Section};

type EntryCheck = fn(&Context, &Entry) -> Vec<Diagnostic>;

type ChangeCheck = fn(&Context, &Branch) -> Result<Vec<Diagnostic>>;

enum Check {
    /// The gate reports it.
    History,
    /// For every new entry, even one that a correction has replaced.
    Always(EntryCheck),
    /// For new entries that no correction has replaced.
    Entry(EntryCheck),
    /// For those of them that were not imported.
    Authored(EntryCheck),
    /// For the change as a whole.
    Change(ChangeCheck),
    /// For new entries that no correction has replaced, and for the change.
    Linked(EntryCheck, ChangeCheck),
    /// For authored entries, and for the change.
    Both(EntryCheck, ChangeCheck),
}

const RULES: &[(&Rule, Check)] = &[
    (&history::ENTRY_EDITED, Check::History),
    (&history::ENTRY_REMOVED, Check::History),
    (&history::POINTER_CHANGED, Check::History),
    (&history::ID_COLLISION, Check::History),
    (&history::TRACE_EDITED, Check::History),
    (&invalid_entry::RULE, Check::Entry(invalid_entry::check)),
    (
        &broken_link::RULE,
        Check::Linked(broken_link::check, broken_link::circles),
    ),
    (
        &multiple_components::RULE,
        Check::Authored(multiple_components::check),
    ),
    (&no_files::RULE, Check::Authored(no_files::check)),
    (
        &missing_section::RULE,
        Check::Authored(missing_section::check),
    ),
    (&no_signal::RULE, Check::Authored(no_signal::check)),
    (&missing_trace::RULE, Check::Entry(missing_trace::check)),
    (&secret::RULE, Check::Always(secret::check)),
    (&stale_snippet::RULE, Check::Change(stale_snippet::check)),
    (&over_budget::RULE, Check::Change(over_budget::check)),
    (&unread_entry::RULE, Check::Change(unread_entry::check)),
    (
        &conflict_markers::RULE,
        Check::Change(conflict_markers::check),
    ),
    (&stale_index::RULE, Check::Change(stale_index::check)),
    (
        &unlogged_change::RULE,
        Check::Change(unlogged_change::check),
    ),
    (
        &component_mismatch::RULE,
        Check::Authored(component_mismatch::check),
    ),
    (&unknown_file::RULE, Check::Authored(unknown_file::check)),
    (&unknown_entry::RULE, Check::Entry(unknown_entry::check)),
    (&weak_signal::RULE, Check::Authored(weak_signal::check)),
    (
        &few_hypotheses::RULE,
        Check::Authored(few_hypotheses::check),
    ),
    (&vague_cause::RULE, Check::Authored(vague_cause::check)),
    (&silent_result::RULE, Check::Authored(silent_result::check)),
    (&unpinned_test::RULE, Check::Authored(unpinned_test::check)),
    (
        &missing_snippet::RULE,
        Check::Authored(missing_snippet::check),
    ),
    (
        &ladder_skipped::RULE,
        Check::Authored(ladder_skipped::check),
    ),
    (
        &pinned_test_missing::RULE,
        Check::Both(pinned_test_missing::of_new, pinned_test_missing::check),
    ),
    (&client_limit::RULE, Check::Change(client_limit::check)),
    (&long_body::RULE, Check::Authored(long_body::check)),
    (&dead_path::RULE, Check::Change(dead_path::check)),
    (&dead_glob::RULE, Check::Change(dead_glob::check)),
    (
        &weakened_config::RULE,
        Check::Change(weakened_config::check),
    ),
];

/// The log's rules, then those of `hcl audit` and `hcl prompt lint`.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES
        .iter()
        .map(|(rule, _)| *rule)
        .chain(audit::ALL)
        .chain(hcl_prompt::lint::rules())
}

pub fn named(typed: &str) -> Result<&'static Rule> {
    let name = typed.trim().to_lowercase().replace('_', "-");
    let unknown = || {
        text::unknown(
            "rule",
            typed,
            &all().map(|rule| rule.name).collect::<Vec<_>>(),
        )
    };
    all().find(|rule| rule.name == name).ok_or_else(unknown)
}

/// The levels that a config sets.
pub fn levels(config: &Config, layout: &Layout) -> Result<Levels> {
    let mut levels = Levels::default();
    for setting in &config.rules {
        let placed = |error: Error| error.within(format!("{}:{}", layout.config(), setting.line));
        let rule = named(&setting.rule).map_err(placed)?;
        if history::is_fixed(rule.name) && setting.severity != Severity::Error {
            let error = Error::new(format!("`{}` is always an error", rule.name));
            return Err(placed(
                error.hint("remove the line; `baseline` accepts an old edit"),
            ));
        }
        levels.set(rule, setting.severity, Some(setting.line));
    }
    Ok(levels)
}

/// Holds a change to its base's level for the rules that no change may lower for itself.
pub fn hold_to_base(levels: &mut Levels, base: &Levels) {
    levels.hold_to(base, &secret::RULE);
    levels.hold_to(base, &weakened_config::RULE);
}

/// The section whose wording a finding is about.
pub fn section_of(found: &Diagnostic) -> Option<Section> {
    let sections = [
        (&weak_signal::RULE, Section::Signal),
        (&vague_cause::RULE, Section::SmokingGun),
        (&few_hypotheses::RULE, Section::Reasoning),
        (&ladder_skipped::RULE, Section::Reasoning),
        (&silent_result::RULE, Section::Result),
        (&unpinned_test::RULE, Section::Test),
    ];
    let about = sections.iter().find(|(rule, _)| rule.name == found.rule);
    about.map(|(_, section)| *section)
}

/// Compiles the patterns that every new fix meets, ahead of the need.
pub fn foresee_wording() {
    no_signal::rests_on_feeling("");
    vague_cause::blames_mood("");
    silent_result::speaks_of_regressions("");
    few_hypotheses::weighs_several("- one\n- two");
}

/// What the rules say of each new entry by itself.
pub fn check_entries(context: &Context) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut told = Vec::new();
    for entry in context.new {
        let change = entry.head.fields.part_of.as_ref().unwrap_or(&entry.head.id);
        for finding in check_entry(context, entry) {
            // The parts of a change share sections, and one finding speaks for all the copies.
            if let Some(section) = section_of(&finding) {
                let words = entry.body.get(section);
                let shared = (change, words, finding.rule, finding.message.clone());
                if told.contains(&shared) {
                    continue;
                }
                told.push(shared);
            }
            found.push(finding);
        }
    }
    found
}

fn check_entry(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    // The gate has the way out for an edited entry, and these rules would judge the edit.
    let is_edited = context
        .faulty
        .contains(&context.layout.entry(&entry.head.id))
        && !context.dangling.contains(&entry.head.id);
    let is_held = !is_edited && !is_replaced(context.log, &entry.head);
    let mut found = Vec::new();
    for (_, check) in RULES {
        match check {
            Check::Always(check) => found.extend(check(context, entry)),
            Check::Entry(check) | Check::Linked(check, _) if is_held => {
                found.extend(check(context, entry))
            }
            Check::Authored(check) | Check::Both(check, _)
                if is_held && !entry.head.is_imported() =>
            {
                found.extend(check(context, entry));
            }
            _ => {}
        }
    }
    found
}

/// Whether a correction answers for an entry. Round a cycle, none would be left to answer.
fn is_replaced(log: &Log, head: &Head) -> bool {
    log.is_corrected(head) && !log.leads_to(head, &head.id)
}

/// What the rules say of the index, and of the files that changed.
pub fn check_change(context: &Context, branch: &Branch) -> Result<Vec<Diagnostic>> {
    let mut found = Vec::new();
    for (_, check) in RULES {
        if let Check::Change(check) | Check::Linked(_, check) | Check::Both(_, check) = check {
            found.extend(check(context, branch)?);
        }
    }
    Ok(found)
}
