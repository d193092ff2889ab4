use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::Entry;
use crate::text;

pub const RULE: Rule = Rule {
    name: "multiple-components",
    default: Severity::Error,
    fires_when: "No one component covers the files in `files_changed`. Neutral files do not count, \
        and eval files only when nothing else does.",
    reason: "When two changes share an entry, nobody can tell which of them moved the result, or \
        take one back.",
    example: "One entry lists `hooks.py` and `prompts/system.md`.",
    fix: "write one entry for each component; where one fix forced the other edit, list that file \
        with `--related PATH=WHY`",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let fields = &entry.head.fields;
    let cover = context
        .mapping
        .cover(fields.files_changed.iter().map(String::as_str));
    if !cover.is_split() {
        return Vec::new();
    }
    let message = format!(
        "the files span {} components: {}",
        cover.groups.len(),
        cover.describe()
    );
    let mut hint = String::from("write one entry for each, by adding its flags to `hcl new`:\n");
    for (component, files) in &cover.groups {
        let files = files.join(",");
        hint += &format!("--component {component} --file {}\n", text::quote(&files));
    }
    hint += "or, where one fix forced the other edit, list that file with `--related PATH=WHY`";
    let found = context.at_field(&RULE, entry, "files_changed", message);
    vec![found.hint(hint)]
}
