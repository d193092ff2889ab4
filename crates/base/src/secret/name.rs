//! What a name such as `DB_PASSWORD` or `nextPageToken` says of its value.

use std::ops::Range;

use super::around::{after, before, is_among, past_escape};
use super::random;
use crate::text::regex;

const LONGEST: usize = 64;

/// Words that may follow a credential's name and leave it one.
const QUALIFIERS: &str = "prod production dev staging test live local base value val string str \
    hex b data old new v primary secondary backup raw plain plaintext confirmation";

/// Words that make a key or a token a credential.
const STRONG: &str = "api access secret private account subscription signing encryption master \
    license auth app application client admin service session shared hmac deploy refresh bot \
    bearer oauth security personal webhook consumer jwt role";

/// Words that make it something else.
const HARMLESS: &str = "foreign sort cache partition public pub publishable idempotency eos bos \
    pad unk sep cls mask stop start end next page pagination continuation cursor sync resume \
    object row range hash dedup dedupe lock routing shard group lookup unique translation \
    cancellation max first last per";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Class {
    /// Its value may be any word.
    Password,
    /// It names a credential and nothing else: `api_key`, `client_secret`.
    Strong,
    /// It ends in key or token: `STRIPE_KEY`, but also `JIRA_PROJECT_KEY`.
    Weak,
    /// `key` or `token` alone.
    Vague,
}

pub struct Name<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    pub class: Class,
}

impl Name<'_> {
    /// Whether it is written as environment variables are.
    pub fn is_variable(&self) -> bool {
        !self.text.contains(char::is_lowercase)
    }
}

/// The names in a text that a credential could have.
pub fn all(text: &str) -> Vec<Name<'_>> {
    let keyword = regex!(r"(?i-u)key|token|secret|pass|pw|cred|auth|pat\b|pin\b|psk\b|salt\b");
    let mut names = Vec::new();
    let mut from = 0;
    while let Some(found) = keyword.find_at(text, from) {
        let span = around(text, found.range());
        from = span.end;
        let name = &text[span.clone()];
        if let Some(class) = classify(name) {
            names.push(Name {
                text: name,
                span,
                class,
            });
        }
    }
    names
}

fn around(text: &str, keyword: Range<usize>) -> Range<usize> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let is_part_or_dot = |byte: &u8| is_part(byte) || *byte == b'.';
    let left = before(text, keyword.start, LONGEST).bytes().rev();
    let start = keyword.start - left.take_while(is_part_or_dot).count();
    let right = after(text, keyword.end, LONGEST).bytes();
    past_escape(text, start).min(keyword.start)..keyword.end + right.take_while(is_part).count()
}

/// `aws`, `secret` and `key`, from `awsSecretKey` or `AWS_SECRET_KEY`.
pub fn words(name: &str) -> Vec<String> {
    let runs = name.split(|c: char| !c.is_ascii_alphanumeric());
    let pieces = runs.flat_map(random::pieces);
    let words = pieces.filter(|piece| !piece.starts_with(char::is_numeric));
    words.map(str::to_ascii_lowercase).collect()
}

/// Whether a variable's name says that it holds a secret, as `ACME_KEY` and `API_KEY_STAGE` do and
/// `API_KEY_HEADER` does not.
pub fn is_of_secret_variable(name: &str) -> bool {
    const TELLING: &str = "secret secrets password passwd token apikey webhook dsn";
    const ABOUT: &str = "id name file path dir url uri endpoint host header type region arn \
        model user username";
    // Git passes its settings on in these.
    if name.starts_with("GIT_CONFIG_KEY_") {
        return false;
    }
    let words = words(name);
    let has = |list| words.iter().any(|word| is_among(word, list));
    let has_strong_key = words
        .windows(2)
        .any(|pair| is_among(&pair[0], STRONG) && pair[1] == "key");
    let is_about = words.last().is_some_and(|word| is_among(word, ABOUT)) && !has("webhook");
    classify(name).is_some() || ((has(TELLING) || has_strong_key) && !is_about)
}

pub fn classify(name: &str) -> Option<Class> {
    let mut words = words(name);
    while words.last().is_some_and(|word| is_among(word, QUALIFIERS)) {
        words.pop();
    }
    let last = words.pop()?;
    let previous = words.last().map_or("", String::as_str);
    let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    if ends(&["password", "passwd", "passphrase", "passcode", "passwort"]) {
        return Some(Class::Password);
    }
    match last.as_str() {
        "pass" | "pwd" | "pw" => of_short_password(name, previous),
        "sshpass" | "storepass" | "keypass" | "requirepass" | "psk" => Some(Class::Password),
        "auth" | "pat" | "pin" | "salt" | "cred" | "creds" | "credential" | "credentials" => {
            Some(Class::Weak)
        }
        "keys" | "tokens" | "secrets" if previous == "api" => Some(Class::Weak),
        _ if ends(&["secret"]) => Some(Class::Strong),
        "key" | "token" => of_key(previous),
        _ => of_key(last.strip_suffix("key").or(last.strip_suffix("token"))?),
    }
}

/// Tests pass too, and `PWD` is a folder.
fn of_short_password(name: &str, previous: &str) -> Option<Class> {
    const ACCOUNTS: &str = "db database mysql pg postgres redis mongo smtp mail email ftp ssh \
        admin root user proxy default auth";
    match previous {
        "to" | "old" => None,
        _ if is_among(previous, ACCOUNTS) => Some(Class::Password),
        _ if name == "Pwd" || name.ends_with("_PWD") => Some(Class::Password),
        _ => Some(Class::Weak),
    }
}

fn of_key(previous: &str) -> Option<Class> {
    match previous {
        "" | "primary" => Some(Class::Vague),
        _ if is_among(previous, STRONG) => Some(Class::Strong),
        _ if is_among(previous, HARMLESS) => None,
        _ => Some(Class::Weak),
    }
}

/// Whether the value at an offset has the name of an id or a hash, as in `"request_id": "…"`.
pub fn is_id_before(text: &str, offset: usize) -> bool {
    let last = words_before(text, offset).pop();
    last.is_some_and(|word| is_of_id(&word))
}

pub fn is_of_id(word: &str) -> bool {
    const OF_IDS: &str = "id ids uuid hash sha digest checksum integrity etag cursor nonce \
        fingerprint revision commit version timestamp ts time seed";
    is_among(word, OF_IDS)
}

/// Whether the value at an offset has a name such as `nextPageToken` or `public_key`.
pub fn is_harmless_before(text: &str, offset: usize) -> bool {
    let words = words_before(text, offset);
    let is_harmless = |word: &String| is_among(word, HARMLESS) || is_among(word, "signature data");
    words.iter().any(is_harmless)
}

fn words_before(text: &str, offset: usize) -> Vec<String> {
    let name = regex!(r#"(?-u)([\w-]+)[\\"']*[:=][ \\"'\[]*$"#).captures(before(text, offset, 48));
    name.map(|name| words(&name[1])).unwrap_or_default()
}
