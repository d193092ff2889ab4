use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::markdown;
use hcl_base::text::regex;

use super::Context;
use crate::entry::hypothesis::Verdict;
use crate::entry::{Entry, Kind, Section};

pub const RULE: Rule = Rule {
    name: "few-hypotheses",
    default: Severity::Warning,
    fires_when: "A fix has fewer than two ideas under Reasoning considered.",
    reason: "The losing hypotheses are where the next person starts when the failure comes back.",
    example: "`**Reasoning considered.** Add a retry.`",
    fix: "give the idea that won with `--chosen`, and each one that lost with `--rejected`",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let is_fix = entry.head.kind == Kind::Change && !entry.head.fields.planned;
    if !is_fix {
        return Vec::new();
    }
    let message = "only one hypothesis was considered";
    context.wording(&RULE, entry, Section::Reasoning, message, |reasoning| {
        !weighs_several(reasoning)
    })
}

pub(super) fn weighs_several(reasoning: &str) -> bool {
    // What `--chosen` wrote is one idea, whatever words it holds.
    let ideas: Vec<_> = Section::items(reasoning).collect();
    if matches!(ideas[..], [only] if Verdict::leading(only).is_some()) {
        return false;
    }
    let list_item = regex!(r"^ ?(?:[-*+]|[0-9]+[.)]) ");
    let items = markdown::prose(reasoning)
        .filter(|(_, line)| list_item.is_match(line))
        .count();
    let has_paragraphs = items == 0 && reasoning.contains("\n\n");
    // Such as "(b)", "option 2" or "alternatively".
    let names_a_second = regex!(
        r"(?i-u)\((?:b|2|ii)\)|(?:^| )(?:b|2)[.)] |\b(?:h2|(?:hypothesis|option) (?:2|b)|second(?:ly)?,|alternatively)"
    );
    let lost = regex!(r"(?i-u)\b(?:rejected|ruled out|lost|considered|tried|instead)\b");
    let won = regex!(r"(?i-u)\b(?:chose|chosen|won|picked|went with|accepted|adopted)\b");
    items >= 2
        || has_paragraphs
        || names_a_second.is_match(reasoning)
        || (lost.is_match(reasoning) && won.is_match(reasoning))
}
