//! What `hcl audit` finds, as the page lists it.

use hcl_base::diagnostic::{Diagnostic, Severity};
use hcl_base::error::Result;
use serde::Serialize;

use crate::audit;
use crate::changelog::Log;
use crate::entry::EntryId;
use crate::evidence::effect::{CAVEAT, FixEffect};
use crate::request::input::Reach;
use crate::workspace::Workspace;

#[derive(Default, Serialize)]
pub struct Attention {
    /// Errors first, then oldest entry first.
    findings: Vec<Finding>,
    effects: Vec<FixEffect>,
    /// What was checked, and what could not be. `None` if the audit could not run.
    summary: Option<String>,
    /// Whether it was given results or traces.
    has_evidence: bool,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
struct Finding {
    entry: Option<EntryId>,
    rule: &'static str,
    severity: Severity,
    message: String,
    hint: String,
    commands: Vec<String>,
    diff: Option<String>,
}

/// The log is worth showing also where it cannot be audited, but not past a mistyped `--results`.
pub fn of(workspace: &Workspace, log: &Log, request: &audit::Request) -> Result<Attention> {
    let has_evidence = !request.results.is_empty() || !request.traces.is_empty();
    let response = match audit::run(workspace, request, Reach::Anywhere) {
        Ok(response) => response,
        Err(error) if has_evidence => return Err(error),
        Err(error) => {
            return Ok(Attention {
                notes: vec![format!("the audit could not run: {error}")],
                ..Attention::default()
            });
        }
    };
    let summary = Some(response.summary());
    // The page says that beside the comparisons.
    let mut notes = response.notes;
    notes.retain(|note| note != CAVEAT);
    let mut findings = Vec::new();
    for (entry, found) in response.findings {
        findings.push(finding(log, entry, found));
    }
    Ok(Attention {
        findings,
        effects: response.effects,
        summary,
        has_evidence,
        notes,
    })
}

fn finding(log: &Log, entry: Option<EntryId>, found: Diagnostic) -> Finding {
    // The page shows the entry as a link, so the message need not name it again.
    let head = entry.as_ref().and_then(|entry| log.get(entry));
    let subject = head.map(audit::subject).unwrap_or_default();
    let message = found.message.strip_prefix(&subject);
    Finding {
        message: message.unwrap_or(&found.message).to_owned(),
        entry,
        rule: found.rule,
        severity: found.severity,
        hint: found.hint,
        commands: found.commands,
        diff: found.diff,
    }
}
