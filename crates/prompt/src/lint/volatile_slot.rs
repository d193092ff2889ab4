use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::{regex, shorten};

use super::Document;

pub const RULE: Rule = Rule {
    name: "volatile-slot",
    default: Severity::Warning,
    fires_when: "A placeholder for the date or the time stands above text that never changes, or \
        in the same cached block as such text.",
    reason: "A cache matches a prefix, block by block. Each new value makes the static text cost its full \
        price again.",
    example: "`Today is {{date}}.` among the rules.",
    fix: "move it behind the cached block, with `--dynamic` or a section that has `dynamic: true`",
};

/// `cached` is the text of the cached block.
pub fn check(document: &Document, cached: &str) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for line in &document.lines {
        let Some(slot) = clock_slot(&line.instruction) else {
            continue;
        };
        let text = line.text.trim();
        if cached.contains(text) && cached != text {
            let slot = shorten(slot, 50);
            let message =
                format!("`{slot}` changes daily, which defeats the caching of the static text");
            found.push(line.report(&RULE, message));
            break;
        }
    }
    found
}

fn clock_slot(line: &str) -> Option<&str> {
    let clock = regex!(
        r"(?xi-u) ^[$%{(\ ]*(?:(?:self|this|ctx|context|env)\.)?(?:get_?)?(?:(?:current|cur|local|todays?)_?)?
            (?:date|time|date_?time|timestamp|today|now)(?:_?(?:str|string|iso|utc))?\b
          | \.(?:now|utcnow|today)\( | new\ Date\(\)"
    );
    let slots = regex!(r"\$?\{\{?[^{}]+\}\}?|%\([a-z_]+\)s");
    // In `report-{date}.md`, it is the model that fills the slot in.
    let goes_on_as_file = regex!(r"^\S*\.[a-z]{2,4}\b");
    let slots = slots
        .find_iter(line)
        .filter(|slot| !goes_on_as_file.is_match(&line[slot.end()..]));
    slots
        .map(|slot| slot.as_str())
        .find(|slot| clock.is_match(slot))
}
