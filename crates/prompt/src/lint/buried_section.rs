use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::regex;

use super::Document;
use super::document::PromptLine;

pub const RULE: Rule = Rule {
    name: "buried-section",
    default: Severity::Warning,
    fires_when: "What the model needs at once, its role or the section on its skills, first comes after \
        200 lines or more. Code does not count.",
    reason: "A model attends most to the start of a prompt. What stands far down, after lesser things, gets \
        overlooked.",
    example: "\"You are a billing agent\" on line 340, below the formatting rules.",
    fix: "move it to the top",
};

const FAR: usize = 200;

pub fn check(document: &Document) -> Vec<Diagnostic> {
    let lines: Vec<_> = document.lines.iter().filter(|line| !line.is_code).collect();
    let role = lines.iter().position(|line| states_role(line));
    // Where nobody is addressed, "Skills" is as likely a topic of the project's documentation.
    let skills = lines
        .iter()
        .position(|line| opens_skills(line, role.is_some()));
    let mut found = Vec::new();
    for (what, position) in [
        ("who the agent is", role),
        ("the section on skills", skills),
    ] {
        if let Some(above) = position.filter(|above| *above >= FAR) {
            let message = format!("{what} comes only after {above} lines");
            found.push(lines[above].report(&RULE, message));
        }
    }
    found
}

fn states_role(line: &PromptLine) -> bool {
    let title = regex!(
        r"(?i)^\W*(?:your[ _]|core[ _]|agent[ _])?(?:identity|role|persona|who you are)\W*$"
    );
    let sentence = regex!(r"^\W*(?:[a-z_]+>)?You(?: are|'re) (?:an? |the |[A-Z][a-z])");
    let is_titled = line.heading.is_some_and(|heading| title.is_match(heading));
    !line.is_sample && (is_titled || sentence.is_match(&line.instruction))
}

fn opens_skills(line: &PromptLine, has_role: bool) -> bool {
    let title = regex!(r"(?i)^\W*((?:your|available)[ _])?skills(?:[ _]system)?\W*$");
    let parts = line.heading.and_then(|heading| title.captures(heading));
    parts.is_some_and(|parts| has_role || parts.get(1).is_some())
}
