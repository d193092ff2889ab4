use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::snippet::{self, Side};
use crate::entry::{Component, Entry, Kind, Section};
use crate::text::regex;

pub const RULE: Rule = Rule {
    name: "missing-snippet",
    default: Severity::Warning,
    fires_when: "A change to `system-prompt` or `skill-pack` does not quote the text before and after.",
    reason: "A prompt's wording is the change. With it in the entry, a reader needs no old checkout, and a \
        search for the rule finds its reason.",
    example: "`**Change made.** Tightened the SQL rule.`",
    fix: "let `hcl new` copy the lines from git, or give `--prompt-before FILE` and `--prompt-after FILE`",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let head = &entry.head;
    let is_prompt = head.kind == Kind::Change
        && head
            .fields
            .component
            .as_ref()
            .is_some_and(Component::is_prompt_text);
    context.wording(
        &RULE,
        entry,
        Section::Change,
        "a prompt change does not quote the text before and after",
        |change| {
            let is_inline = || regex!(r#"(?is)before\W*[:"“`].*after\W*[:"“`]"#).is_match(change);
            let quoted = |side| {
                snippet::read(change)
                    .iter()
                    .any(|snippet| snippet.side == side)
            };
            is_prompt && !((quoted(Side::Before) && quoted(Side::After)) || is_inline())
        },
    )
}
