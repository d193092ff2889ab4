//! Diagnostics for people and for GitHub.

use super::terminal::{BOLD, CYAN, DIM, GREEN, RED, Terminal, YELLOW, paint};
use crate::diagnostic::Diagnostic;
use crate::ops::Workspace;
use crate::text;
use crate::tree::RepoPath;

pub fn text(found: &[Diagnostic], terminal: &Terminal, workspace: Option<&Workspace>) -> String {
    let mut out = String::new();
    for found in found {
        let style = if found.is_error() { RED } else { YELLOW };
        out += &terminal.labelled(
            style.bold(),
            &format!("{}[{}]", found.severity.as_str(), found.rule),
            &found.message,
        );
        if !found.path.is_empty() {
            let inside = workspace.zip(RepoPath::top().join(&found.path));
            let path = inside.map_or(found.path.clone(), |(workspace, path)| {
                terminal.path(workspace, &path)
            });
            let blame = found
                .commit
                .as_ref()
                .map(|commit| format!(" (commit {commit:.7})"))
                .unwrap_or_default();
            out += &format!(
                "  {} {}{blame}\n",
                paint(DIM, "-->"),
                paint(BOLD, format!("{path}:{}", found.line))
            );
        }
        for line in found.diff.iter().flat_map(|diff| diff.lines()) {
            let rows = terminal.wrap(line, "    ", "     ");
            out.extend(
                rows.lines()
                    .map(|row| paint(if line.starts_with('-') { RED } else { GREEN }, row) + "\n"),
            );
        }
        out += &terminal.labelled(CYAN, "  hint", &found.advice());
        out.push('\n');
    }
    out
}

/// Workflow commands, which GitHub shows on the lines of a pull request.
pub fn github(found: &[Diagnostic]) -> String {
    let data = |text: &str| {
        text::printable(
            &text
                .replace('%', "%25")
                .replace('\r', "%0D")
                .replace('\n', "%0A"),
        )
        .into_owned()
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let annotation = |found: &Diagnostic| {
        let blame = found
            .commit
            .as_ref()
            .map(|commit| format!(" (commit {commit:.7})"))
            .unwrap_or_default();
        let diff = found
            .diff
            .as_ref()
            .map(|diff| format!("\n{diff}"))
            .unwrap_or_default();
        let message = data(&format!(
            "{}{blame}{diff}\nhint: {}",
            found.message,
            found.advice()
        ));
        format!(
            "::{} file={},line={},title={}::{message}\n",
            found.severity.as_str(),
            property(&found.path),
            found.line,
            property(found.rule)
        )
    };
    found.iter().map(annotation).collect()
}

/// "1 error, 2 warnings", or "ok".
pub fn tally(found: &[Diagnostic]) -> String {
    let errors = found.iter().filter(|found| found.is_error()).count();
    let counts = [(errors, "error"), (found.len() - errors, "warning")]
        .into_iter()
        .filter(|(count, _)| *count > 0);
    let counts: Vec<_> = counts
        .map(|(count, noun)| text::count(count, noun))
        .collect();
    if counts.is_empty() {
        "ok".to_owned()
    } else {
        counts.join(", ")
    }
}
