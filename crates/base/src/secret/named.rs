//! Values that their name gives away: `DB_SECRET=…`, `"apiKey": "…"`, `--token …`, `<password>…`.

use std::ops::Range;

use super::around::{after, before};
use super::name::{self, Class, Name};
use super::random::{is_hex, is_random, is_uuid};
use super::value::is_like_a_password;
use super::{Secret, table, value};
use crate::text::regex;

/// A value is judged by its start, which keeps this linear where names follow without a space.
const JUDGED: usize = 256;

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    /// It can only be data: in quotes, after `NAME=`, in a tag, or on a line of YAML.
    Literal,
    /// It may as well be code or the next word of a sentence.
    Loose,
    /// It merely follows: `ENV API_KEY …`, `getenv("API_KEY", "…")`, "the key is …".
    Beside,
}

struct Value<'a> {
    text: &'a str,
    span: Range<usize>,
    is_quoted: bool,
    tie: Tie,
}

/// Long random values under a name that only a credential has.
pub fn sure(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    for (name, value) in pairs(text, is_sure) {
        let secret = Secret::new(value.clone(), "secret value");
        let was_refused = &text[name.span.end..value.start] == "=" && was_known(name.text);
        found.push(if was_refused {
            secret.never_allowed()
        } else {
            secret
        });
    }
    found
}

/// Whether every release has taken this for the name of a credential.
fn was_known(name: &str) -> bool {
    let spared =
        regex!(r"(?:PRIMARY|FOREIGN|SORT|CACHE|PARTITION|PUBLIC|IDEMPOTENCY|EOS|PAD|TO)_[A-Z]+$");
    regex!(r"[A-Z]_(?:API_KEY|SECRET|PASSWORD|TOKEN)$").is_match(name) && !spared.is_match(name)
}

pub fn eager(text: &str) -> Vec<Secret> {
    let values = pairs(text, is_likely).into_iter();
    let values = values.map(|(_, value)| value).chain(in_tables(text));
    values
        .map(|value| Secret::new(value, "secret value"))
        .collect()
}

fn in_tables(text: &str) -> Vec<Range<usize>> {
    let is_credential = |heading: &str| {
        matches!(
            name::classify(heading),
            Some(Class::Password | Class::Strong)
        )
    };
    if !regex!(r"(?i-u)pass|secret|key|token").is_match(text) {
        return Vec::new();
    }
    let mut cells = table::cells_under(text, is_credential);
    cells.retain(|cell| {
        let cell = &text[cell.clone()];
        let is_made_up = value::could_be_password(cell);
        is_made_up && !cell.contains([' ', '"']) && !value::is_placeholder(cell)
    });
    cells
}

/// The names whose values `fits` takes for credentials, each with the span of its value.
fn pairs(text: &str, fits: fn(&Name, &Value) -> bool) -> Vec<(Name<'_>, Range<usize>)> {
    let mut found = Vec::new();
    let mut done = 0;
    let mut names = name::all(text).into_iter();
    while let Some(name) = names.next() {
        if name.span.end < done
            || is_crowded(text, &name, names.as_slice())
            || is_in_arn(text, &name)
        {
            continue;
        }
        let near = &text[..text.floor_char_boundary(name.span.end + JUDGED)];
        let is_credential = |value: &Value| !is_no_value(&name, value) && fits(&name, value);
        let Some(value) = tied(near, &name)
            .filter(is_credential)
            .or_else(|| beside(near, &name).filter(is_credential))
        else {
            continue;
        };
        let span = whole(text, near, &value);
        done = span.end;
        found.push((name, span));
    }
    found
}

/// Whether what follows a name is only more names, as in `key=key=key=…`. To judge the rest of such
/// a run for each of them would take seconds.
fn is_crowded(text: &str, name: &Name, later: &[Name]) -> bool {
    const CROWD: usize = 4;
    let Some(last) = later.get(CROWD) else {
        return false;
    };
    let between = text.get(name.span.end..last.span.start).unwrap_or_default();
    between.len() < JUDGED && !regex!(r#"[\s"'`&;,\\]"#).is_match(between)
}

/// `arn:aws:…:secret:prod/db` says where a secret is kept.
fn is_in_arn(text: &str, name: &Name) -> bool {
    let opening = before(text, name.span.start, 80);
    opening.ends_with(':') && regex!(r"arn:[a-z0-9:-]+$").is_match(opening)
}

/// The span of a value that may go on beyond the part that was judged.
fn whole(text: &str, near: &str, value: &Value) -> Range<usize> {
    if near.len() - value.span.end > 4 {
        return value.span.clone();
    }
    let rest = regex!(r"^(?:[A-Za-z0-9_+/=%~-]|\.[A-Za-z0-9]|\\+/)*").find(&text[value.span.end..]);
    value.span.start..value.span.end + rest.map_or(0, |rest| rest.len())
}

fn is_no_value(name: &Name, value: &Value) -> bool {
    let text = value.text;
    let may_be_path = !takes_any_word(name) || value.tie != Tie::Literal;
    text.len() < 4
        || value::is_placeholder(text)
        || value::is_prose(text)
        || value::is_description(text)
        || value::is_reference(text)
        || (!value.is_quoted && value::is_code(text) && !is_random(text, 24))
        || (may_be_path && value::is_path(text))
}

/// People choose passwords and some secrets themselves, so those may be short or look like a path.
fn takes_any_word(name: &Name) -> bool {
    name.class == Class::Password || name.text.ends_with("SECRET")
}

fn is_sure(name: &Name, value: &Value) -> bool {
    let is_of_credential = match name.class {
        Class::Password | Class::Strong => true,
        Class::Weak => name.text.ends_with("_TOKEN"),
        Class::Vague => false,
    };
    let is_plain = regex!(r"^[A-Za-z0-9][A-Za-z0-9_+/=-]+$").is_match(value.text);
    is_of_credential
        && value.tie != Tie::Beside
        && is_plain
        && value.text.contains(char::is_numeric)
        && is_random(value.text, 20)
}

fn is_likely(name: &Name, value: &Value) -> bool {
    let text = value.text;
    let is_mixed = value::is_more_than_words(text) && text.contains(char::is_alphabetic);
    match (name.class, value.tie) {
        (Class::Vague, Tie::Beside) => is_random(text, 24) && !is_id(text),
        (Class::Vague, _) if name.text.to_ascii_lowercase().contains("token") => {
            is_random(text, 16)
        }
        (Class::Vague, _) => is_random(text, 20) && !is_id(text) && !text.contains(':'),
        (Class::Password, Tie::Beside) => value::could_be_password(text),
        (_, Tie::Beside) => is_random(text, 16),
        (_, Tie::Literal) if takes_any_word(name) => true,
        (Class::Password, _) => is_mixed || is_random(text, 12),
        (Class::Strong, Tie::Literal) => text.len() >= 8 && !is_count(text),
        (Class::Strong, Tie::Loose) => (is_mixed && text.len() >= 8) || is_random(text, 16),
        (Class::Weak, _) => is_random(text, 12) || is_like_a_password(text),
    }
}

fn is_id(text: &str) -> bool {
    let last = text.rsplit('-').next().unwrap_or(text);
    is_uuid(text) || (is_hex(last) && matches!(last.len(), 24 | 40 | 64))
}

fn is_count(text: &str) -> bool {
    text.len() <= 10 && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The value that the syntax of some language gives to a name.
fn tied<'a>(text: &'a str, name: &Name) -> Option<Value<'a>> {
    let signs = regex!(
        r#"(?x-u)^(?:
            (?<pair> (?:[\s"',]|\\[rn]?){1,40}
                (?: (?i:type|kind|permissions)[\\"']*\ ?:[\ \\"']*\w+ (?:[\s"',]|\\[rn]?){1,40} )?
                (?:turn\ \d+\ +\|\ +)? (?:Parameter)?[Vv]alue[\\"']*\ ?[:=]\ * )
          | (?<block> \\*"\ \{ (?u:[^{}]){0,160}? default\ +=\ )
          | (?<option> \ --(?:body|value|secret-string)[\ =] )
          | (?:\\*["']\]?|\*\*|`)? [\ \t]* (?: :\ ?&?[A-Za-z\[\]]{3,16}\ ?= | := | => | = | :(?:\*\*)? ) [\ \t]*
          | (?<tag> > | </\w+>(?:\s|\\[rn]){0,40}<(?:value|string)> ) | (?<space> \ + ) | (?<item> \\*["'],\ ? ) )"#
    );
    let sign = signs.captures(&text[name.span.end..])?;
    let is_option = name.text.starts_with("--");
    let is_tag = sign.name("tag").is_some();
    if sign.name("space").is_some() && !takes_next_word(text, name) {
        return None;
    }
    let mut value = value_at(text, name.span.end + sign[0].len())?;
    // In a list of a command's words, an option's value is the next item.
    if sign.name("item").is_some() && !(is_option && value.is_quoted) {
        return None;
    }
    if is_tag {
        value.text = value.text.split_once("</")?.0;
        value.span.end = value.span.start + value.text.len();
    }
    if value.text.starts_with("--") {
        return None;
    }
    let is_marked_as_value = ["pair", "block", "option"]
        .iter()
        .any(|form| sign.name(form).is_some());
    let is_assigned = match &sign[0] {
        "=" => name.is_variable() || is_option || !is_argument(text, name, &value),
        ": " | " = " => is_setting(text, name, &value),
        _ => false,
    };
    let is_literal = value.is_quoted || is_tag || is_marked_as_value || is_assigned;
    if is_literal {
        value.tie = Tie::Literal;
    }
    Some(value)
}

/// As `--token`, `-storepass` and a Dockerfile's `ENV NAME` do.
fn takes_next_word(text: &str, name: &Name) -> bool {
    let opening = before(text, name.span.start, 4);
    let is_short_option = name.text.starts_with('-') && opening.ends_with(' ');
    name.text.starts_with("--")
        || (is_short_option && name.class == Class::Password)
        || opening == "ENV "
}

/// Whether `name=word` stands in a call, where the word is a variable.
fn is_argument(text: &str, name: &Name, value: &Value) -> bool {
    let opening = before(text, name.span.start, 8).trim_end();
    opening.ends_with(['(', ',']) || text[value.span.end..].starts_with([',', ')'])
}

/// Whether `name: value` fills a line, as in YAML. With `=`, such a line may be code as well.
fn is_setting(text: &str, name: &Name, value: &Value) -> bool {
    let is_code = text[name.span.end..].starts_with(" =") && !value.text.contains('-');
    let opening = before(text, name.span.start, 80);
    !is_code
        && regex!(r"(?:^|\n|\\n|\| |[0-9][→\t])[ \t+-]*$").is_match(opening)
        && regex!(r"^[ \t]*(?:$|[\r\n#]|\\[rn])").is_match(&text[value.span.end..])
}

fn beside<'a>(text: &'a str, name: &Name) -> Option<Value<'a>> {
    let gap = regex!(
        r#"(?xi-u)^(?: :\ ?[|>]?-?(?:\r?\n|\\n)\ + | \\t | [\ \t"'`\\,:=>()\]|*] | \?\?
          | (?:for|of)\ (?:the\ )?[\w.@-]+(?:\ is\b|:) | [0-9]{1,2}:\x20
          | (?:default|secretstr|is|was|now|to|set|or|value|string|provided|generated|here)\b ){1,24}"#
    );
    let gap = gap.find(&text[name.span.end..])?;
    // The letter of an escape such as `\n` starts no value, and a mark in its place would break JSON.
    if gap.as_str().ends_with('\\') {
        return None;
    }
    let mut value = value_at(text, name.span.end + gap.len())?;
    value.tie = Tie::Beside;
    Some(value)
}

fn value_at(text: &str, offset: usize) -> Option<Value<'_>> {
    let forms = regex!(
        r#"^(?:[bru]?\\*"([^"\\\n]+)|[bruNE]?\\*'([^'\\\n]+)|`([^`\\\s]+)|((?:[^\s"'`\\]|\\+/)+))"#
    );
    let parts = forms.captures(&text[offset..])?;
    let found = parts.iter().skip(1).flatten().next()?;
    let is_quoted = parts.get(4).is_none();
    let mut value = found.as_str();
    if !is_quoted {
        let next = regex!(r"[&;,](?:amp;)?[A-Za-z_-]+(?:=|$)|&&").find(value);
        value = &value[..next.map_or(value.len(), |next| next.start())];
        value = value.trim_end_matches([',', ';', ')', '}', ']', '.']);
    }
    let start = offset + found.start();
    // An elided value, such as `abc123...`, is judged with its dots.
    let is_elided = after(text, start + value.len(), 3) == "...";
    (!is_elided).then_some(Value {
        text: value,
        span: start..start + value.len(),
        is_quoted,
        tie: Tie::Loose,
    })
}
