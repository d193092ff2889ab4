use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::{Entry, Kind, Section};
use crate::markdown;
use crate::text::regex;

pub const RULE: Rule = Rule {
    name: "few-hypotheses",
    default: Severity::Warning,
    fires_when: "Reasoning considered holds fewer than two hypotheses.",
    reason: "The losing hypotheses are where the next person starts when the failure comes back.",
    example: "`**Reasoning considered.** Add a retry.`",
    fix: "repeat `--hypothesis` for each idea that you weighed, and say why the losers lost",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    context.wording(
        &RULE,
        entry,
        Section::Reasoning,
        "only one hypothesis was considered",
        |reasoning| entry.head.kind == Kind::Change && !weighs_several(reasoning),
    )
}

fn weighs_several(reasoning: &str) -> bool {
    let items = markdown::prose(reasoning)
        .filter(|(_, line)| regex!(r"^ ?(?:[-*+]|[0-9]+[.)]) ").is_match(line))
        .count();
    let counted = regex!(
        r"(?i-u)\((?:b|2|ii)\)|(?:^| )(?:b|2)[.)] |\b(?:h2|(?:hypothesis|option) (?:2|b)|second(?:ly)?,|alternatively)"
    );
    let lost = regex!(r"(?i-u)\b(?:rejected|ruled out|lost|considered|tried|instead)\b");
    let won = regex!(r"(?i-u)\b(?:chose|chosen|won|picked|went with|accepted|adopted)\b");
    items >= 2
        || counted.is_match(reasoning)
        || (items == 0 && reasoning.contains("\n\n"))
        || (lost.is_match(reasoning) && won.is_match(reasoning))
}
