use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::regex;

use super::Context;
use crate::entry::{Entry, Section};

pub const RULE: Rule = Rule {
    name: "vague-cause",
    default: Severity::Warning,
    fires_when: "Smoking gun blames the model's mood, with words such as \"being weird\" or \"for \
        some reason\".",
    reason: "A model acts on what is in its context. If the cause is its mood, the cause has not \
        been found.",
    example: "`**Smoking gun.** The model was being weird.`",
    fix: "quote the line that made the failure inevitable, or write `root-cause-pending`",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let message = "the smoking gun blames the model's mood";
    context.wording(&RULE, entry, Section::SmokingGun, message, blames_mood)
}

pub(super) fn blames_mood(cause: &str) -> bool {
    let mood = regex!(
        r"(?xi-u) \b(?:being|acting|acted|behaved|behaving|(?:model|llm|agent|it)\ (?:is|was|got|gets|went))\ (?:just\ |a\ bit\ |too\ )?
          (?:weird|strange|odd|dumb|stupid|lazy|flaky|random|stubborn|moody|crazy)
        | \b(?:model|llm|agent)\ (?:just\ )?(?:got|was|is)\ confused(?:\.|$) | \bfor\ some\ reason\b | \bbad\ day\b | \bmodel\ quirk"
    );
    mood.is_match(cause)
}
