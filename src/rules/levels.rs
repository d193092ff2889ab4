//! The config's `[rules]`.

use std::collections::BTreeMap;

use crate::changelog::{Config, Layout};
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::error::{Error, Result};
use crate::secret::{self, Strength};

pub struct Levels(BTreeMap<&'static str, Level>);

struct Level {
    set: Severity,
    default: Severity,
    /// Where the config sets it.
    line: Option<usize>,
}

impl Levels {
    pub fn new(config: &Config, layout: &Layout) -> Result<Self> {
        let mut levels = BTreeMap::new();
        for setting in &config.rules {
            let placed =
                |error: Error| error.within(format!("{}:{}", layout.config(), setting.line));
            let rule = super::named(&setting.rule).map_err(placed)?;
            if super::history::is_fixed(rule.name) && setting.severity != Severity::Error {
                let error = Error::new(format!("`{}` is always an error", rule.name));
                return Err(placed(
                    error.hint("remove the line; `baseline` accepts an old edit"),
                ));
            }
            let level = Level {
                set: setting.severity,
                default: rule.default,
                line: Some(setting.line),
            };
            levels.insert(rule.name, level);
        }
        Ok(Self(levels))
    }

    /// Keeps the base's level, where it is stricter, for the rules that no change may lower for
    /// itself.
    pub fn hold_to(&mut self, base: &Self) {
        for rule in [&super::secret::RULE, &super::weakened_config::RULE] {
            let level = Level {
                set: self.of(rule).min(base.of(rule)),
                default: rule.default,
                line: self.line_of(rule),
            };
            self.0.insert(rule.name, level);
        }
    }

    pub fn of(&self, rule: &Rule) -> Severity {
        self.0
            .get(rule.name)
            .map_or(rule.default, |level| level.set)
    }

    pub(super) fn line_of(&self, rule: &Rule) -> Option<usize> {
        self.0.get(rule.name)?.line
    }

    pub fn is_error(&self, rule: &Rule) -> bool {
        self.of(rule) == Severity::Error
    }

    pub(super) fn fails(&self, finding: &Diagnostic) -> bool {
        self.severity(finding) == Severity::Error
    }

    fn severity(&self, finding: &Diagnostic) -> Severity {
        let Some(level) = self.0.get(finding.rule) else {
            return finding.severity;
        };
        // A rule that is an error by default may still judge a finding to be only a warning.
        let is_softened = finding.severity > level.default;
        if is_softened {
            finding.severity.max(level.set)
        } else {
            level.set
        }
    }

    /// Sets each finding's severity, drops those that are off, and puts errors first.
    pub fn apply(&self, mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
        for finding in &mut found {
            finding.severity = self.severity(finding);
        }
        found.retain(|finding| finding.severity != Severity::Off);
        // Any rule may quote a value that holds a credential.
        for finding in &mut found {
            finding.message = secret::mask(&finding.message, Strength::Sure).into_owned();
            finding.hint = secret::mask(&finding.hint, Strength::Sure).into_owned();
            for command in &mut finding.commands {
                *command = secret::mask(command, Strength::Sure).into_owned();
            }
        }
        found.sort_by_key(|finding| finding.severity);
        found
    }
}
