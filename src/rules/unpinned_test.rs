use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::{Entry, Section};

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
        let path = context
            .layout
            .resolve(word.trim_end_matches('.'))
            .filter(|path| *path != context.layout.home);
        // A bare word such as "tests" is prose, even where a folder has that name.
        word.trim_end_matches('.').contains(['/', '.'])
            && path.is_some_and(|path| context.tree.exists(&path))
    };
    context.wording(
        &RULE,
        entry,
        Section::Test,
        "the regression test is not a file here",
        |test| {
            let mut words = test.split(|c: char| c.is_whitespace() || "`'\"()[],;:#".contains(c));
            let mut said = test
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| !word.is_empty());
            let is_excused = said
                .next()
                .is_some_and(|word| word.eq_ignore_ascii_case("none"))
                && said.nth(1).is_some();
            !is_excused && !exists(test) && !words.any(exists)
        },
    )
}
