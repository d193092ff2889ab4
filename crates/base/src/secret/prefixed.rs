//! Tokens of any provider: a short prefix, then a long random part, or only a very long one.

use std::ops::Range;

use super::around::{after, before, is_among, past_escape};
use super::random::{is_hex, is_random, is_uuid};
use super::{Secret, name, value};
use crate::text::regex;

/// Words that a prefix has only if it opens a credential.
const OF_CREDENTIALS: &str = "sk rk ak key apikey api token tok tkn pat secret sec pw auth oauth \
    access live";

/// Prefixes of what is named by an id or a hash, and of keys that are meant to be public.
const OF_IDS: &str = "id uid uuid call toolu srvtoolu mcptoolu tooluse tool msg msgbatch message \
    req request resp response run thread step asst chatcmpl cmpl gen fc rs ws ctc pyd file batch vs \
    ft ftjob conv ses session prt part item event evt span trace task job agent user usr org \
    proj project team acct account app cus ch pi pm in sub si price prod plan txn tr po cs seti \
    card ba order ord inv doc dpl prj sha sha1 sha256 sha384 sha512 md5 h1 blake3 hash commit \
    git rev build cache tmp temp pod node chunk index main image img blob container cntr snap \
    vol ami sg subnet vpc pk pub public phc nonce cursor eval worker branch release backup";

pub fn find(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    for word in regex!(r"(?-u)[[:alnum:]][\w.-]{20,}[\w-]").find_iter(text) {
        let span = past_escape(text, word.start())..word.end();
        if is_token(text, span.clone()) {
            found.push(Secret::new(with_padding(text, span), "token"));
        }
    }
    found
}

fn is_token(text: &str, span: Range<usize>) -> bool {
    let word = &text[span.clone()];
    let (prefix, body) = split(word).unwrap_or(("", word));
    let has_extension = regex!(r"\.[a-z][a-z0-9]{0,4}$").is_match(body);
    if has_extension || value::is_example(word) || !is_random(body, 20) {
        return false;
    }
    let prefix = prefix.to_ascii_lowercase();
    let has = |list| has_word(&prefix, list);
    if name::is_id_before(text, span.start) {
        return false;
    }
    if has(OF_CREDENTIALS) && !prefix.starts_with("pk") && !has("cache idempotency public") {
        return true;
    }
    let is_in_path = before(text, span.start, 1) == "/" || after(text, span.end, 1) == "/";
    if prefix.is_empty() {
        return !is_in_path && is_bare_token(text, span);
    }
    !has(OF_IDS) && !is_in_path && is_too_random_for_an_id(&prefix, body)
}

fn has_word(prefix: &str, list: &str) -> bool {
    let mut words = prefix.split(['_', '-', '.']);
    words.any(|word| is_among(word, list))
}

pub fn has_prefix_of_id(word: &str) -> bool {
    split(word).is_some_and(|(prefix, _)| has_word(prefix, OF_IDS))
}

/// With no prefix to go by, a token must be no hash, and no piece of encoded data.
fn is_bare_token(text: &str, span: Range<usize>) -> bool {
    let word = &text[span.clone()];
    if !(32..=400).contains(&word.len()) {
        return false;
    }
    let runs = word.split(['_', '-', '.']);
    let longest = runs.max_by_key(|run| run.len()).unwrap_or_default();
    let has_both_cases = word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    let is_varied = word.contains(char::is_numeric) && (has_both_cases || longest.len() >= 40);
    let is_hash = is_hex(longest.trim_start_matches("0x"));
    let is_time = regex!("^[0-9]{8}T[0-9]{6}").is_match(word);
    let is_alphabet = word.to_ascii_lowercase().contains("abcdefgh");
    let data_before =
        regex!(r"(?:[+%]|base64,| h1:|ssh-[a-z0-9]+ |[A-Za-z0-9+/]{40}(?:\r?\n|\\n) *)$");
    let data_after = regex!(r"^(?:[+%(]|(?:\r?\n|\\n) *[A-Za-z0-9+/]{40})");
    is_varied
        && !is_hash
        && !is_time
        && !is_alphabet
        && is_random(longest, 14)
        && !data_before.is_match(before(text, span.start, 56))
        && !data_after.is_match(after(text, span.end, 56))
        && !name::is_harmless_before(text, span.start)
}

fn split(word: &str) -> Option<(&str, &str)> {
    let prefix = regex!(
        r"^(?:[a-z][a-z0-9]{1,11}|[A-Z][A-Za-z0-9]{1,7})[_.-](?:(?:[a-z]{1,10}[0-9]{0,2}|TEST|LIVE|[0-9]{1,2})[_.-]){0,3}"
    );
    let mut length = prefix.find(word)?.len();
    // The prefix must not take the first group of a UUID.
    if word.len() > 36 && is_uuid(&word[word.len() - 36..]) {
        length = word.len() - 36;
    }
    Some(word.split_at(length))
}

fn is_too_random_for_an_id(prefix: &str, body: &str) -> bool {
    // A longer prefix before a hash describes it, as in `linux-cargo-…`.
    let is_short = prefix.len() <= 9 || has_word(prefix, "test");
    let parts = body.split(['_', '-', '.']);
    if is_short && parts.clone().any(|part| part.len() >= 32 && is_hex(part)) {
        return true;
    }
    let has_both_cases = body.contains(char::is_uppercase) && body.contains(char::is_lowercase);
    let longest = parts.filter(|part| !is_hex(part)).map(str::len).max();
    let is_ulid = body.len() == 26 && body.starts_with('0');
    match longest {
        Some(longest) if has_both_cases => longest >= 14,
        Some(longest) => longest >= 24 && !is_ulid,
        None => false,
    }
}

/// A token in base64 goes on where a word ends.
fn with_padding(text: &str, span: Range<usize>) -> Range<usize> {
    let rest = regex!(r"^(?:[+/][A-Za-z0-9+/]{8,})?=*").find(after(text, span.end, 512));
    span.start..span.end + rest.map_or(0, |rest| rest.len())
}
