use super::Context;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::entry::Entry;
use crate::text;

pub const RULE: Rule = Rule {
    name: "component-mismatch",
    default: Severity::Warning,
    fires_when: "The entry's files agree on one component and the entry names another, or the entry names a \
        component that is neither built in nor in the config.",
    reason: "Queries by component miss an entry that is filed in the wrong place.",
    example: "`component: hooks` on an entry that lists only `prompts/system.md`.",
    fix: "name the component that holds the fix, or correct `[components]` in the config",
};

pub fn check(context: &Context, entry: &Entry) -> Vec<Diagnostic> {
    let fields = &entry.head.fields;
    let Some(named) = &fields.component else {
        return Vec::new();
    };
    let names = context.mapping.names();
    if !names.contains(&named.as_str()) {
        let unknown = text::unknown("component", named.as_str(), &names);
        let hint = format!(
            "{}; or add it to `[components]` in the config",
            unknown.hint.unwrap_or_default()
        );
        return vec![
            context
                .at_field(&RULE, entry, "component", unknown.message)
                .hint(hint),
        ];
    }
    // Beside an unmapped file, an eval says nothing about where the fix lives.
    let cover = context
        .mapping
        .cover(fields.files_changed.iter().map(String::as_str));
    let unmapped = fields
        .files_changed
        .iter()
        .any(|path| context.mapping.of(path).is_empty());
    let fits = cover.common.contains(&named)
        || (unmapped
            && fields
                .files_changed
                .iter()
                .all(|path| context.mapping.goes_with(path, named)));
    let report = |actual| {
        context.at_field(
            &RULE,
            entry,
            "component",
            format!("the files belong to {actual}, and the entry names {named}"),
        )
    };
    Vec::from_iter(cover.common.first().filter(|_| !fits).map(report))
}
