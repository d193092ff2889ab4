//! The rules that only `hcl audit` reports.

use hcl_base::diagnostic::{Rule, Severity};

pub const ALL: [&Rule; 6] = [
    &CLAIM_BROKEN,
    &RECURRED,
    &RULE_DRIFTED,
    &MODEL_CHANGED,
    &UNVERIFIED,
    &OPEN_QUESTION,
];

pub const CLAIM_BROKEN: Rule = Rule {
    name: "claim-broken",
    default: Severity::Error,
    fires_when: "In the results given to `hcl audit`, an entry's eval cases fail more often than \
        chance explains, or its regression test never passes. The falls that chance could explain \
        share one warning, which says what to rerun.",
    reason: "The entry says that these cases pass, and a later change has undone that.",
    example: "An entry's case passed 5 of 5 attempts, and now passes none.",
    fix: "find the change that broke it, and log the fix with `hcl new`",
};

pub const RECURRED: Rule = Rule {
    name: "recurred",
    default: Severity::Warning,
    fires_when: "The tool error that an entry records as its `failure` is in a conversation given \
        to `hcl audit` that is later than the fix, or has no time. Only numbers and ids may differ.",
    reason: "If the error still happens, the fix only limits the damage, and the cause is still \
        there.",
    example: "A hook stops the second identical SQL error, and that error is in 9% of this week's runs.",
    fix: "look for the cause in one of them",
};

pub const RULE_DRIFTED: Rule = Rule {
    name: "rule-drifted",
    default: Severity::Warning,
    fires_when: "`hcl audit` finds that the prompt no longer says what a current entry quotes, as `hcl prompt drift` does.",
    reason: "The entry explains a rule that the model no longer gets.",
    example: "A logged rule was reworded in a commit without an entry.",
    fix: "put the rule back, or log what replaced it",
};

pub const MODEL_CHANGED: Rule = Rule {
    name: "model-changed",
    default: Severity::Warning,
    fires_when: "`hcl audit` finds a prompt rule that was written for another model, and not verified since.",
    reason: "A rule makes up for one model's habits. Another model may not need it, or may overdo it.",
    example: "A rule against long answers was written two model upgrades ago.",
    fix: "test the rule with `hcl prompt ablate`, and log the outcome",
};

pub const UNVERIFIED: Rule = Rule {
    name: "unverified",
    default: Severity::Warning,
    fires_when: "`hcl audit` finds a change whose Result says that it was not measured, and no \
        later entry has verified it.",
    reason: "Nobody knows whether it helped.",
    example: "`**Result.** Not measured.`",
    fix: "measure it, and log the outcome",
};

pub const OPEN_QUESTION: Rule = Rule {
    name: "open-question",
    default: Severity::Warning,
    fires_when: "`hcl audit` finds an investigation, a pending root cause or a follow-up that no later entry settles.",
    reason: "A question that nobody looks at again stays open for good.",
    example: "`**Smoking gun.** root-cause-pending`, three months ago.",
    fix: "log the answer",
};
