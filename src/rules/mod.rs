//! The rules, one a file, each with its explanation. They read a [`Context`] and nothing else.

pub mod broken_link;
mod component_mismatch;
mod dead_glob;
mod few_hypotheses;
pub mod history;
pub mod invalid_entry;
mod ladder_skipped;
mod long_body;
pub mod missing_section;
mod missing_snippet;
mod missing_trace;
pub mod multiple_components;
mod no_files;
pub mod no_signal;
pub mod secret;
mod silent_result;
pub mod stale_index;
mod unknown_entry;
mod unknown_file;
pub mod unlogged_change;
mod unpinned_test;
mod vague_cause;
mod weak_signal;

use std::collections::BTreeMap;

use crate::changelog::{Config, Layout, Log, Mapping};
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::{Entry, Section, is_placeholder};
use crate::error::{Error, Result};
use crate::text;
use crate::tree::{RepoPath, Tree};

/// The state being checked, and what is new in it.
pub struct Context<'a> {
    pub tree: &'a dyn Tree,
    /// The files as they were at the base.
    pub before: &'a dyn Tree,
    pub layout: &'a Layout,
    pub config: &'a Config,
    pub mapping: &'a Mapping,
    pub log: &'a Log,
    pub new: &'a [Entry],
    /// What differs from the base, outside the log.
    pub changed: &'a [ChangedFile],
}

pub struct ChangedFile {
    pub path: RepoPath,
    pub added: bool,
    pub removed: bool,
    /// Every commit that changed it says `Harness-Change: none`.
    pub excused: bool,
    pub commit: Option<String>,
}

impl Context<'_> {
    fn at_field(
        &self,
        rule: &Rule,
        entry: &Entry,
        key: &str,
        message: impl Into<String>,
    ) -> Diagnostic {
        rule.at(
            self.layout.entry(&entry.head.id),
            entry.line_of(key),
            message,
        )
    }

    fn at_section(
        &self,
        rule: &Rule,
        entry: &Entry,
        section: Section,
        message: impl Into<String>,
    ) -> Diagnostic {
        rule.at(
            self.layout.entry(&entry.head.id),
            entry.body.line_of(section),
            message,
        )
    }

    /// Reports a section that is filled in and whose wording `is_faulty`. An empty one is `missing-section`'s business.
    fn wording(
        &self,
        rule: &Rule,
        entry: &Entry,
        section: Section,
        message: &str,
        is_faulty: impl Fn(&str) -> bool,
    ) -> Vec<Diagnostic> {
        let faulty = entry
            .body
            .get(section)
            .filter(|text| !is_placeholder(text) && is_faulty(text));
        faulty
            .map(|_| self.at_section(rule, entry, section, message))
            .into_iter()
            .collect()
    }
}

type EntryCheck = fn(&Context, &Entry) -> Vec<Diagnostic>;

enum Check {
    /// The gate reports it.
    History,
    Entry(EntryCheck),
    /// For entries that were not imported.
    Authored(EntryCheck),
    /// For the change as a whole.
    Change(fn(&Context) -> Result<Vec<Diagnostic>>),
}

const RULES: &[(&Rule, Check)] = &[
    (&history::ENTRY_EDITED, Check::History),
    (&history::ENTRY_REMOVED, Check::History),
    (&history::POINTER_CHANGED, Check::History),
    (&history::TRACE_EDITED, Check::History),
    (&invalid_entry::RULE, Check::Entry(invalid_entry::check)),
    (&broken_link::RULE, Check::Entry(broken_link::check)),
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
    (&secret::RULE, Check::Entry(secret::check)),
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
    (&long_body::RULE, Check::Authored(long_body::check)),
    (&dead_glob::RULE, Check::Change(dead_glob::check)),
];

/// The log's rules, then those of `hcl prompt lint`.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES
        .iter()
        .map(|(rule, _)| *rule)
        .chain(crate::prompt::lint::rules())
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

/// What the rules say of the new entries.
pub fn check_entries(context: &Context) -> Vec<Diagnostic> {
    let check = |entry: &Entry, check: &Check| match check {
        Check::Entry(check) => check(context, entry),
        Check::Authored(check) if !entry.head.is_imported() => check(context, entry),
        _ => Vec::new(),
    };
    context
        .new
        .iter()
        .flat_map(|entry| RULES.iter().flat_map(move |(_, kind)| check(entry, kind)))
        .collect()
}

/// What the rules say of the index and of the files that changed.
pub fn check_change(context: &Context) -> Result<Vec<Diagnostic>> {
    let found = RULES.iter().filter_map(|(_, kind)| {
        if let Check::Change(check) = kind {
            Some(check(context))
        } else {
            None
        }
    });
    Ok(found.collect::<Result<Vec<_>>>()?.concat())
}

/// The config's `[rules]`.
pub struct Levels(BTreeMap<&'static str, Severity>);

impl Levels {
    pub fn new(config: &Config, layout: &Layout) -> Result<Self> {
        let level = |(typed, severity, line): &(String, Severity, usize)| {
            let placed = |error: Error| error.within(format!("{}:{line}", layout.config()));
            let name = named(typed).map_err(placed)?.name;
            if history::is_fixed(name) && *severity != Severity::Error {
                let error = Error::new(format!("`{name}` is always an error"));
                return Err(placed(
                    error.hint("remove the line; `baseline` accepts an old edit"),
                ));
            }
            Ok((name, *severity))
        };
        config
            .rules
            .iter()
            .map(level)
            .collect::<Result<_>>()
            .map(Self)
    }

    /// Sets each finding's severity, drops those that are off, and puts errors first.
    pub fn apply(&self, mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
        for diagnostic in &mut found {
            let Some(level) = self.0.get(diagnostic.rule) else {
                continue;
            };
            // A rule that is an error by default may still judge a finding to be only a warning.
            let softened = all()
                .any(|rule| rule.name == diagnostic.rule && rule.default < diagnostic.severity);
            diagnostic.severity = if softened {
                diagnostic.severity.max(*level)
            } else {
                *level
            };
        }
        // Another rule may quote the value that holds a credential.
        if found
            .iter()
            .any(|diagnostic| diagnostic.rule == secret::RULE.name)
        {
            for text in found
                .iter_mut()
                .flat_map(|diagnostic| [&mut diagnostic.message, &mut diagnostic.hint])
            {
                *text = crate::secret::mask(text).0.into_owned();
            }
        }
        found.retain(|diagnostic| diagnostic.severity != Severity::Off);
        found.sort_by_key(|diagnostic| diagnostic.severity);
        found
    }
}
