use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::{regex, shorten};

use super::Document;

pub const RULE: Rule = Rule {
    name: "version-label",
    default: Severity::Warning,
    fires_when: "A heading or a line names the version of the prompt in which it was added. A version that \
        the text gives to a product, as in \"Tailwind v4\", does not count.",
    reason: "The model has never seen the earlier versions. Their history is noise to it, and belongs in this \
        log.",
    example: "`## V3 additions`",
    fix: "merge the text into the section of its topic, and drop the label",
};

pub fn check(document: &Document) -> Vec<Diagnostic> {
    let in_heading =
        regex!(r"(?i)^\W*v[0-9][0-9.]*(?:[ _:]*$|\s*[:—–-]| [a-z]+:)|\(v[0-9](?:\.[0-9]+)?\)\W*$");
    let of_an_api = regex!(r"(?i-u)v[0-9.]+[ :]*API\b|API[ (:-]*v[0-9]");
    let anywhere = regex!(
        r"(?xi) (?:^|[^a-z0-9])(?:v|version\ )[0-9][0-9.]*[\ _:—–-]+(?:[a-z]+\ )?(?:additions?|updates|changes|fixes|improvements|enhancements|new\ rules)
        | (?:^\W*|[(\[])(?:new|added|updated|changed|revised)\ (?:in|for|since)\ (?:v|version\ )[0-9](?-u:\b)"
    );
    let of_a_product = regex!(r"[a-z,] [A-Z][A-Za-z.]+ (v[0-9]+)");
    let lines = document.lines.iter().filter(|line| line.heading.is_none());
    let mentions = lines.flat_map(|line| of_a_product.captures_iter(line.text));
    let products: Vec<_> = mentions.map(|parts| parts[1].to_owned()).collect();
    let labelled = document
        .lines
        .iter()
        .filter(|line| !line.text.trim_start().starts_with("</"))
        .filter(|line| !products.iter().any(|version| line.text.contains(version)))
        .filter(|line| {
            let is_short = line.text.split_whitespace().count() <= 10;
            line.heading
                .is_some_and(|heading| in_heading.is_match(heading) && !of_an_api.is_match(heading))
                || anywhere
                    .find(&line.instruction)
                    .is_some_and(|found| is_short || found.as_str().starts_with(['(', '[']))
        });
    labelled
        .map(|line| {
            line.report(
                &RULE,
                format!(
                    "\"{}\" labels a version",
                    shorten(line.heading.unwrap_or(line.text), 60)
                ),
            )
        })
        .collect()
}
