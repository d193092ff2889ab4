//! A source's word for how a change stands, as one of ours.

use hcl_base::text::regex;

use super::titles;
use crate::entry::Status;

/// Each status's spellings, with commas between them.
const SPELLINGS: [(Status, &str); 5] = [
    (
        Status::Shipped,
        "shipped,accepted,approved,adopted,agreed,decided,implemented,done,complete,completed,\
        active,current,live,in production,production,in effect,in force,in use,deployed,released,\
        merged,landed,applied,final,finalized,confirmed,ratified,locked,stable,fixed,resolved,\
        closed,verified,verifying,validated,kept,keep,amended,promoted,akzeptiert,angenommen,\
        accepté,acceptée,aceptado,aceptada,aceito,aceita,accettato,принято,已接受,已采纳,已采用,已实施,已完成,採用,承認,\
        承認済み,승인,채택,aplicado,implementado,aprobado,aprovado,umgesetzt,validé,完成,完了,완료",
    ),
    (
        Status::Proposed,
        "proposed,proposal,draft,planned,pending,candidate,in review,under review,rejected,\
        declined,withdrawn,abandoned,cancelled,canceled,discarded,dropped,deferred,postponed,\
        on hold,unreleased,wontfix,won t,not shipped,not implemented,not,never,\
        vorgeschlagen,abgelehnt,proposé,rejeté,\
        propuesto,propuesta,rechazado,rechazada,proposto,rejeitado,предложено,отклонено,提议,已拒绝,\
        提案,提案中,却下,제안,거부",
    ),
    (
        Status::Reverted,
        "reverted,reversed,rolled back,backed out,undone,yanked,revoked,已撤销,已回滚",
    ),
    (
        Status::Investigating,
        "investigating,under investigation,open,in progress,wip",
    ),
    (
        Status::Superseded,
        "superseded,superceded,replaced,deprecated,obsolete,obsoleted,retired,ersetzt,remplacé,\
        reemplazado,substituído,заменено,已废弃,已取代,廃止,폐기",
    ),
];

/// The status with which a value opens. In a history such as `proposed → accepted`, the last.
pub fn read(value: &str) -> Option<Status> {
    let value = regex!(r"~~[^~]*~~|:[a-z_]+:|<[^>]*>").replace_all(value, "");
    let Some(line) = statements(&value).next() else {
        return value.contains(['✅', '✔']).then_some(Status::Shipped);
    };
    if is_partial(line) && regex!(r"(?i)^\W*(?:\w+ )?super[sc]eded").is_match(line) {
        return Some(Status::Shipped);
    }
    let steps = regex!(r"→|->|, then ").split(line);
    let (status, rest) = steps.filter_map(opening).last()?;
    let takes_it_back = regex!(r"\b(?:reverted|rolled back|not yet)\b").is_match(&rest);
    (status != Status::Shipped || !takes_it_back).then_some(status)
}

/// The lines of a value, without the list of choices that a template left in it.
pub fn statements(value: &str) -> impl Iterator<Item = &str> {
    const FEWEST_CHOICES: usize = 3;
    let lists_choices = |line: &str| {
        let items = regex!(r"[,|/]| or ").split(line).filter_map(opening);
        items.filter(|(_, rest)| rest.is_empty()).count() >= FEWEST_CHOICES
    };
    let lines = value.lines().filter(|it| it.contains(char::is_alphabetic));
    lines.filter(move |line| !lists_choices(line))
}

/// Whether a text speaks of a part only, so that the rest of the entry stands.
pub fn is_partial(text: &str) -> bool {
    regex!(r"(?i)\b(?:part(?:s|ly|ial|ially)?|portions?|sections?)\b|§").is_match(text)
}

/// The status that opens a text, and the words after it.
fn opening(text: &str) -> Option<(Status, String)> {
    let words = titles::comparable(text);
    let words = words.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
    for (status, spellings) in SPELLINGS {
        for spelling in spellings.split(',') {
            if let Some(rest) = words.strip_prefix(spelling)
                && rest.starts_with(' ')
            {
                return Some((status, rest.trim().to_owned()));
            }
        }
    }
    None
}

/// What a title has in brackets, or after its last dash.
pub fn remarks(title: &str) -> impl Iterator<Item = &str> {
    let remarks = regex!(r"[(\[]([^()\[\]]+)[)\]]|\s[—–-]\s([^—–()\[\]]+)$");
    let found = remarks.captures_iter(title);
    found.filter_map(|parts| Some(parts.get(1).or(parts.get(2))?.as_str()))
}

/// Whether a remark is nothing but a status, as `rejected` and `superseded by ADR-7` are.
pub fn is_alone(remark: &str) -> bool {
    opening(remark).is_some_and(|(status, rest)| {
        rest.is_empty() || (status == Status::Superseded && rest.starts_with("by "))
    })
}

/// Whether a remark such as `reverted in v2` may say that its change does not stand.
pub fn undoes(remark: &str) -> bool {
    // "Never guess" is a rule, and "never merged" a status.
    match regex!(r"(?i)^\W*(?:(revert)|not|never)\b(?: yet)?(.*)").captures(remark) {
        Some(parts) => parts.get(1).is_some() || opening(&parts[2]).is_some(),
        None => opening(remark).is_some_and(|(status, _)| status != Status::Shipped),
    }
}

/// Whether a heading such as `Rejected ideas` gives the status of all that is below it.
pub fn is_group(heading: &str) -> bool {
    let nouns = regex!(r"^(?:future )?(?:changes|decisions|ideas|experiments|updates|adrs)?$");
    opening(heading).is_some_and(|(_, rest)| nouns.is_match(&rest))
}
