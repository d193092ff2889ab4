use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::regex;

use super::Context;
use crate::entry::{Entry, Section};

pub const RULE: Rule = Rule {
    name: "silent-result",
    default: Severity::Warning,
    fires_when: "Result reports a check, and says neither whether anything regressed nor that the \
        suite passes. \"Not measured\" is an honest Result.",
    reason: "A prompt rule that mends one case often breaks another, and an equal total can hide \
        it.",
    example: "`**Result.** The failing case passes.`",
    fix: "say what else you ran and what became of it: \"suite 38/40 → 39/40, nothing regressed\"",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    // A verification changes nothing, so nothing can regress by it.
    if !Section::Result.is_required(entry.needs()) || entry.head.fields.verifies.is_some() {
        return Vec::new();
    }
    let message = "Result does not say whether anything regressed";
    context.wording(&RULE, entry, Section::Result, message, |result| {
        !speaks_of_regressions(result) && !is_unmeasured(result) && !suite_passes(result)
    })
}

pub(super) fn speaks_of_regressions(result: &str) -> bool {
    let regressions = regex!(
        r"(?i-u)regress|verdict: |\b(?:nothing else|no other|broke|unchanged|unaffected|still\b|worse|no new fail|side[ -]effect)"
    );
    regressions.is_match(result)
}

/// Whether a result says nothing but that there is none.
pub fn is_only_unmeasured(result: &str) -> bool {
    result
        .trim()
        .trim_end_matches('.')
        .eq_ignore_ascii_case("not measured")
}

pub fn is_unmeasured(result: &str) -> bool {
    let unmeasured = regex!(
        r"(?i-u)\b(?:not (?:yet |been )?(?:measured|tested|run|evaluated|verified)|un(?:measured|tested)|no evals?)\b"
    );
    unmeasured.is_match(result)
}

fn suite_passes(result: &str) -> bool {
    let passes = regex!(r"(?i-u)\b(?:suite|tests|evals|ci|all)\b[ a-z0-9/:]{0,30}\b(?:pass|green)");
    passes.is_match(result)
}
