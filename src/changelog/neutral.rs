//! The files that belong to no component, even where a wide glob matches them.

use super::globs::{Globs, Hit};

/// The log itself. No `!glob` takes these back out.
pub const OWN: [&str; 2] = ["harness_changelog/", "HARNESS_CHANGELOG.md"];

/// A coding agent reads an instruction file in these too.
const WORKPLACES: &str = "{test,tests,__tests__,docs,doc}/";
/// In this letter case only: `docs/agents.md` is a page about agents.
const INSTRUCTION_FILES: [&str; 4] = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "GEMINI.md"];

/// The last pattern that matches decides. An agent reads a skill's README.
pub const ALWAYS_NEUTRAL: &[&str] = &[
    "{README,CHANGELOG}.{md,rst}",
    "!**/{skill,skills}/*/**/README.md",
    "{test_*,*_test,conftest}.{py,go,rs}",
    "*.{test,spec}.{ts,tsx,js,jsx,mjs}",
    WORKPLACES,
    "{testdata,fixtures,snapshots,__snapshots__}/",
    "{vendor,_vendor,third_party,node_modules,site-packages,__pycache__}/",
    "*.{snap,lock}",
    "{package-lock.json,pnpm-lock.yaml,go.sum}",
];

pub const TESTS: [&str; 5] = [
    "{test,tests,__tests__,testdata,fixtures,snapshots,__snapshots__}/",
    "{test_*,*_test,conftest}.{py,go,rs}",
    "*.{test,spec}.{ts,tsx,js,jsx,mjs}",
    "*.snap",
    "!{vendor,_vendor,third_party,node_modules,site-packages,__pycache__}/",
];

/// The pattern that makes a path neutral. `globs` are [`ALWAYS_NEUTRAL`] and the config's.
pub fn hit<'g>(globs: &'g Globs, path: &str) -> Option<Hit<'g>> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let mut hit = globs.hit(path)?;
    if ALWAYS_NEUTRAL.contains(&hit.pattern) {
        hit = globs.hit(&without_chosen_names(path))?;
    }
    (hit.pattern != WORKPLACES || !INSTRUCTION_FILES.contains(&name)).then_some(hit)
}

/// A skill or a rule may well be called `test` or `changelog`, and an agent reads a skill's docs.
fn without_chosen_names(path: &str) -> String {
    let mut parts: Vec<_> = path.split('/').collect();
    let is_page = path.ends_with(".md") || path.ends_with(".mdc");
    for at in 1..parts.len() {
        let above = &parts[..at];
        let is_skill = matches!(above, [.., "skill" | "skills"]) && at + 1 < parts.len();
        let is_in_skill = above.contains(&"skills") && matches!(parts[at], "doc" | "docs");
        let is_rule = is_page
            && above
                .windows(2)
                .any(|pair| pair[0].starts_with('.') && pair[1] == "rules");
        if is_skill || is_in_skill || is_rule {
            parts[at] = "_";
        }
    }
    parts.join("/")
}
