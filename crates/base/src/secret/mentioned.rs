//! Values that stand near a mention of a credential, in whatever words: "use … as the password".

use std::ops::Range;

use regex::Regex;

use super::around::{after, before, past_escape};
use super::random::is_random;
use super::{Secret, name, prefixed, value};
use crate::text::regex;

/// How many bytes may lie between a value and the far end of its mention.
const REACH: usize = 64;

pub fn find(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    if mentions_password(text) {
        let words = regex!(r"(?-u)[[:alnum:]][\w!@#$%^&*+~.-]{6,}[\w!@#$%^&]");
        found.extend(near(text, words, value::is_chosen, mentions_password));
    }
    if mentions_key(text) {
        // The first form passes over the name in `name=value`.
        let words = regex!(r"(?-u)[A-Za-z_.-]+[0-9]?=|[[:alnum:]][\w.~+/=-]{13,}[\w=]");
        found.extend(near(text, words, could_be_key, mentions_key));
    }
    found
}

fn near(
    text: &str,
    words: &Regex,
    fits: fn(&str) -> bool,
    mentions: fn(&str) -> bool,
) -> Vec<Secret> {
    words
        .find_iter(text)
        .map(|word| past_escape(text, word.start())..word.end())
        .filter(|span| fits(&text[span.clone()]) && line_around(text, span).any(mentions))
        .filter(|span| !is_name(text, span))
        .map(|span| Secret::new(span, "secret value"))
        .collect()
}

/// Small letters can happen to read like words, but then digits keep breaking them up.
fn could_be_key(word: &str) -> bool {
    let is_scrambled = regex!(r"^[a-z]*(?:[0-9]+[a-z]+){3,}[0-9]*$").is_match(word);
    let is_in_groups = regex!(r"^[A-Z0-9]+(?:-[A-Z0-9]{4,}){4,}$").is_match(word);
    word.contains(char::is_numeric) && (is_scrambled || is_in_groups || is_random(word, 20))
}

fn mentions_password(text: &str) -> bool {
    regex!(
        r"(?x)(?i-u: pass(?:w(?:or)?[dt]|phrase|code) | \b(?:pwd?|creds|credentials|(?:log|sign)(?:ged|ed)?\ ?[io]n)\b
            | connect(?:ion)?\( | add_user | net\ user | SecureString | smbclient | kennwort | wachtwoord | contrase | mot\ de\ passe | \bsenha )
          | (?:_|,\ )pass[:=\ ] | [Пп]арол | 密[码碼] | パスワード | 비밀번호"
    )
    .is_match(text)
}

/// As a sentence or a variable's name does. "The cache key" is no mention.
fn mentions_key(text: &str) -> bool {
    let mut mentions =
        regex!(r"(?-u)\w+(?: (?i:key|token|secret)|_KEY|_TOKEN|_SECRET)\b").find_iter(text);
    mentions.any(|mention| name::classify(mention.as_str()).is_some())
}

/// What is within reach on each side. A line that ends in a colon goes on in the next.
fn line_around<'a>(text: &'a str, span: &Range<usize>) -> impl Iterator<Item = &'a str> {
    let line_break = regex!(r"\n|\\n");
    let mut left = before(text, span.start, REACH);
    if let Some(colon) = regex!(r":(?:\s|\\[nr])+$").find(left) {
        left = &left[..=colon.start()];
    }
    let right = after(text, span.end, REACH);
    let sides = [
        line_break.split(left).last(),
        line_break.split(right).next(),
    ];
    sides.into_iter().flatten()
}

/// Whether it names something: a file, a person, a function or a record.
fn is_name(text: &str, span: &Range<usize>) -> bool {
    let word = &text[span.clone()];
    let opening = before(text, span.start, 24);
    opening.ends_with(['/', '.', '@'])
        || text[span.end..].starts_with(['/', '=', '('])
        || name::words(opening)
            .pop()
            .is_some_and(|last| name::is_of_id(&last))
        || name::is_harmless_before(text, span.start)
        || prefixed::has_prefix_of_id(word)
        || value::is_path(word)
        || value::is_placeholder(word)
}
