//! The config's `[rules]`.

use std::collections::BTreeMap;

use crate::changelog::{Config, Layout};
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::error::{Error, Result};
use crate::secret;

pub struct Levels(BTreeMap<&'static str, Level>);

struct Level {
    set: Severity,
    default: Severity,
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
            };
            levels.insert(rule.name, level);
        }
        Ok(Self(levels))
    }

    pub fn is_error(&self, rule: &Rule) -> bool {
        self.0
            .get(rule.name)
            .map_or(rule.default, |level| level.set)
            == Severity::Error
    }

    /// Sets each finding's severity, drops those that are off, and puts errors first.
    pub fn apply(&self, mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
        for finding in &mut found {
            if let Some(level) = self.0.get(finding.rule) {
                // A rule that is an error by default may still judge a finding to be only a warning.
                let is_softened = finding.severity > level.default;
                finding.severity = if is_softened {
                    finding.severity.max(level.set)
                } else {
                    level.set
                };
            }
        }
        found.retain(|finding| finding.severity != Severity::Off);
        // Any rule may quote a value that holds a credential.
        for finding in &mut found {
            finding.message = secret::mask(&finding.message).0.into_owned();
            finding.hint = secret::mask(&finding.hint).0.into_owned();
        }
        found.sort_by_key(|finding| finding.severity);
        found
    }
}
