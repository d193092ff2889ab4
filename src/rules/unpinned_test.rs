use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::{Entry, Section};
use crate::text::regex;

pub const RULE: Rule = Rule {
    name: "unpinned-test",
    default: Severity::Warning,
    fires_when: "Regression test pinned is neither a path that exists nor \"none, because …\".",
    reason: "A fix that no test holds is undone by the next clean-up.",
    example: "`**Regression test pinned.** Tested by hand.`",
    fix: "give the test's path, or write \"none, because …\"",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let exists = |word: &str| {
        let path = context.layout.resolve(word.trim_end_matches('.')).filter(|path| *path != context.layout.home);
        // A bare word such as "tests" is prose, even where a folder has that name.
        word.trim_end_matches('.').contains(['/', '.']) && path.is_some_and(|path| context.tree.exists(&path))
    };
    context.wording(&RULE, entry, Section::Test, "the regression test is not a file here", |test| {
        let mut words = test.split(|c: char| c.is_whitespace() || "`'\"()[],;:#".contains(c));
        !regex!(r"(?i)^\W*none\W+\w+\W+\w").is_match(test) && !exists(test) && !words.any(exists)
    })
}
