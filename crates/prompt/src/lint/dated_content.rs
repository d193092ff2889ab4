use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::{regex, shorten};

use super::Document;

pub const RULE: Rule = Rule {
    name: "dated-content",
    default: Severity::Warning,
    fires_when: "An instruction depends on a date: a deadline, or \"right now (April 2026)\".",
    reason: "It goes stale without anyone noticing, and each update breaks the prompt cache.",
    example: "`The migration is due by March 31, 2026.`",
    fix: "pass it in with `--dynamic`, or let a tool look it up",
};

pub fn check(document: &Document) -> Vec<Diagnostic> {
    let dated = regex!(
        r"(?x) (?: (?i-u:\b(?:right\ now|current\ (?:date|month|quarter|year)|today|this\ (?:week|month|quarter|year)|deadlines?|it\ is\ now)\b) [^.;]{0,25}?
            | (?i-u:\b(?:currently|as\ of|(?:due|expires?|ends?|launch(?:es)?)(?:\ (?:by|on|in))?|until|till|by))[\ :*(]+ )
          (?: (?-u:\b)(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?\ [0-9]{1,4}(?:,\ [0-9]{4})?
            | [0-9]{1,2}\ (?:January|February|March|April|May|June|July|August|September|October|November|December)
            | 20[0-9]{2}-[01][0-9]-[0-3][0-9] | [0-9]{1,2}/[0-9]{1,2}/20[0-9]{2} | [QH][1-4]\ 20[0-9]{2} | (?:is|of)\ 20[2-9][0-9](?-u:\b) )"
    );
    let timeless = regex!(
        r"(?i-u)cut-?off|trained|training|e\.g\.|for example|such as|^[-* ]*if |\b(?:was|were|had)\b"
    );
    let mut found = Vec::new();
    let mut follows_dated_line = false;
    for line in &document.lines {
        let date = dated
            .find(&line.instruction)
            .filter(|_| !timeless.is_match(line.text));
        // A list of deadlines is one problem.
        if let Some(date) = date
            && !follows_dated_line
        {
            let message = format!("\"{}\" will go stale", shorten(date.as_str(), 70));
            found.push(line.report(&RULE, message));
        }
        follows_dated_line = date.is_some();
    }
    found
}
